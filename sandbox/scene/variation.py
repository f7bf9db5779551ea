"""A surprise: a scene with its colours turned and its livelier values nudged."""

import colorsys
import math
from typing import Any

import numpy as np

from sandbox.maths import colors
from sandbox.maths.random import chance
from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.schema import paths, tree
from sandbox.schema.objects import MOVING
from sandbox.schema.values import ValueType

# The most that each key is multiplied or divided by. Counts vary least, as they set the cost.
_FACTORS: dict[str, dict[str, float]] = {
    "emitters": {
        "speed": 1.4,
        "size": 1.5,
        "lifetime": 1.25,
        "spread": 1.8,
        "rate": 1.25,
        "spin": 2,
    },
    "effects": {"scale": 1.5},
    "forces": {"strength": 1.8, "wind": 2, "scale": 1.6},
    "bodies": {"stiffness": 2, "pressure": 2, "shear": 4},
    "gases": {"wind": 1.5, "vorticity": 1.8, "buoyancy": 1.5, "soot": 2, "smoke": 1.6, "fuel": 1.4},
}
_COLORED = ("color", "color range", "palette", "gradient", "life gradient")


def varied(scene: Scene, seed: int) -> Scene:
    turn, values = 0.08 + 0.84 * chance(seed, "hue"), list[tuple[str, Any]]()
    for node in tree.walk(tree.root(scene)):
        if not (node.about and isinstance(node.form, ValueType) and node.value):
            continue
        section, key, path = str(node.keys[0]), str(node.keys[-1]), paths.text(node.keys)
        is_own = len(node.keys) == 3 or node.keys[2:3] == ("sources",)
        if section in MOVING and node.form.name in _COLORED:
            values.append((path, _turned(node.value, turn)))
        elif node.keys[::2] == ("effects", "rotation"):
            x, _, z = node.value
            values.append((path, (x, round(360 * chance(seed, path)) - 180, z)))
        elif is_own and (most := _FACTORS.get(section, {}).get(key)):
            scaled = np.multiply(node.value, math.pow(most, 2 * chance(seed, path) - 1))
            rounded = np.vectorize(lambda number: float(f"{number:.3g}"))(scaled)
            values.append((path, rounded.clip(*node.about.limits)))
    return with_values(scene, values)


def _turned(value: Any, turn: float) -> Any:
    if isinstance(value, tuple):
        return [_turned(part, turn) for part in value]
    if not isinstance(value, str):
        return value
    hue, saturation, brightness = colorsys.rgb_to_hsv(*colors.srgb(value))
    return colors.to_hex(colorsys.hsv_to_rgb((hue + turn) % 1, saturation, brightness))
