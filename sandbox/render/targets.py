"""The framebuffers of one size and quality."""

from functools import cached_property
from typing import NamedTuple

import moderngl

from sandbox.render.gl_state import store_as_bgra
from sandbox.render.gpu import UNITS, ResourceOwner
from sandbox.render.quality import Quality

VOLUME_COARSENESS, CROWDING_COARSENESS = 2, 6  # The side of a texel, in the picture's pixels.
LIQUID_SHADOW_COARSENESS = 6  # And in the shadow map's.
_SUMS = {"absorption_map": "f4", "scattering_map": "f4"}  # Half floats would lose small drops.
_MIN_BLOOM_SIDE = 6  # pixels

Target = tuple[moderngl.Texture, moderngl.Framebuffer]


class Maps(NamedTuple):
    """Textures that one pass draws together."""

    textures: dict[str, moderngl.Texture]  # By the samplers that read them.
    target: moderngl.Framebuffer

    def bind(self) -> None:
        for sampler, texture in self.textures.items():
            texture.use(UNITS[sampler])


def cover_particles(triangle: moderngl.VertexArray) -> None:
    """Run a FAR screen pass only where the last drops or grains were drawn.

    A software renderer pays for a whole shader at a pixel, even if it returns at once.
    """
    context = triangle.ctx
    context.enable_only(moderngl.DEPTH_TEST)
    context.depth_func = ">"
    triangle.render()
    context.depth_func = "<"


class Targets(ResourceOwner):
    def __init__(self, context: moderngl.Context, size: tuple[int, int], quality: Quality) -> None:
        super().__init__(context)
        self.size, self.quality = size, quality
        self.hdr, self.depth = self._texture(size, "f2"), self.own(context.depth_texture(size))
        self.depth.compare_func = ""
        self.scene = self.own(context.framebuffer([self.hdr], self.depth))
        # Sprites that read the depth must not have it attached.
        self.without_depth = self.own(context.framebuffer([self.hdr]))
        self.solids = self.scene
        if samples := min(quality.samples, context.max_samples):
            light = self.own(context.renderbuffer(size, samples=samples, dtype="f2"))
            depth = self.own(context.depth_renderbuffer(size, samples=samples))
            self.solids = self.own(context.framebuffer([light], depth))

    @cached_property
    def shadow_map(self) -> moderngl.Texture:
        texture = self.own(self.context.depth_texture((self.quality.shadow_size,) * 2))
        texture.repeat_x = texture.repeat_y = False
        return texture

    @cached_property
    def shadow(self) -> moderngl.Framebuffer:
        # Before OpenGL 4.1, a framebuffer is incomplete unless its read buffer is attached, and
        # ModernGL cannot choose none. So this has a colour buffer, which is never written.
        unused = self.own(self.context.renderbuffer(self.shadow_map.size, components=1))
        target = self.own(self.context.framebuffer([unused], self.shadow_map))
        target.color_mask = (False, False, False, False)
        return target

    @cached_property
    def bloom(self) -> list[Target]:
        """Each is half the size of the one before."""
        width, height = self.size
        levels = [self._color_target((max(width // 2, 1), max(height // 2, 1)), "f2")]
        while min(levels[-1][0].size) >= 2 * _MIN_BLOOM_SIDE:
            width, height = levels[-1][0].size
            levels.append(self._color_target((width // 2, height // 2), "f2"))
        return levels

    @cached_property
    def ldr(self) -> Target:
        """The finished picture, before it is upscaled."""
        texture = self._texture(self.size, "f1")
        store_as_bgra(texture)  # llvmpipe then scales it to a window in half the time.
        return texture, self.own(self.context.framebuffer([texture]))

    @cached_property
    def occlusion(self) -> list[Target]:
        """What `occlusion.frag` finds, and the same blurred."""
        size = self._coarser(self.quality.occlusion_spacing)
        return [self._color_target(size, "f4", 2) for _ in range(2)]

    @cached_property
    def leverage(self) -> Target:
        """What `reflection_leverage.frag` finds."""
        return self._color_target(self._coarser(2), "f2", 2)

    @cached_property
    def coverage(self) -> Target:
        """Where a transparent picture is copied before additive particles.

        Before that, it holds the colours of sand, and then the picture behind a liquid.
        """
        return self._color_target(self.size, "f2")

    @cached_property
    def surfaces(self) -> tuple[Target, Target]:
        """Two to smooth a surface between, as `screen_surface.glsl` reads them."""
        first, second = (self._texture(self.size, "f4", 2) for _ in range(2))
        return (first, self._masked([first])), (second, self._masked([second]))

    @cached_property
    def nearest_drops(self) -> moderngl.Framebuffer:
        return self.own(self.context.framebuffer([self.surfaces[0][0]], self._particle_depth))

    @cached_property
    def nearest_grains(self) -> moderngl.Framebuffer:
        textures = [self.surfaces[0][0], self.coverage[0]]
        return self.own(self.context.framebuffer(textures, self._particle_depth))

    @cached_property
    def volumes(self) -> list[Maps]:
        """A liquid's sums along each ray, and the same blurred."""
        return [self._maps(self._coarser(VOLUME_COARSENESS), _SUMS) for _ in range(2)]

    @cached_property
    def crowding(self) -> Target:
        """About how many particles of sand are near each place on the screen."""
        return self._color_target(self._coarser(CROWDING_COARSENESS), "f4", 1)

    @cached_property
    def veil(self) -> Maps:
        """What `veil.glsl` reads."""
        return self._maps(self.size, {"veil_light_map": "f2", "veil_depth_map": "f4"})

    @cached_property
    def scene_and_veil(self) -> moderngl.Framebuffer:
        return self._masked([self.hdr, *self.veil.textures.values()])

    @cached_property
    def sums_toward_sun(self) -> Maps:
        return self._maps((self.quality.shadow_size // LIQUID_SHADOW_COARSENESS,) * 2, _SUMS)

    @cached_property
    def liquid_shadow(self) -> Target:
        """The share of the sun that gets through a liquid, and how near to the sun it begins."""
        side = 2 * self.sums_toward_sun.target.width  # Caustics are finer than the sums.
        return self._color_target((side, side), "f2")

    @cached_property
    def gas(self) -> Maps:
        """What `gas_march.frag` finds along each ray."""
        types = {"gas_light_map": "f2", "gas_depth_map": "f4", "source": "f2"}
        return self._maps(self._coarser(self.quality.ray_spacing), types)

    @cached_property
    def _particle_depth(self) -> moderngl.Renderbuffer:
        return self.own(self.context.depth_renderbuffer(self.size))

    def _masked(self, textures: list[moderngl.Texture]) -> moderngl.Framebuffer:
        """For `cover_particles`."""
        target = self.own(self.context.framebuffer(textures, self._particle_depth))
        target.depth_mask = False
        return target

    def _coarser(self, factor: int) -> tuple[int, int]:
        return -(-self.size[0] // factor), -(-self.size[1] // factor)

    def _texture(self, size: tuple[int, int], dtype: str, components: int = 4) -> moderngl.Texture:
        texture = self.own(self.context.texture(size, components, dtype=dtype))
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _color_target(self, size: tuple[int, int], dtype: str, components: int = 4) -> Target:
        texture = self._texture(size, dtype, components)
        return texture, self.own(self.context.framebuffer([texture]))

    def _maps(self, size: tuple[int, int], types: dict[str, str]) -> Maps:
        textures = {sampler: self._texture(size, dtype) for sampler, dtype in types.items()}
        return Maps(textures, self.own(self.context.framebuffer([*textures.values()])))
