"""Fuel flow at idle, by aircraft type."""

import re

import pandas as pd
import yaml

from taxilib.paths import bundled


def idle_fuel_flow(aircraft_types: pd.Series) -> pd.Series:
    """Return the kilograms of fuel that each aircraft burns in a minute with every engine at idle.

    The figures derive from the ICAO Aircraft Engine Emissions Databank and the usual engine of each type
    in pycontrails. They are missing for an unknown type, and for turboprops, which the databank lacks.

    Args:
        aircraft_types: ICAO types (`B738`), common IATA ones (`73H`) or makers' models (`737-824`).
    """
    fuel = yaml.safe_load(bundled("data/fuel.yml").read_bytes())

    def flow(written: str) -> float | None:
        name = re.sub(r"^(AIRBUS|BOEING|BOMBARDIER|EMBRAER) +|^B(?=7\d7[- ])", "", written.strip().upper())
        meant = (
            m.expand(icao) for pattern, icao in fuel["spellings"].items() if (m := re.match(pattern, name))
        )
        return fuel["idle_flow"].get(name) or fuel["idle_flow"].get(next(meant, None))

    types = aircraft_types.astype("str")
    return 60 * types.map({name: flow(name) for name in types.dropna().unique()}).astype(float)
