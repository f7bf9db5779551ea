"""One gas at run time."""

from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.pending import Timer
from sandbox.forces.gas_drag import winds_at
from sandbox.forces.gpu import why_not_on_gpu
from sandbox.geometry.staggered import WindGrid
from sandbox.schema.values import Vector
from sandbox.simulation.clock import Tick
from sandbox.simulation.devices import Placement
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor
from sandbox.systems.gases import streaks
from sandbox.systems.gases.advice import advice_on
from sandbox.systems.gases.cells import Cells
from sandbox.systems.gases.deposits import Deposits
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import CONTENTS, HEAT, SMOKE, STATE_ROWS, VELOCITY
from sandbox.systems.gases.loads import impulses_on
from sandbox.systems.gases.obstacles import Obstacles
from sandbox.systems.gases.passes.cpu import CpuProcessor
from sandbox.systems.gases.passes.gpu import GpuProcessor
from sandbox.systems.gases.probing import hottest_around
from sandbox.systems.gases.releases import releases_into
from sandbox.systems.gases.solver import Solver, Surroundings
from sandbox.systems.gases.voxels import GasVoxels

_STARTING = 3  # Steps in which a flow that has just begun finds its pressure.
_WORTHWHILE = 50_000  # Cells, for `auto`. The CPU steps fewer in the time that the dispatches take.


class GasState(NamedTuple):
    cells: Cells
    streaks: Array
    starting: int


class GasActor(Actor[Gas]):
    """It is also the `GasField` that other systems see."""

    cells: Cells
    _solver: Solver | None
    _voxels: GasVoxels | None

    def __init__(self, name: str, settings: Gas, shared: Shared) -> None:
        super().__init__(name, settings, shared)
        self._timer = Timer()
        self._restart()

    def configure(self, settings: Gas) -> None:
        """What it holds goes with its box, and only a new resolution clears it."""
        before, self.settings = self.settings, settings
        self._voxels = None
        if before.wind != settings.wind:
            self._starting = _STARTING
        if before.resolution != settings.resolution:
            self._restart()
        elif before.size != settings.size:
            self._solver = None

    def save(self) -> GasState:
        return GasState(self._copy_of(self.cells), self.streaks, self._starting)

    def restore(self, state: GasState) -> None:
        self._take(self._copy_of(state.cells))
        self.streaks, self._starting = state.streaks, state.starting

    def erase(self, start: Vector, end: Vector, radius: float) -> None:
        grid, frame = self.settings.grid, self.settings.frame
        first, way = np.roll([start, np.subtract(end, start)], -frame.roll, axis=1)
        # An axis at a time, as an array of all the cells' centres takes much of a frame to make.
        axes = zip(grid.shape, frame.cell, np.subtract(frame.first, first), strict=True)
        x, y, z = np.ix_(*(np.arange(count) * cell + offset for count, cell, offset in axes))
        shares = ((x * way[0] + y * way[1] + z * way[2]) / max(way @ way, 1e-300)).clip(0, 1)
        squares = sum((each - shares * way[k]) ** 2 for k, each in enumerate((x, y, z)))
        if np.any(is_erased := np.sqrt(squares) < radius):
            if self.cells.gpu:
                self._take(self.cells.copy(None))
            for row in self.cells.table[SMOKE : SMOKE + CONTENTS]:
                grid.cells(row)[is_erased] = 0
            self.cells.changed()
            self._voxels = None

    @property
    def nbytes(self) -> int:
        return int(self.cells.table.nbytes + self.streaks.nbytes)

    @property
    def message(self) -> str:
        gas = self.settings
        faults = advice_on(gas, self.cells, self.shared.clock) if gas.enabled else iter(())
        return next((f'The gas "{self.name}" {fault}.' for fault in faults), "")

    @property
    def placement(self) -> Placement:
        if reason := self._why_not_on_gpu():
            return Placement("cpu", reason)
        return Placement("gpu", seconds=self._timer.seconds)

    @property
    def voxels(self) -> GasVoxels:
        """The same object until it changes."""
        self._voxels = self._voxels or GasVoxels(self.settings, self.cells, self.shared.scheduler)
        return self._voxels

    def wind(self, gpu: Device | None = None) -> WindGrid:
        gas, cells = self.settings, self.cells
        velocity: Any = cells.on(gpu, VELOCITY, 3) if gpu else cells.on_host(VELOCITY, 3)
        return WindGrid(velocity, gas.grid, gas.frame, gas.grid_wind)

    def temperature_at(self, points: Array) -> Array:
        return hottest_around(points, self.cells.on_host(HEAT)[0], self.settings)

    def step(self, tick: Tick) -> None:
        gas, shared = self.settings, self.shared
        colliders, groups = shared.colliders.select(self.name), shared.groups.of_nodes.values()
        sheets = [sheet for each in groups if each.meets(self.name) and (sheet := each.sheet())]
        self._obstacles.update(colliders, sheets, gas.frame, tick)
        releases = releases_into(gas, shared, tick)
        deposits = self._deposits.of(releases, gas, self._obstacles.is_solid)
        forces = shared.fields.on_air(self.name)
        is_starting, self._starting = self._starting > 0, max(self._starting - 1, 0)
        given = Surroundings(
            self._obstacles, deposits, forces, is_starting, shared.seed, shared.scheduler
        )
        if not self._why_not_on_gpu() and self._step_on_gpu(given, tick):
            colliders.note_unmeasured(self.name)
        else:
            if self.cells.gpu:
                self._take(self.cells.copy(None))
            solver = self._solver or Solver(gas, self.cells.table, CpuProcessor(shared.scheduler))
            solver.step(gas, given, tick)
            self._solver = solver
            loads = impulses_on(colliders, self._obstacles, solver.tables, gas, tick.length)
            colliders.collect_impulses(loads)
        self.cells.changed()
        self._voxels = None
        self.streaks = streaks.advanced(
            self.streaks, gas, lambda at: winds_at(self.wind(), at), tick
        )

    def _step_on_gpu(self, given: Surroundings, tick: Tick) -> bool:
        """False if it has failed, and has left the state as it was."""
        gas, cells, solver = self.settings, self.cells, self._solver
        with self.shared.devices.attempt() as gpu, gpu.timed(self._timer):
            if cells.gpu is not gpu:
                cells, solver = cells.copy(gpu), None
            solver = solver or Solver(gas, cells.table, GpuProcessor(gpu, gas.grid.columns))
            solver.step(gas, given, tick)
        if self.shared.devices.gpu:
            self.cells, self._solver = cells, solver
        return bool(self.shared.devices.gpu)

    def _why_not_on_gpu(self) -> str:
        devices = self.shared.devices
        if (reason := devices.why_not(self.settings.cells, _WORTHWHILE)) or not devices.gpu:
            return reason
        if self.cells.table.nbytes > devices.gpu.allocator.block_size:
            return "it is too large for the driver's storage blocks"
        return next(filter(None, map(why_not_on_gpu, self.shared.fields.on_air(self.name))), "")

    def _restart(self) -> None:
        grid = self.settings.grid
        self._obstacles, self._deposits = Obstacles(grid), Deposits(grid)
        self._take(Cells(np.zeros((STATE_ROWS, grid.columns), np.float32)).copy(None))
        self.streaks, self._starting = streaks.NONE, _STARTING

    def _take(self, cells: Cells) -> None:
        self.cells, self._solver, self._voxels = cells, None, None

    def _copy_of(self, cells: Cells) -> Cells:
        """On the GPU if it is there, and that is this world's."""
        if cells.gpu and cells.gpu is self.shared.devices.gpu:
            with self.shared.devices.attempt() as gpu:
                return cells.copy(gpu)
        return cells.copy(None)
