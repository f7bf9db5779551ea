"""Plain data as new TOML text. It comes in short pieces, so that a caller can pause between them.

Sections and objects get headers, and all within an object is inline.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from sandbox.scene.document import SECTIONS
from sandbox.schema.paths import Keys

_ITEMS_ON_A_LINE = 12


def table_pieces(table: dict[str, Any], keys: Keys = ()) -> Iterator[str]:
    """The table at `keys`, under its header. With no keys, a whole file."""
    headed = [key for key, value in table.items() if has_header((*keys, key), value)]
    if keys and not headed:
        yield f"\n{header(keys)}\n"
    for key, value in table.items():
        if key not in headed:
            yield f"{dotted((key,))} = "
            yield from _value_pieces(value)
            yield "\n"
    for key in headed:
        yield from table_pieces(table[key], (*keys, key))


def has_header(keys: Keys, value: Any) -> bool:
    return isinstance(value, dict) and (len(keys) == 1 or is_section(keys[:-1]))


def is_section(keys: Keys) -> bool:
    return len(keys) == 1 and keys[0] in SECTIONS


def header(keys: Keys) -> str:
    return f"[[{dotted(keys)}]]" if isinstance(keys[-1], int) else f"[{dotted(keys)}]"


def dotted(keys: Keys) -> str:
    names = (key for key in keys if isinstance(key, str))
    return ".".join(n if re.fullmatch(r"[A-Za-z0-9_-]+", n) else inline(n) for n in names)


def inline(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, str):  # TOML's strings are JSON's, but for one more control character.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, dict) or len(value) > _ITEMS_ON_A_LINE:
        return "".join(_value_pieces(value))
    return f"[{', '.join(map(inline, value))}]"


def _value_pieces(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'} {dotted((key,))} = "
            yield from _value_pieces(item)
        yield " }" if value else "{}"
    elif isinstance(value, list | tuple) and len(value) > _ITEMS_ON_A_LINE:
        across = 1 if isinstance(value[0], list | tuple | dict) else _ITEMS_ON_A_LINE
        yield "[\n"
        for first in range(0, len(value), across):
            yield f"  {', '.join(map(inline, value[first : first + across]))},\n"
        yield "]"
    else:
        yield inline(value)
