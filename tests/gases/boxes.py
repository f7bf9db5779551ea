"""Small gases for tests, and measurements that go through the public interface alone."""

import numpy as np

from tests.worlds import world_of

CARRIED = {"carried": {"type": "drag", "rate": 200, "wind_from": "air"}}


def gas_of(step_rate=30, device=None, threads=None, tables=(), **gas):
    """A world with one gas, centred on the origin, and that gas."""
    gas = {"position": [0, 0, 0], "size": [2, 2, 2], "resolution": [16, 16, 16]} | gas
    world = world_of(step_rate, threads, device, gases={"air": gas}, **dict(tables))
    return world, world.gases["air"]


def puff(position=(0, 0, 0), radius=0.3, **amounts):
    """A source that gives all of these in the first step."""
    instant = 1e-3
    rates = {key: amount / instant for key, amount in amounts.items()}
    return {"position": list(position), "radius": radius, "duration": instant, **rates}


def cell_of(world):
    gas = world.scene.gases["air"]
    return np.divide(gas.size, gas.resolution)


def centres(world):
    """(nx, ny, nz, 3)."""
    gas = world.scene.gases["air"]
    steps = np.moveaxis(np.indices(gas.resolution), 0, -1) + 0.5
    return gas.position + steps * cell_of(world) - np.divide(gas.size, 2)


def centroid(world, values):
    return np.tensordot(values, centres(world), 3) / values.sum()


def total(world, values):
    return float(values.sum(dtype=float) * cell_of(world).prod())


def divergence(world):
    """(nx, ny, nz), 1/s: the net flow out through each cell's faces."""
    air, points, cell = world.gases["air"], centres(world), cell_of(world)
    return sum(
        (air.velocity_at(points + half) - air.velocity_at(points - half))[..., axis] / cell[axis]
        for axis, half in enumerate(np.diag(cell / 2))
    )


def top_speed(air):
    return np.linalg.norm(air.velocity, axis=-1).max()
