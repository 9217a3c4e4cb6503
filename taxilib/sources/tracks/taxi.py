"""From a spell on the ground to one taxi, or the reason why it cannot be trusted.

A departure is an arrival played backwards. Both are followed from the runway to the stand, so that the
first time the aircraft reaches its parking place settles the block time, however it jitters afterwards.
"""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from taxilib.sources.tracks.cleaning import Track, Visit, distance, runs
from taxilib.sources.tracks.layout import STAND_REACH_M, Layout, Runway, within
from taxilib.sources.tracks.route import CENTRELINE_M, RUNWAY_EDGE_M, smooth_route

RUNWAY_GAP_S = 30.0
FLAG_ERROR_S = 45.0  # the most by which the ground flag may miss lift-off or touchdown
ALTITUDE_STEP_FT, LEVEL_S = 25.0, 4.0  # a descent stays within one step of the altitude for less long
PARKED_M = 15.0
PARKED_S = 600.0  # a shorter halt on the way is a wait, such as starting the engines
AT_REST_S = 30.0
JITTER_S, JUMP_M = 60.0, 70.0
AT_STOP_M = 20.0  # from a stand's mark to the antenna of an aircraft that has yet to leave it
STAND_GAP_S, STAND_GAP_M = 120.0, 30.0
ROUTE_GAP_M = 500.0
PAVEMENT_M, OFF_PAVEMENT_SHARE = 50.0, 0.2

NO_FLIGHT = "parked, or no take-off or landing seen"
RUNWAY_GAP = "gap at the take-off or landing"
NO_RUNWAY = "not on a mapped runway"
NO_STAND = "does not reach a mapped stand"
LOWER_BOUND = "first seen after off-block, or lost before in-block"
STAND_GAP = "gap at the stand"
ROUTE_GAP = "gap along the route"
OFF_PAVEMENT = "strays from the taxiways"


class Untrusted(Exception):
    """A track gives no movement; the message is the reason."""


@dataclass(frozen=True)
class Taxi:
    """One taxi. Times are seconds since 1970, and `route` runs from the stand to the runway in metres."""

    block_time: float
    runway_time: float
    runway: str
    route: np.ndarray
    track: Track


def follow(visit: Visit, phase: str, layout: Layout) -> Taxi:
    """Return the visit's departure or arrival, or raise `Untrusted`."""
    sign = 1 if phase == "arrival" else -1
    air, ground = (
        replace(part, time=sign * part.time)[::sign]
        for part in (visit.before if phase == "arrival" else visit.after, visit.ground)
    )
    runway_time = _runway_time(air, ground)
    approach = air.xy[np.abs(distance(air.xy, ground.xy[0]) - 400).argmin()]
    runway = layout.runway_under(ground.xy[0], sign * (ground.xy[0] - approach))
    if runway is None:
        raise Untrusted(NO_RUNWAY)
    roll, turn_off = _end_of_roll(ground, runway, sign)
    taxiing = ground[roll:]
    place = _parking_place(taxiing, layout)
    reached, block_time = _block_time(taxiing, place)

    path = np.vstack([turn_off, taxiing.xy[1:reached], place])
    if distance(path[1:], path[:-1]).max() > ROUTE_GAP_M:
        raise Untrusted(ROUTE_GAP)
    route = smooth_route(path[::-1])
    along = shapely.get_coordinates(shapely.segmentize(shapely.LineString(route), PAVEMENT_M))
    if (~within(layout.pavement, along, PAVEMENT_M)).mean() > OFF_PAVEMENT_SHARE:
        raise Untrusted(OFF_PAVEMENT)
    parts = zip(vars(air).values(), vars(ground).values(), strict=True)
    whole = Track(*(np.concatenate(pair) for pair in parts))
    whole = replace(whole, time=sign * whole.time)[::sign]
    return Taxi(sign * block_time, sign * runway_time, runway.name, route, whole)


def _runway_time(air: Track, ground: Track) -> float:
    """Return the time of touchdown.

    Many transponders set the ground flag by speed, well along the roll. Where the altitude has already
    been level before the flag changes, touchdown is where it levelled.
    """
    times = np.r_[air.time, ground.time[0]]
    first = len(air)
    known = np.flatnonzero(np.isfinite(air.altitude) & (air.time >= ground.time[0] - FLAG_ERROR_S))
    if len(known):
        level = known[air.altitude[known] <= air.altitude[known[-1]] + ALTITUDE_STEP_FT]
        if level[0] > known[0] and np.ptp(air.time[level]) > LEVEL_S:
            first = level[0]
    if times[first] - times[first - 1] > RUNWAY_GAP_S:
        raise Untrusted(RUNWAY_GAP)
    return float(times[first - 1 : first + 1].mean())


def _end_of_roll(ground: Track, runway: Runway, sign: int) -> tuple[int, np.ndarray]:
    """Return the last report of the roll, and where the aircraft leaves the centreline or turns back."""
    along, aside = runway.locate(ground.xy)
    off = max(int(np.r_[aside > RUNWAY_EDGE_M, True].argmax()), 1)
    last = int(np.where(aside[:off] <= CENTRELINE_M, sign * along[:off], -np.inf).argmax())
    reach = along[last]
    # The turn-off lies between two reports, where the exit, drawn backwards, meets the centreline.
    onward = np.flatnonzero(aside[last + 1 :] > aside[last + 1 :][:1] + CENTRELINE_M) + last + 1
    if len(onward) and aside[last + 1] > CENTRELINE_M:
        first, second = last + 1, onward[0]
        slope = (along[second] - along[first]) / (aside[second] - aside[first])
        reach = sign * max(
            sign * reach, min(sign * along[first], sign * (along[first] - slope * aside[first]))
        )
    return last, runway.start + reach * runway.direction


def _parking_place(track: Track, layout: Layout) -> np.ndarray:
    """Return where the aircraft first parks, or else where its track ends, if that is at a stand."""
    on_stand = layout.on_stand(track.xy)
    for off in runs(~on_stand):
        if off.start > 0 and off.stop < len(track) and np.ptp(track.time[off]) < JITTER_S:
            on_stand[off] = True
    for stay in runs(on_stand):
        if np.ptp(track.time[stay]) >= PARKED_S:
            place = _resting_place(track[stay])
            if layout.on_stand(place[None])[0]:
                return place

    # The very last report may be one of the jumps that a parked aircraft's position makes.
    resting = track[distance(track.xy, np.median(track.xy[-5:], axis=0)) <= PARKED_M]
    place, rested = track.xy[-1], np.ptp(resting.time) if len(resting) > 2 else 0
    if rested > AT_REST_S and distance(rest := _resting_place(resting), place) < JUMP_M:
        place = rest
    if not within(layout.stands, place[None], STAND_REACH_M)[0]:
        raise Untrusted(NO_STAND)
    # Anywhere else on the lead-in line, or on the taxiway behind it, the aircraft is already under way.
    reach = STAND_REACH_M if rested > JITTER_S and layout.on_stand(place[None])[0] else AT_STOP_M
    if not within(layout.noses, place[None], reach)[0]:
        raise Untrusted(LOWER_BOUND)
    return place


def _resting_place(track: Track) -> np.ndarray:
    """Return the median position over time; a transponder switched off leaves few reports of a long stay."""
    return np.quantile(track.xy, 0.5, axis=0, weights=np.gradient(track.time), method="inverted_cdf")


def _block_time(track: Track, place: np.ndarray) -> tuple[int, float]:
    """Return the first report at the parking place, and the time at which the aircraft stopped there.

    The last metres are lost in the jitter, so they are covered at the speed of the metres before them.
    """
    away = distance(track.xy, place)
    reached = int((away <= max(PARKED_M, away.min())).argmax())
    if reached == 0:
        raise Untrusted(NO_STAND)
    last = reached - 1
    if track.time[reached] - track.time[last] > STAND_GAP_S and away[last] > STAND_GAP_M:
        raise Untrusted(STAND_GAP)
    earlier = np.flatnonzero(away[:last] >= away[last] + PARKED_M).max(initial=0)
    speed = (away[earlier] - away[last]) / max(track.time[last] - track.time[earlier], 1)
    stops = track.time[last : reached + 1] + away[last : reached + 1] / max(speed, 0.5)
    return reached, float(np.clip(stops.min(), track.time[last], track.time[-1]))
