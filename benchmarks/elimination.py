"""NSGA-RF: reading candidates off nine forests, against pymoo refitting a forest for each.

Both sides run the same NSGA-II on the same flights, space and budget, then refit their winner and score it on
the same test flights. Refitting 600 candidates on 10,000 flights would take many minutes, so at that size
both sides are limited to 20 trees.
"""

from functools import partial
from typing import Any

from numpy.typing import NDArray
from pymoo.optimize import minimize

from benchmarks.harness import Case
from taxilib.elimination import Flights, encoding, fit_model, nsga2, search_space, tune_forest
from taxilib.elimination.search import ForestProblem
from taxilib.evaluation.metrics import SHARES
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Split
from taxilib.study import Chapter

POPULATION, GENERATIONS = 30, 20
TEST_FLIGHTS = 5000  # enough to tell two winners apart, which the 200 of a 1,000-flight study are not


def flights(study: str, airport: str, size: int) -> Split:
    """Return the training four fifths of a study of `size` flights, and test flights."""
    chapter = Chapter(study)
    train, test, by = Flights.of(chapter.movements(airport), chapter.weather(airport)).split()
    return Split(train.sample(size * 4 // 5), test.sample(TEST_FLIGHTS), by)


def mean_share(split: Split, settings: dict[str, Any]) -> float:
    """Return the mean of the winner's three shares on the test flights, in per cent."""
    predicted = fit_model(split.train, split.test, regressor("RF", **settings)).predicted
    return float(split.test.score(predicted, list(SHARES)).mean())


def cut(split: Split, trees: int) -> float:
    budget = {"trees": trees, "population": POPULATION, "generations": GENERATIONS}
    return mean_share(split, tune_forest(split.train, **budget, compare_random=False).settings)


def refit(split: Split, trees: int) -> float:
    fit, validation, _ = split.train.split()
    steps = encoding()
    rows, unseen = steps.fit_transform(fit.factors), steps.transform(validation.factors)

    def predict(**settings: Any) -> NDArray:
        return regressor("RF", **settings).fit(rows, fit.minutes).predict(unseen)

    problem = ForestProblem(predict, validation, search_space(trees))
    minimize(problem, nsga2(POPULATION), ("n_gen", GENERATIONS), seed=0)
    return mean_share(split, problem.trials().settings)


CASES = [
    Case(
        work="NSGA-RF",
        inputs=f"{name}, {size:,} flights, {POPULATION * GENERATIONS} candidates of up to {trees} trees",
        peer_name="pymoo, refitting each candidate",
        prepare=partial(flights, study, airport, size),
        ours=partial(cut, trees=trees),
        peer=partial(refit, trees=trees),
        target=20,
        quality="mean of the three shares on test flights, %",
    )
    for name, study, airport in (("DFW", "real", "DFW"), ("simulated TRIO", "simulated", "TRIO"))
    for size, trees in ((1000, 40), (10_000, 20))
]
