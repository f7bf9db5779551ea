"""Pictures as arrays, with no window."""

from dataclasses import replace
from functools import cache

import moderngl
import numpy as np

from sandbox import limits
from sandbox.appearance.items import Points, RenderItem, Surface
from sandbox.appearance.volumes import HostVoxels, Volume
from sandbox.compute.arrays import Array
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.context import background_gl
from sandbox.errors import MachineError
from sandbox.render import quality
from sandbox.render.camera import AnyCamera, matrices_of
from sandbox.render.frame import RenderRequest
from sandbox.render.gl_state import max_texture_size
from sandbox.render.gpu import ResourceOwner
from sandbox.render.pipeline import Pipeline
from sandbox.scene.view import View
from sandbox.world import Instant, World, instant_of


class OffscreenRenderer(ResourceOwner):
    """Renders pictures of one size. Given a pipeline, it compiles no shaders of its own."""

    def __init__(
        self, context: moderngl.Context, size: tuple[int, int], pipeline: Pipeline | None = None
    ) -> None:
        super().__init__(context)
        self.size = limits.picture_size(size)
        if max(self.size) > (longest := max_texture_size(context)):
            raise MachineError(f"This graphics driver draws sides of at most {longest} pixels.")
        self._pipeline = pipeline or self.own(Pipeline(context))
        self._output = self.own(context.framebuffer([self.own(context.renderbuffer(self.size))]))
        # ModernGL binds the last framebuffer again after each read, even one that is gone.
        self._output.use()

    def render(
        self,
        instant: Instant,
        view: View | AnyCamera | None = None,
        transparent: bool = False,
    ) -> Array:
        """(height, width, 4) bytes of sRGB with straight alpha, top row first."""
        scene, (width, height) = instant.scene, self.size
        matrices = matrices_of(scene.camera if view is None else view, self.size, instant.time)
        level = quality.fixed(scene.render.quality)
        if transparent:  # Upscaling straight alpha would darken its edges.
            level = level._replace(scale=1.0)
        request = RenderRequest(instant, matrices, self.size, level, transparent)
        self._pipeline.draw(request, self._output)
        pixels = np.frombuffer(self._output.read(components=4), np.uint8)
        return pixels.reshape(height, width, 4)[::-1]


def render_image(
    world: World,
    size: tuple[int, int] = (1280, 720),
    *,
    camera: AnyCamera | None = None,
    transparent: bool = False,
) -> Array:
    """A picture of a world: (height, width, 4) bytes of sRGB and straight alpha, top row first.

    `camera` is as for `Renderer.draw`. A `transparent` picture has no sky, ground or fog.
    """
    instant, size = instant_of(world), limits.picture_size(size)
    return render_thread().render(instant, size, camera, transparent)


class _RenderThread:
    """Draws in the context that worlds with no window step in, so it can read their buffers."""

    def __init__(self) -> None:
        self._gl = gl = background_gl()
        self._pipeline = gl.call(lambda: Pipeline(gl.context))
        self._offscreen: OffscreenRenderer | None = None

    def render(
        self,
        instant: Instant,
        size: tuple[int, int],
        camera: View | AnyCamera | None,
        transparent: bool,
    ) -> Array:
        items = {name: list(map(self._reachable, each)) for name, each in instant.items.items()}
        instant = instant._replace(items=items)
        return self._gl.call(
            lambda: self._offscreen_for(size).render(instant, camera, transparent).copy()
        )

    def _reachable(self, item: RenderItem) -> RenderItem:
        """A host's context can be read only from its own thread, which is the caller's."""
        if isinstance(item, Points) and isinstance(item.storage, GpuBuffers):
            return item if item.storage.device.gl is self._gl else item.on_host()
        if isinstance(item, Surface) and (vertices := item.gpu_vertices):
            return item if vertices.gpu.gl is self._gl else replace(item, vertices=vertices())
        if isinstance(item, Volume) and (gpu := item.voxels.gpu) and gpu.gl is not self._gl:
            return replace(item, voxels=HostVoxels.of(item.voxels))
        return item

    def _offscreen_for(self, size: tuple[int, int]) -> OffscreenRenderer:
        old = self._offscreen
        if old and old.size == size:
            return old
        self._offscreen = OffscreenRenderer(self._pipeline.context, size, self._pipeline)
        if old:
            old.release()
        return self._offscreen


render_thread = cache(_RenderThread)
