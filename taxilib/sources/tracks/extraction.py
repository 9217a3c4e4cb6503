"""From the position reports of many aircraft to rows of the movement table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from taxilib.errors import InputError
from taxilib.movements import TIME_TYPE
from taxilib.sources.cells import listed
from taxilib.sources.files import FilePath, Paths, as_paths
from taxilib.sources.tracks.cleaning import Track, Visit, visits
from taxilib.sources.tracks.formats import LABELS, read_reports
from taxilib.sources.tracks.layout import Layout, read_layout
from taxilib.sources.tracks.route import FACTORS, route_factors
from taxilib.sources.tracks.taxi import NO_FLIGHT, Taxi, Untrusted, follow

AIRFIELD_MARGIN_M = 300.0
APPROACH_M = 3000.0  # reports farther than this from the airfield are not needed

_MOVEMENT = {
    "airport": "str",
    "phase": "str",
    "block_time": TIME_TYPE,
    "runway_time": TIME_TYPE,
    "taxi_minutes": "float64",
    **dict.fromkeys((*LABELS, "airline", "stand", "apron", "runway"), "str"),
    **dict.fromkeys(FACTORS, "float64"),
}
_REJECTED = {"flight": "str", "phase": "str", "first_seen": TIME_TYPE, "reason": "str"}


@dataclass(frozen=True)
class TrackMovements:
    """What a set of tracks gave.

    Attributes:
        movements: movement-table rows without `timezone`, in the order of their block times.
        taxis: each movement's route and cleaned track, in the same order.
        rejected: `flight`, `phase`, `first_seen` and `reason` of each track that gave no movement.
        rejected_tracks: the cleaned ground positions of those, in the same order.
        layout: the airport.
    """

    movements: pd.DataFrame
    taxis: list[Taxi]
    rejected: pd.DataFrame
    rejected_tracks: list[Track]
    layout: Layout


def read_track_movements(
    paths: Paths, layout_path: FilePath, airport: str, dates: str | None = None
) -> TrackMovements:
    """Return the movements in files of ADS-B tracks, and the tracks that were rejected.

    Args:
        paths: Files of the traffic library, OpenSky, readsb or Flightradar24, in any mixture and order.
        layout_path: The airport's runways, taxiways and stands, as Overpass JSON or X-Plane's `apt.dat`.
        airport: The airport's code.
        dates: "day-first" or "month-first", for dates that do not settle it themselves.

    Raises:
        InputError: A file cannot be read, or the tracks, the layout and the code are not of one airport.
    """
    paths, layout = as_paths(paths), read_layout(layout_path, airport)
    nearby = [_nearby(reports, layout) for path in paths for reports in read_reports(path, dates)]
    found = _extract(pd.concat(nearby), layout, airport)
    if not found.taxis and found.rejected.empty:
        raise InputError(
            f"No aircraft in {listed(path.name for path in paths)} is on the ground at the airport that "
            f"{layout_path} maps. Check that the tracks are of {airport}, and include ground positions."
        )
    return found


def _nearby(reports: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    x, y = layout.projection(reports.pop("longitude").to_numpy(), reports.pop("latitude").to_numpy())
    return reports.assign(x=x, y=y)[shapely.contains_xy(layout.outline.buffer(APPROACH_M), x, y)]


def _extract(reports: pd.DataFrame, layout: Layout, airport: str) -> TrackMovements:
    # Sorted by every column, so that neither the order of rows nor an overlap of files changes the result.
    reports = reports.sort_values(["aircraft", "time", "x", "y", "ground", "altitude", *LABELS])
    reports = reports.drop_duplicates(["aircraft", "time"])
    kept, rejected = [], []
    for visit, labels in _visits(reports, layout):
        ground = visit.ground
        phases = [phase for phase, air in (("arrival", visit.before), ("departure", visit.after)) if len(air)]
        if not phases:
            row = _labels(labels, ground.time[0]) | {"first_seen": ground.time[0], "reason": NO_FLIGHT}
            rejected.append((row, ground))
        for phase in phases:
            # The callsign changes at the stand, so each taxi takes the one it had on the runway.
            row = {"phase": phase} | _labels(labels, ground.time[0 if phase == "arrival" else -1])
            try:
                taxi = follow(visit, phase, layout)
            except Untrusted as reason:
                rejected.append((row | {"first_seen": ground.time[0], "reason": str(reason)}, ground))
            else:
                kept.append((row | {"airport": airport} | _measures(taxi, layout), taxi))
    kept.sort(key=lambda pair: pair[0]["block_time"])
    rejected.sort(key=lambda pair: pair[0]["first_seen"])

    movements = _table([row for row, _ in kept], _MOVEMENT)
    movements["airline"] = movements["flight"].str.extract(r"^([A-Z]{3})\d", expand=False)
    return TrackMovements(
        movements=movements.dropna(axis="columns", how="all") if kept else movements,
        taxis=[taxi for _, taxi in kept],
        rejected=_table([row for row, _ in rejected], _REJECTED),
        rejected_tracks=[track for _, track in rejected],
        layout=layout,
    )


def _visits(reports: pd.DataFrame, layout: Layout) -> Iterator[tuple[Visit, dict[str, pd.Series]]]:
    """Yield each spell on this airport's ground, with its aircraft's known labels by time."""
    airfield = layout.outline.buffer(AIRFIELD_MARGIN_M)
    shapely.prepare(airfield)
    for _, own in reports.groupby("aircraft", sort=False):
        columns = (own[name].to_numpy() for name in ("time", ["x", "y"], "altitude", "ground"))
        found = [v for v in visits(Track(*columns)) if shapely.contains_xy(airfield, v.ground.xy).any()]
        if found:
            timed = own.set_index("time")
            labels = {name: timed[name].dropna() for name in LABELS}
            yield from ((visit, labels) for visit in found)


def _labels(labels: dict[str, pd.Series], time: float) -> dict[str, Any]:
    return {
        name: known.iloc[np.abs(known.index.to_numpy() - time).argmin()]
        for name, known in labels.items()
        if len(known)
    }


def _measures(taxi: Taxi, layout: Layout) -> dict[str, Any]:
    block_time, runway_time, route = round(taxi.block_time), round(taxi.runway_time), taxi.route
    return {
        "block_time": block_time,
        "runway_time": runway_time,
        "taxi_minutes": abs(runway_time - block_time) / 60,
        "runway": taxi.runway,
        "stand": layout.stand_at(route[0]),
        "apron": layout.apron_at(route[0]),
        **route_factors(route),
    }


def _table(rows: list[dict[str, Any]], types: dict[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=list(types))
    times = {
        name: pd.to_datetime(frame[name], unit="s", utc=True) for name in types if types[name] == TIME_TYPE
    }
    return frame.assign(**times).astype(types)
