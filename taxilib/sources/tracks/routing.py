"""Route factors for a log that names stands and runways: the shortest way between them on a map."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from taxilib.errors import InputError
from taxilib.sources.cells import listed
from taxilib.sources.files import FilePath
from taxilib.sources.tracks.cleaning import distance
from taxilib.sources.tracks.layout import RUNWAY_OVERRUN_M, Layout, Runway, read_layout
from taxilib.sources.tracks.route import CENTRELINE_M, FACTORS, RUNWAY_EDGE_M, TOLERANCE_M, route_factors

JOIN_M = 8.0  # lines this close are joined: painted centrelines meet on the ground, but share no node
LANDING_RUN_M = 1800.0
STAND_LINK_M = 150.0  # at most, from a stand to a taxiway, and between two features that are one stand
RUNWAY_COST, WRONG_WAY_COST = 4, 20  # metres of taxiway that are preferred to one metre of these


def add_routes(movements: pd.DataFrame, layout: FilePath) -> tuple[pd.DataFrame, list[str]]:
    """Return a movement table with route factors from a map, and sentences on what the map lacks.

    `taxi_distance_m`, `straight_distance_m` and `turns` are those of the shortest route between each
    row's stand and runway, and are missing where the map has none. The table's own values are kept.

    Args:
        movements: One airport's movement table, with `stand` and `runway`.
        layout: The airport's map, as OpenStreetMap's Overpass JSON or X-Plane's `apt.dat`.
    """
    keys = ["phase", "stand", "runway"]
    if lacking := [name for name in keys if name not in movements]:
        raise InputError(
            f"Routes on a map need a stand and a runway, and the flights have no {lacking[0]}. "
            f'Name its column with `columns={{"{lacking[0]}": "NAME"}}`, or leave out `layout`.'
        )
    plan = read_layout(layout, movements["airport"].iloc[0])
    named = movements[keys].dropna()
    stands, halves = _stands(plan, named["stand"].unique())
    runways = {_plain(runway.name): runway for runway in plan.runways}
    has_stand, has_runway = named["stand"].isin(list(stands)), named["runway"].map(_plain).isin(list(runways))
    network, found = _Network(plan), {}
    for (phase, runway), rows in named[has_stand & has_runway].groupby(["phase", "runway"]):
        wanted = {name: stands[name] for name in rows["stand"].unique()}
        for stand, route in network.routes(phase, runways[_plain(runway)], wanted).items():
            found[phase, stand, runway] = route_factors(route)
    routed = pd.MultiIndex.from_frame(named).isin(list(found))
    gaps = {
        "use a stand that the map lacks, or has in two places": named["stand"][~has_stand],
        "use a runway that the map lacks": named["runway"][has_stand & ~has_runway],
        "have no mapped taxiway between the runway and their stand": named["stand"][
            has_stand & has_runway & ~routed
        ],
    }
    notes = [
        f"{len(names):,} movements {gap} ({listed(names.value_counts().index)}), and get no route."
        for gap, names in gaps.items()
        if len(names)
    ]
    if not found:
        example = listed(filter(None, plan.stand_names))
        raise InputError(f"No flight has a route on {layout}. {' '.join(notes)} Its stands are {example}.")
    if halves:
        notes.append(f"These halves of a stand take the place of the whole one: {listed(halves)}.")
    derived = movements[keys].join(pd.DataFrame(found).T.rename_axis(keys), on=keys)
    own = movements.reindex(columns=FACTORS)
    filled = (own.isna() & derived[FACTORS].notna()).any(axis="columns").sum()
    notes.insert(
        0, f"{filled:,} movements were given the shortest route on the map, which may not be theirs."
    )
    return movements.assign(**{name: own[name].fillna(derived[name]) for name in FACTORS}), notes


def _plain(name: str) -> str:
    """Return a stand's or runway's name without what varies in writing it: `Gate A-05` is `A5`."""
    name = re.sub(r"^(GATE|STAND|RAMP|PARKING|RWY|RW|RUNWAY)(?![A-Z])", "", name.strip().upper())
    return " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", name))


def _stands(layout: Layout, names: list[str]) -> tuple[dict[str, np.ndarray], list[str]]:
    """Return the lead-in of each name that the map has, nose first, and the names that are half a stand."""
    mapped = defaultdict(list)
    for name, line in zip(layout.stand_names, layout.lead_ins, strict=True):
        if name:
            mapped[name].append(line)
            mapped[_plain(name)].append(line)
    found, halves = {}, []
    for name in sorted(names):
        # F35L and F35R are the halves of F35, which takes one large aircraft or two small ones.
        same = mapped[name] or mapped[_plain(name)]
        lines = same or mapped[re.sub(r"(?<=\d) [LR]$", "", _plain(name))]
        if lines and max(distance(line[0], lines[0][0]) for line in lines) <= STAND_LINK_M:
            found[name] = max(lines, key=len)
            halves += [] if same else [name]
    return found, halves


class _Network:
    """The taxiways and runways as points a few metres apart, and the steps that join them."""

    def __init__(self, layout: Layout) -> None:
        strips = [shapely.LineString([runway.start, runway.end]) for runway in layout.runways]
        lines, way = shapely.get_parts([*layout.taxiways.geometries, *strips], return_index=True)
        lines = shapely.segmentize(shapely.remove_repeated_points(lines), JOIN_M / 2)
        self.xy, line = shapely.get_coordinates(lines, return_index=True)
        ahead = np.flatnonzero(line[1:] == line[:-1])
        joins = KDTree(self.xy).query_pairs(JOIN_M, output_type="ndarray")
        joins = joins[line[joins[:, 0]] != line[joins[:, 1]]]
        pairs = np.vstack([np.c_[ahead, ahead + 1], joins])
        self.tail, self.head = np.vstack([pairs, pairs[:, ::-1]]).T
        self.steps = self.xy[self.head] - self.xy[self.tail]
        one_way = np.r_[np.r_[layout.one_way, np.zeros(len(strips))][way[line[ahead]]], np.zeros(len(joins))]
        self.cost = np.where(np.r_[one_way < 0, one_way > 0], WRONG_WAY_COST, 1)
        for runway in layout.runways:
            self.cost = self.cost.clip(RUNWAY_COST * self._on(runway, CENTRELINE_M))

    def _on(self, runway: Runway, metres: float) -> np.ndarray:
        """Return which steps begin within `metres` of a runway's centreline."""
        along, aside = runway.locate(self.xy)
        return ((aside <= metres) & (np.abs(along - runway.length / 2) <= runway.length / 2 + 1))[self.tail]

    def routes(self, phase: str, runway: Runway, stands: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return the corners of the best route from each stand that has one to the runway's centreline."""
        arrives, lengths = phase == "arrival", np.hypot(*self.steps.T)
        # A landing aircraft rolls on to the next exit that leads its way, if there is one.
        back = arrives & self._on(runway, RUNWAY_EDGE_M) & (self.steps @ runway.direction < -lengths / 2)
        cost = (lengths + 0.01) * self.cost.clip(WRONG_WAY_COST * back)
        graph = csr_array((cost, (self.tail, self.head)), shape=(len(self.xy),) * 2)
        run = min(runway.threshold + LANDING_RUN_M, runway.length) if arrives else 0
        source = distance(self.xy, runway.start + run * runway.direction).argmin()
        far, previous = dijkstra(graph if arrives else graph.T, indices=source, return_predecessors=True)
        along, aside = runway.locate(self.xy)
        reached = np.flatnonzero(np.isfinite(far) & (aside > RUNWAY_EDGE_M))
        nearest, routes = KDTree(self.xy[reached]), {}
        for name, lead_in in stands.items():
            gap, link = nearest.query(lead_in[-1])
            if gap > STAND_LINK_M:
                continue
            path = [reached[link]]
            while path[-1] != source:
                path.append(previous[path[-1]])
            # The roll is no part of the route, but taxiing back along the runway is.
            joins = int(np.flatnonzero(aside[path] > CENTRELINE_M).max()) + 1
            joins += int(np.r_[np.diff(aside[path[joins:]]) > -0.1, True].argmax())
            rolls = (
                along[path[joins]] >= run - RUNWAY_EDGE_M
                if arrives
                else along[path[joins]] <= RUNWAY_OVERRUN_M
            )
            line = shapely.LineString(np.vstack([lead_in, self.xy[path[: joins + 1] if rolls else path]]))
            routes[name] = shapely.get_coordinates(line.simplify(TOLERANCE_M, preserve_topology=False))
        return routes
