"""Any regressor behind paper 2's encoding and scaling, and its scores in the paper's unit: seconds."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.pipeline import Pipeline
from sklearn.utils import gen_batches

from taxilib.elimination.preparation import encoding
from taxilib.evaluation.intervals import interval_table
from taxilib.evaluation.metrics import LOWER_IS_BETTER, SHARES
from taxilib.features.flights import Flights

CURVES = (*SHARES, *LOWER_IS_BETTER)
HEADINGS = {"MAE": "MAE (s)", "RMSE": "RMSE (s)", "Accuracy": "Accuracy (%)", "R2": "R²"}
HEADINGS |= {share: f"{share} (%)" for share in SHARES}
UNITS = pd.Series({metric: 60 if metric in LOWER_IS_BETTER else 1 for metric in HEADINGS})
ROWS_HELD = 2_000_000  # training flights times the trees in memory at once: about 200 MB


class Fitted(NamedTuple):
    """What is kept of a model: its predictions in minutes, and each factor's importance, largest first."""

    predicted: pd.Series
    importance: pd.Series


def forest_pipeline(random_state: int = 0, **forest_params: Any) -> Pipeline:
    """Return encoding, scaling and an ordinary scikit-learn random forest, unfitted."""
    forest = RandomForestRegressor(random_state=random_state, **forest_params)
    return Pipeline([("encoding", encoding()), ("model", forest)])


def importances(fitted: BaseEstimator, rows: ArrayLike, minutes: ArrayLike) -> NDArray:
    """Return each column's share of a fitted model's `feature_importances_`.

    For a model with none, it is the share of the rise in squared error when the column is shuffled, in about
    1,000 of these training rows.
    """
    if hasattr(fitted, "feature_importances_"):
        return fitted.feature_importances_
    some = slice(None, None, max(np.shape(rows)[0] // 1000, 1))
    sample: Any = rows, np.asarray(minutes)
    rise = permutation_importance(fitted, sample[0][some], sample[1][some], n_repeats=2, random_state=0)
    return rise.importances_mean / (np.abs(rise.importances_mean).sum() or 1)


def fit_model(train: Flights, test: Flights, model: BaseEstimator) -> Fitted:
    """Fit a copy of any scikit-learn regressor to the encoded `train`, and predict every flight of `test`.

    Returns:
        `predicted`, in minutes, and `importance`, by factor and largest first.
    """
    steps, model = encoding(), clone(model)
    rows, unseen = steps.fit_transform(train.factors), steps.transform(test.factors)
    if type(model) is RandomForestRegressor and model.n_estimators * len(train) > ROWS_HELD:
        # A tree is as large as its data, so a few are grown at a time. They draw their seeds from one
        # stream, which makes them the very trees of the whole forest.
        trees, stream, unseen = (
            model.n_estimators,
            np.random.RandomState(model.random_state),
            unseen.astype("f"),
        )
        total, importance = np.zeros(len(test)), np.zeros(rows.shape[1])
        for batch in gen_batches(trees, max(ROWS_HELD // len(train), 1)):
            model.set_params(n_estimators=batch.stop - batch.start, random_state=stream).fit(
                rows, train.minutes
            )
            total = sum((tree.predict(unseen) for tree in model.estimators_), total)
            importance += model.n_estimators / trees * model.feature_importances_
        predicted = total / trees
    else:
        importance = importances(model.fit(rows, train.minutes), rows, train.minutes)
        predicted = np.concatenate([model.predict(unseen[part]) for part in gen_batches(len(test), 20_000)])
    ranked = pd.Series(importance, train.factors.columns, float).sort_values(ascending=False, kind="stable")
    return Fitted(pd.Series(predicted, test.minutes.index), ranked)


def scores(test: Flights, predicted: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """Return paper 2's seven metrics on `test`, errors in seconds, a row for each set of predictions."""
    found = pd.DataFrame({name: test.score(values) * UNITS for name, values in predicted.items()})
    return found.T.rename(columns=HEADINGS)


def changes(test: Flights, before: ArrayLike, after: ArrayLike) -> pd.DataFrame:
    """Return the `Change` in three shares (points) and two errors (s), its interval, `Before` and `After`."""
    table = interval_table({metric: test.difference(after, before, metric) for metric in CURVES}, "Change")
    table = table.assign(Before=test.score(before, CURVES), After=test.score(after, CURVES))
    return table.mul(UNITS[table.index], axis=0).rename(HEADINGS).rename_axis("Metric")
