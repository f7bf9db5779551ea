"""Adding one scene's effect to another."""

import itertools
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.forces.gravity import Gravity
from sandbox.forces.wind import Windy
from sandbox.scene.document import SECTIONS, Scene
from sandbox.scene.edits import Rename, with_values
from sandbox.schema import paths, tree
from sandbox.schema.objects import MOVING
from sandbox.schema.values import Vector

_PLACES = ("position", "first", "last")  # The keys that are points in the world.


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


def merged(host: Scene, guest: Scene, prefix: str, offset: Vector) -> Scene:
    """Each keeps its own forces, and so moves as it did, but the guest takes the host's wind."""
    for section in SECTIONS:
        for name in [n for n in getattr(guest, section) if n in names_in(host, section)]:
            new = free_name(f"{prefix}-{name}", names_in(host, section), names_in(guest, section))
            guest = Rename(paths.text((section, name)), new).applied_to(guest)
    guest = _shifted(guest, offset)
    hosts, guests = ((*scene.emitters, *scene.bodies) for scene in (host, guest))
    # Gravity that is the same for both stays open to whatever is added later.
    common = [f for f in guest.forces.values() if isinstance(f, Gravity) and f.targets is None]
    common = [force for force in common if force in host.forces.values()]
    wind = next(
        (n for n, f in host.forces.items() if isinstance(f, Windy) and not f.wind_from), None
    )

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
        if wind and isinstance(force, Windy) and force.wind_from not in guest.gases:
            objects["forces"][name] = replace(objects["forces"][name], wind_from=wind)
    return with_values(host, list(objects.items()))


def _shifted(scene: Scene, offset: Vector) -> Scene:
    places = (
        node for node in tree.walk(tree.root(scene)) if node.about and node.keys[-1] in _PLACES
    )
    moved = [
        (paths.text(n.keys), np.add(n.value, offset).round(6))
        for n in places
        if n.keys[0] in SECTIONS and n.value is not None
    ]
    return with_values(scene, moved)
