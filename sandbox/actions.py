"""Actions change a world's state, but not its scene. They are logged, and so can be rewound."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from sandbox.bodies.company import Company
from sandbox.core.errors import SandboxError, suggest
from sandbox.emitters.population import Population
from sandbox.geometry.mesh import pair_keys

T = TypeVar("T")


class Action(ABC):
    @abstractmethod
    def perform(self, population: Population, company: Company, time: float) -> None:
        """Raises `SandboxError` before it changes anything."""


@dataclass(frozen=True)
class Burst(Action):
    emitter: str
    count: int

    def perform(self, population: Population, company: Company, time: float) -> None:
        _find("burst", "emitter", self.emitter, population.systems)
        population.burst(self.emitter, whole_number("burst", self.count), time)


@dataclass(frozen=True)
class Cut(Action):
    body: str
    springs: tuple[int, ...]  # Rows among those that the body has at that moment.

    def perform(self, population: Population, company: Company, time: float) -> None:
        system = _find("cut", "body", self.body, company.systems)
        ends = system.rig.structure.springs.ends
        rows = [whole_number("cut", row) for row in self.springs]
        if rows and max(rows) >= len(ends):
            raise SandboxError(f"cut: there is no spring {max(rows)}: {self.body} has {len(ends)}")
        system.cut(pair_keys(ends[rows]))


def whole_number(action: str, count: Any) -> int:
    is_whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
    if not is_whole or not 0 <= int(count) < 2**62:
        raise SandboxError(f"{action}: expected a whole number from 0 up, got {count!r}")
    return int(count)


def _find(action: str, what: str, name: str, things: Mapping[str, T]) -> T:
    if name not in things:
        raise SandboxError(f'{action}: there is no {what} "{name}": {suggest(name, things)}')
    return things[name]
