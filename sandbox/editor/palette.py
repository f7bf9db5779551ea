"""The materials that the brush offers, the one in hand, and its size."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from time import monotonic

from sandbox.editor.preferences import user_folder
from sandbox.errors import SandboxError
from sandbox.playground.brush import SIZES, Brush
from sandbox.playground.capturing import material_from
from sandbox.playground.library import bundled_materials, files_in, materials_with
from sandbox.scene.document import Scene
from sandbox.scene.merging import free_name
from sandbox.scene.saving import save
from sandbox.simulation.clock import ObjectId

_NOTCH = 2**0.25  # The wheel's factor on the size.
_CHECK_SECONDS = 1.0  # Between looks at the user's folder.


class Palette:
    def __init__(self, report: Callable[[str], None]) -> None:
        """`report` is told what is wrong with the user's files."""
        self.folder, self.size = user_folder("config") / "materials", 1.0
        self._report, self._materials = report, dict[str, Scene]()
        self._files: object = None
        self._checked = -_CHECK_SECONDS
        self._brush: tuple[object, Brush] | None = None

    @property
    def materials(self) -> Mapping[str, Scene]:
        """A file that is added or changed in the user's folder shows within a second."""
        if monotonic() - self._checked >= _CHECK_SECONDS:
            self._checked = monotonic()
            if (files := files_in(self.folder)) != self._files:
                found, problems = materials_with(self.folder)
                self._files, self._materials = files, dict(found)
                if problems:
                    self._report("\n".join(problems))
        return self._materials

    def brush(self, name: str, host: Scene) -> Brush:
        """It has the first material, if that one's file has just gone."""
        materials = self.materials
        name = name if name in materials else next(iter(materials))
        material = materials[name]
        key = name, material, host.camera, host.simulation
        if not self._brush or self._brush[0] != key:
            self._brush = key, Brush(name, material, host)
        self._brush[1].size = self.size
        return self._brush[1]

    def resize(self, notches: float) -> None:
        size = self.size * _NOTCH**notches
        self.size = 1.0 if abs(size - 1) < 0.02 else min(max(size, SIZES[0]), SIZES[1])

    def add(self, scene: Scene, selected: ObjectId) -> Path:
        """Save an object as a material. No other is replaced."""
        material = material_from(scene, selected)
        stem = re.sub(r"[^\w-]+", "-", material.title.lower()).strip("-")[:60] or "material"
        taken = {file.stem.lower() for file in files_in(self.folder)}
        path = self.folder / f"{free_name(stem, taken, bundled_materials())}.toml"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SandboxError(f"{self.folder}: cannot be made: {error.strerror}") from error
        save(material, path)
        self._checked = -_CHECK_SECONDS
        return path
