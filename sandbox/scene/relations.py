"""What can be wrong between a scene's objects, though each is right alone."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import chain, combinations
from typing import Any, NamedTuple

from sandbox import limits
from sandbox.errors import SceneError, suggest
from sandbox.scene.effects import SEPARATOR, emitters_in
from sandbox.scene.footprint import Footprint, footprint_of
from sandbox.scene.measures.rules import measure_errors
from sandbox.scene.play import Control
from sandbox.scene.tables import SECTIONS, SceneTables
from sandbox.scene.thinning import Thinning
from sandbox.scene.tracks.binding import track_errors
from sandbox.schema import paths, tree
from sandbox.schema.forms import Named, Table
from sandbox.schema.objects import MOVING
from sandbox.schema.validation_errors import ValidationError, raise_errors
from sandbox.schema.values import ValueType

_ONE_OF = {"emitters": "an emitter", "bodies": "a body"}
_NAMES_USED = "_names_used"  # Cached on an object: every name that it refers to.


class Reference(NamedTuple):
    """One use of an object's name."""

    node: tree.Node  # The value that holds the name.
    name: str
    sections: tuple[str, ...]  # Where the object may be. The first that has the name is meant.


def check(scene: SceneTables, exempt: tuple[Control, ...] = ()) -> Footprint:
    """Raises `SceneError`, or returns the size estimate. `exempt` controls may lead nowhere."""
    raise_errors(chain(control_errors(scene, exempt), name_errors(tree.opened(scene))))
    raise_errors(chain(link_errors(scene), effect_errors(scene), track_errors(scene)))
    raise_errors(measure_errors(scene))
    footprint = footprint_of(scene)
    raise_errors(chain(size_errors(scene, footprint), prewarm_errors(scene, scene.emitters)))
    return footprint


def references(under: tree.Node) -> Iterator[Reference]:
    for node in tree.walk(under):
        if node.about and node.about.refers_to:
            is_one = isinstance(node.form, ValueType) and node.form.name == "name"
            names = node.value if isinstance(node.value, list | tuple) else [node.value] * is_one
            yield from (
                Reference(node, name, node.about.refers_to)
                for name in names
                if isinstance(name, str)
            )


def references_to(scene: SceneTables, section: str, name: str) -> list[tree.Node]:
    """The values that hold an object's name, in the scene's order.

    Those of measures and plots are left to `measures/following.py`.
    """
    holders = []
    for top in tree.children(tree.root(scene)):
        if top.keys[0] in ("measures", "plots"):
            continue
        if not isinstance(top.form, Named):
            holders.append(top)
            continue
        for key, each in top.value.items():
            node = tree.Node((*top.keys, key), each, top.form.item, None)
            if name in _names_used(node):
                holders.append(node)
    found = chain.from_iterable(map(references, holders))
    having = [each for each in SECTIONS if name in getattr(scene, each)]
    return [
        node
        for node, used, sections in found
        if used == name and next(filter(having.__contains__, sections), None) == section
    ]


def _names_used(node: tree.Node) -> frozenset[str]:
    cache = vars(node.value)
    if _NAMES_USED not in cache:
        cache[_NAMES_USED] = frozenset(each.name for each in references(node))
    names: frozenset[str] = cache[_NAMES_USED]
    return names


def controlled(scene: SceneTables, path: str) -> tree.Node | None:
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


def name_errors(data: Mapping[str, Any]) -> Iterator[ValidationError]:
    """`data` may be a table with other mistakes in it."""
    names = {
        section: dict.fromkeys(name for name in data[section] if isinstance(name, str))
        if isinstance(data.get(section), Mapping)
        else {}
        for section in SECTIONS
    }
    for section in SECTIONS:
        yield from (
            ValidationError((section, n), "a name cannot be blank")
            for n in names[section]
            if not n.strip()
        )
    for earlier, later in combinations(MOVING, 2):
        for name in filter(names[earlier].__contains__, names[later]):
            taken = f"{_ONE_OF[earlier]} has this name; {earlier} and {later} share names"
            yield ValidationError((later, name), taken)
    hierarchy = TopologicalSorter[str]()
    for node, name, sections in references(tree.Node((), data, Table(SceneTables), None)):
        if not any(name in names[section] for section in sections):
            advice = suggest(name, (each for section in sections for each in names[section]))
            places = " or ".join(each for each in sections if each != "gases" or names[each])
            yield ValidationError(node.keys, f'no "{name}" in {places}: {advice}')
        elif node.keys[0] == "emitters" and node.keys[2] == "children":
            hierarchy.add(name, str(node.keys[1]))
    try:
        hierarchy.prepare()
    except CycleError as error:
        members = error.args[1][1:]
        first = members.index(min(members, key=list(names["emitters"]).index))
        loop = members[first:] + members[: first + 1]
        yield ValidationError(
            ("emitters", loop[0], "children"), f"children form a loop: {' -> '.join(loop)}"
        )


def link_errors(scene: SceneTables) -> Iterator[ValidationError]:
    """Of what is joined to a body, whose name is known to exist."""
    for section in ("bodies", "joints"):
        for name, each in getattr(scene, section).items():
            for problem in each.errors_among(scene.bodies):
                yield ValidationError((section, name, *problem.keys), str(problem))


def effect_errors(scene: SceneTables) -> Iterator[ValidationError]:
    if (count := emitters_in(scene.effects)) > limits.EFFECT_EMITTERS:
        excess = f"they have {count:,} emitters, and the limit is {limits.EFFECT_EMITTERS:,}"
        yield ValidationError(("effects",), excess)
    for section in (*MOVING, "effects") if scene.effects else ():
        for name in filter(lambda name: SEPARATOR in name, getattr(scene, section)):
            for effect in (each for each in scene.effects if name.startswith(each + SEPARATOR)):
                taken = f'names that begin "{effect}{SEPARATOR}" belong to the effect "{effect}"'
                yield ValidationError((section, name), taken)


def control_errors(
    scene: SceneTables, exempt: tuple[Control, ...] = ()
) -> Iterator[ValidationError]:
    for number, control in enumerate(scene.play.controls):
        if control not in exempt and not controlled(scene, control.path):
            keys = "play", "controls", number, "path"
            yield ValidationError(keys, f"there is no value at {control.path}")


def count_errors(data: Mapping[str, Any]) -> Iterator[ValidationError]:
    for section in SECTIONS:
        if isinstance(objects := data.get(section), Mapping) and len(objects) > limits.OBJECTS:
            yield ValidationError(
                (section,), f"there are {len(objects):,}, and the limit is {limits.OBJECTS:,}"
            )


def size_errors(scene: SceneTables, footprint: Footprint) -> Iterator[ValidationError]:
    """Each names the object that uses the most."""
    usage = footprint.by_object
    for what, most, advice in (
        ("particles", limits.PARTICLES, "max_particles"),
        ("nodes", limits.NODES, "resolution or count"),
    ):
        if (count := getattr(footprint, what)) > most:
            keys = max(usage, key=lambda each: getattr(usage[each], what))
            excess = f"the scene could have {count:,} {what}, and the limit is {most:,}"
            yield ValidationError(keys, f"{excess}: lower this one's {advice}")
    saved = Thinning.of(scene, footprint).bytes_saved(footprint)
    if shortfall := limits.memory_shortfall(footprint.nbytes - saved):
        keys = max(usage, key=lambda each: usage[each].nbytes)
        size = limits.in_words(usage[keys].nbytes)
        own = f"this one, with any births that it asks for, takes {size}"
        yield ValidationError(keys, f"the scene could need {shortfall}: {own}")


def prewarm_errors(scene: SceneTables, emitters: Iterable[str]) -> Iterator[ValidationError]:
    for name in emitters:
        emitter, rate = scene.emitters[name], scene.simulation.step_rate
        if (steps := (emitter.prewarm - emitter.start) * rate) > limits.PREWARM_STEPS:
            excess = f"it would take {steps:,.0f} steps, and the limit is {limits.PREWARM_STEPS:,}"
            yield ValidationError(
                ("emitters", name, "prewarm"), f"{excess}: lower it or the step rate"
            )
