"""Many rows of numbers as text."""

from typing import TextIO

from sandbox.compute.arrays import Array

_BATCH = 20_000  # rows


def write_rows(file: TextIO, template: str, rows: Array) -> None:
    """`template` has a `%` field for each column. One formatting does thousands of rows."""
    for first in range(0, len(rows), _BATCH):
        part = rows[first : first + _BATCH]
        file.write(template * len(part) % tuple(part.ravel().tolist()))
