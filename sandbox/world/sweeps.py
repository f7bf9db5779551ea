"""Scene objects that an edit has moved, on their way to their new places."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Move, Rename, Set
from sandbox.schema import paths
from sandbox.simulation.actions import Action
from sandbox.simulation.clock import ObjectId, Sweep
from sandbox.world.runtime import Runtime
from sandbox.world.spawning import MoveEffect

Sweeps = Mapping[ObjectId, Sweep]
_SECTIONS = ("emitters", "colliders", "bodies", "effects")
_SPAWNED = "spawned"  # In place of a section.


def is_place(scene: Scene, path: str) -> bool:
    """Whether the value at a path says where an emitter, a collider or a body is."""
    keys = paths.parse(path)
    if len(keys) < 3 or keys[0] not in _SECTIONS:
        return False
    return keys[2] in _place_keys(getattr(scene, str(keys[0])).get(keys[1]))


def after_edit(sweeps: Sweeps, edit: Edit, after: Scene, runtime: Runtime) -> Sweeps:
    """A `Move` adds to what is left of an object's way. Any other change of place is a jump.

    `runtime` still has the scene from before the edit.
    """
    if isinstance(edit, Rename):
        old = paths.parse(edit.path)
        return {(key[0], edit.name) if key == old else key: each for key, each in sweeps.items()}
    before, kept = runtime.scene, dict(sweeps)
    if isinstance(edit, Move) and is_place(before, edit.path):
        section, name = key = cast(ObjectId, paths.parse(edit.path)[:2])
        was, now = getattr(before, section)[name], getattr(after, section)[name]
        if system := runtime.owner_of(section, name):
            offset = system.actors[name].travel_to(now)
        else:
            offset = np.subtract(was.position, now.position)
        if offset is not None:
            kept[key] = Sweep(offset + sweeps[key].offset if key in sweeps else offset, edit.steps)
            return kept
    for key in _touched(sweeps, edit):
        if _place(before, key) != _place(after, key):
            del kept[key]
    return kept


def after_action(sweeps: Sweeps, action: Action, runtime: Runtime) -> Sweeps:
    """`runtime` is from before the action."""
    if not (isinstance(action, MoveEffect) and (slot := runtime.instances.slot_of(action.effect))):
        return sweeps
    offset, key = (
        np.subtract(runtime.instances.playing[slot].position, action.position),
        (_SPAWNED, slot),
    )
    return {
        **sweeps,
        key: Sweep(offset + sweeps[key].offset if key in sweeps else offset, action.steps),
    }


def for_systems(sweeps: Sweeps, runtime: Runtime) -> Sweeps:
    """An effect's way is that of each of its emitters."""
    found = dict(sweeps)
    for (section, name), sweep in sweeps.items():
        if section in ("effects", _SPAWNED) and (prefab := runtime.instances.prefabs.get(name)):
            found |= {("emitters", each): sweep for each in prefab.emitters}
    return found


def still_travelling(sweeps: Sweeps, edit: Edit, runtime: Runtime) -> Sweeps:
    """After the edit. A body that it has built anew has no way left to go."""
    for key in _touched(sweeps, edit):
        if (system := runtime.owner_of(*key)) and not system.actors[key[1]].can_travel:
            sweeps = {other: each for other, each in sweeps.items() if other != key}
    return sweeps


def with_steps(sweeps: Sweeps, steps: int) -> Sweeps:
    """Those that were waiting to learn how long they have are given so many steps."""
    return {key: each._replace(steps=each.steps or steps) for key, each in sweeps.items()}


def edit_with_steps(change: Any, steps: int) -> Any:
    return (
        replace(change, steps=change.steps or steps)
        if isinstance(change, Move | MoveEffect)
        else change
    )


def after_step(sweeps: Sweeps) -> Sweeps:
    return {
        key: Sweep(offset * (1 - 1 / steps), steps - 1)
        for key, (offset, steps) in sweeps.items()
        if steps > 1
    }


def _touched(sweeps: Sweeps, edit: Edit) -> list[ObjectId]:
    """Any number of objects may be on their way, and a `Set` in one of them leaves the rest."""
    keys = paths.parse(edit.path) if sweeps and isinstance(edit, Set) else ()
    if len(keys) > 1 and keys[0] in _SECTIONS:
        return [cast(ObjectId, keys[:2])] if keys[:2] in sweeps else []
    return [key for key in sweeps if key[0] != _SPAWNED]


def _place(scene: Scene, key: ObjectId) -> list[Any]:
    found = getattr(scene, key[0]).get(key[1])
    return [getattr(found, name, None) for name in _place_keys(found)]


def _place_keys(settings: object) -> tuple[str, ...]:
    return getattr(settings, "place_keys", ("position",))
