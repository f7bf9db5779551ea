"""A clip's sound: what the window would play, mixed at its times in the clip."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from sandbox import limits
from sandbox.audio.listener import FULL_SCALE, Listener, has_sounds
from sandbox.audio.voices import RATE
from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.files.access import writing_to
from sandbox.scene.view import View
from sandbox.world import World, devices_of

_SAMPLE = np.dtype(("<f4", 2))  # Left and right.
_BLOCK = 4 * RATE  # samples


class Soundtrack:
    """It is kept in a temporary file beside the export, so that memory does not grow with it."""

    def __init__(self, seconds: float, loops: bool, view: View | None, beside: Path) -> None:
        """`view` stands in for that of each event."""
        self._length, self._loops = max(round(seconds * RATE), 1), loops
        self._view, self._beside = view, beside
        self._listener, self._first, self._peak = Listener(), 0, 0.0
        self._file: IO[bytes] | None = None  # Until a scene with sounds is heard.

    def hear(self, world: World, seconds: float, view: View, births_only: bool) -> None:
        """Mix in a world's latest events. Those before the clip may still ring into it."""
        if not has_sounds(world):
            return
        view, listener = self._view or view, self._listener
        with writing_to(self._beside):
            self._file = self._file or self._silence()
            sounds = [*listener.hear(world, view, seconds, births_only)]
            if listener.is_waiting and (gpu := devices_of(world).gpu):
                gpu.poll(wait=True)  # Left to come when they will, they would differ each time.
                sounds += listener.arrived(view, seconds)
            for sound in sounds:
                self._add(round(seconds * RATE), sound)

    def begin_at(self, seconds: float) -> None:
        """Turn a loop, as its frames were turned."""
        self._first = round(seconds * RATE) % self._length

    def blocks(self) -> Iterator[Array] | None:
        """All of it, in parts, (n, 2). None if no scene had sounds."""
        if self._file is None:
            return None
        # The listener keeps a sum in range, but not one that wraps around a loop.
        gain = np.float32(FULL_SCALE / max(self._peak, FULL_SCALE))
        return (
            self._read(at, min(_BLOCK, end - at)) * gain
            for start, end in ((self._first, self._length), (0, self._first))
            for at in range(start, end, _BLOCK)
        )

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _silence(self) -> IO[bytes]:
        if self._length > (hours := limits.SOUND_HOURS) * 3600 * RATE:
            raise SandboxError(f"the limit for a clip with sound is {hours} hours: add --mute")
        file = tempfile.TemporaryFile(dir=self._beside.parent)  # noqa: SIM115 (`close` does it)
        file.truncate(self._length * _SAMPLE.itemsize)
        return file

    def _add(self, start: int, sound: Array) -> None:
        if self._loops:
            turns = range(start // self._length, (start + len(sound)) // self._length + 1)
        else:
            turns = range(1)
        for turn in turns:
            offset = start - turn * self._length
            at, end = max(offset, 0), min(offset + len(sound), self._length)
            if at < end:
                self._write(at, self._read(at, end - at) + sound[at - offset : end - offset])

    def _read(self, at: int, count: int) -> Array:
        assert self._file
        self._file.seek(at * _SAMPLE.itemsize)
        return np.frombuffer(self._file.read(count * _SAMPLE.itemsize), _SAMPLE)

    def _write(self, at: int, samples: Array) -> None:
        assert self._file
        self._file.seek(at * _SAMPLE.itemsize)
        self._file.write(samples.astype(_SAMPLE.base).tobytes())
        self._peak = max(self._peak, float(abs(samples).max()))
