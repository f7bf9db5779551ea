"""The real program on a virtual screen. Run as a module, this is that program, with a stopwatch."""

import compileall
import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests import desktop
from tests.benchmarks.timing import Result

_UNSTAGED = "c5613c9"  # A commit in which `fireworks` had bare ground: no lake and no skyline.


def _run(argument, folder=None, **variables):
    """When it began, and its report. It has a home of its own, with no unsaved work to offer."""
    with desktop.virtual_display() as display, tempfile.TemporaryDirectory() as home:
        environment = desktop.environment(display, PARTICLE_SANDBOX_HOME=home, **variables)
        began, command = time.time(), [sys.executable, "-m", __name__, argument]
        return began, json.loads(subprocess.check_output(command, env=environment, cwd=folder))


def _play(seconds, **variables):
    began, report = _run(str(seconds), **variables)
    return report | {"window": report["window"] - began, "playing": report["playing"] - began}


def _compile_everything():
    import sandbox.app.required_kernels  # noqa: F401
    from sandbox.compute.jit import KERNELS

    for kernel in KERNELS.values():
        kernel.load()


def launch():
    compileall.compile_dir(Path(__file__).parents[2] / "sandbox", quiet=1)
    with tempfile.TemporaryDirectory() as empty:
        first = _play(0, PARTICLE_SANDBOX_CACHE=empty, MESA_SHADER_CACHE_DIR=empty)
    yield Result("Very first launch", "to a window with progress", first["window"], " s", at_most=2)
    yield Result("Very first launch", "to fireworks", first["playing"], " s", at_most=6)
    _compile_everything()
    later = statistics.median(_play(0)["playing"] for _ in range(5))
    yield Result("Later launches", "to the first frame", later, " s", at_most=1.2)


def fireworks():
    _compile_everything()
    report = _play(20)
    work = "`fireworks` in a 1280×720 window"
    yield Result(
        work,
        f"at `auto`; slowest tenth {report['slow_fps']:.0f} fps",
        report["fps"],
        " fps",
        at_least=15,
    )
    yield Result(work, "a 60 Hz frame outside OpenGL", report["outside"], " ms", at_most=4)


def staging():
    """The frame rate of `fireworks`, in turns with that of a commit from before it was staged."""
    root = Path(__file__).parents[2]
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", _UNSTAGED], cwd=root)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)

        def rate_in(folder, seconds):
            return _play(seconds, folder=folder, PYTHONPATH=str(folder)).get("fps")

        for folder in (root, old):  # It compiles their kernels.
            rate_in(folder, 0)
        rounds = [[rate_in(folder, 12) for folder in (root, old)] for _ in range(3)]
    now, before = map(statistics.median, zip(*rounds, strict=True))
    work, measured = "`fireworks` at `auto`, staged and bare", f"{now:.1f} fps; {before:.1f} fps"
    yield Result(work, measured, now / before, "× the frame rate", at_least=1)


def soak():
    """Ten minutes of play, in which a firework is set off and a value changed twice a second."""
    _compile_everything()
    _, sizes = _run("soak")
    minutes = ", ".join(f"{size:.0f}" for size in sizes)
    growth = sizes[-1] - sizes[3]  # History is full by then.
    yield Result("Memory, from minute 4 to 10", f"MB by minute: {minutes}", growth, " MB")


def _soak():
    import psutil

    from sandbox.app.launch import launched
    from sandbox.editor.document import Document
    from sandbox.scene.edits import Set
    from sandbox.systems.emitters.actions import Burst

    sizes, began, changes = [], time.monotonic(), 0
    with launched(Document.of("fireworks")) as loop:
        while len(sizes) < 10:
            loop.frame()
            elapsed = time.monotonic() - began
            if loop.playback.world and changes < 2 * elapsed:
                changes += 1
                loop.playback.submit(
                    Set("forces.air.wind[0]", changes % 3), Burst("rocket", changes % 2)
                )
            if elapsed > 60 * (len(sizes) + 1):
                sizes.append(psutil.Process().memory_info().rss / 2**20)
    print(json.dumps(sizes))


def _stopwatch(seconds):
    from sandbox.app.launch import launched
    from sandbox.editor.document import Document

    report = {}
    with launched(Document.of("fireworks")) as loop:
        while loop.playback.world is None:
            loop.frame()
            report.setdefault("window", time.time())
            loop.limit_frame_rate()
        report["playing"] = time.time()
        if seconds:
            report |= _frame_rate(loop, seconds) | {"outside": _outside_opengl(loop)}
    print(json.dumps(report))


def _frame_rate(loop, seconds):
    ends = [time.perf_counter()]
    while ends[-1] - ends[0] < seconds:
        loop.frame()
        ends.append(time.perf_counter())
    frames = sorted(b - a for a, b in pairwise(ends))
    return {
        "fps": len(frames) / (ends[-1] - ends[0]),
        "slow_fps": 1 / frames[len(frames) * 9 // 10],
    }


def _outside_opengl(loop):
    """Mean ms of frames that are 1/60 s apart, with the calls that make the driver work removed."""
    import moderngl

    for owner, name in (
        (moderngl.VertexArray, "render"),
        (moderngl.Framebuffer, "clear"),
        (moderngl.Context, "copy_framebuffer"),
        (type(loop.window), "show"),
    ):
        setattr(owner, name, lambda *_, **__: None)
    update = loop.playback.update
    loop.playback.update = lambda _, budget: update(1 / 60, budget)
    began = time.perf_counter()
    for _ in range(900):
        loop.frame()
    return (time.perf_counter() - began) / 900 * 1000


if __name__ == "__main__":
    _soak() if sys.argv[1] == "soak" else _stopwatch(float(sys.argv[1]))
