"""The aircraft that are taxiing at a moment: how many, for how long, and which are ahead."""

import numpy as np
from scipy.special import expit

from taxilib.features.state_history import DAY
from taxilib.features.state_taxis import Features, Taxis

TAXIING = "taxiing now"


def queue(taxis: Taxis) -> Features:
    """Return counts and waits of the other aircraft of the same phase that are taxiing at each moment."""
    pairs = taxis.pairs
    usual, elapsed, total = np.exp(taxis.log_usual), pairs.elapsed, pairs.total
    overdue = np.maximum(np.log((elapsed + 2) / usual[pairs.j]), 0)
    # Minutes by which the other aircraft would finish first, if both took their usual times.
    lead = (usual - taxis.spent)[pairs.i] - (usual[pairs.j] - elapsed)
    ahead, abreast = expit(lead / 2), np.exp(-np.abs(lead) / 4)
    features = {}
    for which in pairs.peers:
        count = total(None, which)
        features[f"{TAXIING}{which}"] = count
        features[f"minutes they have taxied{which}"] = total(elapsed, which) / (count + 0.5)
        features[f"how overdue they are{which}"] = total(overdue, which) / (count + 1)
        features[f"log of those ahead{which}"] = np.log1p(total(ahead, which))
    for minutes in (3, 7, 15, 30):
        features[f"log of those begun within {minutes} min"] = np.log1p(total(elapsed <= minutes))
    features["overdue"] = total(overdue > 0)
    features["due at the same time"] = total(abreast)
    features["due at the same time, same heading"] = total(abreast * (pairs.angle < 30))

    in_front, finished = taxis.pin(total(ahead)), taxis.finished("all")
    # Little's law gives the wait from the queue and the throughput; the 5 keeps a quiet night finite.
    features["log of wait at recent throughput"] = np.log(60 * (in_front + 1) / (finished.rate(15) + 5))
    features["log of usual time plus those ahead"] = log_expected = np.log(0.6 * (usual + in_front))
    features["ahead of recent flights"] = finished.level(in_front, 15, 0.1)
    features["usually ahead at this time"] = taxis.finished("time of day").level(in_front, 14 * DAY, 0.1)
    plan = [("all", 15.0, 1.0), ("all", 90, 1), ("runway", 30, 2), ("direction", 30, 2), ("airline", 30, 2)]
    return features | taxis.levels("slowness for the queue met", taxis.log_taxi - log_expected, plan)
