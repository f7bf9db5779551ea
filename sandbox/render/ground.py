"""The ground: an endless plane, which may be glossy, rippled, and a mirror."""

import math
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from sandbox.maths import colors
from sandbox.render.frame import RenderRequest
from sandbox.render.gpu import UNITS, ResourceOwner, assign
from sandbox.scene.settings import Ground
from sandbox.schema.materials import Pbr

_POLISHED = 0.05  # The roughness of one that mirrors, or is metal, and names none.
_STEEPEST = 0.08  # The root mean square slope where `ripples` is 1.
_RIPPLE_TEXELS, _RIPPLES_ACROSS = 128, 12  # In one repeat of their pattern.
_TRAINS = ((1.0, 0.3), (0.53, 2.2), (2.1, 4.4))  # A factor on the wavelength, and a heading, rad.
_PACE = 0.3  # Of the speed of waves on deep water. A pattern that keeps its shape looks faster.


class GroundRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._planes: dict[tuple[str, ...], moderngl.VertexArray] = {}

    def draw(self, request: RenderRequest, shadows: tuple[str, ...], mirrors: bool) -> None:
        """`shadows` are defines for `lighting.glsl`. If it `mirrors`, the reflection is bound."""
        scene = request.instant.scene
        if not (ground := scene.ground):
            return
        taps = request.quality.reflection_taps
        trains = len(_TRAINS) if taps > 1 else 2
        # A software renderer pays for a branch that is not taken, so each feature is a variant.
        features = {
            "PATTERNED": ground.grid or ground.mottle,
            "PBR": ground.roughness is not None or ground.metal or mirrors,
            f"RIPPLES {trains}": ground.ripples,
            f"REFLECTION {taps}": mirrors,
            "MOST_LIGHTS 2": mirrors and taps == 1,
            "SUNNY": mirrors and scene.sun,
        }
        defines = (*shadows, *(name for name, is_used in features.items() if is_used))
        if defines not in self._planes:
            program = self.program("ground.vert", "ground.frag", *defines)
            self._planes[defines] = self.bufferless(program)
        plane = self._planes[defines]
        assign(
            plane.program,
            albedo=colors.linear(ground.color),
            grid=ground.grid,
            mottle=ground.mottle,
            pbr=Pbr(_POLISHED if ground.roughness is None else ground.roughness, ground.metal),
            reflection=ground.reflection,
        )
        if ground.ripples:
            self._ripple_map.filter = request.quality.mipmap_filter
            self._ripple_map.use(UNITS["ripple_map"])
            assign(plane.program, **_ripples_at(ground, request.instant.time, trains))
        # It is culled from below, so that it never hides the scene.
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        plane.render(moderngl.TRIANGLE_FAN, vertices=6)

    @cached_property
    def _ripple_map(self) -> moderngl.Texture:
        """The slopes of random waves in a band of wavelengths, with a deviation of 32 of 255."""
        side = _RIPPLE_TEXELS
        down, across = np.fft.fftfreq(side)[:, None] * side, np.fft.rfftfreq(side) * side
        frequency = np.maximum(np.hypot(down, across), 1e-3)
        heights = np.fft.rfft2(np.random.default_rng(0).normal(size=(side, side)))
        heights *= np.exp(-2 * np.log(frequency / _RIPPLES_ACROSS) ** 2) / frequency**2
        slopes = np.dstack([np.fft.irfft2(1j * heights * each) for each in (across, down)])
        texels = np.round(127.5 + 32 * slopes / slopes.std()).clip(0, 255).astype(np.uint8)
        texture = self.own(self.context.texture((side, side), 2, texels))
        texture.build_mipmaps()
        return texture


def _ripples_at(ground: Ground, time: float, trains: int) -> dict[str, Any]:
    """Uniforms of `ripples.glsl`. They follow from the time alone, so they rewind."""
    turns, drifts = [], []
    for factor, heading in _TRAINS[:trains]:
        wavelength = factor * ground.ripple_size
        repeat, speed = _RIPPLES_ACROSS * wavelength, math.sqrt(9.81 * wavelength / math.tau)
        cosine, sine = math.cos(heading) / repeat, math.sin(heading) / repeat
        turns.append((cosine, -sine, sine, cosine))
        drifts.append((-_PACE * speed * time / repeat % 1, 0.0))
    slope = _STEEPEST * ground.ripples
    return {"ripple_slope": slope, "ripple_turns": turns, "ripple_drifts": drifts}
