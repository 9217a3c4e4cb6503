"""From departures to a rule that matches them to scenarios, by way of a decision tree (Section 4.4)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from taxilib.evaluation.splits import sample
from taxilib.scenarios.clustering import Scenarios
from taxilib.scenarios.complexity import ComplexityRule
from taxilib.scenarios.encoding import EntityEmbedding
from taxilib.scenarios.kprototypes import KPrototypes

SEARCH_ROWS, TREE_ROWS, FOLDS, DEPTHS = 20_000, 100_000, 10, range(2, 17)


class ScenarioMatcher(BaseEstimator):
    """Paper 1's steps up to Algorithm 2: scenarios, entity embeddings, a tree, and the complexity rule.

    Args:
        clusters: The unfitted `KPrototypes` that finds the scenarios.
        tree: The unfitted tree, whose importances weight the rule. It learns from at most 100,000 flights.
            With no `max_depth`, that is chosen by 10-fold cross-validation on at most 20,000.
        random_state: Seeds the embeddings and the samples.

    Attributes:
        scenarios_: The fitted `Scenarios`.
        embedding_: Its `transform` gives 50 standardised columns for each categorical feature, then the rest.
        depths_: The cross-validated accuracy of each depth, in per cent, if the depth was chosen.
        tree_: The fitted tree, which takes the embedded features.
        importances_: Each feature's importance in the tree.
        rule_: Algorithm 2. It has `predict`, `measures` (psi and zeta), `describe`, the `bands_` of psi with
            their scenarios, the `psi_cuts_` between bands and the `zeta_cuts_` within each.
    """

    def __init__(self, clusters: KPrototypes, tree: DecisionTreeClassifier, random_state: int = 0) -> None:
        self.clusters = clusters
        self.tree = tree
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> "ScenarioMatcher":
        """Learn from the key features `X`. The taxi times `y` serve only to learn the embeddings."""
        seed, self.tree_ = self.random_state, clone(self.tree)
        self.scenarios_ = Scenarios(self.clusters).fit(X)
        self.embedding_ = EntityEmbedding(random_state=seed).fit(X, y)

        def some(n: int) -> tuple[NDArray, NDArray]:
            rows = sample(pd.RangeIndex(len(X)), n, seed)
            return self.embedding_.transform(X.iloc[rows]), self.scenarios_.labels_[rows]

        if self.tree.max_depth is None:
            self.depths_ = tune_depth(self.tree, *some(SEARCH_ROWS), seed)
            self.tree_.set_params(max_depth=int(self.depths_.idxmax()))
        self.importances_ = self.embedding_.by_feature(self.tree_.fit(*some(TREE_ROWS)).feature_importances_)
        self.rule_ = ComplexityRule(self.importances_, self.scenarios_.kinds_).fit(X, self.scenarios_.labels_)
        return self


def tune_depth(tree: DecisionTreeClassifier, encoded: NDArray, labels: NDArray, seed: int = 0) -> pd.Series:
    """Return the cross-validated accuracy, in per cent, of `tree` at each depth.

    A shallow tree is the top of a deep one, so each fold grows one tree, and reads every depth off the
    paths that the held-out flights take through it.
    """
    right, deep = np.zeros(len(DEPTHS)), clone(tree).set_params(max_depth=DEPTHS[-1])
    for grow, held in KFold(FOLDS, shuffle=True, random_state=seed).split(labels):
        paths = deep.fit(encoded[grow], labels[grow]).decision_path(encoded[held])
        nodes = paths.indices[np.minimum(paths.indptr[:-1] + np.array(DEPTHS)[:, None], paths.indptr[1:] - 1)]
        right += (deep.classes_[deep.tree_.value[:, 0].argmax(axis=1)][nodes] == labels[held]).sum(axis=1)
    return pd.Series(100 * right / len(labels), pd.Index(DEPTHS, name="Depth"), name="Accuracy (%)")
