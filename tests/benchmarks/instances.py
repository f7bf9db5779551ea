"""Spawned effects: sparks that fall and bounce in a room."""

import gc
import statistics
import tracemalloc
from time import perf_counter

import numpy as np

from tests.benchmarks.timing import Result, race
from tests.worlds import GRAVITY, air, scene_of, world_of

ROOM = {"room": {"type": "box", "inside": True, "size": [10, 10, 10], "restitution": 0.8}}


def sparks(count, lifetime=1e6):
    emitter = {"bursts": [{"count": count}], "spread": 180, "speed": [0, 10], "lifetime": lifetime}
    return scene_of(forces=GRAVITY | air(0.1), emitters={"sparks": emitter})


def places(count):
    return np.random.default_rng(0).uniform(-4, 4, (count, 3)).tolist()


def spawn():
    """One in each step, with about 120 alive."""
    world, effect, calls, steps = world_of(colliders=ROOM), sparks(200, 1.0), [], []
    for place in places(1500):
        start = perf_counter()
        world.spawn(effect, place)
        called = perf_counter()
        world.step()
        calls.append(called - start)
        steps.append(perf_counter() - called)
    yield Result("`spawn`", "", 1000 * statistics.median(calls), " ms", at_most=0.2)
    busy, (quiet,) = 1000 * statistics.median(steps), race([world.step], rounds=3, calls=3)
    measured = f"{busy:.2f} ms; {quiet:.2f} ms"
    yield Result(
        "What it adds to the next step, with its 200 births", measured, busy - quiet, " ms"
    )


def instances():
    one, many, small = world_of(colliders=ROOM), world_of(colliders=ROOM), sparks(200)
    one.spawn(sparks(100_000))
    for place in places(500):
        many.spawn(small, place)
    for world in (one, many):
        world.step(120)
    together, apart = race([one.step, many.step], calls=32)
    measured = f"{apart:.2f} ms; {together:.2f} ms"
    work = "500 instances of 200, against one of 100,000"
    yield Result(work, measured, apart / together, "× the time", at_most=2)


def hour():
    """Two a second, at 30 steps a second."""
    world, effect, sizes = world_of(30, colliders=ROOM), sparks(200, 2.0), []
    tracemalloc.start()
    for _ in range(6):
        for place in places(1200):
            world.spawn(effect, place)
            world.step(15)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0] / 2**20)
    tracemalloc.stop()
    measured = f"{sizes[0]:.1f} MB; {sizes[-1]:.1f} MB"
    yield Result("Memory from minute 10 to minute 60", measured, sizes[-1] - sizes[0], " MB more")
