"""An airport's runways, taxiways and stands, in metres."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyproj
import shapely
from scipy.spatial.distance import pdist, squareform

from taxilib.errors import InputError
from taxilib.sources import airports
from taxilib.sources.files import FilePath
from taxilib.sources.tracks.maps import HELP, read_map

STAND_REACH_M = 60.0  # a position farther than this from every mapped stand is at none
TAXIWAY_HALF_WIDTH_M = 25.0
NOSE_REACH_M = 30.0  # the antenna is up to this far behind the nose wheel, whose stop the map marks
RUNWAY_REACH_M = 75.0
RUNWAY_OVERRUN_M = 500.0  # displaced thresholds are often mapped without the runway's name
RUNWAY_ALIGNMENT_DEG = 20.0
SAME_AIRPORT_M = 5000.0

_DESIGNATOR = re.compile(r"\b(\d{1,2})([LCR]?)\b")  # not H01, a helicopter strip
_DEICING = re.compile(r"de-?ic(e|ing)", re.IGNORECASE)


@dataclass(frozen=True)
class Runway:
    """One direction of a runway: its designator, such as `07`, and its centreline from start to end."""

    name: str
    start: np.ndarray
    end: np.ndarray
    threshold: float  # metres from the start to where landings may begin

    @property
    def length(self) -> float:
        """Metres from start to end."""
        return float(np.linalg.norm(self.end - self.start))

    @property
    def direction(self) -> np.ndarray:
        """The unit vector in which aircraft roll."""
        return (self.end - self.start) / self.length

    def locate(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how far positions lie along the runway and to either side of it, in metres."""
        east, north = self.direction
        return (xy - self.start) @ [east, north], np.abs((xy - self.start) @ [north, -east])


@dataclass(frozen=True)
class Layout:
    """An airport in metres east and north of its centre.

    A stand is a point or a lead-in line; `lead_ins` has each from the place where the nose wheel stops.
    `one_way` is 1 for a taxiway used only as drawn, -1 for one used only against that, and else 0.
    """

    credit: str
    projection: pyproj.Proj
    runways: list[Runway]
    taxiways: shapely.STRtree
    one_way: list[int]
    stands: shapely.STRtree
    stand_names: list[str | None]
    lead_ins: list[np.ndarray]
    noses: shapely.STRtree
    aprons: shapely.STRtree
    apron_names: list[str | None]
    pavement: shapely.STRtree
    outline: shapely.Polygon

    def runway_under(self, position: np.ndarray, heading: np.ndarray) -> Runway | None:
        """Return the runway on which an aircraft at `position` rolls in the direction `heading`, if any."""
        found = []
        for runway in self.runways:
            along, aside = runway.locate(position)
            beyond = max(-along, along - runway.length)
            least = np.linalg.norm(heading) * np.cos(np.radians(RUNWAY_ALIGNMENT_DEG))
            if aside <= RUNWAY_REACH_M and beyond <= RUNWAY_OVERRUN_M and heading @ runway.direction > least:
                found.append((aside, runway))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def on_stand(self, xy: np.ndarray) -> np.ndarray:
        """Return which positions are on a stand, as opposed to the taxiway that passes behind it."""
        beside = within(self.stands, xy, STAND_REACH_M) & ~within(self.taxiways, xy, TAXIWAY_HALF_WIDTH_M)
        return beside | within(self.noses, xy, NOSE_REACH_M)

    def stand_at(self, position: np.ndarray) -> str | None:
        """Return the name of the nearest stand, if the map gives it one."""
        return self.stand_names[self.stands.query_nearest(shapely.Point(position)).min()]

    def apron_at(self, position: np.ndarray) -> str | None:
        """Return the name of the apron at a position, if the map gives it one."""
        found = self.aprons.query_nearest(shapely.Point(position), max_distance=TAXIWAY_HALF_WIDTH_M)
        return next((self.apron_names[i] for i in sorted(found) if self.apron_names[i]), None)


def within(shapes: shapely.STRtree, xy: np.ndarray, metres: float) -> np.ndarray:
    """Return which positions lie within `metres` of any of the shapes."""
    near = np.zeros(len(xy), dtype=bool)
    near[shapes.query(shapely.points(xy), predicate="dwithin", distance=metres)[0]] = True
    return near


def read_layout(path: FilePath, airport: str) -> Layout:
    """Return an airport's layout from OpenStreetMap's Overpass JSON or X-Plane's `apt.dat`."""
    features, credit = read_map(Path(path).expanduser(), airport)
    strips, strip_tags = defaultdict(list), dict[str, str]()
    for tags, (degrees, *_) in features:
        names = _DESIGNATOR.findall(tags.get("ref", tags.get("name", "")))
        if tags["aeroway"] == "runway" and names and len(degrees) > 1 and not _closed(degrees):
            strips[tuple(sorted(number.zfill(2) + side for number, side in names))].append(degrees)
            strip_tags |= tags
    if not strips:
        raise InputError(f"{path}: it has no runway line with a ref such as 09/27. {HELP}")
    longitude, latitude = np.vstack([pieces[0] for pieces in strips.values()]).mean(axis=0)
    projection = pyproj.Proj(proj="aeqd", lon_0=longitude, lat_0=latitude, ellps="WGS84")
    if (apart := np.hypot(*projection(*airports.position(airport)[::-1]))) > SAME_AIRPORT_M:
        raise InputError(f"{path} lies {apart / 1000:,.0f} km from {airport}. Check `airport` and `layout`.")

    def metres(degrees: np.ndarray) -> np.ndarray:
        return np.column_stack(projection(degrees[:, 0], degrees[:, 1]))

    shapes, labels = defaultdict(list), defaultdict(list)
    for tags, parts in features:
        kind = "taxiway" if tags["aeroway"] == "taxilane" else tags["aeroway"]
        shapes[kind].append(_shape([metres(part) for part in parts], area=kind == "apron"))
        labels[kind].append(tags)

    # An aircraft waits on a de-icing pad in the middle of its taxi, so the positions there are no stands.
    aprons = zip(shapes["apron"], labels["apron"], strict=True)
    pads = shapely.union_all([shape for shape, tags in aprons if _DEICING.search(tags.get("name", ""))])
    kind = "parking_position" if shapes["parking_position"] else "gate"
    kept = [i for i, shape in enumerate(shapes[kind]) if not pads.contains(shape.centroid)]
    if not kept or not shapes["taxiway"]:
        raise InputError(f"{path}: it needs taxiways, and parking positions or gates. {HELP}")
    stands, taxiways = [shapes[kind][i] for i in kept], shapely.STRtree(shapes["taxiway"])
    paved = shapes["runway"] + shapes["taxiway"] + shapes["apron"] + stands
    lead_ins = [_lead_in(stand, taxiways) for stand in stands]
    return Layout(
        credit=credit,
        projection=projection,
        runways=[
            one
            for names, pieces in strips.items()
            for one in _runways(names, metres(np.vstack(pieces)), strip_tags)
        ],
        taxiways=taxiways,
        one_way=[{"yes": 1, "-1": -1}.get(tags.get("oneway", ""), 0) for tags in labels["taxiway"]],
        stands=shapely.STRtree(stands),
        stand_names=[_name(labels[kind][i]) for i in kept],
        lead_ins=lead_ins,
        noses=shapely.STRtree(shapely.points([line[0] for line in lead_ins])),
        aprons=shapely.STRtree(shapes["apron"]),
        apron_names=[_name(tags) for tags in labels["apron"]],
        pavement=shapely.STRtree(paved),
        outline=shapely.GeometryCollection(paved).convex_hull,
    )


def _closed(line: np.ndarray) -> bool:
    return bool((line[0] == line[-1]).all())


def _name(tags: dict[str, str]) -> str | None:
    return tags.get("ref") or tags.get("name")


def _shape(parts: list[np.ndarray], area: bool) -> shapely.Geometry:
    if len(parts[0]) == 1:
        return shapely.Point(parts[0][0])
    lines = shapely.MultiLineString(parts)
    filled = shapely.build_area(lines) if area else None
    return filled or lines


def _lead_in(stand: shapely.Geometry, taxiways: shapely.STRtree) -> np.ndarray:
    """Return a stand's line from the end that is farther from the taxiways; mappers draw it either way."""
    line = shapely.get_coordinates(stand)
    apart = taxiways.query_nearest(shapely.points(line[[0, -1]]), return_distance=True, all_matches=False)[1]
    return line[::-1] if apart.argmax() else line


def _runways(names: tuple[str, ...], xy: np.ndarray, tags: dict[str, str]) -> Iterator[Runway]:
    """Yield each named direction of a strip; a designator is the heading in tens of degrees."""
    first, last = xy[list(divmod(squareform(pdist(xy)).argmax(), len(xy)))]
    for name in names:
        heading = np.radians(10 * int(name[:2]))
        start, end = (
            (first, last) if (last - first) @ [np.sin(heading), np.cos(heading)] > 0 else (last, first)
        )
        yield Runway(name, start, end, float(tags.get(f"displaced:{name}", 0)))
