"""One emitter at run time: its particles, and the record that kernels read."""

import math
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sandbox.appearance.drawing import Ribbon, Strand
from sandbox.compute import particles
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.forces.force import RATE, Matter, Sample
from sandbox.forces.net_force import NetForce
from sandbox.maths import random
from sandbox.maths.vec import Vec
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.colliders import Filter
from sandbox.simulation.energy import Energy
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor
from sandbox.systems.emitters.anchors import Anchors, renumbered
from sandbox.systems.emitters.birth import BirthBatch, Spawner
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.offspring import offspring_of
from sandbox.systems.emitters.records import EMITTER_DATA, TILE_DATA
from sandbox.systems.emitters.sampling import field_on
from sandbox.systems.emitters.sites import Offspring, Sites
from sandbox.systems.emitters.source import scheduled_sites

_ANCHOR, _ACCELERATION = Buffer("anchor"), Buffer("acceleration", 3)
_BUFFER_KEYS = attrgetter("draw", "children", "min_opacity", "opacity_over_life")
_FILLED_AT_BIRTH = {"expiry", "anchor", "acceleration", "trail"}


class BatchKey(NamedTuple):
    """Emitters with equal keys can be moved together."""

    forces: NetForce | None  # None if they are all uniform.
    colliders: ColliderSet | None


class EmitterState(NamedTuple):
    pool: Buffers
    born: int
    dropped: int
    wait: float
    anchors: Anchors


class EmitterActor(Actor[Emitter]):
    row = 0  # Of its record in its system's table.
    batch_key = BatchKey(None, None)

    def __init__(self, name: str, settings: Emitter, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self.pool = Buffers(particles.BUFFERS)
        self._anchors: Anchors = {}
        self._spawner: Spawner | None = None
        self.record = np.zeros(1, EMITTER_DATA)
        self.move_record(self.record)
        self._declare_buffers(sticks=False, is_pulled=False)
        self.invalidate()

    def move_record(self, record: Array) -> None:
        """Keep its record, (1,), there from now on."""
        record[:] = self.record
        self.record, self._data = record, record[0]
        self.pool.describe_in(record["pool"].reshape(1))

    def configure(self, settings: Emitter) -> None:
        """The live particles stay."""
        before, self.settings = self.settings, settings
        if _BUFFER_KEYS(before) != _BUFFER_KEYS(settings):
            self._declare_buffers("anchor" in self.pool, "acceleration" in self.pool)
            self._fill_buffers(self.pool.declared.keys() & {"expiry"}, 0)
        self.invalidate()

    def invalidate(self) -> None:
        """Work out again all that follows from its settings, when it is next needed."""
        self._forces_revision, self._is_spawner_stale = -1, True
        self._written_for: object = None
        self._anchored_for: object = None

    def travel_to(self, settings: Emitter) -> Array | None:
        """One that has only bursts, and is not between two of them, has no path to leave."""
        emitter, time = self.settings, self.shared.clock.time
        is_idle = not emitter.has_rate and (emitter.is_over(time) or emitter.clock_at(time) <= 0)
        return None if is_idle else super().travel_to(settings)

    def save(self) -> EmitterState:
        wait = float(self._data["wait"])
        return EmitterState(self.pool.copy(), self.born, self.dropped, wait, self._anchors)

    def restore(self, state: EmitterState) -> None:
        self.pool, self._anchors, data = state.pool.copy(), state.anchors, self._data
        data["born"], data["dropped"], data["wait"] = state.born, state.dropped, state.wait
        self.move_record(self.record)
        self.invalidate()

    @property
    def nbytes(self) -> int:
        return self.pool.nbytes

    @property
    def prewarm(self) -> float:
        return (self.settings.prewarm - self.settings.start) * self.settings.enabled

    @property
    def born(self) -> int:
        return int(self._data["born"])

    @property
    def dropped(self) -> int:
        return int(self._data["dropped"])

    @property
    def is_rooted(self) -> bool:
        """A strand is a whole trajectory. Its particle stays at the root."""
        return isinstance(self.settings.draw, Strand)

    @property
    def forces(self) -> NetForce:
        fields, emitter = self.shared.fields, self.settings
        if self._forces_revision != fields.revision:
            matter = Matter(emitter.mass, emitter.radius, emitter.charge)
            self._forces, self._forces_revision = (
                fields.net_force(self.name, matter),
                fields.revision,
            )
        return self._forces

    def colliders(self, only: Filter = Filter.ALL) -> ColliderSet:
        emitter, pull = self.settings, Vec.of(self.forces.uniform[:RATE, 0])
        level = emitter.kill_below
        height = None if level is None else max(level - emitter.radius, -1e9)
        return self.shared.colliders.select(self.name, only, pull, height)

    @property
    def spawner(self) -> Spawner:
        emitter, last, colliders = self.settings, self._spawner, self.shared.colliders.of_scene
        carrier = None if (name := emitter.shape.collider_name) is None else colliders[name]
        if last is None or last.geometry.carrier is not carrier or self._is_spawner_stale:
            is_same = (
                last and last.geometry.carrier is carrier and last.emitter.shape == emitter.shape
            )
            geometry = last.geometry if last and is_same else emitter.shape.geometry(colliders)
            stream = random.stream(self.shared.seed, self.name)
            last = self._spawner = Spawner(emitter, stream, geometry)
            # The record has the addresses of the spawner's tables, so the two change together.
            self._data["spawn"], self._is_spawner_stale = last.data[0], False
        return last

    def update_record(self) -> bool:
        """As a step begins, write its settings if any has changed, and say whether one had."""
        emitter, forces, data = self.settings, self.forces, self._data
        if self._written_for == (forces, revision := self.shared.colliders.revision):
            return False
        self._written_for = forces, revision
        colliders = None if self.is_rooted else self.colliders()
        self._declare_buffers(bool(colliders and colliders.has_sticky), forces.has_mutual_field)
        flies = not (self.is_rooted or forces.medium)
        varies = flies and (forces.varying or forces.has_mutual_field)
        self.batch_key = BatchKey(forces if varies else None, (flies and colliders) or None)

        for key in (
            "start",
            "prewarm",
            "max_particles",
            "position",
            "radius",
            "bounciness",
            "mass",
        ):
            data[key] = getattr(emitter, key)
        data["spawn"], data["field"], data["flies"] = self.spawner.data[0], forces.uniform, flies
        data["expiry_row"] = max(self.pool.row("expiry"), particles.LIFETIME)
        for name in ("anchor", "normal", "acceleration"):
            data[f"{name}_row"] = self.pool.row(name)
        on_paths = "path" in emitter.triggers
        data["keeps_previous"] = on_paths or "anchor" in self.pool or bool(forces.medium)
        self._plan_births(self.shared.clock.time)
        return True

    def update_anchors(self, tick: Tick) -> None:
        """Free the particles that are stuck to a collider which an edit has changed."""
        colliders = self.colliders()
        if self._anchored_for != (now := (colliders, colliders.revision)):
            self._anchored_for = now
            anchors = dict(zip(colliders.owners, colliders.shapes, strict=True))
            if [*anchors.items()] != [*self._anchors.items()]:
                anchor = self.pool["anchor"]
                anchor[:] = renumbered(anchor, self._anchors, anchors, tick.sweeps)
                self._anchors = anchors

    def need_schedule(self) -> None:
        """This step's births are more than a steady rate."""
        self._data["steady_until"] = -math.inf

    def spawn(self, tick: Tick, inherited: list[Sites]) -> Offspring:
        """A step's births: those that parents asked for, and then its schedule's."""
        emitter, data, before = self.settings, self._data, self.born
        if emitter.enabled and emitter.emits:
            own, data["wait"] = scheduled_sites(
                self.name, self.spawner, tick, float(data["wait"]), self.shared.screen_share
            )
            inherited = inherited + own
        if self._data["steady_until"] < math.inf:
            self._plan_births(tick.end)
        return [
            each
            for sites in inherited
            for each in self.give_birth(sites, tick.start, tick.length, self.born - before)
        ]

    def give_birth(self, sites: Sites, time: float, step: float = 0.0, sofar: int = 0) -> Offspring:
        """Those that will die of age within `step` seconds have already given up their room.

        They are in the pool until then, so no step has more than `max_particles` births, of which
        it has had `sofar`.
        """
        emitter, pool, spawner = self.settings, self.pool, self.spawner
        wanted = int(sites.ends[-1]) if emitter.enabled else 0
        room, most = emitter.max_particles - pool.count, emitter.max_particles - sofar
        if step and min(wanted, most) > room:
            expiry = pool["expiry" if emitter.min_opacity else "lifetime"]
            room += int(np.count_nonzero(pool["age"] + np.float32(step) >= expiry))
        size = max(min(wanted, room, most), 0)
        if size < wanted:
            self._data["dropped"] += wanted - size
        if not size:
            return []
        batch = BirthBatch(spawner, sites, self.born, size, time)
        first = spawner.spawn(batch, pool, self.shared.scheduler)
        if len(pool.declared) > len(particles.BUFFERS):
            self._fill_buffers(pool.declared, first)
        self._data["born"] = batch.first_id + size
        self.shared.events.report("birth", self.name, batch)
        if "birth" not in emitter.triggers:
            return []
        return list(offspring_of(emitter, spawner.stream, "birth", batch.of(), batch.first_id))

    def extend_trails(self, tick: Tick) -> None:
        ribbon = self.settings.draw
        assert isinstance(ribbon, Ribbon)
        sample, late = divmod(tick.number, trail_interval(ribbon, tick.length))
        if not late:
            row = 3 * (sample % ribbon.points)
            self.pool["trail"][row : row + 3] = self.pool["position"]

    def field(self, time: float, span: float, aged: float = 0.0) -> Array:
        """(4, n), as `sampling.field_on` has it. It may be asked for between steps."""
        pool, forces, record = self.pool, self.forces, self.record.copy()
        record["field"], record["acceleration_row"] = forces.uniform, pool.row("acceleration")
        field = np.empty((4, pool.count), np.float32)

        def evaluate(first: int, size: int) -> None:
            tile, own = np.array([(0, first, size, 0, 0, 0)], TILE_DATA), slice(first, first + size)
            velocity = pool["velocity"][:, own]
            field[:, own] = field_on(record, tile, forces, velocity, time, span, aged)

        self.shared.scheduler.map(evaluate, pool.count)
        return field

    def energy(self) -> Energy:
        pool, time, matter = self.pool, self.shared.clock.time, self.forces.matter
        position, velocity = pool["position"].astype(float), pool["velocity"].astype(float)
        sample = Sample(time, (time, time), position, velocity, pool["age"][0], matter)
        kinetic = self.settings.mass * float(np.vdot(velocity, velocity)) / 2
        return Energy(0.0 if self.is_rooted else kinetic, self.forces.potential(sample))

    def _plan_births(self, time: float) -> None:
        """Say for how long the kernel of steady births can do without its schedule."""
        emitter = self.settings
        rate, until = emitter.steady_from(time) if emitter.enabled else (0.0, math.inf)
        moves = emitter.motion or emitter.shape.collider_name
        has_children = "birth" in emitter.triggers
        is_plain = not (moves or has_children or _FILLED_AT_BIRTH & self.pool.declared.keys())
        if emitter.enabled and emitter.has_rate and not (is_plain or emitter.is_over(time)):
            rate, until = 0.0, -math.inf
        self._data["rate"], self._data["steady_until"] = rate, until

    def _declare_buffers(self, sticks: bool, is_pulled: bool) -> None:
        emitter, extra = self.settings, list[Buffer]()
        if emitter.min_opacity:
            extra.append(Buffer("expiry"))
        if any(each.inherit_normal and each.on in ("death", "path") for each in emitter.children):
            extra.append(Buffer("normal", 3))
        if isinstance(emitter.draw, Ribbon):
            extra.append(Buffer("trail", 3 * emitter.draw.points))
        extra += [_ANCHOR] * sticks + [_ACCELERATION] * is_pulled
        new = self.pool.declare([*particles.BUFFERS, *extra])
        self._fill_buffers(new, 0)
        if "normal" in new:
            self.pool["normal"][1] = 1

    def _fill_buffers(self, names: Collection[str], first: int) -> None:
        """Starting values in optional buffers, for the particles from `first` on."""
        pool = self.pool
        if "expiry" in names:
            share = self.settings.visible_share(pool["opacity"][0, first:])
            pool["expiry"][0, first:] = share * pool["lifetime"][0, first:]
        if "trail" in names:
            for axis in range(3):
                pool["trail"][axis::3, first:] = pool["position"][axis, first:]
        for name in ("anchor", "acceleration"):
            if name in names:
                pool[name][:, first:] = 0


def trail_interval(ribbon: Ribbon, step: float) -> int:
    """Steps between the points of a trail."""
    return math.ceil(ribbon.seconds / (ribbon.points - 1) / step)
