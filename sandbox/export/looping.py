"""Seamless loops.

Transient particles loop exactly. Only one period's births are made, and the picture shows them at
once as they are now, a period later, two periods later, and so on until all are dead. As the loop
ends, each generation has become the next.

What persists cannot do that: bodies, gases, and particles that never die or that act on each
other. Two copies of it run a period apart, and the loop begins by dissolving from the later to the
earlier. A body with springs or a gas is morphed, which leaves no double image.
"""

import math
from collections.abc import Collection, Iterator
from functools import partial
from graphlib import TopologicalSorter

from sandbox import limits
from sandbox.appearance.drawing import Strand
from sandbox.errors import SandboxError
from sandbox.export import blending
from sandbox.export.frame_times import FOREVER, Hear, Moment, Timing, fast_forward, shows_particles
from sandbox.export.progress import Progress
from sandbox.forces.force import Mutual
from sandbox.scene.document import Scene
from sandbox.scene.edits import Replace, with_values
from sandbox.scene.flattening import flattened
from sandbox.scene.footprint import footprint_of
from sandbox.scene.tracks.posing import camera_at
from sandbox.scene.view import View
from sandbox.schema import paths
from sandbox.schema.tree import altered
from sandbox.schema.values import bounds
from sandbox.simulation.devices import DeviceChoice, DeviceName
from sandbox.systems.emitters.emitter import Emitter
from sandbox.world import Instant, World, bytes_of, devices_of, instant_at, instant_of, watch
from sandbox.world.devices import expect_device

_DISSOLVE = 0.4  # Of the loop.
_FILLING = 4.0  # s in which the head of a plume leaves a usual box.
_LONGEST_LIFE, _MAX_GENERATIONS = 120.0, 256  # s, and copies
_NO_BIRTHS = {
    "rate": 0,
    "rate_variation": 0,
    "rate_per_metre": 0,
    "rate_per_screen": 0,
    "bursts": [],
}


def warmed_up(scene: Scene) -> float:
    """The simulated time at which a loop starts, unless it is told."""
    scene = flattened(scene)
    sources = [emitter for emitter in scene.emitters.values() if emitter.emits and emitter.enabled]
    steady = [emitter for emitter in sources if _is_steady(emitter, 0.0)]
    ramps = (e.start - e.prewarm + (e.rate_over_time or [(0, 1)])[-1][0] for e in steady)
    is_persistent = any(bounds(e.lifetime)[1] > _LONGEST_LIFE for e in scene.emitters.values())
    goes_on = steady or scene.bodies or scene.gases or scene.effects or is_persistent
    flows = [s.start + _FILLING for g in scene.gases.values() for s in g.sources if not s.duration]
    return max([scene.render.poster, *ramps, *flows]) if goes_on else 0.0


def looped(
    scene: Scene,
    timing: Timing,
    progress: Progress,
    on: DeviceName = "cpu",
    hear: Hear | None = None,
) -> Iterator[Moment]:
    scene = flattened(scene)
    rate, speed, device = scene.simulation.step_rate, scene.simulation.speed, expect_device(on)
    # Whole steps, so that all copies are equally far between two of theirs.
    first = round(timing.start * speed * rate)
    period = max(round(timing.seconds * speed * rate), 1)
    transient = _transient_sources(scene, first / rate, period / rate)
    sources = {name for name, emitter in scene.emitters.items() if emitter.emits}
    generations = list(_generations(scene, device, sources - transient, first, period, progress))
    earlier = World(_without_births(scene, transient), device=device)
    _step_to(earlier, first, progress)
    _step_to(later := _clone(earlier, device), first + period, progress)
    needs_dissolve = (
        bool(sources - transient or instant_of(earlier).items.keys() - scene.emitters.keys())
        or any(track.enabled for track in scene.tracks.values())
        or any(each.motion or any(each.spin) for each in scene.colliders.values())
        or bool(scene.ground and scene.ground.ripples)
        or any(isinstance(emitter.draw, Strand) for emitter in scene.emitters.values())
    )

    def at(world: World, start: int, share: float) -> Instant:
        return instant_at(world, (start + share * period) / rate)

    def listen(hear: Hear, world: World, start: int, _: float) -> None:
        seconds = float((world.steps - start) * timing.seconds / period)
        hear(world, seconds, View.of(camera_at(scene, world.time)), False)

    heard = (earlier, *generations) if hear else ()
    if hear:
        for world in heard:
            watch(world, partial(listen, hear, world, world.steps))

    def step_together(steps: int) -> None:
        """To so many steps into the loop, one at a time, so that sounds come in order."""
        for _ in range(first + steps - earlier.steps):
            for world in heard:
                world.step()

    for frame in range(timing.length):
        share = frame / timing.length
        step_together(math.ceil(share * period - 1e-3) - 1)
        others = [at(world, first + k * period, share) for k, world in enumerate(generations)]
        main = _merged(at(earlier, first, share), others)
        view = View.of(main.scene.camera)
        warning = max(devices_of(world).message for world in (earlier, later, *generations))
        if share >= _DISSOLVE or not needs_dissolve:
            yield Moment(main, view, warning)
            continue
        left = (1 + math.cos(math.pi * share / _DISSOLVE)) / 2
        fading = _merged(at(later, first + period, share), others)
        morphed = {
            name: blending.morph(items, fading.items[name], left)
            for name, items in main.items.items()
        }
        main = main._replace(items={name: pair[0] for name, pair in morphed.items()})
        fading = fading._replace(items={name: pair[1] for name, pair in morphed.items()})
        yield Moment(main, view, warning, fading, left)
    step_together(period)


def _transient_sources(scene: Scene, start: float, period: float) -> set[str]:
    """The sources whose particles and their descendants are short-lived and do not interact."""
    if (
        scene.bodies
        or scene.gases
        or any(track.enabled for track in scene.tracks.values())
        or any(isinstance(force, Mutual) for force in scene.forces.values())
    ):
        return set()
    lives: dict[str, float] = {}
    children = {name: [c.emitter for c in e.children] for name, e in scene.emitters.items()}
    for name in TopologicalSorter(children).static_order():
        descendants = max((lives[child] for child in children[name]), default=0)
        emitter = scene.emitters[name]
        lives[name] = bounds(emitter.lifetime)[1] + max(descendants, emitter.linger_seconds)
    most = footprint_of(scene).by_emitter

    def is_transient(name: str, emitter: Emitter) -> bool:
        if lives[name] > min(_LONGEST_LIFE, _MAX_GENERATIONS * period):
            return False
        if most[name] >= emitter.max_particles:  # Each generation would have the whole cap.
            return False
        if not _is_steady(emitter, period):
            return _first_birth(emitter) >= start
        # A few births, repeated many times over, would not look like the scene.
        return _steady_rate(emitter) * period >= max(lives[name] / period / 2, 2)

    return {name for name, e in scene.emitters.items() if e.emits and is_transient(name, e)}


def _steady_rate(emitter: Emitter) -> float:
    """About how many births it settles to, in a second."""
    bursts = (bounds(b.count)[1] / b.interval for b in emitter.bursts if b.interval and not b.times)
    speed = emitter.motion.top_speed if emitter.motion else 0.0
    return altered(emitter, rate_variation=0).rate_at(FOREVER, speed, 0.1, 0) + sum(bursts)


def _is_steady(emitter: Emitter, period: float) -> bool:
    """Whether it gives birth in every period, for ever."""
    often = tuple(burst for burst in emitter.bursts if (burst.interval or math.inf) <= period)
    return not altered(emitter, bursts=often).is_over(FOREVER)


def _first_birth(emitter: Emitter) -> float:
    delay = 0.0 if altered(emitter, bursts=()).emits else min(b.time for b in emitter.bursts)
    return emitter.start - emitter.prewarm + delay


def _generations(
    scene: Scene,
    device: DeviceChoice,
    persistent: Collection[str],
    first: int,
    period: int,
    progress: Progress,
) -> Iterator[World]:
    """A world as its one period of births begins, and then a period apart while any live."""
    stopped = _without_births(scene, scene.emitters)
    if (emitting := _without_births(scene, persistent)) == stopped:
        return
    _step_to(world := World(stopped, device=device), first, progress)
    world.apply(Replace(emitting))
    alive = size = 0
    while world.scene is emitting or shows_particles(world):
        alive += sum(map(len, world.emitters.values()))
        size += 3 * bytes_of(world)  # It is also merged, and packed for drawing.
        if alive > limits.PARTICLES or limits.memory_shortfall(size):
            raise SandboxError(
                f"--loop: one so short would hold over {alive:,} particles at once. Raise --seconds"
            )
        yield _clone(world, device)
        _step_to(world, world.steps + period, progress)
        if world.scene is emitting:
            world.apply(Replace(stopped))


def _without_births(scene: Scene, names: Collection[str]) -> Scene:
    """These emitters make only what their parents ask for."""
    changes = [
        (paths.text(("emitters", name, setting)), value)
        for name in names
        for setting, value in _NO_BIRTHS.items()
    ]
    return with_values(scene, changes)


def _step_to(world: World, step: int, progress: Progress) -> None:
    fast_forward(world, step / world.scene.simulation.step_rate, progress)
    world.step(step - world.steps)


def _clone(world: World, device: DeviceChoice) -> World:
    clone = World(Scene(), device=device)
    clone.restore(world.snapshot())
    return clone


def _merged(main: Instant, others: list[Instant]) -> Instant:
    """With each emitter's particles from the other instants too."""
    if not others:
        return main
    merged = {
        name: blending.merge([instant.items[name] for instant in (main, *others)])
        for name in main.scene.emitters
    }
    return main._replace(items={**main.items, **merged})
