import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.movements import local_time, taxied
from taxilib.sources import bts, read_flights, read_movements, tables

HEADER = (
    "Year,Month,DayofMonth,UniqueCarrier,FlightNum,Origin,Dest,CRSDepTime,DepTime,DepDelay,TaxiOut,"
    "CRSElapsedTime,ActualElapsedTime,TaxiIn,CRSArrTime,ArrTime,ArrDelay,Cancelled,Diverted\n"
)
# Invented flights. Clocks went forward on 9 March 2008, at 08:00 UTC in Dallas.
FLIGHTS = HEADER + (
    "2008,1,15,XX,1,DFW,LAX,2350,2400,10,20,180,180,5,50,100,10,0,0\n"
    "2008,1,17,XX,2,DFW,JFK,5,2355,-10,15,180,180,5,405,355,-10,0,0\n"
    "2008,1,18,XX,3,DFW,JFK,900,NA,NA,NA,180,NA,NA,1300,NA,NA,1,0\n"
    "2008,1,19,XX,4,DFW,JFK,900,900,0,12,180,NA,NA,1300,NA,NA,0,1\n"
    "2008,1,20,XX,5,JFK,DFW,900,900,0,12,240,NA,NA,1200,NA,NA,0,1\n"
    "2008,1,21,XX,6,DFW,JFK,900,900,0,0,180,180,5,1300,1300,0,0,0\n"
    "2008,1,22,XX,7,DFW,JFK,900,900,0,NA,180,180,5,1300,1300,0,0,0\n"
    "2008,3,8,XX,8,LAX,DFW,2100,2105,5,15,180,180,10,300,305,5,0,0\n"
    "2008,3,10,XX,9,HNL,DFW,1800,1800,0,15,450,450,8,630,630,0,0,0\n"
    "2008,3,11,XX,10,LAX,JFK,900,900,0,15,300,300,8,1700,1700,0,0,0\n"
)
EXPECTED = {
    "XX1": ("01-16 05:50", "01-16 06:00", "01-16 06:20"),
    "XX2": ("01-17 06:05", "01-17 05:55", "01-17 06:10"),
    "XX3": ("01-18 15:00", None, None),
    "XX4": ("01-19 15:00", "01-19 15:00", "01-19 15:12"),
    "XX5": ("01-20 18:00", None, None),
    "XX8": ("03-09 08:00", "03-09 08:05", "03-09 07:55"),
    "XX9": ("03-11 11:30", "03-11 11:30", "03-11 11:22"),
}
KAGGLE = (
    "YEAR,MONTH,DAY,AIRLINE,FLIGHT_NUMBER,ORIGIN_AIRPORT,DESTINATION_AIRPORT,SCHEDULED_DEPARTURE,"
    "DEPARTURE_TIME,DEPARTURE_DELAY,TAXI_OUT,SCHEDULED_TIME,ELAPSED_TIME,TAXI_IN,SCHEDULED_ARRIVAL,"
    "ARRIVAL_TIME,ARRIVAL_DELAY,CANCELLED,DIVERTED\n"
)


@pytest.mark.parametrize(
    "header",
    [
        HEADER,
        KAGGLE,
        HEADER.replace(",DepTime", ",a").replace(",ArrTime", ",b"),
        HEADER.replace("DepDelay", "a").replace("ArrDelay", "b").replace("Elapsed", ""),
    ],
    ids=["all columns", "Kaggle", "durations only", "clocks only"],
)
def test_hand_worked_flights(read, utc, header):
    reading = read(FLIGHTS.replace(HEADER, header), "KDFW")
    table = reading.movements
    times = zip(*(utc(table[name]) for name in ("scheduled_time", "block_time", "runway_time")), strict=True)
    assert dict(zip(table["flight"], times, strict=True)) == EXPECTED
    assert reading.left_out == dict.fromkeys(
        ["at another airport", "flown, but a time is not recorded", "taxi time of zero or less"], 1
    )


def test_the_recorded_clock_outranks_a_delay_counted_across_a_clock_change(read, utc):
    table = read(
        HEADER + "2008,3,8,XX,1,DFW,JFK,2200,400,360,15,180,180,5,200,800,360,0,0\n", "DFW"
    ).movements
    assert utc(table["block_time"]) == ["03-09 09:00"]


def test_the_monthly_files_spelling(read, utc):
    table = read(
        '"FlightDate","Reporting_Airline","Flight_Number_Reporting_Airline","Origin","Dest","CRSDepTime",'
        '"DepTime","DepDelay","TaxiOut","Cancelled",\n2023-07-01,"NA","0012","DFW","NAN","0659","0722",23.00,9.00,0.00,\n',
        "DFW",
    ).movements
    assert (utc(table["runway_time"]), table["flight"][0], table["other_airport"][0]) == (
        ["07-01 12:31"],
        "NA12",
        "NAN",
    )


def test_what_cannot_be_read_is_explained(read):
    with pytest.raises(InputError, match=r"No movement at ORY in log\.csv, which has DFW, JFK"):
        read(FLIGHTS)
    with pytest.raises(InputError, match=r"Download FlightDate.*Columns found: FL_DATE, ORIGIN, DEP_DELAY"):
        read("FL_DATE,ORIGIN,DEP_DELAY\n1/1/2023,DFW,3\n", "DFW")
    assert (
        read(FLIGHTS.replace("LAX,JFK", "12892,12478"), "DFW").left_out[
            "airport given as a number, not a code"
        ]
        == 1
    )


def test_a_file_is_parsed_once_until_it_changes(save, tmp_path, monkeypatch):
    parses, parse = [], tables._text
    monkeypatch.setenv("TAXILIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(bts, "CACHE_FROM_LINES", 0)
    monkeypatch.setattr(tables, "_text", lambda *args: parses.append(1) or parse(*args))
    path = save(FLIGHTS)
    first = read_movements(path, "DFW")
    assert len(read_movements(path, "LAX")) == 3
    pd.testing.assert_frame_equal(read_movements(path, "DFW"), first)
    assert len(parses) == 1
    next((tmp_path / "cache").rglob("*.arrow")).write_bytes(b"damaged")
    pd.testing.assert_frame_equal(read_movements(path, "DFW"), first)
    assert read_movements(save(FLIGHTS.replace("XX", "YYY")), "DFW")["airline"][0] == "YYY"
    monkeypatch.setenv("TAXILIB_CACHE", str(path))  # a file, so nothing can be kept there
    assert len(read_movements(path, "DFW")) == len(first)


def test_dallas_counts(dfw):
    assert taxied(dfw)["phase"].value_counts().to_dict() == {"departure": 88_775, "arrival": 88_146}
    assert dfw["aircraft_type"].notna().mean() > 0.6


@pytest.mark.parametrize(
    ("name", "airport", "phase", "columns"),
    [
        (
            "bts-web-form-2023-01-oklahoma.csv.gz",
            "OKC",
            "departure",
            ("ORIGIN", "WHEELS_OFF", "ACTUAL_ELAPSED_TIME"),
        ),
        (
            "bts-web-form-2023-01-oklahoma.csv.gz",
            "OKC",
            "arrival",
            ("DEST", "WHEELS_ON", "ACTUAL_ELAPSED_TIME"),
        ),
        (
            "bts-monthly-zip-columns-2011.csv",
            "ORD",
            "departure",
            ("Origin", "WheelsOff", "ActualElapsedTime"),
        ),
        ("bts-monthly-zip-columns-2011.csv", "ORD", "arrival", ("Dest", "WheelsOn", "ActualElapsedTime")),
        (
            "bts-detailed-departures-JFK-2011.csv",
            "JFK",
            "departure",
            (None, "Wheels-off time", "Taxi-Out time (Minutes)"),
        ),
        (
            "bts-detailed-arrivals-JFK-2011.csv",
            "JFK",
            "arrival",
            (None, "Wheels-on Time", "Actual Elapsed Time (Minutes)"),
        ),
    ],
)
def test_runway_times_equal_the_wheel_times_of_bts(real_data, name, airport, phase, columns):
    here, wheels, flown = columns
    path = real_data / "samples" / name
    raw = pd.read_csv(path, dtype=str, skiprows=0 if here else 7).dropna(subset=[wheels])
    raw = raw[raw[here] == airport] if here else raw
    if phase == "arrival" or not here:
        raw = raw[raw[flown].astype(float) > 0]
    ours = taxied(read_flights(path, airport, extra=[wheels]).movements, phase)
    theirs = ours[wheels].astype(str).str.replace(":", "").astype(float) % 2400
    assert len(ours) == len(raw) > 0
    assert (local_time(ours, ours["runway_time"]).dt.strftime("%H%M").astype(float) == theirs).all()


@pytest.mark.parametrize(
    ("row", "in_block"),
    [
        ("03/08/2008,LAX,08:10,08:05,320,-5", "03-09 12:05"),  # left at 22:50; clocks went forward
        ("03/08/2008,LAX,08:50,08:45,320,-5", None),  # left at 00:30 or at 23:30
        ("11/02/2008,LAX,07:35,07:30,330,-5", None),  # left at 00:05 or at 23:05, on a day of 25 hours
        ("11/02/2008,HNL,14:35,14:30,570,-5", "11-02 19:30"),  # left at 00:05
    ],
)
def test_an_overnight_arrival_at_a_clock_change_gets_its_day_or_is_left_out(read, utc, row, in_block):
    header = (
        "Destination Airport: New York (JFK)\n\nDate (MM/DD/YYYY),Origin Airport,Scheduled Arrival Time,"
        "Actual Arrival Time,Scheduled Elapsed Time (Minutes),Arrival Delay,Taxi-In time\n"
    )
    reading = read(f"{header}01/15/2008,BOS,10:00,10:00,60,0,8\n{row},8\n", "JFK")
    assert utc(reading.movements["block_time"])[1:] == ([in_block] if in_block else [])
    assert sum(reading.left_out.values()) == (in_block is None)
