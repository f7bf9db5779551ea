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
    numbers, edges = dict[str, int](), list[list[int]]()
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    try:
        for row in reader:
            ends = [cell.strip() for cell in row[:2] if cell.strip()]
            is_heading = all(end.lower().strip("_ 12ab") in _HEADINGS for end in ends)
            if not ends or (not edges and (len(ends) == 1 or is_heading)):
                continue
            if len(ends) == 1:
                raise ValueError(f'line {reader.line_num}: "{ends[0]}" needs a second node')
            edges.append([numbers.setdefault(end, len(numbers)) for end in ends])
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error
    if not edges:
        raise ValueError("it has no row with the names of two nodes")
    pairs = np.array(edges)
    pairs = pairs[np.sort(np.unique(pair_keys(pairs), return_index=True)[1])]
    return EdgeList(tuple(numbers), pairs[pairs[:, 0] != pairs[:, 1]])


EdgeListFile = Annotated[
    Asset[EdgeList], read_with(read_edge_list), ValueType("file", "a CSV file")
]
