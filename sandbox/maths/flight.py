"""Free flight under a constant pull and linear drag: dv/dt = pull - rate * v.

With z = rate * t, the solution is

    v(t) = v * decay + pull * reach         decay = exp(-z)
    x(t) = x + v * reach + pull * bend      reach = t (1 - decay) / z,  bend = (t - reach) t / z

Writing exp(-z) as 1 / (1 + z + ... + z^5/120) cancels the divisions by z. What remains is exact
without drag, fifth order with it, keeps the terminal velocity exactly, is stable for any rate, and
has no branch or call to stop a loop from vectorising.
"""

from typing import Any, NamedTuple

from sandbox.compute.jit import inline


class Flight(NamedTuple):
    decay: float
    reach: float  # s
    bend: float  # s^2


@inline
def flight(rate: float, seconds: float, real: Any) -> Flight:
    """The coefficients for a drag `rate` in 1/s, computed in the precision `real`."""
    one = real(1.0)
    z = rate * seconds
    # Past z = 1e6 only the terminal velocity matters, and z^5 would soon overflow.
    shrink = one if z < real(1e6) else real(1e6) / z
    z *= shrink
    second = real(1 / 2) + z * (real(1 / 6) + z * (real(1 / 24) + z * real(1 / 120)))
    first = one + z * second
    decay = one / (one + z * first)
    scale = decay * shrink * seconds
    return Flight(decay, first * scale, (first - second) * scale * seconds)
