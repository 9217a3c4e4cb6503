"""Any supported files to one airport's movement table."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from taxilib import movements
from taxilib.errors import InputError
from taxilib.sources import airports, bts, logs
from taxilib.sources.cells import BLANK, Cells, find, infer, listed, one_spelling
from taxilib.sources.files import FilePath, Paths, as_paths
from taxilib.sources.reading import Reading, Request
from taxilib.sources.spelling import DAY_FIRST, MONTH_FIRST
from taxilib.sources.tables import Sheet, key, open_sheets

ADD_LAYOUT = "Add the airport's map with --layout FILE."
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
) -> Reading:
    """Return an airport's movement table, with the rows left out and the assumptions made.

    Args:
        paths: One file or several, each in any supported layout. Overlaps count once.
        airport: Its IATA or ICAO code.
        timezone: Its IANA zone; by default a file's ``timezone`` column, or the zone on record.
        columns: {our name: the file's column}, for headers that are not recognised.
        extra: Further columns to keep, as numbers, flags or text.
        aircraft: A table of aircraft and engine types by registration.
        layout: The airport's OpenStreetMap layout. With it, the files are ground tracks.
        utc: Whether times with no offset are UTC rather than local.
        dates: "day-first" or "month-first", for dates that do not settle it themselves.
        phase: "departure" or "arrival", for block and runway times with no phase column.

    Raises:
        InputError: A file cannot be read without guessing, or has no movement at the airport.
    """
    request = Request(
        airport.strip().upper(),
        timezone and airports.checked_zone(timezone),
        utc,
        dates,
        phase,
        {ours.strip().lower(): theirs for ours, theirs in (columns or {}).items()},
        (extra,) if isinstance(extra, str) else tuple(dict.fromkeys(extra)),
    )
    _check(request)
    paths = as_paths(paths)
    parts = _from_tracks(paths, Path(layout), request) if layout else _from_tables(paths, request)
    names = listed(path.name for path in paths)
    if not parts:
        raise InputError(_nothing_found(names, request))
    frame = pd.concat(parts, ignore_index=True).assign(airport=request.airport, timezone=request.zone())
    for name in frame.select_dtypes("str").columns.difference(movements.REQUIRED):
        frame[name] = one_spelling(frame[name])
    for name in request.extra:
        frame[name] = infer(frame[name])
        kind = {"float64": "numbers", "boolean": "true or false"}.get(str(frame[name].dtype), "categories")
        request.notes.append(f"The extra column {name} was read as {kind}.")
    if aircraft:
        frame = _with_aircraft(frame, Path(aircraft), request)
    table, left_out = movements.clean(frame)
    request.left_out.update(left_out)
    if table.empty:
        raise InputError(_nothing_found(names, request))
    if len(paths) > 1 and ("flight" not in table or table["flight"].hasnans):
        request.notes.append("Rows with no flight are never merged: if the files overlap, those count twice.")
    counts = dict((+request.left_out).most_common())
    return Reading(
        table,
        counts,
        list(dict.fromkeys(request.notes)),
    )


def _check(request: Request) -> None:
    if request.phase not in (None, *movements.PHASES):
        raise InputError(f"--only is departure or arrival, not {request.phase!r}.")
    if request.dates not in (None, DAY_FIRST, MONTH_FIRST):
        raise InputError(f"--dates is {DAY_FIRST} or {MONTH_FIRST}, not {request.dates!r}.")
    if unknown := [ours for ours in request.columns if ours not in logs.NAMES]:
        raise InputError(
            f"--column takes OURS=THEIRS, and {unknown[0]!r} is not one of ours: {', '.join(logs.NAMES)}."
        )
    taken = {*movements.COLUMNS, *logs.NAMES, *bts.NAMES, "start", "end", "scheduled"}
    if clash := [name for name in request.extra if name in taken]:
        raise InputError(
            f"--extra {clash[0]}: taxilib uses that name itself. Drop the option, or rename the column."
        )


def _from_tables(paths: list[Path], request: Request) -> list[pd.DataFrame]:
    asked = {**request.columns, **{name: name for name in request.extra}}
    known = {*" ".join([*logs.NAMES.values(), *bts.NAMES.values()]).split(), *map(key, asked.values())}
    parts, headers = [], []
    seen: set[str] = set()
    for path in paths:
        if path.name.lower().endswith((".json", ".json.gz")):
            raise InputError(f"{path} is JSON, which is read only as ground tracks. {ADD_LAYOUT}")
        sheets, passed_over = open_sheets(path, known), []
        for sheet in sheets:
            # One mapping serves all the files, so each takes the part of it that it has.
            chosen = find(sheet.columns, {ours: key(theirs) for ours, theirs in asked.items()})
            chosen |= {ours: theirs for ours, theirs in asked.items() if theirs in sheet.columns}
            seen |= chosen.keys()
            headers += sheet.columns
            if not sheet.encoding.startswith("utf"):
                request.notes.append(
                    f"{path.name} was read as {sheet.encoding} text. If names look wrong, save it as UTF-8."
                )
            if columns := logs.log_columns(sheet, chosen, request.phase):
                parts += logs.read_log(sheet, request, columns)
            elif bts.is_bts(sheet):
                parts += bts.read_bts(sheet, request, chosen)
            else:
                passed_over.append(sheet)
        if len(passed_over) == len(sheets):
            raise InputError(_unrecognised(max(sheets, key=lambda sheet: len(sheet.columns)), request))
        request.notes += [
            f"{path.name}{sheet.name.removeprefix(str(path))} has no taxi times and was passed over."
            for sheet in passed_over
        ]
    if missing := [theirs for ours, theirs in asked.items() if ours not in seen]:
        raise InputError(
            f"No file has the column {missing[0]!r} that --column or --extra names. "
            f"Columns found: {listed(dict.fromkeys(headers))}."
        )
    return parts


def _from_tracks(paths: list[Path], layout: Path, request: Request) -> list[pd.DataFrame]:
    from taxilib.sources.tracks import read_track_movements  # geometry is slow to import

    if request.extra or request.columns:
        raise InputError("--column and --extra apply to tables of flights, not to tracks read with --layout.")
    found = read_track_movements(paths, layout, request.airport, request.dates)
    request.left_out.update(found.rejected["reason"].value_counts().to_dict())
    return [found.movements] if len(found.movements) else []


def _unrecognised(sheet: Sheet, request: Request) -> str:
    found = find(sheet.columns, logs.NAMES | {"weather": "metar coco", "position": "lat latitude position"})
    if "weather" in found:
        advice = "It looks like weather: give it with --weather."
    elif "position" in found:
        return f"{sheet.name} looks like ground tracks. {ADD_LAYOUT}"
    elif found.keys() | request.columns.keys() >= {"block_time", "runway_time"}:
        advice = "Add --column phase=NAME or, if all rows go one way, --only departure or --only arrival."
    else:
        advice = (
            "Add --column off_block=NAME --column takeoff=NAME for departures, and --column landing=NAME "
            "--column in_block=NAME for arrivals; or name block_time, runway_time and phase."
        )
    problem = "cannot tell when each taxi began and ended"
    return f"{sheet.name}: {problem}. Columns found: {listed(sheet.columns)}. {advice}"


def _nothing_found(names: str, request: Request) -> str:
    if request.others and not request.others.keys() & airports.codes(request.airport):
        busiest = listed((code for code, _ in request.others.most_common()), most=8)
        return f"No movement at {request.airport} in {names}, which has {busiest}. Check --airport."
    if reasons := "; ".join(f"{reason}: {count:,}" for reason, count in (+request.left_out).items()):
        return f"No usable movement at {request.airport} in {names}. Rows left out: {reasons}."
    return f"No movement at {request.airport} in {names}: there are no rows. Export the file again."


def _with_aircraft(frame: pd.DataFrame, path: Path, request: Request) -> pd.DataFrame:
    """Fill in aircraft and engine types from a register, where the flights do not give them."""
    sheet = open_sheets(path, " ".join(AIRCRAFT.values()).split())[0]
    columns = find(sheet.columns, AIRCRAFT)
    if "registration" not in columns or len(columns) < 2:
        raise InputError(
            f"{path}: --aircraft needs the columns registration, and aircraft_type or engine_type. "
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
