"""Saving and restoring the state of a host program's OpenGL context.

ModernGL can set much that it cannot read, so this calls OpenGL itself.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import moderngl

from sandbox.compute.gpu.moderngl_internals import function_address
from sandbox.render.gpu import (
    CLIP_DISTANCE,
    FRAME_BINDING,
    ORDER_IMAGE,
    RECORDS_IMAGE,
    UNITS,
    release,
)

_INT, _FLOAT, _DOUBLE, _SIZE = ctypes.c_int, ctypes.c_float, ctypes.c_double, ctypes.c_ssize_t
_GETTERS = {_INT: "glGetIntegerv", _FLOAT: "glGetFloatv", _DOUBLE: "glGetDoublev"}
_FUNCTION = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)

# Each capability, and whether the passes want it on.
_CAPABILITIES = {
    0x0B44: False,  # CULL_FACE
    0x0B71: False,  # DEPTH_TEST
    0x0B90: False,  # STENCIL_TEST
    0x0BE2: False,  # BLEND
    0x0BF2: False,  # COLOR_LOGIC_OP
    0x0C11: False,  # SCISSOR_TEST
    CLIP_DISTANCE: False,
    0x8037: False,  # POLYGON_OFFSET_FILL
    0x809D: True,  # MULTISAMPLE
    0x809E: False,  # SAMPLE_ALPHA_TO_COVERAGE
    0x8642: False,  # PROGRAM_POINT_SIZE
    0x864F: False,  # DEPTH_CLAMP
    0x8C89: False,  # RASTERIZER_DISCARD
    0x8DB9: False,  # FRAMEBUFFER_SRGB
    0x8F9D: False,  # PRIMITIVE_RESTART
}
# A setter, its first arguments, the names that the rest are read by, and what the passes want.
_SETTINGS: tuple[tuple[str, tuple[int, ...], tuple[int, ...], tuple[int, ...] | None], ...] = (
    ("glBindFramebuffer", (0x8CA9,), (0x8CA6,), None),  # DRAW_FRAMEBUFFER
    ("glBindFramebuffer", (0x8CA8,), (0x8CAA,), None),  # READ_FRAMEBUFFER
    ("glBindRenderbuffer", (0x8D41,), (0x8CA7,), None),
    ("glBindBuffer", (0x8892,), (0x8894,), None),  # ARRAY_BUFFER
    ("glBindBuffer", (0x8A11,), (0x8A28,), None),  # UNIFORM_BUFFER
    ("glBindBuffer", (0x88EC,), (0x88EF,), (0,)),  # PIXEL_UNPACK_BUFFER
    ("glBindBuffer", (0x88EB,), (0x88ED,), (0,)),  # PIXEL_PACK_BUFFER
    ("glBindVertexArray", (), (0x85B5,), None),
    ("glUseProgram", (), (0x8B8D,), None),
    ("glActiveTexture", (), (0x84E0,), None),
    ("glBlendFuncSeparate", (), (0x80C9, 0x80C8, 0x80CB, 0x80CA), None),
    ("glBlendEquationSeparate", (), (0x8009, 0x883D), (0x8006, 0x8006)),  # FUNC_ADD
    ("glDepthFunc", (), (0x0B74,), (0x0201,)),  # LESS
    ("glDepthMask", (), (0x0B72,), None),
    ("glCullFace", (), (0x0B45,), (0x0405,)),  # BACK
    ("glFrontFace", (), (0x0B46,), None),
    ("glProvokingVertex", (), (0x8E4F,), (0x8E4E,)),  # LAST_VERTEX_CONVENTION
    ("glPolygonMode", (0x0408,), (0x0B40,), (0x1B02,)),  # FILL
    ("glPixelStorei", (0x0CF2,), (0x0CF2,), (0,)),  # UNPACK_ROW_LENGTH
    ("glPixelStorei", (0x806E,), (0x806E,), (0,)),  # UNPACK_IMAGE_HEIGHT
    ("glPixelStorei", (0x0CF5,), (0x0CF5,), None),  # UNPACK_ALIGNMENT
    ("glPixelStorei", (0x0D05,), (0x0D05,), None),  # PACK_ALIGNMENT
)
# A setter whose arguments are all read by one name: their type, and how many.
_ARRAYS: tuple[tuple[str, int, Any, int], ...] = (
    ("glViewport", 0x0BA2, _INT, 4),
    ("glScissor", 0x0C10, _INT, 4),
    ("glColorMask", 0x0C23, _INT, 4),
    ("glClearColor", 0x0C22, _FLOAT, 4),
    ("glClearDepth", 0x0B73, _DOUBLE, 1),
)
# TEXTURE_2D, its array and TEXTURE_3D, and their bindings.
_TEXTURES = {0x0DE1: 0x8069, 0x8C1A: 0x8C1D, 0x806F: 0x806A}
_TEXTURE0, _SAMPLER_BINDING, _UNIFORM_BUFFER = 0x84C0, 0x8919, 0x8A11
_UNIFORM_RANGE = 0x8A28, 0x8A29, 0x8A2A  # The buffer, the start and the size.
# The arguments of glBindImageTexture: the texture, level, layering, layer, access and format.
_IMAGE = 0x8F3A, 0x8F3B, 0x8F3C, 0x8F3D, 0x8F3E, 0x906E
_MAX_TEXTURE_SIZE, _MAX_3D_TEXTURE_SIZE = 0x0D33, 0x8073
_TEXTURE_2D, _RGBA, _BGRA, _UNSIGNED_BYTE = 0x0DE1, 0x1908, 0x80E1, 0x1401
_DRAW_FRAMEBUFFER, _COLOR_ATTACHMENT0 = 0x8CA9, 0x8CE0


class GlState:
    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._functions: dict[str, Callable[..., int]] = {}

    @contextmanager
    def isolated(self, framebuffer: moderngl.Framebuffer) -> Iterator[None]:
        """Within this the state is as the passes expect, with `framebuffer` in use."""
        context = self._context
        with ExitStack() as undo:  # In reverse, so ModernGL's own restoring is then corrected.
            self._save_settings(undo)
            self._save_textures(undo)
            self._save_uniform_block(undo)
            for unit in (RECORDS_IMAGE, ORDER_IMAGE) if context.version_code >= 430 else ():
                found = self._read_indexed(_IMAGE, unit)
                undo.callback(self._call, "glBindImageTexture", _INT(unit), *found)
            undo.callback(setattr, context, "fbo", context.fbo)
            # ModernGL keeps copies of these, which it would later apply.
            undo.callback(setattr, context, "front_face", context.front_face)
            scope = context.scope(framebuffer, enable_only=moderngl.NOTHING)
            undo.callback(release, scope)
            with scope:
                yield

    def _save_settings(self, undo: ExitStack) -> None:
        for capability, wanted in _CAPABILITIES.items():
            was = self._read(capability)[0].value
            undo.callback(self._call, "glEnable" if was else "glDisable", _INT(capability))
            self._call("glEnable" if wanted else "glDisable", _INT(capability))
        for setter, first, names, values in _SETTINGS:
            found = [self._read(name)[0] for name in names]
            undo.callback(self._call, setter, *map(_INT, first), *found)
            if values:
                self._call(setter, *map(_INT, first + values))
        for setter, name, kind, count in _ARRAYS:
            undo.callback(self._call, setter, *self._read(name, kind)[:count])

    def _save_textures(self, undo: ExitStack) -> None:
        # ModernGL binds to its default unit whatever it makes or writes.
        for unit in {*UNITS.values(), self._context.default_texture_unit}:
            self._call("glActiveTexture", _INT(_TEXTURE0 + unit))
            for target, binding in _TEXTURES.items():
                undo.callback(self._call, "glBindTexture", _INT(target), self._read(binding)[0])
            undo.callback(self._call, "glBindSampler", _INT(unit), self._read(_SAMPLER_BINDING)[0])
            undo.callback(self._call, "glActiveTexture", _INT(_TEXTURE0 + unit))
            self._call("glBindSampler", _INT(unit), _INT(0))

    def _save_uniform_block(self, undo: ExitStack) -> None:
        buffer, start, size = self._read_indexed(_UNIFORM_RANGE, FRAME_BINDING)
        place = _INT(_UNIFORM_BUFFER), _INT(FRAME_BINDING), buffer
        if buffer.value and size.value:
            extent = _SIZE(start.value), _SIZE(size.value)
            undo.callback(self._call, "glBindBufferRange", *place, *extent)
        else:
            undo.callback(self._call, "glBindBufferBase", *place)

    def _read_indexed(self, names: tuple[int, ...], index: int) -> list[ctypes.c_int]:
        found = [_INT() for _ in names]
        for name, value in zip(names, found, strict=True):
            self._call("glGetIntegeri_v", _INT(name), _INT(index), ctypes.pointer(value))
        return found

    def _read(self, name: int, kind: Any = _INT) -> list[Any]:
        values = (kind * 4)()
        self._call(_GETTERS[kind], _INT(name), values)
        return list(map(kind, values))

    def _call(self, name: str, *arguments: Any) -> None:
        if name not in self._functions:
            address = function_address(self._context, name)
            self._functions[name] = _FUNCTION(None, *map(type, arguments))(address)
        self._functions[name](*arguments)


def attach_all_layers(context: moderngl.Context, textures: Sequence[moderngl.Texture3D]) -> None:
    """Make these the colour attachments of the framebuffer in use."""
    for number, texture in enumerate(textures):
        arguments = _DRAW_FRAMEBUFFER, _COLOR_ATTACHMENT0 + number, texture.glo, 0
        GlState(context)._call("glFramebufferTexture", *map(_INT, arguments))


def store_as_bgra(texture: moderngl.Texture) -> None:
    """Hint that an empty 8-bit texture is best kept in a window's order. It reads as before."""
    texture.use(texture.ctx.default_texture_unit)
    arguments = _TEXTURE_2D, 0, _RGBA, *texture.size, 0, _BGRA, _UNSIGNED_BYTE
    GlState(texture.ctx)._call("glTexImage2D", *map(_INT, arguments), ctypes.c_void_p())


def flush(context: moderngl.Context) -> None:
    """Start what is queued, without waiting for it."""
    GlState(context)._call("glFlush")


def max_texture_size(context: moderngl.Context) -> int:
    """In pixels a side. `context.info` asks for later limits too, and leaves an error on 3.3."""
    return int(GlState(context)._read(_MAX_TEXTURE_SIZE)[0].value)


def max_grid_size(context: moderngl.Context) -> int:
    """The same for a 3D texture."""
    return int(GlState(context)._read(_MAX_3D_TEXTURE_SIZE)[0].value)
