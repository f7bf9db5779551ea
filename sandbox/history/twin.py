"""A second world, with other values, that keeps time with the first."""

import math
from contextlib import suppress

from sandbox.errors import SandboxError
from sandbox.history.resimulation import Resimulation
from sandbox.history.rewind import RewindHistory
from sandbox.scene.comparing import Values, other_side
from sandbox.scene.edits import Edit, Replace
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceChoice
from sandbox.world import Instant, World, instant_at, instant_of

_EPSILON = 1e-6  # steps


class Twin:
    """It goes by the time, not by steps, as the step rate may be what differs."""

    history: RewindHistory
    _leader: RewindHistory
    _catching_up: Resimulation | None

    def __init__(self, values: Values, device: DeviceChoice, leader: RewindHistory) -> None:
        """Raises `SandboxError`, as the other methods do once the values do not suit the scene."""
        self.values, self._device = values, device
        self._start(leader)

    @property
    def world(self) -> World:
        return self.history.world

    def instant(self) -> Instant:
        """That of the leader's picture, or as near as its last step comes."""
        world, time = self.world, instant_of(self._leader.world).time
        step = 1 / world.scene.simulation.step_rate
        return instant_at(world, min(max(time, world.time - step), world.time))

    def follow(self, leader: RewindHistory, timeout: float = math.inf) -> bool:
        """Go on or back to the leader's time, for up to `timeout` s. Says whether it is there."""
        if leader is not self._leader:
            self._start(leader)
        if self._catching_up and not self._catching_up.advance(leader.world.steps, timeout):
            return False
        self._catching_up, world = None, self.world
        rate = world.scene.simulation.step_rate
        target = world.steps + math.ceil((leader.world.time - world.time) * rate - _EPSILON)
        if target != world.steps:
            if not self.history.seek(target - 1, timeout, past_end=True):
                return False
            if world.steps < target:  # This last step keeps what a picture between the two needs.
                instant_at(world, world.time + 1 / rate)
        return True

    def apply(self, change: Edit | Action) -> None:
        """One that the leader has just taken, at the time that this has followed it to."""
        if isinstance(change, Action):
            with suppress(SandboxError):  # What it acts on may be on one side only.
                self.history.apply(change)
            return
        scene, wanted = self.world.scene, other_side(self._leader.world.scene, self.values)
        with suppress(SandboxError):  # The edit itself may say more, such as how a thing travels.
            if wanted != scene and change.applied_to(scene) == wanted:
                self.history.apply(change)
        if self.world.scene != wanted:
            self.history.apply(Replace(wanted))

    def revise(self) -> None:
        """The leader's scene has been, for its whole run."""
        wanted = other_side(self._leader.world.scene, self.values)
        if not self.history.revise(wanted):
            self.history.apply(Replace(wanted))

    def _start(self, leader: RewindHistory) -> None:
        """A leader that has been simulated again is already under way."""
        scene = other_side(leader.world.scene, self.values)
        again = Resimulation(scene, leader.world, self._device, leader.budget)
        self._leader, self.history = leader, again.history
        self._catching_up = again
