"""The order of a gas's step, which is the same on both processors."""

from collections.abc import Iterator
from typing import NamedTuple

from sandbox.compute.arrays import Array
from sandbox.compute.scheduler import Scheduler
from sandbox.forces.net_force import NetForce
from sandbox.geometry.staggered import scaled, to_grid
from sandbox.maths.vec import UP
from sandbox.simulation.clock import Tick
from sandbox.systems.gases import accelerations, advection, multigrid, projection, stirring
from sandbox.systems.gases.combustion import Reaction, react
from sandbox.systems.gases.deposits import absorb
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.layout import WALL_ROWS, WORK_ROWS, Tables
from sandbox.systems.gases.obstacles import Listed, Obstacles
from sandbox.systems.gases.passes.calls import RESIDUAL, TOP_SPEED, Call, Processor, Stored, rows_of
from sandbox.systems.gases.passes.gpu import GpuProcessor
from sandbox.systems.gases.sources import pouring
from sandbox.systems.gases.viscosity import diffusion
from sandbox.systems.gases.walls import rebuilding

_MOST_CONFINEMENT = 0.35  # Of its rate times the step. Advection could not damp any more.
_MOST_PROJECTIONS = 3


class Surroundings(NamedTuple):
    """What the rest of the world does to a gas in one step."""

    obstacles: Obstacles
    deposits: tuple[Array, Array]
    forces: tuple[NetForce, NetForce]  # On all the air, and on what it carries.
    is_starting: bool  # It has just begun, or its wind has changed, and the pressure is far off.
    seed: int
    scheduler: Scheduler


class Solver:
    """It steps a state in place. All else that it holds could be made again."""

    def __init__(self, gas: Gas, state: Stored, processor: Processor) -> None:
        grid, self.processor, self.gradient = gas.grid, processor, gas.frame.per_metre * gas.side
        self._levels = multigrid.levels_of(grid, scaled(self.gradient, self.gradient), processor)
        walls, work = (processor.zeros(rows, grid.columns) for rows in (WALL_ROWS, WORK_ROWS))
        self.tables = Tables(grid, state, walls, work, self._levels[0].table)
        calls = projection.iteration(self.tables, self._levels, processor.totals)
        self._iterate, self._rows = processor.iteration([*calls]), rows_of(grid)
        self._solids: list[tuple[Listed, tuple[Stored, Stored]]] = []
        self._wind = gas.grid_wind
        self._places: stirring.Places | None = None

    def step(self, gas: Gas, given: Surroundings, tick: Tick) -> None:
        run = self.processor.run
        run([*self._walls(gas, given.obstacles), *self._advection(gas, tick)])
        has_kick = self._kick(gas, given, tick)
        run([*self._gains(gas, given, tick), self._acceleration(gas, tick, has_kick)])
        self._project(gas, given.is_starting)

    def _walls(self, gas: Gas, obstacles: Obstacles) -> Iterator[Call]:
        lists, take = (obstacles.still, obstacles.moving), self.processor.take
        taken = {id(listed): stored for listed, stored in self._solids}
        if gas.grid_wind != self._wind or not all(id(each) in taken for each in lists):
            stored = [
                taken.get(id(each)) or (take(each.columns), take(each.values)) for each in lists
            ]
            self._solids, self._wind = [*zip(lists, stored, strict=True)], gas.grid_wind
            yield from rebuilding(self.tables, self._levels, stored, gas.grid_wind)

    def _advection(self, gas: Gas, tick: Tick) -> Iterator[Call]:
        this, rows, backward = self.tables, self._rows, gas.frame.per_metre * -tick.length
        yield Call(advection.centre_velocity, rows, (this,))
        yield Call(advection.trace_back, rows, (this, gas.grid_wind, backward))
        yield Call(advection.carry_contents, rows, (this,))
        yield Call(advection.sharpen_contents, rows, (this,))
        yield Call(advection.press_early, rows, (this, self.gradient, gas.side / tick.length))
        yield Call(advection.carry_velocity, rows, (this, scaled(gas.grid_wind, backward) * -1.0))
        yield Call(advection.sharpen_velocity, rows, (this,))
        if gas.viscosity:
            yield from diffusion(this, gas.viscosity, gas.frame.per_metre, tick.length)

    def _kick(self, gas: Gas, given: Surroundings, tick: Tick) -> bool:
        """Confinement and forces. Says whether there were any."""
        this, rows, run = self.tables, self._rows, self.processor.run
        is_stirred = any(net.forces for net in given.forces)
        if not (is_stirred or gas.vorticity):
            return False
        calls = [Call(advection.centre_velocity, rows, (this,))]
        if strength := min(gas.vorticity * tick.length, _MOST_CONFINEMENT):
            calls.append(Call(accelerations.find_curl, rows, (this, self.gradient)))
            calls.append(Call(accelerations.confine, rows, (this, self.gradient, strength)))
        run(calls)
        forces = stirring.Stirring(*given.forces, gas.frame, gas.grid_wind, float(strength > 0))
        if is_stirred and isinstance(self.processor, GpuProcessor):
            run([stirring.stirring_on_gpu(self.processor.device, this, forces, tick)])
        elif is_stirred:
            if self._places is None or self._places.frame != gas.frame:
                self._places = stirring.Places.of(gas.grid, gas.frame)
            stirring.stir(this, forces, self._places.table, tick, given.scheduler)
        return True

    def _gains(self, gas: Gas, given: Surroundings, tick: Tick) -> Iterator[Call]:
        yield from pouring(self.tables, gas, tick, given.seed)
        if count := len(given.deposits[0]):
            stored = map(self.processor.take, given.deposits)
            yield Call(absorb, count, (self.tables, *stored, gas.ignition, tick.length))
        yield Call(react, self._rows, (self.tables, Reaction.of(gas, tick.length)))

    def _acceleration(self, gas: Gas, tick: Tick, has_kick: bool) -> Call:
        up = to_grid(UP, gas.frame.roll) * tick.length
        given = self.tables, self.gradient, up * gas.buoyancy, up * -gas.weight, has_kick
        return Call(accelerations.accelerate, self._rows, given)

    def _project(self, gas: Gas, is_starting: bool) -> None:
        """It goes again if the pressure has left so little speed that its error now shows."""
        this, rows, run = self.tables, self._rows, self.processor.run
        calls = [Call(projection.find_top_speed, rows, (this, gas.grid_wind), TOP_SPEED)]
        for _ in range(_MOST_PROJECTIONS):
            given = this, self._levels[0], self.gradient, gas.side
            run([*calls, Call(projection.find_divergence, rows, given, RESIDUAL)])
            self._iterate()
            run([Call(projection.project, rows, (this, self.gradient, gas.grid_wind), TOP_SPEED)])
            if not self.processor.falls_short(is_starting):
                return
            calls = []
