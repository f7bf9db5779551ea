"""A found shape, for a CAD program or a spreadsheet. Each file can be read as a drawing again."""

import csv
import numbers
import os
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.files.access import replacing, writable
from sandbox.files.escaping import as_cell
from sandbox.formfinding.anchors import Axis
from sandbox.formfinding.dxf import ANCHORS, COMPRESSION, PANELS, TENSION, write_dxf
from sandbox.formfinding.layers import written_names
from sandbox.formfinding.shape import Shape, incidence, norms
from sandbox.formfinding.units import unit_code, unit_name
from sandbox.formfinding.workshop import write_cutting_list, write_panels
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.mesh import pair_keys
from sandbox.geometry.tables import listed

SUFFIXES = (".obj", ".dxf", ".csv")
_STALE = "the shape's forces are those of other nodes: move it with shape.moved_to(nodes)"

_Name = str | os.PathLike[str]
_Progress = Callable[[float], None]


class _Lines(NamedTuple):
    ends: Array  # (k, 2)
    layers: list[str]  # As the format spells them.


class Written(NamedTuple):
    files: list[Path]
    renamed: list[str]  # A sentence for each layer whose name the format cannot hold.
    left_out: list[str]  # Layers that the file does not keep.
    remarks: list[str]
    doubts: list[str]  # Of whether the files say what was meant.

    def notes(self) -> list[str]:
        lost = f"layers that this format does not keep: {listed(self.left_out)}"
        return self.renamed + [lost] * bool(self.left_out) + self.remarks + self.doubts


class Outputs(NamedTuple):
    """The files that are wanted, and how."""

    form: _Name | None = None
    cutting_list: _Name | None = None
    panels: _Name | None = None
    units: str | None = None
    ea: float | None = None
    up: Axis = "z"

    def files(self) -> list[Path]:
        """All that would be replaced. It raises `SandboxError` now for what would fail later."""
        unit_code(self.units, 0)
        if self.ea is not None and not (isinstance(self.ea, numbers.Real) and 0 < self.ea < 1e300):
            raise SandboxError(f"ea: expected a force above 0, got {self.ea!r}")
        if self.up not in ("y", "z"):
            raise SandboxError(f'up: expected "y" or "z", got {self.up!r}')
        files = [] if self.form is None else files_of(writable(self.form, SUFFIXES))
        for name, suffix in ((self.cutting_list, ".csv"), (self.panels, ".dxf")):
            files += [] if name is None else [writable(name, [suffix])]
        for one, other in combinations(files, 2):
            if str(one.resolve()).casefold() == str(other.resolve()).casefold():
                raise SandboxError(f"{other}: it would be written twice: choose another name")
        return files


def write(
    path: _Name,
    net: Net,
    shape: Shape,
    *,
    cutting_list: _Name | None = None,
    panels: _Name | None = None,
    units: str | None = None,
    ea: float | None = None,
    up: Axis = "z",
) -> list[Path]:
    """Write `shape`, with the faces and layers of its `net`, and return the files.

    A CSV has a row for each edge, and `NAME-nodes.csv` beside it a row for each node. If anything
    fails, existing files are left as they were. It warns of a layer that has to be renamed, of
    doubtful units or cut lengths, and of nodes that were replaced without `Shape.moved_to`.

    `cutting_list` is a CSV of members, less their stretch if `ea` gives their axial stiffness.
    `panels` is a DXF of the faces laid flat, as seen from `up`. `units`, such as "mm", is what
    those and a DXF declare: by default the drawing's, or else metres.
    """
    written = write_files(Outputs(path, cutting_list, panels, units, ea, up), net, shape)
    lengths = norms(incidence(len(shape.nodes), shape.edges) @ shape.nodes)
    is_stale = not np.allclose(lengths, shape.lengths, rtol=1e-6, atol=0)
    for note in written.renamed + written.doubts + [_STALE] * is_stale:
        warnings.warn(note, stacklevel=2)
    return written.files


def write_files(
    outputs: Outputs, net: Net, shape: Shape, progress: _Progress = lambda _: None
) -> Written:
    """`progress` gets the fraction that is done, where that is known."""
    written = Written(outputs.files(), [], [], [], [])
    if len(shape.nodes) != len(net.nodes):
        raise SandboxError(f"the shape has {len(shape.nodes)} nodes, and the net {len(net.nodes)}")
    suffix = written.files[0].suffix.lower()
    has_units = outputs.cutting_list or suffix == ".dxf" or outputs.panels
    if has_units and not (outputs.units or net.unit_code):
        written.remarks.append("the drawing does not give its units, so they are written as metres")
    drawn_in, net = net.unit_code, replace(net, unit_code=unit_code(outputs.units, net.unit_code))
    if has_units and drawn_in and net.unit_code not in (0, drawn_in):
        written.doubts.append(
            f"the drawing is in {unit_name(drawn_in) or 'another unit'}, and the files say "
            f"{unit_name(net.unit_code)}: NO number was converted"
        )
    with ExitStack() as stack:
        drafts = (stack.enter_context(replacing(file)) for file in written.files)
        if outputs.form is not None:
            lines = _lines(net, shape, suffix, written)
            if suffix == ".obj":
                _write_obj(next(drafts), net, shape, lines)
            elif suffix == ".dxf":
                write_dxf(next(drafts), net, shape, lines.layers, progress, bool(outputs.panels))
            else:
                _write_edges(next(drafts), shape, lines)
                _write_nodes(next(drafts), shape)
        if outputs.cutting_list is not None:
            layers = _layers(net, shape.edges)
            written.doubts.extend(write_cutting_list(next(drafts), net, shape, layers, outputs.ea))
        if outputs.panels is not None:
            written.remarks.append(write_panels(next(drafts), net, shape, "xyz".index(outputs.up)))
    return written


def _lines(net: Net, shape: Shape, suffix: str, written: Written) -> _Lines:
    """Those that a format needs. What becomes of their layers is added to `written`."""
    lines = shape.edges
    if suffix == ".obj":  # An OBJ's faces imply their sides.
        lines = lines[~np.isin(pair_keys(lines), pair_keys(sides_of(net.faces)))]
    layers = _layers(net, lines)
    names = written_names(layers, suffix)
    written.renamed.extend(
        f"the layer {name!r} is written as {new!r}, as {suffix[1:].upper()} cannot hold that name"
        for name, new in names.items()
        if name and new != name
    )
    own = (TENSION, COMPRESSION, *(() if suffix == ".csv" else (ANCHORS, PANELS)))
    written.left_out.extend(name for name in net.layers if name not in names and name not in own)
    return _Lines(lines, [names[name] for name in layers])


def files_of(target: Path) -> list[Path]:
    """All that writing to `target` replaces."""
    is_table = target.suffix.lower() == ".csv"
    return [target, target.with_stem(f"{target.stem}-nodes")] if is_table else [target]


def _layers(net: Net, edges: Array) -> list[str]:
    """A live net may have lost edges, or gained some."""
    known = dict(zip(pair_keys(net.edges).tolist(), net.edge_layers, strict=True))
    return [known.get(key, "") for key in pair_keys(edges).tolist()]


def _write_obj(path: Path, net: Net, shape: Shape, lines: _Lines) -> None:
    rows = [f"v {x!r} {y!r} {z!r}" for x, y, z in shape.nodes.tolist()]
    numbered = zip(lines.layers, (lines.ends + 1).tolist(), strict=True)
    for layer, group in groupby(numbered, lambda line: line[0]):
        rows += [f"g {layer}", *(f"l {a} {b}" for _, (a, b) in group)]
    rows += [f"g {PANELS}"] * bool(net.faces)
    rows += [f"f {' '.join(str(corner + 1) for corner in face)}" for face in net.faces]
    rows += [f"g {ANCHORS}", *(f"p {anchor + 1}" for anchor in shape.anchors)]
    path.write_text("\n".join(rows) + "\n", encoding="utf-8", newline="\n")


def _write_edges(path: Path, shape: Shape, lines: _Lines) -> None:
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
