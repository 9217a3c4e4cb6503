"""The look-up table and the split by date, on cases worked by hand and against brute force."""

import numpy as np
import pandas as pd
import pytest

from taxilib.forecast import LookupTable, first_test_day, split_at
from taxilib.movements import validate


def departures(minutes, every="1min", first="2024-03-01 12:00", **columns):
    off = pd.Series(pd.date_range(first, periods=len(minutes), freq=every, tz="America/Chicago"))
    times = {"block_time": off, "runway_time": off + pd.to_timedelta(list(minutes), unit="min")}
    facts = {"airport": "DFW", "timezone": "America/Chicago", "phase": "departure"}
    return validate(pd.DataFrame({**times, **facts, **columns}))


def test_the_table_falls_back_from_airline_and_hour_to_airline_to_all():
    past = departures([10, 12, 30, 50], "30min", airline=["A", "A", "A", "B"])
    asked = departures([1] * 4, "1h", airline=["A", "A", "A", None])
    assert list(LookupTable().fit(past).predict(asked)) == [11, 30, 12, 21]


@pytest.mark.parametrize("place", ["stand", "apron"])
def test_the_table_prefers_the_place_and_runway(place):
    past = departures([10, 20, 40], airline="A", runway=["N", "S", "N"], **{place: ["1", "1", "2"]})
    asked = departures([1] * 3, airline="A", runway=["S", "E", "N"], **{place: ["1", "1", "9"]})
    assert list(LookupTable().fit(past).predict(asked)) == [20, 15, 20]


@pytest.mark.parametrize("seed", range(3))
def test_time_left_equals_brute_force(seed):
    rng = np.random.default_rng(seed)

    def some(n):
        places = {"stand": rng.choice(["1", "2", None], n), "runway": rng.choice(["N", "S", None], n)}
        return departures(rng.integers(5, 40, n), **places)

    past, asked, spent = some(300), some(60), rng.integers(1, 45, 60)
    ours = LookupTable().fit(past).predict(asked, spent)
    for flight, minutes, said in zip(asked.itertuples(), spent, ours, strict=True):
        longer = past[past["taxi_minutes"] >= minutes]
        same_stand = longer[longer["stand"] == flight.stand]
        pools = [
            pool for pool in (same_stand[same_stand["runway"] == flight.runway], same_stand) if len(pool) > 9
        ]
        assert said == ([*pools, longer][0]["taxi_minutes"].median() if len(longer) else minutes)


def test_a_taxi_across_midnight_neither_trains_nor_tests():
    train, test = split_at(departures([5, 15, 5], "10min", "2024-03-01 23:40"), "2024-03-02")
    assert (list(train), list(test)) == ([0], [2])


def test_the_last_quarter_of_the_days_is_tested_by_default():
    assert first_test_day(departures([5] * 8, "1D")) == "2024-03-07"
