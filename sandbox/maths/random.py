"""Random numbers from a counter: each is a pure function of a stream, an index and a channel.

Nothing is consumed, so no result depends on threads, on order, or on what else is in the scene.
"""

import hashlib
import math

import numpy as np

from sandbox.compute.jit import inline
from sandbox.maths.vec import Vec


def stream(*labels: object) -> int:
    """A 63-bit key for the labels, such as a seed and a name. It is the same in every process."""
    digest = hashlib.blake2b(repr(labels).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


def chance(*labels: object) -> float:
    """A uniform number in [0, 1) for the labels. For Python; kernels use `uniform`."""
    return (stream(*labels) >> 10) / 2**53


@inline
def _mix(bits: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def rng_for(key: int, index: int) -> np.uint64:
    """The source of all the random numbers of one particle in one stream."""
    return _mix(np.uint64(key) + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15))


@inline
def uniform(rng: np.uint64, channel: int) -> float:
    """A number in [0, 1). Different channels are independent."""
    bits = _mix(rng + np.uint64(channel + 1) * np.uint64(0xD1B54A32D192ED03))
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def between(limits: tuple[float, float], rng: np.uint64, channel: int) -> float:
    return limits[0] + (limits[1] - limits[0]) * uniform(rng, channel)


@inline
def on_circle(rng: np.uint64, channel: int) -> Vec:
    """A unit vector in the XZ plane."""
    angle = np.float32(math.tau * uniform(rng, channel))
    return Vec(np.float64(math.cos(angle)), 0.0, np.float64(math.sin(angle)))


@inline
def in_cone(least_cosine: float, rng: np.uint64, channel: int) -> Vec:
    """A unit vector, even over the cap of the sphere around +Y. Takes two channels."""
    y = 1.0 - (1.0 - least_cosine) * uniform(rng, channel)
    return on_circle(rng, channel + 1) * math.sqrt(max(0.0, 1.0 - y * y)) + Vec(0.0, y, 0.0)
