"""Keeping tracks on their values through an edit."""

from collections.abc import Iterator, Mapping
from typing import Any

from sandbox.schema import paths, tree
from sandbox.schema.draft import Draft
from sandbox.schema.forms import Form, ListOf, Named, params
from sandbox.schema.paths import Keys


def after_rename(tracks: Mapping[str, Any], old: Keys, name: str) -> Iterator[tuple[str, str]]:
    """The name and the new path of each track on an object that is renamed."""
    for own, track in tracks.items():
        if (keys := paths.parse(track.path))[:2] == old:
            yield own, paths.text((old[0], name, *keys[2:]))


def after_removal(tracks: Mapping[str, Any], item: Keys) -> list[tuple[str, str | None]]:
    """Likewise for an item of a list: later ones move up, and None means that the track goes."""
    found: list[tuple[str, str | None]] = []
    depth, removed = len(item) - 1, int(item[-1])
    for name, track in tracks.items():
        keys = paths.parse(tree.opened(track)["path"])
        is_within = len(keys) > depth and keys[:depth] == item[:depth]
        if not is_within or not isinstance(number := keys[depth], int):
            continue
        if number >= removed:
            moved = paths.text((*keys[:depth], number - 1, *keys[depth + 1 :]))
            found.append((name, moved if number > removed else None))
    return found


def stranded(draft: Draft) -> list[str]:
    """The tracks that an edit has left alone, and whose values it has taken away."""
    tracks, before = draft.get("tracks"), draft.original.tracks
    if not before or not isinstance(tracks, Mapping):
        return []
    return [
        name
        for name, track in before.items()
        if str((keys := paths.parse(track.path))[0]) in draft.changed
        and tracks.get(name) is track
        and not _leads_somewhere(draft, draft.form, keys)
    ]


def _leads_somewhere(value: Any, form: Form, keys: Keys) -> bool:
    """`value` may not be validated yet, and then its absent keys have their defaults."""
    if value is None or not keys:
        return value is not None
    key = keys[0]
    if isinstance(key, int):
        is_there = isinstance(value, list | tuple) and key < len(value)
        item = form.item if isinstance(form, ListOf) else form
        return is_there and _leads_somewhere(value[key], item, keys[1:])
    if isinstance(form, Named):
        return isinstance(value, Mapping) and _leads_somewhere(value.get(key), form.item, keys[1:])
    declaration = tree.declaration_of(form, value)
    if not (about := params(declaration).get(key) if declaration else None):
        return False
    table = value if isinstance(value, Mapping) else {} if isinstance(value, str) else vars(value)
    return _leads_somewhere(table.get(key, about.default), about.form, keys[1:])
