"""The data report: what was read, what was left out, and what was assumed."""

import math
from dataclasses import dataclass

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import OPTIONAL, PHASES, local_day, local_time, start_time, taxied
from taxilib.sources.airports import route
from taxilib.sources.cells import listed
from taxilib.sources.reading import Reading
from taxilib.sources.weather import COLUMNS as WEATHER_COLUMNS

MIN_DAYS, MIN_DEPARTURES = 14, 1000
FARTHEST_STATION_KM = 100


@dataclass(frozen=True)
class DataReport:
    """The facts about one airport's data, for the terminal and for the book.

    Attributes:
        airport: Its code.
        timezone: Its zone, in which days are counted.
        per_day: For each day of the period, the Departures and Arrivals that taxied, the rows that
            are Scheduled only, and those with No end time.
        taxi: By phase, the Shortest, Median and Longest taxi time in minutes.
        gaps: Runs of days with no taxi, or with under half the weekday's usual: From, To, Days, Taxis.
        left_out: Rows left out, by reason.
        recorded: For each optional column, the per cent of taxis that have it.
        weather_share: The per cent of taxis in an hour with a weather report; None with no weather.
        weather_absent: The weather's columns that its source does not record.
        notes: What was assumed or noticed, in sentences.
    """

    airport: str
    timezone: str
    per_day: pd.DataFrame
    taxi: pd.DataFrame
    gaps: pd.DataFrame
    left_out: dict[str, int]
    recorded: pd.Series
    weather_share: float | None
    weather_absent: list[str]
    notes: list[str]

    def summary(self) -> dict[str, str]:
        """Return the headline facts, as text under worded labels."""
        days, totals = self.per_day.index, self.per_day.sum()
        return {
            "Time zone": self.timezone,
            "First day": f"{days[0]:%Y-%m-%d}",
            "Last day": f"{days[-1]:%Y-%m-%d}",
            "Days": f"{len(days):,}",
            "Departures": f"{totals['Departures']:,}",
            "Arrivals": f"{totals['Arrivals']:,}",
            "Taxis on a median day": f"{self.per_day[['Departures', 'Arrivals']].sum(axis=1).median():,.0f}",
            "Scheduled only": f"{totals['Scheduled only']:,}",
            "No end time": f"{totals['No end time']:,}",
            "Taxis with weather": "no weather"
            if self.weather_share is None
            else f"{self.weather_share:.0f} %",
        }

    def not_recorded(self) -> list[str]:
        """Return the factors that the data lacks altogether, in words."""
        weather = ["weather"] if self.weather_share is None else self.weather_absent
        return [*self.recorded.index[self.recorded == 0], *weather]

    def lines(self) -> list[str]:
        """Return the report as lines of plain text."""
        gaps = [
            f"{gap.From}" + (f" to {gap.To}" if gap.Days > 1 else "") + f" ({gap.Taxis:,} taxis)"
            for gap in self.gaps.itertuples()
        ]
        facts = self.summary() | {
            f"{phase} taxi": f"median {row.Median:.1f} min, from {row.Shortest:.1f} to {row.Longest:.1f}"
            for phase, row in self.taxi.iterrows()
        }
        facts["Gaps and thin days"] = listed(gaps, most=6) or "none"
        facts["Rows left out"] = "; ".join(f"{n:,} {reason}" for reason, n in self.left_out.items()) or "none"
        facts["Not recorded"] = ", ".join(self.not_recorded()) or "nothing"
        width = max(map(len, facts))
        return [
            f"Data report for {self.airport}",
            *(f"  {label:<{width}}  {fact}" for label, fact in facts.items()),
            *(f"  Note: {note}" for note in self.notes),
        ]


def data_report(
    reading: Reading, weather: pd.DataFrame | None = None, movements: pd.DataFrame | None = None
) -> DataReport:
    """Return the report on an airport's reading and its weather; `movements` narrows it to some rows."""
    movements = reading.movements if movements is None else movements
    flown = taxied(movements)
    per_day = _per_day(movements)
    taxi = flown.groupby("phase")["taxi_minutes"].agg(Shortest="min", Median="median", Longest="max")
    recorded = flown.reindex(columns=list(OPTIONAL)).notna().mean().fillna(0) * 100
    airport, notes = movements["airport"].iloc[0], list(reading.notes)
    share, absent = None, []
    if weather is not None:
        share = 100 * float(start_time(flown).dt.floor("h").isin(weather["time"].dt.floor("h")).mean())
        absent = [_worded(name) for name in WEATHER_COLUMNS if name not in weather]
        notes += weather.attrs.get("notes", [])
        if (station := _station(weather, airport)) and round(station[1]):
            notes.append("The weather is from {}, {:,.0f} km away.".format(*station))
    return DataReport(
        airport=airport,
        timezone=movements["timezone"].iloc[0],
        per_day=per_day,
        taxi=taxi.sort_index(ascending=False).rename(str.capitalize).rename_axis("Phase"),
        gaps=_gaps(per_day["Departures"] + per_day["Arrivals"]),
        left_out=reading.left_out,
        recorded=recorded.rename(_worded).rename_axis("Factor"),
        weather_share=share,
        weather_absent=absent,
        notes=[*notes, *_doubts(flown, share)],
    )


def table_lines(reading: Reading) -> list[str]:
    """Return the report on a ready table of factors as lines of plain text."""
    table, minutes = reading.movements, reading.movements["taxi_minutes"]
    left_out = "; ".join(f"{n:,} {reason}" for reason, n in reading.left_out.items())
    return [
        "Data report for the table of factors",
        f"  Taxis          {len(table):,}",
        f"  Taxi time      median {minutes.median():.1f} min, from "
        f"{minutes.min():.1f} to {minutes.max():.1f}",
        f"  Factors        {listed(table.columns.drop('taxi_minutes'), most=60)}",
        f"  Rows left out  {left_out or 'none'}",
        *(f"  Note: {note}" for note in reading.notes),
    ]


def require_enough(movements: pd.DataFrame) -> None:
    """Refuse a movement table that is too small to train and test on, saying how much is needed."""
    departures = taxied(movements, "departure")
    days = local_day(departures).nunique()
    if days < MIN_DAYS or len(departures) < MIN_DEPARTURES:
        where = f" at {movements['airport'].iloc[0]}" if len(movements) else ""
        raise InputError(
            f"Too little data{where}: {len(departures):,} departures with a taxi time, on {days} days. "
            f"A study needs at least {MIN_DEPARTURES:,} departures and {MIN_DAYS} days. "
            "Add files for a longer period."
        )


def require_near(weather: pd.DataFrame, airport: str) -> None:
    """Refuse weather from a station known to be far from the airport."""
    if (station := _station(weather, airport)) and station[1] > FARTHEST_STATION_KM:
        raise InputError(
            f"The weather given for {airport} is from {station[0]}, {station[1]:,.0f} km away. "
            f"Give that of a station within {FARTHEST_STATION_KM} km, or no weather."
        )


def _station(weather: pd.DataFrame, airport: str) -> tuple[str, float] | None:
    """Return the weather's station and its distance in km, if both places are on record."""
    station = weather.attrs.get("station", "").upper()
    _, km = route(station, airport)
    return None if math.isnan(km) else (station, km)


def _worded(column: str) -> str:
    name, _, unit = column.rpartition("_")
    return (name if unit in ("m", "c", "ft", "kt", "deg", "mm") else column).replace("_", " ")


def _per_day(movements: pd.DataFrame) -> pd.DataFrame:
    whole, started = movements["taxi_minutes"].notna(), start_time(movements).notna()
    kinds = {f"{phase.capitalize()}s": whole & (movements["phase"] == phase) for phase in PHASES}
    counts = pd.DataFrame(kinds | {"Scheduled only": ~started, "No end time": started & ~whole})
    return counts.groupby(local_day(movements)).sum().asfreq("D", fill_value=0)


def _gaps(taxis: pd.Series) -> pd.DataFrame:
    busy = taxis.where(taxis > 0)
    # A Saturday that is always quiet is no gap.
    usual = busy.groupby(taxis.index.day_of_week).transform("median").clip(upper=busy.median())
    thin = (taxis == 0) | (taxis < usual / 2)
    days = pd.DataFrame({"day": taxis.index.strftime("%Y-%m-%d"), "taxis": taxis, "run": (~thin).cumsum()})
    runs = days[thin].groupby("run")
    gaps = runs.agg(From=("day", "first"), To=("day", "last"), Days=("day", "size"), Taxis=("taxis", "sum"))
    return gaps.reset_index(drop=True)


def _doubts(flown: pd.DataFrame, weather_share: float | None) -> list[str]:
    """Return warnings of mistakes that no single row shows."""
    doubts = []
    hour = local_time(flown).dt.hour
    if len(flown) >= 200 and hour.between(1, 4).mean() > 4 / 24:
        doubts.append(
            "The airport is busier than average from 01:00 to 05:00. Unless it is a night hub, "
            "the times were read in the wrong zone: see `utc` and `timezone`."
        )
    if weather_share is not None and weather_share < 50:
        doubts.append("Most taxis have no weather report. Check that the weather covers the same period.")
    return doubts
