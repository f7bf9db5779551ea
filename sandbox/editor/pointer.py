"""The pointer, as tools see it: a screen position, and what lies under it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.compute.buffers import Buffers
from sandbox.editor.actors import emitters_of, soft_bodies
from sandbox.editor.gas_picking import picks_on_ray
from sandbox.editor.particle_samples import Cone, in_cone
from sandbox.editor.piece_picking import PiecePick, piece_on_ray
from sandbox.maths.vec import Vec, unit
from sandbox.scene.view import View
from sandbox.world import World


class Viewport:
    """Converts between world space and the screen, in UI points from the top left."""

    def __init__(self, view: View, size: tuple[float, float]) -> None:
        self.view, self.size = view, np.array(size)
        self.eye, self.axes = np.array(view.eye), np.array(view.axes())
        self.focal = size[1] / 2 / math.tan(view.fov / 2)
        self._centre = self.size / 2 * (1 + view.lens_shift, 1)

    def project(self, points: ArrayLike) -> tuple[Array, Array]:
        """Screen positions, (n, 2), and depths, (n,). Points behind the eye land far off screen."""
        local = (np.reshape(points, (-1, 3)) - self.eye) @ self.axes.T
        depth = local[:, 2]
        divisor = np.broadcast_to(self._scale_distance(depth), depth.shape)[:, None]
        screen_points = local[:, :2] * (1, -1) * self.focal / np.maximum(divisor, 1e-9)
        return np.where(divisor > 0, screen_points + self._centre, 1e9), depth

    def unproject(self, screen_points: ArrayLike, depth: float) -> Array:
        offsets = (np.asarray(screen_points) - self._centre) * (1, -1) / self.focal
        points: Array = (
            self.eye + offsets @ self.axes[:2] * self._scale_distance(depth) + self.axes[2] * depth
        )
        return points

    def cone(self, at: Array, radius: float) -> Cone:
        """It holds all that is seen within `radius` of a screen point."""
        start = self.unproject(at, 0.0)
        direction = unit(Vec.of(self.unproject(at, self.view.distance) - start))
        if self.view.is_orthographic:
            return Cone(Vec.of(start), direction, radius * self.view.distance / self.focal, 0.0)
        return Cone(Vec.of(start), direction, 0.0, radius / self.focal)

    def _scale_distance(self, depth: Array | float) -> Array | float:
        """The perspective divisor at a depth."""
        return self.view.distance if self.view.is_orthographic else depth


class Pick(NamedTuple):
    name: str  # Of an emitter, a body or a gas.
    number: int  # A particle's id, a node, or 0 in a gas.
    position: Array  # (3,), m


@dataclass
class Pointer:
    viewport: Viewport
    at: Array
    before: Array  # `at` in the previous frame
    elapsed: float  # s since then
    depth_at: Callable[[float, float], float]  # `Pipeline.depth_at`

    @cached_property
    def surface_depth(self) -> float:
        return self.depth_at(*self.at / self.viewport.size)

    @property
    def in_air(self) -> Vec:
        """The point under the pointer at the camera target's depth, or on a nearer surface."""
        return Vec.of(
            self.viewport.unproject(
                self.at, min(0.99 * self.surface_depth, self.viewport.view.distance)
            )
        )

    @property
    def is_on_surface(self) -> bool:
        return self.surface_depth < 2 * self.viewport.view.distance

    @property
    def on_surface(self) -> Vec:
        """The point on the surface under the pointer, or `in_air` if that is far away."""
        return (
            Vec.of(self.viewport.unproject(self.at, 0.995 * self.surface_depth))
            if self.is_on_surface
            else self.in_air
        )

    def node(self, world: World, within: float = 18, may_wait: bool = True) -> Pick | None:
        """Unless it `may_wait` for a read-back, it passes over bodies that are on the GPU."""
        places = {
            name: body.state.position.T
            for name, body in soft_bodies(world).items()
            if body.is_running and (may_wait or body.placement.device == "cpu")
        }
        return self.nearest(places, within)

    def piece(self, world: World) -> PiecePick | None:
        start, direction, _, _ = self.viewport.cone(self.at, 0.0)
        return piece_on_ray(world, np.array(start), np.array(direction))

    def gas(self, world: World) -> Pick | None:
        start, direction, _, _ = self.viewport.cone(self.at, 0.0)
        forward = self.viewport.axes[2]
        reach = self.surface_depth / (forward @ direction)
        picks = picks_on_ray(world.scene, np.array(start), np.array(direction), reach, forward)
        found = min(picks, key=lambda pick: pick.distance, default=None)
        return found and Pick(found.name, 0, found.position)

    def within_gas(self, world: World, point: Vec) -> Vec:
        """Air has no surface to aim at. So a point that would miss a gas is moved into it."""
        if not (world.scene.gases and (pick := self.gas(world))):
            return point
        gas = world.scene.gases[pick.name]
        is_inside = ((gas.bounds[0] <= point) & (gas.bounds[1] >= point)).all()
        return point if is_inside and 1 not in gas.resolution else Vec.of(pick.position)

    def held(self, world: World, within: float, may_wait: bool = True) -> Pick | PiecePick | None:
        """A piece, unless a node is near the pointer and in front of it."""
        node, piece = self.node(world, within, may_wait), self.piece(world)
        if node and piece:
            behind = np.linalg.norm(node.position - self.viewport.unproject(self.at, 0.0))
            return node if behind < 0.97 * piece.distance else piece
        return node or piece

    def particle(self, world: World, within: float = 9) -> Pick | None:
        places, ids = {}, {}
        for name, actor in emitters_of(world).items():
            if isinstance(pool := actor.storage, Buffers):
                places[name], ids[name] = pool["position"].T.copy(), pool["id"][0]
            else:
                near = in_cone(pool, self.viewport.cone(self.at, within))
                places[name], ids[name] = near["position"], near["id"]
        pick = self.nearest(places, within)
        return pick and pick._replace(number=int(ids[pick.name][pick.number]))

    def nearest(self, groups: dict[str, Array], within: float) -> Pick | None:
        found = []
        for name, points in groups.items():
            screen_points, depth = self.viewport.project(points)
            distance = np.linalg.norm(screen_points - self.at, axis=1)
            # Prefer the front one of several under the pointer.
            score = np.where(
                distance < within,
                distance / within + 12 * depth / self.viewport.view.distance,
                np.inf,
            )
            if len(score) and score[best := int(score.argmin())] < np.inf:
                found.append((score[best], Pick(name, best, points[best])))
        return min(found, key=lambda pair: pair[0])[1] if found else None
