"""Algorithm 2: matching a flight to a scenario by how much traffic it meets, and of which kind."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from taxilib.errors import InputError, Unsupported
from taxilib.features.counting import Events
from taxilib.scenarios.clustering import KINDS
from taxilib.scenarios.pruning import range_in_words
from taxilib.scenarios.selection import ARRIVAL_TRAFFIC, TRAFFIC

STEP = 0.01
PSI, ZETA = "ψ", "ζ"
Bands = list[list[int]]
Layout = tuple[Bands, NDArray, list[NDArray]]


class ComplexityRule(ClassifierMixin, BaseEstimator):
    """Thresholds on complexity psi (Eq. 26) and on its departure-arrival deviation zeta (Eq. 27).

    With the paper's four kinds of scenario this is its rule: off-peak, the two single peaks and the double
    peak take three bands of psi, and zeta divides the middle one. Other scenarios take a band each, in
    order of mean psi, and neighbours are joined for as long as that matches more training flights.
    Every scenario's region holds some of the training flights.

    Args:
        importances: Each feature's importance in the matching tree; the traffic features' are the weights.
        kinds: Each scenario's kind.
    """

    def __init__(self, importances: pd.Series, kinds: Sequence[str] = ()) -> None:
        self.importances = importances
        self.kinds = kinds

    def measures(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return psi and zeta for each row, in weighted aircraft."""
        weights = self.importances.filter(TRAFFIC)
        if weights.empty:
            raise InputError(f"The complexity rule needs at least one of the columns {', '.join(TRAFFIC)}.")
        weights = weights if weights.any() else weights + 1 / len(weights)  # the tree used none of them
        signed = weights.mask(weights.index.isin(ARRIVAL_TRAFFIC), -weights)
        return pd.DataFrame({PSI: X[weights.index] @ weights, ZETA: X[weights.index] @ signed}).round(9)

    def fit(self, X: pd.DataFrame, y: NDArray) -> "ComplexityRule":
        """Search for the thresholds that best separate the scenario labels `y`."""
        measures, y = self.measures(X), np.asarray(y)
        (psi, zeta), centres = measures.to_numpy().T, measures.groupby(y).mean()
        self.classes_ = centres.index.to_numpy()

        def layout(bands: Bands) -> Layout | None:
            if (between := _cuts(psi, y, bands, np.ones(len(y), bool))) is None:
                return None
            band = np.searchsorted(between, psi)
            within = [_cuts(zeta, y, [[s] for s in own], band == i) for i, own in enumerate(bands)]
            found = [cuts for cuts in within if cuts is not None]
            return (bands, between, found) if len(found) == len(bands) else None

        def right(tried: Layout | None) -> int:
            return (_route(tried, psi, zeta) == y).sum() if tried else -1

        best = None
        if sorted(self.kinds) == sorted(KINDS):
            off_peak, arrivals, departures, double = map(list(self.kinds).index, KINDS)
            best = layout([[off_peak], [arrivals, departures], [double]])
        joinings = [] if best else [[[s] for s in centres[PSI].sort_values(kind="stable").index]]
        while right(tried := max(map(layout, joinings), key=right, default=None)) > right(best) and tried:
            best, bands = tried, tried[0]
            joined = [sorted(a + b, key=centres[ZETA].__getitem__) for a, b in pairwise(bands)]
            joinings = [[*bands[:i], band, *bands[i + 2 :]] for i, band in enumerate(joined)]
        if best is None:
            raise Unsupported(f"The traffic varies too little to tell {len(centres)} scenarios apart by it.")
        self.bands_, self.psi_cuts_, self.zeta_cuts_ = best
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return the scenario whose range of psi and zeta holds each row."""
        return _route((self.bands_, self.psi_cuts_, self.zeta_cuts_), *self.measures(X).to_numpy().T)

    def describe(self, names: pd.Index) -> pd.Series:
        """Return each scenario's rule in words."""
        rules = {}
        for band, psi, cuts in zip(self.bands_, _ranges(PSI, self.psi_cuts_), self.zeta_cuts_, strict=True):
            for scenario, zeta in zip(band, _ranges(ZETA, cuts), strict=True):
                rules[names[scenario]] = " and ".join(filter(None, [psi, zeta])) or "always"
        return pd.Series(rules, name="Rule").reindex(names)


def best_threshold(lower: NDArray, upper: NDArray) -> float:
    """Return the step of 0.01 that best separates two scenarios' values; of several, the middle one."""
    first, last = min(lower.min(), upper.min()), max(lower.max(), upper.max())
    grid = np.round(np.arange(np.floor(first / STEP), np.ceil(last / STEP) + 1) * STEP, 2)
    right = Events(lower).until(grid) - Events(upper).until(grid)
    tied = grid[right == right.max()]
    return tied[len(tied) // 2]


def _cuts(values: NDArray, y: NDArray, groups: Bands, inside: NDArray) -> NDArray | None:
    """Return thresholds between groups of scenarios that leave each some of the flights `inside`, or None."""
    # Where several pairs meet at one boundary, the paper averages their thresholds.
    pairs = [product(lower, upper) for lower, upper in pairwise(groups)]
    cuts = np.round(
        [np.mean([best_threshold(values[y == a], values[y == b]) for a, b in p]) for p in pairs], 2
    )
    distinct, n = np.unique(values[inside]), len(groups)
    if (np.diff([0, *np.searchsorted(distinct, cuts, "right"), len(distinct)]) > 0).all():
        return cuts
    if len(distinct) < n:
        return None
    # The thresholds cross, or shut a small scenario out. Each group takes its share of the flights instead.
    sizes, step = np.cumsum([np.isin(y, group).sum() for group in groups]), np.arange(1, n)
    below = np.searchsorted(distinct, np.quantile(values[inside], sizes[:-1] / sizes[-1]), "right")
    below = np.maximum.accumulate(np.clip(below - step, 0, len(distinct) - n)) + step
    return (distinct[below - 1] + distinct[below]) / 2


def _route(layout: Layout, psi: NDArray, zeta: NDArray) -> NDArray:
    bands, between, within = layout
    choices = [np.array(band)[np.searchsorted(cuts, zeta)] for band, cuts in zip(bands, within, strict=True)]
    return np.array(choices)[np.searchsorted(between, psi), np.arange(len(psi))]


def _ranges(name: str, cuts: NDArray) -> list[str]:
    return [range_in_words(name, *ends) for ends in pairwise([-np.inf, *cuts, np.inf])] if len(cuts) else [""]
