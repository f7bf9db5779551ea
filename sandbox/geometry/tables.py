"""Rows and headings of a table, as spreadsheets and scripts save it."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator

Row = tuple[int, list[str]]  # Its line, and its cells.

_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*", re.IGNORECASE)
_MAX_LISTED = 16


def rows_of(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The non-empty rows. `lines` have no line endings, and a quoted cell may span several."""
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield reader.line_num, row
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def words_of(heading: str) -> list[str]:
    """`startX1 (m)` has start, x and 1: a unit in brackets is no part of the name."""
    name = re.sub(r"\(.*?\)|\[.*?\]", " ", unicodedata.normalize("NFKC", heading))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"\d+|[^\W\d_]+", name.casefold())


def listed(cells: list[str]) -> str:
    """The cells, quoted and shortened for a message."""
    named = ", ".join(f'"{" ".join(cell.split())[:40]}"' for cell in cells[:_MAX_LISTED])
    return named + ", ..." * (len(cells) > _MAX_LISTED)
