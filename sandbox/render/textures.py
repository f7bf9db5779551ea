"""Sprite textures: generated ones, and users' images made ready to filter.

Each is (side, side, 4), top row first, in linear light with premultiplied alpha. A puff holds the
X and Y of its normal in place of a colour.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from PIL import Image

from sandbox.compute.arrays import Array
from sandbox.maths import colors, noise
from sandbox.schema.assets import Asset

Source = str | Asset[Array]

PUFF_FRAMES = (2, 2)
FLAME_FRAMES = (8, 4)
_SIDE, _MAX_SIDE = 256, 2048


def stacked(sources: list[Source]) -> Array:
    """The layers of a texture array, as float16 at the size that the largest needs."""
    layers = [
        _GENERATORS[s]() if isinstance(s, str) else _premultiplied(s.content) for s in sources
    ]
    if not layers:
        return np.zeros((1, 1, 1, 4), np.float16)
    longest = max(max(layer.shape[:2]) for layer in layers)
    side = min(max(1 << (longest - 1).bit_length(), _SIDE), _MAX_SIDE)
    return np.stack([_resized(layer, side) for layer in layers]).astype(np.float16, order="C")


def _premultiplied(picture: Array) -> Array:
    alpha = picture[..., 3:] / np.float32(255)
    light = colors.BYTE_TO_LINEAR[picture[..., :3]]
    return np.concatenate([light * alpha, alpha], axis=-1)


def _resized(layer: Array, side: int) -> Array:
    # Enlarging by repeating pixels keeps pixel art crisp, and one frame out of the next.
    resampling = (
        Image.Resampling.NEAREST if max(layer.shape[:2]) < _SIDE else Image.Resampling.BILINEAR
    )
    channels = (Image.fromarray(layer[..., k].astype(np.float32)) for k in range(4))
    return np.stack(
        [np.asarray(channel.resize((side, side), resampling)) for channel in channels], -1
    )


def _grid(columns: int, rows: int) -> tuple[Array, Array]:
    """X to the right and Y upward, from -1 to 1."""
    return np.linspace(-1, 1, columns)[None, :], np.linspace(1, -1, rows)[:, None]


def _smoothstep(low: float, high: float, value: Array) -> Array:
    t = ((value - low) / (high - low)).clip(0, 1)
    smooth: Array = t * t * (3 - 2 * t)
    return smooth


def _white(alpha: Array) -> Array:
    return np.repeat(alpha[..., None], 4, axis=-1)


def _atlas(frames: list[Array], columns: int) -> Array:
    return np.vstack([np.hstack(frames[k : k + columns]) for k in range(0, len(frames), columns)])


@cache
def _ring() -> Array:
    radius = np.hypot(*_grid(_SIDE, _SIDE))
    return _white(_smoothstep(0.55, 0.9, radius) ** 3 * _smoothstep(0.98, 0.9, radius))


@cache
def _star() -> Array:
    x, y = map(abs, _grid(_SIDE, _SIDE))
    radius = np.hypot(x, y)
    rays = np.exp(-28 * np.minimum(x, y)) * (1 - radius).clip(0) ** 1.5
    return _white((rays + np.exp(-30 * radius**2)).clip(0, 1) * _smoothstep(1, 0.8, radius))


@cache
def _puff() -> Array:
    x, y = _grid(_SIDE // PUFF_FRAMES[0], _SIDE // PUFF_FRAMES[1])
    radius, frames = np.hypot(x, y), []
    for seed in range(PUFF_FRAMES[0] * PUFF_FRAMES[1]):
        lumps = noise.fractal(1.3 * x + 5.2, 1.3 * y + 7.7, 4, seed, roughness=0.55)
        thickness = 1 - radius**2 * 1.35 + 0.62 * lumps
        alpha = _smoothstep(-0.05, 1.15, thickness) * _smoothstep(1, 0.65, radius)
        # Fine detail in the normals would read as sandpaper.
        relief = 1 - radius**2 + 0.55 * noise.fractal(1.3 * x + 5.2, 1.3 * y + 7.7, 2, seed, 0.3)
        down, across = np.gradient(relief, 2 / x.size)
        scale = 1 / np.sqrt(across**2 + down**2 + 4)
        frames.append(np.stack([-across * scale, down * scale, alpha, alpha], axis=-1))
    return _atlas(frames, PUFF_FRAMES[0])


@cache
def _flame() -> Array:
    """A tongue that rises through its own turbulence, and is eaten away as it goes."""
    x, y = _grid(2 * _SIDE // FLAME_FRAMES[0], _SIDE // FLAME_FRAMES[1])
    height, frames = (y + 1) / 2, []
    for life in np.linspace(0, 1, FLAME_FRAMES[0] * FLAME_FRAMES[1]):
        sway = noise.fractal(1.2 * x + 3.1, 1.1 * y - 1.6 * life, 2, 1)
        bent = x + 0.55 * height * sway
        eaten = noise.fractal(2.6 * bent + 9.3, 1.2 * y - 2.2 * life, 3, 2)
        width = 0.72 * np.sqrt(height) * (1 - height) * 2 + 1e-3
        heat = 1 - (bent / width) ** 2 + (0.4 + 0.7 * height) * eaten - 0.55 * life
        frame = _smoothstep(0.0, 0.35, heat) * (0.45 + 0.55 * _smoothstep(0.3, 1.2, heat))
        frames.append(
            _white(
                frame * _smoothstep(0, 0.35, height) * _smoothstep(1, 0.85, np.maximum(abs(x), y))
            )
        )
    return _atlas(frames, FLAME_FRAMES[0])


_GENERATORS: dict[str, Callable[[], Array]] = {
    "ring": _ring,
    "star": _star,
    "puff": _puff,
    "flame": _flame,
}


def tiling_noise(side: int = 128) -> Array:
    """(side, side) bytes around 128, with detail at every scale, that repeat without a seam."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)) * side
    spectrum = np.fft.rfft2(np.random.default_rng(0).normal(size=(side, side)))
    pattern = np.fft.irfft2(spectrum * (frequency > 2) / np.maximum(frequency, 1) ** 1.2)
    pixels: Array = (128 + 32 * pattern / pattern.std()).clip(0, 255).astype(np.uint8)
    return pixels
