"""Particles' looks as textures, which vertex shaders read by a particle's style and age.

A style is three rows: colour and opacity over life; colour by speed and size over life; settings.
"""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from sandbox.appearance.curves import SAMPLES, curves_of, sampled
from sandbox.appearance.drawing import (
    Ball,
    Bird,
    Drawing,
    Liquid,
    MeshParticle,
    Picture,
    Quad,
    Ribbon,
    Sand,
    Sprite,
    Strand,
    Streak,
    alignment_of,
)
from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.maths.vec import UP, Vec, unit
from sandbox.render import textures
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.mesh_textures import picture_of
from sandbox.schema.values import bounds

_SHAPES = {"soft": 0, "disc": 1, "square": 2}
_ALIGNMENTS = {
    "camera": 0,
    "flat": 1,
    "upright": 2,
    "normal": 3,
    "decal": 3,
    "velocity": 4,
    "tumble": 5,
}
_IMAGE, _NORMAL_MAP = 3, 4
_OVER_LIFE, _AT_RANDOM = -1.0, 0.0  # In place of frames a second.


class Styles(ResourceOwner):
    """A style's number is the index of its look in what `use` was given."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self.shade = np.zeros((1, SAMPLES), np.float32)  # How much sun each style stops, over life.
        self.is_plain: list[bool] = []  # Whether the cheaper sprite program can draw each style.
        self._looks: Sequence[Look] | None = None
        self._layers: list[textures.Source] | None = None
        self._table: moderngl.Texture | None = None
        self._images: moderngl.TextureArray | None = None

    def use(self, looks: Sequence[Look]) -> None:
        if looks != self._looks:
            self._looks = looks
            self._upload(looks or [Look()])
        for texture, sampler in ((self._table, "styles"), (self._images, "images")):
            assert texture is not None
            texture.use(UNITS[sampler])

    def _upload(self, looks: Sequence[Look]) -> None:
        layers = list(dict.fromkeys(filter(None, (_image_of(look.draw) for look in looks))))
        if layers != self._layers:
            self._layers, pixels = layers, textures.stacked(layers)
            self.discard(self._images)
            size = (pixels.shape[2], pixels.shape[1], len(pixels))
            self._images = self.own(self.context.texture_array(size, 4, pixels, dtype="f2"))
            self._images.build_mipmaps(max_level=6)
            self._images.filter = moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR
        rows = np.concatenate([_rows(look, layers) for look in looks]).astype(np.float32)
        self.discard(self._table)
        self._table = self.own(self.context.texture((SAMPLES, len(rows)), 4, rows, dtype="f4"))
        self.is_plain = list(map(_is_plain, looks))
        lit = np.array([[look.lit] for look in looks])
        self.shade = np.ascontiguousarray(rows[0::3, :, 3] * rows[1::3, :, 3] ** 2 * lit)


def _is_plain(look: Look) -> bool:
    drawing = look.draw
    is_soft = isinstance(drawing, Sprite) and drawing.shape == "soft" and not drawing.erode
    return (is_soft or isinstance(drawing, Streak)) and not (look.lit or look.shadows)


def is_opaque(look: Look) -> bool:
    fades = look.opacity_over_life or look.twinkle or bounds(look.opacity)[0] < 1
    return look.blend == "alpha" and not fades


def _image_of(drawing: Drawing) -> textures.Source | None:
    match drawing:
        case Sprite(shape=shape) if shape not in _SHAPES:
            return shape
        case Picture(file=image):
            return image
        case Ribbon():
            return drawing.image
        case MeshParticle(file=model) if model:
            return picture_of(model)
    return None


def _rows(look: Look, layers: list[textures.Source]) -> Array:
    rows = np.zeros((3, SAMPLES, 4))
    top_speed = max(look.color_by_speed[-1][0], 1e-9) if look.color_by_speed else 1.0
    rows[0], rows[1, :, 3] = curves_of(look)
    rows[1, :, :3] = sampled(look.color_by_speed, top_speed, 3) * look.intensity
    image = _image_of(look.draw)
    shape, amount, frames = _drawing_settings(look.draw)
    axis = unit(Vec(*look.draw.axis)) if isinstance(look.draw, Quad) else UP
    rows[2, :6] = [
        list(map(math.radians, bounds(look.angle) + bounds(look.spin))),
        (look.twinkle, look.twinkle_rate, look.twinkle_after, 1 / top_speed),
        (
            shape,
            layers.index(image) if image else 0,
            amount,
            (look.blend == "add") + 2 * look.lit,
        ),
        frames,
        (*_material_settings(look.draw), look.shadows, 1 / max(rows[0, :, 3].max(), 1e-9)),
        (*axis, _ALIGNMENTS[alignment_of(look.draw)]),
    ]
    return rows


def _material_settings(drawing: Drawing) -> tuple[float, float]:
    match drawing:
        case Liquid(foam=amount) | Sand(glitter=amount) | Quad(erode=amount):
            return amount, 0.0
        case Ribbon(taper=taper, linger=linger):
            return 1 - taper, linger
    return 0.0, 0.0


def _drawing_settings(drawing: Drawing) -> tuple[int, float, tuple[float, float, float, float]]:
    """The shape, the drawing's one number, and its frames: columns, rows, rate and aspect."""
    single = (1, 1, _AT_RANDOM, 1.0)
    match drawing:
        case Sprite(shape="puff"):
            return _NORMAL_MAP, 0.0, (*textures.PUFF_FRAMES, _AT_RANDOM, 1.0)
        case Sprite(shape="flame"):
            return _IMAGE, 0.0, (*textures.FLAME_FRAMES, _OVER_LIFE, 1.0)
        case Sprite(shape=shape):
            return _SHAPES.get(shape, _IMAGE), 0.0, single
        case Picture(file=file, frames=(columns, rows), fps=fps):
            height, width, _ = file.content.shape
            rate = _OVER_LIFE if fps is None else fps
            return _IMAGE, 0.0, (columns, rows, rate, width * rows / (height * columns))
        case (
            Streak(exposure=amount)
            | Ribbon(seconds=amount)
            | Strand(seconds=amount)
            | Ball(shine=amount)
            | MeshParticle(shine=amount)
            | Bird(beats=amount)
            | Liquid(clarity=amount)
            | Sand(grain=amount)
        ):
            return 0, amount, single
    raise AssertionError(drawing)
