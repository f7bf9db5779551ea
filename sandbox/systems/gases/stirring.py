"""The scene's forces and the pointer's, at the centre of each cell.

Air cannot be squeezed, so the pressure would undo all of a push toward or away from a point. Such a
force acts on the air in proportion to what it carries, and so moves the smoke.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from sandbox.compute.arrays import Array, single
from sandbox.compute.gpu.device import Device
from sandbox.compute.scheduler import Scheduler, scratch
from sandbox.forces.force import RATE, Sample
from sandbox.forces.gpu import terms_of, with_terms
from sandbox.forces.net_force import NetForce
from sandbox.forces.particle import FieldValue, Particle
from sandbox.geometry.staggered import Frame, Grid, scaled, to_grid, to_world
from sandbox.maths.bounds import clamped_vec
from sandbox.maths.stencils import at, put_vec, vec_at
from sandbox.maths.vec import ZERO, Vec, cast
from sandbox.simulation.clock import Tick
from sandbox.systems.gases.accelerations import KICK
from sandbox.systems.gases.advection import CENTRED
from sandbox.systems.gases.layout import FUEL, GAS, HEAT, SMOKE, Tables
from sandbox.systems.gases.passes.calls import Call, Cell, rows_of
from sandbox.systems.gases.projection import FASTEST

_BLOCK = 16_000  # Cells.


class Stirring(NamedTuple):
    on_air: NetForce
    on_smoke: NetForce
    frame: Frame
    wind: Vec  # m/s along the grid's axes
    kept: float  # 1 to add to the kicks that there are, or 0 to replace them.


class Places(NamedTuple):
    frame: Frame
    table: Array  # (3, columns), m: the centre of each cell, or 0 for a ghost

    @classmethod
    def of(cls, grid: Grid, frame: Frame) -> Self:
        table = np.zeros((3, grid.columns), np.float32)
        for axis, steps in enumerate(np.indices(grid.shape, sparse=True)):
            own = grid.cells(table[(axis + frame.roll) % 3])
            own[:] = frame.first[axis] + steps * frame.cell[axis]
        return cls(frame, table)


def stir(this: Tables, given: Stirring, places: Array, tick: Tick, scheduler: Scheduler) -> None:
    """On the CPU, in blocks of columns."""
    time, roll = tick.start + tick.length / 2, given.frame.roll

    def stir_block(first: int, size: int) -> None:
        own = slice(first, first + size)
        if not (is_gas := this.walls[GAS, own]).any():
            return
        velocity = Vec(*this.work[CENTRED : CENTRED + 3, own]) + given.wind
        at_rest = np.zeros(size, np.float32)
        state = places[:, own].copy(), np.array(to_world(velocity, roll)), at_rest
        ids = at_rest.view(np.uint32)  # All air has the id 0.
        sample = Sample(time, (tick.start, tick.end), *state, given.on_air.matter, ids)
        field = _field(given.on_air, sample, "stirring")
        if given.on_smoke.forces:
            share = _load(*this.state[[SMOKE, HEAT, FUEL], own])
            field += _field(given.on_smoke, sample, "stirring smoke") * share
        pull = to_grid(Vec(*field[:RATE]), roll)
        kicks = this.work[KICK : KICK + 3, own]
        kicks *= given.kept
        kick = np.array(_kick(pull, field[RATE], velocity, tick.length))
        kicks += kick.clip(-FASTEST, FASTEST, out=kick) * is_gas

    scheduler.map(stir_block, this.grid.columns, _BLOCK)


def stirring_on_gpu(gpu: Device, this: Tables, given: Stirring, tick: Tick) -> Call:
    time, during = tick.start + tick.length / 2, (tick.start, tick.end)
    terms = (terms_of(gpu, net.forces, time, during) for net in given[:2])
    return Call(_stir_cell, rows_of(this.grid), (this, *terms, *given[2:], tick.length))


def _field(net: NetForce, sample: Sample, purpose: str) -> Array:
    field = scratch(purpose, (4, len(sample.age)), np.float32)
    field[:] = net.uniform
    return net.complete(field, sample)


def _load(smoke: Any, heat: Any, fuel: Any) -> Any:
    """From 0 in clean air toward 1."""
    carried = 10.0 * (smoke + fuel) + 0.02 * abs(heat)
    return carried / (1.0 + carried)


def _kick(pull: Vec, drag_rate: Any, velocity: Vec, step: float) -> Vec:
    """Drag is implicit, so that it is stable however strong."""
    kick: Vec = (pull - velocity * drag_rate) * (step / (1.0 + drag_rate * step))
    return kick


def _stir_cell(
    cell: Cell,
    this: Tables,
    on_air: Any,
    on_smoke: Any,
    frame: Frame,
    wind: Vec,
    kept: float,
    step: float,
) -> None:
    """In a shader."""
    i, kick, zero = cell.i, vec_at(this.work, KICK, cell.i) * kept, single(0)
    if at(this.walls, GAS, i) > 0.0:
        velocity = vec_at(this.work, CENTRED, i) + wind
        position = to_world(frame.first + scaled(cell.place, frame.cell), frame.roll)
        air = Particle(position, to_world(velocity, frame.roll), zero, single(1), zero, zero, 0)
        none = FieldValue(cast(ZERO, single), zero)
        field, smoky = with_terms(none, on_air, air), with_terms(none, on_smoke, air)
        share = _load(at(this.state, SMOKE, i), at(this.state, HEAT, i), at(this.state, FUEL, i))
        pull = to_grid(field.acceleration + smoky.acceleration * share, frame.roll)
        kick += clamped_vec(
            _kick(pull, field.drag_rate + smoky.drag_rate * share, velocity, step), FASTEST
        )
    put_vec(this.work, KICK, i, kick)
