"""A plane through a gas, coloured by its speed, pressure, vorticity or temperature."""

import numpy as np

from sandbox.appearance.items import Text
from sandbox.appearance.volumes import Slice
from sandbox.compute.arrays import Array
from sandbox.maths import colors
from sandbox.simulation.gases import AIR_DENSITY
from sandbox.systems.gases.cells import Cells
from sandbox.systems.gases.gas import Gas, GasSlice
from sandbox.systems.gases.layout import HEAT, PRESSURE, WAS_SOLID
from sandbox.systems.gases.probing import row_of, velocity_of


def _palette(*stops: str) -> Array:
    """(256, 3) bytes of sRGB."""
    channels = np.transpose([colors.srgb(stop) for stop in stops]) * 255
    places = np.linspace(0, len(stops) - 1, 256)
    mixed = [np.interp(places, range(len(stops)), each) for each in channels]
    return np.stack(mixed, axis=1).astype(np.uint8)


# Each has a lightness that grows with the size of the value, so it reads without its hues.
_RISING = _palette("#0b0d24", "#3b2a80", "#1f6f9e", "#1fae8c", "#9fd84a", "#fff3a8")
_SIGNED = _palette("#d6f3ff", "#3fa4f0", "#1c4690", "#0d1017", "#8c2a1c", "#f2762e", "#fff0c2")
_LEGENDS = {
    "speed": "Speed: from 0 (dark) to {:g} m/s (yellow)",
    "temperature": "Temperature: from 0 (dark) to +{:g} K (yellow)",
    "pressure": "Pressure: from -{0:g} (blue) to +{0:g} Pa (orange)",
    "vorticity": "Vorticity: from -{0:g} (blue) to +{0:g} /s (orange)",
}
_IN_PLANE = {0: (2, 1), 1: (0, 2), 2: (0, 1)}  # The axes along a row and a column.


def slice_of(gas: Gas, cells: Cells, section: GasSlice, step: float) -> tuple[Slice, Text]:
    """With its legend. Vorticity is about the normal, anticlockwise as rows and columns go."""
    axis = "xyz".index(section.axis) if gas.flat_axis is None else gas.flat_axis
    share = min(max(0.5 + section.offset / gas.size[axis], 0.0), 1.0)
    layer = min(int(share * gas.resolution[axis]), gas.resolution[axis] - 1)
    part = (*[slice(None)] * axis, slice(layer, layer + 1))
    along, up = _IN_PLANE[axis]

    def flat(values: Array) -> Array:
        return np.moveaxis(values, (axis, up, along), (0, 1, 2)).squeeze(0)

    if section.show == "temperature":
        values = flat(row_of(gas, cells, HEAT)[part])
    elif section.show == "pressure":
        values = flat(row_of(gas, cells, PRESSURE)[part]) * (AIR_DENSITY * gas.side / step)
    elif section.show == "speed":
        values = np.linalg.norm(flat(velocity_of(gas, cells, part)), axis=-1)
    else:
        velocity, cell = flat(velocity_of(gas, cells, part)), np.divide(gas.size, gas.resolution)
        values = np.gradient(velocity[..., up], cell[along], axis=1)
        values -= np.gradient(velocity[..., along], cell[up], axis=0)
    is_air = flat(row_of(gas, cells, WAS_SOLID)[part]) == 0
    corner, sides = gas.bounds[0], np.diag(gas.size)
    corner = corner + share * sides[axis]
    full = section.range or max(float(np.quantile(abs(values) * is_air, 0.995)), 1e-6)
    legend = _LEGENDS[section.show].format(float(f"{full:.2g}"))
    height = 0.022 * max(gas.size[along], gas.size[up])
    return (
        Slice(corner, sides[along], sides[up], _painted(values / full, is_air, section)),
        Text(legend, corner + sides[along] / 2 + sides[up] + np.eye(3)[up] * height, height),
    )


def _painted(values: Array, is_air: Array, section: GasSlice) -> Array:
    is_signed = section.show in ("pressure", "vorticity")
    shares = (0.5 + 0.5 * values if is_signed else values).clip(0, 1)
    color = (_SIGNED if is_signed else _RISING)[np.rint(255 * shares).astype(np.uint8)]
    return np.dstack([color, is_air * np.uint8(round(255 * section.opacity))])
