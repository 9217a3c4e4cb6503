"""The six regressors of paper 1's Section 5.2, with the settings used here; the paper gives none."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from taxilib.evaluation.regressors import LANDMARKS, regressor
from taxilib.evaluation.splits import sample

MODELS = ("MLR", "DT", "SVR", "RF", "GBRT", "MLP")
TREES = ("DT", "RF", "GBRT")
FOREST = {"n_estimators": 30, "max_samples": 0.4, "max_features": 1 / 3, "min_samples_leaf": 5}
# Embedding columns are nearly dependent; without a cut-off, one rare stand can get a wild prediction.
CUT_OFF = 1e-3
KERNEL_ROWS = 100_000


def fit_model(
    name: str, encoded: Any, taxi: NDArray, seed: int = 0, among: NDArray | None = None
) -> BaseEstimator:
    """Return the regressor `name` fitted to `encoded` rows, dense or sparse, and their taxi times.

    `among` marks the rows to use; by default all. SVR takes their share of `KERNEL_ROWS` at most, so that
    the scenarios' models together see no more flights than a single one does.
    """
    rows = np.arange(len(taxi)) if among is None else np.flatnonzero(among)
    if name == "SVR":
        rows = sample(pd.Index(rows), max(KERNEL_ROWS * len(rows) // len(taxi), LANDMARKS), seed).to_numpy()
    if len(rows) < len(taxi):
        encoded, taxi = encoded[rows], taxi[rows]
    settings: dict[str, Any] = {}
    if name == "MLR":
        # On sparse rows the solver iterates, and stopping early would make it depend on the processor.
        settings = {"tol": 1e-10 if issparse(encoded) else CUT_OFF, "copy_X": False}
    elif name == "RF":
        settings = FOREST
    elif name == "MLP":
        settings = {"regressor__n_iter_no_change": 3, "regressor__batch_size": min(256, len(taxi) // 4)}
    if name not in TREES:
        encoded = encoded.astype(float)  # in single precision, the fit would depend on the processor
    with warnings.catch_warnings():
        # The iteration limits are part of the settings, and a model is judged by its held-out error.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return regressor(name, seed, **settings).fit(encoded, taxi)


def describe_models() -> pd.DataFrame:
    """Return what each model is and its main settings, read from the ones in use."""
    boosted, layers = regressor("GBRT"), regressor("MLP").regressor.hidden_layer_sizes
    forest = (
        "{n_estimators} trees, each on {max_samples:.0%} of the flights; {max_features:.0%} of the columns "
        "tried at a split; at least {min_samples_leaf} flights in a leaf"
    )
    rows = {
        "MLR": ("multiple linear regression", "least squares, ignoring what hardly varies in the embeddings"),
        "DT": ("one decision tree", f"at least {regressor('DT').min_samples_leaf} flights in a leaf"),
        "SVR": (
            "support vector regression",
            f"a Gaussian (RBF) kernel, approximated from {LANDMARKS} flights; "
            f"learns from at most {KERNEL_ROWS:,} in all",
        ),
        "RF": ("random forest", forest.format(**FOREST).replace("%", " %")),
        "GBRT": (
            "gradient-boosted trees",
            f"{boosted.n_estimators} trees of depth {boosted.max_depth}, learning "
            f"rate {boosted.learning_rate}",
        ),
        "MLP": ("neural network", f"layers of {' and '.join(map(str, layers))} units, stopped early"),
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["What it is", "Settings"]).rename_axis("Model")
