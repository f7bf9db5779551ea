"""What a `Surface` is made of. Colours are linear RGB, as `colors.linear` gives them."""

from dataclasses import dataclass
from typing import Literal, get_args

from sandbox.compute.arrays import Array
from sandbox.schema.materials import Pbr, Windows

RGB = tuple[float, float, float]
WHITE: RGB = (1.0, 1.0, 1.0)
GREY: RGB = (0.5, 0.5, 0.5)

Pattern = Literal["plain", "gingham", "stripes", "checks", "segments"]
PATTERNS = get_args(Pattern)


@dataclass(frozen=True, eq=False)
class Matte:
    """One colour with no highlight unless it has a `pbr`, like stone."""

    color: RGB = GREY
    mottle: float = 0.0  # How patchy and bumpy it is, from 0 to 1.
    pbr: Pbr | None = None
    windows: Windows | None = None


@dataclass(frozen=True, eq=False)
class Fabric:
    """A pattern or an image that moves with the vertices."""

    color: RGB = GREY
    second_color: RGB = WHITE
    pattern: Pattern = "plain"
    repeats: float = 8.0  # How many "segments" go around the Y axis.
    image: Array | None = None  # (rows, columns, 4) bytes of sRGB, in place of the pattern
    # (n, 3): texture coordinates, in repeats of the pattern or in image sizes from its top left.
    # By default, the vertices when they are first drawn.
    coordinates: Array | None = None
    shine: float = 0.0  # From 0, matt, to 1, glossy.
    translucency: float = 0.0  # The share of sunlight that shows through from behind.
    tint: RGB = WHITE  # A factor on the image.
    # Where the image has less alpha there is a hole. With 0 there is none, and `color` shows there.
    cutoff: float = 0.0
    is_tiled: bool = False  # Whether the image repeats beyond its edges.
    pbr: Pbr | None = None  # In place of `shine`.


@dataclass(frozen=True, eq=False)
class VertexColors:
    """A colour for each vertex, which may change in every frame."""

    colors: Array  # (n, 3)
    shine: float = 0.0
    translucency: float = 0.0
    pbr: Pbr | None = None


Material = Matte | Fabric | VertexColors
