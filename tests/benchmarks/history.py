"""Rewinding."""

from time import perf_counter

import numpy as np

import sandbox
from sandbox.history.reverse import ReversePlay
from sandbox.history.rewind import RewindHistory
from sandbox.world import watch
from tests.benchmarks.timing import Result
from tests.worlds import run


def rewind():
    world, spent = sandbox.World(sandbox.load("fireworks")), np.zeros(2)
    history = RewindHistory(world)

    def record(stepping):
        began = perf_counter()
        history.stepped(stepping)
        spent[:] += stepping, perf_counter() - began

    watch(world, record)
    run(world, 150)
    kept = f"{history.end_time - history.start_time:.0f} s in {history.size / 2**20:.0f} MB"
    yield Result(
        "Recording `fireworks`", kept, 100 * spent[1] / spent[0], "% of the step", at_most=5
    )
    seeks = []
    for step in np.random.default_rng(0).integers(history.start, history.end, 300):
        began = perf_counter()
        history.seek(step)
        seeks.append(1000 * (perf_counter() - began))
    yield Result(
        "The slowest of 300 seeks",
        f"median {np.median(seeks):.0f} ms",
        max(seeks),
        " ms",
        at_most=100,
    )


def backwards():
    """A heavy scene, with a budget that leaves its checkpoints half a second apart or more."""
    world = sandbox.World(sandbox.load("dam-break"))
    history = RewindHistory(world, budget=64 * 2**20)
    watch(world, history.stepped)
    forwards = _frame_times(lambda: world.advance(1 / 60), 1200)[-180:]
    reverse = ReversePlay(history)
    back = _frame_times(lambda: reverse.advance(1 / 60, 1.0, 1 / 30), 180)
    measured = (
        f"median {np.median(back):.0f} ms, slowest {back.max():.0f} ms; "
        f"{reverse.began_at - world.time:.1f} s undone in 3 s of frames"
    )
    yield Result(
        "`dam-break` backwards", measured, back.sum() / forwards.sum(), "× the time of play"
    )


def _frame_times(frame, count):
    """ms."""
    ends = [perf_counter()]
    for _ in range(count):
        frame()
        ends.append(perf_counter())
    return 1000 * np.diff(ends)
