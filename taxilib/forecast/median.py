"""The median of log taxi time: a robust straight-line fit, corrected by its recent errors and by trees."""

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from taxilib.features.state_history import DAY, HOUR
from taxilib.features.state_taxis import Taxis

# Errors in log time count squared below this and absolutely above it (the pseudo-Huber loss).
HUBER = 0.2
BATCH = 10_000  # rows a line handles at once, which bounds its memory
BINS = 32
TREES = {
    "max_depth": 6,
    "max_bin": BINS,
    "colsample_bytree": 0.25,
    "min_child_weight": 40,
    "reg_lambda": 100,
    "base_score": 0,
    "nthread": 1,
}
LEARNING = 15.0  # the learning rate times the number of trees
HALF_LIFE_DAYS = 45  # of a training flight's weight

RECENT_ERRORS = "Recent errors"
# (group of like flights, half-life in minutes, doubt in flights)
OFFSETS: list[tuple[str, float, float]] = [
    ("all", 20, 3),
    ("airline", HOUR, 4),
    ("runway", 30, 3),
    ("heading", 30, 3),
    ("city", 2 * HOUR, 3),
    ("airline and direction", 2 * HOUR, 4),
    ("flight number", 3 * DAY, 3),
    ("flight number", 21 * DAY, 8),
    ("stand and runway", 21 * DAY, 8),
    ("airline and city", 14 * DAY, 15),
    ("airline and hour", 14 * DAY, 15),
    ("aircraft", 21 * DAY, 15),
]


def huber_weights(errors: NDArray) -> NDArray:
    """Return the weights under which least squares takes a step towards the least pseudo-Huber loss."""
    return 1 / np.sqrt(1 + (errors / HUBER) ** 2)


def boost(inputs: NDArray, target: NDArray, weights: NDArray, n_trees: int, seed: int) -> xgb.Booster:
    """Return trees fitted to `target`, a log time less a first guess at it, under the pseudo-Huber loss."""

    def objective(predicted: NDArray, _: xgb.DMatrix) -> tuple[NDArray, NDArray]:
        # XGBoost's own version uses the true curvature, which vanishes for long taxis and overshoots.
        curvature = weights * huber_weights(predicted - target)
        return (predicted - target) * curvature, curvature

    settings = TREES | {"eta": min(LEARNING / n_trees, 0.3), "seed": seed}
    matrix = xgb.QuantileDMatrix(inputs, max_bin=BINS, nthread=1)
    return xgb.train(settings, matrix, n_trees, obj=objective)


def _moments(inputs: NDArray) -> NDArray:
    """Return each column's mean and standard deviation (never quite 0), leaving out its gaps."""
    batches = np.array_split(inputs, len(inputs) // BATCH + 1)
    counts = np.maximum(sum((~np.isnan(batch)).sum(axis=0) for batch in batches), 1)
    mean = sum(np.nansum(batch, axis=0, dtype=float) for batch in batches) / counts
    variance = sum(np.nansum((batch - mean) ** 2, axis=0) for batch in batches) / counts
    return np.array([mean, np.sqrt(variance) + 1e-6], np.float32)


class Line:
    """Ridge regression under the pseudo-Huber loss. It never extrapolates, and a gap counts as average."""

    PENALTY = 50.0

    def __init__(self, inputs: NDArray, target: NDArray) -> None:
        self.low, self.high = np.nan_to_num([np.fmin.reduce(inputs), np.fmax.reduce(inputs)])
        self.mean, self.scale = _moments(inputs)
        penalty = np.diag(np.r_[np.full(inputs.shape[1], self.PENALTY), 0])
        weights = np.ones(len(target))
        for _ in range(3):
            squares, products = np.zeros_like(penalty), np.zeros(len(penalty))
            for rows in gen_batches(len(inputs), BATCH):
                design = np.column_stack([self._standard(inputs[rows]), np.ones(rows.stop - rows.start)])
                products += (weights[rows] * target[rows]) @ design
                design *= np.sqrt(weights[rows])[:, None]
                squares += design.T @ design
            solution = np.linalg.solve(squares + penalty, products)
            self.slopes, self.intercept = solution[:-1], solution[-1]
            weights = huber_weights(self.predict(inputs) - target)

    def terms(self, inputs: NDArray) -> NDArray:
        """Return what each input adds to the intercept."""
        return self._standard(inputs) * self.slopes

    def predict(self, inputs: NDArray) -> NDArray:
        """Return the fitted value of each row."""
        batches = np.array_split(inputs, len(inputs) // BATCH + 1)
        return self.intercept + np.concatenate([self.terms(batch).sum(axis=1) for batch in batches])

    def _standard(self, inputs: NDArray) -> NDArray:
        standard = np.clip((np.clip(inputs, self.low, self.high) - self.mean) / self.scale, -8, 8)
        return np.where(np.isnan(standard), 0, standard)


class MedianModel:
    """Learns from the rows `train` of `state`; each is a flight of `taxis` that has finished."""

    def __init__(
        self, state: pd.DataFrame, taxis: Taxis, train: NDArray, n_trees: int, offsets: bool, seed: int
    ) -> None:
        target = taxis.log_taxi[train]
        self.first_line = Line(state.to_numpy()[train], target) if offsets else None
        extended = self._extend(state, taxis)
        self.columns = extended.columns
        inputs = extended.to_numpy()[train]
        self.line = Line(inputs, target)
        guess = self.line.predict(inputs)
        # An error in log time costs more minutes on a long taxi, and recent days resemble tomorrow most.
        age = (taxis.start[train].max() - taxis.start[train]) / (60 * DAY)
        weights = np.exp(guess / 2) * np.exp2(-age / HALF_LIFE_DAYS)
        self.trees = (
            boost(inputs, target - guess, weights / weights.mean(), n_trees, seed) if n_trees else None
        )

    def inputs(self, state: pd.DataFrame, taxis: Taxis) -> NDArray:
        """Return each flight's state, followed by the first line's recent errors on flights like it."""
        return self._extend(state, taxis).reindex(columns=self.columns).to_numpy(np.float32)

    def predict(self, inputs: NDArray) -> NDArray:
        """Return the log of the median taxi time in minutes."""
        return self.line.predict(inputs) + (self.trees.inplace_predict(inputs) if self.trees else 0)

    def contributions(self, inputs: NDArray) -> tuple[float, NDArray]:
        """Return the log time of an average flight, and what each input adds to it; they sum to `predict`."""
        if self.trees is None:
            return self.line.intercept, self.line.terms(inputs)
        shares = self.trees.predict(xgb.DMatrix(inputs, nthread=1), pred_contribs=True)
        return self.line.intercept + shares[0, -1], self.line.terms(inputs) + shares[:, :-1]

    def _extend(self, state: pd.DataFrame, taxis: Taxis) -> pd.DataFrame:
        if self.first_line is None:
            return state
        errors = np.clip(taxis.log_taxi - self.first_line.predict(state.to_numpy()), -0.5, 0.5)
        levels = {(RECENT_ERRORS, name): v for name, v in taxis.levels("error", errors, OFFSETS).items()}
        return pd.concat([state, pd.DataFrame(levels, state.index, dtype=np.float32)], axis=1)
