"""Progress output for long commands, and cleaning up when they are interrupted."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from sandbox.export.progress import Progress

_MAX_LOG_INTERVAL = 60.0  # s between two lines of a log


@contextmanager
def progress_bar(quiet: float = _MAX_LOG_INTERVAL) -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, occasional log lines once `quiet` seconds have passed.

    A fraction of 0 means unknown. SIGTERM is treated as Ctrl+C, so that partial files are removed.
    """
    from rich import console, progress

    terminal = console.Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=terminal,
        transient=True,
        disable=not terminal.is_terminal,
    )
    bar.add_task("Starting", total=1)
    task = bar.tasks[0]

    def report(stage: str, fraction: float) -> None:
        if stage != task.description:
            bar.reset(task.id, description=stage)
        bar.update(task.id, completed=fraction)

    def on_exit(kind: object, *_: object) -> None:
        if kind is KeyboardInterrupt:
            where = task.description[0].lower() + _status(task)[1:]
            print(f"Stopped while {where}. No file that existed has changed.", file=sys.stderr)

    with ExitStack() as stack:
        stack.push(on_exit)
        is_main = threading.current_thread() is threading.main_thread()
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if is_main else ():
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # Not under nohup.
                before = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, before)
        stack.enter_context(bar if terminal.is_terminal else _logged(task, quiet))
        yield report


@contextmanager
def _logged(task: Any, quiet: float) -> Iterator[None]:
    """Log at growing intervals, from a thread, as one call of a solver may take long."""
    start, is_over = time.monotonic(), threading.Event()

    def log() -> None:
        gap = quiet
        with suppress(OSError):  # Nobody reads it any more.
            while not is_over.wait(gap):
                print(f"{_status(task)} ({time.monotonic() - start:.0f} s)", file=sys.stderr)
                gap = min(1.5 * gap, _MAX_LOG_INTERVAL)

    thread = threading.Thread(target=log, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _status(task: Any) -> str:
    return (
        f"{task.description}, at {task.completed:.0%}" if task.completed else str(task.description)
    )
