import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge

from taxilib.elimination import eliminate, encoding
from taxilib.elimination.recursive import critical_size

FOREST = {"n_estimators": 12, "min_samples_leaf": 4}
CAUSES = {"OperationType", "TaxiDistance", "Queue", "Wind"}


@pytest.fixture(scope="module")
def elimination(toy):
    return eliminate(toy.split().train, FOREST)


def test_the_order_is_that_of_scikit_learns_rfe(toy, elimination):
    fit = toy.split().train.split().train
    rfe = RFE(RandomForestRegressor(**FOREST, random_state=0), n_features_to_select=3)
    ranks = rfe.fit(encoding().fit_transform(fit.factors), fit.minutes).ranking_
    assert pd.Series(ranks, fit.factors.columns)[elimination.ranking].tolist() == [1, 1, 1, 2, 3, 4, 5]


def test_it_keeps_the_causes_and_drops_the_rest(elimination):
    assert elimination.ranking[0] == "OperationType"
    assert set(elimination.key_factors("MAE")) == set(elimination.key_factors("Acc60")) == CAUSES
    assert list(elimination.curves.loc["MAE"].index) == [3, 4, 5, 6, 7]


def test_fewer_than_three_factors_are_all_key(toy):
    assert eliminate(toy.only(["Queue", "OperationType"]), FOREST).key_factors("MAE") == [
        "OperationType",
        "Queue",
    ]


def test_the_critical_point_by_hand():
    # The first curve strays at 5 factors and comes back; the second is still falling at 7.
    losses = np.array([[9.0, 5.4, 6.0, 5.0, 5.1], [9.0, 8.0, 7.0, 6.0, 5.0]]).T
    assert critical_size(np.arange(3, 8), losses, np.array([9, 9, 9, 0.5, 0.1])).tolist() == [4, 7]


@pytest.mark.parametrize("model", [Ridge(), HistGradientBoostingRegressor(max_iter=15, learning_rate=0.3)])
def test_a_model_with_no_importances_of_its_own_also_finds_the_causes(toy, model):
    found = eliminate(toy, model, sample_size=600)
    assert found.ranking[0] == "OperationType"
    assert set(found.ranking[:4]) == CAUSES
