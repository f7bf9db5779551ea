"""A found shape, for a CAD program or a spreadsheet. Each file can be read as a drawing again."""

import csv
import os
import warnings
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.files.access import replacing, writable
from sandbox.files.escaping import as_cell
from sandbox.formfinding.layers import written_names
from sandbox.formfinding.shape import Shape, incidence, norms
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.mesh import pair_keys
from sandbox.geometry.tables import listed

_ANCHORS, _PANELS = "anchors", "panels"  # Layer names.
_TENSION, _COMPRESSION = 1, 5  # AutoCAD's red and blue.
_STALE = "the shape's forces are those of other nodes: move it with shape.moved_to(nodes)"
_PROGRESS_INTERVAL = 2000  # entities

_Progress = Callable[[float], None]


class _Lines(NamedTuple):
    ends: Array  # (k, 2)
    layers: list[str]  # As the format spells them.


class Written(NamedTuple):
    files: list[Path]
    renamed: list[str]  # A sentence for each layer whose name the format cannot hold.
    left_out: list[str]  # Layers that the file does not keep.

    def notes(self) -> list[str]:
        lost = f"layers that this format does not keep: {listed(self.left_out)}"
        return self.renamed + [lost] * bool(self.left_out)


def write(path: str | os.PathLike[str], net: Net, shape: Shape) -> list[Path]:
    """Write `shape`, with the faces and layers of its `net`, and return the files.

    A CSV has a row for each edge, and `NAME-nodes.csv` beside it a row for each node. If anything
    fails, existing files are left as they were. It warns of a layer that has to be renamed, and of
    nodes that were replaced without `Shape.moved_to`.
    """
    written = write_files(path, net, shape)
    lengths = norms(incidence(len(shape.nodes), shape.edges) @ shape.nodes)
    is_stale = not np.allclose(lengths, shape.lengths, rtol=1e-6, atol=0)
    for note in written.renamed + [_STALE] * is_stale:
        warnings.warn(note, stacklevel=2)
    return written.files


def write_files(
    path: str | os.PathLike[str], net: Net, shape: Shape, progress: _Progress = lambda _: None
) -> Written:
    """`progress` gets the fraction that is done, where that is known."""
    target = writable(path, WRITERS)
    if len(shape.nodes) != len(net.nodes):
        raise SandboxError(f"the shape has {len(shape.nodes)} nodes, and the net {len(net.nodes)}")
    files, suffix, lines = files_of(target), target.suffix.lower(), shape.edges
    if suffix == ".obj":  # An OBJ's faces imply their sides.
        lines = lines[~np.isin(pair_keys(lines), pair_keys(sides_of(net.faces)))]
    layers = _layers(net, lines)
    names = written_names(layers, suffix)
    with replacing(target) as draft:
        WRITERS[suffix](draft, net, shape, _Lines(lines, [names[n] for n in layers]), progress)
        for beside in files[1:]:
            with replacing(beside) as second:
                _write_nodes(second, shape)
    renamed = [
        f"the layer {name!r} is written as {new!r}, as {suffix[1:].upper()} cannot hold that name"
        for name, new in names.items()
        if name and new != name
    ]
    own = () if suffix == ".csv" else (_ANCHORS, _PANELS)
    return Written(files, renamed, [n for n in net.layers if n not in names and n not in own])


def files_of(target: Path) -> list[Path]:
    """All that writing to `target` replaces."""
    is_table = target.suffix.lower() == ".csv"
    return [target, target.with_stem(f"{target.stem}-nodes")] if is_table else [target]


def _layers(net: Net, edges: Array) -> list[str]:
    """A live net may have lost edges, or gained some."""
    known = dict(zip(pair_keys(net.edges).tolist(), net.edge_layers, strict=True))
    return [known.get(key, "") for key in pair_keys(edges).tolist()]


def _write_obj(path: Path, net: Net, shape: Shape, lines: _Lines, _: _Progress) -> None:
    rows = [f"v {x!r} {y!r} {z!r}" for x, y, z in shape.nodes.tolist()]
    numbered = zip(lines.layers, (lines.ends + 1).tolist(), strict=True)
    for layer, group in groupby(numbered, lambda line: line[0]):
        rows += [f"g {layer}", *(f"l {a} {b}" for _, (a, b) in group)]
    rows += [f"g {_PANELS}"] * bool(net.faces)
    rows += [f"f {' '.join(str(corner + 1) for corner in face)}" for face in net.faces]
    rows += [f"g {_ANCHORS}", *(f"p {anchor + 1}" for anchor in shape.anchors)]
    path.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="\n")


def _write_dxf(path: Path, net: Net, shape: Shape, lines: _Lines, progress: _Progress) -> None:
    from ezdxf import new  # type: ignore[attr-defined]

    document, nodes = new(units=net.unit_code), shape.nodes.tolist()
    space = document.modelspace()

    total = len(lines.ends) + len(net.faces) + len(shape.anchors)

    def on(name: str) -> dict[str, object]:
        if len(space) % _PROGRESS_INTERVAL == 0:
            progress(len(space) / total / 2)  # Saving takes about as long again.
        if name not in document.layers:
            document.layers.add(name)
        return {"layer": name}

    for (a, b), force, layer in zip(lines.ends.tolist(), shape.forces, lines.layers, strict=True):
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


def _write_edges(path: Path, net: Net, shape: Shape, lines: _Lines, _: _Progress) -> None:
    ends = shape.nodes[shape.edges].reshape(-1, 6)
    columns = [*ends.T, *shape.edges.T, shape.lengths, shape.forces]
    layers = list(map(as_cell, lines.layers))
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


WRITERS: dict[str, Callable[[Path, Net, Shape, _Lines, _Progress], None]] = {
    ".obj": _write_obj,
    ".dxf": _write_dxf,
    ".csv": _write_edges,
}
