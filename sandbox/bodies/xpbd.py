"""Extended position-based dynamics, in small substeps of one iteration each (Macklin et al., 2019).

A spring of stiffness k is stepped by implicit Euler along its own line. With stretch C and inverse
masses w, each end moves by w λ toward the other:

    λ = k h² C / (1 + k h² (w1 + w2))

So stiffness is in N/m at any substep h. Damping is applied apart, to velocities, once a step. It
can then only remove energy; as a second constraint it fights the first, and can add some.
"""

from typing import Annotated, NamedTuple

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.protocol import Arc, Obstacles, Probe
from sandbox.colliders.resolver import earliest
from sandbox.core.arrays import Array, Flags, Indices, Layout, Row64, Table32, Table64, unsigned
from sandbox.core.blocks import TILE, scratch
from sandbox.core.flight import flight
from sandbox.core.jit import inline, kernel
from sandbox.core.vec import ZERO, Vec, dot, length, load, put, store, wide
from sandbox.forces.force import PULL, RATE

SPRING = np.dtype(
    [("a", "u4"), ("b", "u4"), ("rest", "f8"), ("per_stretch", "f8"), ("per_speed", "f8")]
)
# Records, not rows, as springs visit nodes out of order. `drop` is a substep's move from its pull.
NODE = np.dtype(
    [
        ("position", "f8", 3),
        ("lightness", "f8"),
        ("previous", "f8", 3),
        ("decay", "f8"),
        ("drop", "f8", 3),
    ]
)
Springs = Annotated[Array, Layout(SPRING, 1)]
Nodes = Annotated[Array, Layout(NODE, 1)]

_MOST_SLIDES = 4


class Pace(NamedTuple):
    substeps: int
    substep: float  # s
    radius: float  # m


class Workspace(NamedTuple):
    nodes: Nodes
    moves: Table32
    flags: Flags
    flagged: Indices


def workspace(nodes: int) -> Workspace:
    moves = scratch("moves", (6, TILE), np.float32)
    return Workspace(scratch("nodes", (nodes,), NODE), moves, *protocol.flag_space())


def prepare_springs(
    ends: Array, rest: Array, stiffness: Array, damping: Array, lightness: Array, pace: Pace
) -> Array:
    """Work out all of λ that does not change. `lightness` is each node's inverse mass."""
    springs, both = np.zeros(len(ends), SPRING), np.maximum(lightness[ends].sum(axis=1), 1e-300)
    elastic = stiffness * pace.substep**2
    springs["a"], springs["b"], springs["rest"] = ends[:, 0], ends[:, 1], rest
    springs["per_stretch"] = elastic / (1 + elastic * both)
    springs["per_speed"] = -np.expm1(-damping * both * pace.substep * pace.substeps) / both
    return springs


@kernel
def solve(
    position: Table64,
    velocity: Table64,
    lightness: Row64,
    field: Table64,
    springs: Springs,
    obstacles: Obstacles,
    pace: Pace,
    work: Workspace,
) -> None:
    """One step of `position` and `velocity`, each (3, n)."""
    h, nodes = pace.substep, work.nodes
    for i in range(len(nodes)):
        node, ahead, free = nodes[i], flight(field[RATE, i], h, np.float64), lightness[i] > 0.0
        put(node.position, load(position, 0, i))
        put(node.previous, load(position, 0, i) - load(velocity, 0, i) * h)
        put(node.drop, load(field, PULL, i) * (ahead.reach * h * free))
        node.lightness, node.decay = lightness[i], ahead.decay * free
    _damp(nodes, springs)
    for substep in range(pace.substeps):
        _predict(nodes)
        _pull_springs(nodes, springs)
        if len(obstacles):
            _collide(nodes, obstacles, pace, substep * h, work)
    for i in range(len(nodes)):
        store(position, 0, i, wide(nodes[i].position))
        store(velocity, 0, i, (wide(nodes[i].position) - wide(nodes[i].previous)) * (1.0 / h))


@inline
def _predict(nodes: Nodes) -> None:
    for node in nodes:
        position = wide(node.position)
        moved = (position - wide(node.previous)) * node.decay + wide(node.drop)
        put(node.previous, position)
        put(node.position, position + moved)


@inline
def _pull_springs(nodes: Nodes, springs: Springs) -> None:
    for spring in springs:
        a, b = nodes[spring.a], nodes[spring.b]
        at_a, at_b = wide(a.position), wide(b.position)
        pull = (at_b - at_a) * (
            spring.per_stretch * (1.0 - spring.rest / (length(at_b - at_a) + 1e-30))
        )
        put(a.position, at_a + pull * a.lightness)
        put(b.position, at_b - pull * b.lightness)


@inline
def _damp(nodes: Nodes, springs: Springs) -> None:
    """A node's velocity is its position less its previous one, so it is that which changes."""
    for spring in springs:
        a, b = nodes[spring.a], nodes[spring.b]
        line, before_a, before_b = (
            wide(b.position) - wide(a.position),
            wide(a.previous),
            wide(b.previous),
        )
        parting = dot(line - (before_b - before_a), line) / (dot(line, line) + 1e-60)
        impulse = line * (parting * spring.per_speed)
        put(a.previous, before_a - impulse * a.lightness)
        put(b.previous, before_b + impulse * b.lightness)


@inline
def _collide(nodes: Nodes, obstacles: Obstacles, pace: Pace, clock: float, work: Workspace) -> None:
    for first in range(0, len(nodes), TILE):
        size = min(TILE, len(nodes) - first)
        for k in range(size):
            node = nodes[unsigned(first + k)]
            store(work.moves, 0, k, wide(node.previous))
            store(work.moves, 3, k, wide(node.position) - wide(node.previous))
            work.flags[k] = 0
        probe = Probe(work.moves, 0, size, 1.0, ZERO, pace.radius, clock + pace.substep)
        for obstacle in obstacles:
            protocol.call_flag(obstacle.flag, obstacle, probe, work.flags, 1)
        for k in work.flagged[: protocol.list_flagged(work.flags, size, work.flagged)]:
            node = nodes[first + k]
            if node.lightness > 0.0:
                start, moved = wide(node.previous), wide(node.position) - wide(node.previous)
                start, moved = _slide(obstacles, start, moved, pace, clock)
                put(node.previous, start)
                put(node.position, start + moved)


@inline
def _slide(
    obstacles: Obstacles, start: Vec, moved: Vec, pace: Pace, clock: float
) -> tuple[Vec, Vec]:
    """Bend a node's move along whatever it meets. Returns its start, and the move."""
    carried = ZERO
    for _ in range(_MOST_SLIDES):
        impact, row = earliest(
            obstacles, Arc(start, moved, ZERO), clock, pace.substep, pace.radius, -1
        )
        if row < 0:
            return start, moved
        if impact.depth > 0.0:  # It began inside. Lifting it out must not fling it.
            start += impact.normal * impact.depth
            continue
        carried = wide(obstacles[row].velocity) * pace.substep
        relative = moved - carried
        inward = dot(relative, impact.normal)
        pressed = -inward * (1.0 - impact.share)
        slip = relative - impact.normal * inward
        slip *= max(1.0 - obstacles[row].friction * pressed / max(length(slip), 1e-300), 0.0)
        moved = carried + slip + impact.normal * (inward + pressed)
    return start, carried
