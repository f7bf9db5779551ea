"""The mesh of trees: a tube around each branch, and leaves on the youngest wood."""

from typing import NamedTuple

import numpy as np

from sandbox.appearance.skinned import Skin
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import grid_triangles
from sandbox.maths import colors
from sandbox.systems.trees.skeleton import UP, Generation, Skeleton, across, unit
from sandbox.systems.trees.trees import Trees

_SIDES = (10, 5, 3, 3)  # Of the tube of a trunk, a bough, a branch and a twig.
_BLADE = np.array([[0, 0], [0.42, 0.5], [1, 0], [0.42, -0.5]])  # Shares of its length and width.
_BLADE_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])
_CLUSTER = np.array([4.5, 2.8, 4.5])  # Widths of a leaf: the box about its twig that it lies in.
_TRANSLUCENCY = 0.4
_TIERS = 10  # Of a crown, at each of which its width is measured.
_DEPTH = 1.9  # The optical depth from a crown's surface to its heart.


class _Crowns(NamedTuple):
    """The volumes that the trees' youngest wood fills, in metres from their roots."""

    low: Array  # (trees,)
    height: Array  # (trees,)
    centre: Array  # (trees, 3), at the height of the root
    radius: Array  # (trees, tiers)

    def shading(self, tree: Array, points: Array) -> tuple[Array, Array]:
        """The share of the sky's light at (n, 3) points, and the way out of the crown from there.

        As in Reeves and Blau's model, light falls off exponentially with the depth in a crown.
        """
        level = (points[:, 1] - self.low[tree]) / self.height[tree]
        within = level.clip(0, 1)
        radius = self.radius[tree, (within * (_TIERS - 1)).round().astype(int)]
        outward = (points - self.centre[tree]) / radius[:, None]
        outward[:, 1] = within**3
        exposure = np.sqrt(np.einsum("ni,ni->n", outward, outward)) + (0.6 - 4 * level).clip(0, 0.7)
        return np.exp(-_DEPTH * (1 - exposure.clip(0, 1))) * (0.7 + 0.3 * within), outward


def skin_of(trees: Trees, skeleton: Skeleton, random: np.random.Generator) -> Skin:
    crowns, generations = _crowns_of(skeleton.generations[-1], trees.count), skeleton.generations
    bark = np.outer(0.8 + 0.4 * random.random(trees.count), colors.linear(trees.color))
    parts = [_tubes(*each, bark, crowns) for each in zip(generations, _SIDES, strict=False)]
    parts.append(_leaves(trees, generations, crowns, random))
    firsts = np.cumsum([0, *(len(part.bone) for part in parts)])
    parts = [p._replace(triangles=p.triangles + k) for p, k in zip(parts, firsts, strict=False)]
    columns = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Skin(*(each.astype(f"{each.dtype.kind}4") for each in columns))


def _crowns_of(youngest: Generation, count: int) -> _Crowns:
    points = youngest.points.reshape(count, -1, 3)
    low, height = points[..., 1].min(axis=1), np.ptp(points[..., 1], axis=1) + 1e-9
    centre = points.mean(axis=1) * (1 - UP)
    tier = ((points[..., 1] - low[:, None]) / height[:, None] * (_TIERS - 1)).round().astype(int)
    tier = (tier + _TIERS * np.arange(count)[:, None]).ravel()
    squares = ((points - centre[:, None])[..., ::2] ** 2).sum(axis=-1).ravel()
    sums, counts = (np.bincount(tier, each, count * _TIERS) for each in (squares, None))
    radius = 1.3 * np.sqrt(sums / counts.clip(1)).reshape(count, _TIERS)
    return _Crowns(low, height, centre, np.maximum(radius, 0.02 * height[:, None]))


def _tubes(branches: Generation, sides: int, bark: Array, crowns: _Crowns) -> Skin:
    """A ring on each node, which both its segments share."""
    (count, rings), points = branches.nodes.shape, branches.points
    tangent = unit(np.gradient(points, axis=1))
    side = across(tangent[:, :1])[0]  # One for the whole branch, so that it does not twist.
    side = unit(side - tangent * (side * tangent).sum(axis=-1, keepdims=True))
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    normal = side[:, :, None] * np.cos(angle) + np.cross(tangent, side)[:, :, None] * np.sin(angle)
    ring, column = np.divmod(grid_triangles(sides + 1, rings), sides + 1)
    triangles = ring * sides + column % sides + rings * sides * np.arange(count)[:, None, None]
    openness, _ = crowns.shading(branches.tree.repeat(rings), points.reshape(-1, 3))
    return Skin(
        (normal * branches.radius[..., None, None]).reshape(-1, 3),
        normal.reshape(-1, 3),
        bark[branches.tree.repeat(rings * sides)],
        openness.repeat(sides),
        np.zeros(count * rings * sides),
        branches.nodes.repeat(sides),
        triangles.reshape(-1, 3),
    )


def _leaves(
    trees: Trees, generations: list[Generation], crowns: _Crowns, random: np.random.Generator
) -> Skin:
    count, tree = trees.count * trees.leaves, np.arange(trees.count).repeat(trees.leaves)
    bone, end, shoot = _leaf_sites(trees, generations, random)
    back = -shoot * random.random((count, 1))
    back += (random.random((count, 3)) - 0.5) * _CLUSTER * trees.leaf_size[1]
    openness, outward = crowns.shading(tree, end + back)
    facing = unit(0.6 * outward + 0.6 * UP + 1.3 * (random.random((count, 3)) - 0.5))
    along = unit(unit(shoot) - 0.25 * UP + 2.2 * (random.random((count, 3)) - 0.5))
    side = unit(np.cross(facing, along))
    size = np.multiply.outer(0.7 + 0.6 * random.random(count), trees.leaf_size)
    offset = _BLADE @ (np.stack([along, side], axis=1) * size[..., None]) + back[:, None]

    own = trees.leaf_color
    first, last = np.array(
        [colors.linear(c) for c in ((own, own) if isinstance(own, str) else own)]
    )
    hue = 0.75 * random.random(trees.count)[tree] + 0.25 * random.random(count)
    color = (first + np.outer(hue, last - first)) * (0.65 + 0.6 * random.random((count, 1)))
    # Part of a leaf's normal is its crown's, so that the whole has a light side and a dark one.
    each = unit(facing + 0.45 * outward), color, openness, np.full(count, _TRANSLUCENCY), bone
    normal, color, openness, translucency, bone = (a.repeat(len(_BLADE), axis=0) for a in each)
    triangles = (_BLADE_TRIANGLES + len(_BLADE) * np.arange(count)[:, None, None]).reshape(-1, 3)
    return Skin(offset.reshape(-1, 3), normal, color, openness, translucency, bone, triangles)


def _leaf_sites(
    trees: Trees, generations: list[Generation], random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """For each leaf, the node at the end of its segment, where that is, and the segment's vector.

    They are on the last generation and the tips of the others, and more are on long segments.
    """
    parts = []
    for each in generations:
        first = 1 if each is generations[-1] else -1
        shoots = np.diff(each.points, axis=1, prepend=0)
        own = np.dstack([each.nodes, each.points, shoots])[:, first:]
        parts.append(own.reshape(trees.count, -1, 7))
    sites = np.concatenate(parts, axis=1)
    lengths = np.linalg.norm(sites[..., 4:], axis=-1) ** 0.5
    running = (lengths / lengths.sum(axis=1, keepdims=True)).cumsum()
    wanted = (np.arange(trees.count * trees.leaves) + random.random()) / max(trees.leaves, 1)
    chosen = sites.reshape(-1, 7)[np.searchsorted(running[:-1], wanted)]
    return chosen[:, 0].astype(int), chosen[:, 1:4], chosen[:, 4:]
