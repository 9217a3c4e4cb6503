import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.features.congestion import INDICES, congestion_indices, placebo_indices
from taxilib.features.counting import Events, count_pending

ORIGIN = pd.Timestamp("2024-03-05", tz="UTC")


def random_flights(seed, n=120):
    """Whole minutes on a short day, so ties abound; some flights are cancelled, unscheduled or unfinished."""
    rng = np.random.default_rng(seed)
    scheduled = rng.integers(0, 300, n).astype(float)
    start = scheduled + rng.integers(-10, 50, n)
    start[rng.random(n) < 0.1] = np.nan
    end = start + rng.integers(0, 30, n)
    end[rng.random(n) < 0.05] = np.nan
    scheduled[(rng.random(n) < 0.1) & ~np.isnan(start)] = np.nan
    return pd.DataFrame({"out": rng.random(n) < 0.5, "scheduled": scheduled, "start": start, "end": end})


def table(flights):
    def clock(minutes):
        return (ORIGIN + pd.to_timedelta(minutes, unit="min")).dt.as_unit("us")

    return pd.DataFrame(
        {
            "timezone": "America/Chicago",
            "phase": np.where(flights.out, "departure", "arrival"),
            "block_time": clock(flights.start.where(flights.out, flights.end)),
            "runway_time": clock(flights.end.where(flights.out, flights.start)),
            "scheduled_time": clock(flights.scheduled),
            "taxi_minutes": flights.end - flights.start,
        }
    )


def as_printed(others, t, takeoff):
    """Eqs. 1 to 16, one flight at a time. `others` holds (is a departure, start, end, runway time)."""
    counts = dict.fromkeys(INDICES, 0)
    for out, start, end, runway in others:
        side = "1" if out else "2"
        counts["SIFI" + side] += start < t < end
        counts["SCFI" + side] += end > t and start < takeoff
        counts["AQLI" + side] += t < runway < takeoff
        counts["SRDI" + side] += t - 15 < runway < t + 15
    return counts


def flown(flights):
    return [f for f in flights.itertuples() if f.out and f.end >= f.start]


@pytest.mark.parametrize("seed", range(5))
def test_hindsight_equals_the_printed_equations(seed):
    flights, expected = random_flights(seed), {}
    rows = list(flights.itertuples())
    for own in flown(flights):
        others = [
            (f.out, f.start, f.start + 180 if np.isnan(f.end) else f.end, f.end if f.out else f.start)
            for f in rows
            if f.Index != own.Index
        ]
        expected[own.Index] = as_printed(others, own.start, own.end)
    assert congestion_indices(table(flights), "hindsight").to_dict("index") == expected


def guess(f, t, taxi_out, usual, taxi_in):
    """What a controller at time t would write down for flight f, whose own typical time is `taxi_out`."""
    soon, nan = t + 1e-6, np.nan
    if f.end <= t:
        return f.out, f.start, f.end, f.end if f.out else f.start
    if t - 180 < f.start <= t:
        end = max(f.start + (taxi_out if f.out else taxi_in), soon)
        return f.out, f.start, end, end if f.out else f.start
    if f.start <= t or not f.scheduled > t - 30:
        return f.out, nan, nan, nan
    start = max(f.scheduled - (0 if f.out else taxi_in), soon)
    return f.out, start, start + (usual if f.out else taxi_in), start + usual if f.out else start


@pytest.mark.parametrize("seed", range(5))
def test_planned_equals_the_equations_on_the_times_expected_at_pushback(seed):
    flights, expected = random_flights(seed), {}
    rows = list(flights.itertuples())
    typical = np.random.default_rng(seed).integers(8, 25, len(flights))
    for own in flown(flights):
        t = own.start
        parked = np.mean([f.end - f.start for f in rows if not f.out and f.start < f.end <= t] or [15])
        usual = round(np.mean([60 * typical[f.Index] for f in rows if f.out and t - 60 < f.start <= t])) / 60
        others = [guess(f, t, typical[f.Index], usual, parked) for f in rows if f.Index != own.Index]
        expected[own.Index] = as_printed(others, t, t + typical[own.Index])
    assert congestion_indices(table(flights), "planned", pd.Series(typical)).to_dict("index") == expected


def test_a_flight_with_a_short_taxi_is_expected_to_overtake_one_with_a_long_taxi():
    flights = pd.DataFrame({"out": True, "scheduled": np.nan, "start": [0, 1, 2], "end": [30, 31, 32]})
    indices = congestion_indices(table(flights), "planned", pd.Series([25, 5, 10]))
    assert indices["SIFI1"].tolist() == [0, 1, 2]
    assert indices["AQLI1"].tolist() == [0, 0, 1]


@pytest.mark.parametrize("typical", [None, 12, 20.5, pd.Series(np.arange(300) % 17 + 5)])
@pytest.mark.parametrize("seed", range(6))
def test_planned_ignores_delays_and_cancellations_after_pushback(seed, typical):
    flights, rng = random_flights(seed, 300), np.random.default_rng(seed)
    now, changed = rng.integers(100, 250), flights.copy()
    later, unfinished = flights.start > now, flights.end > now
    changed.loc[unfinished, "end"] += rng.integers(60, 400, unfinished.sum())
    changed.loc[later, "start"] += rng.integers(0, 60, later.sum())
    changed.loc[later & (rng.random(300) < 0.4), ["start", "end"]] = np.nan
    revived = flights.start.isna()
    changed.loc[revived, ["start", "end"]] = [now + 1, now + 9]

    def so_far(known):
        both = [congestion_indices(table(f), known, typical) for f in (flights, changed)]
        return [
            indices[flights.start[both[0].index].le(now).reindex(indices.index, fill_value=False)]
            for indices in both
        ]

    pd.testing.assert_frame_equal(*so_far("planned"))
    assert not pd.DataFrame.equals(*so_far("hindsight"))


def test_placebo_counts_the_same_local_time_a_week_earlier_across_the_clock_change():
    week = 7 * 24 * 60 - 60  # clocks in Chicago went forward on 10 March 2024
    flights = pd.DataFrame(
        [(True, 0, 12), (True, 8, 18), (False, 15, 40), (True, 22, 45), (True, week + 10, week + 20)],
        columns=["out", "start", "end"],
    ).assign(scheduled=np.nan)
    placebo = placebo_indices(table(flights))
    assert placebo.loc[4].to_dict() == dict(zip(INDICES, [2, 0, 2, 1, 2, 1, 2, 1], strict=True))
    assert placebo.drop(4).isna().all(axis=None)


def test_with_no_timetable_arrivals_are_expected_at_the_last_hours_pace():
    landings = pd.DataFrame({"out": False, "start": np.arange(2.0, 200, 5)}).assign(end=lambda f: f.start + 4)
    ours = pd.DataFrame({"out": True, "start": [100.0], "end": 190})
    flights = pd.concat([landings, ours], ignore_index=True).assign(scheduled=np.nan)
    for known_by in (flights, flights[flights.start <= 100]):
        indices = congestion_indices(table(known_by), "planned", 20).iloc[0]
        assert indices[["SIFI2", "AQLI2", "SCFI2", "SRDI2"]].tolist() == [1, 4, 5, 6]


def test_no_arrivals_and_no_schedule_give_zero_arrival_counts():
    flights = random_flights(0)
    indices = congestion_indices(table(flights[flights.out]).drop(columns="scheduled_time"), "planned")
    assert not indices.filter(like="2").any(axis=None)
    assert indices["SCFI1"].any()


@pytest.mark.parametrize(
    ("known", "typical", "cause"),
    [("actual", None, "known"), ("planned", 0, "positive"), ("planned", pd.Series([12.0]), "every")],
)
def test_bad_arguments_name_the_cause(known, typical, cause):
    with pytest.raises(InputError, match=cause):
        congestion_indices(table(random_flights(0)), known, typical)


@pytest.mark.parametrize("n", [0, 1, 2, 7, 8, 64, 100])
def test_counts_equal_brute_force(n):
    rng = np.random.default_rng(n)
    due, done = np.where(rng.random((2, n)) < 0.1, np.nan, rng.integers(0, 20, (2, n)))
    a, b = rng.integers(-1, 22, (2, 50, 1)).astype(float)
    assert (count_pending(due, done, a[:, 0], b[:, 0]) == ((due < a) & ~(done <= b)).sum(axis=1)).all()
    assert (Events(due).between(a[:, 0], b[:, 0]) == ((a < due) & (due < b)).sum(axis=1)).all()
