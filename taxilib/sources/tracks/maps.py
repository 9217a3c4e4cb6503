"""Map files, of OpenStreetMap or X-Plane, as one list of features with OpenStreetMap's tags."""

import io
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from taxilib.errors import InputError
from taxilib.sources import airports, files
from taxilib.sources.tracks.formats import load_json

HELP = "The guide's page on tracks and maps says how to get one."
CENTRELINES = {
    "1",
    "7",
    "51",
    "57",
}  # X-Plane's line types: plain or ILS area, with a border or not
_CURVE = np.linspace(0, 1, 9)[:, None]

Feature = tuple[dict[str, str], list[np.ndarray]]  # tags, and parts as longitude and latitude


def read_map(path: Path, airport: str) -> tuple[list[Feature], str]:
    """Return the features in Overpass JSON, or an airport's in an `apt.dat`, and the credit for the map."""
    with files.explained(path), files.unpacked(path) as stream:
        # All that is used is ASCII, and older files are not UTF-8.
        lines = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
        is_xplane = lines.readline(100).strip() in ("I", "A")
        rows = _airport_rows(path, lines, airport) if is_xplane else []
    content: Any = None if is_xplane else load_json(path)
    try:
        features = list(_xplane(rows) if is_xplane else _overpass(content["elements"]))
        if not all((np.abs(part) <= [180, 90]).all() for _, parts in features for part in parts):
            raise ValueError("a longitude or latitude is missing or impossible")
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        fault = "a damaged apt.dat" if is_xplane else "not Overpass JSON with coordinates"
        raise InputError(f"{path}: this map is {fault} ({error}). {HELP}") from None
    return features, "Map: X-Plane airport data" if is_xplane else "Map © OpenStreetMap contributors"


def _overpass(elements: list[dict[str, Any]]) -> Iterator[Feature]:
    """Yield each aeroway, from `out geom` or `out body`."""
    nodes = {element.get("id"): element for element in elements if element["type"] == "node"}
    for element in elements:
        if not element.get("tags", {}).get("aeroway"):
            continue
        if element["type"] == "node":
            parts = [[element]]
        elif element["type"] == "way":
            parts = [element.get("geometry") or [nodes[node] for node in element["nodes"]]]
        else:
            parts = [member["geometry"] for member in element["members"] if "geometry" in member]
        if parts:
            tags = {key: str(value) for key, value in element["tags"].items() if value is not None}
            yield tags, [np.array([(p["lon"], p["lat"]) for p in part], float) for part in parts]


def _airport_rows(path: Path, lines: Iterator[str], airport: str) -> list[list[str]]:
    """Return the rows of the file's only airport, or of the one asked for: X-Plane's own has them all."""
    codes, rows, count, found = set(airports.codes(airport)), list[list[str]](), 0, False
    for row in filter(None, map(str.split, lines)):
        if row[0] in ("1", "16", "17", "99"):  # an airport, a seaplane base, a heliport, the end
            if found or (row[0] == "99" and count == 1):
                return rows
            if row[0] == "99":
                raise InputError(f"{path} maps {count} airports, and {airport} is none of them. {HELP}")
            rows, count, found = [], count + 1, bool(codes & set(row[4:5]))
        found = found or (row[0] == "1302" and row[-1] in codes and row[1] in ("icao_code", "iata_code"))
        rows.append(row)
    raise InputError(f"{path} is cut off: an apt.dat ends with a line that says 99. Download it again.")


def _xplane(rows: list[list[str]]) -> Iterator[Feature]:
    """Yield runways, stands, and the routing graph or, in a map that has none, the painted centrelines."""
    nodes = {row[4]: _place(row, 1) for row in rows if row[0] == "1201"}
    edges = [row for row in rows if row[0] == "1202" and row[4:5] != ["runway"]]
    for _, start, end, way, *_ in edges:
        tags = {"aeroway": "taxiway", "oneway": "yes" if way == "oneway" else "no"}
        yield tags, [np.array([nodes[start], nodes[end]])]
    painted: list[list[list[str]]] = []
    on_line = False
    for row in rows:
        if row[0] == "100":
            displaced = {f"displaced:{row[i].zfill(2 + row[i][-1].isalpha())}": row[i + 3] for i in (8, 17)}
            tags = {"aeroway": "runway", "ref": f"{row[8]}/{row[17]}", **displaced}
            yield tags, [np.array([_place(row, 9), _place(row, 18)])]
        elif row[0] in ("1300", "15"):  # 15 is the older kind of stand
            name = " ".join(row[6 if row[0] == "1300" else 4 :])
            yield {"aeroway": "parking_position", "ref": name}, [_place(row, 1)[None]]
        elif on_line and "111" <= row[0] <= "116" and len(row[0]) == 3:
            painted[-1].append(row)
        elif on_line := row[0] == "120" and not edges:
            painted.append([])
    for line in painted:
        closed = line + line[:1] if line and line[-1][0] in ("113", "114") else line
        # A node gives the type of the stretch that follows it.
        for is_centre, stretch in groupby(pairwise(closed), lambda pair: _is_centreline(pair[0])):
            if is_centre:
                yield {"aeroway": "taxiway"}, [np.vstack([_curve(*pair) for pair in stretch])]


def _place(row: list[str], at: int) -> np.ndarray:
    return np.array([float(row[at + 1]), float(row[at])])


def _is_curved(node: list[str]) -> bool:
    return node[0] in ("112", "114", "116")


def _is_centreline(node: list[str]) -> bool:
    return not CENTRELINES.isdisjoint(node[5 if _is_curved(node) else 3 :])


def _curve(first: list[str], second: list[str]) -> np.ndarray:
    """Return points on the Bézier curve between two nodes. A control point lies ahead of its node."""
    start, end = _place(first, 1), _place(second, 1)
    leaving = [_place(first, 3)] if _is_curved(first) else []
    coming = [2 * end - _place(second, 3)] if _is_curved(second) else []
    points = [start, *leaving, *coming, end]
    if len(points) == 2:
        return np.array(points)
    while len(points) > 1:  # de Casteljau's algorithm
        points = [one + _CURVE * (other - one) for one, other in pairwise(points)]
    return points[0]
