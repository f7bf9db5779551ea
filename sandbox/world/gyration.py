"""Saying when a magnetic field turns a charge faster than steps can follow."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sandbox import limits
from sandbox.forces.magnetic import Magnetic
from sandbox.forces.net_force import NetForce
from sandbox.scene.document import Scene

_MOST_TURN = 0.5  # rad in a substep. The period is then 2% too long.
_MOST_SAMPLED = math.pi / 2  # rad in a step. With substeps the path is true, but its samples alias.
_GOOD_TURN = 0.1  # rad in a step


def messages(scene: Scene, actors: Iterable[Any]) -> Iterator[str]:
    """A line for each emitter or body that turns too far in a step."""
    if not any(isinstance(force, Magnetic) for force in scene.forces.values()):
        return
    for actor in actors:
        settings = actor.settings
        if not (settings.enabled and np.any(getattr(settings, "charge", 0))):
            continue
        if not isinstance(forces := getattr(actor, "forces", None), NetForce):
            continue
        turning, most = _turning(forces), _MOST_TURN * getattr(settings, "substeps", 1)
        if (turn := turning / scene.simulation.step_rate) > min(most, _MOST_SAMPLED):
            yield (
                f'The magnetic field turns "{actor.name}" by up to {turn / math.tau:.3g} turns in '
                f"a step, so its timing is wrong, and its path may be. {_advice(turning)}."
            )


def _turning(forces: NetForce) -> float:
    """The largest q B / m in rad/s. A coil counts with the field at its centre."""
    everywhere, local = np.zeros(3), 0.0
    for force in forces.magnetic:
        if force.radius or force.region:
            local = max(local, math.hypot(*force.field))
        else:
            everywhere += force.field
    per_kilogram = np.abs(np.divide(forces.matter.charge, forces.matter.mass)).max(initial=0)
    return float(per_kilogram * (math.hypot(*everywhere) + local))


def _advice(turning: float) -> str:
    most, needed = limits.STEP_RATE, turning / _GOOD_TURN
    if turning / _MOST_TURN <= most:
        return f"Raise simulation.step_rate to {min(_rounded_up(needed), most):.0f}"
    return (
        f"Raise simulation.step_rate to its limit, {most}, "
        f"and make the field {_rounded_up(needed / most):g} times weaker"
    )


def _rounded_up(value: float) -> float:
    """To two figures."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / unit) * unit
