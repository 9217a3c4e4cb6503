import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor

from taxilib.elimination import (
    Flights,
    ascii_code,
    encoding,
    fit_forest,
    fit_models,
    forest_pipeline,
    phase_median,
    report,
)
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


def test_every_model_beats_the_phase_median_where_factors_matter(toy):
    train, test, _ = toy.sample(800).split()
    predicted = fit_models(train, test, ["MLR", "SVR", "XGBoost", "BLR"])
    errors = report.scores(test, predicted.assign(median=phase_median(train, test)))["MAE (s)"]
    assert errors.drop("median").max() < 0.7 * errors["median"]


def test_scores_are_in_seconds_and_by_phase():
    factors = pd.DataFrame(
        {"OperationType": pd.Categorical(["arrival", "arrival", "departure", "departure"])}
    )
    hours = pd.Series(pd.date_range("2024-03-01", periods=4))
    flights = Flights(factors, pd.Series([4.0, 8.0, 10.0, 20.0]), hours)
    guess = phase_median(flights, flights)
    assert guess.tolist() == [6, 6, 15, 15]
    assert report.scores_by_phase(flights, guess.to_frame("guess"))["MAE (s)"].tolist() == [120, 300]
    change = report.changes(flights, guess, flights.minutes)["Change"]
    assert (change["MAE (s)"], change["Acc180 (%)"]) == (-210, 50)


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
    predicted, importance = fit_forest(train, test, settings, seed=5)
    assert list(predicted) == list(whole.predict(test.factors))
    assert importance[train.factors.columns].to_numpy() == pytest.approx(whole[-1].feature_importances_)
