import numpy as np
import pandas as pd
import pytest

from taxilib.claims import paper
from taxilib.claims.paper1 import RULES, judge
from taxilib.claims.verdict import Verdict as V
from taxilib.features.scenario_features import GROUPS
from taxilib.scenarios.selection import TRAFFIC

PAPER = paper("paper1")


def reported(key):
    return pd.DataFrame(PAPER[key]).T


def rows(values, width=0.0, **more):
    """One airport's evidence, each value with an interval of `width` either side."""
    values = pd.Series(values, dtype=float)
    return pd.DataFrame({"Association": values, "Low": values - width, "High": values + width, **more})


def counts(elbows, silhouette=2):
    return pd.DataFrame({"Elbow": elbows, "Silhouette": silhouette})


def papers_own():
    r, mae, table_6 = reported("table_1")["r"], reported("table_5")["MAE (min)"], reported("table_6")
    weakest = r[list(TRAFFIC)].min() - r.drop(list(TRAFFIC)).abs().max()
    gains = 100 * (1 - table_6.loc["Scenario method"] / table_6.drop("Scenario method").min())
    yield "1a", rows({**r[list(TRAFFIC)], "Lead": weakest})
    yield from ((claim, rows(r)) for claim in ("1b", "1c"))
    yield "1d", counts([len(PAPER["scenarios"])], len(PAPER["scenarios"]))
    yield "1e", rows({"Lowest": reported("table_3").min(axis=None)})
    yield from ((claim, rows(reported("matching").iloc[:, 0])) for claim in ("1f", "1g"))
    yield "1h", rows({"MLP": 100 * (1 - mae["GBRT"] / mae.drop("GBRT").min())})
    yield from (("1i", rows({"MAE": gain})) for gain in [*gains, *reported("stated_gains").iloc[:, 0]])


@pytest.mark.parametrize(("claim", "evidence"), list(papers_own()))
def test_the_papers_own_numbers_pass(claim, evidence):
    assert RULES[claim](evidence).verdict == V.HOLDS


def test_every_claim_has_a_rule_and_every_feature_a_name():
    assert list(PAPER["claims"]) == list(RULES)
    assert sorted(PAPER["features"]) == sorted(name for names in GROUPS.values() for name in names)
    assert set(PAPER["features"][-10:]) == set(GROUPS["weather"])


@pytest.mark.parametrize(
    ("claim", "evidence", "expected"),
    [
        ("1a", rows({"SCFI1": 0.45, "AQLI1": 0.8, "Lead": 0.3}), V.FAILS),
        ("1a", rows({"SCFI1": 0.6, "AQLI1": 0.8, "Lead": -0.1}), V.FAILS),
        ("1a", rows({"SCFI1": 0.51, "AQLI1": 0.8, "Lead": 0.3}, 0.02), V.INCONCLUSIVE),
        ("1b", rows({"Wind direction": 0.5, "Visibility": -0.1}, 0.02), V.HOLDS),
        ("1b", rows({"Visibility": -0.3}, 0.02), V.FAILS),
        ("1b", rows({"Visibility": -0.19}, 0.02), V.INCONCLUSIVE),
        ("1b", rows({"Hour": 0.1}), V.UNTESTABLE),
        ("1c", rows({"Hour": 0.3, "Minute": 0.0}), V.HOLDS),
        ("1c", rows({"Hour": 0.3, "Airline": 0.1}), V.FAILS),
        ("1d", counts([4, 4, 4]), V.HOLDS),
        ("1d", counts([3, 3, 5], 4), V.HOLDS),
        ("1d", counts([3, 4, 4]), V.INCONCLUSIVE),
        ("1d", counts([3, 3, 5]), V.FAILS),
        ("1e", rows({"Recall": 0.91}, 0.02), V.INCONCLUSIVE),
        ("1f", rows({"Pruned rules": 79, "Complexity rule": 81}), V.FAILS),
        ("1g", rows({"Pruned rules": 79, "Complexity rule": 81}), V.HOLDS),
        ("1h", rows({"SVR": -0.9}), V.HOLDS),
        ("1h", rows({"SVR": -1.1}), V.FAILS),
        ("1h", rows({"none": np.nan}), V.UNTESTABLE),
        ("1i", rows({"MAE": 0.5}, 1), V.INCONCLUSIVE),
        ("1i", rows({"RMSE": -3}, 1), V.FAILS),
        ("1j", rows({"Hour against Stand": 0.5}, **{"Leading features": "AQLI1, AQLI2, Hour"}), V.HOLDS),
        ("1j", rows({"Hour against Stand": -0.5}, **{"Leading features": "AQLI1, AQLI2, Stand"}), V.FAILS),
        ("1k", rows({"Departure peak": np.nan}), V.UNTESTABLE),
        ("1k", rows({"Departure peak": -0.4}), V.FAILS),
        ("1k", rows({"Double peak": 0.4}), V.HOLDS),
    ],
)
def test_each_rule_can_fail(claim, evidence, expected):
    assert RULES[claim](evidence).verdict == expected


def test_each_airport_is_judged_alone_and_the_planned_verdict_is_kept_apart():
    gains = {("B", "hindsight"): 3, ("B", "planned"): -3, ("A", "hindsight"): -3}
    findings = judge("1i", pd.concat({case: rows({"MAE": gain}, 1) for case, gain in gains.items()}))
    assert list(findings) == ["B", "A"]
    assert findings["B"] == (V.HOLDS, "MAE is 3.0 % (2.0 to 4.0) lower than the best baseline's.", V.FAILS)
    assert findings["A"] == (V.FAILS, "MAE is 3.0 % (2.0 to 4.0) higher than the best baseline's.", None)
