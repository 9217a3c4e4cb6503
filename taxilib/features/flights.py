"""The table of factors that both papers' methods learn from, and which of its rows train and test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from taxilib import movements as table
from taxilib.errors import InputError
from taxilib.evaluation import intervals, metrics, splits
from taxilib.features.factors import refuse_the_answer, taxi_factors, typed

SplitBy = Literal["flight", "day"]
SPLITS: tuple[SplitBy, ...] = ("flight", "day")
MOST_DAYS = 2500  # the bootstrap holds a weight for every day in every resample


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
    def ready(cls, factors: pd.DataFrame, target: str = "taxi_minutes") -> "Flights":
        """Return a ready table of factors, whose column `target` is the taxi time in minutes."""
        if target not in factors or not pd.api.types.is_numeric_dtype(factors[target]):
            raise InputError(
                f'The table has no column of numbers called {target}. Name the taxi time with `target="NAME"`.'
            )
        factors = factors if factors.index.is_unique else factors.reset_index(drop=True)
        minutes = factors[target].astype(float).rename("taxi_minutes")
        if unusable := int((~minutes.between(0, np.inf, "neither")).sum()):
            raise InputError(f"{target} is blank, zero or negative in {unusable:,} rows. Leave them out.")
        factors = factors.drop(columns=target)
        refuse_the_answer(factors, minutes)
        return cls(typed(factors), minutes, None, table.resolution(minutes.to_frame()))

    def __len__(self) -> int:
        return len(self.minutes)

    @property
    def days(self) -> pd.Series:
        """Each flight's local day. With no clock each row is a day, or in a long table a few rows are."""
        if self.hours is None:
            return pd.Series(np.arange(len(self)) % MOST_DAYS, self.minutes.index)
        return self.hours.dt.normalize()

    @property
    def varying(self) -> list[str]:
        """The factors that take more than one value, and so could explain anything."""
        return [name for name, values in self.factors.items() if values.nunique() > 1]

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
        if by not in SPLITS:
            raise InputError(f"Flights are split by 'flight' or by 'day', not by {by!r}.")
        if by == "day" and self.hours is None:
            raise InputError("The table has no clock, so it cannot be split by day.")
        index = self.minutes.index
        train, test = splits.day_split(self.days, seed) if by == "day" else splits.random_split(index, seed)
        if test.empty:
            raise InputError(f"There are too few {by}s to hold a fifth of them out. Give a longer period.")
        if self.minutes[train].nunique() == 1:
            raise InputError("The taxi times are all equal, so there is nothing for a model to explain.")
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


def fit_and_validation(
    train: Flights, by: SplitBy, sample_size: int | None, seed: int
) -> tuple[Flights, Flights]:
    """Return at most `sample_size` training flights to fit on, and a fifth of them kept apart to validate."""
    fit, validation, _ = train.split(by, seed)
    return fit.sample(sample_size, seed), validation
