"""From raw data to a scene, or to a list of all that is wrong with it."""

import json
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

import pydantic
from pydantic_core import ErrorDetails

from sandbox.core import assets
from sandbox.core.declarations import Kinds, ListOf, params, validate
from sandbox.core.errors import MisfitError, Problem, SceneError, suggest
from sandbox.core.values import ValueType
from sandbox.scene import paths, tree
from sandbox.scene.document import FORMAT, SECTIONS, Origin, Scene, with_origin
from sandbox.scene.paths import Keys
from sandbox.scene.play import Control


class Fault(NamedTuple):
    keys: Keys
    message: str


def build(
    data: dict[str, Any], origin: Origin, *also_in: Path, excused: tuple[Control, ...] = ()
) -> Scene:
    """Raises a `SceneError` with every problem. Parts that are already validated are kept.

    Files are looked for beside the scene, and then `also_in` other folders. Controls that are
    `excused` need not lead anywhere.
    """
    version = data.get("format")
    if type(version) is int and version > FORMAT:
        newer = f"this scene is in format {version}, and this version reads up to {FORMAT}: upgrade"
        raise SceneError(Problem("format", newer))
    faults: list[Fault] = []
    try:
        with assets.relative_to(origin.folder or Path(), *also_in):
            scene = validate(Scene, data)
        faults += (
            Fault(("play", "controls", number, "path"), f"there is no value at {control.path}")
            for number, control in enumerate(scene.play.controls)
            if control not in excused and not controlled(scene, control.path)
        )
    except pydantic.ValidationError as error:
        faults += (_explain(detail, data) for detail in error.errors())
    faults += _faults_between_things(data)
    if faults:
        # A value that fits no branch of a union fails once for each.
        first = dict(reversed(faults))
        order = dict.fromkeys(keys for keys, _ in faults)
        raise SceneError(*(Problem(paths.text(keys), first[keys]) for keys in order))
    return with_origin(scene, origin)


def controlled(scene: Scene, path: str) -> tree.Node | None:
    """The declared value that a control's path leads to, or to one number of."""
    try:
        keys = paths.parse(path)
    except SceneError:
        return None
    node = tree.descend(tree.root(scene), keys)
    if not (node.about and isinstance(node.form, ValueType)):
        return None
    is_part = node.form.name == "vector" and keys[len(node.keys) :] in ((0,), (1,), (2,))
    return node if node.keys == keys or is_part else None


def unknown_key(key: object, declaration: type) -> str:
    declared = params(declaration)
    for name, about in declared.items():
        if name.endswith(f"_{key}"):
            return f"did you mean {name}?"
        if (
            name in ("draw", "shape")
            and isinstance(about.form, Kinds)
            and any(key in params(kind) for kind in about.form.values())
        ):
            return f"did you mean {name}.{key}?"
    advice = suggest(key, sorted(declared))
    return advice if advice.endswith("?") else f"unknown key: {advice}"


def references(data: Any) -> Iterator[tuple[tree.Node, str, tuple[str, ...]]]:
    """Each use of a thing's name: the node that holds it, the name, and where it may be from."""
    for node in tree.walk(tree.root(data)):
        if node.about and node.about.refers_to:
            names = node.value if isinstance(node.value, list | tuple) else [node.value]
            yield from (
                (node, name, node.about.refers_to) for name in names if isinstance(name, str)
            )


def _explain(detail: ErrorDetails, data: Mapping[str, Any]) -> Fault:
    where, kind = detail["loc"], detail["type"]
    node = tree.descend(tree.root(data), where)
    declaration = tree.declaration_of(node.form, node.value)
    if kind == "unknown_type":
        return Fault((*node.keys, "type"), detail["msg"])
    if declaration and kind in ("unexpected_keyword_argument", "invalid_key"):
        return Fault((*node.keys, str(where[-1])), _unknown_or_doubled(where[-1], declaration))
    if declaration and kind == "missing":
        return Fault(
            where, f"missing: expected {_expectation(params(declaration)[str(where[-1])].form)}"
        )
    if kind == "value_error":
        error = detail["ctx"]["error"]
        return Fault(node.keys + (error.keys if isinstance(error, MisfitError) else ()), str(error))
    message = f"expected {_expectation(node.form)}, got {_shown(node.value)}"
    if isinstance(node.form, ValueType) and node.form.choices and isinstance(node.value, str):
        advice = suggest(node.value, node.form.choices)
        message += f": {advice}" if advice.endswith("?") else ""
    return Fault(node.keys, message)


def _unknown_or_doubled(key: object, declaration: type) -> str:
    same = tree.spelling(key, params(declaration))
    return unknown_key(key, declaration) if same == key else f"the same key as {same}: keep one"


def _expectation(form: object) -> str:
    if isinstance(form, ValueType):
        return form.expects
    return "a list of tables" if isinstance(form, ListOf) else "a table"


def _shown(value: Any) -> str:
    shown = (
        "a table"
        if isinstance(value, Mapping)
        else json.dumps(value, default=str, ensure_ascii=False)
    )
    return shown if len(shown) < 60 else f"{shown[:57]}..."


def _faults_between_things(data: Mapping[str, Any]) -> Iterator[Fault]:
    names = {
        section: [name for name in data[section] if isinstance(name, str)]
        if isinstance(data.get(section), Mapping)
        else []
        for section in SECTIONS
    }
    for section in SECTIONS:
        yield from (
            Fault((section, n), "a name cannot be blank") for n in names[section] if not n.strip()
        )
    for name in names["bodies"]:
        if name in names["emitters"]:
            yield Fault(
                ("bodies", name), "an emitter has this name; emitters and bodies share names"
            )
    family = TopologicalSorter[str]()
    for node, name, sections in references(data):
        known = [each for section in sections for each in names[section]]
        if name not in known:
            advice = suggest(name, known)
            yield Fault(node.keys, f'no "{name}" in {" or ".join(sections)}: {advice}')
        elif node.keys[0] == "emitters" and node.keys[2] == "children":
            family.add(name, str(node.keys[1]))
    try:
        family.prepare()
    except CycleError as error:
        members = error.args[1][1:]
        first = members.index(min(members, key=names["emitters"].index))
        loop = members[first:] + members[: first + 1]
        yield Fault(("emitters", loop[0], "children"), f"children form a loop: {' -> '.join(loop)}")
