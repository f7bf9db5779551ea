"""The lines, faces, points and straight curves of a Wavefront OBJ file. Groups are its layers."""

from pathlib import Path

from sandbox.files.access import read_text
from sandbox.geometry.drawings.sketch import MAX_COORDINATE, Sketch
from sandbox.geometry.obj import parse_vertex, statements
from sandbox.limits import FILE_BYTES

_MIN_INDICES = {"p": 1, "l": 2, "curv": 2, "f": 3}
_SKIPPED = {"surf": "free-form surfaces skipped", "curv2": "trimming curves skipped"}


def read_obj(path: Path) -> Sketch:
    text, sketch = read_text(path), Sketch()
    layer, degree, open_curve_line = "", "1", 0
    forward_references: list[tuple[int, int]] = []  # Lines that name a vertex which is yet to come.
    for line, (keyword, *words) in statements(text):
        if keyword == "v":
            sketch.coordinates.extend(parse_vertex(words, line, MAX_COORDINATE))
        elif keyword in _MIN_INDICES:
            points = _indices(keyword, words, sketch.point_count, line)
            if max(points) >= sketch.point_count:
                forward_references.append((line, max(points)))
            open_curve_line = line if keyword == "curv" else open_curve_line
            if keyword == "f":
                sketch.add_face(points, layer)
            elif keyword == "p":
                sketch.add_marks(points, layer)
            elif keyword == "l" or degree == "1":
                sketch.add_polyline(points, layer)
            else:
                sketch.remarks[f"curves of degree {degree} skipped"] += 1
        elif keyword in ("g", "o"):
            layer = " ".join(words)
        elif keyword == "deg":
            degree = words[0] if words else degree
        elif keyword == "end":
            open_curve_line = 0
        elif keyword in _SKIPPED:
            sketch.remarks[_SKIPPED[keyword]] += 1
    for line, point in forward_references:
        if point >= sketch.point_count:
            raise ValueError(f"line {line}: there is no vertex {point + 1} of {sketch.point_count}")
    if open_curve_line:
        raise ValueError(
            f'line {open_curve_line}: this curve has no "end", so the file is cut short'
        )
    if (last := text.rstrip()).rpartition("\n")[2].partition("#")[0].endswith("\\"):
        line = last.count("\n") + 1
        raise ValueError(f"line {line}: it goes on with \\, but the file is cut short there")
    return sketch


def _indices(keyword: str, words: list[str], so_far: int, line: int) -> list[int]:
    # A curve starts with the range of its parameter.
    listed = words[2:] if keyword == "curv" else words
    try:
        numbers = [int(word.partition("/")[0]) for word in listed]
    except ValueError:
        numbers = []
    if len(numbers) < _MIN_INDICES[keyword]:
        expected = f"{keyword} takes {_MIN_INDICES[keyword]} or more indices"
        raise ValueError(f'line {line}: {expected}, not "{" ".join(words)}"')
    points = [number - 1 if number >= 0 else so_far + number for number in numbers]
    if min(points) < 0 or max(points) > FILE_BYTES:
        number = numbers[points.index(min(points) if min(points) < 0 else max(points))]
        raise ValueError(f"line {line}: there is no vertex {number} of {so_far}")
    return points
