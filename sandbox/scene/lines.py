"""Finding the line of a TOML file on which a value is written."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from sandbox.core.paths import Keys

_TOKEN = re.compile(
    r'''
    (?P<blank>[ \t]+|\#[^\n]*)
    | """(?:\\.|[^\\])*?"{3,5} | \'\'\'.*?\'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
    | [\[\]{},=\n] | [^\[\]{},=\n\#"' \t]+
    ''',
    re.VERBOSE | re.DOTALL,
)
# A string that is never closed runs to the end, so that no text is searched twice.
_STRUCTURE = re.compile(
    r'''
    \#[^\n]* | """(?:\\.?|[^\\])*?(?:"{3,5}|\Z) | \'\'\'.*?(?:\'{3,5}|\Z)
    | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*'? | [\[\]{}.,=\n]
    ''',
    re.VERBOSE | re.DOTALL,
)


class _Token(NamedTuple):
    text: str
    line: int


class LineIndex:
    """Built from text that is known to be valid TOML, as `tomllib` keeps no positions."""

    def __init__(self, text: str) -> None:
        self._lines: dict[Keys, int] = {}
        self._tokens = _tokens(text)
        self._repeats = Counter[Keys]()
        table: Keys = ()
        for token in self._tokens:
            if token.text == "[":
                table = self._header(token.line)
            elif token.text != "\n":
                self._assignment(table, token)

    def line_of(self, keys: Keys) -> int | None:
        """The line of the value, or of the nearest table around it that is written."""
        nearest = (self._lines.get(_american(keys[:n])) for n in range(len(keys), 0, -1))
        return next(filter(None, nearest), None)

    def _note(self, keys: Keys, line: int) -> None:
        for n in range(len(keys)):
            self._lines.setdefault(_american(keys[: n + 1]), line)

    def _until(self, end: str) -> str:
        return "".join(iter(lambda: next(self._tokens).text, end))

    def _header(self, line: int) -> Keys:
        written = self._until("\n")
        *parents, last = _dotted(written.strip("[]"))
        table: Keys = ()
        for key in parents:
            table += (key,)
            table += (self._repeats[table] - 1,) if table in self._repeats else ()
        table += (last,)
        if written.startswith("["):
            self._repeats[table] += 1
            table += (self._repeats[table] - 1,)
        self._note(table, line)
        return table

    def _assignment(self, table: Keys, first: _Token) -> None:
        keys = table + _dotted(first.text + self._until("="))
        self._note(keys, first.line)
        self._value(keys, next(self._tokens))

    def _value(self, keys: Keys, first: _Token) -> None:
        self._note(keys, first.line)
        if first.text not in ("[", "{"):
            return
        index = 0
        while (token := next(self._tokens)).text not in ("]", "}"):
            if token.text == ",":
                index += 1
            elif token.text != "\n" and first.text == "[":
                self._value((*keys, index), token)
            elif token.text != "\n":
                self._assignment(keys, token)


def line_too_deep(text: str, most: int) -> int | None:
    """Where brackets or a dotted key first go past `most` levels. The text may be anything.

    `tomllib` recurses for each bracket, and its time grows with the square of a key's parts.
    """
    depth = dots = 0
    for match in _STRUCTURE.finditer(text):
        mark = match[0]
        depth += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else dots * (mark[0] in "\"'")
        if max(depth, dots) > most:
            return text.count("\n", 0, match.start()) + 1
    return None


def comments(text: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(text) if match[0].startswith("#")]


def _tokens(text: str) -> Iterator[_Token]:
    line = 1
    # A space between a date and a time would split one value in two.
    for match in _TOKEN.finditer(re.sub(r"(\d{4}-\d\d-\d\d) (?=\d\d:)", r"\1T", text) + "\n"):
        if not match["blank"]:
            yield _Token(match[0], line)
        line += match[0].count("\n")


def _dotted(written: str) -> Keys:
    keys: Keys = ()
    nested: Any = tomllib.loads(f"{written} = 0")
    while isinstance(nested, dict):
        [(key, nested)] = nested.items()
        keys += (key,)
    return keys


def _american(keys: Keys) -> Keys:
    return tuple(key.replace("colour", "color") if isinstance(key, str) else key for key in keys)
