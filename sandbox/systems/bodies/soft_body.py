"""A body at work."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.forces.force import Force, Matter, Sample
from sandbox.forces.net_force import NetForce
from sandbox.maths.vec import ZERO
from sandbox.simulation.clock import Tick
from sandbox.simulation.colliders import ColliderSet
from sandbox.simulation.energy import Energy
from sandbox.systems.bodies import tearing
from sandbox.systems.bodies.body import TRAIL_POINTS, Body
from sandbox.systems.bodies.constraints import Constraint
from sandbox.systems.bodies.constraints.air import air_on
from sandbox.systems.bodies.model import BodyModel
from sandbox.systems.bodies.solver_data import SolverData
from sandbox.systems.bodies.state import BodyState
from sandbox.xpbd.node_buffer import INVERSE_MASS

_REACHING = 0.04  # s in which a hand closes most of the way to its target.


class SoftBody:
    state: BodyState
    model: BodyModel
    _solver_data: SolverData | None = None

    def configure(
        self,
        name: str,
        body: Body,
        forces: Iterable[Force],
        colliders: Mapping[str, Collider],
        tick: Tick,
    ) -> None:
        """Take on new settings. The nodes stay where they are unless the body's make-up changed."""
        self.name, self._step = name, tick.length
        if not hasattr(self, "blueprint") or self.model.body != body:
            self.model = BodyModel(body)
        model = self.model
        if not hasattr(self, "state") or not self.state.initial.equals(model.initial):
            self.start_again(max(tick.start, 0.0))
        self.matter = Matter(model.structure.mass, model.radius, np.array(body.charge))
        self.forces = NetForce([*forces, *body.own_forces()], name, self.matter)
        self.course = ColliderSet({key: c for key, c in colliders.items() if c.acts_on(name)}, ZERO)
        self.course.table["response"] = protocol.BOUNCE  # Nodes neither stick nor die.

    def after_edit(self, before: Body, time: float) -> None:
        """A motor whose period has changed goes on from the same angle."""
        leads = []
        for old, new, lead in zip(
            before.motions(),
            self.body.motions(),
            chain(self.state.leads, repeat(0.0)),
            strict=False,
        ):
            periods = [getattr(motion, "period", 0) for motion in (old, new)]
            is_retimed = all(periods) and periods[0] != periods[1] and self.state.age
            leads.append((time + lead) * periods[1] / periods[0] - time if is_retimed else lead)
        self.state = replace(self.state, tension=None, leads=tuple(leads))

    def carry_to(self, body: Body) -> Array | None:
        """Get ready for an edit that moves its pins, and return their offsets from there, (3, n).

        None means that it is to be built anew: it has no pins, has not begun, or differs otherwise.
        """
        old, new, state = self.model, BodyModel(body), self.state
        if not (state.age and self.is_running and np.array_equal(old.pinned, new.pinned)):
            return None
        offset: Array = old.initial.position - new.initial.position
        is_in_place = (body.position, body.rotation) == (old.body.position, old.body.rotation)
        if not new.pinned.any() or (is_in_place and offset[:, ~new.pinned].any()):
            return None
        self.model, self.state = new, replace(state, initial=new.initial)
        return offset

    def start_again(self, time: float) -> None:
        initial = self.model.initial
        position, velocity = self.model.placed(time).copy(), initial.velocity.copy()
        self.model.drive(position, velocity, time)
        self.state = BodyState(initial, position, velocity, position)

    @property
    def body(self) -> Body:
        return self.model.body

    @property
    def is_running(self) -> bool:
        return self.body.enabled and not self.state.failure

    @property
    def solver_data(self) -> SolverData:
        solver_data, torn = self._solver_data, self.state.torn
        if not (
            solver_data
            and solver_data.model is self.model
            and solver_data.torn is torn
            and solver_data.step == self._step
        ):
            solver_data = self._solver_data = SolverData(self.model, torn, self._step)
        return solver_data

    @property
    def inverse_mass(self) -> Array:
        """(n,), 1/kg. It is 0 for nodes that are pinned or gripped."""
        if self.state.grab is None:
            return self.solver_data.inverse_mass
        inverse_mass = self.solver_data.inverse_mass.copy()
        inverse_mass[self.state.grab.node] = 0
        return inverse_mass

    def hold(self, position: Array, velocity: Array, time: float, tick: Tick) -> None:
        """Put pinned and gripped nodes, in place, where they are at a `time` within `tick`."""
        self.model.drive(position, velocity, time, self.state.leads)
        if (thing := ("bodies", self.name)) in tick.sweeps:
            (before, now), speed = tick.swept(thing, (tick.start, time))
            pinned, still = self.model.pinned, ~self.model.moving
            position[:, still] = (self.state.position - before)[:, still]
            position[:, pinned] += now[:, pinned]
            velocity[:, pinned] += speed[:, pinned]
        if grab := self.state.grab:
            way = np.subtract(grab.target, self.state.position[:, grab.node]) * np.exp(
                (tick.start - time) / _REACHING
            )
            position[:, grab.node] = np.subtract(grab.target, way)
            velocity[:, grab.node] = way / _REACHING

    def sample(
        self, position: Array, velocity: Array, time: float, during: tuple[float, float], age: float
    ) -> Sample:
        return Sample(
            time, during, position, velocity, np.full(position.shape[1], age), self.matter
        )

    def field(self, sample: Sample) -> Array:
        """(4, n), from the scene's forces."""
        return self.forces.complete(self.forces.uniform.copy(), sample)

    def air(self, sample: Sample) -> list[Constraint]:
        """The wind on its faces, if it has any and there is air."""
        body, solver_data = self.body, self.solver_data
        feels_air = len(solver_data.structure.faces) and (body.air_drag or body.air_lift)
        if not feels_air or (wind := self.forces.wind(sample)) is None:
            return []
        return [
            air_on(
                solver_data.buffer,
                solver_data.structure,
                sample.position,
                wind,
                body.air_drag,
                body.air_lift,
            )
        ]

    def finish(
        self, tick: Tick, position: Array, velocity: Array, tension: Callable[[], Array] | None
    ) -> None:
        """Take the outcome of a step."""
        state, body = self.state, self.body
        trail = state.trail if body.trail else ()
        if body.trail:
            interval = body.trail.seconds / (TRAIL_POINTS - 1)
            if not trail or tick.start - trail[0][0] >= interval * (1 - 1e-9):
                trail = ((tick.start, state.position), *trail[: TRAIL_POINTS - 1])
        self.state = replace(
            state,
            position=position,
            velocity=velocity,
            previous=state.position,
            age=state.age + tick.length,
            tension=tension,
            trail=trail,
        )
        if body.tear is not None:
            self.cut(
                tearing.overstrained(
                    self.solver_data.structure.springs, position, tension, body.tear
                )
            )

    def cut(self, keys: Array) -> None:
        """Break springs by their `pair_keys`."""
        if len(keys):
            self.state = replace(self.state, torn=np.union1d(self.state.torn, keys), tension=None)

    def fail(self, cause: str) -> None:
        self.state = replace(self.state, failure=cause, previous=self.state.position)
        logging.getLogger("sandbox").warning(self.message)

    @property
    def message(self) -> str:
        return self.state.failure and f'The body "{self.name}" has stopped: {self.state.failure}'

    def tension(self) -> Array:
        """(m,), N."""
        springs, measured = (
            self.solver_data.structure.springs,
            self.state.tension and self.state.tension(),
        )
        if isinstance(measured, np.ndarray) and len(measured) == len(springs.ends):
            return measured
        a, b = self.state.position.T[springs.ends.T]
        tension: Array = springs.stiffness * (np.linalg.norm(b - a, axis=1) - springs.rest_length)
        return -tension if self.body.is_turned_over else tension

    def energy(self, time: float) -> Energy:
        state, solver_data = self.state, self.solver_data
        stored = np.sum(
            self.tension() ** 2 / np.maximum(2 * solver_data.structure.springs.stiffness, 1e-300)
        )
        solver_data.buffer.nodes[:INVERSE_MASS, solver_data.buffer.slot] = state.position
        stored += sum(constraint(0.0) for constraint in solver_data.contents + solver_data.goals)
        sample = self.sample(state.position, state.velocity, time, (time, time), state.age)
        kinetic = (state.velocity**2).sum(axis=0) @ solver_data.structure.mass / 2
        return Energy(float(kinetic), float(stored + self.forces.potential(sample)))
