"""Ask every method the same questions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from taxilib.benchmark.audit import audited
from taxilib.benchmark.comparison import LOOKUP, OURS, Comparison
from taxilib.benchmark.papers import papers
from taxilib.benchmark.trial import Trial
from taxilib.errors import InputError, Unsupported
from taxilib.evaluation.metrics import finite
from taxilib.features.state_questions import MOMENTS
from taxilib.features.weather import weather_at
from taxilib.forecast import TaxiForecaster, first_test_day
from taxilib.forecast.queues import Queues
from taxilib.movements import Day, resolution, taxied

QUEUES = {"Queue regression": Queues.regression, "Runway queue": Queues.runway}
PAPERS = ("Paper 1", "Paper 2", "Paper 2, mean", "Plain boosting")
FACTS = ["taxi_minutes", "day", "spent", "taxiing", "atmap"]


def evaluate(
    models: Mapping[str, Any],
    movements: pd.DataFrame | Mapping[str, pd.DataFrame],
    test_from: Day | Mapping[str, Day | None] | None = None,
    weather: pd.DataFrame | Mapping[str, pd.DataFrame | None] | None = None,
    moment: str = "pushback",
    *,
    methods: Sequence[str] | None = None,
    extra: Sequence[str] = (),
    seed: int = 0,
    each: Callable[..., dict[str, Any]] | None = None,
) -> Comparison:
    """Score models beside the built-in methods: all learn before a date, and forecast every later taxi-out.

    Args:
        models: Your models by name. A scikit-learn regressor is given the state of the airport as its inputs.
            A function `(movements, test_from)` returns minutes indexed like the flights, and is audited for
            using the future. A `TaxiForecaster` runs with its settings.
        movements: One movement table, or a dict of them by airport.
        test_from: The first local day to forecast, or a dict by airport. By default the last quarter is.
        weather: The airport's weather reports, or a dict by airport.
        moment: "pushback"; "taxiing", every flight under way each 5 minutes; or "due", 30 minutes before
            its schedule.
        methods: Which built-in methods to run beside the look-up table. By default all: "Queue regression",
            "Runway queue" and "Forecaster", and at pushback "Paper 1", "Paper 2", "Paper 2, mean" and
            "Plain boosting".
        extra: Columns of your own for the methods to use. You vouch that they are known by the moment.
        seed: Seeds the built-in methods, the audit and the intervals.
        each: A chapter's `each`, to keep each airport's forecasts for later calls.

    Raises:
        InputError: A function uses the future, a model leaves a flight out, or an argument is wrong.
    """
    if moment not in MOMENTS:
        raise InputError(f"`moment` is one of {', '.join(MOMENTS)}, not {moment!r}.")
    built_in = [LOOKUP, *QUEUES, *(PAPERS if moment == "pushback" else ()), OURS]
    methods = built_in if methods is None else [methods] if isinstance(methods, str) else methods
    if unknown := [name for name in methods if name not in built_in]:
        raise InputError(
            f"No built-in method at this moment is called {unknown[0]!r}. They are: {', '.join(built_in)}."
        )
    methods = [name for name in built_in if name == LOOKUP or name in methods]
    if not isinstance(models, Mapping) or not all(callable(m) or hasattr(m, "fit") for m in models.values()):
        raise InputError('Give the models as {"NAME": model}, each a scikit-learn regressor or a function.')
    for name, model in models.items():
        if not isinstance(name, str) or name in (*methods, *FACTS) or name.endswith((" p10", " p90")):
            raise InputError(f"A model cannot be called {name!r}, which is taken or is not text. Rename it.")
        if isinstance(model, type):
            raise InputError(f"{name} is a class. Give an instance, such as {model.__name__}().")

    extra = [extra] if isinstance(extra, str) else extra
    trials = _trials(movements, test_from, weather)
    own = {name: TaxiForecaster(extra=tuple(extra), random_state=seed) for name in methods if name == OURS}
    # Asked for in these lots, so that calls which want some of the same methods share the work.
    lots: list[tuple[Callable[..., Any], Any]] = [(_yardsticks, [m for m in methods if m in QUEUES])]
    lots += [(_papers, None)] if set(methods) & set(PAPERS) else []
    lots += [(_models, lot) for lot in (own, dict(models)) if lot]
    each = each or (
        lambda function, arguments, **more: {a: function(*b, **more) for a, b in arguments.items()}
    )
    arguments = {code: (*trial, moment, tuple(extra), seed) for code, trial in trials.items()}
    parts = [each(_run, arguments, answer=function, lot=lot) for function, lot in lots]
    forecasts = {code: pd.concat([part[code] for part in parts], axis=1) for code in trials}
    steps = {code: resolution(rows) for code, rows in forecasts.items()}
    return Comparison(forecasts, [*methods, *models], moment, steps, seed)


def _trials(movements: Any, test_from: Any, weather: Any) -> dict[str, tuple[pd.DataFrame, Any, str]]:
    """Return each airport's movements, weather and first test day."""
    tables = dict(movements) if isinstance(movements, Mapping) else {"": movements}
    if not tables or not all(
        isinstance(t, pd.DataFrame) and "taxi_minutes" in t and len(t) for t in tables.values()
    ):
        raise InputError("Give the movements as `read_movements` returns them, or a dict of such tables.")
    if len(tables) > 1 and isinstance(weather, pd.DataFrame):
        raise InputError('With several airports, say whose the weather is: {"CODE": reports}.')
    trials = {}
    for key, table in tables.items():
        code = key or str(table["airport"].iloc[0])
        if not table.index.is_unique or table["airport"].nunique() > 1:
            raise InputError(
                f"The table of {code} must hold one airport, with a different label for each row."
            )
        if isinstance(test_from, Mapping) and code not in test_from:
            raise InputError(f"`test_from` has no day for {code}.")
        reports, day = (v.get(code) if isinstance(v, Mapping) else v for v in (weather, test_from))
        if not isinstance(reports, pd.DataFrame | None):
            raise InputError("Give the weather as `read_weather` returns it, or a dict of such tables.")
        if taxied(table, "departure").empty:
            raise Unsupported(
                f"The benchmark scores taxi-out, and no departure of {code} has both its times."
            )
        trials[code] = (table, reports, first_test_day(table, day))
    return trials


def _run(*arguments: Any, answer: Callable[..., dict[str, Any]], lot: Any) -> pd.DataFrame:
    trial = Trial(*arguments)
    return pd.DataFrame({name: np.asarray(v) for name, v in answer(trial, lot).items()}, trial.test.index)


def _yardsticks(trial: Trial, names: Sequence[str]) -> dict[str, Any]:
    queues, test = Queues(trial.movements, trial.asked), ~trial.asked["train"].to_numpy()
    facts = trial.test.assign(taxiing=queues.taxiing[test], atmap=np.nan)[FACTS]
    if trial.weather is not None and "atmap" in trial.weather:
        reports = weather_at(
            facts.index.get_level_values(0).to_series(index=range(len(facts))), trial.weather
        )
        facts["atmap"] = reports["atmap"].to_numpy(float, na_value=np.nan)
    rivals = {name: QUEUES[name](queues)[test] for name in names}
    if trial.moment != "pushback" and resolution(trial.train) == 1:
        # The median of whole minutes is a whole minute. The forecaster uses that here, so its rivals do too.
        rivals = {name: minutes.round() for name, minutes in rivals.items()}
    return {**facts, LOOKUP: trial.test["typical"], **rivals}


def _papers(trial: Trial, _: None) -> dict[str, Any]:
    return papers(trial)


def _models(trial: Trial, models: Mapping[str, Any]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    test, learns = trial.test, trial.asked["train"].to_numpy()
    for name, model in models.items():
        if isinstance(model, TaxiForecaster):
            fitted = (
                clone(model)
                .set_params(moments=[trial.moment])
                .fit(trial.movements, trial.weather, trial.test_from)
            )
            said = fitted.predict_for(trial.movements, trial.weather, test)[["p10", "p50", "p90"]]
        elif hasattr(model, "fit"):
            left = trial.train["taxi_minutes"] - trial.train["spent"]
            fitted = clone(model, safe=False)
            fitted.fit(trial.state[learns], left)
            said = {
                "p50": test["spent"] + finite(fitted.predict(trial.state[~learns]), f"forecasts of {name}")
            }
        else:
            said = audited(name, model, trial)
        # No forecast is left in the past: that would be a handicap that nobody would accept in service.
        columns |= {name if p == "p50" else f"{name} {p}": np.maximum(said[p], test["spent"]) for p in said}
    return columns
