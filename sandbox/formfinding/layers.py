"""The names of layers, as each format can hold them."""

import re
from collections.abc import Callable, Iterable
from itertools import count

from sandbox.files.escaping import canonical, on_one_line
from sandbox.geometry.obj import without_comment

_MAX_LENGTH = 255  # characters, as in a DXF
_UNNAMED = "edges"


def _in_obj(name: str) -> str:
    name = " ".join(on_one_line(name).split())
    return name if without_comment(f"g {name}") == f"g {name}" else name.replace("#", "_")


def _in_dxf(name: str) -> str:
    return re.sub(r'[<>/\\":;?*|=`,\0-\x1f]', "_", name).strip()


def _in_csv(name: str) -> str:
    return name.replace("\r", "\n").strip()


_SPELLINGS: dict[str, Callable[[str], str]] = {".obj": _in_obj, ".dxf": _in_dxf, ".csv": _in_csv}


def written_names(layers: Iterable[str], suffix: str) -> dict[str, str]:
    """The name to write for each layer: its own if that reads back, or else a similar free one."""
    ignores_case, unnamed = suffix == ".dxf", "" if suffix == ".csv" else _UNNAMED
    near = {
        name: _SPELLINGS[suffix](name[:_MAX_LENGTH]) or unnamed for name in dict.fromkeys(layers)
    }
    names, taken = {}, set[str]()
    for name in sorted(near, key=lambda name: near[name] != name):
        numbered = (f"{near[name][: _MAX_LENGTH - 8]}_{number}" for number in count(2))
        free = near[name]
        while canonical(free, ignores_case) in taken:
            free = next(numbered)
        names[name] = free
        taken.add(canonical(free, ignores_case))
    return names
