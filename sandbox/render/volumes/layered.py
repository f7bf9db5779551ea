"""Drawing into every texel of 3D textures, which needs no compute shader."""

from typing import Any

import moderngl

from sandbox.render.gl_state import attach_all_layers
from sandbox.render.gpu import ResourceOwner, assign

Size = tuple[int, int, int]


def grid_texture(
    context: moderngl.Context, size: Size, components: int, dtype: str
) -> moderngl.Texture3D:
    texture = context.texture3d(size, components, dtype=dtype)
    texture.repeat_x = texture.repeat_y = texture.repeat_z = False
    return texture


class LayeredTarget(ResourceOwner):
    """3D textures of half floats, one for each of `components`, that one pass fills together."""

    def __init__(self, context: moderngl.Context, size: Size, *components: int) -> None:
        super().__init__(context)
        self.size = size
        self.textures = [self.own(grid_texture(context, size, each, "f2")) for each in components]
        # ModernGL cannot attach a 3D texture, so it is given stand-ins of the same size.
        stand_ins = [self.own(context.renderbuffer(size[:2], 1)) for _ in components]
        self._target = self.own(context.framebuffer(stand_ins))
        self._target.color_mask = _all_channels(len(components))
        self._target.use()
        attach_all_layers(context, self.textures)

    def fill(self, triangle: moderngl.VertexArray, **uniforms: Any) -> None:
        """With a `layer_pass`."""
        self._target.use()
        assign(triangle.program, layers=self.size[2], **uniforms)
        triangle.render(instances=self.size[2])


def _all_channels(attachments: int) -> Any:
    mask = (True,) * 4
    return mask if attachments == 1 else (mask,) * attachments
