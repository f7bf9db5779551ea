"""From a request to a picture in a framebuffer: the scene's passes, and then post-processing."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import moderngl
import numpy as np

from sandbox.appearance.items import Lines, Points
from sandbox.appearance.look import Look
from sandbox.compute.gpu.buffers import GpuBuffers
from sandbox.compute.gpu.device import Device
from sandbox.errors import GpuError
from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import (
    PREMULTIPLIED,
    ResourceOwner,
)
from sandbox.render.passes import Occluders, ScenePasses
from sandbox.render.postprocess import AlphaMode, PostProcessor
from sandbox.render.targets import Targets
from sandbox.world import Instant


class ViewportOptions(NamedTuple):
    """What an editor adds to a picture, or takes from it."""

    guides: Sequence[Lines] = ()
    checkerboard: bool = False
    solo: str | None = None  # The one actor to draw.


Pixel = tuple[int, int, int, int]  # As a viewport.
DepthReader = Callable[[moderngl.Framebuffer, Pixel], float]
_DEFAULT_OPTIONS = ViewportOptions()


def read_depth(target: moderngl.Framebuffer, pixel: Pixel) -> float:
    """From 0 to 1. It waits for the GPU."""
    return float(np.frombuffer(target.read(pixel, 1, -1, dtype="f4"), np.float32)[0])


class Pipeline(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._passes, self._post = self.own(ScenePasses(context)), self.own(PostProcessor(context))
        self._targets: Targets | None = None
        self._looks: list[Look] = []
        self.message = ""  # Why particles cannot be drawn from where they are, if they cannot.

    def draw(
        self,
        request: RenderRequest,
        output: moderngl.Framebuffer,
        options: ViewportOptions = _DEFAULT_OPTIONS,
    ) -> None:
        """Fill the viewport of `output`. A transparent picture has straight alpha."""
        request = request._replace(
            instant=request.instant.only(options.solo),
            transparent=request.transparent or options.checkerboard,
        )
        self._alpha_mode: AlphaMode = (
            "checkered" if options.checkerboard else "straight" if request.transparent else "opaque"
        )
        self._draw_scene(request, options.guides)
        self.present(output)

    def draw_over(
        self, request: RenderRequest, output: moderngl.Framebuffer, depth: moderngl.Texture | None
    ) -> None:
        """Blend with what `output` holds. Whatever left its `depth` there hides what is behind."""
        self._alpha_mode = "over" if request.transparent else "opaque"
        self._draw_scene(request, occluders=(depth, output.viewport) if depth else None)
        self.present(output)

    def present(self, output: moderngl.Framebuffer) -> None:
        """Post-process the last picture into `output`. It is far cheaper than drawing it."""
        assert self._targets
        self.context.blend_func = PREMULTIPLIED
        self._post.tone_map(self._targets, self._settings, output, self._alpha_mode)

    def depth_at(self, across: float, down: float, read: DepthReader = read_depth) -> float:
        """The view depth, m, of the nearest solid at a point of the last picture, from 0 to 1."""
        if self._targets is None or not (0 <= across < 1 and 0 < down <= 1):
            return math.inf
        width, height = self._targets.size
        pixel = (int(across * width), int((1 - down) * height), 1, 1)
        depth = read(self._targets.scene, pixel)
        return self._camera.linear_depth(depth) if depth < 1 else math.inf

    def _draw_scene(
        self,
        request: RenderRequest,
        guides: Sequence[Lines] = (),
        occluders: Occluders | None = None,
    ) -> None:
        self._camera, self._settings = request.camera, request.instant.scene.render

        def draw_from(device: Device | None) -> None:
            self._passes.draw(request, self._targets_for(request), guides, occluders, device)

        device = self._device_for(request.instant)
        if device and not self.message:
            try:
                return device.gl.call(lambda: draw_from(device))
            except GpuError as error:
                self.message = f"Particles are read back to be drawn, which is slow: {error}."
        return draw_from(None)

    def _device_for(self, instant: Instant) -> Device | None:
        """The GPU of this context, if particles are on it. After a failure, other looks retry."""
        points = [i for each in instant.items.values() for i in each if isinstance(i, Points)]
        if (looks := [each.look for each in points]) != self._looks:
            self._looks, self.message = looks, ""
        devices = (each.storage.device for each in points if isinstance(each.storage, GpuBuffers))
        return next((device for device in devices if device.context is self.context), None)

    def _targets_for(self, request: RenderRequest) -> Targets:
        targets, size, quality = self._targets, request.drawn_size, request.quality
        if targets is None or (targets.size, targets.quality) != (size, quality):
            self.discard(targets)
            targets = self._targets = self.own(Targets(self.context, size, quality))
        return targets
