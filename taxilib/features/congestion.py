"""Paper 1's eight congestion indices (its Eqs. 1 to 16).

For a departure that pushes back at t and takes off at T, with 1 for other departures and 2 for arrivals:

- SIFI: aircraft taxiing at t.
- SCFI: aircraft taxiing at any time between t and T.
- AQLI: take-offs or landings between t and T.
- SRDI: take-offs or landings within 15 minutes of t.

Inequalities are strict, as printed, and a flight never counts itself.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import InputError
from taxilib.features.counting import Events, count_pending
from taxilib.movements import local_time, seconds, taxied

INDICES = ("SIFI1", "SIFI2", "SCFI1", "SCFI2", "AQLI1", "AQLI2", "SRDI1", "SRDI2")
DELTA = 15 * 60.0  # seconds either side of pushback, for SRDI
PATIENCE = 30 * 60.0  # a flight this far behind its schedule is no longer expected
HOUR = 3600.0
LOST_AFTER = 3 * HOUR  # without a limit, one lost take-off time would swell every later count


class _Traffic(NamedTuple):
    """One phase's flights: their positions in the table, and their times in epoch seconds."""

    rows: NDArray
    start: NDArray
    end: NDArray
    runway: NDArray


def congestion_indices(
    movements: pd.DataFrame, known: str, typical_taxi: float | pd.Series | None = None
) -> pd.DataFrame:
    """Return the eight indices, in aircraft, indexed like the departures that taxied.

    Args:
        movements: One airport's movement table.
        known: `"hindsight"` uses actual times, the flight's own take-off among them. `"planned"` uses
            only what is known at its pushback: the events so far, the schedule for flights yet to move
            (so one that will be cancelled is still expected), and each departure's own `typical_taxi`.
            One still on its stand is expected to take the mean of those that left in the last hour.
            With no schedule, departures or arrivals are expected to keep the last hour's pace.
        typical_taxi: For `"planned"`, the expected taxi-out in minutes: a number, or a Series with a value
            for each departure that pushed back. By default, and for one that the Series lacks because
            it has no take-off, it is the mean of the taxis completed by its pushback.
    """
    if known not in ("hindsight", "planned"):
        raise InputError(f"known is {known!r}; choose 'hindsight' or 'planned'.")
    out, landing = _phases(movements)
    flown = ~np.isnan(out.end - out.start)
    index, t, takeoff = movements.index[out.rows[flown]], out.start[flown], out.end[flown]
    if known == "hindsight":
        one, two = _observed(out, t, takeoff), _observed(landing, t, takeoff)
        one["SCFI"] -= takeoff > t
        one["SRDI"] -= takeoff < t + DELTA
        return _table(one, two, index)

    taxi = _running_mean(out, out.start)
    if typical_taxi is not None:
        given = 60 * pd.Series(typical_taxi, index=movements.index[out.rows], dtype=float).to_numpy()
        if not (given[flown] > 0).all():
            raise InputError(
                "typical_taxi needs a positive number of minutes for every departure that taxied."
            )
        taxi = np.where(given > 0, given, taxi)
    taxi = np.ceil(taxi.round(6))  # whole seconds add up exactly, so ties stay ties
    scheduled = np.full(len(movements), np.nan)
    if "scheduled_time" in movements:
        scheduled = seconds(movements["scheduled_time"])
    one = _expected_departures(out, scheduled[out.rows], taxi, flown)
    return _table(one, _expected_arrivals(landing, scheduled[landing.rows], t, taxi[flown]), index)


def placebo_indices(movements: pd.DataFrame) -> pd.DataFrame:
    """Return the hindsight indices with each taxi moved back a week, to the same local time.

    That traffic cannot have delayed the flight, so whatever these counts say about its taxi time comes
    from the length of the window and the weekly timetable. NaN where the data starts too late.
    """
    out, landing = _phases(movements)
    departures = taxied(movements, "departure")
    local = local_time(departures)
    earlier = local.dt.tz_localize(None) - pd.Timedelta(days=7)
    t = seconds(earlier.dt.tz_localize(local.dt.tz, ambiguous="NaT", nonexistent="NaT").dt.tz_convert("UTC"))
    takeoff = t + seconds(departures["runway_time"]) - seconds(departures["block_time"])
    table = _table(_observed(out, t, takeoff), _observed(landing, t, takeoff), departures.index)
    return table.where(pd.Series(t >= np.nanmin(out.start, initial=np.inf), table.index), axis=0)


def _phases(movements: pd.DataFrame) -> tuple[_Traffic, _Traffic]:
    leaving = (movements["phase"] == "departure").to_numpy()
    out, landing = np.flatnonzero(leaving), np.flatnonzero(~leaving)
    block, runway = seconds(movements["block_time"]), seconds(movements["runway_time"])
    off, on = runway[out], runway[landing]
    return _Traffic(out, block[out], off, off), _Traffic(landing, on, block[landing], on)


def _table(one: dict[str, NDArray], two: dict[str, NDArray], index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(
        {name: (one if name[4] == "1" else two)[name[:4]] for name in INDICES}, index, copy=False
    )


def _taxiing(start: NDArray, end: NDArray, t: NDArray, until: NDArray) -> tuple[NDArray, NDArray]:
    """Return how many taxis span the moment `t`, and how many overlap the time from `t` to `until`."""
    lasting = end > start
    starts, ended = Events(start[lasting]), Events(end[lasting]).until(t)
    instants = Events(start[end == start])  # whole-minute clocks can give a taxi of no length
    return starts.before(t) - ended, starts.before(until) - ended + instants.between(t, until)


def _observed(traffic: _Traffic, t: NDArray, takeoff: NDArray) -> dict[str, NDArray]:
    end = np.where(np.isnan(traffic.end), traffic.start + LOST_AFTER, traffic.end)
    sifi, scfi = _taxiing(traffic.start, end, t, takeoff)
    runway = Events(traffic.runway)
    aqli, srdi = runway.between(t, takeoff), runway.between(t - DELTA, t + DELTA)
    return {"SIFI": sifi, "SCFI": scfi, "AQLI": aqli, "SRDI": srdi}


def _so_far(traffic: _Traffic, t: NDArray) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Return the taxis' ends, those under way before `t` and at `t`, and runway use in the last DELTA."""
    # The limit applies to every taxi, since at t a long one looks just like one whose end was lost.
    end = np.fmin(traffic.end, traffic.start + LOST_AFTER)
    runway = Events(traffic.runway)
    before, now = _taxiing(traffic.start, end, t, np.nextafter(t, np.inf))
    return end, before, now, runway.until(t) - runway.until(t - DELTA)


def _awaited(traffic: _Traffic, scheduled: NDArray, deadline: NDArray, t: NDArray) -> NDArray:
    """Return how many flights scheduled before `deadline` have not begun to taxi and are still expected."""
    if np.isnan(scheduled).all():  # with no timetable, flights are expected to keep the last hour's pace
        starts = Events(traffic.start)
        return np.round((starts.until(t) - starts.until(t - HOUR)) * (deadline - t) / HOUR).astype(int)
    return count_pending(scheduled, np.fmin(traffic.start, scheduled + PATIENCE), deadline, t)


def _expected_departures(
    out: _Traffic, scheduled: NDArray, taxi: NDArray, flown: NDArray
) -> dict[str, NDArray]:
    t, own, moving = out.start[flown], taxi[flown], (out.end > out.start)[flown]
    end, ahead, taxiing, recent = _so_far(out, t)
    starts, totals = Events(out.start), np.concatenate([[0], np.cumsum(taxi[np.argsort(out.start)])])
    first, last = starts.until(t - HOUR), starts.until(t)
    usual = np.round((totals[last] - totals[first]) / (last - first))  # for those still on their stands

    def takeoffs(deadline: NDArray) -> NDArray:
        """Count the departures, taxiing or awaited, that are expected to take off before `deadline`."""
        to_leave, on_stand = (count_pending(out.start + taxi, done, deadline, t) for done in (end, out.start))
        return to_leave - on_stand + (deadline - usual > t) * _awaited(out, scheduled, deadline - usual, t)

    return {
        "SIFI": ahead,
        "SCFI": taxiing - moving + _awaited(out, scheduled, t + own, t),
        "AQLI": takeoffs(t + own),
        "SRDI": recent + takeoffs(t + DELTA) - (~moving | (own < DELTA)),
    }


def _expected_arrivals(
    landing: _Traffic, scheduled: NDArray, t: NDArray, taxi: NDArray
) -> dict[str, NDArray]:
    _, ahead, taxiing, recent = _so_far(landing, t)
    # A timetable gives in-block, a taxi-in after the landing.
    taxi_in = 0 if np.isnan(scheduled).all() else _running_mean(landing, t)
    landings = _awaited(landing, scheduled, t + taxi + taxi_in, t)
    soon = _awaited(landing, scheduled, t + DELTA + taxi_in, t)
    return {"SIFI": ahead, "SCFI": taxiing + landings, "AQLI": landings, "SRDI": recent + soon}


def _running_mean(traffic: _Traffic, t: NDArray) -> NDArray:
    """Return the mean length in seconds of the taxis completed by each `t`; DELTA before the first."""
    complete = traffic.end > traffic.start
    end, length = traffic.end[complete], (traffic.end - traffic.start)[complete]
    means = np.cumsum(length[np.argsort(end, kind="stable")]) / np.arange(1, len(end) + 1)
    return np.concatenate([[DELTA], means])[Events(end).until(t)]
