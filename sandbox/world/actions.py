"""The actions that concern a whole world. Each system has its own besides."""

from dataclasses import dataclass

from sandbox.forces.force import Force
from sandbox.schema.values import Vector
from sandbox.simulation.actions import Action, ActionContext


@dataclass(frozen=True)
class Exert(Action):
    """Forces that act on everything, until the next `Exert` or `LetGo`."""

    forces: tuple[Force, ...]

    def perform(self, world: ActionContext) -> None:
        world.shared.fields.use_tool(self.forces)


@dataclass(frozen=True)
class LetGo(Action):
    def perform(self, world: ActionContext) -> None:
        world.shared.fields.use_tool(())
        for actor in world.all_actors():
            actor.let_go()


@dataclass(frozen=True)
class Erase(Action):
    """Remove the particles, the smoke and the flames within `radius` of a segment."""

    start: Vector  # m
    end: Vector  # m
    radius: float  # m

    def perform(self, world: ActionContext) -> None:
        for actor in world.all_actors():
            actor.erase(self.start, self.end, self.radius)


@dataclass(frozen=True)
class Start(Action):
    """Play an emitter or a force that was added too late, as if the world began now."""

    path: str

    def perform(self, world: ActionContext) -> None:
        world.start_late(self.path)
