"""The look-up table: a typical time for each kind of flight, and the baseline for every forecast."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from taxilib.movements import local_time

KEYS = (["stand", "runway"], ["apron", "runway"], ["airline", "hour"], ["hour"])
FEWEST_LEFT = 10  # longer taxis that a group needs before its own median time left is believed


class LookupTable(BaseEstimator):
    """The median taxi time by stand and runway, or else by apron and runway, or by airline and local hour.

    It takes the first of these pairs that is recorded. A combination that was never seen takes the
    median of its first key alone, and failing that of all.

    Attributes:
        keys_: The columns that it groups by.
    """

    def fit(self, flights: pd.DataFrame) -> Self:
        """Learn the taxi times of `flights`, rows of a movement table of one phase."""
        described = _with_hour(flights).dropna(subset="taxi_minutes")
        recorded = set(described.columns[described.notna().any()]) | {"hour"}
        self.keys_ = next(keys for keys in KEYS if recorded.issuperset(keys))
        self._past = described[[*self.keys_, "taxi_minutes"]].sort_values("taxi_minutes")
        return self

    def predict(self, flights: pd.DataFrame, spent: ArrayLike = 0.0) -> pd.Series:
        """Return the whole taxi time in minutes that the table gives each flight.

        For a flight that has already `spent` some minutes taxiing, it is the median of those in its group
        that took at least as long, or of a broader group if there were under 10.
        """
        keys, spent = _with_hour(flights)[self.keys_], np.broadcast_to(spent, len(flights)).astype(float)
        both = pd.concat([self._past[self.keys_], keys], ignore_index=True).assign(everyone=0)
        taxi, minutes = self._past["taxi_minutes"].to_numpy(), spent.copy()
        for depth in range(len(self.keys_) + 1):
            groups = both.groupby(["everyone", *self.keys_[:depth]]).ngroup().to_numpy(float)
            past, asked = np.split(groups, [len(taxi)])
            # Complex numbers sort by group and then by time, so one search finds a group's longer taxis.
            ordered = np.sort(past + 1j * taxi)
            first, last = (np.searchsorted(ordered, asked + 1j * end) for end in (spent, 1e9))
            enough = (last - first >= np.where((spent > 0) & (depth > 0), FEWEST_LEFT, 1)) & (asked >= 0)
            middle = (first + last)[enough]
            minutes[enough] = (ordered[(middle - 1) // 2] + ordered[middle // 2]).imag / 2
        return pd.Series(minutes, flights.index)


def _with_hour(flights: pd.DataFrame) -> pd.DataFrame:
    return flights.assign(hour=local_time(flights).dt.hour)
