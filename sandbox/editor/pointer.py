"""The pointer, as tools see it: a place on the screen, and what lies under it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec
from sandbox.scene.view import View
from sandbox.world import World, instant_of


class Lens:
    """Between the scene and the screen, which is in the overlay's points from the top left."""

    def __init__(self, view: View, size: tuple[float, float]) -> None:
        self.view, self.size = view, np.array(size)
        self.eye, self.axes = np.array(view.eye), np.array(view.axes())
        self.focal = size[1] / 2 / math.tan(view.fov / 2)
        self._centre = self.size / 2 * (1 + view.lens_shift, 1)

    def project(self, points: ArrayLike) -> tuple[Array, Array]:
        """Places, (n, 2), and how far ahead each is, (n,). Those behind the eye are far off."""
        local = (np.reshape(points, (-1, 3)) - self.eye) @ self.axes.T
        ahead = local[:, 2]
        away = np.broadcast_to(self._away(ahead), ahead.shape)[:, None]
        places = local[:, :2] * (1, -1) * self.focal / np.maximum(away, 1e-9)
        return np.where(away > 0, places + self._centre, 1e9), ahead

    def unproject(self, places: ArrayLike, ahead: float) -> Array:
        offsets = (np.asarray(places) - self._centre) * (1, -1) / self.focal
        points: Array = (
            self.eye + offsets @ self.axes[:2] * self._away(ahead) + self.axes[2] * ahead
        )
        return points

    def _away(self, ahead: Array | float) -> Array | float:
        """The distance that sets the scale of what is `ahead`."""
        return self.view.distance if self.view.is_orthographic else ahead


class Pick(NamedTuple):
    name: str  # Of an emitter or a body.
    number: int  # A particle's id, or a node.
    position: Array  # (3,), m


@dataclass
class Pointer:
    lens: Lens
    at: Array
    before: Array  # Where it was a frame ago.
    elapsed: float  # s since then
    depth_at: Callable[[float, float], float]  # The pipeline's.

    @cached_property
    def _solid(self) -> float:
        return self.depth_at(*self.at / self.lens.size)

    @property
    def in_air(self) -> Vec:
        """As far off as what the camera aims at, or on a solid that is nearer."""
        return Vec.of(
            self.lens.unproject(self.at, min(0.99 * self._solid, self.lens.view.distance))
        )

    @property
    def on_solid(self) -> Vec:
        """On what it points at, unless that is far away."""
        is_near = self._solid < 2 * self.lens.view.distance
        return Vec.of(self.lens.unproject(self.at, 0.995 * self._solid)) if is_near else self.in_air

    def node(self, world: World, within: float = 18) -> Pick | None:
        bodies = instant_of(world).bodies
        return self._nearest(
            {n: b.state.position.T for n, b in bodies.items() if b.is_running}, within
        )

    def particle(self, world: World, within: float = 9) -> Pick | None:
        pick = self._nearest({name: each.position for name, each in world.emitters.items()}, within)
        return pick and pick._replace(number=int(world.emitters[pick.name].id[pick.number]))

    def _nearest(self, groups: dict[str, Array], within: float) -> Pick | None:
        found = []
        for name, points in groups.items():
            places, ahead = self.lens.project(points)
            off = np.linalg.norm(places - self.at, axis=1)
            # Of several under the pointer, the one in front is meant.
            score = np.where(
                off < within, off / within + 12 * ahead / self.lens.view.distance, np.inf
            )
            if len(score) and score[best := int(score.argmin())] < np.inf:
                found.append((score[best], Pick(name, best, points[best])))
        return min(found, key=lambda pair: pair[0])[1] if found else None
