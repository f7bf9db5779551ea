"""A body under one of the classic integrators."""

import numpy as np

from sandbox.bodies.contacts.bounces import bounce
from sandbox.bodies.spring_system import SpringSystem
from sandbox.bodies.stage import ACCELERATION, VELOCITY
from sandbox.colliders.resolver import Ball
from sandbox.core import ode
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick
from sandbox.forces.force import RATE

_SPEED_OF_LIGHT = 299_792_458.0  # m/s. A node that gains this much has blown up.


class PhaseSpace:
    """A body through one step, as an `ode.System`. Its state is (2, 3, n)."""

    def __init__(self, system: SpringSystem, tick: Tick) -> None:
        self._system, self._tick, self._lightness = system, tick, system.lightness
        self._state = np.array([system.state.position, system.state.velocity])
        self._has_pins, self._during = not self._lightness.all(), (tick.start, tick.end)
        self.stride, self.substeps = system.state.stride, system.body.substeps

    def get_state(self) -> Array:
        return self._state

    def set_state(self, state: Array) -> None:
        self._state = state

    def derivative(self, time: float) -> Array:
        system, rig = self._system, self._system.rig
        position, velocity = self._held(time)
        age = system.state.age + time - self._tick.start
        sample = system.sample(position, velocity, time, self._during, age)
        field, others = system.field(sample), system.air(sample) + rig.contents + rig.goals
        change = np.array([velocity, field[:RATE] - field[RATE] * velocity])
        if len(rig.structure.springs.ends) or others:
            nodes, slot = rig.stage.nodes, rig.stage.slot
            nodes[: VELOCITY + 3, slot] = *position, self._lightness, *velocity
            nodes[ACCELERATION:, slot] = change[1]
            rig.springs.accelerate()
            for constraint in others:
                constraint(0.0)
            change[1] = nodes[ACCELERATION:, slot]
        if self._has_pins:
            change[1] *= self._lightness > 0
        return change

    def integrate(self) -> str:
        """Take the step. Returns why that failed, if it did."""
        system, tick, body = self._system, self._tick, self._system.body
        solver = body.chosen_solver
        h, fastest = (
            tick.length / self.substeps,
            _SPEED_OF_LIGHT + abs(system.state.make_up.velocity).max(),
        )
        for substep in range(self.substeps):
            time = tick.start + substep * h
            end = tick.end if substep == self.substeps - 1 else time + h
            before, self._during = self._state, (time, end)
            try:
                with np.errstate(all="ignore"):
                    if solver == "adaptive":
                        self.stride = ode.adaptive(self, time, h, body.tolerance, self.stride)
                    else:
                        ode.FIXED[solver](self, time, h)
            except ode.StalledError:
                return (
                    f"at {time:.4g} s no step of the adaptive solver met its tolerance. Nodes may "
                    "have collided. Try more substeps, a looser tolerance, or the solver xpbd."
                )
            if not (abs(self._state[1]).max() < fastest and np.isfinite(self._state[0]).all()):
                needed = system.rig.stable_substeps()
                more = f"at least {needed}" if needed > self.substeps else "more"
                return f"{solver} blew up at {time:.4g} s. Try {more} substeps, or the solver xpbd."
            self._state = self._held(end)
            if len(system.course.table):
                system.course.place(time, end)
                start, after = before.reshape(6, -1), self._state.reshape(6, -1)
                ball = Ball(system.blueprint.clearance, body.bounciness)
                bounce(start, after, self._lightness, system.course.table, ball, h)
        return ""

    def _held(self, time: float) -> Array:
        if not self._has_pins:
            return self._state
        state = self._state.copy()
        self._system.hold(state[0], state[1], time, self._tick)
        return state
