import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError


def log(*rows, header="AOBT;ATOT"):
    return "\n".join([header, *(";".join(row) for row in rows)]) + "\n"


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-14 18:05",
        "2024-03-14T18:05:00.000",
        "2024-03-14T17:05Z",
        "2024-03-14 17:05 UTC",
        "2024-03-14 12:05:00-05:00",
        "2024-03-14 22:35+0530",
        "14/03/2024 18:05",
        "3/14/2024 6:05 PM",
        "14.03.24 18:05",
        "2024/3/14\u00a018:05",
        "14-Mar-2024 18:05",
        "March 14, 2024, 6:05\u202fpm",
        "2024-03-14 1805",
        "202403141805",
        "20240314T170500Z",
        "45365.753472222",
        "1710435900",
        "1710435900000",
    ],
)
def test_spellings_of_one_instant(read, utc, written):
    table = read(log((written, "2024-03-14T17:20:00+00:00"))).movements
    assert utc(table["block_time"]) == ["03-14 17:05"] and table["taxi_minutes"][0] == 15


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("31/02/2024 10:00", "not a date"),
        ("2024-03-14 35:00", "not a time of day"),
        ("2024-03-14 10:00 CET", "not a date"),
        ("2024-03-14 10:00+25:00", "no time zone has"),
        ("1899-12-30 10:00", "not a plausible date"),
        ("10:00", "has no date"),
        ("#VALUE!", "not a date"),
    ],
)
def test_what_is_no_time_is_refused(read, written, message):
    with pytest.raises(InputError, match=f"row 3, column AOBT: .*{message}"):
        read(log(("2024-03-14 09:00", "2024-03-14 09:10"), (written, "2024-03-14 10:10")))


def test_the_whole_column_settles_day_and_month(read, utc):
    unclear = ("01/02/2024 10:00", "01/02/2024 10:15")
    for settling, first in (("13/02/2024", "02-01 09:00"), ("02/13/2024", "01-02 09:00")):
        table = read(log(unclear, (f"{settling} 10:00", f"{settling} 10:15"))).movements
        assert utc(table["block_time"]) == [first, "02-13 09:00"]
    with pytest.raises(InputError, match=r'row 2.*dates="day-first"'):
        read(log(unclear))
    assert utc(read(log(unclear), dates="day-first").movements["block_time"]) == ["02-01 09:00"]


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        ("02/14/2024", {}, "Use one order"),
        ("2024-01-02", {}, "spreadsheet swaps"),
        ("01/02/2024", {"dates": "month-first"}, "when read month-first"),
    ],
)
def test_dates_that_contradict(read, other, options, message):
    with pytest.raises(InputError, match=message):
        read(log(*((f"{date} 10:00", f"{date} 10:15") for date in ("13/02/2024", other))), **options)


@pytest.mark.parametrize(
    ("header", "options", "expected", "note"),
    [
        ("AOBT;ATOT", {}, "08:00", "local time (Europe/Paris); give `utc=True`"),
        ("AOBT;ATOT", {"utc": True}, "10:00", "UTC, as `utc=True` says"),
        ("AOBT (UTC);ATOT_Z", {}, "10:00", "UTC, as the column's name says"),
        ("AOBT local;ATOT LT", {"utc": True}, "08:00", "local time (Europe/Paris), as the column"),
        ("AOBT;ATOT", {"timezone": "asia/tokyo"}, "01:00", "local time (Asia/Tokyo)"),
    ],
)
def test_the_zone_assumed_is_stated(read, utc, header, options, expected, note):
    reading = read(log(("2024-07-01 10:00", "2024-07-01 10:15"), header=header), **options)
    assert utc(reading.movements["block_time"]) == [f"07-01 {expected}"]
    assert reading.movements["taxi_minutes"][0] == 15 and note in " ".join(reading.notes)


def test_a_clock_that_was_not_put_forward(read):
    rows = [("01:55", "02:10"), ("02:20", "02:35"), ("02:50", "03:05"), ("01:50", "03:05")]
    table = read(log(*([f"2024-03-31 {clock}" for clock in row] for row in rows))).movements
    assert list(table["taxi_minutes"]) == [15] * 4


def test_the_schedule_tells_which_pass_of_the_repeated_hour(read, utc):
    row = ("2024-10-27 02:30", "2024-10-27 02:45", "2024-10-27T01:25Z")
    reading = read(log(row, header="AOBT;ATOT;SOBT"))
    assert utc(reading.movements["block_time"]) == ["10-27 01:30"] and "clock change" in reading.notes[-1]


@pytest.mark.parametrize(
    "zone", ["Europe/Paris", "America/Chicago", "America/Santiago", "Australia/Lord_Howe"]
)
@pytest.mark.parametrize("clock_only", [False, True])
def test_taxi_times_survive_midnight_and_clock_changes(read, zone, clock_only):
    rng = np.random.default_rng(0)
    hours = pd.date_range("2024-01-01", "2025-01-01", freq="h", tz="UTC")
    shifts = pd.Series(hours.tz_convert(zone).tz_localize(None) - hours.tz_localize(None), hours).diff()
    changes = shifts.index[shifts.abs() > pd.Timedelta(0)].repeat(400)
    start = changes + pd.to_timedelta(rng.integers(-300, 300, len(changes)), "min")
    minutes = rng.integers(1, 30, len(start))
    start, end = start.tz_convert(zone), (start + pd.to_timedelta(minutes, "min")).tz_convert(zone)
    spelt = "%H%M" if clock_only else "%Y-%m-%d %H:%M"
    rows = zip(
        start.strftime("%F"), start.strftime(spelt), end.strftime(spelt), map(str, minutes), strict=True
    )
    table = read(log(*rows, header="date;AOBT;ATOT;truth"), timezone=zone, extra=["truth"]).movements
    assert len(table) == 800 and (table["taxi_minutes"] == table["truth"]).all()


def test_times_of_day_follow_the_schedule_over_midnight(read, utc):
    rows = [
        ("2024-01-14", "23:30", "00:10", "00:25"),
        ("2024-01-16", "00:05", "23:55", "24:00"),
        ("2024-01-17", "06:00", "20:00", "20:10"),
        ("2024-01-18", "10:00", "10:15", "10:10"),
    ]
    reading = read(log(*rows, header="Date;SOBT;AOBT;ATOT"), "MAN")
    assert utc(reading.movements["block_time"]) == ["01-15 00:10", "01-15 23:55", "01-17 20:00"]
    assert list(reading.movements["taxi_minutes"]) == [15, 5, 10]
    assert reading.left_out == {"taxi time of zero or less": 1}
    with pytest.raises(InputError, match='"date": "NAME"'):
        read(log(("10:00", "10:15")))
