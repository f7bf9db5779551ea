"""What the add buttons add: things sized and placed to be seen from where the eye is."""

import itertools
import math
from typing import Any

from sandbox.colliders import COLLIDERS
from sandbox.core.declarations import params
from sandbox.forces import FORCES
from sandbox.forces.gravity import Gravity
from sandbox.render.camera import View
from sandbox.scene import paths
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add

_USUAL_DISTANCE = 12.0  # m. Declared defaults suit an eye this far away.


def emitter(scene: Scene, view: View) -> Add:
    scale = view.distance / _USUAL_DISTANCE
    table = {
        "position": _near_target(view, 0),
        "rate": 400,
        "spread": 20,
        "speed": [_round(4 * scale**0.5), _round(6 * scale**0.5)],
        "lifetime": [1.5, 2.5],
        "size": _round(0.08 * scale),
        "color": ["#ff7a1e", "#ffd070"],
        "intensity": 3,
        "opacity_over_life": [[0, 1], [0.6, 1], [1, 0]],
        "blend": "add",
    }
    return _add(scene, "emitters", "emitter", table)


def cloth(scene: Scene, view: View) -> list[Add]:
    """A cloth, with gravity to drop it and a floor to land on if the scene has none for it."""
    side = _round(view.distance / 5)
    table = {
        "type": "cloth",
        "position": _near_target(view, 0.2),
        "size": [side, side],
        # A level sheet would be seen edge on, and land without a fold.
        "rotation": [40, round(math.degrees(view.yaw)) % 360 - 20, 0],
        "total_mass": _round(side**2),
        "radius": _round(side / 80),
        "resolution": [24, 24],
    }
    name, additions = _free_name(scene, "bodies", "cloth"), [_add(scene, "bodies", "cloth", table)]
    if not any(isinstance(f, Gravity) and f.acts_on(name) for f in scene.forces.values()):
        additions.append(
            _add(scene, "forces", f"{name}-gravity", {"type": "gravity", "targets": [name]})
        )
    if scene.ground and not any(c.acts_on(name) for c in scene.colliders.values()):
        floor = {
            "type": "plane",
            "position": [0, scene.ground.height, 0],
            "friction": 0.6,
            "targets": [name],
        }
        additions.append(_add(scene, "colliders", f"{name}-floor", floor))
    return additions


def usable_defaults(declaration: type) -> dict[str, Any]:
    """Something that happens once, at time 0, would never be seen by whoever adds it later."""
    return {"interval": 2} if "interval" in params(declaration) else {}


def force(scene: Scene, view: View, kind: str) -> Add:
    return _add(scene, "forces", kind, _placed(FORCES[kind], kind, view))


def collider(scene: Scene, view: View, kind: str) -> Add:
    return _add(scene, "colliders", kind, _placed(COLLIDERS[kind], kind, view))


def _placed(declaration: type, kind: str, view: View) -> dict[str, Any]:
    """At the target, except for what is level and belongs on the ground."""
    keys = params(declaration)
    is_level = "normal" in keys or "height" in keys
    return {"type": kind, **usable_defaults(declaration)} | (
        {"position": _near_target(view, 0)} if "position" in keys and not is_level else {}
    )


def _near_target(view: View, rise: float) -> list[float]:
    x, y, z = view.target
    return [_round(x), _round(y + rise * view.distance), _round(z)]


def _round(value: float) -> float:
    return float(f"{value:.3g}")


def _free_name(scene: Scene, section: str, stem: str) -> str:
    taken = {*getattr(scene, section), *scene.emitters, *scene.bodies}
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _add(scene: Scene, section: str, stem: str, table: dict[str, Any]) -> Add:
    return Add(paths.text((section, _free_name(scene, section, stem))), table)
