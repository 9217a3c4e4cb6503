"""Paper 2's results as tables, in the paper's unit: seconds."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from taxilib.elimination.recursive import CURVES, Elimination
from taxilib.evaluation.intervals import Interval, ratio
from taxilib.evaluation.metrics import LOWER_IS_BETTER, SHARES
from taxilib.features.flights import Flights
from taxilib.words import listed

SECONDS = 60
HEADINGS = {"MAE": "MAE (s)", "RMSE": "RMSE (s)", "Accuracy": "Accuracy (%)", "R2": "R²"}
HEADINGS |= {share: f"{share} (%)" for share in SHARES}
DIGITS = dict.fromkeys(HEADINGS.values(), 1) | {"R²": 2}
LOW, HIGH = "95 % low", "95 % high"


def in_paper_unit(value: Any, metric: str) -> Any:
    """Return a metric's value or values with errors turned from minutes to seconds."""
    return value * SECONDS if metric in LOWER_IS_BETTER else value


def scores(test: Flights, predicted: pd.DataFrame) -> pd.DataFrame:
    """Return the seven metrics, a row for each column of predictions."""
    found = predicted.loc[test.minutes.index].apply(test.score).T
    return pd.DataFrame({heading: in_paper_unit(found[name], name) for name, heading in HEADINGS.items()})


def scores_by_phase(test: Flights, predicted: pd.DataFrame) -> pd.DataFrame:
    """Return `scores` for the arrivals and the departures apart."""
    phases = test.factors.groupby("OperationType").groups
    return pd.concat({phase: scores(test.rows(labels), predicted) for phase, labels in phases.items()})


def intervals(found: Mapping[Any, Interval], heading: str) -> pd.DataFrame:
    """Return intervals as rows: the estimate under `heading`, then the two ends."""
    return pd.DataFrame(list(found.values()), pd.Index(list(found)), [heading, LOW, HIGH], dtype=float)


def in_words(row: pd.Series, column: str, style: str = "+z.2f", unit: str = "") -> str:
    """Return a row of `intervals` for a sentence, such as "+0.12 points (−0.34 to +0.61)"."""
    estimate, low, high = (f"{row[name]:{style}}".replace("-", "−") for name in (column, LOW, HIGH))
    return f"{estimate} {unit}".strip() + f" ({low} to {high})"


def error_ratios(test: Flights, predicted: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Return each other model's MAE over that of the `reference` model, paired by day."""
    others = predicted.drop(columns=reference)
    found = {name: ratio(test.minutes, others[name], predicted[reference], test.days) for name in others}
    return intervals(found, f"MAE over {reference}'s")


def changes(test: Flights, before: pd.Series, after: pd.Series) -> pd.DataFrame:
    """Return the three shares in per cent and the two errors in seconds: before, after, and the change."""
    paired = intervals({metric: test.difference(after, before, metric) for metric in CURVES}, "Change")
    levels = pd.DataFrame({"Before": test.score(before, CURVES), "After": test.score(after, CURVES)})
    return levels.join(paired).apply(lambda row: in_paper_unit(row, row.name), axis=1).rename(HEADINGS)


def only_shares(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of stacked `changes` that are the three shares."""
    return table[table.index.isin([HEADINGS[share] for share in SHARES], level="Metric")]


def curve_table(elimination: Elimination) -> pd.DataFrame:
    """Return the five validation metrics, a row for each number of factors."""
    scores = elimination.curves["score"]
    return pd.DataFrame({HEADINGS[metric]: in_paper_unit(scores[metric], metric) for metric in CURVES})


def key_table(elimination: Elimination) -> pd.DataFrame:
    """Return, for each metric, the critical point with its interval, and the key factors, strongest first."""
    keys = [listed(elimination.key_factors(metric)) for metric in elimination.critical]
    return intervals(elimination.critical, "Factors").assign(**{"Key factors": keys})


def places(ranking: Iterable[str]) -> pd.Series:
    """Return each factor's place in a ranking, 1 being the strongest."""
    return pd.Series({name: place for place, name in enumerate(ranking, 1)})


def stacked(tables: Mapping[Any, pd.DataFrame], *labels: str) -> pd.DataFrame:
    """Return the tables one above another, with these `labels` for the keys and the tables' own rows."""
    return pd.concat(tables).rename_axis(list(labels))
