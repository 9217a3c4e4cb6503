"""Fitting models in each scenario, and choosing among them (paper 1, Section 5.2)."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression

from taxilib.evaluation.splits import random_split, sample
from taxilib.scenarios.encoding import EntityEmbedding, OneHot
from taxilib.scenarios.matching import ScenarioMatcher

FEWEST_ROWS = 50  # a smaller scenario's model learns from the flights of all scenarios


class Candidates(BaseEstimator):
    """Several models, each fitted in every scenario to 80 % of the flights and validated on the rest.

    Args:
        models: Unfitted scikit-learn regressors, by name.
        matcher: A fitted `ScenarioMatcher`. Without one there are no scenarios: each model is fitted once.
        encoding: `"embeddings"`, `"one-hot"` as in the paper's baselines, or the `encoder_` of others.
        most_rows: The most flights to learn from, in all scenarios together.
        random_state: Seeds the split, the sample and the embeddings.

    Attributes:
        learned_: The positions of the flights that the models learned from.
        encoder_: Its `transform` gives the rows as the models take them.
        validation_: For `"MAE"` and `"RMSE"`, each model's error in each scenario, in minutes.
    """

    def __init__(
        self,
        models: Mapping[str, BaseEstimator],
        matcher: ScenarioMatcher | None = None,
        encoding: str | EntityEmbedding | OneHot = "embeddings",
        most_rows: int = 50_000,
        random_state: int = 0,
    ) -> None:
        self.models, self.matcher, self.encoding = models, matcher, encoding
        self.most_rows, self.random_state = most_rows, random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> "Candidates":
        """Fit and validate on the key features `X` and the taxi times `y`."""
        taxi, seed = np.asarray(y, float), self.random_state
        learn, held = random_split(pd.RangeIndex(len(X)), seed)
        self.learned_ = learn = sample(learn, self.most_rows, seed)
        # Embeddings carry taxi times, so the candidates get their own, blind to the validation rows.
        self.encoder_: Any = self.encoding
        if isinstance(self.encoding, str):
            encoders = {"one-hot": OneHot(), "embeddings": EntityEmbedding(random_state=seed, balanced=True)}
            self.encoder_ = encoders[self.encoding]
            self.encoder_.fit(X.iloc[learn], taxi[learn])
        names = self.matcher.scenarios_.names_ if self.matcher else pd.Index(["All flights"])
        labels = self.matcher.scenarios_.predict(X) if self.matcher else np.zeros(len(X))
        self.fitted_: list[dict[str, BaseEstimator]] = []
        for scenario in range(len(names)):
            rows = learn[rows_of(labels[learn], scenario)]
            encoded = self.encoder_.transform(X.iloc[rows])
            self.fitted_.append({name: fit_model(m, encoded, taxi[rows]) for name, m in self.models.items()})

        errors, self.validation_ = self.predict_each(X.iloc[held]).sub(taxi[held], axis=0).abs(), {}
        for metric, power in (("MAE", 1), ("RMSE", 2)):
            means = (errors**power).groupby(self._routes(X.iloc[held])).mean().reindex(range(len(names)))
            self.validation_[metric] = means.fillna((errors**power).mean()).set_axis(names) ** (1 / power)
        return self

    def predict_each(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return a column of minutes for each model, when all scenarios use that one."""
        routes, predicted = self._routes(X), np.empty((len(X), len(self.models)))
        for scenario in np.unique(routes):
            encoded, models = self.encoder_.transform(X[routes == scenario]), self.fitted_[scenario].values()
            predicted[routes == scenario] = np.column_stack([model.predict(encoded) for model in models])
        return pd.DataFrame(predicted, X.index, list(self.models))

    def predict(self, X: pd.DataFrame, metric: str = "MAE", routes: NDArray | None = None) -> NDArray:
        """Return minutes from each scenario's best model on `metric`; `routes` overrules the rule."""
        routes, predicted = self._routes(X) if routes is None else routes, np.empty(len(X))
        for scenario in np.unique(routes):
            model = self.fitted_[scenario][self.validation_[metric].iloc[scenario].idxmin()]
            predicted[routes == scenario] = model.predict(self.encoder_.transform(X[routes == scenario]))
        return predicted

    def _routes(self, X: pd.DataFrame) -> NDArray:
        return self.matcher.rule_.predict(X) if self.matcher else np.zeros(len(X), int)


def rows_of(labels: NDArray, scenario: int) -> NDArray:
    """Return the positions of the rows that a scenario's model learns from."""
    return np.flatnonzero((labels == scenario) | ((labels == scenario).sum() < FEWEST_ROWS))


def fit_model(model: BaseEstimator, encoded: Any, taxi: NDArray) -> BaseEstimator:
    """Return a copy of `model` fitted to `encoded` rows, dense or sparse, and their taxi times."""
    model = clone(model)
    batches = {k: v for k, v in model.get_params().items() if k.endswith("batch_size") and isinstance(v, int)}
    model.set_params(**{key: min(size, len(taxi) // 4) for key, size in batches.items()})
    # Stopping the sparse solver early, or working in single precision, makes a fit depend on the processor.
    if isinstance(model, LinearRegression) and issparse(encoded):
        model.set_params(tol=1e-10)
    if not hasattr(type(model), "feature_importances_"):  # trees only compare values
        encoded = encoded.astype(float)
    with warnings.catch_warnings():
        # The iteration limits are part of the settings, and a model is judged by its held-out error.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(encoded, taxi)
