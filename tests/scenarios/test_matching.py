import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support, recall_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from taxilib.scenarios.complexity import ComplexityRule, best_threshold
from taxilib.scenarios.encoding import EntityEmbedding, OneHot
from taxilib.scenarios.matching import PrunedRules, matching_scores, tune_depth

NAMES = pd.Index(["quiet", "arrivals", "departures", "both"])
WEIGHTS = pd.Series({"Hour": 0.1, "SCFI1": 0.3, "AQLI1": 0.2, "SCFI2": 0.25, "AQLI2": 0.15})


@pytest.fixture
def traffic():
    counts = np.random.default_rng(0).uniform(0, 20, (3000, 4))
    return pd.DataFrame(counts, columns=WEIGHTS.index[1:])


def test_complexity_rule_recovers_the_rule_of_table_4():
    # Enough flights to put some in every step of 0.01.
    traffic = pd.DataFrame(np.random.default_rng(0).uniform(0, 20, (30_000, 4)), columns=WEIGHTS.index[1:])
    out, landing = 0.3 * traffic.SCFI1 + 0.2 * traffic.AQLI1, 0.25 * traffic.SCFI2 + 0.15 * traffic.AQLI2
    psi, zeta = out + landing, out - landing
    labels = np.select([psi <= 6.6, psi > 11.54, zeta > 1.06], [0, 3, 2], 1)
    rule = ComplexityRule(WEIGHTS).fit(traffic, labels)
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
    assert len(PrunedRules(2).fit(counts, noisy).rules()) == 2


def test_depths_read_off_one_tree_score_like_trees_refitted_at_that_depth(traffic):
    x, labels = traffic.to_numpy(), (traffic.sum(axis=1) // 20).to_numpy(int) + 5
    accuracy, folds = tune_depth(x, labels), KFold(10, shuffle=True, random_state=0)
    for depth in (2, 4, 7):
        refitted = cross_val_score(
            DecisionTreeClassifier(max_depth=depth, random_state=0), x, labels, cv=folds
        )
        assert accuracy[depth] == pytest.approx(100 * refitted.mean(), abs=0.5)


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 4, 500)
    matched = np.where(rng.random(500) < 0.7, labels, rng.integers(0, 4, 500))
    scores, lowest = matching_scores(labels, matched, NAMES, pd.Series(np.arange(500) % 25))
    precision, recall, f1, _ = precision_recall_fscore_support(labels, matched)
    specificity = [recall_score(labels != s, matched != s) for s in range(4)]
    assert pytest.approx(np.array([recall, precision, f1, specificity])) == scores.to_numpy().T
    assert lowest["Score"].item() == scores.min(axis=None)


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
    ("accuracy", "best"),
    [
        ([50, 90, 60, 50, 50], 1),
        ([50, 100, 100, 100, 50], 2),
        ([80, 80, 80, 70, 50], 1),
        ([80, 9, 9, 9, 80], 4),
    ],
)
def test_the_threshold_is_the_middle_of_the_best(accuracy, best):
    assert best_threshold(pd.Series(accuracy)) == best
