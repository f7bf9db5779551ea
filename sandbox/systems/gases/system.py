"""The system of all gases."""

from collections.abc import Iterable, Iterator
from typing import Any

from sandbox.appearance.items import FrameTime, RenderItem
from sandbox.appearance.volumes import Volume
from sandbox.colliders import broad_phase
from sandbox.compute.jit import Kernel
from sandbox.forces import gas_drag
from sandbox.simulation.clock import Tick
from sandbox.simulation.energy import Energy
from sandbox.simulation.system import System, Tables
from sandbox.systems.gases import deposits, loads, probing, streaks, voxelizer
from sandbox.systems.gases.actor import GasActor
from sandbox.systems.gases.gas import Gas
from sandbox.systems.gases.handle import Air
from sandbox.systems.gases.passes import cpu
from sandbox.systems.gases.slices import slice_of

_EXPORTED = ("smoke", "temperature", "fuel", "pressure", "velocity")


class GasSystem(System[GasActor]):
    section = "gases"
    kinds = (Gas,)
    handle = Air

    def create(self, name: str, settings: Gas) -> GasActor:
        return GasActor(name, settings, self.shared)

    @classmethod
    def kernels_for(cls, scene: Tables) -> Iterator[Kernel[..., Any]]:
        if scene.gases:
            yield from (voxelizer.list_colliders, voxelizer.list_triangles, deposits.splat)
            yield from (cpu.take_stages, loads.add_loads, probing.find_hottest)
            yield from gas_drag.KERNELS
            yield from cpu.CALLBACKS.values()
            yield from broad_phase.kernels_for(len(scene.colliders))

    def rearranged(self) -> None:
        running = {name: each for name, each in self.actors.items() if each.settings.enabled}
        self.shared.gases.running = running
        self.shared.fields.use_winds(running)

    def edited(self, actor: GasActor) -> None:
        if actor.settings.enabled != (actor.name in self.shared.gases.running):
            self.rearranged()

    def energy(self, name: str | None) -> Iterable[Energy]:
        """Its sides are open, so it has no part in the world's."""
        return ()

    def render_items(self, actor: GasActor, when: FrameTime) -> Iterator[RenderItem]:
        if not (gas := actor.settings).enabled:
            return
        air = Air(lambda: self.actors, actor.name)
        yield Volume(
            gas.bounds,
            actor.voxels,
            gas.look,
            lambda: {key: getattr(air, key) for key in _EXPORTED},
        )
        if gas.slice and gas.slice.opacity:
            yield from slice_of(gas, actor.cells, gas.slice, when.step)
        if gas.streaks:
            yield streaks.lines_of(actor.streaks, gas, gas.streaks)

    def prepare(self, tick: Tick) -> None:
        """Only emitters are prewarmed."""
        for actor in self.actors.values():
            if actor.settings.enabled and tick.number >= 0:
                actor.step(tick)
