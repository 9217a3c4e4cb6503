"""The standard regressors of the two papers, by the names the papers give them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVR
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from taxilib.errors import InputError

LANDMARKS = 300


def _on_scaled_target(model: BaseEstimator) -> BaseEstimator:
    return TransformedTargetRegressor(model, transformer=StandardScaler())


class _Landmarks(Nystroem):
    """An approximate RBF kernel with the width that scikit-learn's exact SVR takes, `gamma="scale"`."""

    def fit(self, X: Any, y: Any = None) -> "_Landmarks":
        squares = X.multiply(X) if issparse(X) else np.square(X)
        variance = float(np.asarray(squares.mean(axis=0)).mean() - np.asarray(X.mean(axis=0)).mean() ** 2)
        self.gamma, self.n_components = 1 / (X.shape[1] * variance or 1), min(LANDMARKS, X.shape[0])
        return super().fit(X, y)


def _svr(seed: int) -> BaseEstimator:
    # An exact kernel fit is quadratic in the rows, so the RBF kernel is approximated from landmarks.
    linear = LinearSVR(epsilon=0.1, tol=1e-2, max_iter=5000, random_state=seed)
    return _on_scaled_target(make_pipeline(_Landmarks(random_state=seed), linear))


REGRESSORS: dict[str, Callable[[int], BaseEstimator]] = {
    "MLR": lambda seed: LinearRegression(),
    "DT": lambda seed: DecisionTreeRegressor(min_samples_leaf=20, random_state=seed),
    "SVR": _svr,
    "RF": lambda seed: RandomForestRegressor(random_state=seed),
    "GBRT": lambda seed: XGBRegressor(
        n_estimators=150, learning_rate=0.1, max_depth=5, max_bin=64, random_state=seed
    ),
    "MLP": lambda seed: _on_scaled_target(
        MLPRegressor(hidden_layer_sizes=(64, 32), early_stopping=True, random_state=seed)
    ),
    "XGBoost": lambda seed: XGBRegressor(random_state=seed),
    "BLR": lambda seed: BayesianRidge(),
}


def regressor(name: str, seed: int = 0, **parameters: Any) -> BaseEstimator:
    """Return the unfitted regressor called `name` in `REGRESSORS`, with any `parameters` set on it."""
    if name not in REGRESSORS:
        raise InputError(f"Unknown model {name!r}; choose from {', '.join(REGRESSORS)}.")
    return REGRESSORS[name](seed).set_params(**parameters)
