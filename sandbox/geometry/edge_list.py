"""Reading a graph from a table with the names of two nodes in each row."""

import math
import re
import warnings
from collections.abc import Iterable
from itertools import dropwhile
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.files.access import read_text
from sandbox.files.escaping import canonical
from sandbox.geometry.edge_columns import Layout, is_attribute, layout_of, named_pairs, names_in
from sandbox.geometry.mesh import pair_keys
from sandbox.geometry.tables import Row, listed, rows_of
from sandbox.schema.assets import Asset, read_with
from sandbox.schema.values import ValueType

_COMMENT = re.compile(r"\s*(#|%( |$|%)|sep=)")
_HASHTAG = re.compile(r"#+[^\s#]|% ")  # Unlike "# text", `#python` or `% change` may be a node.
_INVISIBLE = " \t\n\0\xa0\u200b\u3000\ufeff"
_EMPTY = "it has no row with the names of two nodes"
_SAMPLE_LINES = 50  # lines sampled to detect the delimiter


class EdgeList(NamedTuple):
    names: tuple[str, ...]  # In order of first appearance.
    edges: Array  # (m, 2), each once
    notes: tuple[str, ...]  # What was in doubt and how it was read, each with the file's name.


def read_edge_list(path: Path) -> EdgeList:
    """Further columns, empty rows, comments, titles and a header are skipped. Warns of `notes`."""
    rows, comments, delimiter = _table(read_text(path).split("\n"))
    if not rows:
        raise ValueError(_EMPTY)
    if header := _header_in_comment(comments, rows[0], delimiter):
        rows, comments = [header, *rows], [row for row in comments if row[0] != header[0]]
    layout = layout_of(rows)
    if not (ends := _ends(rows, layout, delimiter)):
        raise ValueError(_EMPTY)
    spellings = {name: canonical(name) for name in dict.fromkeys(ends)}
    numbers = {name: k for k, name in enumerate(dict.fromkeys(spellings.values()))}
    doubts = [*layout.notes, _edges_in_comments(comments, rows, layout), _near_names(numbers)]
    notes = tuple(f"{path.name}: {doubt}" for doubt in doubts if doubt)
    for note in notes:
        warnings.warn(note, stacklevel=1)
    pairs = np.array([numbers[spellings[name]] for name in ends]).reshape(-1, 2)
    pairs = pairs[np.sort(np.unique(pair_keys(pairs), return_index=True)[1])]
    return EdgeList(tuple(numbers), pairs[pairs[:, 0] != pairs[:, 1]], notes)


def _table(lines: list[str]) -> tuple[list[Row], list[Row], str]:
    """The rows from the first that has two cells, the comments, and the delimiter."""
    marked = {line: text for line, text in enumerate(lines, 1) if _COMMENT.match(text)}
    bare = ["" if line in marked else text for line, text in enumerate(lines, 1)]
    delimiter = _delimiter(bare if any(map(str.strip, bare)) else lines)
    rows = [row for row in _cells(bare, delimiter) if not _is_quoted_comment(row[1])]
    # Each is split alone, as a comment may open a quote that it never closes.
    comments = [
        (line, cells) for line, text in marked.items() for _, cells in _cells([text], delimiter)
    ]
    if hashtags := _hashtag_edges(comments, rows):
        comments = [row for row in comments if row[0] not in hashtags]
        rows = sorted([*rows, *hashtags.items()])
    return list(dropwhile(lambda row: _filled(row[1]) < 2, rows)), comments, delimiter


def _near_names(names: Iterable[str]) -> str:
    """A note on the first two names that differ only in case. Single letters are exempt."""
    seen: dict[str, str] = {}
    for name in names:
        if len(name) > 1 and (first := seen.setdefault(name.casefold(), name)) != name:
            return f"{listed([first, name])} differ only in letter case, and are two nodes"
    return ""


def _delimiter(lines: list[str]) -> str:
    sample = [line for line in lines if line.strip()][:_SAMPLE_LINES]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in sample))
    return delimiter if any(delimiter in line for line in sample) else " "


def _cells(lines: list[str], delimiter: str) -> list[Row]:
    rows = rows_of(lines, delimiter)
    return [(line, [cell.strip(_INVISIBLE) for cell in cells]) for line, cells in rows]


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _is_quoted_comment(cells: list[str]) -> bool:
    """A spreadsheet may put a comment in quotes when it saves the file again."""
    return cells[0].startswith("#") and _filled(cells) == 1


def _hashtag_edges(comments: list[Row], rows: list[Row]) -> dict[int, list[str]]:
    """`#python,B` is an edge if another row has that node, or if no other row is an edge."""
    found = {
        line: cells for line, cells in comments if _HASHTAG.match(cells[0]) and _filled(cells) > 1
    }
    if not found or all(_filled(cells) < 2 or named_pairs(cells) for _, cells in rows):
        return found
    nodes = names_in(rows, (0, 1))
    return {line: cells for line, cells in found.items() if cells[0] in nodes}


def _edges_in_comments(comments: list[Row], rows: list[Row], layout: Layout) -> str:
    """A note on comments with the cells of an edge: any under a header, or else hashtags."""
    width = max(len(cells) for _, cells in rows)
    header_line = rows[layout.start - 1][0] if layout.header else math.inf
    doubtful = [
        (line, cells)
        for line, cells in comments
        if 2 <= _filled(cells) <= width and (line > header_line or _HASHTAG.match(cells[0]))
    ]
    if not doubtful:
        return ""
    (line, cells), more = doubtful[0], len(doubtful) - 1
    skipped = f"{listed(cells)} is skipped as a comment" + f", with {more} more" * bool(more)
    return f"line {line}: {skipped}: if it is an edge, put its first cell in quotes"


def _header_in_comment(comments: list[Row], first: Row, delimiter: str) -> Row | None:
    """The header that NumPy and SNAP write as a comment above the edges, if there is one."""
    above = [row for row in comments if row[0] < first[0]]
    if not above or named_pairs(first[1]):
        return None
    line, (mark, *rest) = above[-1]
    cells = [mark.lstrip("#% "), *rest]
    if not cells[0] and (delimiter == " " or len(cells) > len(first[1])):
        cells = rest
    if len(cells) != len(first[1]) or not (pairs := named_pairs(cells)):
        return None
    # Between spaces it may be a sentence, such as `# source to target`.
    others = [cell for k, cell in enumerate(cells) if k not in pairs[0]]
    is_prose = delimiter == " " and not all(
        cell[:1].isalpha() and is_attribute(cell) for cell in others
    )
    return None if is_prose else (line, cells)


def _ends(rows: list[Row], layout: Layout, delimiter: str) -> list[str]:
    """The two names of each edge in turn."""
    header, columns, rows = layout.header, layout.columns, rows[layout.start :]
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
