import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from taxilib import InputError, KPrototypes, ScenarioRegressor, congestion_indices
from taxilib.errors import Unsupported
from taxilib.evaluation.regressors import REGRESSORS
from taxilib.evaluation.splits import within_three_sigma
from taxilib.features.flights import Flights
from taxilib.features.scenario_features import GROUPS, scenario_features
from taxilib.movements import between, taxied
from taxilib.scenarios import Candidates, ScenarioMatcher, key_features, scenario_flights


@pytest.fixture(scope="module", autouse=True)
def briefly_trained_embeddings():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("taxilib.scenarios.encoding.EntityEmbedding.FEWEST_STEPS", 20)
        yield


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
    return Flights(key, taxi).split()


@pytest.fixture(scope="module")
def method(planted):
    return ScenarioRegressor(2, ["DT", "MLR"], tree_depth=3).fit(planted.train.factors, planted.train.minutes)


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


def test_the_apron_pairs_with_the_runway_where_there_are_no_stands(days):
    flight = taxied(days, "departure").iloc[5]
    for movements in (
        days.drop(columns="stand"),
        days.assign(stand=days["stand"].where(days["phase"] == "arrival")),
    ):
        pair = scenario_features(movements, None, "hindsight").loc[flight.name, "Runway and stand"]
        assert pair == f"{flight['runway']} / {flight['apron']}"


def test_the_taxi_time_is_refused_as_an_extra(days):
    with pytest.raises(InputError, match="taxi time itself"):
        scenario_features(days.assign(secs=60 * days["taxi_minutes"]), None, "planned", extra=["secs"])


def test_data_that_cannot_support_the_method_says_why(days):
    equal = days.assign(taxi_minutes=10.0, runway_time=days["block_time"] + pd.Timedelta(minutes=10))
    for movements, why in ((days[days["phase"] == "arrival"], "has 0"), (days[:60], "125"), (equal, "equal")):
        with pytest.raises(Unsupported, match=why):
            scenario_flights(movements, "planned")


def test_planned_aqli1_is_not_the_number_taxiing(days):
    indices = scenario_flights(days, "planned", only_key=False).train.factors
    assert (indices["AQLI1"] != indices["SIFI1"]).mean() > 0.1


@pytest.mark.parametrize("known", ["hindsight", "planned"])
def test_shuffling_test_targets_changes_nothing_that_is_learned(days, known):
    def learned(movements):
        train, test, _ = scenario_flights(movements, known)
        model = ScenarioRegressor(2, ["MLR"], tree_depth=3).fit(train.factors, train.minutes)
        parts = model.scenarios_.labels_, model.embedding_.vectors_, model.rule_.psi_cuts_
        return [*parts, model.predict(test.factors)]

    def shuffled(rows):
        changed = days.copy()
        changed.loc[rows, "taxi_minutes"] = np.random.default_rng(0).permutation(
            days.loc[rows, "taxi_minutes"]
        )
        return changed

    (train, test, _), before = scenario_flights(days, known), learned(days)
    assert all(map(np.array_equal, before, learned(shuffled(test.minutes.index))))
    assert not np.array_equal(before[-1], learned(shuffled(train.minutes.index))[-1])


def test_scenarios_help_where_they_are_planted(method, planted):
    assert method.chosen_ == ["MLR", "MLR"]
    assert method.validation_["MLR"].tolist() == pytest.approx(
        np.array([0.2, 1.2]) * (2 / np.pi) ** 0.5, rel=0.3
    )
    train, test, _ = planted
    single = Candidates({"MLR": LinearRegression()}, encoding="one-hot").fit(train.factors, train.minutes)
    ours, theirs = (test.score(model.predict(test.factors))["MAE"] for model in (method, single))
    assert ours < theirs / 2


def test_candidates_are_chosen_for_each_metric_on_rows_they_did_not_learn_from(planted):
    key, skewed = (
        planted.train.factors,
        np.random.default_rng(0).choice([1.0, 2, 3, 20], len(planted.train), p=[0.3, 0.3, 0.2, 0.2]),
    )
    matcher = ScenarioMatcher(KPrototypes(2), DecisionTreeClassifier(max_depth=2)).fit(key, skewed)
    models = {"mean": DummyRegressor(), "median": DummyRegressor(strategy="median")}
    fitted = Candidates(models, matcher, "one-hot").fit(key, skewed)
    learned, each = np.isin(np.arange(len(key)), fitted.learned_), fitted.predict_each(key)
    quiet = matcher.scenarios_.labels_ == 0
    assert each["mean"][quiet].to_numpy() == pytest.approx(skewed[learned & quiet].mean())
    assert fitted.validation_["MAE"].iloc[0, 0] == pytest.approx(
        (each["mean"] - skewed)[quiet & ~learned].abs().mean()
    )
    assert fitted.predict(key, "MAE") == pytest.approx(each["median"])
    assert fitted.predict(key, "RMSE") == pytest.approx(each["mean"])


def test_a_model_is_given_by_name_or_as_itself(planted, monkeypatch):
    key, taxi = planted.train.factors, planted.train.minutes
    monkeypatch.setitem(REGRESSORS, "Mine", lambda seed: DummyRegressor(strategy="constant", constant=7))
    assert set(ScenarioRegressor(2, ["Mine"], 2).fit(key, taxi).predict(key)) == {7}
    mine = {"Mine": DummyRegressor(strategy="constant", constant=9)}
    assert set(clone(ScenarioRegressor(2, mine, 2)).fit(key, taxi).predict(key)) == {9}


def test_test_flights_follow_the_rule_and_not_their_cluster(method, planted):
    edited = clone(method).fit(planted.train.factors, planted.train.minutes)
    edited.rule_.psi_cuts_ = np.array([np.inf])
    quiet_model = edited.models_[0].predict(edited.embedding_.transform(planted.test.factors))
    assert edited.predict(planted.test.factors) == pytest.approx(quiet_model)


def test_all_six_models_fit_in_a_scikit_learn_pipeline(planted):
    key, taxi = planted.train.factors[:320], planted.train.minutes[:320]
    assert (
        cross_val_score(
            make_pipeline(ScenarioRegressor(2)), key, taxi, cv=ShuffleSplit(1, random_state=0)
        ).min()
        > 0.9
    )


def test_too_few_flights_are_refused(planted):
    with pytest.raises(InputError, match="at least 100"):
        ScenarioRegressor().fit(planted.train.factors[:20], planted.train.minutes[:20])


def test_dfw_counts_and_correlations(dfw):
    assert [len(taxied(dfw, phase)) for phase in ("departure", "arrival")] == [88_775, 88_146]
    spring = between(dfw, "2008-03-01", "2008-04-30")
    taxi = taxied(spring, "departure")["taxi_minutes"]
    r = congestion_indices(spring, "hindsight").corrwith(taxi[within_three_sigma(taxi)])
    expected = {"SIFI1": 0.27, "SCFI1": 0.64, "SCFI2": 0.55, "AQLI1": 0.75, "AQLI2": 0.72}
    assert r[list(expected)].to_dict() == pytest.approx(expected, abs=0.01)


def test_only_svr_learns_from_a_sample_which_the_scenarios_share(planted, monkeypatch):
    monkeypatch.setattr("taxilib.scenarios.regressor.fit_model", lambda model, rows, taxi: len(taxi))
    monkeypatch.setattr("taxilib.scenarios.regressor.KERNEL_ROWS", 720)
    key, taxi = planted.train.factors, planted.train.minutes
    svr, line = (ScenarioRegressor(2, [name], 2).fit(key, taxi).models_ for name in ("SVR", "MLR"))
    assert sum(line) == 960
    assert svr == [rows * 3 // 4 for rows in line]
