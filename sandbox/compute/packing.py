"""Parameters as one row of numbers, so that kernels that take different ones have one signature."""

from collections.abc import Iterator
from itertools import count
from typing import Any, get_type_hints

import numpy as np
from numba import types
from numba.extending import intrinsic

from sandbox.compute import numba_internals as internals
from sandbox.compute.jit import numba_type


def packed(params: tuple[Any, ...]) -> list[float]:
    """An array becomes its address and shape, so `params` must outlive the result.

    A float64 holds any address exactly.
    """
    numbers: list[float] = []
    for member in params:
        if isinstance(member, tuple):
            numbers += packed(member)
        elif isinstance(member, np.ndarray):
            numbers += member.ctypes.data, *member.shape
        else:
            numbers.append(member)
    return numbers


@intrinsic  # type: ignore[untyped-decorator]
def unpacked(_: Any, row: Any, record_class: Any) -> Any:
    """Inside a kernel, the record that was `packed` into a float64 row."""
    record = numba_type(record_class.instance_class, np.float64)
    return record(row, record_class), _reader(row, record)


@intrinsic  # type: ignore[untyped-decorator]
def unpacked_arguments(_: Any, row: Any, function: Any) -> Any:
    """Likewise, a tuple of all but the first of an inline function's arguments."""
    hints = get_type_hints(function.typing_key, include_extras=True)
    _, *others = (hint for name, hint in hints.items() if name != "return")
    arguments = internals.tuple_type([numba_type(hint, np.float32) for hint in others])
    return arguments(row, function), _reader(row, arguments)


def _reader(row: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def numbers() -> Iterator[Any]:
            for k in count():
                index = context.get_constant(types.intp, k)
                yield builder.load(
                    internals.element_pointer(context, builder, row, values[0], [index])
                )

        return _read(context, builder, kind, numbers())

    return emit


def _read(context: Any, builder: Any, kind: Any, numbers: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        members = [_read(context, builder, member, numbers) for member in kind]
        return context.make_tuple(builder, kind, members)
    if isinstance(kind, types.Array):
        address, *shape = (
            _read(context, builder, types.intp, numbers) for _ in range(1 + kind.ndim)
        )
        return internals.array_over(context, builder, kind, address, shape)
    return context.cast(builder, next(numbers), types.float64, kind)
