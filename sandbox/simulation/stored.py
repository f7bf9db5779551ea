"""How an actor's state goes into a state file, as named arrays, and comes back."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from sandbox.compute.arrays import Array

Quantities = Mapping[str, Array]


class MisfitError(Exception):
    """What was saved does not suit the object as the scene now has it. The text says how."""


class Storage(NamedTuple):
    """For the actors of one system."""

    quantities: Callable[[Any], dict[str, Any]]
    # Gives a new actor those. It raises `MisfitError`, before it has changed anything.
    take: Callable[[Any, Quantities], None]


def fitting(saved: Quantities, key: str, *shape: int) -> Array:
    """A quantity that must be there, with this shape, as float64."""
    if key not in saved:
        raise MisfitError(f"it has no `{key}`")
    if saved[key].shape != shape:
        raise MisfitError(f"its `{key}` has the shape {saved[key].shape}, and {shape} is needed")
    return saved[key].astype(float, order="C")


def unit_quaternions(values: Array) -> Array:
    if not ((lengths := np.linalg.norm(values, axis=-1, keepdims=True)) > 1e-6).all():
        raise MisfitError("an orientation is all zeros")
    units: Array = values / lengths
    return units
