"""Which moments of a scene or a run a clip shows."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from sandbox.export.progress import Progress, no_progress
from sandbox.history.run import Run, Take
from sandbox.scene.document import Scene, first_time
from sandbox.scene.flattening import flattened_pose
from sandbox.scene.tracks.posing import at_largest, last_key_time, posed
from sandbox.scene.view import View
from sandbox.schema.tree import altered
from sandbox.schema.values import bounds
from sandbox.simulation.devices import DeviceName
from sandbox.world import Instant, World, devices_of, instant_at, runtime_of
from sandbox.world.devices import expect_device

FOREVER = 1e12  # s
_MAX_EFFECT_SECONDS = 60.0  # s of play
_ROUNDING = 1e-9  # s. A frame that falls on a cut belongs to the take that begins there.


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
    """What to draw in one frame. It refers to live state, so is valid only until the next."""

    instant: Instant
    view: View
    warning: str = ""  # That the CPU has taken over from the GPU.
    fading: Instant | None = None  # Another picture, which is dissolving into this one.
    fading_share: float = 0.0


# Takes a world that has new events, the seconds from the clip's start, the view, and whether an
# action caused them rather than a step. It is called in order of time.
Hear = Callable[[World, float, View, bool], None]


def run_of(scene: Scene) -> Run:
    """An endless run of a scene, with no changes."""
    return Run((Take(scene, (), (), first_time(scene), FOREVER),))


def moments(
    run: Run, timing: Timing, progress: Progress, hear: Hear | None = None
) -> Iterator[Moment]:
    """Step through a run, and yield each frame. The last take continues past its end."""
    times, passed = timing.times(), 0.0
    played: float | None = next(times)

    def on_events(take: Take, begins: float, world: World, is_action: bool) -> None:
        if hear and world.time >= take.start:
            seconds = begins + take.played_at(world.time) - float(timing.start)
            hear(world, seconds, take.view_at(world.time), is_action)

    for number, take in enumerate(run.takes, start=1):
        end, world = passed + take.seconds if number < len(run.takes) else math.inf, None
        backwards = []
        while played is not None and played < end - _ROUNDING:
            time = take.time_at(max(played - passed, 0.0))
            played = next(times, None)
            if take.is_reversed:
                backwards.append(time)
                continue
            if world is None:
                fast_forward(world := take.world(partial(on_events, take, passed)), time, progress)
            yield Moment(instant_at(world, time), take.view_at(time), devices_of(world).message)
        if backwards:
            yield from _reversed(take, take.world(), backwards)
        if hear and world:  # Things still happen while its last frame is shown.
            last = take.time_at(min(end, float(timing.start + timing.seconds)) - passed)
            while (last - world.time) * world.scene.simulation.step_rate > 1 - _ROUNDING:
                world.step()
        passed = end


def _reversed(take: Take, world: World, times: list[float]) -> Iterator[Moment]:
    """`times` descend. Halving them keeps few snapshots, and repeats each step a few times."""
    if len(times) == 1:
        yield Moment(instant_at(world, times[0]), take.view_at(times[0]), devices_of(world).message)
        return
    fast_forward(world, times[-1], no_progress)
    earliest, half = world.snapshot(), len(times) // 2
    yield from _reversed(take, world, times[:half])
    world.restore(earliest)
    yield from _reversed(take, world, times[half:])


def fast_forward(world: World, time: float, progress: Progress) -> None:
    """Step to a little before a `time`."""
    while (time - world.time) * world.scene.simulation.step_rate > 2:
        progress("Running up", world.time / time)
        world.step()


def shows_particles(world: World) -> bool:
    """Whether any is alive, or has left a trail that lingers."""
    actors = runtime_of(world).emitter_system.actors.values()
    return any(each.count or (each.remains and each.remains.count) for each in actors)


def effect_span(scene: Scene, device: DeviceName, progress: Progress) -> tuple[float, float] | None:
    """When the effect starts and ends, in seconds of play. A repeating one counts once."""
    speed, last_key = scene.simulation.speed, last_key_time(scene)
    emitters = [e for e in flattened_pose(at_largest(scene)).emitters.values() if e.enabled]
    if scene.play.replay:
        return 0.0, scene.play.replay / speed
    longest = _MAX_EFFECT_SECONDS * speed
    if scene.state or scene.bodies or scene.gases or not any(emitter.emits for emitter in emitters):
        return None
    if any(bounds(emitter.lifetime)[1] > longest for emitter in emitters):
        return None
    sources = [
        e for e in flattened_pose(posed(scene, last_key)).emitters.values() if e.enabled and e.emits
    ]
    if not all(altered(emitter, bursts=()).is_over(FOREVER) for emitter in sources):
        return None
    ending = [emitter for emitter in sources if emitter.is_over(FOREVER)]
    world, first = World(scene, device=expect_device(device)), None
    while world.time < longest:
        progress("Finding its end", world.time / longest)
        world.step()
        if shows_particles(world):
            first = first or world.time
        elif (
            first
            and world.time >= last_key
            and all(emitter.is_over(world.time) for emitter in ending)
        ):
            return first / speed, world.time / speed
    return None
