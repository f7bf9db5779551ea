"""Users' names, written where another program might take them for more than text."""

import re
import unicodedata

_FORMULA = re.compile(r"'*\s*[=+\-@]|[\t\r]")


def canonical(name: str, ignores_case: bool = False) -> str:
    """For comparing. macOS stores an accent apart from its letter, and it is the same name."""
    return unicodedata.normalize("NFC", name.casefold() if ignores_case else name)


def as_cell(name: str) -> str:
    """For a CSV. A spreadsheet would run what starts like a formula, so that gets an apostrophe."""
    return f"'{name}" if _FORMULA.match(name) else name


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def on_one_line(name: str) -> str:
    """For an OBJ, where a backslash would join the next line to it."""
    return "".join(c if c.isprintable() and c != "\\" else "_" for c in name)


def as_file_name(name: str) -> str:
    return re.sub(r'[<>:"/|?*%#]', "_", on_one_line(name))
