"""Algorithm 2: matching a flight to a scenario by how much traffic it meets, and of which kind."""

from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from taxilib.errors import InputError
from taxilib.features.counting import Events
from taxilib.scenarios.matching import range_in_words
from taxilib.scenarios.selection import ARRIVAL_TRAFFIC, TRAFFIC

STEP = 0.01
PSI, ZETA = "ψ", "ζ"


class ComplexityRule(ClassifierMixin, BaseEstimator):
    """Thresholds on complexity psi (Eq. 26) and on its departure-arrival deviation zeta (Eq. 27).

    Scenarios are put in order of mean psi. Neighbours that zeta separates better than psi share a band
    of psi, which zeta then divides. With the paper's four kinds of scenario this gives its rule: three
    bands, the middle one in two.

    Args:
        importances: Each feature's importance in the matching tree; the traffic features' are the weights.

    Attributes:
        bands_: The scenarios of each band of psi, in order of zeta.
        psi_cuts_: The thresholds between bands.
        zeta_cuts_: The thresholds within each band.
        searches_: For each pair of scenarios that set a threshold, (measure, lower, upper), the accuracy
            in per cent at every step of 0.01.
    """

    def __init__(self, importances: pd.Series) -> None:
        self.importances = importances

    def measures(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return psi and zeta for each row, in weighted aircraft."""
        weights = self.importances.filter(TRAFFIC)
        if weights.empty:
            raise InputError(f"The complexity rule needs at least one of the columns {', '.join(TRAFFIC)}.")
        signed = weights.mask(weights.index.isin(ARRIVAL_TRAFFIC), -weights)
        return pd.DataFrame({PSI: X[weights.index] @ weights, ZETA: X[weights.index] @ signed})

    def fit(self, X: pd.DataFrame, y: NDArray) -> "ComplexityRule":
        """Search for the thresholds that best separate the scenario labels `y`."""
        groups = dict(iter(self.measures(X).groupby(np.asarray(y))))
        self.classes_ = np.array(list(groups))
        order = {
            m: sorted(groups, key={s: g[m].mean() for s, g in groups.items()}.__getitem__)
            for m in (PSI, ZETA)
        }
        curves = {
            (m, a, b): _accuracy_curve(groups[a][m], groups[b][m])
            for m in order
            for a, b in combinations(order[m], 2)
        }

        def best(measure: str, *pair: int) -> float:
            lower, upper = sorted(pair, key=order[measure].index)
            return curves[measure, lower, upper].max()

        bands = [[order[PSI][0]]]
        for a, b in pairwise(order[PSI]):
            if best(ZETA, a, b) > best(PSI, a, b):
                bands[-1].append(b)
            else:
                bands.append([b])
        self.bands_ = [sorted(band, key=order[ZETA].index) for band in bands]
        self.searches_: dict[tuple[str, int, int], pd.Series] = {}

        def cuts(measure: str, sets: list[list[int]]) -> NDArray:
            found = []
            for lower, upper in pairwise(sets):
                searched = {(measure, a, b): curves[measure, a, b] for a, b in product(lower, upper)}
                self.searches_ |= searched
                # Where several pairs meet at one boundary, the paper averages their thresholds.
                found.append(round(np.mean([best_threshold(curve) for curve in searched.values()]), 2))
            return np.maximum.accumulate(np.array(found, float))

        self.psi_cuts_ = cuts(PSI, self.bands_)
        self.zeta_cuts_ = [cuts(ZETA, [[scenario] for scenario in band]) for band in self.bands_]
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return the scenario whose range of psi and zeta holds each row."""
        psi, zeta = self.measures(X).to_numpy().T
        band = np.searchsorted(self.psi_cuts_, psi)
        within = [
            np.array(b)[np.searchsorted(c, zeta)] for b, c in zip(self.bands_, self.zeta_cuts_, strict=True)
        ]
        return np.array(within)[band, np.arange(len(band))]

    def describe(self, names: pd.Index) -> pd.Series:
        """Return each scenario's rule in words."""
        rules = {}
        for band, psi, cuts in zip(self.bands_, _ranges(PSI, self.psi_cuts_), self.zeta_cuts_, strict=True):
            for scenario, zeta in zip(band, _ranges(ZETA, cuts), strict=True):
                rules[names[scenario]] = " and ".join(filter(None, [psi, zeta])) or "always"
        return pd.Series(rules, name="Rule").reindex(names)


def best_threshold(accuracy: pd.Series) -> float:
    """Return the most accurate threshold; of several, the middle one, which leaves room on both sides."""
    tied = accuracy.index[accuracy == accuracy.max()]
    return tied[len(tied) // 2]


def _ranges(name: str, cuts: NDArray) -> list[str]:
    return [range_in_words(name, *ends) for ends in pairwise([-np.inf, *cuts, np.inf])] if len(cuts) else [""]


def _accuracy_curve(lower: pd.Series, upper: pd.Series) -> pd.Series:
    """Return the per cent of two scenarios' flights on the right side of each threshold."""
    first, last = min(lower.min(), upper.min()), max(lower.max(), upper.max())
    grid = np.round(np.arange(np.floor(first / STEP), np.ceil(last / STEP) + 1) * STEP, 2)
    right = Events(lower).until(grid) + len(upper) - Events(upper).until(grid)
    return pd.Series(100 * right / (len(lower) + len(upper)), grid)
