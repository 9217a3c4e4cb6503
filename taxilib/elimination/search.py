"""NSGA-RF: a genetic search for the forest settings that put most flights within 60, 180 and 300 s."""

from collections.abc import Callable, Mapping, Sequence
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
from taxilib.elimination.preparation import encoding
from taxilib.errors import InputError
from taxilib.evaluation.metrics import SHARES, terms
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Flights, SplitBy

# Without its optional compiled parts pymoo would print a notice into a chapter.
Config.warnings["not_compiled"] = False

Space = Mapping[str, Sequence[Any]]


def search_space(trees: int = 100) -> Space:
    """Return the values each setting may take. With 100 trees they include scikit-learn's default forest."""
    if trees < 2:
        raise InputError(f"A search needs forests of at least 2 trees, not {trees}.")
    return {
        "n_estimators": tuple(range(max(trees // 4, 1), trees + 1)),
        "max_depth": (*range(3, 31), None),
        "min_samples_split": tuple(range(2, 41)),
        "min_samples_leaf": (1, 4, 16),
        "max_features": (0.33, 0.67, 1.0),
    }


def nsga2(population: int = 30) -> NSGA2:
    """Return pymoo's NSGA-II for variables that are whole numbers."""
    # A low eta spreads children widely enough that rounding does not return them to their parents.
    return NSGA2(
        pop_size=population,
        sampling=IntegerRandomSampling(),
        crossover=SBX(eta=3, vtype=float, repair=RoundingRepair()),
        mutation=PM(eta=3, vtype=float, repair=RoundingRepair()),
    )


@dataclass(frozen=True)
class Trials:
    """The candidates of one search, in the order tried: their settings and their validation shares in %."""

    candidates: list[dict[str, Any]]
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
    def settings(self) -> dict[str, Any]:
        """The settings of the candidate nearest the ideal point, as keywords of a scikit-learn forest."""
        return self.candidates[int(self.distance.argmin())]


@dataclass(frozen=True)
class Tuning:
    """NSGA-II's search, a random search of as many candidates if asked for, and the flights they used."""

    nsga: Trials
    random: Trials | None
    fit_rows: int
    validation_rows: int

    @property
    def settings(self) -> dict[str, Any]:
        """The settings NSGA-II chose, as keywords of a scikit-learn forest."""
        return self.nsga.settings


def cut_forests(fit: Flights, validation: Flights, trees: int, seed: int = 0) -> Callable[..., NDArray]:
    """Return a function from a forest's settings, by name, to its predictions for the `validation` flights.

    It reads the number of trees, the depth and the minimum split off a fully grown forest of `trees` trees,
    and grows another on the flights `fit` only when some other setting is new.
    """
    steps = encoding()
    rows, unseen = steps.fit_transform(fit.factors), steps.transform(validation.factors)

    @cache
    def grown(**others: Any) -> CutForest:
        forest = regressor("RF", seed, n_estimators=trees, **others)
        return CutForest(forest.fit(rows, fit.minutes), unseen)

    def predict(
        n_estimators: int = trees, max_depth: int | None = None, min_samples_split: int = 2, **others: Any
    ) -> NDArray:
        return grown(**others).predict(n_estimators, max_depth, min_samples_split)

    return predict


class ForestProblem(Problem):
    """The three shares on validation flights, as a pymoo problem that remembers what it was asked."""

    def __init__(self, predict: Callable[..., NDArray], validation: Flights, space: Space) -> None:
        last = np.array([len(values) - 1 for values in space.values()])
        super().__init__(n_var=len(space), n_obj=len(SHARES), xl=0, xu=last, vtype=int)
        self.predict, self.space = predict, space
        self.actual, self.resolution = validation.minutes.to_numpy(), validation.resolution
        self.candidates: list[dict[str, Any]] = []
        self.shares: list[list[float]] = []

    def _evaluate(self, x: ArrayLike, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        first = len(self.shares)
        for positions in np.asarray(x, int):
            settings = {name: self.space[name][at] for name, at in zip(self.space, positions, strict=True)}
            predicted = self.predict(**settings)
            self.candidates.append(settings)
            self.shares.append([terms(self.actual, predicted, s, self.resolution).mean() for s in SHARES])
        out["F"] = -np.array(self.shares[first:])  # pymoo minimises

    def trials(self) -> Trials:
        """Return the candidates scored since the last call."""
        trials = Trials(self.candidates, pd.DataFrame(self.shares, columns=list(SHARES)))
        self.candidates, self.shares = [], []
        return trials


def tune_forest(
    train: Flights | pd.DataFrame,
    *,
    target: str = "taxi_minutes",
    by: SplitBy = "flight",
    sample_size: int | None = 20_000,
    trees: int = 100,
    population: int = 30,
    generations: int = 20,
    space: Space | None = None,
    algorithm: Any = None,
    compare_random: bool = True,
    seed: int = 0,
) -> Tuning:
    """Search for forest settings with NSGA-II, maximising Acc60, Acc180 and Acc300 on validation flights.

    Args:
        train: Training flights, from `Flights.of(movements, weather).split().train`, or a table of factors.
        target: In a table of factors, the column of taxi times in minutes.
        by: Whether single flights or whole days of them are kept apart to validate.
        sample_size: The most flights to grow forests on; a quarter as many validate. None takes all.
        trees: The most trees a candidate may have.
        population: Candidates in a generation.
        generations: Generations, the first of which is random.
        space: The values that each of the forest's keywords may take, in place of ours and of `trees`.
        algorithm: A pymoo algorithm, in place of NSGA-II and of `population`.
        compare_random: Whether to search at random too, with as many candidates.
        seed: Seeds the rows, the forests and the search.
    """
    if population < 2 or generations < 1:
        raise InputError("A search needs a population of at least 2, and at least 1 generation.")
    space = space or search_space(trees)
    fit, validation, _ = Flights.ready(train, target).require(days=1, flights=1).split(by, seed)
    fit, validation = fit.sample(sample_size, seed), validation.sample(sample_size and sample_size // 4, seed)
    predict = cut_forests(fit, validation, max(space.get("n_estimators", [trees])), seed)
    problem = ForestProblem(predict, validation, space)
    minimize(problem, algorithm or nsga2(population), ("n_gen", generations), seed=seed)
    nsga = problem.trials()
    if compare_random:
        # A stream of its own, or its first candidates would repeat NSGA-II's first generation.
        draws, shape = np.random.default_rng([seed, 1]), (len(nsga.candidates), len(space))
        problem.evaluate(draws.integers(0, problem.xu.astype(int), shape, endpoint=True))
    return Tuning(nsga, problem.trials() if compare_random else None, len(fit), len(validation))
