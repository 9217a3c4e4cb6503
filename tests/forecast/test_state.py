"""The state and its questions against brute force and hand-worked cases."""

import numpy as np
import pandas as pd
import pytest

from taxilib.features.state import STATE_FAMILIES, airport_state
from taxilib.features.state_history import History, Memory, key_codes
from taxilib.features.state_pairs import overlaps
from taxilib.features.state_questions import questions, questions_at
from taxilib.movements import validate

NOON = pd.Timestamp("2024-03-01 12:00", tz="UTC")


def log(off_block, take_off, **columns):
    """Return departures from DFW, with times given in minutes after noon."""

    def times(minutes):
        return NOON + pd.to_timedelta(pd.Series(minutes, dtype=float), unit="min")

    columns |= {name: times(columns[name]) for name in columns if name.endswith("_time")}
    facts = {"airport": "DFW", "timezone": "America/Chicago", "phase": "departure"}
    return validate(
        pd.DataFrame({"block_time": times(off_block), "runway_time": times(take_off), **facts, **columns})
    )


@pytest.mark.parametrize("seed", range(5))
def test_history_equals_brute_force_with_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    events, moments = 1.2e9 + 60.0 * rng.integers(0, 40, 80), 1.2e9 + 60.0 * rng.integers(0, 45, 50)
    events[:5] = np.nan
    event_keys, moment_keys, values = rng.integers(-1, 3, 80), rng.integers(-1, 4, 50), rng.normal(size=80)
    ages = (moments[:, None] - events) / 60
    counted = (ages > 0) & (moment_keys[:, None] == event_keys) & (event_keys >= 0)
    weights = np.where(counted, 0.5 ** (ages / 7), 0)

    history = History(events, moments, event_keys, moment_keys)
    np.testing.assert_allclose(history.level(values, 7, 2), weights @ values / (weights.sum(axis=1) + 2))
    youngest = pd.DataFrame(ages).where(counted).min(axis=1)
    np.testing.assert_allclose(history.age, youngest)
    np.testing.assert_allclose(history.latest(events), moments - 60 * youngest)


def test_a_steady_flow_gives_its_rate_an_hour():
    every_two_minutes = 120.0 * np.arange(1000)
    assert History(every_two_minutes, every_two_minutes[-1:] + 60).rate(60) == pytest.approx(30, abs=0.01)


def test_keys_agree_only_when_every_part_is_known_and_equal():
    codes = key_codes(pd.Series(["a", "a", "b", "a", None]), np.array([1, 1, 1, np.nan, 1]))
    assert codes[0] == codes[1] != codes[2]
    assert list(codes[3:]) == [-1, -1]


@pytest.mark.parametrize("seed", range(3))
def test_overlaps_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    moments, start = 60.0 * rng.integers(0, 400, 60), 60.0 * rng.integers(0, 400, 70)
    end = np.where(rng.random(70) < 0.1, np.nan, start + 60 * rng.integers(1, 300, 70))
    expected = {
        (i, j)
        for i, now in enumerate(moments)
        for j in range(70)
        if start[j] <= now <= start[j] + 4 * 3600 and not end[j] < now
    }
    assert sorted(zip(*overlaps(moments, start, end), strict=True)) == sorted(expected)


def test_a_take_off_in_the_minute_of_a_pushback_is_not_yet_known():
    state = airport_state(log([0, 10, 10, 11], [10, 30, None, 25]))
    assert list(state["Queue", "taxiing now"]) == [0, 2, 2, 2]
    assert list(state["Traffic flow", "finishing an hour, 15 min"] > 0) == [False, False, False, True]


def test_a_flight_that_will_be_cancelled_counts_as_demand():
    flown, cancelled = (
        airport_state(log([0, second], [15, second and 20], scheduled_time=[0, 5]))["Schedule"].iloc[0]
        for second in (5, None)
    )
    pd.testing.assert_series_equal(flown, cancelled)
    assert cancelled["like flights, 0 to 10 min"] == cancelled["like flights, awaited"] == 1


def test_flights_bound_the_same_way_are_told_from_the_rest():
    # From Dallas, Boston and New York lie to the north-east, and Los Angeles to the west.
    state = airport_state(log([0, 1, 2, 3], [20] * 4, other_airport=["BOS", "KLAX", "?", "LGA"]))
    assert state["Queue", "taxiing now, same heading"].iloc[3] == 1
    assert state["This flight", "bound east"].iloc[1] < -0.95
    assert state["This flight", "distance to fly"].iloc[1] == pytest.approx(1987, abs=10)


def test_a_full_log_fills_every_family(hub, hub_weather):
    state = airport_state(hub.head(500), hub_weather)
    assert tuple(state.columns.unique("Family")) == STATE_FAMILIES


@pytest.mark.parametrize("seed", range(3))
def test_remembered_sums_stand_in_for_the_earlier_events_exactly(seed):
    rng = np.random.default_rng(seed)
    events, values, keys = 60.0 * rng.integers(1, 90, 200), rng.normal(size=200), rng.integers(-1, 9, 200)
    moments, asking = 60.0 * rng.integers(45, 99, 40), rng.integers(-1, 10, 40)

    def read(some, memory):
        history = History(events[some], moments, keys[some], asking, memory)
        return history.level(values[some], 30), history.rate(9), history.latest(values[some]), history.age

    whole = read(slice(None), first := Memory(until=2700))
    np.testing.assert_array_equal(read(events >= 2400, Memory(first.kept, since=2700)), whole)


def test_who_is_taxiing_and_who_is_due_by_hand():
    flights = log(
        [-31, -10, 0, 50, None, 20, 45, None, 5],
        [9, 0, None, 70, None, 40, 60, None, 25],
        scheduled_time=[-30, -10, 0, -20, -100, 30, 31, -300, 60],
        target_time=[None, None, None, None, None, 12, None, None, 8],
        flight=["long", "gone", "pushing", "late", "cancelled", "target", "later", "stale", "early"],
    )
    asked = questions_at(flights, "2024-03-01 06:00")  # noon in UTC
    assert set(asked.index.get_level_values("moment")) == {NOON}
    asked = asked.set_axis(flights["flight"][asked.index.get_level_values("row")])
    minutes = (asked["begins"] - NOON).dt.total_seconds() / 60
    assert minutes.to_dict() == {
        "long": -31,
        "pushing": 0,
        "late": 0,
        "cancelled": 0,
        "early": 8,
        "target": 12,
    }
    assert asked.loc[asked["status"] == "taxiing", "spent"].to_dict() == {"long": 31, "pushing": 0}


def test_the_benchmarks_moments_by_hand():
    flights = log([2, -40], [15, -34], scheduled_time=[0, 0])

    def minutes(moment):
        return list((questions(flights, moment).index.get_level_values(0) - NOON).total_seconds() / 60)

    assert minutes("pushback") == [-40, 2]
    assert minutes("taxiing") == [-40, -35, 5, 10]
    assert minutes("due") == [-30]


def test_a_taxiing_flight_knows_who_is_ahead_and_who_overtook_it():
    flights = log([0, 2, 4, 6, 8], [30, 9, 31, 12, 32])
    state = airport_state(flights, asked=questions_at(flights, NOON + pd.Timedelta(minutes=15)))
    third = state.xs(2, level="row").iloc[0]
    assert third["Queue", "taxiing now"] == 2
    assert third["Progress", "minutes spent"] == 11
    counts = third["Progress"][
        ["log of those begun earlier", "log of those that overtook it", "finished since it began"]
    ]
    np.testing.assert_allclose(np.expm1(counts), [1, 1, 2], rtol=1e-6)
