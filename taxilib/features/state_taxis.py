"""The taxis of one phase as arrays, with what each usually takes and which others are like it."""

import functools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import InputError
from taxilib.features.state_history import DAY, HOUR, History, Memory, key_codes
from taxilib.features.state_pairs import Pairs
from taxilib.features.state_questions import finishes, lapses, moments_of, stamps, starts, times
from taxilib.movements import local_time, seconds
from taxilib.sources.airports import route

Features = dict[str, NDArray]
_route = functools.cache(route)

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

# What may not be settled while a flight is only due. A question's `hidden` says how many of these to hide.
UNSETTLED = (("runway",), ("stand", "apron"))


class Taxis:
    """The flights of one phase as of their moments.

    The first `begun` rows are the flights that have begun to taxi, in that order, each as of its start.
    Any other moment in `asked` adds a row that looks back like them, but is no event for others to see.

    Attributes:
        flights: The row of the movement table for each.
        places: The row that answers each of `asked`.
        now, begins: Epoch seconds of the moment, and of the taxi's start: for a due flight, the assumed one.
        start, end: Epoch seconds of the events; NaN for an added row, and for an end yet to come.
        flight: Which of the first rows is the same flight; -1 if it is only due.
        runway_guessed: Whether it is due with no runway yet, and so was given the likeliest.
        spent: Minutes that it has taxied by `now`.
        finish, left: The answers: when the taxi ended, and the minutes of it that were left.
        log_taxi: Log of the taxi time in minutes.
        log_usual: Log of the time usual for such a flight, from those that finished before `now`.
        usual_parts: What each group of `USUAL` added to `log_usual`.
        excess: `log_taxi - log_usual`.
        own_excess: The excess, less what all flights finishing at about that time shared.
    """

    def __init__(
        self, movements: pd.DataFrame, phase: str, memory: Memory, asked: pd.DataFrame | None = None
    ) -> None:
        self.memory, self.listed = memory, movements[movements["phase"] == phase]
        self._lay_out(asked)
        self.log_taxi = np.log(np.maximum(self.end - self.start, 1) / 60)
        clock = local_time(self.flights, pd.Series(stamps(self.begins)))
        self.hour = (clock.dt.hour + clock.dt.minute / 60).to_numpy()
        self.bearing, self.distance_km = routes(self.flights)
        self.delay = (self.begins - times(self.flights, "scheduled_time")) / 60

        described = dict(self.flights.items()) | {
            "quadrant": (self.bearing + 45) % 360 // 90,
            "octant": self.bearing // 45,
            "hour": self.hour // 1,
            "half_hour": self.hour // 0.5,
        }
        codes = {name: key_codes(described[name]) for name in set().union(*GROUPS.values()) & set(described)}
        if "runway" in codes:
            self.runway_guessed = (codes["runway"] < 0) & (self.flight < 0)
            codes["runway"] = np.where(self.runway_guessed, self._likely_runway(codes), codes["runway"])
        self.keys = {"all": np.zeros(len(self.now), np.int64)} | {
            group: key_codes(*(codes[name] for name in columns))
            for group, columns in GROUPS.items()
            if all(name in codes for name in columns)
        }
        self._finished: dict[str, History] = {}

        guess = np.log(FIRST_GUESS[phase])
        self.log_usual = guess + self.pin(self.finished("all").level(self.log_taxi - guess, 14 * DAY))
        # Taking out what was shared keeps one stormy evening from marking its flights as slow for weeks.
        just_after = History(self.end, np.fmax(self.end, self.now) + 1, memory=memory)
        shared = just_after.level(self.log_taxi - self.log_usual, 15)
        self.own_excess = self.log_taxi - self.log_usual - shared
        self.usual_parts: Features = {}
        for group, (days, doubt) in USUAL.items():
            if group in self.keys:
                part = self.pin(self.finished(group).level(self.own_excess, days * DAY, doubt))
                self.usual_parts[group] = part
                self.own_excess, self.log_usual = self.own_excess - part, self.log_usual + part
        self.excess = self.log_taxi - self.log_usual

    def _lay_out(self, asked: pd.DataFrame | None) -> None:
        start, end = starts(self.listed), finishes(self.listed)
        self.begun = int(np.isfinite(start).sum())
        ranked = np.argsort(start, kind="stable")
        rows, self.places = ranked[: self.begun], np.arange(self.begun)
        self.now = self.begins = start[rows]
        hidden = np.zeros(self.begun)
        if asked is not None:
            named = self.listed.index.get_indexer(asked.index.get_level_values("row"))
            if (named < 0).any():
                raise InputError("A question names a row that is not a flight of this phase and period.")
            now = moments_of(asked)
            added = now != start[named]
            self.places = np.where(added, self.begun + np.cumsum(added) - 1, np.argsort(ranked)[named])
            rows, self.now = np.append(rows, named[added]), np.append(self.now, now[added])
            self.begins = np.append(self.begins, seconds(asked["begins"])[added])
            hidden = np.append(hidden, np.asarray(asked.get("hidden", np.zeros(len(asked))))[added])
        real = np.arange(len(rows)) < self.begun
        self.start, self.end = np.where(real, start[rows], np.nan), np.where(real, end[rows], np.nan)
        self.flight = np.where(start[rows] <= self.now, np.argsort(ranked)[rows], -1)
        self.spent = np.maximum(self.now - self.begins, 0) / 60
        self.finish = end[rows]
        self.left = np.maximum(self.finish - np.maximum(start[rows], self.now), 1) / 60
        self.flights = self.listed.take(rows)
        self._lapses = np.where(real, lapses(self.listed)[rows], np.nan)
        for depth, names in enumerate(UNSETTLED):
            for name in self.flights.columns.intersection(names) if hidden.any() else ():
                self.flights[name] = self.flights[name].mask(hidden > depth)

    def _likely_runway(self, codes: Features) -> NDArray:
        """Return the runway of the last like flight to begin within 8 hours, or else of any flight."""
        began = np.where(codes["runway"] < 0, np.nan, self.start)
        runway = self.history(began).latest(codes["runway"])
        for columns in (("airline", "other_airport"), ("apron", "octant")):
            if all(name in codes for name in columns):
                alike = self.history(began, key_codes(*(codes[name] for name in columns)))
                runway = np.where(alike.age < 8 * HOUR, alike.latest(codes["runway"]), runway)
        return np.nan_to_num(runway, nan=-1).astype(np.int64)

    @functools.cached_property
    def pairs(self) -> Pairs:
        """Each row beside each other flight that is taxiing at its moment."""
        return Pairs(self)

    def pin(self, values: NDArray) -> NDArray:
        """Return values as of each start, with the remembered ones for flights older than the memory."""
        (recalled,) = self.memory.recall(1)
        values = np.append(recalled, values[len(recalled) :])
        until = self.memory.until
        self.memory.kept.append(values[None, (self.start < until) & (self._lapses >= until)])
        return values

    def history(self, events: NDArray, keys: NDArray | None = None, own: NDArray | None = None) -> History:
        """Return the `events` before each row's moment; with `keys`, those that match the row's `own`."""
        return History(events, self.now, keys, own, self.memory)

    def finished(self, group: str) -> History:
        """Return the flights of the same `group` that had finished by each row's moment."""
        if group not in self._finished:
            self._finished[group] = self.history(self.end, self.keys[group])
        return self._finished[group]

    def levels(self, label: str, values: NDArray, plan: list[tuple[str, float, float]]) -> Features:
        """Return running levels of finished flights' `values`, by (group, half-life, doubt)."""
        return {
            f"{label}, {'all flights' if group == 'all' else f'same {group}'}, {_span(half_life)}": (
                self.finished(group).level(values, half_life, doubt)
            )
            for group, half_life, doubt in plan
            if group in self.keys
        }


def _span(minutes: float) -> str:
    return f"{minutes / DAY:g} days" if minutes > DAY else f"{minutes:g} min"


def routes(flights: pd.DataFrame) -> tuple[NDArray, NDArray]:
    """Return the bearing (degrees) and distance (km) to each flight's other airport; NaN if unknown."""
    if "other_airport" not in flights or flights.empty:
        return np.full(len(flights), np.nan), np.full(len(flights), np.nan)
    codes, cities = pd.factorize(flights["other_airport"], use_na_sentinel=False)
    here = flights["airport"].iloc[0]
    bearing, km = np.array([_route(here, str(city)) for city in cities]).T
    return bearing[codes], km[codes]
