"""Finding the value that a track sets, and checking the track against it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pydantic

from sandbox.errors import InvalidValueError, SceneError, suggest
from sandbox.scene.tracks import rules
from sandbox.scene.tracks.channel import Channel
from sandbox.scene.tracks.track import Track
from sandbox.schema import paths, tree
from sandbox.schema.forms import ListOf, Named, params, validate_key
from sandbox.schema.paths import Keys
from sandbox.schema.validation_errors import ValidationError, from_pydantic
from sandbox.schema.values import ValueType

_BINDING = "_binding"  # Cached on a track. It holds for as long as the object is not edited.


class Binding(NamedTuple):
    owner: Keys  # Of the scene object, or of a table such as the camera.
    settings: Any  # That object.
    channel: Channel


def binding_of(scene: Any, track: Track) -> Binding:
    """Raises `InvalidValueError`, with keys within the track."""
    known: Binding | None = vars(track).get(_BINDING)
    if known is None or owner_at(scene, known.owner) is not known.settings:
        known = vars(track)[_BINDING] = _bind(scene, track)
    return known


def owner_at(scene: Any, keys: Keys) -> Any:
    """None if it is not there."""
    found = getattr(scene, str(keys[0]))
    return found.get(keys[1]) if keys[1:] else found


def track_errors(scene: Any) -> Iterator[ValidationError]:
    taken: dict[Keys, list[tuple[Keys, str]]] = {}
    for name, track in scene.tracks.items():
        try:
            owner, _, channel = binding_of(scene, track)
        except InvalidValueError as error:
            yield ValidationError(("tracks", name, *error.keys), str(error))
            continue
        if not track.enabled:
            continue
        for keys, other in taken.setdefault(owner, []):
            if keys[: len(channel.keys)] == channel.keys[: len(keys)]:
                twice = f"{paths.text(('tracks', other))} sets this value too: turn one off"
                yield ValidationError(("tracks", name, "path"), twice)
        taken[owner].append((channel.keys, name))


def can_have_track(scene: Any, keys: Keys) -> bool:
    """Whether the declared value at these keys can, with some easing."""
    owner = _owner_of(scene, keys)
    return not rules.refusal(owner, tree.descend(owner, keys[len(owner.keys) :]))


def must_step(scene: Any, keys: Keys) -> bool:
    """Whether a track on the declared value at these keys needs the easing `step`."""
    return bool(_why_only_steps(scene, tree.descend(tree.root(scene), keys)))


def _owner_of(scene: Any, keys: Keys) -> tree.Node:
    top = tree.descend(tree.root(scene), keys[:1])
    return tree.descend(top, keys[1:2]) if isinstance(top.form, Named) else top


def _table_of(scene: Any, node: tree.Node) -> Any:
    return tree.descend(tree.root(scene), node.keys[:-1]).value


def _why_only_steps(scene: Any, node: tree.Node) -> str:
    return rules.why_only_steps(_owner_of(scene, node.keys), _table_of(scene, node), node)


def _bind(scene: Any, track: Track) -> Binding:
    node, part = _target(scene, track.path)
    owner, path = _owner_of(scene, node.keys), paths.text(node.keys)
    if cause := rules.refusal(owner, node):
        raise InvalidValueError(("path",), f"{path} cannot have a track: {cause}")
    if track.easing != "step" and (cause := _why_only_steps(scene, node)):
        raise InvalidValueError(("path",), f"{path}: {cause}")
    assert isinstance(node.form, ValueType)
    declaration, values = type(_table_of(scene, node)), []
    for number, (_, value) in enumerate(track.keys):
        try:
            values.append(_part(node, value) if part else _validated(declaration, node, value))
        except ValueError as error:
            raise InvalidValueError(("keys", number), f"for {track.path}, {error}") from None
    is_direction = node.form.name == "vector" and not _may_be_zero(declaration, node)
    keys, form = (*node.keys[len(owner.keys) :], *part), "number" if part else node.form.name
    return Binding(owner.keys, owner.value, Channel(track, keys, form, values, is_direction))


def _target(scene: Any, path: str) -> tuple[tree.Node, Keys]:
    """What a path leads to, and the index of one part of it, if that is a vector."""
    try:
        keys = paths.parse(path)
    except SceneError as error:
        raise InvalidValueError(("path",), f'{error.problems[0].message}, got "{path}"') from None
    node = tree.descend(tree.root(scene), keys)
    rest = keys[len(node.keys) :]
    if not rest or (getattr(node.form, "name", "") == "vector" and rest in ((0,), (1,), (2,))):
        return node, rest
    known = [str(child.keys[-1]) for child in tree.children(node)]
    if node.value is None:
        advice = f": {paths.text(node.keys)} is absent"
    else:
        advice = f": {suggest(rest[0], known)}" if known and isinstance(rest[0], str) else ""
    raise InvalidValueError(("path",), f"there is no value at {path}{advice}")


def _validated(declaration: type, node: tree.Node, value: Any) -> Any:
    """Raises `ValueError`, in the words that a file would get."""
    try:
        return validate_key(declaration, str(node.keys[-1]), value)
    except pydantic.ValidationError as error:
        as_item = tree.Node((), [value], ListOf(node.form), None)
        raise ValueError(next(iter(from_pydantic(error, as_item))).message) from None


def _part(node: tree.Node, value: Any) -> float:
    assert node.about
    low, high = node.about.limits
    if type(value) is not float or not low <= value <= high:
        raise ValueError(f"expected a number from {low:g} to {high:g}, got {tree.plain(value)}")
    return value


def _may_be_zero(declaration: type, node: tree.Node) -> bool:
    low, _ = params(declaration)[str(node.keys[-1])].limits
    try:
        _validated(declaration, node, (max(low, 0.0),) * 3)
    except ValueError:
        return False
    return True
