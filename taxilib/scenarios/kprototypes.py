"""K-prototypes clustering of mixed numerical and categorical columns, and its exact silhouette.

The distance (paper 1, Eq. 24) is the squared Euclidean distance between the numbers, plus gamma for
each category that differs. It is a sum over columns, so a cluster is summed up by its column sums and
its category counts, and both the centres and the silhouette follow from those.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin

from taxilib.errors import InputError, Unsupported
from taxilib.scenarios.columns import Levels, by_type


class KPrototypes(ClusterMixin, BaseEstimator):
    """The batch K-prototypes algorithm of paper 1's Section 4.3. Scale the numerical columns first.

    Args:
        n_clusters: The number of clusters, k.
        gamma: The cost of one differing category. By default half the mean standard deviation of the
            numerical columns, or 1 if there are none.
        n_init: How many starts to try; the one with the lowest cost is kept.
        init: The positions of the k rows to start from, once. By default rows are drawn as in k-means++.
        max_iter: The most rounds of one start.
        random_state: Seeds the starts.

    Attributes:
        labels_: Each row's cluster.
        cost_: The sum of distances from rows to their centres (Eq. 25).
        centres_: One row for each cluster: the means and the commonest categories.
        gamma_: The gamma used.
    """

    def __init__(
        self,
        n_clusters: int = 4,
        *,
        gamma: float | None = None,
        n_init: int = 10,
        init: ArrayLike | None = None,
        max_iter: int = 300,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.gamma = gamma
        self.n_init = n_init
        self.init = init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: object = None) -> "KPrototypes":
        """Cluster the rows of `X`. Columns of numbers are numerical, and all others categorical."""
        if not 1 <= self.n_clusters <= len(X):
            raise InputError(f"{len(X)} rows cannot form {self.n_clusters} clusters.")
        self.numerical_, categorical = by_type(X)
        self.levels_, x = Levels(X[categorical]), _numbers(X, self.numerical_)
        self.origin_ = x.mean(axis=1, keepdims=True)
        default = 0.5 * x.std(axis=1).mean() if len(x) else 1.0
        self.gamma_ = float(default if self.gamma is None else self.gamma)
        rows = _Rows(x - self.origin_, self.levels_.seen, self.levels_, self.gamma_)

        rng = np.random.default_rng(self.random_state)
        starts = [np.asarray(self.init)] if self.init is not None else None
        starts = starts or [rows.spread_out(self.n_clusters, rng) for _ in range(self.n_init)]
        runs = (rows.converge(start, self.max_iter) for start in starts)
        self.cost_, self.labels_, self.means_, self.modes_ = min(runs, key=lambda run: run[0])

        centres = dict(zip(self.numerical_, self.means_.T + self.origin_, strict=True))
        for j, (name, values) in enumerate(self.levels_.values.items()):
            centres[name] = values[self.modes_[:, j] - self.levels_.starts[j]]
        self.centres_ = pd.DataFrame(centres)[X.columns]
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return the cluster whose centre is nearest to each row."""
        x = _numbers(X, self.numerical_) - self.origin_
        rows = _Rows(x, self.levels_.codes(X), self.levels_, self.gamma_)
        return rows.nearest(self.means_, self.modes_)[0].astype(np.intp)

    def silhouettes(self, X: pd.DataFrame) -> NDArray:
        """Return the exact silhouette of each of the rows `X` that were clustered, from -1 to 1."""
        return silhouettes(X, self.labels_, self.gamma_)


def silhouettes(frame: pd.DataFrame, labels: ArrayLike, gamma: float) -> NDArray:
    """Return every row's exact silhouette under the K-prototypes distance, in O(n k) time and memory.

    It is (b - a) / max(a, b), where a is the row's mean distance to the rest of its cluster and b the
    least mean distance to another cluster. A row alone in its cluster scores 0.
    """
    numerical, categorical = by_type(frame)
    levels, x = Levels(frame[categorical]), _numbers(frame, numerical)
    rows = _Rows(x - x.mean(axis=1, keepdims=True), levels.seen, levels, gamma)
    own, clusters = pd.factorize(np.asarray(labels))
    sizes, sums, counts = rows.totals(slice(None), own, len(clusters))
    spread = np.bincount(own, rows.norms) / sizes
    distance = rows.norms + gamma * len(categorical) + spread[:, None] - 2 * (sums / sizes[:, None]) @ rows.x
    for codes in rows.codes:
        distance -= (gamma * counts / sizes[:, None]).take(codes, axis=1)
    each, size = np.arange(len(own)), sizes[own]
    a = distance[own, each] * size / np.maximum(size - 1, 1)
    distance[own, each] = np.inf
    b = distance.min(axis=0)
    larger = np.maximum(a, b)
    return np.divide(b - a, larger, out=np.zeros(len(a)), where=(size > 1) & (larger > 0) & (b < np.inf))


def _numbers(frame: pd.DataFrame, names: list[str]) -> NDArray:
    x = np.ascontiguousarray(frame[names].to_numpy(float, na_value=np.nan).T)
    if not (finite := np.isfinite(x).all(axis=1)).all():
        raise InputError(f"Column {names[finite.argmin()]} has missing numbers. Fill or drop them first.")
    return x


class _Rows:
    """The rows to cluster, stored column by column so that each pass reads memory in order."""

    BLOCK = 16384  # rows at a time, so that their distances stay in the processor's cache

    def __init__(self, x: NDArray, codes: NDArray, levels: Levels, gamma: float) -> None:
        self.x, self.levels, self.gamma = x, levels, gamma
        self.codes = codes.astype(np.min_scalar_type(levels.size))
        self.norms = np.einsum("ij,ij->j", x, x)

    def nearest(self, means: NDArray, modes: NDArray) -> tuple[NDArray, NDArray]:
        """Return each row's nearest centre (the first, in a tie), and its distance less `norms`."""
        k, n = len(means), len(self.norms)
        order = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None]
        labels, least = np.empty(n, order.dtype), np.empty(n)
        modes, offset = modes.astype(self.codes.dtype), (means**2).sum(axis=1, keepdims=True)
        for start in range(0, n, self.BLOCK):
            block = slice(start, start + self.BLOCK)
            distance = -2 * means @ self.x[:, block]
            distance += offset
            differs = self.codes[:, None, block] != modes.T[:, :, None]
            distance += self.gamma * differs.view(np.uint8).sum(
                axis=0, dtype=np.min_scalar_type(len(differs))
            )
            least[block] = distance.min(axis=0)
            # Several times faster than argmin down a short axis.
            labels[block] = k - ((distance == least[block]) * order).max(axis=0)
        return labels, least

    def totals(self, rows: NDArray | slice, labels: NDArray, k: int) -> list[NDArray]:
        """Return the size, column sums and category counts of each cluster, over `rows`."""
        labels, size = labels.astype(np.intp), self.levels.size
        sums = np.array([np.bincount(labels, column, k) for column in self.x[:, rows]]).reshape(-1, k).T
        counts = np.bincount((labels * size + self.codes[:, rows]).ravel(), minlength=k * size)
        return [np.bincount(labels, minlength=k), sums, counts.reshape(k, size)]

    def centres_at(self, rows: ArrayLike) -> tuple[NDArray, NDArray]:
        return self.x[:, np.asarray(rows)].T, self.codes[:, np.asarray(rows)].T

    def spread_out(self, k: int, rng: np.random.Generator) -> NDArray:
        """Return k rows, each drawn with a chance proportional to its distance from those before."""
        chosen, distance = [int(rng.integers(len(self.norms)))], np.full(len(self.norms), np.inf)
        while len(chosen) < k:
            distance = np.minimum(distance, self.nearest(*self.centres_at(chosen[-1:]))[1] + self.norms)
            weights = np.where(distance > 1e-12 * (self.norms.mean() + self.gamma), distance, 0)
            if not weights.any():
                raise Unsupported(f"There are only {len(chosen)} different rows, too few for {k} clusters.")
            chosen.append(int(rng.choice(len(weights), p=weights / weights.sum())))
        return np.array(chosen)

    def converge(self, start: NDArray, max_iter: int) -> tuple[float, NDArray, NDArray, NDArray]:
        """Return the cost, labels, means and modes reached from the rows `start`."""
        k, (means, modes) = len(start), self.centres_at(start)
        labels, least = self.nearest(means, modes)
        sizes, sums, counts = totals = self.totals(slice(None), labels, k)
        for _ in range(max_iter):
            means = sums / np.maximum(sizes, 1)[:, None]
            for j, (first, end) in enumerate(pairwise(self.levels.starts)):
                modes[:, j] = first + counts[:, first:end].argmax(axis=1)
            if not sizes.all():  # an emptied cluster starts again from the row that fits worst
                empty, worst = [sizes.argmin()], [(least + self.norms).argmax()]
                means[empty], modes[empty] = self.centres_at(worst)
            before, (labels, least) = labels, self.nearest(means, modes)
            moved = np.flatnonzero(labels != before)
            if not len(moved):
                break
            joined, left = self.totals(moved, labels[moved], k), self.totals(moved, before[moved], k)
            for total, gain, loss in zip(totals, joined, left, strict=True):
                total += gain - loss
        return float((least + self.norms).sum()), labels.astype(np.intp), means, modes.astype(np.intp)
