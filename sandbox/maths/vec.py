"""A 3-vector that lives in registers inside kernels, and works in plain Python too.

In a kernel a vector keeps its precision: `v * 0.5` stays float32 if `v` is, so loops stay eight
lanes wide, and adding vectors of different precisions does not compile.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable

from sandbox.compute.arrays import Array, unsigned
from sandbox.compute.jit import inline
from sandbox.compute.numba_internals import unpack_tuple


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    @staticmethod
    def of(values: Iterable[float]) -> "Vec":
        return Vec(*map(float, values))

    def __add__(self, other: "Vec") -> "Vec":  # type: ignore[override]
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return Vec(self.x * factor, self.y * factor, self.z * factor)


ZERO = Vec(0.0, 0.0, 0.0)
UP = Vec(0.0, 1.0, 0.0)


def compile_operator(symbol: Callable[..., Any], instruction: str, right: type) -> None:
    """Define `Vec symbol right` for Numba. Emitting LLVM compiles far faster than `overload`."""

    def result(a: Any, b: Any) -> Any:
        is_vec = isinstance(a, types.NamedUniTuple) and a.instance_class is Vec
        return (
            a
            if is_vec and (isinstance(b, right) if right is not types.NamedUniTuple else a == b)
            else None
        )

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vec, other = signature.args
        if right is not types.NamedUniTuple:
            seconds = [context.cast(builder, values[1], other, vec.dtype)] * 3
        else:
            seconds = unpack_tuple(builder, values[1])
        firsts = unpack_tuple(builder, values[0])
        parts = list(map(getattr(builder, instruction), firsts, seconds))
        return context.make_tuple(builder, vec, parts)

    type_callable(symbol)(lambda _: result)
    lower_builtin(symbol, types.NamedUniTuple, right)(emit)


for _symbol in (operator.add, operator.iadd):
    compile_operator(_symbol, "fadd", types.NamedUniTuple)
for _symbol in (operator.sub, operator.isub):
    compile_operator(_symbol, "fsub", types.NamedUniTuple)
for _symbol in (operator.mul, operator.imul):
    compile_operator(_symbol, "fmul", types.Number)
    compile_operator(_symbol, "fmul", types.Boolean)


@inline
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inline
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def length(a: Vec) -> float:
    return math.sqrt(a.x * a.x + a.y * a.y + a.z * a.z)


@inline
def unit(a: Vec) -> Vec:
    """`a` at length 1, or straight up if it has no length. For float64."""
    size = length(a)
    return a * (1.0 / size) if size > 1e-150 else UP


@inline
def turn_up_to(axis: Vec, a: Vec) -> Vec:
    """Rotate `a` by the shortest turn that takes +Y to the unit vector `axis`. For float64."""
    if axis.y < -0.999999999:
        return Vec(a.x, -a.y, -a.z)
    lean = (axis.x * a.x + axis.z * a.z) / (1.0 + axis.y)
    return Vec(a.x - axis.x * lean, -lean * (1.0 + axis.y), a.z - axis.z * lean) + axis * a.y


@inline
def times(rows: tuple[Vec, Vec, Vec], a: Vec) -> Vec:
    """The product of a matrix, given by its rows, and a vector."""
    return Vec(dot(rows[0], a), dot(rows[1], a), dot(rows[2], a))


@inline
def cast(a: Any, real: Any) -> Vec:
    """Any three numbers as a vector of the precision `real`."""
    return Vec(real(a[0]), real(a[1]), real(a[2]))


@inline
def wide(a: Any) -> Vec:
    """Any three numbers as a float64 vector."""
    return Vec(np.float64(a[0]), np.float64(a[1]), np.float64(a[2]))


@inline
def put(three: Array, a: Vec) -> None:
    three[0], three[1], three[2] = a


@inline
def load(table: Array, row: int, column: int) -> Vec:
    """The vector in rows `row` to `row + 2` of a column."""
    i = unsigned(column)
    return Vec(table[row, i], table[row + 1, i], table[row + 2, i])


@inline
def store(table: Array, row: int, column: int, a: Vec) -> None:
    i = unsigned(column)
    table[row, i], table[row + 1, i], table[row + 2, i] = a
