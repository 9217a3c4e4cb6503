"""Checks on a ranking of factors: decoys, permutation, the cost of one factor, and small samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

from taxilib.elimination.models import Settings, fit_forest, forest_pipeline
from taxilib.elimination.recursive import CURVES, FEWEST, Elimination
from taxilib.elimination.report import HIGH, LOW, SECONDS, places
from taxilib.evaluation.intervals import Interval
from taxilib.features.flights import Flights, Split, SplitBy, fit_and_validation
from taxilib.words import listed

ROW_DECOY, HOUR_DECOY = "Decoy, per flight", "Decoy, per hour"


def with_decoys(flights: Flights, per_flight: int = 1, per_hour: int = 1, seed: int = 0) -> Flights:
    """Return the flights with columns of random numbers: new for each flight, or for each clock hour."""
    draws = np.random.default_rng([seed, 2])  # not the stream that chose the test rows
    hour, hours = pd.factorize(flights.hours, sort=True)
    decoys = {f"{ROW_DECOY} {n or ''}".strip(): draws.random(len(flights)) for n in range(per_flight)}
    decoys |= {f"{HOUR_DECOY} {n or ''}".strip(): draws.random(len(hours))[hour] for n in range(per_hour)}
    return replace(flights, factors=flights.factors.assign(**decoys))


def importance_with_decoys(
    train: Flights, settings: Settings, by: SplitBy, sample_size: int | None = 20_000, seed: int = 0
) -> pd.DataFrame:
    """Return two importances of each factor and of two decoys, in one forest.

    `Impurity` is the share of the fall in squared error on the flights fitted. `Permutation` is the rise
    in validation MAE, in minutes, when the factor's values are shuffled, averaged over three shuffles.
    """
    fit, validation = fit_and_validation(with_decoys(train, seed=seed), by, sample_size, seed)
    validation = validation.sample(sample_size and sample_size // 4, seed)
    pipeline = forest_pipeline(seed, **settings).fit(fit.factors, fit.minutes)
    steps, forest = pipeline["encoding"], pipeline["model"]
    shuffled = permutation_importance(
        forest,
        steps.transform(validation.factors),
        validation.minutes,
        scoring="neg_mean_absolute_error",
        n_repeats=3,
        random_state=seed,
    )
    found = {"Impurity": forest.feature_importances_, "Permutation": shuffled.importances_mean}
    return pd.DataFrame(found, fit.factors.columns).sort_values("Impurity", ascending=False, kind="stable")


def removal_losses(
    split: Split,
    settings: Settings,
    ranking: list[str],
    factors: Sequence[str],
    metric: str = "Acc180",
    sample_size: int | None = 20_000,
    seed: int = 0,
) -> dict[str, Interval]:
    """Return the test `metric` with each of `factors` minus that without it, for those in `ranking`.

    A factor is removed where the elimination removed it: from the set of those ranked at least as high,
    or from the last three. By then the weaker factors that could stand in for it are gone.
    """
    fit, losses = split.train.sample(sample_size, seed), {}
    for factor in (name for name in factors if name in ranking):
        before = ranking[: max(ranking.index(factor) + 1, FEWEST)]
        after = [name for name in before if name != factor]
        both = [
            fit_forest(fit.only(names), split.test, settings, seed).predicted for names in (before, after)
        ]
        losses[factor] = split.test.difference(both[0], both[1], metric)
    return losses


def redrawn_studies(train: Flights, settings: Settings, size: int, draws: int, seed: int = 0) -> pd.DataFrame:
    """Repeat the first ranking on `draws` random samples of `size` flights, each split 80 to 20.

    Returns:
        A row a draw. Under `rank`, each factor's place by impurity importance, 1 being the strongest;
        under `score`, the metrics on that draw's held-out fifth.
    """
    rows = []
    for draw in np.random.default_rng(seed).integers(2**31, size=draws).tolist():
        fit, held_out, _ = train.sample(size, draw).split(seed=draw)
        predicted, importance = fit_forest(fit, held_out, settings, draw)
        ranks = places(importance.index)[train.factors.columns]
        rows.append(pd.concat({"rank": ranks, "score": held_out.score(predicted)}))
    return pd.DataFrame(rows)


def agreement(studies: pd.DataFrame, reference: Sequence[str]) -> dict[str, float]:
    """Return how closely `redrawn_studies` repeat a `reference` ranking, and how much their Acc60 varies."""
    ranks = studies["rank"][list(reference)]
    correlations = ranks.corrwith(places(reference), axis=1)
    return {
        "Draws": len(ranks),
        "Mean rank correlation": correlations.mean(),
        "Lowest rank correlation": correlations.min(),
        "Same top four (% of draws)": 100 * (ranks.iloc[:, :4] <= 4).all(axis=1).mean(),
        "Acc60, standard deviation": studies["score", "Acc60"].std(),
    }


def key_among(elimination: Elimination, factors: Sequence[str], metric: str) -> pd.DataFrame:
    """Return the place of each of `factors`, the critical point of `metric`, and whether it is key."""
    estimate, low, high = map(int, elimination.critical[metric])
    place = places(elimination.ranking)[list(factors)]
    found = {"Place": place, "Critical point": estimate, LOW: low, HIGH: high, "Key": place <= estimate}
    return pd.DataFrame(found)


def recovery(elimination: Elimination, importance: pd.DataFrame, truth: Mapping[str, str]) -> pd.DataFrame:
    """Return, for each kind of factor in `truth`, how many each test keeps, and which are key.

    Args:
        elimination: A factor is kept if it is key for any of the five metrics.
        importance: From `importance_with_decoys`. A factor is kept if it is above both decoys.
        truth: Each factor's kind, such as "true cause".
    """
    kept = pd.DataFrame(index=elimination.ranking)
    kept["Key"] = kept.index.isin(elimination.key_factors(*CURVES))
    for measure, values in importance.items():
        kept[f"Above decoys, {str(measure).lower()}"] = values > values[[ROW_DECOY, HOUR_DECOY]].max()
    kinds = kept.groupby(pd.Series(truth))
    found = kinds.sum()
    found.insert(0, "Factors", kinds.size())
    found["Which are key"] = kinds["Key"].apply(lambda key: listed(key.index[key]))
    return found


def decoy_standing(importance: pd.DataFrame) -> pd.DataFrame:
    """Return how many real factors each decoy outranks in `importance_with_decoys`, and its scores."""
    decoys = importance.loc[[ROW_DECOY, HOUR_DECOY]].set_axis(["per flight", "per hour"])
    real = importance.drop([ROW_DECOY, HOUR_DECOY])
    return pd.DataFrame(
        {
            "Impurity (%)": 100 * decoys["Impurity"],
            "Factors below it by impurity": [(real["Impurity"] < v).sum() for v in decoys["Impurity"]],
            "Permutation (s)": SECONDS * decoys["Permutation"],
            "Factors below it by permutation": [
                (real["Permutation"] < v).sum() for v in decoys["Permutation"]
            ],
        }
    )
