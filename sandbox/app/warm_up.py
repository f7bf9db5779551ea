"""Using each material once, unseen, so that the player's first use of it holds up no frame.

A first use loads kernels, imports libraries and links shaders, which can take seconds. So:

1. Another process goes through the materials. That fills the caches of kernels and of the driver.
2. A thread follows it, and so loads the kernels and the libraries into this process.
3. The window draws the thread's pictures, small and one in a frame, with shaders from the cache.

Run as a module, this is that process. It writes a byte after each picture.
"""

import gc
import math
import pickle
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from importlib import import_module

import moderngl

from sandbox.app.required_kernels import kernels_for
from sandbox.compute import kernel_cache, numba_internals
from sandbox.compute.garbage import gc_paused
from sandbox.compute.gpu.context import background_gl
from sandbox.compute.processes import pipes_to_parent, start_module
from sandbox.editor import catalogue
from sandbox.errors import MachineError, SandboxError
from sandbox.maths.vec import Vec
from sandbox.playground.brush import Brush
from sandbox.playground.library import bundled_materials
from sandbox.playground.samples import first_edits, middle_of
from sandbox.render.camera import matrices_of
from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import ResourceOwner
from sandbox.render.pipeline import Pipeline
from sandbox.render.quality import LEVELS, Quality
from sandbox.scene.loading import load
from sandbox.world import Instant, World, instant_of

_SIZE = (350, 230)  # pixels. Mesa builds other shaders for sides that are powers of two.
_SPACING = 0.5  # m along a spiral, which keeps the samples apart and in view
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class WarmUp:
    def __init__(self, context: moderngl.Context, quality: Quality) -> None:
        self._canvas, self.is_done = _Canvas(context), False
        self._picture: Instant | None = None  # The thread waits until this has been drawn.
        self._may_go_on, self._is_closing = threading.Event(), False
        self._process = start_module(__name__)
        self._thread = threading.Thread(target=self._follow, args=(quality,), daemon=True)
        self._thread.start()

    def draw_next(self, pipeline: Pipeline, quality: Quality) -> None:
        """If one is ready. The pipeline then no longer holds the window's picture."""
        if picture := self._picture:
            self._canvas.draw(picture, pipeline, quality)
            self._picture = None
            self._may_go_on.set()

    def close(self) -> None:
        self._is_closing = True
        self._process.kill()
        self._may_go_on.set()
        self._thread.join()

    def _follow(self, quality: Quality) -> None:
        process = self._process
        assert process.stdin
        assert process.stdout
        # If the process has failed, this one must not compile in its place.
        with suppress(OSError, SandboxError), process, closing(_pictures()) as pictures:
            process.stdin.write(pickle.dumps(quality))
            process.stdin.flush()
            _import_scipy()
            while process.stdout.read(1) and not self._is_closing:
                self._may_go_on.clear()
                self._picture = next(pictures, None)
                if not self._is_closing and self._picture:
                    self._may_go_on.wait()
        self.is_done = True


class _Canvas(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._output = self.own(context.framebuffer([self.own(context.renderbuffer(_SIZE))]))

    def draw(self, picture: Instant, pipeline: Pipeline, quality: Quality) -> None:
        camera = matrices_of(picture.scene.camera, _SIZE)
        pipeline.draw(RenderRequest(picture, camera, _SIZE, quality), self._output)


def _import_scipy() -> None:
    """Loading a kernel hides part of SciPy for a moment, so none may be loaded meanwhile."""
    with numba_internals.caching_in(kernel_cache.root()), gc_paused():
        import_module("scipy.linalg.cython_blas")
        gc.freeze()  # Scanning all that it has made would take several frames.


def _pictures() -> Generator[Instant, None, None]:
    """Of the first scene, and of each material in it: alone, and among those before it.

    What is in a picture together, such as sparks and a liquid, decides its shaders.
    """
    host = load(catalogue.listings()[0].name)
    world = World(host, threads=1)
    own = (picture := _stepped(world)).items.keys()
    yield picture
    for number, (name, material) in enumerate(bundled_materials().items()):
        before, brush = picture.items.keys() - own, Brush(name, material, host)
        radius, angle = _SPACING * brush.scale * math.sqrt(number), number * _GOLDEN_ANGLE
        point = middle_of(host) + Vec(math.cos(angle), 0, math.sin(angle)) * radius
        for edit in first_edits(brush, world, point):
            world.apply(edit)
        for emitter in world.emitters.keys() - before:
            world.burst(emitter, 1, point + Vec(0, brush.radius, 0))
        picture = _stepped(world)
        yield picture._replace(items={n: i for n, i in picture.items.items() if n not in before})
        yield picture


def _stepped(world: World) -> Instant:
    for kernel in kernels_for(world.scene):
        kernel.load()
    world.step()
    instant = instant_of(world)
    return instant._replace(items=dict(instant.items))


def _serve() -> None:
    requests, answers = pipes_to_parent()
    level, draw = LEVELS.index(pickle.load(requests)), _own_drawing()
    likely = LEVELS[level : level + 2]  # Slow frames may lower the quality meanwhile.
    for picture in _pictures():
        for quality in likely:
            draw(picture, quality)
        answers.write(b".")
    for quality in LEVELS:  # The last picture has every material.
        draw(picture, quality)


def _own_drawing() -> Callable[[Instant, Quality], None]:
    """With no context to be had, it draws nothing, and the process still compiles kernels."""
    try:
        gl = background_gl()
    except MachineError:
        return lambda *_: None
    canvas, pipeline = gl.call(lambda: (_Canvas(gl.context), Pipeline(gl.context)))
    return lambda picture, quality: gl.call(lambda: canvas.draw(picture, pipeline, quality))


if __name__ == "__main__":
    _serve()
