"""Which column of an airport's own log is which.

These are A-CDM's names (AOBT, ATOT, ALDT, AIBT), out-off-on-in, the layout of EUROCONTROL's
Performance Review Commission, and the movement table's own.
"""

from taxilib.movements import OPTIONAL, TIME_TYPE
from taxilib.sources.cells import find
from taxilib.sources.tables import Sheet, key

FACTORS = [name for name, kind in OPTIONAL.items() if kind != TIME_TYPE]
NAMES = {
    "airport": "airport airportcode",
    "timezone": "timezone",
    "phase": "phase phasemvt movement movementtype direction arrdep deparr ad",
    "block_time": "blocktime blocktimemvt",
    "runway_time": "runwaytime mvttimemvt",
    "scheduled_time": "scheduledtime schedtimemvt scheduled",
    "target_time": "targettime tobt targetoffblocktime targetoffblock",
    "off_block": "aobt offblock offblocktime offblocks actualoffblocktime actualoffblock out outtime "
    "gateout pushback",
    "takeoff": "atot takeoff takeofftime actualtakeofftime actualtakeoff off offtime airborne",
    "landing": "aldt landing landingtime actuallandingtime actuallanding on ontime touchdown",
    "in_block": "aibt inblock inblocktime onblock onblocks actualinblocktime actualinblock in intime gatein",
    "scheduled_departure": "sobt std scheduledoffblocktime scheduleddeparture scheduleddeparturetime",
    "scheduled_arrival": "sibt sta scheduledinblocktime scheduledarrival scheduledarrivaltime",
    "date": "date flightdate dateofflight",
    "taxi_date": "taxidate",
    "year": "year",
    "month": "month",
    "day": "day dayofmonth",
    "origin": "origin adep adepmvt from originairport departureairport",
    "destination": "destination dest ades adesmvt to destinationairport arrivalairport",
    **{name: key(name) for name in FACTORS},
    "flight": "flight flightmvt flightnumber flightno flightnr flt callsign arcid",
    "airline": "airline aircraftoperatorflt carrier operator airlinecode",
    "registration": "registration reg tailnumber tail aircraftregistration",
    "aircraft_type": "aircrafttype aircrafttypemvt actype arctyp",
    "stand": "stand standmvt parkingstand parkingposition standname gate gatename",
    "runway": "runway runwaymvt rwy",
}
# For each phase: the taxi's start and end, the schedule, this airport and the other one.
SIDES = {
    "departure": ("off_block", "takeoff", "scheduled_departure", "origin", "destination"),
    "arrival": ("landing", "in_block", "scheduled_arrival", "destination", "origin"),
}
WORDS = {
    "departure": ("departure", "departures", "dep", "d", "out", "outbound", "takeoff"),
    "arrival": ("arrival", "arrivals", "arr", "a", "in", "inbound", "landing"),
}
# What a user may map: any name, or the same for one phase only, as in departure_stand.
MAPPABLE = {prefix + name for name in NAMES for prefix in ("", "departure_", "arrival_")}


def log_columns(sheet: Sheet, chosen: dict[str, str], only: str | None) -> dict[str, dict[str, str]]:
    """Return {phase: {our name: column}}, or nothing if no phase has both times; `chosen` overrides.

    Each phase's times are named ``start``, ``end``, ``scheduled`` and ``target``. Block and runway times
    with no phase column are those of the phase `only`, or of the one whose own column pairs with them.
    """
    mapped = [column for ours, column in chosen.items() if ours in MAPPABLE]
    free = [column for column in sheet.columns if column not in mapped]
    named, phases = find(free, NAMES), {}
    only = only or _implied_phase(named, chosen)
    for phase, (start, end, scheduled, _, _) in SIDES.items():
        # A turnaround's row has two flights and two runways, told apart as in "Arr flight".
        sided = {
            name: " ".join(
                f"{word}{alias} {alias}{word}" for alias in NAMES[name].split() for word in WORDS[phase][:3]
            )
            for name in (*FACTORS, "date")
        }
        asked = chosen | {name: chosen[f"{phase}_{name}"] for name in NAMES if f"{phase}_{name}" in chosen}
        found = named | find(free, sided) | asked
        general = ("block_time", "runway_time")[:: 1 if phase == "departure" else -1]
        for ours, own, shared in zip(
            ("start", "end", "scheduled"), (start, end, scheduled), (*general, "scheduled_time"), strict=True
        ):
            told = "phase" in found or phase == only or f"{phase}_{shared}" in chosen
            if own in found and shared not in asked:
                found[ours] = found[own]
            elif shared in found and (told or ours == "scheduled"):
                found[ours] = found[shared]
        if phase == "departure" and "target_time" in found:
            found["target"] = found["target_time"]
        phases[phase] = found
    return phases if any(found.keys() >= {"start", "end"} for found in phases.values()) else {}


def _implied_phase(found: dict[str, str], chosen: dict[str, str]) -> str | None:
    """Return the phase that a lone time such as ``takeoff`` gives a mapped ``block_time`` or the like."""
    # Unless the user maps it, a column called "Block time" may be the flight's duration.
    general = chosen.keys() & {"block_time", "runway_time"}
    own = [phase for phase, names in SIDES.items() for name in names[:2] if name in found | chosen]
    return own[0] if len(general) == len(own) == 1 else None
