"""Escaping users' names for formats that would interpret them."""

import re
import unicodedata

_FORMULA = re.compile(r"'*\s*[=+\-@]|[\t\r]")


def canonical(name: str, ignores_case: bool = False) -> str:
    """The form in which names are compared. macOS stores accents decomposed."""
    return unicodedata.normalize("NFC", name.casefold() if ignores_case else name)


def as_cell(name: str) -> str:
    """Escape a CSV cell with an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def on_one_line(name: str) -> str:
    """Replace control characters, and backslashes, which continue a line in an OBJ."""
    return "".join(c if c.isprintable() and c != "\\" else "_" for c in name)


def as_file_name(name: str) -> str:
    return re.sub(r'[<>:"/|?*%#]', "_", on_one_line(name))
