"""Stepping a whole pool: the forces and colliders of one emitter, run block by block."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sandbox.appearance.drawing import Strand
from sandbox.colliders import batched, floors, protocol
from sandbox.colliders.collider import Collider
from sandbox.colliders.plane import Plane
from sandbox.compute import particles
from sandbox.compute.arrays import Array, Table32, single, unsigned
from sandbox.compute.buffers import Buffers
from sandbox.compute.jit import kernel
from sandbox.compute.scheduler import BLOCK, Scheduler, scratch
from sandbox.forces.force import RATE, Force, Matter, Sample
from sandbox.forces.net_force import NetForce
from sandbox.maths.vec import ZERO, load, store
from sandbox.simulation.clock import Tick
from sandbox.simulation.colliders import ColliderSet
from sandbox.simulation.energy import Energy
from sandbox.systems.emitters import layout, moving
from sandbox.systems.emitters.emitter import Emitter

_KILL_HEIGHT = ""  # No thing can have this name.


class Outcome(NamedTuple):
    dead: Array  # Ascending columns of the pool.
    deaths: Array
    hits: tuple[Array, ...]  # By block: they are many, and seldom read.


UNEVENTFUL = Outcome(np.zeros(0, np.int64), layout.NO_EVENTS, ())


class Mover:
    def __init__(
        self,
        name: str,
        emitter: Emitter,
        forces: Iterable[Force],
        colliders: Mapping[str, Collider],
    ) -> None:
        self._emitter = emitter
        self.matter = Matter(emitter.mass, emitter.radius, emitter.charge)
        self.forces = NetForce(forces, name, self.matter)
        self._uniform_field = self.forces.uniform.astype(np.float32)
        self.rooted = isinstance(emitter.draw, Strand)
        met = {key: collider for key, collider in colliders.items() if collider.acts_on(name)}
        if emitter.kill_below is not None:
            height = max(emitter.kill_below - emitter.radius, -1e9)
            met[_KILL_HEIGHT] = Plane(position=(0, height, 0), on_hit="kill")
        self.course = ColliderSet({} if self.rooted else met, self.forces.uniform[:RATE, 0])
        if _KILL_HEIGHT in self.course.colliders:
            row = list(self.course.colliders).index(_KILL_HEIGHT)
            self.course.table["response"][row] = protocol.VANISH

    @cached_property
    def bouncing(self) -> ColliderSet:
        """Its course, without the colliders that kill."""
        return ColliderSet(
            {n: c for n, c in self.course.colliders.items() if c.on_hit != "kill"}, ZERO
        )

    def move(self, pool: Buffers, tick: Tick, remember: bool, scheduler: Scheduler) -> Outcome:
        """Take every particle through one step. The dead are reported, but not yet removed."""
        self.course.place(tick.start, tick.end, tick)
        rules = moving.Rules(
            step=tick.length,
            radius=self._emitter.radius,
            bounciness=self._emitter.bounciness,
            expiry_row=max(pool.row("expiry"), particles.LIFETIME),
            anchor_row=pool.row("anchor"),
            normal_row=pool.row("normal"),
            uniform=self.rooted or not (self.forces.varying or self.forces.has_mutual),
            rooted=self.rooted,
            remember=remember or "anchor" in pool or self.forces.has_mutual,
            resolve_lane=batched.resolve_lane.address if self.course.colliders else 0,
            resolve_batch=batched.resolve_batch.address,
            rest_on_floors=floors.rest_on_floors.address if self.course.colliders else 0,
        )
        table, colliders = pool.table, self.course.table

        def move(first: int, size: int) -> list[Outcome]:
            *_, dead, deaths, hits = space = moving.workspace()
            outcomes, end = [], first + size
            while first < end:
                field = self._uniform_field
                if not rules.uniform:
                    field = self.field(pool, first, end - first, tick.start, tick.length)
                done, died, hit = moving.move_block(
                    table, first, end - first, field, colliders, rules, *space
                )
                first += done
                if died or hit:
                    outcomes.append(
                        Outcome(
                            dead[:died].copy(),
                            layout.copied(deaths, died),
                            (layout.copied(hits, hit),),
                        )
                    )
            return outcomes

        # With no field to keep in cache, longer blocks mean less time holding the GIL.
        block = scheduler.long_block(pool.count) if rules.uniform else BLOCK
        outcomes = [each for part in scheduler.map(move, pool.count, block) for each in part]
        if len(outcomes) < 2:
            return outcomes[0] if outcomes else UNEVENTFUL
        dead, deaths, hits = zip(*outcomes, strict=True)
        return Outcome(np.concatenate(dead), layout.joined(deaths), sum(hits, ()))

    def energy(self, pool: Buffers, time: float) -> Energy:
        position, velocity = pool["position"].astype(float), pool["velocity"].astype(float)
        sample = Sample(time, (time, time), position, velocity, pool["age"][0], self.matter)
        kinetic = (
            0.0 if self.rooted else self._emitter.mass * float(np.vdot(velocity, velocity)) / 2
        )
        return Energy(kinetic, self.forces.potential(sample))

    def field(self, pool: Buffers, first: int, size: int, time: float, span: float) -> Array:
        """The (4, size) field on a block, half-way through the `span` seconds from `time`.

        Sampling there makes the step the leapfrog method: second order, with stable orbits.
        The thread's next call reuses the memory.
        """
        state = scratch("sample", (8, size), np.float32)
        look_ahead(pool.table, first, span / 2, self._uniform_field, state)
        velocity = pool["velocity"][:, first : first + size]
        if self.forces.has_mutual:
            state[4:7] += pool["pull"][:, first : first + size]
        sample = Sample(
            time + span / 2, (time, time + span), state[:3], velocity, state[3], self.matter
        )
        return self.forces.complete(state[4:], sample)


@kernel
def look_ahead(pool: Table32, first: int, seconds: float, uniform: Table32, state: Table32) -> None:
    """Fill `state` with position and age `seconds` ahead, then with the uniform field."""
    for row in range(4):
        value = uniform[row, 0]
        for k in range(state.shape[1]):
            state[4 + row, k] = value
    ahead = single(seconds)
    for k in range(state.shape[1]):
        velocity = load(pool, particles.VELOCITY, first + k)
        store(state, 0, k, load(pool, particles.POSITION, first + k) + velocity * ahead)
        state[3, k] = max(pool[particles.AGE, unsigned(first + k)] + ahead, single(0))
