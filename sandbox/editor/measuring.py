"""The measures that the window offers for what is selected, and the plots that it shows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sandbox.editor.actors import soft_bodies
from sandbox.editor.additions import Table, rounded
from sandbox.editor.hierarchy import Selection
from sandbox.editor.pointer import Pick
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit, Replace, Set, with_values
from sandbox.scene.measures.measure import MEASURED, Measure, Plot
from sandbox.scene.measures.rules import OF_THE_WORLD
from sandbox.scene.merging import free_name
from sandbox.schema import paths, tree
from sandbox.simulation.gauges import Part
from sandbox.systems.registry import gauge_for
from sandbox.world import World, runtime_of
from sandbox.world.measures.readers import Readers

_MOST_SPRINGS = 12  # That are offered for one node.
_BINS = 30
_FROM_A_POINT = ("distance", "angle", "angular_momentum", "torque")


class Offer(NamedTuple):
    title: str
    table: Table  # A measure's keys, but for its quantity.
    quantities: list[str]


def offers(world: World, selection: Selection | None, pick: Pick | None) -> Iterator[Offer]:
    """The picked part, its springs, the selected object, its histograms, and the whole world."""
    scene = world.scene
    if selection and selection[0] in MEASURED:
        section, name = selection
        settings, whole = getattr(scene, section)[name], {"of": name}
        if any(name in getattr(scene, each) for each in MEASURED[: MEASURED.index(section)]):
            whole["section"] = section
        gauge = gauge_for(settings)
        parts = _parts(world, section, pick) if pick and pick.name == name else []
        for title, keys in [*parts, (f"All of {name}" if parts else name, {})]:
            part = Part(keys.get("index"), keys.get("spring"), keys.get("position"))
            yield Offer(title, whole | keys, list(gauge.quantities(settings, part)))
        if gauge.part_count(settings) > 1:
            binned = [each for each in gauge.binned if each in gauge.quantities(settings, Part())]
            yield Offer(f"A histogram of {name}", whole | {"bins": _BINS}, binned)
    yield Offer("The whole world", {}, list(OF_THE_WORLD))


def addition(world: World, offer: Offer, quantity: str, component: str | None) -> Edit:
    """Adds the measure and a plot of it."""
    scene = world.scene
    table: Table = {**offer.table, "quantity": quantity, "component": component}
    if quantity in _FROM_A_POINT and (body := soft_bodies(world).get(table.get("of", ""))):
        pins = body.state.position[:, body.model.pinned]
        table["position"] = rounded(pins.mean(axis=1)) if pins.size else None
    if "bins" in table:
        table["range"] = _range_for(world, Measure(**table))
    stem = f"{quantity}_{component}" if component else quantity
    name = free_name(stem, scene.measures, scene.plots)
    plot = {"measures": [name], "seconds": 1 if "bins" in table else 10}
    plots = {**plots_of(scene), name: plot}
    return Replace(with_values(scene, [(paths.text(("measures", name)), table), ("plots", plots)]))


def plots_of(scene: Scene) -> dict[str, Plot]:
    """A scene that declares none has one for each measure."""
    if scene.plots or not scene.measures:
        return dict(scene.plots)
    blank = Plot(measures=())
    return {name: tree.altered(blank, measures=(name,)) for name in scene.measures}


def plot_edit(scene: Scene, name: str, key: str, value: Any) -> Set:
    """Of one of `plots_of`, which it declares if the scene does not."""
    if scene.plots:
        return Set(paths.text(("plots", name, key)), value)
    tables = {each: {"measures": [each]} for each in scene.measures}
    return Set("plots", tables | {name: tables[name] | {key: value}})


def _parts(world: World, section: str, pick: Pick) -> list[tuple[str, Table]]:
    if section == "gases":
        return [("The picked point", {"position": rounded(pick.position)})]
    gauge = gauge_for(settings := getattr(world.scene, section)[pick.name])
    if pick.number >= gauge.part_count(settings):
        return []
    parts = [(f"{gauge.part_name.capitalize()} {pick.number}", {"index": pick.number})]
    if body := soft_bodies(world).get(pick.name):
        ends = body.model.structure.springs.ends
        for spring in np.flatnonzero((ends == pick.number).any(axis=1))[:_MOST_SPRINGS].tolist():
            other = ends[spring].sum() - pick.number
            parts.append((f"Its spring to node {other}", {"spring": spring}))
    return parts


def _range_for(world: World, measure: Measure) -> list[float]:
    """With room for the values to spread."""
    values = Readers(runtime_of(world)).gauge_of(measure).each(measure.quantity)
    reach = float(f"{2 * abs(values).max(initial=0):.1g}")
    reach = min(reach, 1e9) if reach > 1e-25 else 10.0
    is_signed = measure.component in ("x", "y", "z") or measure.quantity in ("tension", "strain")
    return [-reach * is_signed, reach]
