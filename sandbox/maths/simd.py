"""Eight float64 values that kernels compute on at once, whatever the processor's vector width.

The compiler will not vectorise a loop that writes to many rows of one table, as it cannot tell
that they do not alias. Lanes vectorise it by hand. Arithmetic, `sqrt`, `max` and `Vec` work on
them as on numbers, so one inline function can serve both.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)

from sandbox.compute.arrays import Array, unsigned
from sandbox.compute.jit import inline
from sandbox.compute.numba_internals import call_llvm, element_pointer, none_value
from sandbox.maths.vec import Vec, compile_operator

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vector_of(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


@lower_cast(types.Float, _Lanes)  # type: ignore[untyped-decorator]
def _broadcast(context: Any, builder: Any, given: Any, _: Any, value: Any) -> Any:
    return _vector_of(builder, [context.cast(builder, value, given, types.float64)] * WIDTH)


def _define_binary(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Let a function of two numbers take lanes for either."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, v, kind, _LANES) for v, kind in typed))

    def result(a: Any, b: Any) -> Any:
        return _LANES if _LANES in (a, b) and {a, b} <= {_LANES, types.float64} else None

    type_callable(function)(lambda _: result)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Float), (types.Float, _Lanes)):
        lower_builtin(function, *kinds)(lower)


_define_binary(operator.add, ir.IRBuilder.fadd)
_define_binary(operator.sub, ir.IRBuilder.fsub)
_define_binary(operator.mul, ir.IRBuilder.fmul)
_define_binary(operator.truediv, ir.IRBuilder.fdiv)
_define_binary(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
compile_operator(operator.mul, "fmul", _Lanes)
type_callable(math.sqrt)(lambda _: lambda a: a if a == _LANES else None)


@lower_builtin(math.sqrt, _Lanes)  # type: ignore[untyped-decorator]
def _sqrt(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return call_llvm(builder, f"llvm.sqrt.v{WIDTH}f64", _VECTOR, values)


def zeros(rows: int, columns: int) -> Array:
    """A table that starts on a cache line."""
    memory = np.zeros(rows * columns + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start + rows * columns].reshape(rows, columns)


@intrinsic  # type: ignore[untyped-decorator]
def read(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + WIDTH]`, with no check of its bounds."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = element_pointer(context, builder, table, values[0], values[1:])
        return builder.load(builder.bitcast(first, _VECTOR.as_pointer()), align=8)

    return _LANES(table, types.int64, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def write(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = element_pointer(context, builder, table, values[0], values[1:3])
        builder.store(values[3], builder.bitcast(first, _VECTOR.as_pointer()), align=8)
        return none_value(context)

    return types.void(table, types.int64, types.int64, _LANES), emit


@intrinsic  # type: ignore[untyped-decorator]
def gather(_: Any, table: Any, row: Any, columns: Any, first: Any) -> Any:
    """`table[row, columns[first : first + WIDTH]]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        indices = element_pointer(context, builder, columns, values[2], values[3:])
        chosen = (
            builder.load(builder.gep(indices, [ir.IntType(32)(lane)])) for lane in range(WIDTH)
        )
        pointers = (
            element_pointer(context, builder, table, values[0], [values[1], column])
            for column in chosen
        )
        return _vector_of(builder, list(map(builder.load, pointers)))

    return _LANES(table, types.int64, columns, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        parts = [builder.extract_element(values[0], ir.IntType(32)(lane)) for lane in range(WIDTH)]
        while len(parts) > 1:
            parts = list(map(builder.fadd, parts[::2], parts[1::2]))
        return parts[0]

    return types.float64(_LANES), emit


@inline
def read_one(table: Array, row: int, column: int) -> Any:
    """The scalar counterpart of `read`."""
    return table[row, unsigned(column)]


@inline
def write_one(table: Array, row: int, column: int, value: Any) -> None:
    table[row, unsigned(column)] = value


@inline
def read_vec(get: Any, table: Array, row: int, column: int) -> Vec:
    return Vec(get(table, row, column), get(table, row + 1, column), get(table, row + 2, column))


@inline
def write_vec(put: Any, table: Array, row: int, column: int, a: Vec) -> None:
    put(table, row, column, a.x)
    put(table, row + 1, column, a.y)
    put(table, row + 2, column, a.z)
