"""The system of walkers, and what scripts see of them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sandbox.appearance.items import FrameTime, Geometry, RenderItem
from sandbox.colliders import broad_phase
from sandbox.compute.arrays import Array
from sandbox.compute.jit import Kernel
from sandbox.simulation.clock import Tick
from sandbox.simulation.handles import Handle
from sandbox.simulation.system import System, Tables
from sandbox.systems.walkers.actor import Pose, WalkersActor
from sandbox.systems.walkers.figures import figures
from sandbox.systems.walkers.stepping import step
from sandbox.systems.walkers.walkers import Walkers


class People(Handle[WalkersActor]):
    """A group's n walkers. Arrays are copies."""

    def __len__(self) -> int:
        return self._actor.settings.count

    def __repr__(self) -> str:
        return f"<People: {len(self)}>"

    @property
    def device(self) -> str:
        """Where they are stepped: always "cpu"."""
        return self._actor.placement.device

    @property
    def position(self) -> Array:
        """(n, 3), m, on the ground."""
        return np.array(self._actor.state.pose.position.T)

    @property
    def velocity(self) -> Array:
        """(n, 3), m/s."""
        return np.array(self._actor.state.velocity.T)

    @property
    def visited(self) -> Array:
        """(n,): how many goals each has reached."""
        return np.array(self._actor.state.visited)


class WalkerSystem(System[WalkersActor]):
    section, kinds, handle = "bodies", (Walkers,), People

    def create(self, name: str, settings: Walkers) -> WalkersActor:
        return WalkersActor(name, settings, self.shared)

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterable[Kernel[..., Any]]:
        has_any = any(isinstance(body, Walkers) for body in scene.bodies.values())
        return broad_phase.kernels_for(len(scene.colliders)) if has_any else ()

    def reseeded(self) -> None:
        for actor in self.actors.values():
            actor.start()

    def integrate(self, tick: Tick) -> None:
        actors = [actor for actor in self.actors.values() if actor.settings.enabled]
        if actors and tick.start >= 0:
            step(actors, tick)

    def render_items(self, actor: WalkersActor, when: FrameTime) -> Iterator[RenderItem]:
        walkers, state = actor.settings, actor.state
        if walkers.enabled:
            pose = Pose(*map(when.interpolate, state.previous, state.pose))
            yield from figures(walkers, pose, state.traits[3:])
            feet, velocity = state.pose.position.T, state.velocity.T
            yield Geometry(feet, velocity, size=walkers.height, age=state.age)
