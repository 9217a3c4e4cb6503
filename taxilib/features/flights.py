"""The table of factors that both papers' methods learn from, and which of its rows train and test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from taxilib import movements as table
from taxilib.errors import InputError, Unsupported
from taxilib.evaluation import intervals, metrics, splits
from taxilib.features.factors import FACTORS, refuse_the_answer, taxi_factors, typed
from taxilib.words import listed

SplitBy = Literal["flight", "day"]


@dataclass(frozen=True)
class Flights:
    """One airport's flights as a table of factors.

    Attributes:
        factors: A row for each flight: numbers as floats, text as categories.
        minutes: The taxi times, indexed like the factors.
        hours: The local clock hour in which each taxi began, or None for a table with no clock.
        resolution: The step, in minutes, to which the taxi times are recorded.
    """

    factors: pd.DataFrame
    minutes: pd.Series
    hours: pd.Series | None = None
    resolution: float = 1.0

    @classmethod
    def of(
        cls, movements: pd.DataFrame, weather: pd.DataFrame | None = None, extra: Sequence[str] = ()
    ) -> "Flights":
        """Return every movement that taxied, with paper 2's factors as it has them: in hindsight."""
        return cls.at(movements, taxi_factors(movements, weather, "hindsight", extra))

    @classmethod
    def at(cls, movements: pd.DataFrame, factors: pd.DataFrame) -> "Flights":
        """Return `factors`, indexed like some of the `movements`, with those movements' times."""
        flights = movements.loc[factors.index]
        hours = table.local_time(flights).dt.tz_localize(None).dt.floor("h")
        return cls(factors, flights["taxi_minutes"], hours, table.resolution(flights))

    @classmethod
    def ready(
        cls,
        factors: "pd.DataFrame | Flights",
        target: str = "taxi_minutes",
        roles: Mapping[str, str] | None = None,
        leave_out: Sequence[str] = (),
    ) -> "Flights":
        """Return a ready table of factors, which has no clock.

        Args:
            factors: A row for each flight. Every column but `target` is a factor.
            target: The column of taxi times, in minutes.
            roles: Which column plays each of paper 2's factors, such as `{"TaxiDistance": "distance"}`.
                It takes the paper's name.
            leave_out: Columns that are not to be factors.
        """
        if isinstance(factors, Flights):
            return factors
        if {"phase", "runway_time"} <= set(factors):
            raise InputError("These are movements, whose times give the answer away. Use Flights.of.")
        if target not in factors or not pd.api.types.is_numeric_dtype(factors[target]):
            raise InputError(f'No column of numbers is called {target}. Name the taxi time: `target="NAME"`.')
        roles = roles or {}
        if absent := [str(name) for name in (*roles.values(), *leave_out) if name not in factors]:
            raise InputError(f"The table has no {listed(absent)}. It has {listed(map(str, factors))}.")
        if unknown := [name for name in roles if name not in FACTORS]:
            raise InputError(f"Paper 2 has no factor {listed(unknown)}. It has {listed(FACTORS)}.")
        factors = factors if factors.index.is_unique else factors.reset_index(drop=True)
        minutes = factors[target].astype(float).rename("taxi_minutes")
        if unusable := int((~minutes.between(0, np.inf, "neither")).sum()):
            raise InputError(f"{target} is blank, zero or negative in {unusable:,} rows. Leave them out.")
        factors = factors.drop(columns=[target, *leave_out]).rename(columns={v: k for k, v in roles.items()})
        if not factors.columns.is_unique or len(set(roles.values())) < len(roles):
            raise InputError("Each factor needs a name and a column of its own. Check the roles.")
        refuse_the_answer(factors, minutes)
        return cls(typed(factors), minutes, None, table.resolution(minutes.to_frame()))

    def __len__(self) -> int:
        return len(self.minutes)

    @property
    def days(self) -> pd.Series:
        """Each flight's local day. With no clock, each row counts as a day of its own."""
        if self.hours is None:
            return pd.Series(np.arange(len(self)), self.minutes.index)
        return self.hours.dt.normalize()

    @property
    def varying(self) -> list[str]:
        """The factors that take more than one value, and so could explain anything."""
        return [name for name, values in self.factors.items() if values.nunique() > 1]

    def require(self, factors: int = 1, days: int = 5, flights: int = 50) -> "Flights":
        """Return these flights, or raise Unsupported if there are too few of them, their days or factors."""
        for what, had, needed in (
            ("completed taxis", len(self), flights),
            ("days", self.days.nunique(), days),
            ("factors that vary", len(self.varying), factors),
        ):
            if had < needed:
                raise Unsupported(f"There are too few {what}: the data has {had}, and this needs {needed}.")
        return self

    def rows(self, labels: pd.Index | pd.Series) -> "Flights":
        """Return the flights with these labels, or where this mask is true."""
        hours = None if self.hours is None else self.hours.loc[labels]
        return Flights(self.factors.loc[labels], self.minutes.loc[labels], hours, self.resolution)

    def only(self, factors: Sequence[str]) -> "Flights":
        """Return the same flights with just these factors, in the table's own order."""
        return replace(self, factors=self.factors[sorted(factors, key=list(self.factors).index)])

    def sample(self, n: int | None, seed: int = 0) -> "Flights":
        """Return at most `n` of the flights, drawn at random."""
        return self.rows(splits.sample(self.minutes.index, n, seed))

    def split(self, by: SplitBy = "flight", seed: int = 0) -> "Split":
        """Return 80 % for training and 20 % for testing: single flights, as in the papers, or whole days."""
        if by not in ("flight", "day"):
            raise InputError(f"Flights are split by 'flight' or by 'day', not by {by!r}.")
        if by == "day" and self.hours is None:
            raise Unsupported("The table has no clock, so it cannot be split by day.")
        index = self.minutes.index
        train, test = splits.day_split(self.days, seed) if by == "day" else splits.random_split(index, seed)
        if test.empty:
            raise Unsupported(f"There are too few {by}s to hold a fifth of them out. Give a longer period.")
        if self.minutes[train].nunique() == 1:
            raise Unsupported("The taxi times are all equal, so there is nothing for a model to explain.")
        return Split(self.rows(train), self.rows(test), by)

    def score(self, predicted: ArrayLike, which: Sequence[str] = metrics.METRICS) -> pd.Series:
        """Return the metrics of predictions for these flights, errors in minutes."""
        return metrics.score(self.minutes, predicted, self.resolution, which)

    def difference(self, first: ArrayLike, second: ArrayLike, metric: str) -> intervals.Interval:
        """Return the `metric` of the `first` predictions minus that of the `second`, paired by day."""
        return intervals.difference(self.minutes, first, second, self.days, metric, self.resolution)


class Split(NamedTuple):
    """Training flights, test flights, and whether single flights or whole days were held out."""

    train: Flights
    test: Flights
    by: SplitBy
