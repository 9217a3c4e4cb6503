"""The look-up table, additional time and the comparison's tables, on cases worked by hand."""

import numpy as np
import pandas as pd
import pytest

from taxilib.forecast import first_test_day, split_at
from taxilib.forecast.additional import additional_times, reference_groups
from taxilib.movements import validate
from taxilib.study import protocols, scoreboard


def departures(minutes, every="1min", first="2024-03-01 12:00", **columns):
    off = pd.Series(pd.date_range(first, periods=len(minutes), freq=every, tz="America/Chicago"))
    times = {"block_time": off, "runway_time": off + pd.to_timedelta(list(minutes), unit="min")}
    facts = {"airport": "DFW", "timezone": "America/Chicago", "phase": "departure"}
    return validate(pd.DataFrame({**times, **facts, **columns}))


def test_a_taxi_across_midnight_neither_trains_nor_tests():
    train, test = split_at(departures([5, 15, 5], "10min", "2024-03-01 23:40"), "2024-03-02")
    assert (list(train), list(test)) == ([0], [2])


def test_the_last_quarter_of_the_days_is_tested_by_default():
    assert first_test_day(departures([5] * 8, "1D")) == "2024-03-07"


def test_a_reference_needs_ten_flights_at_or_below_it():
    # The 10th percentile of 1 to 91 is 10, and of 1 to 90 it is 9.9. The taxi of 121 minutes is left out.
    m = departures([*range(1, 92), 121, *range(1, 91)], stand=["A"] * 92 + ["B"] * 90, runway="N")
    times = additional_times(m)
    assert list(times["additional"][:91]) == list(range(-9, 82))
    assert times["additional"][91:].isna().all()
    assert list(times.index[times["too_long"]]) == [91]


@pytest.mark.parametrize(
    ("recorded", "groups"),
    [(["stand", "runway", "airline"], ["stand", "runway"]), (["airline"], ["airline"]), ([], ["airport"])],
)
def test_airline_stands_in_for_stand(recorded, groups):
    assert reference_groups(departures([5], **dict.fromkeys(recorded, "x"))) == groups


def scored(table_error, our_error, days=10):
    day = pd.date_range("2024-03-01", periods=days).repeat(3)
    forecasts = {"Look-up table": 20.0 + table_error, "Forecaster": 20.0 - our_error}
    return pd.DataFrame({"day": day, "taxi_minutes": 20.0, **forecasts})


def test_airports_count_equally_in_the_mean_ratio():
    ratios = scoreboard.ratios({"BIG": scored(10, 9, days=30), "SMALL": scored(2, 1, days=20)})
    np.testing.assert_allclose(ratios, [[0.9] * 3, [0.5] * 3, [0.7] * 3])


def test_a_win_is_clear_only_if_its_interval_excludes_zero():
    lucky = scored(2, np.repeat([0, 3.9] * 5, 3))
    gains = scoreboard.gains({"A": scored(2, 1), "B": lucky, "C": scored(1, 2)}, ["Look-up table"])
    assert list(scoreboard.verdicts(gains).loc["Look-up table", "MAE"]) == [3, 2, 1, 1]


def test_results_are_worded_with_their_direction():
    assert [scoreboard.relative(x) for x in (0.788, 0.999, 1.04)] == ["21 % below", "level with", "4 % above"]
    flights = {"A": scored(2, 1), "B": scored(2, 3)}
    flights = {code: f.assign(**{"Paper 1": 22.0, "Paper 2": 25.0}) for code, f in flights.items()}
    said = scoreboard.wins_sentence(scoreboard.verdicts(scoreboard.gains(flights)))
    assert "paper 1's method at 1 of 2 airports, and than paper 2's at 2 of 2" in said


def test_hindsight_flatters_paper_1_when_taxi_times_are_pure_chance():
    m = departures(np.random.default_rng(0).integers(5, 40, 1500), "3min")
    steps = {"X": protocols.protocol_steps(m, None, "2024-03-04")}
    assert (protocols.hindsight_cost(steps).xs("Paper 1", level="Method")["Ratio"] > 1.5).all()
