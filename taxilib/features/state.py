"""The state of the airport as a flight finds it at some moment.

Nothing here is fitted, and nothing stamped later than that moment is read. A schedule is known in
advance, but not which of its flights will be cancelled or late, so every scheduled flight counts.
"""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxilib.errors import InputError
from taxilib.features.counting import Events
from taxilib.features.factors import refuse_the_answer
from taxilib.features.state_history import DAY, HOUR, Memory, key_codes
from taxilib.features.state_moments import OUTLOOK, PROGRESS, outlook, progress
from taxilib.features.state_pairs import overlaps
from taxilib.features.state_questions import kinds, stamps, starts
from taxilib.features.state_queue import queue
from taxilib.features.state_taxis import Features, Taxis
from taxilib.features.weather import weather_at
from taxilib.movements import PHASES, local_time, seconds, start_time, taxied

STATE_FAMILIES = (
    "Usual time",
    "This flight",
    "Queue",
    "Recent taxis",
    "Traffic flow",
    "Opposite traffic",
    "Schedule",
    "Weather",
)

# (group of like flights, half-life in minutes, doubt in flights)
RECENT: list[tuple[str, float, float]] = [
    *(("all", half_life, 1) for half_life in (4, 15, HOUR, 6 * HOUR)),
    *(("airline", half_life, 1) for half_life in (15, 90, 12 * HOUR)),
    *((group, half_life, 1) for group in ("runway", "direction") for half_life in (8, 45)),
    *(("city", half_life, 1) for half_life in (45, 6 * HOUR)),
    ("heading", 90, 1),
    ("airline and direction", 4 * HOUR, 1),
]
RECENT_OWN: list[tuple[str, float, float]] = [
    ("airline", HOUR, 2),
    ("direction", HOUR, 2),
    ("airline and direction", 2 * HOUR, 2),
    ("airline and city", 4 * HOUR, 2),
]
DELAY_RANGE = (-30, 90)  # minutes; keeps one flight that is hours late from swamping an average


def airport_state(
    movements: pd.DataFrame,
    weather: pd.DataFrame | None = None,
    phase: str = "departure",
    extra: Sequence[str] = (),
    asked: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return what was known about flights at given moments, in columns labelled (family, input).

    Inputs that need something the data does not record are absent or constant.

    Args:
        movements: A movement table, both phases and the weeks before included.
        weather: Reports, as `read_weather` returns them.
        phase: "departure" or "arrival".
        extra: Columns of your own, taken to be known by the start of the taxi and no sooner.
        asked: Rows of `questions`, whose index the result takes. By default, each flight that has
            begun to taxi, as of its start and under its own label.

    Raises:
        InputError: The phase is unknown, or an `extra` column is missing or gives the taxi time away.
    """
    check_inputs(movements, phase, extra)
    moments = () if asked is None else kinds(asked).unique()
    state, taxis = read_state(movements, weather, phase, extra, asked, moments, Memory())
    places, index = taxis.places, taxis.flights.index if asked is None else asked.index
    del taxis  # its arrays need not be held while the state is copied
    return state.take(places).set_axis(index)


def check_inputs(movements: pd.DataFrame, phase: str, extra: Sequence[str]) -> None:
    """Raise an InputError for an unknown phase, or an `extra` column that is missing or tells the answer."""
    flights = taxied(movements, phase).tail(20_000)
    if missing := [name for name in extra if name not in movements]:
        raise InputError(f"The flights have no column {missing[0]!r}. They have: {', '.join(movements)}.")
    start, minutes = start_time(flights), flights["taxi_minutes"]
    clock = local_time(flights).dt
    # With these, a take-off delay or a time of take-off is the taxi time.
    known = [seconds(start), clock.hour, clock.minute, clock.second]
    known += [seconds(flights[name]) - known[0] for name in ("scheduled_time",) if name in flights]
    for name in extra:
        column = flights[name]
        clocks = column.dropna().head(200).astype("str").str.contains(r"\d:\d\d")
        if column.dtype.kind != "m" and clocks.mean() > 0.9:
            raise InputError(
                f"{name} holds times, which could give the taxi time away. As `extra`, give a number or a "
                "category that is known when the taxi begins."
            )
        if column.dtype.kind == "m":
            column = column.dt.total_seconds()
        values = pd.to_numeric(column, errors="coerce").astype(float).replace([np.inf, -np.inf], np.nan)
        if values.isna().all() and column.nunique() < len(column) / 10:
            values = minutes.groupby(column).transform("mean")
        refuse_the_answer(values.to_frame(name), minutes)
        table = pd.DataFrame(np.column_stack([minutes, values, *known])).dropna()
        table = ((table - table.mean()) / table.std()).dropna(axis=1)
        if len(table) > 100 and 0 in table and 1 in table:
            misses = table[0] - table.loc[:, 1:] @ np.linalg.lstsq(table.loc[:, 1:], table[0])[0]
            if misses.var() < 0.02:
                raise InputError(f"{name} gives the taxi time away, so it cannot be an input. Leave it out.")


def read_state(
    movements: pd.DataFrame,
    weather: pd.DataFrame | None,
    phase: str,
    extra: Sequence[str],
    asked: pd.DataFrame | None,
    moments: Collection[str],
    memory: Memory,
) -> tuple[pd.DataFrame, Taxis]:
    """Return the state for each row of the taxis, with the families that these kinds of moment add."""
    own = Taxis(movements, phase, memory, asked)
    other = Taxis(movements, PHASES[1 - PHASES.index(phase)], memory)
    families: dict[str, Callable[[], Features]] = {
        "Usual time": lambda: _usual(own),
        "This flight": lambda: _flight(own, other) | _columns(own, extra),
        "Queue": lambda: queue(own),
        "Recent taxis": lambda: _recent(own),
        "Traffic flow": lambda: _flow(own),
        "Opposite traffic": lambda: _opposite(own, other),
        "Schedule": lambda: _demand(own, own, "like flights", 10) | _demand(own, other, "opposite", 20),
        "Weather": lambda: {} if weather is None else _weather(own, weather),
        PROGRESS: lambda: progress(own) if "taxiing" in moments else {},
        OUTLOOK: lambda: outlook(own) if "due" in moments else {},
    }
    # A family at a time, into one buffer that grows in place, so that the state is never held twice.
    labels, held = [], bytearray()
    for family, read in families.items():
        for name, values in read().items():
            labels.append((family, name))
            held += values.astype(np.float32).tobytes()
    state = np.frombuffer(held, np.float32).reshape(len(labels), len(own.now)).T
    columns = pd.MultiIndex.from_tuples(labels, names=["Family", "Input"])
    return pd.DataFrame(state, columns=columns, copy=False), own


def _usual(own: Taxis) -> Features:
    by_hour = [(group, 14 * DAY, 5.0) for group in ("time of day", "airline and hour", "flight number")]
    by_aircraft = [(group, 21 * DAY, 10.0) for group in ("aircraft", "aircraft type", "stand")]
    return {
        "log of usual time": own.log_usual,
        **{f"usual for this {group}": part for group, part in own.usual_parts.items()},
        **own.levels("excess", own.excess, by_hour),
        **own.levels("own excess", own.own_excess, by_aircraft),
        "hour": own.hour,
    }


def _flight(own: Taxis, other: Taxis) -> Features:
    features = {
        "minutes early": np.clip(-own.delay, 0, 15),
        "log of minutes late": np.log1p(np.maximum(own.delay, 0)),
        "distance to fly": own.distance_km,
        "bound east": np.sin(np.radians(own.bearing)),
        "bound north": np.cos(np.radians(own.bearing)),
    }
    if "flow_control" in own.flights:
        features["flow control"] = _once_begun(
            own, own.flights["flow_control"].to_numpy(float, na_value=np.nan)
        )
    if "registration" in own.flights:
        # With no stand recorded, how the same aircraft came in hints at where it is parked.
        last = own.history(other.end, other.keys["aircraft"], own.keys["aircraft"])
        features["log of minutes since this aircraft last taxied"] = np.log(last.age)
        features["scheduled turnaround"] = np.clip(
            last.age + (own.begins - own.now) / 60 - own.delay, -30, 180
        )
        features["own excess of its last taxi"] = last.latest(other.own_excess)
        features["log of usual time of its last taxi"] = last.latest(other.log_usual)
    if "other_airport" in own.flights:
        # Flights to a city under a flow programme leave late and are then held on the ground.
        bands = key_codes(own.flights["other_airport"], np.digitize(own.delay, [0, 15]))
        features["usual for this city and delay"] = _usual_for(own, bands)
    return features


def _columns(own: Taxis, extra: Sequence[str]) -> Features:
    """Return the user's numbers as they are, and their categories as the excess usual for each."""
    features = {}
    for name in extra:
        column = own.flights[name]
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
            features[f"column {name}"] = np.where(np.isfinite(values), values, np.nan)
        else:
            features[f"column {name}"] = _usual_for(own, key_codes(column), own.excess)
    return {name: _once_begun(own, values) for name, values in features.items()}


def _once_begun(own: Taxis, values: NDArray) -> NDArray:
    return np.where(own.flight >= 0, values, np.nan)


def _usual_for(own: Taxis, keys: NDArray, values: NDArray | None = None) -> NDArray:
    return own.history(own.end, keys).level(own.own_excess if values is None else values, 21 * DAY, 10)


def _flow(own: Taxis) -> Features:
    begun, finished = own.history(own.start), own.finished("all")
    features = {f"finishing an hour, {minutes} min": finished.rate(minutes) for minutes in (4, 15, 60)}
    features |= {f"beginning an hour, {minutes} min": begun.rate(minutes) for minutes in (6, 20)}
    delay = _known_delay(own)
    features["recent delay"] = begun.level(delay, 30)
    for group in ("runway", "direction"):
        if group in own.keys:
            features[f"finishing an hour, same {group}"] = own.finished(group).rate(15)
    for group in ("airline", "city"):
        if group in own.keys:
            alike = own.history(own.start, own.keys[group])
            features[f"beginning an hour, same {group}"] = alike.rate(3)
            features[f"recent delay, same {group}"] = alike.level(delay, 75)
    return features


def _recent(own: Taxis) -> Features:
    overall = [("all", 30.0, 1.0)]
    return {
        **own.levels("excess", own.excess, RECENT),
        **own.levels("own excess", own.own_excess, RECENT_OWN),
        **own.levels("shortfall", np.minimum(own.excess, 0), overall),
        **own.levels("share that took double", own.excess > np.log(2), overall),
        **own.levels("scatter", np.abs(own.own_excess), overall),
    }


def _opposite(own: Taxis, other: Taxis) -> Features:
    """Return what arrivals were doing, for a departure, and what departures were doing, for an arrival."""
    i, j = overlaps(own.now, other.start, other.end)
    count = np.bincount(i, minlength=len(own.start))
    elapsed = np.bincount(i, (own.now[i] - other.start[j]) / 60, len(own.start))
    begun, finished = own.history(other.start), own.history(other.end)
    features = {
        "taxiing now": count,
        "minutes they have taxied": elapsed / (count + 1),
        "recent delay": begun.level(_known_delay(other), 45),
        **{f"beginning an hour, {minutes} min": begun.rate(minutes) for minutes in (5, 30)},
        **{f"excess, {minutes} min": finished.level(other.excess, minutes) for minutes in (15, 90)},
    }
    # Which directions are running slow betrays the runways in use, where those are not recorded.
    for side, wave in (("east", np.sin), ("north", np.cos)):
        lean = np.nan_to_num(wave(np.radians(other.bearing)))
        features[f"own excess to the {side}"] = finished.level(lean * other.own_excess, HOUR, 3)
    if "airline" in own.flights:
        alike = own.history(other.end, other.keys["airline"], own.keys["airline"])
        features["excess, same airline"] = alike.level(other.excess, 45)
    if "runway" in own.flights:
        alike = own.history(other.start, other.keys["runway"], own.keys["runway"])
        features["beginning an hour, same runway"] = alike.rate(10)
    return features


def _demand(own: Taxis, taxis: Taxis, label: str, notice: float) -> Features:
    """Return movements scheduled around the taxi's start, and those due within `notice` or just missed."""
    if "scheduled_time" not in taxis.listed:
        return {}
    scheduled = seconds(taxis.listed["scheduled_time"])
    timetable = Events(scheduled)
    features = {
        f"{label}, {first} to {last} min": timetable.until(own.begins + 60 * last)
        - timetable.until(own.begins + 60 * first)
        for first, last in ((-15, 0), (0, 10), (10, 30))
    }
    # A cancelled flight is awaited like a late one, for half an hour.
    opens, closes = scheduled - 60 * notice, np.fmin(starts(taxis.listed), scheduled + 1800)
    awaited, now = closes > opens, own.now
    features[f"{label}, awaited"] = Events(opens[awaited]).until(now) - Events(closes[awaited]).until(now)
    return features


def _weather(own: Taxis, weather: pd.DataFrame) -> Features:
    reports = weather_at(pd.Series(stamps(own.now)), weather).select_dtypes(["number", "bool", "boolean"])
    features = {name: reports[name].to_numpy(float, na_value=np.nan) for name in reports}
    if "wind_direction_deg" in features:
        direction = np.radians(features.pop("wind_direction_deg"))
        features |= {"wind from the east": np.sin(direction), "wind from the north": np.cos(direction)}
    return features


def _known_delay(taxis: Taxis) -> NDArray:
    return np.clip(np.nan_to_num(taxis.delay), *DELAY_RANGE)
