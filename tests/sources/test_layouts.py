"""Simulated movements, written in every layout of log, are read back as they were."""

import numpy as np
import pandas as pd
import pytest

from taxilib.sources import read_flights
from taxilib.sources.cleaning import REPLACED

HERE = "America/New_York"
# Each far end's zone, and the hours that the flight takes.
FAR = {
    "LAX": ("America/Los_Angeles", 5),
    "LHR": ("Europe/London", 7),
    "HND": ("Asia/Tokyo", 13),
    "BOS": (HERE, 1),
}
DAYS = ("2024-03-09", "2024-06-14", "2024-11-02")  # the clocks change in the first and third nights
NAMES = {"departure": ("STD", "Out", "Off"), "arrival": ("STA", "On", "In")}
TIMES = ("due", "start", "end")


def rotations(rng, count=240):
    """Return arrivals and the departures that follow them, a few of these cancelled."""

    def minutes(low, high):
        return pd.to_timedelta(rng.integers(low, high, count), "min")

    def leg(phase, airline, start, taxi):
        flight, far = [f"{airline}{n}" for n in range(count)], rng.choice(list(FAR), count)
        times = {"due": start - minutes(-20, 150), "start": start, "end": start + taxi}
        return pd.DataFrame({"phase": phase, "flight": flight, "far": far} | times)

    lands = pd.DatetimeIndex(rng.choice(DAYS, count)).tz_localize(HERE).tz_convert("UTC") + minutes(600, 1900)
    arrivals = leg("arrival", "AA", lands, minutes(2, 15))
    departures = leg("departure", "DL", lands + minutes(200, 1100), minutes(5, 29))
    departures.loc[rng.random(count) < 0.1, ["start", "end"]] = pd.NaT
    arrivals.loc[0, "far"] = departures.loc[1, "far"] = "BOS"
    return arrivals, departures


def side(legs, clock_only, zones=None):
    """Return one phase's times as a log spells them, local to `zones`, and the date of the schedule."""
    zones = pd.Series(HERE, legs.index) if zones is None else zones

    def spelt(times, form):
        return pd.concat(part.dt.tz_convert(zone).dt.strftime(form) for zone, part in times.groupby(zones))

    form, headers = "%H:%M" if clock_only else "%Y-%m-%d %H:%M", NAMES[legs["phase"].iloc[0]]
    columns = {header: spelt(legs[name], form) for header, name in zip(headers, TIMES, strict=True)}
    return pd.DataFrame(columns | {"Date": spelt(legs["due"], "%d/%m/%Y")}).sort_index()


def far_side(legs, clock_only):
    sign, phase = (-1, "departure") if legs["phase"].iloc[0] == "arrival" else (1, "arrival")
    flying = sign * pd.to_timedelta(legs["far"].map(lambda code: FAR[code][1]), "h")
    shifted = legs.assign(phase=phase, **{name: legs[name] + flying for name in TIMES})
    return side(shifted, clock_only, legs["far"].map(lambda code: FAR[code][0]))


def by_movement(arrivals, departures, clock_only):
    return pd.concat(
        side(legs, clock_only).assign(Flight=legs["flight"], Direction=legs["phase"])
        for legs in (arrivals, departures)
    )


def by_flight(arrivals, departures, clock_only):
    inbound = far_side(arrivals, clock_only).join(side(arrivals, clock_only).drop(columns="Date"))
    outbound = side(departures, clock_only).join(far_side(departures, clock_only).drop(columns="Date"))
    inbound = inbound.assign(Flight=arrivals["flight"], From=arrivals["far"], To="JFK")
    outbound = outbound.assign(Flight=departures["flight"], From="JFK", To=departures["far"])
    return pd.concat([inbound, outbound])


def by_turnaround(arrivals, departures, clock_only):
    rows = side(arrivals, clock_only).join(side(departures, clock_only).drop(columns="Date"))
    flights = {"Arr flight": arrivals["flight"], "Dep flight": departures["flight"]}
    # One aircraft comes back from a local flight.
    return rows.assign(**flights, From=arrivals["far"].mask(arrivals.index == 0, "JFK"), To=departures["far"])


def assert_same(table, truth):
    table, truth = table.set_index("flight").sort_index(), truth.set_index("flight").sort_index()
    assert list(table.index) == list(truth.index) and list(table["phase"]) == list(truth["phase"])
    np.testing.assert_array_equal(table["taxi_minutes"], (truth["end"] - truth["start"]).dt.seconds / 60)
    start = table["block_time"].where(table["phase"] == "departure", table["runway_time"])
    for read, true in ((start, truth["start"]), (table["scheduled_time"], truth["due"])):
        # A local time in the hour that autumn repeats cannot say which pass it means.
        repeated = true.between("2024-11-03 05:00Z", "2024-11-03 06:59Z")
        error = (read - true).abs().dt.total_seconds()
        assert (read.isna() == true.isna()).all()
        assert not (error[~repeated] > 0).any() and error[repeated].isin([0, 3600]).all()


@pytest.mark.parametrize("clock_only", [False, True])
@pytest.mark.parametrize("layout", [by_movement, by_flight, by_turnaround])
def test_every_layout_reads_back_in_overlapping_exports(tmp_path, layout, clock_only, seed=0):
    rng = np.random.default_rng([seed, clock_only, len(layout.__name__)])
    arrivals, departures = rotations(rng)
    # The first export has 160 aircraft, of which the second repeats 80. In it, some have yet to leave,
    # some are taxiing, and some have a take-off that is corrected later.
    early = departures[:160].copy()
    flown = early.index[80:][early["end"][80:].notna()]
    early.loc[flown[:10], ["start", "end"]] = pd.NaT
    early.loc[flown[10:20], "end"] = pd.NaT
    early.loc[flown[20:30], "end"] -= pd.Timedelta(minutes=2)
    exports = [layout(arrivals[:160], early, clock_only), layout(arrivals[80:], departures[80:], clock_only)]
    paths = [tmp_path / "first.csv", tmp_path / "second.csv"]
    for export, path in zip(exports, paths, strict=True):
        export.sample(frac=1, random_state=seed).to_csv(path, index=False)
    reading = read_flights(paths, "JFK")
    assert_same(reading.movements, pd.concat([arrivals, departures]))
    assert reading.left_out == {"repeat of another row": 130, REPLACED: 30}
    assert len(reading.movements) + sum(reading.left_out.values()) == 4 * 160
