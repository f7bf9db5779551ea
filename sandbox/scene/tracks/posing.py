"""A scene with the values that its tracks have at some time. Nothing here validates."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from copy import copy
from typing import Any, Generic, TypeVar

from sandbox.maths.vec import Vec
from sandbox.scene.tracks.binding import binding_of, owner_at
from sandbox.scene.tracks.channel import Channel
from sandbox.schema import tree
from sandbox.schema.frozen_map import FrozenMap
from sandbox.schema.paths import Keys

S = TypeVar("S")

# No step reads these, but for the camera's view of an emitter with a `rate_per_screen`.
ONLY_SEEN = ("camera", "render", "sky", "sun", "fog", "ground", "marks")
_AT_LARGEST = "_at_largest"  # Cached on a scene.


class Rig:
    """One scene object and the channels that set its values."""

    def __init__(self, owner: Keys, declared: Any, channels: Sequence[Channel]) -> None:
        self.owner, self.declared, self.channels = owner, declared, channels
        self.name = str(owner[-1])
        self._keys = [str(channel.keys[0]) for channel in channels]
        self._values = [channel.at(0.0) for channel in channels]
        self.settings = self.with_values(self._values)
        # For `advance`: each one's number, its function, its key, and whether that is all its path.
        self._plan = [
            (number, each.at, key, len(each.keys) == 1 and not each.is_direction)
            for number, (each, key) in enumerate(zip(channels, self._keys, strict=True))
        ]
        self._state = tree.values_of(self.settings)
        place_keys = getattr(declared, "place_keys", ("position",))
        self.places = [number for number, key in enumerate(self._keys) if key in place_keys]

    def advance(self, time: float, only: Iterable[int] | None = None) -> Set[str]:
        """Bring all channels, or `only` some, to a time. Returns the keys that have changed."""
        values, state, changed = self._values, self._state, set()
        for number, at, key, is_flat in (
            self._plan if only is None else [self._plan[k] for k in only]
        ):
            if (value := at(time)) != values[number]:
                values[number] = value
                state[key] = value if is_flat else self._value_of(key, values)
                changed.add(key)
        if changed:
            self.settings = tree.table_of(type(self.declared), state.copy())
        return changed

    def at(self, time: float) -> Any:
        return self.with_values([channel.at(time) for channel in self.channels])

    def value_at(self, key: str, time: float) -> Any:
        return self._value_of(key, [channel.at(time) for channel in self.channels])

    def with_values(self, values: Sequence[Any]) -> Any:
        """The object with one value for each channel."""
        written = {key: self._value_of(key, values) for key in self._keys}
        return tree.altered(self.declared, **written)

    def _value_of(self, key: str, values: Sequence[Any]) -> Any:
        whole = getattr(self.declared, key)
        for own, channel, value in zip(self._keys, self.channels, values, strict=True):
            if own == key:
                whole = _written(whole, channel.keys[1:], value, channel.is_direction)
        return whole


def _written(old: Any, keys: Keys, value: Any, is_direction: bool) -> Any:
    """A direction that passes through [0, 0, 0] has the scene's own for that instant."""
    if not keys:
        new = value
    elif isinstance(key := keys[0], int):
        new = (*old[:key], _written(old[key], keys[1:], value, is_direction), *old[key + 1 :])
    else:
        return tree.altered(
            old, **{key: _written(getattr(old, key), keys[1:], value, is_direction)}
        )
    return old if is_direction and new == (0.0, 0.0, 0.0) else new


def rigs_of(scene: Any, known: Mapping[Keys, Rig] | None = None) -> dict[Keys, Rig]:
    """By owner. Those that are `known` are kept, if neither they nor their tracks were edited."""
    channels: dict[Keys, list[Channel]] = {}
    for track in scene.tracks.values():
        if track.enabled:
            owner, _, channel = binding_of(scene, track)
            channels.setdefault(owner, []).append(channel)
    rigs = {}
    for owner, own in channels.items():
        declared, rig = owner_at(scene, owner), known.get(owner) if known else None
        is_same = rig and rig.declared is declared and rig.channels == own
        rigs[owner] = rig if rig and is_same else Rig(owner, declared, own)
    return rigs


def with_objects(scene: S, objects: Mapping[Keys, Any]) -> S:
    if not objects:
        return scene
    result, sections = copy(scene), dict[str, dict[Any, Any]]()
    for (key, *name), settings in objects.items():
        if not name:
            vars(result)[str(key)] = settings
            continue
        if key not in sections:
            sections[str(key)] = getattr(scene, str(key)).copy()
        sections[str(key)][name[0]] = settings
    vars(result).update({key: FrozenMap(section) for key, section in sections.items()})
    return result


def posed(scene: S, time: float) -> S:
    return with_objects(scene, {owner: rig.at(time) for owner, rig in rigs_of(scene).items()})


def at_largest(scene: S) -> S:
    """With each track's largest value, and whatever is ever on turned on."""
    if not getattr(scene, "tracks", None):
        return scene
    if _AT_LARGEST not in vars(scene):
        largest = {
            owner: rig.with_values([channel.largest for channel in rig.channels])
            for owner, rig in rigs_of(scene).items()
        }
        vars(scene)[_AT_LARGEST] = with_objects(copy(scene), largest)
    result: S = vars(scene)[_AT_LARGEST]
    return result


def last_key_time(scene: Any) -> float:
    """After which no track changes anything, s. Those that repeat count once."""
    return max((each.keys[-1][0] for each in scene.tracks.values() if each.enabled), default=0.0)


def camera_channels(scene: Any) -> list[Channel]:
    bindings = (binding_of(scene, track) for track in scene.tracks.values() if track.enabled)
    return [channel for owner, _, channel in bindings if owner == ("camera",)]


def camera_at(scene: Any, time: float) -> Any:
    """A tracked `spin` is its mean so far, which turns the view as far as the track has."""
    if not (channels := camera_channels(scene)):
        return scene.camera
    return _seen(Rig(("camera",), scene.camera, channels), time)


def _seen(rig: Rig, time: float) -> Any:
    if rig.owner != ("camera",):
        return rig.at(time)
    camera = rig.with_values(
        [
            each.mean_until(time) if each.keys == ("spin",) else each.at(time)
            for each in rig.channels
        ]
    )
    if math.dist(camera.position, camera.target) < 1e-9:  # It is passing through its target.
        away = Vec(*rig.declared.position) - Vec(*rig.declared.target)
        return tree.altered(camera, target=tuple(Vec(*camera.position) - away))
    return camera


class Poses(Generic[S]):
    """A running scene's tracked objects. Those that are only seen wait for a picture."""

    def __init__(self, scene: S, time: float, before: "Poses[S] | None" = None) -> None:
        """It takes over the rigs of the poses from `before` an edit."""
        self._declared = scene
        self._rigs: dict[Keys, Rig] = rigs_of(scene, before._rigs if before else None)
        self.stepped: dict[str, list[Rig]] = {}  # By section.
        self._only_seen: list[Rig] = []
        for (section, *_), rig in self._rigs.items():
            if section in ONLY_SEEN:
                self._only_seen.append(rig)
            else:
                rig.advance(time)
                self.stepped.setdefault(str(section), []).append(rig)
        self.placed = [rig for rigs in self.stepped.values() for rig in rigs if rig.places]
        self._scene: S | None = None
        self._picture: tuple[float, S] | None = None  # The editor asks many times in a frame.

    def __bool__(self) -> bool:
        return bool(self._rigs)

    @property
    def scene(self) -> S:
        """With the objects that are stepped as they are now."""
        if self._scene is None:
            now = {rig.owner: rig.settings for rigs in self.stepped.values() for rig in rigs}
            self._scene = with_objects(self._declared, now)
        return self._scene

    def have_changed(self) -> None:
        """Call this after advancing any rig."""
        self._scene = self._picture = None

    def seen_at(self, time: float) -> S:
        """For a picture, which may lie between two steps."""
        if self._picture is None or self._picture[0] != time:
            seen = {rig.owner: _seen(rig, time) for rig in self._only_seen}
            self._picture = time, with_objects(self.scene, seen)
        return self._picture[1]

    def colliders_at(self, time: float, colliders: Mapping[str, Any]) -> Mapping[str, Any]:
        """Those that run, in the places that they have at the time of a picture."""
        moved = {}
        for rig in self.placed:
            if rig.owner[0] == "colliders":
                moved[rig.name] = copy(colliders[rig.name])
                vars(moved[rig.name])["position"] = rig.value_at("position", time)
        return {**colliders, **moved} if moved else colliders

    def screen_share(self, time: float, centre: Vec, radius: float) -> float:
        rig = self._rigs.get(("camera",))
        camera = _seen(rig, time) if rig else owner_at(self._declared, ("camera",))
        return float(camera.screen_share(centre, radius))
