"""Many random forests read off one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor


class CutForest:
    """A fitted forest that predicts fixed rows as any smaller forest with its other settings would.

    A tree chooses each split without looking below it. So a tree limited in depth, or in the size of
    node it may split, is the top of an unlimited one: a row need only stop early on its way down.
    And trees are independent, so the first few are a forest too.

    Args:
        forest: The largest forest of interest, fitted.
        rows: The encoded flights to predict.
    """

    LARGEST_SPLIT = 255  # node sizes are held in one byte, which makes scoring a candidate fast

    def __init__(self, forest: RandomForestRegressor, rows: NDArray) -> None:
        rows = np.ascontiguousarray(rows, np.float32)
        trees: list[Any] = [estimator.tree_ for estimator in forest.estimators_]
        depths = np.arange(max(tree.max_depth for tree in trees))[:, None]
        # For each depth, tree and row: the training rows in the node reached, or 0 from its leaf on.
        self._sizes = np.empty((len(depths), len(trees), len(rows)), np.uint8)
        # The means of the nodes along every path, end to end, and where each path begins.
        self._roots = np.empty((len(trees), len(rows)), np.uint32)
        means, filled = [], 0
        for position, tree in enumerate(trees):
            paths = tree.decision_path(rows)
            roots, leaves = paths.indptr[:-1], paths.indptr[1:] - 1
            sizes = np.minimum(tree.n_node_samples, self.LARGEST_SPLIT) * (tree.children_left >= 0)
            self._sizes[:, position] = sizes[paths.indices][np.minimum(roots + depths, leaves)]
            self._roots[position] = filled + roots
            means.append(tree.value[paths.indices, 0, 0].astype(np.float32))
            filled += len(paths.indices)
        self._means = np.concatenate(means)

    def predict(self, n_estimators: int, max_depth: int | None, min_samples_split: int) -> NDArray:
        """Return the predictions, for the fixed rows, of a forest with these three settings."""
        if n_estimators > len(self._roots) or not 2 <= min_samples_split <= self.LARGEST_SPLIT:
            raise ValueError(
                f"This forest can be cut to at most {len(self._roots)} trees, "
                f"and to a minimum split from 2 to {self.LARGEST_SPLIT}."
            )
        # Nodes shrink along a path, so those large enough to split are its first ones.
        splits = self._sizes[:max_depth, :n_estimators] >= min_samples_split
        steps = splits.view(np.uint8).sum(axis=0, dtype=np.uint8)
        return self._means[self._roots[:n_estimators] + steps].mean(axis=0, dtype=float)
