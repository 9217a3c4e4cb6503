"""Paper 1's whole method as one scikit-learn estimator."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from taxilib.errors import InputError
from taxilib.evaluation.splits import random_split, sample
from taxilib.scenarios.clustering import Scenarios
from taxilib.scenarios.complexity import ComplexityRule
from taxilib.scenarios.encoding import EntityEmbedding
from taxilib.scenarios.matching import SEARCH_ROWS, matching_tree, tune_depth
from taxilib.scenarios.models import MODELS, fit_model

FEWEST_ROWS = 50


class ScenarioRegressor(RegressorMixin, BaseEstimator):
    """Cluster departures into scenarios, fit a model to each, and send new flights there by rule.

    `X` is a frame of `key_features`, and `y` the taxi-out times in minutes.

    Args:
        n_scenarios: The number of scenarios.
        models: The candidates. Each scenario takes the one with the least MAE on validation rows.
        tree_depth: The depth of the matching tree, whose importances weight the complexity rule. By
            default it is tuned by 10-fold cross-validation.
        random_state: Seeds every step.

    Attributes:
        scenarios_: The fitted `Scenarios`.
        embedding_: The fitted `EntityEmbedding`.
        tree_: The fitted matching tree.
        rule_: The fitted `ComplexityRule`.
        validation_: Each candidate's MAE in each scenario, in minutes; empty with one candidate.
        chosen_: The name of each scenario's model.
        models_: Each scenario's model, fitted to its training rows as `fit_model` says.
    """

    def __init__(
        self,
        n_scenarios: int = 4,
        models: Sequence[str] = MODELS,
        tree_depth: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_scenarios = n_scenarios
        self.models = models
        self.tree_depth = tree_depth
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> "ScenarioRegressor":
        """Learn the scenarios, the embeddings, the rule and the models."""
        if len(X) < 2 * FEWEST_ROWS:
            raise InputError(
                f"Scenario models need at least {2 * FEWEST_ROWS} departures; there are {len(X)}."
            )
        taxi, seed = np.asarray(y, float), self.random_state
        self.scenarios_ = Scenarios(self.n_scenarios, seed).fit(X)
        self.embedding_ = EntityEmbedding(random_state=seed).fit(X, taxi)
        encoded, labels = self.embedding_.transform(X), self.scenarios_.labels_

        depth = self.tree_depth or tune_depth(encoded, labels, seed).idxmax()
        self.tree_ = matching_tree(encoded, labels, depth, seed)
        importances = self.embedding_.by_feature(self.tree_.feature_importances_)
        self.rule_ = ComplexityRule(importances).fit(X, labels)

        if len(self.models) > 1:
            self.validation_ = self._validate(X, taxi)
            self.chosen_ = list(self.validation_.idxmin(axis=1))
        else:
            self.validation_, self.chosen_ = pd.DataFrame(), [self.models[0]] * self.n_scenarios
        self.models_ = [
            fit_in_scenario(name, s, encoded, taxi, labels, seed) for s, name in enumerate(self.chosen_)
        ]
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return each flight's taxi-out in minutes, from the model of the scenario the rule gives it."""
        check_is_fitted(self)
        return predict_routed(self.models_, self.embedding_.transform(X), self.rule_.predict(X))

    def _validate(self, X: pd.DataFrame, taxi: NDArray) -> pd.DataFrame:
        seed = self.random_state
        learn, held = random_split(pd.RangeIndex(len(X)), seed)
        learn = sample(learn, SEARCH_ROWS, seed)
        # Embeddings carry taxi times, so the candidates get their own, blind to the validation rows.
        embedding = EntityEmbedding(random_state=seed).fit(X.iloc[learn], taxi[learn])
        known, unseen = embedding.transform(X.iloc[learn]), embedding.transform(X.iloc[held])
        labels, routes = self.scenarios_.labels_[learn], self.rule_.predict(X.iloc[held])
        errors = pd.DataFrame()
        for name in self.models:
            models = [
                fit_in_scenario(name, s, known, taxi[learn], labels, seed) for s in range(self.n_scenarios)
            ]
            errors[name] = np.abs(predict_routed(models, unseen, routes) - taxi[held])
        table = errors.groupby(routes).mean().reindex(range(self.n_scenarios))
        return table.fillna(errors.mean()).set_axis(self.scenarios_.names_)


def search_depths(X: pd.DataFrame, y: ArrayLike, n_scenarios: int, seed: int) -> pd.Series:
    """Return the accuracy by depth that `ScenarioRegressor` would find, so that chapters can share it."""
    encoded = EntityEmbedding(random_state=seed).fit_transform(X, y)
    return tune_depth(encoded, Scenarios(n_scenarios, seed).fit(X).labels_, seed)


def fit_in_scenario(
    name: str, scenario: int, encoded: NDArray, taxi: NDArray, labels: NDArray, seed: int
) -> BaseEstimator:
    """Return the model `name` fitted to one scenario's rows, or to all if it has under `FEWEST_ROWS`."""
    rows = labels == scenario
    return fit_model(name, encoded, taxi, seed, rows if rows.sum() >= FEWEST_ROWS else None)


def predict_routed(models: Sequence[BaseEstimator], encoded: NDArray, routes: NDArray) -> NDArray:
    """Return each row's prediction from the model at the position its route gives."""
    predicted = np.empty(len(routes))
    for scenario in np.unique(routes):
        predicted[routes == scenario] = models[scenario].predict(encoded[routes == scenario])
    return predicted
