"""Two queueing models from the literature, both fitted for the median like the forecaster."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import solve

from taxilib.features.state_pairs import overlaps
from taxilib.forecast.lookup import LookupTable
from taxilib.movements import seconds

NOTICE = 30 * 60.0  # seconds either side of its schedule in which a flight is expected to push back
QUIET = 0.25  # the share of flights, those that met the fewest others, whose times count as unimpeded
SERVICE_MINUTES = (0.5, 1.0, 1.5, 2.0, 3.0)
SHIFTS = ["airline", "runway", "apron", "stand", "other_airport", "flow_control"]


def median_regression(design: sparse.spmatrix | NDArray, target: NDArray, train: NDArray) -> NDArray:
    """Return every row's fitted value under the absolute loss, by reweighted least squares on `train`."""
    X, y = design[train], target[train]
    slopes, weights = np.zeros(X.shape[1]), np.ones(len(y))
    # Any step under twice the least-squares one lowers the loss, and long ones get there sooner.
    for stride in (1, 1.9, 1.9, 1.9, 1.9, 1.9, 1.9, 1):
        weighted = X.T @ sparse.diags(weights)
        # The slight ridge settles categories that are rare or that repeat each other.
        squares = np.asarray(weighted @ X + 3 * np.eye(X.shape[1]))
        slopes += stride * (solve(squares, weighted @ y, assume_a="pos") - slopes)
        weights = 1 / np.maximum(np.abs(X @ slopes - y), 0.1)
    return design @ slopes


def _pairs(i: NDArray, j: NDArray, start: NDArray, shares: NDArray) -> pd.DataFrame:
    """Return a row for each question `i` and other flight `j`, compactly: there can be many millions."""
    columns = {"i": i.astype(np.int32), "j": j.astype(np.int32)}
    return pd.DataFrame(
        columns | {"start": start.astype(np.float32), "shares": shares.astype(np.float32)}, copy=False
    )


class Queues:
    """The other departures in a flight's way: those taxiing and, while it is due, those due with it.

    Args:
        movements: The airport's movement table.
        asked: Questions about departures, in order of their moment, with the look-up table's `typical`
            minutes, whether each is to `train`, and the `taxi_minutes` of those that are.

    Attributes:
        taxiing: For each question, the number of other departures under way.
    """

    def __init__(self, movements: pd.DataFrame, asked: pd.DataFrame) -> None:
        self.flights = flights = movements[movements["phase"] == "departure"]
        self.asked, self.train, self.spent = asked, asked["train"].to_numpy(), asked["spent"].to_numpy()
        self.own = own = flights.index.get_indexer(asked.index.get_level_values(1))
        now = seconds(asked.index.get_level_values(0).to_series())
        start, end = seconds(flights["block_time"]), seconds(flights["runway_time"])
        runway = pd.factorize(flights.get("runway", np.zeros(len(flights))))[0]

        def during(opens: NDArray, closes: NDArray) -> tuple[NDArray, NDArray]:
            rows = np.flatnonzero(~np.isnan(opens) & ~(closes < opens))
            i, j = overlaps(now, opens[rows], closes[rows])
            return i[own[i] != rows[j]], rows[j][own[i] != rows[j]]

        # Times are minutes from the moment. `shares` is 1 if both use one runway.
        i, j = during(start, end)
        shares, self.taxiing = 1.0 * (runway[own[i]] == runway[j]), np.bincount(i, minlength=len(now))
        self.others = _pairs(i, j, (start[j] - now[i]) / 60, shares)
        self.start = ((seconds(asked["begins"]) - now) / 60).astype(np.float32)
        self.due = bool((asked["status"] == "due").any())
        if self.due:
            # The runway of a flight yet to move is not read: a blank one would tell of its cancellation.
            share = (np.bincount(i, shares, len(now)) + 1) / (self.taxiing + 1)
            due = seconds(flights["scheduled_time"])
            i, j = during(due - NOTICE, np.fmin(start - 1e-3, due + NOTICE))
            awaited = _pairs(i, np.full_like(j, -1), np.maximum(due[j] - now[i], 1) / 60, share[i])
            self.others = pd.concat([self.others, awaited], ignore_index=True)

    def regression(self) -> NDArray:
        """Return whole taxi times from a median regression on the queue, after Idris et al. (2002).

        The queue is the aircraft that push back first, with its square for passing, and has a slope for each
        airline and runway. Those, the place parked and the destination (for its restrictions) shift the line.
        """
        i, shares, own = self.others["i"].to_numpy(), self.others["shares"], self.flights.take(self.own)
        lead = self.start[i] - self.others["start"].to_numpy()
        # When a flight that is due pushes back, only the last quarter of an hour's will still be there.
        ahead = (lead > 0) & (lead <= (15 if self.due else np.inf))
        kinds = (ahead, ahead * shares, lead == 0, lead < 0, (lead > 0) & ~ahead, self.others["j"] < 0)
        queue, *counts = (np.bincount(i, kind, len(own)) for kind in kinds)
        one, spent = np.ones(len(own)), self.spent
        clock = (
            [np.log1p(spent), self.asked["typical"] - spent, queue * np.log1p(spent)] if spent.any() else []
        )
        blocks = [sparse.csr_matrix(np.column_stack([one, queue, queue**2 / 10, *counts, *clock]))]
        keys = {name: own[name] for name in SHIFTS if name in own}
        keys["hour"] = self.asked["begins"].dt.tz_convert(own["timezone"].iloc[0]).dt.hour
        for name, key in keys.items():
            for values in (one, queue) if name in ("airline", "runway") else (one,):
                blocks.append(sparse.csr_matrix((values, (np.arange(len(own)), pd.factorize(key)[0] + 1))))
        return self._fitted(sparse.hstack(blocks, "csr"))

    def runway(self) -> NDArray:
        """Return whole taxi times from a first-come, first-served runway, after Simaiakis and Balakrishnan.

        Each aircraft reaches its runway after its unimpeded time, and waits for those that came first.
        Service takes a fixed time, the one that fits the training rows best, where theirs is random. A median
        regression on travel, wait, the number taxiing, flow control and the look-up table makes up for that.
        """
        learned = self.flights.take(np.unique(self.own[self.train]))
        start, end = (seconds(learned[name]) for name in ("block_time", "runway_time"))
        met = np.searchsorted(np.sort(start), start) - np.searchsorted(np.sort(end), start)
        quiet = learned[met <= np.quantile(met, QUIET)]
        timeless = {"block_time": quiet["block_time"].iloc[0]}  # travel does not depend on the hour
        usual = LookupTable().fit(quiet.assign(**timeless)).predict(self.flights.assign(**timeless))
        unimpeded = np.r_[usual, quiet["taxi_minutes"].median()]
        arrives = self.start + unimpeded[self.own]
        queue = self.others.assign(arrives=self.others["start"] + unimpeded[self.others["j"]])
        queue = queue[(queue["arrives"] <= arrives[queue["i"]]) & (queue["shares"] > 0)]
        # The flight leaves when the runway has served, after some aircraft's arrival, all from that one on.
        queue = queue.sort_values("arrives", ascending=False, kind="stable")
        served, travel = queue.groupby("i")["shares"].cumsum().to_numpy(), np.maximum(arrives, 0)
        held = self.flights.get("flow_control", pd.Series(0, self.flights.index)).fillna(False).iloc[self.own]
        fixed = [np.ones(len(travel)), travel, self.taxiing, self.asked["typical"] - self.spent, held]
        i, there, fits = queue["i"].to_numpy(), np.maximum(queue["arrives"].to_numpy(), 0), []
        for service in SERVICE_MINUTES:
            leaves = travel.copy()
            np.maximum.at(leaves, i, there + service * served)
            fits.append(self._fitted(np.array([*fixed, leaves - travel], float).T))
        taxi = self.asked["taxi_minutes"].to_numpy()
        return min(fits, key=lambda fit: np.abs(fit - taxi)[self.train].mean())

    def _fitted(self, design: sparse.spmatrix | NDArray) -> NDArray:
        left = self.asked["taxi_minutes"].to_numpy() - self.spent
        return self.spent + np.maximum(median_regression(design, left, self.train), 0)
