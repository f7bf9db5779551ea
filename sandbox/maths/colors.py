"""Colours are written in sRGB, as people know them, and mixed as linear light."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from sandbox.compute.arrays import Array


@lru_cache(maxsize=1024)
def srgb(color: str) -> tuple[float, float, float]:
    """Red, green and blue from 0 to 1, for a hex code or a CSS name. Raises ValueError."""
    red, green, blue, *alpha = ImageColor.getrgb(color)
    if alpha or max(red, green, blue) > 255:
        raise ValueError(color)
    return red / 255, green / 255, blue / 255


def to_hex(channels: ArrayLike) -> str:
    return "#" + bytes(np.rint(np.multiply(channels, 255)).astype(np.uint8)).hex()


def to_linear(channels: ArrayLike) -> Array:
    encoded = np.asarray(channels, np.float64)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_bytes(light: Array) -> Array:
    """sRGB from 0 to 255, for linear light."""
    light = light.clip(0, 1)
    encoded = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    rounded: Array = np.rint(255 * encoded).astype(np.uint8)
    return rounded


def to_byte(light: float) -> int:
    """As `to_bytes`, for one channel from 0 to 1, and many times as fast."""
    encoded = light * 12.92 if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055
    return round(255 * float(encoded))


BYTE_TO_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)


def unpacked(packed: Array) -> Array:
    """Bytes of red, green and blue, (n, 3), from numbers 0xRRGGBB, (n,)."""
    channels: Array = packed.astype(int)[:, None] >> [16, 8, 0] & 255
    return channels


@lru_cache(maxsize=1024)
def linear(color: str, intensity: float = 1.0) -> tuple[float, float, float]:
    red, green, blue = (to_linear(srgb(color)) * intensity).tolist()
    return red, green, blue


def packed(color: str) -> int:
    """As a pool of particles has it: 0xRRGGBB."""
    return int(to_hex(srgb(color))[1:], 16)
