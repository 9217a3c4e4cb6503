"""How strongly two features go together, whatever their types (paper 1, Eqs. 17 to 21)."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.evaluation.intervals import resampled_means
from taxilib.features.flights import Flights
from taxilib.scenarios.columns import Levels, by_type


def associations(frame: pd.DataFrame | Flights) -> pd.DataFrame:
    """Return the square table of associations between the columns of a table, or of `Flights`.

    Two numerical columns get Pearson's r (Eq. 19), two categorical ones Cramér's V (Eq. 18), and one of
    each the correlation ratio eta (the root of Eq. 21). A missing number is left out pair by pair, and a
    missing category counts as a category. A constant column is associated with nothing: 0.
    """
    frame = frame.factors.join(frame.minutes) if isinstance(frame, Flights) else frame
    numerical, categorical = by_type(frame)
    levels, p = Levels(frame[categorical]), len(numerical)
    numbers = frame[numerical].astype(float)
    present = numbers.notna().to_numpy(float)
    x = (numbers - numbers.median()).fillna(0).to_numpy()  # centred, so that squares lose no precision

    table = np.zeros((frame.shape[1],) * 2)
    totals, powers = x.T @ present, (x**2).T @ present
    table[:p, :p] = _pearson(present.T @ present, totals, totals.T, powers, powers.T, x.T @ x)
    counts, sums = np.hsplit(levels.one_hot(levels.seen).T @ np.hstack([present, x]), 2)
    squares = (x**2).sum(axis=0)
    for j, (start, end) in enumerate(zip(levels.starts, levels.starts[1:], strict=False)):
        table[p + j, :p] = table[:p, p + j] = _eta(counts[start:end].T, sums[start:end].T, squares)
    codes = levels.seen - levels.starts[:-1, None]
    sizes = [np.bincount(column) for column in codes]
    for i, j in combinations(range(len(codes)), 2):
        table[p + i, p + j] = table[p + j, p + i] = _cramers_v(codes[i], codes[j], sizes[i], sizes[j])
    np.fill_diagonal(table, 1)
    names = [*numerical, *categorical]
    return pd.DataFrame(table, names, names).loc[frame.columns, frame.columns]


def resampled_associations(flights: Flights, seed: int = 0) -> pd.DataFrame:
    """Return each factor's r or eta with taxi time: row 0 on the data, each other on a resample of days."""
    taxi, days, numerical = flights.minutes, flights.days, by_type(flights.factors)[0]
    squares, found = (taxi**2).groupby(days).sum(), {}
    for name, feature in flights.factors.items():
        if name in numerical:
            present = feature.notna().to_numpy(float)
            x, y = (feature - feature.median()).fillna(0).to_numpy(float), taxi.to_numpy() * present
            terms = np.column_stack([present, x, y, x * x, y * y, x * y])
            found[name] = _pearson(*resampled_means(terms, days, seed).T)
            continue
        by_day = taxi.groupby([days, pd.factorize(feature)[0]])
        daily = (by_day.size().unstack(fill_value=0), by_day.sum().unstack(fill_value=0), squares)
        counts, sums, total = (resampled_means(each, each.index, seed) for each in daily)
        eta = _eta(counts, sums, total[:, 0])
        # Repeated days make rare categories look more alike than they are, so the resamples are re-centred.
        found[name] = np.concatenate([eta[:1], np.clip(eta[1:] - np.median(eta[1:]) + eta[0], 0, 1)])
    return pd.DataFrame(found)


def _pearson(n: NDArray, x: NDArray, y: NDArray, xx: NDArray, yy: NDArray, xy: NDArray) -> NDArray:
    return _share(n * xy - x * y, np.sqrt(np.maximum((n * xx - x**2) * (n * yy - y**2), 0)))


def _eta(counts: NDArray, sums: NDArray, squares: NDArray) -> NDArray:
    """Return eta from the count and the sum in each category, which lie along the last axis."""
    overall = _share(sums.sum(axis=-1) ** 2, counts.sum(axis=-1))
    between = _share(sums**2, counts).sum(axis=-1) - overall
    return np.sqrt(np.clip(_share(between, squares - overall), 0, 1))


def _cramers_v(a: NDArray, b: NDArray, a_sizes: NDArray, b_sizes: NDArray) -> float:
    r, k = len(a_sizes), len(b_sizes)
    if min(r, k) < 2:
        return 0.0
    # chi2 / n is the sum of n_ij^2 / (n_i n_j), less 1, so empty cells need not be visited.
    if r * k <= 4 * len(a):
        total = (1 / a_sizes) @ np.bincount(a * k + b, minlength=r * k).reshape(r, k) ** 2 @ (1 / b_sizes)
    else:
        cells, counts = np.unique(a * k + b, return_counts=True)
        total = (counts**2 / (a_sizes[cells // k] * b_sizes[cells % k])).sum()
    return float(np.sqrt(np.clip((total - 1) / (min(r, k) - 1), 0, 1)))


def _share(top: NDArray, bottom: NDArray) -> NDArray:
    return np.divide(top, bottom, out=np.zeros_like(top, float), where=bottom > 0)
