"""Things that happen once, and were added to a world after their time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sandbox.errors import SandboxError
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Rename
from sandbox.schema import paths
from sandbox.schema.objects import Timed
from sandbox.simulation.clock import Thing

_SECTIONS = {"emitters": "emitter", "forces": "force"}


@dataclass(frozen=True)
class Delays:
    missed: Mapping[Thing, float] = field(default_factory=dict)  # s: when each was added
    seconds: Mapping[Thing, float] = field(default_factory=dict)  # By which each is put off.

    def applied(self, scene: Scene, section: str) -> Mapping[str, Any]:
        """A section's things, as they run."""
        things = dict(getattr(scene, section))
        for (own, name), seconds in self.seconds.items():
            if own == section:
                things[name] = things[name].delayed(seconds)
        return things

    def after_edit(self, edit: Edit, before: Scene, after: Scene, time: float) -> "Delays":
        if isinstance(edit, Rename):
            return Delays(_renamed(self.missed, edit), _renamed(self.seconds, edit))
        seconds = {key: each for key, each in self.seconds.items() if _timed(after, key)}
        missed = {}
        for key in ((section, name) for section in _SECTIONS for name in getattr(after, section)):
            was, now, when = _timed(before, key), _timed(after, key), self.missed.get(key)
            if now and (when is not None or now is not was):
                is_new = when is not None or not was or len(now.cues()) > len(was.cues())
                running = now.delayed(seconds[key]) if key in seconds else now
                if is_new and running.is_late(time):
                    missed[key] = time if when is None else when
        return Delays(missed, seconds)

    def started(self, path: str, time: float) -> "Delays":
        """As if the world began at `time`, for the thing at a path."""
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


def _timed(scene: Scene, thing: Thing) -> Timed | None:
    found = getattr(scene, thing[0]).get(thing[1])
    return found if isinstance(found, Timed) and getattr(found, "enabled", False) else None


def _renamed(values: Mapping[Thing, float], rename: Rename) -> Mapping[Thing, float]:
    old = paths.parse(rename.path)
    return {(key[0], rename.name) if key == old else key: each for key, each in values.items()}
