"""Array types. Each also tells `sandbox.compute.jit` what to compile a kernel for.

All are C-contiguous. A table has one row for each quantity and one column for each particle.
"""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Layout(NamedTuple):
    """An array's element type and dimensions. A `dtype` of None stands for both precisions."""

    dtype: DTypeLike | None
    dimensions: int


Array = NDArray[Any]

CACHE_LINE = 64  # bytes

# Casts inside kernels. To the type checker, what they return is any plain number.
single: Any = np.float32
# As an index it needs no test for being negative, which would defeat SIMD.
unsigned: Any = np.uintp

Row = Annotated[Array, Layout(None, 1)]
Table = Annotated[Array, Layout(None, 2)]
Row32 = Annotated[Array, Layout(np.float32, 1)]
Table32 = Annotated[Array, Layout(np.float32, 2)]
Grid32 = Annotated[Array, Layout(np.float32, 3)]
Row64 = Annotated[Array, Layout(np.float64, 1)]
Table64 = Annotated[Array, Layout(np.float64, 2)]
Grid64 = Annotated[Array, Layout(np.float64, 3)]
Indices = Annotated[Array, Layout(np.int64, 1)]
IndexTable = Annotated[Array, Layout(np.int64, 2)]
Indices32 = Annotated[Array, Layout(np.int32, 1)]
IndexTable32 = Annotated[Array, Layout(np.int32, 2)]
Flags = Annotated[Array, Layout(np.uint8, 1)]


def aligned_empty(size: int, dtype: DTypeLike) -> Array:
    """An uninitialised row that starts on a cache line, so that no vector of it straddles two."""
    nbytes = size * np.dtype(dtype).itemsize
    memory = np.empty(nbytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + nbytes].view(dtype)


def as_bytes(records: Array) -> Array:
    """A view with a row for each. NumPy would copy the records themselves field by field."""
    return records.view(np.uint8).reshape(len(records), records.itemsize)


def joined_records(parts: Iterable[Array], dtype: DTypeLike) -> Array:
    """A new array of them all, end to end."""
    return np.frombuffer(bytearray().join(part.view(np.uint8).data for part in parts), dtype)


def frozen(array: Array) -> Array:
    """A read-only view, for arrays that are handed to users' code."""
    view = array.view()
    view.flags.writeable = False
    return view
