"""Saving scenes. Only what changed is rewritten, so comments and order survive."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.files.access import as_typed, replacing, writing_to
from sandbox.scene import saved_state
from sandbox.scene.counterparts import as_table, counterparts
from sandbox.scene.document import SECTIONS, Scene, origin_of, with_state
from sandbox.scene.effects import bundled_name
from sandbox.scene.loading import BUNDLED_FOLDER
from sandbox.scene.rewriting import rewritten
from sandbox.scene.rewriting_values import is_same
from sandbox.scene.saved_state import SavedState
from sandbox.scene.statements import comments
from sandbox.scene.writing import table_pieces
from sandbox.schema import tree
from sandbox.schema.assets import Asset
from sandbox.schema.declarations import Kind, ListOf, Named, params
from sandbox.schema.values import ALL


def save(scene: Scene, path: str | os.PathLike[str]) -> None:
    """Write a scene as TOML. If that fails, an existing file is left as it was."""
    target = as_typed(path)
    folder = target.resolve().parent
    _check_not_bundled(target)
    try:
        content = _text(scene, folder).encode()
    except UnicodeEncodeError as error:
        cause = f"{error.object[error.start]!a} in a name, a text or a path is not valid Unicode"
        raise SandboxError(f"{target}: cannot be written: {cause}") from error
    if len(content) > limits.SCENE_BYTES:
        most = limits.in_words(limits.SCENE_BYTES)
        raise SandboxError(f"{target}: it would be over {most}, the limit of a scene file")
    with replacing(target) as draft:
        draft.write_bytes(content)


def save_with_state(scene: Scene, state: SavedState, path: Path) -> Asset[SavedState]:
    """Write a scene that starts from `state`. If either file fails, both are left as they were."""
    _check_not_bundled(path)
    with ExitStack() as on_failure:
        with storing(state, path) as file:
            with writing_to(path):
                before = path.read_bytes() if path.is_file() else None
            save(with_state(scene, file), path)
            on_failure.callback(_put_back, path, before)
        on_failure.pop_all()
    return file


def _put_back(path: Path, content: bytes | None) -> None:
    if content is None:
        with writing_to(path):
            path.resolve().unlink()
    else:
        with replacing(path) as draft:
            draft.write_bytes(content)


@contextmanager
def storing(state: SavedState, owner: Path) -> Iterator[Asset[SavedState]]:
    """Write a state file beside the file that names it. It takes its place as the block ends."""
    path = saved_state.beside(owner.resolve())
    with replacing(path) as draft:
        saved_state.write_state(state, draft, path)
        yield Asset(path, state, draft.stat().st_mtime_ns)


def _check_not_bundled(path: Path) -> None:
    if path.resolve().parent == BUNDLED_FOLDER.resolve():
        raise SandboxError(f"{path}: bundled scenes are never overwritten; save it elsewhere")


def plain_text(scene: Scene, folder: Path) -> Iterator[str]:
    """The scene as TOML for a file in `folder`, with no comments. Each piece is quick to make."""
    return table_pieces({"format": scene.format} | _tables(tree.root(scene), folder))


def as_data(node: tree.Node, folder: Path) -> Any:
    """The value as TOML data, without its defaults."""
    return _plain(_tables(node, folder))


def _text(scene: Scene, folder: Path) -> str:
    original = origin_of(scene).text or f"format = {scene.format}\n"
    old, root = tomllib.loads(original), tree.root(scene)
    new = _as_written(old, as_data(root, folder), root, folder)
    if is_same(old, new):
        return original
    # It may replace the only copy, so it is read back first. Values matter more than layout.
    with suppress(tomllib.TOMLDecodeError):
        if _meaning(tomllib.loads(text := rewritten(original, old, new))) == _meaning(new):
            return text
    return "".join([*(f"{each}\n" for each in comments(original)), *plain_text(scene, folder)])


def _meaning(data: dict[str, Any]) -> dict[str, Any]:
    """A file's data, such that the order of its objects counts in a comparison."""
    objects = {
        section: [(name, as_table(value)) for name, value in data.get(section, {}).items()]
        for section in SECTIONS
    }
    return data | objects


def _tables(node: tree.Node, folder: Path) -> Any:
    """With declarations as tables. Other values, which may be long, are not looked into."""
    value = node.value
    if isinstance(value, Asset):
        try:
            return bundled_name(value) or Path(os.path.relpath(value.path, folder)).as_posix()
        except ValueError:  # On another drive.
            return value.path.as_posix()
    if value is None:
        return ALL
    if isinstance(node.form, ListOf):
        return [_tables(item, folder) for item in tree.children(node)]
    if isinstance(value, str | int | float | tuple):
        return value
    table = {"type": value.type} if isinstance(value, Kind) else {}
    kept = (child for child in tree.children(node) if not _is_default(child))
    return table | {child.keys[-1]: _tables(child, folder) for child in kept}


def _is_default(node: tree.Node) -> bool:
    return node.about is not None and node.value == node.about.default


def _plain(data: Any) -> Any:
    if isinstance(data, float):
        return int(data) if data.is_integer() and abs(data) < 1e15 else data
    if isinstance(data, list | tuple):
        return list(map(_plain, data))
    return {key: _plain(item) for key, item in data.items()} if isinstance(data, dict) else data


def _as_written(old: Any, data: Any, node: tree.Node, folder: Path) -> Any:
    """The node's `data`, with the order of keys, spellings and stated defaults that `old` has."""
    if isinstance(old, str):
        read = {"type": old.lower()} if isinstance(node.value, Kind) else old
        return old if tree.respelled(node.form, read) == data else data
    if type(old) is not type(data):
        return data
    children = {child.keys[-1]: child for child in tree.children(node) if child.value is not None}
    if isinstance(node.form, Named | ListOf):
        items = data.copy()
        for key, was in counterparts(old, data, node.keys).items():
            items[key] = _as_written(old[was], data[key], children[key], folder)
        return items
    if not isinstance(data, dict):
        return data
    is_same_type = str(old.get("type")).lower() == str(data.get("type")).lower()
    declared, table, left = params(type(node.value)), {}, dict(data)
    for written, item in old.items():
        child = children.get(key := tree.spelling(written, declared))
        if child and key in left:
            table[written] = _as_written(item, left.pop(key), child, folder)
        elif key in left:  # Its type.
            name = left.pop(key)
            table[written] = item if is_same_type else name
        elif child and is_same_type and not (item and isinstance(child.form, Named)):
            # It has its default, which stays stated. Only a section that was emptied goes.
            table[written] = _as_written(item, as_data(child, folder), child, folder)
    return table | left
