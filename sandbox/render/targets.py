"""The framebuffers of one size and quality."""

from functools import cached_property

import moderngl

from sandbox.render.gpu import ResourceOwner
from sandbox.render.quality import Quality

_MIN_BLOOM_SIDE = 6  # pixels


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

        self.shadow_map = self.own(context.depth_texture((quality.shadow_size,) * 2))
        self.shadow_map.repeat_x = self.shadow_map.repeat_y = False
        # Before OpenGL 4.1, a framebuffer is incomplete unless its read buffer is attached, and
        # ModernGL cannot choose none. So this has a colour buffer, which is never written.
        unused = self.own(context.renderbuffer(self.shadow_map.size, components=1))
        self.shadow = self.own(context.framebuffer([unused], self.shadow_map))
        self.shadow.color_mask = (False, False, False, False)

        self.bloom = [self._color_target((max(size[0] // 2, 1), max(size[1] // 2, 1)), "f2")]
        while min(self.bloom[-1][0].size) >= 2 * _MIN_BLOOM_SIDE:
            width, height = self.bloom[-1][0].size
            self.bloom.append(self._color_target((width // 2, height // 2), "f2"))
        self.ldr = self._color_target(size, "f1")

    @cached_property
    def coverage(self) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        """Where a transparent picture is copied before additive particles. Liquid uses it too."""
        return self._color_target(self.size, "f2")

    @cached_property
    def liquid(self) -> list[tuple[moderngl.Texture, moderngl.Framebuffer]]:
        """Two to smooth a surface between, precise enough for its distance. The first has depth."""
        texture, depth = self._texture(self.size, "f4"), self.context.depth_renderbuffer(self.size)
        first = self.own(self.context.framebuffer([texture], self.own(depth)))
        return [(texture, first), self._color_target(self.size, "f4")]

    def _texture(self, size: tuple[int, int], dtype: str) -> moderngl.Texture:
        texture = self.own(self.context.texture(size, 4, dtype=dtype))
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _color_target(
        self, size: tuple[int, int], dtype: str
    ) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        texture = self._texture(size, dtype)
        return texture, self.own(self.context.framebuffer([texture]))
