"""Algorithm 1: matching a flight to a scenario by a few rules that can be read (Section 4.4)."""

from bisect import bisect_left

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

from taxilib.scenarios.columns import by_type


class PrunedRules(ClassifierMixin, BaseEstimator):
    """Algorithm 1: a tree on the numerical features alone, pruned until at most `n_rules` leaves are left.

    Pruning is by cost and complexity: the branch whose loss costs least is cut first.
    """

    def __init__(self, n_rules: int = 8) -> None:
        self.n_rules = n_rules

    def fit(self, X: pd.DataFrame, y: NDArray) -> "PrunedRules":
        """Learn the rules from the scenario labels `y`."""
        self.means_ = X[by_type(X)[0]].mean()  # for gaps, which a rule in words could not describe
        # Counts repeat, so each distinct row is given once, with its number of flights as a weight.
        distinct = X[self.means_.index].fillna(self.means_).assign(**{" label": y}).value_counts()
        numbers = distinct.index.to_frame(index=False)
        rows = (numbers, numbers.pop(" label"), distinct.to_numpy())
        tree = DecisionTreeClassifier(max_leaf_nodes=8 * self.n_rules, random_state=0)
        strengths = np.maximum(tree.cost_complexity_pruning_path(*rows).ccp_alphas, 0)

        def few_enough(strength: float) -> bool:
            return tree.set_params(ccp_alpha=strength).fit(*rows).get_n_leaves() <= self.n_rules

        self.tree_ = tree.set_params(ccp_alpha=strengths[bisect_left(strengths, True, key=few_enough)])
        self.classes_ = self.tree_.fit(*rows).classes_
        return self

    def predict(self, X: pd.DataFrame) -> NDArray:
        """Return the scenario of the one rule that each row meets."""
        return self.tree_.predict(X[self.means_.index].fillna(self.means_))

    def describe(self, names: pd.Index) -> pd.DataFrame:
        """Return each rule in words, with the per cent of training flights it covers and gets right."""
        rows = [
            (names[scenario], *rest) for scenario, *rest in sorted(self._rules(0, {}), key=lambda r: r[0])
        ]
        index = pd.RangeIndex(1, len(rows) + 1, name="Rule")
        return pd.DataFrame(rows, index, ["Scenario", "Conditions", "Flights (%)", "Right (%)"])

    def _rules(
        self, node: int, ranges: dict[str, tuple[float, float]]
    ) -> list[tuple[int, str, float, float]]:
        """Return the rules under `node`, left to right. A branch with only one answer becomes one rule."""
        nodes = self.tree_.tree_
        shares, flights = nodes.value[node, 0], nodes.weighted_n_node_samples
        words = " and ".join(range_in_words(name, *ranges[name]) for name in sorted(ranges)) or "always"
        whole = [
            (self.classes_[shares.argmax()], words, 100 * flights[node] / flights[0], 100 * shares.max())
        ]
        if nodes.children_left[node] < 0:
            return whole
        name, cut = self.means_.index[nodes.feature[node]], nodes.threshold[node]
        low, high = ranges.get(name, (-np.inf, np.inf))
        below = self._rules(nodes.children_left[node], ranges | {name: (low, cut)})
        below += self._rules(nodes.children_right[node], ranges | {name: (cut, high)})
        return below if len({rule[0] for rule in below}) > 1 else whole


def range_in_words(name: str, low: float, high: float) -> str:
    """Return a condition such as "3.5 < AQLI1 ≤ 7.5"; either end may be infinite."""
    if np.isinf(high):
        return f"{name} > {low:g}"
    return f"{name} ≤ {high:g}" if np.isinf(low) else f"{low:g} < {name} ≤ {high:g}"
