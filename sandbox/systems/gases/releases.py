"""What particles and surfaces give to a gas in a step, and what water takes from it."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.simulation.clock import Tick
from sandbox.simulation.gases import Release
from sandbox.simulation.groups import along_paths
from sandbox.simulation.shared import Shared
from sandbox.systems.gases.gas import Gas

_MOST_POINTS = 20_000  # On one surface, in a step.
_MOST_DROPS = 2500  # Of one group, in a step. More take it in turns.
_R2 = np.array([[0.7548776662], [0.5698402910]])  # Roberts' sequence, which is even in a square.

_meshes = WeakKeyDictionary[Collider, Mesh]()


def releases_into(gas: Gas, shared: Shared, tick: Tick) -> Iterator[Release]:
    yield from shared.gases.releases
    for source in gas.sources:
        if source.on is not None and (seconds := source.seconds_on(tick.start, tick.end)) > 0:
            rates = source.smoke, source.heat, source.fuel
            smoke, heat, fuel = (rate * seconds for rate in rates)
            for position, volume in _places_of(source.on, source.radius, gas, shared, tick):
                color = colors.linear(source.color)
                yield Release(position, volume, source.radius, smoke, color, heat, fuel)
    for group in shared.groups.all.values():
        ignites, radius = group.temperature > gas.ignition, group.drop_radius
        if (ignites or radius) and (state := group.state()):
            position, copies = along_paths(state, gas.side, tick.length)
            turns = 1 if ignites else -(-position.shape[1] // _MOST_DROPS)
            position = position[:, tick.number % turns :: turns]
            volume = 4 / 3 * np.pi * radius**3 * turns / copies
            yield Release(position, volume, water=float(radius > 0), ignites=ignites)


def _places_of(
    name: str, radius: float, gas: Gas, shared: Shared, tick: Tick
) -> Iterator[tuple[Array, float]]:
    """Points, (3, n), and the volume in m³ that each stands for."""
    group = shared.groups.all.get(name)
    if group and (sheet := group.sheet()):
        points, area = _scattered(Mesh(sheet.position.T, sheet.faces), gas.side, 1, tick)
        yield points.T, area * radius
    elif group and name not in shared.solid_groups:
        if state := group.state():
            position, copies = along_paths(state, gas.side, tick.length)
            depth = 4 / 3 * radius if gas.flat_axis is None else gas.size[gas.flat_axis]
            yield position, np.pi * radius**2 * depth / copies
    elif poses := shared.colliders.poses_of(("bodies" if group else "colliders", name), tick.start):
        shape, places, turns = poses
        if (mesh := _meshes.get(shape)) is None:
            mesh = _meshes[shape] = shape.mesh()
        points, area = _scattered(mesh, gas.side, len(places), tick)
        yield (points @ turns.swapaxes(1, 2) + places[:, None]).reshape(-1, 3).T, area * radius


def _scattered(mesh: Mesh, gap: float, copies: int, tick: Tick) -> tuple[Array, float]:
    """Points, (n, 3), that are others in each step, and the area in m² that each stands for."""
    ends = np.linalg.norm(mesh.area_vectors(), axis=1).cumsum()
    count = int(min(2 * ends[-1] / gap**2, _MOST_POINTS / copies)) + 1
    u, v = _R2 * (np.arange(count) + tick.number % 4096 * count) % 1
    along = (np.arange(count) + tick.number * _R2[0, 0] % 1) * (ends[-1] / count)
    chosen = np.searchsorted(ends, along).clip(max=len(ends) - 1)
    a, b, c = mesh.vertices[mesh.triangles[chosen].T]
    return a + ((b - a) + (c - b) * v[:, None]) * np.sqrt(u)[:, None], float(ends[-1] / count)
