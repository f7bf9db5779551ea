"""Scene objects that an edit has moved, on their way to their new places."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Move, Rename, Set
from sandbox.schema import paths
from sandbox.simulation.clock import ObjectId, Sweep
from sandbox.world.runtime import Runtime

Sweeps = Mapping[ObjectId, Sweep]
_PLACES = {
    "emitters": ("position",),
    "colliders": ("position",),
    "bodies": ("position", "rotation", "positions", "start", "end"),
}


def is_place(path: str) -> bool:
    """Whether the value at a path says where an emitter, a collider or a body is."""
    keys = paths.parse(path)
    return len(keys) > 2 and keys[2] in _PLACES.get(str(keys[0]), ())


def after_edit(sweeps: Sweeps, edit: Edit, after: Scene, runtime: Runtime) -> Sweeps:
    """A `Move` adds to what is left of an object's way. Any other change of place is a jump.

    `runtime` still has the scene from before the edit.
    """
    if isinstance(edit, Rename):
        old = paths.parse(edit.path)
        return {(key[0], edit.name) if key == old else key: each for key, each in sweeps.items()}
    before, keys = runtime.scene, paths.parse(edit.path) if isinstance(edit, Set) else ()
    # Any number of objects may be on their way, and a `Set` changes only one of them.
    suspects = sweeps.keys() & {keys[:2]} if len(keys) > 1 else sweeps.keys()
    kept = dict(sweeps)
    for key in suspects:
        if _place(before, key) != _place(after, key):
            del kept[key]
    if isinstance(edit, Move) and is_place(edit.path):
        section, name = key = str(keys[0]), str(keys[1])
        was, now = (getattr(scene, section)[name] for scene in (before, after))
        system = runtime.owner_of(section, name)
        offset = (
            system.actors[name].travel_to(now)
            if system
            else np.subtract(was.position, now.position)
        )
        if offset is not None:
            left = sweeps[key].offset if key in sweeps else 0.0
            kept[key] = Sweep(offset + left, edit.steps)
    return kept


def still_travelling(sweeps: Sweeps, edit: Edit, runtime: Runtime) -> Sweeps:
    """After the edit. A body that it has built anew has no way left to go."""
    keys = paths.parse(edit.path) if isinstance(edit, Set) else ()
    suspects = (
        sweeps.keys() & {keys[:2]} if keys[:1] and keys[0] in _PLACES and keys[1:] else sweeps
    )
    owners = ((key, runtime.owner_of(*key)) for key in suspects)
    arrived = {key for key, system in owners if system and not system.actors[key[1]].can_travel}
    return {key: each for key, each in sweeps.items() if key not in arrived} if arrived else sweeps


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


def _place(scene: Scene, key: ObjectId) -> list[Any]:
    found = getattr(scene, key[0]).get(key[1])
    return [getattr(found, key, None) for key in _PLACES[key[0]]]
