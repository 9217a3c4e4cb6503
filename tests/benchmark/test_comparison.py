"""The benchmark's tables and its rivals, on cases worked by hand or by another library."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import QuantileRegressor

from taxilib import evaluate
from taxilib.benchmark import Comparison, TunedForest, count_correlations
from taxilib.forecast.queues import median_regression
from taxilib.movements import validate


def scored(table_error, our_error, days=10, first="2024-03-01"):
    day = pd.date_range(first, periods=days).repeat(3)
    forecasts = {"Look-up table": 20.0 + table_error, "Forecaster": 20.0 - our_error}
    return pd.DataFrame({"day": day, "taxi_minutes": 20.0, **forecasts})


def comparison(**airports):
    return Comparison(airports, ["Look-up table", "Forecaster"], "pushback", dict.fromkeys(airports, 1.0))


def departures(starts, minutes):
    off = pd.Timestamp("2024-03-01", tz="UTC") + pd.to_timedelta(starts, unit="min")
    times = {"block_time": off, "runway_time": off + pd.to_timedelta(minutes, unit="min")}
    return validate(pd.DataFrame({**times, "airport": "X", "timezone": "UTC", "phase": "departure"}))


def test_airports_count_equally_in_the_mean_ratio():
    result = comparison(BIG=scored(10, 9, days=30), SMALL=scored(2, 1, days=3, first="2014-05-01"))
    np.testing.assert_allclose(result.ratios(), [[0.9] * 3, [0.5] * 3, [0.7] * 3])
    np.testing.assert_allclose(result.at("SMALL").ranking(), [[0.5] * 3])


def test_one_day_gives_no_interval():
    ratios = comparison(A=scored(2, 1, days=1)).ratios()
    assert list(ratios["Ratio"]) == [0.5, 0.5]
    assert ratios[["Low", "High"]].isna().all(axis=None)


def test_airports_of_one_season_are_resampled_on_the_same_days():
    errors = np.repeat([0, 4] * 5, 3)
    gaps = comparison(A=scored(2, errors), B=scored(2, 4 - errors)).differences()
    assert gaps.loc["A", "Low"] < 0 < gaps.loc["A", "High"]
    np.testing.assert_allclose(gaps.loc["Mean"], 0, atol=1e-12)


def test_scores_worked_by_hand():
    rows = scored(4, np.tile([0, 2, 6], 10))
    rows["Forecaster p10"], rows["Forecaster p90"] = rows["Forecaster"] - 1, rows["Forecaster"] + 3
    result = comparison(A=rows)
    pinball = (0.1 * (1 + 3 + 7) + 0.5 * (0 + 2 + 6) + 0.1 * (3 + 1) + 0.9 * 3) / 9
    expected = [8 / 3, (40 / 3) ** 0.5, 100 / 3, 200 / 3, 200 / 3, 200 / 3, 4, pinball]
    assert list(result.scores.loc["Forecaster"]) == pytest.approx(expected)
    assert list(result.where(lambda r: r["Forecaster"] > 15).coverage().loc["A"]) == [100] * 3


def test_median_regression_equals_the_linear_programme():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(1500), rng.normal(size=(1500, 2))])
    y = X @ [2, 3, -1] + rng.exponential(3, 1500)
    exact = QuantileRegressor(alpha=0, fit_intercept=False).fit(X, y).predict(X)
    ours = median_regression(X, y, np.arange(1500))
    assert np.abs(ours - y).mean() == pytest.approx(np.abs(exact - y).mean(), rel=1e-3)


def test_the_runway_queue_recovers_an_airport_that_works_its_way():
    starts = np.sort(np.random.default_rng(0).uniform(0, 4 * 1440, 2400))
    takeoffs = [starts[0] + 10]
    for start in starts[1:]:
        takeoffs.append(max(start + 10, takeoffs[-1] + 2))
    flights = departures(starts, takeoffs - starts)
    mae = evaluate({}, flights, "2024-03-04", methods=["Runway queue", "Queue regression"]).scores["MAE"]
    assert mae["Runway queue"] < 0.6 < mae["Queue regression"] < mae["Look-up table"] / 2


def test_the_forest_aims_at_the_mean_or_the_median():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame({"noise": rng.random(2000)}), pd.Series(10 * rng.exponential(size=2000))
    forest = TunedForest().fit(X, y)
    assert forest.predict(X).mean() == pytest.approx(10, rel=0.06)
    assert forest.median(X).mean() == pytest.approx(10 * np.log(2), rel=0.08)


def test_a_count_is_a_clock_when_taxi_times_are_pure_chance():
    flights = departures(np.arange(4000) * 4, np.random.default_rng(0).integers(5, 40, 4000))
    r = count_correlations(flights).loc["AQLI1"]
    assert r["Hindsight"] == pytest.approx(r["Placebo"], abs=0.03)
    assert abs(r["Planned"]) < 0.1 < 0.7 < r["Placebo"]
