from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

from taxilib.elimination import eliminate, fit_model, nsga2, search_space, tune_forest
from taxilib.elimination.cut_forest import CutForest
from taxilib.elimination.search import Trials, cut_forests


def fit_forest(train, test, settings, seed=0):
    return fit_model(train, test, RandomForestRegressor(**settings, random_state=seed))


SMALL = {"trees": 6, "population": 10, "generations": 6, "sample_size": 600}


@pytest.mark.parametrize("seed", range(5))
def test_on_one_factor_a_cut_forest_is_exactly_the_refitted_one(seed):
    # With one factor no random draw picks among factors, so the trees are the same trees.
    rng = np.random.default_rng(seed)
    rows, unseen = rng.random((600, 1)), rng.random((100, 1))
    target = np.sin(9 * rows[:, 0]) + rng.normal(size=600)
    cut = CutForest(RandomForestRegressor(8, random_state=seed).fit(rows, target), unseen)
    for trees, depth, split in rng.integers((1, 1, 2), (9, 40, 256), (4, 3)).tolist():
        settings = {"n_estimators": trees, "max_depth": depth, "min_samples_split": split}
        refitted = RandomForestRegressor(**settings, random_state=seed).fit(rows, target)
        np.testing.assert_allclose(cut.predict(**settings), refitted.predict(unseen), atol=1e-6)
    with pytest.raises(ValueError, match="at most 8 trees"):
        cut.predict(9, 3, 2)


@pytest.mark.parametrize("values", [(20, 4, 2, 1, 0.33), (10, 30, 30, 4, 0.67), (15, None, 10, 1, 1.0)])
def test_a_cut_forest_predicts_like_a_refitted_one_within_the_spread_between_seeds(toy, values):
    fit, held_out, _ = toy.sample(1200).split()
    settings = dict(zip(search_space(), values, strict=True))
    cut = cut_forests(fit, held_out, trees=20, seed=0)(**settings)
    refitted = np.array([fit_forest(fit, held_out, settings, seed).predicted for seed in range(6)])
    apart = np.abs(refitted[:, None] - refitted).mean(axis=2)
    assert np.abs(cut - refitted).mean() <= apart.max()
    errors = np.abs(refitted - held_out.minutes.to_numpy()).mean(axis=1)
    assert abs(held_out.score(cut)["MAE"] - errors.mean()) <= 3 * errors.std(ddof=1)


def test_the_search_can_reach_scikit_learns_default_forest(toy):
    default = {name: RandomForestRegressor().get_params()[name] for name in search_space()}
    assert all(default[name] in values for name, values in search_space().items())
    fit, held_out, _ = toy.sample(150).split()
    cut = cut_forests(fit, held_out, trees=100)(**default)
    np.testing.assert_allclose(cut, fit_forest(fit, held_out, {}).predicted, rtol=1e-6)


def test_a_space_and_an_algorithm_of_ones_own_are_used(toy):
    space = {"n_estimators": (2, 3), "max_depth": (1, 2, 9), "max_samples": (0.5, 0.9)}
    tuning = tune_forest(toy, sample_size=600, space=space, algorithm=nsga2(6), generations=1)
    assert len(tuning.nsga.candidates) <= 6
    assert list(tuning.settings) == list(space)
    assert tuning.settings["max_depth"] == 9


def test_the_front_and_the_choice_by_hand():
    shares = pd.DataFrame([[50, 80, 90], [40, 70, 85], [60, 75, 88], [30, 70, 99], [50, 80, 90]])
    trials = Trials([{"n_estimators": n} for n in range(5)], shares)
    assert list(trials.front.index) == [0, 2, 3]
    assert trials.distance[0] == pytest.approx(3000**0.5)
    assert trials.settings == {"n_estimators": 2}


def test_both_searches_spend_one_budget_inside_the_space_and_nsga_improves(toy):
    tuning, space = tune_forest(toy, **SMALL), search_space(6)
    assert len(tuning.nsga.candidates) == len(tuning.random.candidates) == 60
    assert (tuning.fit_rows, tuning.validation_rows) == (600, 150)
    for candidate in tuning.nsga.candidates + tuning.random.candidates:
        assert all(candidate[name] in values for name, values in space.items())
    assert tuning.nsga.distance[-20:].median() < tuning.nsga.distance[:10].median()
    assert tuning.nsga.distance.idxmin() in tuning.nsga.front.index


def test_the_test_flights_taxi_times_change_nothing_that_is_learned(toy):
    held_out = toy.split().test.minutes
    shuffled = toy.minutes.copy()
    shuffled[held_out.index] = np.random.default_rng(0).permutation(held_out)

    def learn(flights):
        train, test, _ = flights.split()
        tuning = tune_forest(train, **SMALL)
        found = eliminate(train, tuning.settings, sample_size=600)
        predicted = fit_forest(train, test, tuning.settings).predicted
        return tuning.nsga.candidates, found.ranking, found.critical, predicted.tolist()

    assert learn(toy) == learn(replace(toy, minutes=shuffled))
