"""Drawing layers of particles that the CPU packs, sorts and uploads. It needs only OpenGL 3.3."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import moderngl
import numpy as np

from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec
from sandbox.render import records, self_shadow
from sandbox.render.frame import RenderRequest, sun_direction
from sandbox.render.gpu import ResourceOwner, Shader, assign
from sandbox.render.layers import Batch, Layer
from sandbox.render.stream import RecordStream
from sandbox.render.styles import Styles

_MAX_SLICES = 24


class StreamDrawer(ResourceOwner):
    def __init__(self, context: moderngl.Context, styles: Styles, usual: Iterable[Shader]) -> None:
        """The `usual` shaders are compiled at once, so that no frame waits for them."""
        super().__init__(context)
        self._stream, self._styles = self.own(RecordStream(context)), styles
        self._programs: dict[Shader, moderngl.Program] = {}
        for shader in usual:
            self._program_of(shader)

    def prepare(self, request: RenderRequest) -> None:
        self._request = request

    def draw(self, layer: Layer) -> None:
        """In no particular order."""
        self._draw(layer, self._gather(layer))

    def draw_sorted(self, layers: Sequence[Layer], purpose: str, forward: Vec) -> None:
        """Far to near along `forward`, and at one depth the oldest first.

        The order is exact while there are few switches between layers. Past that it is exact
        between slices of depth.
        """
        rows = [
            records.far_to_near(self._gather(layer), forward, f"{purpose} {number}")
            for number, layer in enumerate(layers)
        ]
        if len(layers) < 2:
            for layer, own in zip(layers, rows, strict=True):
                self._draw(layer, own)
            return
        depths = [own[:, :3] @ np.array(forward, np.float32) for own in rows]
        layer_of = np.repeat(np.arange(len(layers)), list(map(len, depths)))
        layer_of = layer_of[np.argsort(-np.concatenate(depths), kind="stable")]
        switches = np.flatnonzero(np.diff(layer_of)) + 1
        cuts = switches[:: -(-len(switches) // _MAX_SLICES)]
        done = np.zeros(len(layers), int)
        for begin, end in pairwise([0, *cuts, len(layer_of)]):
            counts = np.bincount(layer_of[begin:end], minlength=len(layers))
            for layer, own, first, count in zip(layers, rows, done, counts, strict=True):
                if count:
                    self._draw(layer, own[first : first + count])
            done += counts

    def batch(self, layer: Layer, purpose: str) -> Batch[Array]:
        """The next call with the same `purpose` reuses the memory."""
        rows = self._gather(layer, purpose)

        def draw(shader: Shader, **uniforms: Any) -> None:
            self._draw(layer._replace(shader=shader, uniforms=uniforms), rows)

        return Batch(rows, draw)

    def _gather(self, layer: Layer, purpose: str = "records") -> Array:
        """The next call with the same `purpose` reuses the memory."""
        scene, when, _, scheduler, *_ = self._request.instant
        rows = records.gather(layer.items, when, scheduler, layer.texels, purpose)
        if layer.is_shaded:
            self_shadow.shade(rows, self._styles.shade, sun_direction(scene))
        return rows

    def _draw(self, layer: Layer, rows: Array) -> None:
        program = self._program_of(layer.shader)
        layer.use_target()
        assign(program, **layer.uniforms)
        self._stream.draw(program, rows, layer.topology)

    def _program_of(self, shader: Shader) -> moderngl.Program:
        if shader not in self._programs:
            self._programs[shader] = self.program(shader.vertex, shader.fragment, *shader.defines)
        return self._programs[shader]
