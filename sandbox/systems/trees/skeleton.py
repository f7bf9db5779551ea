"""Growing trees, after Reeves and Blau: each branch is a particle's path, and sheds more particles.

A generation of all the trees flies at once. Every value is drawn about the species' own.
"""

from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.scatter import scattered
from sandbox.schema.values import bounds
from sandbox.systems.trees.trees import SEGMENTS, Trees

UP = np.array([0.0, 1.0, 0.0])
_GOLDEN_ANGLE = 2.399963  # rad between one shoot and the next, around their parent
_SUNK = 0.03  # Of a trunk, so that its foot is hidden on a slope.
_TIP = 0.12  # A branch's radius at its tip, as a share of that at its base.
_SHOOT_LENGTH, _SHOOT_ANGLE, _FIRST_SHOOT = 0.5, 0.85, 0.25  # Past the boughs: share, rad, share.
_LAST_TIP = 0.8  # The share of the time of growth at which all tips are in place.


class Generation(NamedTuple):
    """b branches of s segments, tree after tree."""

    nodes: Array  # (b, s + 1): their numbers
    points: Array  # (b, s + 1, 3), m from the root
    radius: Array  # (b, s + 1), m
    flown: Array  # (b, s + 1), m from the root along the wood, by which it has sprouted
    length: Array  # (b,), m
    tree: Array  # (b,)


class Launch(NamedTuple):
    """b particles at their birth."""

    parent: Array  # (b,): the node at the end of the segment that each leaves, or -1
    position: Array  # (b, 3)
    direction: Array  # (b, 3)
    radius: Array  # (b,)
    flown: Array  # (b,)
    length: Array  # (b,)
    tree: Array  # (b,)


class Skeleton(NamedTuple):
    """n nodes in b branches, each after its parent. The first branches are the trunks."""

    parent: Array  # (n,), or -1
    branch: Array  # (n,)
    step: Array  # (n, 3), m from its parent, at rest
    bend_share: Array  # (n,): the share of its branch's bend that comes before its segment
    reached: Array  # (n,): the share of the time of growth at which it appears
    plots: Array  # (trees, 3), m from the body's position
    tree: Array  # (b,)
    chord: Array  # (3, b), m from base to tip
    sail: Array  # (3, b), m from the root: where it feels the wind
    length: Array  # (b,), m
    generations: list[Generation]


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)[..., None]
    return scaled


def across(directions: Array) -> tuple[Array, Array]:
    """Two unit vectors at right angles to each of (..., 3), and to each other."""
    first = unit(np.cross(directions, (0.31, 0.02, 0.95)))
    return first, np.cross(directions, first)


def grown(trees: Trees, random: np.random.Generator) -> Skeleton:
    count, (low, high) = trees.count, bounds(trees.height)
    plots = scattered(count, trees.size, 0.4 * trees.spread * high, random)
    height = low + (high - low) * random.random(count)
    lean = (random.random((count, 3)) - 0.5) * 0.3 * trees.gnarl
    radius = height * trees.thickness / 2 * _about_one(random, count, 0.2)
    foot, none = np.outer(-_SUNK * height, UP), np.zeros(count)
    launches = [
        Launch(np.full(count, -1), foot, unit(UP + lean), radius, none, height, np.arange(count))
    ]
    generations = [_fly(launches[0], 0, 0, trees, random)]
    for depth, shoots in enumerate(trees.generations, 1):
        last = generations[-1]
        launches.append(_shed(last, shoots, depth == 1, trees, random))
        generations.append(_fly(launches[-1], depth, last.nodes[-1, -1] + 1, trees, random))
    return _joined(launches, generations, plots)


def _about_one(random: np.random.Generator, shape: int | tuple[int, ...], by: float) -> Array:
    return 1 + by * (2 * random.random(shape) - 1)


def _fly(
    launch: Launch, depth: int, first_node: int, trees: Trees, random: np.random.Generator
) -> Generation:
    count, segments = len(launch.length), SEGMENTS[depth]
    pull = UP * (trees.lift if depth else 2.0) / segments
    wander = trees.gnarl * (1.4 if depth else 0.7)
    points, direction = [launch.position], launch.direction
    for _ in range(segments):
        points.append(points[-1] + direction * (launch.length[:, None] / segments))
        direction = unit(direction + pull + (random.random((count, 3)) - 0.5) * wander)
    along = np.linspace(0, 1, segments + 1)
    taper = 1 - (1 - _TIP) * along
    taper[0] *= 1.0 if depth else 1.4  # A trunk flares at its foot.
    return Generation(
        first_node + np.arange(count * (segments + 1)).reshape(count, -1),
        np.stack(points, axis=1),
        np.outer(launch.radius, taper),
        launch.flown[:, None] + np.outer(launch.length, along),
        launch.length,
        launch.tree,
    )


def _shed(
    parents: Generation, shoots: int, is_trunk: bool, trees: Trees, random: np.random.Generator
) -> Launch:
    """So many particles from along each branch."""
    count, segments = parents.nodes.shape[0], parents.nodes.shape[1] - 1
    shape, own = (count, shoots), np.arange(count)[:, None]
    rank = (np.arange(shoots) + random.random(shape)) / shoots
    if is_trunk:
        first = np.minimum(trees.bare * _about_one(random, (count, 1), 0.25), 0.95)
        is_round = trees.crown == "round"
        outline = np.sin(np.pi * (0.27 + 0.62 * rank)) if is_round else 1 - 0.92 * rank
        reach = trees.spread * outline * _about_one(random, (count, 1), 0.2)
        angle = np.radians(trees.angle) * (1.2 - 0.7 * rank if is_round else 1.1 - 0.35 * rank)
    else:
        first, reach = np.array(_FIRST_SHOOT), _SHOOT_LENGTH * (1 - 0.45 * rank)
        angle = np.full(shape, _SHOOT_ANGLE)
    reach, angle = reach * _about_one(random, shape, 0.25), angle * _about_one(random, shape, 0.15)

    place = (first + (0.995 - first) * rank) * segments
    start, share = place.astype(int), place % 1
    a, b = parents.points[own, start], parents.points[own, start + 1]
    around = (np.arange(shoots) + 100 * random.random((count, 1))) * _GOLDEN_ANGLE
    around += random.random(shape)
    side, other = across(axis := unit(b - a))
    outward = side * np.cos(around)[..., None] + other * np.sin(around)[..., None]
    direction = axis * np.cos(angle)[..., None] + outward * np.sin(angle)[..., None]
    if not is_trunk:  # Shoots spread into level sprays, toward the light.
        direction = unit(direction - 0.5 * UP * (direction - axis)[..., 1:2])
    length = parents.length[:, None] * reach
    room = parents.radius[own, start + 1]
    radius = np.minimum(0.8 * room, parents.radius[:, :1] * reach * (0.9 if is_trunk else 1.1))
    return Launch(
        parents.nodes[own, start + 1].ravel(),
        (a + (b - a) * share[..., None]).reshape(-1, 3),
        direction.reshape(-1, 3),
        radius.ravel(),
        parents.flown[own, start + 1].ravel(),
        length.ravel(),
        parents.tree.repeat(shoots),
    )


def _joined(launches: list[Launch], generations: list[Generation], plots: Array) -> Skeleton:
    parents, shares, sizes = [], [], []
    for launch, each in zip(launches, generations, strict=True):
        count, segments = len(each.nodes), each.nodes.shape[1] - 1
        parents.append(np.column_stack([launch.parent, each.nodes[:, :-1]]).ravel())
        # Each segment has the slope that an even arc has at its middle.
        shares.append(np.tile([0, 0.5, *[1] * (segments - 1)], count) / segments)
        sizes.append(np.full(count, segments + 1))
    parent, size = np.concatenate(parents), np.concatenate(sizes)
    points = np.concatenate([each.points.reshape(-1, 3) for each in generations])
    flown = np.concatenate([each.flown.ravel() for each in generations])
    tips = size.cumsum() - 1
    chord = points[tips] - points[tips - size + 1]
    return Skeleton(
        parent,
        np.arange(len(size)).repeat(size),
        points - points[parent] * (parent >= 0)[:, None],
        np.concatenate(shares),
        flown * (_LAST_TIP / flown.max()),
        plots,
        np.concatenate([each.tree for each in generations]),
        chord.T.copy(),
        (points[tips] - chord / 3).T.copy(),
        np.concatenate([each.length for each in generations]),
        generations,
    )
