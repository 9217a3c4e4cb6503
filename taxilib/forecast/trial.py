"""Learn before a date and forecast from it on: the back-test, and the work of the commands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from taxilib.errors import InputError, Unsupported
from taxilib.evaluation.metrics import score
from taxilib.features.state_questions import instants, questions_at, stamps
from taxilib.forecast.forecaster import TaxiForecaster
from taxilib.forecast.lookup import LookupTable
from taxilib.movements import Day, end_time, local_day, local_time, midnight, start_time, taxied

SETTINGS = ("n_trees", "random_state", "early_runway")
# For each phase: the column of the taxi's start, and the name of its forecast end.
TIME_COLUMNS = {"departure": ("block_time", "takeoff_time"), "arrival": ("runway_time", "in_block_time")}


def first_test_day(movements: pd.DataFrame, date: Day | None = None) -> str:
    """Return `date` as YYYY-MM-DD, or by default the day that begins the last quarter of the days flown."""
    if date is None:
        days = local_day(taxied(movements, "departure")).drop_duplicates().sort_values()
        date = days.iloc[len(days) * 3 // 4]
    return f"{midnight(movements, date).tz_convert(local_time(movements.head(1)).dt.tz):%Y-%m-%d}"


def split_at(movements: pd.DataFrame, date: Day, phase: str = "departure") -> tuple[pd.Index, pd.Index]:
    """Return the labels of the flights that ended before `date`, and of those that taxied from it on."""
    flights, cut = taxied(movements, phase), midnight(movements, date)
    return flights.index[end_time(flights) < cut], flights.index[start_time(flights) >= cut]


def backtest(
    movements: pd.DataFrame, weather: pd.DataFrame | None, date: Day, **forecaster_params: Any
) -> pd.DataFrame:
    """Return `TaxiForecaster.predict` for each flight from `date` on, having learned from earlier ones.

    Added columns: `lookup` (the look-up table's minutes), `taxi_minutes` (NaN if unfinished) and `day`.

    Raises:
        InputError: There is too little history before `date`, or no flight from it on.
    """
    forecaster = TaxiForecaster(moments=["pushback"]).set_params(**forecaster_params)
    phase = forecaster.phase
    starts = start_time(movements)[movements["phase"] == phase].dropna()
    if starts.empty and phase in TIME_COLUMNS:
        raise Unsupported(
            f"Nothing to forecast: the flights hold no {phase} that began to taxi. "
            f"Add a file of {phase}s, or choose the other `phase`."
        )
    if len(starts) and starts.max() < midnight(movements, date):
        days = local_day(movements.loc[starts.index])
        raise InputError(
            f"Nothing to forecast: no {phase} began to taxi on or after {date}. "
            f"They run from {days.min():%Y-%m-%d} to {days.max():%Y-%m-%d}; choose a date between."
        )
    forecasts = forecaster.fit(movements, weather, until=date).predict(movements, weather, start=date)
    flights = movements.loc[forecasts.index]
    table = LookupTable().fit(movements.loc[split_at(movements, date, phase)[0]])
    return forecasts.assign(
        lookup=table.predict(flights), taxi_minutes=flights["taxi_minutes"], day=local_day(flights)
    )


def covered(forecasts: pd.DataFrame) -> pd.Series:
    """Return 100 for each flight whose taxi time lay in its interval, unrounded, and 0 for the others."""
    return 100.0 * forecasts["taxi_minutes"].between(forecasts["p10"], forecasts["p90"])


def forecast_from(
    movements: pd.DataFrame,
    date: Day,
    weather: pd.DataFrame | None = None,
    phase: str = "departure",
    extra: Sequence[str] = (),
    /,
    **settings: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a forecast for each flight from the local day `date` on, and a summary of the errors.

    The rows hold `flight`, `block_time`, `p10`, `p50`, `p90` (minutes), `takeoff_time` (off-block plus
    `p50`), `lookup_minutes` and the actual `taxi_minutes`, with times in the airport's zone. An arrival
    has its landing as `runway_time`, its actual in-block as `block_time`, and the forecast one as
    `in_block_time`. The summary has a row each for the forecaster and the look-up table, on the flights
    that have finished; if none has, it holds only their count, 0.

    Raises:
        InputError: A setting is unknown, there is too little history, or no flight from `date` on.
    """
    forecasts = backtest(movements, weather, date, phase=phase, extra=tuple(extra), **_checked(settings))
    flights = movements.loc[forecasts.index]
    begins, ends = TIME_COLUMNS[phase]
    rows = flights.reindex(columns=["flight"])
    for name in dict.fromkeys([begins, "block_time"]):
        rows[name] = local_time(flights, flights[name])
    rows[["p10", "p50", "p90"]] = forecasts[["p10", "p50", "p90"]].round(2)
    rows[ends] = rows[begins] + pd.to_timedelta((forecasts["p50"] * 60).round(), unit="s")
    rows["lookup_minutes"] = forecasts["lookup"].round(2)
    rows["taxi_minutes"] = forecasts["taxi_minutes"].round(2)
    return rows, _summary(forecasts.dropna(subset="taxi_minutes"))


def train(
    movements: pd.DataFrame,
    until: Day | None = None,
    weather: pd.DataFrame | None = None,
    phase: str = "departure",
    extra: Sequence[str] = (),
    /,
    **settings: Any,
) -> TaxiForecaster:
    """Return a forecaster of every kind of moment, fitted to the flights before the local day `until`."""
    return TaxiForecaster(phase, tuple(extra), **_checked(settings)).fit(movements, weather, until)


def forecast_at(
    movements: pd.DataFrame,
    at: Any,
    weather: pd.DataFrame | None = None,
    phase: str = "departure",
    extra: Sequence[str] = (),
    model: TaxiForecaster | None = None,
    ahead: float = 30,
    /,
    **settings: Any,
) -> pd.DataFrame:
    """Return the rows of `TaxiForecaster.predict_at`, led by `moment` and `flight`, in the airport's zone.

    With no `model`, one is first fitted to the days before that of the first moment.
    """
    moments = pd.Series(stamps(instants(movements, at)))
    questions_at(movements.head(0), [], ahead, phase)  # a bad setting should not wait for a fit
    if model is None:
        model = train(
            movements, local_time(movements, moments).min().date(), weather, phase, extra, **settings
        )
    elif settings:
        raise InputError(f"A saved model's {min(settings)} was set when it was trained. Train it again.")
    rows = model.predict_at(movements, weather, at=moments, ahead=ahead).reset_index()
    rows.insert(1, "flight", movements.reindex(rows.pop("row"), columns=["flight"])["flight"].array)
    for name in ("moment", TIME_COLUMNS[model.phase][1]):
        rows[name] = local_time(movements, rows[name])
    # Rounded up, so that no end falls before the moment.
    return rows.assign(**np.ceil(100 * rows[["p10", "p50", "p90"]]) / 100)


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    for name in sorted(settings.keys() - set(SETTINGS)):
        way = f"Give it as `{name}`." if name in ("phase", "extra") else f"It has {', '.join(SETTINGS)}."
        raise InputError(f"The forecaster has no setting {name!r} among its parameters. {way}")
    return settings


def _summary(finished: pd.DataFrame) -> pd.DataFrame:
    methods = {"Forecaster": "p50", "Look-up table": "lookup"}
    summary = pd.DataFrame({"Finished flights": len(finished)}, pd.Index(methods, name="Method"))
    if finished.empty:
        return summary
    for method, column in methods.items():
        errors = score(finished["taxi_minutes"], finished[column], metrics=("MAE", "RMSE"))
        summary.loc[method, ["MAE (min)", "RMSE (min)"]] = errors.to_numpy()
    summary.loc["Forecaster", "Within p10 to p90 (%)"] = covered(finished).mean()
    return summary
