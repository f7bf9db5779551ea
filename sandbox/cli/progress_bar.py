"""Long commands: a progress bar, and a tidy end if they are stopped."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sandbox.export.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """It shows only on a terminal. A kill is taken as Ctrl+C is, so that drafts are removed."""
    from rich import console, progress

    terminal = console.Console(stderr=True)
    bar = progress.Progress(console=terminal, transient=True, disable=not terminal.is_terminal)
    task = bar.add_task("Starting", total=1)

    def report(stage: str, share: float) -> None:
        if stage != bar.tasks[0].description:
            bar.reset(task, description=stage)
        bar.update(task, completed=share)

    def on_exit(kind: object, *_: object) -> None:
        if kind is KeyboardInterrupt:
            where = f"{bar.tasks[0].description.lower()}, at {bar.tasks[0].completed:.0%}"
            print(f"Stopped while {where}. No file that existed has changed.", file=sys.stderr)

    with ExitStack() as stack:
        stack.push(on_exit)
        is_main = threading.current_thread() is threading.main_thread()
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if is_main else ():
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # Not under nohup.
                before = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, before)
        stack.enter_context(bar)
        yield report
