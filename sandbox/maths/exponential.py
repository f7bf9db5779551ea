"""An exponential that vectorises. Numba's own calls the C library for one number at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from sandbox.compute.numba_internals import NO_RUNTIME

# ln 2 in two parts. The first has so few bits that its product with any exponent is exact.
_LN2_HIGH, _LN2_LOW = 0.693145751953125, 1.4286068203094173e-06


def exp(x: float) -> float:
    """e to the power `x`, in the precision of `x`.

    In kernels it is within two units in the last place. There it is 0 where it would be subnormal,
    and it stops growing just short of the largest finite number.
    """
    value: float = np.exp(x)
    return value


@overload(exp, jit_options={"forceinline": True, "fastmath": {"contract"}, **NO_RUNTIME})  # type: ignore[untyped-decorator]
def _exp_in_kernels(x: Any) -> Callable[[Any], Any]:
    """exp(x) = 2^k exp(r), with k whole and |r| <= ln(2) / 2, where Taylor's series is short."""
    real: Any = np.float32 if x.bitwidth == 32 else np.float64
    integer: Any = np.int32 if x.bitwidth == 32 else np.int64
    degree = 7 if x.bitwidth == 32 else 13
    coefficients = tuple(real(1 / math.factorial(n)) for n in range(degree, -1, -1))
    bias, mantissa_bits = np.finfo(real).maxexp - 1, np.finfo(real).nmant
    lowest, highest = real((1 - bias) * math.log(2)), real(bias * math.log(2))

    def implementation(x: Any) -> Any:
        limited = lowest if x < lowest else highest if x > highest else x
        k = np.rint(limited * real(1 / math.log(2)))
        r = limited - k * real(_LN2_HIGH) - k * real(_LN2_LOW)
        series = coefficients[0]
        for n in range(1, degree + 1):
            series = series * r + coefficients[n]
        power_of_two = integer((np.int32(k) + bias) << mantissa_bits).view(real)
        return real(0) if x < lowest else series * power_of_two

    return implementation
