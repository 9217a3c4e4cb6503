"""Recursive feature elimination: drop the weakest factor, refit, rank again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone

from taxilib.elimination.models import CURVES, importances
from taxilib.elimination.preparation import encoding
from taxilib.evaluation.intervals import Interval, replicates
from taxilib.evaluation.metrics import LOWER_IS_BETTER
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Flights, SplitBy

FEWEST = 3


@dataclass(frozen=True)
class Elimination:
    """The outcome of `eliminate`.

    Attributes:
        ranking: Every factor, from the strongest of the last three to the first dropped. The model
            with n factors had the first n.
        curves: By metric and number of factors, the validation `score` and its standard `error` over
            days. Errors are in minutes, shares in per cent.
        critical: By metric, the number of factors at the critical point, with its 95 % interval.
    """

    ranking: list[str]
    curves: pd.DataFrame
    critical: dict[str, Interval]

    def key_factors(self, *metrics: str) -> list[str]:
        """Return the factors left at the critical point of a metric, or that any of several needs."""
        return self.ranking[: int(max(self.critical[metric].estimate for metric in metrics))]


def critical_size(sizes: NDArray, losses: NDArray, errors: NDArray) -> NDArray:
    """Return the smallest size below which the loss stays worse than its best by over a standard error.

    `sizes` ascend. `losses` has a row for each size, and a column for each curve to be judged.
    """
    limit = losses.min(axis=0) + errors[losses.argmin(axis=0)]
    return sizes[(losses <= limit).argmax(axis=0)]


def eliminate(
    train: Flights | pd.DataFrame,
    settings: Mapping[str, Any] | BaseEstimator,
    *,
    target: str = "taxi_minutes",
    by: SplitBy = "flight",
    sample_size: int | None = 20_000,
    seed: int = 0,
) -> Elimination:
    """Drop the factor of least importance, refit and rank again, until three are left.

    Args:
        train: Training flights, or a table of factors. A fifth is kept apart, and scores every step.
        settings: The forest's settings, such as `tune_forest(train).settings`; or any scikit-learn
            regressor. One with no `feature_importances_` is ranked by permutation.
        target: In a table of factors, the column of taxi times in minutes.
        by: Whether single flights or whole days are kept apart.
        sample_size: The most flights to fit on, and to score on; None takes all.
        seed: Seeds the rows and the forests.
    """
    model = regressor("RF", seed, **settings) if isinstance(settings, Mapping) else settings
    fit, validation, _ = Flights.ready(train, target).require(days=1, flights=1).split(by, seed)
    fit, validation = fit.sample(sample_size, seed), validation.sample(sample_size, seed)
    steps = encoding()
    rows, unseen = steps.fit_transform(fit.factors), steps.transform(validation.factors)
    order, predicted = np.arange(rows.shape[1]), {}
    for size in range(len(order), min(FEWEST, len(order)) - 1, -1):
        kept = np.sort(order[:size])
        fitted = clone(model).fit(rows[:, kept], fit.minutes)
        predicted[size] = fitted.predict(unseen[:, kept])
        order[:size] = kept[np.argsort(-importances(fitted, rows[:, kept], fit.minutes), kind="stable")]

    sizes, days = np.array(sorted(predicted)), validation.days
    curves, critical = {}, {}
    for metric in CURVES:
        scores = np.array(
            [replicates(validation.minutes, predicted[n], days, metric, validation.resolution) for n in sizes]
        )
        errors = scores[:, 1:].std(axis=1)
        curves[metric] = pd.DataFrame({"score": scores[:, 0], "error": errors}, sizes)
        found = critical_size(sizes, scores if metric in LOWER_IS_BETTER else -scores, errors)
        estimate, low, high = Interval.of(found)
        critical[metric] = Interval(estimate, float(np.floor(low)), float(np.ceil(high)))
    return Elimination(
        list(fit.factors.columns[order]), pd.concat(curves, names=["metric", "factors"]), critical
    )
