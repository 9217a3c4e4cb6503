"""Categories as numbers: one-hot columns, or entity embeddings (paper 1, Section 4.5)."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler, scale

from taxilib.scenarios.columns import Levels, Standardiser, by_type

GRAIN = 0.25  # standard deviations to which embeddings are rounded


class OneHot(TransformerMixin, BaseEstimator):
    """A column of zeros and ones for each category (Eq. 28), then the standardised numbers."""

    def fit(self, X: pd.DataFrame, y: object = None) -> "OneHot":
        """Learn the categories and the scales."""
        self.numerical_, categorical = by_type(X)
        self.levels_, self.scaler_ = Levels(X[categorical]), Standardiser().fit(X)
        return self

    def numbers(self, X: pd.DataFrame) -> NDArray:
        """Return the standardised numerical columns alone."""
        return self.scaler_.transform(X[self.numerical_]).to_numpy(float)

    def transform(self, X: pd.DataFrame) -> sparse.csr_matrix:
        """Return the encoded rows as a sparse matrix."""
        return sparse.hstack([self.levels_.one_hot(self.levels_.codes(X)), self.numbers(X)], "csr")


class EntityEmbedding(TransformerMixin, BaseEstimator):
    """A learned vector for each category (Eq. 29), then the standardised numbers.

    A network learns taxi time from the one-hot columns. A one picks out one row of its first layer's
    weights, and that row is the category's vector. Each of its columns is then standardised over the
    training flights, as the first step of Algorithms 1 and 2 asks. An unseen category gets zeros, the mean.
    If `balanced`, a feature's columns are scaled to vary together as much as one number does, so that they
    do not drown the numbers in a kernel or a network.

    Attributes:
        vectors_: The vectors, one row for each category.
        sources_: For each output column, the feature it comes from.
    """

    EPOCHS, FEWEST_STEPS, BATCH = 4, 400, 256

    def __init__(self, dimensions: int = 50, random_state: int = 0, balanced: bool = False) -> None:
        self.dimensions, self.balanced = dimensions, balanced
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> "EntityEmbedding":
        """Learn the vectors from the taxi times `y`."""
        self.one_hot_ = OneHot().fit(X)
        # In single precision, processors round differently enough to end at different vectors.
        inputs, target = self.one_hot_.transform(X), scale(np.asarray(y, float))
        batch = min(self.BATCH, len(X))
        # The weight decay shrinks the random starting values, which would otherwise drown rare categories.
        network = MLPRegressor(
            hidden_layer_sizes=(self.dimensions, 32),
            alpha=0.1,
            batch_size=batch,
            learning_rate_init=0.003,
            random_state=np.random.RandomState(self.random_state),
        )
        for _ in range(max(self.EPOCHS, self.FEWEST_STEPS * batch // len(X))):
            network.partial_fit(inputs, target)
        levels = self.one_hot_.levels_
        # Unused weights decay towards zero, and arithmetic on such tiny floats is very slow.
        weights = network.coefs_[0][: levels.size].round(6)
        self.vectors_ = np.vstack(
            [*_normalised(weights, levels), np.zeros(self.dimensions)], dtype=np.float32
        )
        self.sources_ = pd.Index(
            [*np.repeat(list(levels.values), self.dimensions), *self.one_hot_.numerical_]
        )
        return self

    def transform(self, X: pd.DataFrame) -> NDArray:
        """Return the encoded rows as a dense matrix."""
        vectors = self.vectors_ / self.dimensions**0.5 if self.balanced else self.vectors_
        embedded = vectors[self.one_hot_.levels_.codes(X).T].reshape(len(X), -1)
        return np.hstack([embedded, self.one_hot_.numbers(X)], dtype=np.float32)

    def by_feature(self, values: ArrayLike) -> pd.Series:
        """Return values given for each output column, such as importances, summed for each feature."""
        return pd.Series(values, self.sources_, float).groupby(level=0, sort=False).sum()


def _normalised(weights: NDArray, levels: Levels) -> Iterator[NDArray]:
    """Yield each feature's vectors, with every column at mean 0 and standard deviation 1 over the flights."""
    flights = np.bincount(levels.seen.ravel())
    for start, end in pairwise(levels.starts):
        scaler = StandardScaler().fit(weights[start:end], sample_weight=flights[start:end])
        # A tree sorts every column at every node, which is quicker with few distinct values.
        yield np.round(scaler.transform(weights[start:end]) / GRAIN) * GRAIN
