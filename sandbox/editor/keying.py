"""The edits that set, move and remove keyframes. It does not depend on ImGui."""

import math
from collections.abc import Iterator
from typing import Any

from sandbox.editor.additions import rounded
from sandbox.scene.document import Scene
from sandbox.scene.edits import Add, Edit, Remove, Set
from sandbox.scene.merging import free_name
from sandbox.scene.tracks.binding import binding_of, must_step
from sandbox.scene.tracks.posing import camera_at
from sandbox.scene.tracks.track import Track
from sandbox.scene.view import View
from sandbox.schema import paths, tree
from sandbox.schema.paths import Keys
from sandbox.world import World


def tracks_on(scene: Scene, keys: Keys) -> dict[str, Track]:
    """Those that set the value at these keys, a part of it, or the vector that it is a part of."""
    return {
        name: track
        for name, track in scene.tracks.items()
        if track.enabled and (own := paths.parse(track.path))[: len(keys)] == keys[: len(own)]
    }


def value_now(world: World, node: tree.Node) -> Any:
    """A declared value, as its tracks have it."""
    value = node.value
    for track in tracks_on(world.scene, node.keys).values():
        now = binding_of(world.scene, track).channel.at(world.time)
        value = _with_part(value, paths.parse(track.path)[len(node.keys) :], now)
    return value


def key_time(scene: Scene, time: float) -> float:
    """That of the nearest step, to the microsecond, and never after it."""
    rate = scene.simulation.step_rate
    return math.floor(round(max(time, 0.0) * rate) / rate * 1e6 + 1e-3) / 1e6


def time_in(track: Track, time: float) -> float:
    """Where on a track a time falls. The ends of one that repeats are its last key."""
    period = track.keys[-1][0]
    return (time % period or period) if track.repeat and time > period > 0 else time


def key_near(scene: Scene, track: Track, time: float) -> int | None:
    """The number of the key that is within half a step of a time on the track."""
    gap, number = min((abs(at - time), number) for number, (at, _) in enumerate(track.keys))
    return number if gap < 0.5 / scene.simulation.step_rate else None


def with_key(scene: Scene, name: str, time: float, value: Any) -> Set:
    """A key that is there already takes the value."""
    keys = list((track := scene.tracks[name]).keys)
    if (number := key_near(scene, track, time)) is None:
        keys.append((key_time(scene, time), value))
    else:
        keys[number] = keys[number][0], value
    return Set(paths.text(("tracks", name, "keys")), sorted(keys, key=lambda key: key[0]))


def without_key(scene: Scene, name: str, number: int) -> Edit:
    """A track goes with its only key."""
    is_last = len(scene.tracks[name].keys) == 1
    return Remove(paths.text(("tracks", name) if is_last else ("tracks", name, "keys", number)))


def moved_key(scene: Scene, name: str, number: int, time: float) -> Set:
    """It stays between its neighbours, so it keeps its number."""
    keys = scene.tracks[name].keys
    earliest = keys[number - 1][0] if number else 0.0
    latest = keys[number + 1][0] if keys[number + 1 :] else math.inf
    time = min(max(key_time(scene, time), earliest), latest)
    return Set(paths.text(("tracks", name, "keys", number, 0)), time)


def set_key(world: World, keys: Keys, value: Any) -> list[Edit]:
    """Give a declared value a key now, on the tracks that it has or else on a new one."""
    scene = world.scene
    if tracks := tracks_on(scene, keys):
        return [_keyed(world, name, keys, value) for name in tracks]
    is_of_object = len(keys) > 2
    stem = "-".join(str(key) for key in keys[is_of_object:])
    table = {"path": paths.text(keys), "keys": [[key_time(scene, world.time), value]]}
    table |= {"easing": "step"} if must_step(scene, keys) else {}
    return [Add(paths.text(("tracks", free_name(stem, scene.tracks))), table)]


def camera_keys(world: World, view: View) -> Iterator[Edit]:
    """Keys that put the camera where the view is now."""
    view = view.spun(-camera_at(world.scene, world.time).spin * world.time)
    yield from set_key(world, ("camera", "position"), rounded(tuple(view.eye)))
    yield from set_key(world, ("camera", "target"), rounded(view.target))


def as_keys(world: World, edit: Set) -> list[Edit]:
    """An edit of a tracked value would not be seen, so it sets a key now. Others give []."""
    if not world.scene.tracks or edit.value is None:
        return []
    keys = paths.parse(edit.path)
    node = tree.descend(tree.root(world.scene), keys)
    tracks = tracks_on(world.scene, keys) if not any(tree.children(node)) else {}
    if not tracks or not node.about:
        return []
    edits: list[Edit] = [_keyed(world, name, keys, edit.value) for name in tracks]
    # The parts of a vector that have no track take the edit as it is.
    is_in_parts = all(len(paths.parse(each.path)) > len(keys) for each in tracks.values())
    tracked = {paths.parse(each.path)[-1] for each in tracks.values()}
    free = [part for part in range(3) if is_in_parts and part not in tracked]
    return edits + [Set(paths.text((*keys, part)), edit.value[part]) for part in free]


def _keyed(world: World, name: str, keys: Keys, value: Any) -> Set:
    scene = world.scene
    own = paths.parse((track := scene.tracks[name]).path)
    if len(own) > len(keys):
        value = value[own[-1]]
    elif len(own) < len(keys):
        whole = binding_of(scene, track).channel.at(world.time)
        value = _with_part(whole, keys[len(own) :], value)
    return with_key(scene, name, time_in(track, world.time), value)


def _with_part(whole: Any, part: Keys, value: Any) -> Any:
    return tuple(value if (k,) == part else each for k, each in enumerate(whole)) if part else value
