"""The taxis of one phase as arrays, with what each usually takes and which others are like it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.features.state_history import DAY, History, key_codes
from taxilib.movements import end_time, local_time, seconds, start_time
from taxilib.sources.airports import route

Features = dict[str, NDArray]

# Where the running averages start from, in minutes; the first few flights override it.
FIRST_GUESS = {"departure": 15.0, "arrival": 6.0}

# Flights are alike when they agree on all of a group's columns. A group is used if all are recorded.
GROUPS = {
    "airline": ("airline",),
    "runway": ("runway",),
    "apron": ("apron",),
    "stand": ("stand",),
    "apron and runway": ("apron", "runway"),
    "stand and runway": ("stand", "runway"),
    "direction": ("quadrant",),
    "heading": ("octant",),
    "city": ("other_airport",),
    "airline and direction": ("airline", "quadrant"),
    "airline and city": ("airline", "other_airport"),
    "airline and hour": ("airline", "hour"),
    "time of day": ("half_hour",),
    "flight number": ("flight",),
    "aircraft": ("registration",),
    "aircraft type": ("aircraft_type",),
}

# The usual time is built from broad groups to narrow ones: (half-life in days, doubt in flights).
USUAL = {
    "runway": (14, 5),
    "apron and runway": (14, 5),
    "stand and runway": (28, 8),
    "airline": (14, 5),
    "airline and city": (14, 10),
    "flight number": (21, 6),
}


class Taxis:
    """The flights of one phase that have begun to taxi, in the order they began.

    Attributes:
        start, end: Epoch seconds; `end` is NaN for a flight still taxiing.
        log_taxi: Log of the taxi time in minutes.
        log_usual: Log of the time usual for such a flight, from those that finished before it began.
        usual_parts: What each group of `USUAL` added to `log_usual`.
        excess: `log_taxi - log_usual`.
        own_excess: The excess, less what all flights finishing at about that time shared.
    """

    def __init__(self, movements: pd.DataFrame, phase: str) -> None:
        self.listed = movements[movements["phase"] == phase]
        start = seconds(start_time(self.listed))
        order = np.argsort(start, kind="stable")[: np.isfinite(start).sum()]
        self.flights = self.listed.take(order)
        self.start, self.end = start[order], seconds(end_time(self.flights))
        self.log_taxi = np.log(np.maximum(self.end - self.start, 1) / 60)
        self.clock = local_time(self.flights)
        self.hour = (self.clock.dt.hour + self.clock.dt.minute / 60).to_numpy()
        self.bearing, self.distance_km = _routes(self.flights)
        scheduled = self.flights.get("scheduled_time")
        self.delay = (self.start - (np.nan if scheduled is None else seconds(scheduled))) / 60

        described = self.flights.assign(
            quadrant=(self.bearing + 45) % 360 // 90,
            octant=self.bearing // 45,
            hour=self.hour // 1,
            half_hour=self.hour // 0.5,
        )
        self.keys = {
            group: key_codes(*(described[name] for name in columns))
            for group, columns in GROUPS.items()
            if all(name in described for name in columns)
        }
        self.finished = {group: History(self.end, self.start, key) for group, key in self.keys.items()}
        self.finished["all"] = History(self.end, self.start)

        guess = np.log(FIRST_GUESS[phase])
        self.log_usual = guess + self.finished["all"].level(self.log_taxi - guess, 14 * DAY)
        # Taking out what was shared keeps one stormy evening from marking its flights as slow for weeks.
        just_after = np.fmax(self.end, self.start) + 1
        shared = History(self.end, just_after).level(self.log_taxi - self.log_usual, 15)
        self.own_excess = self.log_taxi - self.log_usual - shared
        self.usual_parts: Features = {}
        for group, (days, doubt) in USUAL.items():
            if group in self.finished:
                part = self.finished[group].level(self.own_excess, days * DAY, doubt)
                self.usual_parts[group] = part
                self.own_excess, self.log_usual = self.own_excess - part, self.log_usual + part
        self.excess = self.log_taxi - self.log_usual

    def levels(self, label: str, values: NDArray, plan: list[tuple[str, float, float]]) -> Features:
        """Return running levels of finished flights' `values`, by (group, half-life, doubt)."""
        return {
            f"{label}, {'all flights' if group == 'all' else f'same {group}'}, {_span(half_life)}": (
                self.finished[group].level(values, half_life, doubt)
            )
            for group, half_life, doubt in plan
            if group in self.finished
        }


def _span(minutes: float) -> str:
    return f"{minutes / DAY:g} days" if minutes > DAY else f"{minutes:g} min"


def _routes(flights: pd.DataFrame) -> tuple[NDArray, NDArray]:
    """Return the bearing (degrees) and distance (km) to each flight's other airport; NaN if unknown."""
    if "other_airport" not in flights or flights.empty:
        return np.full(len(flights), np.nan), np.full(len(flights), np.nan)
    codes, cities = pd.factorize(flights["other_airport"], use_na_sentinel=False)
    here = flights["airport"].iloc[0]
    bearing, km = np.array([route(here, str(city)) for city in cities]).T
    return bearing[codes], km[codes]
