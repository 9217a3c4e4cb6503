"""What only other moments than pushback add to the state: a taxi's progress, and a due flight's outlook."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from taxilib.features.counting import Events
from taxilib.features.state_history import DAY, HOUR, key_codes
from taxilib.features.state_questions import planned, starts, within
from taxilib.features.state_taxis import Features, Taxis, routes

PROGRESS, OUTLOOK = "Progress", "Outlook"
# (group of like flights, half-life in minutes, doubt in flights)
TYPICAL: list[tuple[str, float, float]] = [
    ("time of day", DAY, 3),
    ("flight number", 3 * DAY, 1),
    ("flight number", 28 * DAY, 2),
    *((group, hours * HOUR, 3) for group in ("all", "runway", "direction", "airline") for hours in (2, 8)),
]


def log_left(minutes: NDArray) -> NDArray:
    """Return the log of the minutes left, bent so that an overdue flight still has a few."""
    return np.log(2 + 3 * np.logaddexp(0, minutes / 3))


def progress(taxis: Taxis) -> Features:
    """Return the time that each flight has spent, who is still ahead of it and who has left."""
    spent, usual, ends = taxis.spent, np.exp(taxis.log_usual), Events(taxis.end)
    pairs, began = taxis.pairs, np.minimum(taxis.begins, taxis.now)
    features = {
        "minutes spent": spent,
        "log of minutes spent": np.log1p(spent),
        "share of usual time spent": spent / usual,
        "log of usual time left": log_left(usual - spent),
        "log of minutes overdue": log_left(spent - usual),
        "finished since it began": np.log1p(ends.until(taxis.now) - ends.until(began)),
    }
    head_start = pairs.elapsed - spent[pairs.i]
    earlier = (np.sign(head_start) + 1) / 2 * _staying(taxis)
    for which in pairs.peers:
        features[f"log of those begun earlier{which}"] = np.log1p(pairs.total(earlier, which))
    begun = Events(taxis.start)
    passed = begun.until(taxis.now) - begun.until(began) - pairs.total(head_start < 0)
    features["log of those that overtook it"] = np.log1p(np.maximum(passed, 0))
    # The flights now leaving show how far the queue has got: when they began, and were due to finish.
    for group, half_life in (("all", 3), ("runway", 4), ("direction", 5), ("heading", 8), ("airline", 8)):
        if group in taxis.keys:
            left = taxis.finished(group)
            excess = left.level(np.exp(taxis.log_taxi) - usual, half_life, 0.2)
            features[f"log of time left at the latest pace, {group}"] = log_left(usual + excess - spent)
            features[f"log of minutes since one finished, {group}"] = np.log(np.fmin(left.age, HOUR))
    for group, which in (("all", ""), ("runway", ", same runway"), ("direction", ", same side")):
        if group in taxis.keys:
            rate = taxis.finished(group).rate(10) + 5
            features[f"log of wait for those begun earlier{which}"] = np.log(
                60 * (pairs.total(earlier, which) + 1) / rate
            )
    return features


def against_forecast(taxis: Taxis, guess: NDArray) -> Features:
    """Return how each flight and the others stand against `guess`, their log taxi times as of pushback."""
    pairs, expected = taxis.pairs, np.exp(np.where(taxis.flight < 0, taxis.log_usual, guess[taxis.flight]))
    left = expected - taxis.spent
    theirs = expected[pairs.j] - pairs.elapsed
    ahead, overrun = (
        expit((left[pairs.i] - theirs) / 2),
        np.log(np.maximum((pairs.elapsed + 1) / expected[pairs.j], 1)),
    )
    features = {
        "log of time expected at pushback": np.log(expected),
        "share of that time spent": taxis.spent / expected,
        "log of that time left": log_left(left),
        "log of minutes past that time": log_left(-left),
    }
    ahead *= _staying(taxis)
    for which in pairs.peers:
        features[f"log of those expected sooner{which}"] = np.log1p(pairs.total(ahead, which))
        features[f"overrun of the others{which}"] = pairs.total(overrun, which) / (
            pairs.total(None, which) + 1
        )
    for group, half_life in (("all", 5), ("runway", 6), ("direction", 8), ("heading", 10)):
        if group in taxis.keys:
            error = taxis.finished(group).level(
                np.clip(np.exp(taxis.log_taxi) - expected, -15, 15), half_life, 1
            )
            features[f"log of that time left, by the latest errors, {group}"] = log_left(left + error)
    return features


def outlook(taxis: Taxis) -> Features:
    """Return how far off each due flight's pushback is, and who else should push back around then."""
    lead, plan = (taxis.begins - taxis.now) / 60, planned(taxis.listed)
    due = np.flatnonzero(taxis.flight < 0)
    i, j = within(taxis.now[due], plan - 5400, np.fmin(starts(taxis.listed), plan + 5400))
    i, late = due[i], (taxis.now[due[i]] - plan[j]) / 60
    gap = lead[i] + np.minimum(late, 0)  # minutes by which the other is expected to push back first
    angle = 180 - np.abs(180 - np.abs(taxis.bearing[i] - routes(taxis.listed)[0][j]))
    around = np.exp(-(((gap - 5) / 12) ** 2))
    weights = {
        "waiting to go first": gap > 0,
        "waiting to go at about that time": around,
        "waiting to go at about that time, same side": around * (angle < 70),
        "waiting to go at about that time, same heading": around * (angle < 20),
        "waiting to go just before": (gap > 0) & (gap <= 10),
        "waiting to go just after": (gap <= 0) & (gap > -10),
        "late by up to 10 min": (late > 0) & (late <= 10),
        "late by 10 to 30 min": (late > 10) & (late <= 30),
        "late by more": late > 30,
        "late, same side": (late > 0) & (angle < 70),
    }
    features: Features = {name: np.bincount(i, weight, len(lead)) for name, weight in weights.items()}
    features["minutes to pushback"] = np.minimum(lead, 3 * HOUR)
    # Today's queue matters most to a flight that is about to join it, which a straight line cannot learn.
    features["about to push back"] = near = np.clip(1 - lead / 20, 0, 1)
    for which in taxis.pairs.peers:
        features[f"log of those it would join{which}"] = near * np.log1p(taxis.pairs.total(None, which))
    timetable = Events(plan)
    for first, last in ((-60, -30), (-30, -15)):
        count = timetable.until(taxis.begins + 60 * last) - timetable.until(taxis.begins + 60 * first)
        features[f"planned, {first} to {last} min"] = count
    for group in ("runway", "stand", "apron"):
        if group in taxis.keys:
            features[f"{group} not known"] = (
                taxis.runway_guessed if group == "runway" else taxis.keys[group] < 0
            )
    delay = np.clip(np.nan_to_num(taxis.delay), -30, 90)
    features |= taxis.levels("delay", delay, [("flight number", 14 * DAY, 2), ("time of day", 14 * DAY, 2)])
    # What like flights usually meet at that hour stands in for the queue that has yet to form.
    excess = np.clip(taxis.excess, -0.4, 0.4)
    features |= taxis.levels("typical excess", excess, TYPICAL)
    weekday = (taxis.begins - 3600 * (taxis.hour - 12)) // 86400 % 7
    for group, key in (taxis.keys | {"weekday": weekday}).items():
        if group in ("weekday", "runway", "apron", "direction", "heading"):
            alike = taxis.history(taxis.end, np.where(key < 0, -1, key_codes(key, taxis.hour // 1)))
            features[f"typical excess, same hour and {group}"] = alike.level(excess, 21 * DAY, 8)
    if "flight number" in taxis.keys:
        before = taxis.finished("flight number")
        took = (
            before.level(taxis.log_usual + np.clip(taxis.excess, -0.9, 0.9), 14 * DAY, 1e-9) - taxis.log_usual
        )
        features["log of what this flight number took, over the usual time"] = np.where(
            before.age > 0, took, 0
        )
        features["log of how often it has flown"] = np.log1p(400 * before.rate(14 * DAY))
    return features


def _staying(taxis: Taxis) -> NDArray:
    """Mark the pairs whose other flight is not stamped as finishing at the very moment."""
    return taxis.end[taxis.pairs.j] != taxis.now[taxis.pairs.i]
