import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor

from taxilib.elimination import Flights, changes, encoding, fit_model, forest_pipeline, scores
from taxilib.elimination.preparation import ascii_code
from taxilib.errors import InputError


def test_ascii_codes_by_hand():
    assert ascii_code("AA123") == 65_065_00123
    assert ascii_code("07L") == 76_00007
    assert ascii_code("") == 0


def test_distinct_codes_stay_distinct_to_a_tree():
    codes = [f"{airline}{n}" for airline in ("AA", "9E", "WN", "EZY") for n in range(1, 3000)]
    codes += ["07L", "7L", "L7", "AA012", "B737-800", "B737 800", "航班1", "<script>", "9" * 5000]
    rows = encoding().fit_transform(pd.DataFrame({"code": codes}))
    assert (rows.min(), rows.max()) == (0, pytest.approx(1))
    target = rows[:, 0].argsort().argsort()
    assert DecisionTreeRegressor().fit(rows, target).get_n_leaves() == len(codes)


def test_unseen_codes_fall_between_their_neighbours_and_gaps_are_filled():
    train = pd.DataFrame({"code": ["AA9", "AA100", "DL1"], "wind": [0.0, 2.0, 10.0]})
    new = pd.DataFrame({"wind": [np.nan, 20.0, 5.0], "code": ["AA50", "DL1", None]})
    assert encoding().fit(train).transform(new).tolist() == [[0.25, 0.2], [1.0, 2.0], [-0.5, 0.5]]


def test_the_forest_is_an_ordinary_scikit_learn_estimator(toy):
    assert cross_val_score(forest_pipeline(n_estimators=5), toy.factors, toy.minutes, cv=2).min() > 0.9


def test_scores_and_changes_are_in_seconds():
    flights = Flights(pd.DataFrame(index=range(4)), pd.Series([4.0, 8.0, 10.0, 20.0]))
    guess = pd.Series([6.0, 6.0, 15.0, 15.0])
    found = scores(flights, {"guess": guess}).loc["guess"]
    assert (found["MAE (s)"], found["Acc180 (%)"]) == (210, 50)
    change = changes(flights, guess, flights.minutes)
    assert change.loc["MAE (s)", ["Change", "Before", "After"]].tolist() == [-210, 210, 0]
    assert change.loc["Acc180 (%)", "Change"] == 50


def test_a_day_split_shares_no_day_and_needs_enough_days(toy):
    train, test, _ = toy.split("day")
    assert (train.days.nunique(), test.days.nunique(), len(train) + len(test)) == (16, 4, len(toy))
    assert set(train.days).isdisjoint(test.days)
    with pytest.raises(InputError, match="too few days"):
        toy.rows(toy.days == toy.days.min()).split("day")


@pytest.mark.parametrize("trees_held", [0, 3, 7])
def test_a_forest_grown_a_few_trees_at_a_time_is_scikit_learns(toy, monkeypatch, trees_held):
    train, test, _ = toy.split()
    monkeypatch.setattr("taxilib.elimination.models.ROWS_HELD", trees_held * len(train))
    settings = {"n_estimators": 7, "max_features": 0.5, "min_samples_leaf": 4}
    whole = forest_pipeline(5, **settings).fit(train.factors, train.minutes)
    predicted, importance = fit_model(train, test, RandomForestRegressor(**settings, random_state=5))
    assert list(predicted) == list(whole.predict(test.factors))
    assert importance[train.factors.columns].to_numpy() == pytest.approx(whole[-1].feature_importances_)
