"""A function's forecasts, once it has shown that they do not depend on what happened later."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from taxilib.benchmark.trial import Trial
from taxilib.errors import InputError
from taxilib.movements import COLUMNS, end_time, start_time

AT_RANDOM, LUCKIEST = 3, 2  # moments to audit, besides the first
TOLERANCE = 1e-3  # minutes; more than the order of a sum can change
ROUTE = ["taxi_minutes", "taxi_distance_m", "turns"]
# Final records leave these blank for a cancelled flight, so they would tell of it hours ahead.
ASSIGNED = ["runway", "stand", "stand_type", "apron", "registration", "straight_distance_m"]
MINUTE = pd.Timedelta(minutes=1)


def audited(name: str, function: Callable[..., Any], trial: Trial) -> pd.DataFrame:
    """Return a function's answers to the test questions, as `p50` and perhaps `p10` and `p90`.

    It is called again with all that came after each of a few moments hidden: the first, some at random,
    and those where it did best. Every forecast made by that moment must stay as it was.

    Raises:
        InputError: A forecast is missing, cannot be repeated, or moves when the future is hidden.
    """
    test = trial.test
    moments = test.index.get_level_values(0)

    def ask(movements: pd.DataFrame, weather: pd.DataFrame | None) -> pd.DataFrame:
        more = {}
        if "weather" in inspect.signature(function).parameters:
            more["weather"] = None if weather is None else weather.copy(deep=False)
        return _answers(name, function(movements.copy(deep=False), trial.test_from, **more), test.index)

    def moved(again: pd.DataFrame) -> pd.Series:
        return ~((again - answers).abs() <= TOLERANCE).all(axis=1)

    answers = ask(trial.movements, trial.weather)
    if (missing := ~np.isfinite(answers).all(axis=1)).any():
        raise InputError(
            f"{name} gave no number for {missing.sum():,} of the {len(test):,} forecasts, the first for "
            f"{_flight(trial, missing.idxmax())}. Every flight is scored, so each needs its minutes."
        )
    if (crossed := (answers.diff(axis=1) < 0).any(axis=1)).any():
        raise InputError(
            f"{name} needs p10 <= p50 <= p90, and has not for {_flight(trial, crossed.idxmax())}."
        )
    luck = (test["typical"] - test["taxi_minutes"]).abs() - (answers["p50"] - test["taxi_minutes"]).abs()
    drawn = np.random.default_rng(trial.seed).integers(len(test), size=AT_RANDOM)
    for moment in moments[[0, *np.argsort(luck.to_numpy())[-LUCKIEST:], *drawn]].unique():
        weather = None if trial.weather is None else trial.weather[trial.weather["time"] <= moment]
        try:
            again = ask(_as_it_stood(trial, moment), weather)
        except Exception as error:
            raise InputError(
                f"{name} fails when what came after {moment:%Y-%m-%d %H:%M} UTC is hidden, so it cannot be "
                f"audited: {error!r}. It must allow for flights that have yet to move."
            ) from error
        if (caught := moved(again) & (moments <= moment)).any():
            if moved(ask(trial.movements, trial.weather)).any():
                raise InputError(
                    f"{name} gives other forecasts each time it is called. Give it a fixed seed."
                )
            question = caught[::-1].idxmax()
            before, after = (", ".join(f"{v:.3f}" for v in table.loc[question]) for table in (answers, again))
            raise InputError(
                f"{name} uses the future. Its forecast for {_flight(trial, question)} moves from {before} to "
                f"{after} minutes when what came after {moment:%Y-%m-%d %H:%M} UTC is hidden. (A flight "
                "that had yet to take off is then given an invented time.)"
            )
    return answers


def _as_it_stood(trial: Trial, moment: pd.Timestamp) -> pd.DataFrame:
    """Return the movements with all that was stamped after `moment` taken out.

    The flights being forecast get an invented future instead of none, since an honest function may
    answer only for flights that have a taxi time. It is far from the true one.
    """
    table = trial.movements.copy()
    start, end = start_time(table), end_time(table)
    asked = table.index.isin(
        trial.test.index.get_level_values(1)[trial.test.index.get_level_values(0) <= moment]
    )
    begun, finished = start <= moment, end <= moment
    own = table.columns.difference([*COLUMNS, "target_time", *trial.extra])
    for name in table.columns.intersection([*ROUTE, *own]):
        table[name] = table[name].where(finished)
    due = table.get("scheduled_time", start.where(begun))
    for name in table.columns.intersection(ASSIGNED):
        table[name] = table[name].where(begun | (due <= moment + 30 * MINUTE))

    def far_from(times: pd.Series, since: pd.Series | pd.Timestamp, gap: pd.Series) -> pd.Series:
        return times.where(times <= moment, (since + gap.lt(15 * MINUTE) * 40 * MINUTE + MINUTE).where(asked))

    began = far_from(start, moment, start - moment)
    ended = far_from(end, began.where(began > moment, moment), end - start.where(start > moment, moment))
    departs = table["phase"] == "departure"
    table["block_time"], table["runway_time"] = began.where(departs, ended), ended.where(departs, began)
    table["taxi_minutes"] = (ended - began) / MINUTE
    return table[begun | due.notna()]


def _answers(name: str, given: Any, questions: pd.Index) -> pd.DataFrame:
    table = given.to_frame("p50") if isinstance(given, pd.Series) else given
    if not isinstance(table, pd.DataFrame) or "p50" not in table or not table.index.is_unique:
        raise InputError(
            f"{name} must return a pandas Series of minutes, or a table with p10, p50 and p90, indexed by "
            "the flights' row labels or by (moment, row label), each once."
        )
    table = table[["p10", "p50", "p90"] if {"p10", "p90"} <= set(table) else ["p50"]]
    table = table.reindex(questions if table.index.nlevels == 2 else questions.get_level_values(1))
    return table.apply(pd.to_numeric, errors="coerce").astype(float).set_axis(questions)


def _flight(trial: Trial, question: Any) -> str:
    moment, label = question
    number = trial.movements.loc[label].get("flight")
    flight = "the flight" if pd.isna(number) else f"flight {number}"
    return f"{flight} (row {label}) at {moment:%Y-%m-%d %H:%M} UTC"
