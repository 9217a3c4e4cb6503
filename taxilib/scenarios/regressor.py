"""Paper 1's whole method as one scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from taxilib.errors import Unsupported
from taxilib.evaluation.regressors import LANDMARKS, regressor
from taxilib.evaluation.splits import sample
from taxilib.scenarios.candidates import FEWEST_ROWS, Candidates, fit_model, rows_of
from taxilib.scenarios.kprototypes import KPrototypes
from taxilib.scenarios.matching import SEARCH_ROWS, ScenarioMatcher

MODELS = ("MLR", "DT", "SVR", "RF", "GBRT", "MLP")
SETTINGS: dict[str, dict[str, Any]] = {
    # Embedding columns are nearly dependent; without a cut-off, one rare stand can get a wild prediction.
    "MLR": {"tol": 1e-3},
    "RF": {"n_estimators": 30, "max_samples": 0.4, "max_features": 1 / 3, "min_samples_leaf": 5},
    "MLP": {"regressor__n_iter_no_change": 3, "regressor__batch_size": 256},
}
KERNEL_ROWS = 100_000  # the most flights that the scenarios' SVRs learn from between them


class ScenarioRegressor(RegressorMixin, BaseEstimator):
    """Cluster departures into scenarios, fit a model to each, and send new flights there by rule.

    `X` is a frame of `key_features`, and `y` the taxi-out times in minutes.

    Args:
        n_scenarios: The number of scenarios.
        models: The candidates: names in `REGRESSORS`, or a dict of unfitted regressors by name. Each
            scenario takes the one with the least MAE on validation rows.
        tree_depth: The depth of the matching tree, whose importances weight the complexity rule. By
            default it is tuned by 10-fold cross-validation.
        random_state: Seeds every step.

    Attributes:
        scenarios_: The fitted `Scenarios`.
        embedding_: The fitted entity embedding.
        tree_: The fitted matching tree, whose importances weight the rule.
        rule_: The fitted complexity rule.
        validation_: Each candidate's MAE in each scenario, in minutes; empty with one candidate.
        chosen_: The name of each scenario's model.
        models_: Each scenario's model, refitted to all its training rows.
    """

    def __init__(
        self,
        n_scenarios: int = 4,
        models: Sequence[str] | Mapping[str, BaseEstimator] = MODELS,
        tree_depth: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_scenarios, self.models = n_scenarios, models
        self.tree_depth, self.random_state = tree_depth, random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> "ScenarioRegressor":
        """Learn the scenarios, the embeddings, the rule and the models."""
        if len(X) < 2 * FEWEST_ROWS:
            raise Unsupported(f"Scenario models need at least {2 * FEWEST_ROWS} departures, not {len(X)}.")
        taxi, seed, models = np.asarray(y, float), self.random_state, self.models
        if not isinstance(models, Mapping):
            models = {name: regressor(name, seed, **SETTINGS.get(name, {})) for name in models}
        tree = DecisionTreeClassifier(max_depth=self.tree_depth, random_state=seed)
        matcher = ScenarioMatcher(KPrototypes(self.n_scenarios, random_state=seed), tree, seed).fit(X, taxi)
        self.scenarios_, self.embedding_ = matcher.scenarios_, matcher.embedding_.set_params(balanced=True)
        self.tree_, self.rule_ = matcher.tree_, matcher.rule_

        self.validation_, self.chosen_ = pd.DataFrame(), list(models)[:1] * self.n_scenarios
        if len(models) > 1:
            tried = Candidates(models, matcher, most_rows=SEARCH_ROWS, random_state=seed).fit(X, taxi)
            self.validation_ = tried.validation_["MAE"]
            self.chosen_ = list(self.validation_.idxmin(axis=1))
        self.models_ = []
        for scenario, name in enumerate(self.chosen_):
            rows = pd.Index(rows_of(self.scenarios_.labels_, scenario))
            if name == "SVR":
                rows = sample(rows, max(KERNEL_ROWS * len(rows) // len(X), LANDMARKS), seed)
            encoded = self.embedding_.transform(X.iloc[rows])
            self.models_.append(fit_model(models[name], encoded, taxi[rows]))
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return each flight's taxi-out in minutes, from the model of the scenario the rule gives it."""
        check_is_fitted(self)
        routes, predicted = self.rule_.predict(X), np.empty(len(X))
        for scenario in np.unique(routes):
            encoded = self.embedding_.transform(X[routes == scenario])
            predicted[routes == scenario] = self.models_[scenario].predict(encoded)
        return predicted
