"""Trees at run time. Each branch is a damped oscillator, which the forces on it drive."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sandbox.appearance.skinned import Skin
from sandbox.compute.arrays import Array
from sandbox.compute.memo import Memo
from sandbox.forces.force import RATE, Matter, Sample
from sandbox.forces.gravity import Gravity
from sandbox.maths.bounds import STRONGEST, clamped_array
from sandbox.maths.random import stream
from sandbox.schema.values import bounds
from sandbox.simulation.clock import Tick
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor
from sandbox.systems.trees.posing import drop_onto, pose
from sandbox.systems.trees.skeleton import Skeleton, grown
from sandbox.systems.trees.skin import skin_of
from sandbox.systems.trees.trees import Trees

_MATTER = Matter(mass=1.0, radius=0.05, charge=0.0)  # Of a branch, to forces that ask.
_MOST_SWAY = 0.3  # Of a branch's length: as far as any steady force moves its tip.
_shape_of = attrgetter(
    *("count", "size", "height", "thickness", "crown", "bare", "spread", "branches"),
    *("angle", "lift", "gnarl"),
)
_look_of = attrgetter("color", "leaves", "leaf_size", "leaf_color")


class Sway(NamedTuple):
    """Arrays are (3, branches), and are replaced in each step."""

    offset: Array  # m: of each tip, from where its parent holds it
    velocity: Array  # m/s
    previous: Array  # `offset` before the last step
    age: float  # s


class TreesActor(Actor[Trees]):
    def __init__(self, name: str, settings: Trees, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self.state = _at_rest(settings, 0.0)
        self._skeleton, self._skin = Memo[Skeleton](), Memo[Skin]()
        self._roots, self._sails = Memo[Array](), Memo[Array]()

    def configure(self, settings: Trees) -> None:
        if settings.branch_counts != self.settings.branch_counts:
            self.state = _at_rest(settings, self.state.age)
        self.settings = settings

    def travel_to(self, settings: Trees) -> None:
        """They jump."""

    def save(self) -> Sway:
        return self.state

    def restore(self, state: Sway) -> None:
        self.state = state

    @property
    def nbytes(self) -> int:
        return 3 * self.state.offset.nbytes

    @property
    def skeleton(self) -> Skeleton:
        return self._skeleton.of(self._shape, lambda: grown(self.settings, self._random("wood")))

    @property
    def skin(self) -> Skin:
        return self._skin.of(
            (self._shape, _look_of(self.settings)),
            lambda: skin_of(self.settings, self.skeleton, self._random("leaves")),
        )

    def bones(self, lag: float = 0.0) -> Array:
        """(nodes, 8), as `Skinned` takes them, at so many seconds before the last step's end."""
        skeleton, state, seconds = self.skeleton, self.state, self.settings.grow
        offset = state.offset + (state.previous - state.offset) * (lag * self.shared.clock.rate)
        # An even arc that turns by an angle moves its tip by half of that times its length.
        bends = np.cross(skeleton.chord, offset, axis=0) * (2 / skeleton.length**2)
        progress = min(max(state.age - lag, 0.0) / seconds, 1.0) if seconds else 1.0
        bones, roots = np.empty((len(skeleton.parent), 8)), self._roots.of(self._site, self._plant)
        own = skeleton.parent, skeleton.branch, skeleton.step, skeleton.bend_share, skeleton.reached
        pose(*own, roots, np.ascontiguousarray(bends), progress, bones)
        return bones

    def step(self, tick: Tick) -> None:
        """By the trapezoidal rule, which is stable for any twig and adds no damping."""
        trees, length, (offset, velocity, _, age) = self.settings, self.skeleton.length, self.state
        field, half = self._field(tick), tick.length / 2
        # As for a pendulum, so that a force bends twigs and trunks by the same angle.
        stiffness = (math.tau * trees.frequency) ** 2 * (sum(bounds(trees.height)) / 2) / length
        friction = 2 * trees.damping * np.sqrt(stiffness) + field[RATE].clip(0)
        pull, most = field[:RATE], stiffness * (_MOST_SWAY * length)
        pull /= np.sqrt(1 + np.einsum("in,in->n", pull, pull) / most**2)
        mean = velocity + half * (pull - stiffness * offset)
        mean /= 1 + half * (friction + half * stiffness)
        self.state = Sway(offset + tick.length * mean, 2 * mean - velocity, offset, age + 2 * half)

    def _field(self, tick: Tick) -> Array:
        """(4, branches), at their places of rest. Those allow for their weight already."""
        skeleton, forces = self.skeleton, self.shared.fields.net_force(self.name, _MATTER)
        sails = self._sails.of(
            self._site,
            lambda: np.add(
                skeleton.sail, self._roots.of(self._site, self._plant)[skeleton.tree].T, order="C"
            ),
        )
        age, during = np.full(len(skeleton.tree), self.state.age), (tick.start, tick.end)
        sample = Sample(sum(during) / 2, during, sails, self.state.velocity, age, _MATTER)
        field = forces.complete(forces.uniform.repeat(len(age), axis=1), sample)
        for force in forces.forces:
            if isinstance(force, Gravity) and force.region is None:
                field[:RATE] -= np.array(force.acceleration)[:, None]
        return clamped_array(field, STRONGEST)

    def _plant(self) -> Array:
        """The roots, (trees, 3)."""
        roots: Array = self.skeleton.plots + self.settings.position
        if self.settings.ground:
            colliders = self.shared.colliders.select_scene()
            if (owner := ("colliders", self.settings.ground)) in colliders.owners:
                drop_onto(colliders.at_rest, colliders.owners.index(owner), roots)
        return roots

    def _random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(stream(self.shared.seed, self.name, purpose))

    @property
    def _shape(self) -> object:
        """All that the skeleton follows from."""
        return self.shared.seed, self.name, _shape_of(self.settings)

    @property
    def _site(self) -> object:
        """All that the roots follow from."""
        ground = self.shared.colliders.of_scene.get(self.settings.ground or "")
        return self._shape, self.settings.position, ground, ground and ground.phase.tobytes()


def _at_rest(trees: Trees, age: float) -> Sway:
    still = np.zeros((3, sum(trees.branch_counts)))
    return Sway(still, still, still, age)
