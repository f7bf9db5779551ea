"""A material's scene at the size, the place and the heading that a stroke gives it."""

import math
from typing import Any

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.errors import SceneError
from sandbox.forces.gravity import Gravity
from sandbox.maths import rotations
from sandbox.playground.library import material_of, number_at
from sandbox.playground.strokes import Layout, turn_of
from sandbox.scene.document import Scene
from sandbox.scene.edits import with_values
from sandbox.scene.material import PLACEABLE
from sandbox.scene.scaling import fitting, scaled
from sandbox.scene.view import View
from sandbox.schema import paths, tree
from sandbox.systems.rigid.body import Rigid

_DIRECTIONS = {"direction", "normal", "axis", "wind", "velocity", "spin", "amplitude"}
_NEAR_ENOUGH = (0.5, 2.0)  # Within these factors a material keeps its own size.


def fitted_to(host: Scene, guest: Scene) -> tuple[Scene, float]:
    """The material as large as the host's camera needs it, and the factor on its lengths."""
    length, time = fitting(host, View.of(host.camera), guest)
    if _NEAR_ENOUGH[0] <= length <= _NEAR_ENOUGH[1]:
        return guest, 1.0
    has_gravity = any(isinstance(f, Gravity) and f.targets is None for f in host.forces.values())
    try:
        return scaled(guest, length, math.sqrt(length) if has_gravity else time), length
    except SceneError:  # At that size it would be past some limit.
        return guest, 1.0


def posed(guest: Scene, layout: Layout, size: float) -> Scene:
    """With its `objects` laid out, and `size` times as large. The rest is as it was."""
    material, before = material_of(guest), guest
    if material.stretch:
        stretch = layout.stretch
    else:  # All of it grows with a span.
        stretch, size = 1.0, size * layout.stretch
    if size != 1:
        guest = scaled(guest, size, math.sqrt(size))
    if layout.pieces is not None:
        guest = _repeated(guest, material.objects[0], layout.pieces)
    values: list[tuple[str, Any]] = []
    for path in material.stretch:
        number = number_at(guest, path) or 0
        is_count = type(number) is int
        values.append((path, max(round(number * stretch), 2) if is_count else number * stretch))
    for section in PLACEABLE:
        for name, each in getattr(before, section).items():
            if name in material.objects:
                node = tree.descend(tree.root(guest), (section, name))
                values += moved(node, layout._replace(stretch=stretch))
            elif size != 1:
                values.append((paths.text((section, name)), each))
    return with_values(guest, values)


def _repeated(guest: Scene, name: str, pieces: Array) -> Scene:
    """With a body's one piece at each of a layout's.

    The body's `rotation` would turn the whole stack or row, so each piece takes it instead.
    """
    body = guest.bodies[name]
    assert isinstance(body, Rigid)
    whole, (offset, own) = rotations.from_angles(body.rotation), np.split(body.piece_starts[0], 2)
    headings = pieces[:, 3].round(1)
    angles: Array = np.outer(headings, (0, 1, 0))
    if any(body.rotation) or own.any():
        turn = whole @ rotations.from_angles(own.tolist())
        angles = np.round([rotations.to_angles(turn_of(each) @ turn) for each in headings], 4)
    values = {
        "rotation": (0, 0, 0),
        "positions": (pieces[:, :3] + whole @ offset).round(4),
        "rotations": angles if angles.any() else None,
    }
    return with_values(guest, [(paths.text(("bodies", name, key)), values[key]) for key in values])


def moved(under: tree.Node, layout: Layout) -> list[tuple[str, Any]]:
    """The path and the new value of each of an object's places and directions."""
    turn, values = turn_of(layout.heading), []
    for node in tree.walk(under):
        key, value = node.keys[-1], node.value
        if not (node.about and isinstance(value, tuple) and len(value) == 3):
            continue
        if key in ("position", "first", "last") or (key, node.keys[0]) == ("end", "joints"):
            value = turn @ np.multiply(value, (layout.stretch, 1, 1)) + layout.position
        elif key == "rotation" and layout.heading:
            value = rotations.to_angles(turn @ rotations.from_angles(value))
        elif key in _DIRECTIONS and any(value):
            value = turn @ value
        else:
            continue
        values.append((paths.text(node.keys), [float(f"{round(v, 6):.6g}") + 0.0 for v in value]))
    return values
