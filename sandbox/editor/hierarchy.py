"""A scene's objects as a tree: children under their parents, and an effect's under it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sandbox.scene.document import Scene
from sandbox.scene.effects import SEPARATOR

Selection = tuple[str, str]  # A section and a name.
ORDER = (
    *("emitters", "effects", "bodies", "gases", "joints", "forces", "colliders", "marks"),
    *("measures", "plots"),
)
_PLAYED = ORDER[:2]  # What an effect shows of its scene.


class Row(NamedTuple):
    section: str
    name: str
    value: Any
    depth: int
    can_fold: bool
    effect: str | None = None  # The scene's effect that it is a part of, and so cannot be edited.
    prefix: str = ""  # Before its name, as it plays.

    @property
    def key(self) -> Selection:
        """A part of an effect has the name that it plays under."""
        return ("effects" if self.effect else self.section), self.prefix + self.name


def rows_of(scene: Scene, is_open: Callable[[Row], bool]) -> Iterator[Row]:
    """From top to bottom, without those that are folded away."""
    return _rows(scene, ORDER, is_open, Row("", "", None, 0, False))


def ancestors(scene: Scene, obj: Selection) -> Iterator[Selection]:
    parents = _parents(scene, ORDER)
    while obj in parents:
        yield (obj := parents[obj])


def owner_of(scene: Scene, actor: str) -> Selection | None:
    """The object that an emitter or a body runs for. A spawned effect's has none."""
    for section in ("emitters", "bodies"):
        if actor in getattr(scene, section):
            return section, actor
    names = (name for name in scene.effects if actor.startswith(name + SEPARATOR))
    return ("effects", name) if (name := max(names, key=len, default=None)) else None


def _parents(scene: Scene, sections: Sequence[str]) -> dict[Selection, Selection]:
    """An emitter that several feed goes under the first."""
    parents: dict[Selection, Selection] = {}
    for section in sections:
        for name, value in getattr(scene, section).items():
            for child in getattr(value, "children", ()):
                parents.setdefault(("emitters", child.emitter), (section, name))
    return parents


def _rows(
    scene: Scene, sections: Sequence[str], is_open: Callable[[Row], bool], base: Row
) -> Iterator[Row]:
    """`base` has the depth, the effect and the prefix of the top ones."""
    parents, under = _parents(scene, sections), dict[Selection | None, list[Selection]]()
    for section in sections:
        for name in getattr(scene, section):
            under.setdefault(parents.get((section, name)), []).append((section, name))
    stack = [(obj, base.depth) for obj in reversed(under.get(None, []))]
    while stack:
        (section, name), depth = stack.pop()
        value, is_effect = getattr(scene, section)[name], section == "effects"
        can_fold = is_effect or (section, name) in under
        yield (row := Row(section, name, value, depth, can_fold, base.effect, base.prefix))
        if not (can_fold and is_open(row)):
            continue
        if is_effect:
            prefix = row.prefix + name + SEPARATOR
            inner = row._replace(depth=depth + 1, effect=row.effect or name, prefix=prefix)
            yield from _rows(value.file.content.scene, _PLAYED, is_open, inner)
        else:
            stack += [(obj, depth + 1) for obj in reversed(under[section, name])]
