"""One group of walkers at run time: their state, and where each wants to go."""

from itertools import compress
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.memo import Memo
from sandbox.forces.force import Matter, Sample
from sandbox.geometry.scatter import scattered
from sandbox.maths.bounds import STRONGEST, clamped_array
from sandbox.maths.random import stream
from sandbox.schema.values import bounds
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.energy import Energy
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor
from sandbox.systems.walkers.routes import Plan, Routes, routes_for
from sandbox.systems.walkers.walkers import Walkers

MASS = 70.0  # kg
_STRIDE = 0.85  # Of its height: how far it goes in two paces.
_TURNING = 7.0  # 1/s
_start_of = attrgetter("count", "position", "size")
_plan_of = attrgetter(*Plan._fields)


class Pose(NamedTuple):
    position: Array  # (3, n), m, on the ground
    facing: Array  # (n,), rad about Y, from +Z
    phase: Array  # (n,), rad of its gait
    pace: Array  # (n,), m/s: its speed, smoothed


class Walk(NamedTuple):
    """Arrays are replaced in each step."""

    pose: Pose
    previous: Pose
    velocity: Array  # (3, n), m/s
    visited: Array  # (n,): how many goals each has reached
    traits: Array  # (7, n), from 0 to 1: its speed, its spot in the last goal, and its looks
    lost: int = 0  # How many have no way to their goal.
    age: float = 0.0  # s


class WalkersActor(Actor[Walkers]):
    def __init__(self, name: str, settings: Walkers, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self._routes = Memo[Routes]()
        self.start()

    def start(self) -> None:
        walkers, count = self.settings, self.settings.count
        random = np.random.default_rng(stream(self.shared.seed, self.name))
        places = scattered(count, walkers.size, 2 * walkers.radius, random) + walkers.position
        facing = np.arctan2(*Plan(*_plan_of(walkers)).offsets(places[:, ::2], 0).T)
        pose = Pose(places.T.copy(), facing, 2 * np.pi * random.random(count), np.zeros(count))
        visited = np.zeros(count, int)
        self.state = Walk(pose, pose, np.zeros((3, count)), visited, random.random((7, count)))

    def configure(self, settings: Walkers) -> None:
        before, self.settings = self.settings, settings
        if _start_of(before) != _start_of(settings):
            self.start()

    def travel_to(self, settings: Walkers) -> None:
        """They start again from there."""

    def save(self) -> Walk:
        return self.state

    def restore(self, state: Walk) -> None:
        self.state = state

    @property
    def nbytes(self) -> int:
        return 23 * self.state.visited.nbytes

    @property
    def message(self) -> str:
        lost = self.state.lost
        advice = "Widen a door, or move the start or the goal out of a collider."
        return f"{lost:,} of {self.name} have no way to their goal. {advice}" if lost else ""

    def energy(self) -> Energy:
        return Energy(MASS * float(np.square(self.state.velocity).sum()) / 2, 0.0)

    @property
    def free_speed(self) -> Array:
        """(n,), m/s."""
        low, high = bounds(self.settings.speed)
        speed: Array = low + (high - low) * self.state.traits[0]
        return speed

    def choose_ways(self, colliders: ColliderSet) -> Array:
        """Count the goals that have been reached, and return unit vectors, (3, n), to the next."""
        walkers, state, routes = self.settings, self.state, self._routes_among(colliders)
        places, last = state.pose.position[::2].T, len(walkers.goals) - 1

        def goal_after(visited: Array) -> Array:
            return visited % (last + 1) if walkers.repeat else np.minimum(visited, last)

        left = np.hypot(*routes.plan.offsets(places, goal_after(state.visited)).T)
        is_there, goes_on = left < walkers.radius, walkers.repeat and last > 0
        visited = state.visited + (is_there & ((state.visited <= last) | goes_on))
        way, is_lost = routes.at(places, goal_after(visited))
        if not goes_on:
            # Each walks on to a spot of its own, which leaves the goal's edge free for the rest.
            spots = walkers.goals[last][::2] + (state.traits[1:3].T - 0.5) * walkers.goal_size
            distance, is_done = np.hypot(*(spots - places).T)[:, None], is_there & (visited > last)
            onward = (spots - places) * (distance > 3 * walkers.radius) / (distance + 1e-30)
            way[is_done] = onward[is_done]
        self.state = state._replace(visited=visited, lost=int(is_lost.sum()))
        return np.insert(way.T, 1, 0.0, axis=0)

    def field(self, tick: Tick) -> Array:
        """(4, n), at their waists."""
        walkers, state, during = self.settings, self.state, (tick.start, tick.end)
        forces = self.shared.fields.net_force(self.name, Matter(MASS, walkers.radius, 0.0))
        waists = state.pose.position + np.array([[0], [walkers.height / 2], [0]])
        age = np.full(walkers.count, state.age)
        sample = Sample(sum(during) / 2, during, waists, state.velocity, age, forces.matter)
        field = forces.complete(forces.uniform.repeat(walkers.count, axis=1), sample)
        return clamped_array(field, STRONGEST)

    def move(self, position: Array, velocity: Array, way: Array, seconds: float) -> None:
        """Each turns to where it goes, or to where it would go if it is held up."""
        state, (before, facing, phase, pace) = self.state, self.state.pose
        x, _, z = velocity + 0.6 * way
        turn = (np.arctan2(x, z) - facing + np.pi) % (2 * np.pi) - np.pi
        ease = -np.expm1(-_TURNING * seconds)
        facing = facing + turn * ease * np.minimum(2 * np.hypot(x, z), 1)
        pace = pace + (np.hypot(*(position - before)[::2]) / seconds - pace) * ease
        # Slow walkers take shorter paces, as well as fewer.
        phase = phase + 2 * np.pi * seconds * np.sqrt(1.3 * pace) / (_STRIDE * self.settings.height)
        pose = Pose(position, facing, phase, pace)
        self.state = state._replace(pose=pose, velocity=velocity, age=state.age + seconds)

    def _routes_among(self, colliders: ColliderSet) -> Routes:
        plan, shapes, rows = Plan(*_plan_of(self.settings)), colliders.shapes, colliders.table.rows
        is_fixed = ~rows["is_pushable"] & (rows["turning"] == 0)
        is_fixed &= np.array([shape.motion is None for shape in shapes], bool)
        # An edit may be moving one, or have stopped its spin, so its pose counts too.
        poses = rows["origin"][is_fixed].tobytes(), rows["axes"][is_fixed].tobytes()
        walls = list(compress(shapes, is_fixed)), poses
        return self._routes.of(
            (plan, walls), lambda: routes_for(plan, colliders.table, is_fixed.astype(np.uint8))
        )
