"""What particles and surfaces give to a gas in a step, and what water takes from it."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.simulation.clock import Tick
from sandbox.simulation.collider_set import ColliderSet
from sandbox.simulation.gases import Release
from sandbox.simulation.groups import along_paths
from sandbox.simulation.shared import Shared
from sandbox.systems.gases.gas import Gas, GasSource

_MOST_POINTS = 20_000  # On one surface, in a step.
_R2 = np.array([[0.7548776662], [0.5698402910]])  # Roberts' sequence, which is even in a square.

_meshes = WeakKeyDictionary[Collider, Mesh]()


def releases_into(
    gas: Gas, colliders: ColliderSet, shared: Shared, tick: Tick
) -> Iterator[Release]:
    """`colliders` are the gas's own, placed for this step."""
    yield from shared.gases.releases
    for source in gas.sources:
        if source.on is not None and (seconds := source.seconds_on(tick.start, tick.end)) > 0:
            rates = source.smoke, source.heat, source.fuel
            smoke, heat, fuel = (rate * seconds for rate in rates)
            for position, volume in _places_of(source, gas, colliders, shared, tick):
                color = colors.linear(source.color)
                yield Release(position, volume, source.radius, smoke, color, heat, fuel)
    for group in shared.groups.all.values():
        ignites = group.temperature > gas.ignition
        if (ignites or group.drop_radius) and (state := group.state()):
            position, copies = along_paths(state, gas.side, tick.length)
            volume = 4 / 3 * np.pi * group.drop_radius**3 / copies
            yield Release(position, volume, water=1.0, ignites=ignites)


def _places_of(
    source: GasSource, gas: Gas, colliders: ColliderSet, shared: Shared, tick: Tick
) -> Iterator[tuple[Array, float]]:
    """Points, (3, n), and the volume in m³ that each stands for."""
    group = shared.groups.all.get(source.on or "")
    if group and (sheet := group.sheet()):
        points, area = _scattered(Mesh(sheet.position.T, sheet.faces), gas.side, 1, tick)
        yield points.T, area * source.radius
    elif group and source.on not in shared.solid_groups:
        if state := group.state():
            position, copies = along_paths(state, gas.side, tick.length)
            yield position, 4 / 3 * np.pi * source.radius**3 / copies
    else:
        owner = "bodies" if group else "colliders", source.on
        chosen = [row for row, each in enumerate(colliders.owners) if each[:2] == owner]
        if chosen:
            shape, rows = colliders.shapes[chosen[0]], colliders.table.rows[chosen]
            if (mesh := _meshes.get(shape)) is None:
                mesh = _meshes[shape] = shape.mesh()
            points, area = _scattered(mesh, gas.side, len(rows), tick)
            placed = points @ rows["axes"] + rows["origin"][:, None]
            yield placed.reshape(-1, 3).T, area * source.radius


def _scattered(mesh: Mesh, gap: float, copies: int, tick: Tick) -> tuple[Array, float]:
    """Points, (n, 3), that are others in each step, and the area in m² that each stands for."""
    ends = np.linalg.norm(mesh.area_vectors(), axis=1).cumsum()
    count = int(min(2 * ends[-1] / gap**2, _MOST_POINTS / copies)) + 1
    u, v = _R2 * (np.arange(count) + tick.number % 4096 * count) % 1
    along = (np.arange(count) + tick.number * _R2[0, 0] % 1) * (ends[-1] / count)
    chosen = np.searchsorted(ends, along).clip(max=len(ends) - 1)
    a, b, c = mesh.vertices[mesh.triangles[chosen].T]
    return a + ((b - a) + (c - b) * v[:, None]) * np.sqrt(u)[:, None], float(ends[-1] / count)
