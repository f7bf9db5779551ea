"""Which states of a scene or a run a file of numbers holds."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from sandbox import limits
from sandbox.errors import SandboxError
from sandbox.export.progress import Progress
from sandbox.history.run import Run, Take
from sandbox.scene.document import Scene, first_time
from sandbox.scene.view import View
from sandbox.simulation.devices import DeviceName
from sandbox.world import World


class Span(NamedTuple):
    world: World  # As it begins.
    start: float  # Simulated seconds.
    end: float
    is_edited: bool  # A run changes the world as it steps.
    view_at: Callable[[float], View]  # The camera, by the simulated time.

    def states(self, every: int | None, progress: Progress) -> Iterator[World]:
        """The first, each that is due, and the last. It is one world, which steps on in between."""
        world, taken = self.world, 0
        while self._is_before(self.end):
            if every and not self._is_before(self.start):
                if taken % every == 0:
                    yield world
                taken += 1
            progress("Simulating", world.time / self.end)
            world.step()
        yield world

    def warn(self) -> None:
        """Of what the window would show now, such as that a body has stopped."""
        for message in self.world.messages:
            warnings.warn(message, stacklevel=1)

    def _is_before(self, time: float) -> bool:
        """To the nearest step. A run may change their rate."""
        return (time - self.world.time) * self.world.scene.simulation.step_rate > 0.5


@contextmanager
def unlogged() -> Iterator[None]:
    """For those who report a world's messages: Python would print the logged ones as well."""
    log, handler = logging.getLogger("sandbox"), logging.NullHandler()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def span_of(
    source: Scene | Run,
    seconds: float | None,
    every: int | None,
    device: DeviceName | None,
    take_number: int | None,
    threads: int | None = None,
) -> Span:
    """Raises for what is out of range, before a world is made."""
    if isinstance(source, Run):
        take = take_of(source, take_number)
        if take_number is None and (count := len(source.takes)) > 1:
            advice = f"the run has {count} takes, and this is the last: --take chooses another"
            warnings.warn(advice, stacklevel=1)
        first = first_time(take.scene)
        end = take.end if seconds is None else first + seconds
        _check(take.scene, end - first, every)
        world = replace(take, device=device or take.device).world()
        return Span(world, take.start, end, bool(take.log), take.view_at)
    if take_number is not None:
        raise SandboxError("--take is for a .run")
    if seconds is None:
        raise SandboxError("--seconds is needed: only a .run ends by itself")
    _check(source, seconds, every)
    rate, world = source.simulation.step_rate, World(source, threads, device or "cpu")
    start, end = world.time, world.time + round(seconds * rate) / rate
    return Span(world, start, end, False, Take(source, (), (), start, end).view_at)


def take_of(run: Run, number: int | None) -> Take:
    """They count from 1. None means the last."""
    count = len(run.takes)
    if number is not None and not 1 <= number <= count:
        raise SandboxError(f"--take {number}: expected a number from 1 to {count}")
    return run.takes[(number or count) - 1]


def _check(scene: Scene, seconds: float, every: int | None) -> None:
    if not seconds >= 0:
        raise SandboxError(f"--seconds {seconds:g}: expected seconds from 0 up")
    if (steps := seconds * scene.simulation.step_rate) > limits.STEPS:
        raise SandboxError(f"that takes {steps:.3g} steps, and the limit is {limits.STEPS:,}")
    if every is not None and every < 1:
        raise SandboxError(f"--every {every}: expected a number of steps from 1 up")
    if every and steps / every > limits.FRAMES:
        raise SandboxError(
            f"that is {steps / every:,.0f} states, and the limit is {limits.FRAMES:,}"
        )
