"""What a plot shows now, as arrays. It does not depend on ImGui."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.scene.document import first_time
from sandbox.scene.measures.measure import Measure, Plot
from sandbox.world import World, series_of
from sandbox.world.measures.columns import per, titles_of, with_unit
from sandbox.world.measures.series import edges_of

Interval = tuple[float, float]
_MOST_POINTS, _CURVE_POINTS = 4000, 600
_LEAST_SPAN = 0.01  # Of the values' size, so that what is conserved looks flat.
_LARGEST = 1e100  # Of an axis.


class Line(NamedTuple):
    label: str
    x: Array
    y: Array
    bar_width: float = 0.0  # If it is a histogram.
    is_under: bool = False  # Another may cover it.


class Figure(NamedTuple):
    lines: list[Line]
    curve: Line | None  # Its formula.
    x_label: str
    y_label: str
    x_range: Interval
    y_range: Interval


def figure_of(world: World, plot: Plot) -> Figure:
    series, measures, start = series_of(world), world.scene.measures, world.time - plot.seconds
    used = {*plot.measures, plot.against, *plot.variables}
    rows = {name: each.rows(start) for name, each in series.items() if name in used}
    shown = {name: measures[name] for name in plot.measures}
    numbers = {name: each for name, each in rows.items() if measures[name].is_number}
    units = list(dict.fromkeys(each.unit for each in shown.values()))
    y_label = with_unit(", ".join(shown) if len(shown) < 3 else "", ", ".join(filter(None, units)))
    if any(each.bins for each in shown.values()):
        lines = [_bars(name, each, rows[name]) for name, each in shown.items()]
        x_range = plot.x_range or _ends(np.ravel([each.range for each in shown.values()]))
        x, x_label = np.linspace(*x_range, _CURVE_POINTS), y_label
        y_label = with_unit("density", ", ".join(map(per, units)))
        values = {name: _mean(each[:, 1]) for name, each in numbers.items()}
        values |= dict.fromkeys(shown, x)
    elif plot.against is not None:
        lines = _lines(shown, rows, rows[plot.against])
        x_range = plot.x_range or _fitted([rows[plot.against][:, 1]])
        x = np.linspace(*x_range, _CURVE_POINTS)
        x_label = with_unit(plot.against, measures[plot.against].unit)
        values = {name: _mean(each[-1:, 1]) for name, each in numbers.items()} | {plot.against: x}
    else:
        if plot.x_range:
            rows = {name: series[name].rows(plot.x_range[0]) for name in rows}
        lines, x_label = _lines(shown, rows, None), "t (s)"
        start = max(start, first_time(world.scene))
        x_range = plot.x_range or (start, start + plot.seconds)
        x = np.linspace(*x_range, _CURVE_POINTS)
        values = {"t": x} | {name: _at_times(rows[name], x) for name in numbers}
    curve = None
    if formula := plot.curve:
        y = formula.evaluate({"t": world.time, "x": x, **values})
        curve = Line("formula", x, np.array(np.broadcast_to(y, x.shape)))
    return Figure(lines, curve, x_label, y_label, x_range, plot.y_range or _y_range(lines, curve))


def beside(left: Figure, right: Figure, plot: Plot) -> Figure:
    """Both sides of a comparison, on the same axes. The formula is the left one's."""
    lines = [
        line._replace(
            label=f"{side}: {line.label}" if len(left.lines) > 1 else side, is_under=side == "left"
        )
        for pair in zip(left.lines, right.lines, strict=False)
        for side, line in zip(("left", "right"), pair, strict=True)
    ]
    x_range = _ends(np.array([*left.x_range, *right.x_range]))
    y_range = plot.y_range or _y_range(lines, left.curve)
    return left._replace(lines=lines, x_range=x_range, y_range=y_range)


def _bars(name: str, measure: Measure, rows: Array) -> Line:
    edges = edges_of(measure)
    heights = rows[:, 1:].sum(axis=0) / max(len(rows), 1)
    return Line(name, (edges[1:] + edges[:-1]) / 2, heights, edges[1] - edges[0])


def _lines(
    shown: Mapping[str, Measure], rows: Mapping[str, Array], against: Array | None
) -> list[Line]:
    lines = []
    for name, measure in shown.items():
        own = rows[name]
        x = own[:, 0] if against is None else _at_times(against, own[:, 0])
        for label, y in zip(titles_of(name, measure), own[:, 1:].T, strict=True):
            kept = _outline(y)
            lines.append(Line(label, x[kept], y[kept]))
    return lines


def _outline(y: Array) -> Array:
    """Indices of the few to draw: the least and the greatest of each run, so no peak is lost."""
    if len(y) <= _MOST_POINTS:
        return np.arange(len(y))
    size = -(-2 * len(y) // _MOST_POINTS)
    starts = np.arange(0, len(y) - size + 1, size)
    runs = y[: len(starts) * size].reshape(-1, size)
    ends = np.sort([runs.argmin(axis=1), runs.argmax(axis=1)], axis=0) + starts
    return np.concatenate([ends.T.ravel(), np.arange(runs.size - 1, len(y))])


def _at_times(rows: Array, times: Array) -> Array:
    """NaN before its first sample, and after its last."""
    if not len(rows):
        return np.full(len(times), np.nan)
    return np.interp(times, rows[:, 0], rows[:, 1], np.nan, np.nan)


def _mean(values: Array) -> Array:
    return np.array(values.mean() if len(values) else np.nan)


def _y_range(lines: list[Line], curve: Line | None) -> Interval:
    """A formula widens it only so far, as one with a pole would flatten the samples."""
    parts = [line.y for line in lines]
    if curve:
        low, high = _fitted(parts)
        reach = 2 * max(high - low, abs(low), abs(high))
        has_samples = any(np.isfinite(each).any() for each in parts)
        parts.append(curve.y.clip(low - reach, high + reach) if has_samples else curve.y)
    if any(line.bar_width for line in lines):
        return 0.0, _fitted([*parts, np.zeros(1)])[1]
    return _fitted(parts)


def _fitted(parts: list[Array]) -> Interval:
    values = np.concatenate([*parts, []])
    values = values[abs(values) < _LARGEST]
    low, high = _ends(values) if len(values) else (0.0, 0.0)
    half = 0.55 * max(high - low, _LEAST_SPAN * abs(high))
    half = half if half > 1 / _LARGEST else 1.0
    return (low + high) / 2 - half, (low + high) / 2 + half


def _ends(values: Array) -> Interval:
    return float(values.min()), float(values.max())
