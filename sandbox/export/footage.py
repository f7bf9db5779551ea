"""Which moments of a scene or a run a clip shows."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from sandbox.core.values import bounds
from sandbox.export.progress import Progress
from sandbox.history.run import Run, Take
from sandbox.render.camera import View
from sandbox.scene.document import Scene
from sandbox.world import Instant, World, instant_at

EVER = 1e12  # s
_LONGEST_LIFE = 60.0  # s of play


class Timing(NamedTuple):
    """In exact seconds of play, so that processes that share a job agree on each frame's time."""

    start: Fraction
    fps: Fraction
    length: int  # frames

    @property
    def seconds(self) -> Fraction:
        return self.length / self.fps

    def times(self) -> Iterator[float]:
        return (float(self.start + number / self.fps) for number in range(self.length))


class Moment(NamedTuple):
    """One frame. It holds a world's live state, so it is good only until the next is asked for."""

    instant: Instant
    view: View
    fading: Instant | None = None  # Another picture, which is dissolving into this one.
    fading_share: float = 0.0


def run_of(scene: Scene) -> Run:
    """One in which nothing is done, and that has no end."""
    return Run((Take(scene, (), (), 0.0, math.inf),))


def moments(run: Run, timing: Timing, progress: Progress) -> Iterator[Moment]:
    """Past its end, the last take plays on."""
    takes, passed, world = list(run.takes), 0.0, None
    for played in timing.times():
        while takes[1:] and played - passed >= takes[0].seconds:
            passed, world = passed + takes.pop(0).seconds, None
        take = takes[0]
        time = take.start + (played - passed) * take.scene.simulation.speed
        if world is None:
            run_up(world := take.world(), time, progress)
        yield Moment(instant_at(world, time), take.view_at(time))


def run_up(world: World, time: float, progress: Progress) -> None:
    """Step to a little before a `time`."""
    while (time - world.time) * world.scene.simulation.step_rate > 2:
        progress("Running up", world.time / time)
        world.step()


def life_of(scene: Scene, progress: Progress) -> float | None:
    """Seconds of play until its effect is over, if it ever is. One that repeats counts once."""
    speed, emitters = scene.simulation.speed, [e for e in scene.emitters.values() if e.enabled]
    if scene.play.replay:
        return scene.play.replay / speed
    longest, sources = _LONGEST_LIFE * speed, [emitter for emitter in emitters if emitter.emits]
    if scene.bodies or not sources or any(bounds(e.lifetime)[1] > longest for e in emitters):
        return None
    if not all(replace(emitter, bursts=()).is_over(EVER) for emitter in sources):
        return None
    world, ending = World(scene), [emitter for emitter in sources if emitter.is_over(EVER)]
    while world.time < longest:
        progress("Finding its end", world.time / longest)
        world.step()
        each = world.emitters.values()
        is_spent = any(particles.born for particles in each) and not any(map(len, each))
        if is_spent and all(emitter.is_over(world.time) for emitter in ending):
            return world.time / speed
    return None
