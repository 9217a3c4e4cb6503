import pytest

from taxilib.claims import paper
from taxilib.claims import paper2 as rules
from taxilib.claims.verdict import Verdict as V
from taxilib.evaluation.intervals import interval_table
from taxilib.features.factors import FACTORS

PAPER = paper("paper2")
EIGHT = PAPER["common"]
OTHERS = [name for name in FACTORS if name not in EIGHT]


def table(values, spread=0.0):
    return interval_table({key: (v, v - spread, v + spread) for key, v in values.items()}, "Estimate")


def shares(values, spread=0.0):
    return table(dict(zip(rules.SHARES, values, strict=True)), spread)


@pytest.mark.parametrize("airport", ["MAN", "MUC", "HKG"])
def test_the_papers_own_figures_pass(airport):
    # Its text gives no rival's MAE, only that none was lower: a tie is the worst case.
    assert "MAE" in PAPER["table_1"][airport]["The forest was best on"]
    assert rules.forest_is_best(table({"XGBoost": 1.0})).verdict == V.HOLDS
    assert rules.tuning_helps(shares(PAPER["figure_2"][airport].values())).verdict == V.HOLDS
    # "Less than 1 %" of each share, with up to 11 factors.
    assert rules.few_factors_suffice(shares([-0.99] * 3), PAPER["most_factors"], 21).verdict == V.HOLDS
    top = PAPER["figure_4"][airport]
    assert rules.leaders_lead(top + [name for name in FACTORS if name not in top]).verdict == V.HOLDS
    # The worst order that Hong Kong's 11 key factors allow.
    assert rules.eight_are_key(OTHERS[:3] + EIGHT + OTHERS[3:]).verdict == V.HOLDS
    factor, lost = PAPER["removals"][airport].values()
    assert rules.removal_costs(table({factor: lost})).verdict == V.HOLDS


@pytest.mark.parametrize(("ratio", "verdict"), [(0.996, V.HOLDS), (0.99, V.INCONCLUSIVE), (0.98, V.FAILS)])
def test_the_forest_is_best_unless_a_rival_is_a_per_cent_better(ratio, verdict):
    found = rules.forest_is_best(table({"MLR": 1.2, "SVR": ratio}, 0.005))
    assert found.verdict == verdict
    assert f"SVR, is {100 - 100 * ratio:.1f} %" in found.ours


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [((0, -0.2, 0.6), V.HOLDS), ((0.4, 0, 0), V.INCONCLUSIVE), ((3, 0, -0.6), V.FAILS)],
)
def test_tuning_must_raise_one_share_and_lower_none(gains, verdict):
    assert rules.tuning_helps(shares(gains, 0.5)).verdict == verdict


@pytest.mark.parametrize(
    ("loss", "kept", "verdict"),
    [
        (0.4, 11, V.HOLDS),
        (0.9, 11, V.INCONCLUSIVE),
        (1.6, 5, V.FAILS),
        (0, 12, V.FAILS),
        (0, 21, V.UNTESTABLE),
    ],
)
def test_few_factors_must_lose_under_a_point(loss, kept, verdict):
    assert rules.few_factors_suffice(shares((0, -loss, 0), 0.5), kept, 21).verdict == verdict


def test_the_leaders_need_a_distance_and_rivals():
    assert rules.leaders_lead(["OperationType", *OTHERS]).verdict == V.UNTESTABLE
    assert rules.leaders_lead(["a", "OperationType", "TaxiDistance"]).verdict == V.UNTESTABLE
    assert rules.leaders_lead(["OperationType", "a", "b", "TaxiDistance", "c"]).verdict == V.HOLDS
    assert rules.leaders_lead(["OperationType", "a", "b", "c", "TaxiDistance"]).verdict == V.FAILS


def test_one_of_the_eight_may_go_early_and_is_named():
    one, two = (rules.eight_are_key(EIGHT[n:] + OTHERS + EIGHT[:n]) for n in (1, 2))
    assert (one.verdict, two.verdict) == (V.HOLDS, V.FAILS)
    assert two.ours.endswith("Dropped earlier: OperationType, EuclideanDistance.")
    assert rules.eight_are_key(EIGHT[:4] + OTHERS).verdict == V.UNTESTABLE
    assert rules.eight_are_key(EIGHT + OTHERS[:1]).verdict == V.UNTESTABLE
    assert rules.eight_are_key(EIGHT + OTHERS[:2]).verdict == V.HOLDS


@pytest.mark.parametrize(
    ("losses", "verdict"),
    [((0.6, -2), V.HOLDS), ((0.2, -2), V.INCONCLUSIVE), ((-0.6, -2), V.FAILS), ((), V.UNTESTABLE)],
)
def test_one_clear_loss_is_enough(losses, verdict):
    assert rules.removal_costs(table(dict(zip("ab", losses, strict=False)), 0.5)).verdict == verdict
