"""A full playground, built with the brush as a player would."""

from time import perf_counter

from tests.benchmarks.timing import Result
from tests.playground import playing
from tests.playground.playing import build, pour

WATER, SAND, CRATES, SECONDS = 10_000, 5000, 50, 5
TANK, HEAP, HEARTH = (-2.3, 0, 0), (1, 0, 1), (3.2, 0, 1.5)


def full_playground(**options):
    """The tank has overflowed, and has crates afloat in it. Sand lies against a wall of others."""
    world = playing.playground(**options)
    build(world, "cloth", (0.6, 0, -2))
    build(world, "crate", (0.2, 0, 0.2), (2.2, 2.7, 0.2))
    for name, point, count in ("water", TANK, WATER), ("sand", HEAP, SAND):
        pour(world, name, point, 0.1)
        while len(world.emitters[f"{name}#0"]) < count:
            pour(world, name, point, 1, size=1.6)
    build(world, "crate", (-2.5, 1.2, 0), (-2.1, 1.2, 0))
    assert sum(len(body) for body in world.bodies.values() if hasattr(body, "spin")) == CRATES
    return world


def playground():
    world = full_playground()
    pour(world, "fire", HEARTH, 1)
    rate = world.scene.simulation.step_rate
    full = f"{WATER:,} of water, {SAND:,} of sand, a cloth, {CRATES} crates and a fire"
    for work, material, point, target in (
        (full, "fire", HEARTH, 1),
        ("The same, as water is poured on the heap in place of the fire", "water", HEAP, None),
    ):
        start = perf_counter()
        pour(world, material, point, SECONDS)
        cost = (perf_counter() - start) / SECONDS
        measured = f"{1000 * cost / rate:.1f} ms at {rate:g} Hz"
        yield Result(work, measured, 1 / cost, "× real time", at_least=target)
