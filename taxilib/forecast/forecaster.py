"""Taxi time forecast at the moment the taxi begins, with an interval and its reasons."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import exprel
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from taxilib.errors import InputError
from taxilib.features.state import STATE_FAMILIES, airport_state
from taxilib.features.state_queue import TAXIING
from taxilib.features.state_taxis import Taxis
from taxilib.forecast.calibration import WINDOW_SECONDS, margins
from taxilib.forecast.median import RECENT_ERRORS, Line, MedianModel
from taxilib.movements import Day, local_day, midnight

FEWEST_FLIGHTS = 400
FAMILIES = (*STATE_FAMILIES, RECENT_ERRORS)
QUEUE = ("Queue", TAXIING)


class TaxiForecaster(BaseEstimator):
    """Forecasts taxi-out at off-block, or taxi-in at landing, from the state of the airport then.

    Every method takes a whole movement table, both phases and the weeks before included, because
    the state is read from the other flights. Nothing stamped after a flight began enters its inputs.
    To score past days, give `fit` and `predict` the same date, so that the model too has seen nothing later.

    Args:
        phase: "departure" or "arrival".
        extra: Columns of your own to use. Each must be known by the time the taxi begins.
        random_state: Seed of the trees.
        n_trees: How many trees correct the straight-line fit; 0 for none.
        without: Those of `FAMILIES` of inputs to leave out, such as "Queue", to see what they are worth.

    Attributes:
        airport_: The airport it learned.
        until_: Epoch seconds; it learned from the flights that had finished before then.
        columns_: The (family, input) pairs that varied among those flights, and so are used.
    """

    def __init__(
        self,
        phase: str = "departure",
        extra: Sequence[str] = (),
        random_state: int = 0,
        n_trees: int = 200,
        without: Sequence[str] = (),
    ) -> None:
        self.phase = phase
        self.extra = extra
        self.random_state = random_state
        self.n_trees = n_trees
        self.without = without

    def fit(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, until: Day | None = None
    ) -> Self:
        """Learn from the flights that had finished before the local midnight that begins `until`, or all.

        Raises:
            InputError: Fewer than 400 flights had finished by then, or a setting is wrong.
        """
        for name in ("n_trees", "random_state"):
            if not isinstance(value := getattr(self, name), int | np.integer) or value < 0:
                raise InputError(f"{name} is a whole number, 0 or more, not {value!r}.")
        if unknown := [name for name in self.without if name not in FAMILIES]:
            raise InputError(f"No family of inputs is called {unknown[0]!r}. They are {', '.join(FAMILIES)}.")
        state, taxis = airport_state(movements, weather, self.phase, self.extra)
        train = np.flatnonzero(
            taxis.end < (np.inf if until is None else midnight(movements, until).timestamp())
        )
        if len(train) < FEWEST_FLIGHTS:
            raise InputError(
                f"Too little history: {len(train)} {self.phase}s had finished taxiing"
                f"{'' if until is None else f' before {until}'}, and the forecaster needs {FEWEST_FLIGHTS}. "
                "Add earlier flights or choose a later date; four weeks or more work best."
            )
        self.airport_ = movements["airport"].iloc[0]
        self.until_, self._last_start = taxis.end[train].max() + 1e-3, taxis.start[train].max()
        varies = [(seen := values.iloc[train]).min() < seen.max() for _, values in state.items()]
        self.columns_ = state.columns[varies].drop(list(self.without), level=0, errors="ignore")
        taxiing, state = state[QUEUE].to_numpy(copy=True), state[self.columns_]

        def model(rows: NDArray, n_trees: int) -> MedianModel:
            offsets = RECENT_ERRORS not in self.without
            return MedianModel(state, taxis, rows, n_trees, offsets, self.random_state)

        self._median = model(train, self.n_trees)
        self._widest_margin = np.exp(np.quantile(taxis.log_taxi[train], 0.999))

        # A model's errors on its own training flights are too small to calibrate on. The first intervals
        # come from a quicker copy, and a line for the errors' size, that have not seen the last of them.
        held = min(len(train) // 4, (taxis.start[train] >= self._last_start - WINDOW_SECONDS).sum())
        pilot, late = model(train[:-held], self.n_trees // 4), train[-held:]
        guesses = pilot.predict(pilot.inputs(state, taxis)[late])
        inputs = self._median.inputs(state, taxis)[train]
        misses = np.abs(taxis.log_taxi[train] - self._median.predict(inputs))[:-held]
        self._spread, self._least_spread = Line(inputs[:-held], misses), max(misses.mean() / 4, 1e-3)
        self._first_errors = self._errors(taxis, late, guesses, inputs[-held:], taxiing[late])
        return self

    def predict(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, start: Day | None = None
    ) -> pd.DataFrame:
        """Return `p10`, `p50` and `p90` in minutes, and `taxiing`, the number of others then under way.

        There is a row for each flight that began to taxi on or after the local day `start`, finished or
        not; by default, for each that was not learned from. The interval is recalibrated every midnight.

        Raises:
            InputError: `start` falls among the days learned from, or the data is not of the kind learned.
        """
        inputs, taxis, taxiing = self._inputs(movements, weather)
        new = np.flatnonzero(~(taxis.end < self.until_))
        first = -np.inf if start is None else midnight(movements, start).timestamp()
        if start is not None and first <= self._last_start:
            raise InputError(
                f"The forecaster has learned from flights on or after {start}, so it cannot forecast them. "
                f"Fit it with until='{start}', or start later."
            )
        flights, inputs, taxiing = taxis.flights.take(new), inputs[new], taxiing[new]
        median = self._median.predict(inputs)
        errors = pd.concat([self._first_errors, self._errors(taxis, new, median, inputs, taxiing)])
        codes, days = pd.factorize(local_day(flights))
        midnights = np.array([midnight(flights, day).timestamp() for day in days])[codes]
        low, high = margins(errors, np.maximum(midnights, self.until_)).T
        forecasts = {
            "p10": np.exp(median + low),
            "p50": np.exp(median),
            # In a storm a margin in log time can come to most of a day.
            "p90": np.minimum(np.exp(median + high), np.exp(median) + self._widest_margin),
            "taxiing": taxiing.astype(int),
        }
        return pd.DataFrame(forecasts, flights.index)[taxis.start[new] >= first]

    def contributions(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, *, flights: Sequence[Hashable]
    ) -> pd.DataFrame:
        """Return the minutes by which each input moved the median of `flights`, given as row labels.

        Columns are (family, input), led by the time of an average flight, and a row sums to `p50`. An
        input's part is its straight-line term plus XGBoost's own (TreeSHAP) contribution. These add up
        in log time, and the difference in minutes is shared among them in proportion.
        """
        inputs, taxis, _ = self._inputs(movements, weather)
        rows = self._rows(taxis, flights)
        average, parts = self._median.contributions(inputs[rows])
        minutes = parts * np.exp(average) * exprel(parts.sum(axis=1, keepdims=True))
        table = pd.DataFrame(minutes, taxis.flights.index[rows], self._median.columns)
        table.insert(0, ("Average flight", "taxi time"), np.exp(average))
        return table.rename_axis(columns=["Family", "Input"])

    def similar(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, *, flight: Hashable, n: int = 10
    ) -> pd.DataFrame:
        """Return the `n` flights most like the row `flight` that had finished when it began, nearest first.

        They are rows of `movements`, with `taxiing` and `distance` added. The distance sums the
        differences in every input, each weighted by its straight-line effect on log taxi time.
        """
        inputs, taxis, taxiing = self._inputs(movements, weather)
        (row,) = self._rows(taxis, [flight])
        past = np.flatnonzero(taxis.end < taxis.start[row])
        terms = self._median.line.terms
        distance = np.abs(terms(inputs[past]) - terms(inputs[[row]])).sum(axis=1)
        nearest = np.argsort(distance, kind="stable")[:n]
        rows = past[nearest]
        return taxis.flights.take(rows).assign(taxiing=taxiing[rows].astype(int), distance=distance[nearest])

    def _inputs(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None
    ) -> tuple[NDArray, Taxis, NDArray]:
        check_is_fitted(self)
        if others := set(movements["airport"].unique()) - {self.airport_}:
            raise InputError(f"The forecaster learned {self.airport_}, not {min(others)}. Fit one for each.")
        if weather is None and "Weather" in self.columns_.unique("Family"):
            raise InputError("The forecaster learned with weather reports. Pass them here too.")
        state, taxis = airport_state(movements, weather, self.phase, self.extra)
        used = state.reindex(columns=self.columns_).astype(np.float32)
        return self._median.inputs(used, taxis), taxis, state[QUEUE].to_numpy()

    def _errors(
        self, taxis: Taxis, rows: NDArray, median: NDArray, inputs: NDArray, taxiing: NDArray
    ) -> pd.DataFrame:
        columns = {
            "start": taxis.start[rows],
            "end": taxis.end[rows],
            "error": taxis.log_taxi[rows] - median,
            "size": np.maximum(self._spread.predict(inputs), self._least_spread),
            "taxiing": taxiing,
        }
        return pd.DataFrame(columns)

    def _rows(self, taxis: Taxis, flights: Sequence[Hashable]) -> NDArray:
        rows = taxis.flights.index.get_indexer(flights)
        if len(rows) == 0 or (rows < 0).any():
            raise InputError(f"Name flights by their row labels; each must be a {self.phase} that has begun.")
        return rows
