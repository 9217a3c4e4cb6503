"""The length and the turns of a noisy path."""

import math

import numpy as np
import shapely

from taxilib.sources.tracks.cleaning import distance

SPACING_M = 25.0
TOLERANCE_M = 8.0
CENTRELINE_M, RUNWAY_EDGE_M = 15.0, 45.0
FACTORS = ["taxi_distance_m", "straight_distance_m", "turns"]
TURN_DEG = 30.0
CURVE_M = 100.0  # bends the same way and closer together than this belong to one turn


def smooth_route(xy: np.ndarray) -> np.ndarray:
    """Return the corners of the path through `xy`, with the same ends and without its jitter.

    Summing raw steps would count the noise of an aircraft standing in a queue as distance. So positions
    close together are first averaged, and the Douglas-Peucker algorithm then drops what lies on a straight.
    """
    inner = xy[(distance(xy, xy[0]) > SPACING_M) & (distance(xy, xy[-1]) > SPACING_M)]
    starts, points = [0], inner.tolist()
    for i, point in enumerate(points):
        if math.dist(point, points[starts[-1]]) > SPACING_M:
            starts.append(i)
    means = [group.mean(axis=0) for group in np.split(inner, starts[1:]) if len(group)]
    line = shapely.LineString([xy[0], *means, xy[-1]])
    return shapely.get_coordinates(line.simplify(TOLERANCE_M, preserve_topology=False))


def route_factors(route: np.ndarray) -> dict[str, float]:
    """Return the `FACTORS` of a route's corners: its length, the distance between its ends, its turns."""
    length, straight = distance(route[1:], route[:-1]).sum(), distance(route[0], route[-1])
    return dict(zip(FACTORS, np.round([length, straight, count_turns(route)]), strict=True))


def count_turns(route: np.ndarray) -> int:
    """Return how many times the route bends by `TURN_DEG` or more; a curve of several bends counts once."""
    legs = np.diff(route, axis=0) @ [1, 1j]
    if len(legs) < 2:
        return 0
    bends = np.angle(legs[1:] * legs[:-1].conj(), deg=True)
    separate = (np.abs(legs[1:-1]) > CURVE_M) | (bends[1:] * bends[:-1] < 0)
    return int((np.abs(np.bincount(np.r_[0, separate.cumsum()], weights=bends)) >= TURN_DEG).sum())
