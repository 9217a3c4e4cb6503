import gzip
import json
import zipfile

import pandas as pd
import pytest

import taxilib
from taxilib.errors import InputError
from taxilib.sources.tracks import formats, read_track_movements


def epoch(reports):
    return (reports["timestamp"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds().astype(int)


def traffic_json(reports, folder):
    reports.assign(timestamp=1000 * epoch(reports)).to_json(folder / "t.json.gz", orient="records")
    return folder / "t.json.gz"


def spreadsheet(reports, folder):
    text = reports.assign(timestamp=reports["timestamp"].dt.strftime("%d.%m.%Y %H:%M:%S"))
    text.rename(columns=str.upper).to_csv(folder / "t.csv", sep=";", decimal=",", encoding="utf-8-sig")
    return folder / "t.csv"


def opensky(reports, folder):
    states = reports.rename(columns={"latitude": "lat", "longitude": "lon"}).assign(
        time=epoch(reports), baroaltitude=reports["altitude"] * 0.3048, callsign=reports["callsign"] + "    "
    )
    states.drop(columns=["timestamp", "altitude"]).to_csv(folder / "states.csv", index=False)
    return folder / "states.csv"


def readsb(reports, folder):
    start = int(epoch(reports).min())
    trace = [
        [
            time - start,
            r.latitude,
            r.longitude,
            "ground" if r.onground else r.altitude,
            None,
            None,
            0,
            0,
            None if r.Index % 4 else {"flight": f"{r.callsign:8}"},
        ]
        for time, r in zip(epoch(reports).tolist(), reports.itertuples(), strict=True)
    ]
    content = {"icao": "012e45", "t": "A320", "r": "X-TEST", "timestamp": start, "trace": trace}
    (folder / "trace.json").write_bytes(gzip.compress(json.dumps(content).encode()))
    return folder / "trace.json"


def flightradar(reports, folder):
    table = pd.DataFrame(
        {
            "Timestamp": epoch(reports),
            "UTC": reports["timestamp"].dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "Callsign": reports["callsign"].mask(reports.index % 500 < 3),
            "Position": [f"{r.latitude:.7f},{r.longitude:.7f}" for r in reports.itertuples()],
            "Altitude": reports["altitude"].mask(reports["onground"], 0).astype(int),
        }
    )
    for callsign, flight in table.groupby(reports["callsign"]):
        flight.to_csv(folder / f"{callsign}.csv", index=False)
    return sorted(folder.glob("ABC*.csv"))


def zipped(reports, folder):
    with zipfile.ZipFile(folder / "flights.zip", "w") as archive:
        for path in flightradar(reports, folder):
            archive.write(path, path.name)
    return folder / "flights.zip"


@pytest.mark.parametrize("write", [traffic_json, spreadsheet, opensky, readsb, flightradar, zipped])
def test_every_layout_gives_the_same_movements(field, write):
    reports = field.reports()
    expected, found = field.read(reports).movements, field.read_files(write(reports, field.folder)).movements
    assert len(expected) == 2
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1)


def test_a_trace_reaches_the_movement_table_with_its_aircraft(field):
    path = readsb(field.reports(), field.folder)
    m = taxilib.read_movements(path, "TEST", layout=field.layout(), timezone="Africa/Libreville")
    assert (
        m[["stand", "aircraft_type", "registration"]].to_numpy().tolist() == [["007", "A320", "X-TEST"]] * 2
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b'[{"timestamp": 1', "cut off or is not JSON"),
        (b"\x00\x9f\x92\x96", "cut off or is not JSON"),
        (gzip.compress(b"[1, 2, 3]", mtime=0)[:-9], "cut off, damaged"),
        (b'{"elements": []}', "give it as `layout`"),
        (b"[1, 2]", "neither a readsb trace"),
        (b"[]", "not a table of tracks"),
        (b'[{"flight": "A1"}]', "Its columns are: flight"),
    ],
)
def test_a_bad_json_file_is_named_with_the_cause(field, content, message):
    (field.folder / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        field.read_files(field.folder / "bad.json")


def test_json_past_the_size_limit_is_refused(field, monkeypatch):
    monkeypatch.setattr(formats, "MAX_JSON_BYTES", 10_000)
    with pytest.raises(InputError, match=r"t\.json\.gz holds more than"):
        field.read_files(traffic_json(field.reports(), field.folder))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.assign(latitude=r["latitude"].mask(r.index == 4, 4872)), "row 5, column latitude"),
        (lambda r: r.assign(altitude="1.600"), "thousands mark"),
        (lambda r: r.assign(longitude="east"), "row 1, column longitude"),
        (lambda r: r.assign(timestamp=r["timestamp"].dt.floor("min")), "has no seconds"),
        (lambda r: r.assign(timestamp=r["timestamp"].dt.strftime("%H:%M:%S")), "has no date"),
        (lambda r: r.assign(latitude=r["latitude"] + 1), "No aircraft in tracks.parquet"),
        (lambda r: r.assign(onground=False), "No aircraft in tracks.parquet"),
        (lambda r: r[:0], "No aircraft in tracks.parquet"),
    ],
)
def test_a_bad_table_is_refused(field, change, message):
    with pytest.raises(InputError, match=message):
        field.read(change(field.reports()))


def test_the_layout_of_another_airport_is_refused(field):
    with pytest.raises(InputError, match="km from ORY"):
        read_track_movements(opensky(field.reports(), field.folder), field.layout(), "ORY")


@pytest.mark.parametrize(
    ("kept", "message"),
    [(slice(1, None), "no runway line"), (slice(2), "parking positions"), (slice(0), "no runway line")],
)
def test_an_incomplete_layout_says_what_it_lacks(field, kept, message):
    field.elements = field.elements[kept]
    with pytest.raises(InputError, match=message):
        field.read(field.reports())


def test_a_layout_with_separate_nodes_reads_alike(field):
    expected, nodes = field.read(field.reports()).movements, []
    for way in field.elements:
        points = [{"type": "node", "id": len(nodes) + i, **p} for i, p in enumerate(way.pop("geometry"))]
        way["nodes"] = [point["id"] for point in points]
        nodes += points
    with pytest.raises(InputError, match="not Overpass JSON with coordinates"):
        field.read(field.reports())
    field.elements += nodes
    pd.testing.assert_frame_equal(field.read(field.reports()).movements, expected)


def test_gates_stand_in_for_missing_parking_positions(field):
    field.elements[2:] = [{"type": "node", **field.degrees(0, 330), "tags": {"aeroway": "gate", "ref": "G1"}}]
    assert field.read(field.reports()).movements["stand"].tolist() == ["G1", "G1"]
