"""Bodies under one of the classic integrators."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sandbox.bodies.contacts.bounces import bounce
from sandbox.bodies.coupling import Coupling
from sandbox.bodies.spring_system import SpringSystem
from sandbox.bodies.stage import ACCELERATION, VELOCITY
from sandbox.colliders.resolver import Ball
from sandbox.core import ode
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick
from sandbox.forces.force import RATE

_SPEED_OF_LIGHT = 299_792_458.0  # m/s. A node that gains this much has blown up.


class _Part(NamedTuple):
    system: SpringSystem
    lightness: Array
    nodes: slice


class PhaseSpace:
    """Bodies through one step, as one `ode.System`. Its state is (2, 3, n), body after body."""

    def __init__(self, systems: Sequence[SpringSystem], tick: Tick, coupling: Coupling) -> None:
        self._tick, self._coupling, self._during = tick, coupling, (tick.start, tick.end)
        states = [np.array([system.state.position, system.state.velocity]) for system in systems]
        ends = np.cumsum([0, *(state.shape[2] for state in states)]).tolist()
        self._parts = [
            _Part(s, s.lightness, slice(*span))
            for s, span in zip(systems, pairwise(ends), strict=True)
        ]
        self._state, self.substeps = np.concatenate(states, axis=2), systems[0].body.substeps

    def get_state(self) -> Array:
        return self._state

    def set_state(self, state: Array) -> None:
        self._state = state

    def derivative(self, time: float) -> Array:
        states = [self._held(part, self._state, time) for part in self._parts]
        pulls = self._coupling.pulls(
            {p.system.name: s[0] for p, s in zip(self._parts, states, strict=True)}, time
        )
        change = np.empty_like(self._state)
        for part, state in zip(self._parts, states, strict=True):
            change[..., part.nodes] = (
                state[1],
                self._acceleration(part, state, time, pulls.get(part.system.name)),
            )
        return change

    def step(self) -> None:
        """Each body takes the outcome, or all stop and say why."""
        stride, failure = self.integrate()
        for system, _, nodes in self._parts:
            if failure:
                system.fail(failure)
            else:
                system.state = replace(system.state, stride=stride)
                system.finish(
                    self._tick,
                    self._state[0, :, nodes].copy(),
                    self._state[1, :, nodes].copy(),
                    None,
                )

    def integrate(self) -> tuple[float, str]:
        """Returns the adaptive solver's next stride, and why the step failed, if it did."""
        tick, systems = self._tick, [part.system for part in self._parts]
        solver, substeps = systems[0].body.chosen_solver, self.substeps
        stride = min(s.state.stride for s in systems)
        tolerance = min(s.body.tolerance for s in systems)
        fastest = _SPEED_OF_LIGHT + max(abs(s.state.make_up.velocity).max() for s in systems)
        h = tick.length / substeps
        for substep in range(substeps):
            time = tick.start + substep * h
            end = tick.end if substep == substeps - 1 else time + h
            before, self._during = self._state, (time, end)
            try:
                with np.errstate(all="ignore"):
                    if solver == "adaptive":
                        stride = ode.adaptive(self, time, h, tolerance, stride)
                    else:
                        ode.FIXED[solver](self, time, h)
            except ode.StalledError:
                return stride, (
                    f"at {time:.4g} s no step of the adaptive solver met its tolerance. "
                    "Nodes may have collided. Try some softening, more substeps, a looser "
                    "tolerance, or the solver xpbd."
                )
            if not (abs(self._state[1]).max() < fastest and np.isfinite(self._state[0]).all()):
                needed = max(system.rig.stable_substeps() for system in systems)
                more = f"at least {needed}" if needed > substeps else "more"
                return (
                    stride,
                    f"{solver} blew up at {time:.4g} s. Try {more} substeps, or the solver xpbd.",
                )
            self._state = np.concatenate(
                [self._met(part, before, time, end) for part in self._parts], axis=2
            )
        return stride, ""

    def _acceleration(self, part: _Part, state: Array, time: float, pull: Array | None) -> Array:
        (system, lightness, _), (position, velocity) = part, state
        rig, age = system.rig, system.state.age + time - self._tick.start
        sample = system.sample(position, velocity, time, self._during, age)
        field, others = system.field(sample), system.air(sample) + rig.contents + rig.goals
        acceleration: Array = (
            field[:RATE] - field[RATE] * velocity + (0.0 if pull is None else pull)
        )
        if len(rig.structure.springs.ends) or others:
            nodes, slot = rig.stage.nodes, rig.stage.slot
            nodes[: VELOCITY + 3, slot] = *position, lightness, *velocity
            nodes[ACCELERATION:, slot] = acceleration
            rig.springs.accelerate()
            for constraint in others:
                constraint(0.0)
            acceleration = nodes[ACCELERATION:, slot]
        return acceleration * (lightness > 0)

    def _held(self, part: _Part, state: Array, time: float) -> Array:
        own: Array = state[..., part.nodes].copy()
        part.system.hold(own[0], own[1], time, self._tick)
        return own

    def _met(self, part: _Part, before: Array, start: float, end: float) -> Array:
        """A body's state after a substep, once it has met its colliders."""
        after, (system, lightness, nodes) = self._held(part, self._state, end), part
        if len(system.course.table):
            system.course.place(start, end, self._tick)
            began = before[..., nodes].copy()
            ball = Ball(system.blueprint.clearance, system.body.bounciness)
            bounce(
                began.reshape(6, -1),
                after.reshape(6, -1),
                lightness,
                system.course.table,
                ball,
                end - start,
            )
        return after
