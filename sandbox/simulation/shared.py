"""All that systems have in common. They meet here, and nowhere else."""

from collections.abc import Callable, Mapping

from sandbox.compute.scheduler import Scheduler
from sandbox.maths.vec import Vec
from sandbox.simulation.clock import Clock
from sandbox.simulation.colliders import Colliders
from sandbox.simulation.devices import Devices
from sandbox.simulation.events import Events
from sandbox.simulation.fields import Fields
from sandbox.simulation.gases import Gases
from sandbox.simulation.groups import Groups
from sandbox.simulation.media import MediumStep
from sandbox.simulation.solids import FreeSolids, SolidGroup

ScreenShare = Callable[[Vec, float], float]  # Of a sphere, by its centre and radius.


class Shared:
    # The world keeps these four up to date.
    clock: Clock
    seed: int
    screen_share: ScreenShare
    most_particles: Callable[[str], int]  # That the scene can give an emitter or a body.
    # The system of liquids and grains answers this, for when they have so many particles more.
    why_medium_not_on_gpu: Callable[[int], str]

    def __init__(self, scheduler: Scheduler, devices: Devices) -> None:
        self.scheduler, self.devices = scheduler, devices
        self.colliders, self.fields = Colliders(), Fields()
        self.events, self.groups, self.gases = Events(), Groups(), Gases()
        self.solids: FreeSolids | None = None  # The system that has any puts them here.
        self.medium: MediumStep | None = None  # From `solve` until it has been taken.

    def begin_step(self) -> None:
        self.fields.set_off_blasts(self.events, self.clock.next_tick())
        self.colliders.begin_step(1 / self.clock.rate)
        self.events.reports.clear()
        self.groups.solved.clear()
        self.gases.releases.clear()
        self.medium = None

    @property
    def solid_groups(self) -> Mapping[str, SolidGroup]:
        """The bodies of free solids that are running, by name."""
        return self.solids.groups if self.solids else {}
