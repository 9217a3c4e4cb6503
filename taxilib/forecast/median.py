"""The median of log taxi time: a robust straight-line fit, corrected by its recent errors and by trees."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from taxilib.features.state_history import DAY, HOUR
from taxilib.features.state_moments import PROGRESS, against_forecast
from taxilib.features.state_taxis import Taxis

# Errors in log time count squared below this and absolutely above it (the pseudo-Huber loss).
HUBER = 0.2
BATCH = 10_000  # rows that a line forecasts at once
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


class Loss(NamedTuple):
    """How a median is fitted."""

    huber: float = HUBER
    penalty: float = 50.0  # of the ridge regression
    cost: float = 0.5  # the trees weigh a row by its expected minutes to this power
    shift: float = 0.0  # minutes added before the logarithm, which would magnify the last seconds of a taxi
    half_life: float = 45.0  # of a training flight's weight, in days
    learning: float = 15.0  # the learning rate times the number of trees


PLAIN = Loss()


def huber_weights(errors: NDArray, huber: float) -> NDArray:
    """Return the weights under which least squares takes a step towards the least pseudo-Huber loss."""
    return 1 / np.sqrt(1 + (errors / huber) ** 2)


def boost(
    inputs: NDArray, target: NDArray, weights: NDArray, n_trees: int, seed: int, loss: Loss = PLAIN
) -> xgb.Booster:
    """Return trees fitted to `target`, a log time less a first guess at it, under the pseudo-Huber loss."""

    def objective(predicted: NDArray, _: xgb.DMatrix) -> tuple[NDArray, NDArray]:
        # XGBoost's own version uses the true curvature, which vanishes for long taxis and overshoots.
        curvature = weights * huber_weights(predicted - target, loss.huber)
        return (predicted - target) * curvature, curvature

    settings = TREES | {"eta": min(loss.learning / n_trees, 0.3), "seed": seed}
    # A frame is binned a column at a time, which is quicker.
    matrix = xgb.QuantileDMatrix(pd.DataFrame(inputs, copy=False), max_bin=BINS, nthread=1)
    matrix.feature_names = matrix.feature_types = None  # forecasts are made from bare arrays
    return xgb.train(settings, matrix, n_trees, obj=objective)


class Line:
    """Ridge regression under the pseudo-Huber loss. It never extrapolates, and a gap counts as average."""

    def __init__(self, inputs: NDArray, target: NDArray, loss: Loss = PLAIN) -> None:
        self.low, self.high = np.nan_to_num([np.fmin.reduce(inputs), np.fmax.reduce(inputs)])
        with np.errstate(invalid="ignore"):  # a column may be all gaps
            scaler = StandardScaler().fit(inputs)
        self.mean = np.nan_to_num(scaler.mean_).astype(np.float32)
        self.scale = (np.sqrt(np.nan_to_num(scaler.var_)) + 1e-6).astype(np.float32)
        design, weights = self._standard(inputs).astype(float), np.ones(len(target))
        for _ in range(3):
            ridge = Ridge(loss.penalty, solver="cholesky").fit(design, target, weights)
            self.slopes, self.intercept = ridge.coef_, float(ridge.intercept_)
            weights = huber_weights(design @ self.slopes + self.intercept - target, loss.huber)

    def terms(self, inputs: NDArray) -> NDArray:
        """Return what each input adds to the intercept."""
        return self._standard(inputs) * self.slopes

    def predict(self, inputs: NDArray) -> NDArray:
        """Return the fitted value of each row."""
        batches = np.array_split(inputs, len(inputs) // BATCH + 1)
        return self.intercept + np.concatenate([self._standard(batch) @ self.slopes for batch in batches])

    def _standard(self, inputs: NDArray) -> NDArray:
        standard = np.clip((np.clip(inputs, self.low, self.high) - self.mean) / self.scale, -8, 8)
        return np.where(np.isnan(standard), 0, standard)


class Median:
    """A line and trees for `target`, the log of some minutes; `ages` says how many days old each row is."""

    def __init__(
        self, inputs: NDArray, target: NDArray, ages: NDArray, n_trees: int, seed: int, loss: Loss
    ) -> None:
        self.line = Line(inputs, target, loss)
        guess = self.line.predict(inputs)
        # An error in log time costs more minutes on a long taxi, and recent days resemble tomorrow most.
        weights = np.exp(guess * loss.cost) * np.exp2(-ages / loss.half_life)
        self.trees = (
            boost(inputs, target - guess, weights / weights.mean(), n_trees, seed, loss) if n_trees else None
        )

    def predict(self, inputs: NDArray) -> NDArray:
        """Return the log of the median, in minutes."""
        return self.line.predict(inputs) + (self.trees.inplace_predict(inputs) if self.trees else 0)

    def contributions(self, inputs: NDArray) -> tuple[float, NDArray]:
        """Return the log time of an average flight, and what each input adds to it; they sum to `predict`."""
        if self.trees is None:
            return self.line.intercept, self.line.terms(inputs)
        shares = self.trees.predict(xgb.DMatrix(inputs, nthread=1), pred_contribs=True)
        return self.line.intercept + shares[0, -1], self.line.terms(inputs) + shares[:, :-1]


def pick(state: pd.DataFrame, rows: NDArray, columns: list[tuple[str, str]]) -> NDArray:
    """Return some rows and columns of the state as an array."""
    values, numbers = state.to_numpy(), {label: place for place, label in enumerate(state.columns)}
    places = [numbers[tuple(label)] for label in columns]
    return np.array([values[:, place][rows] for place in places]).T


def with_errors(state: pd.DataFrame, taxis: Taxis, line: Line | None, columns: list) -> pd.DataFrame:
    """Return the state and the recent errors, on like flights, of a `line` fitted to its `columns`."""
    if line is None:
        return state
    guess = np.full(len(state), np.nan)
    guess[: taxis.begun] = line.predict(pick(state, np.arange(taxis.begun), columns))
    guess = taxis.pin(guess)
    errors = np.clip(taxis.log_taxi - guess, -0.5, 0.5)
    levels = {(RECENT_ERRORS, name): v for name, v in taxis.levels("error", errors, OFFSETS).items()}
    if PROGRESS in state.columns.unique("Family"):
        levels |= {(PROGRESS, name): v for name, v in against_forecast(taxis, guess).items()}
    values = np.vstack([state.to_numpy().T, *levels.values()], dtype=np.float32)
    return pd.DataFrame(values.T, columns=state.columns.append(pd.MultiIndex.from_tuples(levels)), copy=False)
