"""Weather that comes as columns of numbers: Meteostat's, or a plain table whose columns a user maps."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from taxilib.errors import InputError
from taxilib.sources.cells import FLAGS, Cells, number
from taxilib.sources.tables import key

# For each column of the weather table: the range of the possible, and the other units that it may be given
# in, each with the scale and then the shift to ours.
KNOTS = {"kmh": (1 / 1.852, 0.0), "ms": (3.6 / 1.852, 0.0), "mph": (1.609344 / 1.852, 0.0)}
QUANTITIES: dict[str, tuple[float, float, dict[str, tuple[float, float]]]] = {
    "temperature_c": (-90, 60, {"f": (5 / 9, -160 / 9)}),
    "dew_point_c": (-90, 40, {"f": (5 / 9, -160 / 9)}),
    "relative_humidity": (0, 105, {}),
    "visibility_m": (0, 200_000, {"km": (1000, 0), "mi": (1609.344, 0)}),
    "cloud_base_ft": (0, 75_000, {"m": (1 / 0.3048, 0)}),
    "wind_speed_kt": (0, 150, KNOTS),
    "wind_direction_deg": (0, 360, {}),
    "gust_kt": (0, 220, KNOTS),
    "precipitation_mm": (0, 400, {"in": (25.4, 0)}),
    "weather_code": (0, 27, {}),
    **dict.fromkeys(("thunderstorm", "rain", "snow"), (0, np.inf, {})),
}
NAMES = {name: (name, 1.0, 0.0) for name in QUANTITIES} | {
    f"{name.rpartition('_')[0]}_{unit}": (name, *conversion)
    for name, (_, _, units) in QUANTITIES.items()
    for unit, conversion in units.items()
}
METEOSTAT = {
    "temperature_c": "temp",
    "dew_point_c": "dwpt",
    "relative_humidity": "rhum",
    "wind_speed_kmh": "wspd",
    "wind_direction_deg": "wdir",
    "gust_kmh": "wpgt",
    "precipitation_mm": "prcp",
    "weather_code": "coco",
}
COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()  # noqa: SIM905
RAIN, SNOW, STORMS = 8, 15, (23, 25, 26)  # Meteostat's condition codes


def humidity(temperature: Any, dew_point: Any) -> Any:
    """Return relative humidity in per cent, by the Magnus formula, of two numbers or two columns."""
    exponent = 17.625 * (dew_point / (243.04 + dew_point) - temperature / (243.04 + temperature))
    return np.minimum(100 * np.exp(exponent), 100.0)


def measurements(cells: Cells, time: pd.Series, totals: Collection[str], notes: list[str]) -> pd.DataFrame:
    """Return a table's weather in our units; `totals` are its columns that hold running totals."""
    given = [ours for ours in NAMES if ours in cells]
    summed = {key(column) for column in totals}
    if unused := summed - {key(cells.columns[ours]) for ours in given}:
        raise InputError(
            f"{cells.sheet.name}: `running_totals` names {min(unused)!r}, which is not a column in use."
        )
    weather = pd.DataFrame(index=cells.frame.index)
    for ours in given:
        name, scale, shift = NAMES[ours]
        values = cells.parse(ours, _direction if name == "wind_direction_deg" else _amount, "float64")
        if key(cells.columns[ours]) in summed:
            values = _parts(
                values, time, cells.text("wind_direction_deg") if name == "wind_speed_kt" else None
            )
            notes.append(
                f"The weather's {cells.columns[ours]} is a running total; each hour's part of it was used."
            )
        weather[name] = values * scale + shift
        least, most, _ = QUANTITIES[name]
        if (wild := (weather[name] < least) | (weather[name] > most)).any():
            problem = f"is impossible as {ours}. Empty the cell, or map the column to its own unit. "
            raise cells.fault(
                ours, wild, problem + f'If it adds up, give `running_totals=["{cells.columns[ours]}"]`'
            )
    if "relative_humidity" not in weather and {"temperature_c", "dew_point_c"} <= set(weather):
        weather["relative_humidity"] = humidity(weather["temperature_c"], weather["dew_point_c"])
    falling = weather.reindex(columns=["rain", "snow", "thunderstorm"])
    falling = (falling > 0).astype(float).where(falling.notna())
    if "weather_code" in weather:
        code = weather["weather_code"].where(weather["weather_code"] > 0)
        return weather.assign(
            weather_code=code, thunderstorm=code.isin(STORMS).astype(float).where(code.notna())
        )
    # Such a table does not say whether a dry sky is clear or overcast, so it gets 0, which is neither.
    return weather.assign(
        weather_code=(falling * [RAIN, SNOW, STORMS[1]]).max(axis=1), thunderstorm=falling["thunderstorm"]
    )


def _amount(text: str) -> float:
    # T is a trace of rain.
    return 0.0 if text == "T" else float(FLAGS[text.lower()]) if text.lower() in FLAGS else number(text)


def _direction(text: str) -> float:
    if key(text).upper() in COMPASS:
        return 22.5 * COMPASS.index(key(text).upper())
    return np.nan if key(text) in ("cv", "calm", "vrb", "var", "variable") else number(text)


def _parts(total: pd.Series, time: pd.Series, direction: pd.Series | None) -> pd.Series:
    """Return each step's part of a total that restarts when it falls or, for wind, when the wind turns."""
    order = time.drop_duplicates().sort_values().index
    step, gap = total[order].diff(), time[order].diff()
    restarts = step < 0
    if direction is not None:
        restarts |= direction[order].fillna("") != direction[order].fillna("").shift()
    # After a gap, or in the first row, nobody knows how many hours the total covers.
    return step.mask(restarts, total).where(gap <= gap.median()).round(10).reindex(total.index)
