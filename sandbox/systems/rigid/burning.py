"""Flammable pieces. Each burns at points on its surface, and is gone once they all have."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array, joined_records
from sandbox.maths import quaternions
from sandbox.maths.bounds import FURTHEST, clamped_array
from sandbox.simulation.burning import Flammable, Parts, burn_on, report_catching
from sandbox.simulation.clock import Tick
from sandbox.simulation.events import Recorded, blank_events
from sandbox.simulation.shared import Shared
from sandbox.simulation.solids import SOLID
from sandbox.systems.rigid.actor import RigidBody
from sandbox.systems.rigid.body import BURNING_POINTS
from sandbox.systems.rigid.shapes import RigidShape

_CANDIDATES = 1000  # Places on a surface, of which the points are those furthest apart.
_R2 = np.array([[0.7548776662], [0.5698402910]])  # Roberts' sequence, which is even in a square.


class Surface(NamedTuple):
    points: Array  # (BURNING_POINTS, 3), m, in the frame of the principal axes
    area: float  # m², of each
    reach: float  # m, within which all are linked to each other


class Batch(NamedTuple):
    """Bodies of one shape and material burn as one, so fire creeps between those that touch."""

    actors: list[RigidBody]
    material: Flammable
    surface: Surface


def batches_of(actors: Iterable[RigidBody]) -> list[Batch]:
    alike = defaultdict[tuple[Flammable, RigidShape], list[RigidBody]](list)
    for actor in actors:
        if material := actor.settings.flammable:
            alike[material, actor.settings.shape].append(actor)
    return [Batch(each, material, _surface_of(shape)) for (material, shape), each in alike.items()]


def burn(batch: Batch, shared: Shared, tick: Tick) -> None:
    actors, material, surface = batch
    position = _points_on(joined_records((each.solids for each in actors), SOLID), surface)
    parts = Parts("", position, np.arange(position.shape[1]), surface.area, surface.reach)
    before, first = np.zeros((2, position.shape[1]), np.float32), 0
    spans = [slice(first, first := first + BURNING_POINTS * len(each.rows)) for each in actors]
    for actor, own in zip(actors, spans, strict=True):
        if actor.state.burn is not None:
            before[:, own] = actor.state.burn
    after = burn_on(before, parts, material, shared, tick)
    changed = np.logical_or.reduceat((after != before).any(axis=0), [own.start for own in spans])
    is_catching = np.count_nonzero(after[1]) > np.count_nonzero(before[1])
    for number in np.flatnonzero(changed):
        actor, own = actors[number], spans[number]
        actor.state = actor.state._replace(burn=after[:, own].copy())
        if is_catching:
            pieces = np.arange(len(actor.rows)).repeat(BURNING_POINTS)
            its = parts._replace(name=actor.name, position=position[:, own], ids=pieces)
            report_catching(before[:, own], after[:, own], its, shared, tick)


def crumble(batch: Batch, shared: Shared, tick: Tick) -> bool:
    """After a step, pieces that have burnt out go, with a tear at each point. Say if any did."""
    return sum(_crumble(actor, batch.surface, shared, tick) for actor in batch.actors) > 0


def _crumble(actor: RigidBody, surface: Surface, shared: Shared, tick: Tick) -> bool:
    state = actor.state
    if state.burn is None or state.burn[1].max() < 1:
        return False
    was_gone = False if state.gone is None else state.gone
    gone = (state.burn[1].reshape(-1, BURNING_POINTS).min(axis=1) >= 1) | was_gone
    if not len(going := np.flatnonzero(gone > was_gone)):
        return False
    solids = state.solids.copy()
    solids["velocity"][going] = solids["spin"][going] = 0
    grab = None if state.grab and gone[state.grab.piece] else state.grab
    actor.state = state._replace(solids=solids, gone=gone, grab=grab)
    tears = blank_events(BURNING_POINTS * len(going))
    tears["position"] = clamped_array(_points_on(solids[going], surface).T, FURTHEST)
    tears["id"] = going.repeat(BURNING_POINTS)
    shared.events.report("tear", actor.name, Recorded(tears, tick.end))
    return True


def _points_on(solids: Array, surface: Surface) -> Array:
    """(3, pieces × points), m."""
    arms = quaternions.to_matrix(solids["orientation"]) @ surface.points.T
    points: Array = (arms + solids["position"][..., None]).swapaxes(0, 1).reshape(3, -1)
    return points


@lru_cache(maxsize=64)
def _surface_of(shape: RigidShape) -> Surface:
    a, b, c = shape.surface.vertices.astype(float)[shape.surface.triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1).cumsum() / 2
    numbers = np.arange(_CANDIDATES)
    on, (u, v) = (
        np.searchsorted(areas, (numbers + 0.5) * areas[-1] / _CANDIDATES),
        _R2 * numbers % 1,
    )
    places = a[on] + ((b - a)[on] + (c - b)[on] * v[:, None]) * np.sqrt(u)[:, None]
    chosen, nearest = [0], np.full(_CANDIDATES, np.inf)
    while len(chosen) <= BURNING_POINTS:
        nearest = np.minimum(nearest, np.linalg.norm(places - places[chosen[-1]], axis=1))
        chosen.append(int(nearest.argmax()))
    # No place is further than that from a point, so neighbours are less than twice as far apart.
    return Surface(places[chosen[:-1]], areas[-1] / BURNING_POINTS, 1.8 * float(nearest.max()))
