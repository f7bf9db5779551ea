"""The point of view."""

import math
from dataclasses import dataclass, replace
from typing import Self

from pyglm import glm

from sandbox.scene.settings import Camera

_STEEPEST = math.radians(89.9)


@dataclass(frozen=True)
class View:
    """An eye that orbits a target. Angles are in radians."""

    target: tuple[float, float, float]
    distance: float
    yaw: float
    pitch: float
    fov: float
    lens_shift: float = 0.0  # Moves the picture's centre to the right, in half widths.

    @classmethod
    def of(cls, camera: Camera) -> Self:
        x, y, z = (eye - target for eye, target in zip(camera.position, camera.target, strict=True))
        pitch = math.atan2(y, math.hypot(x, z))
        return cls(
            camera.target, math.hypot(x, y, z), math.atan2(x, z), pitch, math.radians(camera.fov)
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
    def near(self) -> float:
        return self.distance / 200

    def view_projection(self, aspect: float) -> glm.dmat4:
        lens = glm.dmat4(glm.infinitePerspective(self.fov, aspect, self.near))
        lens[2, 0] = -self.lens_shift
        return lens * glm.lookAt(self.eye, glm.dvec3(self.target), self.axes()[1])

    def orbited(self, across: float, down: float) -> Self:
        """Follow a drag, measured in heights of the picture."""
        pitch = min(max(self.pitch + down * math.pi, -_STEEPEST), _STEEPEST)
        return replace(self, yaw=self.yaw - across * math.pi, pitch=pitch)

    def panned(self, across: float, down: float) -> Self:
        """Follow a drag, so that the target stays under the pointer."""
        right, up, _ = self.axes()
        height = 2 * self.distance * math.tan(self.fov / 2)
        x, y, z = glm.dvec3(self.target) + (up * down - right * across) * height
        return replace(self, target=(x, y, z))

    def zoomed(self, notches: float) -> Self:
        return replace(self, distance=min(max(self.distance * 0.88**notches, 1e-6), 1e10))
