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
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import EventArray, copied, joined
from sandbox.simulation.shared import Shared
from sandbox.systems.emitters import moving
from sandbox.systems.emitters.actor import BatchKey, EmitterActor
from sandbox.systems.emitters.records import TILE_DATA, EmitterTable, Tiles
from sandbox.systems.emitters.sampling import field_on

_NO_FIELD, _NONE_DEAD = np.zeros((4, 0), np.float32), np.zeros(0, np.int64)


class _Outcome(NamedTuple):
    """Of one call of the kernel."""

    dead: Array
    deaths: Array
    hits: Array


class TileEvents:
    """The `EventBatch` of some tiles. Its sources are the emitters' rows."""

    def __init__(
        self, tiles: Array, column: Literal["deaths", "hits"], parts: Sequence[Array], time: float
    ) -> None:
        self._tiles, self._column, self._parts, self.time = tiles, column, parts, time

    @property
    def nbytes(self) -> int:
        return self._tiles.nbytes + sum(part.nbytes for part in self._parts)

    def of(self, source: int) -> EventArray:
        return self._all[slice(*span_of(self._tiles, source, self._column == "hits"))]

    @cached_property
    def _all(self) -> Array:
        return joined(self._parts)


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
            batched.resolve_lane.address if self._colliders else 0,
            batched.resolve_batch.address,
            floors.rest_on_floors.address if self._colliders else 0,
        )

    def move(self, tick: Tick, keeps_previous: bool) -> None:
        """Take every particle through one step. The dead are reported, but not yet removed."""
        tiles, count = self._list_tiles()
        self._tiles, self._dead = tiles, _NONE_DEAD
        if not count:
            return
        colliders, scheduler = self._colliders, self._shared.scheduler
        step = moving.Step(tick.length, self._forces is None, keeps_previous, *self._callbacks)
        gathers = bool(colliders and colliders.gathers_impulse)
        if colliders:
            colliders.place(tick.start, tick.end, tick)
        table = colliders.table if colliders else NO_COLLIDERS

        def move_block(first: int, size: int) -> tuple[list[_Outcome], Array]:
            own = table._replace(rows=table.rows.copy()) if gathers else table
            space, outcomes, rest = moving.workspace(), [], tiles[first : first + size]
            while len(rest):
                field = _NO_FIELD if step.uniform else self._field_on(rest, tick)
                done, died, hit = moving.move_tiles(self._emitters, rest, field, own, step, space)
                rest = rest[done:]
                if died or hit:
                    events = copied(space.deaths, died), copied(space.hits, hit)
                    outcomes.append(_Outcome(space.dead[:died].copy(), *events))
            return outcomes, own.rows

        # With no field to keep in cache, longer blocks mean less time holding the GIL. But a sum
        # of impulses must not depend on the number of threads.
        block = scheduler.long_block(count) if step.uniform and not gathers else BLOCK
        results = scheduler.map(move_block, len(tiles), block * len(tiles) // count)
        if colliders and gathers:
            for _, rows in results:
                colliders.collect_impulses(rows)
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

    def _field_on(self, tiles: Array, tick: Tick) -> Array:
        assert self._forces
        (row, first, *_), (last_row, last, size, *_) = tiles[0].item(), tiles[-1].item()
        velocity = self._actors[row].pool["velocity"][:, first : last + size]
        own = velocity if row == last_row else None
        return field_on(self._emitters, tiles, self._forces, own, tick.start, tick.length)

    def _report(self, outcomes: list[_Outcome], tick: Tick) -> None:
        (dead, deaths, hits), events = zip(*outcomes, strict=True), self._shared.events
        self._dead = np.concatenate(dead) if len(dead) > 1 else dead[0]
        tiles, sources = self._tiles, self._sources
        if len(self._dead):
            events.report("death", sources, TileEvents(tiles, "deaths", deaths, tick.start))
        if self._colliders:
            events.report("collision", sources, TileEvents(tiles, "hits", hits, tick.start))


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


KERNELS = (moving.move_tiles, batched.resolve_batch, list_tiles, span_of, remove_from_pools)
