"""Rewinding `fireworks`."""

from time import perf_counter

import numpy as np

import sandbox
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
