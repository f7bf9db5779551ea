"""A scene's emitters and forces as a prefab, which can be turned, scaled, placed and delayed.

Each value is scaled by its unit, so a larger copy plays the same motion in the same time.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sandbox.appearance.look import Look
from sandbox.compute.arrays import Array
from sandbox.forces.force import Force
from sandbox.forces.gravity import Gravity
from sandbox.maths import rotations
from sandbox.schema.declarations import Kinds, ListOf, Table, params
from sandbox.schema.motion import Motion, Placed
from sandbox.schema.objects import Timed
from sandbox.schema.tree import altered
from sandbox.schema.values import ValueType, Vector
from sandbox.systems.emitters.emitter import Emitter

T = TypeVar("T")

UNTURNED = (0.0, 0.0, 0.0)
# The power of the scale that multiplies a value in each unit.
_POWERS = {"m": 1, "m/s": 1, "m/s²": 1, "m³/m²": 1, "m³/s²": 3, "1/m": -1, "kg/m": -1, "Pa·s": -1}
_POWERS |= {"V/m": 1}


class Prefab(NamedTuple):
    emitters: Mapping[str, Emitter]
    forces: Mapping[str, Mapping[str, Force]]  # Those that act on each emitter.


class _PosedMotion(Motion):
    def __init__(self, motion: Motion, matrix: Array, delay: float) -> None:
        self._motion, self._matrix, self._delay = motion, matrix, delay

    def at(self, time: Array) -> tuple[Array, Array]:
        offset, velocity = self._motion.at(time - self._delay)
        return offset @ self._matrix.T, velocity @ self._matrix.T

    @property
    def top_speed(self) -> float:
        return self._motion.top_speed * float(np.linalg.norm(self._matrix[0]))


def prefab_of(emitters: Mapping[str, Emitter], forces: Mapping[str, Force]) -> Prefab:
    resolved = {name: force.among(forces) for name, force in forces.items()}
    felt = {
        name: {key: force for key, force in resolved.items() if force.acts_on(name)}
        for name in emitters
    }
    return Prefab(emitters, felt)


def turned(prefab: Prefab, rotation: Vector, scale: float) -> Prefab:
    """About the origin, by degrees. Gravity still pulls the same way."""
    if rotation == UNTURNED and scale == 1:
        return prefab
    turn, aimed = rotations.from_angles(rotation), _aimed_by_parents(prefab.emitters)
    emitters = {
        name: _turned(emitter, np.eye(3) if name in aimed else turn, scale)
        for name, emitter in prefab.emitters.items()
    }

    def turned_force(force: Force) -> Force:
        if isinstance(force, Gravity):
            region = force.region and _turned(force.region, turn, scale)
            return altered(_turned(force, np.eye(3), scale), region=region)
        return _turned(force, turn, scale)

    return Prefab(emitters, _each_force(prefab, turned_force))


def placed(prefab: Prefab, prefix: str, position: Vector, delay: float, **own: Any) -> Prefab:
    """Moved, with its times put off by `delay` seconds, and `prefix` before each emitter's name.

    Each emitter also gets the attributes `own`.
    """
    emitters = {}
    for name, emitter in prefab.emitters.items():
        children = tuple([altered(c, emitter=prefix + c.emitter) for c in emitter.children])
        level = None if emitter.kill_below is None else emitter.kill_below + position[1]
        values = _moved(emitter, position, delay) | {"children": children, "kill_below": level}
        emitters[prefix + name] = altered(emitter, **values, prewarm=0.0, **own)

    def placed_force(force: Force) -> Force:
        values = _moved(force, position, delay)
        for key in ("region", "flow"):
            if isinstance(part := getattr(force, key, None), Placed):
                values[key] = altered(part, **_moved(part, position, delay))
        return altered(force, **values) if values else force

    forces = _each_force(prefab, placed_force)
    return Prefab(emitters, {prefix + name: each for name, each in forces.items()})


def _each_force(prefab: Prefab, change: Any) -> dict[str, dict[str, Force]]:
    """Emitters that shared a force still do, so that they are moved in one batch."""
    unique = {id(force): force for felt in prefab.forces.values() for force in felt.values()}
    after = {key: change(force) for key, force in unique.items()}
    return {
        name: {key: after[id(force)] for key, force in felt.items()}
        for name, felt in prefab.forces.items()
    }


def _aimed_by_parents(emitters: Mapping[str, Emitter]) -> set[str]:
    """Those whose +Y is turned to a surface's normal, which has been turned already."""
    children = [child for emitter in emitters.values() for child in emitter.children]
    aimed = {child.emitter for child in children if child.inherit_normal}
    aimed -= {child.emitter for child in children if not child.inherit_normal}
    return {name for name in aimed if not emitters[name].emits}


def _moved(declared: Any, position: Vector, delay: float) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if own := getattr(declared, "position", None):
        values["position"] = own[0] + position[0], own[1] + position[1], own[2] + position[2]
        if declared.motion:
            values["motion"] = _PosedMotion(declared.motion, np.eye(3), delay)
    if isinstance(declared, Timed):
        values[declared.timed_by] = getattr(declared, declared.timed_by) + delay
    return values


def _turned(declared: T, turn: Array, scale: float) -> T:
    values: dict[str, Any] = {}
    looks = params(Look).keys() - {"size"} if isinstance(declared, Look) else ()
    for key, about in params(type(declared)).items():
        value, form = getattr(declared, key), about.form
        if value is None or key in looks:
            continue
        if isinstance(value, Motion):
            values[key] = _PosedMotion(value, turn * scale, 0.0)
        elif isinstance(form, Table | Kinds):
            values[key] = _turned(value, turn, scale)
        elif isinstance(form, ListOf):
            values[key] = tuple(_turned(each, turn, scale) for each in value)
        elif key == "rotation":
            composed = turn @ rotations.from_angles(value)
            values[key] = tuple(rotations.to_angles(composed).tolist())
        elif isinstance(form, ValueType) and form.name in ("number", "range", "vector"):
            factor = scale ** _POWERS.get(about.unit, key == "scale")
            if form.name == "vector" and key != "size":
                values[key] = tuple((turn @ value * factor).tolist())
            elif factor != 1:
                is_one = not isinstance(value, tuple)
                values[key] = value * factor if is_one else tuple(each * factor for each in value)
    if isinstance(declared, Look):
        values["light"], values["draw"] = declared.light * scale**2, _aimed(declared.draw, turn)
        extras = declared.also_draw
        values["also_draw"] = tuple(altered(e, draw=_aimed(e.draw, turn)) for e in extras)
    return altered(declared, **values)


def _aimed(drawing: T, turn: Array) -> T:
    """A drawing's lengths go by its particle's size, so only its axis changes."""
    axis = getattr(drawing, "axis", None)
    return drawing if axis is None else altered(drawing, axis=tuple((turn @ axis).tolist()))
