"""What happened in the last step: any system reports it, and anything may read it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Protocol

import numpy as np

from sandbox.compute.arrays import Array, Layout, joined_records
from sandbox.compute.particles import WHITE
from sandbox.maths.bounds import FURTHEST, clamped_array
from sandbox.maths.vec import UP
from sandbox.simulation.children import BodyChild

EventKind = Literal["birth", "death", "collision", "tear", "burn"]

EVENT = np.dtype(
    [
        ("position", "f4", 3),  # m
        ("velocity", "f4", 3),  # m/s
        ("normal", "f4", 3),
        ("speed", "f4"),  # m/s into the surface, for a hit
        ("delay", "f4"),  # s after its batch's time
        ("id", "u4"),
        ("color", "u4"),
    ]
)
Event = Annotated[Any, Layout(EVENT, 0)]
EventArray = Annotated[Array, Layout(EVENT, 1)]
NO_EVENTS = np.zeros(0, EVENT)
_BLANK = np.array([((0, 0, 0), (0, 0, 0), UP, 0, 0, 0, WHITE)], EVENT)


class EventBatch(Protocol):
    """The events of one or more sources. Most are never read, so they may be made on demand."""

    @property
    def time(self) -> float:
        """In s: what the events' delays count from."""

    @property
    def nbytes(self) -> int: ...

    def of(self, source: int) -> EventArray: ...


class Recorded(NamedTuple):
    """The plainest batch: one source's events, as they are."""

    events: EventArray
    time: float

    @property
    def nbytes(self) -> int:
        return self.events.nbytes

    def of(self, source: int) -> EventArray:
        return self.events


class Report(NamedTuple):
    kind: EventKind
    sources: Mapping[str, int]  # Their numbers in the batch, by name.
    batch: EventBatch


class Events:
    """A report is never changed, so snapshots share them."""

    def __init__(self) -> None:
        self.reports: list[Report] = []
        self.children: Mapping[str, Sequence[BodyChild]] = {}  # Of each body that has any.

    def report(self, kind: EventKind, source: str | Mapping[str, int], batch: EventBatch) -> None:
        """`source` is the name of an emitter or a body, or the numbers of several."""
        self.reports.append(Report(kind, {source: 0} if isinstance(source, str) else source, batch))

    def read(self, kind: EventKind, source: str) -> list[Recorded]:
        """Those of the last step, and of any action since."""
        return [
            Recorded(batch.of(sources[source]), batch.time)
            for reported, sources, batch in self.reports
            if reported == kind and source in sources
        ]

    def rename(self, old: str, new: str | None) -> None:
        """None forgets the source."""
        for number, (kind, sources, batch) in enumerate(self.reports):
            if old in sources:
                others = {name: each for name, each in sources.items() if name != old}
                renamed = others if new is None else others | {new: sources[old]}
                self.reports[number] = Report(kind, renamed, batch)


def blank_events(count: int) -> Array:
    return _BLANK.repeat(count)


def events_from(hits: Array, ids: Array, velocity: Array, color: Array | int = WHITE) -> Array:
    """From records of `HIT`. `velocity`, (3, n), is that after each."""
    events = blank_events(len(hits))
    for name in ("position", "normal", "speed", "delay"):
        events[name] = clamped_array(hits[name], FURTHEST)
    events["id"], events["color"] = ids, color
    events["velocity"] = clamped_array(velocity.T, FURTHEST)
    return events


def copied(events: Array, count: int) -> Array:
    """The first `count` events. NumPy would copy records field by field, and hold the GIL."""
    return events[:count].view(np.uint8).copy().view(EVENT) if count else NO_EVENTS


def joined(parts: Iterable[Array]) -> Array:
    """Event arrays end to end."""
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else NO_EVENTS
    return joined_records(parts, EVENT)
