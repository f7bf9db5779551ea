"""The triangles of hills and of a skyline, from their settings. The ground is at y = 0."""

import math
from collections.abc import Iterator

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import grid_triangles
from sandbox.maths import noise
from sandbox.scene.surroundings import Hills, Skyline

# A vertex, as `surroundings.vert` reads it.
POSITION, NORMAL, SHADE, WINDOW_SCALE, WINDOW_LIGHT, GLOW = (
    slice(3),
    slice(3, 6),
    6,
    7,
    8,
    slice(9, 12),
)
_WIDTH = 12
_AROUND, _OUTWARD = 400, 18  # The hills' samples.
_ROWS = 3  # Of buildings.
_MOST_IN_A_ROW = 160
_DOWNTOWN = 0.42  # rad to each side of -Z
_STREET_LAMPS = (9.0, 5.0, 1.8), (9.0, 5.0, 1.8), (6.0, 6.5, 7.0), (10.0, 3.0, 0.6)
_BEACON = 9.0, 0.3, 0.2
# The four walls and the roof of a unit box that stands on the origin: a normal, and its corners.
_SIDES = np.array([(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 1, 0)], float)
_ACROSS = np.array([(1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 0, 1), (1, 0, 0)], float)
_CORNERS = (0, 0.5, 0) + 0.5 * np.stack(
    [_SIDES + a * _ACROSS + b * np.cross(_SIDES, _ACROSS) for b in (-1, 1) for a in (-1, 1)], axis=1
).reshape(-1, 3)
_TRIANGLES = (4 * np.arange(5)[:, None] + (0, 1, 2, 2, 1, 3)).reshape(-1, 3)


def hills_mesh(hills: Hills) -> tuple[Array, Array]:
    """Vertices, (n, 12), and triangles. They rise to twice their distance."""
    angle, out = np.meshgrid(np.linspace(0, math.tau, _AROUND + 1), np.linspace(0, 1, _OUTWARD))
    x, z = (1 + out) * np.cos(angle), (1 + out) * np.sin(angle)
    relief = noise.fractal(1.7 * x + 9, 1.7 * z + 9, 5, hills.seed, roughness=0.45)
    rise = ((relief - relief.min()) / np.ptp(relief)) ** 1.5 * np.sin(0.7 * np.pi * out)
    position = np.dstack([x, rise / rise.max(), z]) * (hills.distance, hills.height, hills.distance)
    normal = np.cross(np.gradient(position, axis=1), np.gradient(position, axis=0))
    vertices = np.zeros((*x.shape, _WIDTH))
    vertices[..., POSITION] = position
    vertices[..., NORMAL] = normal / np.linalg.norm(normal, axis=2, keepdims=True)
    vertices[..., SHADE] = 1.0
    return vertices.reshape(-1, _WIDTH), grid_triangles(_AROUND + 1, _OUTWARD)[:, ::-1]


def skyline_mesh(skyline: Skyline) -> tuple[Array, Array]:
    """Vertices, (n, 12), and triangles, with the nearest first."""
    random = np.random.default_rng(skyline.seed)
    boxes = list(_street_lamps(skyline, random))
    for row in range(_ROWS):
        radius = skyline.distance + (0.2 + 0.35 * row) * skyline.height
        count = min(math.ceil(math.tau * radius / (0.27 * skyline.height)), _MOST_IN_A_ROW)
        for heading in (np.arange(count) + random.uniform(-0.3, 0.3, count)) * math.tau / count:
            downtown = math.exp(-((math.remainder(heading, math.tau) / _DOWNTOWN) ** 2))
            if row == 0 or random.random() < 0.25 + 2 * downtown:
                tallest = 0.2 + (0.8 * (row + 0.5) / (_ROWS - 0.5)) * downtown
                boxes += _building(skyline.height, tallest, radius, heading, random)
    firsts = len(_CORNERS) * np.arange(len(boxes))[:, None, None]
    return np.concatenate(boxes), (firsts + _TRIANGLES).reshape(-1, 3)


def _building(
    unit: float, tallest: float, radius: float, heading: float, random: np.random.Generator
) -> Iterator[Array]:
    """Its boxes. A tall one steps in toward its top, and has a mast."""
    share, turn = tallest * random.uniform(0.3, 1), random.uniform(-0.6, 0.6) - heading
    width, depth = unit * random.uniform(0.13, 0.25, 2)
    look = random.uniform(0.5, 1.3), random.uniform(0.8, 1.35), random.uniform(0.5, 1.25) ** 2
    tiers, foot = [(1.0, 1.0)] if share < 0.4 else [(0.78, 1.0), (0.93, 0.72), (1.0, 0.45)], 0.0
    for top, narrowing in tiers[: random.integers(len(tiers)) + 1]:
        size = width * narrowing, top * share * unit - foot, depth * narrowing
        yield _box(_on_ring(radius, heading, foot), size, turn, look)
        foot += size[1]
    if share > 0.55:
        mast = 0.008 * unit, random.uniform(0.03, 0.14) * unit, 0.008 * unit
        yield _box(_on_ring(radius, heading, foot), mast, turn)
        tip = _on_ring(radius, heading, foot + mast[1])
        yield _box(tip, (0.012 * unit,) * 3, turn, glow=_BEACON)


def _street_lamps(skyline: Skyline, random: np.random.Generator) -> Iterator[Array]:
    side = 0.011 * skyline.height
    for heading in (np.arange(_MOST_IN_A_ROW) + random.random(_MOST_IN_A_ROW)) / _MOST_IN_A_ROW:
        foot = _on_ring(skyline.distance, heading * math.tau, 1.5 * side)
        glow = _STREET_LAMPS[random.integers(len(_STREET_LAMPS))]
        yield _box(foot, (1.4 * side, side, 1.4 * side), 0.0, glow=glow)


def _on_ring(radius: float, heading: float, height: float) -> tuple[float, float, float]:
    return radius * math.sin(heading), height, -radius * math.cos(heading)


def _box(
    foot: tuple[float, ...],
    size: tuple[float, ...],
    turn: float,
    look: tuple[float, float, float] = (1.0, 1.0, 0.0),
    glow: tuple[float, float, float] = (0.0, 0.0, 0.0),
) -> Array:
    """`look` is factors on its colour, on how close its windows are, and on their light."""
    cosine, sine = math.cos(turn), math.sin(turn)
    turned = np.array([(cosine, 0, -sine), (0, 1, 0), (sine, 0, cosine)])
    vertices = np.empty((len(_CORNERS), _WIDTH))
    vertices[:, POSITION] = _CORNERS * size @ turned + foot
    vertices[:, NORMAL] = _SIDES.repeat(4, axis=0) @ turned
    vertices[:, [SHADE, WINDOW_SCALE, WINDOW_LIGHT]], vertices[:, GLOW] = look, glow
    return vertices
