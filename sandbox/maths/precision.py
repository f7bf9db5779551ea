"""Narrowing a record of float64 parameters, so that a float32 loop stays float32 throughout."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from sandbox.compute.numba_internals import tuple_type, unpack_tuple


@intrinsic  # type: ignore[untyped-decorator]
def cast_record(_: Any, record: Any, real: Any) -> Any:
    """Inside a kernel, `record` with its floats and vectors in the precision `real`.

    Its integers and arrays stay as they are.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _convert(context, builder, values[0], record, signature.return_type)

    return _with_floats(record, real.dtype)(record, real), emit


def _with_floats(kind: Any, real: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        members = [_with_floats(member, real) for member in kind]
        return tuple_type(members, kind.instance_class)
    return real if isinstance(kind, types.Float) else kind


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if not isinstance(given, types.BaseNamedTuple):
        return context.cast(builder, value, given, wanted)
    members = zip(unpack_tuple(builder, value), given, wanted, strict=True)
    return context.make_tuple(builder, wanted, [_convert(context, builder, *m) for m in members])
