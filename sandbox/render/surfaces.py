"""Lit triangle meshes, and the shadows that they cast."""

from typing import Any

import moderngl
import numpy as np

from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.render.gl_state import max_texture_size
from sandbox.render.gpu import UNITS, Owner, assign


class SurfacePrograms(Owner):
    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self.solid = self.program("surface.vert", "surface.frag", "SHADOWS")
        self.fabric = self.program("surface.vert", "fabric.frag", "SHADOWS", "FABRIC")
        self.casting = self.program("surface.vert", "nothing.frag", "CASTING")
        # For a fabric with no image. Even unread, its sampler must not be left on the target.
        self.no_image = self.own(context.texture((1, 1), 4, bytes(4)))


class Surface(Owner):
    def __init__(
        self,
        programs: SurfacePrograms,
        mesh: Mesh,
        material: Array | None = None,
        image: Array | None = None,
    ) -> None:
        """A fabric has a `material`: each vertex's place in its pattern or image, (n, 3)."""
        super().__init__(programs.context)
        context = self.context
        self.uniforms: dict[str, Any] = {"offset": (0.0, 0.0, 0.0)}
        self._triangles, self._image = mesh.triangles, programs.no_image
        self._shape = self.own(context.buffer(reserve=24 * len(mesh.vertices), dynamic=True))
        self._indices = self.own(context.buffer(mesh.triangles.astype(np.uint32, order="C")))
        content: list[Any] = [(self._shape, "3f 3f", "position", "normal")]
        if material is not None:
            self._material = self.own(context.buffer(material.astype(np.float32, order="C")))
            content.append((self._material, "3f", "pattern"))
        if image is not None:
            self._image = self.own(fitted_texture(context, image))
        program = programs.solid if material is None else programs.fabric
        self._lit = self.own(context.vertex_array(program, content, self._indices))
        places = [(self._shape, "3f 12x", "position")]
        self._casting = self.own(context.vertex_array(programs.casting, places, self._indices))
        self.reshape(mesh)

    def reshape(self, mesh: Mesh) -> None:
        """It may have fewer triangles than at first, but not more."""
        if mesh.triangles is not self._triangles:
            self._triangles = mesh.triangles
            self._indices.write(mesh.triangles.astype(np.uint32, order="C"))
        self._shape.write(
            np.hstack([mesh.vertices, mesh.vertex_normals()]).astype(np.float32, order="C")
        )
        self._bounds = np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])

    def repaint(self, material: Array) -> None:
        self._material.write(material.astype(np.float32, order="C"))

    @property
    def bounds(self) -> Array:
        """The low and the high corner, (2, 3)."""
        corners: Array = self._bounds + self.uniforms["offset"]
        return corners

    def draw(self, casting: bool) -> None:
        triangles = self._casting if casting else self._lit
        self._image.use(UNITS["source"])
        assign(triangles.program, **self.uniforms)
        triangles.render(vertices=self._triangles.size)


def fitted_texture(context: moderngl.Context, pixels: Array) -> moderngl.Texture:
    """With mipmaps, from (rows, columns, channels) bytes. One that is too large is thinned out."""
    stride = -(-max(pixels.shape[:2]) // min(max_texture_size(context), 8192))
    pixels = np.ascontiguousarray(pixels[::stride, ::stride])
    texture = context.texture((pixels.shape[1], pixels.shape[0]), pixels.shape[2], pixels)
    texture.repeat_x = texture.repeat_y = False
    texture.build_mipmaps()
    return texture
