"""Forecasts at any moment, and the saved forecaster."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from taxilib import InputError, TaxiForecaster
from taxilib.errors import Unsupported
from taxilib.forecast import LookupTable, airport_state, forecast_at, questions, split_at
from taxilib.forecast.median import pick
from taxilib.movements import between, end_time, midnight, start_time, validate

DATE, EVENING = "2024-03-06", "2024-03-06 18:02"
ENDS = ["p10", "p50", "p90"]


@pytest.fixture(scope="module", params=["seconds", "minutes"])
def flights(hub, request):
    m = between(hub, None, "2024-03-09")
    if request.param == "seconds":
        return m
    return validate(m.assign(**{name: m[name].dt.floor("min") for name in ("block_time", "runway_time")}))


@pytest.fixture(scope="module")
def fitted(flights, hub_weather):
    return TaxiForecaster(n_trees=4).fit(flights, hub_weather, until=DATE)


once = pytest.mark.parametrize("flights", ["seconds"], indirect=True)


def as_it_stood(m, moment):
    times = {name: m[name].where(m[name] <= moment) for name in ("block_time", "runway_time")}
    m = m.assign(**times, taxi_minutes=m["taxi_minutes"].where(end_time(m) <= moment))
    return m[start_time(m).notna() | m["scheduled_time"].notna()]


def another_future(m, moment, rng):
    """Delay or cancel what had not happened by `moment`, and re-route what was not yet due."""
    start, end = start_time(m), end_time(m)
    delay, longer = (pd.to_timedelta(rng.integers(1, 90, len(m)), unit="min") for _ in range(2))
    cancelled = (start > moment) & (rng.random(len(m)) < 0.3)
    start = start.mask(start > moment, start + delay).mask(cancelled)
    end = end.mask(end > moment, end + delay + longer).mask(cancelled)
    departs = m["phase"] == "departure"
    m = m.assign(block_time=start.where(departs, end), runway_time=end.where(departs, start))
    far = ~(start <= moment) & (~departs | (m["scheduled_time"] > moment + pd.Timedelta(minutes=30)))
    m.loc[far, ["stand", "runway", "registration"]] = "other"
    return m.assign(taxi_minutes=(end - start).dt.total_seconds() / 60)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_stamped_after_a_moment_changes_its_forecasts(fitted, flights, hub_weather, seed):
    rng = np.random.default_rng(seed)
    later = flights[(flights["block_time"] > midnight(flights, DATE)) & (flights["phase"] == "departure")]
    moment = (
        later[["block_time", "runway_time", "scheduled_time"][seed]].dropna().iloc[rng.integers(100, 1200)]
    )
    whole = fitted.predict_at(flights, hub_weather, at=[moment, moment + pd.Timedelta(hours=1)])
    expected = whole.loc[[moment]]
    assert set(expected["status"]) == {"taxiing", "due"}
    issued, rewritten = hub_weather["time"] <= moment, hub_weather.copy()
    rewritten.loc[~issued, rewritten.select_dtypes("number").columns] = 3
    stood = fitted.predict_at(as_it_stood(flights, moment), hub_weather[issued], at=moment)
    pd.testing.assert_frame_equal(stood, expected, rtol=1e-9)
    other = fitted.predict_at(another_future(flights, moment, rng), rewritten, at=whole.index.unique(0))
    pd.testing.assert_frame_equal(other.loc[[moment]], expected, rtol=1e-9)
    assert not other.equals(whole)


@once
def test_nothing_after_the_training_days_changes_what_is_learned(fitted, flights, hub_weather):
    cut = midnight(flights, DATE)
    again = TaxiForecaster(n_trees=4).fit(as_it_stood(flights, cut), hub_weather[hub_weather["time"] <= cut])
    made, expected = (f.predict_at(flights, hub_weather, at=EVENING) for f in (again, fitted))
    pd.testing.assert_frame_equal(made, expected, rtol=1e-9)


@once
def test_pushback_is_one_case(fitted, flights, hub_weather):
    expected = fitted.predict(flights, hub_weather, start=DATE).iloc[[300, 1500]]
    moments = flights.loc[expected.index, "block_time"]
    made = fitted.predict_at(flights, hub_weather, at=moments).loc[
        list(zip(moments, moments.index, strict=True))
    ]
    np.testing.assert_allclose(made[ENDS], expected[ENDS], rtol=1e-9)


@once
def test_the_past_carried_gives_the_state_of_the_whole_history(fitted, flights, hub_weather):
    asked = questions(flights, "due", start=DATE).iloc[::50]
    asked = pd.concat([asked, questions(flights, "taxiing", start=DATE).iloc[::90]])
    expected, past = airport_state(flights, hub_weather, asked=asked), fitted._past
    state, _, rows = fitted._model.inputs(
        *past.join(between(flights, DATE), hub_weather), {"": asked}, past.memory()
    )
    np.testing.assert_array_equal(pick(state, rows[""], list(expected.columns)), expected)


@pytest.mark.parametrize("flights", ["minutes"], indirect=True)
@pytest.mark.parametrize(("moment", "share"), [("taxiing", 0.85), ("due", 1.0)])
def test_it_beats_the_yardstick_with_an_honest_interval(fitted, flights, hub_weather, moment, share):
    asked = questions(flights, moment, start=DATE)
    rows = flights.loc[asked.index.get_level_values("row")].set_axis(asked.index)
    table = LookupTable().fit(flights.loc[split_at(flights, DATE)[0]]).predict(rows, asked["spent"])
    made = (
        fitted.predict_for(flights, hub_weather, asked)
        .assign(table=table, taxi=rows["taxi_minutes"])
        .dropna()
    )
    assert (made["p50"] - made["taxi"]).abs().mean() < share * (made["table"] - made["taxi"]).abs().mean()
    assert 0.75 < made["taxi"].between(made["p10"], made["p90"]).mean() < 0.85


def test_a_long_wait_is_never_forecast_to_have_ended(fitted, flights, hub_weather):
    row = fitted.predict_at(flights, hub_weather, at=EVENING).index[0][1]
    stuck = flights.assign(runway_time=flights["runway_time"].mask(flights.index == row))
    moments = flights.loc[row, "block_time"] + pd.to_timedelta([0.2, 31, 95.7, 300], unit="min")
    made = fitted.predict_at(stuck, hub_weather, at=moments)
    assert (made["takeoff_time"] > made.index.get_level_values("moment")).all()
    assert ((made["p10"] <= made["p50"]) & (made["p50"] <= made["p90"])).all()
    assert (made.xs(row, level="row")["p10"] > [0.2, 31, 95.7, 300]).all()


@once
def test_a_due_flight_leaves_from_its_target_time_and_needs_no_runway_yet(fitted, flights, hub_weather):
    before = fitted.predict_at(flights, hub_weather, at=EVENING).query("status == 'due'")
    moment, row = before.index[-1]
    target = moment + pd.Timedelta(minutes=7)
    planned = flights.assign(target_time=pd.Series({row: target}))
    made = fitted.predict_at(planned, hub_weather, at=EVENING).loc[moment, row]
    assert (made["takeoff_time"] - target).total_seconds() / 60 == pytest.approx(made["p50"], abs=0.02)

    blank = flights.assign(runway=flights["runway"].where(start_time(flights) <= moment))
    expected = fitted.predict_at(blank, hub_weather, at=EVENING)
    assert not expected.loc[before.index].equals(before)
    hidden = TaxiForecaster()
    vars(hidden).update(vars(fitted), early_runway=False)
    pd.testing.assert_frame_equal(hidden.predict_at(flights, hub_weather, at=EVENING), expected)


@once
def test_arrivals_are_forecast_once_landed(flights):
    m = between(flights, None, DATE)
    rows = forecast_at(m, EVENING, None, "arrival", n_trees=0)
    moment = rows["moment"].iloc[0]
    landed = m[(m["phase"] == "arrival") & (m["runway_time"] <= moment) & (m["block_time"] > moment)]
    assert list(rows["flight"]) == list(landed["flight"]) != []
    assert (rows["in_block_time"] > moment).all()


@once
def test_a_saved_forecaster_gives_the_same_numbers_from_the_last_day_alone(
    fitted, flights, hub_weather, tmp_path
):
    fitted.save(path := tmp_path / "model")
    loaded = TaxiForecaster.load(path)
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(path).namelist()} == {
        "json",
        "npy",
        "parquet",
        "ubj",
    }
    for day in (DATE, "2024-03-09"):
        if day != DATE:
            with pytest.raises(InputError, match="History is missing"):
                loaded.predict_at(between(flights, day), hub_weather, at=f"{day} 18:02")
            loaded.update(between(flights, DATE), hub_weather, until=day).save(path)
            loaded = TaxiForecaster.load(path)
        reports = hub_weather[hub_weather["time"] >= midnight(flights, day)]
        made = loaded.predict_at(between(flights, day, day), reports, at=f"{day} 09:02")
        expected = fitted.predict_at(flights, hub_weather, at=[EVENING, f"{day} 09:02"]).loc[made.index]
        assert len(made) > 5
        pd.testing.assert_frame_equal(made, expected, rtol=1e-9)


@once
def test_corrected_history_reaches_a_later_forecast(fitted, flights, hub_weather):
    slower = flights["runway_time"] + pd.to_timedelta(
        9
        * flights.index.isin(
            between(flights, "2024-03-07", "2024-03-07").query("phase == 'departure'").index
        ),
        unit="min",
    )
    first, second = (
        fitted.predict_at(m, hub_weather, at="2024-03-09 18:00")
        for m in (flights, flights.assign(runway_time=slower))
    )
    assert (first["p50"] != second["p50"]).all()


@once
def test_a_damaged_or_newer_file_is_refused_by_name(fitted, tmp_path):
    fitted.save(path := tmp_path / "mine.taxi")
    whole = path.read_bytes()
    flipped = bytearray(whole)
    flipped[len(whole) // 2 : len(whole) // 2 + 200] = bytes(200)
    for content in (b"", b"flight,AOBT\n", whole[: len(whole) // 2], flipped):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"mine\.taxi is damaged"):
            TaxiForecaster.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("forecaster.json", json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"mine\.taxi has format 99 .* newer"):
        TaxiForecaster.load(path)
    with pytest.raises(InputError, match="absent cannot be read"):
        TaxiForecaster.load(tmp_path / "absent")


@once
def test_a_feed_that_has_stopped_is_not_an_empty_airport(fitted, flights, hub_weather):
    stopped = between(flights, None, DATE)
    assert fitted.predict_at(stopped, hub_weather, at="2024-03-07 04:15").empty  # the night's lull
    with pytest.raises(Unsupported, match=r"History is missing: .* to 2024-03-07 09:00"):
        fitted.predict_at(stopped, hub_weather, at="2024-03-07 09:00")


@once
@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"at": "2024-03-05 12:00"}, "has learned from flights up to 2024-03-05"),
        ({"at": "now"}, "History is missing"),
        ({"at": "06/03/2024"}, "not a moment"),
        ({"at": None}, "not a moment"),
        ({"at": EVENING, "ahead": -1}, "number of minutes"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(fitted, flights, hub_weather, question, message):
    with pytest.raises(InputError, match=message):
        fitted.predict_at(flights, hub_weather, **question)


@once
def test_with_no_schedule_only_taxiing_flights_are_forecast(flights):
    m = between(flights, None, DATE)
    bare = m.drop(columns="scheduled_time").dropna(subset="block_time")
    forecaster = TaxiForecaster(n_trees=0).fit(bare, until=DATE)
    assert set(forecaster.predict_at(bare, at=EVENING)["status"]) == {"taxiing"}
    assert forecaster.predict_at(bare, at="2024-03-06 03:30").empty
    with pytest.raises(Unsupported, match="not learned the moment 'due'"):
        forecaster.predict_at(m, at=EVENING)
