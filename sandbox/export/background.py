"""An export in another process, which neither blocks the window nor ends with it.

Run as a module, this is that process. It receives its job, and sends back progress and then the
outcome. Any further input cancels it.
"""

import os
import pickle
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from sandbox.compute.processes import pipes_to_parent, start_module
from sandbox.errors import MachineError, SandboxError
from sandbox.export.job import Job
from sandbox.export.progress import Progress
from sandbox.forces import custom

T = TypeVar("T")


class BackgroundExport(Generic[T]):
    """Once it `is_done` it has an `outcome`, or an `error`, or was cancelled and has neither."""

    def __init__(self, work: Callable[[Job, Progress], T], job: Job) -> None:
        self.work, self.job, self.stage, self.fraction = work, job, "Starting", 0.0
        self.outcome: T | None = None
        self.error, self.is_done = "", False
        self._process = start_module(__name__)
        self._sender = threading.Thread(target=self._send, args=(_forces(), (work, job)))
        self._sender.start()
        threading.Thread(target=self._listen, daemon=True).start()

    def cancel(self) -> None:
        self._sender.join()
        self._send(None)

    def _send(self, *messages: object) -> None:
        assert self._process.stdin
        try:
            packed = b"".join(map(pickle.dumps, messages))
        except Exception:
            self._process.kill()  # Or it would wait for ever.
            raise
        with suppress(OSError, ValueError):  # It has ended already.
            self._process.stdin.write(packed)
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout
        update: dict[str, Any] = {}
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process:
            while "error" not in update:
                vars(self).update(update := pickle.load(self._process.stdout))
        if "error" not in update:
            self.error = f"{self.job.output}: the export ended with status {self._process.wait()}"
        self.is_done = True


def _forces() -> list[bytes]:
    """Custom forces are pickled by value, as the other process cannot import them."""
    import cloudpickle

    packed = []
    for function in custom.registered():
        with suppress(pickle.PicklingError, TypeError):  # A scene that needs it will say so.
            packed.append(cloudpickle.dumps(function))
    return packed


def _serve() -> None:
    requests, answers = pipes_to_parent()
    stop = threading.Event()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def send(**update: object) -> None:
        with suppress(OSError):  # The window may have closed.
            answers.write(pickle.dumps(update))

    def progress(stage: str, fraction: float) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        send(stage=stage, fraction=fraction)

    def listen() -> None:
        if requests.read(1):
            stop.set()

    try:
        for packed in pickle.load(requests):
            custom.force(pickle.loads(packed))
        work, job = pickle.load(requests)
        threading.Thread(target=listen).start()
        send(outcome=work(job, progress), error="")
    except KeyboardInterrupt:
        send(error="")
    except (SandboxError, MachineError) as error:
        send(error=str(error))
    except Exception as error:
        send(error=f"The export failed with {error!r}")
    os._exit(0)  # The thread that reads would block a normal exit.


if __name__ == "__main__":
    _serve()
