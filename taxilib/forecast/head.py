"""The model for one kind of moment: the questions it practises on, its median and the size of its errors."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.features.state_history import DAY, key_codes
from taxilib.features.state_moments import OUTLOOK, PROGRESS
from taxilib.features.state_questions import ask, before, every, planned, starts, under_way
from taxilib.features.state_queue import TAXIING
from taxilib.features.state_taxis import Taxis
from taxilib.forecast.calibration import WINDOW_SECONDS, margins
from taxilib.forecast.median import Line, Loss, Median, pick
from taxilib.movements import resolution

QUEUE = ("Queue", TAXIING)
NOT_FOR = {"pushback": (PROGRESS, OUTLOOK), "taxiing": (OUTLOOK,), "due": (PROGRESS,)}
LOSSES = {
    "pushback": Loss(),
    "taxiing": Loss(0.1, shift=5),
    "due": Loss(0.05, penalty=100, cost=1, half_life=450, learning=10),
}
STEADIED = 0.65  # the share of a due flight's training target that is its forecast at pushback
MOST_ROWS = 45_000  # questions to learn from at another moment than pushback; more add little
# Minutes between the moments whose errors recalibrate the interval. No timetable repeats at this step.
CHECK_EVERY = 17
# Each due flight is asked about 30 minutes ahead, and half of them once more, at one of these
# (minutes before the planned time, how much of `UNSETTLED` is hidden).
VARIED = np.array(
    [
        (120, 2),
        (120, 0),
        (60, 1),
        (60, 0),
        (30, 2),
        (30, 1),
        (30, 1),
        (15, 1),
        (10, 0),
        (0, 0),
        (-10, 1),
        (-20, 0),
        (-45, 0),
    ]
)


def practice(flights: pd.DataFrame, moment: str, learning: bool) -> pd.DataFrame:
    """Return the questions of one kind to learn from, or else to keep the interval calibrated with."""
    if moment == "pushback":
        return ask(flights, np.arange(len(flights)), starts(flights))
    if moment == "taxiing":
        step = np.ceil(flights["taxi_minutes"].sum() / min(MOST_ROWS, 3 * len(flights) + 1))
        return under_way(flights, every(flights, max(int(step), 1) if learning else CHECK_EVERY))
    # The draw depends on the plan alone, so a flight is asked the same whatever else the table holds.
    plan = planned(flights)
    draw = (key_codes(flights.get("flight", plan)) + np.nan_to_num(plan // 60).astype(int) // 7) % (
        2 * len(VARIED)
    )
    lead, hidden = VARIED[draw % len(VARIED)].T
    varied = before(flights, np.where(draw < len(VARIED), plan - 60 * lead, np.nan))
    varied["hidden"] = hidden[flights.index.get_indexer(varied.index.get_level_values("row"))]
    asked = pd.concat([before(flights, plan - 1800).assign(hidden=0), varied])
    return asked.sort_values("moment", kind="stable").tail(MOST_ROWS if learning else len(asked))


def varying(state: pd.DataFrame, rows: NDArray, without: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return the labels of the columns that vary among `rows`, outside the families `without`."""
    seen = ((label, values.to_numpy()[rows]) for label, values in state.items() if label[0] not in without)
    return [label for label, values in seen if np.fmin.reduce(values) < np.fmax.reduce(values)]


def held_out(now: NDArray) -> int:
    """Return how many of the last training rows give the first errors: a quarter, or 28 days if fewer."""
    return int(min(len(now) // 4, (now >= now.max() - WINDOW_SECONDS).sum()))


def steadied(state: pd.DataFrame, taxis: Taxis, rows: NDArray, without: tuple[str, ...]) -> NDArray:
    """Return due flights' log taxi times, drawn towards what a line expected once each had pushed back.

    That keeps the queue that each met and drops much of its luck, so the same flights teach more.
    """
    begun = taxis.flights.index[: taxis.begun].get_indexer(taxis.flights.index[rows])
    inputs = pick(state, begun, varying(state, begun, without + NOT_FOR["pushback"]))
    took = taxis.log_taxi[begun]
    return took + STEADIED * (Line(inputs, took).predict(inputs) - took)


class Head:
    """Learns the minutes of taxiing left from `rows`: questions of one kind, in order of time.

    A model's errors on its own training flights are too small to calibrate on. So the first errors are
    those of a quicker copy, and of a line for the errors' size, that have not seen the last of the rows.
    """

    def __init__(self, moment: str) -> None:
        self.moment = moment

    def fit(
        self,
        state: pd.DataFrame,
        unseen: pd.DataFrame,
        taxis: Taxis,
        rows: NDArray,
        without: tuple[str, ...],
        n_trees: int,
        seed: int,
    ) -> pd.DataFrame:
        """Learn, and return the first errors. In `unseen`, nothing was fitted to the held-out rows."""
        self.columns = varying(state, rows, without + NOT_FOR[self.moment])
        now, target, held = taxis.now[rows], self._target(taxis, rows), held_out(taxis.now[rows])
        n_trees = n_trees if self.moment == "pushback" else (n_trees + 1) // 2  # more add nothing

        def median(state: pd.DataFrame, inputs: NDArray, trees: int) -> Median:
            early = slice(len(inputs))
            taught = steadied(state, taxis, rows[early], without) if self.moment == "due" else target[early]
            ages = (now[early].max() - now[early]) / (60 * DAY)
            return Median(inputs, taught, ages, trees, seed, LOSSES[self.moment])

        pilot = median(unseen, pick(unseen, rows[:-held], self.columns), n_trees // 4)
        guesses = pilot.predict(pick(unseen, rows[-held:], self.columns))
        inputs = pick(state, rows, self.columns)
        self.median = median(state, inputs, n_trees)
        misses = np.abs(target[:-held] - self.median.predict(inputs[:-held]))
        self.spread, self.least_spread = Line(inputs[:-held], misses), float(max(misses.mean() / 4, 1e-3))
        self.whole_minutes = self.moment != "pushback" and resolution(taxis.flights.take(rows)) == 1
        self.widest_margin = float(np.exp(np.quantile(target, 0.999)))
        return self.forecasts(state, taxis, rows[-held:]).assign(error=target[-held:] - guesses)

    def forecasts(self, state: pd.DataFrame, taxis: Taxis, rows: NDArray) -> pd.DataFrame:
        """Return the `median` of the log minutes left for each of `rows`, and what calibration needs."""
        inputs = pick(state, rows, self.columns)
        median = self.median.predict(inputs)
        columns = {
            "now": taxis.now[rows],
            "end": taxis.finish[rows],
            "median": median,
            "error": self._target(taxis, rows) - median,
            "size": np.maximum(self.spread.predict(inputs), self.least_spread),
            "strain": taxis.spent[rows] if self.moment == "taxiing" else state[QUEUE].to_numpy()[rows],
        }
        return pd.DataFrame(columns, dtype=float)

    def minutes(
        self, made: pd.DataFrame, errors: pd.DataFrame, calibrated: NDArray, spent: NDArray
    ) -> NDArray:
        """Return p10, p50 and p90 of the whole taxi for the forecasts `made`, given the `errors` so far."""
        low, high = margins(pd.concat([errors, made.assign(end=np.nan)]), calibrated).T
        median = np.exp(made["median"].to_numpy())
        # In a storm a margin in log time can come to most of a day.
        ends = [median * np.exp(low), median, np.minimum(median * np.exp(high), median + self.widest_margin)]
        p10, p50, p90 = spent + np.maximum(np.array(ends) - LOSSES[self.moment].shift, 1 / 60)
        if self.whole_minutes:  # as the median of times in whole minutes is
            p50 = np.maximum(p50.round(), spent // 1 + 1)
        return np.column_stack([np.minimum(p10, p50), p50, np.maximum(p90, p50)])

    def _target(self, taxis: Taxis, rows: NDArray) -> NDArray:
        return np.log(taxis.left[rows] + LOSSES[self.moment].shift)
