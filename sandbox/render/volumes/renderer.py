"""The passes that light volumes, march rays through them, and lay them over the picture."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import moderngl
import numpy as np

from sandbox.appearance.volumes import Volume
from sandbox.compute.arrays import Array
from sandbox.maths.vec import Vec, unit
from sandbox.render.frame import MAX_FLAMES, FrameBlock, RenderRequest, sun_direction
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.render.targets import Targets
from sandbox.render.volumes import detail
from sandbox.render.volumes.flame_lights import PER_VOLUME, FlameLights
from sandbox.render.volumes.grids import Grids

_STAND_IN_SUN = unit(Vec(0.4, 0.8, 0.45))  # A scene with no lights still shows the shape of smoke.
_SHORTEST_STEP = 0.5  # cells
_SHADOW_SIDE_STEP, _LONGEST_SHADOW_SIDE = 64, 1024  # texels
_MARGIN = 4  # Rays around a box's outline, which the upsampling reads.


class VolumeRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._convert = self.layer_pass("gas_cells.frag")
        self._summarise = self.layer_pass("gas_bricks.frag")
        self._light = self.layer_pass("gas_light.frag")
        self._screen_passes: dict[tuple[str, ...], moderngl.VertexArray] = {}
        self._flame_lights = self.own(FlameLights(context))
        self._noise = self.own(context.texture3d((detail.SIDE,) * 3, 4, detail.tiling_curl_noise()))
        self._grids: list[Grids] = []

    def prepare(self, volumes: Sequence[Volume], request: RenderRequest, targets: Targets) -> None:
        self.aim(request, targets)
        unused, self._grids = self._grids, []
        self.context.enable_only(moderngl.NOTHING)
        self._noise.use(UNITS["detail_grid"])
        for volume in volumes:
            resolution = volume.voxels.resolution
            if grids := next((each for each in unused if each.resolution == resolution), None):
                unused.remove(grids)
            self._grids.append(grids or self.own(Grids(self.context, resolution)))
            self._grids[-1].update(volume, request.instant.scene.ground, self._convert)
        for grids in unused:
            self.discard(grids)

    def aim(self, request: RenderRequest, targets: Targets) -> None:
        """Draw what was prepared from another camera, and into other targets."""
        self._request, self._targets = request, targets

    @property
    def flame_count(self) -> int:
        return PER_VOLUME * len(self._light_givers())

    def light(self, frame: FrameBlock) -> None:
        """Once the frame's block is written. It adds the flames to it."""
        quality, givers = self._request.quality, self._light_givers()
        self.context.enable_only(moderngl.NOTHING)
        for grids in self._grids:
            uniforms = self._use(grids)
            grids.bricks.fill(self._summarise, **uniforms)
            if grids in givers:
                first = PER_VOLUME * givers.index(grids)
                frame.copy_flames(self._flame_lights.find(uniforms), first)
        for grids in self._grids:
            target = grids.light(quality.gas_light_cells)
            target.fill(self._light, sun_steps=quality.ray_steps // 16 + 6, **self._use(grids))

    def shadow_side(self) -> int:
        """The texels that a shadow map needs for their finest features."""
        needed = 1.5 * np.linalg.norm(np.ptp(self.bounds(), axis=0)) / self._finest_step()
        return min(math.ceil(needed / _SHADOW_SIDE_STEP) * _SHADOW_SIDE_STEP, _LONGEST_SHADOW_SIDE)

    def draw_shadow(self) -> None:
        """Into the map that is in use."""
        triangle = self._screen_pass("gas_shadow.frag")
        for grids in self._grids:
            assign(triangle.program, **self._use(grids), step_length=self._step_length(grids, 1.0))
            triangle.render()

    def draw(self, has_liquid: bool) -> None:
        """Over all that is opaque. It writes no depth, and binds the veil for what comes later."""
        targets, request = self._targets, self._request
        self._march()
        has_haze = not request.transparent and any(each.volume.look.haze for each in self._grids)
        if has_haze:
            self.context.copy_framebuffer(targets.coverage[1], targets.without_depth)
            targets.coverage[0].use(UNITS["coverage_map"])
        self.context.enable_only(moderngl.NOTHING if has_haze else moderngl.BLEND)
        self._compose(targets.without_depth, *("HAZE",) * has_haze, *("WET",) * has_liquid)

    def uncover_flames(self) -> None:
        """Take their light out of a transparent picture's coverage, so that it counts as added."""
        self.context.enable_only(moderngl.BLEND)
        self._compose(self._targets.coverage[1], "UNLIT")

    def _march(self) -> None:
        request, target = self._request, self._targets.gas.target
        quality, camera = request.quality, request.camera
        triangle = self._screen_pass("gas_march.frag", *("FINE",) * quality.fine_gas)
        assign(triangle.program, **detail.phases_at(request.instant.time), **self._rays())
        assign(triangle.program, is_transparent=request.transparent)
        clear = self._screen_pass("gas_clear.frag")
        assign(clear.program, **self._rays())
        self._noise.use(UNITS["detail_grid"])
        self._targets.depth.use(UNITS["solid_depth"])
        target.use()
        self.context.enable_only(moderngl.NOTHING)
        clear.render()
        self.context.enable_only(moderngl.BLEND)
        for grids in sorted(self._grids, key=lambda g: -g.volume.bounds.mean(0) @ camera.axes[2]):
            assign(triangle.program, **self._use(grids), step_length=self._step_length(grids))
            self._cover(grids.volume.bounds, triangle, target)

    def _compose(self, target: moderngl.Framebuffer, *defines: str) -> None:
        triangle = self._screen_pass("gas_compose.frag", "SMOKY", *defines)
        assign(triangle.program, **self._rays())
        self._targets.gas.bind()
        self._targets.depth.use(UNITS["solid_depth"])
        target.use()
        self._cover(self.bounds(), triangle, target)

    def _rays(self) -> dict[str, Any]:
        """Uniforms of the passes that include `gas_rays.glsl`."""
        camera = self._request.camera
        return {
            "coarseness": self._request.quality.ray_spacing,
            "furthest": ((self.bounds() - camera.eye) * camera.axes[2]).max(axis=0).sum(),
            "tolerance": 2 * self._finest_step(),
        }

    def _cover(
        self, bounds: Array, triangle: moderngl.VertexArray, target: moderngl.Framebuffer
    ) -> None:
        """Run a screen pass only where a box may be seen."""
        clip = np.array([(*c, 1) for c in product(*bounds.T)]) @ self._request.camera.matrix.T
        if (clip[:, 3] > 0).all():
            corners, size = (clip[:, :2] / clip[:, 3:] + 1) / 2, np.array(target.size)
            low = (corners.min(axis=0) * size - _MARGIN).clip(0, size).astype(int)
            high = (corners.max(axis=0) * size + _MARGIN).clip(0, size).astype(int)
            target.scissor = (*low.tolist(), *(high - low).tolist())
        triangle.render()
        target.scissor = None  # type: ignore[assignment]

    def _use(self, grids: Grids) -> dict[str, Any]:
        """Bind its textures, and give its uniforms."""
        scene, when = self._request.instant[:2]
        grids.bind()
        is_unlit = not (scene.sun or scene.sky)
        return grids.uniforms(when.lag) | {
            "toward_sun": tuple(_STAND_IN_SUN if is_unlit else sun_direction(scene))
        }

    def _step_length(self, grids: Grids, shortest: float = _SHORTEST_STEP) -> float:
        """In cells."""
        longest = float(np.ptp(grids.volume.bounds, axis=0).max()) / grids.cell
        return max(longest / self._request.quality.ray_steps, shortest)

    def _finest_step(self) -> float:
        """In metres, and no less than a cell."""
        return min(self._step_length(each, 1.0) * each.cell for each in self._grids)

    def _light_givers(self) -> list[Grids]:
        return [each for each in self._grids if each.volume.look.light][: MAX_FLAMES // PER_VOLUME]

    def bounds(self) -> Array:
        """(2, 3), around them all."""
        corners = np.concatenate([each.volume.bounds for each in self._grids])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def _screen_pass(self, *shader: str) -> moderngl.VertexArray:
        if shader not in self._screen_passes:
            self._screen_passes[shader] = self.screen_pass(*shader)
        return self._screen_passes[shader]
