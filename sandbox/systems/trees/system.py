"""The system of trees, and what scripts see of them."""

from collections.abc import Iterator

import numpy as np

from sandbox.appearance.items import FrameTime, Geometry, RenderItem
from sandbox.appearance.skinned import Skinned
from sandbox.compute.arrays import Array
from sandbox.simulation.clock import Tick
from sandbox.simulation.handles import Handle
from sandbox.simulation.system import System
from sandbox.systems.trees.actor import TreesActor
from sandbox.systems.trees.trees import Trees


class TreeNodes(Handle[TreesActor]):
    """The n nodes along all the branches, trunks first. Arrays are copies."""

    def __len__(self) -> int:
        return self._actor.settings.node_count

    def __repr__(self) -> str:
        return f"<TreeNodes: {len(self)}>"

    @property
    def device(self) -> str:
        """Where they are stepped: always "cpu"."""
        return self._actor.placement.device

    @property
    def position(self) -> Array:
        """(n, 3), m."""
        return self._actor.bones()[:, :3]

    @property
    def velocity(self) -> Array:
        """(n, 3), m/s, through the last step."""
        return _velocity(self._actor)

    @property
    def parent(self) -> Array:
        """(n,): the node that each is joined to, or -1 for a root."""
        return np.array(self._actor.skeleton.parent)


class TreeSystem(System[TreesActor]):
    section, kinds, handle = "bodies", (Trees,), TreeNodes

    def create(self, name: str, settings: Trees) -> TreesActor:
        return TreesActor(name, settings, self.shared)

    def integrate(self, tick: Tick) -> None:
        for actor in self.actors.values():
            if actor.settings.enabled and tick.start >= 0:
                actor.step(tick)

    def render_items(self, actor: TreesActor, when: FrameTime) -> Iterator[RenderItem]:
        if not actor.settings.enabled:
            return
        skin = actor.skin
        yield Skinned(skin, actor.bones(when.lag))
        yield Geometry(
            lambda: Skinned(skin, actor.bones()).vertices(),
            lambda: _velocity(actor)[skin.bone],
            skin.triangles,
            color=skin.color,
            size=actor.settings.leaf_size[1],
            age=actor.state.age,
            links=skin.triangles[:, :2],
        )


def _velocity(actor: TreesActor) -> Array:
    rate = actor.shared.clock.rate
    velocity: Array = (actor.bones() - actor.bones(1 / rate))[:, :3] * rate
    return velocity
