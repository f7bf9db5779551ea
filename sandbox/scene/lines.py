"""Finding the line of a TOML file on which a value is written."""

import re
from collections.abc import Iterable

from sandbox.scene.statements import Statement, brackets, statements
from sandbox.schema.paths import Keys

# A string that is never closed runs to the end, so that no text is searched twice.
_STRUCTURE = re.compile(
    r'''
    \#[^\n]* | """(?:\\.?|[^\\])*?(?:"{3,5}|\Z) | \'\'\'.*?(?:\'{3,5}|\Z)
    | "(?:\\.|[^"\\\n])*+"? | '[^'\n]*'? | [\[\]{}.,=\n]
    ''',
    re.VERBOSE | re.DOTALL,
)


class LineIndex:
    """Built from text that is known to be valid TOML, as `tomllib` keeps no positions."""

    def __init__(self, text: str) -> None:
        self._lines: dict[Keys, int] = {}
        self._note(statements(f"{text}\n"), (), 1)

    def line_of(self, keys: Keys) -> int | None:
        """The line of the value, or of the nearest table around it that is written."""
        nearest = (self._lines.get(_american(keys[:n])) for n in range(len(keys), 0, -1))
        return next(filter(None, nearest), None)

    def _note(self, written: Iterable[Statement], within: Keys, line: int) -> None:
        for each in written:
            line += each.above.count("\n")
            keys = within + _american(each.keys)
            for n in range(len(within), len(keys)):
                self._lines.setdefault(keys[: n + 1], line)
            if each.value.startswith(("[", "{")):
                inner = brackets(each.value)
                self._note(inner.items, keys, line + inner.opening.count("\n"))
            line += each.value.count("\n") + each.after.count("\n")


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


def _american(keys: Keys) -> Keys:
    return tuple(key.replace("colour", "color") if isinstance(key, str) else key for key in keys)
