"""Position reports from the traffic library, OpenSky, readsb or Flightradar24, in one set of columns."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import seconds
from taxilib.sources import files
from taxilib.sources.cells import Cells, find, listed
from taxilib.sources.tables import Sheet, open_sheets
from taxilib.sources.times import read_times, stated_zone

MAX_JSON_BYTES = 3 * 10**8  # parsed, JSON takes several times its size in memory
FEET_PER_METRE = 1 / 0.3048
LABELS = ("flight", "registration", "aircraft_type")
NAMES = {
    "time": "utc timestamp time",
    "aircraft": "icao24",
    "flight": "callsign",
    "latitude": "latitude lat",
    "longitude": "longitude lon",
    "position": "position",
    "feet": "altitude",
    "metres": "baroaltitude",
    "ground": "onground",
    "registration": "registration",
    "aircraft_type": "typecode",
}
_NEEDS = (
    {"time", "aircraft", "latitude", "longitude", "ground"},  # the traffic library, OpenSky
    {"time", "flight", "position", "feet"},  # Flightradar24
)


def load_json(path: Path) -> Any:
    """Return the content of a JSON file, plain or gzip: readsb's are compressed whatever their name."""
    with files.explained(path):
        with path.open("rb") as stream:
            packed = stream.read(2) == b"\x1f\x8b"
        with gzip.open(path) if packed else path.open("rb") as stream:
            content = stream.read(MAX_JSON_BYTES + 1)
    files.check_size(path, len(content), MAX_JSON_BYTES)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut off or is not JSON ({error}). Download it again.") from None


def read_reports(path: Path, dates: str | None = None) -> Iterator[pd.DataFrame]:
    """Yield the reports of each table in a file.

    The columns are `aircraft`, `time` (seconds since 1970), `latitude`, `longitude`, `altitude` (feet),
    `ground` and the `LABELS`. Reports without a position, a time or a ground flag are skipped.
    """
    if path.name.lower().endswith((".json", ".json.gz")):
        sheets = [_json_sheet(path)]
    else:
        sheets = list(open_sheets(path, " ".join(NAMES.values()).split()))
    tables = [(sheet, find(sheet.columns, NAMES)) for sheet in sheets]
    tables = [(sheet, found) for sheet, found in tables if any(found.keys() >= needs for needs in _NEEDS)]
    if not tables:
        raise InputError(
            f"{sheets[0].name} is not a table of tracks. Its columns are: {listed(sheets[0].columns)}. "
            "Tracks need timestamp, icao24, latitude, longitude and onground; or Flightradar24's Timestamp, "
            "Callsign, Position and Altitude. For a table of flights, leave out `layout`."
        )
    for sheet, found in tables:
        yield _reports(Cells(sheet, sheet.read(found.values()), found), dates)


def _json_sheet(path: Path) -> Sheet:
    content = load_json(path)
    try:
        frame = pd.DataFrame(_trace(content) if isinstance(content, dict) else list(map(dict, content)))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is neither a readsb trace nor a list of the traffic library's records. "
            "If it is the airport's map, give it as `layout`."
        ) from None
    frame.index += 1
    return Sheet(path, str(path), "", list(frame), lambda places: (frame.iloc[:, places], 0))


def _trace(content: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a readsb trace as the traffic library's records."""
    return [
        {
            "timestamp": content["timestamp"] + after,
            "icao24": content["icao"],
            "callsign": (rest[4] or {}).get("flight") if len(rest) > 4 else None,
            "latitude": latitude,
            "longitude": longitude,
            "altitude": None if altitude == "ground" else altitude,
            "onground": None if altitude is None else altitude == "ground",
            "registration": content.get("r"),
            "typecode": content.get("t"),
        }
        for after, latitude, longitude, altitude, *rest in content["trace"]
    ]


def _reports(cells: Cells, dates: str | None) -> pd.DataFrame:
    reports = pd.DataFrame({name: cells.text(name) for name in ("aircraft", *LABELS)})
    reports["altitude"] = _numbers(cells, "feet").fillna(_numbers(cells, "metres") * FEET_PER_METRE)
    if cells.columns.keys() >= _NEEDS[0]:
        reports["aircraft"] = reports["aircraft"].str.lower()
        reports["ground"] = cells.flags("ground")
        reports["latitude"], reports["longitude"] = _numbers(cells, "latitude"), _numbers(cells, "longitude")
    else:
        # Flightradar24 names no aircraft, and the callsign may be blank until the crew has entered it.
        reports["aircraft"] = reports["flight"].bfill().ffill().fillna(cells.sheet.name)
        reports["ground"] = (reports["altitude"] == 0).astype("boolean").mask(reports["altitude"].isna())
        reports["altitude"] = reports["altitude"].mask(reports["altitude"] == 0)
        reports["latitude"], reports["longitude"] = _position(cells)
    for name, limit in (("latitude", 90), ("longitude", 180)):
        if (wrong := reports[name].abs() > limit).any():
            raise cells.fault(name if name in cells else "position", wrong, f"is no {name}. Give degrees")
    reports["time"] = _times(cells.rows(reports["latitude"].notna()), dates)
    reports = reports.dropna(subset=["aircraft", "time", "latitude", "longitude", "ground"])
    return reports.astype({"ground": bool})


def _plain_numbers(cells: Cells, ours: str) -> pd.Series:
    """Return the cells that are plainly numbers, all at once: nearly every coordinate is distinct."""
    column = cells.frame[cells.columns[ours]]
    if column.dtype.kind not in "iuf":
        text = column.astype("str").str.strip()
        if ours in ("latitude", "longitude"):  # too small for a thousands mark
            text = text.str.replace(",", ".")
        elif ours == "feet":
            grouped = text.str.fullmatch(r"[1-9][0-9]?\.[0-9]{3}")
            if grouped.any() and grouped[text.str.contains(".", regex=False)].all():
                raise cells.fault(ours, grouped, "seems to have a thousands mark. Write it like 1600")
        column = text.where(text.str.fullmatch(r"-?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]{1,2})?"))
    return column.astype("float64")


def _numbers(cells: Cells, ours: str) -> pd.Series:
    if ours not in cells:
        return cells.numbers(ours)
    plain = _plain_numbers(cells, ours)
    return plain.fillna(cells.rows(plain.isna()).numbers(ours))


def _position(cells: Cells) -> tuple[pd.Series, pd.Series]:
    text = cells.text("position")
    parts = text.str.extract(r"^(-?[0-9]+(?:\.[0-9]+)?) ?, ?(-?[0-9]+(?:\.[0-9]+)?)$").astype("float64")
    if (wrong := text.notna() & parts[0].isna()).any():
        raise cells.fault("position", wrong, "is no position. Write latitude and longitude like 48.72,2.36")
    return parts[0], parts[1]


def _times(cells: Cells, dates: str | None) -> pd.Series:
    """Return seconds since 1970, from such a count or from dates and times; every layout keeps UTC."""
    if _plain_numbers(cells, "time").gt(1e8).any():
        # Since 1973, a count's size tells seconds from milli-, micro- and nanoseconds.
        count = _numbers(cells, "time")
        time = count / 1000.0 ** ((np.log10(count.clip(1e8)) - 8) // 3)
    else:
        written = read_times(cells, ["time"], dates, [])["time"]
        if (wrong := written.date.isna() & written.clock.notna()).any():
            raise cells.fault("time", wrong, "has no date. Write it like 2024-05-01T12:30:05Z")
        if stated_zone(cells.columns["time"]) == "local" and (wrong := written.offset.isna()).any():
            raise cells.fault("time", wrong, "is a local time. Give tracks in UTC, or with an offset")
        time = pd.Series(seconds(written.readings("UTC")[0]), cells.frame.index)
    if (wrong := time.notna() & ~time.between(1e8, 4e9)).any():
        raise cells.fault("time", wrong, "is no time between 1973 and 2096. Mend the row")
    if time.count() > 10 and (time.dropna() % 60 == 0).all():
        raise cells.fault("time", time.notna(), "has no seconds, nor has any other row. Export them too")
    return time
