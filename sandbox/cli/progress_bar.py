"""Long commands: their progress, and a tidy end if they are stopped."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from sandbox.export.progress import Progress

_LONGEST_GAP = 60.0  # s between two lines of a log


@contextmanager
def progress_bar(quiet: float = _LONGEST_GAP) -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, work that outlasts `quiet` seconds gets a line now and then.

    A share of 0 is one that is not known. A kill is taken as Ctrl+C is, so that drafts are removed.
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

    def report(stage: str, share: float) -> None:
        if stage != task.description:
            bar.reset(task.id, description=stage)
        bar.update(task.id, completed=share)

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
    """From a thread, as one call of a solver may take long. The lines come ever more seldom."""
    start, is_over = time.monotonic(), threading.Event()

    def log() -> None:
        gap = quiet
        with suppress(OSError):  # Nobody reads it any more.
            while not is_over.wait(gap):
                print(f"{_status(task)} ({time.monotonic() - start:.0f} s)", file=sys.stderr)
                gap = min(1.5 * gap, _LONGEST_GAP)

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
