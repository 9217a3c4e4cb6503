"""Paper 1's 33 features (its Section 4.1): 15 of the flight, 8 of congestion and 10 of the weather."""

from collections.abc import Sequence

import pandas as pd

from taxilib.features.congestion import INDICES, congestion_indices
from taxilib.features.factors import refuse_the_answer
from taxilib.features.weather import weather_at
from taxilib.movements import local_time, taxied

RUNWAY_AND_STAND = "Runway and stand"
_FLIGHT_COLUMNS = {
    "Flight number": "flight",
    "Mission": "mission",
    "Aircraft type": "aircraft_type",
    "Airline": "airline",
    "Runway": "runway",
    "Destination": "other_airport",
    "Stand": "stand",
    "Stand type": "stand_type",
    "Apron": "apron",
    "Engine type": "engine_type",
    "Flow control": "flow_control",
}
_WEATHER_NUMBERS = {
    "ATMAP": "atmap",
    "Temperature": "temperature_c",
    "Dew point": "dew_point_c",
    "Visibility": "visibility_m",
    "Cloud base": "cloud_base_ft",
    "Wind speed": "wind_speed_kt",
}
_WEATHER_CATEGORIES = {
    "Cloud cover": "cloud_cover",
    "Thunderstorm": "thunderstorm",
    "Wind direction": "wind_direction_deg",
    "Gust": "gust_kt",
}
GROUPS = {
    "flight": (*_FLIGHT_COLUMNS, RUNWAY_AND_STAND, "Day", "Hour", "Minute"),
    "congestion": INDICES,
    "weather": (*_WEATHER_NUMBERS, *_WEATHER_CATEGORIES),
}
FILLED = ("runway", "stand", "stand_type", "apron")
"""The columns whose gaps take the previous departure's value, as in the paper's Section 3.2."""


def scenario_features(
    movements: pd.DataFrame,
    weather: pd.DataFrame | None,
    known: str,
    typical_taxi: float | pd.Series | None = None,
    extra: Sequence[str] = (),
) -> pd.DataFrame:
    """Return those of the 33 features that the data records, indexed like the departures that taxied.

    Categorical features have the `category` type. Days, hours and minutes are those of the local
    off-block time, and the weather is the latest report issued by then. Where no stand is recorded, the
    runway is paired with the apron.

    Args:
        movements: One airport's movement table.
        weather: Its weather reports, or None.
        known: `"hindsight"` or `"planned"`; see `congestion_indices`.
        typical_taxi: The expected taxi-out in minutes, for `"planned"`.
        extra: Further columns of `movements` to include, under their own names.
    """
    departures = taxied(movements, "departure")
    indices = congestion_indices(movements, known, typical_taxi)
    if not (movements["phase"] == "arrival").any():
        indices = indices[[name for name in INDICES if name.endswith("1")]]
    features = {**_of_flight(departures), **dict(indices.items())}
    if weather is not None:
        features |= _of_weather(weather_at(departures["block_time"], weather))
    taxi = (departures["runway_time"] - departures["block_time"]).dt.total_seconds()
    refuse_the_answer(departures[list(extra)], taxi)
    for name in extra:
        own = departures[name]
        counted = pd.api.types.is_any_real_numeric_dtype(own)
        features[name] = own.astype(float) if counted else own.astype("str").astype("category")
    return pd.DataFrame(features).dropna(axis=1, how="all")


def _of_flight(departures: pd.DataFrame) -> dict[str, pd.Series]:
    filled = departures.assign(**{name: departures[name].ffill() for name in FILLED if name in departures})
    found = {name: filled[column] for name, column in _FLIGHT_COLUMNS.items() if column in filled}
    places = [filled[name] for name in ("stand", "apron") if name in filled and filled[name].notna().any()]
    if "runway" in filled and places:
        found[RUNWAY_AND_STAND] = filled["runway"] + " / " + places[0]
    clock = local_time(departures).dt
    found |= {"Day": clock.day, "Hour": clock.hour, "Minute": clock.minute}
    return {name: values.astype("category") for name, values in found.items()}


def _of_weather(reports: pd.DataFrame) -> dict[str, pd.Series]:
    numbers = {name: reports[c].astype(float) for name, c in _WEATHER_NUMBERS.items() if c in reports}
    levels = {name: reports[c] for name, c in _WEATHER_CATEGORIES.items() if c in reports}
    if "Wind direction" in levels:
        levels["Wind direction"] = levels["Wind direction"].round(-1) % 360
    if "Gust" in levels:
        levels["Gust"] = (levels["Gust"] > 0).where(reports.notna().any(axis=1))
    return numbers | {name: values.astype("category") for name, values in levels.items()}
