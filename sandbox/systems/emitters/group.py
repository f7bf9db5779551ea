"""An emitter's particles as other systems see them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.paths import ParticlePaths
from sandbox.compute.arrays import Array
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.intrinsics import load4
from sandbox.forces.force import RATE, Matter
from sandbox.maths.bounds import FASTEST, FURTHEST, clamped_array
from sandbox.maths.vec import store
from sandbox.schema.values import bounds
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.colliders import Filter
from sandbox.simulation.events import EVENT, NO_EVENTS, Recorded, blank_events
from sandbox.simulation.gases import BOILING
from sandbox.simulation.groups import (
    EmittedGroup,
    GpuGroupState,
    GpuSolverInput,
    GpuSolverOutput,
    GroupState,
    SolverInput,
    SolverOutput,
)
from sandbox.systems.emitters.actor import EmitterActor
from sandbox.systems.emitters.killing import Rule, find_killed

_SOFTEST_HIT = 0.05  # m/s, besides what the pull gives in a step


class EmitterGroup(EmittedGroup):
    def __init__(self, actor: EmitterActor) -> None:
        self._actor = actor
        self.gpu_output: GpuSolverOutput | None = None  # From a solver, until the step's end.

    @property
    def temperature(self) -> float:
        return self._actor.settings.temperature

    @property
    def drop_radius(self) -> float:
        if (wet := self._actor.settings.wet) is None:  # Lava lights things, and quenches none.
            wet = self._actor.forces.is_liquid and self.temperature <= BOILING
        return self.solver_matter.radius * wet

    def state(self) -> GroupState | None:
        actor = self._actor
        if actor.is_rooted or not (pool := actor.particles).count:
            return None
        position, velocity = pool["position"].astype(float), pool["velocity"].astype(float)
        return GroupState(position, velocity, actor.forces.matter, actor.colliders())

    def gpu_state(self) -> GpuGroupState | None:
        actor = self._actor
        if not actor.gpu or actor.is_rooted:
            return None
        return GpuGroupState([*actor.gpu.pool.pages()], actor.forces.matter, actor.colliders())

    def take_accelerations(self, pulls: Sequence[GpuArray]) -> None:
        assert self._actor.gpu
        pool = self._actor.gpu.pool
        for page, pull in zip(pool.pages(), pulls, strict=True):
            pool.device.run(_take_pull, page.alive, pull, page.table, pool.row("acceleration"))
        pool.changed()

    def paths(self) -> ParticlePaths | None:
        actor, emitter = self._actor, self._actor.settings
        matter = emitter.mass, emitter.radius, emitter.bounciness
        return ParticlePaths(actor.name, actor.pool, *matter) if self._moves else None

    def set_velocity(self, velocity: Array) -> None:
        self._actor.pool["velocity"][:] = velocity

    def solid_colliders(self) -> ColliderSet:
        return self._actor.colliders(Filter.HARMLESS)

    @property
    def medium(self) -> str | None:
        return None if self._actor.is_rooted else self._actor.forces.medium

    def softest_hit(self, tick: Tick) -> float:
        """In m/s, under a solver."""
        return _SOFTEST_HIT + math.hypot(*self._actor.forces.uniform[:RATE, 0]) * tick.length

    def gpu_solver_input(self, tick: Tick) -> GpuSolverInput | None:
        if not (gpu := self._actor.gpu):
            return None
        state = GpuGroupState([*gpu.pool.pages()], self.solver_matter, self.solid_colliders())
        fields = self._actor.field_on_gpu(tick.start, tick.length)
        rows = gpu.pool.row("slot"), gpu.pool.row("foam")
        return GpuSolverInput(state, fields, self._actor.settings.bounciness, *rows)

    def take_gpu_output(self, output: GpuSolverOutput) -> None:
        assert self._actor.gpu
        self._actor.gpu.pool.changed()
        self.gpu_output = output

    def solver_input(self, tick: Tick) -> SolverInput | None:
        """Its particles have aged by now, but have not moved."""
        self._actor.move_to_cpu()  # The GPU may just have failed.
        actor, pool, emitter = self._actor, self._actor.pool, self._actor.settings
        if not self._moves:
            return None
        velocity, is_free = pool["velocity"].astype(float), np.ones(pool.count, bool)
        if "anchor" in pool:
            (colliders := actor.colliders()).place(tick.start, tick.end, tick)
            anchor = pool["anchor"][0].astype(int)
            is_free = anchor == 0
            velocity[:, ~is_free] = colliders.table.rows["velocity"][anchor[~is_free] - 1].T
        # One born in this step is taken back to where it would have been as that began.
        position, age, forces = pool["position"].astype(float), pool["age"][0], actor.forces
        newborn = np.flatnonzero(age < tick.length)
        position[:, newborn] -= velocity[:, newborn] * (tick.length - age[newborn])
        field = forces.uniform
        if forces.varying or forces.has_mutual_field:
            field = actor.field(tick.start, tick.length, aged=tick.length).astype(float)
        state = GroupState(position, velocity, self.solver_matter, self.solid_colliders())
        own = pool["id"][0], pool["slot"][0].astype(np.int32) - 1, pool["color"][0]
        return SolverInput(state, field, is_free, emitter.bounciness, self.softest_hit(tick), *own)

    def take_output(self, output: SolverOutput, tick: Tick) -> None:
        pool = self._actor.pool
        pool["position"][:], pool["velocity"][:] = output.position, output.velocity
        pool["slot"][0], pool["foam"][0] = output.slots + 1, output.foam
        if output.colors is not None:
            pool["color"][0] = output.colors
        if any(map(len, output.contacts)):
            self._report_hits(np.concatenate(output.contacts), tick)

    def kill_on_contact(self, tick: Tick) -> tuple[Array, Array]:
        """After a solver's step, find those whose path met a deadly collider, and report them.

        Returns their ascending indices, and their deaths. They are still in the pool.
        """
        actor, pool, colliders = self._actor, self._actor.pool, self._actor.colliders(Filter.DEADLY)
        if not colliders:
            return np.zeros(0, np.int64), NO_EVENTS
        colliders.place(tick.start, tick.end, tick)
        dead, (deaths, hits) = np.empty(pool.count, np.int64), np.empty((2, pool.count), EVENT)
        rule = Rule(actor.settings.radius, tick.length, pool.row("normal"))
        died, hit = find_killed(pool.table, colliders.table, rule, dead, deaths, hits)
        actor.shared.events.report("death", actor.name, Recorded(deaths[:died].copy(), tick.start))
        actor.shared.events.report("collision", actor.name, Recorded(hits[:hit].copy(), tick.start))
        return dead[:died], deaths[:died]

    @property
    def solver_matter(self) -> Matter:
        emitter = self._actor.settings
        return Matter(emitter.mass, emitter.radius or sum(bounds(emitter.size)) / 4, emitter.charge)

    @property
    def _moves(self) -> bool:
        return bool(self._actor.pool.count) and not self._actor.is_rooted

    def _report_hits(self, contacts: Array, tick: Tick) -> None:
        """Each particle's hardest, and those that touched a sticky collider stay on it."""
        actor, pool = self._actor, self._actor.pool
        if "anchor" in pool:
            colliders = actor.colliders()
            rows = colliders.rows_of(contacts["collider"])
            sticks = np.flatnonzero(colliders.table.rows["response"][rows] == protocol.STICK)
            stuck, first = np.unique(contacts["particle"][sticks], return_index=True)
            sticks, rows = sticks[first], rows[sticks[first]]
            pool["anchor"][0, stuck] = rows + 1
            pool["position"][:, stuck] = clamped_array(contacts["position"][sticks].T, FURTHEST)
            carried = colliders.table.rows["velocity"][rows].T
            pool["velocity"][:, stuck] = clamped_array(carried, FASTEST)
        order = np.argsort(-contacts["speed"], kind="stable")
        chosen, hardest = np.unique(contacts["particle"][order], return_index=True)
        hits = blank_events(len(chosen))
        for name in ("position", "normal", "speed", "delay"):
            hits[name] = clamped_array(contacts[name][order[hardest]], FURTHEST)
        hits["velocity"] = pool["velocity"][:, chosen].T
        hits["id"], hits["color"] = pool["id"][0, chosen], pool["color"][0, chosen]
        actor.shared.events.report("collision", actor.name, Recorded(hits, tick.start))


def _take_pull(i: int, pull: Any, table: Any, row: int) -> None:
    store(table, row, i, load4(pull, 0, i)[0])
