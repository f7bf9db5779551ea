"""Outlines of simple shapes, centred on the origin. Each is an array of segments, (n, 2, 3)."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array

NONE = np.zeros((0, 2, 3))


def box(size: ArrayLike) -> Array:
    corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
    edges = [pair for pair in itertools.combinations(corners, 2) if sum(pair[0] != pair[1]) == 1]
    segments: Array = np.array(edges) * size
    return segments


def circle(radius: float) -> Array:
    """In XZ."""
    angle = np.linspace(0, 2 * np.pi, 97)
    points = radius * np.stack([np.cos(angle), 0 * angle, np.sin(angle)], axis=1)
    return np.stack([points[:-1], points[1:]], axis=1)


def sphere(radius: float) -> Array:
    return np.concatenate([np.roll(circle(radius), axis, 2) for axis in range(3)])


def rounded_box(size: ArrayLike, radius: float) -> Array:
    """Its sections through the middle: a sphere's circles, with their quarters drawn apart."""
    rings = []
    for axis in range(3):
        arcs = np.roll(circle(1.0), axis, 2)
        quarters = np.sign(arcs.mean(axis=1, keepdims=True)) * size / 2
        points = (radius * arcs + quarters).reshape(-1, 3)
        rings.append(np.stack([points, np.roll(points, -1, 0)], axis=1))
    segments = np.concatenate(rings)
    kept: Array = segments[
        ~np.isclose(segments[:, 0], segments[:, 1], 0, 1e-9 * radius).all(axis=1)
    ]
    return kept


def cone(radius: float, height: float) -> Array:
    """With its tip at the origin, opening along +Y."""
    mouth = circle(radius) + np.array([0, height, 0])
    return np.concatenate([mouth, mouth[::24] * [[0], [1]]])


def arrows(starts: Array, vectors: Array, toward_eye: ArrayLike) -> Array:
    """From `starts` along `vectors`, each (n, 3), with heads that face the camera."""
    tips, side = starts + vectors, 0.1 * np.cross(vectors, np.asarray(toward_eye))
    tails = (starts, tips - 0.22 * vectors + side, tips - 0.22 * vectors - side)
    return np.concatenate([np.stack([tail, tips], axis=1) for tail in tails])
