"""Changing a TOML file so that it reads as other data, and as little else as can be.

The file is taken as a row of statements, each with a position. Walking the old data and the new
together decides which of them stay, and gives new ones positions in between. So it makes no
difference how a table is spread over the file, or which of TOML's ways it is written in.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sandbox.scene.counterparts import as_table, counterparts
from sandbox.scene.rewriting_values import entries, rewritten_value
from sandbox.scene.statements import Statement, brackets, statements
from sandbox.scene.writing import dotted, has_header, header, inline, is_section, table_pieces
from sandbox.schema.paths import Keys

# Above a statement: comments that close the lines before, those that stand apart, and its own.
_ABOVE = re.compile(r"((?:[ \t]*#.*\n)+(?=[ \t]*\n))?((?:\s*+#.*\n)+(?=[ \t]*\n))?((?s:.*))")
_OPENING_COMMENT = re.compile(r"\A(?:[ \t]*#.*\n)+")


class _Placed(NamedTuple):
    """A statement, which sorts by its position."""

    block: int  # How many headers the old file has up to here.
    line: float  # Within the block. At infinity are the new blocks that follow it.
    serial: int  # 0 for those of the old file.
    statement: Statement


def rewritten(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Text that reads as `new`, from `text` that reads as `old`. Objects keep the order of `new`.

    A comment on a statement's line, or directly above it, moves and goes with it. Others stay.
    """
    placed = list(_placed(text if text.endswith("\n") else f"{text}\n"))
    loose = [each for each in placed if not each.statement.keys]
    kept = _Rewriter().table([each for each in placed if each.statement.keys], old, new, ())
    return "".join(_spaced(sorted(loose + kept)))


def _spaced(placed: list[_Placed]) -> Iterator[str]:
    """A comment that stood apart still does, or it would be taken for the next statement's."""
    is_apart = False
    for _, line, _, statement in placed:
        if text := statement.text:
            yield "\n" * (is_apart and bool(text.partition("\n")[0].strip())) + text
            is_apart = not statement.keys and line >= 0


def _placed(text: str) -> Iterator[_Placed]:
    opening, block = "".join(_OPENING_COMMENT.findall(text)), 0
    yield _Placed(block, -1, 0, Statement(above=opening))  # It is about the whole file.
    for number, statement in enumerate(statements(text[len(opening) :])):
        closing, apart, own = _ABOVE.findall(statement.above)[0]
        yield _Placed(block, 3 * number, 0, Statement(above=closing))
        block += not statement.value
        yield _Placed(block, 3 * number + 1, 0, Statement(above=apart))
        yield _Placed(block, 3 * number + 2, 0, statement._replace(above=own))


class _Rewriter:
    """Each method takes the old statements at or under a path, and returns the new ones."""

    def __init__(self) -> None:
        self._serials = itertools.count(1)

    def table(self, written: list[_Placed], old: Any, new: Any, keys: Keys) -> list[_Placed]:
        """A table or an array of tables, which headers or dotted keys spell out."""
        level, was = len(keys), counterparts(old, new, keys)
        kept, groups = [], defaultdict[Any, list[_Placed]](list)
        for each in written:
            if len(each.statement.keys) == level:
                kept.append(each._replace(statement=_renamed(each.statement, keys)))
            else:
                groups[each.statement.keys[level]].append(each)
        parts = {
            key: self._value(groups[was[key]], old[was[key]], value, (*keys, key))
            for key, value in entries(new)
            if key in was
        }
        if new and (is_section(keys) or isinstance(new, list)):
            return kept + self._in_order(written[0], parts, new, keys)
        missing = {key: value for key, value in new.items() if not parts.get(key)}
        kept += itertools.chain.from_iterable(parts.values())
        return kept + self._added(written, missing, keys) if missing or not kept else kept

    def _value(self, written: list[_Placed], old: Any, new: Any, keys: Keys) -> list[_Placed]:
        """There are none if the new value cannot be written in the way that the old one was."""
        first = written[0].statement
        if first.value and len(first.keys) == len(keys):
            text = rewritten_value(first.value, old, new, keys)
            return [written[0]._replace(statement=_renamed(first, keys)._replace(value=text))]
        are_tables = isinstance(new, list) and new and all(isinstance(n, dict) for n in new)
        if type(old) is type(new) and (isinstance(new, dict) or are_tables):
            return self.table(written, old, new, keys)
        return []

    def _added(self, written: list[_Placed], values: dict[str, Any], keys: Keys) -> list[_Placed]:
        """New keys go after the table's last. With none, the table is only made to exist."""
        level = len(keys)
        own = [
            each
            for each in written
            if (each.statement.depth if each.statement.value else len(each.statement.keys)) <= level
        ]
        if keys and not own:  # Only its inner tables have headers.
            return self._after(written[0].block - 1, [_block(values, keys)])
        block, line, _, last = own[-1] if own else _Placed(0, -1, 0, Statement())
        depth, indent = last.depth if last.value else level, last.above.rpartition("\n")[2]
        wanted = {(*keys, key): value for key, value in values.items()}
        if not wanted and keys:
            wanted = {keys: {}}
        added = []
        for path, value in wanted.items():
            if not keys and has_header(path, value):
                added += self._after(written[-1].block if written else 0, [_block(value, path)])
            else:
                head = f"{dotted(path[depth:])} = "
                statement = Statement(path, depth, indent, head, inline(value), "\n")
                added.append(_Placed(block, line, next(self._serials), statement))
        return added

    def _in_order(
        self, first: _Placed, parts: dict[Any, list[_Placed]], new: Any, keys: Keys
    ) -> list[_Placed]:
        """Objects or items are read in the order in which they are first mentioned.

        One that is new, or would come too early, goes under a header after the one before it.
        """
        is_inner_header = first.statement.is_header and len(first.statement.keys) > len(keys)
        block, previous, ordered = first.block - is_inner_header, None, []
        for key, value in entries(new):
            path, part = (*keys, key), sorted(parts.get(key, ()))
            if not part:
                part = self._after(block, [_block(as_table(value), path)])
            elif previous and part[0] < previous:
                part = self._after(block, _under_header([p.statement for p in part], value, path))
            previous, block = part[0], part[-1].block
            ordered += part
        return ordered

    def _after(self, block: int, blocks: Iterable[Statement]) -> list[_Placed]:
        return [_Placed(block, math.inf, next(self._serials), each) for each in blocks]


def _block(table: dict[str, Any], keys: Keys) -> Statement:
    """A new header, with all that is under it."""
    return Statement(keys, head="".join(table_pieces(table, keys)))


def _under_header(written: list[Statement], value: Any, keys: Keys) -> list[Statement]:
    """An object's statements, such that they mean the same after any block."""
    level, first = len(keys), written[0]
    if first.value and len(first.keys) == level:
        table = first.value if isinstance(value, dict) else f"{{ type = {first.value} }}"
        body = "".join(f"{each.head}{each.value}\n" for each in brackets(table).items)
        above = "\n" + first.above.lstrip()
        return [Statement(keys, 0, above, header(keys), after=first.after + body)]
    outside = [each for each in written if each.value and each.depth < level]
    rebased = [
        each._replace(depth=level, head=f"{dotted(each.keys[level:])} = ") for each in outside
    ]
    inside = [each for each in written if each not in outside]
    return [_block({}, keys)] * bool(outside) + rebased + inside


def _renamed(statement: Statement, keys: Keys) -> Statement:
    name = dotted(keys[statement.depth :])
    if name == dotted(statement.keys[statement.depth :]):
        return statement._replace(keys=keys)
    return statement._replace(keys=keys, head=f"{name} = " if statement.value else header(keys))
