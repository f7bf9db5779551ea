"""Particles that one program draws."""

from collections.abc import Mapping
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

import moderngl

from sandbox.render.gpu import Shader
from sandbox.render.records import StyledPoints, burns, texels_of
from sandbox.render.topology import Topology

Records_co = TypeVar("Records_co", covariant=True)


class Layer(NamedTuple):
    items: list[StyledPoints]  # At least one. Their records are all of one length.
    shader: Shader
    topology: Topology = 4
    uniforms: Mapping[str, Any] = {}
    target: moderngl.Framebuffer | None = None  # None is the one in use.
    is_shaded: bool = False  # Its particles shadow each other.
    # Whether tiny sprites may be splatted, and whether anything could then hide them.
    splats: Literal["", "in the open", "among solids"] = ""

    @property
    def texels(self) -> int:
        return texels_of(self.items[0][1])

    def split_by_burning(self) -> list["Layer"]:
        """What is flammable has longer records and a shader of its own, so the rest pay nothing."""
        inert = [styled for styled in self.items if not burns(styled[1])]
        flammable = [styled for styled in self.items if burns(styled[1])]
        shader = self.shader.with_defines("BURN")
        layers = self._replace(items=inert), self._replace(items=flammable, shader=shader)
        return [layer for layer in layers if layer.items]

    def use_target(self) -> None:
        if self.target:
            self.target.use()


def ribbon_layer(styled: StyledPoints, shader: Shader) -> Layer | None:
    """For a shader that includes `ribbon.glsl`. None if it has no trails."""
    if not (trails := styled[1].trails):
        return None
    uniforms = {"points": trails.length, "newest": trails.newest, "interval": trails.interval}
    return Layer([styled], shader, 2 * trails.length + 2, uniforms)


def strand_layer(styled: StyledPoints, shader: Shader, segments: int) -> Layer:
    return Layer([styled], shader, 2 * segments + 1, {"segments": segments})


class Draw(Protocol):
    """Draws a batch's particles with a shader."""

    def __call__(self, shader: Shader, **uniforms: Any) -> None: ...


class Batch(NamedTuple, Generic[Records_co]):
    """A layer's particles, packed once for several passes."""

    records: Records_co
    draw: Draw
