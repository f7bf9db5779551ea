"""One frame of an animation, in terms that any format can write. Metres, Y up, linear colours."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sandbox.appearance.drawing import Drawing
from sandbox.appearance.materials import RGB, WHITE
from sandbox.appearance.volumes import Volume
from sandbox.compute.arrays import Array
from sandbox.schema.materials import Pbr


class Timeline(NamedTuple):
    """Frame n is at n / `fps` seconds."""

    fps: float
    length: int  # frames

    def seconds(self, frames: Array) -> Array:
        return frames / self.fps


class Texture(NamedTuple):
    png: bytes
    is_tiled: bool = False
    cutoff: float = 0.0  # Where it has less alpha there is a hole.


class Finish(NamedTuple):
    """A material. Its colour multiplies the texture and any colours of vertices."""

    color: RGB = WHITE
    texture: Texture | None = None
    roughness: float = 1.0
    metal: float = 0.0
    emission: RGB = (0.0, 0.0, 0.0)
    is_lit: bool = True
    is_blended: bool = False

    def shaded(self, shine: float, pbr: Pbr | None = None, tints: Array | None = None) -> Self:
        """As a render item says. What has many `tints`, (n, 3), glows in their mean."""
        if pbr is None:
            return self._replace(roughness=1 - 0.85 * shine)
        color = self.color if tints is None or not len(tints) else tints.mean(axis=0)
        red, green, blue = np.multiply(color, pbr.glow).tolist()
        return self._replace(roughness=pbr.roughness, metal=pbr.metal, emission=(red, green, blue))


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    vertices: Array  # (n, 3)
    faces: Array  # (m, 3)
    finish: Finish
    normals: Array | None = None  # (n, 3)
    uv: Array | None = None  # (m, 3, 2), at each corner, from the texture's top left
    colors: Array | None = None  # (n, 3), or (n, 4) with opacity
    ids: Array | None = None  # Of the particles that its vertices belong to.

    def __len__(self) -> int:
        return len(self.faces)


@dataclass(frozen=True, eq=False)
class Pieces:
    """One mesh in n poses."""

    shape: TriangleMesh
    position: Array  # (n, 3)
    orientation: Array  # (n, 4): unit quaternions, as x, y, z, w
    colors: Array  # (n, 3)

    def __len__(self) -> int:
        return len(self.position)


@dataclass(frozen=True, eq=False)
class Particles:
    ids: Array  # (n,)
    position: Array  # (n, 3)
    velocity: Array  # (n, 3), m/s
    colors: Array  # (n, 3). Above 1 they glow.
    opacity: Array  # (n,)
    widths: Array  # (n,): diameters
    drawing: Drawing
    finish: Finish
    is_additive: bool = False
    shape: TriangleMesh | None = None  # For those drawn as a solid. Its longest side is 1.
    orientation: Array | None = None  # (n, 4), of that shape

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, eq=False)
class Wires:
    """Round polylines: ropes, springs and blades of grass."""

    points: Array  # (n, k, 3)
    widths: Array  # (n, k): diameters
    colors: Array  # (n, k, 3)
    finish: Finish

    def __len__(self) -> int:
        return len(self.points)


Part = TriangleMesh | Pieces | Particles | Wires


class PartKey(NamedTuple):
    """What a part is known by from frame to frame."""

    name: str  # The scene's name for the object.
    role: str  # Which of that object's kinds of part it is.
    number: int = 0  # Among those.
    is_main: bool = True  # It is the object's first.

    @property
    def title(self) -> str:
        return self.name if self.is_main else f"{self.name} {self.role}"


class Camera(NamedTuple):
    """It looks along its own -Z, with its Y up."""

    position: Array  # (3,)
    orientation: Array  # (4,)
    fov: float  # rad, from the bottom of the picture to its top
    distance: float  # To what it looks at.
    is_orthographic: bool

    @property
    def half_height(self) -> float:
        return self.distance * float(np.tan(self.fov / 2))

    @property
    def clipping(self) -> tuple[float, float]:
        """The near and far planes."""
        return self.distance / 200, self.distance * 500


class Frame(NamedTuple):
    """It refers to live state, so is valid only until the next."""

    parts: dict[PartKey, Part]  # None is empty.
    camera: Camera
    gases: dict[str, Volume]


def are_equal(a: Array | None, b: Array | None) -> bool:
    if a is None or b is None:
        return a is b
    return a is b or bool(np.array_equal(a, b))
