"""Changes to a scene. Each gives a new scene, or raises `SceneError` and changes nothing.

Every value that an edit leaves alone is the same object in the new scene, at every level.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sandbox.errors import Problem, SceneError, suggest
from sandbox.scene import relations
from sandbox.scene.document import ROOT, SECTIONS, Scene
from sandbox.scene.incremental import commit
from sandbox.scene.measures import following as measures
from sandbox.scene.tracks import following
from sandbox.schema import paths, tree
from sandbox.schema.declarations import Form, Kinds, ListOf, Named, params
from sandbox.schema.draft import Draft, editable
from sandbox.schema.forms import implied_defaults
from sandbox.schema.paths import Keys
from sandbox.schema.validation_errors import unknown_key

_ABSENT = object()


@dataclass(frozen=True)
class Set:
    """Give a value to a key of something that exists. None makes an optional key absent."""

    path: str
    value: Any

    def applied_to(self, scene: Scene) -> Scene:
        keys = paths.parse(self.path)
        if len(keys) == 2 and keys[0] in SECTIONS:
            _existing_object(scene, self.path)
        return _moving_alike(scene, _with_keys(scene, [(keys, self.value)]), keys)


@dataclass(frozen=True)
class Move(Set):
    """Set an object's place. In a world it travels there, where after a `Set` it would jump."""

    steps: int = 0  # In which it arrives. The world fills in a 0 when it is next stepped.


@dataclass(frozen=True)
class Add:
    """Add an object, such as `forces.swirl`."""

    path: str
    value: Any

    def applied_to(self, scene: Scene) -> Scene:
        section, name = _section_and_name(self.path)
        if name in getattr(scene, section):
            raise _error((section, name), "there is one already")
        return _with_keys(scene, [((section, name), self.value)])


@dataclass(frozen=True)
class Remove:
    """Remove an object, an item of a list, or a key, which then has its default.

    A removed object also leaves all `targets`, `children` and controls, and takes with it its
    joints, its tracks, its measures, and the sources and blasts that are `on` it.
    """

    path: str

    def applied_to(self, scene: Scene) -> Scene:
        keys = paths.parse(self.path)
        if len(keys) == 2 and keys[0] == "emitters":  # With no `on`, a blast would go off.
            for name in [n for n, f in scene.forces.items() if getattr(f, "on", None) == keys[1]]:
                scene = Remove(paths.text(("forces", name))).applied_to(scene)
        draft = Draft(scene, ROOT)
        if len(keys) == 2 and keys[0] in SECTIONS:
            section, name = _existing_object(scene, self.path)
            for node in reversed(relations.references_to(scene, section, name)):
                if node.keys[0] == "joints":
                    _put(draft, ROOT, node.keys[:2], _ABSENT)
                elif isinstance(node.value, tuple):
                    _put(draft, ROOT, node.keys, [n for n in node.value if n != name])
                elif isinstance(node.keys[-2], int):
                    _remove(draft, node.keys[:-1])
                elif node.about and node.about.optional:
                    _put(draft, ROOT, node.keys, _ABSENT)
                else:
                    raise _error(keys, f"{paths.text(node.keys)} needs it")
            for place, value in measures.after_removal(scene, section, name):
                _put(draft, ROOT, place, _ABSENT if value is None else value)
        _remove(draft, keys)
        return _moving_alike(scene, _committed(draft), keys)


@dataclass(frozen=True)
class Rename:
    """Rename an object, and every use of its name."""

    path: str
    name: str

    def applied_to(self, scene: Scene) -> Scene:
        section, old = _existing_object(scene, self.path)
        if not isinstance(self.name, str):
            raise _error((section, old), f"expected a name, got {self.name!r}")
        if self.name != old and self.name in getattr(scene, section):
            raise _error((section, self.name), "there is one already")

        def renamed(name: str) -> str:
            return self.name if name == old else name

        draft = Draft(scene, ROOT)
        for node in relations.references_to(scene, section, old):
            value = list(map(renamed, node.value)) if isinstance(node.value, tuple) else self.name
            _put(draft, ROOT, node.keys, value)
        for number, control in enumerate(scene.play.controls):
            if (keys := paths.parse(control.path))[:2] == (section, old):
                path = paths.text((section, self.name, *keys[2:]))
                _put(draft, ROOT, ("play", "controls", number, "path"), path)
        for name, path in following.after_rename(scene.tracks, (section, old), self.name):
            _put(draft, ROOT, ("tracks", name, "path"), path)
        for place, value in measures.after_rename(scene, section, old, self.name):
            _put(draft, ROOT, place, value)
        draft[section] = editable(draft[section], params(Scene)[section].form)
        draft[section].rename(old, self.name)
        return commit(draft)


@dataclass(frozen=True)
class Replace:
    """Take on a whole scene, as undoing and reloading do."""

    scene: Scene

    def applied_to(self, scene: Scene) -> Scene:
        return self.scene


Edit = Set | Add | Remove | Rename | Replace


def with_values(scene: Scene, values: list[tuple[str, Any]]) -> Scene:
    """Set several values and validate once, so that they need only make sense together."""
    return _with_keys(scene, ((paths.parse(path), value) for path, value in values))


def _with_keys(scene: Scene, values: Iterable[tuple[Keys, Any]]) -> Scene:
    draft = Draft(scene, ROOT)
    for keys, value in values:
        _put(draft, ROOT, keys, value)
    return _committed(draft)


def _remove(draft: Draft, keys: Keys) -> None:
    _put(draft, ROOT, keys, _ABSENT)
    if isinstance(keys[-1], int):
        for name, path in following.after_removal(draft["tracks"], keys):
            _put(draft, ROOT, ("tracks", name, *["path"] * bool(path)), path or _ABSENT)


def _committed(draft: Draft) -> Scene:
    """A track goes with the value that it was on."""
    for name in following.stranded(draft):
        _put(draft, ROOT, ("tracks", name), _ABSENT)
    return commit(draft)


def _moving_alike(before: Scene, after: Scene, keys: Keys) -> Scene:
    """A body's default may follow how it is drawn. An edit of that writes the default out."""
    if keys[0] != "bodies" or keys[2:3] != ("draw",):
        return after
    kept = before.bodies[str(keys[1])].keys_to_keep(after.bodies[str(keys[1])])
    return _with_keys(after, [((*keys[:2], key), kept[key]) for key in kept]) if kept else after


def _error(keys: Keys, message: str) -> SceneError:
    return SceneError(Problem(paths.text(keys), message))


def _section_and_name(path: str) -> tuple[str, str]:
    keys = paths.parse(path)
    if len(keys) != 2 or not isinstance(keys[1], str):
        raise _error(keys, "expected a section and a name, such as forces.swirl")
    if keys[0] not in SECTIONS:
        raise _error(keys[:1], f"unknown section: {suggest(keys[0], SECTIONS)}")
    return str(keys[0]), keys[1]


def _existing_object(scene: Scene, path: str) -> tuple[str, str]:
    section, name = _section_and_name(path)
    if name not in getattr(scene, section):
        raise _no_such_object((section, name), getattr(scene, section))
    return section, name


def _no_such_object(keys: Keys, objects: Mapping[str, Any]) -> SceneError:
    return _error(keys, f"there is no such thing: {suggest(keys[-1], objects)}")


def _put(node: Any, form: Form, keys: Keys, value: Any, at: int = 0) -> Any:
    """`node` with `value` at `keys[at:]`. A draft is changed in place, and all else is copied."""
    if at == len(keys):
        return value if value is _ABSENT else tree.respelled(form, tree.plain(value))
    key, here = keys[at], keys[: at + 1]
    copy: Any = (
        {}
        if node is None
        else {"type": node}
        if isinstance(node, str) and isinstance(form, Kinds)
        else editable(node, form)
    )
    if isinstance(copy, Draft) and key in copy.params:
        about = copy.params[str(key)]
        inner, current = about.form, copy.get(str(key), about.default)
    elif isinstance(key, int):
        if not isinstance(copy, list) or key >= len(copy):
            size = f"it has {len(copy)} items" if isinstance(copy, list) else "it is not a list"
            raise _error(here, f"there is no such item: {size}")
        inner, current = form.item if isinstance(form, ListOf) else form, copy[key]
    elif isinstance(form, Named) and isinstance(copy, dict):
        if key not in copy and at + 1 < len(keys):
            raise _no_such_object(here, copy)
        inner, current = form.item, copy.get(key)
    elif isinstance(form, Kinds) and key == "type" and at + 1 == len(keys):
        return _of_another_type(node, copy, form, value)
    elif declaration := tree.declaration_of(form, copy):
        key = tree.spelling(key, params(declaration))
        if key not in params(declaration):
            raise _error(here, unknown_key(key, declaration))
        about = params(declaration)[str(key)]
        inner, current = about.form, copy.get(key, about.default)
    else:
        cause = (
            f"set its type first, one of {', '.join(form)}"
            if isinstance(form, Kinds)
            else "it has no keys"
        )
        raise _error(here[:-1], cause)
    copy[key] = _put(current, inner, keys, value, at + 1)
    if copy[key] is _ABSENT:
        del copy[key]
    return copy


def _of_another_type(node: Any, table: dict[str, Any], kinds: Kinds, name: Any) -> dict[str, Any]:
    """Keep the keys that were set and that mean the same to the new kind."""
    old, new = tree.declaration_of(kinds, node), tree.declaration_of(kinds, name)
    implied = implied_defaults(node)
    kept = {
        key: table[key]
        for key, about in (params(new) if old and new else {}).items()
        if old
        and key in table
        and (was := params(old).get(key))
        and (was.form, was.unit) == (about.form, about.unit)
        and table[key] != implied.get(key, was.default)
    }
    return kept if name is _ABSENT else {"type": name, **kept}
