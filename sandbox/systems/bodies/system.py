"""The system of all soft bodies, and the order of their step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.colliders import broad_phase
from sandbox.colliders.deformable import DeformableSurface, MovingMesh
from sandbox.colliders.hits import mirrored
from sandbox.compute.arrays import Array
from sandbox.compute.jit import Kernel
from sandbox.geometry import bvh, nearest, neighbours
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.simulation.system import System, Tables
from sandbox.systems.bodies import burning, rendering, substeps, tearing, wavefront
from sandbox.systems.bodies.body import Body
from sandbox.systems.bodies.constraints import air, bending, spin, springs, tethers
from sandbox.systems.bodies.contact_groups import ContactGroups
from sandbox.systems.bodies.contacts import bounces, manifold, shapes, solver
from sandbox.systems.bodies.contacts.neighbours import drop_neighbours
from sandbox.systems.bodies.explicit import PhaseSpace
from sandbox.systems.bodies.gpu.actor import LatticeBody
from sandbox.systems.bodies.group import NodeGroup
from sandbox.systems.bodies.kinds import SOFT_BODIES
from sandbox.systems.bodies.kinds.material import Fabric
from sandbox.systems.bodies.kinds.network import Network
from sandbox.systems.bodies.networks.actor import NetworkBody
from sandbox.systems.bodies.networks.rendering import network_items
from sandbox.systems.bodies.nodes import Nodes
from sandbox.systems.bodies.pairings import pieces, seams, ties
from sandbox.systems.bodies.soft_body import FLUNG, OVERFLOWING, SoftBody
from sandbox.xpbd import node_buffer, planes, spheres

_UNSTABLE = 1e3  # m/s. A body whose explicit solver drives it faster is left out of all contact.

_KERNELS: tuple[Kernel[..., Any], ...] = (
    *(springs.pull_ends, springs.slow_ends, springs.add_forces),
    *(spin.measure_spin, spin.restore_spin, *node_buffer.KERNELS),
    *(tethers.pull_tethers, air.apply_air, tearing.mark_longer),
    *(neighbours.sort_into, neighbours.list_pairs, spheres.drop_neighbours, spheres.push_apart),
)
_CONTACT_KERNELS: tuple[Kernel[..., Any], ...] = (
    *(
        solver.solve,
        solver.track,
        manifold.gather,
        drop_neighbours,
        manifold.keep_close,
        manifold.fastest_closing,
    ),
    *(shapes.bound, shapes.sum_normals, bvh.refit, bvh.list_overlaps),
)


class BodySystem(System[SoftBody]):
    section = "bodies"
    kinds = SOFT_BODIES
    handle = Nodes

    def create(self, name: str, settings: Body) -> SoftBody:
        actor: SoftBody
        if settings.lattice:
            actor = LatticeBody(name, settings, self.shared, lambda: self.actors.values())
        else:
            kind = NetworkBody if isinstance(settings, Network) else SoftBody
            actor = kind(name, settings, self.shared)
        actor.group = NodeGroup(actor)
        return actor

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterator[Kernel[..., Any]]:
        if not (bodies := [body for body in scene.bodies.values() if isinstance(body, Body)]):
            return
        yield from _KERNELS
        if any(isinstance(body, Fabric) and body.bending for body in bodies):
            yield bending.unbend
        if any(body.node_count >= node_buffer.LEAST_TILED for body in bodies):
            yield from (springs.assign_tiles, wavefront.trace_pins, wavefront.take_sweeps)
        may_fold = any(body.self_collision and body.radius is not None for body in bodies)
        if len(scene.bodies) + len(scene.emitters) > 1 or may_fold or _has_features(scene):
            yield from _CONTACT_KERNELS
        if len(bodies) < len(scene.bodies):
            yield from (*pieces.KERNELS, ties.pull_ties)
        if any(isinstance(body, Network) and body.slides for body in bodies):
            yield from (bvh.refit, nearest.find_nearest)
        if any(body.seams for body in bodies):
            yield seams.reel_in
        if scene.colliders or len(bodies) < len(scene.bodies) or scene.emitters:
            yield from planes.KERNELS
            if len(scene.bodies) + len(scene.emitters) > 1 or may_fold:
                yield planes.find_late_planes
            yield from broad_phase.kernels_for(len(scene.colliders))
            if any(body.chosen_solver != "xpbd" for body in bodies):
                yield bounces.bounce

    def retimed(self) -> None:
        """A body that had stopped may be stable at the new step rate."""
        for actor in self.actors.values():
            if actor.state.failure:
                actor.restart()

    def energy(self, name: str | None) -> Iterable[Energy]:
        """A body that is turned off counts only if it is asked for by name."""
        return (
            actor.energy()
            for actor in self.actors.values()
            if actor.name == name or (name is None and actor.settings.enabled)
        )

    def render_items(self, actor: SoftBody, when: FrameTime) -> Iterator[RenderItem]:
        yield from rendering.render_items(actor, when)
        if isinstance(actor, NetworkBody) and actor.is_running:
            yield from network_items(actor, when)

    def prepare(self, tick: Tick) -> None:
        for actor in self.actors.values() if tick.number >= 0 else ():
            actor.attach(tick)
            if actor.is_running:
                burning.burn(actor, tick)

    def couple(self, tick: Tick) -> None:
        """Bodies on the GPU go first, then explicit solvers, and then XPBD, with all contact."""
        running = [actor for actor in self.actors.values() if actor.is_running]
        if tick.number < 0 or not running:  # Only emitters are prewarmed.
            return
        if self.shared.devices.gpu:
            running = [
                a for a in running if not (isinstance(a, LatticeBody) and a.step_on_gpu(tick))
            ]
        contacts = ContactGroups([*filter(_is_stable, running)], self.shared, tick)
        active = self._step_explicit(running, contacts, tick)
        stable = [
            each for each in running if each in active or (each.is_running and _is_stable(each))
        ]
        together = contacts.step({actor: active.get(actor) for actor in stable})
        for actor, nodes in active.items():
            if actor not in together:
                nodes.step_alone()
            if _is_within(nodes.position, OVERFLOWING) and _is_within(nodes.velocity, OVERFLOWING):
                actor.finish(tick, nodes.position, nodes.velocity, nodes.tension(), nodes.stored)
            else:
                actor.fail(FLUNG)
        for actor in stable if self.shared.groups.emitted else ():
            if actor.is_running and len(actor.solver_data.structure.faces):
                self.shared.colliders.surfaces.append(_surface_of(actor, contacts))

    def collide(self, tick: Tick) -> None:
        """Emitters have had this phase, so all hits are known."""
        for actor in self.actors.values():
            actor.report_hits(tick)

    def _step_explicit(
        self, running: list[SoftBody], contacts: ContactGroups, tick: Tick
    ) -> dict[SoftBody, substeps.ActiveNodes]:
        """Step the bodies that do not need XPBD, and return those that do."""
        active, islands = {}, defaultdict[object, list[SoftBody]](list)
        for actor in running:
            method, name = actor.settings.chosen_solver, actor.name
            if name in self.shared.groups.solved or actor.step_alone(tick):
                continue
            if method == "xpbd" or actor in contacts.needing_xpbd:
                # Stopping nodes after an explicit step would wind their springs up for nothing.
                active[actor] = substeps.ActiveNodes(actor, tick, actor in contacts.struck)
            else:
                is_coupled = self.shared.fields.couples(name)
                islands[(method, actor.settings.substeps) if is_coupled else name].append(actor)
        for island in islands.values():
            PhaseSpace(island, tick).step()
        return active


def _has_features(scene: Tables) -> bool:
    return any(each.is_bounded and each.targets != () for each in scene.colliders.values())


def _is_stable(actor: SoftBody) -> bool:
    is_explicit = (
        actor.settings.chosen_solver != "xpbd" and actor.name not in actor.shared.groups.solved
    )
    return not is_explicit or _is_within(actor.state.velocity, _UNSTABLE)


def _is_within(values: Array, limit: float) -> bool:
    return bool(-limit < values.min() and values.max() < limit)


def _surface_of(actor: SoftBody, contacts: ContactGroups) -> DeformableSurface:
    """Impacts change its velocity in place. That array is this step's, so no snapshot has it."""
    state, body, faces = actor.state, actor.settings, actor.solver_data.structure.faces
    mesh = MovingMesh(state.previous, state.position, state.velocity, actor.inverse_mass, faces)
    material = actor.model.skin, body.friction, body.restitution
    solved_with = contacts.emitters_solved_with(actor)
    return DeformableSurface(
        mesh, *material, body.meets, lambda hits: actor.hits.add(mirrored(hits)), solved_with
    )
