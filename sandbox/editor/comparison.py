"""Playing a scene side by side with its twin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sandbox.errors import SandboxError
from sandbox.history.rewind import RewindHistory
from sandbox.history.twin import Twin
from sandbox.scene.comparing import Values
from sandbox.scene.edits import Edit
from sandbox.simulation.actions import Action
from sandbox.simulation.devices import DeviceChoice

_BUDGET = 0.1  # s of each frame, for catching up


class Comparison:
    """With no `values` it does nothing. It ends by itself if they no longer suit the scene."""

    def __init__(self, device: DeviceChoice, notify: Callable[[str], None]) -> None:
        self.values: Values = ()
        self.twin: Twin | None = None
        self.is_behind = False  # The left side then waits for it.
        self._device, self._notify = device, notify

    def begin(self, values: Values) -> None:
        """It starts with the next `follow`."""
        self.values, self.twin, self.is_behind = values, None, False

    def end(self) -> None:
        self.begin(())

    def follow(self, leader: RewindHistory) -> None:
        with self._ending_on_error():
            if self.values:
                self.twin = self.twin or Twin(self.values, self._device, leader)
                self.is_behind = not self.twin.follow(leader, _BUDGET)

    def apply(self, leader: RewindHistory, change: Edit | Action) -> None:
        """To both sides, at the same time."""
        with self._ending_on_error():
            if self.twin:
                self.twin.follow(leader)
        leader.apply(change)
        with self._ending_on_error():
            if self.twin:
                self.twin.apply(change)

    def revise(self) -> None:
        with self._ending_on_error():
            if self.twin:
                self.twin.revise()

    def drop_future(self, leader: RewindHistory) -> None:
        leader.drop_future()
        with self._ending_on_error():
            if self.twin and self.twin.follow(leader):
                self.twin.history.drop_future()

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        try:
            yield
        except SandboxError as error:
            self.end()
            self._notify(f"The comparison has ended. On the right side, {error}")
