"""Actions change a world's state, but not its scene. They are logged, and so can be rewound."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Protocol, TypeVar

from sandbox.errors import SandboxError, suggest
from sandbox.schema.declarations import LARGEST
from sandbox.schema.values import Vector
from sandbox.simulation.shared import Shared
from sandbox.simulation.system import Actor, System

S = TypeVar("S", bound=System[Any])
A = TypeVar("A", bound=Actor[Any])


class ActionContext(Protocol):
    """What an action may do to a world."""

    shared: Shared

    def system(self, kind: type[S]) -> S: ...

    def all_actors(self) -> Iterable[Actor[Any]]: ...

    def start_late(self, path: str) -> None: ...


class Action(ABC):
    __slots__ = ()  # A game's log has many.

    @abstractmethod
    def perform(self, world: ActionContext) -> None:
        """Raises `SandboxError` before it changes anything."""


def actor_named(action: str, what: str, name: str, system: System[A]) -> A:
    if name not in system.actors:
        advice = suggest(name, system.actors)
        raise SandboxError(f'{action}: there is no {what} "{name}": {advice}')
    return system.actors[name]


def vector_of(what: str, value: Any) -> Vector:
    try:
        x, y, z = (math.nan if isinstance(part, str) else float(part) for part in value)
    except (TypeError, ValueError, OverflowError):
        x = y = z = math.nan
    if not all(abs(part) <= LARGEST for part in (x, y, z)):
        raise SandboxError(f"{what}: expected three numbers within ±{LARGEST:g}, got {value!r}")
    return x, y, z


def whole_number(action: str, count: Any) -> int:
    is_whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
    if not is_whole or not 0 <= int(count) < 2**62:
        raise SandboxError(f"{action}: expected a whole number from 0 up, got {count!r}")
    return int(count)
