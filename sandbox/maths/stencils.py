"""Reading and writing the cells of a grid, in functions that are written for one cell.

A shader takes these as they stand. In a kernel each works on eight cells in a row, of which `i` is
the first, and values are the lanes of `simd.py`. So such a function multiplies by a comparison
where it would branch, and has `>`, `<=`, `min`, `max`, `sqrt` and arithmetic. Tables are float32,
with a row for each quantity and a column for each cell. No bounds are checked.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from sandbox.compute.arrays import Array, single
from sandbox.compute.jit import inline
from sandbox.compute.numba_internals import call_llvm, element_pointer, none_value, tuple_type
from sandbox.maths.simd import WIDTH, Lanes
from sandbox.maths.vec import Vec

_SINGLES = Lanes(types.float32)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_INTEGERS = ir.VectorType(_INT32, WIDTH)


class _Columns(types.Type):  # type: ignore[misc]
    """Any eight columns."""


_COLUMNS = _Columns("columns")
register_model(_Columns)(lambda manager, kind: models.PrimitiveModel(manager, kind, _INTEGERS))


def at(table: Array, row: int, i: int) -> Any:
    return table[row, i]


def put(table: Array, row: int, i: int, value: Any) -> None:
    table[row, i] = value


def each(value: Any) -> Any:
    """The same number for each cell."""
    return single(value)


def counting(first: int) -> Any:
    """A coordinate along the row."""
    return single(first)


def floor(value: Any) -> Any:
    return np.floor(value)


def magnitude(value: Any) -> Any:
    return abs(value)


def displaced(i: int, x: Any, y: Any, z: Any, y_stride: int, z_stride: int) -> Any:
    """The column that is a whole number of cells away along each axis, for `pair_at`."""
    return i + int(x) + int(y) * y_stride + int(z) * z_stride


def pair_at(table: Array, row: int, column: Any, shift: int) -> tuple[Any, Any]:
    """The values in `column + shift` and in the next."""
    return table[row, column + shift], table[row, column + shift + 1]


def at_every_other(table: Array, row: int, i: int) -> Any:
    """From a grid that is twice as fine along the row."""
    return table[row, i]


def at_halves(table: Array, row: int, i: int) -> Any:
    """From a grid that is half as fine along the row."""
    return table[row, i]


@inline
def vec_at(table: Array, row: int, i: int) -> Vec:
    return Vec(at(table, row, i), at(table, row + 1, i), at(table, row + 2, i))


@inline
def put_vec(table: Array, row: int, i: int, value: Vec) -> None:
    put(table, row, i, value.x)
    put(table, row + 1, i, value.y)
    put(table, row + 2, i, value.z)


@inline
def each_vec(value: Vec) -> Vec:
    return Vec(each(value.x), each(value.y), each(value.z))


@inline
def clamp(value: Any, low: Any, high: Any) -> Any:
    return min(max(value, low), high)


def _in_kernels(function: Callable[..., Any], result: Any) -> Callable[[Any], Any]:
    """Register the code generator that stands for `function`."""
    type_callable(function)(lambda _: functools.wraps(function)(lambda *_: result))
    count = function.__code__.co_argcount
    return lower_builtin(function, *[types.Any] * count)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, signature: Any, values: Any, index: int = 2) -> Any:
    row, column = (
        context.cast(builder, values[k], signature.args[k], types.int64) for k in (1, index)
    )
    return element_pointer(context, builder, signature.args[0], values[0], [row, column])


def _loaded(builder: Any, address: Any, count: int) -> Any:
    vector = ir.VectorType(ir.FloatType(), count)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)


def _shuffled(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes))


def _integers(builder: Any, number: Any) -> Any:
    one = builder.insert_element(_INTEGERS(None), builder.trunc(number, _INT32), _INT32(0))
    return _shuffled(builder, one, one, [0] * WIDTH)


def _counting_integers(builder: Any, first: Any) -> Any:
    return builder.add(_integers(builder, first), ir.Constant(_INTEGERS, [*range(WIDTH)]))


@_in_kernels(at, _SINGLES)
def _at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _loaded(builder, _address(context, builder, signature, values), WIDTH)


@_in_kernels(put, types.void)
def _put(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values)
    vector = context.cast(builder, values[3], signature.args[3], _SINGLES)
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=4)
    return none_value(context)


@_in_kernels(each, _SINGLES)
def _each(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.cast(builder, values[0], signature.args[0], _SINGLES)


@_in_kernels(counting, _SINGLES)
def _counting(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return builder.sitofp(_counting_integers(builder, values[0]), _SINGLES.vector)


@_in_kernels(floor, _SINGLES)
def _floor(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return call_llvm(builder, f"llvm.floor.v{WIDTH}f32", _SINGLES.vector, values)


@_in_kernels(magnitude, _SINGLES)
def _magnitude(_: Any, builder: Any, __: Any, values: Any) -> Any:
    return call_llvm(builder, f"llvm.fabs.v{WIDTH}f32", _SINGLES.vector, values)


@_in_kernels(displaced, _COLUMNS)
def _displaced(_: Any, builder: Any, __: Any, values: Any) -> Any:
    x, y, z = (builder.fptosi(value, _INTEGERS) for value in values[1:4])
    columns = builder.add(_counting_integers(builder, values[0]), x)
    for cells, stride in zip((y, z), values[4:], strict=True):
        columns = builder.add(columns, builder.mul(cells, _integers(builder, stride)))
    return columns


@_in_kernels(pair_at, tuple_type([_SINGLES] * 2))
def _pair_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pair is one load of 64 bits, which beats the processors' own gathers."""
    start, halves = _address(context, builder, signature, values, index=3), []
    for lanes in (0, 1, 4, 5), (2, 3, 6, 7):
        half = ir.VectorType(ir.DoubleType(), 4)(None)
        for place, lane in enumerate(lanes):
            column = builder.zext(builder.extract_element(values[2], _INT32(lane)), _INT64)
            address = builder.bitcast(builder.gep(start, [column]), ir.DoubleType().as_pointer())
            half = builder.insert_element(half, builder.load(address, align=4), _INT32(place))
        halves.append(builder.bitcast(half, _SINGLES.vector))
    firsts = 0, 2, 8, 10, 4, 6, 12, 14
    both = [_shuffled(builder, halves[0], halves[1], [k + n for k in firsts]) for n in (0, 1)]
    return context.make_tuple(builder, signature.return_type, both)


@_in_kernels(at_every_other, _SINGLES)
def _at_every_other(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    fine = _loaded(builder, _address(context, builder, signature, values), 2 * WIDTH)
    return _shuffled(builder, fine, fine, [*range(0, 2 * WIDTH, 2)])


@_in_kernels(at_halves, _SINGLES)
def _at_halves(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    coarse = _loaded(builder, _address(context, builder, signature, values), WIDTH // 2)
    return _shuffled(builder, coarse, coarse, [lane // 2 for lane in range(WIDTH)])
