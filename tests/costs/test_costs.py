"""The functions of the chapter on what taxiing costs, the fuel table, and the simulator's cap."""

import ast
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.movements import seconds, taxied, validate
from taxilib.paths import bundled
from taxilib.simulation import simulate
from taxilib.sources.fuel import idle_fuel_flow


@pytest.fixture(scope="module")
def chapter():
    """The chapter's imports, constants and functions, without its analysis."""
    tree = ast.parse(bundled("notebooks/additional_time.py").read_bytes())
    tree.body = [
        node
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)
        or ast.unparse(node)[:6] == "GROUPS"
    ]
    exec(compile(tree, "chapter", "exec"), names := {})
    return SimpleNamespace(**names)


def departures(minutes, off=None, **columns):
    off = np.arange(len(minutes)) if off is None else off
    block = pd.Timestamp("2024-03-01T12:00Z") + pd.to_timedelta(off, unit="min")
    times = {"block_time": block, "runway_time": block + pd.to_timedelta(list(minutes), unit="min")}
    return validate(pd.DataFrame(times | {"airport": "X", "timezone": "UTC", "phase": "departure"} | columns))


def test_a_reference_needs_ten_flights_at_or_below_it_or_comes_from_a_wider_group(chapter):
    # The 10th percentile of 1 to 91 is 10, and of 11 to 100 it is 19.9. Of both together it is 15.
    minutes = [*range(1, 92), 121, *range(11, 101)]
    log = departures(minutes, stand=["A"] * 92 + ["B"] * 90, apron="P", runway="N")
    found = chapter.with_additional(log)
    assert found["additional"][:91].tolist() == list(range(-9, 82))
    assert np.isnan(found["additional"][91])
    assert found["reference"][92:].eq(15).all()
    assert found["group"].tolist() == ["stand"] * 91 + [""] + ["apron"] * 90


def test_without_stands_each_airline_has_its_reference(chapter):
    found = chapter.with_additional(
        departures([8] * 10 + [20] * 10 + [11], airline=[*"A" * 10, *"B" * 10, None])
    )
    assert found["reference"].tolist() == [8] * 10 + [20] * 10 + [8]


@pytest.mark.parametrize("seed", range(5))
def test_minutes_above_a_cap_are_those_counted_minute_by_minute(chapter, seed):
    rng = np.random.default_rng(seed)
    off, minutes = rng.integers(0, 200, 60), rng.integers(1, 40, 60)
    taxiing = np.array([((off <= now) & (now < off + minutes)).sum() for now in range(240)])
    for cap in (1, 4, 7, 60):
        assert chapter.minutes_above(departures(minutes, off), cap) == (taxiing - cap).clip(0).sum()


def test_a_runway_with_a_known_capacity_is_found_full_and_an_idle_one_is_not(chapter):
    # Ten minutes to the runway, which takes one aircraft every two minutes: five on their way keep it busy.
    rng = np.random.default_rng(0)
    off = np.sort(rng.uniform(0, 12_000, 5000))
    takeoff = np.maximum.accumulate(off + 10 - 2 * np.arange(5000)) + 2 * np.arange(5000)
    rates = chapter.takeoff_rates(departures(takeoff - off, off))
    assert rates["fitted"].max() == pytest.approx(30, abs=0.5)
    assert 5 <= chapter.full_at(rates) <= 8
    assert chapter.full_at(chapter.takeoff_rates(departures([10] * 5000, off))) is None
    assert chapter.full_at(chapter.takeoff_rates(departures([10]))) is None


def test_the_simulator_keeps_its_cap_and_flies_the_same_flights():
    free, held = (taxied(simulate("SOLO", 2, cap=cap).movements, "departure") for cap in (None, 6))

    def most_taxiing(log):
        off, takeoff = (seconds(log[name])[:, None] for name in ("block_time", "runway_time"))
        return ((off <= off.T) & (takeoff > off.T)).sum(axis=0).max()

    assert most_taxiing(held) == 6 < most_taxiing(free)
    assert sorted(held["flight"]) == sorted(free["flight"])
    pd.testing.assert_frame_equal(simulate("SOLO", 2, cap=999).movements, simulate("SOLO", 2).movements)
    with pytest.raises(InputError, match="cap must be a whole number"):
        simulate("SOLO", 2, cap=0)


def test_fuel_flow_is_per_aircraft_and_minute_and_never_guessed():
    types = pd.Series(["A320", " b738", "B77W", "AT72", "EMB-120ER", "?", None], index=list("abcdefg"))
    flow = idle_fuel_flow(types)
    assert flow.tolist() == pytest.approx([12.24, 12.96, 40.92, *[np.nan] * 4], nan_ok=True)
    assert flow.index.equals(types.index)


def test_models_and_iata_codes_mean_their_icao_type():
    meant = {
        **{
            "737-824": "B738",
            "Boeing 737-800": "B738",
            "737 MAX 8": "B38M",
            "737-3H4": "B733",
            "73H": "B738",
        },
        **{"717-200": "B712", "767-432ER": "B764", "777-232LR": "B77L", "B777-300ER": "B77W", "77W": "B77W"},
        **{"A320-232": "A320", "A321-271N": "A21N", "A320neo": "A20N", "A330-323": "A333", "320": "A320"},
        **{"CL-600-2B19": "CRJ2", "CL600-2D24": "CRJ9", "DC-9-82(MD-82)": "MD82", "DC-9-31": "DC93"},
        **{"MD-90-30": "MD90", "EMB-145XR": "E45X", "EMB-135KL": "E135", "ERJ 190-100 IGW": "E190"},
    }
    flows = idle_fuel_flow(pd.Series(list(meant)))
    assert flows.notna().all() and flows.equals(idle_fuel_flow(pd.Series(list(meant.values()))))


def test_the_fuel_table_follows_from_the_databank(real_data):
    types = pd.read_csv(real_data / "fuel/default-engine-uids.csv")
    engines = pd.read_csv(real_data / "fuel/edb-gaseous-v32-engines.csv", index_col="UID No")
    derived = 60 * types["n_engine"] * types["engine_uid"].map(engines["Fuel Flow Idle (kg/sec)"])
    np.testing.assert_allclose(idle_fuel_flow(types["aircraft_type"]), derived, atol=0.005)
