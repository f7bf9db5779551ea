"""Reading a graph from a table with the names of two nodes in each row."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.files.access import read_text
from sandbox.files.escaping import canonical
from sandbox.geometry.edge_columns import Layout, layout_of, named_pairs, names_in
from sandbox.geometry.mesh import pair_keys
from sandbox.geometry.tables import Row, listed, rows_of
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.values import ValueType

# Unlike #python, which may be a node, and `#,source,target`, which is a header.
_COMMENT = re.compile(r"\s*(#( |$|#|[*=-]{2})|%( |$|%)|sep=)")
_INVISIBLE = " \t\n\0\xa0\u200b\u3000\ufeff"
_EMPTY = "it has no row with the names of two nodes"
_SAMPLE_LINES = 50  # lines sampled to detect the delimiter


class EdgeList(NamedTuple):
    names: tuple[str, ...]  # In order of first appearance.
    edges: Array  # (m, 2), each once


def read_edge_list(path: Path) -> EdgeList:
    """Further columns, empty rows, comments, titles and a header are skipped."""
    lines = read_text(path).split("\n")
    bare = ["" if _COMMENT.match(line) else line for line in lines]
    delimiter = _delimiter(bare)
    rows = _without_comments(_cells(bare, delimiter), delimiter)
    start = next((k for k, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), len(rows))
    if not (rows := rows[start:]):
        raise ValueError(_EMPTY)
    rows = _header_in_comment(lines, rows[0], delimiter) + rows
    layout = layout_of(rows)
    if not (ends := _ends(rows, layout, delimiter)):
        raise ValueError(_EMPTY)
    spellings = {name: canonical(name) for name in dict.fromkeys(ends)}
    numbers = {name: k for k, name in enumerate(dict.fromkeys(spellings.values()))}
    for warning in filter(None, [layout.warning, _near_names(numbers)]):
        warnings.warn(f"{path.name}: {warning}", stacklevel=1)
    pairs = np.array([numbers[spellings[name]] for name in ends]).reshape(-1, 2)
    pairs = pairs[np.sort(np.unique(pair_keys(pairs), return_index=True)[1])]
    return EdgeList(tuple(numbers), pairs[pairs[:, 0] != pairs[:, 1]])


def _near_names(names: Iterable[str]) -> str:
    """A warning about the first two names that differ only in case. Single letters are exempt."""
    seen: dict[str, str] = {}
    for name in names:
        if len(name) > 1 and (first := seen.setdefault(name.casefold(), name)) != name:
            return f"{listed([first, name])} differ only in letter case, and are two nodes"
    return ""


def _delimiter(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()]
    sample = ([line for line in filled if line.lstrip()[0] != "#"] or filled)[:_SAMPLE_LINES]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in sample))
    return delimiter if any(delimiter in line for line in sample) else " "


def _cells(lines: list[str], delimiter: str) -> list[Row]:
    rows = rows_of(lines, delimiter)
    return [(line, [cell.strip(_INVISIBLE) for cell in cells]) for line, cells in rows]


def _without_comments(rows: list[Row], delimiter: str) -> list[Row]:
    """A row that starts with # is an edge if it looks like one, as hashtags make graphs too."""
    plain = [row for row in rows if not row[1][0].startswith("#")]
    if len(plain) == len(rows):
        return rows
    known = {cell for _, cells in plain for cell in cells} - {""}
    top = plain[0][0] if plain else 0

    def is_comment(line: int, cells: list[str]) -> bool:
        name = cells[0]
        if not name.startswith("#") or (line < top and named_pairs(cells)):
            return False
        if len(cells) < 2 or name == "#":
            return True
        if name[1:] in known and name not in known:
            advice = "put a space after the # of a comment, or rename the node"
            raise ValueError(f"line {line}: {listed(cells)} may be a comment or an edge: {advice}")
        is_prose = ":" in name or name.count(" ") > 1 or (delimiter == " " and len(cells) > 2)
        return name not in known and (is_prose or (line < top and cells[1] not in known))

    return [row for row in rows if not is_comment(*row)]


def _header_in_comment(lines: list[str], first: Row, delimiter: str) -> list[Row]:
    """The header that NumPy and SNAP write as a comment above the edges, if there is one."""
    line, cells = first
    if line < 2 or not _COMMENT.match(lines[line - 2]) or named_pairs(cells):
        return []
    above = _cells([lines[line - 2].lstrip("#% ")], delimiter)
    return [(line - 1, row) for _, row in above if len(row) == len(cells) and named_pairs(row)]


def _ends(rows: list[Row], layout: Layout, delimiter: str) -> list[str]:
    """The two names of each edge in turn."""
    start, columns, _ = layout
    header, rows = rows[start - 1][1] if start else [], rows[start:]
    # Where two files were joined, the header comes again.
    if header and names_in(rows, columns, excluding=header).isdisjoint(header):
        rows = [row for row in rows if row[1] != header]
    ends: list[str] = []
    for line, cells in rows:
        pair = [cells[k] for k in columns if k < len(cells) and cells[k]]
        if any("\n" in name and delimiter in name for name in pair):
            raise ValueError(f"line {line}: a quote that opens above it is not closed")
        if len(pair) == 1:
            raise ValueError(f'line {line}: "{pair[0]}" needs a second node')
        if columns != (0, 1) and any(cells[len(header) :]):
            raise ValueError(f"line {line}: it has more cells than the header, {listed(header)}")
        ends += pair
    return ends


EdgeListFile = Annotated[
    Asset[EdgeList], read_with(read_edge_list), ValueType("file", "a CSV file")
]
