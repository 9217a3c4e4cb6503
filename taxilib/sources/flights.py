"""Any supported files to one airport's movement table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from taxilib import movements
from taxilib.errors import InputError
from taxilib.sources import airports, bts, headers
from taxilib.sources.cells import BLANK, Cells, choose, find, infer, listed, names, one_spelling
from taxilib.sources.cleaning import clean
from taxilib.sources.files import FilePath, Paths, as_paths
from taxilib.sources.logs import read_log
from taxilib.sources.reading import Reading, Request
from taxilib.sources.spelling import check_order
from taxilib.sources.tables import Sheet, key, open_sheets

ADD_LAYOUT = 'Give the airport\'s map with `layout="FILE"`.'
POSITION = {"position": "lat latitude position"}
OTHER_END = {"off_block": "takeoff", "takeoff": "off_block", "landing": "in_block", "in_block": "landing"}
AIRCRAFT = {
    "registration": "tailnum tailnumber registration reg",
    "aircraft_type": "model typecode aircrafttype",
    "engine_type": "enginetype",
}


def read_movements(paths: Paths, airport: str, **options: Any) -> pd.DataFrame:
    """Return an airport's movement table from one file or several. The options are `read_flights`'s."""
    return read_flights(paths, airport, **options).movements


def read_flights(
    paths: Paths,
    airport: str,
    *,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    extra: Iterable[str] = (),
    aircraft: FilePath | None = None,
    layout: FilePath | None = None,
    utc: bool = False,
    dates: str | None = None,
    phase: str | None = None,
    phase_values: Mapping[str, str] | None = None,
    leave_out: Iterable[str] = (),
    aliases: Iterable[str] = (),
    encoding: str | None = None,
) -> Reading:
    """Return an airport's movement table, with the rows left out and the assumptions made.

    Args:
        paths: One file or several, each in any supported layout. Overlaps count once, and where two
            files differ about a flight the later one holds.
        airport: Its IATA or ICAO code.
        timezone: Its IANA zone; by default a file's ``timezone`` column, or the zone on record.
        columns: {our name: the file's column}, for headers that are not recognised. With ``departure_``
            or ``arrival_`` before it, a name is for that phase only.
        extra: Further columns to keep, as numbers, flags or text.
        aircraft: A table of aircraft and engine types by registration.
        layout: The airport's map, from OpenStreetMap or X-Plane. Ground tracks need one, and a log with
            stands and runways gains each taxi's distances and turns from it.
        utc: Whether times with no offset are UTC rather than local.
        dates: "day-first", "month-first" or "year-first", for dates that do not settle it themselves.
        phase: "departure" or "arrival", for block and runway times with no phase column.
        phase_values: What the phase column's values mean, such as {"S": "departure", "L": "arrival"}.
        leave_out: Columns of the files to ignore, though their names are recognised.
        aliases: Other codes by which the files name the airport.
        encoding: That of CSV text, such as "gbk", if not UTF-8, UTF-16 or Windows Western.

    Raises:
        InputError: A file cannot be read without guessing, or has no movement at the airport.
    """
    request = Request(
        airport=airports.checked_code(airport),
        timezone=timezone and airports.checked_zone(timezone),
        utc=utc,
        dates=check_order(dates),
        phase=phase,
        columns={ours.strip().lower(): str(theirs) for ours, theirs in (columns or {}).items()},
        extra=names(extra),
        encoding=encoding,
        leave_out=names(leave_out),
        phase_values=phase_values or {},
        aliases=names(aliases),
    )
    _check(request)
    paths = as_paths(paths)
    tracks = layout is not None and _are_tracks(paths[0], request)
    parts = _from_tracks(paths, Path(layout or ""), request) if tracks else _from_tables(paths, request)
    if not parts:
        raise InputError(_nothing_found(paths, request))
    export = np.repeat([place for place, _ in parts], [len(part) for _, part in parts])
    frame = pd.concat([part for _, part in parts], ignore_index=True)
    del parts
    frame = frame.assign(airport=request.airport, timezone=request.zone())
    for name in frame.select_dtypes("str").columns.difference(movements.REQUIRED):
        frame[name] = one_spelling(frame[name])
    for name in request.extra:
        frame[name] = infer(frame[name])
        kind = {"float64": "numbers", "boolean": "true or false"}.get(str(frame[name].dtype), "categories")
        request.notes.append(f"The extra column {name} was read as {kind}.")
    if aircraft:
        frame = _with_aircraft(frame, Path(aircraft), request)
    frame, left_out = clean(frame, export)
    request.left_out.update(left_out)
    if frame.empty:
        raise InputError(_nothing_found(paths, request))
    if layout and not tracks:
        from taxilib.sources.tracks.routing import add_routes  # geometry is slow to import

        frame, notes = add_routes(frame, Path(layout))
        frame, request.notes = movements.validate(frame), request.notes + notes
    return Reading(frame, dict((+request.left_out).most_common()), list(dict.fromkeys(request.notes)))


def _check(request: Request) -> None:
    for phase in (request.phase, *request.phase_values.values()):
        if phase not in (None, *movements.PHASES):
            raise InputError(f"A phase is departure or arrival, not {phase!r}.")
    if unknown := [ours for ours in request.columns if ours not in headers.MAPPABLE]:
        raise InputError(f"In `columns`, {unknown[0]!r} is not one of ours: {', '.join(headers.NAMES)}.")
    taken = {*movements.COLUMNS, *headers.MAPPABLE, *bts.NAMES, "start", "end", "scheduled", "target"}
    if clash := [name for name in request.extra if name in taken]:
        raise InputError(
            f"taxilib uses the name {clash[0]} itself. Drop it from `extra`, or rename the column."
        )


def _known(request: Request) -> set[str]:
    """Return the keys of the columns that a header may have."""
    asked = map(key, [*request.columns.values(), *request.extra])
    return {*" ".join([*headers.NAMES.values(), *bts.NAMES.values()]).split(), *asked}


def _is_json(path: Path) -> bool:
    return path.name.lower().endswith((".json", ".json.gz"))


def _are_tracks(path: Path, request: Request) -> bool:
    return _is_json(path) or any(
        find(sheet.columns, POSITION)
        and not headers.log_columns(sheet, choose(sheet, request.columns), request.phase)
        for sheet in open_sheets(path, _known(request), request.encoding)
    )


def _from_tables(paths: list[Path], request: Request) -> list[tuple[int, pd.DataFrame]]:
    """Return the rows found in each table, with the table's place among them."""
    asked = {**request.columns, **{name: name for name in request.extra}}
    parts: list[tuple[int, pd.DataFrame]] = []
    found, unseen = dict[str, None](), {*asked.values(), *request.leave_out}
    for path in paths:
        if _is_json(path):
            raise InputError(f"{path} is JSON, which is read only as ground tracks. {ADD_LAYOUT}")
        passed_over, read = [], False
        for sheet in bts.recall(path, request) or open_sheets(path, _known(request), request.encoding):
            found |= dict.fromkeys(sheet.columns)
            unwanted = choose(sheet, {name: name for name in request.leave_out})
            sheet = replace(
                sheet, columns=["" if name in unwanted.values() else name for name in sheet.columns]
            )
            chosen = choose(sheet, asked)
            unseen -= {*unwanted, *map(asked.get, chosen)}
            if columns := headers.log_columns(sheet, chosen, request.phase):
                rows = read_log(sheet, request, columns)
            elif bts.is_bts(sheet):
                rows = bts.read_bts(sheet, request, chosen)
            else:
                passed_over.append(sheet)
                continue
            read, parts = True, parts + [(len(parts), part) for part in rows]
            if sheet.encoding == "cp1252" and not request.encoding:
                request.notes.append(
                    f"{path.name} was read as cp1252, Windows Western text; `encoding` sets another."
                )
        if not read:
            raise InputError(_unrecognised(max(passed_over, key=lambda sheet: len(sheet.columns)), request))
        request.notes += [f"{sheet.label} has no taxi times and was passed over." for sheet in passed_over]
    if unused := listed(request.unused, most=20):
        request.notes.append(f"Columns not used: {unused}.")
    if unseen:
        raise InputError(f"No file has the column {min(unseen)!r}. Columns found: {listed(found)}.")
    return parts


def _from_tracks(paths: list[Path], layout: Path, request: Request) -> list[tuple[int, pd.DataFrame]]:
    from taxilib.sources.tracks import read_track_movements  # geometry is slow to import

    if request.extra or request.columns:
        raise InputError("`columns` and `extra` apply to tables of flights, not to ground tracks.")
    found = read_track_movements(paths, layout, request.airport, request.dates)
    request.left_out.update(found.rejected["reason"].value_counts().to_dict())
    return [(0, found.movements)] if len(found.movements) else []


def _unrecognised(sheet: Sheet, request: Request) -> str:
    found = find(
        sheet.columns, headers.NAMES | POSITION | {"weather": "metar coco", "altitude": "altitude onground"}
    )
    if "weather" in found:
        advice = "It looks like weather, which is given apart from the flights."
    elif found.keys() >= {"position", "altitude"}:
        return f"{sheet.name} looks like ground tracks. {ADD_LAYOUT}"
    elif found.keys() | request.columns.keys() >= {"block_time", "runway_time"}:
        advice = (
            'Give `columns={"phase": "NAME"}` or, if all rows go one way, '
            '`phase="departure"` or `phase="arrival"`.'
        )
    elif lone := [ours for ours in OTHER_END if ours in request.columns]:
        advice = f'Give `columns={{"{OTHER_END[lone[0]]}": "NAME"}}` too.'
    else:
        advice = (
            'Give `columns={"off_block": "NAME", "takeoff": "NAME"}` for departures, and '
            '`columns={"landing": "NAME", "in_block": "NAME"}` for arrivals; '
            "or name block_time, runway_time and phase."
        )
    problem = "cannot tell when each taxi began and ended"
    return f"{sheet.name}: {problem}. Columns found: {listed(sheet.columns)}. {advice}"


def _nothing_found(paths: list[Path], request: Request) -> str:
    where = f"movement at {request.airport} in {listed(path.name for path in paths)}"
    if request.others and not request.others.keys() & airports.codes(request.airport):
        busiest = listed((code for code, _ in request.others.most_common()), most=8)
        return (
            f"No {where}, which has {busiest}. Check the airport's code, or give the files' own for it in "
            '`aliases=["CODE"]`. If a column of airports is the far end, '
            'give `columns={"other_airport": "NAME"}`.'
        )
    if reasons := "; ".join(f"{reason}: {count:,}" for reason, count in (+request.left_out).items()):
        return f"No usable {where}. Rows left out: {reasons}."
    return f"No {where}: there are no rows. Export the file again."


def _with_aircraft(frame: pd.DataFrame, path: Path, request: Request) -> pd.DataFrame:
    """Fill in aircraft and engine types from a register, where the flights do not give them."""
    sheet = next(open_sheets(path, " ".join(AIRCRAFT.values()).split(), request.encoding))
    columns = find(sheet.columns, AIRCRAFT)
    if "registration" not in columns or len(columns) < 2:
        raise InputError(
            f"{path}: `aircraft` needs the columns registration, and aircraft_type or engine_type. "
            f"Columns found: {listed(sheet.columns)}."
        )
    cells = Cells(sheet, sheet.read(columns.values()), columns, BLANK | {"None"})
    registrations = frame.get("registration", pd.Series(None, frame.index, dtype="str"))
    tails = registrations.str.upper().str.replace("-", "")
    listed_tails = cells.text("registration").str.upper().str.replace("-", "")
    for name in ("aircraft_type", "engine_type"):
        types = tails.map(cells.text(name).groupby(listed_tails).last()).astype("str")
        frame[name] = frame[name].fillna(types) if name in frame else types
    request.notes.append(f"Aircraft and engine types were looked up by registration in {path.name}.")
    return frame
