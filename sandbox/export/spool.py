"""Frames kept on disk, for work that must see them all before it writes the first."""

import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.files.access import writing_to


class FrameSpool:
    def __init__(self, file: IO[bytes], frames: Iterable[Array]) -> None:
        self._file, self._ends = file, [0]
        for frame in frames:
            self._shape = frame.shape
            self._ends.append(self._ends[-1] + file.write(zlib.compress(frame.tobytes(), 1)))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> Array:
        self._file.seek(start := self._ends[number])
        packed = self._file.read(self._ends[number + 1] - start)
        return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(self._shape)

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))


@contextmanager
def spooled(frames: Iterable[Array], beside: Path) -> Iterator[FrameSpool]:
    """Spool frames beside the export, as the temporary folder is often in memory."""
    with writing_to(beside), tempfile.TemporaryFile(dir=beside.parent) as file:
        yield FrameSpool(file, frames)
