import statistics

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from taxilib.errors import Unsupported
from taxilib.scenarios import PrunedRules
from taxilib.scenarios.clustering import KINDS
from taxilib.scenarios.complexity import ComplexityRule, best_threshold
from taxilib.scenarios.encoding import EntityEmbedding, OneHot
from taxilib.scenarios.matching import tune_depth

NAMES = pd.Index(["quiet", "arrivals", "departures", "both"])
WEIGHTS = pd.Series({"Hour": 0.1, "SCFI1": 0.3, "AQLI1": 0.2, "SCFI2": 0.25, "AQLI2": 0.15})


@pytest.fixture
def traffic():
    counts = np.random.default_rng(0).uniform(0, 20, (3000, 4))
    return pd.DataFrame(counts, columns=WEIGHTS.index[1:])


@pytest.mark.parametrize("kinds", [KINDS, ()])
def test_complexity_rule_recovers_the_rule_of_table_4(kinds):
    # Enough flights to put some in every step of 0.01.
    traffic = pd.DataFrame(np.random.default_rng(0).uniform(0, 20, (30_000, 4)), columns=WEIGHTS.index[1:])
    out, landing = 0.3 * traffic.SCFI1 + 0.2 * traffic.AQLI1, 0.25 * traffic.SCFI2 + 0.15 * traffic.AQLI2
    psi, zeta = out + landing, out - landing
    labels = np.select([psi <= 6.6, psi > 11.54, zeta > 1.06], [0, 3, 2], 1)
    rule = ComplexityRule(WEIGHTS, kinds).fit(traffic, labels)
    assert rule.describe(NAMES).tolist() == [
        "ψ ≤ 6.6",
        "6.6 < ψ ≤ 11.54 and ζ ≤ 1.06",
        "6.6 < ψ ≤ 11.54 and ζ > 1.06",
        "ψ > 11.54",
    ]
    assert (rule.predict(traffic) == labels).all()


@pytest.mark.parametrize("k", [1, 2, 7])
def test_complexity_rule_works_for_any_count_and_without_arrivals(traffic, k):
    labels = pd.qcut(0.3 * traffic.SCFI1 + 0.2 * traffic.AQLI1, k, labels=False).to_numpy()
    rule = ComplexityRule(WEIGHTS[:3]).fit(traffic, labels)
    assert len(rule.psi_cuts_) == k - 1
    assert rule.score(traffic, labels) > 0.995


def test_pruned_rules_say_in_words_what_they_predict(traffic):
    counts = traffic.round()
    labels = np.select([counts.AQLI1 > 12, counts.AQLI1 <= 3, counts.SCFI2 > 9], [3, 0, 1], 2)
    noisy = np.where(np.random.default_rng(1).random(3000) < 0.1, 0, labels)
    rules = PrunedRules().fit(counts.assign(Hour=pd.Categorical(noisy)), noisy)
    assert (rules.predict(counts) == labels).all()
    assert rules.describe(NAMES)["Conditions"].tolist() == [
        "AQLI1 ≤ 3.5",
        "3.5 < AQLI1 ≤ 12.5 and SCFI2 > 9.5",
        "3.5 < AQLI1 ≤ 12.5 and SCFI2 ≤ 9.5",
        "AQLI1 > 12.5",
    ]
    assert len(PrunedRules(2).fit(counts, noisy).describe(NAMES)) == 2


def test_depths_read_off_one_tree_score_like_trees_refitted_at_that_depth(traffic):
    x, labels = traffic.to_numpy(), (traffic.sum(axis=1) // 20).to_numpy(int) + 5
    accuracy, folds = (
        tune_depth(DecisionTreeClassifier(random_state=0), x, labels),
        KFold(10, shuffle=True, random_state=0),
    )
    for depth in (2, 4, 7):
        refitted = cross_val_score(
            DecisionTreeClassifier(max_depth=depth, random_state=0), x, labels, cv=folds
        )
        assert accuracy[depth] == pytest.approx(100 * refitted.mean(), abs=0.5)


def scattered(seed, k):
    """Scenarios of very unlike sizes that overlap, some on one centre, in whole aircraft."""
    rng = np.random.default_rng(seed)
    labels = np.concatenate([np.arange(k), rng.choice(k, 200, p=rng.dirichlet(np.full(k, 0.5)))])
    centres = rng.uniform(0, 15, (k, 4))[rng.integers(0, k, k)]
    counts = pd.DataFrame(rng.poisson(centres[labels] + 1), columns=WEIGHTS.index[1:])
    return counts, labels, WEIGHTS * rng.random(5) * (rng.random(5) < 0.7)


@pytest.mark.parametrize("k", [2, 3, 4, 6])
def test_no_scenario_is_ever_unreachable(k):
    for seed in range(25):
        counts, labels, weights = scattered(seed, k)
        kinds = np.random.default_rng(seed).choice(KINDS, k, replace=k != 4 or seed % 2 == 0)
        rule = ComplexityRule(weights, list(kinds)).fit(counts, labels)
        assert set(rule.predict(counts)) == set(range(k)), seed
        assert all((np.diff(cuts) > 0).all() for cuts in (rule.psi_cuts_, *rule.zeta_cuts_)), seed


@pytest.mark.parametrize("seed", range(10))
def test_the_papers_four_kinds_get_its_three_bands_and_its_averaged_thresholds(seed):
    rng = np.random.default_rng(seed)
    order, labels = rng.permutation(4), rng.integers(0, 4, 1500)
    centres = np.array([[4, 4], [6, 16], [16, 6], [20, 20]])[order] + rng.uniform(-2, 2, (4, 2))
    counts = pd.DataFrame(rng.poisson(centres[labels]), columns=["AQLI1", "AQLI2"])
    rule = ComplexityRule(pd.Series(0.5, counts.columns), [KINDS[i] for i in order]).fit(counts, labels)
    off, arrivals, departures, double = np.argsort(order)
    assert rule.bands_ == [[off], [arrivals, departures], [double]]

    def search(values, a, b):
        steps = np.arange(-3000, 5000) / 100
        right = (values[labels == a, None] <= steps).sum(0) + (values[labels == b, None] > steps).sum(0)
        return statistics.median_high(steps[right == right.max()])

    psi, zeta = counts.sum(axis=1).to_numpy() / 2, (counts.AQLI1 - counts.AQLI2).to_numpy() / 2
    low = (search(psi, off, arrivals) + search(psi, off, departures)) / 2
    high = (search(psi, arrivals, double) + search(psi, departures, double)) / 2
    assert rule.psi_cuts_ == pytest.approx([low, high], abs=0.0051)
    assert rule.zeta_cuts_[1] == pytest.approx([search(zeta, arrivals, departures)], abs=1e-9)


def test_traffic_that_never_varies_cannot_support_the_rule():
    with pytest.raises(Unsupported, match="varies too little"):
        ComplexityRule(WEIGHTS.filter(["AQLI1"])).fit(pd.DataFrame({"AQLI1": [3] * 6}), np.arange(6) % 2)


def test_embeddings_are_normalised_like_the_numbers():
    rng = np.random.default_rng(0)
    key = pd.DataFrame({"Stand": pd.Categorical(rng.geometric(0.1, 1000)), "SCFI1": rng.poisson(9, 1000)})
    embedding = EntityEmbedding().fit(key, key["SCFI1"] + key["Stand"].cat.codes % 7)
    columns = embedding.transform(key)
    assert columns.mean(axis=0) == pytest.approx(0, abs=0.1)
    assert columns.std(axis=0) == pytest.approx(1, abs=0.1)
    variances = embedding.set_params(balanced=True).transform(key).var(axis=0)
    assert embedding.by_feature(variances).tolist() == pytest.approx([1, 1], abs=0.05)


def test_embedding_puts_like_stands_together_and_an_unseen_one_at_zero():
    stands = pd.DataFrame({"Stand": [f"S{i % 20}" for i in range(2000)], "SCFI1": 1.0})
    far = np.arange(2000) % 20 < 10
    embedding = EntityEmbedding().fit(stands, 10 + 8 * far)
    vectors = embedding.transform(stands[:20])
    gaps = np.linalg.norm(vectors[:, None] - vectors, axis=2) + 99 * np.eye(20)
    assert (far[gaps.argmin(axis=1)] == far[:20]).all()
    assert embedding.by_feature(np.ones(51)).to_dict() == {"Stand": 50, "SCFI1": 1}
    assert not embedding.transform(pd.DataFrame({"Stand": ["new"], "SCFI1": np.nan})).any()


def test_one_hot_follows_values_and_not_category_codes():
    fitted = OneHot().fit(pd.DataFrame({"Hour": pd.Categorical([7, 9, None]), "n": [0, 3, 6]}))
    rows = fitted.transform(pd.DataFrame({"Hour": pd.Categorical([9, 8, None], [9, 8]), "n": 3}))
    assert rows.toarray().tolist() == [[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]


@pytest.mark.parametrize(
    ("lower", "upper", "best"),
    [([1, 2], [10, 11], 6), ([1, 2, 3, 9], [4, 5, 6], 3.5), ([1, 1.004], [1.014], 1.01)],
)
def test_the_threshold_is_the_middle_of_the_best_steps(lower, upper, best):
    assert best_threshold(np.array(lower), np.array(upper)) == best
