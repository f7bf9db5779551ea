"""Passes on the GPU. It never asks whether an iteration has converged: later ones just return."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array, single
from sandbox.compute.gpu.arrays import GpuArray
from sandbox.compute.gpu.device import Device
from sandbox.compute.gpu.glsl.arguments import Single
from sandbox.systems.gases.passes.calls import (
    TOTALS,
    Call,
    Rows,
    cell_at,
    have_converged,
    ignored,
    reduction_of,
)

ITERATIONS = 12  # What they leave undone is left to the next step.
_MOST_INVOCATIONS = 2**20  # Of a pass. With more cells, each takes several.
_FAN_IN = 128  # Values that one invocation reduces.


class GpuProcessor:
    def __init__(self, device: Device, cells: int) -> None:
        """No pass visits more than so many."""
        self.device, self.totals = device, device.zeros(TOTALS, np.float32)
        self._results = device.empty(min(cells, _MOST_INVOCATIONS), np.float32)

    def zeros(self, rows: int, columns: int) -> GpuArray:
        return self.device.zeros((rows, columns), np.float32)

    def take(self, values: Array) -> GpuArray:
        return self.device.upload(values)

    def run(self, calls: Sequence[Call], is_iteration: bool = False) -> None:
        run, shared = self.device.run, (self._results, self.totals, is_iteration)
        for function, over, arguments, total in calls:
            if isinstance(over, int):
                run(function, over, *map(Single, arguments))
                continue
            cells = (over.grid.nx + 2) * over.height * over.depth
            count, reduce = min(cells, _MOST_INVOCATIONS), reduction_of(total)
            run(_sweep, count, function, Single(arguments), over, count, reduce, *shared)
            while total >= 0 and count:
                left = -(-count // _FAN_IN)
                run(_reduce, left, count, left, reduce, total, *shared)
                count = left * (left > 1)

    def iteration(self, calls: Sequence[Call]) -> Callable[[], None]:
        with self.device.recorded() as commands:
            self.run(calls, is_iteration=True)
        return lambda: self.device.replay(commands * ITERATIONS)

    def falls_short(self, is_likely: bool) -> bool:
        return is_likely


def _sweep(
    k: int,
    function: Any,
    arguments: Any,
    rows: Rows,
    count: int,
    reduce: Any,
    results: Any,
    totals: Any,
    is_iteration: bool,
) -> None:
    if is_iteration and have_converged(totals):
        return
    result, width = single(0), rows.grid.nx + 2
    for number in range(k, width * rows.height * rows.depth, count):
        row = number // width
        plane = row // rows.height
        x, y = number - row * width - 1, rows.y + row - plane * rows.height
        cell = cell_at(rows.grid, x, y, rows.z + plane)
        if reduce is ignored:
            function(cell, *arguments)
        else:
            result = reduce(result, function(cell, *arguments))
    if reduce is not ignored:
        results[k] = result


def _reduce(
    k: int,
    count: int,
    left: int,
    reduce: Any,
    total: int,
    results: Any,
    totals: Any,
    is_iteration: bool,
) -> None:
    """In place, as each writes only over the first of the values that it alone reads."""
    if is_iteration and have_converged(totals):
        return
    result = single(0)
    for number in range(k, count, left):
        result = reduce(result, results[number])
    results[k] = result
    if left == 1:
        totals[total + 1] = totals[total]
        totals[total] = result
