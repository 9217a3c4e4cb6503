"""The papers' error measures. Taxi times are in minutes, shares in per cent.

Every metric is a function of a few means over flights. Writing it that way lets `intervals`
resample whole days from their sums, and keeps each formula in one place.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from taxilib.errors import InputError

SHARES = {"Acc60": 1.0, "Acc180": 3.0, "Acc300": 5.0}
METRICS = ("MAE", "RMSE", "Accuracy", "R2", *SHARES)
LOWER_IS_BETTER = ("MAE", "RMSE")


def aligned(*columns: ArrayLike) -> list[NDArray]:
    """Return arrays with a row for each flight: pandas objects matched by index, the others by position.

    Raises:
        InputError: They do not describe the same flights.
    """
    index = next((c.index for c in columns if isinstance(c, pd.Series | pd.DataFrame)), None)
    arrays = []
    for column in columns:
        if isinstance(column, pd.Series | pd.DataFrame) and not column.index.equals(index):
            rows = column.index.get_indexer(index) if column.index.is_unique else None
            if rows is None or not np.array_equal(np.sort(rows), np.arange(len(column))):
                raise InputError(
                    "The actual times, predictions and days are matched by their index, and the indexes "
                    "differ. Give each the same labels, once each, or pass arrays in the same order."
                )
            column = column.take(rows)
        arrays.append(np.asarray(column))
    if len(lengths := {len(array) for array in arrays}) > 1:
        raise InputError(f"Each flight needs one value of each kind, but the lengths are {sorted(lengths)}.")
    return arrays


def finite(values: ArrayLike, what: str) -> NDArray:
    """Return one float a flight, and refuse gaps: leaving out its hard flights would let a model win."""
    array = np.asarray(values)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"The {what} must be one number a flight, not an array of shape {array.shape}.")
    numbers = np.asarray(pd.to_numeric(array.ravel(), errors="coerce"), float)
    if gaps := int((~np.isfinite(numbers)).sum()):
        raise InputError(
            f"{gaps:,} of the {len(numbers):,} {what} are missing, infinite or not numbers. "
            "Every flight is scored, so each needs a number of minutes."
        )
    return numbers


def terms(actual: ArrayLike, predicted: ArrayLike, metric: str, resolution: float = 1.0) -> NDArray:
    """Return the per-flight values, one row a flight, whose column means give `metric`."""
    actual, predicted = aligned(actual, predicted)
    actual, predicted = finite(actual, "actual taxi times"), finite(predicted, "predictions")
    error = np.abs(predicted - actual)
    if metric in SHARES:
        # On whole-minute data, ties at the limit would reward a model for predicting whole minutes.
        rounded = np.round(predicted / resolution) * resolution
        columns = [100.0 * (np.abs(rounded - actual) <= SHARES[metric] + 1e-6)]
    elif metric == "MAE":
        columns = [error]
    elif metric == "RMSE":
        columns = [error**2]
    elif metric == "Accuracy":
        columns = [100 * (1 - error / actual)]
    elif metric == "R2":
        columns = [error**2, actual, actual**2]
    else:
        raise InputError(f"Unknown metric {metric!r}; choose from {', '.join(METRICS)}.")
    return np.column_stack(columns)


def from_means(means: NDArray, metric: str) -> NDArray:
    """Return `metric` from the means of its `terms`, which lie along the last axis."""
    if metric == "RMSE":
        return np.sqrt(means[..., 0])
    if metric == "R2":
        return 1 - means[..., 0] / (means[..., 2] - means[..., 1] ** 2)
    return means[..., 0]


def score(
    actual: ArrayLike, predicted: ArrayLike, resolution: float = 1.0, metrics: Sequence[str] = METRICS
) -> pd.Series:
    """Return MAE and RMSE in minutes, R2, and Accuracy and the three shares in per cent.

    Accuracy is 100 (1 - mean of abs(error) / actual). Acc60, Acc180 and Acc300 are the shares of flights
    within that many seconds, once predictions are rounded to the data's `resolution` in minutes.
    Two pandas Series are matched by their index.

    Raises:
        InputError: A value is missing or infinite, or the two do not describe the same flights.
    """
    return pd.Series(
        {m: float(from_means(terms(actual, predicted, m, resolution).mean(axis=0), m)) for m in metrics}
    )
