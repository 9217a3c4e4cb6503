"""The model for one kind of moment: the questions it practises on, its median and the size of its errors."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.features.state_history import DAY, key_codes
from taxilib.features.state_moments import OUTLOOK, PROGRESS
from taxilib.features.state_questions import ask, before, every, planned, under_way
from taxilib.features.state_queue import TAXIING
from taxilib.features.state_taxis import Taxis
from taxilib.forecast.calibration import WINDOW_SECONDS
from taxilib.forecast.median import Line, Median, pick
from taxilib.movements import seconds, start_time

QUEUE = ("Queue", TAXIING)
NOT_FOR = {"pushback": (PROGRESS, OUTLOOK), "taxiing": (OUTLOOK,), "due": (PROGRESS,)}
TAXIING_ROWS = 60_000  # about the most questions on taxiing flights to learn from
# Minutes between the moments whose errors recalibrate the interval. No timetable repeats at this step.
CHECK_EVERY = 17
# Minutes before its planned time at which a due flight is asked about, and how much is `UNSETTLED` then.
LEADS = np.array([30, 30, 30, 30, 30, 30, 20, 10, 0, -15, 45, 60, 120])
HIDDEN = np.array([0, 0, 0, 0, 0, 1, 2])


def practice(flights: pd.DataFrame, moment: str, learning: bool) -> pd.DataFrame:
    """Return the questions of one kind to learn from, or else to keep the interval calibrated with."""
    if moment == "pushback":
        return ask(flights, np.arange(len(flights)), seconds(start_time(flights)))
    if moment == "taxiing":
        step = max(2, round(flights["taxi_minutes"].sum() / TAXIING_ROWS)) if learning else CHECK_EVERY
        return under_way(flights, every(flights, step)).query("spent > 0")
    # The draw depends on the plan alone, so a flight is asked the same whatever else the table holds.
    plan = planned(flights)
    draw = pd.Series(key_codes(plan) + key_codes(flights.get("flight", plan)), flights.index)
    asked = before(flights, plan - 60 * LEADS[draw % len(LEADS)])
    return asked.assign(hidden=HIDDEN[draw[asked.index.get_level_values("row")] % len(HIDDEN)])


def varying(state: pd.DataFrame, rows: NDArray, without: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return the labels of the columns that vary among `rows`, outside the families `without`."""
    seen = ((label, values.to_numpy()[rows]) for label, values in state.items() if label[0] not in without)
    return [label for label, values in seen if np.fmin.reduce(values) < np.fmax.reduce(values)]


def held_out(now: NDArray) -> int:
    """Return how many of the last training rows give the first errors: a quarter, or 28 days if fewer."""
    return int(min(len(now) // 4, (now >= now.max() - WINDOW_SECONDS).sum()))


class Head:
    """Learns the minutes of taxiing left from `rows`: questions of one kind, in order of time.

    A model's errors on its own training flights are too small to calibrate on. So the first errors are
    those of a quicker copy, and of a line for the errors' size, that have not seen the last of the rows.
    """

    def __init__(self, moment: str, columns: list[tuple[str, str]]) -> None:
        self.moment, self.columns = moment, columns

    def fit(
        self, state: pd.DataFrame, unseen: pd.DataFrame, taxis: Taxis, rows: NDArray, n_trees: int, seed: int
    ) -> pd.DataFrame:
        """Learn, and return the first errors. In `unseen`, nothing was fitted to the held-out rows."""
        now, target, held = taxis.now[rows], taxis.log_left[rows], held_out(taxis.now[rows])

        def median(inputs: NDArray, trees: int) -> Median:
            early = slice(len(inputs))
            return Median(inputs, target[early], (now[early].max() - now[early]) / (60 * DAY), trees, seed)

        pilot = median(pick(unseen, rows[:-held], self.columns), n_trees // 4)
        guesses = pilot.predict(pick(unseen, rows[-held:], self.columns))
        inputs = pick(state, rows, self.columns)
        self.median = median(inputs, n_trees)
        misses = np.abs(target[:-held] - self.median.predict(inputs[:-held]))
        self.spread, self.least_spread = Line(inputs[:-held], misses), float(max(misses.mean() / 4, 1e-3))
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
            "error": taxis.log_left[rows] - median,
            "size": np.maximum(self.spread.predict(inputs), self.least_spread),
            "strain": taxis.spent[rows] if self.moment == "taxiing" else state[QUEUE].to_numpy()[rows],
        }
        return pd.DataFrame(columns, dtype=float)
