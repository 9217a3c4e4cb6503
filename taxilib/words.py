"""Numbers, lists and results as a sentence gives them."""

from collections.abc import Iterable, Sequence

import pandas as pd


def listed(names: Iterable[str]) -> str:
    """Return names joined by commas, or "none"."""
    return ", ".join(names) or "none"


def joined(phrases: Iterable[str]) -> str:
    """Return one or more phrases as a sentence lists them: "a, b and c"."""
    *others, last = phrases
    return f"{listed(others)} and {last}" if others else last


def number(value: float, digits: int = 1) -> str:
    """Return a number as the book prints it, with a true minus sign and commas between thousands."""
    return f"{value:z,.{digits}f}".replace("-", "−")


def span(values: pd.Series, digits: int = 2) -> str:
    """Return "lowest to highest", or one number if they round alike."""
    return " to ".join(dict.fromkeys(number(value, digits) for value in (values.min(), values.max())))


def stated(
    result: pd.Series | Sequence[float], digits: int = 1, unit: str = "", signs: tuple[str, str] | None = None
) -> str:
    """Return an estimate with its interval, as "85.1 % (84.0 to 86.1)".

    Args:
        result: An estimate and its two ends, or a table's row with the estimate just before "Low" and "High".
        digits: The decimals to show.
        unit: What follows the estimate, such as "%" or "minutes".
        signs: Words for a positive and a negative estimate, to follow it in place of the sign.
    """
    if isinstance(result, pd.Series) and "Low" in result:
        result = result.iloc[list(result.index).index("Low") - 1 :]
    estimate, low, high = map(float, list(result)[:3])
    word = signs[estimate < 0] if signs else ""
    if signs and estimate < 0:
        estimate, low, high = -estimate, -high, -low
    parts = number(estimate, digits), unit.strip(), f"({number(low, digits)} to {number(high, digits)})", word
    return " ".join(filter(None, parts))
