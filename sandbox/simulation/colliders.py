"""The colliders that one emitter or body can meet, laid out for kernels."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np

from sandbox.colliders import protocol
from sandbox.colliders.collider import Collider
from sandbox.compute.arrays import Array
from sandbox.compute.jit import Callback
from sandbox.simulation.clock import Tick

_RESPONSES = {"bounce": protocol.BOUNCE, "stick": protocol.STICK, "kill": protocol.KILL}
_SKIN = 1e-6  # Of the largest coordinate: 8 to 16 roundings of a float32.


class ColliderSet:
    """`table` has a row for each of `colliders`, placed for the current step."""

    def __init__(self, colliders: Mapping[str, Collider], pull: Iterable[float]) -> None:
        """`pull` is the steady acceleration, which decides where things come to lie."""
        # Containers come last: when a particle is crushed, they have the last word.
        self.colliders = dict(sorted(colliders.items(), key=lambda item: _contains(item[1])))
        self.table = np.zeros(len(colliders), protocol.COLLIDER_DATA)
        self._has_motion = any(collider.motion for collider in colliders.values())
        self._still: Array | None = None  # The table as it was, while an edit moves some of it.
        for row, collider in zip(self.table, self.colliders.values(), strict=True):
            _describe(row, collider)
            is_plain = collider.motion is None and collider.on_hit == "bounce"
            row["is_container"] &= is_plain
            if is_plain:
                _find_floor(row, collider, np.array(pull))
        self.table["is_container"][np.flatnonzero(self.table["is_container"])[:-1]] = False

    def place(self, start: float, end: float, tick: Tick) -> None:
        """Give moving colliders their straight line from one time to another, within a step."""
        swept = [name for section, name in tick.sweeps if section == "colliders"]
        if self._still is not None:
            self.table[:], self._still = self._still, None
        if moved := [row for row, name in enumerate(self.colliders) if name in swept]:
            self._still = self.table.copy()
            self.table["is_container"][moved] = self.table["has_floor"][moved] = False
            self.table["floor"][moved] = 0
        elif not self._has_motion:
            return
        for row, (name, collider) in zip(self.table, self.colliders.items(), strict=True):
            if collider.motion or name in swept:
                places, _ = collider.path((start, end))
                places += tick.swept(("colliders", name), (start, end))[0] if name in swept else 0
                row["origin"], row["velocity"] = places[0], (places[1] - places[0]) / (end - start)
                _fit_skin(row)


def _contains(collider: Collider) -> bool:
    return bool(getattr(collider, "inside", False))


def _describe(row: Any, collider: Collider) -> None:
    turn = collider.turn()
    flag, impact = (cast(Callback[..., Any], kernel).address for kernel in collider.kernels)
    common = {
        "flag": flag,
        "impact": impact,
        "origin": collider.position,
        "axes": turn.T,
        "turned": not np.array_equal(turn, np.eye(3)),
        "restitution": collider.restitution,
        "friction": collider.friction,
        "response": _RESPONSES[collider.on_hit],
    }
    for name, value in (common | collider.fields()).items():
        row[name] = value
    _fit_skin(row)


def _fit_skin(row: Any) -> None:
    # For each axis apart, so that a wide floor does not hold particles high above itself.
    axes = abs(row["axes"])
    largest = abs(row["origin"]) + row["half"] @ axes
    row["skin"] = _SKIN * (axes @ np.maximum(largest, min(1.0, row["half"].max())))


def _find_floor(row: Any, collider: Collider, pull: Array) -> None:
    axes = row["axes"]
    floor = collider.floor(axes @ pull)
    if floor is None or floor.facing * axes[floor.axis] @ pull >= 0:
        return
    others = [axis for axis in range(3) if axis != floor.axis]
    spans = np.zeros((2, 3)) if floor.endless else axes[others] / row["half"][others, None]
    row["floor_skin"] = row["skin"][floor.axis]
    level = floor.offset + floor.facing * row["floor_skin"]
    centre = row["origin"] + level * axes[floor.axis]
    row["floor"], row["has_floor"] = [floor.facing * axes[floor.axis], centre, *spans], True
