import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from taxilib import InputError, ScenarioRegressor, congestion_indices
from taxilib.evaluation.splits import within_three_sigma
from taxilib.features.scenario_features import GROUPS, scenario_features
from taxilib.movements import between, taxied
from taxilib.scenarios import comparison, dataset, key_features
from taxilib.scenarios.complexity import ComplexityRule
from taxilib.scenarios.dataset import Dataset, Flights, prepare
from taxilib.scenarios.models import fit_model


@pytest.fixture(scope="module")
def days(hub):
    return between(hub, "2024-03-01", "2024-03-03")


@pytest.fixture(scope="module")
def planted():
    """Two scenarios with opposite slopes; the hour adds time, and the airline nothing."""
    rng, n = np.random.default_rng(0), 1200
    busy, queue, hour = rng.random(n) < 0.5, rng.uniform(0, 6, n), rng.integers(0, 2, n)
    key = pd.DataFrame(
        {
            "Airline": pd.Categorical(rng.integers(0, 3, n)),
            "Hour": pd.Categorical(hour),
            "SCFI1": 30.0 * busy,
            "AQLI1": queue + 20 * busy,
            "AQLI2": queue + 20 * busy,
        }
    )
    taxi = pd.Series(np.where(busy, 30 - 2 * queue, 8 + 2 * queue) + 3 * hour + rng.normal(0, 0.2 + busy))
    day = pd.Series(np.arange(n) % 30)
    return Dataset(
        *(Flights(key[rows], key[rows], taxi[rows], day[rows]) for rows in (slice(900), slice(900, n)))
    )


@pytest.fixture(scope="module")
def method(planted):
    return ScenarioRegressor(2, ["DT", "MLR"], tree_depth=3).fit(planted.train.key, planted.train.taxi)


def test_the_hub_records_all_33_features(days, hub_weather):
    features = scenario_features(days, hub_weather, "hindsight")
    assert [len(names) for names in GROUPS.values()] == [15, 8, 10]
    assert sorted(features) == sorted(name for names in GROUPS.values() for name in names)
    assert features.select_dtypes("category").shape[1] == 19
    assert features.index.equals(taxied(days, "departure").index)
    assert len(key_features(features)) == 9


def test_what_is_not_recorded_is_absent_and_extra_columns_enter(days):
    bare = days.loc[days["phase"] == "departure", ["timezone", "phase", "block_time", "runway_time"]]
    features = scenario_features(bare.assign(crew="A", fuel=2), None, "planned", extra=["crew", "fuel"])
    assert key_features(features, ["crew", "fuel"]) == ["Hour", "SCFI1", "AQLI1", "crew", "fuel"]
    assert [str(kind) for kind in features.dtypes[-2:]] == ["category", "float64"]


def test_a_missing_runway_comes_from_the_departure_before_and_hours_are_local(days):
    before, gap, after = taxied(days, "departure").index[10:13]
    changed = days.assign(timezone="Asia/Tokyo")
    changed.loc[[before, gap, after], "runway"] = ["earlier", None, "later"]
    row = scenario_features(changed, None, "hindsight").loc[gap]
    assert row["Runway and stand"] == f"earlier / {days.loc[gap, 'stand']}"
    assert row["Hour"] == (days.loc[gap, "block_time"].hour + 9) % 24


@pytest.mark.parametrize("known", dataset.KNOWN)
def test_shuffling_test_targets_changes_nothing_that_is_learned(days, known):
    def learned(movements):
        data = prepare(movements, None, known)
        key, taxi = data.train.key, data.train.taxi
        model = ScenarioRegressor(2, ["MLR", "DT"], tree_depth=3).fit(key, taxi)
        parts = [
            model.scenarios_.labels_,
            model.embedding_.vectors_,
            model.rule_.psi_cuts_,
            model.validation_,
        ]
        return [*parts, model.predict(data.test.key), comparison.scenario_predictions(model, data)]

    def shuffled(rows):
        changed = days.copy()
        changed.loc[rows, "taxi_minutes"] = np.random.default_rng(0).permutation(
            days.loc[rows, "taxi_minutes"]
        )
        return changed

    (train, test), before = prepare(days, None, known), learned(days)
    assert all(map(np.array_equal, before, learned(shuffled(test.taxi.index))))
    assert not np.array_equal(before[-1], learned(shuffled(train.taxi.index))[-1])


def test_scenarios_help_where_they_are_planted(method, planted):
    assert method.chosen_ == ["MLR", "MLR"]
    overall = comparison.global_predictions(["MLR"], method.embedding_, planted, 0)
    gain = comparison.gains(planted.test, method.predict(planted.test.key), {"one": overall}, ["MAE"])
    assert gain.loc["MAE against one", "Low"] > 50
    errors = comparison.errors_by_scenario(method, planted.test)["MAE (min)"]
    assert errors.tolist() == pytest.approx(np.array([0.2, 1.2]) * (2 / np.pi) ** 0.5, rel=0.2)
    margins = comparison.difficulty_margins(method, planted.test)["Margin (min)"]
    assert np.isnan(margins["Departure peak is easiest"])
    assert margins["Double peak is hardest"] == pytest.approx(errors.diff().iloc[1])


def test_importance_finds_the_planted_causes(method, planted):
    table, lead = comparison.importances(method, planted.test)
    assert table.loc[["Airline", "SCFI1"]].abs().max(axis=None) < 0.1
    assert lead["Low"].item() > 0.5


def test_test_flights_follow_the_rule_and_not_their_cluster(method, planted):
    edited = clone(method).fit(planted.train.key, planted.train.taxi)
    edited.rule_.psi_cuts_ = np.array([np.inf])
    quiet_model = edited.models_[0].predict(edited.embedding_.transform(planted.test.key))
    assert edited.predict(planted.test.key) == pytest.approx(quiet_model)


def test_all_six_models_fit_in_a_scikit_learn_pipeline(planted):
    key, taxi = planted.train.key[:320], planted.train.taxi[:320]
    assert cross_val_score(make_pipeline(ScenarioRegressor(2)), key, taxi, cv=2).min() > 0.9


def test_too_few_flights_are_refused(planted):
    with pytest.raises(InputError, match="at least 100"):
        ScenarioRegressor().fit(planted.train.key[:20], planted.train.taxi[:20])


def test_dfw_counts_and_correlations(dfw):
    assert [len(taxied(dfw, phase)) for phase in ("departure", "arrival")] == [88_775, 88_146]
    spring = between(dfw, "2008-03-01", "2008-04-30")
    taxi = taxied(spring, "departure")["taxi_minutes"]
    r = congestion_indices(spring, "hindsight").corrwith(taxi[within_three_sigma(taxi)])
    expected = {"SIFI1": 0.27, "SCFI1": 0.64, "SCFI2": 0.55, "AQLI1": 0.75, "AQLI2": 0.72}
    assert r[list(expected)].to_dict() == pytest.approx(expected, abs=0.01)


def test_the_threshold_between_scenarios_that_do_not_overlap_is_mid_gap():
    key = pd.DataFrame({"AQLI1": [1.0, 2, 10, 11]})
    rule = ComplexityRule(pd.Series({"AQLI1": 1.0})).fit(key, np.array([0, 0, 1, 1]))
    assert rule.psi_cuts_ == pytest.approx([6], abs=0.011)


def test_only_svr_learns_from_a_sample_which_the_scenarios_share(monkeypatch):
    class Remembers:
        def fit(self, rows, taxi):
            assert (rows[:, 0] == taxi).all()
            return set(taxi)

    monkeypatch.setattr("taxilib.scenarios.models.regressor", lambda *args, **settings: Remembers())
    monkeypatch.setattr("taxilib.scenarios.models.KERNEL_ROWS", 2000)
    taxi = np.arange(8000.0)

    def seen(name, among=None):
        return fit_model(name, taxi[:, None], taxi, among=among)

    assert len(seen("SVR")) == 2000 and len(seen("MLR")) == 8000
    assert len(some := seen("SVR", taxi < 6000)) == 1500 and max(some) < 6000
    assert len(seen("SVR", taxi >= 6000)) == 500
    assert seen("SVR", taxi < 100) == seen("RF", taxi < 100) == set(range(100))
