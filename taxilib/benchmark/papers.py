"""The papers' methods as forecasters at pushback, cut down so that they can be fitted at many airports."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline

from taxilib.benchmark.trial import Trial
from taxilib.elimination import forest_pipeline
from taxilib.evaluation.regressors import regressor
from taxilib.evaluation.splits import random_split, sample, within_three_sigma
from taxilib.features.congestion import congestion_indices, placebo_indices
from taxilib.features.factors import taxi_factors
from taxilib.features.scenario_features import scenario_features
from taxilib.forecast.plain import PlainBoosting
from taxilib.movements import taxied
from taxilib.scenarios import ScenarioRegressor, key_features
from taxilib.scenarios.selection import TRAFFIC, typical_taxi

LEAF_SIZES = (3, 15, 75)
TREES, SEARCH_TREES, ROWS_A_TREE, SEARCH_ROWS = 40, 15, 30_000, 20_000


class TunedForest(RegressorMixin, BaseEstimator):
    """Paper 2's forest with 40 trees, and its leaf size chosen on a fifth of the training rows.

    Args:
        by_date: Whether that fifth is the last, as suits a forecast, or is drawn at random.
        random_state: Seeds the draw and the trees.
    """

    def __init__(self, by_date: bool = False, random_state: int = 0) -> None:
        self.by_date = by_date
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        """Learn taxi times `y`, in minutes, from paper 2's factors."""
        seed, cut = self.random_state, len(X) * 4 // 5

        def forest(leaf: int, trees: int, rows: pd.Index) -> Pipeline:
            settings = {"n_estimators": trees, "min_samples_leaf": leaf, "max_features": 0.5}
            model = forest_pipeline(seed, max_samples=min(len(rows), ROWS_A_TREE), **settings)
            return model.fit(X.loc[rows], y[rows])

        learn, held = (X.index[:cut], X.index[cut:]) if self.by_date else random_split(X.index, seed)
        tried = (forest(leaf, SEARCH_TREES, sample(learn, SEARCH_ROWS, seed)) for leaf in LEAF_SIZES)
        best = np.argmin([(model.predict(X.loc[held]) - y[held]).abs().mean() for model in tried])
        self._forest, self._past = forest(LEAF_SIZES[best], TREES, X.index), (X, y.to_numpy())
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return the forest's own forecast, which aims at the mean."""
        return self._forest.predict(X)

    def median(self, X: pd.DataFrame) -> NDArray:
        """Return a forecast that aims at the median: each leaf gives that of its training flights."""
        learned, asked = (
            self._forest[-1].apply(self._forest[:-1].transform(x)).T for x in (self._past[0], X)
        )
        medians = (pd.Series(self._past[1]).groupby(leaves).median() for leaves in learned)
        return np.mean([median[leaves] for median, leaves in zip(medians, asked, strict=True)], axis=0)


def papers(trial: Trial) -> dict[str, NDArray]:
    """Return the forecasts of both papers' methods, and of plain boosting on all of paper 1's features."""
    train, test = (rows.index.get_level_values(1) for rows in (trial.train, trial.test))
    taxi, seed = trial.movements.loc[train, "taxi_minutes"], trial.seed
    typical = trial.table.predict(trial.movements[trial.movements["phase"] == "departure"])
    features = scenario_features(trial.movements, trial.weather, "planned", typical, trial.extra)
    factors = taxi_factors(trial.movements, trial.weather, "planned", trial.extra)
    key, every = features[key_features(features, trial.extra)], features.drop(columns=["Day", "Minute"])
    absolute = {"GBRT": regressor("GBRT", seed, objective="reg:absoluteerror")}
    first = ScenarioRegressor(models=absolute, tree_depth=10, random_state=seed).fit(key.loc[train], taxi)
    second = TunedForest(by_date=True, random_state=seed).fit(factors.loc[train], taxi)
    plain = PlainBoosting(random_state=seed).fit(every.loc[train], taxi)
    return {
        "Paper 1": first.predict(key.loc[test]),
        "Paper 2": second.median(factors.loc[test]),
        "Paper 2, mean": second.predict(factors.loc[test]),
        "Plain boosting": plain.predict(every.loc[test]),
    }


def count_correlations(movements: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Return Pearson's r with taxi time: a row for each of paper 1's key indices, a column a way of counting.

    "Hindsight", "Planned" and "Placebo" (the traffic of a week earlier) are taken on the same departures:
    those within 3 sigma that have a placebo. With under a week of data there is none, and all are used.
    "Planned" expects of each flight its `typical_taxi`, learned from a random four fifths.
    """
    taxi = taxied(movements, "departure")["taxi_minutes"]
    taxi = taxi[within_three_sigma(taxi)]
    typical = typical_taxi(movements, taxi[random_split(taxi.index, seed)[0]])
    ways = {way: congestion_indices(movements, way.lower(), typical) for way in ("Hindsight", "Planned")}
    if len(placebo := placebo_indices(movements).loc[taxi.index].dropna()):
        ways["Placebo"], taxi = placebo, taxi[placebo.index]
    varying = [name for name in TRAFFIC if ways["Hindsight"][name].nunique() > 1]
    r = {way: counts.loc[taxi.index, varying].corrwith(taxi) for way, counts in ways.items()}
    return pd.DataFrame(r).rename_axis("Index")
