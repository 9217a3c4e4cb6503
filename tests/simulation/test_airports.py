import functools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from metar.Metar import Metar

import taxilib
from taxilib.errors import InputError
from taxilib.features.factors import FACTORS, LOW_COST, taxi_factors
from taxilib.movements import OPTIONAL, fingerprint, local_day, local_time, seconds, taxied
from taxilib.simulation import NO_EFFECT, TRUE_CAUSES, simulate
from taxilib.simulation.airports import Airport
from taxilib.simulation.schedule import draw_visits, timetable
from taxilib.simulation.surface import Surface
from taxilib.simulation.weather import draw_weather
from taxilib.sources import read_flights

CODES = ["SOLO", "DUAL", "TRIO"]
DAYS = 21
every_airport = pytest.mark.parametrize("code", CODES)


@functools.cache
def run(code):
    return simulate(code, days=DAYS, seed=0)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return functools.cache(lambda code: run(code).write(tmp_path_factory.mktemp(code)))


@pytest.fixture(scope="module")
def factors(files):
    @functools.cache
    def table(code):
        movements = run(code).movements
        found = taxi_factors(movements, taxilib.read_weather(files(code)[1]), "hindsight")
        return found.assign(taxi=movements["taxi_minutes"], phase=movements["phase"])

    return table


def strips(movements):
    names = {
        name: runway.y for runway in Airport(movements["airport"].iloc[0]).runways for name in runway.names
    }
    return movements["runway"].map(names)


@every_airport
def test_taxi_out_is_like_a_real_hubs(code):
    departures = taxied(run(code).movements, "departure")
    taxi = departures["taxi_minutes"]
    off_block, take_off = seconds(departures["block_time"]), seconds(departures["runway_time"])
    taxiing = [((off_block < now) & (take_off > now)).sum() for now in off_block]
    assert 15 < taxi.mean() < 30
    assert 7 < taxi.std() < 15
    assert taxi.skew() > 0.8
    assert 0.2 < np.corrcoef(taxiing, taxi)[0, 1] < 0.7


@pytest.mark.parametrize(("code", "size"), [("SOLO", 150), ("DUAL", 300), ("TRIO", 450)])
def test_the_schedule_repeats_in_local_time_and_has_peaks(code, size):
    movements = run(code).movements
    assert local_day(movements).unique().tolist() == list(pd.date_range("2024-03-01", periods=DAYS))
    departures = movements[movements["phase"] == "departure"]
    assert len(departures) / DAYS == pytest.approx(size, rel=0.05)
    clock = local_time(departures, departures["scheduled_time"])
    by_day = clock[clock.dt.hour != 3]  # the clocks skip from 2 to 3 on 10 March
    assert (by_day.dt.time.groupby(departures["flight"]).nunique() == 1).all()
    by_hour = clock.dt.hour.value_counts().reindex(range(6, 22), fill_value=0)
    assert by_hour.max() > 1.5 * by_hour.mean()


def test_the_seed_alone_decides_the_files(tmp_path):
    first, again, other = (
        [path.read_bytes() for path in simulate("TRIO", 2, seed).write(tmp_path / str(i))]
        for i, seed in enumerate([3, 3, 4])
    )
    assert first == again
    assert first[0] != other[0] and first[1] != other[1]


@every_airport
def test_the_log_is_read_back_whole(code, files):
    reading = read_flights(files(code)[0], code)
    assert not reading.left_out
    assert set(OPTIONAL) - {"target_time"} <= set(reading.movements)
    assert taxied(reading.movements).notna().all().all()
    assert fingerprint(reading.movements) == fingerprint(run(code).movements)
    assert reading.movements["block_time"].dt.second.nunique() == 60


@every_airport
def test_cancelled_flights_keep_only_their_plan(code):
    movements = run(code).movements
    cancelled = movements[movements["block_time"].isna()]
    assert 0.005 < len(cancelled) / len(movements) < 0.03
    assert cancelled[["runway_time", "stand", "runway", "turns", "flow_control"]].isna().all().all()
    assert cancelled[["scheduled_time", "flight"]].notna().all().all()


def test_every_report_parses_strictly_and_is_read_back(files):
    written = run("DUAL").metars
    times = pd.to_datetime(written["valid"], utc=True)
    parsed = [
        Metar(text, month=t.month, year=t.year, strict=True)
        for text, t in zip(written["metar"], times, strict=True)
    ]
    assert [report.time for report in parsed] == times.dt.tz_localize(None).tolist()
    weather = taxilib.read_weather(files("DUAL")[1])
    assert weather["time"].tolist() == times.tolist()
    assert weather["temperature_c"].tolist() == [report.temp.value() for report in parsed]
    assert weather["thunderstorm"].tolist() == written["metar"].str.contains("TS").tolist()
    assert (weather["precipitation_mm"] > 0).tolist() == written["metar"].str.contains("RA ").tolist()
    assert (weather["visibility_m"] < 1000).tolist() == written["metar"].str.contains(" FG ").tolist()


@pytest.mark.parametrize(
    ("code", "uses"),
    [("SOLO", [2]), ("DUAL", [1, 1]), ("TRIO", [1, 1, 2])],
)
def test_runways_are_mixed_or_segregated(code, uses):
    movements = taxied(run(code).movements)
    assert sorted(movements.groupby(strips(movements))["phase"].nunique()) == uses
    assert set(movements.loc[movements["mission"] == "cargo", "apron"]) == (
        {"K"} if code == "TRIO" else set()
    )


@every_airport
def test_runway_times_keep_the_wake_separation(code):
    movements = taxied(run(code).movements).sort_values("runway_time")
    heavy = movements["aircraft_type"].isin(["B763", "B77W"])
    strip = strips(movements)
    gap = movements.groupby(strip)["runway_time"].diff().dt.total_seconds()
    behind_heavy = heavy.groupby(strip).shift(fill_value=False) & ~heavy
    assert gap.min() == pytest.approx(90, abs=1)
    assert gap[behind_heavy].min() == pytest.approx(130, abs=1)


@every_airport
def test_an_aircraft_leaves_the_stand_it_came_to_and_has_it_to_itself(code):
    for _, stand in taxied(run(code).movements).sort_values("block_time").groupby("stand"):
        before = stand.shift().iloc[1:]
        now = stand.iloc[1:]
        assert (now["phase"] != before["phase"]).all()
        assert (now["registration"] == before["registration"])[now["phase"] == "departure"].all()


@every_airport
def test_departures_use_the_runway_that_faces_the_wind(code, files):
    departures = taxied(run(code).movements, "departure")
    weather = taxilib.read_weather(files(code)[1])
    met = pd.merge_asof(departures, weather, left_on="block_time", right_on="time")
    headwind = np.cos(np.radians(met["wind_direction_deg"] - 10 * met["runway"].str[:2].astype(int)))
    on_the_report = met["block_time"] == met["time"]  # rounded up to the second, so perhaps just before it
    assert (headwind[~on_the_report] > -1e-9).all()
    assert met["runway"].str[:2].nunique() == 2


def test_routes_worked_by_hand():
    solo = Airport("SOLO")
    first = solo.aprons[0].stands[0]
    assert first.position == -960 + 340j
    route = solo.route(first.position, solo.runways[0].junction("departure", 1))
    assert (route.length, route.turns) == (60 + 140 + 600 + 200, 3)
    assert route.straight == pytest.approx(np.hypot(540, 340))
    route = solo.route(solo.aprons[2].stands[0].position, solo.runways[0].junction("arrival", -1))
    assert (route.length, route.turns) == (60 + 140 + 300 + 300 + 200 + 700 + 300 + 200, 7)


@every_airport
def test_no_two_stands_overlap(code):
    places = np.array([stand.position for apron in Airport(code).aprons for stand in apron.stands])
    assert np.abs(places[:, None] - places)[np.triu_indices(len(places), 1)].min() >= 70


def solo_taxi_out(n=1, fog=False, storm=False, **changes):
    """Return the taxi-out seconds of n equal aircraft that all become ready at once, with no luck."""
    weather = pd.DataFrame({"fog": [fog], "storm": storm, "wind_from": 90})
    plain = {"apron": "A", "aircraft_type": "A320", "approaches": 0, "ready": 9000, "flow_hold_s": 0}
    luck = {"start_up": 1, "marshal_s": 0, "pace_in": 1, "pace_out": 1}
    taxis = Surface(Airport("SOLO"), weather).run(pd.DataFrame([plain | luck | changes] * n))
    return [taxi.runway_time - taxi.block_time for taxi in taxis if taxi.phase == "departure"]


def test_taxi_out_worked_by_hand():
    standing, rolling = 70 + 240 + 20 + 35, (1000 - 60 - 90) / 7 + 3 * 20
    alone = standing + rolling
    assert solo_taxi_out() == pytest.approx([alone])
    assert solo_taxi_out(fog=True) == pytest.approx([standing + 1.6 * rolling])
    assert solo_taxi_out(flow_hold_s=600) == pytest.approx([alone + 600])
    assert solo_taxi_out(aircraft_type="B77W") == pytest.approx([70 + 400 + 55 + 850 / 5.5 + 60])
    assert solo_taxi_out(n=3) == pytest.approx([alone, alone + 90, alone + 180])
    assert solo_taxi_out(n=2, storm=True) == pytest.approx([alone, alone + 171])


def test_the_two_tables_name_paper_twos_factors():
    assert set(TRUE_CAUSES) | set(NO_EFFECT) < set(FACTORS)
    assert not set(TRUE_CAUSES) & set(NO_EFFECT)


@every_airport
def test_the_true_causes_show_in_the_files(code, factors):
    table = factors(code)
    table = table.assign(fog=table["Visibility"] < 1000, model=run(code).movements["aircraft_type"])
    terms = "TaxiDistance + TurnCount + fog + FlightsWithin15Min + C(model) + phase"
    t = smf.ols(f"taxi ~ {terms}", table).fit().tvalues
    causes = ["TaxiDistance", "fog[T.True]", "FlightsWithin15Min", "C(model)[T.B77W]", "phase[T.departure]"]
    assert (t[causes] > 4).all()
    # Arrivals do not queue, so the small cost of a turn stands clear of the noise.
    arrivals = table[(table["phase"] == "arrival") & ~table["fog"]]
    fit = smf.quantreg("taxi ~ TaxiDistance + TurnCount + C(model)", arrivals).fit()
    assert 60 * fit.params["TurnCount"] == pytest.approx(20, abs=8)


@every_airport
def test_the_factors_with_no_effect_say_nothing_of_taxi_time_or_its_causes(code, factors):
    table = factors(code)
    causes = table[["taxi", "TaxiDistance", "TurnCount", "FlightsWithin15Min", "Visibility"]]
    for name in NO_EFFECT:
        # Three weeks hold only some dozens of spells of weather, so chance alone gives about 0.1.
        limit = 0.05 if name == "IsLowCostCarrier" else 0.25
        assert causes.corrwith(table[name].astype(float)).abs().max() < limit, name


def test_rewriting_the_factors_with_no_effect_changes_no_time():
    airport, rng = Airport("TRIO"), np.random.default_rng(0)
    weather = draw_weather(pd.Timestamp("2024-02-29", tz=airport.timezone), 4, airport.heading, rng)

    def times(weather, **changes):
        visits = draw_visits(
            airport, pd.date_range("2024-03-01", periods=2), weather, np.random.default_rng(1)
        )
        return [
            (taxi.block_time, taxi.runway_time)
            for taxi in Surface(airport, weather).run(visits.assign(**changes))
        ]

    usual = times(weather)
    assert times(weather.assign(temperature=-20, dew_point=-20, wind_kt=50, rain=90), airline="WN") == usual
    assert times(weather.assign(fog=True)) != usual


@every_airport
def test_every_low_cost_flight_has_a_full_fare_twin(code):
    table = timetable(Airport(code))
    low_cost = table["airline"].isin(LOW_COST)
    alike = table.drop(columns=["airline", "number", "registration"])
    assert fingerprint(alike[low_cost]) == fingerprint(alike[~low_cost])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("DFW",), "SOLO, DUAL, TRIO"),
        (("SOLO", 0), "days"),
        (("SOLO", 1.5), "days"),
        (("SOLO", 1, -1), "seed"),
    ],
)
def test_a_wrong_request_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate(*arguments)
