"""What edits, emitters and colliders cost as a scene gets more of them."""

import itertools
import statistics
from time import perf_counter

import numpy as np

import sandbox
from tests.benchmarks.timing import Result, race
from tests.worlds import GRAVITY, scene_of

FORCES = GRAVITY | {"air": {"type": "drag", "rate": 0.1}}
ROOM = {"room": {"type": "box", "size": [10, 10, 10], "inside": True, "restitution": 1}}
CLOUD = {"shape": {"type": "box", "size": [10, 10, 10]}, "spread": 180, "speed": [0, 10]}


def world_with(emitters, settings, forces=FORCES, **tables):
    named = {f"e{number}": settings for number in range(emitters)}
    return sandbox.World(scene_of(emitters=named, forces=forces, **tables))


def edits():
    bodies = {"cloth": {"type": "cloth", "pins": "top-edge"}}
    worlds = [world_with(n, {"rate": 20}, colliders=ROOM, bodies=bodies) for n in (1, 500)]
    for path, values in {
        "camera.fov": (40, 50),
        "emitters.e0.rate": (20, 30),
        "emitters.e0.position": ([0, 1, 0], [0, 2, 0]),
        "forces.gravity.acceleration": ([0, -9, 0], [0, -10, 0]),
        "colliders.room.friction": (0.1, 0.2),
        "bodies.cloth.stiffness": (4000, 5000),
    }.items():

        def setter(world, path=path, values=values):
            world.step()
            turns = itertools.cycle(values)
            return lambda: world.set(path, next(turns))

        one, many = race([setter(world) for world in worlds], calls=50)
        yield Result(
            f"`set` of `{path}`", f"with 500 emitters {many:.3f} ms", one, " ms", at_most=0.3
        )
        yield Result("With 500 emitters, against one", "", many / one, "× the time", at_most=2)


def emitters():
    def bursting(count):
        return CLOUD | {"bursts": [{"count": count}], "lifetime": 1e6}

    def steady(count):
        return CLOUD | {"rate": count / 2, "lifetime": 2}

    swirling = FORCES | {"swirl": {"type": "turbulence"}}
    for work, settings, forces in (
        ("10,000 in 100 emitters, against one", bursting, FORCES),
        ("The same, being born and dying", steady, FORCES),
        ("And in turbulence", steady, swirling),
    ):
        worlds = [world_with(n, settings(10_000 // n), forces, colliders=ROOM) for n in (100, 1)]
        for world in worlds:
            world.step(300)
        many, one = race([world.step for world in worlds], calls=40)
        yield Result(work, f"{many:.3f} ms; {one:.3f} ms", many / one, "× the time", at_most=3)


def colliders():
    places, worlds = np.random.default_rng(0).uniform(-4.5, 4.5, (500, 3)).tolist(), []
    for count in (500, 5):
        balls = {
            f"c{k}": {"type": "sphere", "radius": 0.1, "position": places[k]} for k in range(count)
        }
        worlds.append(world_with(1, CLOUD | {"lifetime": 1e6}, {}, colliders=ROOM | balls))
        worlds[-1].burst("e0", 100_000)
        worlds[-1].step(10)
    many, few = race([world.step for world in worlds])
    hits = [len(world.emitters["e0"].hits) for world in worlds]
    work = f"100,000 among 500 small colliders, against 5: {hits[0]} and {hits[1]} hits a step"
    yield Result(work, f"{many:.2f} ms; {few:.2f} ms", many / few, "× the time", at_most=3)


def new_world():
    """Prewarming is stepping. The first world of a scene does it, and the others take a copy."""
    effects = [name for name in sandbox.bundled() if sandbox.load(name).emitters]
    for work, names, worlds_before in (
        ("The first world of an effect", effects, 0),
        ("A later one of the same scene", effects, 1),
        ("The first of a scene with only bodies", set(sandbox.bundled()) - set(effects), 0),
    ):
        times = {
            name: statistics.median(_built(name, worlds_before) for _ in range(3)) for name in names
        }
        slowest = max(times, key=times.get)
        measured = f"median of {len(times)} scenes {statistics.median(times.values()):.1f} ms"
        yield Result(f"{work}: `{slowest}`", measured, times[slowest], " ms", at_most=20)


def _built(name, worlds_before):
    scene = sandbox.load(name)
    for _ in range(worlds_before):
        sandbox.World(scene)
    start = perf_counter()
    sandbox.World(scene)
    return (perf_counter() - start) * 1000
