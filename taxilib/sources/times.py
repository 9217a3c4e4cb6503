"""From the times in a file to instants in UTC: order of day and month, zones, midnight, clock changes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxilib.errors import InputError
from taxilib.movements import TIME_TYPE
from taxilib.sources import airports, spelling
from taxilib.sources.cells import Cells, tidy
from taxilib.sources.spelling import DAY_FIRST, MONTH_FIRST, YEAR_FIRST
from taxilib.sources.tables import distinct, key

DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
NAIVE = "datetime64[us]"


@dataclass(frozen=True)
class Written:
    """A column of times as written: each row's date, time of day and offset, any of them missing."""

    date: pd.Series
    clock: pd.Series
    offset: pd.Series

    @property
    def wall(self) -> pd.Series:
        """The date and time of day together. Spreadsheets write a midnight as the date alone."""
        return self.date + self.clock.fillna(pd.Timedelta(0))

    @property
    def bare(self) -> pd.Series:
        """Which rows have a time of day and no date."""
        return self.date.isna() & self.clock.notna()

    def rows(self, index: pd.Index) -> "Written":
        """Return some of the rows."""
        return Written(self.date.loc[index], self.clock.loc[index], self.offset.loc[index])

    def without(self, rows: pd.Series) -> "Written":
        """Return the column with some rows emptied."""
        return Written(self.date.mask(rows), self.clock.mask(rows), self.offset) if rows.any() else self

    def on(self, date: pd.Series) -> "Written":
        """Return the column with a date for each bare time of day."""
        return replace(self, date=self.date.mask(self.bare, date))

    def readings(self, zone: str) -> tuple[pd.Series, pd.Series]:
        """Return the instants meant, by the clocks before and after a change; mostly the two agree."""
        stated = (self.wall - self.offset).dt.tz_localize("UTC")
        before, after = instants(self.wall.where(self.offset.isna()), zone)
        return stated.fillna(before), stated.fillna(after)

    def dated(self, near: pd.Series, zone: str, hours_before: int = 12) -> "Written":
        """Date each bare time of day, to fall in the 24 hours that begin `hours_before` an instant."""
        if not self.bare.any():
            return self
        # Where the clocks are about to go back, a later event can show an earlier time.
        now, soon = ((near + n * HOUR).dt.tz_convert(zone).dt.tz_localize(None) - n * HOUR for n in (0, 1))
        wall = (near.dt.tz_localize(None) + self.offset).fillna(now.mask(soon < now, soon))
        return self.on((wall - hours_before * HOUR - self.clock).dt.ceil("D"))


def duration(seconds: pd.Series) -> pd.Series:
    """Return seconds as time spans."""
    return pd.Series(np.round(seconds.to_numpy("float64") * 1e6).astype("timedelta64[us]"), seconds.index)


def instants(wall: pd.Series, zone: str) -> tuple[pd.Series, pd.Series]:
    """Return local times in UTC, by the offsets before and after a clock change.

    The two differ only for a time in the hour that autumn repeats or spring skips.
    """

    def utc(times: pd.Series) -> pd.Series:
        return times.dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").astype(TIME_TYPE)

    plain = utc(wall)
    odd = wall[plain.isna() & wall.notna()]
    if odd.empty:
        return plain, plain
    return plain.fillna(utc(odd - DAY) + DAY), plain.fillna(utc(odd + DAY) - DAY)


def instants_at(wall: pd.Series, places: pd.Series, zone: str) -> pd.Series:
    """Return in UTC times that are local to each row's airport; `zone` stands in for an unknown one's."""
    zones = places.map({place: airports.zone_of(place) for place in places.dropna().unique()})
    parts = [instants(part, str(name))[0] for name, part in wall.groupby(zones.astype("str").fillna(zone))]
    return pd.concat(parts).reindex(wall.index).astype(TIME_TYPE)


def nearest(readings: tuple[pd.Series, pd.Series], near: pd.Series) -> pd.Series:
    """Return, of two readings of each time, the one nearer an instant; with no instant, the first."""
    before, after = readings
    return before.mask((after - near).abs() < (before - near).abs(), after)


def shortest_taxi(
    starts: tuple[pd.Series, pd.Series], ends: tuple[pd.Series, pd.Series], near: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """Return the readings of each taxi's start and end that make it shortest while still positive.

    When both lie in a repeated hour, either pass gives the same length; the one closer to `near` wins.
    """
    start = nearest(starts, near)
    end = nearest(ends, start)
    for other_start in starts:
        for other_end in ends:
            better = (other_end > other_start) & ((other_end - other_start < end - start) | (end <= start))
            start, end = start.mask(better, other_start), end.mask(better, other_end)
    return start, end


def stated_zone(text: str) -> str | None:
    """Return "UTC" or "local" if a column's name, or a table's title, says which its times are."""
    # Neither "not UTC" nor the moment of export, "14:05 UTC", speaks of the table's times.
    text = re.sub(r"not (in )?\w+|\d:\d\d ?(utc|gmt|z)\b", "", text.lower())
    if re.search(r"local|(utc|gmt) ?[+−-] ?0?[1-9]|(^|[\W_])lt\W*$", text):
        return "local"
    return "UTC" if re.search(r"(?<![do])utc|utc(?![a-z])|gmt(?![a-z])|zulu|(^|[\W_])z\W*$", text) else None


def read_times(
    cells: Cells, names: Iterable[str], order: str | None, notes: list[str], usual: str | None = None
) -> dict[str, Written]:
    """Return columns of times as written, with day and month in one order for all of them.

    Args:
        cells: The rows.
        names: Our names of the columns.
        order: One of `spelling.ORDERS`, if the user said which.
        notes: Gets a sentence on the order used, if any date needed one.
        usual: The order that the layout is published in, for when the dates do not settle it.
    """
    parts = {ours: _split(cells, ours) for ours in names}
    order = _settle(cells, {ours: part["date"] for ours, part in parts.items()}, order, notes, usual)

    def parsed(ours: str, part: str, parser: Callable[[str], Any], dtype: str) -> pd.Series:
        text = parts[ours][part]
        if not isinstance(text.dtype, pd.CategoricalDtype):
            return text
        values = []
        for value in text.cat.categories:
            try:
                values.append(parser(value) if value else None)
            except ValueError as error:
                raise cells.fault(ours, text == value, str(error)) from None
        typed = pd.Series([*values, None], dtype=dtype).take(text.cat.codes).set_axis(text.index)
        return typed if part == "date" else duration(typed)

    return {
        ours: Written(
            parsed(ours, "date", lambda text: spelling.date(text, order), NAIVE),
            parsed(ours, "clock", spelling.clock, "float64"),
            parsed(ours, "offset", spelling.offset, "float64"),
        )
        for ours in parts
    }


def read_dates(cells: Cells, order: str | None, notes: list[str], usual: str | None = None) -> pd.Series:
    """Return each row's date, from its year, month and day if it has them, or from its date."""
    if not all(part in cells for part in ("year", "month", "day")):
        return read_times(cells, ["date"], order, notes, usual)["date"].date
    parts = pd.DataFrame({part: cells.numbers(part) for part in ("year", "month", "day")})
    dates = pd.to_datetime(parts, errors="coerce").astype(NAIVE)
    if (wrong := ~dates.dt.year.between(1971, 2100) & parts.notna().any(axis=1)).any():
        raise cells.fault("day", wrong, "makes no date with its year and month. Mend the row")
    return dates


def _split(cells: Cells, ours: str) -> pd.DataFrame:
    """Return a column's date, clock and offset: as categories of text, or typed if the file has types."""
    index = cells.frame.index
    column = cells.frame[cells.columns[ours]] if ours in cells else pd.Series(None, index, dtype=NAIVE)
    if column.dtype.kind == "M":
        aware = column.dt.tz is not None
        wall = (column.dt.tz_convert(None) if aware else column).astype(NAIVE)
        offset = duration(pd.Series(0.0 if aware else np.nan, index))
        return pd.DataFrame(
            {"date": wall.dt.normalize(), "clock": wall - wall.dt.normalize(), "offset": offset}
        )
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.remove_unused_categories()
    text, places = distinct(column)
    unusual = ~text.str.fullmatch(r"[!-~]+( [!-~]+)*") | ~text.str.contains(r"\d:\d")
    odd, spelt = pd.factorize(text[unusual])
    tidied = [tidy(value) for value in spelt.tolist()]
    tidied = ["" if t in cells.blank or spelling.is_no_time(t) else t for t in tidied]
    # In a column of dates, 13.05.24 and 240513 are no times of day.
    dates = ours in ("date", "taxi_date")
    tidied = list(map(spelling.with_colon, tidied)) if dates else spelling.with_colons(tidied)
    if tidied:
        text[unusual] = pd.array(tidied, "str")[odd]
    found = pc.extract_regex(pa.array(text), spelling.STAMP)
    parts = {part: pc.struct_field(found, part).dictionary_encode() for part in ("date", "clock", "offset")}
    return pa.table(parts).to_pandas(use_threads=False).take(places).set_axis(index)


def _settle(
    cells: Cells, dates: dict[str, pd.Series], order: str | None, notes: list[str], usual: str | None
) -> str | None:
    """Return the order of day and month that the user, the dates themselves or a column's name gives."""
    shown: dict[str | None, tuple[str, str]] = {}
    every: list[str] = []
    for ours, column in dates.items():
        texts = [text for text in column.cat.categories if text] if column.dtype == "category" else []
        every += texts
        for match in filter(None, map(spelling.YEAR_LAST.fullmatch, texts)):
            first, second = int(match[1]), int(match[2])
            shown.setdefault("any", (ours, match[0]))
            if first != second:
                shown.setdefault(
                    DAY_FIRST if first > 12 else MONTH_FIRST if second > 12 else None, (ours, match[0])
                )
        iso = [text for text in texts if re.fullmatch(r"\d{4}-\d\d-(0\d|1[012])", text)]
        if iso and any(map(spelling.YEAR_LAST.fullmatch, texts)):
            problem = "is spelt unlike other dates there, as when a spreadsheet swaps day and month in some. "
            raise cells.fault(ours, column == iso[0], problem + "Export the column again, in one format")
    if not shown:
        return order

    def fault(kind: str | None, problem: str) -> InputError:
        ours, text = shown[kind]
        return cells.fault(ours, dates[ours] == text, problem)

    header = " ".join(key(cells.columns.get(ours, "")) for ours in dates)
    hints = {"ddmmyy": DAY_FIRST, "mmddyy": MONTH_FIRST, "yymmdd": YEAR_FIRST}
    named = next((kind for hint, kind in hints.items() if hint in header), usual)
    order = order or (named if named == YEAR_FIRST else None)
    if order != YEAR_FIRST and DAY_FIRST in shown and MONTH_FIRST in shown:
        problem = f"has the month first, but {shown[DAY_FIRST][1]} has the day first. Use one order"
        raise fault(MONTH_FIRST, problem)
    taken = order or next((kind for kind in (DAY_FIRST, MONTH_FIRST) if kind in shown), named)
    # A log's days lie close together, so year-first is a rival only where it packs them as closely.
    if not (order or named) and _span(every, YEAR_FIRST) <= min(_span(every, taken), 1e6):
        problem = 'could have the year first or last. Give `dates="year-first"`, `dates="day-first"` or '
        raise fault("any", problem + '`dates="month-first"`')
    if taken is None and None in shown:
        problem = "could have the day or the month first, and no other date settles it. "
        raise fault(None, problem + 'Give `dates="day-first"` or `dates="month-first"`')
    if taken:
        notes.append(f"Dates in {cells.sheet.path.name} were read {taken}.")
    return taken


def _span(texts: list[str], order: str | None) -> float:
    """Return the days from the first date to the last, read in an order; infinite if one is then none."""
    try:
        days = [spelling.date(text, order) for text in texts]
    except ValueError:
        return np.inf
    return (max(days) - min(days)).days
