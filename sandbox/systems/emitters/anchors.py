"""Particles that are stuck to colliders. The `anchor` buffer has 1 + the collider's row, or 0."""

from collections.abc import Sequence

import numpy as np

from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.schema.declarations import params

# An edit of any other key of a collider frees what is stuck to it.
_HARMLESS = {"color", "mottle", "visible", "targets", "restitution", "friction"}


def renumbered(
    anchor: Array, before: Sequence[Collider], after: Sequence[Collider], travels: Sequence[bool]
) -> Array:
    """The buffer for new colliders. One that `travels` to a new place takes its particles along."""
    numbers = np.zeros(len(before) + 1)
    for number in np.unique(anchor[anchor > 0]).astype(int):
        same = (_is_same(before[number - 1], *each) for each in zip(after, travels, strict=True))
        numbers[number] = next((row + 1 for row, found in enumerate(same) if found), 0)
    result: Array = numbers[anchor.astype(int)]
    return result


def _is_same(was: Collider, now: Collider, travels: bool) -> bool:
    ignored = _HARMLESS | {"position"} if travels else _HARMLESS
    keys = (key for key in params(type(now)) if key not in ignored)
    return type(was) is type(now) and all(getattr(was, key) == getattr(now, key) for key in keys)
