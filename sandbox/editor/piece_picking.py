"""Which rigid piece a ray meets."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.editor.actors import rigid_bodies
from sandbox.maths import quaternions
from sandbox.maths.bounds import FURTHEST
from sandbox.systems.rigid.queries import bodies_near
from sandbox.world import World


class PiecePick(NamedTuple):
    name: str
    number: int
    position: Array  # (3,), m: a point within it, on the ray
    anchor: Array  # The same, in the frame of its principal axes.
    distance: float  # m along the ray to its box
    top: Array  # (3,), m: above its centre, and level with its highest point


def piece_on_ray(world: World, start: Array, direction: Array) -> PiecePick | None:
    return min(_nearest_of_each(world, start, direction), key=lambda p: p.distance, default=None)


def _nearest_of_each(world: World, start: Array, direction: Array) -> Iterator[PiecePick]:
    """Pieces are taken for their own boxes."""
    for actor in bodies_near(rigid_bodies(world).values(), start, start + direction * FURTHEST):
        name, solids, form = actor.name, actor.state.solids, actor.settings.shape.form
        inverse = quaternions.inverse(solids["orientation"])
        origin = quaternions.rotated(inverse, start - solids["position"])
        way = quaternions.rotated(inverse, direction)
        corners = np.array([form.core.vertices.min(0), form.core.vertices.max(0)])
        corners += np.array([[-1], [1]]) * form.radius
        crossings = (corners[:, None] - origin) / np.where(way == 0, 1e-30, way)
        enters, leaves = crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
        is_hit = (enters > 0) & (enters < leaves)
        if actor.state.gone is not None:
            is_hit &= ~actor.state.gone
        if is_hit.any():
            k = int(np.where(is_hit, enters, np.inf).argmin())
            middle = (enters[k] + leaves[k]) / 2
            anchor = origin[k] + way[k] * middle
            up = quaternions.rotated(inverse[k], np.array([0.0, 1.0, 0.0]))
            top = solids["position"][k] + (0, (form.core.vertices @ up).max() + form.radius, 0)
            yield PiecePick(name, k, start + direction * middle, anchor, float(enters[k]), top)
