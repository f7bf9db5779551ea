"""One function of many items, in several processes."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from multiprocessing.connection import wait
from typing import Any, TypeVar

from sandbox.errors import MachineError

T = TypeVar("T")
R = TypeVar("R")

MOST_PROCESSES = 61  # Windows waits on no more.
_work: list[Callable[[Any], Any]] = []  # In a process of the pool, its function. It is sent once.


def map_in_processes(
    work: Callable[[T], R], items: Sequence[T], count: int, on_done: Callable[[int], None]
) -> list[R]:
    """In the items' order. `on_done` hears how many are done. An error ends all at once."""
    context = multiprocessing.get_context("spawn")
    lifeline, own_end = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _begin, (work, lifeline)) as pool, closing(own_end):
        try:
            futures = [pool.submit(_run, item) for item in items]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                on_done(done)
        except BrokenProcessPool:
            raise MachineError("A process was ended, perhaps for want of memory.") from None
        pool.shutdown()
    return [future.result() for future in futures]


def _begin(work: Callable[[Any], Any], lifeline: Any) -> None:
    """A process ends as soon as its parent closes the pipe, or is gone."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    logging.disable()  # So is what the user is told.
    threading.Thread(target=watch, daemon=True).start()
    _work.append(work)


def _run(item: Any) -> Any:
    return _work[0](item)
