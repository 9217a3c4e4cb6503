"""Taxi time forecast at any moment, with an interval and its reasons."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import exprel
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from taxilib.errors import InputError, Unsupported
from taxilib.features.state import STATE_FAMILIES, check_inputs
from taxilib.features.state_history import Memory
from taxilib.features.state_moments import OUTLOOK, PROGRESS
from taxilib.features.state_questions import (
    MOMENTS,
    finishes,
    instants,
    kinds,
    lapses,
    moments_of,
    questions,
    questions_at,
    stamps,
    starts,
)
from taxilib.features.state_taxis import Taxis
from taxilib.forecast import saved
from taxilib.forecast.head import QUEUE
from taxilib.forecast.median import RECENT_ERRORS, pick
from taxilib.forecast.model import FEWEST_FLIGHTS, Model
from taxilib.forecast.past import Past, conform, horizon, known_by, since, tidy
from taxilib.movements import Day, end_time, local_day, local_time, midnight, seconds, start_time, taxied

FEWEST_DAYS = 4  # on fewer it does no better than a look-up table
MOST_FLIGHTS = 120_000  # it learns from the latest so many, which bounds the time and memory of a fit
FAMILIES = (*STATE_FAMILIES, RECENT_ERRORS, PROGRESS, OUTLOOK)
ENDS = {"departure": "takeoff_time", "arrival": "in_block_time"}


class TaxiForecaster(BaseEstimator):
    """Forecasts taxi-out or taxi-in time from the state of the airport at the moment of asking.

    Every method takes a whole movement table, both phases included, because the state is read from the
    other flights. Nothing stamped after a moment enters its forecasts. A fitted forecaster carries what it
    needs of the days it learned from, so the table need only hold the flights since.

    Args:
        phase: "departure" or "arrival".
        extra: Columns of your own to use. Each must be known by the time the taxi begins.
        random_state: Seed of the trees.
        n_trees: How many trees correct the straight-line fit; 0 for none.
        without: Families of inputs to leave out, such as "Queue", to see what they are worth.
        moments: The kinds of moment to learn, of "pushback", "taxiing" and "due". An arrival's
            "pushback" is its landing. A fit spends no time on a kind that is not named.
        early_runway: Whether a due flight's runway may be read. Final records can hold one that was
            not known so early.

    Attributes:
        airport_: The airport it learned.
        until_: Epoch seconds; it learned from the flights that had finished before then.
    """

    def __init__(
        self,
        phase: str = "departure",
        extra: Sequence[str] = (),
        random_state: int = 0,
        n_trees: int = 200,
        without: Sequence[str] = (),
        moments: Sequence[str] = MOMENTS,
        early_runway: bool = True,
    ) -> None:
        self.phase = phase
        self.extra = extra
        self.random_state = random_state
        self.n_trees = n_trees
        self.without = without
        self.moments = moments
        self.early_runway = early_runway

    def fit(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, until: Day | None = None
    ) -> Self:
        """Learn from the flights that had finished before the local midnight that begins `until`, or all.

        Raises:
            Unsupported: Those flights are fewer than 400, span under four days, or all took equally long.
            InputError: A setting is wrong, or an `extra` column gives the taxi time away.
        """
        self._check_settings()
        table = self._history(movements, until)
        self.airport_ = str(table["airport"].iloc[0])
        self._model = Model(self.phase, list(self.extra))
        self._past = self._model.fit(
            table,
            weather,
            horizon(table, until),
            list(self.moments),
            tuple(self.without),
            self.n_trees,
            self.random_state,
        )
        self.until_ = self._model.until
        self._caught_up: tuple | None = None
        return self

    @property
    def columns_(self) -> pd.MultiIndex:
        """The (family, input) pairs of the state at pushback that varied, and so are used."""
        return pd.MultiIndex.from_tuples(map(tuple, self._model.columns), names=["Family", "Input"])

    def predict(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, start: Day | None = None
    ) -> pd.DataFrame:
        """Return `p10`, `p50` and `p90` in minutes, and `taxiing`, the number of others then under way.

        There is a row for each flight that began to taxi on or after the local day `start`, finished or
        not, as of that moment; by default, for each that was not learned from.

        Raises:
            InputError: `start` falls among the days learned from, or history or a learned input is missing.
        """
        check_is_fitted(self)
        known = self._past.flights[self._past.flights["phase"] == self.phase]
        learned = starts(known)[finishes(known) < self._past.until].max()
        if start is not None and midnight(movements, start).timestamp() <= learned:
            raise InputError(
                f"The forecaster has learned from flights on or after {start}, so it cannot forecast them. "
                f'Fit it with `until="{start}"`, or start later.'
            )
        table = movements.reset_index(drop=True)
        new = ~(finishes(table) < self._past.until) & (starts(table) >= since(self._past.until))
        asked = questions(table[new], "pushback", self.phase, start)
        forecasts = self._model.answer(self._tidy(table), weather, asked, self._past)
        return forecasts.set_axis(movements.index[asked.index.get_level_values("row")])

    def predict_at(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, *, at: Any, ahead: float = 30
    ) -> pd.DataFrame:
        """Return a row for each flight that is taxiing at a moment, or is due within `ahead` minutes of it.

        A due flight is taken to push back at its `target_time`, or else on schedule, or at the moment if
        that has passed: this forecasts the taxi and not the delay at the gate. Kinds of flight that are not
        among the forecaster's `moments` are left out.

        Args:
            movements: The flights since those learned from. Whatever happened after a moment is ignored.
            weather: Reports, if it learned with them.
            at: One moment or many, or "now". A time with no offset is the airport's.
            ahead: Minutes.

        Returns:
            Indexed by (moment in UTC, the flight's row label): `status` ("taxiing" or "due"), `p10`, `p50`
            and `p90` for the whole taxi in minutes, and `takeoff_time` (of an arrival, `in_block_time`).

        Raises:
            InputError: A moment falls among the days learned from, or history or a learned input is missing.
        """
        check_is_fitted(self)
        moments = instants(movements, at)
        self._refuse_learned(moments)
        if (recent := lapses(movements) >= since(self._past.until)).any():
            movements = movements[recent]
        asked = questions_at(movements, stamps(moments), ahead, self.phase)
        asked = asked[asked["status"].isin(self.moments) | kinds(asked).isin(self.moments)]
        if asked.empty and len(moments):  # an empty airport, or a table that stops too soon?
            table = self._tidy(movements)
            self._past.check(table, weather, self.phase, moments.min(), moments.max())
            self._past.check_gaps(table, self.phase, moments.max(), moments.max(), idle=True)
        forecasts = self.predict_for(movements, weather, asked)
        ends = asked["begins"] + pd.to_timedelta(np.ceil((60 * forecasts["p50"]).round(6)), unit="s")
        return asked[["status"]].assign(**forecasts[["p10", "p50", "p90"]], **{ENDS[self.phase]: ends})

    def predict_for(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None, asked: pd.DataFrame
    ) -> pd.DataFrame:
        """Return the columns of `predict` for `asked`, which are rows of `questions`, under their index."""
        check_is_fitted(self)
        moments = asked.index.get_level_values("moment")
        self._refuse_learned(moments_of(asked))
        rows = movements.index.get_indexer(asked.index.get_level_values("row"))
        placed = asked.set_axis(pd.MultiIndex.from_arrays([moments, rows], names=asked.index.names))
        table = self._tidy(movements)
        past = self._catch_up(table, weather, moments.min()) if len(asked) else self._past
        if not self.early_runway:
            placed = placed.assign(hidden=(placed["status"] == "due").astype(int))
        return self._model.answer(table, weather, placed, past).set_axis(asked.index)

    def update(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, until: Day | None = None
    ) -> Self:
        """Carry the past forward through the flights finished before `until`, or all, and learn nothing.

        Later forecasts are unchanged, but need only the flights from then on.
        """
        check_is_fitted(self)
        self._past = self._model.advance(self._tidy(movements), weather, self._past, until)
        self._caught_up = None
        return self

    def save(self, path: str | Path) -> None:
        """Write the fitted forecaster to one file, which holds its last day's flights."""
        check_is_fitted(self)
        lists = {name: list(getattr(self, name)) for name in ("extra", "without", "moments")}
        saved.write(vars(self) | lists | {"_caught_up": None}, Path(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Return the forecaster that `save` wrote. Nothing in the file is run.

        Raises:
            InputError: The file is missing, damaged, or from a version with another format.
        """
        forecaster = cls()
        forecaster.__dict__ |= saved.read(Path(path))
        return forecaster

    def contributions(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, *, flights: Sequence[Hashable]
    ) -> pd.DataFrame:
        """Return the minutes by which each input moved the median of `flights` (row labels) at pushback.

        Columns are (family, input), led by the time of an average flight, and a row sums to `p50`. An
        input's part is its straight-line term plus XGBoost's own (TreeSHAP) contribution. These add up
        in log time, and the difference in minutes is shared among them in proportion.
        """
        state, _, rows = self._at_pushback(movements, weather, flights, whole=False)
        head = self._model.head("pushback")
        average, parts = head.median.contributions(pick(state, rows, head.columns))
        minutes = parts * np.exp(average) * exprel(parts.sum(axis=1, keepdims=True))
        table = pd.DataFrame(minutes, list(flights), pd.MultiIndex.from_tuples(map(tuple, head.columns)))
        table.insert(0, ("Average flight", "taxi time"), np.exp(average))
        return table.rename_axis(columns=["Family", "Input"])

    def similar(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None = None, *, flight: Hashable, n: int = 10
    ) -> pd.DataFrame:
        """Return the `n` flights most like the row `flight` that had finished when it began, nearest first.

        They are rows of `movements`, with `taxiing` and `distance` added. The distance sums the
        differences in every input, each weighted by its straight-line effect on log taxi time.
        """
        state, taxis, row = self._at_pushback(movements, weather, [flight], whole=True)
        past, head = np.flatnonzero(taxis.end < taxis.start[row]), self._model.head("pushback")
        terms = head.median.line.terms(pick(state, np.append(past, row), head.columns))
        distance = np.abs(terms[:-1] - terms[-1]).sum(axis=1)
        nearest = np.argsort(distance, kind="stable")[:n]
        queue = state[QUEUE].to_numpy(int)[past[nearest]]
        return movements.take(taxis.flights.index[past[nearest]]).assign(
            taxiing=queue, distance=distance[nearest]
        )

    def _check_settings(self) -> None:
        for name in ("n_trees", "random_state"):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
                raise InputError(f"{name} is a whole number, 0 or more, not {value!r}.")
        for name, allowed in (("extra", None), ("without", FAMILIES), ("moments", MOMENTS)):
            if not pd.api.types.is_list_like(given := getattr(self, name)):
                raise InputError(f"{name} is a list of names, not {given!r}.")
            if allowed and (unknown := [item for item in given if item not in allowed]):
                raise InputError(f"{name} cannot name {unknown[0]!r}. It may name: {', '.join(allowed)}.")
        if not isinstance(self.early_runway, bool):
            raise InputError(f"early_runway is true or false, not {self.early_runway!r}.")
        if len(self.moments) == 0:
            raise InputError(f"moments must name at least one of: {', '.join(MOMENTS)}.")

    def _history(self, movements: pd.DataFrame, until: Day | None) -> pd.DataFrame:
        """Return the part of the table that a fit reads."""
        done = taxied(movements, self.phase)
        done = done if until is None or done.empty else done[end_time(done) < midnight(movements, until)]
        days = local_day(done).nunique()
        if len(done) < FEWEST_FLIGHTS or days < FEWEST_DAYS:
            raise Unsupported(
                f"Too little history: {len(done)} {self.phase}s on {days} day{'s' * (days != 1)} had "
                f"finished taxiing{'' if until is None else f' before {until}'}, and the forecaster needs "
                f"{FEWEST_FLIGHTS} on {FEWEST_DAYS} days. Add earlier flights or choose a later date; "
                "four weeks or more work best."
            )
        if done["taxi_minutes"].nunique() == 1:
            raise Unsupported(
                f"Every {self.phase} took the same time to taxi, so there is nothing to forecast."
            )
        check_inputs(done, self.phase, self.extra)
        table = tidy(movements, self.extra)
        if len(done) > MOST_FLIGHTS:
            table = table[local_time(table) >= start_time(done).nlargest(MOST_FLIGHTS).min()]
        return table

    def _tidy(self, movements: pd.DataFrame) -> pd.DataFrame:
        if others := set(movements["airport"].unique()) - {self.airport_}:
            raise InputError(f"The forecaster learned {self.airport_}, not {min(others)}. Fit one for each.")
        return tidy(movements, self.extra)

    def _catch_up(self, movements: pd.DataFrame, weather: pd.DataFrame | None, first: pd.Timestamp) -> Past:
        """Return the past carried on to the day of `first`, and keep it while its flights stand."""
        day = first.tz_convert(self._past.flights["timezone"].iloc[0]).date()
        if (cut := midnight(movements, day).timestamp()) < self._past.until + 86400:
            return self._past
        start = starts(movements)
        seen = [movements[(start >= since(self._past.until)) & (start < cut)].reset_index(drop=True)]
        seen += [] if weather is None else [weather[seconds(weather["time"]) < cut]]
        then, saw, past = self._caught_up or (None, [], self._past)
        if (then, len(saw)) != (cut, len(seen)) or not all(map(pd.DataFrame.equals, saw, seen)):
            past = self._model.advance(movements, weather, self._past, day)
            self._caught_up = cut, seen, past
        return past

    def _refuse_learned(self, moments: NDArray) -> None:
        if (moments < self._past.until - 0.01).any():
            (known,) = local_time(self._past.flights, pd.Series(stamps(np.array([self._past.until]))))
            raise InputError(
                f"The forecaster has learned from flights up to {known:%F %T}, so it cannot forecast "
                "from an earlier moment. Ask about a later one, or train it on earlier days."
            )

    def _at_pushback(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None, flights: Sequence[Hashable], whole: bool
    ) -> tuple[pd.DataFrame, Taxis, NDArray]:
        """Return the inputs and the rows of `flights`, read from the past carried or the `whole` table."""
        check_is_fitted(self)
        rows, start = movements.index.get_indexer(flights), starts(movements)
        if (
            len(rows) == 0
            or (rows < 0).any()
            or not (movements["phase"].iloc[rows].eq(self.phase) & (start[rows] > 0)).all()
        ):
            raise InputError(f"Name flights by their row labels; each must be a {self.phase} that has begun.")
        first, last, memory = start[rows].min(), start[rows].max(), self._past.memory()
        table = known_by(self._tidy(movements), last)
        self._past.check(table, weather, self.phase, first, last)
        if whole or first < memory.since:
            table, memory = conform(table, self._past.flights), Memory()
        else:
            table, weather = self._past.join(table, weather)
        state, taxis, _ = self._model.inputs(table, weather, {}, memory)
        return state, taxis, taxis.flights.index.get_indexer(rows)
