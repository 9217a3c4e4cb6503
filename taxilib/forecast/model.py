"""A pass over the flights: to learn from them, to answer questions, or to carry the past forward.

Tables here are `tidy`, so a question's row is a position in the caller's table.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import Unsupported
from taxilib.features.state import read_state
from taxilib.features.state_history import Memory
from taxilib.features.state_questions import MOMENTS, kinds, moments_of, stamps
from taxilib.features.state_taxis import Taxis
from taxilib.forecast.calibration import still_needed
from taxilib.forecast.head import NOT_FOR, QUEUE, Head, held_out, practice, varying
from taxilib.forecast.median import RECENT_ERRORS, Line, pick, with_errors
from taxilib.forecast.past import Past, carried, habits, known_by, since
from taxilib.movements import Day, end_time, local_time, midnight, seconds

FEWEST_FLIGHTS = 400
Asked = dict[str, pd.DataFrame]
Read = tuple[pd.DataFrame, Taxis, dict[str, NDArray]]


class Model:
    """All that is learned from the flights that had finished before the instant `until`.

    Attributes:
        line: The first straight line, on the state's `columns`, whose recent errors are further inputs.
        heads: The model for each kind of moment that had enough flights to learn from.
    """

    def __init__(self, phase: str, extra: list[str], until: float) -> None:
        self.phase, self.extra, self.until = phase, extra, until

    def fit(
        self,
        table: pd.DataFrame,
        weather: pd.DataFrame | None,
        moments: Sequence[str],
        without: tuple[str, ...],
        n_trees: int,
        seed: int,
    ) -> Past:
        """Learn, and return the past that forecasts then start from."""
        flights = self._finished(table, -np.inf, self.until)
        asked = {kind: practice(flights, kind, True) for kind in MOMENTS if kind in ("pushback", *moments)}
        asked = {kind: some for kind, some in asked.items() if len(some) >= FEWEST_FLIGHTS}
        self.heads, memory = {kind: Head(kind) for kind in asked}, Memory(until=since(self.until))
        state, taxis, rows = self._state(table, weather, asked, memory)
        train = rows["pushback"]
        self.last_start = float(taxis.start[train].max())
        self.columns = varying(state, train, without + NOT_FOR["pushback"])
        if not self.columns:
            raise Unsupported("No input varies among these flights. Leave fewer families out with `without`.")

        def line(rows: NDArray) -> Line | None:
            wanted = RECENT_ERRORS not in without
            return Line(pick(state, rows, self.columns), taxis.log_taxi[rows]) if wanted else None

        self.line, early = line(train), line(train[: -held_out(taxis.now[train])])
        inputs, sums = with_errors(state, taxis, self.line, self.columns), list(memory.kept)
        # The first line's errors shape the pushback forecast, so its pilot gets a line of its own.
        state = with_errors(state, taxis, early, self.columns)
        errors = {
            kind: still_needed(head.fit(inputs, state, taxis, rows[kind], without, n_trees, seed), self.until)
            for kind, head in self.heads.items()
        }
        weather = weather if any(family == "Weather" for family, _ in self.columns) else None
        kept = carried(table, weather, self.until)
        return Past(self.until, sums, *kept, errors, *habits(table, weather, self.phase, self.until))

    def inputs(self, table: pd.DataFrame, weather: pd.DataFrame | None, asked: Asked, memory: Memory) -> Read:
        """Return the state with the recent errors, and its rows that answer each set of questions."""
        state, taxis, rows = self._state(table, weather, asked, memory)
        return with_errors(state, taxis, self.line, self.columns), taxis, rows

    def answer(
        self, table: pd.DataFrame, weather: pd.DataFrame | None, asked: pd.DataFrame, past: Past
    ) -> pd.DataFrame:
        """Return `p10`, `p50`, `p90` and the number of others `taxiing`, in the order of `asked`."""
        kind, now, answers = kinds(asked).to_numpy(), moments_of(asked), np.zeros((len(asked), 4))
        if unlearned := set(kind) - set(self.heads):
            raise Unsupported(
                f"The forecaster has not learned flights that are {min(unlearned)}. It needs that kind among "
                f"its `moments`, and {FEWEST_FLIGHTS} such flights to learn from; due ones need a schedule."
            )
        if len(asked):
            table = known_by(table, max(now.max(), asked["begins"].max().timestamp()))
            past.check(table, weather, self.phase, now.min(), now.max())
            table, weather = past.join(table, weather)
            checks = {name: self._checks(table, name, past, now.max()) for name in set(kind)}
            state, taxis, rows = self.inputs(table, weather, checks | {"asked": asked}, past.memory())
            answers[:, 3] = state[QUEUE].to_numpy()[rows["asked"]]
            # The interval is recalibrated every midnight.
            codes, days = pd.factorize(
                local_time(table, pd.Series(stamps(now))).dt.tz_localize(None).dt.floor("D")
            )
            calibrated = np.array([max(midnight(table, day).timestamp(), self.until) for day in days])[codes]
            for name in checks:
                head, wanted = self.heads[name], kind == name
                # At pushback the questions are the checks, and are forecast once.
                once, places = np.unique(np.append(rows[name], rows["asked"][wanted]), return_inverse=True)
                checked, made = map(
                    head.forecasts(state, taxis, once).take, np.split(places, [len(rows[name])])
                )
                errors, spent = pd.concat([past.errors[name], checked]), asked["spent"].to_numpy()[wanted]
                answers[wanted, :3] = head.minutes(made, errors, calibrated[wanted], spent)
        return pd.DataFrame(answers, columns=["p10", "p50", "p90", "taxiing"]).astype({"taxiing": int})

    def advance(self, table: pd.DataFrame, weather: pd.DataFrame | None, past: Past, day: Day | None) -> Past:
        """Return `past` carried on through the flights that had finished before the local `day`, or all."""
        done = self._finished(table, past.until, np.inf if day is None else midnight(table, day).timestamp())
        if done.empty:
            return past
        until = float(seconds(end_time(done)).max() + 1e-3)
        table, memory = known_by(table, until), past.memory(until)
        past.check(table, weather, self.phase, until, until)
        table, weather = past.join(table, weather)
        checks = {kind: self._checks(table, kind, past, until) for kind in self.heads}
        state, taxis, rows = self.inputs(table, weather, checks, memory)
        errors = {
            kind: still_needed(
                pd.concat([past.errors[kind], head.forecasts(state, taxis, rows[kind])]), until
            )
            for kind, head in self.heads.items()
        }
        flights, weather = carried(table, weather, until)
        return replace(past, until=until, sums=memory.kept, flights=flights, weather=weather, errors=errors)

    def _state(self, table: pd.DataFrame, weather: pd.DataFrame | None, asked: Asked, memory: Memory) -> Read:
        sets = [some.assign(hidden=some.get("hidden", 0)) for some in asked.values()]
        together = pd.concat(sets) if sets else None
        state, taxis = read_state(table, weather, self.phase, self.extra, together, self.heads, memory)
        places = np.split(taxis.places, np.cumsum([len(some) for some in sets], dtype=int))
        return state, taxis, dict(zip(asked, places, strict=False))

    def _finished(self, table: pd.DataFrame, first: float, last: float) -> pd.DataFrame:
        ends = seconds(end_time(table))
        return table[(table["phase"] == self.phase) & (ends >= first) & (ends < last)]

    def _checks(self, table: pd.DataFrame, kind: str, past: Past, until: float) -> pd.DataFrame:
        """Return the practice questions whose answers came between the end of `past` and `until`."""
        asked = practice(self._finished(table, past.until, until), kind, False)
        return asked[moments_of(asked) >= since(past.until)]
