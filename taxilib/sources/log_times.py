"""A log's times in UTC: each column's zone, which midnights stand for no time, and each time's day."""

import datetime as dt
import functools
import zoneinfo
from dataclasses import replace

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import REQUIRED
from taxilib.sources import airports, spelling
from taxilib.sources.cells import Cells, code, listed
from taxilib.sources.reading import Request
from taxilib.sources.times import (
    DAY,
    HOUR,
    Written,
    instants_at,
    nearest,
    read_dates,
    read_times,
    shortest_taxi,
    stated_zone,
)

# A movement's times in the order they are dated, with the hours that each may lie before those dated
# already: a flight may leave many hours after its schedule, but never many before.
EVENTS = {"scheduled": 18, "start": 6, "end": 12, "target": 12}
# Minutes after the taxi's start at which each usually falls, near enough to tell an hour's difference.
USUAL_MINUTES = {"scheduled": 0, "start": 0, "end": 20, "target": 0}
NO_TIME = pd.Timedelta(0)


class LogTimes:
    """The columns of times in some rows of a log, given each phase's cells in those rows."""

    def __init__(self, sides: dict[str, Cells], request: Request) -> None:
        self.sides, self.request = sides, request
        self.first = first = next(iter(sides.values()))
        names = {
            (phase, ours): cells.columns[ours]
            for phase, cells in sides.items()
            for ours in EVENTS
            if ours in cells
        }
        whole = replace(first, columns={name: name for name in names.values()})
        # All the columns are read together, since one date after the 12th settles the order for all.
        written = read_times(whole, whole.columns, request.dates, request.notes)
        self.saved = set(REQUIRED) <= set(first.sheet.columns)  # a movement table, which is clean already
        in_utc = self._rows_in_utc()
        for column, times in written.items():
            times = self._checked(whole, column, times)
            if in_utc.any() and stated_zone(column) is None:
                times = replace(times, offset=times.offset.mask(in_utc & times.offset.isna(), NO_TIME))
            written[column] = times
        self.times = {event: written[column] for event, column in names.items()}
        self.zones = {event: self._zone(event, names) for event in names}
        for phase in () if self.saved else sides:
            self._blank_placeholders(phase)

    def are_turnarounds(self) -> bool:
        """Return whether most rows with both phases land and then leave, as a flight cannot."""
        leaves, lands = self.times["departure", "start"], self.times["arrival", "start"]
        # With no dates, the shorter way round the clock is taken.
        stay = (leaves.wall - lands.wall).fillna(_around(leaves.clock - lands.clock)).dropna()
        return stay.empty or bool((stay > NO_TIME).mean() >= 0.5)

    def in_utc(self, rows: dict[str, pd.Index], lead: str | None) -> dict[str, pd.DataFrame]:
        """Return the times of each phase's rows. In a row with both, the phase `lead` happened first."""
        for phase in sorted(self.sides, key=lambda phase: phase != lead):
            self._date(phase, None if phase == lead else lead)
        return {phase: self._taxis(phase, index) for phase, index in rows.items()}

    def _rows_in_utc(self) -> pd.Series:
        """Return which rows a column of zones puts in UTC. Any other zone in it is the airport's."""
        said = self.first.text("timezone")
        kinds = said.map({zone: stated_zone(zone) for zone in said.dropna().unique()})
        zones = said[self.saved | kinds.isna()].dropna().unique()
        if len(zones) > 1 and not self.request.timezone:
            raise InputError(
                f'{self.first.sheet.name} has several time zones: {listed(zones)}. Give `timezone="NAME"`.'
            )
        if len(zones) and not self.request.timezone:
            self.request.timezone = airports.checked_zone(zones[0])
        if not self.saved and (kinds == "UTC").any():
            self.request.notes.append("Times were taken as UTC where the column of time zones says so.")
        return kinds == "UTC"

    def _checked(self, cells: Cells, column: str, times: Written) -> Written:
        if times.clock.isna().all() and times.date.notna().sum() > 1:
            raise cells.fault(
                column, times.date.notna(), "has no time of day. Name the column that has, in `columns`"
            )
        if times.date.notna().any():
            times = times.without(times.bare & (times.clock == NO_TIME))
            if times.bare.any():
                problem = "has no date, unlike the rest of its column. Complete or empty the cell"
                raise cells.fault(column, times.bare, problem)
        if (alone := times.date.notna() & times.clock.isna()).any():
            self.request.notes.append(
                f"In column {column}, a date with no time of day was taken as midnight."
            )
            times = replace(times, clock=times.clock.mask(alone, NO_TIME))
        return times

    def _zone(self, event: tuple[str, str], names: dict[tuple[str, str], str]) -> str:
        """Return the zone of a column's times that have no offset, and note what it was told from."""
        request, times = self.request, self.times[event]
        marked = [other for other, column in names.items() if stated_zone(column) == "UTC"]
        if stated := stated_zone(names[event]):
            why = ", as the column's name says"
        elif request.utc:
            stated, why = "UTC", ", as `utc=True` says"
        elif stated := stated_zone(self.first.sheet.title):
            why = ", as the table's title says"
        elif marked and self._keeps_step(event, max(marked, key=lambda other: other[0] == event[0])):
            stated, why = "UTC", ", like the columns that say so"
        else:
            why = "; give `utc=True` if they are UTC"
        if (times.clock.notna() & times.offset.isna()).any():
            zone = "UTC" if stated == "UTC" else f"local time ({request.zone()})"
            request.notes.append(f"Times with no offset were taken as {zone}{why}.")
        return "UTC" if stated == "UTC" else request.zone()

    def _keeps_step(self, event: tuple[str, str], marked: tuple[str, str]) -> bool:
        """Return whether a column fits one that is in UTC better as UTC than as local time."""
        usual = pd.Timedelta(minutes=USUAL_MINUTES[event[1]] - USUAL_MINUTES[marked[1]])
        gaps = (self.times[event].clock - self.times[marked].clock - usual).dropna()
        zone = zoneinfo.ZoneInfo(self.request.zone())
        offsets = filter(None, (zone.utcoffset(dt.datetime(2024, month, 1)) for month in (1, 7)))
        if event[0] != marked[0] or gaps.empty:
            return True
        return all(_around(gaps).abs().median() <= _around(gaps - hours).abs().median() for hours in offsets)

    def _blank_placeholders(self, phase: str) -> None:
        """Empty the times that stand for none: a cancelled flight's, and 00:00 where no taxi fits it."""
        start, end = self.times[phase, "start"], self.times[phase, "end"]
        words = self.sides[phase].rows(end.clock.isna()).parse("end", _is_cancelled, "boolean")
        start = start.without(words.reindex(end.clock.index).fillna(False).astype(bool))
        zero = [times.clock == NO_TIME for times in (start, end)]
        if self.zones[phase, "start"] == self.zones[phase, "end"] and (zero[0] | zero[1]).any():
            taxi, touches = (end.clock - start.clock) % DAY, zero[0] | zero[1]
            # One impossible midnight shows that the log writes them, so the merely unlikely ones go too.
            unlikely = max(HOUR, taxi[~touches].quantile(0.99))
            limit = unlikely if (taxi[touches] > 3 * HOUR).any() else DAY
            if count := (none := touches & ((taxi > limit) | (taxi == NO_TIME))).sum():
                start, end = start.without(none & zero[0]), end.without(none & zero[1])
                self.request.notes.append(
                    f"In {count:,} {phase}s, 00:00 fits no taxi and was taken as missing."
                )
        self.times[phase, "start"], self.times[phase, "end"] = start, end
        for event in {(phase, "scheduled"), (phase, "target")} & self.times.keys():
            times = self.times[event]
            unset = (times.clock == NO_TIME) & start.clock.between(6 * HOUR, 21 * HOUR)
            if self.zones[event] == self.zones[phase, "start"]:
                self.times[event] = times.without(unset)

    def _date(self, phase: str, lead: str | None) -> None:
        """Date each bare time of day. The row's date is that of its first time, and the rest keep order."""
        cells, events = self.sides[phase], [(phase, ours) for ours in EVENTS if (phase, ours) in self.times]
        if not any(self.times[event].bare.any() for event in events):
            return
        notes, order = self.request.notes, self.request.dates
        if of_taxi := "taxi_date" in cells:
            date = read_times(cells, ["taxi_date"], order, notes)["taxi_date"].date
            self.times[phase, "start"] = self.times[phase, "start"].on(date)
        else:
            date = read_dates(cells, order, notes)
        if lead and cells.columns.get("date") == self.sides[lead].columns.get("date"):
            # A departure follows its aircraft's landing. A landing follows the take-off, at another airport,
            # whose clock may be ours after all.
            slack = 4 if lead == "departure" else 0
            moved = self.times[phase, "start"].clock.notna()
            for event, before in (
                ((phase, "start"), ("start", "scheduled")),
                (events[0], ("scheduled", "start")),
            ):
                after = self._first_of(lead, before, abroad=lead == "departure")
                after = after if event[1] == "start" else after.mask(moved)
                self.times[event] = self.times[event].dated(after, self.zones[event], slack)
        near = self._first_of(phase, ("start", "end", "scheduled"))
        for event in events:
            times = self.times[event].on(date.where(near.isna()))
            self.times[event] = times = times.dated(near, self.zones[event], EVENTS[event[1]])
            near = times.readings(self.zones[event])[0].fillna(near) if event[1] != "target" else near
        notes.append(
            "Where only times of day are given, the date was taken as that of "
            + ("the taxi's start" if of_taxi else "the row's first time, its schedule if it has one")
            + "; the other times may cross midnight."
        )

    def _first_of(self, phase: str, names: tuple[str, ...], abroad: bool = False) -> pd.Series:
        """Return the first of some times that each row has; `abroad`, local times are the origin's."""
        found = []
        for event in ((phase, ours) for ours in names if (phase, ours) in self.times):
            times, zone = self.times[event], self.zones[event]
            found.append(times.readings(zone)[0])
            if abroad and zone != "UTC":
                origin = self.first.parse("origin", code, "str")
                found[-1] = found[-1].mask(times.offset.isna(), instants_at(times.wall, origin, zone))
        return functools.reduce(pd.Series.fillna, found)

    def _taxis(self, phase: str, index: pd.Index) -> pd.DataFrame:
        readings = {}
        for ours in (ours for ours in EVENTS if (phase, ours) in self.times):
            times = self.times[phase, ours].rows(index)
            if times.bare.any():
                problem = 'has no date. Fill in the row\'s date, or name it with `columns={"date": "NAME"}`'
                raise self.sides[phase].fault(ours, times.bare, problem)
            readings[ours] = times.readings(self.zones[phase, ours])
        starts, ends = readings.pop("start"), readings.pop("end")
        start, end = shortest_taxi(starts, ends, near=readings.get("scheduled", starts)[0])
        if unsure := int(((starts[0] != starts[1]) & starts[0].notna()).sum()):
            self.request.notes.append(
                f"{unsure:,} {phase}s began in an hour that a clock change repeats or skips. Each was given "
                "the shortest possible taxi, and may be placed an hour off."
            )
        block, runway = (start, end) if phase == "departure" else (end, start)
        planned = {f"{ours}_time": nearest(both, block) for ours, both in readings.items()}
        return pd.DataFrame({"phase": phase, "block_time": block, "runway_time": runway} | planned)


def _around(gap: pd.Series) -> pd.Series:
    """Return differences of clock times by the shorter way round, from -12 to 12 hours."""
    return (gap + DAY / 2) % DAY - DAY / 2


def _is_cancelled(text: str) -> bool:
    return bool(spelling.CANCELLED.fullmatch(text))
