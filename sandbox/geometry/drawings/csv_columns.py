"""Finding the coordinate columns in the header of a table of lines."""

import re
from collections import defaultdict

from sandbox.geometry.tables import words_of

Columns = list[int | None]  # The column of x, y and z of each end. A 2D plan has no z.
_Coordinate = tuple[str, str]  # The axis that a heading names, and the name of its end.

_END_WORDS = "start|end|from|to|begin|source|target|src|dst|dest|first|second|head|tail"
_END = rf"(?:{_END_WORDS}|point|node|vertex|coord(?:inate)?|pos(?:ition)?|pt|p|[abij]|\d)*"
_COORDINATE = re.compile(f"({_END})([xyz])({_END})")
_VECTOR = re.compile(
    r"d|δ|delta|diff|off(set)?|disp(lacement)?|dir(ection)?|vec(tor)?|vel(ocity)?|normal|force|size"
)
_AXES = {"x": "x", "y": "y", "z": "z", "east": "x", "easting": "x", "north": "y", "northing": "y"}
_HEIGHTS = {"h", "height", "el", "elev", "elevation", "alt", "altitude", "level"}
_NO_COORDINATE = {"id", "index", "unnamed", "layer", "length", "force", "weight", "q", "radius"}


def named_columns(header: list[str]) -> Columns:
    """The coordinate columns, or [] unless the header names exactly two ends."""
    headings = [words_of(cell) for cell in header]
    for found in (list(map(_usual_coordinate, headings)), _coordinates(headings)):
        if columns := _paired(found):
            return columns if columns[2] is not None else _with_heights(columns, headings)
    return []


def has_vector(header: list[str], columns: Columns) -> bool:
    """Whether the columns are a point and a vector, such as x, y, z and dx, dy, dz."""
    ends = _end_names(header, columns)
    return any(map(_VECTOR.fullmatch, ends)) and any(re.fullmatch(_END, end) for end in ends)


def may_have_vector(header: list[str], columns: Columns) -> bool:
    """Whether they could be, as with vx beside x, or dx beside sx."""
    ends = _end_names(header, columns)
    return (
        any(map(_VECTOR.fullmatch, ends)) or len({not re.fullmatch(_END, end) for end in ends}) > 1
    )


def layer_column(header: list[str]) -> int | None:
    names = ["".join(words_of(cell)) for cell in header]
    return next((names.index(each) for each in ("layer", "layername") if each in names), None)


def allows_usual_order(headings: list[str]) -> bool:
    """Whether six headings are consistent with the order x1, y1, z1, x2, y2, z2."""
    words = [words_of(cell) for cell in headings]
    for place, (each, found) in enumerate(zip(words, _coordinates(words), strict=True)):
        if (found and found[0] != "xyz"[place % 3]) or _NO_COORDINATE.intersection(each):
            return False
    # Two that differ only in their end, such as e1 and e2, have to be three apart.
    names = [re.sub(r"\d", "", "".join(each)) for each in words]
    stems = [re.sub(_END_WORDS, "", name) or name for name in names]
    is_by_end = len(set(stems[:3])) == len(set(stems[3:])) == 1
    return is_by_end or all(stems.index(stem) % 3 == k % 3 for k, stem in enumerate(stems))


def _end_names(header: list[str], columns: Columns) -> list[str]:
    found = _coordinates([words_of(cell) for cell in header])
    return [each[1] for k, each in enumerate(found) if each and k in (columns[0], columns[3])]


def _coordinates(headings: list[list[str]]) -> list[_Coordinate | None]:
    names = {"".join(words) for words in headings}
    return [
        _usual_coordinate(words) or _worded_coordinate(words) or _joined_coordinate(words, names)
        for words in headings
    ]


def _usual_coordinate(words: list[str]) -> _Coordinate | None:
    """The axis and the end of a heading such as x1, StartX or source_x."""
    match = _COORDINATE.fullmatch("".join(words))
    return (match[2], match[1] + match[3]) if match else None


def _worded_coordinate(words: list[str]) -> _Coordinate | None:
    """The same where the end has any name and the axis is a word, as in `Anfang X`."""
    axes = [word for word in words if word in _AXES]
    if len(axes) != 1:
        return None
    return _AXES[axes[0]], "".join(word for word in words if word != axes[0])


def _joined_coordinate(words: list[str], names: set[str]) -> _Coordinate | None:
    """The same where the axis is a letter of a word: the one in which VONX and VONY differ."""
    name = "".join(words)
    for axis in re.finditer("[xyz]", name):
        before, after = name[: axis.start()], name[axis.end() :]
        if {f"{before}x{after}", f"{before}y{after}"} <= names:
            return axis[0], before + after
    return None


def _paired(found: list[_Coordinate | None]) -> Columns:
    by_axis: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for column, each in enumerate(found):
        if each:
            by_axis[each[0]].append((each[1], column))
    if [len(by_axis[axis]) for axis in "xyz"] not in ([2, 2, 2], [2, 2, 0]):
        return []
    # The ends are told apart by their names, as the columns may be in any order.
    pairs = [[column for _, column in sorted(by_axis[axis])] for axis in "xyz"]
    is_reversed = by_axis["x"][0] > by_axis["x"][1]
    return [pair[end ^ is_reversed] if pair else None for end in (0, 1) for pair in pairs]


def _with_heights(plan: Columns, headings: list[list[str]]) -> Columns:
    """Surveys give z another name, such as `elevation 1`."""
    renamed = [["z" if word in _HEIGHTS else word for word in words] for words in headings]
    found = [
        each if k in plan or "z" in renamed[k] else None
        for k, each in enumerate(_coordinates(renamed))
    ]
    return _paired(found) or plan
