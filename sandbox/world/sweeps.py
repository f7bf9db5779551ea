"""Things that an edit has moved, on their way to their new places."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Move, Rename
from sandbox.schema import paths
from sandbox.simulation.clock import Sweep, Thing
from sandbox.systems.bodies.system import BodySystem

Sweeps = Mapping[Thing, Sweep]
_PLACES = {
    "emitters": ("position",),
    "colliders": ("position",),
    "bodies": ("position", "rotation", "positions"),
}


def is_place(path: str) -> bool:
    """Whether the value at a path says where an emitter, a collider or a body is."""
    keys = paths.parse(path)
    return len(keys) > 2 and keys[2] in _PLACES.get(str(keys[0]), ())


def after_edit(
    sweeps: Sweeps, edit: Edit, before: Scene, after: Scene, company: BodySystem
) -> Sweeps:
    """A `Move` adds to what is left of a thing's way. Any other change of place is a jump."""
    if isinstance(edit, Rename):
        old = paths.parse(edit.path)
        return {(key[0], edit.name) if key == old else key: each for key, each in sweeps.items()}
    kept = {key: each for key, each in sweeps.items() if _place(before, key) == _place(after, key)}
    if isinstance(edit, Move) and is_place(edit.path):
        section, name = key = str(paths.parse(edit.path)[0]), str(paths.parse(edit.path)[1])
        was, now = (getattr(scene, section)[name] for scene in (before, after))
        if section == "bodies":
            offset = company.systems[name].carry_to(now)
        else:
            offset = np.subtract(was.position, now.position)
        if offset is not None:
            left = sweeps[key].offset if key in sweeps else 0.0
            kept[key] = Sweep(offset + left, edit.steps)
    return kept


def paced(sweeps: Sweeps, steps: int) -> Sweeps:
    """Those that were waiting to learn how long they have are given so many steps."""
    return {key: each._replace(steps=each.steps or steps) for key, each in sweeps.items()}


def paced_edit(change: Any, steps: int) -> Any:
    return replace(change, steps=change.steps or steps) if isinstance(change, Move) else change


def after_step(sweeps: Sweeps) -> Sweeps:
    return {
        key: Sweep(offset * (1 - 1 / steps), steps - 1)
        for key, (offset, steps) in sweeps.items()
        if steps > 1
    }


def _place(scene: Scene, thing: Thing) -> list[Any]:
    found = getattr(scene, thing[0]).get(thing[1])
    return [getattr(found, key, None) for key in _PLACES[thing[0]]]
