"""What the forecaster promises: no use of the future, an honest interval, reasons that add up."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from taxilib import InputError, TaxiForecaster
from taxilib.errors import Unsupported
from taxilib.forecast import backtest, forecast_from
from taxilib.forecast.calibration import margins
from taxilib.forecast.trial import covered
from taxilib.movements import REQUIRED, between, end_time, midnight, start_time, validate

DATE = "2024-03-05"
QUICK = {"n_trees": 12, "moments": ["pushback"]}


@pytest.fixture(scope="module")
def week(hub):
    return between(hub, None, "2024-03-07")


@pytest.fixture(scope="module")
def fitted(week, hub_weather):
    return TaxiForecaster(**QUICK).fit(week, hub_weather, until=DATE)


@pytest.fixture(scope="module")
def forecasts(fitted, week, hub_weather):
    return fitted.predict(week, hub_weather, start=DATE)


def mae(flights, column):
    return (flights[column] - flights["taxi_minutes"]).abs().mean()


def another_future(movements, weather, moment, rng):
    """Delay, cancel and re-route what had not happened by `moment`, and rewrite the later weather."""
    m = movements.copy()
    start, end = start_time(m), end_time(m)
    waiting, unfinished = start > moment, ~(end < moment)
    delay, longer = (pd.to_timedelta(rng.integers(0, 90, len(m)), unit="min") for _ in range(2))
    cancelled = waiting & (rng.random(len(m)) < 0.3)
    start = start.mask(waiting, start + delay).mask(cancelled)
    end = end.mask(unfinished, end + delay + longer).mask(
        cancelled | (unfinished & (rng.random(len(m)) < 0.1))
    )
    departs = m["phase"] == "departure"
    m["block_time"], m["runway_time"] = start.where(departs, end), end.where(departs, start)
    for name in ("stand", "runway", "registration"):
        m.loc[waiting, name] = "other"
    m.loc[unfinished, ["taxi_distance_m", "turns"]] = 1.0
    reports = weather.copy()
    later = reports["time"] > moment
    reports.loc[later, reports.select_dtypes("number").columns] = 3
    return validate(m), reports


@pytest.mark.parametrize(("phase", "seed"), [("departure", 0), ("arrival", 3)])
def test_nothing_after_a_moment_changes_a_forecast_made_by_then(week, hub_weather, phase, seed):
    rng = np.random.default_rng(seed)
    m = week.assign(number=np.arange(len(week)))
    if seed % 2:  # whole minutes, so that many events tie with the moment
        m = validate(m.assign(**{name: m[name].dt.floor("min") for name in ("block_time", "runway_time")}))
    starts = start_time(m)[m["phase"] == phase]
    moment = starts[starts > midnight(m, DATE)].iloc[rng.integers(50, 700)]

    def run(movements, weather):
        made = backtest(movements, weather, DATE, phase=phase, **QUICK)[["p10", "p50", "p90", "lookup"]]
        flights = movements.loc[made.index]
        made = made.set_axis(flights["number"]).assign(early=(start_time(flights) <= moment).to_numpy())
        return made.sort_index()

    before, after = run(m, hub_weather), run(*another_future(m, hub_weather, moment, rng))
    assert before["early"].sum() > 50
    pd.testing.assert_frame_equal(before[before["early"]], after[after["early"]], check_exact=True)
    later = after[~after["early"]]
    assert (later["p50"] != before.loc[later.index, "p50"]).mean() > 0.9


def test_a_live_log_gives_the_forecasts_of_the_finished_one(fitted, week, hub_weather, forecasts):
    now = week.loc[forecasts["taxiing"].idxmax(), "block_time"]
    live = week.assign(
        **{name: week[name].where(week[name] <= now) for name in ("block_time", "runway_time")}
    )
    made = fitted.predict(live, hub_weather[hub_weather["time"] <= now], start=DATE)
    assert live.loc[made.index, "runway_time"].isna().sum() > 5
    pd.testing.assert_frame_equal(made, forecasts.loc[made.index], check_exact=True)


def test_it_beats_the_table_with_an_interval_near_80_per_cent(hub, hub_weather):
    flights = backtest(hub, hub_weather, "2024-03-10", n_trees=50).dropna()
    assert mae(flights, "p50") < 0.8 * mae(flights, "lookup")
    assert 76 < covered(flights).mean() < 84
    assert (
        (flights["p10"] > 0) & (flights["p10"] <= flights["p50"]) & (flights["p50"] <= flights["p90"])
    ).all()


def test_march_at_dfw(dfw):
    flights = backtest(between(dfw, None, "2008-03-31"), None, "2008-03-01", n_trees=50).dropna()
    assert mae(flights, "p50") < 0.88 * mae(flights, "lookup")
    assert 77 < covered(flights).mean() < 83
    # The storms of that month must not stretch an interval far beyond any taxi there was.
    assert flights["p90"].max() < 1.5 * flights["taxi_minutes"].max()


def test_long_queues_get_their_own_percentiles_and_old_errors_expire():
    rng = np.random.default_rng(0)
    start = np.arange(20_000) * 240.0
    taxiing = rng.integers(0, 100, len(start))
    error = rng.uniform(-1, 1, len(start)) * np.where(taxiing >= 89, 3, 1) + np.where(
        start < 20 * 86400, 50, 0
    )
    past = pd.DataFrame({"now": start, "end": start + 1, "error": error, "size": 1.0, "strain": taxiing})
    past["size"] = np.abs(error[-10_000:]).mean()
    now = start[-1] + 86400
    asked = past.tail(2).assign(now=now, end=np.nan, error=np.nan, strain=[10, 99])
    found = margins(pd.concat([past, asked]), np.array([now, now]))
    np.testing.assert_allclose(found, [[-0.8, 0.8], [-2.4, 2.4]], rtol=0.08)


def test_contributions_sum_to_the_forecast_and_blame_the_queue(fitted, week, hub_weather, forecasts):
    busy, quiet = (forecasts["taxiing"].sort_values(ascending=order).index[:20] for order in (False, True))
    minutes = fitted.contributions(week, hub_weather, flights=[*busy, *quiet])
    np.testing.assert_allclose(minutes.sum(axis=1), forecasts.loc[minutes.index, "p50"], rtol=1e-4)
    queue = minutes["Queue"].sum(axis=1)
    assert queue[busy].mean() > 0 > queue[quiet].mean()


def test_similar_flights_had_finished_and_met_a_similar_queue(fitted, week, hub_weather, forecasts):
    flight = forecasts["taxiing"].idxmax()
    similar = fitted.similar(week, hub_weather, flight=flight, n=7)
    assert len(similar) == 7
    assert similar["distance"].is_monotonic_increasing
    assert (similar["runway_time"] < week.loc[flight, "block_time"]).all()
    assert similar["taxiing"].median() > forecasts["taxiing"].quantile(0.8)


def test_unseen_airlines_and_stands_get_ordinary_forecasts(fitted, week, hub_weather, forecasts):
    renamed, new = week.copy(), forecasts.index[::25]
    renamed.loc[new, ["airline", "stand", "flight", "other_airport"]] = "<new>"
    made = fitted.predict(renamed, hub_weather, start=DATE).loc[new, "p50"]
    assert (made / forecasts.loc[new, "p50"]).between(0.5, 2).all()


def test_a_log_of_departure_times_alone_still_beats_the_table(week):
    bare = validate(week.loc[week["phase"] == "departure", list(REQUIRED)].dropna())
    flights = backtest(bare, None, DATE, **QUICK)
    assert mae(flights, "p50") < mae(flights, "lookup")


@pytest.mark.parametrize("kind", ["boolean", "float64", "str"])
def test_a_column_of_ones_own_is_learned(week, kind):
    iced = pd.Series(np.random.default_rng(0).random(len(week)) < 0.2, week.index) & (
        week["phase"] == "departure"
    )
    slowed = week["runway_time"] + pd.to_timedelta(25 * iced, unit="min")
    m = validate(week.assign(runway_time=slowed, deiced=iced.astype(kind).mask(week.index % 50 == 0)))
    told, untold = (backtest(m, None, DATE, extra=extra, **QUICK) for extra in (["deiced"], []))
    assert mae(told, "p50") < 0.8 * mae(untold, "p50")


def test_a_clone_on_shuffled_rows_gives_the_same_forecasts(fitted, week, hub_weather, forecasts):
    again = validate(week.sample(frac=1, random_state=0))
    made = clone(fitted).fit(again, hub_weather, until=DATE).predict(again, hub_weather, start=DATE)
    pd.testing.assert_frame_equal(made, forecasts, check_exact=True)


def test_by_default_it_forecasts_what_it_has_not_learned_from(week):
    past = between(week, None, "2024-03-04")
    forecaster = TaxiForecaster(n_trees=0, moments=["pushback"]).fit(past)
    assert forecaster.predict(past).empty
    begun = week.index[(week["phase"] == "departure") & week["block_time"].notna()]
    assert list(forecaster.predict(week).index) == list(begun.difference(past.index))


@pytest.mark.parametrize(
    ("phase", "begins", "ends"),
    [("departure", "block_time", "takeoff_time"), ("arrival", "runway_time", "in_block_time")],
)
def test_the_rows_for_the_command_agree_with_their_summary(week, phase, begins, ends):
    rows, summary = forecast_from(week, DATE, None, phase, n_trees=0)
    assert rows[begins].dt.strftime("%F").min() == DATE
    np.testing.assert_allclose((rows[ends] - rows[begins]).dt.total_seconds() / 60, rows["p50"], atol=0.02)
    np.testing.assert_allclose(
        summary["MAE (min)"], [mae(rows, "p50"), mae(rows, "lookup_minutes")], atol=0.01
    )


@pytest.mark.parametrize(
    ("date", "settings", "message"),
    [
        ("2024-03-01", {}, "Too little history: 0 departures"),
        ("2025-01-01", {}, "no departure began to taxi on or after 2025-01-01"),
        ("soon", {}, "not a date"),
        ("2024-03-02", {}, "Too little history: .* on 1 day had"),
        (DATE, {"phase": "arrival"}, "Give it as `phase`"),
        (DATE, {"date": DATE}, "no setting 'date'"),
        (DATE, {"n_trees": True}, "whole number"),
        (DATE, {"random_state": 2**70}, "whole number"),
        (DATE, {"trees": 5}, "no setting 'trees'"),
        (DATE, {"n_trees": "many"}, "whole number"),
    ],
)
def test_a_request_that_cannot_be_met_names_its_cause(week, date, settings, message):
    with pytest.raises(InputError, match=message):
        forecast_from(week, date, **settings)


def test_asking_for_a_phase_that_the_log_lacks_says_so(week):
    with pytest.raises(InputError, match="hold no arrival"):
        forecast_from(week[week["phase"] == "departure"], DATE, None, "arrival")


def test_the_summary_counts_no_finished_flight_while_all_still_taxi(week):
    later = week["block_time"] >= midnight(week, DATE)
    live = validate(week.assign(runway_time=week["runway_time"].mask(later & (week["phase"] == "departure"))))
    rows, summary = forecast_from(live, DATE, n_trees=0)
    assert rows["p50"].notna().all()
    assert summary.to_dict("list") == {"Finished flights": [0, 0]}


def test_it_refuses_to_forecast_what_it_was_not_fitted_for(fitted, week, hub_weather):
    with pytest.raises(InputError, match="has learned from flights on or after"):
        fitted.predict(week, hub_weather, start="2024-03-03")
    with pytest.raises(InputError, match="with weather"):
        fitted.predict(week)
    with pytest.raises(InputError, match="learned TRIO, not SOLO"):
        fitted.predict(week.assign(airport="SOLO"), hub_weather)
    with pytest.raises(InputError, match="row labels"):
        fitted.similar(week, hub_weather, flight=-1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"phase": "cruise"}, "'departure' or 'arrival'"),
        ({"extra": ["deiced"]}, "no column 'deiced'"),
        ({"extra": "airline"}, "list of names"),
        ({"without": ["Luck"]}, "cannot name 'Luck'"),
        ({"moments": []}, "at least one"),
        ({"early_runway": "no"}, "true or false"),
    ],
)
def test_a_bad_setting_is_named(week, settings, message):
    with pytest.raises(InputError, match=message):
        TaxiForecaster(**settings).fit(week)


def test_equal_taxi_times_cannot_support_it(week):
    m = week[week["phase"] == "departure"]
    with pytest.raises(Unsupported, match="same time"):
        TaxiForecaster().fit(validate(m.assign(runway_time=m["block_time"] + pd.Timedelta(minutes=9))))


GIVEAWAYS = {
    "seconds": lambda m: m["taxi_minutes"] * 60,
    "rounded text": lambda m: m["taxi_minutes"].round().astype("str"),
    "words": lambda m: m["taxi_minutes"].round().astype("str") + " min",
    "duration": lambda m: m["runway_time"] - m["block_time"],
    "take-off": lambda m: m["runway_time"],
    "take-off as text": lambda m: m["runway_time"].dt.strftime("%F %T"),
    "take-off as a number": lambda m: (m["runway_time"] - m["block_time"].min()).dt.total_seconds(),
    "take-off delay": lambda m: (m["runway_time"] - m["scheduled_time"]).dt.total_seconds() / 60,
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_a_column_that_gives_the_taxi_time_away_is_refused(week, kind):
    with pytest.raises(InputError, match=r"^mine .*taxi time"):
        TaxiForecaster(extra=["mine"]).fit(week.assign(mine=GIVEAWAYS[kind]))


def test_the_taxi_time_itself_is_refused(week):
    with pytest.raises(InputError, match="taxi time itself"):
        TaxiForecaster(extra=["taxi_minutes"]).fit(week)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda m, w: (m.drop(columns="runway"), w), "learned from runway"),
        (
            lambda m, w: (m.assign(stand=m["stand"].where(m["block_time"] < midnight(m, DATE))), w),
            "from stand",
        ),
        (lambda m, w: (m[m["phase"] == "departure"], w), "opposite traffic"),
        (lambda m, w: (m, w[w["time"] < midnight(m, DATE)]), "weather report"),
        (lambda m, w: (m, w[w["time"] < midnight(m, "2024-03-07")]), "weather report"),
        (lambda m, w: (m, w.drop(columns=w.select_dtypes("number").columns[0])), "the weather's"),
        (
            lambda m, w: (between(m, "2024-03-07"), w),
            "History is missing: .* from 2024-03-0[45] .* to 2024-03-07",
        ),
    ],
)
def test_what_it_learned_and_now_lacks_is_named(fitted, week, hub_weather, spoil, message):
    with pytest.raises(InputError, match=message):
        fitted.predict(*spoil(week, hub_weather))


def test_the_days_learned_from_need_not_be_given_again(fitted, week, hub_weather, forecasts):
    made = fitted.predict(between(week, DATE), hub_weather, start=DATE)
    pd.testing.assert_frame_equal(made, forecasts, check_exact=True)
