"""Valid TOML text, split into parts that join up to the same text.

`tomllib` reads the values, but keeps neither their positions nor the comments.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sandbox.schema.paths import Keys

_MARK = re.compile(
    r'''
    [\[\]{},=\n] | \#[^\n]*
    | """(?:\\.|[^\\])*?"{3,5} | \'\'\'.*?\'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
    ''',
    re.VERBOSE | re.DOTALL,
)
_GAP = re.compile(r"(?:\s+|#.*)*+")
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?:#.*)?\n)?")
_SPACES = re.compile(r"[ \t]*")


class Statement(NamedTuple):
    """A header, an assignment, or an item between brackets. With no keys, only a comment."""

    keys: Keys = ()  # Its whole path, with the indices of arrays of tables.
    depth: int = 0  # How many of its keys come from the header above it.
    above: str = ""  # Blank lines, comments and indentation.
    head: str = ""  # A header, or a key and its equals sign.
    value: str = ""
    after: str = ""  # The rest of its line.

    @property
    def is_header(self) -> bool:
        return bool(self.keys) and not self.value

    @property
    def text(self) -> str:
        return self.above + self.head + self.value + self.after


class Brackets(NamedTuple):
    """An array or an inline table. Its items' keys start from it, and their commas are left out."""

    opening: str
    items: list[Statement]
    closing: str
    has_last_comma: bool


def statements(text: str) -> Iterator[Statement]:
    """Those of a file that ends in a newline. The last is whatever follows the last value."""
    table: Keys = ()
    lengths = Counter[Keys]()  # Of the arrays of tables.
    at = 0
    while (start := _past(_GAP, text, at)) < len(text):
        above = text[at:start]
        if text[start] == "[":
            head = text[start : _find(text, start, "#\n")].rstrip()
            table = _table_of(head, lengths)
            found = Statement(table, 0, above, head)
        else:
            keys, head, value = _assignment(text, start)
            found = Statement(table + keys, len(table), above, head, value)
        end = at + len(found.text)
        at = _past(_REST_OF_LINE, text, end)
        yield found._replace(after=text[end:at])
    yield Statement(above=text[at:])


def brackets(text: str) -> Brackets:
    """The parts of an array or an inline table."""
    at = _past(_REST_OF_LINE, text, 1)
    opening, items, has_comma = text[:at], list[Statement](), False
    while (start := _past(_GAP, text, at)) < len(text) - 1:
        keys, head, value = (
            _assignment(text, start) if text[0] == "{" else ((len(items),), "", _value(text, start))
        )
        above, end = text[at:start], start + len(head) + len(value)
        comma = _past(_GAP, text, end)
        has_comma = text[comma] == ","
        at = _past(_REST_OF_LINE, text, comma + 1 if has_comma else end)
        after = text[end:comma] + text[comma + 1 : at] if has_comma else text[end:at]
        items.append(Statement(keys, 0, above, head, value, after))
    return Brackets(opening, items, text[at:], has_comma)


def comments(text: str) -> list[str]:
    return [mark for mark in _MARK.findall(text) if mark[0] == "#"]


def _table_of(header: str, lengths: Counter[Keys]) -> Keys:
    """A header's path. Within an array of tables it means the latest item, or begins the next."""
    *parents, last = _dotted(header.strip("[]"))
    table: Keys = ()
    for key in parents:
        table += (key,)
        table += (lengths[table] - 1,) if table in lengths else ()
    table += (last,)
    if header.startswith("[["):
        lengths[table] += 1
        table += (lengths[table] - 1,)
    return table


def _assignment(text: str, start: int) -> tuple[Keys, str, str]:
    equals = _find(text, start, "=")
    end = _past(_SPACES, text, equals + 1)
    return _dotted(text[start:equals]), text[start:end], _value(text, end)


def _value(text: str, start: int) -> str:
    return text[start : _find(text, start, ",]}#\n")].rstrip()


def _dotted(written: str) -> Keys:
    keys: Keys = ()
    nested: Any = tomllib.loads(f"{written} = 0")
    while isinstance(nested, dict):
        [(key, nested)] = nested.items()
        keys += (key,)
    return keys


def _find(text: str, start: int, wanted: str) -> int:
    """Where the first of these characters is that is not in a string or in further brackets."""
    depth = 0
    for mark in _MARK.finditer(text, start):
        character = mark[0][0]
        if not depth and character in wanted:
            return mark.start()
        depth += (character in "[{") - (character in "]}")
    return len(text)


def _past(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
