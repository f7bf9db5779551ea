"""One row that sums up a run's measures."""

from collections.abc import Iterable

import numpy as np

from sandbox.compute.arrays import Array
from sandbox.export.data.measures import Column

_MOST_KEPT = 2**22  # Numbers, of the latest samples, from which periods are found.
_LEAST_SWING = 1e-6  # Of the values' size. Less is taken for rounding.
_MOST_JITTER = 0.1  # Of a period: the deviation of the times between crossings.


def summary_columns(columns: list[Column]) -> list[Column]:
    """A histogram's bin has only its mean."""
    found = []
    for title, unit, _, is_bin in columns:
        units = dict.fromkeys(["mean"] if is_bin else ["last", "mean", "min", "max"], unit)
        units |= {} if is_bin else {"period": "s"}
        found += [Column(f"{title} {word}", each) for word, each in units.items()]
    return found


def summary(batches: Iterable[Array], columns: list[Column]) -> Array:
    """A value for each of `summary_columns`. Samples that are NaN are left out."""
    total, count = np.zeros((2, len(columns)))
    last, low, high = np.full((3, len(columns)), np.nan)
    timed = [0, *(number for number, each in enumerate(columns, 1) if not each.is_bin)]
    kept = [np.zeros((0, len(timed)))]
    for batch in batches:
        values = batch[:, 1:]
        total, count = total + np.nansum(values, axis=0), count + (~np.isnan(values)).sum(axis=0)
        low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        last = values[-1]
        kept.append(batch[:, timed])
        if len(kept) * kept[-1].size > _MOST_KEPT:
            del kept[0]
    times, *series = np.concatenate(kept).T
    periods, row = (period_of(times, each) for each in series), []
    mean = total / np.where(count, count, np.nan)
    for k, column in enumerate(columns):
        row += [mean[k]] if column.is_bin else [last[k], mean[k], low[k], high[k], next(periods)]
    return np.array(row)


def period_of(times: Array, values: Array) -> float:
    """The mean time between rises through the mean. NaN unless there are two, at even times."""
    times, values = times[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < 4 or np.ptp(values) <= _LEAST_SWING * abs(values).max():
        return np.nan
    above = values - values.mean()
    before = np.flatnonzero((above[:-1] < 0) & (above[1:] >= 0))
    share = above[before] / (above[before] - above[before + 1])
    gaps = np.diff(times[before] + share * (times[before + 1] - times[before]))
    return float(gaps.mean()) if len(gaps) and gaps.std() <= _MOST_JITTER * gaps.mean() else np.nan
