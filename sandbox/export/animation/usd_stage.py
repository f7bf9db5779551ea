"""A USD stage that is written a frame at a time. It needs the `usd` extra."""

import hashlib
import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, Vt

from sandbox.export.animation.parts import Timeline
from sandbox.files.escaping import on_one_line

# A save moves the samples from memory to the file. It also writes each attribute's list of them
# again, so it should be rare.
_UNSAVED_BYTES = 2**24
_SAMPLE_BYTES = 200  # What one takes in memory, besides an array's contents.


class Stage:
    def __init__(self, path: Path, timeline: Timeline, assets: Path) -> None:
        """`assets` is a folder beside `path`, for textures and volumes."""
        self.usd, self.assets, self.frame = Usd.Stage.CreateNew(str(path)), assets, 0
        UsdGeom.SetStageUpAxis(self.usd, UsdGeom.Tokens.y)
        UsdGeom.SetStageMetersPerUnit(self.usd, 1.0)
        self.usd.SetTimeCodesPerSecond(timeline.fps)
        self.usd.SetFramesPerSecond(timeline.fps)
        self.usd.SetStartTimeCode(0)
        self.usd.SetEndTimeCode(timeline.length - 1)
        self.root = UsdGeom.Xform.Define(self.usd, "/World").GetPrim()
        self.usd.SetDefaultPrim(self.root)
        self.materials = self.define(UsdGeom.Scope, "Materials").GetPrim()
        self._latest: dict[Any, tuple[Any, int | None]] = {}  # And its frame, if it is a sample.
        self._unsaved = 0

    def define(self, schema: Any, name: str, parent: Any = None) -> Any:
        """A new prim, with the valid name nearest to this that no sibling has."""
        parent, wanted, number = parent or self.root, as_identifier(name), 1
        identifier = wanted
        while parent.GetChild(identifier):
            identifier = f"{wanted}_{(number := number + 1)}"
        typed = schema.Define(self.usd, parent.GetPath().AppendChild(identifier))
        if identifier != name:
            typed.GetPrim().SetMetadata("displayName", on_one_line(name))
        return typed

    def sample(self, attribute: Any, value: Any, frame: int | None = None) -> None:
        """Write an attribute's value in this frame."""
        time = self.frame if frame is None else frame
        attribute.Set(_converted(attribute, value), time)
        self._unsaved += _SAMPLE_BYTES + getattr(value, "nbytes", 0)

    def update(self, attribute: Any, value: Any) -> None:
        """As `sample`, but only a change is written. What never changes is not animated."""
        path = attribute.GetPath()
        kept = value.copy() if isinstance(value, np.ndarray) else value
        if path not in self._latest:
            attribute.Set(_converted(attribute, value))
            self._latest[path] = kept, None
            return
        old, written = self._latest[path]
        if np.array_equal(old, value) if isinstance(value, np.ndarray) else old == value:
            return
        if written != self.frame - 1:  # Or a reader would blend across the pause.
            self.sample(attribute, old, self.frame - 1)
        self.sample(attribute, value)
        self._latest[path] = kept, self.frame

    def asset(self, name: str) -> tuple[Path, Any]:
        """Where to write a file, and how the stage refers to it."""
        self.assets.mkdir(exist_ok=True)
        return self.assets / name, Sdf.AssetPath(f"./{self.assets.name}/{name}")

    def picture(self, png: bytes) -> Any:
        """It is named by its contents, so it never spoils an earlier export's."""
        path, reference = self.asset(f"{hashlib.sha256(png).hexdigest()[:16]}.png")
        if not path.exists():
            path.write_bytes(png)
        return reference

    def end_frame(self) -> None:
        self.frame += 1
        if self._unsaved > _UNSAVED_BYTES:
            self.usd.Save()
            self._unsaved = 0

    def close(self) -> None:
        """Windows cannot move a file while a layer has it open."""
        self.usd.Save()
        del self.usd


def as_identifier(name: str) -> str:
    """ASCII letters, digits and underscores, with no digit first. Accents are dropped."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[^A-Za-z0-9_]|^(?=[0-9]|$)", "_", plain)


def quaternion(orientation: list[float]) -> Any:
    x, y, z, w = orientation
    return Gf.Quatf(w, x, y, z)


def _converted(attribute: Any, value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    kind = attribute.GetTypeName().type.pythonClass
    scalar = {
        Vt.IntArray: np.int32,
        Vt.Int64Array: np.int64,
        Vt.QuathArray: np.float16,
    }.get(kind, np.float32)
    return kind.FromNumpy(np.ascontiguousarray(value, scalar)) if len(value) else kind()
