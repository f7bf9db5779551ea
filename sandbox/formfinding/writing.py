"""A found shape, for a CAD program or a spreadsheet. Each file can be read as a drawing again."""

import csv
import os
import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np

from sandbox.core.arrays import Array
from sandbox.core.errors import SandboxError
from sandbox.core.files import replacing, writable
from sandbox.core.names import as_cell, on_one_line
from sandbox.formfinding.shape import Shape
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.mesh import pair_keys

_ANCHORS, _PANELS = "anchors", "panels"  # Layers.
_TENSION, _COMPRESSION = 1, 5  # AutoCAD's red and blue.


def write(path: str | os.PathLike[str], net: Net, shape: Shape) -> list[Path]:
    """Write `shape`, with the faces and layers of its `net`, and return the files.

    A CSV has a row for each edge, and `NAME-nodes.csv` beside it a row for each node. If anything
    fails, existing files are left as they were.
    """
    target = writable(path, WRITERS)
    if len(shape.nodes) != len(net.nodes):
        raise SandboxError(f"the shape has {len(shape.nodes)} nodes, and the net {len(net.nodes)}")
    files = files_of(target)
    with replacing(target) as draft:
        WRITERS[target.suffix.lower()](draft, net, shape)
        for beside in files[1:]:
            with replacing(beside) as second:
                _write_nodes(second, shape)
    return files


def files_of(target: Path) -> list[Path]:
    """All that writing to `target` replaces."""
    is_table = target.suffix.lower() == ".csv"
    return [target, target.with_stem(f"{target.stem}-nodes")] if is_table else [target]


def _layers(net: Net, edges: Array) -> list[str]:
    """A live net may have lost edges, or gained some."""
    known = dict(zip(pair_keys(net.edges).tolist(), net.edge_layers, strict=True))
    return [known.get(key, "") for key in pair_keys(edges).tolist()]


def _write_obj(path: Path, net: Net, shape: Shape) -> None:
    rows = [f"v {x!r} {y!r} {z!r}" for x, y, z in shape.nodes.tolist()]
    bare = shape.edges[~np.isin(pair_keys(shape.edges), pair_keys(sides_of(net.faces)))]
    lines = zip(_layers(net, bare), (bare + 1).tolist(), strict=True)
    for layer, group in groupby(lines, lambda line: line[0]):
        rows += [f"g {on_one_line(layer) or 'edges'}", *(f"l {a} {b}" for _, (a, b) in group)]
    rows += [f"g {_PANELS}"] * bool(net.faces)
    rows += [f"f {' '.join(str(corner + 1) for corner in face)}" for face in net.faces]
    rows += [f"g {_ANCHORS}", *(f"p {anchor + 1}" for anchor in shape.anchors)]
    path.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="\n")


def _write_dxf(path: Path, net: Net, shape: Shape) -> None:
    from ezdxf.filemanagement import new

    document, nodes = new(units=net.unit_code), shape.nodes.tolist()
    space = document.modelspace()

    def on(layer: str) -> dict[str, object]:
        name = re.sub(r'[<>/\\":;?*|=`,]', "_", layer) or "edges"
        if name not in document.layers:
            document.layers.add(name)
        return {"layer": name}

    layers = _layers(net, shape.edges)
    for (a, b), force, layer in zip(shape.edges.tolist(), shape.forces, layers, strict=True):
        color = _COMPRESSION if force < 0 else _TENSION
        space.add_line(nodes[a], nodes[b], on(layer) | {"color": color})
    for face in net.faces:
        corners = [nodes[corner] for corner in face]
        if len(corners) <= 4:
            space.add_3dface(corners, on(_PANELS))
        else:
            with space.add_mesh(on(_PANELS)).edit_data() as mesh:
                mesh.add_face(corners)
    for anchor in shape.anchors:
        space.add_point(nodes[anchor], on(_ANCHORS))
    document.saveas(path)


def _write_edges(path: Path, net: Net, shape: Shape) -> None:
    ends = shape.nodes[shape.edges].reshape(-1, 6)
    columns = [*ends.T, *shape.edges.T, shape.lengths, shape.forces]
    layers = list(map(as_cell, _layers(net, shape.edges)))
    header = "x1 y1 z1 x2 y2 z2 node1 node2 length force layer"
    _write_table(path, header, [*columns, np.array(layers, object)])


def _write_nodes(path: Path, shape: Shape) -> None:
    is_anchor, reactions = np.zeros(len(shape.nodes), int), np.zeros_like(shape.nodes)
    is_anchor[shape.anchors], reactions[shape.anchors] = 1, shape.reactions
    columns = [np.arange(len(is_anchor)), *shape.nodes.T, is_anchor, *reactions.T]
    _write_table(path, "node x y z anchor rx ry rz", columns)


def _write_table(path: Path, header: str, columns: Iterable[Array]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*(column.tolist() for column in columns), strict=True)
        csv.writer(file).writerows([header.split(), *rows])


WRITERS = {".obj": _write_obj, ".dxf": _write_dxf, ".csv": _write_edges}
