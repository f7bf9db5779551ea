"""Drawing `Surface` items, and the shadows that they cast."""

from collections.abc import Iterable
from typing import Any

import moderngl
import numpy as np
from PIL import Image

from sandbox.appearance.items import GpuVertices, Surface
from sandbox.appearance.materials import PATTERNS, Fabric, Material, Matte, VertexColors
from sandbox.compute.arrays import Array
from sandbox.compute.gpu.arrays import Allocation, GpuArray
from sandbox.errors import GpuError
from sandbox.geometry.mesh import Mesh
from sandbox.maths import colors
from sandbox.render.gl_state import max_texture_size
from sandbox.render.gpu import UNITS, ResourceOwner, assign, pbr_defines, upload
from sandbox.schema.materials import Windows

_IMAGE, _VERTEX_COLORS = -1, -2  # In place of a pattern's number, as in fabric.frag.
_FEWEST_CELLS = 900  # A coarser mesh burns with as much detail as one of this many.
# A fragment shader, and its defines.
_MATTE = "matte.frag", "SHADOWS"
_FABRIC = "fabric.frag", "SHADOWS", "FABRIC"
_DEPTH = "depth_only.frag", "SHADOW_PASS"


class SurfaceRenderer(ResourceOwner):
    """Keeps a mesh on the GPU for as long as each frame has an item with its topology."""

    def __init__(self, context: moderngl.Context) -> None:
        super().__init__(context)
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        for usual in (_MATTE, _FABRIC, _DEPTH):  # At once, so that no frame waits for them.
            self.program_for(*usual)
        # For a fabric with no image. Even unread, its sampler must not be left on the target.
        self.no_image = self.own(context.texture((1, 1), 4, bytes(4)))
        self._meshes: list[_GpuMesh] = []
        self.bounds: list[Array] = []  # Low and high corners, (2, 3).

    def program_for(self, *fragment_and_defines: str) -> moderngl.Program:
        if fragment_and_defines not in self._programs:
            self._programs[fragment_and_defines] = self.program(
                "surface.vert", *fragment_and_defines
            )
        return self._programs[fragment_and_defines]

    def prepare(self, items: Iterable[Surface]) -> None:
        unused: dict[tuple[object, ...], list[_GpuMesh]] = {}  # Items may share a topology.
        for mesh in reversed(self._meshes):
            unused.setdefault(_identity(mesh.item), []).append(mesh)
        self._meshes = []
        for item in items:
            if not len(item.faces):
                continue
            if reusable := unused.get(_identity(item)):
                (mesh := reusable.pop()).update(item)
            else:
                mesh = self.own(_GpuMesh(self, item))
            self._meshes.append(mesh)
        for meshes in unused.values():
            for mesh in meshes:
                self.discard(mesh)
        self.bounds = [mesh.bounds() for mesh in self._meshes if mesh.item.casts_shadow]

    @property
    def has_any(self) -> bool:
        return bool(self._meshes)

    def draw(self, shadow_pass: bool) -> None:
        for mesh in self._meshes:
            if mesh.item.casts_shadow or not shadow_pass:
                mesh.draw(shadow_pass)


class _GpuMesh(ResourceOwner):
    def __init__(self, renderer: SurfaceRenderer, item: Surface) -> None:
        super().__init__(context := renderer.context)
        self.item = item  # It keeps the topology alive, so that no other object takes its id.
        self._vertices, self._indices, self._attribute = (
            self.own(context.buffer(reserve=24, dynamic=True)) for _ in range(3)
        )
        self._image, self._cutoff, material = renderer.no_image, 0.0, item.material
        if isinstance(material, Fabric):
            coordinates = material.coordinates
            upload(self._attribute, item.vertices if coordinates is None else coordinates)
            if material.image is not None:
                pixels = premultiplied(material.image) if material.cutoff else material.image
                self._image = self.own(fitted_texture(context, pixels))
                self._image.repeat_x = self._image.repeat_y = material.is_tiled
                self._cutoff = material.cutoff
        shaded: list[Any] = [(self._vertices, "3f 3f", "position", "normal")]
        depth: list[Any] = [(self._vertices, "3f 12x", "position")]
        if not isinstance(material, Matte):
            shaded.append((self._attribute, "3f", "texcoord"))
        if self._cutoff:
            depth.append(shaded[-1])
        if item.burn is not None:
            self._burn = self.own(context.buffer(reserve=8, dynamic=True))
            weave = self.own(context.buffer(_weave(item)))
            for content in (shaded, depth):
                content += [(self._burn, "2f", "burn"), (weave, "3f", "rest_position")]
        # A shader that may discard is slower everywhere, so only what may have holes has one.
        holes = ("HOLES",) * bool(self._cutoff) + ("BURN",) * (item.burn is not None)
        program = renderer.program_for(*_shader_of(material), *holes)
        self._shaded = self.own(context.vertex_array(program, shaded, self._indices))
        program = renderer.program_for(*_DEPTH, *holes)
        self._depth = self.own(context.vertex_array(program, depth, self._indices))
        self.update(item, is_new=True)

    def update(self, item: Surface, is_new: bool = False) -> None:
        if is_new or item.faces is not self.item.faces:
            upload(self._indices, item.faces, np.uint32)
        is_kept = not is_new and item.is_rigid and item.vertices is self.item.vertices
        if not (is_kept or self._take_from_gpu(item.gpu_vertices)):
            mesh = Mesh(np.asarray(item.vertices, np.float64), np.asarray(item.faces, np.int64))
            normals = mesh.vertex_normals() if item.normals is None else item.normals
            upload(self._vertices, np.hstack([mesh.vertices, normals]))
            self.local_bounds = np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])
        if isinstance(item.material, VertexColors):
            upload(self._attribute, item.material.colors)
        if item.burn is not None:
            upload(self._burn, item.burn)
        self.item = item

    def _take_from_gpu(self, vertices: GpuVertices | None) -> bool:
        """Have a shader fill the vertex buffer, if they are in this context. Says if it has."""
        if vertices is None or vertices.gpu.context is not self.context:
            return False
        self._vertices.orphan(size := 24 * len(vertices))
        lent = Allocation(self._vertices, size, lambda _: None)
        try:
            vertices.write_to(GpuArray(lent, (len(vertices), 2, 3), np.float32))
        except GpuError:
            return False
        self.local_bounds = vertices.bounds
        return True

    def bounds(self) -> Array:
        (low, high), turn = self.local_bounds, self.item.turn
        centre, half = turn @ (low + high) / 2 + self.item.offset, abs(turn) @ (high - low) / 2
        return np.array([centre - half, centre + half])

    def draw(self, shadow_pass: bool) -> None:
        triangles = self._depth if shadow_pass else self._shaded
        uniforms = {} if shadow_pass else _uniforms(self.item.material)
        self._image.use(UNITS["source"])
        assign(
            triangles.program,
            offset=self.item.offset,
            turn=tuple(self.item.turn.T.flat),
            cutoff=self._cutoff,
            **uniforms,
        )
        if is_culled := self.item.is_one_sided and not shadow_pass:
            self.context.enable(moderngl.CULL_FACE)
        triangles.render(vertices=self.item.faces.size)
        if is_culled:
            self.context.disable(moderngl.CULL_FACE)


def _identity(item: Surface) -> tuple[object, ...]:
    topology = item.faces if item.topology is None else item.topology
    return id(topology), type(item.material), _shader_of(item.material), item.burn is None


def _shader_of(material: Material) -> tuple[str, ...]:
    """A fragment shader, and its defines."""
    if not isinstance(material, Matte):
        return *_FABRIC, *pbr_defines(material.pbr)
    features = ("MOTTLED",) * bool(material.mottle) + ("WINDOWS",) * bool(material.windows)
    return *_MATTE, *features, *pbr_defines(material.pbr)


def _weave(item: Surface) -> Array:
    """(n, 3) float32: where each vertex is in the material, in about the mesh's spacing.

    A fabric's coordinates are best, as they do not depend on when it is first drawn.
    """
    rest = item.material.coordinates if isinstance(item.material, Fabric) else None
    if rest is None or not np.ptp(rest, axis=0).any():
        rest = item.vertices
    _, width, length = np.sort(np.ptp(rest, axis=0))
    spacing = max(np.sqrt(width * length / max(len(rest), _FEWEST_CELLS)), 1e-3 * length, 1e-30)
    return np.ascontiguousarray((rest - rest.min(axis=0)) / spacing, np.float32)


def _uniforms(material: Material) -> dict[str, Any]:
    if isinstance(material, Matte):
        surface = {"albedo": material.color, "mottle": material.mottle, "pbr": material.pbr}
        return surface | (window_uniforms(material.windows) if material.windows else {})
    shading = {"shine": material.shine, "translucency": material.translucency, "pbr": material.pbr}
    if isinstance(material, VertexColors):
        return {"pattern": _VERTEX_COLORS, **shading}
    return {
        "pattern": PATTERNS.index(material.pattern) if material.image is None else _IMAGE,
        "albedo": material.color,
        "second_albedo": material.second_color,
        "repeats": material.repeats,
        "tint": material.tint,
        **shading,
    }


def window_uniforms(windows: Windows) -> dict[str, Any]:
    return {
        "window_spacing": windows.spacing,
        "window_light": colors.linear(windows.color, windows.intensity),
        "windows_lit": windows.lit,
    }


def premultiplied(pixels: Array) -> Array:
    """So that the colour of a hole, which is often black, does not blur into its rim."""
    return np.asarray(Image.fromarray(pixels).convert("RGBa"))


def fitted_texture(context: moderngl.Context, pixels: Array) -> moderngl.Texture:
    """With mipmaps, from (rows, columns, channels) bytes. One that is too large is thinned out."""
    stride = -(-max(pixels.shape[:2]) // min(max_texture_size(context), 8192))
    pixels = np.ascontiguousarray(pixels[::stride, ::stride])
    texture = context.texture((pixels.shape[1], pixels.shape[0]), pixels.shape[2], pixels)
    texture.repeat_x = texture.repeat_y = False
    texture.build_mipmaps()
    return texture
