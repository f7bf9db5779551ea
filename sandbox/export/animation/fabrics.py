"""A fabric as a texture and UVs. A pattern, which `fabric.frag` works out in 3D, is baked."""

import io
import math
from functools import lru_cache

import numpy as np
from PIL import Image

from sandbox.appearance.materials import RGB, WHITE, Fabric, Pattern
from sandbox.compute.arrays import Array
from sandbox.export.animation.parts import Finish, Texture
from sandbox.maths import colors

_MOST_REPEATS = 64  # In one texture. With more, it is tiled.
_SIDE = 1024  # pixels, about
# The axes along U and V of a face that looks along X, Y or Z, and then that axis.
_PLANES = np.array([(2, 1, 0), (0, 2, 1), (0, 1, 2)])


def png_of(pixels: Array) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=3)
    return file.getvalue()


@lru_cache(maxsize=256)
def finish_of(fabric: Fabric) -> Finish:
    finish = Finish(fabric.color).shaded(fabric.shine, fabric.pbr)
    if fabric.image is not None:
        return finish._replace(color=fabric.tint, texture=_picture(fabric, fabric.image))
    if fabric.pattern == "plain":
        return finish
    texture = _baked(fabric.pattern, _span(fabric), fabric.color, fabric.second_color)
    return finish._replace(color=WHITE, texture=texture)


def uv_of(fabric: Fabric, faces: Array) -> Array | None:
    """(m, 3, 2). A sheet's longer side spans the unit square, so any other texture fits it too."""
    if fabric.coordinates is None:
        return None
    corners: Array = fabric.coordinates[faces]
    if fabric.image is not None:
        return corners[..., :2]
    if fabric.pattern == "segments":
        return _around(corners, fabric)
    facing = abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    axes = _PLANES[facing.argmax(axis=1)]
    if fabric.pattern == "stripes":  # They follow X alone.
        axes[:, 0] = 0
    uvw = np.take_along_axis(corners, axes[:, None], axis=2)
    uvw[axes[:, 1] == 1, :, 1] *= -1  # V runs down.
    if fabric.pattern == "checks":  # They swap with each band of the third axis.
        uvw[..., 0] += _bands(uvw[..., 2].mean(axis=1, keepdims=True)) / 2
    uv: Array = uvw[..., :2] / _span(fabric) + 0.5
    return uv


def _around(corners: Array, fabric: Fabric) -> Array:
    """U goes round the Y axis, and no face is cut by its seam."""
    x, y, z = np.moveaxis(corners, -1, 0)
    middle = np.arctan2(z.mean(axis=1), x.mean(axis=1))[:, None]
    aside = (np.arctan2(z, x) - middle + np.pi) % (2 * np.pi) - np.pi
    aside[np.hypot(x, z) < 1e-9] = 0  # At a pole.
    turns = (middle + aside) / (2 * np.pi) * round(fabric.repeats)
    uv: Array = np.stack([turns, -y], axis=-1) / _span(fabric) + 0.5
    return uv


def _span(fabric: Fabric) -> int:
    """The repeats across the texture."""
    return min(max(math.ceil(fabric.repeats), 1), _MOST_REPEATS)


def _bands(turns: Array) -> Array:
    bands: Array = abs(turns % 1 - 0.5) < 0.25
    return bands.astype(int)


@lru_cache(maxsize=64)
def _baked(pattern: Pattern, span: int, first: RGB, second: RGB) -> Texture:
    side = 4 * span * (_SIDE // (4 * span))  # Each edge of a band falls between two pixels.
    across = _bands(((np.arange(side) + 0.5) / side - 0.5) * span)
    down, shares = across[:, None], [0.0, 1.0]
    if pattern == "gingham":
        which, shares = across + down, [0.0, 0.2, 0.8]
    else:
        which = across ^ down if pattern == "checks" else across + 0 * down
    swatches = colors.to_bytes(first + np.outer(shares, np.subtract(second, first)))
    return Texture(png_of(swatches[which]), is_tiled=True)


def _picture(fabric: Fabric, pixels: Array) -> Texture:
    if not fabric.cutoff:  # The fabric's own colour shows where the picture is clear.
        backing = Image.new("RGB", pixels.shape[1::-1], tuple(map(colors.to_byte, fabric.color)))
        backing.paste(picture := Image.fromarray(pixels), mask=picture)
        pixels = np.asarray(backing)
    return Texture(png_of(pixels), fabric.is_tiled, fabric.cutoff)
