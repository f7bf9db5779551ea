"""A gas in a state file. Its pressure is left out, as the next step finds that."""

from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.staggered import stride_of
from sandbox.simulation.stored import Quantities, Storage, fitting
from sandbox.systems.gases.actor import GasActor
from sandbox.systems.gases.layout import COLOR, FUEL, HEAT, SMOKE, VELOCITY
from sandbox.systems.gases.probing import along_world_axes, row_of

_ROWS = {"smoke": SMOKE, "temperature": HEAT, "fuel": FUEL}


def _grid_axes(actor: GasActor) -> list[int]:
    """For each of the world's."""
    return [(axis - actor.settings.frame.roll) % 3 for axis in range(3)]


def _quantities(actor: GasActor) -> dict[str, Any]:
    def rows(*numbers: int) -> Array:
        return np.stack([row_of(actor.settings, actor.cells, row) for row in numbers], axis=-1)

    saved = {key: rows(row)[..., 0] for key, row in _ROWS.items()}
    tinted, smoke = rows(COLOR, COLOR + 1, COLOR + 2), rows(SMOKE)
    saved["smoke_color"] = np.divide(tinted, smoke, np.zeros_like(tinted), where=smoke > 1e-12)
    saved["face_velocity"] = rows(*(VELOCITY + axis for axis in _grid_axes(actor)))
    return saved


def _take(actor: GasActor, saved: Quantities) -> None:
    gas, state = actor.settings, actor.save()

    def fill(row: int, values: Array, shift: int = 0) -> None:
        along_world_axes(gas, gas.grid.cells(state.cells.table[row], shift))[:] = values

    for key, row in _ROWS.items():
        fill(row, fitting(saved, key, *gas.resolution))
    color, flow = (fitting(saved, k, *gas.resolution, 3) for k in ("smoke_color", "face_velocity"))
    for part, axis in enumerate(_grid_axes(actor)):
        fill(COLOR + part, color[..., part] * saved["smoke"])
        # The box's high side has no cell of its own, and takes the velocity of the face before.
        for shift in (stride_of(gas.grid, axis), 0):
            fill(VELOCITY + axis, flow[..., part], shift)
    actor.restore(state)


GAS_STORAGE = Storage(_quantities, _take)
