"""A gas of smooth, hard spheres.

As a step begins, pairs that would touch during it bounce, in the order of their times. Each bounce
changes two velocities and no position, so it keeps momentum and energy exactly, and takes nothing
through a wall. Grains solve all their contacts at once, which suits a heap, but leaks energy.
"""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from sandbox.compute.arrays import Array, Indices, Row64, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.forces.force import Mutual
from sandbox.maths.vec import Vec, dot, load, store, unit
from sandbox.schema.declarations import SHARE, declare, param
from sandbox.schema.values import Number
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.simulation.groups import joined, split
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor, System

_NEAREST = 8  # Others that each may meet in a step.


@inline
def _time_to_touch(apart: Vec, relative: Vec, reach: float) -> float:
    """In seconds. Those that overlap touch now, unless they are parting."""
    closing, gap = -dot(apart, relative), dot(apart, apart) - reach * reach
    discriminant = closing * closing - dot(relative, relative) * gap
    if closing <= 0.0 or discriminant < 0.0:
        return math.inf
    return max(gap / (closing + math.sqrt(discriminant)), 0.0)


@kernel
def time_pairs(
    position: Table64,
    velocity: Table64,
    radius: Row64,
    first: Indices,
    second: Indices,
    times: Row64,
) -> None:
    for k in range(len(times)):
        i, j = first[k], second[k]
        apart = load(position, 0, i) - load(position, 0, j)
        relative = load(velocity, 0, i) - load(velocity, 0, j)
        times[k] = _time_to_touch(apart, relative, radius[i] + radius[j])


@kernel
def bounce_pairs(
    position: Table64,
    velocity: Table64,
    radius: Row64,
    mass: Row64,
    first: Indices,
    second: Indices,
    restitution: float,
    step: float,
) -> None:
    """An earlier bounce may have turned one of a pair away."""
    for k in range(len(first)):
        i, j = first[k], second[k]
        own, other = load(velocity, 0, i), load(velocity, 0, j)
        apart, relative = load(position, 0, i) - load(position, 0, j), own - other
        time = _time_to_touch(apart, relative, radius[i] + radius[j])
        if time <= step:
            normal = unit(apart + relative * time)
            change = normal * ((1.0 + restitution) * dot(relative, normal) / (mass[i] + mass[j]))
            store(velocity, 0, i, own - change * mass[j])
            store(velocity, 0, j, other + change * mass[i])


def _near_pairs(points: Array, reach: float) -> Array:
    """(2, k), each pair once. `points` is (n, 3)."""
    from scipy.spatial import KDTree

    count = len(points)
    # A tree cannot divide points that are in one place, as a burst's are.
    points = points + np.sin(np.arange(count) ** 2.0)[:, None] * (1e-6 * reach)
    nearest = KDTree(points).query(points, _NEAREST + 1, distance_upper_bound=reach)[1]
    own, other = np.arange(count).repeat(_NEAREST + 1), nearest.ravel()
    pairs = np.sort([own, other], axis=0)[:, (other < count) & (other != own)]
    return np.array(np.divmod(np.unique(pairs[0] * count + pairs[1]), count))


@declare
class HardSpheres(Mutual):
    """Emitted particles bounce off each other, as a gas's do. A heap needs `grains`."""

    type = "hard_spheres"
    kernels = (time_pairs, bounce_pairs)
    restitution: Number = param(1.0, "1 keeps all their energy", limits=SHARE)

    def bounce(
        self, position: Array, velocity: Array, radius: Array, mass: Array, step: float
    ) -> None:
        """Change `velocity`, (3, n), in place, for the collisions of the next `step` seconds."""
        if not radius.any():  # Points never meet, and a burst of them would be slow to search.
            return
        fastest = np.linalg.norm(velocity - velocity.mean(axis=1, keepdims=True), axis=0).max()
        middle = position + velocity * (step / 2)
        first, second = _near_pairs(middle.T, 2 * radius.max() + fastest * step)
        times = np.empty(len(first))
        time_pairs(position, velocity, radius, first, second, times)
        due = times.argsort(kind="stable")[: np.count_nonzero(times <= step)]
        pairs = first[due], second[due]
        bounce_pairs(position, velocity, radius, mass, *pairs, self.restitution, step)


class HardSphereSystem(System[Actor[HardSpheres]]):
    """It is a source of fields only in order to keep its particles on the CPU."""

    section = "forces"
    kinds = (HardSpheres,)

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        shared.fields.sources.append(self)

    def create(self, name: str, settings: HardSpheres) -> Actor[HardSpheres]:
        return Actor(name, settings, self.shared)

    def prepare(self, tick: Tick) -> None:
        groups = self.shared.groups
        for law in (actor.settings for actor in self.actors.values()):
            felt = (g for n, g in groups.emitted.items() if n in groups.of_scene and law.acts_on(n))
            states = {g: state for g in felt if not g.gpu_state() and (state := g.state())}
            if not states:
                continue
            position, velocity = joined([*states.values()])
            radius = np.concatenate([s.each(g.solver_matter.radius) for g, s in states.items()])
            mass = np.concatenate([state.each(state.matter.mass) for state in states.values()])
            law.bounce(position, velocity, radius, mass, tick.length)
            for group, own in zip(states, split(velocity, [*states.values()]), strict=True):
                group.set_velocity(own)

    def energy(self, name: str | None) -> Iterable[Energy]:
        return ()

    def why_not_on_gpu(self, name: str, count: int) -> str:
        felt = (key for key, actor in self.actors.items() if actor.settings.acts_on(name))
        return next((f"it feels {key}, which has no GPU solver" for key in felt), "")

    def couples(self, name: str) -> bool:
        return False

    def accelerations(self, places: Mapping[str, Array], time: float) -> dict[str, Array]:
        return {}

    def forces_on(self, name: str, time: float) -> dict[str, Array]:
        return {}
