"""Compiling kernels in other processes, so that the window never freezes.

Run as a module, this is one such process: it compiles each kernel that is named on its input.
"""

import os
import subprocess
import threading
from collections import deque
from contextlib import suppress

from sandbox.app.required_kernels import kernels_for
from sandbox.compute import kernel_cache
from sandbox.compute.jit import KERNELS
from sandbox.compute.processes import pipes_to_parent, start_module
from sandbox.scene.document import Scene

_MAX_WORKERS = 4


class Compiler:
    """All workers compile the first scene's kernels. One then compiles the rest."""

    def __init__(self, first: Scene) -> None:
        urgent = [kernel.name for kernel in kernels_for(first) if not kernel.ready]
        later = [
            name for name, kernel in KERNELS.items() if name not in urgent and not kernel.ready
        ]
        self._urgent, self._later = deque(urgent), deque(later)
        self._pending = {*urgent, *later}
        self._lock = threading.Lock()
        count = min(os.cpu_count() or 1, _MAX_WORKERS, len(urgent)) or min(len(later), 1)
        self._workers = [start_module(__name__) for _ in range(count)]
        for number, worker in enumerate(self._workers):
            threading.Thread(target=self._feed, args=(worker, number == 0), daemon=True).start()

    def progress(self, scene: Scene) -> float:
        """The fraction of the scene's kernels that are ready. The others are prioritized."""
        if not self._pending:
            return 1.0
        needed = [kernel.name for kernel in kernels_for(scene)]
        with self._lock:
            for name in needed:
                if name in self._later:
                    self._later.remove(name)
                    self._urgent.append(name)
            done = [name for name in needed if name not in self._pending]
        for name in done:
            KERNELS[name].load()  # Now, rather than all at once when the last is done.
        return len(done) / len(needed) if needed else 1.0

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
            worker.wait()

    def _feed(self, worker: "subprocess.Popen[bytes]", takes_the_rest: bool) -> None:
        assert worker.stdin
        assert worker.stdout
        while name := self._next_kernel(takes_the_rest):
            # If a worker dies, its kernels are compiled in this process on first use.
            with suppress(OSError):
                worker.stdin.write(f"{name}\n".encode())
                worker.stdin.flush()
                worker.stdout.readline()
            with self._lock:
                self._pending.discard(name)
        with suppress(OSError):
            worker.stdin.close()

    def _next_kernel(self, takes_the_rest: bool) -> str | None:
        with self._lock:
            if self._urgent:
                return self._urgent.popleft()
            return self._later.popleft() if takes_the_rest and self._later else None


def _serve() -> None:
    requests, answers = pipes_to_parent()
    for name in requests:
        KERNELS[name.decode().strip()].load()
        answers.write(b"done\n")
    kernel_cache.prune({kernel.folder for kernel in KERNELS.values()})


if __name__ == "__main__":
    _serve()
