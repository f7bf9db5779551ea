"""The longest frame at each material's first use. Run as a module, this is the window."""

import json
import subprocess
import sys
import tempfile
import time

from tests import compile_kernels, desktop
from tests.benchmarks.timing import Result

_FRAMES = 3


def first_use():
    """With compiled kernels, but with no shader in the driver's cache, as on a first visit."""
    subprocess.run([sys.executable, "-m", compile_kernels.__name__], check=True)
    with desktop.virtual_display() as display, tempfile.TemporaryDirectory() as home:
        variables = {"PARTICLE_SANDBOX_HOME": home, "MESA_SHADER_CACHE_DIR": home}
        command, environment = [sys.executable, "-m", __name__], desktop.environment(display)
        report = json.loads(subprocess.check_output(command, env=environment | variables))
    seconds, longest = report.pop("warming up")
    yield Result("Warming up, while it plays", f"longest frame {longest:.0f} ms", seconds, " s")
    name = max(report, key=lambda name: report[name][0] - report[name][1])
    first, again = report[name]
    measured = f"`{name}`: {first:.0f} ms, and {again:.0f} ms at its second use"
    yield Result(
        "The worst first use of a material", measured, first - again, " ms more", at_most=100
    )


def _longest_frames(clock):
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document
    from sandbox.playground.samples import first_edits, middle_of
    from sandbox.scene.edits import Replace

    def frame():
        began = clock()
        loop.frame()
        return 1000 * (clock() - began)

    def use(name):
        playback.submit(Replace(playback.document.saved), "reset")
        frame(), frame()
        point = middle_of(playback.world.scene)
        brush, frames = loop.editor.palette.brush(name, playback.world.scene), []
        began = clock()
        playback.submit(*first_edits(brush, playback.world, point))
        editing = 1000 * (clock() - began)
        while len(frames) < _FRAMES or playback.has_pending:
            if brush.material.use == "pour" and len(frames) < _FRAMES:
                playback.submit(*brush.pour(playback.world, point))
            frames.append(frame())
        return max(frames[0] + editing, *frames)

    with launched(Document.of("playground")) as loop:
        playback = loop.playback
        while playback.world is None:
            loop.frame()
        began, frames = time.perf_counter(), [frame() for _ in range(3)][-1:]
        while not loop.warm_up.is_done:
            frames.append(frame())
        report = {"warming up": (time.perf_counter() - began, max(frames))}
        return report | {name: (use(name), use(name)) for name in loop.editor.palette.materials}


if __name__ == "__main__":
    print(json.dumps(_longest_frames(time.thread_time if "cpu" in sys.argv else time.perf_counter)))
