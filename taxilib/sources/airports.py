"""Airport codes, time zones and positions."""

import functools
import math
import zoneinfo

import airportsdata

from taxilib.errors import InputError


@functools.cache
def _airports() -> dict[str, airportsdata.Airport]:
    by_icao = airportsdata.load()
    return by_icao | {airport["iata"]: airport for airport in by_icao.values() if airport["iata"]}


def codes(airport: str) -> list[str]:
    """Return an airport's ICAO and IATA codes, given either; for an unknown one, the code given."""
    known = _airports().get(airport)
    return [code for code in (known["icao"], known["iata"]) if code] if known else [airport]


def zone_of(airport: str) -> str | None:
    """Return an airport's IANA time zone, or None if the code is unknown."""
    known = _airports().get(airport)
    return known["tz"] if known else None


def position(airport: str) -> tuple[float, float]:
    """Return an airport's latitude and longitude in degrees, or two NaNs if the code is unknown."""
    known = _airports().get(airport)
    return (known["lat"], known["lon"]) if known else (math.nan, math.nan)


def route(first: str, second: str) -> tuple[float, float]:
    """Return the bearing (degrees) and distance (km) from one airport to another; NaN if one is unknown."""
    from pyproj import Geod  # slow to import, and reading flights does not need it

    bearing, _, metres = Geod(ellps="WGS84").inv(*position(first)[::-1], *position(second)[::-1])
    return bearing % 360, metres / 1000


def checked_zone(name: str) -> str:
    """Return a time zone's name as the IANA database spells it."""
    if (spelt := _zones().get(name.casefold())) is None:
        raise InputError(f"{name!r} is not a time zone. Give --timezone an IANA name, such as Europe/Paris.")
    return spelt


@functools.cache
def _zones() -> dict[str, str]:
    # "localtime" is the computer's own zone, on which no result may depend.
    return {name.casefold(): name for name in zoneinfo.available_timezones() - {"localtime"}}
