"""One step of all rigid bodies. It works on copies, so it can be begun again."""

import math
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, joined_records
from sandbox.compute.scheduler import Scheduler
from sandbox.forces.magnetic import corrected
from sandbox.geometry.bvh import Bvh, bvh_of
from sandbox.simulation.clock import Tick
from sandbox.simulation.solids import SOLID
from sandbox.systems.rigid import hits, obstacles
from sandbox.systems.rigid.collision import pairs
from sandbox.systems.rigid.collision.manifold import collide_convex
from sandbox.systems.rigid.islands import take_field, update_islands
from sandbox.systems.rigid.joints.rows import JOINT, STATE
from sandbox.systems.rigid.joints.solver import BAND, Linkage, solve_joints
from sandbox.systems.rigid.layout import Layout
from sandbox.systems.rigid.motion import GRAB
from sandbox.systems.rigid.records import CONTACT, MOST_POINTS, NO_CONTACTS, PIECE, Parts
from sandbox.systems.rigid.substeps import take_substeps

# Each round begins with a search for contacts.
_LEAST_ROUND_RATE, _LONGEST_ROUND = 120, 8  # 1/s, and substeps
_BLOCK = 512  # Pairs that one thread takes at a time.
_TREE_LIFE = 60  # Rounds for which the broad phase keeps the shape of its tree.


class Memory(NamedTuple):
    """What one step leaves for the next, besides the state of its actors."""

    contacts: Array = NO_CONTACTS
    h: float = 1.0  # s: the substep in which they had their impulses
    masses: tuple[tuple[int, float], ...] = ()  # Of the layout that they are numbered in.
    physics: tuple[object, ...] = ()
    leaves: Array | None = None  # Of the broad phase's tree.
    tree_age: int = 0  # rounds
    failure: str = ""  # Why the last step could not be taken.


class RigidStep:
    def __init__(
        self, layout: Layout, memory: Memory, tick: Tick, impulses: Array, scheduler: Scheduler
    ) -> None:
        """`impulses`, (n, 2, 3), are spread evenly over the step."""
        self.layout, self._tick, self._scheduler = layout, tick, scheduler
        actors = layout.bodies.values()
        self.solids = joined_records([*(a.state.solids for a in actors), layout.held_solids], SOLID)
        pieces = joined_records([*(a.state.pieces for a in actors), layout.held_pieces], PIECE)
        self.solids["pushed"], pieces["body"] = 0, layout.body_of
        pieces["load"][: layout.free] = impulses / tick.length
        self.parts = Parts(self.solids, pieces, layout.records, layout.free)
        # Old contacts would hold up what has been put back, and throw what has been made lighter.
        if memory.masses != layout.masses or not all(actor.state.age for actor in actors):
            memory = Memory()
        self._is_edited = memory.physics is not layout.physics and memory.physics != layout.physics
        if self._is_edited:
            self.wake(np.arange(layout.free))
            pieces["least_inertia"] *= layout.is_jointed
        self.memory = memory._replace(masses=layout.masses, physics=layout.physics)
        self._linkage, self._grabs = self._joints(), self._grabbed()
        self.joints = self._linkage.joints
        self._welds = layout.welds(self.joints["is_broken"]) if len(self.joints) else None
        self.hits: list[Array] = []

    def take_alone(self) -> None:
        tick = self._tick
        rate = self.layout.substep_rate
        rounds = math.ceil(tick.length * max(_LEAST_ROUND_RATE, rate / _LONGEST_ROUND) - 1e-9)
        substeps = math.ceil(tick.length * rate / rounds - 1e-9)
        starts = (tick.start + tick.length * number / rounds for number in range(rounds))
        for start, end in pairwise([*starts, tick.end]):
            self.begin(start, end, tick.length / (rounds * substeps))
            self._take(0.5, substeps)
            self.end()

    def wake(self, rows: Array) -> None:
        self.parts.pieces["still_for"][rows], self.parts.pieces["is_awake"][rows] = 0, True

    def begin(self, start: float, end: float, h: float) -> None:
        parts, memory, substeps = self.parts, self.memory, round((end - start) / h)
        self._delay, span = end - self._tick.start, h * substeps
        self._place_held(start, end)
        field = np.empty((4, parts.free))
        for actor in self.layout.bodies.values():
            own, age = slice(actor.rows.start, actor.rows.stop), actor.state.age
            field[:, own] = actor.field(
                self.solids[own], start, end, age + start - self._tick.start
            )
        field[:, self.layout.gone] = 0
        self._began_at = self.solids["position"].T.copy()
        if take_field(parts, field) or h != memory.h:
            self._search(span, h)
        scratch = np.empty(parts.free, np.int64), np.empty(parts.free)
        self._awake = update_islands(
            parts, self.memory.contacts, self.joints, span, substeps, *scratch
        )

    def substep(self) -> None:
        self._take(1.0, 1)

    def end(self) -> None:
        if self._awake:
            self.hits.append(hits.of_round(self.parts, self.memory.contacts, self._delay))
            self._take_back_magnetic_work()

    def _take_back_magnetic_work(self) -> None:
        for actor in self.layout.bodies.values():
            if actor.magnetic is not None:
                own = slice(actor.rows.start, actor.rows.stop)
                velocity, end = self.solids["velocity"][own].T, self.solids["position"][own].T
                velocity[:] = corrected(velocity, actor.magnetic, self._began_at[:, own], end)

    def _take(self, lead: float, count: int) -> None:
        if self._awake:
            contacts, h = self.memory.contacts, self.memory.h
            take_substeps(self.parts, contacts, self._linkage, self._grabs, h, lead, count)

    def _search(self, span: float, h: float) -> None:
        layout, parts, memory = self.layout, self.parts, self.memory
        leaves, age = memory.leaves, memory.tree_age + 1
        if leaves is None or age > _TREE_LIFE:
            leaves, age = bvh_of(self.solids["position"][: parts.free]).leaves, 0
        keys = pairs.near_pairs(
            parts, Bvh(leaves, np.empty((2 * len(leaves), 6))), span, self._scheduler
        )
        if len(self.joints):
            keys = keys[~np.isin(keys, layout.joined_keys[~self.joints["is_broken"]])]
        if len(layout.gone):
            keys = keys[~np.isin([keys >> 32, keys & 0xFFFFFFFF], layout.gone).any(axis=0)]
        if self._welds is not None:
            keys = keys[self._welds[keys >> 32] != self._welds[keys & 0xFFFFFFFF]]
        meets, may_reuse, self._is_edited = layout.meets.ravel(), not self._is_edited, False
        search = pairs.Search(span, h / memory.h, may_reuse, meets, collide_convex.address)

        def find(first: int, size: int) -> list[Array]:
            found, left = list[Array](), keys[first : first + size]
            while len(left):
                contacts = np.empty(3 * len(left) + MOST_POINTS, CONTACT)
                done, count = pairs.find_contacts(parts, left, search, memory.contacts, contacts)
                found, left = [*found, contacts[:count]], left[done:]
            return found

        blocks = self._scheduler.map(find, len(keys), _BLOCK)
        contacts = joined_records(chain.from_iterable(blocks), CONTACT)
        self.memory = memory._replace(contacts=contacts, h=h, leaves=leaves, tree_age=age)

    def _place_held(self, start: float, end: float) -> None:
        """Mounts and colliders go straight from where they are at one time to the next."""
        layout, (solids, pieces, _, free), tick = self.layout, self.parts, self._tick
        if layout.has_moving_colliders or tick.sweeps:
            layout.colliders.place(start, end, tick)
            own = slice(layout.first_collider, None)
            obstacles.place(solids[own], pieces[own], layout.colliders.table.rows)
        for mount, actor in enumerate(layout.bodies.values(), start=free):
            if actor.settings.motion:
                first, last = actor.settings.path((start, end))[0] - actor.settings.position
                solids["position"][mount], pieces["is_awake"][mount] = first, True
                solids["velocity"][mount] = (last - first) / (end - start)

    def _joints(self) -> Linkage:
        layout = self.layout
        if not layout.joints:
            return Linkage(layout.joint_records, layout.rows, layout.blocks, np.zeros((0, 0)), 0)
        joints = joined_records([layout.joint_records], JOINT)
        states = joined_records((actor.state for actor in layout.joints), JOINT)
        for name in STATE:
            joints[name] = states[name]
        if len(layout.gone):
            joints["is_broken"] |= np.isin([joints["a"], joints["b"]], layout.gone).any(axis=0)
        band = np.empty((len(layout.rows), BAND))
        return Linkage(joints, layout.rows, layout.blocks, band, solve_joints.address)

    def _grabbed(self) -> Array:
        held = ((actor.rows, actor.state.grab) for actor in self.layout.bodies.values())
        grabs = np.array([(rows[grab.piece], *grab[1:]) for rows, grab in held if grab], GRAB)
        if len(grabs):
            self.wake(grabs["piece"])
        return grabs
