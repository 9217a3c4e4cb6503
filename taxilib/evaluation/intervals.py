"""95 % intervals from a bootstrap over days.

Flights of one day share their queues and weather, so whole days are resampled. With the same days
and seed the same resamples are drawn, which is what pairs two models, or two airports.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from taxilib.evaluation.metrics import aligned, from_means, terms

RESAMPLES = 2000
# More days than this (or rows, where a table has no days) are dealt at random into this many lots, which
# are resampled in their place. Sums of independent days are independent, so the interval is the same.
LOTS = 1000


class Interval(NamedTuple):
    """An estimate and the ends of its 95 % interval."""

    estimate: float
    low: float
    high: float

    @classmethod
    def of(cls, replicates: NDArray) -> "Interval":
        """Return the interval of a statistic: its value on the data, followed by its resamples."""
        low, high = np.nanpercentile(replicates[1:], [2.5, 97.5])
        return cls(float(replicates[0]), float(low), float(high))


def interval_table(rows: Mapping[Any, Sequence[float]], heading: str, *index_names: str) -> pd.DataFrame:
    """Return a row for each label, or tuple of labels: the estimate under `heading`, `Low` and `High`."""
    table = pd.DataFrame(list(rows.values()), columns=[heading, "Low", "High"], dtype=float)
    if len(index_names) > 1:
        return table.set_axis(pd.MultiIndex.from_tuples(list(rows), names=index_names))
    return table.set_axis(pd.Index(list(rows), name=index_names[0] if index_names else None))


@lru_cache(maxsize=4)
def _day_weights(n: int, seed: int) -> NDArray:
    """Return how often each of `n` days counts: once in row 0, and as drawn in each later row."""
    draws = np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    return np.vstack([np.ones(n), draws])


def resampled_means(values: ArrayLike, days: ArrayLike, seed: int = 0) -> NDArray:
    """Return the column means of `values`: row 0 on the data, each later row on a resample of days."""
    values, days = aligned(values, days)
    codes, distinct = pd.factorize(days, sort=True)
    if len(distinct) > LOTS:
        codes = np.random.default_rng(seed).permutation(len(distinct))[codes] % LOTS
    columns = np.asarray(values, float).reshape(len(codes), -1).T
    sums = np.column_stack([np.bincount(codes, column) for column in columns])
    weights = _day_weights(min(len(distinct), LOTS), seed)
    return weights @ sums / (weights @ np.bincount(codes))[:, None]


def bootstrap(
    values: ArrayLike,
    days: ArrayLike,
    statistic: Callable[[NDArray], NDArray] = lambda means: means[:, 0],
    seed: int = 0,
) -> Interval:
    """Return the interval of the mean of `values`, or of a `statistic` of their `resampled_means`."""
    return Interval.of(statistic(resampled_means(values, days, seed)))


def replicates(
    actual: ArrayLike,
    predicted: ArrayLike,
    days: ArrayLike,
    metric: str = "MAE",
    resolution: float = 1.0,
    seed: int = 0,
) -> NDArray:
    """Return `metric` on the data and then on each resample; combine these and call `Interval.of`."""
    actual, predicted, days = aligned(actual, predicted, days)
    return from_means(resampled_means(terms(actual, predicted, metric, resolution), days, seed), metric)


def interval(
    actual: ArrayLike,
    predicted: ArrayLike,
    days: ArrayLike,
    metric: str = "MAE",
    resolution: float = 1.0,
    seed: int = 0,
) -> Interval:
    """Return one model's `metric` with its interval."""
    return Interval.of(replicates(actual, predicted, days, metric, resolution, seed))


def difference(
    actual: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    days: ArrayLike,
    metric: str = "MAE",
    resolution: float = 1.0,
    seed: int = 0,
) -> Interval:
    """Return the `metric` of the `first` predictions minus that of the `second`, paired by day."""
    actual, first, second, days = aligned(actual, first, second, days)
    a, b = (replicates(actual, p, days, metric, resolution, seed) for p in (first, second))
    return Interval.of(a - b)


def ratio(
    actual: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    days: ArrayLike,
    metric: str = "MAE",
    resolution: float = 1.0,
    seed: int = 0,
) -> Interval:
    """Return the `metric` of the `first` predictions over that of the `second`, paired by day."""
    actual, first, second, days = aligned(actual, first, second, days)
    a, b = (replicates(actual, p, days, metric, resolution, seed) for p in (first, second))
    return Interval.of(a / b)
