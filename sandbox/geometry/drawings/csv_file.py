"""A table with the two ends of a line in each row, as spreadsheets and scripts save it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sandbox.core.files import read_text
from sandbox.core.names import from_cell
from sandbox.geometry.drawings.sketch import FARTHEST, Sketch

_Row = tuple[int, list[str]]  # Its line, and its cells.
_DELIMITERS = ";\t,| "
# Grasshopper puts braces around a point, and word processors have a minus of their own.
_PLAIN = str.maketrans("\u2212", "-", "{}")
_LOOKED_AT = 50  # rows, to tell the delimiter by
_END = r"(?:start|end|from|to|begin|point|pt|p|[abij]|\d)*"
_COORDINATE = re.compile(f"{_END}([xyz]){_END}")
_COMMENT = re.compile(r"\s*#(?!N/A|[A-ZÜ/0]+[!?]|#+$)")  # Unlike a spreadsheet's #REF! or ####.
_GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")
_EXPECTED = "expected six numbers: x, y and z of each end"


def read_csv(path: Path) -> Sketch:
    lines = read_text(path).translate(_PLAIN).split("\n")

    def numbers_seen(delimiter: str) -> int:
        counts = (len(_numeric(row)) for _, row in islice(_rows(lines, delimiter), _LOOKED_AT))
        return sum(min(count, 6) for count in counts if count >= 4)

    delimiter = max(_DELIMITERS, key=numbers_seen)
    rows = list(_rows(lines, delimiter))
    first = next((k for k, (_, row) in enumerate(rows) if len(_numeric(row)) >= 4), None)
    if first is None:
        raise ValueError(f"line {rows[-1][0] if rows else 1}: {_EXPECTED}")
    above = [row for _, row in rows[:first]]
    header = next(filter(_named_columns, reversed(above)), [])
    columns, layer = _layout(header, rows[first])
    # A title may hold a number or two, but a broken row is no title.
    for line, row in rows[:first]:
        if len(_numeric(row)) > 1 and _numeric(row)[0] == columns[0] and row is not header:
            raise ValueError(f'line {line}: {_EXPECTED}, not "{", ".join(row)}"')
    sketch, coordinates, layers = Sketch(), [], []
    width = len(header) or layer + (len(rows[first][1]) > layer)
    for line, row in rows[first:]:
        try:
            ends = [0.0 if k is None else float(row[k].replace(",", ".")) for k in columns]
        except (ValueError, IndexError):
            if row == header:
                continue
            ends = []
        is_shifted = len(row) > width and _numeric(row[width:])  # Such as by a decimal comma.
        if is_shifted or not (ends and sum(map(abs, ends)) <= FARTHEST):
            raise ValueError(f'line {line}: {_EXPECTED}, not "{", ".join(row)}"')
        coordinates += ends
        layers.append(from_cell(row[layer].strip()) if layer < len(row) else "")
    _refuse_thousands(rows[first:], [k for k in columns if k is not None], delimiter)
    sketch.add_segments(coordinates, layers)
    sketch.remarks["rows of titles skipped"] += len(above) - bool(above)
    return sketch


def _rows(lines: list[str], delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if (text := "".join(row).strip()) and not (text[0] == "#" and _COMMENT.match(row[0])):
                yield reader.line_num, row
            elif text and _named_columns(names := row[row[0] == "#" :]):
                yield reader.line_num, names  # NumPy writes its header as a comment.
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error


def _refuse_thousands(rows: list[_Row], columns: list[int], delimiter: str) -> None:
    """A comma is read as a decimal one, unless all of them could as well be parting thousands."""
    cells = [row[k] for _, row in rows for k in columns]
    commas = [cell for cell in cells if "," in cell]
    is_english = commas and (delimiter == "," or any("." in cell for cell in cells))
    if is_english and all(map(_GROUPED.fullmatch, commas)):
        line = next(line for line, row in rows if commas[0] in row)
        advice = "save it with decimal points, and no separators of thousands"
        raise ValueError(f'line {line}: "{commas[0]}" can be read in two ways: {advice}')


def _numeric(row: list[str]) -> list[int]:
    number = r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*"
    return [k for k, cell in enumerate(row) if re.fullmatch(number, cell, re.IGNORECASE)]


def _named_columns(header: list[str]) -> list[int | None]:
    """Those of x, y and z of each end, if it names them. A plan has no z."""
    found: dict[str, list[tuple[str, int]]] = {"x": [], "y": [], "z": []}
    for column, cell in enumerate(header):
        name = re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", cell.lower())
        if match := _COORDINATE.fullmatch(name):
            found[match[1]].append((name.replace(match[1], ""), column))
    if [len(each) for each in found.values()] not in ([2, 2, 2], [2, 2, 0]):
        return []
    # The ends are told apart by their names, as the columns may be in any order.
    pairs = [[column for _, column in sorted(each)] for each in found.values()]
    is_reversed = found["x"][0] > found["x"][1]
    return [pair[end ^ is_reversed] if pair else None for end in (0, 1) for pair in pairs]


def _layout(header: list[str], first: _Row) -> tuple[list[int | None], int]:
    """The columns of the six coordinates, and that of the layer, which may be past the last."""
    line, row = first
    if header:
        names = [cell.strip().lower() for cell in header]
        return _named_columns(header), names.index("layer") if "layer" in names else 2**31
    numeric = _numeric(row)
    if len(numeric) > 6:
        advice = "name the coordinates x1, y1, z1, x2, y2, z2 in a header"
        raise ValueError(f"line {line}: there are {len(numeric)} numbers in a row: {advice}")
    if len(numeric) < 6:
        raise ValueError(f'line {line}: {_EXPECTED}, not "{", ".join(row)}"')
    return list(numeric), numeric[-1] + 1
