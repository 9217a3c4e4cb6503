"""What testing a claim can conclude."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

import pandas as pd

Tables = Mapping[str, pd.DataFrame]
"""A study's result tables, under `"notebook/table"`."""


class Verdict(StrEnum):
    """The five verdicts."""

    HOLDS = "holds"
    HINDSIGHT = "holds only with hindsight"
    FAILS = "does not hold here"
    INCONCLUSIVE = "inconclusive"
    UNTESTABLE = "not testable on this data"


class Finding(NamedTuple):
    """A verdict, and our figure with its interval in a short plain-text phrase."""

    verdict: Verdict
    ours: str


def above(low: float, high: float, limit: float = 0.0) -> Verdict:
    """Return whether an interval lies above `limit`, not above it, or allows both."""
    if low > limit:
        return Verdict.HOLDS
    return Verdict.FAILS if high <= limit else Verdict.INCONCLUSIVE


def below(low: float, high: float, limit: float = 0.0) -> Verdict:
    """Return whether an interval lies below `limit`, not below it, or allows both."""
    return above(-high, -low, -limit)


def every(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict on a claim that needs all its parts: that of its weakest testable part."""
    parts = set(verdicts)
    weakest_first = (Verdict.FAILS, Verdict.INCONCLUSIVE, Verdict.HINDSIGHT, Verdict.HOLDS)
    return next((verdict for verdict in weakest_first if verdict in parts), Verdict.UNTESTABLE)


def all_above(rows: pd.DataFrame, limit: float, ends: tuple[str, str] = ("Low", "High")) -> Verdict:
    """Return whether every row's interval, in the columns `ends`, lies above `limit`."""
    return every(above(low, high, limit) for low, high in rows[list(ends)].to_numpy())
