"""The one question that the state answers, "this flight, as of this moment", and which there are."""

import datetime as dt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import InputError
from taxilib.movements import (
    LONGEST_TAXI,
    PHASES,
    Day,
    local_time,
    midnight,
    seconds,
)

MOMENTS = ("pushback", "taxiing", "due")
LONGEST = LONGEST_TAXI.total_seconds()
# A log seldom says when a flight was cancelled, so one that has not moved stays due for this long.
OVERDUE_SECONDS = 4 * 3600
_STATUS = pd.array(["due", "taxiing"], "str")


def questions(
    movements: pd.DataFrame, moment: str, phase: str = "departure", start: Day | None = None
) -> pd.DataFrame:
    """Return the flights to forecast at one kind of moment, indexed by (moment, the flight's row label).

    The list uses no hindsight, so it includes flights that were then cancelled or never finished.

    Args:
        movements: A movement table.
        moment: "pushback", each flight as it begins to taxi; "taxiing", every flight under way at each
            fifth minute; or "due", each departure still at its stand 30 minutes before its schedule.
        phase: "departure" or "arrival".
        start: The first local day; by default all.

    Returns:
        `status` ("taxiing" or "due"), the minutes `spent` taxiing so far, and when the taxi `begins`: for
        a due flight its target time, or else its schedule, or the moment itself once that has passed.
    """
    if moment not in MOMENTS:
        raise InputError(f"The moment is 'pushback', 'taxiing' or 'due', not {moment!r}.")
    flights = of_phase(movements, phase)
    if moment == "pushback":
        asked = ask(flights, np.arange(len(flights)), starts(flights))
    elif moment == "taxiing":
        asked = under_way(flights, every(flights, 5))
    else:
        asked = before(flights, times(flights, "scheduled_time") - 1800)
    return asked if start is None else asked[asked.index.get_level_values(0) >= midnight(movements, start)]


def questions_at(
    movements: pd.DataFrame, at: Any, ahead: float = 30, phase: str = "departure"
) -> pd.DataFrame:
    """Return, like `questions`, each flight taxiing at the moments `at` or due within `ahead` minutes."""
    if isinstance(ahead, bool) or not isinstance(ahead, int | float | np.number) or not 0 <= ahead <= 1440:
        raise InputError(f"`ahead` is a number of minutes from 0 to 1440, not {ahead!r}.")
    flights, moments = of_phase(movements, phase), np.unique(instants(movements, at))
    plan = planned(flights)
    closes = np.fmin(starts(flights), plan + OVERDUE_SECONDS)
    i, j = within(moments, plan - 60 * ahead, closes)
    due = ask(flights, j, moments[i])
    return pd.concat([under_way(flights, moments), due]).sort_values(["moment", "begins"], kind="stable")


def instants(movements: pd.DataFrame, at: Any) -> NDArray:
    """Return one moment or many in epoch seconds. One with no offset is in the airport's time."""
    found, zone = [], local_time(movements.head(1)).dt.tz
    for given in at if pd.api.types.is_list_like(at) else [at]:
        text = dt.datetime.now(dt.UTC).isoformat(timespec="seconds") if given == "now" else str(given)
        try:
            moment = pd.Timestamp(dt.datetime.fromisoformat(text))
        except ValueError:
            raise InputError(f"{given!r} is not a moment. Write it as 2024-03-18T17:30, or now.") from None
        if moment.tz is None:
            moment = moment.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
        if pd.isna(moment):
            raise InputError(f"The clocks changed at {given}, so it came twice or never. Add its UTC offset.")
        found.append(moment.timestamp())
    return np.array(found)


def kinds(asked: pd.DataFrame) -> pd.Series:
    """Return which of `MOMENTS` each question is."""
    return asked["status"].mask((asked["status"] == "taxiing") & (asked["spent"] == 0), "pushback")


def moments_of(asked: pd.DataFrame) -> NDArray:
    """Return the moment of each question, in epoch seconds."""
    return seconds(pd.Series(asked.index.get_level_values("moment")))


def of_phase(movements: pd.DataFrame, phase: str) -> pd.DataFrame:
    """Return the rows of one phase, whose labels must tell them apart."""
    if phase not in PHASES:
        raise InputError(f"The phase is 'departure' or 'arrival', not {phase!r}.")
    if not movements.index.is_unique:
        raise InputError("Some flights share a row label. Use `movements.reset_index(drop=True)`.")
    return movements[movements["phase"] == phase]


def every(flights: pd.DataFrame, minutes: int) -> NDArray:
    """Return the moments, so many minutes apart, at which any of the flights may be taxiing."""
    steps = np.unique(np.nan_to_num(starts(flights)) // (60 * minutes))
    return 60 * minutes * np.unique(steps[:, None] + np.arange(LONGEST // (60 * minutes) + 2))


def under_way(flights: pd.DataFrame, moments: NDArray) -> pd.DataFrame:
    """Return the questions for the flights that have begun and not finished at each of `moments`."""
    start = starts(flights)
    i, j = within(moments, start, np.fmin(finishes(flights), start + LONGEST))
    return ask(flights, j, moments[i])


def before(flights: pd.DataFrame, moments: NDArray) -> pd.DataFrame:
    """Return a question for each departure that has not begun by its own one of `moments`."""
    waiting = np.flatnonzero(~(starts(flights) <= moments) & np.isfinite(planned(flights)))
    return ask(flights, waiting, moments[waiting])


def ask(flights: pd.DataFrame, rows: NDArray, moments: NDArray) -> pd.DataFrame:
    """Return the questions for the flights at positions `rows`, each at its moment, in order of time."""
    order = np.argsort(moments, kind="stable")[: np.isfinite(moments).sum()]
    rows, moments = rows[order], moments[order]
    start = starts(flights)[rows]
    begun = start <= moments
    begins = np.where(begun, start, np.maximum(planned(flights)[rows], moments))
    columns = {
        "status": _STATUS.take(begun.astype(int)),
        "spent": np.maximum(moments - begins, 0) / 60,
        "begins": stamps(begins),
    }
    labels = [stamps(moments), flights.index[rows].to_flat_index()]
    return pd.DataFrame(columns, pd.MultiIndex.from_arrays(labels, names=["moment", "row"]))


def starts(flights: pd.DataFrame) -> NDArray:
    """Return when each taxi began, in epoch seconds; NaN if it has not."""
    return np.where(_departs(flights), times(flights, "block_time"), times(flights, "runway_time"))


def finishes(flights: pd.DataFrame) -> NDArray:
    """Return when each taxi ended, in epoch seconds; NaN if it has not."""
    return np.where(_departs(flights), times(flights, "runway_time"), times(flights, "block_time"))


def _departs(flights: pd.DataFrame) -> NDArray:
    return flights["phase"].array == "departure"


def planned(flights: pd.DataFrame) -> NDArray:
    """Return when each departure is meant to push back, in epoch seconds: its target, else its schedule."""
    target = times(flights, "target_time")
    plan = np.where(np.isnan(target), times(flights, "scheduled_time"), target)
    return np.where(_departs(flights), plan, np.nan)


def lapses(flights: pd.DataFrame) -> NDArray:
    """Return when each flight stops bearing on the state, but for the running sums that it has entered."""
    end = np.fmin(finishes(flights), starts(flights) + LONGEST)
    plan = np.fmax(times(flights, "scheduled_time"), times(flights, "target_time"))
    return np.fmax(end, plan + OVERDUE_SECONDS)


def stamps(moments: NDArray) -> pd.DatetimeIndex:
    """Return epoch seconds as times in UTC."""
    return pd.DatetimeIndex(np.round(moments * 1e6).astype("datetime64[us]")).tz_localize("UTC")


def times(flights: pd.DataFrame, name: str) -> NDArray:
    """Return a column of times in epoch seconds; NaN if it is not recorded."""
    return seconds(flights[name]) if name in flights else np.full(len(flights), np.nan)


def within(moments: NDArray, opens: NDArray, closes: NDArray) -> tuple[NDArray, NDArray]:
    """Return the positions (i, j) of all pairs with opens[j] <= moments[i] < closes[j]."""
    order = np.argsort(moments, kind="stable")
    first = np.searchsorted(moments[order], opens)
    count = np.maximum(np.searchsorted(moments[order], closes) - first, 0)
    j = np.repeat(np.arange(len(opens)), count)
    return order[np.arange(len(j)) + (first + count - np.cumsum(count))[j]], j
