"""A found shape as a DXF, with each member's force as data and as colour.

A line can be on one layer only, and stays on that of its drawing, so that it reads back. The layers
`tension` and `compression` hold a copy of it, as a polyline, so that no count of lines is doubled.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.formfinding.shape import Shape
from sandbox.geometry.drawings.net import Net

ANCHORS, PANELS, NUMBERS = "anchors", "panels", "numbers"
TENSION, COMPRESSION = "tension", "compression"
APPLICATION = "PARTICLE_SANDBOX"  # Of extended data.
_RED, _BLUE = 1, 5  # In AutoCAD's index.
_SLACK_RGB, _TENSION_RGB, _COMPRESSION_RGB = np.array([[170] * 3, [255, 0, 0], [0, 60, 255]])
_TEXT, _REAL, _INTEGER = 1000, 1040, 1071  # Group codes.
_NO_FORCE = 1e-9  # Of the largest.
_PROGRESS_INTERVAL = 2000  # entities


class Document:
    """Model space, with layers that are added as they are used."""

    def __init__(self, unit_code: int) -> None:
        from ezdxf import new  # type: ignore[attr-defined]

        self._document = new(units=unit_code)
        self._document.appids.add(APPLICATION)
        self.space = self._document.modelspace()

    def on(self, layer: str, color: int = 7) -> dict[str, Any]:
        if layer not in self._document.layers:
            self._document.layers.add(layer, color=color)
        return {"layer": layer}

    def label(self, text: object, place: Any, height: float, layer: str) -> None:
        from ezdxf.enums import TextEntityAlignment

        label = self.space.add_text(str(text), height=height, dxfattribs=self.on(layer))
        label.set_placement(place, align=TextEntityAlignment.MIDDLE_CENTER)

    def save(self, path: Path) -> None:
        self._document.saveas(path)


def attach(entity: Any, **values: float) -> None:
    """As extended data: each name, and then its number."""
    tags: list[tuple[int, object]] = []
    for name, value in values.items():
        tags += [(_TEXT, name), (_INTEGER if isinstance(value, int) else _REAL, value)]
    entity.set_xdata(APPLICATION, tags)


def write_dxf(
    path: Path,
    net: Net,
    shape: Shape,
    layers: list[str],
    progress: Callable[[float], None],
    is_numbered: bool,
) -> None:
    """`layers` has one for each edge. If `is_numbered`, each face has its number written on it."""
    document, nodes = Document(net.unit_code), shape.nodes.tolist()
    space, shares = document.space, shape.forces / abs(shape.forces).max(initial=1e-300)
    columns = shape.edges, shape.forces, shape.lengths, shares, _true_colors(shares)
    members = zip(*(each.tolist() for each in columns), layers, strict=True)
    for number, ((a, b), force, length, share, rgb, layer) in enumerate(members, 1):
        if number % _PROGRESS_INTERVAL == 0:
            progress(number / len(layers) / 2)  # Saving takes about as long again.
        side, color = (COMPRESSION, _BLUE) if force < 0 else (TENSION, _RED)
        colors = {"color": color, "true_color": rgb}
        drawn: list[Any] = [space.add_line(nodes[a], nodes[b], document.on(layer) | colors)]
        if abs(share) > _NO_FORCE:
            copy = document.on(side, color) | colors
            drawn.append(space.add_polyline3d([nodes[a], nodes[b]], dxfattribs=copy))
        for entity in drawn:
            attach(entity, force=force, length=length, member=number)
    for number, face in enumerate(net.faces, 1):
        corners = [nodes[corner] for corner in face]
        if len(corners) <= 4:
            panel: Any = space.add_3dface(corners, document.on(PANELS))
        else:
            panel = space.add_mesh(document.on(PANELS))
            with panel.edit_data() as mesh:
                mesh.add_face(corners)
        attach(panel, panel=number)
        if is_numbered:
            height = 0.15 * float(np.ptp(corners, axis=0).max())
            document.label(number, np.mean(corners, axis=0).tolist(), height, NUMBERS)
    for anchor, (x, y, z) in zip(shape.anchors.tolist(), shape.reactions.tolist(), strict=True):
        attach(space.add_point(nodes[anchor], document.on(ANCHORS)), node=anchor, rx=x, ry=y, rz=z)
    document.save(path)


def _true_colors(shares: Array) -> Array:
    """As 0xRRGGBB, for forces from -1 to 1."""
    full = np.where(shares[:, None] < 0, _COMPRESSION_RGB, _TENSION_RGB)
    rgb = _SLACK_RGB + (full - _SLACK_RGB) * abs(shares[:, None]) ** 0.5
    packed: Array = rgb.round().astype(np.int64) @ [1 << 16, 1 << 8, 1]
    return packed
