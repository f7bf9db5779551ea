"""Scratch memory for kernels, which never allocate."""

from typing import Any

import numba
from numba.extending import intrinsic

from sandbox.compute import numba_internals as internals


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def stack_table(_: Any, rows: Any, columns: Any, element: Any) -> Any:
    """Inside a kernel, a small uninitialised table. Its `rows` and `columns` are constants."""
    table, shape = (
        numba.types.Array(element.dtype, 2, "C"),
        (rows.literal_value, columns.literal_value),
    )

    def reserve(context: Any, builder: Any, *_: Any) -> Any:
        sizes = [context.get_constant(numba.intp, size) for size in shape]
        with builder.goto_entry_block():
            memory = builder.alloca(context.get_data_type(element.dtype), shape[0] * shape[1])
        address = builder.ptrtoint(memory, sizes[0].type)
        return internals.array_over(context, builder, table, address, sizes)

    return table(rows, columns, element), reserve
