"""The Add menu's presets. Each is a small scene in `assets/presets`, which is fitted to the view.

A preset stands on its origin, and its camera says from how far it is meant to be seen.
"""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sandbox.editor.additions import foot_of, rounded
from sandbox.files.access import bundled_folder
from sandbox.forces.force import Mutual
from sandbox.scene.document import Scene
from sandbox.scene.loading import load
from sandbox.scene.merging import merged
from sandbox.scene.scaling import scaled
from sandbox.scene.view import View

_PACE = 2.5  # To the eye, a preset is never more than so many times faster or slower.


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
    """It stands at `foot`, or else where the camera aims.

    Its times follow its size, so that it falls as the scene's own things do, unless that would be
    too fast or too slow to watch.
    """
    length = rounded(view.half_height / View.of(preset.camera).half_height, 2)
    speed = scene.simulation.speed
    time = float(np.clip(math.sqrt(length), speed / _PACE, speed * _PACE))
    place = foot_of(scene, view) if foot is None else rounded(foot)
    return merged(scene, scaled(preset, length, time), "", place)
