"""A body at work."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from sandbox.bodies import tearing
from sandbox.bodies.blueprint import Blueprint
from sandbox.bodies.body import Body
from sandbox.bodies.constraints import Constraint
from sandbox.bodies.constraints.air import air_on
from sandbox.bodies.rig import Rig
from sandbox.bodies.stage import LIGHTNESS
from sandbox.bodies.state import BodyState
from sandbox.colliders import protocol
from sandbox.colliders.collider import Collider
from sandbox.colliders.course import Course
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick
from sandbox.core.energy import Energy
from sandbox.core.vec import ZERO
from sandbox.forces.force import Force, Matter, Sample
from sandbox.forces.net_force import NetForce

TRAIL_POINTS = 256
_REACHING = 0.04  # s in which a hand closes most of the way to its target.


class SpringSystem:
    state: BodyState
    blueprint: Blueprint
    _rig: Rig | None = None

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
        if not hasattr(self, "blueprint") or self.blueprint.body != body:
            self.blueprint = Blueprint(body)
        blueprint = self.blueprint
        if not hasattr(self, "state") or not self.state.make_up.equals(blueprint.make_up):
            self.start_again(max(tick.start, 0.0))
        self.matter = Matter(blueprint.structure.mass, blueprint.radius, np.array(body.charge))
        self.forces = NetForce([*forces, *body.own_forces()], name, self.matter)
        self.course = Course({key: c for key, c in colliders.items() if c.acts_on(name)}, ZERO)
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
        old, new, state = self.blueprint, Blueprint(body), self.state
        if not (state.age and self.is_running and np.array_equal(old.pinned, new.pinned)):
            return None
        offset: Array = old.make_up.position - new.make_up.position
        is_in_place = (body.position, body.rotation) == (old.body.position, old.body.rotation)
        if not new.pinned.any() or (is_in_place and offset[:, ~new.pinned].any()):
            return None
        self.blueprint, self.state = new, replace(state, make_up=new.make_up)
        return offset

    def start_again(self, time: float) -> None:
        make_up = self.blueprint.make_up
        position, velocity = self.blueprint.placed(time).copy(), make_up.velocity.copy()
        self.blueprint.drive(position, velocity, time)
        self.state = BodyState(make_up, position, velocity, position)

    @property
    def body(self) -> Body:
        return self.blueprint.body

    @property
    def is_running(self) -> bool:
        return self.body.enabled and not self.state.failure

    @property
    def rig(self) -> Rig:
        rig, torn = self._rig, self.state.torn
        if not (
            rig and rig.blueprint is self.blueprint and rig.torn is torn and rig.step == self._step
        ):
            rig = self._rig = Rig(self.blueprint, torn, self._step)
        return rig

    @property
    def lightness(self) -> Array:
        """(n,), 1/kg. It is 0 for nodes that are pinned or gripped."""
        if self.state.grip is None:
            return self.rig.lightness
        lightness = self.rig.lightness.copy()
        lightness[self.state.grip.node] = 0
        return lightness

    def hold(self, position: Array, velocity: Array, time: float, tick: Tick) -> None:
        """Put pinned and gripped nodes, in place, where they are at a `time` within `tick`."""
        self.blueprint.drive(position, velocity, time, self.state.leads)
        if (thing := ("bodies", self.name)) in tick.sweeps:
            (before, now), speed = tick.swept(thing, (tick.start, time))
            pinned, still = self.blueprint.pinned, ~self.blueprint.moving
            position[:, still] = (self.state.position - before)[:, still]
            position[:, pinned] += now[:, pinned]
            velocity[:, pinned] += speed[:, pinned]
        if grip := self.state.grip:
            way = np.subtract(grip.target, self.state.position[:, grip.node]) * np.exp(
                (tick.start - time) / _REACHING
            )
            position[:, grip.node] = np.subtract(grip.target, way)
            velocity[:, grip.node] = way / _REACHING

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
        body, rig = self.body, self.rig
        feels_air = len(rig.structure.faces) and (body.air_drag or body.air_lift)
        if not feels_air or (wind := self.forces.wind(sample)) is None:
            return []
        return [
            air_on(rig.stage, rig.structure, sample.position, wind, body.air_drag, body.air_lift)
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
            self.cut(tearing.overstrained(self.rig.structure.springs, position, tension, body.tear))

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
        springs, measured = self.rig.structure.springs, self.state.tension and self.state.tension()
        if isinstance(measured, np.ndarray) and len(measured) == len(springs.ends):
            return measured
        a, b = self.state.position.T[springs.ends.T]
        tension: Array = springs.stiffness * (np.linalg.norm(b - a, axis=1) - springs.rest_length)
        return -tension if self.body.is_turned_over else tension

    def energy(self, time: float) -> Energy:
        state, rig = self.state, self.rig
        stored = np.sum(
            self.tension() ** 2 / np.maximum(2 * rig.structure.springs.stiffness, 1e-300)
        )
        rig.stage.nodes[:LIGHTNESS, rig.stage.slot] = state.position
        stored += sum(constraint(0.0) for constraint in rig.contents + rig.goals)
        sample = self.sample(state.position, state.velocity, time, (time, time), state.age)
        kinetic = (state.velocity**2).sum(axis=0) @ rig.structure.mass / 2
        return Energy(float(kinetic), float(stored + self.forces.potential(sample)))
