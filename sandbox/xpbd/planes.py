"""Colliders under XPBD. Each node near one is kept, substep by substep, above a tangent plane.

Querying colliders costs far more than a substep, so it is done once for a round of substeps. Nodes
that moved far are then swept from where they began, in case they met something unforeseen.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np

from sandbox.colliders import protocol, spinning
from sandbox.colliders.broad_phase import ColliderTable, box_of, flag_near, next_near
from sandbox.colliders.protocol import Arc, ColliderRows, Impact, Probe
from sandbox.colliders.resolver import earliest, impact_with, short_of_shells
from sandbox.compute.arrays import Array, Flags, Layout, Table32, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.compute.scheduler import scratch
from sandbox.maths.vec import ZERO, Vec, dot, length, load, put, store, wide
from sandbox.simulation.collider_set import ColliderSet
from sandbox.xpbd.node_buffer import DROP, EPSILON, INVERSE_MASS, POSITION, PREVIOUS, NodeBuffer

PLANE = np.dtype(
    [
        ("slot", "i8"),
        ("normal", "f8", 3),
        ("level", "f8"),  # m along the normal, when the round begins
        ("velocity", "f8", 3),
        ("friction", "f8"),
        ("restitution", "f8"),
        ("approach", "f8"),  # m into it, in the last substep. A resting node has none.
        ("collider", "i8"),  # Its row in the table.
        ("push", "f8", 3),  # m: the sum of its changes to the node's move in a substep
        # The hardest impact in the round.
        ("hit_speed", "f8"),  # m/s, or -1 if the node never touched it
        ("hit_clock", "f8"),  # s into the round
        ("hit_position", "f8", 3),
    ]
)
PlaneArray = Annotated[Array, Layout(PLANE, 1)]
SOFTEST_BOUNCE = 0.05  # m/s
_MOST_SLIDES = 4
_SLOP = 0.01  # Of the margin. A node that has sunk no deeper than this needs no new plane.


class Round(NamedTuple):
    span: float  # s
    substep: float  # s
    radius: float  # m
    margin: float  # m. What is nearer than this gets a plane, and what moves further is swept.
    bounciness: float
    first: int = 0  # The slots that it is for.
    end: int = 2**31 - 1


class Planes:
    """For one round of a node buffer, which has begun it. The colliders are placed for it."""

    def __init__(self, buffer: NodeBuffer, colliders: ColliderSet, this: Round) -> None:
        nodes, width = buffer.nodes, buffer.nodes.shape[1]
        self._nodes, self._round, self._start = nodes, this, nodes[:INVERSE_MASS].copy()
        paths, flags = scratch("paths", (6, width), np.float32), scratch("near", (width,), np.uint8)
        self.colliders, self._query = colliders, (nodes, colliders.table, this, paths, flags)
        room = width
        while (count := find_planes(*self._query, planes := np.empty(room + 1, PLANE))) > room:
            room = count
        self.planes = planes[:count]

    def hold(self, clock: float) -> None:
        """`clock` is the end of this substep, in seconds into the round."""
        if len(self.planes):
            hold_above(self._nodes, self.planes, clock, self._round.substep)

    def finish(self) -> None:
        sweep(*self._query, self._start)
        if len(self.planes):
            push_back(self._nodes, self.planes, self.colliders.table.rows, self._round)
            self.colliders.collect_impulses()


class SweptPlanes(Planes):
    """For nodes that may be struck, so that their velocities do not foretell their paths.

    They are swept after every substep, and get a plane as soon as they meet a collider. To lift
    them out only when the round ends would load their springs and contacts for nothing.
    """

    def __init__(self, buffer: NodeBuffer, colliders: ColliderSet, this: Round) -> None:
        super().__init__(buffer, colliders, this)
        self._swept_to, self._found = self._start.copy(), np.empty(len(buffer.slot), PLANE)

    def hold(self, clock: float) -> None:
        super().hold(clock)
        if count := find_late_planes(*self._query, self._swept_to, clock, self._found):
            hold_above(self._nodes, self._found[:count], clock, self._round.substep)
            self.planes = np.concatenate([self.planes, self._found[:count]])
            self._swept_to[:] = self._nodes[:INVERSE_MASS]


@inline
def _flag(
    colliders: ColliderTable, paths: Table32, radius: float, span: float, flags: Flags
) -> None:
    flags[:] = 0
    flag_near(colliders, Probe(paths, 0, len(flags), 1.0, ZERO, radius, span), flags, 1, 1)


@inline
def _flag_moves(
    nodes: Table64,
    start: Table64,
    colliders: ColliderTable,
    this: Round,
    paths: Table32,
    flags: Flags,
) -> None:
    """Flag the nodes that may have touched a collider on a straight line from `start`."""
    for i in range(len(flags)):
        store(paths, 0, i, load(start, 0, i))
        store(paths, 3, i, load(nodes, POSITION, i) - load(start, 0, i))
    _flag(colliders, paths, this.radius, this.span, flags)


@inline
def _add_plane(
    planes: PlaneArray,
    count: int,
    slot: int,
    colliders: ColliderRows,
    row: int,
    met: Impact,
    point: Vec,
    this: Round,
) -> int:
    plane, collider = planes[min(count, len(planes) - 1)], colliders[row]
    plane.slot, plane.collider, plane.level = slot, row, dot(met.normal, point)
    put(plane.normal, met.normal)
    put(plane.velocity, protocol.surface_velocity(collider, point, met.normal, 0.0))
    plane.friction, plane.restitution = collider.friction, collider.restitution * this.bounciness
    put(plane.push, ZERO)
    plane.hit_speed = -1.0
    return count + 1


@inline
def add_planes_of(
    add: Any,
    planes: Any,
    count: int,
    slot: int,
    colliders: ColliderRows,
    row: int,
    path: Arc,
    this: Round,
) -> int:
    """One for each wall of a collider that the node is near, or else for where its path hits.

    `add` stores each, as `_add_plane` does.
    """
    collider, point, before = colliders[row], path.start, count
    skin = protocol.FACE_SKINS * length(wide(collider.skin)) if collider.thin else 0.0
    for _ in range(3 if collider.thin or (collider.inside and not collider.stride) else 1):
        near = impact_with(collider, Arc(point, ZERO, ZERO), 0.0, 0.0, this.radius + this.margin)
        if near.depth == 0.0:
            break
        point += near.normal * (near.depth + skin)  # Clear of this wall, to find the next.
        on_wall = point - near.normal * this.margin
        count = add(planes, count, slot, colliders, row, near, on_wall, this)
    relative = path.lead - protocol.shape_velocity(collider, path.start, 0.0) * this.span
    if count == before and length(relative) > this.margin:
        met = impact_with(collider, path, 0.0, this.span, this.radius)
        if met.share <= 1.0:
            point += relative * met.share
            count = add(planes, count, slot, colliders, row, met, point, this)
    return count


@kernel
def find_planes(
    nodes: Table64,
    colliders: ColliderTable,
    this: Round,
    paths: Table32,
    flags: Flags,
    planes: PlaneArray,
) -> int:
    """Counts them all, even if `planes` has no room for them."""
    substeps, count = this.span / this.substep, 0
    for i in range(len(flags)):
        move = load(nodes, POSITION, i) - load(nodes, PREVIOUS, i)
        store(paths, 0, i, load(nodes, POSITION, i))
        store(paths, 3, i, (move + load(nodes, DROP, i) * (0.5 * substeps)) * substeps)
    _flag(colliders, paths, this.radius + this.margin, this.span, flags)
    for i in range(this.first, min(this.end, len(flags))):
        if not flags[i] or nodes[INVERSE_MASS, i] == 0.0:
            continue
        path = Arc(load(nodes, POSITION, i), wide(load(paths, 3, i)), ZERO)
        box = box_of(path, this.radius + this.margin)
        row = next_near(colliders, box, -1)
        while row < len(colliders.rows):
            count = add_planes_of(_add_plane, planes, count, i, colliders.rows, row, path, this)
            row = next_near(colliders, box, row)
    _note_approach(nodes, planes[:count], this.substep)
    return count


@kernel
def find_late_planes(
    nodes: Table64,
    colliders: ColliderTable,
    this: Round,
    paths: Table32,
    flags: Flags,
    swept_to: Table64,
    clock: float,
    planes: PlaneArray,
) -> int:
    """At most one for each node, where it has entered a collider since it was at `swept_to`."""
    h, count = this.substep, 0
    _flag_moves(nodes, swept_to, colliders, this, paths, flags)
    for i in range(len(flags)):
        begin, now = load(swept_to, 0, i), load(nodes, POSITION, i)
        store(swept_to, 0, i, now)
        if not flags[i] or nodes[INVERSE_MASS, i] == 0.0:
            continue
        met, row = earliest(colliders, Arc(begin, now - begin, ZERO), clock - h, h, this.radius, -1)
        if row < 0:
            continue
        # Both ends of the move, as the collider would have seen them when the round began.
        carried = protocol.shape_velocity(colliders.rows[row], now, clock)
        begin, now = begin - carried * (clock - h), now - carried * clock
        point = begin + (now - begin) * met.share + met.normal * met.depth
        if dot(point - now, met.normal) > _SLOP * this.margin:
            count = _add_plane(planes, count, i, colliders.rows, row, met, point, this)
    _note_approach(nodes, planes[:count], h)
    return count


@inline
def _note_approach(nodes: Table64, planes: PlaneArray, h: float) -> None:
    for plane in planes:
        move = load(nodes, POSITION, plane.slot) - load(nodes, PREVIOUS, plane.slot)
        plane.approach = dot(wide(plane.velocity) * h - move, wide(plane.normal))


@inline
def plane_response(
    normal: Vec,
    gap: float,
    move: Vec,
    approach: float,
    friction: float,
    restitution: float,
    h: float,
    epsilon: float,
) -> tuple[float, Vec, float]:
    """For a node that has sunk to a negative `gap`, by a `move` relative to the plane.

    In m: what its move gains along the normal, what it loses to friction, and how hard it hit.
    """
    inward = -dot(move, normal)
    # Only this substep's part of the depth is an impact. To undo the rest must not fling it.
    lift, impact = min(-gap, max(inward, 0.0)), max(min(inward, approach), 0.0)
    if impact > SOFTEST_BOUNCE * h and restitution > 0.0:
        lift = inward * (1.0 + restitution)
    slip = move + normal * inward
    return lift, slip * min(friction * lift / (length(slip) + epsilon), 1.0), impact


@kernel
def hold_above(nodes: Table64, planes: PlaneArray, clock: float, h: float) -> None:
    hold_each(nodes, planes, clock, h)


@inline
def hold_each(nodes: Table64, planes: PlaneArray, clock: float, h: float) -> None:
    for plane in planes:
        normal, now = wide(plane.normal), load(nodes, POSITION, plane.slot)
        gap = dot(normal, now - wide(plane.velocity) * clock) - plane.level
        carried = wide(plane.velocity) * h
        move = now - load(nodes, PREVIOUS, plane.slot) - carried
        if gap >= 0.0:
            plane.approach = -dot(move, normal)
            continue
        lift, slip, impact = plane_response(
            normal, gap, move, plane.approach, plane.friction, plane.restitution, h, EPSILON
        )
        plane.approach = -dot(move, normal) - lift
        now -= normal * gap + slip
        put(plane.push, wide(plane.push) + normal * lift - slip)
        if impact > plane.hit_speed * h:
            plane.hit_speed, plane.hit_clock = impact / h, clock
            put(plane.hit_position, now)
        store(nodes, POSITION, plane.slot, now)
        store(nodes, PREVIOUS, plane.slot, now - (carried + move - slip + normal * lift))


@kernel
def push_back(nodes: Table64, planes: PlaneArray, colliders: ColliderRows, this: Round) -> None:
    """Give the colliders the opposite of the impulses that their planes gave."""
    for plane in planes:
        impulse = wide(plane.push) * (-1.0 / (this.substep * nodes[INVERSE_MASS, plane.slot]))
        point = load(nodes, POSITION, plane.slot)
        protocol.add_impulse(colliders[plane.collider], impulse, point, this.span)


@kernel
def sweep(
    nodes: Table64,
    colliders: ColliderTable,
    this: Round,
    paths: Table32,
    flags: Flags,
    start: Table64,
) -> None:
    fastest, is_unsure = 0.0, False
    for collider in colliders.rows:
        fastest = max(fastest, length(wide(collider.velocity)))
        is_unsure |= collider.thin != 0 or collider.turning != 0
    _flag_moves(nodes, start, colliders, this, paths, flags)
    for i in range(this.first, min(this.end, len(flags))):
        begin = load(start, 0, i)
        whole = load(nodes, POSITION, i) - begin
        is_slow = length(whole) + fastest * this.span < this.margin
        if (is_slow and not is_unsure) or not flags[i] or nodes[INVERSE_MASS, i] == 0.0:
            continue
        move = load(nodes, POSITION, i) - load(nodes, PREVIOUS, i)
        end, move = slide_clear(colliders, begin, whole, move, is_slow, this)
        store(nodes, POSITION, i, end)
        store(nodes, PREVIOUS, i, end - move)


@inline
def slide_clear(
    colliders: ColliderTable, begin: Vec, whole: Vec, move: Vec, is_slow: bool, this: Round
) -> tuple[Vec, Vec]:
    """The end of a node that went `whole` from `begin`, and what is left of its last `move`.

    One that `is_slow` has been held by its planes, but a few cannot stand for all of a mesh or a
    shape that turns. Only its core is swept, which it does not graze as it slides.
    """
    radius, row = 0.5 * this.radius if is_slow else this.radius, -1
    for attempt in range(_MOST_SLIDES + 1):
        met, row = earliest(colliders, Arc(begin, whole, ZERO), 0.0, this.span, radius, -1)
        if row < 0:
            break
        carried = protocol.shape_velocity(colliders.rows[row], begin, 0.0)
        if met.depth > 0.0:
            lift = short_of_shells(colliders.rows, row, begin, met.normal * met.depth, 0.0, 0.0)
            begin, whole = begin + lift, whole - lift
        elif attempt == _MOST_SLIDES:
            whole = spinning.swept_along(colliders.rows[row], begin, 0.0, this.span)
        else:
            inward = dot(whole - carried * this.span, met.normal)
            whole -= met.normal * (inward * (1.0 - met.share))
            move -= met.normal * min(dot(move - carried * this.substep, met.normal), 0.0)
    if row >= 0:  # It is still caught.
        whole = short_of_shells(colliders.rows, -1, begin, whole, 0.0, this.span)
    return begin + whole, move


KERNELS = (find_planes, sweep, hold_above, push_back)
