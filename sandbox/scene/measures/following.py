"""How measures and plots follow when an object is renamed or removed."""

from collections.abc import Iterator
from typing import Any

from sandbox.scene.measures.rules import Measured, section_of
from sandbox.schema.paths import Keys

Change = tuple[Keys, Any]  # A value of None removes what is there.


def after_rename(scene: Measured, section: str, old: str, new: str) -> Iterator[Change]:
    readers = _readers_of(scene, section, old)
    for name, measure in scene.measures.items():
        if name in readers:
            yield ("measures", name, "of"), new
        if (name in readers or measure.of == new) and not measure.section:
            own = section_of(scene, measure)
            others = {each for each in measure.sections if new in getattr(scene, each)} | {section}
            if old != new and len(others & set(measure.sections)) > 1:  # Two will have that name.
                yield ("measures", name, "section"), own
    for name, plot in scene.plots.items() if section == "measures" else ():
        if old in plot.measures:
            yield ("plots", name, "measures"), [new if n == old else n for n in plot.measures]
        if old == plot.against:
            yield ("plots", name, "against"), new
        if plot.curve and old in plot.variables:
            yield ("plots", name, "formula"), plot.curve.renamed(old, new)


def after_removal(scene: Measured, section: str, name: str) -> Iterator[Change]:
    """An object takes its measures with it, and they the plots and formulas that need them."""
    readers = _readers_of(scene, section, name)
    yield from ((("measures", each), None) for each in readers)
    gone = {name} if section == "measures" else {*readers}
    for key, plot in scene.plots.items() if gone else ():
        left = [each for each in plot.measures if each not in gone]
        if plot.against in gone or (plot.measures and not left):
            yield ("plots", key), None
            continue
        if len(left) < len(plot.measures):
            yield ("plots", key, "measures"), left
        if gone.intersection(plot.variables):
            yield ("plots", key, "formula"), None


def _readers_of(scene: Measured, section: str, name: str) -> list[str]:
    measures = scene.measures.items()
    return [key for key, m in measures if m.of == name and section_of(scene, m) == section]
