"""Sources that have a place of their own: rounded boxes, with edges one cell soft."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.jit import inline
from sandbox.geometry.staggered import coordinates_of, scaled, to_grid
from sandbox.maths import colors, random
from sandbox.maths.stencils import at, clamp, each_vec, floor, magnitude, put, put_vec, vec_at
from sandbox.maths.vec import ZERO, Vec, dot, length
from sandbox.simulation.clock import Tick
from sandbox.systems.gases.gas import Gas, GasSource
from sandbox.systems.gases.layout import (
    COLOR,
    FUEL,
    GAS,
    HEAT,
    SMOKE,
    VELOCITY,
    Tables,
    is_free,
    unit_along,
)
from sandbox.systems.gases.passes.calls import Call, Cell, rows_of
from sandbox.systems.gases.passes.cpu import grid_pass

_THINNEST = 1.0  # Cells. A smaller source would fall between them, so it is wider and weaker.
_PUFFING = 1.5  # Hz. A fire of diameter D puffs at this over the root of D in metres.
# Unrelated plane waves, in turns for each length of the flicker, and how fast each goes.
_FIRST, _SECOND, _THIRD = Vec(0.61, 0.23, 0.37), Vec(-0.29, 0.41, 0.71), Vec(0.83, -0.31, -0.67)
_PACES = 1.0, 1.37, 0.71


class _Shape(NamedTuple):
    """Lengths are in a cell's shortest sides, along the grid's axes."""

    centre: Vec  # Its coordinates.
    cell: Vec
    half: Vec
    radius: float


class _Flicker(NamedTuple):
    depth: float
    frequency: float  # Turns for each cell.
    phases: Vec  # turns


class _Gains(NamedTuple):
    smoke: float
    color: Vec
    heat: float
    fuel: float


def pouring(this: Tables, gas: Gas, tick: Tick, seed: int) -> Iterator[Call]:
    frame, middle = gas.frame, tick.start + tick.length / 2
    for number, source in enumerate(gas.sources):
        if source.on is not None or (seconds := source.seconds_on(tick.start, tick.end)) <= 0:
            continue
        half = to_grid(Vec(*source.size), frame.roll) * (0.5 / gas.side)
        radius, cell = source.radius / gas.side, frame.cell * (1 / gas.side)
        centre = coordinates_of(frame, source.centre(middle))
        shape = _Shape(centre, cell, half, max(radius, _THINNEST * max(cell)))
        reach = (np.add(half, shape.radius) + 1) * frame.per_metre * gas.side + 1
        rows = rows_of(this.grid, np.subtract(centre, reach), np.add(centre, reach))
        if source.smoke or source.heat or source.fuel:
            sides = (part for part, size in zip(half, cell, strict=True) if size)
            share = math.prod((part + radius) / (part + shape.radius) for part in sides) * seconds
            color = Vec(*colors.linear(source.color, source.smoke * share))
            gains = _Gains(source.smoke * share, color, source.heat * share, source.fuel * share)
            flicker = _flicker_of(source, shape, middle, random.chance(seed, number))
            yield Call(pour, rows, (this, shape, gains, flicker))
        if source.velocity is not None:
            jet = to_grid(Vec(*source.velocity) - Vec(*gas.wind), frame.roll)
            yield Call(blow, rows, (this, shape, jet, min(seconds / tick.length, 1.0)))


def _flicker_of(source: GasSource, shape: _Shape, time: float, start: float) -> _Flicker:
    if not source.flicker:
        return _Flicker(0.0, 0.0, ZERO)
    turns = time * _PUFFING / math.sqrt(2 * source.radius) + 100 * start
    phases = Vec.of(turns * pace % 1 for pace in _PACES)
    return _Flicker(source.flicker, 1 / max(shape.radius, 5), phases)


@inline
def _cover(shape: _Shape, place: Vec) -> Any:
    """The share of a cell there that lies within it."""
    x, y, z = scaled(place - each_vec(shape.centre), each_vec(shape.cell))
    x, y, z = Vec(magnitude(x), magnitude(y), magnitude(z)) - each_vec(shape.half)
    distance = length(Vec(max(x, 0.0), max(y, 0.0), max(z, 0.0)))
    return clamp(shape.radius + 0.5 - distance, 0.0, 1.0)


@inline
def _wave(number: Vec, place: Vec, phase: float) -> Any:
    turns = dot(each_vec(number), place) + phase
    ramp = 4.0 * magnitude(turns - floor(turns) - 0.5) - 1.0
    return ramp * (1.5 - 0.5 * ramp * ramp)


@grid_pass()
def pour(cell: Cell, this: Tables, shape: _Shape, gains: _Gains, flicker: _Flicker) -> None:
    i, state, place = cell.i, this.state, cell.place * flicker.frequency
    first, second = _wave(_FIRST, place, flicker.phases.x), _wave(_SECOND, place, flicker.phases.y)
    unevenness = (1.0 + first * second) * (1.0 + _wave(_THIRD, place, flicker.phases.z)) - 1.0
    share = _cover(shape, cell.place) * (1.0 + unevenness * flicker.depth) * at(this.walls, GAS, i)
    put(state, SMOKE, i, at(state, SMOKE, i) + share * gains.smoke)
    put_vec(state, COLOR, i, vec_at(state, COLOR, i) + each_vec(gains.color) * share)
    put(state, HEAT, i, at(state, HEAT, i) + share * gains.heat)
    put(state, FUEL, i, at(state, FUEL, i) + share * gains.fuel)


@grid_pass()
def blow(cell: Cell, this: Tables, shape: _Shape, jet: Vec, share: float) -> None:
    for axis in range(3):
        grip = _cover(shape, cell.place - unit_along(axis) * 0.5) * is_free(this, axis, cell.i)
        velocity = at(this.state, VELOCITY + axis, cell.i)
        put(this.state, VELOCITY + axis, cell.i, velocity + (jet[axis] - velocity) * grip * share)
