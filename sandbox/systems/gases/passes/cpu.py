"""Passes on the CPU. Each is a callback, and one kernel takes a list of them on all threads."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from sandbox.compute.arrays import Array, Row32, Row64, Table32, Table64, aligned_empty
from sandbox.compute.jit import Callback, by_address, inline, kernel
from sandbox.compute.packing import packed, unpacked, unpacked_arguments
from sandbox.compute.scheduler import Scheduler
from sandbox.compute.stages import Stages, claim_chunk, new_stages, next_chunk, wait_for_stage
from sandbox.geometry.staggered import GHOSTS
from sandbox.maths.simd import WIDTH
from sandbox.maths.stencils import each, put
from sandbox.systems.gases.passes.calls import (
    RESIDUAL,
    TOLERANCE,
    TOP_SPEED,
    TOTALS,
    Call,
    Rows,
    cell_at,
    have_converged,
    ignored,
    largest,
    reduction_of,
)

F = TypeVar("F", bound=Callable[..., Any])

CALLBACKS: dict[Callable[..., Any], Callback[..., None]] = {}

# The columns of a program. A stage whose address is 0 reduces the results of the one before it.
_ADDRESS, _COUNT, _CHUNKS, _TOTAL, _IS_LARGEST, _ROWS = range(6)
_ARGUMENTS, _COLUMNS = _ROWS + 11, 96
_CHUNK, _MOST_CHUNKS = 4096, 64  # Cells. They do not depend on the threads, so sums do not.
_MOST_ITERATIONS = 60


def _prototype(stage: Row64, first: int, end: int, results: Table32, chunk: int) -> None:
    """The signature of every pass's callback."""


_call = by_address(_prototype)


def grid_pass(reduce: Callable[[Any, Any], Any] = ignored) -> Callable[[F], F]:
    """Declare a function of one cell. Its other arguments have annotations that a kernel takes."""

    def declare(function: F) -> F:
        def sweep(stage: Row64, first: int, end: int, results: Table32, chunk: int) -> None:
            grid, y, z, height, _ = unpacked(stage[_ROWS:], Rows)
            arguments, total = unpacked_arguments(stage[_ARGUMENTS:], function), each(0.0)
            for row in range(first, end):
                plane, line = divmod(row, height)
                for x in range(-GHOSTS, grid.nx + 1, WIDTH):
                    total = reduce(
                        total, function(cell_at(grid, x, y + line, z + plane), *arguments)
                    )
            put(results, chunk, 0, total)

        return _declared(sweep, function)

    return declare


def list_pass(function: F) -> F:
    """Declare a function of one item in a list, whose first argument is the item's number."""

    def sweep(stage: Row64, first: int, end: int, results: Table32, chunk: int) -> None:
        arguments = unpacked_arguments(stage[_ARGUMENTS:], function)
        for item in range(first, end):
            function(item, *arguments)

    return _declared(sweep, function)


def _declared(sweep: Callable[..., None], function: F) -> F:
    """Named as if it stood beside `function`, for the reason that `forces/specialize.py` gives."""
    sweep.__module__ = function.__module__
    sweep.__name__ = sweep.__qualname__ = f"sweep_{function.__name__}"
    CALLBACKS[function] = Callback(sweep)
    return inline(function)


class CpuProcessor:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self.totals = scheduler, np.zeros(TOTALS, np.float32)

    def zeros(self, rows: int, columns: int) -> Array:
        table = aligned_empty(rows * columns, np.float32).reshape(rows, columns)
        table[:] = 0
        return table

    def take(self, values: Array) -> Array:
        return np.ascontiguousarray(values)

    def run(self, calls: Sequence[Call]) -> None:
        self._execute(_program_of(calls))

    def iteration(self, calls: Sequence[Call]) -> Callable[[], None]:
        program = _program_of(calls)

        def iterate(_: object = calls) -> None:  # The program has the addresses of their arrays.
            for _ in range(_MOST_ITERATIONS):
                if have_converged(self.totals):
                    return
                self._execute(program)

        return iterate

    def falls_short(self, is_likely: bool) -> bool:
        return bool(self.totals[RESIDUAL] > 1.8 * TOLERANCE * self.totals[TOP_SPEED])

    def _execute(self, program: Array) -> None:
        threads = min(self._scheduler.threads, int(program[:, _CHUNKS].max(initial=1)))
        stages = new_stages(len(program), threads, 0)
        results = np.empty((_MOST_CHUNKS, WIDTH), np.float32)
        given = program, stages, results, self.totals
        self._scheduler.map(lambda thread, _: take_stages(*given, thread), threads, 1)


def _program_of(calls: Sequence[Call]) -> Array:
    program, stages = np.zeros((2 * len(calls), _COLUMNS)), 0
    for function, over, arguments, total in calls:
        stage, numbers = program[stages], packed(arguments)
        count = cells = over if isinstance(over, int) else over.height * over.depth
        if isinstance(over, Rows):
            stage[_ROWS:_ARGUMENTS], cells = packed(over), count * over.grid.y_stride
        chunks = min(cells // _CHUNK + 1, _MOST_CHUNKS)
        stage[:_TOTAL] = CALLBACKS[function].address, count, chunks
        stage[_ARGUMENTS : _ARGUMENTS + len(numbers)] = numbers
        if total >= 0:
            program[stages + 1, :_ROWS] = 0, chunks, 1, total, reduction_of(total) is largest
        stages += 1 + (total >= 0)
    return program[:stages]


@kernel
def take_stages(
    program: Table64, stages: Stages, results: Table32, totals: Row32, thread: int
) -> None:
    for number in range(len(program)):
        stage = program[number]
        address, count, chunks = int(stage[_ADDRESS]), int(stage[_COUNT]), int(stage[_CHUNKS])
        own = Stages(stages.counters, stages.threads, chunks, stages.give_way)
        chunk = claim_chunk(own, number, thread)
        while chunk >= 0:
            if address:
                first, end = count * chunk // chunks, count * (chunk + 1) // chunks
                _call(address, stage, first, end, results, chunk)
            else:
                _reduce(results[:count], stage[_IS_LARGEST] > 0, totals, int(stage[_TOTAL]))
            chunk = next_chunk(own, number, thread)
        wait_for_stage(own, number)


@inline
def _reduce(results: Table32, is_largest: bool, totals: Row32, place: int) -> None:
    total = 0.0
    for chunk in range(len(results)):
        for lane in range(WIDTH):
            value = results[chunk, lane]
            total = max(total, value) if is_largest else total + value
    totals[place + 1], totals[place] = totals[place], total
