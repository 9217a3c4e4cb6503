"""Airport codes, time zones and positions."""

import functools
import math
import re
import zoneinfo

import airportsdata

from taxilib.errors import InputError

# Airports with several codes: those that were renamed, and EuroAirport, which serves three cities.
SAME = (
    ("PBI", "DJT", "KPBI", "KDJT"),
    ("TSE", "NQZ"),
    ("KIV", "RMO"),
    ("FRU", "BSZ", "UAFM"),
    ("BSL", "MLH", "EAP"),
)


@functools.cache
def _airports() -> dict[str, airportsdata.Airport]:
    # A code that begins with an underscore is the database's placeholder.
    by_icao = {code: airport for code, airport in airportsdata.load().items() if code[0] != "_"}
    known = by_icao | {airport["iata"]: airport for airport in by_icao.values() if airport["iata"]}
    return {old: known[new] for same in SAME for old in same for new in same if new in known} | known


def checked_code(text: str) -> str:
    """Return an airport's code in capitals. It goes into pages and file names, so it must be plain."""
    if not re.fullmatch(r"[^\W_]+([ _-][^\W_]+)*", code := text.strip().upper()) or len(code) > 32:
        raise InputError(
            f"{text[:40]!r} is not an airport code. Use letters and digits, such as DFW or KDFW."
        )
    return code


def codes(airport: str) -> list[str]:
    """Return an airport's ICAO and IATA codes, then any others; for an unknown one, the code given."""
    known = _airports().get(airport)
    now = [code for code in (known["icao"], known["iata"]) if code] if known else [airport]
    return now + [code for same in SAME if set(now) & set(same) for code in same if code not in now]


def name(airport: str) -> str | None:
    """Return a short name, such as "Denver" or "Beijing Capital", or None if the code is unknown."""
    if not (known := _airports().get(airport)):
        return None
    short = re.split(r" (?:International|Airport)", known["name"])[0]
    return short if short.startswith(known["city"]) else known["city"]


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


def checked_zone(zone: str) -> str:
    """Return a time zone's name as the IANA database spells it."""
    if (spelt := _zones().get(zone.casefold())) is None:
        raise InputError(f'{zone!r} is not a time zone. Give an IANA name, as in `timezone="Europe/Paris"`.')
    return spelt


@functools.cache
def _zones() -> dict[str, str]:
    # "localtime" is the computer's own zone, on which no result may depend.
    return {name.casefold(): name for name in zoneinfo.available_timezones() - {"localtime"}}
