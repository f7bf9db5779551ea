"""The two systems of rigid bodies and of joints. One assembly steps the actors of both."""

from collections.abc import Iterable, Iterator
from typing import Any

from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.colliders import broad_phase, spinning
from sandbox.compute.jit import Kernel
from sandbox.geometry import bvh, neighbours
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import System, Tables
from sandbox.systems.rigid import burning, hits, islands, obstacles, rendering
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.assembly import Assembly
from sandbox.systems.rigid.body import Rigid
from sandbox.systems.rigid.collision import manifold, pairs
from sandbox.systems.rigid.group import PieceGroup
from sandbox.systems.rigid.handles import JointStates, Pieces
from sandbox.systems.rigid.joints.actor import JointActor
from sandbox.systems.rigid.joints.kinds import JOINTS, Joint
from sandbox.systems.rigid.step import Memory
from sandbox.systems.rigid.substeps import take_substeps


class RigidSystem(System[RigidBody]):
    section = "bodies"
    kinds = (Rigid,)
    handle = Pieces

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._assembly = Assembly.of(shared)

    def create(self, name: str, settings: Rigid) -> RigidBody:
        actor = RigidBody(name, settings, self.shared)
        actor.group = PieceGroup(actor)
        return actor

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterator[Kernel[..., Any]]:
        if not (bodies := [body for body in scene.bodies.values() if isinstance(body, Rigid)]):
            return
        yield from (take_substeps, manifold.collide_convex, pairs.find_contacts)
        yield from map(obstacles.finder_of, scene.colliders.values())
        yield from (pairs.bound, islands.update_islands, islands.take_field, hits.list_hits)
        yield from (bvh.refit, bvh.list_overlaps)
        if any(body.flammable for body in bodies):
            yield from (neighbours.sort_into, neighbours.list_pairs)
        if scene.emitters or scene.gases or len(bodies) < len(scene.bodies):
            yield spinning.impact_while_turning
            yield from broad_phase.kernels_for(
                len(scene.colliders) + sum(body.node_count for body in bodies)
            )

    def rearranged(self) -> None:
        self._assembly.bodies = self.actors
        self._assembly.invalidate()

    def edited(self, actor: RigidBody) -> None:
        """A body that starts again has its joints mended."""
        self._assembly.invalidate()
        for joint in () if actor.state.age else self._assembly.joints.values():
            if actor.name in joint.settings.bodies:
                joint.restart()

    def save(self) -> Memory:
        return self._assembly.memory

    def restore(self, state: Memory) -> None:
        self._assembly.memory = state

    @property
    def nbytes(self) -> int:
        return self._assembly.memory.contacts.nbytes

    @property
    def message(self) -> str:
        return self._assembly.memory.failure

    def energy(self, name: str | None) -> Iterable[Energy]:
        """A body that is turned off counts only if it is asked for by name."""
        return (
            actor.energy()
            for actor in self.actors.values()
            if actor.name == name or (name is None and actor.is_running)
        )

    def render_items(self, actor: RigidBody, when: FrameTime) -> Iterator[RenderItem]:
        if actor.is_running:
            yield from rendering.piece_items(actor, when)
            for joint in self._assembly.layout.joints:
                if joint.settings.bodies[0] == actor.name:
                    yield from rendering.joint_items(joint, self.actors, when)

    def publish(self, tick: Tick) -> None:
        if self.actors:
            self._assembly.publish(tick)

    def prepare(self, tick: Tick) -> None:
        for batch in self._assembly.layout.flammable if self.actors and tick.number >= 0 else ():
            burning.burn(batch, self.shared, tick)

    def collide(self, tick: Tick) -> None:
        """By now, all that pushes a piece has done so. Only emitters are prewarmed."""
        if tick.number >= 0 and self._assembly.groups:
            self._assembly.complete_step()
            for batch in self._assembly.layout.flammable:
                if burning.crumble(batch, self.shared, tick):
                    self._assembly.invalidate()


class JointSystem(System[JointActor]):
    section = "joints"
    kinds = tuple(JOINTS.values())
    handle = JointStates

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._assembly = Assembly.of(shared)

    def create(self, name: str, settings: Joint) -> JointActor:
        return JointActor(name, settings, self.shared)

    def rearranged(self) -> None:
        self._assembly.joints = self.actors
        self._assembly.invalidate()

    def edited(self, actor: JointActor) -> None:
        self._assembly.invalidate()

    def energy(self, name: str | None) -> Iterable[Energy]:
        return ()
