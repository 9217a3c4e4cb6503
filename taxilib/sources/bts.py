"""Flights from the US Bureau of Transportation Statistics (BTS), in any of its layouts.

A BTS row is a whole flight: one date, that of the scheduled departure at the origin, then local
clock times and durations in minutes. The durations say on which day a time falls, and the recorded
clock, where there is one, gives the minute.
"""

import hashlib
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa

from taxilib.errors import InputError
from taxilib.paths import cache_folder
from taxilib.sources import spelling
from taxilib.sources.cells import Cells, code, find, listed
from taxilib.sources.files import replacing
from taxilib.sources.reading import ELSEWHERE, STRAY, Request
from taxilib.sources.tables import Sheet
from taxilib.sources.times import (
    DAY,
    HOUR,
    Written,
    duration,
    instants,
    instants_at,
    nearest,
    read_dates,
    read_times,
)

NAMES = {
    "year": "year",
    "month": "month",
    "day": "dayofmonth day",
    "date": "flightdate fldate date",
    "airline": "reportingairline opuniquecarrier uniquecarrier operatingairline opcarrier carriercode "
    "iatacodereportingairline airlinecode carrier airline mktuniquecarrier",
    "flight": "flightnumberreportingairline opcarrierflnum flightnumberoperatingairline flightnum "
    "flightnumber flnumber flnum mktcarrierflnum",
    "registration": "tailnumber tailnum",
    "origin": "origin originairport",
    "destination": "dest destinationairport destination",
    "scheduled_departure": "crsdeptime scheduleddeparture scheduleddeparturetime",
    "off_block": "deptime departuretime actualdeparturetime",
    "departure_delay": "depdelay departuredelay",
    "taxi_out": "taxiout taxiouttime",
    "takeoff": "wheelsoff wheelsofftime",
    "landing": "wheelson wheelsontime",
    "taxi_in": "taxiin taxiintime",
    "scheduled_arrival": "crsarrtime scheduledarrival scheduledarrivaltime",
    "in_block": "arrtime arrivaltime actualarrivaltime",
    "arrival_delay": "arrdelay arrivaldelay",
    "scheduled_elapsed": "crselapsedtime scheduledelapsedtime scheduledtime",
    "elapsed": "actualelapsedtime elapsedtime",
    "cancelled": "cancelled",
    "diverted": "diverted",
}
# For each phase: the columns of this airport, the other one, the taxi time, and the runway's clock.
SIDES = {
    "departure": ("origin", "destination", "taxi_out", "takeoff"),
    "arrival": ("destination", "origin", "taxi_in", "landing"),
}
CACHE_FROM_LINES = 100_000
CACHE_FORMAT = 3


def is_bts(sheet: Sheet) -> bool:
    """Return whether a table's columns are those of BTS."""
    found = find(sheet.columns, NAMES).keys()
    schedule = {"scheduled_departure", "scheduled_arrival", "departure_delay", "arrival_delay"}
    own_names = find(sheet.columns, {"any": "deptime arrtime fldate"})
    return bool(found & {"date", "day"}) and bool(found & schedule or own_names)


def read_bts(sheet: Sheet, request: Request, chosen: dict[str, str]) -> list[pd.DataFrame]:
    """Return the airport's departures and arrivals in a BTS table; `chosen` overrides its columns."""
    columns = find(sheet.columns, NAMES) | chosen
    frame = sheet.read(columns.values())
    _remember(sheet, frame, request)
    if titled := re.search(r"(Origin|Destination) Airport:.*\((\w{3})\)", sheet.title):
        frame[titled[1]], columns[titled[1].lower()] = titled[2], titled[1]
    cells = Cells(sheet, frame, columns)
    phases = _phases(cells, request)
    here = {phase: request.here(cells, SIDES[phase][0]) for phase in phases}
    request.admit(sum(int(rows.sum()) for rows in here.values()))
    rest = cells.rows(~pd.concat(here, axis=1).any(axis=1))
    # Some copies give a month's airports as BTS's five-digit numbers, which must not pass for elsewhere.
    numbered = rest.parse(SIDES[phases[0]][0], str.isdigit, "float64")
    request.left_out[ELSEWHERE] += int((numbered == 0).sum())
    request.left_out["airport given as a number, not a code"] += int((numbered == 1).sum())
    request.left_out["no airport"] += int(numbered.isna().sum())
    request.left_out[STRAY] += frame.attrs["stray"]
    if any(rows.any() for rows in here.values()):
        request.notes.append(
            "BTS clock times are local to each airport. A cancelled flight keeps only its schedule, "
            "and so does the arrival of a diverted one."
        )
    return [_movements(cells.rows(rows), phase, request) for phase, rows in here.items() if rows.any()]


def _phases(cells: Cells, request: Request) -> list[str]:
    """Return the phases that the columns suffice for: users of the web form choose their own."""

    def has(*names: str) -> bool:
        return all(name in cells for name in names)

    dated = has("date") or has("year", "month", "day")
    able = {
        "departure": has("origin")
        and (has("taxi_out") or has("takeoff"))
        and (has("off_block") or has("scheduled_departure", "departure_delay")),
        "arrival": has("destination")
        and (has("taxi_in") or has("landing"))
        and (
            has("in_block")
            or has("scheduled_arrival", "arrival_delay")
            or has("origin", "scheduled_departure", "departure_delay", "elapsed")
        ),
    }
    if not (dated and any(able.values())):
        raise InputError(
            f"{cells.sheet.name} looks like BTS data but lacks columns. Download FlightDate, Origin, Dest, "
            "CRSDepTime, DepTime, TaxiOut, CRSArrTime, ArrTime and TaxiIn; or, for a log of your own, give "
            '`columns={"off_block": "NAME", "takeoff": "NAME"}`. '
            f"Columns found: {listed(cells.sheet.columns)}."
        )
    return [phase for phase in able if able[phase]]


def _movements(cells: Cells, phase: str, request: Request) -> pd.DataFrame:
    zone = request.zone()
    date = read_dates(cells, request.dates, request.notes, usual=spelling.MONTH_FIRST)
    _, other, taxi_column, runway_column = SIDES[phase]

    def minutes(ours: str) -> pd.Series:
        values = cells.numbers(ours)
        if (wild := values.abs() > 100_000).any():
            raise cells.fault(ours, wild, "is too large for a number of minutes. Mend the row")
        return duration(values * 60)

    def clock(ours: str) -> pd.Series:
        return read_times(cells, [ours], None, [])[ours].clock

    def at_clock(ours: str, near: pd.Series, hours_before: int = 12) -> pd.Series:
        written = Written(date.where(date.isna()), clock(ours), duration(pd.Series(float("nan"), date.index)))
        return nearest(written.dated(near, zone, hours_before).readings(zone), near)

    def at_origin(wall: pd.Series) -> pd.Series:
        if phase == "departure":
            return instants(wall, zone)[0]
        # An origin that has closed since has no zone on record; ours is near enough to find the day.
        return instants_at(wall, cells.parse("origin", code, "str"), zone)

    planned = at_origin(date + clock("scheduled_departure"))
    left = planned + minutes("departure_delay")
    if "scheduled_departure" not in cells and "off_block" in cells:
        # The date is still the schedule's, which lies the delay before the recorded clock.
        due = (clock("off_block") - minutes("departure_delay")) % DAY
        planned = at_origin(date + due)
        left = planned + minutes("departure_delay")
    # With no scheduled departure, any time that day is within twelve hours of noon.
    roughly = (
        planned.fillna(at_origin(date + clock("off_block").fillna(12 * HOUR))) if planned.hasnans else planned
    )
    undated = pd.Series(False, date.index)
    if phase == "departure":
        scheduled, expected = planned, left
        block = at_clock("off_block", left.fillna(planned + 9 * HOUR).fillna(roughly)).fillna(left)
    else:
        flying = minutes("scheduled_elapsed")
        scheduled = at_clock("scheduled_arrival", roughly + flying.fillna(3 * HOUR)).fillna(planned + flying)
        if planned.hasnans:
            # Only the flying time dates the arrival. When clocks change, 00:30 and 23:30 can both fit it.
            arrivals = [at_clock("scheduled_arrival", scheduled + days * DAY) for days in (-1, 0, 1)]
            first, last = at_origin(date).where(planned.isna()), at_origin(date + DAY)
            fits = [(arrival - flying).between(first, last, inclusive="left") for arrival in arrivals]
            scheduled = scheduled.case_when(list(zip(fits, arrivals, strict=True)))
            undated = sum(fits) > 1
        expected = (left + minutes("elapsed")).fillna(scheduled + minutes("arrival_delay"))
        block = at_clock("in_block", expected.fillna(scheduled + 9 * HOUR).fillna(roughly + 9 * HOUR)).fillna(
            expected
        )
    taxi = minutes(taxi_column)
    runway = block + taxi if phase == "departure" else block - taxi
    if taxi_column not in cells:
        runway = at_clock(runway_column, block)

    unflown = cells.flags("cancelled").fillna(False).astype(bool) | (
        block.isna() & runway.isna() & taxi.isna()
    )
    if phase == "arrival":
        unflown |= cells.flags("diverted").fillna(False).astype(bool)
    if "cancelled" not in cells:
        # Detailed Statistics writes zeros for a flight that was cancelled or did not arrive as planned.
        unflown |= (cells.numbers("elapsed") == 0) & (
            (cells.numbers(taxi_column) == 0) | (phase == "arrival")
        )
    # BTS is written after the event, so a missing time is a gap in the record, not an aircraft still taxiing.
    whole = unflown | (block.notna() & runway.notna())
    request.left_out["flown, but a time is not recorded"] += int((~whole).sum())
    request.left_out["overnight at a clock change, and either of two days fits"] += int(
        (whole & undated).sum()
    )
    whole &= ~undated
    timeless = whole & unflown & scheduled.isna()
    request.left_out["cancelled, with no scheduled time"] += int(timeless.sum())
    whole &= ~timeless
    airline = cells.parse("airline", lambda text: code(text) if len(text) <= 3 else text, "str")
    number = cells.parse("flight", lambda text: re.sub(r"^0+(?=\d)|\.0+$", "", text), "str")
    columns = {
        "phase": phase,
        "block_time": block.mask(unflown),
        "runway_time": runway.mask(unflown),
        "scheduled_time": scheduled,
        "flight": airline.fillna("") + number,
        "airline": airline,
        "other_airport": cells.text(other),
        "registration": cells.text("registration"),
    }
    return pd.DataFrame(columns | {name: cells.text(name) for name in request.extra if name in cells})[whole]


def recall(path: Path, request: Request) -> list[Sheet]:
    """Return the table that an earlier read of a large BTS file kept, unless the file has changed."""
    with suppress(OSError, InputError, pa.ArrowInvalid):
        kept, stamp = _kept(path, request)
        frame = pd.read_feather(kept, use_threads=False)
        if (about := frame.attrs).get("stamp") == stamp:
            name = f"{path}{about['member']}"
            return [
                Sheet(path, name, about["title"], list(frame), lambda at: (frame.iloc[:, at], about["stray"]))
            ]
    return []


def _remember(sheet: Sheet, frame: pd.DataFrame, request: Request) -> None:
    """Keep a large CSV's columns on disk, parsed. A cache that cannot be written only costs time."""
    large = sheet.lines >= CACHE_FROM_LINES and sheet.path.suffix.lower() != ".parquet"
    if large and not request.leave_out and _is_alone(sheet):
        with suppress(OSError, InputError):
            kept, stamp = _kept(sheet.path, request)
            member = sheet.name.removeprefix(str(sheet.path))
            frame.attrs |= {"stamp": stamp, "title": sheet.title, "member": member}
            with replacing(kept) as partial:
                frame.to_feather(partial, chunksize=len(frame) + 1)


def _is_alone(sheet: Sheet) -> bool:
    """Return whether a table is all that its file holds, as in BTS's zip of one CSV and a web page."""
    if sheet.path.suffix.lower() != ".zip":
        return sheet.name == str(sheet.path)
    with zipfile.ZipFile(sheet.path) as archive:
        return [Path(name).suffix for name in archive.namelist() if not name.endswith(".html")] == [".csv"]


def _kept(path: Path, request: Request) -> tuple[Path, list[int]]:
    state = path.stat()
    which = (str(path.resolve()), request.columns, request.extra, request.leave_out, request.encoding)
    kept = cache_folder() / "parsed" / f"{hashlib.sha256(ascii(which).encode()).hexdigest()[:24]}.arrow"
    return kept, [CACHE_FORMAT, state.st_size, state.st_mtime_ns, state.st_ctime_ns]
