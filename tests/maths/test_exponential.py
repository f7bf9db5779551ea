import numba
import numpy as np
import pytest

from sandbox.maths.exponential import exp

pytestmark = pytest.mark.parametrize("real", [np.float32, np.float64])


@numba.njit
def compiled_exp(values):
    return np.array([exp(value) for value in values])


def test_it_is_within_two_units_in_the_last_place(real):
    limit = -np.log(np.finfo(real).tiny)
    x = (np.random.default_rng(0).uniform(-1, 1, 100_000) ** 3 * limit).astype(real)
    found = compiled_exp(x)
    assert found.dtype == real
    np.testing.assert_array_max_ulp(found, np.exp(x.astype(np.float64)).astype(real), 2)


def test_it_underflows_to_zero_and_never_overflows(real):
    found = compiled_exp(np.array([-np.inf, -1e30, -800, 0, 800, np.inf], real))
    assert found[:4].tolist() == [0, 0, 0, 1]
    assert all(np.finfo(real).max / 4 < value < np.inf for value in found[4:])
