"""Aircraft landing, taxiing, parking and queueing for the runway, as a discrete-event simulation."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import simpy

from taxilib.simulation.airports import STAND_DEPTH_M, Airport, Route, Runway, Stand
from taxilib.simulation.schedule import FLEET
from taxilib.simulation.weather import STEP_S

PUSHBACK_S, PARKING_S = 70, 25  # to cover a stand's lead-in line, out and in
LINE_UP_S, TAKE_OFF_ROLL_S, LANDING_ROLL_S = 20, 35, 40
HOLDING_POINT_M = 90  # from the runway's centreline
TURN_S = 20
GIVE_WAY_S = 45  # for each aircraft pushing back or starting up on the same apron
TURNAROUND_S = 1800
SEPARATION_S = 90
WAKE_SEPARATION_S = {("heavy", "medium"): 130, ("heavy", "light"): 160, ("medium", "light"): 110}
FOG_TAXI, FOG_SEPARATION, STORM_SEPARATION = 1.6, 1.3, 1.9  # multiples of the usual times

Process = Generator[simpy.Event, Any, Any]


@dataclass
class Taxi:
    """One movement. `marks` are (time, metres from the stand), between which the speed is steady."""

    visit: int
    phase: str
    stand: Stand
    runway: str
    sign: int
    route: Route
    marks: list[tuple[float, float]] = field(default_factory=list)
    block_time: float = np.nan
    runway_time: float = np.nan


@dataclass
class _Queue:
    """A runway in use: who waits for it, how many are bound for it, and who used it last."""

    runway: Runway
    turn: simpy.PriorityResource
    bound: int = 0
    last_time: float = -np.inf
    last_wake: str = "light"


class Surface:
    """An airport at work. Nothing here is random: chance comes with the visits and the weather."""

    def __init__(self, airport: Airport, weather: pd.DataFrame, cap: int | None = None) -> None:
        self.airport = airport
        self.env = simpy.Environment()
        self.queues = [_Queue(runway, simpy.PriorityResource(self.env)) for runway in airport.runways]
        self.places = simpy.Resource(self.env, cap) if cap else None
        self.free = {apron.name: simpy.PriorityStore(self.env) for apron in airport.aprons}
        for apron in airport.aprons:
            for stand in apron.stands:
                self.free[apron.name].put(stand)
        self.lanes = {apron.name: apron.stands[0].lane for apron in airport.aprons}
        self.pushing: Counter[str] = Counter()
        self.taxis: list[Taxi] = []
        fog, storm = weather["fog"], weather["storm"]
        self.signs = np.where((weather["wind_from"] - airport.heading + 90) % 360 <= 180, 1, -1).tolist()
        self.slowness = np.where(fog, FOG_TAXI, 1).tolist()
        self.spacing = np.select([storm, fog], [STORM_SEPARATION, FOG_SEPARATION], 1).tolist()

    def run(self, visits: pd.DataFrame) -> list[Taxi]:
        """Return the taxis of the visits, with times in seconds after the first weather report."""
        self.env.process(self._feed(visits))
        self.env.run()
        return self.taxis

    def _feed(self, visits: pd.DataFrame) -> Process:
        for visit in visits.sort_values("approaches", kind="stable").itertuples():
            yield self._until(visit.approaches)
            self.env.process(self._visit(visit))

    def _visit(self, visit: Any) -> Process:
        stand = yield from self._arrive(visit)
        yield self._until(max(visit.ready, self.env.now + TURNAROUND_S))
        if self.places is None:
            yield from self._depart(visit, stand)
            return
        with self.places.request() as place:  # held on the stand until fewer than the cap are taxiing out
            yield place
            yield from self._depart(visit, stand)
            yield self.env.timeout(LINE_UP_S + TAKE_OFF_ROLL_S)

    def _arrive(self, visit: Any) -> Process:
        queue = self._choose("arrival", self.lanes[visit.apron])
        yield from self._clearance(queue, visit, priority=0)
        sign = self._now(self.signs)
        # Touchdown follows its clearance as late as lift-off does, so the runway times keep the separation.
        landed = self.env.now + LINE_UP_S + TAKE_OFF_ROLL_S
        yield self._until(landed + LANDING_ROLL_S + LINE_UP_S)
        clear = self.env.now
        stand = yield self.free[visit.apron].get()
        taxi = self._taxi(visit, "arrival", stand, queue, sign)
        hold = taxi.route.length - HOLDING_POINT_M
        taxi.marks += [(clear - LINE_UP_S, taxi.route.length), (clear, hold), (self.env.now, hold)]
        yield self._move(taxi, STAND_DEPTH_M, self._rolling_time(taxi, visit) * visit.pace_in)
        yield self._move(taxi, STAND_DEPTH_M, visit.marshal_s + GIVE_WAY_S * self.pushing[visit.apron])
        yield self._move(taxi, 0, PARKING_S)
        taxi.runway_time, taxi.block_time = landed, self.env.now
        return stand

    def _depart(self, visit: Any, stand: Stand) -> Process:
        queue = self._choose("departure", stand.position)
        taxi = self._taxi(visit, "departure", stand, queue, self._now(self.signs))
        taxi.block_time = self.env.now
        taxi.marks.append((self.env.now, 0))
        start_up = FLEET[visit.aircraft_type].start_up_s * visit.start_up
        give_way = GIVE_WAY_S * self.pushing[visit.apron]
        self.pushing[visit.apron] += 1
        yield self._move(taxi, STAND_DEPTH_M, PUSHBACK_S)
        yield self._move(taxi, STAND_DEPTH_M, start_up + give_way)
        self.pushing[visit.apron] -= 1
        self.free[visit.apron].put(stand)
        hold = taxi.route.length - HOLDING_POINT_M
        yield self._move(taxi, hold, self._rolling_time(taxi, visit) * visit.pace_out)
        yield self._move(taxi, hold, visit.flow_hold_s)
        yield from self._clearance(queue, visit, priority=1)
        taxi.marks += [(self.env.now, hold), (self.env.now + LINE_UP_S, taxi.route.length)]
        taxi.runway_time = self.env.now + LINE_UP_S + TAKE_OFF_ROLL_S

    def _choose(self, phase: str, position: complex) -> _Queue:
        """Return the runway that promises the least taxiing and waiting, and count the aircraft in."""

        def promise(queue: _Queue) -> float:
            route = self.airport.route(position, queue.runway.junction(phase, self._now(self.signs)))
            return route.length / FLEET["A320"].speed_m_s + SEPARATION_S * queue.bound / 3

        queue = min((one for one in self.queues if one.runway.use in (phase, "mixed")), key=promise)
        queue.bound += 1
        return queue

    def _clearance(self, queue: _Queue, visit: Any, priority: int) -> Process:
        """Wait for one's turn, lowest `priority` first, and then for the wake of the aircraft ahead."""
        wake = FLEET[visit.aircraft_type].wake
        with queue.turn.request(priority) as turn:
            yield turn
            gap = WAKE_SEPARATION_S.get((queue.last_wake, wake), SEPARATION_S) * self._now(self.spacing)
            yield self._until(queue.last_time + gap)
            queue.last_time, queue.last_wake = self.env.now, wake
            queue.bound -= 1

    def _taxi(self, visit: Any, phase: str, stand: Stand, queue: _Queue, sign: int) -> Taxi:
        route = self.airport.route(stand.position, queue.runway.junction(phase, sign))
        self.taxis.append(Taxi(visit.Index, phase, stand, queue.runway.names[sign < 0], sign, route))
        return self.taxis[-1]

    def _rolling_time(self, taxi: Taxi, visit: Any) -> float:
        """Return the seconds between the apron's lane and the holding point, at an average pilot's pace."""
        metres = taxi.route.length - STAND_DEPTH_M - HOLDING_POINT_M
        seconds = metres / FLEET[visit.aircraft_type].speed_m_s + TURN_S * taxi.route.turns
        return seconds * self._now(self.slowness)

    def _move(self, taxi: Taxi, metres: float, seconds: float) -> simpy.Event:
        taxi.marks.append((self.env.now + seconds, metres))
        return self.env.timeout(seconds)

    def _until(self, time: float) -> simpy.Event:
        return self.env.timeout(max(time - self.env.now, 0))

    def _now(self, by_report: list[Any]) -> Any:
        return by_report[min(int(self.env.now // STEP_S), len(by_report) - 1)]
