"""Drawing the hills and the skyline around a scene."""

from typing import Any

import moderngl
import numpy as np

from sandbox.maths import colors
from sandbox.render.gpu import ResourceOwner, assign, upload
from sandbox.render.surfaces import window_uniforms
from sandbox.render.surrounding_meshes import hills_mesh, skyline_mesh
from sandbox.scene.settings import Ground
from sandbox.scene.surroundings import Hills, Skyline


class SurroundingsRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._rings: dict[type, _Ring] = {}

    def draw(self, ground: Ground) -> None:
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        for settings in (ground.skyline, ground.hills):
            if settings:
                if type(settings) not in self._rings:
                    ring = _Ring(self.context, has_windows=isinstance(settings, Skyline))
                    self._rings[type(settings)] = self.own(ring)
                self._rings[type(settings)].draw(settings)


class _Ring(ResourceOwner):
    """Keeps its mesh until its shape changes."""

    def __init__(self, context: moderngl.Context, has_windows: bool) -> None:
        super().__init__(context)
        program = self.program("surroundings.vert", "surroundings.frag", *["WINDOWS"] * has_windows)
        self._vertices, self._indices = (self.own(context.buffer(reserve=48)) for _ in range(2))
        content: list[Any] = [(self._vertices, "3f 3f 3f 3f", "position", "normal", "look", "glow")]
        if not has_windows:
            content = [(self._vertices, "3f 3f 3f 12x", "position", "normal", "look")]
        self._array = self.own(context.vertex_array(program, content, self._indices))
        self._shape: tuple[float, ...] = ()

    def draw(self, settings: Hills | Skyline) -> None:
        if (shape := (settings.distance, settings.height, settings.seed)) != self._shape:
            vertices, triangles = (
                skyline_mesh(settings) if isinstance(settings, Skyline) else hills_mesh(settings)
            )
            upload(self._vertices, vertices)
            upload(self._indices, triangles, np.uint32)
            self._shape, self._corners = shape, triangles.size
        assign(self._array.program, albedo=colors.linear(settings.color), extent=settings.distance)
        if isinstance(settings, Skyline):
            windows = settings.windows
            assign(self._array.program, lamps=windows.intensity, **window_uniforms(windows))
        self._array.render(vertices=self._corners)
