"""Scenarios: clusters of departures, put in order and named by their traffic (paper 1, Section 5.1.2)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin, clone

from taxilib.scenarios.columns import Standardiser
from taxilib.scenarios.kprototypes import KPrototypes
from taxilib.scenarios.selection import ARRIVAL_TRAFFIC, DEPARTURE_TRAFFIC

KINDS = ("Off-peak", "Arrival peak", "Departure peak", "Double peak")
OFF_PEAK, ARRIVAL_PEAK, DEPARTURE_PEAK, DOUBLE_PEAK = KINDS


class Scenarios(ClusterMixin, BaseEstimator):
    """Clusters of standardised features, ordered from quietest to busiest and named by their traffic.

    Args:
        clusters: The unfitted `KPrototypes` that finds them.

    Attributes:
        labels_: Each training row's scenario, counted from 0.
        kinds_: Each scenario's kind: off-peak, or an arrival, departure or double peak.
        names_: Each scenario's number, counted from 1, and name.
        centres_: Each scenario's centre, in the features' own units.
        scaler_: What standardises the numerical features.
    """

    def __init__(self, clusters: KPrototypes) -> None:
        self.clusters = clusters

    def fit(self, X: pd.DataFrame, y: object = None) -> "Scenarios":
        """Find the scenarios among the rows of `X`. Taxi times play no part."""
        self.scaler_ = scaler = Standardiser().fit(X)
        self.clusters_ = clone(self.clusters).fit(scaler.transform(X))
        centres = self.clusters_.centres_
        out, landing = (
            centres.filter(side).mean(axis=1).astype(float).fillna(0).to_numpy()
            for side in (DEPARTURE_TRAFFIC, ARRIVAL_TRAFFIC)
        )
        order = np.argsort(out + landing, kind="stable")
        self.rank_ = np.argsort(order)
        self.labels_ = self.rank_[self.clusters_.labels_]
        self.kinds_ = [kind_of(out[cluster], landing[cluster]) for cluster in order]
        self.names_ = pd.Index(names_of(self.kinds_), name="Scenario")
        self.centres_ = centres.iloc[order].set_axis(self.names_)
        self.centres_[scaler.mean_.index] = self.centres_[scaler.mean_.index] * scaler.scale_ + scaler.mean_
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return the scenario whose centre is nearest to each row."""
        return self.rank_[self.clusters_.predict(self.scaler_.transform(X))]


def kind_of(departures: float, arrivals: float) -> str:
    """Return the kind of a centre whose traffic is so many standard deviations above the mean.

    The busier side is at a peak if it is above the mean. The peak is double if the other side is at
    least half as far above it.
    """
    if max(departures, arrivals) <= 0:
        return OFF_PEAK
    if min(departures, arrivals) >= max(departures, arrivals) / 2:
        return DOUBLE_PEAK
    return DEPARTURE_PEAK if departures > arrivals else ARRIVAL_PEAK


def names_of(kinds: list[str]) -> list[str]:
    """Return numbered names for scenarios of these kinds, which are in order from quietest to busiest.

    Scenarios of one kind are told apart by that order, as in "1. Quieter off-peak", "2. Busier off-peak".
    """
    grades = {2: ("Quieter", "Busier"), 3: ("Quietest", "Middle", "Busiest")}
    names = []
    for i, kind in enumerate(kinds):
        level, levels = kinds[:i].count(kind), kinds.count(kind)
        if levels in grades:
            name = f"{grades[levels][level]} {kind.lower()}"
        else:
            name = kind if levels == 1 else f"{kind}, level {level + 1}"
        names.append(f"{i + 1}. {name}")
    return names
