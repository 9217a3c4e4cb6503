import numpy as np
import pandas as pd
import pytest

from taxilib import movements as mv
from taxilib.errors import InputError
from taxilib.sources.cleaning import REPLACED, clean


def frame(*rows, zone="America/Chicago"):
    table = pd.DataFrame(rows, columns=["phase", "flight", "block_time", "runway_time", "scheduled_time"])
    for name in mv.TIMES:
        table[name] = pd.to_datetime("2024-03-10 " + table[name].astype("str"), utc=True, format="ISO8601")
    return table.assign(airport="DFW", timezone=zone)


DAY = frame(
    ("arrival", "B2", "12:10", "12:00", None),
    ("departure", "A1", "05:50", "06:05:30", "05:45"),
    ("departure", "C3", None, None, "13:00"),
    ("departure", "D4", "14:00", None, None),
)


def test_validate_sorts_and_derives_taxi_times():
    table = mv.validate(DAY)
    assert list(table["flight"]) == ["A1", "B2", "C3", "D4"]
    np.testing.assert_array_equal(table["taxi_minutes"], [15.5, 10, np.nan, np.nan])
    assert list(mv.taxied(table, "arrival").index) == [1]
    assert mv.resolution(table[:1]) == 1 / 60 and mv.resolution(table[1:]) == 1
    assert mv.resolution(pd.DataFrame({"taxi_minutes": [12, 15, 9.25, None]})) == 1  # a few odd ones
    np.testing.assert_array_equal(mv.seconds(mv.end_time(table)) % 86400, [21930, 43800, np.nan, np.nan])


def test_days_are_the_airports():
    table = mv.validate(DAY)
    assert list(mv.local_day(table).dt.day) == [9, 10, 10, 10]
    assert list(mv.between(table, end="2024-03-09")["flight"]) == ["A1"]
    assert len(mv.between(table, "2024-03-10", "2024-03-10")) == 3
    assert mv.midnight(table, "2024-03-11") - mv.midnight(table, "2024-03-10") == pd.Timedelta(hours=23)
    assert mv.midnight(table.assign(timezone="America/Havana"), "2024-03-10").hour == 5
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        mv.between(table, "01/02/2024")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="phase"), "needs the columns phase"),
        (lambda t: t.assign(phase="landing"), "not 'landing'"),
        (lambda t: t.assign(phase="arrival"), "ends before it starts"),
        (lambda t: t.assign(airport=list("ABCD")), "one airport"),
        (lambda t: t.assign(block_time=t["block_time"].dt.tz_localize(None)), "with a zone"),
    ],
)
def test_validate_refuses(change, message):
    with pytest.raises(InputError, match=message):
        mv.validate(change(DAY))


def test_clean_counts_every_row_it_leaves_out():
    rows = frame(
        ("departure", "A1", "01:00", None, None),
        ("departure", "A1", "01:00", "06:00", None),
        ("departure", "A1", "01:00", "06:00", None),
        ("departure", None, "02:00", "02:10", None),
        ("departure", None, "02:00", "02:10", None),
        ("departure", "B2", "03:00", "03:00", None),
        ("departure", "C3", "03:00", "16:00", None),
        ("arrival", "D4", "03:00", None, None),
        ("arrival", "E5", None, None, None),
    )
    table, left_out = clean(rows)
    assert list(table["taxi_minutes"]) == [300, 10, 10]
    assert list(left_out.values()) == [1] * 6 and list(left_out)[-2:] == ["repeat of another row", REPLACED]


def test_row_order_changes_neither_table_nor_fingerprint(hub):
    for table in (hub, hub.drop(columns="flight")):
        shuffled = table.sample(frac=1, random_state=0)
        pd.testing.assert_frame_equal(mv.validate(shuffled), mv.validate(table))
        assert mv.fingerprint(shuffled) == mv.fingerprint(table) != mv.fingerprint(table[1:])


def test_the_fingerprint_ignores_the_last_bits_of_numbers(hub_weather):
    humidity = hub_weather["relative_humidity"]
    for nudged in (np.nextafter(humidity, 0), np.nextafter(humidity, 200)):
        assert mv.fingerprint(hub_weather.assign(relative_humidity=nudged)) == mv.fingerprint(hub_weather)
    assert mv.fingerprint(hub_weather.assign(relative_humidity=humidity + 0.001)) != mv.fingerprint(
        hub_weather
    )
