"""Programs, and ownership of OpenGL objects, which leak unless they are released."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar

import moderngl
import numpy as np
from numpy.typing import DTypeLike

from sandbox.compute.arrays import Array
from sandbox.compute.gpu.shader_files import shader_source
from sandbox.schema.materials import Pbr

# Each sampler has one texture unit in all programs. Of 16, ModernGL takes the last.
UNITS = {
    name: unit
    for unit, name in enumerate(
        (
            "source",
            "bloom_map",
            "coverage_map",
            "records",
            "styles",
            "images",
            "solid_depth",
            "shadow_map",
            "noise_map",
            "order",
            "liquid_shadow_map",
            "absorption_map",
            "scattering_map",
            "veil_light_map",
            "veil_depth_map",
        )
    )
}
# Gases and the ground borrow the units of samplers that are in no program with theirs. A unit has
# a binding for each kind of texture, so a texture of another kind displaces nothing.
UNITS |= {
    name: UNITS[lender]
    for name, lender in {
        "smoke_shadow_map": "bloom_map",
        "gas_light_map": "absorption_map",
        "gas_depth_map": "scattering_map",
        "smoke_grid": "records",
        "flow_grid": "styles",
        "gas_grid": "images",
        "brick_grid": "noise_map",
        "light_grid": "order",
        "detail_grid": "veil_light_map",
        "reflection_map": "source",
        "leverage_map": "coverage_map",
        "ripple_map": "images",
    }.items()
}
FRAME_BINDING = 0
CLIP_DISTANCE = 0x3000  # The capability for `gl_ClipDistance[0]`.
RECORDS_IMAGE, ORDER_IMAGE = 0, 1  # Image units, for compute shaders.
PREMULTIPLIED = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA


class Releasable(Protocol):
    def release(self) -> None: ...


R = TypeVar("R", bound=Releasable)


class Shader(NamedTuple):
    """What a program is compiled from."""

    vertex: str
    fragment: str
    defines: tuple[str, ...] = ()

    def with_defines(self, *names: str) -> "Shader":
        return self._replace(defines=self.defines + names)


class ResourceOwner:
    """Releases all that it owns."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._owned: list[Releasable] = []

    def own(self, resource: R) -> R:
        self._owned.append(resource)
        return resource

    def discard(self, resource: Releasable | None) -> None:
        if resource is not None:
            self._owned = [other for other in self._owned if other is not resource]
            release(resource)

    def release(self) -> None:
        while self._owned:
            release(self._owned.pop())

    def program(
        self, vertex: str, fragment: str, *defines: str, version: int = 330, geometry: str = ""
    ) -> moderngl.Program:
        head = f"#version {version} core\n" + "".join(f"#define {name}\n" for name in defines)
        sources = head + shader_source(vertex), head + shader_source(fragment)
        between = head + shader_source(geometry) if geometry else None
        program = self.own(self.context.program(*sources, geometry_shader=between))
        assign(program, **UNITS)
        if isinstance(block := program.get("Frame", None), moderngl.UniformBlock):
            block.binding = FRAME_BINDING
        return program

    def bufferless(self, program: moderngl.Program) -> moderngl.VertexArray:
        """For a vertex shader that works from `gl_VertexID` alone."""
        return self.own(self.context.vertex_array(program, []))

    def screen_pass(
        self, fragment: str, *defines: str, vertex: str = "fullscreen.vert"
    ) -> moderngl.VertexArray:
        triangle = self.bufferless(self.program(vertex, fragment, *defines))
        triangle.vertices = 3
        return triangle

    def layer_pass(self, fragment: str) -> moderngl.VertexArray:
        """For a 3D target, with an instance for each of its layers."""
        triangle = self.bufferless(self.program("layers.vert", fragment, geometry="layers.geom"))
        triangle.vertices = 3
        return triangle


def veil_defines(has_liquid: bool, has_gas: bool) -> tuple[str, ...]:
    """For a shader that includes `veil.glsl`."""
    return ("VEILED",) * (has_liquid or has_gas) + ("WET",) * has_liquid + ("SMOKY",) * has_gas


def pbr_defines(pbr: Pbr | None) -> tuple[str, ...]:
    """For a shader that includes `material.glsl`. Without one it has no uniform `pbr`."""
    return ("PBR",) * (pbr is not None)


@contextmanager
def clipping(context: moderngl.Context, is_on: bool) -> Iterator[None]:
    """Every vertex shader that is run within this must write `gl_ClipDistance[0]`."""
    if is_on:
        context.enable_direct(CLIP_DISTANCE)
    try:
        yield
    finally:
        context.disable_direct(CLIP_DISTANCE)


def release(resource: Releasable) -> None:
    resource.release()
    # Under the `context_gc` of a program that we are part of, ModernGL would queue it again.
    vars(resource).pop("ctx", None)


def assign(program: moderngl.Program, **values: Any) -> None:
    """Set uniforms, passing over those that the driver optimised away."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            uniform.value = value


def upload(buffer: moderngl.Buffer, values: Array, dtype: DTypeLike = np.float32) -> None:
    """Replace a buffer's contents and size. Orphaning spares a wait for earlier draws."""
    data = np.ascontiguousarray(values, dtype)
    buffer.orphan(data.nbytes)
    buffer.write(data)
