"""Recursive feature elimination: drop the weakest factor, refit, rank again."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.elimination.models import Settings
from taxilib.elimination.preparation import encoding
from taxilib.evaluation.intervals import Interval, replicates
from taxilib.evaluation.metrics import LOWER_IS_BETTER, SHARES
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Flights, SplitBy, fit_and_validation

CURVES = (*SHARES, *LOWER_IS_BETTER)
FEWEST = 3


@dataclass(frozen=True)
class Elimination:
    """The outcome of `eliminate`.

    Attributes:
        ranking: Every factor, from the strongest of the last three to the first dropped. The forest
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
    train: Flights,
    settings: Settings,
    *,
    by: SplitBy = "flight",
    sample_size: int | None = 20_000,
    seed: int = 0,
) -> Elimination:
    """Drop the factor of least impurity importance, refit and rank again, until three are left.

    Args:
        train: Training flights. A fifth of them is kept apart, and scores every step.
        settings: The forest's settings, such as `tune_forest(train).settings`.
        by: Whether single flights or whole days are kept apart.
        sample_size: The most flights to fit on; None takes all.
        seed: Seeds the rows and the forests.
    """
    fit, validation = fit_and_validation(train, by, sample_size, seed)
    steps = encoding()
    rows, unseen = steps.fit_transform(fit.factors), steps.transform(validation.factors)
    order, predicted = np.arange(rows.shape[1]), {}
    for size in range(len(order), min(FEWEST, len(order)) - 1, -1):
        kept = np.sort(order[:size])
        forest = regressor("RF", seed, **settings).fit(rows[:, kept], fit.minutes)
        predicted[size] = forest.predict(unseen[:, kept])
        order[:size] = kept[np.argsort(-forest.feature_importances_, kind="stable")]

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


def common_factors(key_sets: Iterable[list[str]]) -> list[str]:
    """Return the factors that are in every one of the sets, in the order of the first."""
    first, *others = key_sets
    return [name for name in first if all(name in other for other in others)]
