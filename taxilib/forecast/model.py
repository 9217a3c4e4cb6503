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
from taxilib.features.state_questions import MOMENTS, finishes, kinds, moments_of, stamps
from taxilib.features.state_taxis import Taxis
from taxilib.forecast.calibration import still_needed
from taxilib.forecast.head import NOT_FOR, QUEUE, Head, held_out, practice, varying
from taxilib.forecast.median import RECENT_ERRORS, Line, pick, with_errors
from taxilib.forecast.past import Past, carried, habits, horizon, known_by, since
from taxilib.movements import Day, local_time, midnight

FEWEST_FLIGHTS = 400
Asked = dict[str, pd.DataFrame]
Read = tuple[pd.DataFrame, Taxis, dict[str, NDArray]]


class Model:
    """All that is learned from the flights that had finished before the instant `until`.

    Attributes:
        line: The first straight line, on the state's `columns`, whose recent errors are further inputs.
        heads: The model for each kind of moment that had enough flights to learn from.
    """

    def __init__(self, phase: str, extra: list[str]) -> None:
        self.phase, self.extra = phase, extra

    def fit(
        self,
        table: pd.DataFrame,
        weather: pd.DataFrame | None,
        last: float,
        moments: Sequence[str],
        without: tuple[str, ...],
        n_trees: int,
        seed: int,
    ) -> Past:
        """Learn from the flights finished before `last`, and return the past to forecast from."""
        flights, table = self._finished(table, -np.inf, last), known_by(table, last)
        self.until = float(finishes(flights).max() + 1e-3)
        asked = {kind: practice(flights, kind, True) for kind in MOMENTS if kind in ("pushback", *moments)}
        asked = {kind: some for kind, some in asked.items() if len(some) >= FEWEST_FLIGHTS}
        self.heads = {kind: Head(kind) for kind in asked if kind in moments}
        if not self.heads:
            self.head(moments[0])
        memory = Memory(until=since(self.until))
        state, taxis, rows = self._state(table, weather, asked, memory)
        train = rows["pushback"]
        self.columns = varying(state, train, without + NOT_FOR["pushback"])
        if not self.columns:
            raise Unsupported("No input varies among these flights. Leave fewer families out with `without`.")

        def line(rows: NDArray) -> Line | None:
            wanted = RECENT_ERRORS not in without
            return Line(pick(state, rows, self.columns), taxis.log_taxi[rows]) if wanted else None

        self.line = line(train)
        inputs, sums = with_errors(state, taxis, self.line, self.columns), list(memory.kept)
        # The pilots get a first line that has not seen the last flights either.
        state = with_errors(state, taxis, line(train[: -held_out(taxis.now[train])]), self.columns)
        errors = {
            kind: still_needed(head.fit(inputs, state, taxis, rows[kind], without, n_trees, seed), self.until)
            for kind, head in self.heads.items()
        }
        weather = weather if any(family == "Weather" for family, _ in self.columns) else None
        kept = carried(table, weather, self.until, last)
        return Past(self.until, sums, *kept, errors, *habits(table, weather, self.phase, self.until))

    def head(self, kind: str) -> Head:
        """Return the model for one kind of moment, or raise Unsupported."""
        if kind not in self.heads:
            raise Unsupported(
                f"The forecaster has not learned the moment {kind!r}. It needs that among its `moments`, and "
                f"{FEWEST_FLIGHTS} such flights to learn from; a due flight needs a schedule."
            )
        return self.heads[kind]

    def inputs(self, table: pd.DataFrame, weather: pd.DataFrame | None, asked: Asked, memory: Memory) -> Read:
        """Return the state with the recent errors, and its rows that answer each set of questions."""
        state, taxis, rows = self._state(table, weather, asked, memory)
        return with_errors(state, taxis, self.line, self.columns), taxis, rows

    def answer(
        self, table: pd.DataFrame, weather: pd.DataFrame | None, asked: pd.DataFrame, past: Past
    ) -> pd.DataFrame:
        """Return `p10`, `p50`, `p90` and the number of others `taxiing`, in the order of `asked`."""
        kind, now, answers = kinds(asked).to_numpy(), moments_of(asked), np.zeros((len(asked), 4))
        if "pushback" not in self.heads and "taxiing" in self.heads:
            kind = asked["status"].to_numpy()
        heads = {name: self.head(name) for name in sorted(set(kind))}
        if len(asked):
            table = known_by(table, max(now.max(), asked["begins"].max().timestamp()))
            past.check(table, weather, self.phase, now.min(), now.max())
            table, weather = past.join(table, weather)
            checks = {name: self._checks(table, name, past, now.max()) for name in heads}
            state, taxis, rows = self.inputs(table, weather, checks | {"asked": asked}, past.memory())
            answers[:, 3] = state[QUEUE].to_numpy()[rows["asked"]]
            # The interval is recalibrated every midnight.
            codes, days = pd.factorize(
                local_time(table, pd.Series(stamps(now))).dt.tz_localize(None).dt.floor("D")
            )
            calibrated = np.array([max(midnight(table, day).timestamp(), self.until) for day in days])[codes]
            for name in checks:
                head, wanted = heads[name], kind == name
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
        done = self._finished(table, past.until, last := horizon(table, day))
        if done.empty:
            return past
        until = float(finishes(done).max() + 1e-3)
        table, memory = known_by(table, last), past.memory(until)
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
        flights, weather = carried(table, weather, until, last)
        return replace(past, until=until, sums=memory.kept, flights=flights, weather=weather, errors=errors)

    def _state(self, table: pd.DataFrame, weather: pd.DataFrame | None, asked: Asked, memory: Memory) -> Read:
        sets = [some.assign(hidden=some.get("hidden", 0)) for some in asked.values()]
        together = pd.concat(sets) if sets else None
        state, taxis = read_state(table, weather, self.phase, self.extra, together, self.heads, memory)
        places = np.split(taxis.places, np.cumsum([len(some) for some in sets], dtype=int))
        return state, taxis, dict(zip(asked, places, strict=False))

    def _finished(self, table: pd.DataFrame, first: float, last: float) -> pd.DataFrame:
        ends = finishes(table)
        return table[(table["phase"] == self.phase) & (ends >= first) & (ends < last)]

    def _checks(self, table: pd.DataFrame, kind: str, past: Past, until: float) -> pd.DataFrame:
        """Return the practice questions whose answers came between the end of `past` and `until`."""
        asked = practice(self._finished(table, past.until, until), kind, False)
        return asked[moments_of(asked) >= since(past.until)]
