"""Adding one scene's effect to another."""

import itertools
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.colliders.collider import Collider
from sandbox.colliders.mesh import MeshCollider
from sandbox.forces.gravity import Gravity
from sandbox.forces.wind import Windy
from sandbox.scene import gas_grids
from sandbox.scene.document import SECTIONS, Scene
from sandbox.scene.edits import Remove, Rename, with_values
from sandbox.scene.tracks.binding import binding_of
from sandbox.scene.tracks.track import Track
from sandbox.schema import paths, tree
from sandbox.schema.objects import MOVING

_PLACES = ("position", "first", "last")  # The keys that are points in the world.
# A `wind_from` and a source's `on` each look in several sections, and take the first of that name.
_LOOKED_UP_TOGETHER = (("gases", "forces"), ("emitters", "bodies", "colliders"))


def free_name(stem: str, *taken: Collection[str]) -> str:
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not any(name in each for each in taken))


def names_in(scene: Scene, section: str) -> set[str]:
    """The names that a new object of this section cannot have."""
    return {
        name
        for each in (MOVING if section in MOVING else [section])
        for name in getattr(scene, each)
    }


def wind_of(scene: Scene) -> str | None:
    """What a newcomer's `wind_from` names: a force with a wind of its own, or else a gas."""
    own = (n for n, f in scene.forces.items() if isinstance(f, Windy) and not f.wind_from)
    return next(own, None) or next(iter(scene.gases), None)


def shifted_places(under: tree.Node, offset: ArrayLike) -> list[tuple[str, Any]]:
    """The path of each point in the world, and its value when it is moved."""
    return [
        (paths.text(node.keys), np.add(node.value, offset).round(6).tolist())
        for node in tree.walk(under)
        if node.about and node.keys[-1] in _PLACES and node.value is not None
    ]


def merged(host: Scene, guest: Scene, prefix: str, offset: ArrayLike) -> Scene:
    """Each keeps its own forces, and so moves as it did, but the guest takes the host's wind.

    A name that is taken gets `prefix`, or with none a number.
    """
    # The guest's camera, sky and sets stay behind, and so do the tracks on them.
    kept = {n: each for n, each in guest.tracks.items() if paths.parse(each.path)[0] in SECTIONS}
    guest = with_values(guest, [("tracks", kept)]) if guest.tracks else guest
    for name in [n for n, each in guest.colliders.items() if _is_scenery(each)]:
        guest = Remove(paths.text(("colliders", name))).applied_to(guest)
    for section in SECTIONS:
        taken = names_in(host, section)
        for together in _LOOKED_UP_TOGETHER if host.gases or guest.gases else ():
            taken.update(*(getattr(host, each) for each in together if section in together))
        for name in [n for n in getattr(guest, section) if n in taken]:
            new = free_name(f"{prefix}-{name}" if prefix else name, taken, names_in(guest, section))
            guest = Rename(paths.text((section, name)), new).applied_to(guest)
    guest = _at_the_pace_of(host, _shifted(guest, offset))
    hosts, guests = ((*scene.emitters, *scene.bodies) for scene in (host, guest))
    # Gravity that is the same for both stays open to whatever is added later.
    common = [f for f in guest.forces.values() if isinstance(f, Gravity) and f.targets is None]
    common = [force for force in common if force in host.forces.values()]
    tracked = [binding_of(s, each).settings for s in (host, guest) for each in s.tracks.values()]
    common = [force for force in common if force not in tracked]
    wind = wind_of(host)

    objects: dict[str, Any] = {s: {**getattr(host, s), **getattr(guest, s)} for s in SECTIONS}
    for scene, own in ((host, hosts), (guest, guests)):
        for name, force in scene.forces.items():
            if force in common and scene is guest:
                del objects["forces"][name]
            elif force not in common and force.targets is None:
                objects["forces"][name] = replace(
                    force, targets=(*own, *(scene.gases if force.stirs_gases else ()))
                )
        for name, collider in scene.colliders.items():
            if collider.targets is None and getattr(collider, "inside", False):
                objects["colliders"][name] = replace(collider, targets=(*own, *scene.gases))
    for name, force in guest.forces.items():
        if wind and isinstance(force, Windy) and not _follows_gas(force, guest):
            objects["forces"][name] = replace(objects["forces"][name], wind_from=wind)
    return with_values(host, list(objects.items()))


def _is_scenery(collider: Collider) -> bool:
    return isinstance(collider, MeshCollider) and collider.backdrop and collider.targets == ()


def _follows_gas(force: Windy, scene: Scene) -> bool:
    leader = scene.forces.get(force.wind_from or "")
    return any(isinstance(f, Windy) and f.wind_from in scene.gases for f in (force, leader))


def _shifted(scene: Scene, offset: ArrayLike) -> Scene:
    sections = (node for node in tree.children(tree.root(scene)) if node.keys[0] in SECTIONS)
    places = [each for node in sections for each in shifted_places(node, offset)]
    for name, track in scene.tracks.items():
        places.append((paths.text(("tracks", name, "keys")), _shifted_keys(track, offset)))
    return with_values(scene, places)


def _shifted_keys(track: Track, offset: ArrayLike) -> Any:
    *_, before_last, last = paths.parse(track.path)
    if (before_last if isinstance(last, int) else last) not in _PLACES:
        return track.keys
    shift = np.asarray(offset)[last] if isinstance(last, int) else offset
    return [(time, np.add(value, shift).round(6)) for time, value in track.keys]


def _at_the_pace_of(host: Scene, guest: Scene) -> Scene:
    """A gas gets fewer cells if the host's higher step rate would make it slow."""
    before, after = map(gas_grids.steps_a_second, (guest, host))
    values = []
    for name, gas in guest.gases.items():
        cells = max(gas.cells * before, gas_grids.REAL_TIME) / after
        path = paths.text(("gases", name, "resolution"))
        values.append((path, gas_grids.coarsened(gas.resolution, cells)))
    return with_values(guest, values)
