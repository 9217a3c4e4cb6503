"""One METAR, the coded weather report that airports issue, as a row of numbers."""

import math
import re
from typing import Any

from metar.Metar import Metar

from taxilib.sources.atmap import COVERS, Layer, Observation, Phenomenon, atmap_score
from taxilib.sources.hourly import humidity


def decode(report: str) -> dict[str, Any] | None:
    """Return a report's weather, or None if it holds none. A mistyped group is passed over."""
    # Some archives put AUTO before the station. Slashes stand for what a sensor could not measure.
    report = re.sub(r"^\s*((METAR|SPECI|COR|AUTO) +)+", "", report)
    report = re.sub(r"(?<!\S)[AQ]?/+(KT|MPS|SM|NDV)?(?![^\s=])|(?<=\d{3})///(?=CB|TCU)", "", report)
    report = re.sub(r"(?<!\S)/+(?=CB|TCU)", "//////", report)
    # The caller knows the date. January has every day that a report can name.
    metar = Metar(" ".join(report.split()).rstrip(";= "), month=1, year=2000, strict=False)
    if not (metar.wind_speed or metar.vis or metar.temp):
        return None
    weather = [
        Phenomenon(intensity or "", frozenset(re.findall("[A-Z]{2}", "".join(filter(None, codes)))))
        for intensity, *codes in metar.weather
        # Weather in the vicinity is elsewhere, and drifting or blowing snow is not falling.
        if "VC" not in (intensity or "") and codes[:2] not in (["DR", "SN"], ["BL", "SN"])
    ]
    sky = [Layer(cover, _value(base, "FT"), kind) for cover, base, kind in metar.sky]
    seen = Observation(
        visibility_m=_value(metar.vis, "M"),
        runway_range_m=min((_value(runway[1], "M") for runway in metar.runway), default=math.nan),
        wind_kt=_value(metar.wind_speed, "KT"),
        gust_kt=_value(metar.wind_gust, "KT"),
        temperature_c=_value(metar.temp, "C"),
        dew_point_c=_value(metar.dewpt, "C"),
        weather=weather,
        sky=sky,
    )
    # A sky hidden by fog or snow (VV) counts as overcast.
    covers = ["OVC" if layer.cover == "VV" else layer.cover for layer in sky if layer.cover != "///"]
    cover = max((name for name in covers if name in COVERS), key=COVERS.index, default="CLR")
    unseen = not metar.vis and any(group.has("FG") for group in weather)  # fog is scored by its visibility
    return {
        "station": metar.station_id,
        "temperature_c": seen.temperature_c,
        "dew_point_c": seen.dew_point_c,
        "relative_humidity": humidity(seen.temperature_c, seen.dew_point_c),
        "visibility_m": seen.visibility_m,
        "cloud_base_ft": min((layer.base_ft for layer in sky if layer.base_ft >= 0), default=math.nan),
        "cloud_cover": cover if covers or "CAVOK" in report else None,
        "wind_speed_kt": seen.wind_kt,
        "wind_direction_deg": metar.wind_dir.value() if metar.wind_dir and seen.wind_kt else math.nan,
        "gust_kt": seen.gust_kt if metar.wind_gust or not metar.wind_speed else 0.0,
        "precipitation_mm": _value(metar.precip_1hr, "CM") * 10,
        "thunderstorm": float(any(group.has("TS") for group in weather)),
        "weather_code": float(max([_SKY_CODES[cover], *map(_condition, weather)])),
        "atmap": math.nan if unseen else float(atmap_score(seen)),
    }


_SKY_CODES = {"CLR": 1, "FEW": 2, "SCT": 2, "BKN": 3, "OVC": 4}


def _condition(group: Phenomenon) -> int:
    """Return Meteostat's condition code, so that the column means the same from either source."""
    heavy, strength = group.intensity == "+", {"-": 0, "+": 2}.get(group.intensity, 1)
    showers = group.has("SH")
    rules = (
        (group.has("SQ", "FC", "SS", "DS"), 27),
        (group.has("TS"), 25 + heavy),
        (group.has("GR", "GS"), 24),
        (group.has("PL") or group.codes >= {"RA", "SN"}, (19 if showers else 12) + heavy),
        (group.has("SN", "SG", "IC"), 21 + heavy if showers else 14 + strength),
        (group.has("FZ") and group.has("RA", "DZ"), 10 + heavy),
        (group.has("RA", "DZ", "UP"), 17 + heavy if showers else 7 + strength),
        (group.has("FG"), 5 + group.has("FZ")),
    )
    return next((code for applies, code in rules if applies), 0)


def _value(quantity: Any, unit: str) -> float:
    return math.nan if quantity is None else float(quantity.value(unit))
