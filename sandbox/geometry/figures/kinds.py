"""The keys of each kind of figure. An emitter's shapes and a force's take them alike."""

import math
from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np
from PIL import Image
from pydantic import model_validator

from sandbox.compute.arrays import Array
from sandbox.compute.particles import WHITE
from sandbox.errors import InvalidValueError
from sandbox.geometry import outlines
from sandbox.geometry.figures import places
from sandbox.geometry.figures.lettering import FontFile, coverage_of
from sandbox.geometry.figures.places import Figure
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.models import MeshFile
from sandbox.maths.vec import Vec
from sandbox.schema.assets import Asset, PictureFile
from sandbox.schema.declarations import NOT_NEGATIVE, REQUIRED, Kind, Kinds, declare, param
from sandbox.schema.values import Number, Text, Vector

_MOST_PIXELS = 2**20  # A larger image is scaled down.
_FAINTEST = 0.05  # Less light or dark than this is a JPEG's noise.
_USUAL_TEXT = "Hello"
_KEPT = 16  # figures. Each edit of a shape asks for its own again.


@declare
class BaseFigure(Kind, ABC):
    """What has a figure. It is made at validation, which so finds all that can be wrong."""

    @property
    @abstractmethod
    def figure(self) -> Figure: ...

    @property
    @abstractmethod
    def cell(self) -> Vec:
        """The sides of one of the figure's cells, m."""

    def outline(self) -> Array:
        return outlines.box(self.figure.extent * self.cell)

    @property
    def _may_fail(self) -> bool:
        return True

    @model_validator(mode="after")
    def _has_a_figure(self) -> Self:
        if self._may_fail:
            _ = self.figure
        return self


@declare
class Flat(BaseFigure):
    """A figure that stands in XY, and is read from +Z."""

    size: Vector = param(
        (4.0, 4.0, 0.0),
        "The width and height that it fits in, keeping its proportions, and its depth",
        unit="m",
        limits=NOT_NEGATIVE,
        slider=(0, 20),
    )

    @property
    def cell(self) -> Vec:
        width, height, _ = self.figure.extent.tolist()
        side = min(self.size[0] / width, self.size[1] / height)
        return Vec(side, side, self.size[2])


@declare
class OfText(Flat):
    type = "text"
    text: Text = param(_USUAL_TEXT, "Its lines are centred")
    font: FontFile | None = param(None, "A TrueType or OpenType file; absent means Roboto Bold")

    @cached_property
    def figure(self) -> Figure:
        return _of_text(self.text, self.font)

    @property
    def _may_fail(self) -> bool:
        # A default is made at import, which must not wait for it to be set.
        return self.font is not None or self.text != _USUAL_TEXT


@declare
class OfImage(Flat):
    type = "image"
    file: PictureFile = param(REQUIRED, "The image")
    mask: Literal["alpha", "light", "dark"] = param(
        "alpha", "Particles go where it is opaque, or where it is also light, or dark"
    )

    @cached_property
    def figure(self) -> Figure:
        return _of_image(self.file, self.mask)


@declare
class TextFigure(OfText):
    """The ink of some text, which stands in XY and is read from +Z."""


@declare
class ImageFigure(OfImage):
    """Part of an image, which stands in XY and is seen from +Z."""


@declare
class MeshFigure(BaseFigure):
    """The faces of a model, evenly by area."""

    type = "mesh"
    file: MeshFile = param(REQUIRED, "The model")
    scale: Number = param(
        1.0, "Of the file's unit", unit="m", limits=NOT_NEGATIVE, slider=(0.01, 10)
    )

    @property
    def figure(self) -> Figure:
        return self._sampled[0]

    @property
    def cell(self) -> Vec:
        side = self._sampled[1] * self.scale
        return Vec(side, side, side)

    @cached_property
    def _sampled(self) -> tuple[Figure, float]:
        return _of_model(self.file)


FIGURES = Kinds(TextFigure, ImageFigure, MeshFigure)


@lru_cache(_KEPT)
def _of_text(text: str, font: Asset[bytes] | None) -> Figure:
    coverage = coverage_of(text, font)
    return places.of_pixels(coverage, np.broadcast_to(WHITE, coverage.shape))


@lru_cache(_KEPT)
def _of_image(file: Asset[Array], mask: str) -> Figure:
    image = Image.fromarray(file.content)
    factor = math.ceil(math.sqrt(image.width * image.height / _MOST_PIXELS))
    pixels = np.asarray(image.reduce(factor)).astype(np.int32)
    density = pixels[..., 3] / 255
    if mask != "alpha":
        # By the strongest or the weakest channel, so that a pure colour is both light and dark.
        rgb = pixels[..., :3]
        share = (rgb.max(axis=2) if mask == "light" else 255 - rgb.min(axis=2)) / 255
        density *= share * (share >= _FAINTEST)
    if not density.any():
        if mask == "alpha" or not pixels[..., 3].any():
            raise InvalidValueError(("file",), f"all of {file.path.name} is transparent")
        raise InvalidValueError(("mask",), f"no part of {file.path.name} is {mask}")
    return places.of_pixels(density, pixels[..., 0] << 16 | pixels[..., 1] << 8 | pixels[..., 2])


@lru_cache(_KEPT)
def _of_model(file: Asset[Mesh]) -> tuple[Figure, float]:
    if not file.content.area_vectors().any():
        raise InvalidValueError(("file",), f"the faces of {file.path.name} have no area")
    return places.of_surface(file.content)
