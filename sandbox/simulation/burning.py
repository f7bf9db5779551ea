"""Things that burn: a body's nodes, points on rigid pieces and an emitter's particles alike.

Each part has the two numbers of `compute.particles.BURN`. Its heat rises in hot gas and beside
parts that are alight, and at 1 it catches. It then gives fuel to the gas until it has burnt out.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.neighbours import some_pairs
from sandbox.maths import colors
from sandbox.maths.bounds import FURTHEST, clamped_array
from sandbox.schema.declarations import NOT_NEGATIVE, declare, param
from sandbox.schema.values import Number
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import Recorded, blank_events
from sandbox.simulation.gases import STEAM_COLOR, Release
from sandbox.simulation.groups import ParticleGroup, along_paths
from sandbox.simulation.shared import Shared

_AT_ONCE = 12_000  # Parts that are warmed in a step. More take it in turns.
_CATCHING = 0.15  # s in gas at its ignition temperature
_COOLING, _DRYING, _DRAINING = 1.0, 20.0, 2.0  # s. The last is a liquid's drying.
_SOAKING = 0.2  # s between looks for drops on what is all cold
_DAMP = 0.03  # The share of the heat that goes to dry a wet part.
_STEAM = 0.2  # m of it rise from a part that is put out.
_VAPOUR = 1.5  # Reaches above a liquid at which it burns, clear of any water that it floats on.
_NONE = np.zeros(0, int)
_GOLDEN = (math.sqrt(5) - 1) / 2


@declare
class Flammable:
    """It catches from hot gas, from hot particles, and from its own parts that are alight."""

    ignition: Number = param(
        400.0, "It catches above this", unit="K", limits=(1, 1e5), slider=(50, 1500)
    )
    seconds: Number = param(
        2.0, "For which each part burns", unit="s", limits=(1e-3, 1e9), slider=(0.2, 20)
    )
    spread: Number = param(
        0.2, "How fast fire creeps along it", unit="m/s", limits=NOT_NEGATIVE, slider=(0, 3)
    )
    fuel: Number = param(
        1.0, "What it gives to a gas, for its area", unit="m³/m²", limits=(0, 1e6), slider=(0, 5)
    )
    reach: Number = param(
        0.1,
        "From which flames, sparks and drops touch a particle; a body's spacing sets its own",
        unit="m",
        limits=(1e-6, 1e6),
        slider=(0.01, 1),
        advanced=True,
    )


class Parts(NamedTuple):
    name: str  # Of their emitter or body.
    position: Array  # (3, n), m
    ids: Array  # (n,)
    area: float  # m², of each
    reach: float  # m
    is_liquid: bool = False  # It does not soak, so only the drops above it put it out.


def burn_on(burn: Array, parts: Parts, material: Flammable, shared: Shared, tick: Tick) -> Array:
    """`burn`, (2, n), a step later. It feeds the gases."""
    heat, burnt = after = burn.copy()
    position, was_alight = parts.position, heat >= 1
    turns = -(-len(heat) // _AT_ONCE)
    own = np.arange(tick.number % turns, len(heat), turns)
    own = own[~was_alight[own]]
    warming = _warming(parts, own, position[:, was_alight], material, shared) * (burnt[own] < 1)
    heat[own] = _warmed(heat[own], warming, turns * tick.length)

    touched = touched_by_hotter(material.ignition, parts, shared, tick)
    heat[touched[(heat[touched] >= 0) & (burnt[touched] < 1)]] = 1
    if heat.max() > 0 or tick.number % math.ceil(_SOAKING / tick.length) == 0:
        heat[touched_by_wet(parts, shared, tick)] = -_DRAINING / _DRYING if parts.is_liquid else -1

    is_alight, step = heat >= 1, tick.length / material.seconds
    if (is_put_out := was_alight & ~is_alight).any():
        give_steam(parts, is_put_out, shared)
    if is_alight.any():
        fuel = material.fuel * parts.area * min(step, 1)
        flames = position[:, is_alight]
        flames[1] += _VAPOUR * parts.reach * parts.is_liquid
        shared.gases.releases.append(Release(flames, fuel, fuel=1.0, ignites=True))
        burnt[is_alight] = np.minimum(burnt[is_alight] + step, 1)
        heat[is_alight & (burnt >= 1)] = 0.99
    return after


def report_catching(before: Array, after: Array, parts: Parts, shared: Shared, tick: Tick) -> None:
    """The events of those that have begun to burn between two states."""
    if len(caught := np.flatnonzero((before[1] == 0) & (after[1] > 0))):
        events = blank_events(len(caught))
        events["position"] = clamped_array(parts.position[:, caught].T, FURTHEST)
        events["id"] = parts.ids[caught]
        shared.events.report("burn", parts.name, Recorded(events, tick.start))


def give_steam(parts: Parts, chosen: Array, shared: Shared) -> None:
    steam, white = _STEAM * parts.area, colors.linear(STEAM_COLOR)
    shared.gases.releases.append(Release(parts.position[:, chosen], steam, smoke=1, color=white))


def touched_by_hotter(temperature: float, parts: Parts, shared: Shared, tick: Tick) -> Array:
    """The indices of the parts that such particles came near in their last step, with repeats."""
    hotter = (n for n, each in shared.groups.emitted.items() if each.temperature > temperature)
    return _touched_by_any(hotter, parts, shared, tick)


def touched_by_wet(parts: Parts, shared: Shared, tick: Tick) -> Array:
    """Likewise."""
    wet = (name for name, each in shared.groups.all.items() if each.drop_radius)
    return _touched_by_any(wet, parts, shared, tick)


def _warming(parts: Parts, own: Array, alight: Array, material: Flammable, shared: Shared) -> Array:
    """In 1/s, for some of the parts."""
    points = parts.position[:, own]
    hotness = shared.gases.temperature_at(points) / material.ignition
    nearest = np.full(len(own), np.inf)
    if alight.size and own.size and material.spread:
        source, near = some_pairs(parts.reach, alight, points)[0].T
        np.minimum.at(nearest, near, np.linalg.norm(points[:, near] - alight[:, source], axis=0))
    creeping = material.spread / np.maximum(nearest, 0.7 * parts.reach)
    # Some parts are slower to catch than others, which makes the front ragged.
    slowness = 0.6 + 0.8 * (parts.ids[own].astype(float) ** 2 % 1e6 * _GOLDEN % 1)
    warming: Array = (hotness * (hotness > 1) / _CATCHING + creeping) / slowness
    return warming


def _warmed(heat: Array, warming: Array, seconds: float) -> Array:
    drier = np.minimum(heat + (_DAMP * warming + 1 / _DRYING) * seconds, 0)
    warmer = np.where(warming > 0, heat + warming * seconds, heat - seconds / _COOLING).clip(0, 1)
    return np.where(heat < 0, drier, warmer)


def _touched_by_any(names: Iterable[str], parts: Parts, shared: Shared, tick: Tick) -> Array:
    each = (_touched_by(shared.groups.all[n], parts, tick) for n in names if n != parts.name)
    return np.concatenate([_NONE, *each])


def _touched_by(group: ParticleGroup, parts: Parts, tick: Tick) -> Array:
    if (state := group.state()) is None:
        return _NONE
    reach = parts.reach + group.drop_radius
    margin = reach + abs(state.velocity).max() * tick.length
    low, high = parts.position.min(axis=1) - margin, parts.position.max(axis=1) + margin
    is_near = ((low[:, None] < state.position) & (state.position < high[:, None])).all(axis=0)
    if not is_near.any():
        return _NONE
    near = state._replace(position=state.position[:, is_near], velocity=state.velocity[:, is_near])
    points = along_paths(near, parts.reach, tick.length)[0]
    source, touched = some_pairs(reach, points, parts.position)[0].T
    if parts.is_liquid and group.drop_radius:
        touched = touched[points[1, source] > parts.position[1, touched] + group.drop_radius]
    return np.asarray(touched)
