"""An animation as one USD crate, with a folder for textures and volumes. It needs the extra."""

import errno
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pxr import Gf, Tf, UsdGeom, UsdVol

from sandbox.appearance.volumes import Volume
from sandbox.errors import SandboxError
from sandbox.export.animation import usd_prims
from sandbox.export.animation.parts import (
    Camera,
    Frame,
    Part,
    Particles,
    Pieces,
    Timeline,
    TriangleMesh,
    Wires,
)
from sandbox.export.animation.usd_prims import Posed, Prim
from sandbox.export.animation.usd_stage import Stage, as_identifier
from sandbox.export.data import vdb
from sandbox.files.access import writing_to

# USD keeps a little memory for each sample, even once it is saved. So pieces are prims only up to
# this many, and this many poses in all frames. Past either they are instances, sampled together.
MOST_PIECE_PRIMS, MOST_POSES = 5000, 500_000
_FILM = 36.0, 20.25  # mm
_FILM_UNIT = 0.1  # m: USD measures lenses in tenths of the stage's unit.


def write(
    frames: Iterable[Frame], timeline: Timeline, draft: Path, scratch: Path, output: Path
) -> None:
    # A renderer would expand such as <UDIM> in a path.
    folder = output.resolve().with_name(re.sub(r"[^\w .-]", "_", output.stem) + "-files")
    if folder.exists() and not folder.is_dir():
        raise SandboxError(f"{folder}: it is a file, and {output.name} needs a folder there")
    crate, assets = scratch / "stage.usdc", scratch / folder.name
    try:
        _write_stage(Stage(crate, timeline, assets), frames, timeline.length)
    except Tf.ErrorException as error:
        raise OSError(errno.EIO, error.args[0].commentary) from error
    if assets.exists():
        with writing_to(folder):
            folder.mkdir(exist_ok=True)
            for path in assets.iterdir():
                path.replace(folder / path.name)
    crate.replace(draft)


def _write_stage(stage: Stage, frames: Iterable[Frame], length: int) -> None:
    prims: dict[tuple[object, ...], Prim] = {}
    for frame in frames:
        pieces = sum(len(part) for part in frame.parts.values() if isinstance(part, Pieces))
        are_few = pieces <= min(MOST_PIECE_PRIMS, MOST_POSES / length)
        shown: list[tuple[str, object, type[Prim], Any]] = [
            *(
                (key.title, (key, _layout(part)), _prim_for(part, are_few), part)
                for key, part in frame.parts.items()
            ),
            *((name, name, _Gas, volume) for name, volume in frame.gases.items()),
            ("camera", None, _Camera, frame.camera),
        ]
        hidden = dict(prims)
        for name, key, kind, part in shown:
            if hidden.pop((key, kind), None) is None:
                prims[key, kind] = kind(stage, name)
            prims[key, kind].show(part)
        for prim in hidden.values():
            prim.hide()
        stage.end_frame()
    stage.close()


def _prim_for(part: Part, are_pieces_few: bool) -> type[Prim]:
    match part:
        case TriangleMesh():
            return usd_prims.Mesh
        case Wires():
            return usd_prims.Curves
        case Particles(shape=None):
            return usd_prims.Points
        case Pieces() if are_pieces_few or len(part) == 1:
            return usd_prims.Piece if len(part) == 1 else usd_prims.Group
    return usd_prims.Instancer


def _layout(part: Part) -> tuple[bool, ...]:
    """What USD cannot animate. If it changes, another prim takes over."""
    finish = part.shape.finish if isinstance(part, Pieces) else part.finish
    texture, has_colors = finish.texture, part.colors is not None
    has_holes = bool(texture and texture.cutoff)
    return bool(texture), has_holes, has_colors, finish.is_lit, finish.is_blended


class _Camera(Posed):
    schema = UsdGeom.Camera

    def show(self, part: Camera) -> None:
        update, camera, (width, height) = self.stage.update, self.typed, _FILM
        self.pose(part.position.tolist(), part.orientation.tolist())
        scale = (2 * part.half_height / height if part.is_orthographic else 1e-3) / _FILM_UNIT
        kind = UsdGeom.Tokens.orthographic if part.is_orthographic else UsdGeom.Tokens.perspective
        update(camera.CreateProjectionAttr(), kind)
        update(camera.CreateHorizontalApertureAttr(), width * scale)
        update(camera.CreateVerticalApertureAttr(), height * scale)
        update(camera.CreateFocalLengthAttr(), height * scale / 2 / math.tan(part.fov / 2))
        update(camera.CreateClippingRangeAttr(), Gf.Vec2f(*part.clipping))


class _Gas(Prim):
    """A VDB for each frame."""

    schema = UsdVol.Volume

    def __init__(self, stage: Stage, name: str) -> None:
        super().__init__(stage, name)
        self._files = []
        # Two names that differ only in case would be one file on some systems.
        self._stem = f"{as_identifier(name)[:40]}-{len(stage.root.GetAllChildren())}"
        for grid, (kind, role) in vdb.GRIDS.items():
            field = stage.define(UsdVol.OpenVDBAsset, grid, self.prim)
            field.CreateFieldNameAttr(grid)
            field.CreateFieldDataTypeAttr(kind)
            field.CreateVectorDataRoleHintAttr(role)
            self.typed.CreateFieldRelationship(grid, field.GetPath())
            self._files.append(field.CreateFilePathAttr())

    def show(self, part: Volume) -> None:
        super().show(part)
        path, reference = self.stage.asset(f"{self._stem}-{self.stage.frame:04}.vdb")
        vdb.write_volumes({"": part}, path)
        self.stage.update(self.typed.CreateExtentAttr(), part.bounds)
        for attribute in self._files:
            self.stage.sample(attribute, reference)
