"""Paper 2's 21 factors, for arrivals and departures together."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import InputError
from taxilib.features.counting import Events
from taxilib.features.weather import weather_at
from taxilib.movements import local_time, seconds, start_time, taxied

FACTORS = {
    "TaxiDistance": ("Operation", "length of the route taxied, m"),
    "TurnCount": ("Operation", "turns along that route"),
    "RunwayConfig": ("Operation", "runway used"),
    "RunwayMode": ("Operation", "1 if that runway served the other phase in the last 30 minutes"),
    "EuclideanDistance": ("Operation", "straight line between stand and runway, m"),
    "OperationType": ("Aircraft", "departure or arrival"),
    "AircraftModel": ("Aircraft", "aircraft type"),
    "FlightCode": ("Aircraft", "airline and flight number"),
    "IsLowCostCarrier": ("Aircraft", "1 for a low-cost airline"),
    "PeakRatio": ("Traffic", "taxis begun this clock hour, as a share of the day's busiest hour"),
    "FlightsSameHour": ("Traffic", "taxis begun this clock hour"),
    "FlightsWithin5Min": ("Traffic", "other taxis begun up to 5 minutes before or after"),
    "FlightsWithin10Min": ("Traffic", "the same, up to 10 minutes"),
    "FlightsWithin15Min": ("Traffic", "the same, up to 15 minutes"),
    "Temperature": ("Weather", "air temperature, °C"),
    "RelativeHumidity": ("Weather", "relative humidity, %"),
    "AvgWindSpeed": ("Weather", "wind speed, knots"),
    "WindDirection": ("Weather", "wind direction, degrees"),
    "Precipitation": ("Weather", "precipitation, mm"),
    "Visibility": ("Weather", "visibility, m"),
    "WeatherCode": ("Weather", "a number for the kind of weather"),
}
"""Each factor's group and meaning, in the paper's order."""

_ROUTE = {"TaxiDistance": "taxi_distance_m", "TurnCount": "turns"}
_COLUMNS = {
    "RunwayConfig": "runway",
    "EuclideanDistance": "straight_distance_m",
    "OperationType": "phase",
    "AircraftModel": "aircraft_type",
    "FlightCode": "flight",
}
_WEATHER = {
    "Temperature": "temperature_c",
    "RelativeHumidity": "relative_humidity",
    "AvgWindSpeed": "wind_speed_kt",
    "WindDirection": "wind_direction_deg",
    "Precipitation": "precipitation_mm",
    "Visibility": "visibility_m",
    "WeatherCode": "weather_code",
}

# IATA code: ICAO code. The paper gives no list; a column of one's own called IsLowCostCarrier replaces this.
LOW_COST = {
    **{"WN": "SWA", "B6": "JBU", "F9": "FFT", "FL": "TRS", "NK": "NKS", "G4": "AAY", "SY": "SCX"},
    **{"VX": "VRD", "MX": "MXY", "XP": "VXP", "WS": "WJA", "Y4": "VOI", "G3": "GLO", "AD": "AZU"},
    **{"FR": "RYR", "RK": "RUK", "U2": "EZY", "EC": "EJU", "DS": "EZS", "W6": "WZZ", "VY": "VLG"},
    **{"EW": "EWG", "DY": "NOZ", "LS": "EXS", "HV": "TRA", "TO": "TVF", "V7": "VOE", "PC": "PGT"},
    **{"AK": "AXM", "FD": "AIQ", "UO": "HKE", "9C": "CQH", "TR": "TGW", "JQ": "JST", "5J": "CEB"},
    **{"6E": "IGO", "SG": "SEJ", "MM": "APJ", "7C": "JJA", "VJ": "VJC", "JT": "LNI", "FZ": "FDB"},
}

MINUTE, HOUR = 60.0, 3600.0


def taxi_factors(
    movements: pd.DataFrame,
    weather: pd.DataFrame | None,
    known: Literal["hindsight", "planned"],
    extra: Sequence[str] = (),
) -> pd.DataFrame:
    """Return those of `FACTORS` that the data records, indexed like the movements that taxied.

    Args:
        movements: A movement table. Flights still taxiing, or cancelled, count as traffic only.
        weather: Weather reports, or None.
        known: "hindsight" follows the paper: the route taxied, the traffic that really came, and the
            nearest weather report. "planned" uses nothing from after the taxi's start: no route length
            or turns, the schedule (cancelled flights included) for traffic to come, and the latest
            report issued. The stand and runway count as assigned by then.
        extra: Columns of `movements` to add. One that bears a factor's name replaces that factor.

    Returns:
        Numbers as floats, text as categories.
    """
    if known not in ("hindsight", "planned"):
        raise InputError(f"known is 'hindsight' or 'planned', not {known!r}.")
    if missing := [name for name in extra if name not in movements]:
        raise InputError(f"The movements have no column {', '.join(missing)} to use as an extra factor.")
    hindsight = known == "hindsight"
    flights = taxied(movements)
    refuse_the_answer(flights[list(extra)], flights["taxi_minutes"])
    columns = _COLUMNS | _ROUTE if hindsight else _COLUMNS
    found = {name: flights[column] for name, column in columns.items() if column in flights}
    found |= _traffic(movements, hindsight)
    if "runway" in flights:
        found["RunwayMode"] = _mixed_use(movements)
    if "airline" in flights:
        airline = flights["airline"]
        low_cost = airline.isin([*LOW_COST, *LOW_COST.values()])
        found["IsLowCostCarrier"] = low_cost.astype(float).where(airline.notna())
    if weather is not None:
        reports = weather_at(start_time(flights), weather, nearest=hindsight)
        found |= {name: reports[column] for name, column in _WEATHER.items() if column in reports}
    found = {name: found[name] for name in FACTORS if name in found} | {name: flights[name] for name in extra}
    return typed(pd.DataFrame(found, index=flights.index))


def typed(factors: pd.DataFrame) -> pd.DataFrame:
    """Return the columns that hold anything: numbers as floats, the rest as categories."""
    factors = factors.dropna(axis=1, how="all")
    numeric = pd.api.types.is_numeric_dtype
    return factors.astype(
        {name: float if numeric(kind) else "category" for name, kind in factors.dtypes.items()}
    )


def refuse_the_answer(inputs: pd.DataFrame, minutes: pd.Series) -> None:
    """Raise an InputError if a column of `inputs` is the taxi time itself, in any unit, rounded or not."""
    for name, values in inputs.select_dtypes(["number", "timedelta"]).items():
        values = values.dt.total_seconds() if values.dtype.kind == "m" else values.astype(float)
        both = pd.DataFrame({"input": values, "taxi": minutes}).dropna().head(20_000)
        alike = abs(both.rank().corr().to_numpy()[0, 1])
        close = any(((both["input"] / unit - both["taxi"]).abs() <= 1).mean() > 0.99 for unit in (1, MINUTE))
        # In a handful of rows an honest input may rise with the taxi time by chance.
        if name == "taxi_minutes" or (len(both) >= 30 and alike > (0.9 if close else 0.9999)):
            raise InputError(f"{name} is the taxi time itself, so it cannot be an input. Leave it out.")


def _traffic(movements: pd.DataFrame, hindsight: bool) -> dict[str, pd.Series]:
    """Return the five traffic factors of every flight that has begun to taxi."""
    actual = start_time(movements)
    planned = movements.get("scheduled_time", actual.mask(actual.notna()))
    begun = actual.notna().to_numpy()
    starts, due = seconds(actual), seconds(planned)
    now, started = starts[begun], Events(starts)
    hour, day = _hour_and_day(movements, actual[begun])
    due_hour, due_day = _hour_and_day(movements, planned)

    def to_come(horizon: NDArray, noticed: NDArray) -> NDArray:
        """Count taxis to begin by `horizon`; a scheduled flight comes within it at `noticed`."""
        if hindsight:
            return started.until(horizon) - started.until(now)
        # It stops being expected when it moves, or when its time passes.
        settled = np.fmin(starts, due)
        expected = noticed < settled
        return Events(noticed[expected]).until(now) - Events(settled[expected]).until(now)

    def around(since: NDArray, horizon: NDArray, noticed: NDArray) -> pd.Series:
        counts = started.until(now) - started.before(since) + to_come(horizon, noticed)
        return pd.Series(counts, movements.index[begun])

    same_hour = around(hour, np.nextafter(hour + HOUR, 0), due_hour)
    if hindsight:
        peak = same_hour.groupby(day).transform("max")
    else:
        scheduled_peak = pd.Series(due_hour).groupby(due_day).value_counts().groupby(level=0).max()
        so_far = same_hour.iloc[np.argsort(now)].groupby(day[np.argsort(now)]).cummax()
        peak = np.fmax(so_far.reindex(same_hour.index), scheduled_peak.reindex(day).to_numpy(float))
    return {"PeakRatio": same_hour / peak, "FlightsSameHour": same_hour} | {
        f"FlightsWithin{n}Min": around(now - n * MINUTE, now + n * MINUTE, due - n * MINUTE) - 1
        for n in (5, 10, 15)
    }


def _hour_and_day(movements: pd.DataFrame, times: pd.Series) -> tuple[NDArray, NDArray]:
    """Return when each time's local clock hour began, in epoch seconds, and a number for its local day."""
    clock = seconds(local_time(movements, times).dt.tz_localize(None))
    return seconds(times) - clock % HOUR, clock // (24 * HOUR)


def _mixed_use(movements: pd.DataFrame) -> pd.Series:
    """Return 1 where the flight's runway served the other phase in the 30 minutes before its taxi began."""
    starts, used = seconds(start_time(movements)), seconds(movements["runway_time"])
    departs = (movements["phase"] == "departure").to_numpy()
    mixed = np.full(len(movements), np.nan)
    for rows in movements.groupby("runway").indices.values():
        for own, other in ((departs[rows], ~departs[rows]), (~departs[rows], departs[rows])):
            now = starts[rows[own]]
            mixed[rows[own]] = Events(used[rows[other]]).between(now - 30 * MINUTE, now) > 0
    return pd.Series(mixed, movements.index)
