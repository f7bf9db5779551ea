"""The point of view."""

import math
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from sandbox.render.camera_matrices import CameraMatrices
from sandbox.scene.settings import Camera

# A scene's camera, or the 4×4 matrix projection × view.
AnyCamera = Camera | glm.mat4x4 | glm.dmat4x4 | ArrayLike

_STEEPEST = math.radians(89.9)


@dataclass(frozen=True)
class View:
    """An eye that orbits a target. Angles are in radians."""

    target: tuple[float, float, float]
    distance: float
    yaw: float
    pitch: float
    fov: float
    is_orthographic: bool = False  # What is as far off as the target then looks the same.
    lens_shift: float = 0.0  # Moves the picture's centre to the right, in half widths.

    @classmethod
    def of(cls, camera: Camera) -> Self:
        x, y, z = (eye - target for eye, target in zip(camera.position, camera.target, strict=True))
        pitch = math.atan2(y, math.hypot(x, z))
        orbit = math.hypot(x, y, z), math.atan2(x, z), pitch
        return cls(
            camera.target, *orbit, math.radians(camera.fov), camera.projection == "orthographic"
        )

    def axes(self) -> tuple[glm.dvec3, glm.dvec3, glm.dvec3]:
        """Right, up and forward."""
        right = glm.dvec3(math.cos(self.yaw), 0, -math.sin(self.yaw))
        level = math.cos(self.pitch)
        forward = -glm.dvec3(
            level * math.sin(self.yaw), math.sin(self.pitch), level * math.cos(self.yaw)
        )
        return right, glm.cross(right, forward), forward

    @property
    def eye(self) -> glm.dvec3:
        return glm.dvec3(self.target) - self.axes()[2] * self.distance

    @property
    def half_height(self) -> float:
        """Of the picture, at the target, m."""
        return self.distance * math.tan(self.fov / 2)

    def looking(self) -> glm.dmat4:
        return glm.lookAt(self.eye, glm.dvec3(self.target), self.axes()[1])

    def projection(self, aspect: float) -> glm.dmat4:
        """In both kinds, w at the target is its distance. In perspective there is no far plane."""
        if not self.is_orthographic:
            lens = glm.dmat4(glm.infinitePerspective(self.fov, aspect, self.distance / 200))
            lens[2, 0] = -self.lens_shift
            return lens
        half, reach = self.half_height, 50 * max(self.distance, self.half_height)
        lens = glm.dmat4(glm.ortho(-half * aspect, half * aspect, -half, half, -reach, reach))
        lens[3, 0] = self.lens_shift
        return glm.dmat4(self.distance) * lens

    def optics(self, size: tuple[float, float]) -> CameraMatrices:
        matrix = self.projection(size[0] / size[1]) * self.looking()
        return CameraMatrices.of(np.array(matrix.to_list()).T, tuple(self.eye))

    def toward(self, other: Self, share: float) -> Self:
        """Part of the way to another view."""
        own, theirs = (
            np.array([*v.target, v.distance, v.yaw, v.pitch, v.fov]) for v in (self, other)
        )
        way = theirs - own
        way[4] = math.remainder(way[4], math.tau)
        x, y, z, distance, yaw, pitch, fov = (own + way * share).tolist()
        return replace(self, target=(x, y, z), distance=distance, yaw=yaw, pitch=pitch, fov=fov)

    def orbited(self, across: float, down: float) -> Self:
        """Follow a drag, measured in heights of the picture."""
        pitch = min(max(self.pitch + down * math.pi, -_STEEPEST), _STEEPEST)
        return replace(self, yaw=self.yaw - across * math.pi, pitch=pitch)

    def panned(self, across: float, down: float) -> Self:
        """Follow a drag, so that the target stays under the pointer."""
        right, up, _ = self.axes()
        x, y, z = glm.dvec3(self.target) + (up * down - right * across) * 2 * self.half_height
        return replace(self, target=(x, y, z))

    def zoomed(self, notches: float) -> Self:
        return replace(self, distance=min(max(self.distance * 0.88**notches, 1e-6), 1e10))


def optics_of(camera: View | AnyCamera, size: tuple[int, int]) -> CameraMatrices:
    view = View.of(camera) if isinstance(camera, Camera) else camera
    return view.optics(size) if isinstance(view, View) else CameraMatrices.of(cast(ArrayLike, view))
