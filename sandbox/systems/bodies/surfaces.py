"""A body's faces as `Surface` items: one for each material, with vertices doubled at UV seams."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.appearance.items import GpuVertices, Surface
from sandbox.appearance.materials import WHITE, Fabric
from sandbox.compute.arrays import Array
from sandbox.geometry.mesh import Mesh
from sandbox.geometry.texturing import Paint, Texturing
from sandbox.maths import colors
from sandbox.systems.bodies import drawing
from sandbox.systems.bodies.model import BodyModel
from sandbox.systems.bodies.structure import Structure

_PLAIN = drawing.Surface(pattern="plain")
_OVERHANG = 1e-3  # Coordinates that go no further past a picture's edge do not mean it to tile.


@dataclass(eq=False)
class _Patch:
    """The faces that share a material."""

    fabric: Fabric
    rows: Array  # (k,): which of the whole body's faces
    faces: Array  # (k, 3), in its own vertices
    nodes: Array  # The node of each of those.
    _left: tuple[Array, Array] | None = None

    def faces_left(self, is_kept: Array | None) -> Array:
        """The same array until the next tear, so that it is uploaded once."""
        if is_kept is None:
            return self.faces
        if self._left is None or self._left[0] is not is_kept:
            self._left = is_kept, self.faces[is_kept[self.rows]]
        return self._left[1]


_looks: WeakKeyDictionary[BodyModel, tuple[object, Fabric | list[_Patch]]] = WeakKeyDictionary()


def surfaces_of(
    model: BodyModel, remains: Structure, position: Array | GpuVertices, burn: Array | None
) -> Iterator[Surface]:
    """`remains` is what has not torn, `position` is (n, 3), and `burn` is (n, 2)."""
    key = model.body.draw, model.body.color
    if model not in _looks or _looks[model][0] != key:
        _looks[model] = key, _look_of(model)
    look = _looks[model][1]
    if isinstance(look, Fabric):
        yield Surface(position, remains.faces, look, topology=look, burn=burn)
        return
    position = position() if callable(position) else position
    # From the welded nodes, so that no seam shows in the shading.
    normals = Mesh(position, remains.faces).vertex_normals()
    for patch in look:
        faces, nodes = patch.faces_left(remains.is_face_kept), patch.nodes
        surface = Surface(position[nodes], faces, patch.fabric, patch, normals=normals[nodes])
        yield surface if burn is None else replace(surface, burn=burn[nodes])


def texture_problem(model: BodyModel) -> str:
    """Why a texture that it would be drawn with is not, or nothing."""
    draw, problems = model.body.draw, model.structure.texturing.problems
    if not (problems and isinstance(draw, drawing.Surface)):
        return ""
    lacks_uv = draw.image and draw.uv and model.structure.texturing.uv is None
    return problems[0] if lacks_uv or _wants_texture(model, draw) else ""


def _wants_texture(model: BodyModel, draw: drawing.Surface) -> bool:
    if draw.image or draw.texture is not None:
        return bool(draw.texture and not draw.image)
    return draw.has_usual_pattern and model.body.color == type(model.body).color


def _look_of(model: BodyModel) -> Fabric | list[_Patch]:
    body, structure, texturing = model.body, model.structure, model.structure.texturing
    draw = body.draw if isinstance(body.draw, drawing.Surface) else _PLAIN
    image = draw.image.content if draw.image else None
    fabric = Fabric(
        colors.linear(body.color),
        colors.linear(draw.second_color),
        draw.pattern,
        draw.repeats,
        image,
        _cast_coordinates(structure, draw),
        draw.shine,
        translucency=0.0 if structure.is_closed else 0.3,
        cutoff=_cutoff(Paint(image), draw),
        pbr=draw.pbr(draw.shine),
    )
    if image is not None and draw.uv and texturing.uv is not None:
        one = replace(texturing, paint_of=np.zeros(len(texturing.uv), int), paints=(Paint(image),))
        return list(_patches(structure, one, fabric, draw, fabric.color))
    if texturing.has_pictures and _wants_texture(model, draw):
        return list(_patches(structure, texturing, fabric, draw, None))
    return fabric


def _patches(
    structure: Structure,
    texturing: Texturing,
    usual: Fabric,
    draw: drawing.Surface,
    backing: tuple[float, float, float] | None,
) -> Iterator[_Patch]:
    """`backing` shows through a picture that has no holes. With none, its alpha is ignored."""
    assert texturing.uv is not None and texturing.paint_of is not None  # noqa: PT018
    is_mapped = np.isfinite(texturing.uv).all(axis=(1, 2))
    group = 2 * texturing.paint_of + is_mapped
    for each in np.unique(group).tolist():
        paint, rows = texturing.paints[each // 2], np.flatnonzero(group == each)
        corners = structure.faces[rows].ravel()
        red, green, blue = paint.color or (usual.color if paint.picture is None else WHITE)
        if paint.picture is None or not each % 2:
            color = (red, green, blue) if paint.color else usual.color
            nodes, faces = np.unique(corners, return_inverse=True)
            plain = replace(usual, color=color, pattern="plain", image=None, cutoff=0.0)
            fabric = replace(plain, coordinates=np.zeros((len(nodes), 3)))
        else:
            uv = texturing.uv[rows].reshape(-1, 2)
            vertices, faces = np.unique(np.c_[corners, uv], axis=0, return_inverse=True)
            nodes, cutoff = vertices[:, 0].astype(np.int64), _cutoff(paint, draw)
            fabric = replace(
                usual,
                image=paint.picture if cutoff or backing else _opaque(paint.picture),
                coordinates=vertices[:, [1, 2, 2]],
                tint=(red, green, blue),
                cutoff=cutoff,
                is_tiled=paint.repeats and bool(abs(uv - 0.5).max() > 0.5 + _OVERHANG),
            )
        yield _Patch(fabric, rows, faces.reshape(-1, 3), nodes)


def _cutoff(paint: Paint, draw: drawing.Surface) -> float:
    """0 if it has no holes."""
    cutoff = paint.cutoff if draw.holes is None else (paint.cutoff or 0.5) * draw.holes
    if paint.picture is None or not cutoff:
        return 0.0
    return cutoff if paint.picture[..., 3].min() < 255 * cutoff else 0.0


def _opaque(picture: Array) -> Array:
    opaque: Array = picture | np.array([0, 0, 0, 255], np.uint8)
    return opaque


def _cast_coordinates(structure: Structure, draw: drawing.Surface) -> Array:
    """(n, 3), from the rest shape."""
    rest = structure.position
    low, size = rest.min(axis=0), np.ptp(rest, axis=0)
    thinnest = 2 - int(np.argmin(size[::-1].round(9)))
    if draw.image:  # Projected along the thinnest axis: from the front, above, or the side.
        across, down = {2: (0, 1), 1: (0, 2), 0: (2, 1)}[thinnest]
        uv: Array = ((rest - low) / np.maximum(size, 1e-30))[:, [across, down, down]]
        uv[:, 1] = 1 - uv[:, 1] if down == 1 else uv[:, 1]
        return uv
    uvw: Array = (rest - low - size / 2) / size.max() * draw.repeats
    uvw[:, thinnest] *= structure.is_closed
    return uvw
