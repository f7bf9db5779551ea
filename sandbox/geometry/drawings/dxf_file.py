"""The model space of a DXF file.

ezdxf takes about 0.1 ms for an entity. So plain LINEs, which are the bulk of a large net, are
lifted from the file's tags as arrays, and ezdxf reads all the rest.
"""

import io
import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.core.arrays import Array
from sandbox.core.files import read_text
from sandbox.core.limits import DRAWING_ENTITIES
from sandbox.geometry.drawings.sketch import FARTHEST, Sketch

_BINARY = b"AutoCAD Binary DXF"
_ENTITY, _LAYER, _PAPER_SPACE = 0, 8, 67  # Group codes.
_LINE_ENDS = (10, 20, 30, 11, 21, 31)


def read_dxf(path: Path) -> Sketch:
    import ezdxf.filemanagement

    sketch = Sketch()
    with path.open("rb") as file:
        is_binary = file.read(len(_BINARY)) == _BINARY
    rest = "" if is_binary else _without_lines(*_tags(read_text(path)), sketch)
    with _through_ezdxf():
        files = ezdxf.filemanagement
        document = files.readfile(path) if is_binary else files.read(io.StringIO(rest))
        sketch.unit_code, count = document.units, _expanded(document.modelspace(), {})
    if count > DRAWING_ENTITIES:
        raise ValueError(
            f"its blocks hold themselves, or pass the limit of {DRAWING_ENTITIES:,} entities"
        )
    with _through_ezdxf():
        for entity in document.modelspace():
            _add(sketch, entity, "0")
    if not (abs(np.array(sketch.coordinates)) <= FARTHEST).all():
        raise ValueError(f"it has a coordinate beyond {FARTHEST:g}")
    return sketch


@contextmanager
def _through_ezdxf() -> Iterator[None]:
    """It logs each flaw that it mends, and meets damage with errors of every type."""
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
    from ezdxf.lldxf.encoding import decode_dxf_unicode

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
    lifted = is_line[owner] & (owner >= 0)

    ends, layers = np.zeros((len(starts), 6)), np.full(len(starts), "0", object)
    for column, code in enumerate(_LINE_ENDS):
        found = lifted & (codes == code)
        ends[owner[found], column] = numbers[found]
    found = lifted & (codes == _LAYER)
    layers[owner[found]] = values[found]
    names = {name: decode_dxf_unicode(name.strip()) for name in set(layers)}
    sketch.add_segments(ends[is_line].ravel().tolist(), [names[name] for name in layers[is_line]])
    return "".join(map("{}\n{}\n".format, codes[~lifted].tolist(), map(str.strip, values[~lifted])))


def _expanded(entities: Any, known: dict[str, float]) -> float:
    """How many there would be with every block in its places. `known` has that for each block."""
    count = 0.0
    for entity in entities:
        if entity.dxftype() == "INSERT" and (block := entity.block()) is not None:
            if block.name not in known:
                known[block.name] = math.inf  # Until it is counted: it may hold itself.
                known[block.name] = _expanded(block, known)
            count += (1 + known[block.name]) * max(entity.mcount, 1)
        else:
            count += 1
    return count


def _add(sketch: Sketch, entity: Any, outer_layer: str) -> None:
    from ezdxf.lldxf.encoding import decode_dxf_unicode
    from ezdxf.render.mesh import MeshBuilder

    kind, keys = entity.dxftype(), entity.dxf
    layer = decode_dxf_unicode(keys.layer) if keys.is_supported("layer") else "0"
    layer = outer_layer if layer == "0" else layer  # In a block, 0 means that of the insert.
    if kind == "INSERT":
        for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
            for part in insert.virtual_entities():
                _add(sketch, part, layer)
    elif kind == "LINE":
        sketch.add_segments([*keys.start, *keys.end], [layer])
    elif kind == "POINT":
        sketch.add_marks(sketch.add_points([keys.location]), layer)
    elif kind == "3DFACE":
        sketch.add_face(sketch.add_points(entity.wcs_vertices()), layer)
    elif kind == "MESH":
        _add_mesh(sketch, MeshBuilder.from_mesh(entity), layer)
    elif kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
        _add_mesh(sketch, MeshBuilder.from_polyface(entity), layer)
    elif kind in ("POLYLINE", "LWPOLYLINE"):
        places = entity.points_in_wcs() if kind == "POLYLINE" else entity.vertices_in_wcs()
        points = list(sketch.add_points(places))
        sketch.add_polyline(points + points[:1] * entity.is_closed, layer)
        sketch.remarks["polylines whose arcs were made straight"] += entity.has_arc
    elif kind == "SPLINE" and keys.degree == 1 and len(entity.control_points):
        sketch.add_polyline(sketch.add_points(entity.control_points), layer)
    else:
        sketch.remarks[f"{kind} entities skipped"] += 1


def _add_mesh(sketch: Sketch, mesh: Any, layer: str) -> None:
    points = sketch.add_points(mesh.vertices)
    for face in mesh.faces:
        sketch.add_face((points[corner] for corner in face), layer)
