"""Drawing Dear ImGui's output with ModernGL."""

import ctypes

import moderngl
from imgui_bundle import imgui

from sandbox.compute.arrays import Array
from sandbox.render.gpu import PREMULTIPLIED, UNITS, ResourceOwner, assign
from sandbox.render.surfaces import fitted_texture


class ImGuiRenderer(ResourceOwner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures.value
        self._vertices = self.own(context.buffer(reserve=1, dynamic=True))
        self._indices = self.own(context.buffer(reserve=4, dynamic=True))
        content = [(self._vertices, "2f 2f 4f1", "position", "texture_position", "color")]
        program = self.program("overlay.vert", "overlay.frag")
        self._triangles = self.own(
            context.vertex_array(program, content, self._indices, imgui.INDEX_SIZE)
        )
        self._textures: dict[int, moderngl.Texture] = {}

    def draw(self, data: imgui.ImDrawData, target: moderngl.Framebuffer) -> None:
        for atlas in imgui.get_platform_io().textures:
            self._update_texture(atlas)
        target.use()
        self.context.enable_only(moderngl.BLEND)
        self.context.blend_func = PREMULTIPLIED
        assign(self._triangles.program, display_size=tuple(data.display_size))
        (across, down), height = data.framebuffer_scale, target.viewport[3]
        for commands in data.cmd_lists:
            _upload(
                self._vertices,
                commands.vtx_buffer.data_address(),
                commands.vtx_buffer.size() * imgui.VERTEX_SIZE,
            )
            _upload(
                self._indices,
                commands.idx_buffer.data_address(),
                commands.idx_buffer.size() * imgui.INDEX_SIZE,
            )
            for command in commands.cmd_buffer:
                left, top, right, bottom = command.clip_rect
                if command.elem_count and right > left and bottom > top:
                    box = (
                        left * across,
                        height - bottom * down,
                        (right - left) * across,
                        (bottom - top) * down,
                    )
                    x, y, wide, high = map(round, box)
                    target.scissor = x, y, wide, high
                    self._textures[command.get_tex_id()].use(UNITS["source"])
                    self._triangles.render(vertices=command.elem_count, first=command.idx_offset)
        target.scissor = target.viewport

    def upload(self, pixels: Array) -> int:
        """Upload (rows, columns, 4) bytes, and return their ImGui texture ID."""
        texture = self.own(fitted_texture(self.context, pixels))
        self._textures[texture.glo] = texture
        return texture.glo

    def _update_texture(self, atlas: imgui.ImTextureData) -> None:
        status = imgui.ImTextureStatus
        if atlas.status == status.want_create:
            texture = self.own(self.context.texture((atlas.width, atlas.height), 4))
            self._textures[texture.glo] = texture
            atlas.set_tex_id(texture.glo)
        if atlas.status in (status.want_create, status.want_updates):
            self._textures[atlas.get_tex_id()].write(atlas.get_pixels_array())
            atlas.set_status(status.ok)
        elif atlas.status == status.want_destroy:
            self.discard(self._textures.pop(atlas.get_tex_id(), None))
            atlas.set_tex_id(0)
            atlas.set_status(status.destroyed)


def _upload(buffer: moderngl.Buffer, address: int, size: int) -> None:
    if size:
        buffer.orphan(size)
        buffer.write((ctypes.c_byte * size).from_address(address))
