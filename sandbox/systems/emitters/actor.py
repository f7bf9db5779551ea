"""One emitter at run time: its particles, and the record that kernels read."""

import math
from collections.abc import Callable, Collection, Set
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sandbox.appearance.drawing import Ribbon, Strand, follows_normal, needs_pose
from sandbox.compute import particles
from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffer, Buffers
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.pending import Timer
from sandbox.compute.jit import locate
from sandbox.forces.force import RATE, Matter, Sample
from sandbox.forces.net_force import NetForce
from sandbox.maths import random
from sandbox.maths.segments import distances_to
from sandbox.maths.vec import Vec
from sandbox.schema.values import Vector
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.colliders import Filter
from sandbox.simulation.devices import Placement
from sandbox.simulation.energy import Energy
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor
from sandbox.systems.emitters import ageing, remains
from sandbox.systems.emitters.anchors import Anchors, renumbered
from sandbox.systems.emitters.birth import LAUNCH_KEYS, BirthBatch, Spawner
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.emitters.gpu.events import GpuEvents
from sandbox.systems.emitters.gpu.moving import evaluate_field, field_of
from sandbox.systems.emitters.gpu.state import GpuState, HostState
from sandbox.systems.emitters.offspring import offspring_of
from sandbox.systems.emitters.records import EMITTER_DATA, TILE_DATA
from sandbox.systems.emitters.sampling import field_on
from sandbox.systems.emitters.sites import Offspring, Sites
from sandbox.systems.emitters.source import scheduled_sites

_ANCHOR, _ACCELERATION = Buffer("anchor"), Buffer("acceleration", 3)
_IN_MEDIUM = Buffer("slot"), particles.FOAM  # As in `SolverOutput`, but slots count from 1.
_BUFFER_KEYS = attrgetter(
    "draw", "also_draw", "children", "min_opacity", "opacity_over_life", "flammable"
)
_FILLED_AT_BIRTH = {"expiry", "anchor", "acceleration", "trail", "slot", "burn", "pose"}
_DRAWN_KEYS = {"intensity", "angle", "spin", "twinkle", "twinkle_rate", "twinkle_after", "light"}
_TUNABLE_KEYS = {"rate", "position", *LAUNCH_KEYS, *_DRAWN_KEYS}


class BatchKey(NamedTuple):
    """Emitters with equal keys can be moved together."""

    forces: NetForce | None  # None if they are all uniform.
    colliders: ColliderSet | None


class EmitterState(NamedTuple):
    particles: HostState | GpuState
    wait: float
    anchors: Anchors
    origin: Array | None
    remains: Buffers | None


class EmitterActor(Actor[Emitter]):
    """While its particles are on the GPU, `pool` is empty. `particles` reads them either way."""

    gpu: GpuState | None = None
    remains: Buffers | None = None  # Its dead, while their trails linger.
    why_not_on_gpu: Callable[[], str]  # Its system's answer, which depends on its children.
    origin: Array | None = None  # Where it was when its particles last rode along with it.
    row = 0  # Of its record in its system's table.
    batch_key = BatchKey(None, None)

    def __init__(self, name: str, settings: Emitter, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self._pool = Buffers(particles.BUFFERS)
        self.timer = Timer()
        self._anchors: Anchors = {}
        self._spawner: Spawner | None = None
        self.record = np.zeros(1, EMITTER_DATA)
        self.move_record(self.record)
        self._declare_buffers(sticks=False, is_pulled=False, is_solved=False)
        self.invalidate()

    def move_record(self, record: Array) -> None:
        """Keep its record, (1,), there from now on."""
        record[:] = self.record
        self.record, self._data = record, record[0]
        self._pool.describe_in(record["pool"].reshape(1))

    @property
    def pool(self) -> Buffers:
        """Its particles on the CPU, to read or to change."""
        self.resume_ageing()
        return self._pool

    def defer_ageing(self, tick: Tick) -> None:
        """If it can. Its forces must not depend on age."""
        emitter = self.settings
        if self._pool.count >= ageing.LEAST and (
            not emitter.has_rate or emitter.is_over(tick.start)
        ):
            ageing.defer(self._pool, self._data, tick.length)
        else:
            self.resume_ageing()

    def resume_ageing(self) -> None:
        ageing.resume(self._pool, self._data)

    def configure(self, settings: Emitter) -> None:
        """The live particles stay."""
        before, self.settings = self.settings, settings
        if settings.space != "local":
            self.origin = None
        if _BUFFER_KEYS(before) != _BUFFER_KEYS(settings):
            self._declare_buffers(
                *(name in self.pool for name in ("anchor", "acceleration", "slot"))
            )
            if "expiry" in self.pool:
                self.move_to_cpu()
                self._fill_buffers({"expiry"}, 0)
        self.invalidate()

    def retune(self, settings: Emitter, keys: Set[str]) -> bool:
        """Write just these keys into its record, if nothing else follows from them."""
        spawner, data = self._spawner, self._data
        if not (spawner and self._written_for and keys <= _TUNABLE_KEYS):
            return False
        if "rate" in keys:
            if not (self.settings.rate and settings.rate):  # It starts or stops emitting.
                return False
            if data["rate"]:  # Or else its births are not steady.
                data["rate"] = settings.rate
        if "position" in keys:
            data["position"] = settings.position
        self.settings, self._spawner = settings, spawner.retuned(settings, keys, data)
        return True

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
        if self.gpu and self.shared.devices.gpu:
            with self.shared.devices.attempt():
                for _, sources, batch in self.shared.events.reports:
                    if self.name in sources and isinstance(batch, GpuEvents):
                        batch.keep()
        own = self.wait, self._anchors, self.origin, self.remains and self.remains.copy()
        return EmitterState(self._copy_of(self.gpu or self._on_cpu), *own)

    def restore(self, state: EmitterState) -> None:
        self._take(self._copy_of(state.particles))
        self.wait, self._anchors, self.origin = state.wait, state.anchors, state.origin
        self.remains = state.remains and state.remains.copy()
        self.invalidate()

    def erase(self, start: Vector, end: Vector, radius: float) -> None:
        """They do not die, so they have no children."""
        places = self.particles["position"].T
        if len(chosen := np.flatnonzero(distances_to(start, end, places) < radius)):
            self.move_to_cpu()
            self.pool.remove(chosen, self.shared.scheduler)

    def move_to_cpu(self) -> None:
        """For work that only the CPU does. The next step may move it back."""
        if self.gpu:
            self._take(self.gpu.on_host())

    def move_to_gpu(self) -> None:
        """Unless that fails."""
        devices = self.shared.devices
        if devices.gpu and not self.gpu:
            with devices.attempt() as device:
                state = GpuState.upload(device, self._on_cpu)
            if devices.gpu:
                self._take(state)

    @property
    def _on_cpu(self) -> HostState:
        ageing.catch_up(self._pool, self._data)
        return HostState(self._pool, int(self._data["born"]), int(self._data["dropped"]))

    def _take(self, state: HostState | GpuState) -> None:
        self._data["deferred_step"] = self._data["steps_owed"] = 0
        if isinstance(state, GpuState):
            self.gpu, self._pool = state, Buffers(state.pool.declared.values())
        else:
            self.gpu, (self._pool, self._data["born"], self._data["dropped"]) = None, state
        self.move_record(self.record)
        self._data["steady_until"] = -math.inf  # The schedule has gone on meanwhile.

    def _copy_of(self, state: HostState | GpuState) -> HostState | GpuState:
        """On the GPU if it is there, and that is this world's."""
        if isinstance(state, HostState):
            return state._replace(pool=state.pool.copy())
        if (devices := self.shared.devices).gpu is state.pool.device:
            with devices.attempt():
                return state.copy()
        return state.on_host()

    @property
    def placement(self) -> Placement:
        if self.gpu:
            return Placement("gpu", seconds=self.timer.seconds)
        return Placement("cpu", self.why_not_on_gpu() or "it moves there with the next step")

    @property
    def storage(self) -> Buffers | GpuBuffers:
        return self.gpu.pool if self.gpu else self._on_cpu.pool

    @property
    def particles(self) -> Buffers:
        """To be read only. From the GPU they are read back, once a step at most."""
        return self.gpu.pool.on_host() if self.gpu else self._on_cpu.pool

    @property
    def count(self) -> int:
        """It may wait for the GPU. `estimate` never does."""
        return self.gpu.pool.count() if self.gpu else self._pool.count

    @property
    def estimate(self) -> int:
        """Its count, or on the GPU that of a few steps ago."""
        return self.gpu.pool.estimate if self.gpu else self._pool.count

    @property
    def wait(self) -> float:
        """The share of a birth that is still to accumulate."""
        return float(self._data["wait"])

    @wait.setter
    def wait(self, share: float) -> None:
        self._data["wait"] = share

    @property
    def nbytes(self) -> int:
        live = self.gpu.pool if self.gpu else self._pool
        return live.nbytes + (self.remains.nbytes if self.remains else 0)

    @property
    def prewarm(self) -> float:
        return (self.settings.prewarm - self.settings.start) * self.settings.enabled

    @property
    def born(self) -> int:
        return self.gpu.totals[0] if self.gpu else int(self._data["born"])

    @property
    def dropped(self) -> int:
        return self.gpu.totals[1] if self.gpu else int(self._data["dropped"])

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
                fields.net_force(self.name, matter, is_ferrous=emitter.ferrous),
                fields.revision,
            )
        return self._forces

    def colliders(self, only: Filter = Filter.ALL) -> ColliderSet:
        emitter, pull = self.settings, self.pull
        level = emitter.kill_below
        height = None if level is None else max(level - emitter.radius, -1e9)
        return self.shared.colliders.select(self.name, only, pull, height, emitter.on_hit)

    @property
    def spawner(self) -> Spawner:
        emitter, last, colliders = self.settings, self._spawner, self.shared.colliders.of_scene
        carrier = None if (name := emitter.shape.collider_name) is None else colliders[name]
        if last is None or last.geometry.carrier is not carrier or self._is_spawner_stale:
            is_same = (
                last and last.geometry.carrier is carrier and last.emitter.shape == emitter.shape
            )
            geometry = last.geometry if last and is_same else emitter.shape.geometry(colliders)
            stream = random.stream(self.shared.seed, *emitter.labels or [self.name])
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
        sticks = bool(colliders and colliders.has_sticky)
        self._declare_buffers(
            sticks, forces.has_mutual_field, bool(forces.medium) and not self.is_rooted
        )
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
        for name in ("anchor", "normal", "pose", "acceleration"):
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
                numbers = np.arange(len(self._anchors) + 1.0)
                if (renumbered(numbers, self._anchors, anchors, tick.sweeps) != numbers).any():
                    self.move_to_cpu()
                    anchor = self.pool["anchor"]
                    anchor[:] = renumbered(anchor, self._anchors, anchors, tick.sweeps)
                self._anchors = anchors

    def need_schedule(self) -> None:
        """This step's births are more than a steady rate."""
        self._data["steady_until"] = -math.inf

    def spawn(self, tick: Tick, inherited: list[Sites]) -> Offspring:
        """A step's births: those that parents asked for, and then its schedule's."""
        emitter, before = self.settings, self.born
        if emitter.enabled and emitter.emits:
            own, self.wait = scheduled_sites(
                self.name, self.spawner, tick, self.wait, self.shared.screen_share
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
        return list(
            offspring_of(emitter.children, spawner.stream, "birth", batch.of(), batch.first_id)
        )

    def trail_point(self, tick: Tick) -> int | None:
        """Which point of its trails' ring takes the positions as this step begins, if any."""
        if not (ribbon := self.settings.longest_ribbon):
            return None
        sample, late = divmod(tick.number, trail_interval(ribbon, tick.length))
        return None if late else sample % ribbon.points

    def extend_trails(self, tick: Tick) -> None:
        if (point := self.trail_point(tick)) is not None:
            self.pool["trail"][3 * point : 3 * point + 3] = self.pool["position"]
        if self.remains and self.remains.count:
            seconds = self.settings.linger_seconds
            remains.age(self.remains, point, tick.length, seconds, self.shared.scheduler)

    def leave_trails(self, dead: Array) -> None:
        """Before the particles with these indices are removed."""
        if self.remains and len(dead):
            remains.add(self.remains, self.pool, dead, self.settings.max_particles)

    @property
    def pull(self) -> Vec:
        """The sum of its uniform forces, m/s²."""
        return Vec.of(self.forces.uniform[:RATE, 0])

    def field(self, time: float, span: float, aged: float = 0.0) -> Array:
        """(4, n), as `sampling.field_on` has it. It may be asked for between steps."""
        pool, forces, record = self.particles, self.forces, self.record.copy()
        record["pool"] = locate(pool.table), pool.count
        record["field"], record["acceleration_row"] = forces.uniform, pool.row("acceleration")
        field = np.empty((4, pool.count), np.float32)

        def evaluate(first: int, size: int) -> None:
            tile, own = np.array([(0, first, size, 0, 0, 0)], TILE_DATA), slice(first, first + size)
            velocity = pool["velocity"][:, own]
            field[:, own] = field_on(record, tile, forces, velocity, time, span, aged)

        self.shared.scheduler.map(evaluate, pool.count)
        return field

    def field_on_gpu(self, time: float, span: float = 0.0) -> list[GpuArray]:
        """The same, for each page: a packed (4, n) table."""
        assert self.gpu
        return evaluate_field(self.gpu.pool, field_of(self.gpu.pool, self.forces, time, span))

    def energy(self) -> Energy:
        pool, time, matter = self.particles, self.shared.clock.time, self.forces.matter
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
        is_plain = not (moves or has_children or _FILLED_AT_BIRTH & self._pool.declared.keys())
        if emitter.enabled and emitter.has_rate and not (is_plain or emitter.is_over(time)):
            rate, until = 0.0, -math.inf
        self._data["rate"], self._data["steady_until"] = rate, until

    def _declare_buffers(self, sticks: bool, is_pulled: bool, is_solved: bool) -> None:
        emitter, extra = self.settings, list[Buffer]()
        if emitter.min_opacity:
            extra.append(Buffer("expiry"))
        drawings = [look.draw for look in emitter.looks]
        passes_on = any(c.inherit_normal and c.on in ("death", "path") for c in emitter.children)
        if passes_on or any(map(follows_normal, drawings)):
            extra.append(Buffer("normal", 3))
        if ribbon := emitter.longest_ribbon:
            extra.append(Buffer("trail", 3 * ribbon.points))
        extra += [particles.POSE] * any(map(needs_pose, drawings))
        extra += [particles.BURN] * bool(emitter.flammable)
        extra += [_ANCHOR] * sticks + [_ACCELERATION] * is_pulled + [*_IN_MEDIUM] * is_solved
        if [*self.pool.declared.values()] != [*particles.BUFFERS, *extra]:
            self.move_to_cpu()
        new = self.pool.declare([*particles.BUFFERS, *extra])
        self._fill_buffers(new, 0)
        if "normal" in new:
            self.pool["normal"][1] = 1
        self.remains = remains.matching(self.remains, self.pool) if emitter.linger_seconds else None

    def _fill_buffers(self, names: Collection[str], first: int) -> None:
        """Starting values in optional buffers, for the particles from `first` on."""
        pool = self.pool
        if "expiry" in names:
            share = self.settings.visible_share(pool["opacity"][0, first:])
            pool["expiry"][0, first:] = share * pool["lifetime"][0, first:]
        if "trail" in names:
            for axis in range(3):
                pool["trail"][axis::3, first:] = pool["position"][axis, first:]
        for name in ("anchor", "acceleration", "slot", "foam", "burn", "pose"):
            if name in names:
                pool[name][:, first:] = 0


def trail_interval(ribbon: Ribbon, step: float) -> int:
    """Steps between the points of a trail."""
    return math.ceil(ribbon.seconds / (ribbon.points - 1) / step)
