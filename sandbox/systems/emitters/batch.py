"""Emitters that are moved together, so that many small ones cost no more than one large one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sandbox.colliders import batched, floors
from sandbox.colliders.broad_phase import NO_COLLIDERS
from sandbox.compute.arrays import Array, Indices
from sandbox.compute.buffers import MANY_HOLES, fill_holes
from sandbox.compute.jit import kernel, table_at
from sandbox.compute.scheduler import BLOCK, TILE
from sandbox.forces.fused import NO_CALLS, FusedForces, fuse
from sandbox.forces.magnetic import corrected
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import EventArray, copied, joined
from sandbox.simulation.shared import Shared
from sandbox.systems.emitters import ageing, moving
from sandbox.systems.emitters.actor import BatchKey, EmitterActor
from sandbox.systems.emitters.flying import fly_in_uniform_field, fly_in_varying_field
from sandbox.systems.emitters.records import TILE_DATA, EmitterTable, Tiles
from sandbox.systems.emitters.sampling import field_on, look_ahead, magnetic_part, sample_space

_NO_FIELD, _NONE_DEAD = np.zeros((4, 0), np.float32), np.zeros(0, np.int64)


class _Outcome(NamedTuple):
    """Of one call of the kernel. The rest are in the order in which it `stepped` its tiles."""

    stepped: Array
    dead: Array
    deaths: Array
    hits: Array


class _Queue(NamedTuple):
    """Some tiles, as the threads that step them share them."""

    claimed: Array
    impulses: Array


class TileEvents:
    """The `EventBatch` of some tiles. Its sources are the emitters' rows."""

    def __init__(
        self,
        tiles: Array,
        column: Literal["deaths", "hits"],
        stepped: Array,
        parts: Sequence[Array],
        time: float,
    ) -> None:
        """End to end, `parts` are the events of the tiles that are numbered in `stepped`."""
        self._tiles, self._column, self._stepped = tiles, column, stepped
        self._parts, self.time = parts, time

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self._tiles, self._stepped, *self._parts))

    def of(self, source: int) -> EventArray:
        return self._all[slice(*span_of(self._tiles, source, self._column == "hits"))]

    @cached_property
    def _all(self) -> Array:
        return _in_tile_order(joined(self._parts), self._stepped, self._tiles[self._column])


def _in_tile_order(items: Array, stepped: Array, counts: Array) -> Array:
    """Tile `k` has `counts[k]` of the items, which are in the order of the tiles in `stepped`."""
    if len(counts) <= moving.RUN:
        return items
    return items.take(stepped.repeat(counts[stepped]).argsort(kind="stable"))


class Batch:
    """They meet the same colliders, and either the same varying forces or only uniform ones."""

    def __init__(
        self, key: BatchKey, actors: Sequence[EmitterActor], emitters: Array, shared: Shared
    ) -> None:
        self._forces, self._colliders = key
        self._emitters, self._shared = emitters, shared
        self._actors = {actor.row: actor for actor in actors}
        self._sources = {actor.name: actor.row for actor in actors}
        self._members = np.array([*self._actors], np.int64)
        self._tiles, self._dead = np.empty(0, TILE_DATA), _NONE_DEAD
        self._callbacks = (
            (fly_in_varying_field if self._forces else fly_in_uniform_field).address,
            batched.resolve_lane.address if self._colliders else 0,
            (batched.resolve_batch if self._colliders else batched.fly_batch).address,
            floors.rest_on_floors.address if self._colliders else 0,
        )

    def move(self, tick: Tick, keeps_previous: bool) -> None:
        """Take every particle through one step. The dead are reported, but not yet removed."""
        tiles, count = self._list_tiles()
        self._tiles, self._dead = tiles, _NONE_DEAD
        if not count:
            return
        forces, colliders, scheduler = self._forces, self._colliders, self._shared.scheduler
        if colliders:
            colliders.place(tick.start, tick.end, tick)
        table = colliders.table if colliders else NO_COLLIDERS
        fused = fuse(forces.varying, forces.matter, tick.start, tick.length) if forces else None
        if tick.number % ageing.STEPS == 0 and not (forces and (not fused or fused.reads_age)):
            for actor in self._actors.values():
                actor.defer_ageing(tick)
        addresses = look_ahead.address if fused else 0, *self._callbacks
        step = moving.Step(tick.length, not forces, keeps_previous, *addresses)

        def new_queue(size: int) -> _Queue:
            runs = -(-size // moving.RUN)
            return _Queue(np.zeros(1, np.int64), np.zeros((runs, 6 * len(table.rows))))

        def drain(first: int, size: int, queue: _Queue) -> tuple[list[_Outcome], _Queue]:
            """Step the unclaimed among `size` tiles from `first` on."""
            own = table._replace(rows=table.rows.copy()) if count > BLOCK else table
            some, space, outcomes = tiles[first : first + size], moving.workspace(), []
            field, calls = self._field_on(some, fused, tick), fused.calls if fused else NO_CALLS
            may_stray = forces and forces.magnetic and colliders
            starts = self._columns("position", some) if may_stray else None
            while queue.claimed.item() < size:
                stepped, died, hit = moving.move_tiles(
                    self._emitters,
                    some,
                    queue.claimed,
                    field,
                    calls,
                    own,
                    queue.impulses,
                    step,
                    space,
                )
                if died or hit:
                    indices = space.stepped[:stepped] + first, space.dead[:died].copy()
                    events = copied(space.deaths, died), copied(space.hits, hit)
                    outcomes.append(_Outcome(*indices, *events))
            if starts is not None:
                self._take_back_magnetic_work(some, starts)
            return outcomes, queue

        if forces and not fused:
            # In fixed blocks, as a field from Python has to stay in cache.
            block = BLOCK * len(tiles) // count
            results = scheduler.map(lambda at, n: drain(at, n, new_queue(n)), len(tiles), block)
            queues = [queue for _, queue in results]
        else:
            # From one queue, so that the threads finish together, however late or slow one is.
            queues, threads = [new_queue(len(tiles))], min(scheduler.threads, -(-count // BLOCK))
            results = scheduler.map(lambda *_: drain(0, len(tiles), queues[0]), threads, 1)
        if colliders:
            for queue in queues:
                colliders.collect_impulses(queue.impulses.sum(axis=0).reshape(-1, 2, 3))
        if outcomes := [each for part, _ in results for each in part]:
            self._report(outcomes, tick)

    def dead_of(self, actor: EmitterActor) -> Array:
        """The ascending indices of those that died in `move`."""
        if not len(self._dead) or len(self._actors) == 1:
            return self._dead
        return self._dead[slice(*span_of(self._tiles, actor.row, False))]

    def remove_dead(self) -> None:
        if len(self._dead) >= MANY_HOLES:
            for row in np.unique(self._tiles["emitter"][self._tiles["deaths"] > 0]):
                actor = self._actors[row]
                actor.pool.remove(self.dead_of(actor), self._shared.scheduler)
        elif len(self._dead):
            remove_from_pools(self._emitters, self._tiles, self._dead)

    def _list_tiles(self) -> tuple[Array, int]:
        room = len(self._tiles) + 1
        while True:
            tiles = np.empty(room, TILE_DATA)  # New in each step, as events keep them.
            room, count = list_tiles(self._emitters, self._members, tiles)
            if room <= len(tiles):
                return tiles[:room], count

    def _field_on(self, tiles: Array, fused: FusedForces | None, tick: Tick) -> Array:
        """What `move_tiles` takes as `varying`."""
        if self._forces is None:
            return _NO_FIELD
        if fused:
            return sample_space(TILE, fused.reads_velocity)
        (row, first, *_), (last_row, last, size, *_) = tiles[0].item(), tiles[-1].item()
        velocity = self._actors[row].pool["velocity"][:, first : last + size]
        own = velocity if row == last_row else None
        return field_on(self._emitters, tiles, self._forces, own, tick.start, tick.length)

    def _views(self, name: str, tiles: Array) -> list[Array]:
        spans = tiles[["emitter", "first", "size"]].tolist()
        return [self._actors[row].pool[name][:, first : first + size] for row, first, size in spans]

    def _columns(self, name: str, tiles: Array) -> Array:
        return np.hstack(self._views(name, tiles))

    def _take_back_magnetic_work(self, tiles: Array, starts: Array) -> None:
        velocity, ends = self._columns("velocity", tiles), self._columns("position", tiles)
        velocity = corrected(velocity, magnetic_part(starts.shape[1]), starts, ends)
        parts = np.split(velocity, tiles["size"].cumsum()[:-1], axis=1)
        for view, part in zip(self._views("velocity", tiles), parts, strict=True):
            view[:] = part

    def _report(self, outcomes: list[_Outcome], tick: Tick) -> None:
        numbers, dead, deaths, hits = zip(*outcomes, strict=True)
        tiles, sources, events = self._tiles, self._sources, self._shared.events
        stepped = np.concatenate(numbers)
        if any(map(len, dead)):
            self._dead = _in_tile_order(np.concatenate(dead), stepped, tiles["deaths"])
            events.report(
                "death", sources, TileEvents(tiles, "deaths", stepped, deaths, tick.start)
            )
        if self._colliders:
            events.report(
                "collision", sources, TileEvents(tiles, "hits", stepped, hits, tick.start)
            )


@kernel
def list_tiles(emitters: EmitterTable, members: Indices, tiles: Tiles) -> tuple[int, int]:
    """Returns the counts of tiles and of particles, even if `tiles` has no room for them."""
    count, total = 0, 0
    for row in members:
        alive = emitters[row].pool.count
        for first in range(0, alive, TILE):
            tile, size = tiles[min(count, len(tiles) - 1)], min(TILE, alive - first)
            tile.emitter, tile.first, tile.size, tile.offset = row, first, size, total
            count, total = count + 1, total + size
    return count, total


@kernel
def span_of(tiles: Tiles, emitter: int, of_hits: bool) -> tuple[int, int]:
    """Where one emitter's hits or deaths begin and end, among those of all the tiles."""
    begin, end = 0, 0
    for tile in tiles:
        count = tile.hits if of_hits else tile.deaths
        begin, end = (
            begin + count * (tile.emitter < emitter),
            end + count * (tile.emitter <= emitter),
        )
    return begin, end


@kernel
def remove_from_pools(emitters: EmitterTable, tiles: Tiles, dead: Indices) -> None:
    begin, end = 0, 0
    for number in range(len(tiles)):
        row, end = tiles[number].emitter, end + tiles[number].deaths
        if number + 1 == len(tiles) or tiles[number + 1].emitter != row:
            pool = emitters[row].pool
            fill_holes(table_at(pool.table, np.float32), dead[begin:end], pool.count)
            pool.count, begin = pool.count - (end - begin), end


KERNELS = (
    moving.move_tiles,
    batched.fly_batch,
    fly_in_uniform_field,
    list_tiles,
    span_of,
    remove_from_pools,
)
