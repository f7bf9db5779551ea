"""Timing rivals in turns, so that a noisy machine treats them alike."""

import statistics
from time import perf_counter
from typing import NamedTuple


class Result(NamedTuple):
    work: str
    measured: str
    figure: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None


def race(rivals, rounds=12, calls=10):
    """The median milliseconds that each of the functions takes."""
    times = [[] for _ in rivals]
    for _ in range(rounds):
        for rival, taken in zip(rivals, times, strict=True):
            rival()  # Its turn starts with a cache full of the others' data.
            start = perf_counter()
            for _ in range(calls):
                rival()
            taken.append((perf_counter() - start) / calls * 1000)
    return [statistics.median(taken) for taken in times]
