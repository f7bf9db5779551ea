"""Bodies under one of the classic integrators."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sandbox.colliders.hits import HIT
from sandbox.compute.arrays import Array
from sandbox.forces.force import RATE
from sandbox.forces.magnetic import corrected
from sandbox.maths import ode
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.constraints.air import apply_air
from sandbox.systems.bodies.contacts.bounces import bounce
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.xpbd.node_buffer import ACCELERATION, VELOCITY

_SPEED_OF_LIGHT = 299_792_458.0  # m/s. A node that gains this much has blown up.


class _Part(NamedTuple):
    actor: SoftBody
    inverse_mass: Array
    nodes: slice


class PhaseSpace:
    """Bodies through one step, as one `ode.System`. Its state is (2, 3, n), body after body."""

    def __init__(self, actors: Sequence[SoftBody], tick: Tick) -> None:
        self._tick, self._during = tick, (tick.start, tick.end)
        self._fields = actors[0].shared.fields
        states = [np.array([actor.state.position, actor.state.velocity]) for actor in actors]
        ends = np.cumsum([0, *(state.shape[2] for state in states)]).tolist()
        self._parts = [
            _Part(s, s.inverse_mass, slice(*span))
            for s, span in zip(actors, pairwise(ends), strict=True)
        ]
        self._state, self.substeps = np.concatenate(states, axis=2), actors[0].settings.substeps
        # m/s², (3, n), through a substep. With None, the force follows the velocity.
        self._magnetic: Array | None = None

    def get_state(self) -> Array:
        return self._state

    def set_state(self, state: Array) -> None:
        self._state = state

    def derivative(self, time: float) -> Array:
        states = [self._held(part, self._state, time) for part in self._parts]
        pulls = self._fields.accelerations(
            {p.actor.name: s[0] for p, s in zip(self._parts, states, strict=True)}, time
        )
        change = np.empty_like(self._state)
        for part, state in zip(self._parts, states, strict=True):
            change[..., part.nodes] = (
                state[1],
                self._acceleration(part, state, time, pulls.get(part.actor.name)),
            )
        if self._magnetic is not None:
            change[1] += self._magnetic
        return change

    def step(self) -> None:
        """Each body takes the outcome, or all stop and say why."""
        adaptive_step, failure = self.integrate()
        for actor, _, nodes in self._parts:
            if failure:
                actor.fail(failure)
            else:
                actor.state = replace(actor.state, adaptive_step=adaptive_step)
                actor.finish(
                    self._tick,
                    self._state[0, :, nodes].copy(),
                    self._state[1, :, nodes].copy(),
                    None,
                )

    def integrate(self) -> tuple[float, str]:
        """Returns the adaptive solver's next adaptive_step, and why the step failed, if it did."""
        tick, actors = self._tick, [part.actor for part in self._parts]
        solver, substeps = actors[0].settings.chosen_solver, self.substeps
        adaptive_step = min(s.state.adaptive_step for s in actors)
        tolerance = min(s.settings.tolerance for s in actors)
        fastest = _SPEED_OF_LIGHT + max(abs(s.state.initial.velocity).max() for s in actors)
        h = tick.length / substeps
        for substep in range(substeps):
            time = tick.start + substep * h
            end = tick.end if substep == substeps - 1 else time + h
            before, self._during = self._state, (time, end)
            try:
                with np.errstate(all="ignore"):
                    if solver == "adaptive":
                        adaptive_step = ode.adaptive(self, time, h, tolerance, adaptive_step)
                    else:
                        self._hold_magnetic_force(time, h)
                        ode.FIXED[solver](self, time, h)
            except ode.StalledError:
                return adaptive_step, (
                    f"at {time:.4g} s no step of the adaptive solver met its tolerance. "
                    "Nodes may have collided. Try some softening, more substeps, a looser "
                    "tolerance, or the solver xpbd."
                )
            if not (abs(self._state[1]).max() < fastest and np.isfinite(self._state[0]).all()):
                needed = max(actor.solver_data.stable_substeps() for actor in actors)
                more = f"at least {needed}" if needed > substeps else "more"
                return (
                    adaptive_step,
                    f"{solver} blew up at {time:.4g} s. Try {more} substeps, or the solver xpbd.",
                )
            self._state = np.concatenate(
                [self._met(part, before, time, end) for part in self._parts], axis=2
            )
        return adaptive_step, ""

    def _hold_magnetic_force(self, time: float, h: float) -> None:
        """Find it for a whole substep. Left to follow the velocity, it would do work."""
        if not any(part.actor.forces.magnetic for part in self._parts):
            return
        start, middle = self._state, time + h / 2
        self._state = np.array([start[0] + start[1] * (h / 2), start[1]])
        self._magnetic = np.zeros_like(start[1])
        others = self.derivative(middle)[1]
        for actor, inverse_mass, nodes in self._parts:
            position, velocity = self._state[..., nodes].copy()
            sample = actor.sample(position, velocity, middle, self._during, actor.state.age)
            field = np.vstack([others[:, nodes], np.zeros(len(inverse_mass))])
            if (magnetic := actor.forces.deflect(field, sample, h)) is not None:
                self._magnetic[:, nodes] = magnetic * (inverse_mass > 0)
        self._state = start

    def _acceleration(self, part: _Part, state: Array, time: float, pull: Array | None) -> Array:
        (actor, inverse_mass, _), (position, velocity) = part, state
        solver_data, age = actor.solver_data, actor.state.age + time - self._tick.start
        sample = actor.sample(position, velocity, time, self._during, age)
        field, air = actor.field(sample), actor.air(sample)
        if self._magnetic is None:
            actor.forces.deflect(field, sample, 0.0)
        others = solver_data.constraints
        acceleration: Array = (
            field[:RATE] - field[RATE] * velocity + (0.0 if pull is None else pull)
        )
        if len(solver_data.structure.springs.ends) or air or others:
            nodes, slot = solver_data.buffer.nodes, solver_data.buffer.slot
            nodes[: VELOCITY + 3, slot] = *position, inverse_mass, *velocity
            nodes[ACCELERATION:, slot] = acceleration
            solver_data.springs.accelerate()
            if air:
                apply_air(nodes, air, 0.0)
            for constraint in others:
                constraint(0.0)
            acceleration = nodes[ACCELERATION:, slot]
        return acceleration * (inverse_mass > 0)

    def _held(self, part: _Part, state: Array, time: float) -> Array:
        own: Array = state[..., part.nodes].copy()
        part.actor.hold(own[0], own[1], time, self._tick)
        return own

    def _met(self, part: _Part, before: Array, start: float, end: float) -> Array:
        """A body's state after a substep, once it has met its colliders."""
        after, (actor, inverse_mass, nodes) = self._held(part, self._state, end), part
        if colliders := actor.colliders:
            colliders.place(start, end, self._tick)
            states = before[..., nodes].copy().reshape(6, -1), after.reshape(6, -1)
            node = actor.model.clearance, actor.settings.bounciness
            hits = np.empty(len(inverse_mass), HIT)
            count = bounce(*states, inverse_mass, colliders.table, *node, end - start, hits)
            actor.hits.add(hits[:count], start - self._tick.start)
            colliders.collect_impulses()
            if self._magnetic is not None:
                unhindered = self._state[0, :, nodes]
                after[1] = corrected(after[1], self._magnetic[:, nodes], unhindered, after[0])
        return after
