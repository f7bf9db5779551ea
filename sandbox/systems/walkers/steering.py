"""How walkers keep clear of each other.

They turn from collisions that they foresee, by the power law of Karamouzas, Skinner and Guy: a
pair's energy is k exp(-τ / τ₀) / τ², where τ is the time until they would touch.
"""

import math
from typing import NamedTuple

from sandbox.compute.arrays import IndexTable, Row64, Table64
from sandbox.compute.jit import inline, kernel
from sandbox.maths.vec import ZERO, Vec, dot, length, load, store

_STRENGTH = 1.5  # k, m²
_HARDEST = 3.0  # m/s², from one pair
_BERTH = 1.03  # Times their radii: how far apart they mean to pass.
_KEEP_RIGHT = 0.3  # Of their radii: a bias that settles on which side two will pass.
_IN_LINE = 0.45  # Of their radii: how far to one side a leader may be.
_SAME_WAY = 0.3  # The least cosine between the ways of a follower and its leader.


class Throng(NamedTuple):
    """All the n walkers of a world."""

    position: Table64  # (3, n), m
    velocity: Table64  # (3, n), m/s
    way: Table64  # (3, n): a unit vector, or zero for one that has arrived
    radius: Row64  # m
    foresight: Row64  # τ₀, s


@inline
def repulsion(offset: Vec, closing: Vec, reach: float, foresight: float) -> Vec:
    """Minus the energy's gradient, m/s², for one that nears another at `offset` by `closing`."""
    a, b = dot(closing, closing), dot(offset, closing)
    discriminant = b * b - a * (dot(offset, offset) - reach * reach)
    if b <= 1e-9 or discriminant <= 1e-18:
        return ZERO
    root = math.sqrt(discriminant)
    time = max((b - root) / a, 1e-6)
    slope = _STRENGTH * math.exp(-time / foresight) / time**2 * (2.0 / time + 1.0 / foresight)
    return (closing + (offset * a - closing * b) * (1.0 / root)) * (-slope / a)


@kernel
def anticipate(throng: Throng, pairs: IndexTable, step: float, pull: Table64, gap: Row64) -> None:
    """Add to each one's `pull`, m/s², and lower its `gap` to that from the one it follows, m."""
    position, velocity, way, radius, foresight = throng
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        offset, reach = load(position, 0, j) - load(position, 0, i), radius[i] + radius[j]
        if abs(offset.y) > 2.0 * reach:  # They are on different floors.
            continue
        offset, closing = Vec(offset.x, 0.0, offset.z), load(velocity, 0, i) - load(velocity, 0, j)
        distance, speed = length(offset), length(closing)
        aim = offset + Vec(closing.z, 0.0, -closing.x) * (_KEEP_RIGHT * reach / (speed + 1e-30))
        berth = min(_BERTH * reach, 0.98 * length(aim))
        push = repulsion(aim, closing, berth, (foresight[i] + foresight[j]) / 2.0)
        # Never more than stops them in a step, or a queue would tremble.
        push = push * min(min(_HARDEST, 0.25 * speed / step) / (length(push) + 1e-30), 1.0)
        store(pull, 0, i, load(pull, 0, i) + push)
        store(pull, 0, j, load(pull, 0, j) - push)

        own, other = load(way, 0, i), load(way, 0, j)
        if dot(own, other) > _SAME_WAY:
            # Both agree on who is in front, so two never wait for each other.
            is_behind = dot(offset, own + other) > 0.0
            follower, ahead = (i, dot(offset, own)) if is_behind else (j, -dot(offset, other))
            if ahead > 0.0 and distance * distance - ahead * ahead < (_IN_LINE * reach) ** 2:
                gap[follower] = min(gap[follower], max(distance - reach, 0.0))


@kernel
def separate(radius: Row64, pairs: IndexTable, position: Table64) -> float:
    """Move each pair that overlaps apart. Returns the worst overlap, as a share of their radii."""
    worst = 0.0
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        offset, reach = load(position, 0, j) - load(position, 0, i), radius[i] + radius[j]
        level = Vec(offset.x + 1e-9, 0.0, offset.z)
        overlap = reach - length(level)
        if overlap > 0.0 and abs(offset.y) <= 2.0 * reach:
            shift = level * (0.5 * overlap / (length(level) + 1e-30))
            store(position, 0, i, load(position, 0, i) - shift)
            store(position, 0, j, load(position, 0, j) + shift)
            worst = max(worst, overlap / reach)
    return worst
