"""The samples of one measure."""

import struct
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.scene.measures.measure import Measure
from sandbox.simulation.handles import Handle

_BLOCK_BYTES = 2**16
_MOST_FULL_BLOCKS = limits.MEASURE_BYTES // _BLOCK_BYTES - 1


class SeriesState(NamedTuple):
    full: tuple[Array, ...]
    last: Array
    used: int
    problem: str


class Series:
    """Rows of a time and a value, in blocks. A row is written once, so snapshots copy nothing."""

    measure: Measure
    problem: str  # Why the latest sample is unknown, if it is.
    _full: tuple[Array, ...]
    _last: Array
    _used: int  # Rows of the last block.

    def __init__(self, measure: Measure) -> None:
        columns = 1 + measure.width
        self.restore(
            measure, SeriesState((), np.zeros((_BLOCK_BYTES // (8 * columns), columns)), 0, "")
        )

    def append(self, time: float, values: Iterable[float]) -> None:
        if self._used == len(self._last):
            self._full = (*self._full, self._last)[-_MOST_FULL_BLOCKS:]
            self._last, self._used = np.zeros_like(self._last), 0
            self._bytes = self._last.data
        # NumPy takes five times as long to write a few Python numbers.
        self._row.pack_into(self._bytes, self._used * self._row.size, time, *values)
        self._used += 1

    def rows(self, since: float = -np.inf) -> Array:
        """A copy, (n, 1 + width), of those from a time on."""
        first = bisect_left(self._full, since, key=lambda block: block[-1, 0])
        rows = np.concatenate([*self._full[first:], self._last[: self._used]])
        return rows[np.searchsorted(rows[:, 0], since) :]

    def latest(self) -> Array | None:
        """A view of the last row."""
        return self._last[self._used - 1] if self._used else None

    def save(self) -> SeriesState:
        return SeriesState(self._full, self._last, self._used, self.problem)

    def restore(self, measure: Measure, state: SeriesState) -> None:
        self.measure, self._row = measure, struct.Struct(f"{1 + measure.width}d")
        self._full, last, self._used, self.problem = state
        self._last = last.copy()  # Later snapshots may share its further rows.
        self._bytes = self._last.data


def edges_of(measure: Measure) -> Array:
    """(bins + 1,), or empty if it is no histogram."""
    return np.linspace(*measure.range, measure.bins + 1 if measure.bins else 0)


class Samples(Handle[Series]):
    """A measure's n samples, oldest first. Arrays are copies."""

    def __len__(self) -> int:
        return len(self._actor.rows())

    def __repr__(self) -> str:
        return f"<Samples: {len(self)} of {self._actor.measure.quantity}>"

    @property
    def time(self) -> Array:
        """(n,), s: the end of each one's step."""
        return self._actor.rows()[:, 0].copy()

    @property
    def values(self) -> Array:
        """(n,) for a number, (n, 3) for a vector, and (n, bins) for a histogram."""
        rows = self._actor.rows()
        return np.array(rows[:, 1] if self._actor.measure.is_number else rows[:, 1:])

    @property
    def unit(self) -> str:
        """Of its quantity. A histogram's values are shares per that."""
        return self._actor.measure.unit

    @property
    def edges(self) -> Array:
        """(bins + 1,), of a histogram."""
        return edges_of(self._actor.measure)
