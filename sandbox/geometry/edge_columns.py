"""Which row of an edge list is its header, and which two columns hold the nodes."""

import re
from itertools import combinations
from typing import NamedTuple

from sandbox.geometry.tables import Row, is_number, listed, words_of

# Headings of the two ends, least ambiguous first: `start` and `end` may also be times.
_PAIRS = [
    [set(pair.split("/")) for pair in level.split()]
    for level in (
        "source/target from/to src/dst src/dest src/tgt source/destination source/dest",
        """start/end begin/end parent/child origin/destination origin/dest head/tail source/sink
        sender/receiver sender/recipient caller/callee predecessor/successor follower/followee
        manager/employee subject/object ego/alter left/right first/second u/v i/j""",
    )
]
_ENDS = {word for level in _PAIRS for pair in level for word in pair}
_PLAIN = {"source", "target", "from", "to", "node", "start", "end", "src", "dst"}
_NODE_AFFIX = re.compile(r"node|vertex|name|label|ids?$|index$")
_ATTRIBUTE = re.compile(
    r"(edge|link|row)?(|id|index|idx|no|nr|number|key|unnamed\d*|weights?|value|count|length"
    r"|distance|cost|capacity|strength|score|type|kind|label|relation(ship)?|interaction"
    r"|colou?r|date|time(stamp)?|year|notes?|comments?)"
)
_MAX_TITLE_ROWS = 20  # rows
_ADVICE = "name the two columns of nodes source and target, in a header"


class Layout(NamedTuple):
    start: int  # How many rows come before the edges.
    columns: tuple[int, int]
    warning: str = ""  # Set if the first row is read as an edge but may be a header.


def layout_of(rows: list[Row]) -> Layout:
    """Raises ValueError if it is unclear."""
    for number, (line, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        pairs = named_pairs(cells)
        if pairs and _is_header(rows, number, pairs[0]):
            if len(pairs) > 1:
                raise _unclear(line, cells)
            _refuse_row_numbers(rows[number + 1 :], len(cells))
            return Layout(number + 1, pairs[0])
    return _without_known_headings(rows)


def named_pairs(cells: list[str]) -> list[tuple[int, int]]:
    """The pairs of columns whose headings most clearly name the two ends."""
    names = ["".join(words_of(cell)) for cell in cells[:200]]
    short = [_NODE_AFFIX.sub("", name) for name in names]
    columns = list(combinations(range(len(names)), 2))
    for pairs in _PAIRS:
        for keys in (names, short):
            if found := [(a, b) for a, b in columns if {keys[a], keys[b]} in pairs]:
                return found
    numbered = r"((node|vertex|id|name)+|source|target|from|to|start|end|src|dst)[012ab]?"
    ends = [k for k, name in enumerate(names) if re.fullmatch(numbered, name)]
    return list(combinations([k for k in ends if names[k] not in ("id", "name")], 2))


def _is_header(rows: list[Row], number: int, columns: tuple[int, int]) -> bool:
    """Whether a row is a header. Words such as "parent" are node names if they recur below."""
    cells, below = rows[number][1], rows[number + 1 :]
    headings, nodes = {cells[k] for k in columns}, names_in(below, columns, excluding=cells)
    if number:
        # What is above it must be titles, and not edges.
        is_plain = {"".join(words_of(each)) for each in headings} in _PAIRS[0]
        is_apart = len(rows[0][1]) != len(cells) or rows[number - 1][0] + 1 < rows[number][0]
        above = names_in(rows[:number], columns)
        return bool(below) and (is_plain or is_apart) and nodes.isdisjoint(headings | above)
    return nodes.isdisjoint(each for each in headings if each.lower() not in _PLAIN)


def _without_known_headings(rows: list[Row]) -> Layout:
    (line, first), below = rows[0], rows[1:]
    headings, nodes = ["".join(words_of(cell)) for cell in first], names_in(below, (0, 1))
    is_isolated = nodes.isdisjoint(first[:2])
    # Words above a column of numbers are a sign of a header, and so is a corner left empty.
    over_numbers = [
        k
        for k, cell in enumerate(first)
        if cell and not is_number(cell) and _is_numeric(below, column=k)
    ]
    others = [k for k, heading in enumerate(headings) if not _ATTRIBUTE.fullmatch(heading)]
    is_sure = over_numbers[:2] == [0, 1] or not set(over_numbers).issubset(others)
    if not first[0] or (is_isolated and is_sure):
        known = [k for k in others if _NODE_AFFIX.sub("", headings[k]) in _ENDS]
        if len(others) != 2 or known:  # With only one end named, the other is ambiguous.
            raise _unclear(line, first)
        return Layout(1, (others[0], others[1]))
    _refuse_row_numbers(rows, 0)
    if not is_isolated or len(below) < 2:
        return Layout(0, (0, 1))
    # Its two names occur nowhere else, so it is an unknown header or an isolated edge.
    warning = f"{listed(first)} may be a header or an edge: {_ADVICE}"
    if over_numbers or set(map(_style, nodes)).isdisjoint(map(_style, first[:2])):
        raise ValueError(f"line {line}: {warning}")
    do_others_meet = len(nodes) < 2 * len(below)
    return Layout(0, (0, 1), warning * do_others_meet)


def _refuse_row_numbers(rows: list[Row], headings: int) -> None:
    """R, and pandas with no header, number the rows in a column that has no heading."""
    if len(rows) < 2 or any(len(cells) <= max(headings, 2) for _, cells in rows):
        return
    first, second, third = ([cells[k] for _, cells in rows] for k in range(3))
    counts = any(first == [str(start + k) for k in range(len(rows))] for start in (0, 1))
    if counts and set(second).isdisjoint(first) and not set(second).isdisjoint(third):
        line, cells = rows[0]
        advice = "give each column a heading, with source and target for the nodes"
        raise ValueError(f"line {line}: {listed(cells)} may start with a row number: {advice}")


def names_in(
    rows: list[Row], columns: tuple[int, int], excluding: list[str] | None = None
) -> set[str]:
    return {
        cells[k] for _, cells in rows if cells != excluding for k in columns if k < len(cells)
    } - {""}


def _is_numeric(rows: list[Row], column: int) -> bool:
    return bool(rows) and all(column < len(cells) and is_number(cells[column]) for _, cells in rows)


def _style(name: str) -> tuple[bool, ...]:
    return len(name) > 2, is_number(name), any(map(str.isdigit, name)), name.islower()


def _unclear(line: int, cells: list[str]) -> ValueError:
    return ValueError(f"line {line}: which two of {listed(cells)} are the nodes? To say, {_ADVICE}")
