"""The position, rotation and outline of any scene object, read from its keys."""

from functools import lru_cache
from itertools import islice, starmap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.editor.actors import emitters_in_effect, rigid_bodies
from sandbox.forces.force import Force
from sandbox.geometry import outlines
from sandbox.maths import rotations
from sandbox.scene.edits import Set
from sandbox.scene.merging import shifted_places
from sandbox.schema import tree
from sandbox.schema.motion import Placed, Spline
from sandbox.schema.paths import Keys
from sandbox.schema.values import bounds
from sandbox.systems.emitters.emitter import Emitter
from sandbox.systems.gases.gas import Gas
from sandbox.systems.registry import Joint
from sandbox.world import World, instant_of, particles_of

_ROTATION_KEYS = ("rotation", "direction", "normal", "axis")
_MOST_OUTLINED = 32  # Of an effect's emitters.


def anchor(obj: Any) -> tuple[Keys, Any] | None:
    """The table that holds an object's position, after the path to it within the object."""
    if getattr(obj, "position", None) is not None:
        return (), obj
    return (("region",), obj.region) if getattr(obj, "region", None) else None


def parts_of(obj: Any) -> dict[Keys, Placed]:
    """The tables that can be moved alone, by their path within the object: a gas's sources."""
    sources = obj.sources if isinstance(obj, Gas) else ()
    return {("sources", number): each for number, each in enumerate(sources) if each.on is None}


def moves_of_gas(name: str, gas: Gas, position: ArrayLike) -> list[Set]:
    """The edits that take it there, with its sources and the points of its streak lines."""
    node = tree.root(gas)._replace(keys=("gases", name))
    return list(starmap(Set, shifted_places(node, np.subtract(position, gas.position))))


def centre(table: Any, time: float) -> Array:
    return np.array(table.centre(time) if isinstance(table, Placed) else table.position)


def rotation_key(table: Any) -> str | None:
    return next((key for key in _ROTATION_KEYS if hasattr(table, key)), None)


def rotation_of(table: Any) -> Array:
    if (key := rotation_key(table)) is None:
        return np.eye(3)
    return (rotations.from_angles if key == "rotation" else rotations.from_up)(getattr(table, key))


def outline(obj: Any, time: float, reach: float) -> Array:
    """World-space segments, (n, 2, 3). Axes and cones are drawn `reach` metres long."""
    parts = [outlines.NONE]
    if isinstance(obj, Emitter):
        spread, sign = np.radians(obj.spread), np.sign(sum(bounds(obj.speed)))
        aim = (
            outlines.cone(reach * np.sin(spread), reach * np.cos(spread))
            @ rotation_of(obj).T
            * sign
        )
        shape = obj.shape.outline() @ rotation_of(obj.shape).T
        parts += [aim + obj.centre(time), shape + obj.centre(time)]
    elif isinstance(obj, Collider):
        box, middle = _bounds(obj)
        parts.append(
            (outlines.box(box) + middle) @ (obj.spun(time) @ obj.turn()).T + obj.centre(time)
        )
    elif isinstance(obj, Gas):
        parts.append(outlines.box(obj.size) + obj.position)
        for source in (each for each in obj.sources if each.on is None):
            parts.append(outlines.rounded_box(source.size, source.radius) + source.centre(time))
    elif isinstance(obj, Joint) and obj.position is not None:
        cross = [outlines.box(side) for side in np.diag([0.2, 1, 0.2]) * reach]
        parts.append(np.concatenate(cross) @ rotation_of(obj).T + obj.position)
    elif isinstance(obj, Force):
        if isinstance(obj, Placed):
            axis = outlines.box((0, reach, 0)) * (rotation_key(obj) is not None)
            parts.append(
                np.concatenate([obj.outline(), axis]) @ rotation_of(obj).T + obj.centre(time)
            )
        if obj.region:
            parts.append(obj.region.outline() + obj.region.centre(time))
    if isinstance(obj, Placed) and isinstance(obj.motion, Spline):
        way = obj.path(np.linspace(0, obj.motion.period, 16 * len(obj.motion.points) + 1))[0]
        parts.append(np.stack([way[:-1], way[1:]], axis=1))
    return np.concatenate(parts)


def effect_outline(world: World, name: str, reach: float) -> Array:
    """As `outline`: the effect's axes, and the shapes of its sources."""
    effect = instant_of(world).scene.effects[name]
    axes = np.concatenate([outlines.box(side) for side in np.eye(3) * reach])
    sources = (actor.settings for actor in emitters_in_effect(world, name).values())
    shapes = [
        each.shape.outline() @ rotation_of(each.shape).T + each.centre(world.time)
        for each in islice((each for each in sources if each.emits), _MOST_OUTLINED)
    ]
    return np.concatenate([axes @ rotation_of(effect).T + effect.position, *shapes])


def collider_at(world: World, point: Array, slack: float) -> str | None:
    """The smallest visible collider whose bounding box contains a point."""
    found = []
    for name, collider in instant_of(world).colliders.items():
        if collider.enabled and collider.visible and collider.outline() is None:
            box, middle = _bounds(collider)
            turn = collider.spun(world.time) @ collider.turn()
            local = (point - collider.centre(world.time)) @ turn - middle
            found += [(box.sum(), name)] * bool((abs(local) <= box / 2 + slack).all())
    return min(found)[1] if found else None


def extent(world: World, section: str, name: str) -> Array | None:
    """Points, (n, 3), that the view must contain to frame an object."""
    obj = getattr(instant_of(world).scene, section)[name]
    moving = getattr(world, section)[name] if section in ("emitters", "bodies") else None
    if rigid := rigid_bodies(world).get(name) if section == "bodies" else None:
        reach = np.linalg.norm(rigid.settings.shape.surface.vertices, axis=1).max()
        centres = rigid.state.solids["position"]
        return np.array([centres.min(axis=0) - reach, centres.max(axis=0) + reach])
    if section == "effects":
        particles = particles_of(world)
        places = np.vstack([particles[each].position for each in emitters_in_effect(world, name)])
        if not len(places):
            return effect_outline(world, name, obj.scale).reshape(-1, 3)
        return np.vstack([np.percentile(places, (1, 99), axis=0), obj.position])
    if moving:
        corners: Array = np.percentile(moving.position, (1, 99), axis=0)
        return corners
    if placed := anchor(obj):
        return np.vstack(
            [outline(obj, world.time, 1).reshape(-1, 3), centre(placed[1], world.time)]
        )
    return None


@lru_cache(maxsize=64)
def _bounds(collider: Collider) -> tuple[Array, Array]:
    vertices = collider.mesh().vertices
    return np.ptp(vertices, axis=0), (vertices.min(axis=0) + vertices.max(axis=0)) / 2
