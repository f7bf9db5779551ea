"""Writing scenes. Only what changed is rewritten, so comments and order survive."""

import os
import tomllib
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

from sandbox.core import tree
from sandbox.core.assets import Asset
from sandbox.core.declarations import Form, Kind, Named, params
from sandbox.core.errors import SandboxError
from sandbox.core.files import as_typed, replacing
from sandbox.scene.document import Scene, origin_of
from sandbox.scene.lines import comments
from sandbox.scene.loading import BUNDLED_FOLDER


def save(scene: Scene, path: str | os.PathLike[str]) -> None:
    """Write a scene as TOML. If that fails, an existing file is left as it was."""
    target = as_typed(path)
    folder = target.resolve().parent
    if folder == BUNDLED_FOLDER.resolve():
        raise SandboxError(f"{target}: bundled scenes are never overwritten; save it elsewhere")
    blank = f"format = {scene.format}\n"
    original = origin_of(scene).text or blank
    try:
        text = _patched(original, scene, folder)
        # tomlkit can garble a mix of dotted keys and headers. If it did, more is left to patch.
        is_faithful = _patched(text, scene, folder) == text
    except (ValueError, KeyError):
        is_faithful = False
    if not is_faithful:
        text = "".join(f"{comment}\n" for comment in comments(original)) + _patched(
            blank, scene, folder
        )
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def _patched(text: str, scene: Scene, folder: Path) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    _patch(document, tomllib.loads(text), tree.root(scene), folder)
    return tomlkit.dumps(document)


def _patch(
    table: MutableMapping[str, Any], old: Mapping[str, Any], node: tree.Node, folder: Path
) -> None:
    """Make `table`, which now reads as `old`, read as the node's value."""
    declared = {} if isinstance(node.form, Named) else params(type(node.value))
    written = {tree.spelling(key, declared): key for key in old}
    wanted = {
        str(child.keys[-1]): child for child in tree.children(node) if child.value is not None
    }
    if isinstance(node.value, Kind):
        written.pop("type", None)
        if str(old.get("type")).lower() != node.value.type:
            table["type"] = node.value.type
    for key in written.keys() - wanted.keys():
        del table[written[key]]
    for key, child in wanted.items():
        if key in written:
            key = written[key]
            if isinstance(old[key], Mapping):
                _patch(table[key], old[key], child, folder)
                continue
            items = list(tree.children(child))
            if (
                items
                and len(items) == len(old[key])
                and all(isinstance(each, Mapping) for each in old[key])
            ):
                for number, item in enumerate(items):
                    _patch(table[key][number], old[key][number], item, folder)
                continue
            if old[key] == as_data(child, folder):
                continue
        elif _is_default(child):
            continue
        table[key] = _item(as_data(child, folder), child.form, inline=len(child.keys) > 2)


def _is_default(node: tree.Node) -> bool:
    return node.about is not None and node.value == node.about.default


def as_data(node: tree.Node, folder: Path) -> Any:
    """The value as TOML data, without its defaults."""
    value = node.value
    if isinstance(value, Asset):
        try:
            return Path(os.path.relpath(value.path, folder)).as_posix()
        except ValueError:  # On another drive.
            return value.path.as_posix()
    if isinstance(value, tuple):
        items = list(tree.children(node)) or [node._replace(value=item) for item in value]
        return [as_data(item, folder) for item in items]
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    if isinstance(value, str | int):
        return value
    table = {"type": value.type} if isinstance(value, Kind) else {}
    kept = (child for child in tree.children(node) if not _is_default(child))
    return table | {child.keys[-1]: as_data(child, folder) for child in kept}


def _item(data: Any, form: Form | None, inline: bool) -> Any:
    """TOML for data. Sections and things get headers, and all within a thing is inline."""
    import tomlkit

    if isinstance(data, list):
        array = tomlkit.array()
        array.extend(_item(item, None, inline=True) for item in data)
        return array
    if not isinstance(data, dict):
        return data
    is_section = isinstance(form, Named)
    table = tomlkit.inline_table() if inline else tomlkit.table(is_super_table=is_section)
    table.update({key: _item(item, None, inline=not is_section) for key, item in data.items()})
    return table
