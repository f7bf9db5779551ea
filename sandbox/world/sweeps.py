"""Scene objects that an edit or a track has moved, on their way to their new places."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Move, Rename, Set
from sandbox.scene.tracks.posing import Poses
from sandbox.schema import paths
from sandbox.simulation.actions import Action
from sandbox.simulation.clock import ObjectId, Sweep, Tick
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
    before, kept = runtime.poses.scene, dict(sweeps)
    if after.tracks and (sweeps or isinstance(edit, Move)):
        after = Poses(after, runtime.shared.clock.time, runtime.poses).scene
    if isinstance(edit, Move) and is_place(before, edit.path):
        section, name = key = cast(ObjectId, paths.parse(edit.path)[:2])
        was, now = getattr(before, section)[name], getattr(after, section)[name]
        if (offset := _set_out(runtime, key, was, now)) is not None:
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


def along_tracks(sweeps: Sweeps, tick: Tick, runtime: Runtime) -> Sweeps:
    """Send what has a track on its place to where that is as the step ends.

    Where a track jumps, so does the object, once the step is over.
    """
    kept, moved = dict(sweeps), {section: list[Any]() for section in _SECTIONS}
    for rig in runtime.poses.placed:
        key, was = cast(ObjectId, rig.owner), rig.settings
        steady = [k for k in rig.places if not rig.channels[k].jumps(tick.start, tick.end)]
        if key[0] in moved and (keys := rig.advance(tick.end, steady)):
            moved[key[0]].append((rig, keys))
            if (offset := _set_out(runtime, key, was, rig.settings)) is not None:
                kept[key] = Sweep(offset + kept[key].offset if key in kept else offset, 1)
    for section, changed in moved.items():
        runtime.retune(section, changed)
    return kept


def _set_out(runtime: Runtime, key: ObjectId, was: Any, now: Any) -> Array | None:
    """An object's offset from its new place, or None if it jumps there."""
    if system := runtime.owner_of(*key):
        return cast(Array | None, system.actors[key[1]].travel_to(now))
    return cast(Array, np.subtract(was.position, now.position))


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
