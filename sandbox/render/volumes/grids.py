"""One volume's 3D textures."""

import math
from typing import Any

import moderngl
import numpy as np

from sandbox.appearance.volumes import FLOW, SMOKE, Volume, Voxels
from sandbox.errors import GpuError
from sandbox.render.gl_state import max_grid_size
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.volumes.layered import LayeredTarget, Size, grid_texture
from sandbox.scene.settings import Ground

_BRICK = 4  # cells
_FLOOR_FADE = 2  # cells. Sources lie near the floor, so it fades over no more than this.
_CEILING_FADE = 1.6  # Times the others. Smoke leaves there, and is thickest.
_LEAST_HAZY = 30.0  # K


class Grids(ResourceOwner):
    """They are kept for as long as each picture has a volume of their resolution."""

    def __init__(self, context: moderngl.Context, resolution: Size) -> None:
        super().__init__(context)
        self.resolution = resolution
        # A gas that is longer than any texture is drawn from some of its cells.
        self._stride = -(-max(resolution) // max_grid_size(context))
        size = self._size = _coarser(resolution, self._stride)
        self._layers = {
            number: self.own(grid_texture(context, size, 4, "f4")) for number in (SMOKE, FLOW)
        }
        self._cells = self.own(LayeredTarget(context, size, 4, 4))
        self.bricks = self.own(LayeredTarget(context, _coarser(size, _BRICK), 4))
        self._light: LayeredTarget | None = None
        self._voxels: Voxels | None = None
        self._converted_with: dict[str, Any] = {}

    def update(self, volume: Volume, ground: Ground | None, convert: moderngl.VertexArray) -> None:
        """Only what has changed is uploaded, and converted by `gas_cells.frag`."""
        self.volume, self.cell = volume, volume.cell_size
        if volume.voxels is not self._voxels:
            for number, texture in self._layers.items():
                self._upload(volume.voxels, number, texture)
            self._voxels, self._converted_with = volume.voxels, {}
        values = {"resolution": self._size, "cell": self.cell, "density": volume.look.density}
        values |= self._fades(ground)
        if values != self._converted_with:
            self._layers[SMOKE].use(UNITS["smoke_grid"])
            self._layers[FLOW].use(UNITS["flow_grid"])
            self._cells.fill(convert, **values)
            self._converted_with = values

    def light(self, most_cells: int) -> LayeredTarget:
        """For `gas_light.frag`. It is coarser than the gas if that has more cells than this."""
        factor = 1
        while math.prod(size := _coarser(self._size, factor)) > most_cells:
            factor += 1
        if self._light is None or self._light.size != size:
            self.discard(self._light)
            self._light = self.own(LayeredTarget(self.context, size, 4))
        return self._light

    def bind(self) -> None:
        self._layers[SMOKE].use(UNITS["smoke_grid"])
        self._cells.textures[0].use(UNITS["gas_grid"])
        self._cells.textures[1].use(UNITS["flow_grid"])
        self.bricks.textures[0].use(UNITS["brick_grid"])
        if self._light:
            self._light.textures[0].use(UNITS["light_grid"])

    def uniforms(self, lag: float) -> dict[str, Any]:
        """Of the box and its look, for all the passes."""
        (low, high), look = self.volume.bounds, self.volume.look
        glowing = 0.6 * look.flame_threshold  # Detail makes some places hotter than their cells.
        return {
            "box_low": tuple(low),
            "box_size": tuple(high - low),
            "resolution": self._size,
            "cell": self.cell,
            "lag": lag,
            "detail": look.detail,
            "flame_threshold": look.flame_threshold,
            "flame_intensity": look.flame_intensity,
            "flame_depth": look.flame_density * self.cell,
            "light": look.light,
            "haze": look.haze,
            "least_heat": min(glowing, _LEAST_HAZY) if look.haze else glowing,
        }

    def _upload(self, voxels: Voxels, number: int, texture: moderngl.Texture3D) -> None:
        if (gpu := voxels.gpu) and gpu.context is self.context and self._stride == 1:
            try:
                layer = voxels.layer_on_gpu(number)
                # ModernGL reads a buffer only from its start.
                return texture.write((gpu.copy(layer) if layer.offset else layer).allocation.buffer)
            except GpuError:
                pass  # With no room on the card, they can still be read back.
        kept = voxels.layer(number)[:: self._stride, :: self._stride, :: self._stride]
        return texture.write(np.ascontiguousarray(kept, np.float32))

    def _fades(self, ground: Ground | None) -> dict[str, Any]:
        cells = np.array(self.resolution)
        high = self.volume.look.edge_fade * (cells > 1)
        low = high.copy()
        high[1] *= _CEILING_FADE
        is_grounded = ground and self.volume.bounds[0, 1] < ground.height + self.cell
        low[1] = 0 if is_grounded else min(low[1], _FLOOR_FADE / cells[1])
        return {"low_fade": tuple(low), "high_fade": tuple(high)}


def _coarser(size: Size, factor: int) -> Size:
    x, y, z = (-(-side // factor) for side in size)
    return x, y, z
