"""Fitting the sun's shadow map to what casts shadows."""

import math
from typing import Any, NamedTuple

import numpy as np
from pyglm import glm

from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec
from sandbox.render.records import AGE, POSITION, SIZE, VELOCITY

MARGIN, GROWTH = 0.52, 1.25  # Its radius is this share of a diagonal, rounded up to such a power.
SAMPLES = 8192  # Of a layer's particles.
# Those further from the middle than this many times the mean are left out, in each of some rounds.
STRAY, ROUNDS = 6.0, 3


class Reach(NamedTuple):
    """How far from a particle's centre it may be drawn."""

    sizes: float = 1.0
    seconds: float = 0.0  # Of flight at its present speed, as for a strand or a ribbon.


USUAL_REACH = Reach()


def fitted(toward_sun: Vec, bounds: Array, size: int) -> dict[str, Any]:
    """Fields of the frame's block, for a low and a high corner, (2, 3), and `size` texels."""
    # It grows in jumps and moves by whole texels, or edges would shimmer.
    needed = max(float(np.linalg.norm(bounds[1] - bounds[0])) * MARGIN, 1e-6)
    radius = GROWTH ** math.ceil(math.log(needed, GROWTH))
    texel = 2 * radius / size
    rotation = sun_view(toward_sun)
    x, y, z = np.round(np.array(rotation * glm.vec3(*bounds.mean(axis=0))) / texel) * texel
    box = glm.ortho(x - radius, x + radius, y - radius, y + radius, -z - radius, -z + radius)
    return {"shadow_projection": (box * rotation).to_list(), "shadow_texel": texel}


def sun_view(toward_sun: Vec) -> glm.mat4x4:
    """A rotation that puts the sun along Z."""
    upward = glm.vec3(0, 0, 1) if abs(toward_sun.y) > 0.99 else glm.vec3(0, 1, 0)
    return glm.lookAt(glm.vec3(0), -glm.vec3(*toward_sun), upward)


def with_records(bounds: Array | None, records: Array, reach: Reach = USUAL_REACH) -> Array | None:
    """Grown to hold most of some particles. A few that have fallen far would blur every shadow."""
    some = records[:: -(-len(records) // SAMPLES), POSITION:AGE].astype(float)
    balls = some[:, : SIZE + 1]
    balls[:, SIZE] *= reach.sizes
    if reach.seconds:
        balls[:, SIZE] += reach.seconds * np.linalg.norm(some[:, VELOCITY:], axis=1)
    kept = balls[np.isfinite(balls).all(axis=1)]
    if not len(kept):
        return bounds
    for _ in range(ROUNDS):
        centre = kept[:, :3].mean(axis=0)
        limit = STRAY * np.linalg.norm(kept[:, :3] - centre, axis=1).mean()
        kept = balls[np.linalg.norm(balls[:, :3] - centre, axis=1) <= limit]
    low, high = (kept[:, :3] - kept[:, 3:]).min(axis=0), (kept[:, :3] + kept[:, 3:]).max(axis=0)
    if bounds is not None:
        low, high = np.minimum(low, bounds[0]), np.maximum(high, bounds[1])
    return np.array([low, high])
