"""EUROCONTROL's ATMAP score of how much the weather in one report hinders an airport.

The score is the sum of five classes, and within a class the worst rule applies. The tables restate
two public implementations of the 2011 technical note, which leave two cases open. Here light rain
and drizzle count as rain and drizzle, and weather in the vicinity (VCTS) is not at the airport.
"""

from collections.abc import Sequence
from typing import NamedTuple

COVERS = ("FEW", "SCT", "BKN", "OVC")
# By cloud and showers (none, light, moderate or heavy): the score for each of COVERS.
CONVECTIVE = {
    "TCU": ((3, 5, 8, 10), (4, 8, 10, 12), (6, 12, 15, 20)),
    "CB": ((4, 6, 10, 12), (8, 10, 12, 18), (12, 15, 20, 24)),
}


class Phenomenon(NamedTuple):
    """One group of present weather: ``-SHRA`` has intensity "-" and codes SH and RA."""

    intensity: str
    codes: frozenset[str]

    def has(self, *codes: str) -> bool:
        """Return whether the group has any of some codes."""
        return not self.codes.isdisjoint(codes)


class Layer(NamedTuple):
    """One layer of cloud: FEW to OVC or VV, its base in feet, and CB, TCU or nothing."""

    cover: str
    base_ft: float
    kind: str | None


class Observation(NamedTuple):
    """What the score needs of a report. A quantity that is not reported is NaN, and scores nothing."""

    visibility_m: float
    runway_range_m: float
    wind_kt: float
    gust_kt: float
    temperature_c: float
    dew_point_c: float
    weather: Sequence[Phenomenon]
    sky: Sequence[Layer]


def atmap_score(seen: Observation) -> int:
    """Return the ATMAP score: 0 in good weather, and 24 or more in a thunderstorm."""
    precipitation = max(map(_precipitation, seen.weather), default=0)
    return _visibility(seen) + _wind(seen) + precipitation + _freezing(seen) + _danger(seen)


def _visibility(seen: Observation) -> int:
    metres = seen.runway_range_m if seen.runway_range_m < 1500 else seen.visibility_m
    ceilings = [layer.base_ft for layer in seen.sky if layer.cover in ("BKN", "OVC", "VV")]
    for most_metres, most_feet, score in ((325, 50, 5), (500, 150, 4), (750, 250, 2)):
        if metres <= most_metres or any(feet <= most_feet for feet in ceilings):
            return score
    return 0


def _wind(seen: Observation) -> int:
    steady = 4 if seen.wind_kt > 30 else 2 if seen.wind_kt > 20 else 1 if seen.wind_kt > 15 else 0
    return steady + (seen.gust_kt > 0)


def _precipitation(group: Phenomenon) -> int:
    if (group.has("FZ") and group.has("RA", "DZ", "UP")) or (group.has("SN") and group.intensity != "-"):
        return 3
    if group.has("SN", "SG") or (group.has("RA") and group.intensity == "+"):
        return 2
    return int(group.has("RA", "DZ", "IC", "UP"))


def _moisture(group: Phenomenon) -> int:
    if group.has("FZ") or (group.has("SN") and not group.has("RA") and group.intensity != "-"):
        return 5
    if group.has("SN", "SG", "BR") or (group.has("RA") and group.intensity == "+"):
        return 4
    return 3 if group.has("RA", "DZ", "IC", "UP", "GR", "GS", "PL", "FG") else 0


def _freezing(seen: Observation) -> int:
    moisture = max(map(_moisture, seen.weather), default=0)
    if not seen.temperature_c <= 3:
        return 0
    if moisture == 5 or (moisture and seen.temperature_c <= -15):
        return 4
    return 3 if moisture == 4 else int(moisture == 3 or seen.temperature_c - seen.dew_point_c < 3)


def _danger(seen: Observation) -> int:
    scores = [0]
    for group in seen.weather:
        if group.has("FC", "DS", "SS", "VA", "SA", "GR", "PL", "TS"):
            scores.append(30 if group.has("TS") and group.intensity == "+" else 24)
        elif group.has("GS"):
            scores.append(18)
    showers = max(
        (1 if group.intensity == "-" else 2 for group in seen.weather if group.has("SH")), default=0
    )
    for layer in seen.sky:
        if layer.kind in CONVECTIVE:  # of an unknown amount, there is at least a little
            amount = COVERS.index(layer.cover) if layer.cover in COVERS else 0
            scores.append(CONVECTIVE[layer.kind][showers][amount])
    return max(scores)
