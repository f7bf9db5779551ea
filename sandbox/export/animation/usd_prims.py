"""A class for each kind of prim, which writes a part frame by frame. It needs the `usd` extra."""

from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdGeom

from sandbox.compute.arrays import Array
from sandbox.export.animation.parts import Finish, Particles, Pieces, TriangleMesh, Wires
from sandbox.export.animation.usd_materials import Material
from sandbox.export.animation.usd_stage import Stage, quaternion
from sandbox.maths import colors

_TOKENS = UsdGeom.Tokens
_MOST_PROTOTYPES, _SWATCH_STEP = 256, 15  # Their colours are multiples of this, out of 255.
_PACKING = np.array([2**16, 2**8, 1])


class Prim:
    schema: Any = UsdGeom.Xform

    def __init__(self, stage: Stage, name: str, parent: Any = None) -> None:
        self.stage, self.typed = stage, stage.define(self.schema, name, parent)
        self.prim = self.typed.GetPrim()
        self._material: Material | None = None
        self._is_shown: bool | None = None
        if stage.frame:
            stage.frame -= 1
            self.hide()
            stage.frame += 1

    def show(self, part: Any) -> None:
        self._set_shown(True)

    def hide(self) -> None:
        self._set_shown(False)

    def _set_shown(self, is_shown: bool) -> None:
        if is_shown != self._is_shown:
            self._is_shown, token = is_shown, _TOKENS.inherited if is_shown else _TOKENS.invisible
            self.stage.update(self.typed.CreateVisibilityAttr(), token)

    def _finish(self, finish: Finish) -> None:
        self._material = self._material or Material(self.stage, self.prim, finish)
        self._material.update(finish)

    def _share(self, shape: Any, child: Any) -> None:
        """Give a child a mesh, by reference, and this prim's material."""
        assert self._material
        child.GetReferences().AddInternalReference(shape.GetPath())
        self._material.bind(child)


class Mesh(Prim):
    schema = UsdGeom.Mesh

    def show(self, part: TriangleMesh) -> None:
        super().show(part)
        _write_mesh(self.stage, self.typed, part)
        self._finish(part.finish)


class Curves(Prim):
    schema = UsdGeom.BasisCurves

    def show(self, part: Wires) -> None:
        super().show(part)
        update, curves = self.stage.update, self.typed
        curves.CreateTypeAttr(_TOKENS.linear)
        update(curves.CreateCurveVertexCountsAttr(), np.full(len(part), part.points.shape[1]))
        update(curves.CreatePointsAttr(), points := part.points.reshape(-1, 3))
        update(curves.CreateWidthsAttr(), part.widths.ravel())
        update(curves.CreateExtentAttr(), _extent(points, part.widths.max() / 2))
        tints = curves.CreateDisplayColorPrimvar(_TOKENS.vertex).GetAttr()
        update(tints, part.colors.reshape(-1, 3))
        self._finish(part.finish)


class _Cloud(Prim):
    """Velocities count only if they are sampled with the positions, so all is, in each frame."""

    def _sample(self, values: dict[str, Array]) -> None:
        for name, value in values.items():
            self.stage.sample(self.prim.GetAttribute(name), value)

    def _sample_colors(self, tints: Array, opacity: Array) -> None:
        primvars, types = UsdGeom.PrimvarsAPI(self.prim), Sdf.ValueTypeNames
        for name, kind, value in (
            ("displayColor", types.Color3fArray, tints),
            ("displayOpacity", types.FloatArray, opacity),
        ):
            self.stage.sample(primvars.CreatePrimvar(name, kind, _TOKENS.vertex).GetAttr(), value)

    def _empty(self, *names: str) -> None:
        """Not every program follows an animated visibility."""
        if self._is_shown is not False:
            self._sample(dict.fromkeys(names, nothing := np.zeros(0)))
            self._sample_colors(nothing, nothing)
        super().hide()


class Points(_Cloud):
    schema = UsdGeom.Points

    def show(self, part: Particles) -> None:
        super().show(part)
        motion = {"ids": part.ids, "points": part.position, "velocities": part.velocity}
        extent = _extent(part.position, part.widths.max() / 2)
        self._sample(motion | {"widths": part.widths, "extent": extent})
        self._sample_colors(part.colors, part.opacity)
        self._finish(part.finish)

    def hide(self) -> None:
        self._empty("ids", "points", "velocities", "widths")


class Instancer(_Cloud):
    """Not every program colours instances by a primvar, so it has a prototype for each colour."""

    schema = UsdGeom.PointInstancer

    def __init__(self, stage: Stage, name: str) -> None:
        super().__init__(stage, name)
        self._shape = _define_shape(stage, self.prim)
        self._swatches = np.zeros((0, 3), int)  # The prototypes' colours, in sRGB.

    def show(self, part: Particles | Pieces) -> None:
        super().show(part)
        assert part.shape and part.orientation is not None  # noqa: PT018
        _write_mesh(self.stage, self._shape, part.shape, has_colors=False)
        self._finish(part.shape.finish)
        if isinstance(part, Particles):
            ids, widths, opacity = part.ids, part.widths, part.opacity
            self._sample({"velocities": part.velocity})
        else:
            ids, widths, opacity = np.arange(len(part)), np.ones(len(part)), np.ones(len(part))
        reach = np.linalg.norm(part.shape.vertices, axis=1).max() * widths.max()
        values = {
            "ids": ids,
            "protoIndices": self._prototypes_for(part.colors),
            "positions": part.position,
            "orientations": part.orientation,  # In half precision, for older programs.
            "orientationsf": part.orientation,
            "scales": widths[:, None].repeat(3, axis=1),
            "extent": _extent(part.position, reach),
        }
        self._sample(values)
        self._sample_colors(part.colors, opacity)

    def _prototypes_for(self, tints: Array) -> Array:
        """(n,): the nearest in colour. More are made as they are needed, up to a limit."""
        rounded = np.rint(colors.to_bytes(tints) / _SWATCH_STEP).astype(int) * _SWATCH_STEP
        keys, which, counts = np.unique(rounded @ _PACKING, return_inverse=True, return_counts=True)
        commonest = keys[np.argsort(-counts, kind="stable")]
        new = commonest[~np.isin(commonest, self._swatches @ _PACKING)]
        for swatch in colors.unpacked(new[: _MOST_PROTOTYPES - len(self._swatches)]):
            name = f"{self.prim.GetName()}_{len(self._swatches)}"
            mesh = self.stage.define(UsdGeom.Mesh, name, self.prim)
            self._share(self._shape, mesh.GetPrim())
            tint = mesh.CreateDisplayColorPrimvar(_TOKENS.constant).GetAttr()
            self.stage.update(tint, colors.BYTE_TO_LINEAR[swatch[None]])
            self.typed.CreatePrototypesRel().AddTarget(mesh.GetPath())
            self._swatches = np.vstack([self._swatches, swatch])
        distance = abs(colors.unpacked(keys)[:, None] - self._swatches).sum(axis=2)
        nearest: Array = distance.argmin(axis=1)[which]
        return nearest

    def hide(self) -> None:
        turns = "orientations", "orientationsf"
        self._empty("ids", "protoIndices", "positions", "velocities", "scales", *turns)


class Posed(Prim):
    """It moves and turns."""

    def __init__(self, stage: Stage, name: str, parent: Any = None) -> None:
        super().__init__(stage, name, parent)
        self._translate = self.typed.AddTranslateOp().GetAttr()
        self._orient = self.typed.AddOrientOp().GetAttr()

    def pose(self, position: list[float], orientation: list[float]) -> None:
        self.stage.update(self._translate, Gf.Vec3d(*position))
        self.stage.update(self._orient, quaternion(orientation))


class Piece(Posed):
    schema = UsdGeom.Mesh
    _color: list[float] | None = None

    def show(self, part: Pieces) -> None:
        """As the only piece, which has its own mesh."""
        _write_mesh(self.stage, self.typed, part.shape, has_colors=False)
        self._finish(part.shape.finish)
        self.place(*(each[0].tolist() for each in (part.position, part.orientation, part.colors)))

    def place(self, position: list[float], orientation: list[float], color: list[float]) -> None:
        self._set_shown(True)
        self.pose(position, orientation)
        if color != self._color:
            self._color, tint = color, self.typed.CreateDisplayColorPrimvar(_TOKENS.constant)
            self.stage.update(tint.GetAttr(), np.array([color]))


class Group(Prim):
    """A prim for each piece. They refer to one mesh."""

    def __init__(self, stage: Stage, name: str) -> None:
        super().__init__(stage, name)
        self._shape = _define_shape(stage, self.prim)
        self._pieces: list[Piece] = []

    def show(self, part: Pieces) -> None:
        super().show(part)
        _write_mesh(self.stage, self._shape, part.shape, has_colors=False)
        self._finish(part.shape.finish)
        for number in range(len(self._pieces), len(part)):
            self._pieces.append(
                piece := Piece(self.stage, f"{self.prim.GetName()}_{number}", self.prim)
            )
            self._share(self._shape, piece.prim)
        rows = zip(
            part.position.tolist(), part.orientation.tolist(), part.colors.tolist(), strict=True
        )
        for piece, row in zip(self._pieces, rows, strict=False):
            piece.place(*row)
        for piece in self._pieces[len(part) :]:
            piece.hide()


def _define_shape(stage: Stage, parent: Any) -> Any:
    """A mesh that shows only where it is referred to."""
    shape = stage.define(UsdGeom.Mesh, "shape", parent)
    shape.GetPrim().SetSpecifier(Sdf.SpecifierClass)
    return shape


def _write_mesh(stage: Stage, mesh: Any, part: TriangleMesh, has_colors: bool = True) -> None:
    update = stage.update
    mesh.CreateSubdivisionSchemeAttr(_TOKENS.none)
    mesh.CreateDoubleSidedAttr(True)
    update(mesh.CreatePointsAttr(), part.vertices)
    update(mesh.CreateExtentAttr(), _extent(part.vertices))
    update(mesh.CreateFaceVertexCountsAttr(), np.full(len(part), 3))
    update(mesh.CreateFaceVertexIndicesAttr(), part.faces.ravel())
    if part.normals is not None:
        update(mesh.CreateNormalsAttr(), part.normals)
    if part.uv is not None:
        kind = Sdf.ValueTypeNames.TexCoord2fArray
        st = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", kind, _TOKENS.faceVarying)
        update(st.GetAttr(), part.uv.reshape(-1, 2) * (1, -1) + (0, 1))  # Its V runs up.
    if has_colors:
        if part.colors is None:
            spread, tints = _TOKENS.constant, np.array([part.finish.color])
        else:
            spread, tints = _TOKENS.vertex, part.colors
        update(mesh.CreateDisplayColorPrimvar(spread).GetAttr(), tints)


def _extent(points: Array, margin: float = 0.0) -> Array:
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1) - margin, columns.max(axis=1) + margin])
