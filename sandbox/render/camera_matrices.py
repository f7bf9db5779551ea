"""What the passes need to know of a camera, all of it read from the camera's one matrix."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError

_EXPECTED = "camera: expected a Camera, or the 4×4 matrix projection × view"


class CameraMatrices(NamedTuple):
    """A point's view depth is its distance from the eye along `forward`."""

    matrix: Array  # (4, 4), to clip space. In perspective, w is the view depth.
    eye: Array  # (3,), m
    axes: Array  # (3, 3): right, up and forward
    is_orthographic: bool

    @classmethod
    def of(cls, view_projection: ArrayLike, eye: ArrayLike | None = None) -> Self:
        """An orthographic camera has no eye. Unless one is given, it is put on the near plane."""
        matrix = _checked(view_projection)
        is_orthographic = not matrix[3, :3].any()
        if not is_orthographic:
            matrix = matrix / np.linalg.norm(matrix[3, :3])
        forward = _unit(matrix[2 if is_orthographic else 3, :3])
        right, up = (_unit(row - forward * (row @ forward)) for row in matrix[:2, :3])
        if eye is None:
            planes = np.array([*matrix[:2], matrix[3] + matrix[2] * is_orthographic])
            eye = np.linalg.solve(planes[:, :3], -planes[:, 3])
        matrices = cls(
            matrix, np.asarray(eye, float), np.array([right, up, forward]), is_orthographic
        )
        if not (is_orthographic or matrices.near > 0 > matrices.depth_terms[1]):
            raise SandboxError(f"{_EXPECTED}, with OpenGL's depth from near to far. {_TRANSPOSED}")
        return matrices

    @property
    def depth_terms(self) -> tuple[float, float, float, float]:
        """At view depth z, the depth buffer holds (a z + b) / (c z + d), from 0 to 1."""
        slope, at_eye = self.matrix[:, :3] @ self.axes[2], self.matrix @ (*self.eye, 1)
        a, b = (slope[2] + slope[3]) / 2, (at_eye[2] + at_eye[3]) / 2
        return (a, b, 0.0, at_eye[3]) if self.is_orthographic else (a, b, 1.0, 0.0)

    @property
    def near(self) -> float:
        """The view depth of the near plane, m."""
        return self.linear_depth(0.0)

    @property
    def is_mirrored(self) -> bool:
        """As when Y runs down the screen. Triangles then wind the other way."""
        return bool(np.linalg.det(self.axes) > 0)

    def mirrored_in(self, height: float) -> Self:
        """The camera that sees each thing where this one sees its image in a level mirror."""
        mirror = np.diag([1.0, -1.0, 1.0, 1.0])
        mirror[1, 3] = 2 * height
        eye, axes = (mirror @ (*self.eye, 1))[:3], self.axes @ mirror[:3, :3]
        return self._replace(matrix=self.matrix @ mirror, eye=eye, axes=axes)

    def linear_depth(self, depth: float) -> float:
        a, b, c, d = self.depth_terms
        return float((d * depth - b) / (a - c * depth))

    def focal(self, height: int) -> float:
        """The pixels that a metre covers where w is 1, in a picture of this height."""
        return float(self.matrix[1, :3] @ self.axes[1]) * height / 2

    @property
    def lens_shift(self) -> Array:
        """How far to the right and up the picture's centre is, in half sides."""
        x, y, _, w = self.matrix @ (*self.eye + self.axes[2], 1)
        shift: Array = np.array([x, y]) / w
        return shift


_TRANSPOSED = "If it was made to multiply row vectors, pass its transpose."


def _checked(view_projection: ArrayLike) -> Array:
    try:
        matrix = np.array(view_projection, float)
    except (TypeError, ValueError):
        raise SandboxError(f"{_EXPECTED}, got {view_projection!r}") from None
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or not np.linalg.det(matrix):
        raise SandboxError(f"{_EXPECTED}, which is finite and has an inverse")
    # Every projection measures depth along the direction that it divides by.
    sideways = np.linalg.norm(np.cross(_unit(matrix[2, :3]), _unit(matrix[3, :3])))
    if sideways > 1e-3 or not (matrix[3, :3].any() or matrix[3, 3] > 0):
        raise SandboxError(f"{_EXPECTED}, but this is not one. {_TRANSPOSED}")
    return matrix


def _unit(vector: Array) -> Array:
    scaled: Array = vector / (np.linalg.norm(vector) or 1.0)
    return scaled
