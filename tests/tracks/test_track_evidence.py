import json

import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely

from taxilib.plots import tracks as plots
from taxilib.simulation import simulate_tracks
from taxilib.sources.tracks import add_routes, read_track_movements, taxi
from taxilib.sources.tracks.formats import read_reports


@pytest.fixture(scope="module")
def orly(real_data):
    return read_track_movements(real_data / "quickstart.json.gz", real_data / "LFPO.osm.json", "ORY")


@pytest.fixture(scope="module")
def raw(real_data):
    return pd.read_json(real_data / "quickstart.json.gz")


@pytest.fixture(scope="module")
def complete_at_orly(real_data, raw):
    """The callsigns whose raw ground points join a stand to a runway with no gap over 500 m."""
    lambert = pyproj.Proj("EPSG:2154")
    shapes = {"parking_position": [], "runway": []}
    for element in json.loads((real_data / "LFPO.osm.json").read_bytes())["elements"]:
        if (kind := element["tags"]["aeroway"]) in shapes:
            xy = [lambert(point["lon"], point["lat"]) for point in element.get("geometry", [element])]
            shapes[kind].append(shapely.LineString(xy) if len(xy) > 1 else shapely.Point(xy))
    stands, runways = map(shapely.GeometryCollection, shapes.values())
    complete = set()
    for callsign, points in raw.query("onground").sort_values("timestamp").groupby("callsign"):
        xy = np.column_stack(lambert(points["longitude"], points["latitude"]))
        ends = shapely.points(xy[[0, -1]])
        joins = ((stands.distance(ends) <= 60) & (runways.distance(ends[::-1]) <= 150)).any()
        if joins and np.hypot(*np.diff(xy, axis=0).T).max() <= 500:
            complete.add(callsign)
    return complete


def test_a_track_that_joins_stand_and_runway_at_orly_is_kept_or_is_a_lower_bound(orly, complete_at_orly):
    assert len(complete_at_orly) == 47
    kept, late = set(orly.movements["flight"]), orly.rejected.query("reason == @taxi.LOWER_BOUND")["flight"]
    assert len(complete_at_orly & kept) >= 30
    assert len(complete_at_orly & (kept | set(late))) >= 44
    assert len(orly.movements) + len(orly.rejected) == 31 + 27


@pytest.mark.parametrize("seconds", [30, 60, 180])
def test_no_taxi_at_orly_is_kept_short_when_its_stand_end_is_cut_off(orly, raw, seconds, real_data, tmp_path):
    whole = orly.movements.set_index("flight")
    reports = raw[raw["callsign"].isin(whole.index)]
    span = reports[reports["onground"]].groupby("callsign")["timestamp"]
    cut, callsign = pd.Timedelta(seconds=seconds), reports["callsign"]
    heard = np.where(
        callsign.map(whole["phase"]) == "departure",
        reports["timestamp"] >= callsign.map(span.min()) + cut,
        reports["timestamp"] <= callsign.map(span.max()) - cut,
    )
    reports[heard].to_parquet(tmp_path / "cut.parquet")
    found = read_track_movements(tmp_path / "cut.parquet", real_data / "LFPO.osm.json", "ORY")
    kept = found.movements.set_index("flight")["taxi_minutes"]
    assert 0 < len(kept) < len(whole)
    assert (whole["taxi_minutes"] - kept).abs().max() < 1 / 3


def test_routes_at_orly_follow_the_taxiways_at_a_taxiing_speed(orly):
    paved = shapely.union_all(shapely.buffer(orly.layout.pavement.geometries, 25))
    routes = [shapely.LineString(one.route) for one in orly.taxis]
    assert min(route.intersection(paved).length / route.length for route in routes) > 0.9
    m = orly.movements
    assert (m["taxi_distance_m"] / m["taxi_minutes"] / 60).between(1, 10).all()
    assert (m["taxi_distance_m"] > m["straight_distance_m"]).all()


def test_routes_from_the_map_of_orly_go_with_those_taxied(orly, real_data):
    taxied = orly.movements["taxi_distance_m"]
    derived = add_routes(orly.movements.drop(columns="taxi_distance_m"), real_data / "LFPO.osm.json")[0]
    assert derived["taxi_distance_m"].notna().all()
    together = derived.groupby("phase")["taxi_distance_m"].corr(taxied)
    assert together["departure"] > 0.95 and together["arrival"] > 0.8  # the exit is the crew's choice


def test_the_awkward_tracks_at_zurich(real_data):
    found = read_track_movements(real_data / "zurich_airport.json.gz", real_data / "LSZH.osm.json", "ZRH")
    m, rejected = found.movements.set_index("flight"), found.rejected.set_index("flight")
    assert sorted(m.index) == ["AEE5ZH", "CAI3208", "ENT57BW", "VJT796"]
    # One begins on the taxiway, and the other ends 45 m short of its stop at 4 m/s.
    late = rejected.loc[["ACA879", "EDW229"], ["phase", "reason"]].to_numpy().tolist()
    assert late == [["departure", taxi.LOWER_BOUND], ["arrival", taxi.LOWER_BOUND]]
    assert not {"SWISS", "SWR75C", "SWR5220"} & set(m.index)
    assert rejected.loc[["SWISS", "SWR75C"], "reason"].tolist() == [taxi.NO_FLIGHT] * 2
    # It leaves and comes back hours later, and neither end of its track is at a stand.
    assert rejected.loc["SWR5220", "phase"].tolist() == ["departure", "arrival"]


def test_real_opensky_state_vectors(real_data):
    path = real_data / "samples" / "opensky-state-vectors-LSZH.parquet"
    found = read_track_movements(path, real_data / "LSZH.osm.json", "LSZH")
    # Its first report is 34 m along the lead-in line, at 2 m/s.
    outcome = found.rejected[["flight", "phase", "reason"]].to_numpy().tolist()
    assert outcome == [["EDW24", "departure", taxi.LOWER_BOUND]]
    flagged = pd.read_parquet(path).query("onground")["time"].max()
    assert found.rejected_tracks[0].time[-1] == pytest.approx(flagged.timestamp(), abs=5)


def test_a_real_readsb_trace(real_data):
    (reports,) = read_reports(real_data / "samples" / "readsb-trace.json")
    assert (len(reports), reports["ground"].sum()) == (2500, 394)
    assert reports["time"].iloc[1] == pytest.approx(1738703622.619 + 8.96, abs=1e-3)
    assert reports["flight"].dropna().iloc[[0, -1]].tolist() == ["DAL1812", "DAL2927"]


def test_simulated_tracks_are_measured_within_ten_seconds_and_three_percent(tmp_path):
    simulation = simulate_tracks("SOLO", seed=5)
    found = read_track_movements(*simulation.write(tmp_path), "SOLO")
    pairs = found.movements.merge(simulation.truth, on=["flight", "phase"], suffixes=("", "_true"))
    pairs = pairs[(pairs["runway_time"] - pairs["runway_time_true"]).abs() < pd.Timedelta(minutes=10)]
    assert 0.9 * len(simulation.truth) < len(pairs) == len(found.movements)
    for _, phase in pairs.groupby("phase"):
        for name in ("block_time", "runway_time"):
            assert (phase[name] - phase[f"{name}_true"]).abs().median().total_seconds() <= 10
        for name in ("taxi_distance_m", "straight_distance_m"):
            assert (phase[name] / phase[f"{name}_true"] - 1).abs().median() <= 0.03
    for name, share in (("runway", 1), ("stand", 0.98), ("turns", 0.85)):
        assert (pairs[name] == pairs[f"{name}_true"]).mean() >= share


def test_figures_mark_the_times_and_credit_the_map(field):
    found = field.read(field.reports())
    for row, names in enumerate((["landing", "in-block"], ["off-block", "take-off"])):
        marks = plots.track_to_times(found, row).axes[1].texts
        assert [mark.get_text() for mark in marks] == names
        assert marks[1].get_position()[0] == pytest.approx(found.movements["taxi_minutes"][row], abs=0.02)
    for fig in (plots.route_map(found), plots.rejected_map(found)):
        assert "Map © OpenStreetMap contributors" in [text.get_text() for text in fig.axes[0].texts]
