"""The dispatches of one step, in the rounds and substeps of `bodies/substeps.py`."""

import numpy as np

from sandbox.colliders.gpu import GpuColliders
from sandbox.compute.arrays import Array
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Commands
from sandbox.compute.gpu.glsl.arguments import Single
from sandbox.compute.gpu.glsl.translator import Links
from sandbox.forces.force import Interval
from sandbox.forces.net_force import NetForce
from sandbox.simulation.clock import Tick
from sandbox.systems.bodies.constraints.air import with_density
from sandbox.systems.bodies.gpu import contacts, rounds, spin
from sandbox.systems.bodies.gpu.colouring import PAIRS
from sandbox.systems.bodies.gpu.forces import forces_in
from sandbox.systems.bodies.gpu.layout import STATE_ROWS
from sandbox.systems.bodies.gpu.reduction import add, partials, reduced
from sandbox.systems.bodies.gpu.state import GpuNodes, HeldNodes
from sandbox.systems.bodies.gpu.substeps import NodeWork, advance
from sandbox.systems.bodies.gpu.tables import GpuTables, GpuTension
from sandbox.systems.bodies.soft_body import SoftBody
from sandbox.systems.bodies.substeps import collider_contact_of, rounds_of


class GpuStep:
    """It changes nothing but scratch memory, so the CPU can take the step if it fails."""

    def __init__(self, actor: SoftBody, tables: GpuTables, forces: NetForce, tick: Tick) -> None:
        self._actor, self._tables, self._forces, self._tick = actor, tables, forces, tick
        self._gpu = gpu = tables.gpu
        self._rounds, self._substeps, self._h = rounds_of(tick, tables.data.substeps)
        self._count = len(tables.data.inverse_mass)
        self._contact = collider_contact_of(actor, may_be_struck=False)
        self._work = tables.work
        self._pulls = gpu.empty((len(PAIRS), tables.patches), np.float32)

        nodes, grab = actor.state.nodes, actor.state.grab
        held = tables.pins if grab is None else np.union1d(tables.pins, [grab.node])
        if not (isinstance(nodes, GpuNodes) and nodes.gpu is gpu):
            nodes = GpuNodes.of(nodes, gpu, held, tick.length)
        self._start, self._held_at_start = nodes, nodes.holding(held)
        keeps_spin = tables.spin_weight and len(held) <= 2
        self._turn = gpu.empty((3, 3), np.float32) if keeps_spin else None

    def take(self) -> tuple[GpuNodes, GpuTension | None]:
        gpu, tables, start = self._gpu, self._tables, self._start
        table, held = start.table, self._held_at_start
        for during in self._rounds:
            if (moves := self._moves_of(held, during)) is not None:
                held = HeldNodes(held.nodes, moves["position"].T)
            table = self._take_round(table, moves, during)
        extent = start.extent.after_step(gpu, table, self._tick.length)
        tension = GpuTension(gpu, self._pulls, tables.tension_places, self._h)
        nodes = GpuNodes(gpu, table, start.table, held, extent)
        return nodes, tension if tables.data.is_stiff else None

    def _take_round(self, start: GpuArray, moves: Array | None, during: Interval) -> GpuArray:
        gpu, count, work = self._gpu, self._count, self._work
        air, deflecting = self._begin_round(start, during)
        if moves is not None:
            gpu.run(rounds.launch_held, len(moves), work, moves)
        planes = None
        if placed := self._place_colliders(during):
            walls, links = placed
            planes = gpu.empty((contacts.PLANE_ROWS, count), np.float32, packed=True)
            gpu.run(contacts.find_planes, count, work, planes, walls, links=links)
        tethers = self._tables.tethers
        self._take_substeps(NodeWork(work, start, self._turn, tethers, planes, air, self._h))
        if placed:
            gpu.run(contacts.sweep, count, work, start, walls, links=links)
        end = gpu.empty((STATE_ROWS, count), np.float32, packed=True)
        gpu.run(rounds.end_round, count, work, start, end, np.float32(self._h), *deflecting)
        if moves is not None:
            gpu.run(rounds.place_held, len(moves), end, moves)
        return end

    def _take_substeps(self, this: NodeWork) -> None:
        gpu, tables, last = self._gpu, self._tables, self._substeps - 1
        begin, finish = self._advancing(this, False, True), self._advancing(this, True, False)
        finish_and_begin, keep_spin = self._advancing(this, True, True), self._keeping_spin()
        for substep in range(self._substeps):
            if substep in tables.damped_at:  # Damping comes between the two.
                gpu.replay([*(finish if substep else ()), *tables.damp, *begin])
            else:
                gpu.replay(finish_and_begin if substep else begin)
            pull = tables.pulling(self._pulls, measure=True) if substep == last else tables.pull
            gpu.replay([*pull, *tables.uncrush, *keep_spin])
        gpu.replay(finish)

    def _advancing(self, this: NodeWork, finishes: bool, begins: bool) -> Commands:
        with self._gpu.recorded() as commands:
            self._gpu.run(advance, self._count, Single(this), finishes, begins)
        return commands

    def _keeping_spin(self) -> Commands:
        if self._turn is None:
            return []
        gpu, work, held = self._gpu, self._work, self._held_at_start.nodes.tolist()
        first, second = [*held, 0, 0][:2]
        with gpu.recorded() as commands:
            sums = gpu.empty((spin.SUM_ROWS, partials(self._count)), np.float32)
            gpu.run(spin.sum_spin, sums.shape[1], work, sums, first)
            sums, pivots = reduced(gpu, sums, add), (len(held), first, second)
            gpu.run(spin.find_turn, 1, work, sums, pivots, self._tables.spin_weight, self._turn)
        return commands

    def _begin_round(
        self, start: GpuArray, during: Interval
    ) -> tuple[tuple[float, float] | None, tuple[object, ...]]:
        """Returns `NodeWork.air`, and the last arguments of `end_round`."""
        tables, body, span = self._tables, self._actor.settings, during[1] - during[0]
        structure = tables.data.structure
        age = self._actor.state.age + during[0] + span / 2 - self._tick.start
        feels_air = bool(len(structure.faces) and (body.air_drag or body.air_lift))
        forces = forces_in(self._gpu, self._forces, during, age, feels_air)
        given = tables.masses, tables.fans, Single(forces), Single(rounds.Timing(span, self._h))
        self._gpu.run(rounds.begin_round, self._count, self._work, start, *given)
        air = with_density(structure, body.air_drag, body.air_lift) if forces.winds else None
        return air, (tables.masses, *given[2:]) if forces.magnetic else (None, None, None)

    def _moves_of(self, held: HeldNodes, during: Interval) -> Array | None:
        """Of `rounds.HELD`, for nodes that begin the round at `held`. None if all stand still."""
        actor, nodes = self._actor, held.nodes
        is_carried = ("bodies", actor.name) in self._tick.sweeps
        if not (
            len(nodes)
            and (is_carried or actor.state.grab or actor.settings.motions() or actor.state.anchors)
        ):
            return None
        start, position, velocity = np.empty((3, 3, self._count))  # Only held nodes are touched.
        start[:, nodes], position[:, nodes] = self._held_at_start.position, held.position
        actor.hold(position, velocity, during[1], self._tick, start)
        moves = np.zeros(len(nodes), rounds.HELD)
        moves["node"], moves["position"] = nodes, position.T[nodes]
        moves["move"] = (position.T[nodes] - held.position.T) / self._substeps
        moves["velocity"] = velocity.T[nodes]
        return moves

    def _place_colliders(self, during: Interval) -> tuple[contacts.Walls, Links] | None:
        colliders, span = self._contact.colliders, during[1] - during[0]
        if not len(colliders):
            return None
        colliders.place(*during, self._tick)
        colliders.note_unmeasured(self._actor.name)
        this = self._contact.round(span, self._h)
        on_gpu = GpuColliders(self._gpu, colliders.table, colliders.shapes)
        near = on_gpu.proximity(this.radius + this.margin, span)
        rows = colliders.table.rows
        fastest = float(np.linalg.norm(rows["velocity"], axis=1).max())
        is_unsure = bool(rows["thin"].any() or rows["turning"].any())
        return contacts.Walls(on_gpu.table, near, this, fastest, is_unsure), on_gpu.links
