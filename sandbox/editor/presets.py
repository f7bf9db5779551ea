"""The Add menu's presets. Each is a small scene in `assets/presets`, which is fitted to the view.

A preset stands on its origin, and its camera says from how far it is meant to be seen.
"""

from collections.abc import Mapping
from functools import cache

from numpy.typing import ArrayLike

from sandbox.editor.additions import foot_of, rounded
from sandbox.files.access import bundled_folder
from sandbox.forces.force import Mutual
from sandbox.scene.document import Scene
from sandbox.scene.loading import load
from sandbox.scene.merging import merged
from sandbox.scene.scaling import fitting, scaled
from sandbox.scene.view import View


@cache
def presets() -> Mapping[str, Scene]:
    files = sorted((bundled_folder("assets") / "presets").glob("*.toml"))
    return {file.stem: load(file) for file in files}


def showing(kind: str) -> Scene | None:
    """For a kind of force between particles, which alone would have none to act on."""
    for preset in presets().values():
        if any(isinstance(f, Mutual) and f.type == kind for f in preset.forces.values()):
            return preset
    return None


def with_preset(scene: Scene, view: View, preset: Scene, foot: ArrayLike | None = None) -> Scene:
    """It stands at `foot`, or else where the camera aims."""
    place = foot_of(scene, view) if foot is None else rounded(foot)
    return merged(scene, scaled(preset, *fitting(scene, view, preset)), "", place)
