"""A state file: where a world's things stood, as arrays by object name in an `.npz`.

It holds quantities that the manual names, in SI units, and nothing of how solvers lay them out.
The names and shapes in `_QUANTITIES` are the format. Readers pass over any that they do not know.
"""

import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from tokenize import TokenError
from typing import IO, Annotated, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
from numpy.lib import format as npy

from sandbox import limits
from sandbox.compute.arrays import Array, frozen
from sandbox.errors import SandboxError
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.values import ValueType
from sandbox.simulation.clock import ObjectId

FORMAT = 1
SUFFIX = ".state.npz"
MOST_BYTES = limits.FILE_BYTES  # Unpacked.
MOST_ARRAYS = 100_000
_LARGEST = 1e30
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, TokenError

Quantities = Mapping[str, Array]


class SavedState(NamedTuple):
    time: float  # s
    refinement: float  # The factor by which its liquids and grains were made finer.
    objects: Mapping[ObjectId, Quantities]


class _Quantity(NamedTuple):
    shape: str  # Such as "n 3". A letter is one length throughout an object.
    kinds: str = "fiu"  # NumPy's codes of the types that it may have.
    low: float = -_LARGEST
    high: float = _LARGEST


_NUMBER, _AMOUNT = _Quantity(""), _Quantity("", low=0)
_COUNT = _Quantity("", "iu", 0, 2**62)
_EACH, _SHARES, _VECTORS = _Quantity("n"), _Quantity("n", low=0, high=1), _Quantity("n 3")
_CELLS = _Quantity("x y z")
_DELAY = {"delay": _AMOUNT}
_BURNING = {"heat": _Quantity("n", low=-1, high=1), "burnt": _SHARES}
_QUANTITIES: dict[str, dict[str, _Quantity]] = {
    "world": {
        "format": _Quantity("", "iu", 1),
        "time": _Quantity("", low=0, high=1e15),
        "refinement": _Quantity("", low=1, high=64),
    },
    "emitters": {
        **dict.fromkeys(("position", "velocity", "normal", "rest_normal", "heading"), _VECTORS),
        **dict.fromkeys(("age", "lifetime", "size", "opacity", "foam", "airtime"), _EACH),
        **_BURNING,
        **_DELAY,
        "id": _Quantity("n", "iu", 0, 2**32 - 1),
        "color": _Quantity("n 3", low=0, high=1),
        "settled": _EACH,
        "stuck_to": _Quantity("n", "iu", -1),
        "colliders": _Quantity("c", "U"),
        "died_at": _Quantity("d 3"),
        "born": _COUNT,
        "dropped": _COUNT,
        "wait": _Quantity("", low=-1, high=2),
    },
    "bodies": {
        **dict.fromkeys(("position", "velocity", "spin"), _VECTORS),
        **_BURNING,
        "age": _AMOUNT,
        "orientation": _Quantity("n 4"),
        "surface_heat": _Quantity("n p", low=-1, high=1),
        "surface_burnt": _Quantity("n p", low=0, high=1),
        "gone": _Quantity("n", "b"),
        "torn": _Quantity("t 2", "iu", 0, limits.NODES),
        "rest_length": _Quantity("m", low=0),
        "motion_lead": _Quantity("k"),
        "facing": _EACH,
        "visited": _Quantity("n", "iu", 0, 2**31),
    },
    "joints": {
        "broken": _Quantity("n", "b"),
        "coordinate": _EACH,
        "joined_position": _Quantity("s n 3"),
        "joined_orientation": _Quantity("s n 4"),
    },
    "gases": {
        **dict.fromkeys(("smoke", "temperature", "fuel"), _CELLS),
        **dict.fromkeys(("smoke_color", "face_velocity"), _Quantity("x y z 3")),
    },
    "colliders": {"phase": _Quantity("3")},
    "forces": _DELAY,
    "effects": _DELAY,
}


def beside(path: Path) -> Path:
    """The state file of a scene's file or a run's."""
    return path.with_name(path.name.removesuffix(".toml") + SUFFIX)


def write_state(state: SavedState, file: Path, name: Path) -> None:
    """`file` is a draft of `name`. Raises OSError, or `SandboxError` if it could not be read."""
    arrays = dict(_named_arrays(state))
    try:
        _check_size(len(arrays), sum(each.nbytes + 128 for each in arrays.values()))
        _state_of(arrays)
    except ValueError as error:
        raise SandboxError(f"{name}: cannot be written: {error}") from None
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for key, values in arrays.items():
            with archive.open(f"{key}.npy", "w") as entry:
                npy.write_array(entry, values, allow_pickle=False)


def read_state(path: Path) -> SavedState:
    """Raises OSError or ValueError."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            _check_size(len(entries), sum(entry.file_size for entry in entries))
            arrays = {}
            for entry in entries:
                if _declaration(key := entry.filename.removesuffix(".npy")):
                    with archive.open(entry) as file:
                        arrays[key] = _read_array(file, key)
    except _DAMAGE as error:
        raise ValueError(f"it is not a state file, or is damaged: {error}") from error
    return _state_of(arrays)


def _named_arrays(state: SavedState) -> Iterator[tuple[str, Array]]:
    yield from (("format", np.array(FORMAT)), ("time", np.array(state.time)))
    yield "refinement", np.array(state.refinement)
    for (section, name), quantities in state.objects.items():
        for key, values in quantities.items():
            yield f"{section}/{quote(name, '/ ')}/{key}", np.asarray(values)


def _check_size(arrays: int, size: int) -> None:
    if arrays > MOST_ARRAYS:
        raise ValueError(f"it has {arrays:,} arrays, and the limit is {MOST_ARRAYS:,}")
    if size > MOST_BYTES:
        most = limits.in_words(MOST_BYTES)
        raise ValueError(f"it unpacks to {limits.in_words(size)}, and the limit is {most}")


def _read_array(file: IO[bytes], key: str) -> Array:
    """NumPy's own reader would allocate whatever the header asks for."""
    try:
        is_first = npy.read_magic(file) == (1, 0)
        header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, is_fortran, dtype = header(file)
        values = np.frombuffer(file.read(), dtype)
        return values.reshape(shape, order="F" if is_fortran else "C")
    except ValueError:
        raise ValueError(f"{key} is damaged, or is not an array of numbers") from None


def _parts(key: str) -> tuple[str, str, str]:
    """The section, the object's name, and the quantity."""
    section, _, rest = (key if "/" in key else f"world//{key}").partition("/")
    name, _, quantity = rest.rpartition("/")
    return section, unquote(name), quantity


def _declaration(key: str) -> _Quantity | None:
    section, _, quantity = _parts(key)
    return _QUANTITIES.get(section, {}).get(quantity)


def _state_of(arrays: Mapping[str, Array]) -> SavedState:
    if "format" not in arrays:
        raise ValueError("it is not a state file: it has no `format`")
    _check("format", arrays["format"], {})
    if (version := int(arrays["format"])) > FORMAT:
        raise ValueError(
            f"it is in format {version}, and this version reads up to {FORMAT}: upgrade"
        )
    objects: dict[ObjectId, dict[str, Array]] = {}
    lengths: dict[ObjectId, dict[str, int]] = {}
    for key, values in arrays.items():
        section, name, quantity = _parts(key)
        _check(key, values, lengths.setdefault((section, name), {}))
        objects.setdefault((section, name), {})[quantity] = frozen(values)
    world = objects.pop(("world", ""))
    return SavedState(float(world.get("time", 0)), float(world.get("refinement", 1)), objects)


def _check(key: str, values: Array, lengths: dict[str, int]) -> None:
    """`lengths` has those of the object's letters so far, and takes any new one."""
    declared = _declaration(key)
    assert declared, key
    if values.dtype.kind not in declared.kinds:
        words = {"fiu": "numbers", "iu": "whole numbers", "b": "booleans", "U": "text"}
        raise ValueError(f"{key}: expected {words[declared.kinds]}, got {values.dtype}")
    sides = declared.shape.split()
    for side, length in zip(sides, values.shape, strict=False):
        lengths.setdefault(side, int(side) if side.isdigit() else length)
    if values.shape != (expected := tuple(lengths.get(side, side) for side in sides)):
        raise ValueError(f"{key}: expected the shape {expected}, got {values.shape}")
    if values.size and values.dtype.kind in "fiu":
        low, high = float(values.min()), float(values.max())
        if not (math.isfinite(low + high) and declared.low <= low <= high <= declared.high):
            raise ValueError(f"{key}: expected numbers from {declared.low:g} to {declared.high:g}")


StateFile = Annotated[Asset[SavedState], read_with(read_state), ValueType("file", "a state file")]
