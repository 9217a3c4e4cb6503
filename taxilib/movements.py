"""The movement table: one row per departure or arrival at one airport.

Every source ends in this table and every analysis starts from it. Times are UTC; hours and days
are the airport's. The later of a taxi's two times is missing while the aircraft is still taxiing,
and a row with only ``scheduled_time`` was cancelled or has yet to move. ``target_time`` is a
departure's target off-block time (TOBT), where the log has one.
"""

import datetime as dt
import hashlib
from typing import TypeAlias

import numpy as np
import pandas as pd

from taxilib.errors import InputError

PHASES = ("departure", "arrival")
TIME_TYPE = "datetime64[us, UTC]"
REQUIRED = ("airport", "timezone", "phase", "block_time", "runway_time")
TIMES = ("block_time", "runway_time", "scheduled_time")
OPTIONAL = {
    "flight": "str",
    "scheduled_time": TIME_TYPE,
    "target_time": TIME_TYPE,
    "airline": "str",
    "other_airport": "str",
    "registration": "str",
    "aircraft_type": "str",
    "engine_type": "str",
    "mission": "str",
    "stand": "str",
    "stand_type": "str",
    "apron": "str",
    "runway": "str",
    "flow_control": "boolean",
    "taxi_distance_m": "float64",
    "straight_distance_m": "float64",
    "turns": "float64",
}
COLUMNS = {
    "airport": "str",
    "timezone": "str",
    "phase": "str",
    "block_time": TIME_TYPE,
    "runway_time": TIME_TYPE,
    "taxi_minutes": "float64",
    **OPTIONAL,
}
# Longer than any tarmac delay, and shorter than the day that a misdated time adds.
LONGEST_TAXI = pd.Timedelta(hours=12)

Day: TypeAlias = str | dt.date | pd.Timestamp


def start_time(movements: pd.DataFrame) -> pd.Series:
    """Return when each taxi began, in UTC: off-block for a departure, landing for an arrival."""
    departs = movements["phase"] == "departure"
    return movements["block_time"].where(departs, movements["runway_time"]).rename("start_time")


def end_time(movements: pd.DataFrame) -> pd.Series:
    """Return when each taxi ended, in UTC: take-off for a departure, in-block for an arrival."""
    departs = movements["phase"] == "departure"
    return movements["runway_time"].where(departs, movements["block_time"]).rename("end_time")


def taxied(movements: pd.DataFrame, phase: str | None = None) -> pd.DataFrame:
    """Return the rows that have both times, of one phase or of both, with their index."""
    keep = movements["block_time"].notna() & movements["runway_time"].notna()
    if phase is None:
        return movements[keep]
    if phase not in PHASES:
        raise InputError(f"The phase is 'departure' or 'arrival', not {phase!r}.")
    return movements[keep & (movements["phase"] == phase)]


def local_time(movements: pd.DataFrame, times: pd.Series | None = None) -> pd.Series:
    """Return times in the airport's zone; by default each taxi's start, or else its schedule."""
    return (moment(movements) if times is None else times).dt.tz_convert(_zone(movements))


def local_day(movements: pd.DataFrame) -> pd.Series:
    """Return each row's date at the airport, as a midnight with no zone."""
    return local_time(movements).dt.tz_localize(None).dt.normalize().rename("day")


def midnight(movements: pd.DataFrame, date: Day) -> pd.Timestamp:
    """Return the UTC instant at which a date begins at the airport."""
    # Some zones change their clocks at midnight, so that it comes twice or never.
    local = _date(date).tz_localize(_zone(movements), ambiguous=True, nonexistent="shift_forward")
    return local.tz_convert("UTC")


def between(movements: pd.DataFrame, start: Day | None = None, end: Day | None = None) -> pd.DataFrame:
    """Return the rows whose local day is from start to end, both included; None leaves that side open."""
    day = local_day(movements)
    first = day.min() if start is None else _date(start)
    last = day.max() if end is None else _date(end)
    return movements[day.between(first, last)]


def seconds(times: pd.Series) -> np.ndarray:
    """Return seconds since 1970 as floats, NaN where the time is missing."""
    stamps = times.to_numpy("datetime64[us]")
    return np.where(np.isnat(stamps), np.nan, stamps.view("int64") / 1e6)


def resolution(movements: pd.DataFrame) -> float:
    """Return the step of the taxi times in minutes: 1 if most are whole minutes, else one second."""
    return 1 / 60 if (movements["taxi_minutes"].dropna() % 1 != 0).mean() >= 0.5 else 1.0


def fingerprint(frame: pd.DataFrame) -> str:
    """Return a digest of a table's content that ignores its index and the order of rows and columns.

    Numbers count to seven digits, since maths libraries differ in the last of their sixteen.
    """
    names = sorted(frame.columns, key=str)
    table = frame[names]
    for name in table.select_dtypes("float"):
        table[name] = (table[name].astype("float64").round(10) + 0.0).fillna(np.inf).astype("float32")
    rows = np.sort(_row_hashes(table).to_numpy())
    return hashlib.sha256(repr(names).encode() + rows.astype("<u8").tobytes()).hexdigest()[:16]


def validate(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame as a movement table: typed, sorted by time, with ``taxi_minutes`` derived.

    Optional columns that hold nothing are dropped. Columns of the caller's own are kept, last.

    Raises:
        InputError: A required column or a time zone is missing, a phase is unknown, a taxi ends
            before it starts, or there are several airports.
    """
    if missing := [name for name in REQUIRED if name not in frame]:
        raise InputError(f"A movement table needs the columns {', '.join(missing)}.")
    table = frame.drop(columns=[name for name in OPTIONAL if name in frame and frame[name].isna().all()])
    for name in (*TIMES, "target_time"):
        if name in table and not isinstance(table[name].dtype, pd.DatetimeTZDtype):
            raise InputError(f"Column {name} must hold times with a zone; read_movements converts a file's.")
    for name in ("airport", "timezone"):
        if table[name].nunique(dropna=False) > 1:
            raise InputError(f"A movement table has one {name}, and this has several. Make a table for each.")
    if not (known := table["phase"].isin(PHASES)).all():
        raise InputError(f"The phase is 'departure' or 'arrival', not {table['phase'][~known].iloc[0]!r}.")
    table["taxi_minutes"] = (end_time(table) - start_time(table)) / pd.Timedelta(minutes=1)
    if (backwards := table["taxi_minutes"] < 0).any():
        raise InputError(f"The taxi in row {backwards.idxmax()} ends before it starts. Check its phase.")
    ours = {name: kind for name, kind in COLUMNS.items() if name in table}
    table = table.astype(ours)[[*ours, *(name for name in table if name not in ours)]].reset_index(drop=True)
    # Ties are broken by content, so that the order of the rows in a file changes no result.
    keys = pd.DataFrame(
        {
            "moment": moment(table),
            "phase": table["phase"] == "departure",
            "flight": table.get("flight", 0),
            "rest": 0 if "flight" in table and table["flight"].notna().all() else _row_hashes(table),
            "taxi": table["taxi_minutes"],
        }
    )
    return table.take(keys.sort_values(list(keys)).index).reset_index(drop=True)


def _row_hashes(table: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(table, index=False)


def moment(movements: pd.DataFrame) -> pd.Series:
    """Return each taxi's start, or else its schedule."""
    start = start_time(movements)
    return start.fillna(movements["scheduled_time"]) if "scheduled_time" in movements else start


def _zone(movements: pd.DataFrame) -> str:
    return movements["timezone"].iloc[0] if len(movements) else "UTC"


def _date(date: Day) -> pd.Timestamp:
    try:
        return pd.Timestamp(dt.datetime.fromisoformat(str(date)).date())
    except ValueError:
        raise InputError(f"{date!r} is not a date. Write it as YYYY-MM-DD, such as 2008-03-01.") from None
