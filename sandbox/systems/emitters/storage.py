"""An emitter's particles in a state file. Their trails are left out, and grow again."""

from typing import Any

import numpy as np

from sandbox.compute import particles
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.maths import colors
from sandbox.simulation.stored import MisfitError, Quantities, Storage, fitting
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.anchors import Anchors
from sandbox.systems.emitters.gpu.state import HostState

# Each quantity's buffer, and its row or rows there.
_ALWAYS: dict[str, tuple[str, Any]] = {
    **{name: (name, slice(3)) for name in ("position", "velocity")},
    **{name: (name, 0) for name in ("age", "lifetime", "id", "size", "opacity")},
}
_OPTIONAL: dict[str, tuple[str, Any]] = {
    "heat": ("burn", 0),
    "burnt": ("burn", 1),
    "foam": ("foam", 0),
    "normal": ("normal", slice(3)),
    "rest_normal": ("pose", slice(particles.CONTACT, particles.CONTACT + 3)),
    "settled": ("pose", particles.SETTLED),
    "heading": ("pose", slice(particles.HEADING, particles.HEADING + 3)),
    "airtime": ("pose", particles.AIRTIME),
}


def _quantities(actor: EmitterActor) -> dict[str, Any]:
    pool, rows = actor.particles, _ALWAYS | _OPTIONAL
    saved = {key: pool[name][row].T.copy() for key, (name, row) in rows.items() if name in pool}
    saved["color"] = (colors.unpacked(pool["color"][0]) / 255).astype(np.float32)
    if "anchor" in pool and pool["anchor"].any():
        # One that is stuck to anything but the scene's colliders comes loose.
        names = [str(each[1]) if each[0] == "colliders" else "" for each in actor.save().anchors]
        saved |= {"colliders": np.array(names), "stuck_to": pool["anchor"][0].astype(int) - 1}
    return saved | {"born": actor.born, "dropped": actor.dropped, "wait": actor.wait}


def _take(actor: EmitterActor, saved: Quantities) -> None:
    count, most = len(saved.get("position", ())), actor.settings.max_particles
    if count > 2 * most:  # Those that are about to die may be there beside their replacements.
        raise MisfitError(f"it has {count:,} particles, and `max_particles` is {most:,}")
    extra = [particles.FOAM] * ("foam" in saved) + [Buffer("anchor")] * ("stuck_to" in saved)
    pool = Buffers({each.name: each for each in (*actor.pool.declared.values(), *extra)}.values())
    pool.extend(count)
    pool.table[:] = 0
    for key, (name, row) in (_ALWAYS | _OPTIONAL).items():
        if key in _ALWAYS or (key in saved and name in pool):
            pool[name][row] = fitting(saved, key, *pool[name][row].T.shape).T
    pool["color"][0] = np.rint(255 * fitting(saved, "color", count, 3)) @ [2**16, 2**8, 1]
    pool["previous"][:] = pool["position"]
    if "normal" in pool and "normal" not in saved:
        pool["normal"][1] = 1
    if "trail" in pool:
        pool["trail"][:] = np.tile(pool["position"], (len(pool["trail"]) // 3, 1))
    if "expiry" in pool:
        pool["expiry"][0] = actor.settings.visible_share(pool["opacity"][0]) * pool["lifetime"][0]
    anchors = _anchors(actor, saved, pool)
    born = int(saved.get("born", int(saved["id"].max(initial=0)) + 1))
    live = HostState(pool, born, int(saved.get("dropped", 0)))
    wait = float(saved.get("wait", 0))
    actor.restore(actor.save()._replace(particles=live, wait=wait, anchors=anchors))


def _anchors(actor: EmitterActor, saved: Quantities, pool: Buffers) -> Anchors:
    """It also fills the pool's `anchor`."""
    if "stuck_to" not in saved:
        return {}
    names, known = [*map(str, saved.get("colliders", ()))], actor.shared.colliders.of_scene
    if saved["stuck_to"].max(initial=-1) >= len(names):
        raise MisfitError("its `stuck_to` goes beyond its `colliders`")
    kept = [*dict.fromkeys(name for name in names if name in known)]
    numbers = np.array([*(kept.index(name) + 1 if name in known else 0 for name in names), 0])
    pool["anchor"][0] = numbers[saved["stuck_to"]]
    return {("colliders", name): known[name] for name in kept}


PARTICLE_STORAGE = Storage(_quantities, _take)
