import numpy as np
import pandas as pd
import pytest

from taxilib.sources.tracks import taxi
from taxilib.sources.tracks.route import count_turns, smooth_route


def assert_turnaround(field, found, seconds=2, metres=15):
    m = found.movements
    assert found.rejected.empty
    assert m[["phase", "flight", "airline", "stand", "apron", "runway", "turns"]].to_numpy().tolist() == [
        ["arrival", "ABC1", "ABC", "007", "North", "09", 2],
        ["departure", "ABC2", "ABC", "007", "North", "09", 2],
    ]
    assert field.seconds(m["block_time"]).tolist() == pytest.approx([280, 2000], abs=seconds)
    assert field.seconds(m["runway_time"]).tolist() == pytest.approx([100, 2540], abs=seconds)
    assert m["taxi_minutes"].tolist() == pytest.approx([3, 9], abs=seconds / 30)
    assert m["taxi_distance_m"].tolist() == pytest.approx([900, 1700], abs=2 * metres)
    assert m["straight_distance_m"].tolist() == pytest.approx(np.hypot([600, 1400], 300), abs=metres)


def test_an_aircraft_that_arrives_and_leaves_gives_both_hand_worked_movements(field):
    assert_turnaround(field, field.read(field.reports()))


@pytest.mark.parametrize("seed", range(8))
def test_jitter_repeats_wild_positions_and_flicker_change_little(field, seed):
    rng = np.random.default_rng(seed)
    reports = field.reports(jitter=2, seed=seed)
    n, place = len(reports), ["latitude", "longitude"]
    reports.loc[rng.random(n) < 0.01, "latitude"] += 0.01
    reports[place] = reports[place].mask(pd.Series(rng.random(n) < 0.2), axis=0).ffill()
    reports["onground"] ^= rng.random(n) < 0.02
    assert_turnaround(field, field.read(reports), seconds=10, metres=25)


def test_row_order_and_overlap_change_nothing(field):
    reports = field.reports(jitter=2)
    shuffled = pd.concat([reports, reports[::3]]).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(field.read(shuffled).movements, field.read(reports).movements)


def test_a_long_false_airborne_flag_on_the_taxiway_is_no_flight(field):
    reports = field.reports()
    reports.loc[field.seconds(reports["timestamp"]).between(2260, 2400), "onground"] = False
    assert_turnaround(field, field.read(reports))


def test_a_flag_set_by_speed_is_corrected_by_the_altitude(field):
    reports = field.reports()
    reports["onground"] = field.seconds(reports["timestamp"]).between(115, 2525)
    assert_turnaround(field, field.read(reports))


def test_a_transponder_switched_off_on_the_stand_loses_nothing(field):
    reports = field.reports()
    assert_turnaround(field, field.read(reports[~field.seconds(reports["timestamp"]).between(300, 1990)]))


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("metres", [40, 3000])
def test_a_jump_in_the_outermost_parked_report_does_not_move_the_block_time(field, end, metres):
    marks = ((1800, 0, 300), *field.departure) if end == 0 else (*field.arrival, (480, 0, 300))
    reports = field.reports(marks, step=8)
    reports.loc[reports.index[end], "longitude"] += metres / 111_319.5
    block_time = field.seconds(field.read(reports).movements["block_time"]).item()
    assert block_time == pytest.approx(2000 if end == 0 else 280, abs=5)


def test_a_tow_between_stands_is_no_taxi(field):
    tow = (
        (950, 0, 300),
        (1000, 0, 200),
        (1100, 300, 200),
        (1150, 300, 300),
        (2000, 300, 300),
        (2100, 300, 200),
    )
    m = field.read(field.reports(field.arrival + tow + field.departure[3:])).movements
    assert m["stand"].tolist() == ["007", "B2"]
    assert field.seconds(m["block_time"]).tolist() == pytest.approx([280, 2000], abs=2)


def test_a_wait_on_a_deicing_pad_is_part_of_the_taxi(field):
    pad = [(-800, 230), (-600, 230), (-600, 330), (-800, 330), (-800, 230)]
    field.elements.append(field.way(pad, aeroway="apron", name="De-Icing Pad"))
    field.elements.append(field.way([(-700, 240), (-700, 300)], aeroway="parking_position", ref="P1"))
    there = ((1000, 0, 300), (1100, 0, 200), (1200, -700, 200), (1250, -700, 300), (2200, -700, 300))
    m = field.read(field.reports((*there, (2250, -700, 200), *field.departure[3:]))).movements
    assert m["stand"].item() == "007"
    assert m["taxi_minutes"].item() == pytest.approx(1540 / 60, abs=0.1)


def test_backtracking_on_the_runway_counts_as_route(field):
    out = ((2000, 0, 300), (2100, 0, 200), (2200, 600, 200), (2230, 600, 0), (2480, -1400, 0))
    m = field.read(field.reports(out + field.departure[5:])).movements
    assert m["taxi_distance_m"].item() == pytest.approx(100 + 600 + 200 + 2000, rel=0.02)


def test_a_turn_after_take_off_leaves_the_take_off_in_place(field):
    climb = ((2600, 4400, 0), (2700, 3000, -2900), (2780, -3000, -2900))
    m = field.read(field.reports(field.departure[:-1] + climb, step=5)).movements
    assert field.seconds(m["runway_time"]).item() == pytest.approx(2540, abs=3)


@pytest.mark.parametrize("first_seen", [2025, 2050, 2075, 2100, 2200])
def test_a_track_first_seen_after_off_block_gives_no_movement(field, first_seen):
    reports = field.reports(field.departure)
    found = field.read(reports[field.seconds(reports["timestamp"]) >= first_seen])
    assert found.movements.empty
    assert found.rejected["reason"].tolist() == [taxi.LOWER_BOUND]


@pytest.mark.parametrize("last_seen", [240, 255, 270])
def test_a_track_lost_before_in_block_gives_no_movement(field, last_seen):
    reports = field.reports(field.arrival)
    found = field.read(reports[field.seconds(reports["timestamp"]) <= last_seen])
    assert found.movements.empty
    assert found.rejected["reason"].tolist() == [taxi.LOWER_BOUND]


def test_an_aircraft_seen_at_rest_short_of_the_mark_is_parked(field):
    found = field.read(field.reports((*field.arrival[:-1], (264, 0, 260), (400, 0, 260))))
    assert field.seconds(found.movements["block_time"]).item() == pytest.approx(264, abs=2)


@pytest.mark.parametrize(
    ("silence", "reason"),
    [
        ((2510, 2560), taxi.RUNWAY_GAP),
        ((2300, 2400), taxi.ROUTE_GAP),
        ((1950, 2200), taxi.STAND_GAP),
        ((0, 2300), taxi.NO_STAND),
        ((0, 2253), taxi.LOWER_BOUND),
        ((2450, 3000), taxi.NO_FLIGHT),
    ],
)
def test_a_gap_that_hides_something_is_rejected_with_its_reason(field, silence, reason):
    reports = field.reports(((1800, 0, 300), *field.departure))
    found = field.read(reports[~field.seconds(reports["timestamp"]).between(*silence)])
    assert found.movements.empty
    assert found.rejected["reason"].tolist() == [reason]


def test_leaving_the_pavement_is_rejected(field):
    across = (*field.departure[:3], (2340, -700, 500), *field.departure[3:])
    assert field.read(field.reports(across)).rejected["reason"].tolist() == [taxi.OFF_PAVEMENT]
    sideways = (*field.departure[:-2], (2540, -1400, -1600), (2600, -1400, -5800))
    assert field.read(field.reports(sideways)).rejected["reason"].tolist() == [taxi.NO_RUNWAY]


@pytest.mark.parametrize("seed", range(5))
def test_a_parked_aircraft_never_moves_however_it_jitters(field, seed):
    reports = field.reports(((200, 0, 300), (2000, 0, 300)), step=1, jitter=150, seed=seed)
    reports["onground"] = np.random.default_rng(seed).random(len(reports)) > 0.1
    found = field.read(reports)
    assert found.movements.empty
    assert len(found.rejected)


def test_a_touch_and_go_is_no_movement(field):
    circuit = field.reports(((40, -5200, 0), (160, 3200, 0)), ground=(100, 115)).assign(icao24="aaaaaa")
    assert_turnaround(field, field.read(pd.concat([circuit, field.reports()])))


def test_standing_in_a_queue_adds_no_distance():
    x = np.r_[np.arange(0, 500, 10), np.full(600, 500), np.arange(500, 1001, 10)]
    route = smooth_route(np.c_[x, 0 * x] + np.random.default_rng(0).normal(0, 3, (len(x), 2)))
    assert np.hypot(*np.diff(route, axis=0).T).sum() == pytest.approx(1000, rel=0.01)
    assert count_turns(route) == 0


@pytest.mark.parametrize(
    ("route", "turns"),
    [
        ([(0, 0), (500, 0)], 0),
        ([(0, 0), (500, 0), (1000, 200)], 0),
        ([(0, 0), (500, 0), (530, 10), (550, 30), (560, 60), (560, 500)], 1),
        ([(0, 0), (500, 0), (500, 50), (900, 50)], 2),
        ([(0, 0), (500, 0), (500, 300), (0, 300)], 2),
    ],
)
def test_turns_are_counted_as_by_hand(route, turns):
    assert count_turns(np.array(route, float)) == turns
