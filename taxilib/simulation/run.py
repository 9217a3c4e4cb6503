"""One run of an invented airport, as the files that a real one would keep."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import COLUMNS, TIMES, between, validate
from taxilib.simulation.airports import Airport
from taxilib.simulation.schedule import draw_visits
from taxilib.simulation.surface import Surface, Taxi
from taxilib.simulation.weather import draw_weather, metars

FIRST_DAY = pd.Timestamp("2024-03-01")
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Simulation:
    """An invented airport's movement table, and its METAR reports in the Iowa layout."""

    code: str
    movements: pd.DataFrame
    metars: pd.DataFrame

    def write(self, folder: str | Path) -> tuple[Path, Path]:
        """Write the movement log and the reports as CSV files, and return their paths in that order."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        log, reports = (Path(folder) / f"{self.code}-{name}.csv" for name in ("movements", "metars"))
        times = {name: _iso(self.movements[name]) for name in TIMES}
        self.movements.drop(columns="taxi_minutes").assign(**times).to_csv(log, index=False)
        self.metars.to_csv(reports, index=False)
        return log, reports


def simulate(code: str, days: int = 42, seed: int = 0, cap: int | None = None) -> Simulation:
    """Return `days` local days at SOLO, DUAL or TRIO, from 1 March 2024; same seed, same data.

    With a `cap`, a departure waits on its stand while that many are taxiing out. The flights, the weather
    and every other piece of luck stay the same.
    """
    airport = Airport(code)
    log, _, weather = operate(airport, days, seed, cap)
    return Simulation(code, log.drop(columns="taxi"), metars(weather, code))


def operate(
    airport: Airport, days: int, seed: int, cap: int | None = None
) -> tuple[pd.DataFrame, list[Taxi], pd.DataFrame]:
    """Return the movement table, the taxis that its extra column `taxi` points into, and the weather."""
    for name, value, least in (("days", days, 1), ("seed", seed, 0), ("cap", 1 if cap is None else cap, 1)):
        if not isinstance(value, int | np.integer) or value < least:
            raise InputError(
                f"A simulation's {name} must be a whole number, at least {least}, not {value!r}."
            )
    skies, luck = np.random.default_rng([seed, airport.number]).spawn(2)
    # A day more on each side: the first morning's aircraft land the evening before, and so on at the end.
    weather = draw_weather((FIRST_DAY - DAY).tz_localize(airport.timezone), days + 3, airport.heading, skies)
    visits = draw_visits(airport, pd.date_range(FIRST_DAY, periods=days + 1), weather, luck)
    taxis = Surface(airport, weather, cap).run(visits[~visits["cancelled"]])

    log = _planned(visits).merge(_flown(taxis), on=["visit", "phase"], how="left")
    for name in TIMES:
        log[name] = weather["time"].iloc[0] + pd.to_timedelta(log[name].round(), unit="s")
    held = (log["flow_hold_s"] > 0).astype("boolean").mask(log["cancelled"])
    log = log.assign(airport=airport.code, timezone=airport.timezone, flow_control=held)
    log = validate(log[[*(name for name in COLUMNS if name in log), "taxi"]])
    log = between(log, FIRST_DAY, FIRST_DAY + (days - 1) * DAY).reset_index(drop=True)
    return log, taxis, weather


def _planned(visits: pd.DataFrame) -> pd.DataFrame:
    """Return what is known of each visit's arrival and departure whether or not they take place."""
    legs = pd.concat(
        [
            visits.assign(phase="arrival", scheduled_time=visits["arrives"], flow_hold_s=0.0),
            visits.assign(phase="departure", scheduled_time=visits["departs"], number=visits["number"] + 1),
        ]
    )
    legs = legs.reset_index(names="visit")
    return legs.assign(flight=legs["airline"] + legs["number"].astype(str))


def _flown(taxis: list[Taxi]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "taxi": number,
            "visit": taxi.visit,
            "phase": taxi.phase,
            "block_time": taxi.block_time,
            "runway_time": taxi.runway_time,
            "stand": taxi.stand.name,
            "stand_type": taxi.stand.kind,
            "runway": taxi.runway,
            "taxi_distance_m": taxi.route.length,
            "straight_distance_m": round(taxi.route.straight),
            "turns": taxi.route.turns,
        }
        for number, taxi in enumerate(taxis)
    )


def _iso(times: pd.Series) -> pd.Series:
    text = np.datetime_as_string(times.to_numpy("datetime64[s]"), timezone="UTC")
    return pd.Series(text, times.index).where(times.notna())
