"""What testing a claim at one airport can conclude."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import pandas as pd


class Verdict(StrEnum):
    """The four verdicts."""

    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"
    UNTESTABLE = "not testable"


class Finding(NamedTuple):
    """A verdict under the paper's own protocol, our figures in a phrase, and one with no hindsight."""

    verdict: Verdict
    ours: str
    without_hindsight: Verdict | None = None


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
    weakest_first = (Verdict.FAILS, Verdict.INCONCLUSIVE, Verdict.HOLDS)
    return next((verdict for verdict in weakest_first if verdict in parts), Verdict.UNTESTABLE)


def all_above(rows: pd.DataFrame, limit: float) -> Verdict:
    """Return whether every row's interval lies above `limit`."""
    return every(above(low, high, limit) for low, high in rows[["Low", "High"]].to_numpy())
