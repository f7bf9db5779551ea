"""A new gas, and the values that its new sources and optional keys start from."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.compute.arrays import Array
from sandbox.editor.additions import Table, new_object, rounded
from sandbox.forces.wind import Windy
from sandbox.scene import gas_grids
from sandbox.scene.document import Scene
from sandbox.scene.edits import Edit
from sandbox.scene.merging import wind_of
from sandbox.scene.view import View
from sandbox.schema.paths import Keys
from sandbox.simulation.gases import AIR_DENSITY
from sandbox.systems.gases.gas import Gas

_FINEST = np.array([48, 72, 48])
_HEIGHT = 0.42  # Of the camera's distance.
_UP = 1  # The axis.


def new_gas(scene: Scene, view: View, foot: ArrayLike | None = None) -> list[Edit]:
    """A plume that stands at `foot`, or else on the ground where the camera aims."""
    size = rounded(_HEIGHT * view.distance / 3, 2) * _FINEST * 3 / _FINEST[_UP]
    centre = np.array(view.target if foot is None else foot, float)
    if foot is not None:
        centre[_UP] += size[_UP] / 2
    elif scene.ground and centre[_UP] - scene.ground.height < size[_UP]:
        centre[_UP] = scene.ground.height + size[_UP] / 2
    cells = gas_grids.REAL_TIME / gas_grids.steps_a_second(scene)
    windy = scene.forces.get(wind_of(scene) or "")
    table = {
        "position": rounded(centre),
        "size": rounded(size),
        "resolution": gas_grids.coarsened(_FINEST, cells),
        "wind": windy.wind if isinstance(windy, Windy) else [0, 0, 0],
        "vorticity": 3,
        "cooling": 0.5,
        "dissipation": 0.2,
    }
    return new_object(scene, view, "gases", "gas", **table, sources=[_source(Gas(**table))])


def starting_value(gas: Gas, keys: Keys) -> Any:
    """For an absent key, or a new item of a list, at `keys` in a gas. None if any would do."""
    speed = float(np.linalg.norm(gas.wind)) or gas.size[_UP] / 2
    match keys:
        case ("sources",):
            return _source(gas)
        case ("streaks",):
            return _streaks(gas)
        case ("sources", _, "velocity"):
            axis, sign = _downstream(gas)
            return rounded(np.eye(3)[axis] * sign * 2 * speed, 2)
        case ("sources", int(number), "interval"):
            return 2 * (gas.sources[number].duration or 1)
        case ("slice", "range") if gas.slice:
            usual = {
                "speed": 1.5 * speed,
                "pressure": AIR_DENSITY * speed**2 / 2,
                "vorticity": speed / (4 * gas.side),
                "temperature": 500,
            }
            return max(rounded(usual[gas.slice.show], 2), 0.01)
    return None


def _downstream(gas: Gas) -> tuple[int, float]:
    """The axis along which it mostly flows, and the sign. With no wind, it rises."""
    is_deep = np.array(gas.resolution) > 1
    axis = int(np.argmax((np.abs(gas.wind) + np.eye(3)[_UP] * 1e-9 + 1e-12) * is_deep))
    return axis, -1.0 if gas.wind[axis] < 0 else 1.0


def upstream(gas: Gas, share: float) -> Array:
    """The point that lies this share of its length before its centre."""
    axis, sign = _downstream(gas)
    point: Array = gas.position - np.eye(3)[axis] * sign * share * gas.size[axis]
    return point


def _across(gas: Gas) -> Array:
    """One of its sides, as a vector: the first that is across the flow, and has several cells."""
    along, _ = _downstream(gas)
    axis = next(each for each in (_UP, 0, 2) if each != along and gas.resolution[each] > 1)
    side: Array = np.eye(3)[axis] * gas.size[axis]
    return side


def _source(gas: Gas) -> Table:
    """Further ones stand to either side of the first."""
    across, beside = _across(gas), (0, 0.25, -0.25, 0.125, -0.125)[len(gas.sources) % 5]
    radius = max(rounded(0.09 * across.max(), 2), 1e-5)
    return {
        "position": rounded(upstream(gas, 0.42) + beside * across),
        "radius": radius,
        "smoke": rounded(4 + np.linalg.norm(gas.wind) / (2 * radius), 2),  # Wind thins it.
        "heat": 250,
        "flicker": 0.6,
    }


def _streaks(gas: Gas) -> Table:
    middle, half = upstream(gas, 0.45), 0.4 * _across(gas)
    if _downstream(gas)[0] == _UP:  # Still air is drawn in only near a plume.
        half /= 3
    return {"first": rounded(middle - half), "last": rounded(middle + half)}
