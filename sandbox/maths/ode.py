"""The classic integrators, for any system that has a phase space."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sandbox.compute.arrays import Array

MAX_ATTEMPTS = 3000  # Of the adaptive method, in one step.


class System(Protocol):
    """A state is (2, ...): coordinates, then their rates of change."""

    def get_state(self) -> Array: ...

    def set_state(self, state: Array) -> None: ...

    def derivative(self, time: float) -> Array: ...


class StalledError(ArithmeticError):
    """The adaptive method cannot meet its tolerance within its budget of steps."""


@dataclass(frozen=True)
class Tableau:
    """A Butcher tableau: an explicit Runge-Kutta method's stage coefficients, and its weights."""

    stages: tuple[tuple[float, ...], ...]
    weights: tuple[float, ...]

    def __call__(self, system: System, time: float, step: float) -> None:
        start = system.get_state()
        slopes = self.slopes(system, time, step, system.derivative(time))
        system.set_state(start + _blend(slopes, self.weights, step))

    def slopes(self, system: System, time: float, step: float, first: Array) -> list[Array]:
        start, slopes = system.get_state(), [first]
        for coefficients in self.stages:
            system.set_state(start + _blend(slopes, coefficients, step))
            slopes.append(system.derivative(time + step * math.fsum(coefficients)))
        return slopes


def _blend(slopes: Sequence[Array], coefficients: Sequence[float], step: float) -> Array:
    first, *rest = (k * (c * step) for k, c in zip(slopes, coefficients, strict=True) if c)
    return sum(rest, first)


def semi_implicit(system: System, time: float, step: float) -> None:
    position, velocity = system.get_state()
    velocity = velocity + step * system.derivative(time)[1]
    system.set_state(np.array([position + step * velocity, velocity]))


def verlet(system: System, time: float, step: float) -> None:
    """Velocity Verlet. Its second force sees a predicted velocity, so damping is second order."""
    position, velocity = system.get_state()
    kick = step / 2 * system.derivative(time)[1]
    position, velocity = position + step * (velocity + kick), velocity + kick
    system.set_state(np.array([position, velocity + kick]))
    system.set_state(np.array([position, velocity + step / 2 * system.derivative(time + step)[1]]))


FIXED: dict[str, Callable[[System, float, float], None]] = {
    "euler": Tableau((), (1,)),
    "semi-implicit": semi_implicit,
    "midpoint": Tableau(((1 / 2,),), (0, 1)),
    "heun": Tableau(((1,),), (1 / 2, 1 / 2)),
    "verlet": verlet,
    "rk4": Tableau(((1 / 2,), (0, 1 / 2), (0, 0, 1)), (1 / 6, 1 / 3, 1 / 3, 1 / 6)),
}

# Dormand and Prince's pair. The last stage is the fifth-order result; the weights give its error.
_PAIR = Tableau(
    (
        (1 / 5,),
        (3 / 40, 9 / 40),
        (44 / 45, -56 / 15, 32 / 9),
        (19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729),
        (9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656),
        (35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84),
    ),
    (71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40),
)


def adaptive(system: System, time: float, span: float, tolerance: float, stride: float) -> float:
    """Cross exactly `span` seconds, trying steps of `stride` first. Returns the next `stride`.

    No step's error in any value is above `tolerance` × (1 + its size). Raises `StalledError`.
    """
    left, slope = span, system.derivative(time)
    for _ in range(MAX_ATTEMPTS):
        start, step = system.get_state(), min(stride, left)
        slopes = _PAIR.slopes(system, time + span - left, step, slope)
        error = abs(_blend(slopes, _PAIR.weights, step)) / (tolerance * (1 + abs(start)))
        worst = float(np.nan_to_num(error.max(initial=1e-10), nan=1e10))
        proposed = step * min(max(0.9 * worst**-0.2, 0.2), 5.0)
        if worst > 1:
            system.set_state(start)
        elif step == left:  # A step that was cut short says little about the next.
            return min(max(proposed, stride), span)
        else:
            left, slope = left - step, slopes[-1]
        stride = proposed
        if stride < 1e-14 * span:
            break
    raise StalledError
