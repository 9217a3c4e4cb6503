"""Weather files to one table: NOAA's Integrated Surface Database (ISD), METARs in a table, Meteostat."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import TIME_TYPE
from taxilib.sources import files
from taxilib.sources.cells import BLANK, Cells, find, listed
from taxilib.sources.metars import decode
from taxilib.sources.tables import Sheet, open_sheets
from taxilib.sources.times import DAY, HOUR, duration, read_dates, read_times, stated_zone

COLUMNS = (
    "time",
    "temperature_c",
    "dew_point_c",
    "relative_humidity",
    "visibility_m",
    "cloud_base_ft",
    "cloud_cover",
    "wind_speed_kt",
    "wind_direction_deg",
    "gust_kt",
    "precipitation_mm",
    "thunderstorm",
    "weather_code",
    "atmap",
)
METEOSTAT = {
    "temperature_c": "temp",
    "dew_point_c": "dwpt",
    "relative_humidity": "rhum",
    "wind_speed_kt": "wspd",
    "wind_direction_deg": "wdir",
    "gust_kt": "wpgt",
    "precipitation_mm": "prcp",
    "weather_code": "coco",
}
NAMES = {
    "time": "valid time datetime timestamp",
    "metar": "metar rawtext",
    "station": "station",
    **{part: part for part in ("date", "year", "month", "day", "hour")},
    **METEOSTAT,
}
KMH_PER_KNOT = 1.852
_ISD_LINE = re.compile(r"\d{4}\w{6}\d{17}.[+-]\d{5}")


def read_weather(paths: files.Paths, *, dates: str | None = None) -> pd.DataFrame:
    """Return one station's weather, a row for each report, sorted by ``time`` (UTC).

    Units are in the columns' names; humidity is in per cent. ``thunderstorm`` is 1 or 0,
    ``weather_code`` is Meteostat's condition code, and ``atmap`` the ATMAP score. The cloud base is
    missing under a clear sky and the wind's direction when it is calm or variable; no gust is 0.
    What the source does not record is absent. ``attrs["station"]`` is the station's code, or "".

    Args:
        paths: One file or several. A time that repeats counts once.
        dates: "day-first" or "month-first", for dates that do not settle it themselves.
    """
    paths = files.as_paths(paths)
    weather = pd.concat([_read(path, dates) for path in paths], ignore_index=True)
    if len(stations := weather["station"].dropna().unique()) > 1:
        raise InputError(
            f"The weather in {listed(path.name for path in paths)} is from several stations: "
            f"{listed(sorted(stations), most=8)}. Give one station's reports for an airport."
        )
    weather = weather[[name for name in COLUMNS if name in weather and weather[name].notna().any()]]
    # Of two reports at one time the fuller stays, whatever the order of the files.
    weather = weather.assign(gaps=weather.isna().sum(axis=1)).sort_values(
        ["time", "gaps", *weather.columns[1:]]
    )
    weather = weather.drop_duplicates("time").drop(columns="gaps").reset_index(drop=True)
    weather.attrs = {"station": "".join(stations)}
    return weather


def _read(path: Path, dates: str | None) -> pd.DataFrame:
    with files.explained(path), files.unpacked(path) as stream:
        start = stream.read(40).decode("latin-1")
        lines = (start + stream.read().decode("latin-1")).splitlines() if _ISD_LINE.match(start) else None
    if lines:
        weather = _isd(path, lines)
    else:
        sheets = open_sheets(path, " ".join(NAMES.values()).split())
        weather = pd.concat(
            [_table(sheet, dates) for sheet in [s for s in sheets if _columns(s)] or sheets[:1]]
        )
    if weather.empty:
        raise InputError(f"{path} holds no weather reports. Check the station and the dates it was made for.")
    return weather


def _isd(path: Path, lines: list[str]) -> pd.DataFrame:
    rows = pd.Series(lines, pd.RangeIndex(1, len(lines) + 1), dtype="str")
    rows = rows[rows.str.strip() != ""]
    time = pd.to_datetime(rows.str[15:27], format="%Y%m%d%H%M", errors="coerce", utc=True).astype(TIME_TYPE)
    if (broken := time.isna() | (rows.str.len() < 105)).any():
        raise InputError(
            f"{path}, line {broken.idxmax()}: cut off or not an ISD record. Download the file again."
        )
    # The remark opens with its own length; sections of other kinds follow it.
    remarks = rows[rows.str[41:46].isin(["FM-15", "FM-16"])].str.extract(r"REM.*?MET(\d{3})(.*)").dropna()
    reports = pd.Series([text[: int(size)] for size, text in remarks.to_numpy()], remarks.index, dtype="str")
    return _decoded(time[reports.index], reports.str.replace(r"^[\d/]{8} [\d:]{8} ", "", regex=True))


def _columns(sheet: Sheet) -> dict[str, str]:
    """Return a weather table's columns, or nothing if it is not one."""
    found = find(sheet.columns, NAMES)
    if found.keys() >= {"date", "time"} or "hour" in found:
        timed = found.keys() & {"date", "day"}
    else:
        found |= {} if "time" in found or "date" not in found else {"time": found.pop("date")}
        timed = found.keys() & {"time"}
    return found if timed and ("metar" in found or len(found.keys() & METEOSTAT) >= 3) else {}


def _table(sheet: Sheet, dates: str | None) -> pd.DataFrame:
    if not (columns := _columns(sheet)):
        raise InputError(
            f"{sheet.name} is not weather in a known layout. It needs the columns valid and metar, or "
            f"Meteostat's time, temp, wspd and so on. Columns found: {listed(sheet.columns)}."
        )
    cells = Cells(sheet, sheet.read(columns.values()), columns, BLANK | {"M"})
    cells = cells.rows(cells.filled(["metar"] if "metar" in cells else METEOSTAT))
    written = read_times(cells, ["time"], dates, [])["time"]
    written = replace(written, clock=written.clock.fillna(duration(cells.numbers("hour") * 3600)))
    if written.date.hasnans:
        written = replace(written, date=written.date.fillna(read_dates(cells, dates, [])))
    time = written.readings("UTC")[0]
    if time.hasnans:
        raise InputError(f"{sheet.name}, row {time.isna().idxmax()}: the weather has no date. Mend the row.")
    if "metar" in cells:
        reports = cells.text("metar")
        return _decoded(_issued(time, reports), reports)
    if stated_zone(columns.get("time", "")) == "local" and written.offset.hasnans:
        raise InputError(f"{sheet.name} has local times with no offset. Export the weather in UTC.")
    weather = pd.DataFrame(
        {"time": time, "station": cells.text("station")} | {n: cells.numbers(n) for n in METEOSTAT}
    )
    weather[["wind_speed_kt", "gust_kt"]] /= KMH_PER_KNOT
    code = weather["weather_code"].where(weather["weather_code"] > 0)
    return weather.assign(
        weather_code=code, thunderstorm=code.isin([23, 25, 26]).astype(float).where(code.notna())
    )


def _issued(time: pd.Series, reports: pd.Series) -> pd.Series:
    """Return the UTC time that each report states, since the column beside it may be in local time."""
    own = reports.str.extract(r"\b(\d\d)([01]\d|2[0-3])([0-5]\d)Z\b").astype(float)
    issued = time
    for days in (-1, 0, 1):
        date = time.dt.normalize() + days * DAY
        stated = date + duration(own[1] * 3600 + own[2] * 60)
        issued = issued.mask((date.dt.day == own[0]) & ((stated - time).abs() <= 14 * HOUR), stated)
    return issued


def _decoded(time: pd.Series, reports: pd.Series) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        rows = {row: decoded for row, report in reports.items() if (decoded := decode(report))}
    weather = pd.DataFrame(list(rows.values()), index=list(rows)).assign(time=time[list(rows)])
    # Only some countries' reports measure rain, and those leave the group out in a dry hour.
    if rows and weather["precipitation_mm"].notna().any():
        weather["precipitation_mm"] = weather["precipitation_mm"].fillna(0.0)
    return weather
