"""A drawing as its file has it, before any welding."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

FARTHEST = 1e12  # Map coordinates in millimetres reach 1e10.


class Sketch:
    """Lines, faces and marks are indices of points, and each has the name of its layer."""

    def __init__(self) -> None:
        self.coordinates: list[float] = []  # x, y and z of each point in turn
        self.lines: list[int] = []  # The two ends of each in turn.
        self.faces: list[tuple[int, ...]] = []
        self.marks: list[int] = []
        self.line_layers: list[str] = []
        self.face_layers: list[str] = []
        self.mark_layers: list[str] = []
        self.remarks: Counter[str] = Counter()  # What was skipped or changed, and how often.
        self.unit_code = 0  # DXF's $INSUNITS; 0 is unknown.

    @property
    def point_count(self) -> int:
        return len(self.coordinates) // 3

    def add_points(self, points: Iterable[Iterable[float]]) -> range:
        first = self.point_count
        self.coordinates += (part for point in points for part in point)
        return range(first, self.point_count)

    def add_segments(self, coordinates: list[float], layers: list[str]) -> None:
        """Lines with ends of their own, as six coordinates each."""
        first = self.point_count
        self.coordinates += coordinates
        self.lines += range(first, self.point_count)
        self.line_layers += layers

    def add_polyline(self, points: Sequence[int], layer: str) -> None:
        for ends in pairwise(points):
            self.lines += ends
            self.line_layers.append(layer)

    def add_face(self, corners: Iterable[int], layer: str) -> None:
        self.faces.append(tuple(corners))
        self.face_layers.append(layer)

    def add_marks(self, points: Sequence[int], layer: str) -> None:
        self.marks += points
        self.mark_layers += [layer] * len(points)

    def notes(self) -> list[str]:
        return [f"{what}: {count}" for what, count in self.remarks.items() if count]
