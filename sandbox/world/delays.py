"""Emitters and forces that act once, and were added to a world after their time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sandbox.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Rename
from sandbox.schema import paths
from sandbox.schema.objects import Timed
from sandbox.simulation.clock import ObjectId

_SECTIONS = {"emitters": "emitter", "forces": "force", "effects": "effect"}


@dataclass(frozen=True)
class Delays:
    missed: Mapping[ObjectId, float] = field(default_factory=dict)  # s: when each was added
    seconds: Mapping[ObjectId, float] = field(default_factory=dict)  # By which each is put off.

    def applied(self, scene: Scene, section: str, names: Iterable[str]) -> dict[str, Any]:
        """Some of a section's objects, as they run."""
        declared = getattr(scene, section)
        objects = {name: declared[name] for name in names}
        for (own, name), seconds in self.seconds.items():
            if own == section and name in objects:
                objects[name] = objects[name].delayed(seconds)
        return objects

    def after_edit(
        self, edit: Edit, touched: Iterable[ObjectId], before: Scene, after: Scene, time: float
    ) -> "Delays":
        if isinstance(edit, Rename):
            return Delays(_renamed(self.missed, edit), _renamed(self.seconds, edit))
        # An edit of the time that an object is due means the world's own time again.
        seconds = {key: s for key, s in self.seconds.items() if _is_due_alike(before, after, key)}
        missed = {}
        for key in dict.fromkeys([*self.missed, *touched]):
            was, now, when = _timed(before, key), _timed(after, key), self.missed.get(key)
            if not now:
                continue
            is_reset = key in self.seconds and key not in seconds
            is_new = when is not None or is_reset or not was or len(now.cues()) > len(was.cues())
            if is_new and (now.delayed(seconds[key]) if key in seconds else now).is_late(time):
                missed[key] = time if when is None else when
        return Delays(missed, seconds)

    def started(self, path: str, time: float) -> "Delays":
        """As if the world began at `time`, for the object at a path."""
        if not (found := [key for key in self.missed if key == paths.parse(path)]):
            raise SandboxError(f"start: {path} is not waiting to be played")
        missed = {key: each for key, each in self.missed.items() if key not in found}
        return Delays(missed, {**self.seconds, found[0]: time})

    def messages(self, scene: Scene) -> Iterator[str]:
        for (section, name), time in self.missed.items():
            key = getattr(scene, section)[name].timed_by
            yield (
                f'The {_SECTIONS[section]} "{name}" was added at {time:.4g} s, after it was due. '
                f"To play it, set its `{key}` to the world's time or later."
            )


def _timed(scene: Scene, key: ObjectId) -> Timed | None:
    found = getattr(scene, key[0]).get(key[1])
    return found if isinstance(found, Timed) and getattr(found, "enabled", False) else None


def _is_due_alike(before: Scene, after: Scene, key: ObjectId) -> bool:
    was, now = _timed(before, key), _timed(after, key)
    return bool(was and now and getattr(was, was.timed_by) == getattr(now, now.timed_by))


def _renamed(values: Mapping[ObjectId, float], rename: Rename) -> Mapping[ObjectId, float]:
    old = paths.parse(rename.path)
    return {(key[0], rename.name) if key == old else key: each for key, each in values.items()}
