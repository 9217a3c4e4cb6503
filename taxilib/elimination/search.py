"""NSGA-RF: a genetic search for the forest settings that put most flights within 60, 180 and 300 s."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.config import Config
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import IntegerRandomSampling
from pymoo.optimize import minimize
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from taxilib.elimination.cut_forest import CutForest
from taxilib.elimination.models import Settings
from taxilib.elimination.preparation import encoding
from taxilib.errors import InputError
from taxilib.evaluation.metrics import SHARES, terms
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Flights, SplitBy, fit_and_validation

# Without its optional compiled parts pymoo would print a notice into a chapter.
Config.warnings["not_compiled"] = False

Space = dict[str, tuple[Any, ...]]
Predictor = Callable[..., NDArray]
"""From a forest's five settings, by name, to its predictions for the validation flights."""

MAX_DEPTH = 30


def search_space(trees: int = 40) -> Space:
    """Return the values each setting may take. The search's integer variables are positions in these."""
    if trees < 2:
        raise InputError(f"A search needs forests of at least 2 trees, not {trees}.")
    return {
        "n_estimators": tuple(range(max(trees // 4, 1), trees + 1)),
        "max_depth": tuple(range(3, MAX_DEPTH + 1)),
        "min_samples_split": tuple(range(2, 41)),
        "min_samples_leaf": (1, 4, 16),
        "max_features": (0.33, 0.67, 1.0),
    }


@dataclass(frozen=True)
class Trials:
    """The candidates of one search, in the order tried: their settings and their validation shares in %."""

    candidates: list[Settings]
    shares: pd.DataFrame

    @property
    def distance(self) -> pd.Series:
        """Each candidate's Euclidean distance from the ideal point (100, 100, 100), in points."""
        return ((100 - self.shares) ** 2).sum(axis=1) ** 0.5

    @property
    def front(self) -> pd.DataFrame:
        """The shares of the Pareto front: candidates that no other matches in all three and beats in one."""
        best = NonDominatedSorting().do(-self.shares.to_numpy(), only_non_dominated_front=True)
        return self.shares.iloc[np.sort(best)].drop_duplicates()

    @property
    def settings(self) -> Settings:
        """The settings of the candidate nearest the ideal point, for `forest_pipeline`."""
        return self.candidates[int(self.distance.argmin())]


@dataclass(frozen=True)
class Tuning:
    """NSGA-II's search, a random search of as many candidates if asked for, and the flights they used."""

    nsga: Trials
    random: Trials | None
    fit_rows: int
    validation_rows: int

    @property
    def settings(self) -> Settings:
        """The settings NSGA-II chose, for `forest_pipeline`."""
        return self.nsga.settings


def cut_forests(fit: Flights, validation: Flights, trees: int, seed: int = 0) -> Predictor:
    """Return a predictor that grows one forest for each leaf size and share of factors, and cuts it."""
    steps = encoding()
    rows, unseen = steps.fit_transform(fit.factors), steps.transform(validation.factors)

    @cache
    def grown(**settings: Any) -> CutForest:
        forest = regressor("RF", seed, n_estimators=trees, max_depth=MAX_DEPTH, **settings)
        return CutForest(forest.fit(rows, fit.minutes), unseen)

    def predict(min_samples_leaf: int, max_features: float, **cut: int) -> NDArray:
        return grown(min_samples_leaf=min_samples_leaf, max_features=max_features).predict(**cut)

    return predict


class ForestProblem(Problem):
    """The three shares on validation flights, as a pymoo problem that remembers what it was asked."""

    def __init__(self, predict: Predictor, validation: Flights, space: Space) -> None:
        last = np.array([len(values) - 1 for values in space.values()])
        super().__init__(n_var=len(space), n_obj=len(SHARES), xl=0, xu=last, vtype=int)
        self.predict, self.space = predict, space
        self.actual, self.resolution = validation.minutes.to_numpy(), validation.resolution
        self.candidates: list[Settings] = []
        self.shares: list[list[float]] = []

    def _evaluate(self, x: ArrayLike, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        first = len(self.shares)
        for positions in np.asarray(x, int):
            settings = {name: self.space[name][at] for name, at in zip(self.space, positions, strict=True)}
            predicted = self.predict(**settings)
            self.candidates.append(settings)
            self.shares.append([terms(self.actual, predicted, s, self.resolution).mean() for s in SHARES])
        out["F"] = -np.array(self.shares[first:])  # pymoo minimises

    def _trials(self) -> Trials:
        trials = Trials(self.candidates, pd.DataFrame(self.shares, columns=list(SHARES)))
        self.candidates, self.shares = [], []
        return trials

    def nsga2(self, population: int, generations: int, seed: int) -> Trials:
        """Return the candidates of pymoo's NSGA-II."""
        # A low eta spreads children widely enough that rounding does not return them to their parents.
        algorithm = NSGA2(
            pop_size=population,
            sampling=IntegerRandomSampling(),
            crossover=SBX(eta=3, vtype=float, repair=RoundingRepair()),
            mutation=PM(eta=3, vtype=float, repair=RoundingRepair()),
        )
        minimize(self, algorithm, ("n_gen", generations), seed=seed)
        return self._trials()

    def random_search(self, budget: int, seed: int) -> Trials:
        """Return `budget` candidates drawn uniformly from the same space."""
        # A stream of its own, or its first candidates would repeat NSGA-II's first generation.
        draws = np.random.default_rng([seed, 1])
        self.evaluate(draws.integers(0, self.xu.astype(int), (budget, self.n_var), endpoint=True))
        return self._trials()


def tune_forest(
    train: Flights,
    *,
    by: SplitBy = "flight",
    sample_size: int | None = 20_000,
    trees: int = 40,
    population: int = 30,
    generations: int = 20,
    compare_random: bool = True,
    seed: int = 0,
) -> Tuning:
    """Search for forest settings with NSGA-II, maximising Acc60, Acc180 and Acc300 on validation flights.

    Refit the winner with `forest_pipeline(**tuning.settings)`.

    Args:
        train: Training flights, from `Flights.of(movements, weather).split().train`.
        by: Whether single flights or whole days of them are kept apart to validate.
        sample_size: The most flights to grow forests on; a quarter as many validate. None takes all.
        trees: The most trees a candidate may have.
        population: Candidates in a generation.
        generations: Generations, the first of which is random.
        compare_random: Whether to search at random too, with as many candidates.
        seed: Seeds the rows, the forests and the search.
    """
    if population < 2 or generations < 1:
        raise InputError("A search needs a population of at least 2, and at least 1 generation.")
    fit, validation = fit_and_validation(train, by, sample_size, seed)
    validation = validation.sample(sample_size and sample_size // 4, seed)
    problem = ForestProblem(cut_forests(fit, validation, trees, seed), validation, search_space(trees))
    nsga = problem.nsga2(population, generations, seed)
    random = problem.random_search(len(nsga.candidates), seed) if compare_random else None
    return Tuning(nsga, random, len(fit), len(validation))
