import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.sources import read_flights
from taxilib.sources.cleaning import REPLACED

T = "2024-01-15 "


def rows(table, *columns):
    return table[["phase", "taxi_minutes", *columns]].astype(object).fillna("").to_numpy().tolist()


def test_one_table_with_both_directions(read):
    reading = read(
        f"Flight,A/D,AOBT,ATOT,ALDT,AIBT,SOBT,Remark\nA1,D,{T}10:00,{T}10:15,,,{T}09:55,\n"
        f"B2,Arr.,,,{T}11:00,{T}11:07,,\nC3,DEP,,,,,{T}12:00,cancelled\nD4,D,{T}13:00,,,,,\nE5,D,,,,,,\n"
    )
    assert rows(reading.movements, "flight") == [
        ["departure", 15, "A1"],
        ["arrival", 7, "B2"],
        ["departure", "", "C3"],
        ["departure", "", "D4"],
    ]
    assert reading.left_out == {"no time at all": 1} and "Remark" in reading.notes[-1]


def test_a_row_for_each_flight(read):
    header, times = "from,to,out,off,on,in\n", f"{T}10:00Z,{T}10:15Z,{T}12:00Z,{T}12:06Z\n"
    text = header + "".join(f"{ends},{times}" for ends in ("ORY,NAN", "MAN,lfpo.", "MAN,MUC"))
    reading = read(text, "LFPO")
    assert rows(reading.movements, "other_airport") == [["departure", 15, "NAN"], ["arrival", 6, "MAN"]]
    assert reading.left_out == {"at another airport": 1}
    with pytest.raises(InputError, match=r"No movement at HKG.*MAN.*aliases"):
        read(text, "HKG")
    with pytest.raises(InputError, match='"origin": "NAME"'):
        read("out,off,on,in\n" + times)


def test_a_row_for_each_turnaround(read):
    table = read(
        "Arr flight,Dep flight,ADEP,ADES,ALDT,AIBT,AOBT,ATOT,Runway arr,Runway dep,Stand\n"
        f"A1,A2,MAN,MUC,{T}10:00,{T}10:06,{T}11:00,{T}11:15,06,24,007\n"
    ).movements
    assert rows(table, "flight", "other_airport", "runway", "stand") == [
        ["arrival", 6, "A1", "MAN", "06", "007"],
        ["departure", 15, "A2", "MUC", "24", "007"],
    ]


def test_the_performance_review_commissions_layout(tmp_path, utc):
    def times(*texts):
        return pd.to_datetime([f"2024-01-{text}" for text in texts])

    pd.DataFrame(
        {
            "PHASE_mvt": ["DEP", "ARR", "DEP", "DEP", "ARR"],
            "ADEP_mvt": ["LFPO", "EGCC", "LFPO", "LFPO", "LFPO"],
            "ADES_mvt": ["EGCC", "LFPO", "EGCC", "EGCC", "EGCC"],
            "FLIGHT_mvt": list("ABCDE"),
            "BLOCK_TIME_UTC_mvt": times("15 10:00", "15 11:08", "14 12:00", "15 13:20", "15 14:05"),
            "MVT_TIME_UTC_mvt": times("15 10:15", "15 11:00", "15 12:15", "15 13:15", "15 14:00"),
            "STAND_mvt": ["007", "NA", "1", "1", "1"],
            "AIRCRAFT_OPERATOR_flt": ["NA", "AFR", "AFR", "AFR", "AFR"],
        }
    ).to_parquet(tmp_path / "prc.parquet")
    reading = read_flights(tmp_path / "prc.parquet", "ORY")
    assert rows(reading.movements, "stand", "airline") == [
        ["departure", 15, "007", ""],
        ["arrival", 8, "", "AFR"],
    ]
    assert utc(reading.movements["block_time"]) == ["01-15 10:00", "01-15 11:08"]
    assert list(reading.left_out.values()) == [1, 1, 1]


def test_other_headers_are_mapped(read):
    text = f"Vol,Départ bloc,Décollage\nA1,{T}10:00,{T}10:15\n"
    ours = {"block_time": "départ bloc", "runway_time": "Décollage", "flight": "Vol"}
    assert rows(read(text, columns=ours, phase="departure").movements, "flight") == [["departure", 15, "A1"]]
    directed = {"off_block": "Départ bloc", "takeoff": "Décollage"}
    assert rows(read(text, columns=directed).movements) == [["departure", 15]]
    for options, message in (
        ({}, "Columns found: Vol, Départ bloc, Décollage. Give `columns"),
        ({"columns": ours}, 'phase="departure"'),
        ({"columns": ours, "phase": "arrival"}, "taxi time of zero or less: 1"),
        ({"columns": {"push": "Vol"}}, "'push' is not one of ours"),
        ({"columns": directed | {"stand": "Poste"}}, "No file has the column 'Poste'"),
        ({"columns": directed, "timezone": "Paris"}, "not a time zone"),
    ):
        with pytest.raises(InputError, match=message):
            read(text, **options)


def test_a_mapped_time_takes_the_phase_of_the_column_it_pairs_with(read):
    taxi = f"\n{T}10:00,{T}10:15\n"
    for header, ours, phase in (
        ("X,ATOT", "block_time", "departure"),
        ("AOBT,X", "runway_time", "departure"),
        ("ALDT,X", "block_time", "arrival"),
        ("X,AIBT", "runway_time", "arrival"),
    ):
        assert rows(read(header + taxi, columns={ours: "X"}).movements) == [[phase, 15]]
    for text, columns in (
        (f"Block time,ATOT\n01:35,{T}02:00\n", {}),
        (f"X,ATOT,ALDT\n{T}10:00,{T}10:15,\n", {"block_time": "X"}),
    ):
        with pytest.raises(InputError, match="cannot tell when"):
            read(text, columns=columns)


def test_flights_between_other_airports_are_counted(save):
    header = "ADEP,ADES,AOBT,ATOT,ALDT,AIBT\n"
    times = f"{T}10:00,{T}10:15,{T}11:00,{T}11:05\n"
    files = [save(f"{header}ORY,NCE,{times}", "a.csv"), save(header + f"CDG,NCE,{times}" * 3, "b.csv")]
    assert read_flights(files, "ORY").left_out == {"at another airport": 3}


def test_an_unknown_airport_needs_a_zone(read):
    with pytest.raises(InputError, match="`timezone="):
        read(f"AOBT,ATOT\n{T}10:00,{T}10:15\n", "NOWHERE")


def test_extra_columns_get_their_types(read):
    table = read(
        f"AOBT,ATOT,De-iced,fuel,pier,stand\n{T}10:00,{T}10:15,Yes,1.5,01,B2\n"
        f"{T}11:00,{T}11:15,no,,02,b2\n{T}12:00,{T}12:15,,3,02,B2\n",
        extra=["De-iced", "fuel", "pier"],
    ).movements
    assert rows(table, "De-iced", "fuel", "pier", "stand") == [
        ["departure", 15, True, 1.5, "01", "B2"],
        ["departure", 15, False, "", "02", "B2"],
        ["departure", 15, "", 3, "02", "B2"],
    ]


def test_overlapping_files_count_once(save):
    first = save(f"flight,AOBT,ATOT\nA1,{T}10:00,{T}10:15\nB2,{T}11:00,\n", "a.csv")
    second = save(f"callsign;out;off\nA1;{T}09:00Z;{T}09:15Z\nB2;{T}10:00Z;{T}10:20Z\n", "b.csv")
    reading = read_flights([first, second, first], "ORY")
    assert rows(reading.movements, "flight") == [["departure", 15, "A1"], ["departure", 20, "B2"]]
    assert reading.left_out == {"repeat of another row": 1, REPLACED: 1}


def test_aircraft_come_from_a_register(read, save):
    register = save(
        "tailnum,type,model,aircraft_type,engine_type\nN1\nFGKXA,Firm,A320,Fixed,Fan\n", "planes.csv"
    )
    table = read(
        f"reg,AOBT,ATOT\nF-GKXA,{T}10:00,{T}10:15\nN1,{T}11:00,{T}11:15\n", aircraft=register
    ).movements
    assert rows(table, "aircraft_type", "engine_type") == [
        ["departure", 15, "A320", "Fan"],
        ["departure", 15, "", ""],
    ]
