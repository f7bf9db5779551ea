"""ezdxf's entities as a sketch. A block is read once, and its copies are placed as arrays."""

import cmath
import math
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.drawings.sketch import Sketch


def expanded_size(space: Any) -> tuple[float, float]:
    """The number of entities once blocks are expanded, and of points made at all levels."""
    known: dict[str, tuple[float, float]] = {}  # The entities and the points of each block.
    made = 0.0

    def size(entities: Any) -> tuple[float, float]:
        nonlocal made
        count, points = 0.0, 0.0
        for entity in entities:
            if entity.dxftype() == "INSERT" and (block := entity.block()) is not None:
                if block.name not in known:
                    known[block.name] = math.inf, 0  # A block may contain itself.
                    known[block.name] = size(block)
                copies, (inner_count, inner_points) = math.prod(_grid(entity)), known[block.name]
                count, points = count + (1 + inner_count) * copies, points + inner_points * copies
                made += inner_points * copies
            else:
                count, points = count + 1, points + _max_points(entity)
        return count, points

    return size(space)[0], made


def add_entities(sketch: Sketch, entities: Any, blocks: dict[str, Sketch]) -> None:
    """`blocks` caches the blocks that have been read."""
    for entity in entities:
        layer = entity.dxf.layer if entity.dxf.is_supported("layer") else "0"
        if entity.dxftype() == "INSERT":
            _add_insert(sketch, entity, layer, blocks)
        elif entity.dxftype() != "ATTDEF":
            _add_entity(sketch, entity, layer)


def _add_insert(sketch: Sketch, insert: Any, layer: str, blocks: dict[str, Sketch]) -> None:
    if (block := insert.block()) is None:
        raise ValueError(f'there is no block "{insert.dxf.name}"')
    if block.name not in blocks:
        blocks[block.name] = Sketch()
        blocks[block.name].remarks["external references skipped"] += block.block.is_xref
        add_entities(blocks[block.name], block, blocks)
    part, matrix = blocks[block.name], np.array(list(insert.matrix44().rows()))
    points = np.array(part.coordinates).reshape(-1, 3) @ matrix[:3, :3] + matrix[3, :3]
    # In a block, the layer 0 means that of the insert.
    sketch.add_copies(part, points + _offsets(insert)[:, None], {"0": layer})


def _grid(insert: Any) -> tuple[int, int]:
    """Rows and columns. A count of 0 means 1, and copies with no spacing are one."""
    keys = insert.dxf
    return (
        max(keys.row_count, 1) if keys.row_spacing else 1,
        max(keys.column_count, 1) if keys.column_spacing else 1,
    )


def _offsets(insert: Any) -> Array:
    """(copies, 3), row by row. The grid turns with the insert, but is not scaled with it."""
    if (grid := _grid(insert)) == (1, 1):
        return np.zeros((1, 3))
    keys = insert.dxf
    turn = cmath.rect(1, math.radians(keys.rotation))
    steps = turn * keys.row_spacing * 1j, turn * keys.column_spacing
    turned = [tuple(insert.ocs().to_wcs((step.real, step.imag, 0))) for step in steps]
    offsets: Array = np.indices(grid).reshape(2, -1).T @ np.array(turned)
    return offsets


def _max_points(entity: Any) -> int:
    match entity.dxftype():
        case "POLYLINE" | "MESH":
            return len(entity.vertices)
        case "LWPOLYLINE":
            return len(entity)
        case "SPLINE":
            return len(entity.control_points)
        case _:
            return 4


def _add_entity(sketch: Sketch, entity: Any, layer: str) -> None:
    from ezdxf.render import MeshBuilder  # type: ignore[attr-defined]

    kind, keys = entity.dxftype(), entity.dxf
    if kind == "LINE":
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
        positions = entity.points_in_wcs() if kind == "POLYLINE" else entity.vertices_in_wcs()
        points = list(sketch.add_points(positions))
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
