"""What can be wrong between a scene's things, though each is right alone."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sandbox import limits
from sandbox.errors import SceneError, suggest
from sandbox.scene.document import ROOT, SECTIONS, Scene
from sandbox.scene.footprint import footprint_of
from sandbox.scene.play import Control
from sandbox.schema import paths, tree
from sandbox.schema.validation_errors import ValidationError
from sandbox.schema.values import ValueType


def references(data: Any) -> Iterator[tuple[tree.Node, str, tuple[str, ...]]]:
    """Each use of a thing's name: the node that holds it, the name, and where it may be from."""
    for node in tree.walk(tree.Node((), data, ROOT, None)):
        if node.about and node.about.refers_to:
            is_one = isinstance(node.form, ValueType) and node.form.name == "name"
            names = node.value if isinstance(node.value, list | tuple) else [node.value] * is_one
            yield from (
                (node, name, node.about.refers_to) for name in names if isinstance(name, str)
            )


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


def faults_of_names(data: Mapping[str, Any]) -> Iterator[ValidationError]:
    """`data` may be a table with other mistakes in it."""
    names = {
        section: [name for name in data[section] if isinstance(name, str)]
        if isinstance(data.get(section), Mapping)
        else []
        for section in SECTIONS
    }
    for section in SECTIONS:
        yield from (
            ValidationError((section, n), "a name cannot be blank")
            for n in names[section]
            if not n.strip()
        )
    for name in names["bodies"]:
        if name in names["emitters"]:
            yield ValidationError(
                ("bodies", name), "an emitter has this name; emitters and bodies share names"
            )
    family = TopologicalSorter[str]()
    for node, name, sections in references(data):
        known = [each for section in sections for each in names[section]]
        if name not in known:
            advice = suggest(name, known)
            yield ValidationError(node.keys, f'no "{name}" in {" or ".join(sections)}: {advice}')
        elif node.keys[0] == "emitters" and node.keys[2] == "children":
            family.add(name, str(node.keys[1]))
    try:
        family.prepare()
    except CycleError as error:
        members = error.args[1][1:]
        first = members.index(min(members, key=names["emitters"].index))
        loop = members[first:] + members[: first + 1]
        yield ValidationError(
            ("emitters", loop[0], "children"), f"children form a loop: {' -> '.join(loop)}"
        )


def faults_of_controls(
    scene: Scene, excused: tuple[Control, ...] = ()
) -> Iterator[ValidationError]:
    for number, control in enumerate(scene.play.controls):
        if control not in excused and not controlled(scene, control.path):
            keys = "play", "controls", number, "path"
            yield ValidationError(keys, f"there is no value at {control.path}")


def faults_of_count(data: Mapping[str, Any]) -> Iterator[ValidationError]:
    for section in SECTIONS:
        if isinstance(things := data.get(section), Mapping) and len(things) > limits.OBJECTS:
            yield ValidationError(
                (section,), f"there are {len(things):,}, and the limit is {limits.OBJECTS:,}"
            )


def faults_of_size(scene: Scene) -> Iterator[ValidationError]:
    """Each blames the thing that has the largest share."""
    footprint, rate = footprint_of(scene), scene.simulation.step_rate
    for what, most, advice in (
        ("particles", limits.PARTICLES, "max_particles"),
        ("nodes", limits.NODES, "resolution or count"),
    ):
        if (count := getattr(footprint, what)) > most:
            keys = max(footprint.shares, key=lambda share: getattr(share, what)).keys
            excess = f"the scene could have {count:,} {what}, and the limit is {most:,}"
            yield ValidationError(keys, f"{excess}: lower this one's {advice}")
    if shortfall := limits.memory_shortfall(footprint.nbytes):
        largest = max(footprint.shares, key=lambda share: share.nbytes)
        own = f"this one, with any births that it asks for, takes {limits.in_words(largest.nbytes)}"
        yield ValidationError(largest.keys, f"the scene could need {shortfall}: {own}")
    for name, emitter in scene.emitters.items():
        if (steps := (emitter.prewarm - emitter.start) * rate) > limits.PREWARM_STEPS:
            excess = f"it would take {steps:,.0f} steps, and the limit is {limits.PREWARM_STEPS:,}"
            yield ValidationError(
                ("emitters", name, "prewarm"), f"{excess}: lower it or the step rate"
            )
