"""Where a scene's things are, which way they face, and their outlines. It goes by their keys."""

from functools import lru_cache
from typing import Any

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.forces.force import Force
from sandbox.geometry import outlines
from sandbox.maths import rotations
from sandbox.schema.motion import Placed
from sandbox.schema.values import bounds
from sandbox.systems.emitters.emitter import Emitter
from sandbox.world import World

_TURNING_KEYS = ("rotation", "direction", "normal", "axis")


def anchor(thing: Any) -> tuple[tuple[str, ...], Any] | None:
    """The keys within a thing, and the table there, that has its position."""
    if hasattr(thing, "position"):
        return (), thing
    return (("region",), thing.region) if getattr(thing, "region", None) else None


def centre(table: Any, time: float) -> Array:
    return np.array(table.centre(time) if isinstance(table, Placed) else table.position)


def turning_key(table: Any) -> str | None:
    return next((key for key in _TURNING_KEYS if hasattr(table, key)), None)


def turn_of(table: Any) -> Array:
    if (key := turning_key(table)) is None:
        return np.eye(3)
    return (rotations.from_angles if key == "rotation" else rotations.from_up)(getattr(table, key))


def outline(thing: Any, time: float, reach: float) -> Array:
    """Segments in the world. `reach` is the length in metres of what has none of its own."""
    parts = [outlines.NONE]
    if isinstance(thing, Emitter):
        spread, sign = np.radians(thing.spread), np.sign(sum(bounds(thing.speed)))
        aim = (
            outlines.cone(reach * np.sin(spread), reach * np.cos(spread)) @ turn_of(thing).T * sign
        )
        shape = thing.shape.outline() @ turn_of(thing.shape).T
        parts += [aim + thing.centre(time), shape + thing.centre(time)]
    elif isinstance(thing, Collider):
        box, middle = _bounds(thing)
        parts.append((outlines.box(box) + middle) @ thing.turn().T + thing.centre(time))
    elif isinstance(thing, Force):
        if isinstance(thing, Placed):
            axis = outlines.box((0, reach, 0)) * (turning_key(thing) is not None)
            parts.append(
                np.concatenate([thing.outline(), axis]) @ turn_of(thing).T + thing.centre(time)
            )
        if thing.region:
            parts.append(thing.region.outline() + thing.region.centre(time))
    return np.concatenate(parts)


def collider_at(world: World, point: Array, slack: float) -> str | None:
    """The smallest collider that can be seen, and whose bounds hold a point."""
    found = []
    for name, collider in world.scene.colliders.items():
        if collider.enabled and collider.visible and collider.outline() is None:
            box, middle = _bounds(collider)
            local = (point - collider.centre(world.time)) @ collider.turn() - middle
            found += [(box.sum(), name)] * bool((abs(local) <= box / 2 + slack).all())
    return min(found)[1] if found else None


def extent(world: World, section: str, name: str) -> Array | None:
    """Points, (n, 3), that a picture of a thing should hold."""
    thing = getattr(world.scene, section)[name]
    moving = getattr(world, section)[name] if section in ("emitters", "bodies") else None
    if moving:
        corners: Array = np.percentile(moving.position, (1, 99), axis=0)
        return corners
    if placed := anchor(thing):
        return np.vstack(
            [outline(thing, world.time, 1).reshape(-1, 3), centre(placed[1], world.time)]
        )
    return None


@lru_cache(maxsize=64)
def _bounds(collider: Collider) -> tuple[Array, Array]:
    vertices = collider.mesh().vertices
    return np.ptp(vertices, axis=0), (vertices.min(axis=0) + vertices.max(axis=0)) / 2
