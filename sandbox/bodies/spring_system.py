"""A body at work."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from sandbox.bodies import xpbd
from sandbox.bodies.body import Body
from sandbox.colliders.collider import Collider
from sandbox.colliders.course import Course
from sandbox.core.arrays import Array
from sandbox.core.clock import Tick
from sandbox.core.vec import ZERO
from sandbox.forces.force import Force, Matter, Sample
from sandbox.forces.net_force import NetForce


@dataclass(frozen=True)
class BodyState:
    """Each array is (3, n), and is never changed in place, so a snapshot can share it."""

    built: Array  # Where the nodes began. A body that would begin elsewhere is a new body.
    position: Array
    velocity: Array
    previous: Array  # The position a step ago.
    age: float = 0.0


class SpringSystem:
    def __init__(self) -> None:
        nothing = np.zeros((3, 0))
        self.state = BodyState(nothing, nothing, nothing, nothing)
        self._settings: tuple[Body, float] | None = None

    def configure(
        self,
        name: str,
        body: Body,
        forces: Iterable[Force],
        colliders: Mapping[str, Collider],
        step: float,
    ) -> None:
        """Take on new settings. The nodes stay where they are unless the body's make-up changed."""
        if self._settings != (body, step):
            self._build(body, step)
        built = self.structure.position.T.copy()
        if not np.array_equal(built, self.state.built):
            self.state = BodyState(built, built, np.zeros_like(built), built)
        self._matter = Matter(self.structure.mass, body.radius, 0.0)
        self.forces = NetForce(forces, name, self._matter)
        self._course = Course({key: c for key, c in colliders.items() if c.acts_on(name)}, ZERO)

    def step(self, tick: Tick) -> None:
        before = self.state
        position, velocity = before.position.copy(), before.velocity.copy()
        if self.body.enabled:
            half, count = tick.length / 2, len(self._lightness)
            age, ahead = np.full(count, before.age + half), position + velocity * half
            sample = Sample(tick.start + half, tick.length, ahead, velocity, age, self._matter)
            self._course.place(tick.start, tick.end)
            xpbd.solve(
                position,
                velocity,
                self._lightness,
                self.forces.complete(self.forces.uniform.copy(), sample),
                self._springs,
                self._course.table,
                self._pace,
                xpbd.workspace(count),
            )
        self.state = BodyState(
            before.built, position, velocity, before.position, before.age + tick.length
        )

    def _build(self, body: Body, step: float) -> None:
        self.body, self._settings = body, (body, step)
        self.structure = built = body.build()
        self._pace = xpbd.Pace(body.substeps, step / body.substeps, body.radius)
        self._lightness = ~built.pinned / built.mass
        self._springs = xpbd.prepare_springs(
            built.springs,
            built.rest_length,
            built.stiffness,
            built.damping,
            self._lightness,
            self._pace,
        )
