"""The sun's shadows: a depth map of what is opaque, and a sum of what is translucent."""

from collections.abc import Sequence

import moderngl

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.device import Device
from sandbox.render import shadow_frustum
from sandbox.render.frame import FrameBlock, RenderRequest, sun_direction
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.particle_shadows import Caster
from sandbox.render.particles import ParticleRenderer
from sandbox.render.resident import shadow_frustum as resident_frustum
from sandbox.render.resident.records import GpuRecords
from sandbox.render.smoke_shadow import SmokeShadow
from sandbox.render.solids import SolidRenderer
from sandbox.render.targets import Targets
from sandbox.render.volumes.renderer import VolumeRenderer

_OPAQUE_FIELDS = {"shadow_projection": "shadow_projection", "shadow_texel": "shadow_texel"}
_TRANSLUCENT_FIELDS = {"shadow_projection": "smoke_projection"}


class SunShadows(ResourceOwner):
    def __init__(
        self, frame: FrameBlock, solids: SolidRenderer, particles: ParticleRenderer
    ) -> None:
        super().__init__(frame.context)
        self._frame, self._solids, self._particles = frame, solids, particles
        self._smoke: SmokeShadow | None = None
        self._has_opaque = self._has_translucent = False

    @property
    def defines(self) -> tuple[str, ...]:
        """The cheapest variant of `lighting.glsl` that shows those last drawn."""
        if self._has_translucent or (self._has_opaque and self._particles.has_liquid):
            return ("SHADOWS",)
        return ("SHADOWS", "DRY") if self._has_opaque else ()

    def draw_opaque(self, request: RenderRequest, targets: Targets, device: Device | None) -> None:
        """Once the frame's block is written. It binds the map, and that of liquids."""
        self._request, self._device = request, device
        solids, particles = self._solids, self._particles
        targets.shadow_map.use(UNITS["shadow_map"])
        self._has_opaque = bool(
            request.instant.scene.sun and (solids.has_surfaces or particles.casters)
        )
        if not self._has_opaque:
            return
        self._fit(solids.bounds(), particles.casters, request.quality.shadow_size, _OPAQUE_FIELDS)
        targets.shadow.use()
        targets.shadow.clear()
        self.context.enable_only(moderngl.DEPTH_TEST)
        solids.draw_surfaces(shadow_pass=True)
        particles.draw_solid_shadows()
        particles.draw_liquid_shadows()

    def draw_translucent(self, volumes: VolumeRenderer | None) -> None:
        """After `draw_opaque`. It binds the map."""
        request, particles = self._request, self._particles.shadows
        self._has_translucent = bool(
            request.instant.scene.sun and (volumes or particles.translucent)
        )
        if not self._has_translucent:
            return
        side = max(
            volumes.shadow_side() if volumes else 0,
            request.quality.particle_shadow_size if particles.translucent else 0,
        )
        if self._smoke is None or self._smoke.side != side:
            self.discard(self._smoke)
            self._smoke = self.own(SmokeShadow(self.context, side))
        bounds = volumes.bounds() if volumes else None
        self._fit(bounds, particles.translucent, side, _TRANSLUCENT_FIELDS)
        self._frame.update({"has_smoke_shadow": True})
        with self._smoke.summing():
            if volumes:
                volumes.draw_shadow()
            particles.draw_translucent(side)

    def _fit(
        self, bounds: Array | None, casters: Sequence[Caster], side: int, fields: dict[str, str]
    ) -> None:
        """Put a frustum around `bounds` and some particles into `fields` of the frame's block."""
        sun, resident = sun_direction(self._request.instant.scene), []
        for records, reach in casters:
            if isinstance(records, GpuRecords):
                resident.append((records, reach))
            else:
                bounds = shadow_frustum.with_records(bounds, records, reach)
        if resident:
            assert self._device
            fit = resident_frustum.fitted(self._device, sun, bounds, resident, side)
            self._frame.copy_from(fit, fields)
        elif bounds is not None:
            values = shadow_frustum.fitted(sun, bounds, side)
            self._frame.update({name: values[source] for source, name in fields.items()})
