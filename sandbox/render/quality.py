"""How much work goes into a picture. None of this touches the simulation."""

import statistics
from typing import NamedTuple

import moderngl


class Quality(NamedTuple):
    scale: float  # Of the resolution.
    samples: int  # For the edges of solids; 0 is none.
    bloom_skip: int  # Fine levels of bloom that are left out.
    shadow_size: int
    strand_segments: int
    smooth_splats: bool = False  # Share a tiny particle among four pixels, at four times the cost.
    ray_spacing: int = 2  # Pixels between the rays through a gas.
    ray_steps: int = 36  # At most, along the longest side of its box.
    fine_gas: bool = False  # Cubic filtering, and finer detail that shades itself.
    gas_light_cells: int = 32**3  # At most, in the grid of the light that reaches it.
    particle_shadow_size: int = 128  # Of the map of translucent particles.
    strand_shadow_segments: int = 0  # With 0, strands cast no shadow.
    reflection_scale: float = 0.4  # Of the picture's resolution.
    # With 1, a reflection is blurred evenly, and its ground has simpler ripples and fewer lamps.
    reflection_taps: int = 1
    occlusion_spacing: int = 3  # Pixels between the places where it is found.
    occlusion_samples: int = 4

    @property
    def mipmap_filter(self) -> tuple[int, int]:
        """For the ground's maps. Blending two levels takes a software renderer twice as long."""
        is_fine = self.scale == 1
        shrunk = moderngl.LINEAR_MIPMAP_LINEAR if is_fine else moderngl.LINEAR_MIPMAP_NEAREST
        return shrunk, moderngl.LINEAR


LEVELS = (
    Quality(
        1.0,
        4,
        0,
        2048,
        4,
        smooth_splats=True,
        ray_spacing=1,
        ray_steps=256,
        fine_gas=True,
        gas_light_cells=128**3,
        particle_shadow_size=768,
        strand_shadow_segments=4,
        reflection_scale=1.0,
        reflection_taps=10,
        occlusion_spacing=1,
        occlusion_samples=12,
    ),
    Quality(
        1.0,
        0,
        0,
        2048,
        3,
        ray_steps=192,
        fine_gas=True,
        gas_light_cells=96**3,
        particle_shadow_size=512,
        strand_shadow_segments=3,
        reflection_scale=0.5,
        reflection_taps=6,
        occlusion_spacing=2,
        occlusion_samples=8,
    ),
    Quality(
        0.8,
        0,
        1,
        1024,
        3,
        ray_steps=96,
        gas_light_cells=64**3,
        particle_shadow_size=256,
        strand_shadow_segments=1,
        reflection_scale=0.5,
        reflection_taps=4,
        occlusion_spacing=2,
    ),
    Quality(0.65, 0, 1, 1024, 2, ray_steps=48),
    Quality(0.5, 0, 1, 1024, 2),
)
HIGH, LOW = LEVELS[0], LEVELS[-1]


def fixed(setting: str) -> Quality:
    """The quality where there is no frame rate to hold."""
    return LOW if setting == "low" else HIGH


class AdaptiveQuality:
    """Lowers the quality level while frames are slow, and now and then tries a higher one."""

    _WINDOW = 8  # frames

    def __init__(self, is_software: bool, refresh_rate: float = 60) -> None:
        # A software renderer will not reach 60 frames a second at any quality worth seeing.
        self._slow = 1 / 20 if is_software else 1 / 45
        self._slow = max(self._slow, 1.35 / refresh_rate)  # Waiting for vsync is not slowness.
        self._level = len(LEVELS) - 2 if is_software else 0
        self._recent: list[float] = []
        self._fast_seconds, self._retry_after, self._is_probing = 0.0, 2.0, False

    def quality(self, setting: str) -> Quality:
        return LEVELS[self._level] if setting == "auto" else fixed(setting)

    def observe(self, seconds: float) -> None:
        """Take note of how long a frame took to draw and show."""
        self._recent.append(seconds)
        if len(self._recent) < self._WINDOW:
            return
        typical, spent = statistics.median(self._recent), sum(self._recent)
        self._recent.clear()
        failed, self._is_probing = self._is_probing, False
        self._fast_seconds = self._fast_seconds + spent if typical < 0.8 * self._slow else 0.0
        if typical > self._slow:
            self._level = min(self._level + 1, len(LEVELS) - 1)
            self._retry_after *= 2 if failed else 1
        elif self._level and self._fast_seconds > self._retry_after:
            self._level, self._fast_seconds, self._is_probing = self._level - 1, 0.0, True
