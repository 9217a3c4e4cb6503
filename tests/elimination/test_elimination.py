from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import RFE

from taxilib.elimination import checks, common_factors, eliminate, encoding
from taxilib.elimination.recursive import critical_size
from taxilib.features.flights import fit_and_validation

FOREST = {"n_estimators": 12, "min_samples_leaf": 4}
CAUSES = {"OperationType", "TaxiDistance", "Queue", "Wind"}


@pytest.fixture(scope="module")
def elimination(toy):
    return eliminate(toy.split().train, FOREST)


def test_the_order_is_that_of_scikit_learns_rfe(toy, elimination):
    fit, _ = fit_and_validation(toy.split().train, "flight", None, 0)
    rfe = RFE(RandomForestRegressor(**FOREST, random_state=0), n_features_to_select=3)
    ranks = rfe.fit(encoding().fit_transform(fit.factors), fit.minutes).ranking_
    assert pd.Series(ranks, fit.factors.columns)[elimination.ranking].tolist() == [1, 1, 1, 2, 3, 4, 5]


def test_it_keeps_the_causes_and_drops_the_rest(elimination):
    assert elimination.ranking[0] == "OperationType"
    assert set(elimination.key_factors("MAE")) == set(elimination.key_factors("Acc60")) == CAUSES
    assert list(elimination.curves.loc["MAE"].index) == [3, 4, 5, 6, 7]
    key = checks.key_among(elimination, ["Wind", "Coin"], "MAE")
    assert key["Key"].tolist() == [True, False]


def test_fewer_than_three_factors_are_all_key(toy):
    assert eliminate(toy.only(["Queue", "OperationType"]), FOREST).key_factors("MAE") == [
        "OperationType",
        "Queue",
    ]


def test_the_critical_point_by_hand():
    # The first curve strays at 5 factors and comes back; the second is still falling at 7.
    losses = np.array([[9.0, 5.4, 6.0, 5.0, 5.1], [9.0, 8.0, 7.0, 6.0, 5.0]]).T
    assert critical_size(np.arange(3, 8), losses, np.array([9, 9, 9, 0.5, 0.1])).tolist() == [4, 7]


def test_common_factors():
    assert common_factors([["a", "b", "c"], ["c", "a"], ["a", "c", "d"]]) == ["a", "c"]


def test_an_hourly_decoy_helps_only_when_flights_of_one_hour_are_on_both_sides(toy):
    hours = toy.hours.dt.floor("6h")
    queue = hours.map(pd.Series(np.random.default_rng(1).gamma(2, 10, hours.nunique()), hours.unique()))
    flights = replace(toy, minutes=toy.minutes + queue, hours=hours)
    by_flight, by_day = (checks.importance_with_decoys(flights, FOREST, by) for by in ("flight", "day"))
    assert by_flight.loc[checks.HOUR_DECOY, "Permutation"] > 3
    assert by_day.loc[checks.HOUR_DECOY, "Permutation"] < 1
    assert abs(by_flight.loc[checks.ROW_DECOY, "Permutation"]) < 0.3
    assert checks.decoy_standing(by_flight).loc["per hour", "Factors below it by impurity"] >= 5


def test_recovery_counts_each_kind(toy, elimination):
    truth = dict.fromkeys(CAUSES, "cause") | {"Noise": "none", "Coin": "none"}
    found = checks.recovery(elimination, checks.importance_with_decoys(toy, FOREST, "flight"), truth)
    assert found.loc["cause", ["Factors", "Key", "Above decoys, permutation"]].tolist() == [4, 4, 4]
    assert found.loc["none", ["Factors", "Key", "Which are key"]].tolist() == [2, 0, "none"]


def test_removing_a_cause_costs_accuracy_and_removing_noise_does_not(toy, elimination):
    factors = ["Queue", "Coin", "Not recorded"]
    losses = checks.removal_losses(toy.split(), FOREST, elimination.ranking, factors)
    assert list(losses) == ["Queue", "Coin"]
    assert losses["Queue"].low > 5
    assert losses["Coin"].low <= 0 <= losses["Coin"].high


def test_small_samples_rank_less_steadily(toy, elimination):
    small, large = (
        checks.agreement(checks.redrawn_studies(toy, FOREST, size, draws=6), elimination.ranking)
        for size in (60, 1500)
    )
    assert small["Same top four (% of draws)"] < large["Same top four (% of draws)"] == 100
    assert small["Acc60, standard deviation"] > large["Acc60, standard deviation"]
