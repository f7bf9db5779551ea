"""What a workshop needs: a list of members to cut, and the faces laid out flat.

Members and panels are numbered from 1, in the order of the net's edges and faces.
"""

import csv
from pathlib import Path

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SandboxError
from sandbox.files.escaping import as_cell
from sandbox.files.spreadsheets import encoding_for
from sandbox.formfinding.dxf import NUMBERS, PANELS, Document, attach
from sandbox.formfinding.facing import facing_out
from sandbox.formfinding.relaxation.blocks import summed
from sandbox.formfinding.relaxation.result import Relaxed
from sandbox.formfinding.shape import Shape, norms, units
from sandbox.formfinding.units import unit_name
from sandbox.formfinding.warp import Panels
from sandbox.geometry.drawings.net import Net, sides_of
from sandbox.geometry.mesh import Mesh

_CORNERS = "corners"  # A layer.
_MOST_STRAIN = 0.05  # Steel works below 0.01, and a fibre rope below this.
_GAP = 0.1  # Of a usual panel.


def write_cutting_list(
    path: Path, net: Net, shape: Shape, layers: list[str], ea: float | None = None
) -> list[str]:
    """With `ea`, the members' axial stiffness, each is cut to the length that it has unloaded.

    Returns a warning if the list is not one to cut from.
    """
    strains = shape.forces / ea if ea else 0 * shape.forces
    if strains.min(initial=0) <= -1:
        raise SandboxError(f"ea: {ea:g} is less than the force in a strut, {-shape.forces.min():g}")
    unit = f" ({name})" if (name := unit_name(net.unit_code)) else ""
    header = ["member", "layer", "node1", "node2", f"length{unit}", f"cut length{unit}", "force"]
    numbers = (*shape.edges.T, shape.lengths, shape.lengths / (1 + strains), shape.forces)
    rows = list(zip(map(as_cell, layers), *(each.tolist() for each in numbers), strict=True))
    members = np.flatnonzero(~shape.in_film) if isinstance(shape, Relaxed) else range(len(rows))
    with path.open("w", encoding=encoding_for(layers[k] for k in members), newline="") as file:
        csv.writer(file).writerows([header, *((k + 1, *rows[k]) for k in members)])
    if not len(members):
        return ["the cutting list is EMPTY: the form has no cable or bar, and a film is not cut"]
    if (strain := abs(strains[members]).max()) > _MOST_STRAIN:
        return [
            f"the cut lengths are NOT to be trusted: an ea of {ea:g} strains a member by "
            f"{100 * strain:.3g}%. It is modulus times area, in the unit of the forces"
        ]
    return []


def write_panels(path: Path, net: Net, shape: Shape, up: int) -> str:
    """Each face as seen from outside, in its mean plane. Returns a note on how true they are."""
    if not net.faces:
        raise SandboxError("panels: the drawing has no faces")
    sides, sizes = sides_of(net.faces), np.fromiter(map(len, net.faces), np.int64)
    firsts, face_of = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
    lines = shape.nodes[sides[:, 1]] - shape.nodes[sides[:, 0]]
    frames = _frames(net, shape.nodes, up, lines[np.lexsort((-norms(lines), face_of))[firsts]])
    arms = shape.nodes[sides[:, 0]] - shape.nodes[sides[firsts, 0]][face_of]
    corners, flat_lines = (np.einsum("kij,kj->ki", frames[face_of], each) for each in (arms, lines))
    low, high = np.minimum.reduceat(corners, firsts), np.maximum.reduceat(corners, firsts)
    corners += (_shelved(high - low) - low)[face_of]

    document, warp = Document(net.unit_code), Panels(net.faces).warp(shape.nodes)
    for k, outline in enumerate(np.split(corners, firsts[1:])):
        cut = document.space.add_lwpolyline(
            outline.tolist(), "xy", close=True, dxfattribs=document.on(PANELS)
        )
        attach(cut, panel=k + 1, warp=float(warp[k]))
        centre, (long, short) = outline.mean(axis=0), high[k] - low[k]
        height = max(min(0.13 * long, 0.22 * short), 1e-9)
        document.label(k + 1, centre.tolist(), height, NUMBERS)
        for node, corner in zip(net.faces[k], outline + 0.3 * (centre - outline), strict=True):
            document.label(node, corner.tolist(), 0.4 * height, _CORNERS)
    document.save(path)
    short = (norms(lines) - norms(flat_lines)).max()
    return (
        f"{len(sizes)} panels laid flat: warp at most {warp.max():.3g}, "
        f"and no side short by more than {short:.3g}"
    )


def _frames(net: Net, nodes: Array, up: int, longest: Array) -> Array:
    """(f, 2, 3): x and y in each face's plane, with x along its `longest` side, (f, 3)."""
    triangles, face_of = net.triangles
    areas = facing_out(Mesh(nodes - nodes[0], triangles), up).area_vectors()
    normal = units(summed(len(longest), face_of, areas))
    y = units(np.cross(normal, longest))
    return np.stack([np.cross(y, normal), y], axis=1)


def _shelved(boxes: Array) -> Array:
    """The low corners of `boxes`, (f, 2), in order, in rows that fill about a square."""
    boxes = boxes + _GAP * np.median(boxes)
    width = max(boxes.prod(axis=1).sum() ** 0.5 * 1.3, boxes[:, 0].max())
    places: Array = np.empty_like(boxes)
    x, top, deepest = 0.0, 0.0, 0.0
    for k, (wide, high) in enumerate(boxes.tolist()):
        if x + wide > width:
            x, top, deepest = 0.0, top - deepest, 0.0
        places[k], x, deepest = (x, top - high), x + wide, max(deepest, high)
    places[:, 1] -= top - deepest
    return places
