"""Users' own forces, written as NumPy functions."""

import dataclasses
import inspect
import traceback
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import numpy as np

from sandbox.compute.arrays import Array, Table, frozen
from sandbox.errors import SandboxError
from sandbox.forces import FORCES
from sandbox.forces.force import RATE, Force, Sample
from sandbox.schema.declarations import declare, param, params
from sandbox.schema.values import Integer, Number, Switch, Vector

F = TypeVar("F", bound=Callable[..., Any])

_VALUE_TYPES = {bool: Switch, int: Number, float: Number, tuple: Vector}


class ForceInput(NamedTuple):
    """One block of particles, as a user's force sees it. The arrays are read-only."""

    position: Array  # (n, 3), m
    velocity: Array  # (n, 3), m/s
    age: Array  # (n,), s
    mass: Array  # (n,), kg
    radius: Array  # (n,), m
    charge: Array  # (n,), C
    time: float  # s
    id: Array  # (n,) uint32: an emitted particle's, or the number of a node or a piece


def force(function: F) -> F:
    """Register `function(particles, **settings)` as a kind of force, under its own name.

    It returns accelerations in m/s², (n, 3). It is called from several threads with different
    blocks of particles, so it must keep no state. Each further parameter becomes a key of the
    scene with a widget. Its default is a number, a bool, three numbers, or `param` of one.
    """
    name = function.__name__.lower()
    if name in FORCES and not issubclass(FORCES[name], _CustomForce):
        raise SandboxError(f"{name} is a built-in force: give the function another name")
    settings = list(inspect.signature(function).parameters.values())[1:]
    fields = {setting.name: _field(name, setting) for setting in settings}
    members = {
        "__doc__": inspect.getdoc(function) or "",
        "__annotations__": {
            setting.name: Integer
            if setting.annotation in (int, "int")
            else _VALUE_TYPES[type(fields[setting.name].default)]
            for setting in settings
        },
        "type": name,
        "function": staticmethod(function),
    }
    FORCES.add(declare(type(name, (_CustomForce,), members | fields)))
    return function


def registered() -> list[Callable[..., Any]]:
    return [kind.function for kind in FORCES.values() if issubclass(kind, _CustomForce)]


def _field(kind: str, setting: inspect.Parameter) -> Any:
    field = setting.default
    if not isinstance(field, dataclasses.Field):
        field = param(tuple(field) if isinstance(field, list) else field, "")
    if setting.name in ("type", "function") or hasattr(_CustomForce, setting.name):
        raise SandboxError(f"{kind}: every force has a `{setting.name}`: rename the parameter")
    if type(field.default) not in _VALUE_TYPES or np.shape(field.default) not in ((), (3,)):
        raise SandboxError(
            f"{kind}: `{setting.name}` needs a default: a number, a bool or three numbers"
        )
    return dataclasses.field(default=field.default, metadata=field.metadata)


def _by_name(name: str, keys: dict[str, Any]) -> Force:
    if name not in FORCES:
        raise SandboxError(f"the force {name} is not registered in this process")
    return cast(Force, FORCES[name](**keys))


class _CustomForce(Force):
    function: ClassVar[Callable[..., Any]]

    def __reduce__(self) -> tuple[Any, ...]:
        # Its class was made on the fly, so another process finds it by name.
        return _by_name, (self.type, {key: getattr(self, key) for key in params(type(self))})

    @property
    def reads_id(self) -> bool:
        return True

    def add_to(self, field: Table, sample: Sample) -> None:
        arrays = map(frozen, (sample.position.T, sample.velocity.T, sample.age))
        matter = (np.broadcast_to(value, sample.age.shape) for value in sample.matter)
        particles = ForceInput._make([*arrays, *matter, sample.time, frozen(sample.all_ids())])
        own = [key for key in params(type(self)) if key not in params(Force)]
        try:
            acceleration = type(self).function(
                particles, **{key: getattr(self, key) for key in own}
            )
            acceleration = np.asarray(acceleration, field.dtype)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:2]
            place = "".join(f" at {frame.filename}:{frame.lineno}" for frame in frames)
            raise SandboxError(f"the force {self.type} raised {error!r}{place}") from error
        if acceleration.shape not in ((3,), particles.position.shape):
            raise SandboxError(
                f"the force {self.type} returned shape {acceleration.shape}, "
                f"not {particles.position.shape} or (3,)"
            )
        if not np.isfinite(acceleration).all():
            raise SandboxError(f"the force {self.type} returned NaN or infinity")
        field[:RATE] += acceleration.T.reshape(3, -1)
