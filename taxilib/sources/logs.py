"""An airport's own log, with a row for each movement, flight or turnaround: whose movement is each?"""

from dataclasses import replace

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import OPTIONAL, PHASES
from taxilib.sources.cells import Cells, code, listed
from taxilib.sources.headers import FACTORS, SIDES, WORDS
from taxilib.sources.log_times import LogTimes
from taxilib.sources.reading import ELSEWHERE, MAX_MOVEMENTS, STRAY, Request
from taxilib.sources.tables import Sheet, key


def read_log(sheet: Sheet, request: Request, columns: dict[str, dict[str, str]]) -> list[pd.DataFrame]:
    """Return the airport's departures and arrivals in a log, given its `log_columns`."""
    used = {column for found in columns.values() for column in found.values()}
    frame = sheet.read(used, MAX_MOVEMENTS)
    request.left_out[STRAY] += frame.attrs["stray"]
    every = {phase: Cells(sheet, frame, found) for phase, found in columns.items()}
    sides = {phase: cells for phase, cells in every.items() if "start" in cells and "end" in cells}
    first = next(iter(sides.values()))
    here = pd.DataFrame({phase: request.here(first, SIDES[phase][3]) for phase in PHASES})
    timed = _timed(every, here, request)
    mine = timed.mul(_at_airport(first, request), axis=0)
    both = mine.all(axis=1)
    # Flights name this airport at one end. A turnaround does so only for a local flight.
    one_end = 2 * (both & (here.sum(axis=1) == 1)).sum() > both.sum()
    two_flights = every["departure"].columns.get("flight") != every["arrival"].columns.get("flight")
    turnarounds = bool(both.any()) and (two_flights or not one_end)
    ours = mine if turnarounds else _own_ends(first, mine, here)
    request.admit(int(ours.sum().sum()))
    if ours.any(axis=None):
        times = LogTimes({phase: cells.rows(ours.any(axis=1)) for phase, cells in sides.items()}, request)
        if turnarounds and not (two_flights or times.are_turnarounds()):
            turnarounds, ours = False, _own_ends(first, mine, here)
        lead = "arrival" if turnarounds else "departure" if both.any() else None
    request.left_out[ELSEWHERE] += int((timed.any(axis=1) & ~ours.any(axis=1)).sum())
    if not ours.any(axis=None):
        return []
    request.unused |= {
        name: None for name in sheet.columns if name not in used and key(name) != "taximinutes"
    }
    taxis = times.in_utc({phase: ours.index[ours[phase]] for phase in sides if ours[phase].any()}, lead)
    return [
        taxi.join(_factors(sides[phase].rows(ours[phase]), phase, request)) for phase, taxi in taxis.items()
    ]


def _timed(every: dict[str, Cells], here: pd.DataFrame, request: Request) -> pd.DataFrame:
    """Return which rows have times of each phase, and count those that have none that can be read."""
    moved = pd.DataFrame({phase: cells.filled(["start", "end"]) for phase, cells in every.items()})
    due = pd.DataFrame({phase: cells.filled(["scheduled"]) for phase, cells in every.items()})
    timed, first = moved | due, every["departure"]
    any_time = timed.any(axis=1)
    whole = [phase for phase, cells in every.items() if "start" in cells and "end" in cells]
    if "phase" in first:
        said = _phases(first.rows(any_time), request).reindex(timed.index)
        timed &= pd.DataFrame({phase: said == phase for phase in PHASES})
    elif first.columns.get("scheduled") == every["arrival"].columns.get("scheduled"):
        # A schedule that serves both phases does not say which a row is.
        fits = here | pd.DataFrame({phase: whole == [phase] for phase in PHASES}, here.index)
        timed = moved | (due & fits).mul(~moved.any(axis=1), axis=0)
    request.left_out["no time at all"] += int(first.rows(~any_time).filled(first.columns).sum())
    request.left_out["no phase, or none that fits its times"] += int((any_time & ~timed.any(axis=1)).sum())
    for phase in set(PHASES) - set(whole):
        pairs = zip(("start", "end"), SIDES[phase], strict=False)
        lacking = [name for ours, name in pairs if ours not in every[phase]]
        lost = timed[phase] & (moved[phase] | ~timed[whole[0]])
        far = first.filled([SIDES[phase][3]]) & ~first.filled([SIDES[phase][4]])
        if count := int((lost & (here[phase] | ~(here[whole[0]] | far))).sum()):
            request.left_out[f"{phase} with no column for its {' or '.join(lacking)}"] += count
            mapping = ", ".join(f'"{name}": "NAME"' for name in lacking)
            request.notes.append(
                f"To read the {phase}s in {first.sheet.label}, give `columns={{{mapping}}}`."
            )
        timed[phase] = False
    return timed


def _phases(cells: Cells, request: Request) -> pd.Series:
    meanings = {word: phase for phase, words in WORDS.items() for word in words}
    meanings |= {key(str(word)) or str(word): phase for word, phase in request.phase_values.items()}

    def phase(text: str) -> str:
        if (found := meanings.get(key(text.removesuffix(".0")) or text)) is None:
            raise ValueError(
                "is neither departure nor arrival (DEP, ARR, D, A). Say what each value means, as in "
                '`phase_values={"S": "departure", "L": "arrival"}`'
            )
        return found

    return cells.parse("phase", phase, "str")


def _at_airport(cells: Cells, request: Request) -> pd.Series:
    """Return which rows the column of airports places here. Some logs name the far end in it instead."""
    named = request.here(cells, "airport")
    counts = cells.parse("airport", code, "category").value_counts()
    settled = "airport" in request.columns or any(
        n in cells for n in ("other_airport", "origin", "destination")
    )
    if not settled and len(counts) > 1 and 10 * named.sum() < counts.max():
        column = cells.columns["airport"]
        raise InputError(
            f"{cells.sheet.name}: column {column} names {request.airport} in {named.sum():,} rows, and "
            f"mostly {listed(counts.index, most=5)}. If it is the far end of each flight, give "
            f'`columns={{"other_airport": "{column}"}}`; if where the aircraft taxied, '
            f'`columns={{"airport": "{column}"}}`.'
        )
    return named | ~cells.filled(["airport"])


def _own_ends(cells: Cells, timed: pd.DataFrame, here: pd.DataFrame) -> pd.DataFrame:
    """Return which ends of each row are here: those named so, or unnamed unless the other end is here."""
    unnamed = pd.DataFrame({phase: ~cells.filled([SIDES[phase][3]]) for phase in PHASES})
    both = timed.all(axis=1)
    ours = timed & (here | unnamed.mul(~(both & here.any(axis=1)), axis=0))
    guessed = both & (ours & unnamed).any(axis=1)
    # About half of an airport's own flights name it at either end.
    if (both & unnamed.all(axis=1)).any() or guessed.sum() > 2 * (both & here.any(axis=1)).sum():
        raise InputError(
            f"{cells.sheet.name}, row {guessed.idxmax()}: it lands after it takes off, so it is a flight "
            "between two airports. Fill in both, or name them with "
            '`columns={"origin": "NAME", "destination": "NAME"}`. '
            f"Columns found: {listed(cells.sheet.columns)}."
        )
    return ours


def _factors(cells: Cells, phase: str, request: Request) -> pd.DataFrame:
    if "other_airport" not in cells and SIDES[phase][4] in cells:
        cells = replace(cells, columns={**cells.columns, "other_airport": cells.columns[SIDES[phase][4]]})
    readers = {"str": cells.labels, "boolean": cells.flags, "float64": cells.numbers}
    factors = {name: readers[OPTIONAL[name]](name) for name in FACTORS if name in cells}
    if "flight" in cells and "airline" not in cells:
        factors["airline"] = _airline(factors["flight"])
    elif "flight" in cells and key(cells.columns["flight"]) != "flight":
        flight = factors["flight"]
        factors["flight"] = flight.mask(flight.str.isdigit(), factors["airline"].fillna("") + flight)
    extra = {name: cells.text(name) for name in request.extra if name in cells}
    return pd.DataFrame(factors | extra, cells.frame.index)


def _airline(flight: pd.Series) -> pd.Series:
    """Return the airline in each callsign (BAW12K) or flight number (BA12); a registration has none."""
    distinct = flight.astype("category").cat
    texts = distinct.categories.to_series().astype("str").str.upper()
    airline = texts.str.extract(r"^([A-Z]{3})[ -]?\d\w{0,4}$")[0]
    numbered = texts.str.extract(r"^([A-Z]{2}|[A-Z]\d|\d[A-Z])[ -]?\d{1,4}[A-Z]?$")[0]
    # Among callsigns, the likes of B8030 and N123A are private aircraft.
    if flight.map(numbered).count() >= flight.map(airline).count():
        airline = airline.fillna(numbered)
    return flight.map(airline).astype("str")
