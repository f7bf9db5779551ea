"""The model space of a DXF file.

ezdxf takes about 0.1 ms for an entity. So plain LINEs, which are the bulk of a large net, are
extracted from the file's tags as arrays, and ezdxf reads all the rest.
"""

import io
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.drawings.dxf_entities import add_entities, expanded_size
from sandbox.geometry.drawings.dxf_text import (
    code_page_of,
    is_binary_dxf,
    may_be_garbled,
    recoded,
    text_of,
    unescaped,
)
from sandbox.geometry.drawings.sketch import MAX_COORDINATE, Sketch
from sandbox.limits import DRAWING_ENTITIES, DRAWING_POINTS

_ENTITY, _LAYER, _PAPER_SPACE = 0, 8, 67  # Group codes.
_LINE_ENDS = (10, 20, 30, 11, 21, 31)


def read_dxf(path: Path) -> Sketch:
    from ezdxf import read, readfile  # type: ignore[attr-defined]

    sketch, data = Sketch(), path.read_bytes()
    is_binary, code_page = is_binary_dxf(data), code_page_of(data)
    del data  # It may be hundreds of megabytes.
    rest = "" if is_binary else _without_lines(*_tags(text_of(path, code_page)), sketch)
    with _ezdxf_errors():
        document = readfile(path) if is_binary else read(io.StringIO(rest))
        sketch.unit_code, sketch.ignores_case = document.units, True
        entities, points = expanded_size(document.modelspace())
    if entities > DRAWING_ENTITIES:
        raise ValueError(
            f"its blocks hold themselves, or pass the limit of {DRAWING_ENTITIES:,} entities"
        )
    if points > DRAWING_POINTS:
        raise ValueError(f"its blocks pass the limit of {DRAWING_POINTS:,} points")
    with _ezdxf_errors(), np.errstate(all="ignore"):
        add_entities(sketch, document.modelspace(), {})
    if not (abs(np.array(sketch.coordinates)) <= MAX_COORDINATE).all():
        raise ValueError(f"it has a coordinate beyond {MAX_COORDINATE:g}")
    _decode_layers(sketch, code_page, document.encoding if is_binary else None)
    return sketch


def _decode_layers(sketch: Sketch, code_page: str | None, read_as: str | None) -> None:
    """`read_as` is the code page that ezdxf chose, if it was given bytes."""
    lists = sketch.line_layers, sketch.face_layers, sketch.mark_layers
    names = {name: name for name in set().union(*lists)}
    if code_page and read_as:
        names = {name: recoded(name, read_as, code_page) for name in names}
    if code_page:
        doubt = f"layer names read as {code_page}, as $DWGCODEPAGE says, that may be UTF-8"
        sketch.remarks[doubt] += sum(may_be_garbled(name, code_page) for name in names.values())
    names = {written: unescaped(name) for written, name in names.items()}
    for layers in lists:
        layers[:] = map(names.__getitem__, layers)


@contextmanager
def _ezdxf_errors() -> Iterator[None]:
    """Silence ezdxf's log of repairs, and turn its many error types into ValueError."""
    log = logging.getLogger("ezdxf")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it is damaged: {error or type(error).__name__}") from error
    finally:
        log.setLevel(level)


def _tags(text: str) -> tuple[Array, Array]:
    """Each tag's group code and its text, as far as EOF. Tag k is on lines 2k + 1 and 2k + 2."""
    end = text.upper().rfind("EOF")
    is_whole = end >= 0 and text[:end].rstrip().rpartition("\n")[2].strip() == "0"
    lines = (text[: end + 3] if is_whole else text).rstrip().split("\n")
    codes = _converted(lines[::2], int, 2 * np.arange(len(lines)) + 1, "a DXF group code")
    if not is_whole:
        raise ValueError(f"line {len(lines)}: the file is cut short, with no EOF")
    return codes, np.array(lines[1::2], object)


def _converted(words: list[str], kind: Callable[[str], Any], lines: Array, what: str) -> Array:
    left = iter(words)
    try:
        return np.array(list(map(kind, left)))
    except ValueError:
        bad = len(words) - len(list(left)) - 1
        shown = "".join(filter(str.isprintable, words[bad].strip()[:40]))
        raise ValueError(f'line {lines[bad]}: expected {what}, got "{shown}"') from None


def _without_lines(codes: Array, values: Array, sketch: Sketch) -> str:
    """Add the LINEs of model space to `sketch`, and return a file of all else."""
    numbers, real = np.zeros(len(codes)), np.flatnonzero((codes >= 10) & (codes < 60))
    numbers[real] = _converted(values[real].tolist(), float, 2 * real + 2, "a number")
    starts = np.flatnonzero(codes == _ENTITY)
    owner = np.cumsum(codes == _ENTITY) - 1
    kinds = np.array([kind.strip() for kind in values[starts]])
    is_line = np.zeros(len(starts), bool)
    for section in np.flatnonzero(kinds[:-1] == "SECTION"):
        is_line[section:] = values[starts[section] + 1].strip() == "ENTITIES"
    is_line &= kinds == "LINE"
    spaces = np.flatnonzero(codes == _PAPER_SPACE)
    is_line[owner[spaces[[value.strip() != "0" for value in values[spaces]]]]] = False
    is_extracted = is_line[owner] & (owner >= 0)

    ends, layers = np.zeros((len(starts), 6)), np.full(len(starts), "0", object)
    for column, code in enumerate(_LINE_ENDS):
        found = is_extracted & (codes == code)
        ends[owner[found], column] = numbers[found]
    found = is_extracted & (codes == _LAYER)
    layers[owner[found]] = values[found]
    sketch.add_segments(ends[is_line].ravel().tolist(), list(map(str.strip, layers[is_line])))
    return "".join(
        map("{}\n{}\n".format, codes[~is_extracted].tolist(), map(str.strip, values[~is_extracted]))
    )
