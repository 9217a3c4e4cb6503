"""What a forecaster carries of the past, and whether the flights it is given join on to that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import InputError, Unsupported
from taxilib.features.state_history import Memory
from taxilib.features.state_questions import (
    LONGEST,
    OVERDUE_SECONDS,
    finishes,
    lapses,
    planned,
    stamps,
    starts,
    times,
)
from taxilib.features.weather import STALE_AFTER, weather_at
from taxilib.movements import COLUMNS, REQUIRED, Day, local_time, midnight, seconds, start_time

READ = (
    *("flight", "scheduled_time", "target_time", "airline", "other_airport", "registration"),
    *("aircraft_type", "stand", "apron", "runway", "flow_control"),
)
OPPOSITE, REPORTS = "the opposite traffic", "a current weather report"
MAY_MISS = 15  # flights usual in a silence that still passes for a lull
WARM_UP_DAYS = 14  # after a gap, this much history stands in for what was missed


def tidy(movements: pd.DataFrame, extra: Sequence[str]) -> pd.DataFrame:
    """Return the columns that the state reads, with rows labelled by position."""
    names = [name for name in dict.fromkeys([*REQUIRED, "taxi_minutes", *READ, *extra]) if name in movements]
    table = movements[names].reset_index(drop=True)
    own = [name for name in extra if name in table and name not in COLUMNS]
    for name in own:
        table[name] = table[name].astype(float if pd.api.types.is_numeric_dtype(table[name]) else "str")
    return table


def known_by(movements: pd.DataFrame, moment: float) -> pd.DataFrame:
    """Return the rows that had begun by `moment`, or are planned soon enough to bear on a flight then."""
    plan = np.fmin(times(movements, "scheduled_time"), times(movements, "target_time"))
    return movements[(starts(movements) <= moment) | (plan <= moment + OVERDUE_SECONDS)]


@dataclass
class Past:
    """The airport up to the instant `until`: running sums to 12 hours before it, and the flights since.

    Attributes:
        errors: The last weeks' errors at each kind of moment, on which the interval is calibrated.
        shares: For each input learned, how often a flight had it.
        hourly: How many flights usually begin to taxi in each hour of the UTC day.
    """

    until: float
    sums: list[NDArray]
    flights: pd.DataFrame
    weather: pd.DataFrame | None
    errors: dict[str, pd.DataFrame]
    shares: dict[str, float]
    hourly: NDArray

    def memory(self, until: float | None = None) -> Memory:
        """Return the sums for a pass over `join`'s flights, which leaves those for a past up to `until`."""
        return Memory(self.sums, since(self.until), -np.inf if until is None else since(until))

    def join(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None
    ) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """Return the flights carried, under negative labels, then the later ones given; and the weather."""
        cut = since(self.until)
        given = movements[~(starts(movements) < cut) & (lapses(movements) >= cut)]
        given, ours = conform(given, self.flights), self.flights.set_axis(range(-len(self.flights), 0))
        # Where both have a flight, the one given is the later word on it.
        joined = pd.concat([ours[~np.isin(_identity(ours), _identity(given))], given])
        if self.weather is None or weather is None:
            return joined, None
        later = weather[seconds(weather["time"]) >= cut].reindex(columns=self.weather.columns)
        return joined, pd.concat([self.weather[~self.weather["time"].isin(later["time"])], later])

    def check(
        self, movements: pd.DataFrame, weather: pd.DataFrame | None, phase: str, first: float, last: float
    ) -> None:
        """Raise an InputError if forecasts from `first` to `last` would lack history or a learned input."""
        if self.weather is not None:
            if weather is None:
                raise InputError(
                    "The forecaster learned with weather reports. Pass them here too, as `weather`."
                )
            if missing := [name for name in self.weather if name not in weather]:
                raise InputError(f"The forecaster learned with the weather's {missing[0]}, which these lack.")
        self.check_gaps(movements, phase, first, last)
        start = starts(movements)
        # An input may be thin throughout, or its feed may have stopped towards the end.
        for opens in (first - 86400, last - max(6 * 3600, (last - first) / 4)):
            self._check_inputs(movements[(start >= opens) & (start <= last)], weather, phase)

    def _check_inputs(self, recent: pd.DataFrame, weather: pd.DataFrame | None, phase: str) -> None:
        begun = starts(recent)[recent["phase"] == phase]
        for name, share in inputs_held(recent, weather, phase, list(self.shares)).items():
            found, expected = share * len(begun), self.shares[name] * len(begun)
            if name == OPPOSITE and (len(begun) < 2 or np.ptp(begun) < 6 * 3600):
                continue  # a morning's departures may well come before any arrival
            vanished = found == 0 and self.shares[name] > 0.9 and expected >= 5
            if vanished or found < expected / 2 - 2 * np.sqrt(expected):
                raise Unsupported(
                    f"The forecaster learned from {name}, which {'few' if found else 'none'} of the latest "
                    f"{phase}s have. Supply it, or train a forecaster without it."
                )

    def check_gaps(
        self, movements: pd.DataFrame, phase: str, first: float, last: float, idle: bool = False
    ) -> None:
        """Raise Unsupported if flights are missing; `idle` says that none is taxiing or due at the end."""
        start = starts(movements)
        begun = np.sort(start[(movements["phase"] == phase) & (start <= last)])
        marks = np.concatenate([[self.until], begun[begun > self.until], [last]])
        days, hours = np.divmod(marks / 3600, 24)
        usual = np.diff(
            days * self.hourly.sum() + np.interp(hours, range(25), np.append(0, self.hourly.cumsum()))
        )
        # Within a table, a day with no flights may be a closure. Before its first row, nothing says so.
        allowed = np.full(len(usual), 2 * self.hourly.sum())
        # Even a closed airport has flights that are due. A long silence with none is a feed that stopped.
        allowed[-1] = min(allowed[-1], 2 * MAY_MISS) if idle else allowed[-1]
        allowed[0] = allowed[0] if (begun <= self.until).any() else MAY_MISS
        for gap in np.flatnonzero(
            (usual > allowed) & (marks[:-1] <= first) & (marks[1:] > first - WARM_UP_DAYS * 86400)
        ):
            ends = local_time(self.flights, pd.Series(stamps(marks[gap : gap + 2]))).dt.strftime("%F %H:%M")
            raise Unsupported(
                f"History is missing: there is no {phase} from {ends[0]} to {ends[1]}, a time in which about "
                f"{usual[gap]:,.0f} are usual. Add those flights, or train the forecaster on later ones."
            )


def habits(
    movements: pd.DataFrame, weather: pd.DataFrame | None, phase: str, until: float
) -> tuple[dict[str, float], NDArray]:
    """Return a past's `shares` and `hourly`, from the two weeks before `until`."""
    start = starts(movements)
    lately = (start < until) & (start > until - 14 * 86400)
    names = [*movements.columns.difference([*REQUIRED, "taxi_minutes"]), OPPOSITE, REPORTS]
    own = start[lately & (movements["phase"] == phase)]
    hourly = np.bincount((own // 3600 % 24).astype(int), minlength=24) / max(np.ptp(own) / 86400, 1)
    return inputs_held(movements[lately], weather, phase, names), hourly


def inputs_held(
    movements: pd.DataFrame, weather: pd.DataFrame | None, phase: str, names: Sequence[str]
) -> dict[str, float]:
    """Return for each of `names`, which are columns, `OPPOSITE` or `REPORTS`, its count for each flight."""
    begun = starts(movements) > 0
    own = movements[begun & (movements["phase"] == phase)]
    counts = own.count().to_dict() | {OPPOSITE: int(begun.sum()) - len(own)}
    if weather is not None:
        counts[REPORTS] = weather_at(start_time(own), weather[["time"]].assign(issued=1))["issued"].count()
    return {name: float(counts.get(name, 0) / max(len(own), 1)) for name in names}


def conform(movements: pd.DataFrame, learned: pd.DataFrame) -> pd.DataFrame:
    """Return the flights with the columns and types of those `learned`, and their target times."""
    table = movements.reindex(
        columns=learned.columns.union(movements.columns.intersection(["target_time"]), sort=False)
    )
    try:
        for name, kind in learned.dtypes.items():
            if table[name].dtype != kind:
                table[name] = (
                    table[name].astype(kind)
                    if table[name].notna().any()
                    else pd.Series(None, table.index, kind)
                )
    except (ValueError, TypeError):
        raise InputError(f"The column {name} no longer holds the kind of values that were learned.") from None
    return table


def since(until: float) -> float:
    """Return where the sums of a past stop: so long before its end that all flights begun had finished."""
    return until // 1 - LONGEST


def horizon(movements: pd.DataFrame, day: Day | None) -> float:
    """Return the midnight that begins a local day, or with none the last time that anything happened."""
    if day is not None:
        return midnight(movements, day).timestamp()
    return float(np.fmax.reduce(np.append(starts(movements), finishes(movements)), initial=0)) + 1e-3


def carried(
    movements: pd.DataFrame, weather: pd.DataFrame | None, until: float, last: float
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Return the flights and reports before `last` that a past up to `until` has to keep whole."""
    start, cut = starts(movements), since(until)
    moment = np.where(np.isnan(start), np.fmin(times(movements, "scheduled_time"), planned(movements)), start)
    flights = movements[(moment < last) & (lapses(movements) >= cut)].reset_index(drop=True)
    if weather is None:
        return flights, None
    issued = seconds(weather["time"])
    kept = weather[(issued >= cut - STALE_AFTER.total_seconds()) & (issued < last)]
    return flights, kept[["time", *kept.select_dtypes(["number", "bool"])]].reset_index(drop=True)


def _identity(flights: pd.DataFrame) -> NDArray:
    scheduled = times(flights, "scheduled_time")
    moment = np.where(np.isnan(scheduled), starts(flights), scheduled)
    return pd.util.hash_pandas_object(
        flights.filter(["phase", "flight"]).assign(at=moment), index=False
    ).to_numpy()
