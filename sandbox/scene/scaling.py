"""A scene at another size and pace. Each value is scaled by its unit, and densities stay."""

import re
from functools import cache

import numpy as np

from sandbox.scene.document import SECTIONS, Scene
from sandbox.scene.edits import with_values
from sandbox.scene.view import View
from sandbox.schema import paths, tree

# The powers of length and of time that each base unit goes by.
_BASES = {"m": (1, 0), "s": (0, 1), "kg": (3, 0), "N": (4, -2), "Pa": (2, -2)}
_EXPONENTS = {"": 1, "²": 2, "³": 3}
_UNITLESS = {"light": (2, 0), "scale": (1, 0)}  # A brightness at 1 m, and a model's size.
_PACE = 2.5  # To the eye, a guest is never more than so many times faster or slower.


def fitting(host: Scene, view: View, guest: Scene) -> tuple[float, float]:
    """The factors on a guest's lengths and times that make it look as from its own camera.

    Its times follow its size, so that it falls as the host's own things do, unless that would be
    too fast or too slow to watch.
    """
    length = float(f"{view.half_height / View.of(guest.camera).half_height:.2g}")
    speed = host.simulation.speed
    return length, float(np.clip(np.sqrt(length), speed / _PACE, speed * _PACE))


def scaled(scene: Scene, length: float, time: float) -> Scene:
    """Its objects, with factors on their lengths and their times. Curves are left as they are.

    Gravity stays the same if `time` is the square root of `length`.
    """
    values = []
    for node in tree.walk(tree.root(scene)):
        about, value = node.about, node.value
        if not (about and node.keys[0] in SECTIONS and value):
            continue
        is_points = getattr(node.form, "name", "") == "vectors"
        numbers = sum(value, ()) if is_points else value if isinstance(value, tuple) else (value,)
        if not all(isinstance(each, float) for each in numbers):
            continue
        of_length, of_time = _UNITLESS.get(str(node.keys[-1])) or _powers(about.unit)
        factor = length**of_length * time**of_time
        # A rare key that was left alone stays out of the user's file.
        if abs(factor - 1) > 1e-9 and not (about.advanced and value == about.default):
            new = np.clip([float(f"{each * factor:.4g}") for each in numbers], *about.limits)
            values.append((paths.text(node.keys), new.reshape(np.shape(value)).tolist()))
    return with_values(scene, values)


@cache
def _powers(unit: str) -> tuple[int, int]:
    """Of length and of time, in a unit such as m³/(kg·s²)."""
    total = np.zeros(2, int)
    for number, side in enumerate(unit.split("/")):
        for base, exponent in re.findall(r"([A-Za-z]+)([²³]?)", side):
            total += np.multiply(_BASES.get(base, (0, 0)), _EXPONENTS[exponent]) * (
                -1 if number else 1
            )
    return int(total[0]), int(total[1])
