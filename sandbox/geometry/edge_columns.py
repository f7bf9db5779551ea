"""Which row of an edge list is its header, and which two columns hold the nodes.

Where that is in doubt, the first row is an edge between the first two columns, and a note says so.
"""

import re
from itertools import combinations, takewhile
from typing import NamedTuple

from sandbox.geometry.tables import Row, is_number, listed, words_of

Pair = tuple[int, int]  # The columns of an edge's two nodes.

# The words that tell the two ends apart, as in `from` and `to`, or `from_city` and `to_city`.
_END_WORDS = """source/target from/to src/dst src/dest src/tgt source/destination source/dest
    start/end parent/child origin/destination origin/dest sender/receiver sender/recipient
    caller/callee predecessor/successor follower/followee"""
# These are as likely to be the names of two nodes.
_WEAK_END_WORDS = """begin/end head/tail source/sink manager/employee subject/object ego/alter
    left/right first/second u/v i/j a/b 0/1 1/2"""
_KEYWORDS = {"source", "target", "from", "to", "node", "start", "end", "src", "dst"}
_NODE_HEADING = re.compile(
    rf"[12ab]?({'|'.join(sorted(_KEYWORDS))}|vertex)(node|id|name|label|index)*[012ab]?"
)
_ATTRIBUTE = re.compile(
    r"(edge|link|row)?(|id|index|idx|no|nr|number|key|unnamed\d*|weights?|value|count|length"
    r"|distance|cost|capacity|strength|score|type|kind|label|relation(ship)?|interaction"
    r"|colou?r|date|time(stamp)?|year|notes?|comments?)"
)
_TIME = re.compile(r"(date|time|stamp|year|valid)+")  # `start_date` and `end_date` are not nodes.
_MAX_TITLE_ROWS = 20  # rows
_MAX_HEADINGS = 200  # columns
_ADVICE = "name the two columns of nodes source and target, in a header"


class Layout(NamedTuple):
    header: list[str]  # Empty if there is none.
    start: int  # How many rows come before the edges.
    columns: Pair
    notes: tuple[str, ...] = ()


def layout_of(rows: list[Row]) -> Layout:
    """Raises ValueError for a header that does not say which columns are the nodes."""
    layout = _named_layout(rows) or _unnamed_layout(rows)
    titles, body = rows[: layout.start - bool(layout.header)], rows[layout.start :]
    notes = [
        f"line {line}: {listed(cells)} is skipped as a title"
        for line, cells in titles[:_MAX_TITLE_ROWS]
        if body
        and len(cells) == len(body[0][1])
        and all(cells[k] for k in layout.columns if k < len(cells))
    ]
    if layout.columns == (0, 1) and _has_row_numbers(body, len(layout.header)):
        line, cells = body[0]
        advice = "give each column a heading, with source and target for the nodes"
        notes.append(f"line {line}: {listed(cells)} may start with a row number: {advice}")
    return layout._replace(notes=(*layout.notes, *notes))


def named_pairs(cells: list[str]) -> list[Pair]:
    """The pairs of columns that are headed as two ends: `source` and `target`, or left to right."""
    names = [_name(cell) for cell in cells[:_MAX_HEADINGS]]
    pairs = list(combinations(range(len(names)), 2))
    if exact := [(a, b) for a, b in pairs if {names[a], names[b]} == {"source", "target"}]:
        return exact
    nodes = [k for k, name in enumerate(names) if _NODE_HEADING.fullmatch(name)]
    found = _pairs_by_word(cells, _END_WORDS)
    if nodes[:2] == [0, 1] and all(a > 1 for a, _ in found):
        found.add((0, 1))
    return sorted(found or combinations(nodes, 2))


def is_attribute(heading: str) -> bool:
    """Whether it heads something other than nodes, such as weights or an index."""
    return bool(_ATTRIBUTE.fullmatch(_name(heading)))


def names_in(rows: list[Row], columns: Pair, excluding: list[str] | None = None) -> set[str]:
    return {
        cells[k] for _, cells in rows if cells != excluding for k in columns if k < len(cells)
    } - {""}


def _pairs_by_word(cells: list[str], end_words: str) -> set[Pair]:
    """The columns whose headings differ only by a pair of these words."""
    headings = [" ".join(words_of(cell)) for cell in cells[:_MAX_HEADINGS]]

    def remainders(word: str) -> list[tuple[int, str]]:
        # Capitals run words together, as in FROMCITY. One letter has to stand alone.
        pattern = re.compile(word if len(word) > 1 else rf"\b{word}\b")
        return [
            (k, pattern.sub("", heading, 1).replace(" ", ""))
            for k, heading in enumerate(headings)
            if pattern.search(heading) and not is_number(cells[k])
        ]

    return {
        (min(a, b), max(a, b))
        for one, other in (pair.split("/") for pair in end_words.split())
        for a, rest in remainders(one)
        for b, other_rest in remainders(other)
        if rest == other_rest and not _TIME.fullmatch(rest)
    }


def _named_layout(rows: list[Row]) -> Layout | None:
    for number, (line, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        if not (pairs := named_pairs(cells)) or not _is_header(rows, number, pairs[0]):
            continue
        if len(pairs) == 1 and not _may_lead_with_nodes(cells, pairs[0]):
            return Layout(cells, number + 1, pairs[0])
        ends = [cells[k] for k in pairs[0]]
        note = f"line {line}: of {listed(cells)}, the nodes are taken to be {listed(ends)}"
        return Layout(cells, number + 1, pairs[0], (f"{note}: to choose, {_ADVICE}",))
    return None


def _may_lead_with_nodes(header: list[str], columns: Pair) -> bool:
    """Whether the first two columns could be the nodes, as in `person, friend, from, to`."""
    if columns[0] < 2:
        return False
    if {_name(header[k]) for k in columns} == {"source", "target"}:
        return bool(named_pairs(header[:2]))
    return not any(map(is_attribute, header[:2]))


def _is_header(rows: list[Row], number: int, columns: Pair) -> bool:
    """Words such as "parent" are the names of nodes if they come again below."""
    cells, below = rows[number][1], rows[number + 1 :]
    headings, nodes = {cells[k] for k in columns}, names_in(below, columns, excluding=cells)
    is_plain = set(map(_name, headings)) in ({"source", "target"}, {"from", "to"})
    if not number:
        if not is_plain:
            headings, nodes = headings | {*cells[:2]}, nodes | names_in(below, (0, 1), cells)
        return nodes.isdisjoint(each for each in headings if each.lower() not in _KEYWORDS)
    # What is above it must be titles, and not edges.
    is_ragged = len(rows[0][1]) != len(cells) or not all(rows[0][1][:2])
    is_apart = is_ragged or rows[number - 1][0] + 1 < rows[number][0]
    above = names_in(rows[:number], columns)
    return bool(below) and (is_plain or is_apart) and nodes.isdisjoint(headings | above)


def _unnamed_layout(rows: list[Row]) -> Layout:
    """With no known headings, a header has names that no edge has, and a column that shows it."""
    if len(rows) < 2:
        return Layout([], 0, (0, 1))
    (line, first), below = rows[0], rows[1:]
    is_isolated = not first[0] or names_in(below, (0, 1)).isdisjoint(first[:2])
    heads_numbers = _heads_numbers(first, below)
    others = [k for k, cell in enumerate(first) if not is_attribute(cell)]
    weak = sorted(_pairs_by_word(first, _WEAK_END_WORDS))
    has_attributes = weak == [tuple(others)] and sum(map(bool, first)) > 2
    if is_isolated and len(weak) == 1 and (heads_numbers or has_attributes):
        return Layout(first, 1, weak[0])  # Such as `u, v, weight` or `head, relation, tail`.
    if is_isolated and heads_numbers:
        # With only one end named, the other is open.
        if len(others) != 2 or any(_names_an_end(first[k]) for k in others):
            raise ValueError(
                f"line {line}: which two of {listed(first)} are the nodes? To say, {_ADVICE}"
            )
        return Layout(first, 1, (others[0], others[1]))
    if not all(first[:2]):
        return _below_titles(rows)
    # Numbers head nothing, but for the 0, 1, ... that pandas gives to columns with no names.
    is_data = all(map(is_number, first[:2])) and first != list(map(str, range(len(first))))
    if (is_isolated and not is_data) or heads_numbers or _pairs_by_word(first, _END_WORDS):
        note = f"line {line}: {listed(first)} may be a header, but is read as an edge"
        return Layout([], 0, (0, 1), (f"{note}: to say, {_ADVICE}",))
    return Layout([], 0, (0, 1))


def _below_titles(rows: list[Row]) -> Layout:
    """Rows that lack one of their first two cells are no edges, so at the top they are titles."""
    titles = len(list(takewhile(lambda row: not all(row[1][:2]), rows)))
    layout = _unnamed_layout(rows[titles:])
    return layout._replace(start=titles + layout.start)


def _heads_numbers(first: list[str], below: list[Row]) -> bool:
    """Whether the first two cells, or one such as `weight`, are words above columns of numbers."""
    over_numbers = [
        k
        for k, cell in enumerate(first)
        if not is_number(cell)
        and (cell or (not k and len(first) == len(below[0][1])))  # An index has no heading.
        and all(k < len(cells) and is_number(cells[k]) for _, cells in below)
    ]
    return over_numbers[:2] == [0, 1] or any(is_attribute(first[k]) for k in over_numbers)


def _has_row_numbers(rows: list[Row], headings: int) -> bool:
    """R, and pandas with no header, number the rows in a column that has no heading."""
    if len(rows) < 2 or any(len(cells) <= max(headings, 2) for _, cells in rows):
        return False
    first, second, third = ([cells[k] for _, cells in rows] for k in range(3))
    counts = any(first == [str(start + k) for k in range(len(rows))] for start in (0, 1))
    return counts and not set(second).isdisjoint(third) and set(second).isdisjoint(first)


def _names_an_end(heading: str) -> bool:
    return not set(words_of(heading)).isdisjoint(re.findall(r"\w+", _END_WORDS))


def _name(heading: str) -> str:
    return "".join(words_of(heading))
