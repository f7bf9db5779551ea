"""Colliders as walls. A walker meets them as a sphere, a little above the ground."""

from sandbox.colliders.broad_phase import ColliderTable, box_of, next_near
from sandbox.colliders.protocol import MISS, Arc, Impact
from sandbox.colliders.resolver import impact_with
from sandbox.compute.arrays import Flags, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.maths.vec import UP, ZERO, Vec, dot, length, load, store, unit

_CENTRE = 1.6  # Radii above the ground, so it steps over whatever is lower than 0.6 of one.
_LEAST_SLOPE = 0.1  # The sine of it. Anything flatter is a floor or a ceiling.
_MOST_SLIDES = 4
_CLEAR = 1e-4  # The share of a move by which a slide veers off its wall, so as not to graze it.


@inline
def _first_wall(
    colliders: ColliderTable, counts: Flags, arc: Arc, clock: float, radius: float, but: int
) -> tuple[Impact, int]:
    """The first impact, made level, with any row that `counts` but one, and that row or -1."""
    first, found, box = MISS, -1, box_of(arc, radius)
    row = next_near(colliders, box, -1)
    while row < len(colliders.rows):
        if counts[row] and row != but:
            share, normal, depth = impact_with(colliders.rows[row], arc, clock, 0.0, radius)
            level = Vec(normal.x, 0.0, normal.z)
            is_earlier = share < first.share or depth > first.depth
            if share <= 1.0 and is_earlier and length(level) > _LEAST_SLOPE:
                first, found = Impact(share, unit(level), depth), row
        row = next_near(colliders, box, row)
    return first, found


@kernel
def mark_walls(
    colliders: ColliderTable, counts: Flags, radius: float, points: Table64, is_wall: Flags
) -> None:
    """Whether a walker at each of `points`, (3, n), would overlap a row that `counts`."""
    for i in range(len(is_wall)):
        here = Arc(load(points, 0, i) + UP * (_CENTRE * radius), ZERO, ZERO)
        is_wall[i] = _first_wall(colliders, counts, here, 0.0, radius, -1)[1] >= 0


@kernel
def slide(
    colliders: ColliderTable,
    counts: Flags,
    clock: float,
    radius: float,
    first: int,
    count: int,
    start: Table64,
    end: Table64,
) -> None:
    """Sweep `count` walkers from `start` toward `end`, along any walls. Both get the result."""
    for i in range(first, first + count):
        lift, but = UP * (_CENTRE * radius), -1
        here, move = load(start, 0, i), load(end, 0, i) - load(start, 0, i)
        for _ in range(_MOST_SLIDES):
            arc = Arc(here + lift, move, ZERO)
            (share, normal, depth), row = _first_wall(colliders, counts, arc, clock, radius, but)
            if row < 0:
                here = here + move
                break
            here, move = here + move * share, move * (1.0 - share)
            if depth > 0.0:  # A wall has come onto it. Its way out may not cross another.
                move = move + normal * max(depth - dot(move, normal), 0.0)
                if but >= 0:
                    here = here + normal * depth
                    break
                but = row
            else:
                move = move + normal * (_CLEAR * length(move) - dot(move, normal))
        store(start, 0, i, here)
        store(end, 0, i, here)
