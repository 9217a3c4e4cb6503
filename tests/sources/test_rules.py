"""The general rules of reading, each on the smallest log that needs it."""

import io
import zipfile

import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.sources import airports, read_flights
from taxilib.sources import reading as limits
from taxilib.sources.cleaning import REPLACED, SHARED
from taxilib.sources.reading import REPEAT, STRAY

T = "2023-02-20 "
ROW = f"{T}08:05,{T}08:21"


def taxis(reading, *columns):
    table = reading.movements[[*columns, "taxi_minutes"]].astype(object)
    return [tuple(row) for row in table.where(table.notna(), None).to_numpy()]


@pytest.mark.parametrize(
    ("airport", "row", "lands"),
    [
        ("BOS", "SFO,BOS,23:05,07:35,23:10,23:30,07:20,07:31", "02-21 12:20"),
        ("SYD", "LAX,SYD,22:20,08:30,22:25,22:45,08:10,08:20", "02-21 21:10"),  # two days on, by its clock
        ("LAX", "SYD,LAX,11:00,06:00,11:05,11:25,05:50,06:02", "02-20 13:50"),  # before it left, by its clock
    ],
)
def test_a_flight_lands_after_it_takes_off(read, utc, airport, row, lands):
    table = read(f"Date,From,To,STD,STA,Out,Off,On,In\n{T},{row}\n", airport).movements
    assert utc(table["runway_time"]) == [lands]
    assert abs(table["scheduled_time"][0] - table["block_time"][0]) < pd.Timedelta(minutes=15)


def test_a_night_stop_leaves_the_next_morning_unless_it_has_its_own_date(read, utc):
    table = read(f"Date,ALDT,AIBT,AOBT,ATOT\n{T},21:50,21:58,06:10,06:24\n", "MAN").movements
    assert utc(table["block_time"]) == ["02-20 21:58", "02-21 06:10"]
    own = f"Arr date,ALDT,AIBT,Dep date,AOBT,ATOT\n{T},21:50,21:58,2023-02-23,06:10,06:24\n"
    assert utc(read(own, "MAN").movements["block_time"]) == ["02-20 21:58", "02-23 06:10"]


def test_a_date_may_be_the_taxis_own(read, utc):
    table = read(f"Day,STD,Out,Off\n{T},2330,20,35\n", "MAN", columns={"taxi_date": "Day"}).movements
    assert utc(table["scheduled_time"]) + utc(table["block_time"]) == ["02-19 23:30", "02-20 00:20"]


def test_bts_delays_and_clocks_run_past_midnight(read, utc):
    header = "Year,Month,DayofMonth,DepTime,UniqueCarrier,FlightNum,DepDelay,Origin,TaxiOut,Cancelled\n"
    reading = read(
        header + "2011,6,2,20,QQ,1,35,DEN,9,0\n2011,6,2,2545,QQ,2,200,DEN,9,0\n2011,6,2,CNL,QQ,3,,DEN,,1\n",
        "DEN",
    )
    assert utc(reading.movements["block_time"]) == ["06-03 06:20", "06-03 07:45"]
    assert utc(reading.movements["scheduled_time"]) == ["06-03 05:45", "06-03 04:25"]
    assert reading.left_out == {"cancelled, with no scheduled time": 1}


def test_two_digit_years_are_asked_about_where_the_year_could_be_first(read):
    def log(*dates):
        return "AOBT,ATOT\n" + "".join(f"{date} 08:05,{date} 08:21\n" for date in dates)

    for dates in (["23/02/20", "23/02/21"], ["23.02.20"]):
        with pytest.raises(InputError, match='dates="year-first"'):
            read(log(*dates))
    for text, options in (
        (log("23/02/20", "23/02/21"), {"dates": "year-first"}),
        (log("20/02/23", "21/02/23"), {}),
    ):
        assert list(read(text, **options).movements["block_time"].dt.strftime("%y%m%d")) == [
            "230220",
            "230221",
        ]


def test_a_local_flight_does_not_make_turnarounds_into_flights(read):
    times = f"{T}06:00,{T}06:07,{ROW}\n"
    text = "From,To,ALDT,AIBT,AOBT,ATOT\n" + "".join(
        f"{ends},{times}" for ends in ("NCE,TLS", "ORY,NCE", "TLS,BOD")
    )
    assert taxis(read(text), "phase") == [("arrival", 7)] * 3 + [("departure", 16)] * 3


def test_flights_that_name_one_end_only(read):
    def log(*origins):
        return "Origin,Out,Off,On,In\n" + "".join(f"{origin},{ROW},{T}10:00,{T}10:04\n" for origin in origins)

    assert taxis(read(log("ORY", "NCE")), "phase") == [("departure", 16), ("arrival", 4)]
    with pytest.raises(InputError, match='"destination": "NAME"'):
        read(log("ORY", "NCE", "TLS", "BOD"))


def test_a_column_of_airports_may_be_the_far_end(read):
    text = f"Airport,AOBT,ATOT\nNCE,{ROW}\nTLS,{ROW}\n"
    with pytest.raises(InputError, match='"other_airport": "Airport"'):
        read(text)
    assert sorted(taxis(read(text, columns={"other_airport": "Airport"}), "other_airport")) == [
        ("NCE", 16),
        ("TLS", 16),
    ]
    assert read(text, "NCE").left_out == {"at another airport": 1}


@pytest.mark.parametrize(
    ("airport", "other", "options"),
    [("PBI", "DJT", {}), ("DJT", "PBI", {}), ("ORY", "PAR", {"aliases": ["par"]})],
)
def test_an_airport_under_two_codes(read, airport, other, options):
    assert len(read(f"From,AOBT,ATOT\n{airport},{ROW}\n{other},{ROW}\n", airport, **options).movements) == 2


def test_airport_names_and_codes(read):
    assert [airports.name(code) for code in ("DEN", "ZBAA", "JFK", "TRIO")] == [
        "Denver",
        "Beijing Capital",
        "New York",
        None,
    ]
    assert airports.codes("MLH")[0] == "LFSB"
    for code in ("<s>X</s>", "../X", "{{X}}", "*X*", ""):
        with pytest.raises(InputError, match="not an airport code"):
            read(f"AOBT,ATOT\n{ROW}\n", code, timezone="UTC")


def test_a_later_state_or_correction_replaces_the_earlier(save):
    header = "Flight,SOBT,AOBT,ATOT\n"
    first = save(f"{header}AF1,{T}08:00,,\nAF2,{T}08:00,{ROW}\nAF3,{T}09:00,,\n", "first.csv")
    second = save(
        f"{header}AF1,{T}08:00,{ROW}\nAF2,{T}08:00,{T}08:07,{T}08:20\nAF3,{T}09:30,,\n", "second.csv"
    )
    reading = read_flights([first, second], "ORY")
    assert taxis(reading, "flight") == [("AF1", 16), ("AF2", 13), ("AF3", None)]
    assert reading.left_out == {REPLACED: 3}
    assert ("AF1", 16) in taxis(read_flights([second, first], "ORY"), "flight")


def test_one_number_flown_twice_is_two_taxis(read):
    assert (
        len(read(f"Flight,SOBT,AOBT,ATOT\nT1,{T}08:00,{ROW}\nT1,{T}08:00,{T}08:50,{T}08:59\n").movements) == 2
    )


def test_rows_with_no_name_repeat_only_across_files(save):
    paths = [
        save("AOBT,ATOT\n" + f"{ROW}\n" * 2 + last, name)
        for name, last in (("a.csv", f"{T}09:00,\n"), ("b.csv", f"{T}09:00,{T}09:09\n"))
    ]
    reading = read_flights(paths, "ORY")
    assert taxis(reading) == [(16,), (16,), (9,)] and reading.left_out == {REPEAT: 2, REPLACED: 1}


@pytest.mark.parametrize(
    ("header", "same", "other"), [("Reg", "FGKXA", "FGKXB"), ("Stand,To", "A1,NCE", "A1,TLS")]
)
def test_codeshares_are_one_taxi(read, header, same, other):
    reading = read(f"Flight,{header},AOBT,ATOT\nKL2210,{same},{ROW}\nAF10,{same},{ROW}\nAF12,{other},{ROW}\n")
    assert taxis(reading, "flight") == [("AF10", 16), ("AF12", 16)] and reading.left_out == {SHARED: 1}


@pytest.mark.parametrize(
    ("text", "leaves"),
    [
        (f"AOBT (UTC),ATOT\n{ROW}\n", "08:05"),
        (f"AOBT,ATOT Z\n{ROW}\n", "08:05"),
        (f"AOBT (UTC),ATOT\n{T}14:05,{T}08:21\n", "14:05"),  # here the unmarked column is local
        (f"Times in GMT\nAOBT,ATOT\n{ROW}\n", "08:05"),
        (f"AOBT,ATOT\n{ROW}\nAll times are UTC\n", "08:05"),
        (f"Exported 2023-03-01 10:00 UTC\nAOBT,ATOT\n{ROW}\n", "14:05"),
        (f"Times in UTC-6\nAOBT,ATOT\n{ROW}\n", "14:05"),
        (f"AOBT,ATOT,Time zone\n{ROW},UTC\n", "08:05"),
    ],
)
def test_what_a_file_says_of_its_zone_holds(read, utc, text, leaves):
    table = read(text, "AUS").movements
    assert utc(table["block_time"]) == [f"02-20 {leaves}"]
    assert (table["taxi_minutes"][0], table["timezone"][0]) == (16, "America/Chicago")


def test_every_table_in_a_zip_is_read_and_the_rest_is_noted(save):
    book, packed = io.BytesIO(), io.BytesIO()
    pd.DataFrame({"AOBT": [f"{T}09:00"], "ATOT": [f"{T}09:11"]}).to_excel(book, index=False)
    members = {"a.csv": f"AOBT,ATOT\n{ROW}\n", "b.xlsx": book.getvalue(), "scan.pdf": "%PDF"}
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (members | {"more/c.txt": f"AOBT\tATOT\n{T}10:00\t{T}10:12\n"}).items():
            archive.writestr(name, content)
    reading = read_flights(save(packed.getvalue(), "all.zip"), "ORY")
    assert taxis(reading) == [(16,), (11,), (12,)] and "all.zip (scan.pdf)" in reading.notes[-1]


def test_a_phase_that_lacks_a_column_is_counted_under_that_reason(read):
    text = f"AOBT,ATOT,Down,AIBT\n{ROW},,\n,,{T}09:00,{T}09:06\n"
    reading = read(text)
    assert reading.left_out == {"arrival with no column for its landing": 1}
    assert '`columns={"landing": "NAME"}`' in reading.notes[0]
    assert taxis(read(text, columns={"landing": "Down"})) == [(16,), (6,)]
    assert not read(f"To,AOBT,ATOT,AIBT\nNCE,{ROW},{T}10:00\n").left_out  # that arrival is Nice's


def test_midnight_is_missing_only_where_no_taxi_fits_it(read):
    rows = ["11:00,11:05,00:00", "21:00,21:40,0", "07:00,0000,0000", "23:40,23:48,00:00", "23:55,00:00,00:13"]
    reading = read("Date,STD,AOBT,ATOT\n" + "".join(f"{T},{row}\n" for row in rows))
    assert taxis(reading) == [(None,), (None,), (None,), (12,), (13,)]
    assert list(reading.movements["block_time"].isna()) == [True, False, False, False, False]
    assert taxis(read(f"Date,AOBT,ATOT,Timezone\n{T},14:25,00:00,UTC\n")) == [(None,)]
    assert taxis(read(f"Date,AOBT,ATOT\n{T},22:25,00:00\n")) == [(95,)]


@pytest.mark.parametrize("times", ["Cancelled,", "CNL,CNL", "--:--,--:--", f"{T}09:05,cancelled"])
def test_a_word_for_cancelled_leaves_the_schedule(read, utc, times):
    table = read(f"SOBT,AOBT,ATOT\n{T}08:00,{ROW}\n{T}09:00,{times}\n", "MAN").movements
    assert utc(table["block_time"]) == ["02-20 08:05", None] and table["scheduled_time"].notna().all()


@pytest.mark.parametrize(
    "other", ["Airline,AOBT,ATOT", "\ufeffAirline,AOBT,ATOT", "Total,2,2", "TOTAL:,2", ",Subtotal,"]
)
def test_repeated_headers_and_totals_are_no_rows(read, other):
    reading = read(f"Airline,AOBT,ATOT\nAF,{ROW}\n{other}\nTotal,{T}09:00,{T}09:10\n")
    assert taxis(reading, "airline") == [("AF", 16), ("Total", 10)] and reading.left_out == {STRAY: 1}


@pytest.mark.parametrize(
    ("times", "minutes"),
    [
        ("9.55;10.11", 16),
        ("09.55.00;10.11.30", 16.5),
        ("095500;101130", 16.5),
        ("09:55:00;10:11:30", 16.5),
        ("20.02.2023 9.55;20.02.2023 10.11", 16),
    ],
)
def test_other_ways_to_write_a_clock(read, utc, times, minutes):
    table = read(f"Date;AOBT;ATOT\n20.02.2023;{times}\n", "MAN").movements
    assert utc(table["block_time"]) == ["02-20 09:55"] and table["taxi_minutes"][0] == minutes


def test_the_phase_columns_own_words(read):
    text = f"Suunta;Blokki;Kiitotie\nL;{T}08:05;{T}08:21\nS;{T}09:07;{T}09:00\n"
    columns = {"phase": "Suunta", "block_time": "Blokki", "runway_time": "Kiitotie"}
    with pytest.raises(InputError, match="phase_values"):
        read(text, columns=columns)
    reading = read(text, columns=columns, phase_values={"l": "departure", "S": "arrival"})
    assert taxis(reading, "phase") == [("departure", 16), ("arrival", 7)]


@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "东航"), ("cp1251", "Сибирь"), ("shift_jis", "全日空")]
)
def test_other_alphabets_are_read_with_their_encoding_and_never_garbled(read, encoding, name):
    saved = f"Airline,AOBT,ATOT\n{name},{ROW}\n".encode(encoding)
    assert taxis(read(saved, encoding=encoding), "airline") == [(name, 16)]
    for options in ({}, {"encoding": "utf-8"}, {"encoding": "no-such"}):
        with pytest.raises(InputError, match="`encoding="):
            read(saved, **options)


def test_a_column_may_mean_one_thing_in_each_phase_or_be_left_out(save):
    paths = [
        save(f"AOBT,ATOT,TOBT,Place\n{ROW},{T}08:00,3.0\n", "out.csv"),
        save(f"ALDT,AIBT,STA,Place\n{T}09:00,{T}09:07,{T}09:00,212\n", "in.csv"),
    ]
    columns = {"departure_apron": "Place", "arrival_stand": "Place"}
    reading = read_flights(paths, "MAN", columns=columns, leave_out=["sta"])
    assert taxis(reading, "apron", "stand", "target_time") == [
        ("3", None, pd.Timestamp(f"{T}08:00Z"), 16),
        (None, "212", None, 7),
    ]
    assert "scheduled_time" not in reading.movements
    with pytest.raises(InputError, match="No file has the column 'ETA'"):
        read_flights(paths, "MAN", leave_out=["ETA"])


@pytest.mark.parametrize(
    "airlines",
    [
        {"AFR12KC": "AFR", "EZY801": "EZY", "B8123": None, "FGKXA": None},
        {"U2 8011": "U2", "9W12": "9W", "N123AB": None},
    ],
)
def test_the_airline_is_taken_from_the_flight(read, airlines):
    reading = read("Callsign,AOBT,ATOT\n" + "".join(f"{flight},{ROW}\n" for flight in airlines))
    assert {flight: airline for flight, airline, _ in taxis(reading, "flight", "airline")} == airlines


def test_movements_past_the_limit_are_refused_before_their_times_are_read(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MOVEMENTS", 3)
    with pytest.raises(InputError, match="over 3 movements"):
        read("ALDT,AIBT,AOBT,ATOT\n" + "1x,2x,3x,4x\n" * 2)


def test_beijing_and_singapore_as_published(real_data):
    folder = real_data / "airports"
    times = {"off_block": "pb_time", "takeoff": "a_dep_time", "taxi_date": "mission_full_date"}
    beijing = read_flights(
        folder / "dep_feb_processed.csv", "PEK", encoding="gbk", columns=times, extra="dep_taxi"
    )
    # The publisher's own taxi time is the independent check.
    assert len(beijing.movements) > 20_000
    assert (beijing.movements["taxi_minutes"] == beijing.movements["dep_taxi"]).all()
    options = {"utc": True, "columns": {"takeoff": "ATD"}, "layout": folder / "WSSS.apt.dat"}
    singapore = read_flights(folder / "SIN-Departures_JunJul24.csv", "SIN", **options).movements
    assert len(singapore) == 15_449
    assert singapore[["airline", "stand", "runway", "taxi_distance_m"]].notna().mean().min() > 0.98
