"""The benchmark as a researcher uses it: honest models are scored, and those that cheat are refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import taxilib
from taxilib import InputError, evaluate
from taxilib.benchmark import Trial, trial
from taxilib.benchmark.audit import _as_it_stood
from taxilib.errors import Unsupported
from taxilib.forecast import LookupTable, split_at
from taxilib.movements import between, local_day, midnight, taxied

DAY, MOMENTS = "2024-03-06", ["pushback", "taxiing", "due"]


@pytest.fixture(scope="module")
def week(hub):
    return between(hub, None, DAY).iloc[::3]


def table(movements, test_from):
    return LookupTable().fit(movements.loc[split_at(movements, test_from)[0]]).predict(movements)


def only_flights_that_taxied(movements, test_from):
    count = taxilib.congestion_indices(movements, "planned")["SIFI1"]
    return table(movements, test_from)[count.index] + 0.3 * count


def latest_taxi(movements, test_from):
    done = taxied(movements, "departure").sort_values("runway_time", kind="stable")
    latest = done["runway_time"].searchsorted(done["block_time"]) - 1
    return pd.Series(done["taxi_minutes"].to_numpy()[latest], done.index)


def latest_wind(movements, test_from, weather):
    begun = movements["block_time"].dropna()
    wind = weather["wind_speed_kt"].fillna(0).to_numpy()[weather["time"].searchsorted(begun, "right") - 1]
    return pd.Series(15 + wind / 10, begun.index)


def own_takeoff(movements, test_from):
    return table(movements, test_from) + 0.01 * movements["taxi_minutes"].fillna(15)


def only_on_long_taxis(movements, test_from):
    longest = 40
    return table(movements, test_from).mask(movements["taxi_minutes"] > longest, longest)


def later_flight(movements, test_from):
    departures = movements[movements["phase"] == "departure"]
    return departures["taxi_minutes"].shift(-3).fillna(15)


def cancellations(movements, test_from):
    cancelled = movements["block_time"].isna() & movements["runway_time"].isna()
    return table(movements, test_from) + 0.01 * cancelled.groupby(local_day(movements)).transform("sum")


def learns_from_the_test(movements, test_from):
    return pd.Series(movements["taxi_minutes"].mean(), movements.index)


def coming_wind(movements, test_from, weather):
    return latest_wind(movements, test_from, weather.assign(time=weather["time"] - pd.Timedelta(hours=3)))


@pytest.mark.parametrize(
    "leak", [own_takeoff, only_on_long_taxis, later_flight, cancellations, learns_from_the_test, coming_wind]
)
def test_a_leak_is_refused_and_the_flight_named(leak, week, hub_weather):
    with pytest.raises(InputError, match=r"Mine uses the future. Its forecast for flight \w+ \(row \d+\)"):
        evaluate({"Mine": leak}, week, DAY, hub_weather, methods=[])


def test_a_column_of_your_own_is_hidden_unless_you_vouch_for_it(week):
    movements = week.assign(hint=week["taxi_minutes"] // 10)
    mine = {"Mine": lambda m, _: 10 * m["hint"].fillna(1)}
    with pytest.raises(InputError, match="uses the future"):
        evaluate(mine, movements, DAY, methods=[])
    assert evaluate(mine, movements, DAY, methods=[], extra=["hint"]).scores.loc["Mine", "MAE"] < 10


def test_what_is_honest_at_pushback_is_a_leak_before_it(week):
    honest = {"Count": only_flights_that_taxied, "Latest": latest_taxi}
    for name, function in honest.items():
        with pytest.raises(InputError, match="uses the future"):
            evaluate({name: function}, week, DAY, moment="due", methods=[])


def test_honest_functions_pass_and_are_in_the_figure(week, hub_weather):
    honest = {"Table": table, "Count": only_flights_that_taxied, "Latest": latest_taxi, "Wind": latest_wind}
    result = evaluate(honest, week, DAY, hub_weather, methods=[])
    assert result.scores.loc["Table"].equals(result.scores.loc["Look-up table"])
    assert {label.get_text() for label in result.figure().axes[0].get_yticklabels()} == set(honest)
    test = week.loc[split_at(week, DAY)[1]]
    assert result.scores.loc["Latest", "MAE"] == pytest.approx(
        (latest_taxi(week, DAY) - test["taxi_minutes"]).abs().mean()
    )


def test_a_function_can_answer_each_moment_with_an_interval(week):
    def five_more(movements, test_from):
        spent = Trial(movements, None, test_from, "taxiing").test["spent"]
        return pd.DataFrame({"p10": spent + 1, "p50": spent + 5, "p90": spent + 9})

    result = evaluate({"Mine": five_more}, week, DAY, moment="taxiing", methods=[])
    left = result.forecasts["TRIO"].eval("taxi_minutes - spent")
    expected = [(left - 5).abs().mean(), 100 * left.between(1, 9).mean(), 8]
    assert list(result.scores.loc["Mine", ["MAE", "Covered (%)", "Width"]]) == pytest.approx(
        expected, abs=0.05
    )


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda m, day: table(m, day).where(m.index % 10 > 0), "gave no number for"),
        (lambda m, day: table(m, day).where(m.index % 10 > 0, np.inf), "gave no number for"),
        (lambda m, day: table(m, day).to_numpy(), "must return a pandas Series"),
        (lambda m, day: table(m, day) + np.random.default_rng().random(), "fixed seed"),
        (lambda m, day: pd.DataFrame({"p10": 9, "p50": 8, "p90": 20}, m.index), "p10 <= p50"),
        (Ridge, "is a class"),
        ("Ridge", "regressor or a function"),
    ],
)
def test_a_faulty_model_is_named(model, message, week):
    with pytest.raises(InputError, match=message):
        evaluate({"Mine": model}, week, DAY, methods=[])


def test_wrong_arguments_are_named(week):
    for arguments, message in [
        ({"moment": "landing"}, "pushback, taxiing, due"),
        ({"moment": "due", "methods": ["Paper 1"]}, "No built-in method"),
        ({"test_from": "2030-01-01"}, "on or after 2030-01-01"),
        ({"test_from": {"JFK": DAY}}, "no day for TRIO"),
        ({"models": {"Forecaster": table}}, "Rename it"),
        ({"weather": "weather.csv"}, "read_weather"),
        ({"movements": week[week["phase"] == "arrival"], "test_from": None}, "no departure"),
        ({"movements": pd.concat([week, week])}, "different label"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(**{"models": {}, "movements": week, "test_from": DAY} | arguments)
    with pytest.raises(Unsupported, match="no scheduled times"):
        evaluate({}, week.drop(columns="scheduled_time"), DAY, moment="due")


@pytest.mark.parametrize("moment", MOMENTS)
def test_no_built_in_method_or_regressor_uses_the_future(moment, week, hub_weather):
    whole = Trial(week, hub_weather, DAY, moment)
    cut = midnight(week, DAY) + pd.Timedelta(hours=18)
    mine = {"Ridge": make_pipeline(StandardScaler(), Ridge())}
    methods = ["Queue regression", "Runway queue"]
    methods += ["Paper 1", "Paper 2", "Plain boosting"] if moment == "pushback" else []
    full, then = (
        evaluate(mine, movements, DAY, weather, moment, methods=methods)
        for movements, weather in [
            (week, hub_weather),
            (_as_it_stood(whole, cut), hub_weather[hub_weather["time"] <= cut]),
        ]
    )
    before = full.forecasts["TRIO"].loc[:cut, full.methods]
    assert len(before) > 50
    np.testing.assert_allclose(then.forecasts["TRIO"].loc[before.index, full.methods], before, atol=1e-3)
    assert (before.min(axis=1) >= full.forecasts["TRIO"].loc[:cut, "spent"]).all()


def test_a_forecaster_runs_with_its_own_settings(week):
    line = taxilib.TaxiForecaster(n_trees=0, moments=["pushback"])
    rows = evaluate({"Line": line}, week, DAY, methods=[]).forecasts["TRIO"].droplevel(0)
    direct = line.fit(week, until=DAY).predict(week, start=DAY).loc[rows.index, ["p10", "p50", "p90"]]
    np.testing.assert_allclose(rows[["Line p10", "Line", "Line p90"]], direct, rtol=1e-6)


def test_a_regressor_learns_the_time_left_from_earlier_flights_only(week):
    result = evaluate({"Mean": DummyRegressor()}, week, DAY, moment="taxiing", methods=[])
    rows, past = result.forecasts["TRIO"], week.loc[split_at(week, DAY)[0]]
    left = [
        (flight.runway_time - moment).total_seconds() / 60
        for flight in past.itertuples()
        for moment in pd.date_range(flight.block_time.ceil("5min"), flight.runway_time, freq="5min")
        if moment < flight.runway_time
    ]
    np.testing.assert_allclose(rows["Mean"] - rows["spent"], np.mean(left), atol=1e-3)


def test_the_due_yardstick_does_not_know_the_hour_of_pushback(week):
    movements = week.drop(columns=["stand", "apron"], errors="ignore")
    rows = evaluate({}, movements, DAY, moment="due", methods=[]).forecasts["TRIO"]
    flights = movements.assign(
        hour=movements["scheduled_time"].dt.tz_convert(week["timezone"].iloc[0]).dt.hour
    )
    medians = flights.loc[split_at(week, DAY)[0]].groupby(["airline", "hour"])["taxi_minutes"].median()
    asked = flights.loc[rows.index.get_level_values(1)]
    expected = asked[["airline", "hour"]].join(medians, on=["airline", "hour"])["taxi_minutes"].to_numpy()
    seen = ~np.isnan(expected)
    assert seen.mean() > 0.9
    np.testing.assert_allclose(rows["Look-up table"][seen], expected[seen])


def test_a_long_history_is_cut_for_every_method_alike(week, monkeypatch):
    monkeypatch.setattr(trial, "MOST_FLIGHTS", len(split_at(week, DAY)[0]) // 2)
    first_days = []

    def spy(movements, test_from):
        first_days.append(local_day(movements).min())
        return table(movements, test_from)

    result = evaluate({"Mine": spy}, week, DAY, methods=[])
    assert first_days[0] == pd.Timestamp("2024-03-03")
    assert result.ratios("Mine").loc["TRIO", "Ratio"] == 1
    assert len(result.forecasts["TRIO"]) == len(split_at(week, DAY)[1])
