"""Eight float64 values that kernels compute on at once, whatever the processor's vector width.

The compiler will not vectorise a loop that writes to many rows of one table, as it cannot tell
that they are apart. With lanes the caller says so. Arithmetic, `sqrt`, `max` and `Vec` work on
them as on numbers, so one inline function can serve both.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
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
from sandbox.maths.vec import Vec, compile_operator

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _filled(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


@lower_cast(types.Float, _Lanes)  # type: ignore[untyped-decorator]
def _spread(context: Any, builder: Any, given: Any, _: Any, value: Any) -> Any:
    return _filled(builder, [context.cast(builder, value, given, types.float64)] * WIDTH)


def _teach(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Let a function of two numbers take lanes for either."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, v, kind, _LANES) for v, kind in typed))

    def result(a: Any, b: Any) -> Any:
        return _LANES if _LANES in (a, b) and {a, b} <= {_LANES, types.float64} else None

    type_callable(function)(lambda _: result)
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Float), (types.Float, _Lanes)):
        lower_builtin(function, *kinds)(lower)


_teach(operator.add, ir.IRBuilder.fadd)
_teach(operator.sub, ir.IRBuilder.fsub)
_teach(operator.mul, ir.IRBuilder.fmul)
_teach(operator.truediv, ir.IRBuilder.fdiv)
_teach(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
compile_operator(operator.mul, "fmul", _Lanes)
type_callable(math.sqrt)(lambda _: lambda a: a if a == _LANES else None)


@lower_builtin(math.sqrt, _Lanes)  # type: ignore[untyped-decorator]
def _root(_: Any, builder: Any, __: Any, values: Any) -> Any:
    kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{WIDTH}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def zeros(rows: int, columns: int) -> Array:
    """A table that starts on a cache line."""
    memory = np.zeros(rows * columns + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start + rows * columns].reshape(rows, columns)


def _address(context: Any, builder: Any, kind: Any, table: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    return cgutils.get_item_pointer(context, builder, kind, array, [row, column])


@intrinsic  # type: ignore[untyped-decorator]
def read(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + WIDTH]`, with no check of its bounds."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = _address(context, builder, table, *values)
        return builder.load(builder.bitcast(first, _VECTOR.as_pointer()), align=8)

    return _LANES(table, types.int64, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def write(_: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = _address(context, builder, table, *values[:3])
        builder.store(values[3], builder.bitcast(first, _VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(table, types.int64, types.int64, _LANES), emit


@intrinsic  # type: ignore[untyped-decorator]
def gather(_: Any, table: Any, row: Any, columns: Any, first: Any) -> Any:
    """`table[row, columns[first : first + WIDTH]]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        listed = builder.gep(
            context.make_array(columns)(context, builder, values[2]).data, values[3:]
        )
        chosen = (builder.load(cgutils.gep(builder, listed, lane)) for lane in range(WIDTH))
        places = (
            _address(context, builder, table, values[0], values[1], column) for column in chosen
        )
        return _filled(builder, list(map(builder.load, places)))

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
    """What stands in for `read` where there is a single value."""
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
