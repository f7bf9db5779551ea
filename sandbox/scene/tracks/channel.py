"""A track's value as a function of time."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from sandbox.maths import colors
from sandbox.scene.tracks.track import Track
from sandbox.schema.paths import Keys
from sandbox.schema.values import bounds

_EPSILON = 1e-9  # s. Keeps rounding from putting a key off until the next step.


def _number(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


def _integer(a: int, b: int, share: float) -> int:
    return round(a + (b - a) * share)


def _vector(a: Sequence[float], b: Sequence[float], share: float) -> tuple[float, float, float]:
    (x, y, z), (u, v, w) = a, b
    return x + (u - x) * share, y + (v - y) * share, z + (w - z) * share


def _color(a: str, b: str, share: float) -> str:
    light = _vector(colors.linear(a), colors.linear(b), share)
    return "#" + bytes(map(colors.to_byte, light)).hex()


def _either_end(mix: Callable[[Any, Any, float], Any], a: Any, b: Any, share: float) -> Any:
    (low, high), (next_low, next_high) = (v if type(v) is tuple else (v, v) for v in (a, b))
    return mix(low, next_low, share), mix(high, next_high, share)


def _range(a: Any, b: Any, share: float) -> Any:
    is_single = type(a) is type(b) is float
    return a + (b - a) * share if is_single else _either_end(_number, a, b, share)


def _integer_range(a: Any, b: Any, share: float) -> Any:
    is_single = type(a) is type(b) is int
    return _integer(a, b, share) if is_single else _either_end(_integer, a, b, share)


def _color_range(a: Any, b: Any, share: float) -> Any:
    is_single = type(a) is type(b) is str
    return _color(a, b, share) if is_single else _either_end(_color, a, b, share)


# The types of value that can have a track, and what lies between two keys of each.
MIXES: dict[str, Callable[[Any, Any, float], Any] | None] = {
    "number": _number,
    "integer": _integer,
    "vector": _vector,
    "color": _color,
    "range": _range,
    "integer range": _integer_range,
    "color range": _color_range,
    "switch": None,
}


class Channel:
    """A track, with the value that it sets found and its keys validated. It never changes."""

    def __init__(
        self, track: Track, keys: Keys, form: str, values: Sequence[Any], is_direction: bool
    ) -> None:
        """`keys` lead from the scene object to a value whose type is `form`."""
        self.keys, self.form, self.values, self.is_direction = keys, form, values, is_direction
        self._times = [time for time, _ in track.keys]
        self._mix = None if track.easing == "step" else MIXES[form]
        self._is_smooth = track.easing == "smooth"
        self._period = self._times[-1] if track.repeat and self._times[-1] > _EPSILON else 0.0
        # By the number of keys passed: a start and a length, s, the two values, and their mix.
        self._spans: list[tuple[float, float, Any, Any, Any]] = [
            (begin, end - begin, a, b, None if a == b else self._mix)
            for (begin, a), (end, b) in pairwise(zip(self._times, values, strict=True))
        ]
        self._spans.insert(0, (0.0, 0.0, values[0], None, None))
        self._spans.append((0.0, 0.0, values[-1], None, None))

    def at(self, time: float) -> Any:
        """The value at a time, s."""
        if time < 0:  # A world is prewarming.
            time = 0.0
        elif self._period:
            time = (time + _EPSILON) % self._period - _EPSILON
        begin, length, a, b, mix = self._spans[bisect_right(self._times, time + _EPSILON)]
        if mix is None or time <= begin:
            return a
        share = (time - begin) / length
        if self._is_smooth:
            share *= share * (3.0 - 2.0 * share)
        return a + (b - a) * share if mix is _number else mix(a, b, share)

    def jumps(self, start: float, end: float) -> bool:
        """Whether the value may be discontinuous after `start` and up to `end`, s."""
        times, values = self._times, self.values
        if self._mix is None:
            return True
        start, end = start + _EPSILON, end + _EPSILON
        spans = [(start, end)]
        if self._period and start > 0:
            (turn, start), (last_turn, end) = (divmod(t, self._period) for t in (start, end))
            if turn != last_turn and values[-1] != self.at(0.0):
                return True
            spans = [(start, end)] if turn == last_turn else [(start, self._period), (0.0, end)]
        return any(
            times[k] == times[k - 1] and values[k] != values[k - 1]
            for low, high in spans
            for k in range(max(bisect_right(times, low), 1), bisect_right(times, high))
        )

    def mean_until(self, time: float) -> float:
        """Of a number, from time 0. Times that time, it is how far a rate has carried things."""
        if time <= 0:
            return float(self.at(0.0))
        turns, rest = divmod(time, self._period) if self._period else (0.0, time)
        return (turns * self._integral(self._period) + self._integral(rest)) / time

    def _integral(self, time: float) -> float:
        times, values = self._times, self.values
        total: float = values[0] * min(time, times[0]) + values[-1] * max(time - times[-1], 0.0)
        for (begin, a), (end, b) in pairwise(zip(times, values, strict=True)):
            if begin < min(time, end):
                share = min((time - begin) / (end - begin), 1.0)
                eased = share**3 - share**4 / 2 if self._is_smooth else share**2 / 2
                total += (end - begin) * (a * share + (b - a) * eased * bool(self._mix))
        return total

    @property
    def largest(self) -> Any:
        """The value that asks most of the machine. A path is fastest at its shortest period."""
        values = self.values
        if self.form == "vector":
            return tuple(max(parts, key=abs) for parts in zip(*values, strict=True))
        if self.form.startswith("color"):
            return values[0]
        if self.keys[-1] == "period":
            return min(values)
        return max(values, key=lambda value: max(map(abs, bounds(value))))
