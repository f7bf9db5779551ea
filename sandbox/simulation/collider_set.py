"""The colliders that some particles can meet, laid out for kernels."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sandbox.colliders import broad_phase, protocol
from sandbox.colliders.broad_phase import NO_GRID, ColliderTable
from sandbox.colliders.collider import Collider, Floor
from sandbox.compute.arrays import Array, as_bytes
from sandbox.maths import quaternions
from sandbox.simulation.clock import ColliderId, ObjectId, Tick
from sandbox.simulation.loads import Impulses

_SKIN = 1e-6  # Of the largest coordinate: 8 to 16 roundings of a float32.


class ColliderStore:
    """All of a world's colliders. A collider's id is its place in each list."""

    def __init__(self, shapes: dict[ColliderId, Collider], rows: Array) -> None:
        self.owners, self.shapes, self.rows = list(shapes), list(shapes.values()), rows
        self.row_of = {owner: row for row, owner in enumerate(shapes)}
        self.rows["id"] = np.arange(len(rows))
        self.revision = 0  # The highest of its rows'.

    def append(self, owner: ObjectId, shape: Collider, data: Array) -> None:
        data["id"] = self.row_of[owner] = len(self.rows)
        self.owners.append(owner)
        self.shapes.append(shape)
        self.rows = np.append(self.rows, data)

    def write(self, owner: ObjectId, shape: Collider, data: Array) -> None:
        """The rows of all its pieces."""
        first, self.revision = self.row_of[owner], self.revision + 1
        own = slice(first, first + len(data))
        data["id"], data["revision"] = self.rows["id"][own], self.revision
        self.shapes[own] = [shape] * len(data)
        as_bytes(self.rows)[own] = as_bytes(data)


class Selection(NamedTuple):
    """Which of a store's colliders are in a set, and how they act there."""

    ids: tuple[int, ...]  # Those in the broad phase's grid come first.
    gridded: int
    floors: tuple[Floor | None, ...]  # For each of the others.
    all_bounce: bool
    least_response: int = protocol.BOUNCE  # What those with a milder one do instead.


class ColliderSet:
    """Emitters and bodies that meet the same colliders share one. Each places it before use."""

    def __init__(
        self, store: ColliderStore, selection: Selection, impulses: Callable[[], Impulses]
    ) -> None:
        self._store, self._selection, self._impulses = store, selection, impulses
        self._ids = np.array(selection.ids, np.int64)
        self._row_of = {store.owners[each]: row for row, each in enumerate(selection.ids)}
        self._at_rest = store.rows[self._ids]
        self._on_paths = [row for row, shape in enumerate(self.shapes) if shape.motion]
        self._spinning = [row for row, shape in enumerate(self.shapes) if any(shape.spin)]
        self._free = np.flatnonzero(self._at_rest["is_pushable"])
        self.is_pushable = bool(len(self._free))
        self._has_free_in_grid = bool((self._free < selection.gridded).any())
        self.table = ColliderTable(self._at_rest.copy(), selection.gridded, NO_GRID)
        self._load(np.arange(len(self)))
        self.has_sticky = bool((self._at_rest["response"] == protocol.STICK).any())
        self._put_back(is_grid_stale=True)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def revision(self) -> int:
        """Rises when the values of any of them change."""
        return int(self._store.rows["revision"][self._ids].max(initial=0))

    @property
    def at_rest(self) -> Array:
        """Their rows as the scene has them, before any motion."""
        rows: Array = self._store.rows[self._ids]
        return rows

    @property
    def owners(self) -> Sequence[ColliderId]:
        return list(self._row_of)

    @property
    def shapes(self) -> Sequence[Collider]:
        return [self._store.shapes[each] for each in self._selection.ids]

    def rows_of(self, ids: Array) -> Array:
        """The rows in this set of some colliders that it has."""
        order = np.argsort(self._ids)
        rows: Array = order[np.searchsorted(self._ids, ids, sorter=order)]
        return rows

    def place(self, start: float, end: float, tick: Tick) -> None:
        """Give moving colliders their straight line from one time to another, within a step."""
        if self._revision != self._store.revision:
            stale = np.flatnonzero(self._store.rows["revision"][self._ids] > self._revision)
            self._load(stale)
            is_grid_stale = (stale < self.table.gridded).any() and not self._has_free_in_grid
            self._put_back(bool(is_grid_stale))
        elif self._is_displaced:
            self._put_back(is_grid_stale=False)
        # A system places its own colliders, whatever an edit did to their owners.
        edited = (owner for owner in tick.sweeps if owner[0] == "colliders")
        swept = [self._row_of[owner] for owner in edited if owner in self._row_of]
        if swept or self._on_paths or self._spinning or self.is_pushable:
            self._displace(swept, start, end, tick)

    def collect_impulses(self, given: Array | None = None) -> None:
        """Pass on those that kernels have added to the table's rows, or else some, (n, 2, 3)."""
        own = self.table.rows["impulse"]
        self._impulses().add(self._row_of, own if given is None else given)
        own[:] = 0

    def note_unmeasured(self, name: str) -> None:
        """An emitter or a body meets them on the GPU."""
        self._impulses().note_unmeasured(self._row_of, name)

    def _load(self, changed: Array) -> None:
        rows, (_, gridded, floors, all_bounce, least) = self._at_rest, self._selection
        as_bytes(rows)[changed] = as_bytes(self._store.rows)[self._ids[changed]]
        self._revision = self._store.revision
        for row in changed[changed >= gridded]:
            if floor := floors[row - gridded]:
                _write_floor(rows[row], floor)
        rows["is_container"][np.flatnonzero(rows["is_container"])[:-1]] = False
        if all_bounce:
            rows["response"] = protocol.BOUNCE
        elif least != protocol.BOUNCE:  # The fast paths only bounce.
            rows["response"] = np.maximum(rows["response"], least)
            rows["is_container"], rows["has_floor"], rows["floor"] = False, False, 0

    def _put_back(self, is_grid_stale: bool) -> None:
        rows, gridded, _ = self.table
        as_bytes(rows)[:], self._is_displaced = as_bytes(self._at_rest), False
        if is_grid_stale:
            self._grid = broad_phase.grid_of(rows[:gridded], 0.0) if gridded else NO_GRID
        self.table = ColliderTable(rows, gridded, self._grid)

    def _displace(self, swept: list[int], start: float, end: float, tick: Tick) -> None:
        (rows, gridded, _), self._is_displaced = self.table, True
        for number in {*swept, *self._on_paths}:
            row, number_in_store = rows[number], self._ids[number]
            places, _ = self._store.shapes[number_in_store].path((start, end))
            if number in swept:
                places += tick.swept(self._store.owners[number_in_store][:2], (start, end))[0]
                row["is_container"], row["has_floor"], row["floor"] = False, False, 0
            row["origin"], row["velocity"] = places[0], (places[1] - places[0]) / (end - start)
            fit_skin(rows[number : number + 1])
        for number in self._spinning:
            if rows["turning"][number]:
                shape = self._store.shapes[self._ids[number]]
                rows["axes"][number] = (shape.spun(start) @ shape.turn()).T
                fit_skin(rows[number : number + 1])
        if self.is_pushable and (late := start - tick.start):
            rows["origin"][self._free] += rows["velocity"][self._free] * late
            turning = self._free[rows["turning"][self._free] != 0]
            turns = quaternions.from_vector(rows["spin"][turning] * late)
            rows["axes"][turning] = quaternions.rotated(turns[:, None], rows["axes"][turning])
        if min([*swept, *self._on_paths[:1], *self._free[:1], gridded]) < gridded:
            self.table = self.table._replace(grid=broad_phase.grid_of(rows[:gridded], end - start))


def fit_skin(rows: Array) -> None:
    # For each axis apart, so that a wide floor does not hold particles high above itself.
    axes, half, origin = abs(rows["axes"]), rows["half"], abs(rows["origin"])
    least = np.minimum(1.0, half.max(axis=1, keepdims=True))
    largest = np.maximum(origin + (half[:, None] @ axes)[:, 0], least)
    skin = (axes @ largest[..., None])[..., 0]
    if (turns := rows["turning"] != 0).any():  # Any side may come to face any way.
        skin[turns] = (origin.max(axis=1) + np.linalg.norm(half, axis=1))[turns, None]
    rows["skin"] = _SKIN * skin


def _write_floor(row: Any, floor: Floor) -> None:
    axes, others = row["axes"], [axis for axis in range(3) if axis != floor.axis]
    spans = np.zeros((2, 3)) if floor.endless else axes[others] / row["half"][others, None]
    row["floor_skin"] = row["skin"][floor.axis]
    level = floor.offset + floor.facing * row["floor_skin"]
    centre = row["origin"] + level * axes[floor.axis]
    row["floor"], row["has_floor"] = [floor.facing * axes[floor.axis], centre, *spans], True
