"""Reading a graph from a table with the names of two nodes in each row."""

import csv
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from sandbox.core.arrays import Array
from sandbox.core.assets import Asset, read_with
from sandbox.core.files import read_text
from sandbox.core.values import ValueType
from sandbox.geometry.mesh import pair_keys

_HEADINGS = ("source", "target", "from", "to", "node", "start", "end", "src", "dst")


class EdgeList(NamedTuple):
    names: tuple[str, ...]  # In the order in which they first come.
    edges: Array  # (m, 2), each once


def read_edge_list(path: Path) -> EdgeList:
    """Further columns, empty rows, comments, a title and a header are passed over."""
    lines = read_text(path).split("\n")
    lines = ["" if line.lstrip().startswith(("#", "sep=")) else line for line in lines]
    sample = [line for line in lines if line.strip()][:50]
    mark = max("\t;,", key=lambda mark: sum(mark in line for line in sample))
    mark = mark if any(mark in line for line in sample) else " "
    rows, reader = list[list[str]](), csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        for row in reader:
            ends = [cell.strip() for cell in row[:2] if cell.strip()]
            if len(ends) == 2:
                rows.append(ends)
            elif ends and rows:
                raise ValueError(f'line {reader.line_num}: "{ends[0]}" needs a second node')
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error
    if not (rows := rows[1:] if rows and _has_header(rows) else rows):
        raise ValueError("it has no row with the names of two nodes")
    numbers: dict[str, int] = {}
    pairs = np.array([[numbers.setdefault(end, len(numbers)) for end in row] for row in rows])
    pairs = pairs[np.sort(np.unique(pair_keys(pairs), return_index=True)[1])]
    return EdgeList(tuple(numbers), pairs[pairs[:, 0] != pairs[:, 1]])


def _has_header(rows: list[list[str]]) -> bool:
    """Names such as "node1" are nodes after all if they come again."""
    looks_it = all(end.lower().strip("_ 12ab") in _HEADINGS for end in rows[0])
    numbered = {end for end in rows[0] if end.lower() not in _HEADINGS}
    return looks_it and all(map(numbered.isdisjoint, rows[1:]))


EdgeListFile = Annotated[
    Asset[EdgeList], read_with(read_edge_list), ValueType("file", "a CSV file")
]
