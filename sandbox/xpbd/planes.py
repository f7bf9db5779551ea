"""Colliders under XPBD. Each node near one is kept, substep by substep, above a tangent plane.

Asking colliders is far dearer than a substep, so it is done once for a round of them. Nodes that
moved far are then swept from where they began, in case they met something unforeseen.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.protocol import Arc, ColliderData, ColliderTable, Impact, Probe
from sandbox.colliders.resolver import earliest, impact_with
from sandbox.compute.arrays import Array, Flags, Layout, Table32, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.compute.scheduler import scratch
from sandbox.maths.vec import ZERO, Vec, dot, length, load, put, store, wide
from sandbox.xpbd.node_buffer import DROP, INVERSE_MASS, POSITION, PREVIOUS, NodeBuffer

PLANE = np.dtype(
    [
        ("slot", "i8"),
        ("normal", "f8", 3),
        ("level", "f8"),  # m along the normal, when the round begins
        ("velocity", "f8", 3),
        ("friction", "f8"),
        ("restitution", "f8"),
        (
            "approach",
            "f8",
        ),  # m into it, in the last substep. One that rests has none to bounce with.
    ]
)
PlaneArray = Annotated[Array, Layout(PLANE, 1)]
SOFTEST_BOUNCE = 0.05  # m/s
_MOST_SLIDES = 4


class Round(NamedTuple):
    span: float  # s
    substep: float  # s
    radius: float  # m
    margin: float  # m. What is nearer than this gets a plane, and what moves further is swept.
    bounciness: float
    first: int = 0  # The slots that it is for.
    end: int = 2**62


class Planes:
    """For one round of one body, whose stage has begun."""

    def __init__(self, buffer: NodeBuffer, colliders: Array, this: Round) -> None:
        width = buffer.nodes.shape[1]
        self._nodes, self._round, self._start = (
            buffer.nodes,
            this,
            buffer.nodes[:INVERSE_MASS].copy(),
        )
        paths, flags = scratch("paths", (6, width), np.float32), scratch("near", (width,), np.uint8)
        self._asking = buffer.nodes, colliders, this, paths, flags
        room = width
        while (count := find_planes(*self._asking, planes := np.empty(room + 1, PLANE))) > room:
            room = count
        self.planes = planes[:count]

    def hold(self, clock: float) -> None:
        """`clock` is the end of this substep, in seconds into the round."""
        if len(self.planes):
            hold_above(self._nodes, self.planes, clock, self._round.substep)

    def finish(self) -> None:
        sweep(*self._asking, self._start)


@inline
def _flag(
    colliders: ColliderTable, paths: Table32, radius: float, span: float, flags: Flags
) -> None:
    flags[:] = 0
    for collider in colliders:
        probe = Probe(paths, 0, len(flags), 1.0, ZERO, radius, span)
        protocol.call_flag(collider.flag, collider, probe, flags, 1)


@inline
def _note(
    planes: PlaneArray,
    count: int,
    slot: int,
    collider: ColliderData,
    met: Impact,
    point: Vec,
    this: Round,
) -> int:
    plane = planes[min(count, len(planes) - 1)]
    plane.slot, plane.level = slot, dot(met.normal, point)
    put(plane.normal, met.normal)
    put(plane.velocity, wide(collider.velocity))
    plane.friction, plane.restitution = collider.friction, collider.restitution * this.bounciness
    return count + 1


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
        for collider in colliders:
            point, carried = load(nodes, POSITION, i), wide(collider.velocity) * this.span
            path, walls = Arc(point, wide(load(paths, 3, i)), ZERO), 0
            while walls < (3 if collider.inside and not collider.stride else 1):
                near = impact_with(
                    collider, Arc(point, ZERO, ZERO), 0.0, 0.0, this.radius + this.margin
                )
                if near.depth == 0.0:
                    break
                point += near.normal * near.depth  # Clear of this wall, to find the next.
                count = _note(
                    planes, count, i, collider, near, point - near.normal * this.margin, this
                )
                walls += 1
            if not walls and length(path.lead - carried) > this.margin:
                met = impact_with(collider, path, 0.0, this.span, this.radius)
                if met.share <= 1.0:
                    point += (path.lead - carried) * met.share
                    count = _note(planes, count, i, collider, met, point, this)
    for plane in planes[:count]:
        move = load(nodes, POSITION, plane.slot) - load(nodes, PREVIOUS, plane.slot)
        plane.approach = dot(wide(plane.velocity) * this.substep - move, wide(plane.normal))
    return count


@kernel
def hold_above(nodes: Table64, planes: PlaneArray, clock: float, h: float) -> None:
    for plane in planes:
        normal, now = wide(plane.normal), load(nodes, POSITION, plane.slot)
        gap = dot(normal, now - wide(plane.velocity) * clock) - plane.level
        carried = wide(plane.velocity) * h
        move = now - load(nodes, PREVIOUS, plane.slot) - carried
        inward = -dot(move, normal)
        if gap >= 0.0:
            plane.approach = inward
            continue
        # Only this substep's part of the depth is an impact. To undo the rest must not fling it.
        pressed = min(-gap, max(inward, 0.0))
        rebound = 0.0
        if min(inward, plane.approach) > SOFTEST_BOUNCE * h and plane.restitution > 0.0:
            rebound = inward * (1.0 + plane.restitution) - pressed
        plane.approach = inward - pressed - rebound
        slip = move + normal * inward
        slip *= min(plane.friction * (pressed + rebound) / (length(slip) + 1e-300), 1.0)
        now -= normal * gap + slip
        store(nodes, POSITION, plane.slot, now)
        store(
            nodes,
            PREVIOUS,
            plane.slot,
            now - (carried + move - slip + normal * (pressed + rebound)),
        )


@kernel
def sweep(
    nodes: Table64,
    colliders: ColliderTable,
    this: Round,
    paths: Table32,
    flags: Flags,
    start: Table64,
) -> None:
    fastest = 0.0
    for collider in colliders:
        fastest = max(fastest, length(wide(collider.velocity)))
    for i in range(len(flags)):
        store(paths, 0, i, load(start, 0, i))
        store(paths, 3, i, load(nodes, POSITION, i) - load(start, 0, i))
    _flag(colliders, paths, this.radius, this.span, flags)
    for i in range(this.first, min(this.end, len(flags))):
        begin = load(start, 0, i)
        whole = load(nodes, POSITION, i) - begin
        is_slow = length(whole) + fastest * this.span < this.margin
        if is_slow or not flags[i] or nodes[INVERSE_MASS, i] == 0.0:
            continue
        move = load(nodes, POSITION, i) - load(nodes, PREVIOUS, i)
        for attempt in range(_MOST_SLIDES + 1):
            met, row = earliest(colliders, Arc(begin, whole, ZERO), 0.0, this.span, this.radius, -1)
            if row < 0:
                break
            carried = wide(colliders[row].velocity)
            if met.depth > 0.0:
                begin, whole = begin + met.normal * met.depth, whole - met.normal * met.depth
            elif attempt == _MOST_SLIDES:
                whole = carried * this.span
            else:
                inward = dot(whole - carried * this.span, met.normal)
                whole -= met.normal * (inward * (1.0 - met.share))
                move -= met.normal * min(dot(move - carried * this.substep, met.normal), 0.0)
        store(nodes, POSITION, i, begin + whole)
        store(nodes, PREVIOUS, i, begin + whole - move)
