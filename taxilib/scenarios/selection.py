"""The rows and columns that paper 1 learns from: its cleaning (Section 3.2) and key features (Table 2)."""

from collections.abc import Sequence

import pandas as pd

from taxilib.errors import Unsupported
from taxilib.evaluation.splits import random_split, within_three_sigma
from taxilib.features.flights import Flights, Split
from taxilib.features.scenario_features import RUNWAY_AND_STAND, scenario_features
from taxilib.movements import local_time, taxied

DEPARTURE_TRAFFIC, ARRIVAL_TRAFFIC = ("SCFI1", "AQLI1"), ("SCFI2", "AQLI2")
TRAFFIC = (*DEPARTURE_TRAFFIC, *ARRIVAL_TRAFFIC)
TABLE_2 = ("Flight number", "Airline", RUNWAY_AND_STAND, "Stand", "Hour", *TRAFFIC)
FEWEST_DEPARTURES, FEWEST_ALIKE = 125, 20


def key_features(frame: pd.DataFrame, extra: Sequence[str] = ()) -> list[str]:
    """Return those of the paper's nine key features, and of the user's `extra` ones, that `frame` has."""
    return [name for name in dict.fromkeys([*TABLE_2, *extra]) if name in frame]


def scenario_flights(
    movements: pd.DataFrame,
    known: str,
    seed: int = 0,
    extra: Sequence[str] = (),
    weather: pd.DataFrame | None = None,
    only_key: bool = True,
) -> Split:
    """Return the departures within 3 sigma, split 80/20 at random, with paper 1's features.

    Args:
        movements: One airport's movement table. Every movement counts as traffic, outliers too.
        known: `"hindsight"` or `"planned"`, for which typical taxi times are learned from the training rows.
        seed: Seeds the split.
        extra: Further columns of `movements` to use as features.
        weather: The airport's weather reports, or None.
        only_key: Keep only the key features of the paper's Table 2, and the extra ones.

    Raises:
        Unsupported: There are too few departures, or their taxi times are all equal.
    """
    taxi = taxied(movements, "departure")["taxi_minutes"]
    taxi = taxi[within_three_sigma(taxi)]
    if len(taxi) < FEWEST_DEPARTURES:
        raise Unsupported(
            f"Paper 1's method needs {FEWEST_DEPARTURES} departures with an off-block and a take-off time, "
            f"and this period has {len(taxi)}."
        )
    train, _ = random_split(taxi.index, seed)
    typical = typical_taxi(movements, taxi[train]) if known == "planned" else None
    features = scenario_features(movements, weather, known, typical, extra).loc[taxi.index]
    columns = key_features(features, extra) if only_key else list(features)
    return Flights.at(movements, features[columns]).split("flight", seed)


def typical_taxi(movements: pd.DataFrame, taxi: pd.Series) -> pd.Series:
    """Return each departure's expected minutes: its hour's median `taxi`, corrected for where it starts."""
    departures = movements[(movements["phase"] == "departure") & movements["block_time"].notna()]
    hour = local_time(departures).dt.hour
    typical = hour.map(taxi.groupby(hour).median()).fillna(taxi.median())
    for name in departures.columns.intersection(["runway", "apron", "stand", "airline"]).sort_values():
        excess = (taxi - typical).dropna().groupby(departures[name]).agg(["median", "size"])
        typical += departures[name].map(excess["median"][excess["size"] >= FEWEST_ALIKE]).fillna(0)
    return typical.clip(lower=1)
