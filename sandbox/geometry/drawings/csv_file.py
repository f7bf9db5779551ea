"""A table with the two ends of a line in each row, as spreadsheets and scripts save it."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sandbox.files.access import read_text
from sandbox.files.escaping import from_cell
from sandbox.geometry.drawings.csv_columns import (
    Columns,
    allows_usual_order,
    has_vector,
    layer_column,
    may_have_vector,
    named_columns,
)
from sandbox.geometry.drawings.sketch import MAX_COORDINATE, Sketch
from sandbox.geometry.tables import Row, is_number, listed, rows_of

_DELIMITERS = ";\t,| "
# Grasshopper puts braces around a point, and word processors have a minus of their own.
_TO_PLAIN_NUMBER = str.maketrans("\u2212,", "-.", "{}")
_SAMPLE_ROWS = 50  # rows sampled to detect the delimiter
_COMMENT = re.compile(r"\s*#(?!N/A|[A-ZÜ/0]+[!?]|#+$)")  # Unlike a spreadsheet's #REF! or ####.
_GROUPED = re.compile(r"\s*\{?[-+\u2212]?[1-9]\d{0,2},\d{3}\}?\s*")
_EXPECTED = "expected six numbers: x, y and z of each end"
_ADVICE = "name the coordinates x1, y1, z1, x2, y2, z2 in a header"


class _Layout(NamedTuple):
    header: list[str]  # Empty unless it names the coordinates.
    columns: Columns
    layer: int  # Its column, which may be past the last.
    assumed: tuple[str, ...] = ()  # Headings that do not clearly name the ends they are read as.


def read_csv(path: Path) -> Sketch:
    lines = read_text(path).split("\n")
    delimiter = max(_DELIMITERS, key=lambda each: _delimiter_score(lines, each))
    rows, sketch = list(rows_of(lines, delimiter)), Sketch()
    first = _first_line(rows)
    layout = _layout(rows[:first], rows[first], delimiter)
    titles = [row for row in rows[:first] if not _is_comment(row[1])]
    # A title may contain a number or two, but must not hide a malformed row.
    for line, row in titles:
        numeric = _numeric(row)
        if len(numeric) > 1 and numeric[0] == layout.columns[0] and row != layout.header:
            raise _row_error(line, row)
    body = [row for row in rows[:first] if _is_comment(row[1])] + rows[first:]
    body = _without_column_numbers(_without_comments(body, layout, sketch), layout, sketch)
    if not body:
        raise ValueError(f"line {rows[-1][0]}: {_EXPECTED}, in a row that is no comment")
    _add_lines(sketch, body, layout)
    _refuse_thousands(body, layout, delimiter)
    if None in layout.columns:
        unread = set(_numeric(body[0][1])) - {*layout.columns, layout.layer}
        sketch.remarks["columns of numbers skipped, as none is named z"] += len(unread)
    if layout.assumed:
        sketch.remarks[f"headers read as two end points ({listed([*layout.assumed])})"] += 1
    sketch.remarks["rows of titles skipped"] += max(len(titles) - 1, 0)
    return sketch


def _first_line(rows: list[Row]) -> int:
    """The first row of numbers. One that starts with # counts only if all of them do."""
    for are_comments in (False, True):
        for number, (_, row) in enumerate(rows):
            if _is_comment(row) == are_comments and len(_numeric(row)) >= 4:
                return number
    raise ValueError(f"line {rows[-1][0] if rows else 1}: {_EXPECTED}")


def _delimiter_score(lines: list[str], delimiter: str) -> tuple[int, bool]:
    """How many numbers this delimiter yields, and as a tie-break whether it yields a header."""
    rows = [row for _, row in islice(rows_of(lines, delimiter), 4 * _SAMPLE_ROWS)]
    counted = [row for row in rows if not row[0].startswith("# ") and row[0] != "#"]
    counts = (len(_numeric(row)) for row in counted[:_SAMPLE_ROWS])
    return sum(min(n, 6) for n in counts if n >= 4), any(map(named_columns, rows[:3]))


def _layout(above: list[Row], first: Row, delimiter: str) -> _Layout:
    line, row = first
    numeric = _numeric(row)
    # NumPy writes its header as a comment, but # may also head a column of row numbers.
    headers = [(at, each[each[0] == "#" and len(each) > len(row) :]) for at, each in above]
    for at, header in reversed(headers):
        if columns := named_columns(header):
            return _named_layout(at, header, columns)
    layer, assumed = None, list[str]()
    for at, header in headers:
        headings = [header[k] for k in numeric if k < len(header) and header[k].strip()]
        is_prose = (delimiter == " " or _is_comment(header)) and len(header) != len(row)
        if len(headings) >= max(len(numeric) - 1, 4) and not is_prose and not _numeric(header):
            if len(numeric) != 6 or len(headings) != 6 or not allows_usual_order(headings):
                which = f"which of {listed(header)} are x, y and z of each end?"
                raise ValueError(f"line {at}: {_EXPECTED}, but {which} To say, {_ADVICE}")
            layer, assumed = layer_column(header), headings
    if len(numeric) > 6:
        raise ValueError(f"line {line}: there are {len(numeric)} numbers in a row: {_ADVICE}")
    if len(numeric) < 6:
        raise _row_error(line, row)
    return _Layout([], list(numeric), numeric[-1] + 1 if layer is None else layer, (*assumed,))


def _named_layout(line: int, header: list[str], columns: Columns) -> _Layout:
    headings, layer = [header[k] for k in columns if k is not None], layer_column(header)
    if has_vector(header, columns):
        cause = f"{listed(headings)} look like a point and a vector"
        raise ValueError(f"line {line}: {_EXPECTED}, but {cause}. If they are ends, {_ADVICE}")
    assumed = headings if may_have_vector(header, columns) else []
    return _Layout(header, columns, 2**31 if layer is None else layer, (*assumed,))


def _without_comments(rows: list[Row], layout: _Layout, sketch: Sketch) -> list[Row]:
    """A layer may start with #, and so may the ids in a first column, if all of them do."""
    others = {row[0].strip() for _, row in rows if not _is_comment(row)}
    is_name = layout.header and 0 not in layout.columns and (layout.layer == 0 or not others)
    kept = []
    for line, row in rows:
        if not _is_comment(row):
            kept.append((line, row))
        elif len(_numeric(row)) >= 4 or _ends([row[0].strip("# "), *row[1:]], layout):
            if is_name and row[0].strip("# ") not in others:
                kept.append((line, row))
            else:
                sketch.remarks["rows that start with # skipped"] += 1
    return kept


def _without_column_numbers(rows: list[Row], layout: _Layout, sketch: Sketch) -> list[Row]:
    """Skip pandas's default header, 0 to 5, unless as a line it shares an end with another."""
    numbers = [cell for cell in rows[0][1] if cell] if len(rows) > 1 else []
    if layout.header or numbers not in (list("012345"), list("0123456")):
        return rows
    others = [_ends(row, layout) for _, row in rows[1:]]
    if any(end in ([0, 1, 2], [3, 4, 5]) for each in others for end in (each[:3], each[3:])):
        return rows
    sketch.remarks["headers of column numbers skipped"] += 1
    return rows[1:]


def _add_lines(sketch: Sketch, rows: list[Row], layout: _Layout) -> None:
    header, layer = layout.header, layout.layer
    last = max(k or 0 for k in layout.columns)
    width = len(header) or max(layer + (len(rows[0][1]) > layer), last + 1)
    coordinates, layers = [], []
    for line, row in rows:
        if not (ends := _ends(row, layout)) and row == header:
            continue
        # A decimal comma, or row numbers with no heading, shift the cells to the right.
        is_shifted = len(row) > width and (
            _numeric(row[width:]) or (any(row[width:]) and _numeric(row[layer : layer + 1]))
        )
        if is_shifted or not (ends and sum(map(abs, ends)) <= MAX_COORDINATE):
            raise _row_error(line, row)
        coordinates += ends
        layers.append(from_cell(row[layer].strip()) if layer < len(row) else "")
    sketch.add_segments(coordinates, layers)


def _ends(row: list[str], layout: _Layout) -> list[float]:
    """Six coordinates, or none if one is not a number."""
    try:
        return [0.0 if k is None else _number(row[k]) for k in layout.columns]
    except (ValueError, IndexError):
        return []


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return float(cell.translate(_TO_PLAIN_NUMBER))


def _refuse_thousands(rows: list[Row], layout: _Layout, delimiter: str) -> None:
    """Reject a file whose commas could all be thousands separators as well as decimal marks."""
    cells = [row[k] for _, row in rows for k in layout.columns if k is not None]
    commas = [cell for cell in cells if "," in cell]
    is_english = commas and (delimiter == "," or any("." in cell for cell in cells))
    if is_english and all(map(_GROUPED.fullmatch, commas)):
        line = next(line for line, row in rows if commas[0] in row)
        advice = "save it with decimal points, and no separators of thousands"
        raise ValueError(f'line {line}: "{commas[0]}" can be read in two ways: {advice}')


def _is_comment(row: list[str]) -> bool:
    return "#" in row[0] and bool(_COMMENT.match(row[0]))


def _numeric(row: list[str]) -> list[int]:
    return [k for k, cell in enumerate(row) if is_number(cell.translate(_TO_PLAIN_NUMBER))]


def _row_error(line: int, row: list[str]) -> ValueError:
    return ValueError(f'line {line}: {_EXPECTED}, not "{", ".join(row)[:200]}"')
