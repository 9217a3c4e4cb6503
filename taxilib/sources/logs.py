"""An airport's own log: a row for each movement, each flight, or each turnaround.

This reads A-CDM names (AOBT, ATOT, ALDT, AIBT), out-off-on-in, the layout of EUROCONTROL's
Performance Review Commission, and the movement table itself.
"""

from dataclasses import replace

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import OPTIONAL, PHASES
from taxilib.sources import airports
from taxilib.sources.cells import Cells, find, listed
from taxilib.sources.reading import ELSEWHERE, Request
from taxilib.sources.tables import Sheet, key
from taxilib.sources.times import Written, nearest, read_dates, read_times, shortest_taxi, stated_zone

NAMES = {
    "airport": "airport airportcode",
    "timezone": "timezone",
    "phase": "phase phasemvt movement movementtype direction arrdep deparr ad",
    "block_time": "blocktime blocktimemvt",
    "runway_time": "runwaytime mvttimemvt",
    "scheduled_time": "scheduledtime schedtimemvt scheduled",
    "off_block": "aobt offblock offblocktime offblocks actualoffblocktime actualoffblock out outtime "
    "gateout pushback",
    "takeoff": "atot takeoff takeofftime actualtakeofftime actualtakeoff off offtime airborne",
    "landing": "aldt landing landingtime actuallandingtime actuallanding on ontime touchdown",
    "in_block": "aibt inblock inblocktime onblock onblocks actualinblocktime actualinblock in intime gatein",
    "scheduled_departure": "sobt std scheduledoffblocktime scheduleddeparture scheduleddeparturetime",
    "scheduled_arrival": "sibt sta scheduledinblocktime scheduledarrival scheduledarrivaltime",
    "date": "date flightdate dateofflight",
    "year": "year",
    "month": "month",
    "day": "day dayofmonth",
    "origin": "origin adep adepmvt from originairport departureairport",
    "destination": "destination dest ades adesmvt to destinationairport arrivalairport",
    **{name: key(name) for name in OPTIONAL if name != "scheduled_time"},
    "flight": "flight flightmvt flightnumber flightno flightnr flt callsign arcid",
    "airline": "airline aircraftoperatorflt carrier operator airlinecode",
    "registration": "registration reg tailnumber tail aircraftregistration",
    "aircraft_type": "aircrafttype aircrafttypemvt actype arctyp",
    "stand": "stand standmvt parkingstand parkingposition gate",
    "runway": "runway runwaymvt rwy",
}
# For each phase: the taxi's start and end, the schedule, this airport and the other one.
SIDES = {
    "departure": ("off_block", "takeoff", "scheduled_departure", "origin", "destination"),
    "arrival": ("landing", "in_block", "scheduled_arrival", "destination", "origin"),
}
WORDS = {
    "departure": ("departure", "departures", "dep", "d", "out", "outbound", "takeoff"),
    "arrival": ("arrival", "arrivals", "arr", "a", "in", "inbound", "landing"),
}
FACTORS = [name for name in OPTIONAL if name != "scheduled_time"]


def log_columns(sheet: Sheet, chosen: dict[str, str], only: str | None) -> dict[str, dict[str, str]]:
    """Return {phase: {our name: column}} for each phase whose times the table has; `chosen` overrides.

    Each phase's times are named ``start``, ``end`` and ``scheduled``. Block and runway times with no
    phase column are taken as those of the phase `only`, or of the one whose own column pairs with them.
    """
    mapped = [column for ours, column in chosen.items() if ours in NAMES]
    free = [column for column in sheet.columns if column not in mapped]
    named, phases = find(free, NAMES), {}
    only = only or _implied_phase(named, chosen)
    for phase, (start, end, scheduled, _, _) in SIDES.items():
        # A turnaround's row has two flights and two runways, told apart as in "Arr flight".
        sided = {
            name: " ".join(
                f"{word}{alias} {alias}{word}" for alias in NAMES[name].split() for word in WORDS[phase][:3]
            )
            for name in FACTORS
        }
        found = named | find(free, sided) | chosen
        general = ("block_time", "runway_time")[:: 1 if phase == "departure" else -1]
        for ours, own, shared in zip(
            ("start", "end", "scheduled"), (start, end, scheduled), (*general, "scheduled_time"), strict=True
        ):
            if own in found and shared not in chosen:
                found[ours] = found[own]
            elif shared in found and ("phase" in found or phase == only or ours == "scheduled"):
                found[ours] = found[shared]
        if "start" in found and "end" in found:
            phases[phase] = found
    return phases


def _implied_phase(found: dict[str, str], chosen: dict[str, str]) -> str | None:
    """Return the phase that a lone time such as ``takeoff`` gives a mapped ``block_time`` or the like."""
    # Unless the user maps it, a column called "Block time" may be the flight's duration.
    general = chosen.keys() & {"block_time", "runway_time"}
    own = [phase for phase, names in SIDES.items() for name in names[:2] if name in found | chosen]
    return own[0] if len(general) == len(own) == 1 else None


def read_log(sheet: Sheet, request: Request, columns: dict[str, dict[str, str]]) -> list[pd.DataFrame]:
    """Return the airport's departures and arrivals in a log, given its `log_columns`."""
    used = {column for found in columns.values() for column in found.values()}
    frame = sheet.read(used)
    request.left_out["not a row of the table"] += frame.attrs["stray"]
    sides = {phase: Cells(sheet, frame, found) for phase, found in columns.items()}
    sides, turnarounds = _share_rows(sides, request)
    if not any(len(cells.frame) for cells in sides.values()):
        return []
    for cells in sides.values():
        _take_zone(cells, request)
    taxis = _times(sides, request)
    if turnarounds and _are_flights(taxis):
        if all(side in sides["arrival"] for side in ("origin", "destination")):
            request.left_out[ELSEWHERE] += len(taxis["departure"].index.union(taxis["arrival"].index))
            return []
        raise InputError(
            f"{sheet.name}: rows land after they take off, so each is a flight between two airports. "
            "Say which with --column origin=NAME --column destination=NAME. "
            f"Columns found: {listed(sheet.columns)}."
        )
    if unused := listed(
        column for column in sheet.columns if column not in used and key(column) != "taximinutes"
    ):
        request.notes.append(f"Columns not used (see --column and --extra): {unused}.")
    return [taxis[phase].join(_factors(cells, phase, request)) for phase, cells in sides.items()]


def _phase(text: str) -> str:
    for phase, words in WORDS.items():
        if key(text) in words:
            return phase
    raise ValueError("is neither departure nor arrival (DEP, ARR, D, A). Mend it, or see --column phase=NAME")


def _share_rows(sides: dict[str, Cells], request: Request) -> tuple[dict[str, Cells], bool]:
    """Return the rows of each phase at the airport, and whether one row can hold both phases."""
    first = next(iter(sides.values()))
    timed = {phase: cells.filled(["start", "end", "scheduled"]) for phase, cells in sides.items()}
    any_time = pd.concat(timed, axis=1).any(axis=1)
    said = first.rows(any_time).parse("phase", _phase, "str").reindex(any_time.index)
    at_end = {phase: request.here(first, SIDES[phase][3]) for phase in PHASES}
    turnarounds = (
        "phase" not in first
        and len(sides) == 2
        and not any(rows.any() for rows in at_end.values())
        and bool((timed["departure"] & timed["arrival"]).any())
    )
    at_airport = request.here(first, "airport") | ~first.filled(["airport"])
    ours, of_phase = {}, {}
    for phase in sides:
        of_phase[phase] = timed[phase] & (said == phase if "phase" in first else True)
        ours[phase] = of_phase[phase] & at_airport
        if not turnarounds:
            ours[phase] &= at_end[phase] | ~first.filled([SIDES[phase][3]])
    placed, kept = (pd.concat(masks, axis=1).any(axis=1) for masks in (of_phase, ours))
    request.left_out["no time at all"] += int(first.rows(~any_time).filled(first.columns).sum())
    request.left_out["no phase, or none that fits its times"] += int((any_time & ~placed).sum())
    request.left_out[ELSEWHERE] += int((placed & ~kept).sum())
    return {
        phase: cells.rows(ours[phase]) for phase, cells in sides.items() if ours[phase].any()
    }, turnarounds


def _are_flights(taxis: dict[str, pd.DataFrame]) -> bool:
    """Return whether most rows with both phases land after they take off, as a turnaround cannot."""
    if len(taxis) < 2:
        return False
    flying = (taxis["arrival"]["runway_time"] - taxis["departure"]["runway_time"]).dropna()
    return bool((flying > pd.Timedelta(0)).mean() > 0.5)


def _take_zone(cells: Cells, request: Request) -> None:
    """Use the zone that a saved movement table carries, unless the user gave one."""
    zones = [] if request.timezone else list(cells.text("timezone").dropna().unique())
    if len(zones) > 1:
        raise InputError(
            f"{cells.sheet.name} has several time zones: {listed(zones)}. Choose with --timezone."
        )
    if zones:
        request.timezone = airports.checked_zone(zones[0])


def _times(sides: dict[str, Cells], request: Request) -> dict[str, pd.DataFrame]:
    """Return each phase's block, runway and scheduled times in UTC."""
    first = next(iter(sides.values()))
    names = {
        (phase, ours): cells.columns.get(ours, "")
        for phase, cells in sides.items()
        for ours in ("start", "end", "scheduled")
    }
    rows = pd.concat([cells.frame for cells in sides.values()]).sort_index()
    # All the columns are read together, since one date after the 12th settles the order for all.
    whole = replace(
        first, frame=rows[~rows.index.duplicated()], columns={name: name for name in names.values() if name}
    )
    written = read_times(whole, dict.fromkeys(names.values()), request.dates, request.notes)
    zones = {column: _zone(whole, column, times, request) for column, times in written.items()}
    taxis = {}
    for phase, cells in sides.items():
        own = {ours: names[phase, ours] for ours in ("scheduled", "start", "end")}
        zone = {ours: zones[column] for ours, column in own.items()}
        times = {ours: written[column].rows(cells.frame.index) for ours, column in own.items()}
        times = _roll_over_midnight(cells, times, zone, request)
        planned, starts, ends = (times[ours].readings(zone[ours]) for ours in own)
        start, end = shortest_taxi(starts, ends, near=planned[0])
        if unsure := int(((starts[0] != starts[1]) & starts[0].notna()).sum()):
            request.notes.append(
                f"{unsure:,} {phase}s began in an hour that a clock change repeats or skips. Each was given "
                "the shortest possible taxi, and may be placed an hour off."
            )
        block, runway = (start, end) if phase == "departure" else (end, start)
        taxis[phase] = pd.DataFrame(
            {
                "phase": phase,
                "block_time": block,
                "runway_time": runway,
                "scheduled_time": nearest(planned, block),
            }
        )
    return taxis


def _zone(cells: Cells, column: str, times: Written, request: Request) -> str:
    """Return the zone of a column's times that have no offset, and note what was assumed."""
    if times.clock.isna().all() and times.date.notna().sum() > 1:
        raise cells.fault(
            column, times.date.notna(), "has no time of day. Name the column that has, with --column"
        )
    if times.date.notna().any() and (bare := times.date.isna() & times.clock.notna()).any():
        raise cells.fault(
            column, bare, "has no date, unlike the rest of its column. Complete or empty the cell"
        )
    if (times.date.notna() & times.clock.isna()).any():
        request.notes.append(f"In column {column}, a date with no time of day was taken as midnight.")
    stated = stated_zone(column)
    utc = stated == "UTC" or (request.utc and stated is None)
    if (times.clock.notna() & times.offset.isna()).any():
        why = (
            "as the column's name says" if stated else "as --utc says" if utc else "add --utc if they are UTC"
        )
        zone = "UTC" if utc else f"local time ({request.zone()})"
        request.notes.append(
            f"Times with no offset were taken as {zone}{',' if stated or utc else ';'} {why}."
        )
    return "UTC" if utc else request.zone()


def _roll_over_midnight(
    cells: Cells, times: dict[str, Written], zone: dict[str, str], request: Request
) -> dict[str, Written]:
    """Give a date to each bare time of day: the row's date to its first time, the rest by nearness."""
    if not any((column.date.isna() & column.clock.notna()).any() for column in times.values()):
        return times
    known = pd.concat([times[ours].readings(zone[ours])[0] for ours in ("start", "end", "scheduled")], axis=1)
    near = known.bfill(axis=1).iloc[:, 0]
    date = read_dates(cells, request.dates, request.notes)
    dated = {}
    for ours, column in times.items():
        column = replace(column, date=column.date.fillna(date.where(near.isna() & column.clock.notna())))
        # A flight may leave many hours after its schedule, but never many before.
        dated[ours] = column = column.dated(near, zone[ours], {"scheduled": 18, "start": 6, "end": 12}[ours])
        if (lost := column.date.isna() & column.clock.notna()).any():
            raise cells.fault(
                ours, lost, "has no date. Fill in the row's date, or name it with --column date=NAME"
            )
        near = column.readings(zone[ours])[0].fillna(near)
    request.notes.append(
        "Where only times of day are given, the date was taken as that of the scheduled time, "
        "or else of the taxi's start; the other times may cross midnight."
    )
    return dated


def _factors(cells: Cells, phase: str, request: Request) -> pd.DataFrame:
    readers = {"str": cells.text, "boolean": cells.flags, "float64": cells.numbers}
    factors = {name: readers[OPTIONAL[name]](name) for name in FACTORS if name in cells}
    factors.setdefault("other_airport", cells.text(SIDES[phase][4]))
    if "flight" in cells and "airline" in cells and key(cells.columns["flight"]) != "flight":
        flight = factors["flight"]
        factors["flight"] = flight.mask(flight.str.isdigit(), factors["airline"].fillna("") + flight)
    return pd.DataFrame(factors | {name: cells.text(name) for name in request.extra if name in cells})
