"""One airport's questions at one kind of moment, split by date into those that train and those scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from taxilib.errors import Unsupported
from taxilib.evaluation.splits import sample
from taxilib.features.state import airport_state
from taxilib.features.state_questions import questions
from taxilib.forecast import LookupTable, split_at
from taxilib.movements import Day, between, local_day, local_time, midnight

MOST_FLIGHTS = 120_000  # to learn from: over three months of the busiest hub


@dataclass
class Trial:
    """What every method is asked at one airport. A question is a departure, as of a moment.

    Args:
        movements: The airport's movement table.
        weather: Its weather reports, or None.
        test_from: The first local day to forecast. Only flights that had taken off before it are learned
            from, and of these the latest 120,000 or so.
        moment: "pushback", "taxiing" or "due".
        extra: Columns of your own that are known by the moment.
        seed: Seeds every sample and fit.
    """

    movements: pd.DataFrame
    weather: pd.DataFrame | None
    test_from: Day
    moment: str = "pushback"
    extra: Sequence[str] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        learned, scored = split_at(self.movements, self.test_from)
        if learned.empty or scored.empty:
            days = local_day(self.movements)
            raise Unsupported(
                f"No departure taxied {'before' if learned.empty else 'on or after'} {self.test_from}. The "
                f"flights run from {days.min():%Y-%m-%d} to {days.max():%Y-%m-%d}; set `test_from` between."
            )
        if self.movements.loc[learned, "taxi_minutes"].nunique() == 1:
            raise Unsupported("Every taxi took the same time, so there is nothing to forecast.")
        if self.moment == "due" and self.movements.reindex(scored, columns=["scheduled_time"]).isna().all(
            axis=None
        ):
            raise Unsupported("The departures have no scheduled times, so none is ever due.")
        if len(learned) > MOST_FLIGHTS:
            first = local_day(self.movements.loc[learned]).sort_values().iloc[-MOST_FLIGHTS]
            self.movements = between(self.movements, first)

    @cached_property
    def table(self) -> LookupTable:
        """Return the look-up table, fitted to the training flights."""
        return LookupTable().fit(self._timed(split_at(self.movements, self.test_from)[0]))

    @cached_property
    def asked(self) -> pd.DataFrame:
        """Return the questions, indexed by (moment, the flight's row label), those that `train` first.

        The columns include the minutes `spent` taxiing so far, the look-up table's `typical` taxi time, the
        actual `taxi_minutes` and the moment's local `day`.
        """
        asked = questions(self.movements, self.moment)
        moments, rows = (asked.index.get_level_values(level) for level in (0, 1))
        asked["taxi_minutes"] = self.movements["taxi_minutes"].reindex(rows).to_numpy()
        asked["train"] = rows.isin(split_at(self.movements, self.test_from)[0])
        train = sample(pd.Index(np.flatnonzero(asked["train"])), MOST_FLIGHTS * 11 // 10, self.seed)
        test = (moments >= midnight(self.movements, self.test_from)) & asked["taxi_minutes"].notna()
        asked = asked.iloc[np.r_[train, np.flatnonzero(test)]]
        clock = local_time(self.movements, asked.index.get_level_values(0).to_series())
        typical = self.table.predict(self._timed(asked.index.get_level_values(1)), asked["spent"])
        return asked.assign(
            typical=typical.to_numpy(), day=clock.dt.tz_localize(None).dt.normalize().to_numpy()
        )

    @property
    def train(self) -> pd.DataFrame:
        """Return the rows of `asked` to learn from."""
        return self.asked[self.asked["train"]]

    @property
    def test(self) -> pd.DataFrame:
        """Return the rows of `asked` that are scored."""
        return self.asked[~self.asked["train"]]

    @cached_property
    def state(self) -> pd.DataFrame:
        """Return a regressor's inputs, indexed like `asked`: the state of the airport as of each question.

        Columns are named "family / input". Those that never vary in training are left out, and a gap takes
        the training median.
        """
        state = airport_state(self.movements, self.weather, extra=self.extra, asked=self.asked)
        state.columns = [" / ".join(names).replace(", ", " / ") for names in state.columns]
        past = state[self.asked["train"].to_numpy()]
        return state.loc[:, past.min() < past.max()].fillna(past.median())

    def _timed(self, rows: pd.Index) -> pd.DataFrame:
        """Return these flights as the table sees them: one that is due goes by its scheduled hour."""
        flights = self.movements.loc[rows]
        if self.moment == "due":
            return flights.assign(block_time=flights["scheduled_time"].fillna(flights["block_time"]))
        return flights
