"""Routes on the hand-worked airport of `conftest`, in each kind of map, and against routes really taxied."""

import gzip
import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.simulation import simulate_tracks
from taxilib.sources.tracks.route import FACTORS
from taxilib.sources.tracks.routing import add_routes

TAXIWAY = [(-1400, 0), (-1400, 200), (0, 200), (600, 200), (600, 0)]
OUT, IN = [1700, np.hypot(1400, 300), 2], [900, np.hypot(600, 300), 2]


def log(*rows):
    return pd.DataFrame(rows, columns=["phase", "stand", "runway"]).assign(airport="TEST")


def factors(path, *rows):
    return add_routes(log(*rows), path)[0][FACTORS].to_numpy()


def near(*rows):
    return pytest.approx(np.array(rows), rel=0.02, nan_ok=True)


def place(field, x, y):
    return "{lat:.8f} {lon:.8f}".format(**field.degrees(x, y))


def graph(field):
    nodes = [f"1201 {place(field, *point)} both {i} n" for i, point in enumerate(TAXIWAY)]
    return ["1200", *nodes, *(f"1202 {a} {b} twoway taxiway_E A" for a, b in pairwise(range(len(nodes))))]


def painted(field):
    """Centrelines that stop 5 m short of each other, and an edge marking that would be a short cut."""
    lines = [(1, TAXIWAY[:2]), (51, [(-1395, 200), *TAXIWAY[2:]]), (7, [(0, 205), (0, 300)])]
    rows = []
    for kind, (*points, last) in [*lines, (3, [(0, 200), (-1400, 0)])]:
        rows += ["120 Line", *(f"111 {place(field, *point)} {kind} 101" for point in points)]
        rows.append(f"115 {place(field, *last)}")
    return rows


def airport(field, taxiways, code="TEST", displaced=0):
    west, east = place(field, -1500, 0), place(field, 1500, 0)
    runway = f"100 45 1 0 0 1 3 1 09 {west} {displaced} 0 3 0 0 0 27 {east} 0 0 3 0 0 0"
    return [
        f"1 20 0 0 {code} Aérodrome",
        runway,
        *taxiways,
        f"1300 {place(field, 0, 300)} 0 gate jets Gate 7",
    ]


def apt_dat(field, rows, encoding="utf-8", newline="\n"):
    path = field.folder / "apt.dat"
    path.write_text("\n".join(["I", "1100 Version", "", *rows, "99", ""]), encoding, newline=newline)
    return path


@pytest.mark.parametrize("taxiways", [None, graph, painted])
def test_every_kind_of_map_gives_the_hand_worked_routes(field, taxiways):
    path = apt_dat(field, airport(field, taxiways(field))) if taxiways else field.layout()
    assert factors(path, ("departure", "007", "09"), ("arrival", "7", "RWY 9")) == near(OUT, IN)


@pytest.mark.parametrize("saved", [{"encoding": "cp1252"}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_the_airport_is_picked_from_a_packed_file_of_many(field, saved):
    rows = [*airport(field, [], "AAAA"), *airport(field, graph(field)), *airport(field, [], "ZZZZ")]
    path = field.folder / "apt.dat.gz"
    path.write_bytes(gzip.compress(apt_dat(field, rows, **saved).read_bytes()))
    assert factors(path, ("departure", "7", "09")) == near(OUT)
    with pytest.raises(InputError, match="maps 3 airports, and ELSE is none"):
        add_routes(log(("departure", "7", "09")).assign(airport="ELSE"), path)


def test_a_painted_curve_is_followed(field):
    # With these control points the curve is a quarter of a circle of radius 200 m, to within 0.03 %.
    curve = [
        "120 Curve",
        f"112 {place(field, -1400, 0)} {place(field, -1400, 110.5)} 1",
        f"112 {place(field, -1200, 200)} {place(field, -1089.5, 200)} 1",
        f"111 {place(field, 0, 200)} 1",
        f"115 {place(field, 0, 300)}",
    ]
    length = factors(apt_dat(field, airport(field, curve)), ("departure", "7", "09"))[0, 0]
    assert length == pytest.approx(100 * np.pi + 1300, abs=12)


def test_a_landing_takes_the_first_exit_past_its_run_from_the_threshold(field):
    far = ["120 Exit", f"111 {place(field, 1200, 0)} 1", f"111 {place(field, 1200, 200)} 1"]
    lines = [*painted(field), *far, f"115 {place(field, 600, 200)}"]
    for displaced, metres in ((0, 900), (500, 1500)):
        path = apt_dat(field, airport(field, lines, displaced=displaced))
        assert factors(path, ("arrival", "7", "09"))[0, 0] == pytest.approx(metres, rel=0.02)


def test_taxiing_back_along_the_runway_is_route(field):
    assert factors(field.layout(), ("departure", "007", "27")) == near([1800, np.hypot(1500, 300), 3])


@pytest.mark.parametrize(("oneway", "metres"), [("no", 1700), ("-1", 1700), ("yes", 2500)])
def test_a_one_way_taxiway_is_not_taken_backwards(field, oneway, metres):
    field.elements[1:2] = [
        field.way(TAXIWAY[:2], aeroway="taxiway"),
        field.way([(-1400, 200), (-100, 200)], aeroway="taxiway", oneway=oneway),
        field.way([(0, 200), (-100, 200), (-100, 600), (-1400, 600), (-1400, 200)], aeroway="taxiway"),
    ]
    assert factors(field.layout(), ("departure", "007", "09"))[0, 0] == pytest.approx(metres, rel=0.02)


def test_what_the_map_lacks_is_counted_and_never_guessed(field):
    field.elements += [
        field.way([(0, 900), (0, 1000)], aeroway="parking_position", ref="ISLAND"),
        *(field.way([(x, 200), (x, 300)], aeroway="parking_position", ref="TWICE") for x in (-900, 500)),
    ]
    stands = ["007", "7L", "8", "8", "70", "B", "TWICE", "ISLAND", None]
    flights = log(*(("departure", stand, "09") for stand in stands), ("departure", "007", "09L"))
    table, notes = add_routes(flights.set_axis(range(20, 10, -1)), field.layout())
    assert table.index.tolist() == list(range(20, 10, -1))
    assert table[FACTORS].to_numpy() == near(OUT, OUT, *[[np.nan] * 3] * 8)
    assert [note.split()[0] for note in notes] == ["2", "5", "1", "1", "These"]
    assert "TWICE" in notes[1] and "09L" in notes[2] and "ISLAND" in notes[3] and "7L" in notes[4]


def test_a_logs_own_distances_are_kept(field):
    flights = log(*[("departure", "007", "09")] * 2).assign(taxi_distance_m=[2345, np.nan])
    assert add_routes(flights, field.layout())[0]["taxi_distance_m"].to_numpy() == near(2345, 1700)


def test_mistakes_are_named(field):
    flights = log(("departure", "7", "09"))
    with pytest.raises(InputError, match=r'no stand.*`columns=\{"stand"'):
        add_routes(flights.drop(columns="stand"), field.layout())
    with pytest.raises(InputError, match=r"No flight has a route.*Z9.*B2"):
        add_routes(flights.assign(stand="Z9"), field.layout())
    with pytest.raises(InputError, match="km from ORY"):
        add_routes(flights.assign(airport="ORY"), field.layout())
    field.elements[0]["geometry"][0]["lat"] = None
    with pytest.raises(InputError, match="latitude is missing"):
        add_routes(flights, field.layout())
    path = apt_dat(field, airport(field, [*graph(field), "1202 0 77 twoway taxiway"]))
    with pytest.raises(InputError, match=r"a damaged apt\.dat"):
        add_routes(flights, path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="cut off"):
        add_routes(flights, path)


@pytest.mark.parametrize("code", ["SOLO", "TRIO"])
def test_derived_routes_are_those_that_simulated_aircraft_taxied(code, tmp_path):
    simulation = simulate_tracks(code)
    (path := tmp_path / "map.json").write_text(json.dumps(simulation.layout))
    derived = add_routes(simulation.truth.drop(columns=FACTORS), path)[0]
    errors = (derived[FACTORS] - simulation.truth[FACTORS]).abs().max(skipna=False)
    assert (errors <= [25, 5, 0]).all()


def test_nearly_every_stand_at_singapore_has_a_route(real_data):
    names = {"Gate Name": "stand", "Departure Runway": "runway"}
    flights = pd.read_csv(real_data / "airports/SIN-Departures_JunJul24.csv").rename(columns=names)
    table = add_routes(flights.assign(phase="departure", airport="SIN"), real_data / "airports/WSSS.apt.dat")[
        0
    ]
    assert table["taxi_distance_m"].notna().mean() > 0.985
    assert not (table["taxi_distance_m"] < table["straight_distance_m"]).any()
    seconds = (pd.to_datetime(table["ATD"]) - pd.to_datetime(table["AOBT"])).dt.total_seconds()
    assert table["taxi_distance_m"].corr(seconds) == pytest.approx(0.40, abs=0.03)
