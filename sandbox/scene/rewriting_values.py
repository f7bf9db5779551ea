"""Changing one TOML value. The items of an array or an inline table keep their comments."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sandbox.scene.counterparts import counterparts
from sandbox.scene.statements import Brackets, Statement, brackets
from sandbox.scene.writing import dotted, inline
from sandbox.schema.paths import Keys


def rewritten_value(text: str, old: Any, new: Any, keys: Keys) -> str:
    """Text that reads as `new`, from `text` that reads as `old`. `keys` is the value's path."""
    if is_same(old, new):
        return text
    if not (isinstance(new, dict | list) and type(old) is type(new) and old and new):
        return inline(new)
    parts = brackets(text)
    return _joined(parts, list(_items(parts.items, old, new, keys, len(keys))))


def is_same(old: Any, new: Any) -> bool:
    """Equal, with keys in the same order, and with `true` not taken for 1."""
    if isinstance(old, dict) and isinstance(new, dict):
        return list(old) == list(new) and all(map(is_same, old.values(), new.values()))
    if isinstance(old, list) and isinstance(new, list) and new and isinstance(new[0], dict):
        return len(old) == len(new) and all(map(is_same, old, new))
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def entries(data: Any) -> Iterator[tuple[Any, Any]]:
    """A table's keys and values, or a list's indices and items."""
    return iter(data.items()) if isinstance(data, dict) else enumerate(data)


def _items(
    written: list[Statement], old: Any, new: Any, keys: Keys, depth: int
) -> Iterator[Statement]:
    """The items for the data at `keys`, of which the first `depth` lead to the brackets."""
    level, was = len(keys) - depth, counterparts(old, new, keys)
    groups = defaultdict[Any, list[Statement]](list)
    for item in written:
        groups[item.keys[level]].append(item)
    # A new item is laid out as the last one is.
    indent, ending = written[-1].above.rpartition("\n")[2], "\n" * ("\n" in written[-1].after)
    for key, value in entries(new):
        path, group = (*keys, key), groups[was.get(key)]
        head = "" if isinstance(key, int) else f"{dotted(path[depth:])} = "
        if group and len(group[0].keys) == level + 1:
            item = group[0]
            text = rewritten_value(item.value, old[was[key]], value, path)
            yield item._replace(head=item.head if item.keys == path[depth:] else head, value=text)
        elif group and isinstance(value, dict) and value:  # Dotted keys.
            yield from _items(group, old[was[key]], value, path, depth)
        else:
            yield Statement(above=indent, head=head, value=inline(value), after=ending)


def _joined(parts: Brackets, items: list[Statement]) -> str:
    first = parts.items[0].above.rpartition("\n")[2]
    pieces = [parts.opening]
    for number, item in enumerate(items, start=1):
        above = item.above
        if "\n" not in above and not pieces[-1].endswith("\n"):
            above = first if number == 1 else " "
        comma = "," * (number < len(items) or parts.has_last_comma)
        pieces.append(above + item.head + item.value + comma + item.after)
    return "".join(pieces) + parts.closing
