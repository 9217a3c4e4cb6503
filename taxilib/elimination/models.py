"""Paper 2's five models, each behind the paper's encoding and scaling."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils import gen_batches

from taxilib.elimination.preparation import encoding
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Flights

Settings = Mapping[str, Any]
"""Parameters of scikit-learn's `RandomForestRegressor`."""

ROWS_HELD = 2_000_000  # training flights times the trees in memory at once: about 200 MB


class ForestResult(NamedTuple):
    """What is kept of a forest: its predictions in minutes, and its impurity importances, largest first."""

    predicted: pd.Series
    importance: pd.Series


def model_pipeline(name: str, random_state: int = 0, **parameters: Any) -> Pipeline:
    """Return encoding, scaling and the regressor called `name`, unfitted."""
    return Pipeline([("encoding", encoding()), ("model", regressor(name, random_state, **parameters))])


def forest_pipeline(random_state: int = 0, **forest_params: Any) -> Pipeline:
    """Return encoding, scaling and an ordinary scikit-learn random forest, unfitted."""
    return model_pipeline("RF", random_state, **forest_params)


def fit_forest(train: Flights, test: Flights, settings: Settings, seed: int = 0) -> ForestResult:
    """Fit `forest_pipeline` on every flight of `train` and predict every flight of `test`.

    A tree is as large as its data, so a few are grown at a time, and dropped once they have predicted.
    They draw their seeds from one stream, which makes them the very trees of the whole forest.
    """
    steps, forest = encoding(), regressor("RF", seed, **settings)
    rows = steps.fit_transform(train.factors).astype(np.float32)
    unseen = steps.transform(test.factors).astype(np.float32)
    trees, stream = forest.n_estimators, np.random.RandomState(forest.random_state)
    total, importance = np.zeros(len(test)), pd.Series(0.0, train.factors.columns)
    for batch in gen_batches(trees, max(ROWS_HELD // len(train), 1)):
        forest.set_params(n_estimators=batch.stop - batch.start, random_state=stream).fit(rows, train.minutes)
        # Summed as the forest sums, to the last digit: a mean of whole minutes is often exactly a half.
        total = sum((tree.predict(unseen) for tree in forest.estimators_), total)
        importance += forest.n_estimators / trees * forest.feature_importances_
    predicted = pd.Series(total / trees, test.minutes.index)
    return ForestResult(predicted, importance.sort_values(ascending=False, kind="stable"))


def fit_models(
    train: Flights, test: Flights, names: Sequence[str], kernel_rows: int | None = 20_000, seed: int = 0
) -> pd.DataFrame:
    """Return the named models' predictions for `test` in minutes, a column each.

    Each learns from every flight of `train`, except that SVR takes a sample of `kernel_rows`.
    """
    predicted = pd.DataFrame(index=test.minutes.index)
    for name in names:
        rows = train.sample(kernel_rows, seed) if name == "SVR" else train
        predicted[name] = model_pipeline(name, seed).fit(rows.factors, rows.minutes).predict(test.factors)
    return predicted


def phase_median(train: Flights, test: Flights) -> pd.Series:
    """Return the guess that needs no model: the training median of each flight's phase, in minutes."""
    medians = train.minutes.groupby(train.factors["OperationType"]).median()
    return test.factors["OperationType"].map(medians).astype(float).fillna(train.minutes.median())
