"""A drawing as read from its file, before welding."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

import numpy as np

from sandbox.compute.arrays import Array

MAX_COORDINATE = 1e12  # Map coordinates in millimetres reach 1e10.


class Sketch:
    """Lines, faces and marks are indices of points, and each has the name of its layer."""

    def __init__(self) -> None:
        self.coordinates = array("d")  # x, y and z of each point in turn
        self.lines = array("q")  # The two ends of each in turn.
        self.faces: list[tuple[int, ...]] = []
        self.marks: list[int] = []
        self.line_layers: list[str] = []
        self.face_layers: list[str] = []
        self.mark_layers: list[str] = []
        self.remarks: Counter[str] = Counter()  # What was skipped or changed, and how often.
        self.unit_code = 0  # DXF's $INSUNITS; 0 is unknown.
        self.ignores_case = False  # In the names of layers.

    @property
    def point_count(self) -> int:
        return len(self.coordinates) // 3

    def add_points(self, points: Iterable[Iterable[float]]) -> range:
        first = self.point_count
        self.coordinates.extend(part for point in points for part in point)
        return range(first, self.point_count)

    def add_segments(self, coordinates: Iterable[float], layers: list[str]) -> None:
        """Lines with ends of their own, as six coordinates each."""
        first = self.point_count
        self.coordinates.extend(coordinates)
        self.lines.extend(range(first, self.point_count))
        self.line_layers += layers

    def add_polyline(self, points: Sequence[int], layer: str) -> None:
        for ends in pairwise(points):
            self.lines.extend(ends)
            self.line_layers.append(layer)

    def add_face(self, corners: Iterable[int], layer: str) -> None:
        self.faces.append(tuple(corners))
        self.face_layers.append(layer)

    def add_marks(self, points: Sequence[int], layer: str) -> None:
        self.marks += points
        self.mark_layers += [layer] * len(points)

    def add_copies(self, block: "Sketch", positions: Array, layers: Mapping[str, str]) -> None:
        """Add copies of a block at `positions`, (copies, points, 3). `layers` renames some."""
        copies, firsts = (
            len(positions),
            self.point_count + block.point_count * np.arange(len(positions)),
        )

        def renamed(names: list[str]) -> list[str]:
            return [layers.get(name, name) for name in names] * copies

        self.coordinates.frombytes(positions.tobytes())
        self.lines.frombytes(np.add.outer(firsts, np.array(block.lines)).tobytes())
        self.marks += np.add.outer(firsts, np.array(block.marks, np.int64)).ravel().tolist()
        corners = [np.add.outer(firsts, face).tolist() for face in block.faces]
        self.faces += map(tuple, chain.from_iterable(zip(*corners, strict=True)))
        self.line_layers += renamed(block.line_layers)
        self.face_layers += renamed(block.face_layers)
        self.mark_layers += renamed(block.mark_layers)
        self.remarks.update({what: count * copies for what, count in block.remarks.items()})

    def notes(self) -> list[str]:
        return [f"{what}: {count}" for what, count in self.remarks.items() if count]
