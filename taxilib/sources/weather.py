"""Weather files to one table: NOAA's Integrated Surface Database (ISD), METARs, or columns of numbers."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import TIME_TYPE
from taxilib.sources import airports, files, hourly
from taxilib.sources.cells import BLANK, Cells, choose, find, listed, names
from taxilib.sources.metars import decode
from taxilib.sources.spelling import check_order
from taxilib.sources.tables import Sheet, key, open_sheets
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
NAMES = {
    "time": "valid time datetime timestamp",
    "metar": "metar rawtext",
    "station": "station",
    **{part: part for part in ("date", "year", "month", "day", "hour")},
    **{name: key(name) for name in hourly.NAMES},
}
_ISD_LINE = re.compile(rb"\d{4}\w{6}\d{17}.[+-]\d{5}")


@dataclass(frozen=True)
class _Asked:
    dates: str | None
    timezone: str | None
    columns: Mapping[str, str]
    totals: tuple[str, ...]
    encoding: str | None
    notes: list[str] = field(default_factory=list)


def read_weather(
    paths: files.Paths,
    *,
    dates: str | None = None,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    running_totals: Iterable[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """Return one station's weather, a row for each report, sorted by ``time`` (UTC).

    Units are in the columns' names; humidity is in per cent. ``thunderstorm`` is 1 or 0,
    ``weather_code`` is Meteostat's condition code, and ``atmap`` the ATMAP score. The cloud base is
    missing under a clear sky and the wind's direction when it is calm or variable; no gust is 0.
    What the source does not record is absent. ``attrs["station"]`` is the station's code, or "", and
    ``attrs["notes"]`` says what was assumed.

    Args:
        paths: One file or several. A time that repeats counts once.
        dates: "day-first", "month-first" or "year-first", for dates that do not settle it themselves.
        timezone: The IANA zone of times with no offset. METARs and Meteostat are in UTC by default.
        columns: {our name: the file's column}, for a plain table. Our names say the unit.
        running_totals: The file's columns that add up hour by hour and restart; each hour's part is kept.
        encoding: That of CSV text, if not UTF-8, UTF-16 or Windows Western.
    """
    zone = timezone and airports.checked_zone(timezone)
    asked = _Asked(check_order(dates), zone, columns or {}, names(running_totals), encoding)
    if unknown := [ours for ours in asked.columns if ours not in NAMES]:
        raise InputError(
            f"In the weather's `columns`, {unknown[0]!r} is not one of ours: {', '.join(NAMES)}."
        )
    paths = files.as_paths(paths)
    weather = pd.concat([_read(path, asked) for path in paths], ignore_index=True)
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
    weather.attrs = {"station": "".join(stations), "notes": list(dict.fromkeys(asked.notes))}
    return weather


def _read(path: Path, asked: _Asked) -> pd.DataFrame:
    with files.explained(path), files.unpacked(path) as stream:
        isd = _ISD_LINE.match(stream.read(40))
        lines = files.content(path, files.unpacked(path)).decode("latin-1").splitlines() if isd else None
    if lines:
        weather = _isd(path, lines)
    else:
        known = [
            *" ".join([*NAMES.values(), *hourly.METEOSTAT.values()]).split(),
            *map(key, asked.columns.values()),
        ]
        sheets = list(open_sheets(path, known, asked.encoding))
        weather = pd.concat(_table(s, asked) for s in [s for s in sheets if _columns(s, asked)] or sheets[:1])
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


def _columns(sheet: Sheet, asked: _Asked) -> dict[str, str]:
    """Return a weather table's columns, or nothing if it is not one."""
    chosen = choose(sheet, asked.columns)
    free = [column for column in sheet.columns if column not in chosen.values()]
    # One column called temp says nothing of its unit; three of Meteostat's names do.
    meteostat = find(free, hourly.METEOSTAT)
    found = (meteostat if len(meteostat) >= 3 else {}) | find(free, NAMES) | chosen
    if found.keys() >= {"date", "time"} or "hour" in found:
        timed = found.keys() & {"date", "day", "time"}
    else:
        found |= {} if "time" in found or "date" not in found else {"time": found.pop("date")}
        timed = found.keys() & {"time"}
    measured = found.keys() & {"metar", *hourly.NAMES}
    return found if timed and measured and len(chosen) == len(asked.columns) else {}


def _table(sheet: Sheet, asked: _Asked) -> pd.DataFrame:
    if not (columns := _columns(sheet, asked)):
        absent = listed(asked.columns[ours] for ours in asked.columns.keys() - choose(sheet, asked.columns))
        problem = f"has no column {absent}" if absent else "is not weather in a known layout"
        raise InputError(
            f"{sheet.name} {problem}. It needs the columns valid and metar; Meteostat's time, temp, wspd "
            "and so on; or a time and a mapping such as "
            f'`columns={{"temperature_c": "NAME"}}`. Columns found: {listed(sheet.columns)}.'
        )
    cells = Cells(sheet, sheet.read(columns.values()), columns, BLANK | {"M"})
    cells = cells.rows(cells.filled(["metar"] if "metar" in cells else hourly.NAMES))
    written = read_times(cells, ["time"], asked.dates, asked.notes)["time"]
    hour = (
        read_times(cells, ["hour"], None, [])["hour"].clock
        if _has_clocks(cells)
        else duration(cells.numbers("hour") * 3600)
    )
    written = replace(written, clock=written.clock.fillna(hour))
    if written.date.hasnans:
        written = replace(written, date=written.date.fillna(read_dates(cells, asked.dates, asked.notes)))
    if written.date.hasnans:
        raise InputError(
            f"{sheet.name}, row {written.date.isna().idxmax()}: the weather has no date. Mend the row."
        )
    if "metar" in cells:
        reports = cells.text("metar")
        return _decoded(_issued(written.readings(asked.timezone or "UTC")[0], reports), reports)
    zone = _zone(cells, asked) if written.offset.hasnans else "UTC"
    # The hour that autumn repeats comes twice in the table.
    first, second = written.readings(zone)
    time = first.mask(written.wall.duplicated(), second)
    weather = hourly.measurements(cells, time, asked.totals, asked.notes)
    return weather.assign(time=time, station=cells.text("station"))


def _has_clocks(cells: Cells) -> bool:
    """Return whether the column of hours holds times of day, as 13:00 or 1300, and not 0 to 24."""
    return not cells.text("hour").dropna().str.fullmatch(r"[012]?\d(\.0+)?").all()


def _zone(cells: Cells, asked: _Asked) -> str:
    """Return the zone of a table's times: the user's, the table's own, or UTC for Meteostat's layout."""
    sheet = cells.sheet
    stated = stated_zone(cells.columns.get("time", "")) or stated_zone(sheet.title)
    meteostat = len(find(sheet.columns, hourly.METEOSTAT)) >= 3
    if not (zone := asked.timezone or ("UTC" if stated == "UTC" or (meteostat and not stated) else None)):
        raise InputError(
            f"{sheet.name} has {'local ' * bool(stated)}times with no offset. Give the weather's zone, as in "
            '`timezone="Asia/Shanghai"` or `timezone="UTC"`.'
        )
    guessed = (
        ""
        if asked.timezone or stated
        else ", Meteostat's default; give the weather's time zone if it is another"
    )
    asked.notes.append(f"The weather's times were taken as {zone}{guessed}.")
    return zone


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
