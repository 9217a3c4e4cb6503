import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from taxilib.errors import InputError
from taxilib.evaluation import intervals, splits
from taxilib.evaluation.metrics import score


def flights(seed, days=30, per_day=40):
    rng = np.random.default_rng(seed)
    day = np.repeat(np.arange(days), per_day)
    actual = rng.integers(5, 40, len(day)).astype(float)
    return actual, actual + rng.normal(0, 2, days)[day] + rng.normal(0, 2, len(day)), day


def test_metrics_equal_scikit_learn():
    actual, predicted, _ = flights(0)
    ours = score(actual, predicted)
    assert ours["MAE"] == pytest.approx(reference.mean_absolute_error(actual, predicted))
    assert ours["RMSE"] == pytest.approx(reference.root_mean_squared_error(actual, predicted))
    assert ours["R2"] == pytest.approx(reference.r2_score(actual, predicted))
    assert ours["Accuracy"] == pytest.approx(
        100 - 100 * reference.mean_absolute_percentage_error(actual, predicted)
    )


def test_shares_round_predictions_to_the_resolution():
    actual, predicted = [10, 10, 10, 20], [11.4, 11.6, 13.4, 25.6]
    assert score(actual, predicted, 1)[["Acc60", "Acc180", "Acc300"]].tolist() == [25, 75, 75]
    assert score(actual, predicted, 1 / 60)[["Acc60", "Acc180", "Acc300"]].tolist() == [0, 50, 75]


def test_interval_equals_resampling_rows_day_by_day():
    actual, predicted, day = flights(1)
    rng = np.random.default_rng(9)
    errors = np.abs(actual - predicted).reshape(30, -1)
    slow = np.percentile([errors[rng.integers(0, 30, 30)].mean() for _ in range(4000)], [2.5, 97.5])
    ours = intervals.interval(actual, predicted, day)
    assert ours.estimate == pytest.approx(errors.mean())
    assert [ours.low, ours.high] == pytest.approx(slow, rel=0.015)


def test_comparisons_are_paired():
    actual, predicted, day = flights(2)
    twice_as_wrong = 2 * predicted - actual
    assert intervals.difference(actual, predicted, predicted, day) == (0, 0, 0)
    assert intervals.ratio(actual, predicted, twice_as_wrong, day, "RMSE") == pytest.approx([0.5] * 3)


def test_interval_covers_the_truth_although_days_differ():
    covered = 0
    for seed in range(200):
        actual, predicted, day = flights(seed)
        bias = intervals.bootstrap(predicted - actual, day)
        covered += bias.low < 0 < bias.high
    assert 176 <= covered <= 198


@pytest.mark.parametrize("seed", range(3))
def test_splits_partition_the_rows(seed):
    days = pd.Series(np.repeat(np.arange(20), 5), index=np.arange(100) * 3)
    for train, test in (splits.random_split(days.index, seed), splits.day_split(days, seed)):
        assert len(test) == 20
        assert sorted([*train, *test]) == list(days.index)
    assert not set(days[train]) & set(days[test])
    assert splits.sample(days.index, 30, seed).nunique() == 30


def test_three_sigma_drops_the_outlier_and_the_negative():
    taxi = pd.Series([10.0] * 30 + [-1, 200])
    assert splits.within_three_sigma(taxi).tolist() == [True] * 30 + [False, False]


def test_interval_table_puts_low_and_high_after_the_estimate():
    rows = {("DFW", "RF"): intervals.Interval(2, 1, 3), ("JFK", "RF"): intervals.Interval(5, 4, 7)}
    table = intervals.interval_table(rows, "MAE (min)", "Airport", "Model")
    assert table.loc["JFK", "RF"].to_dict() == {"MAE (min)": 5, "Low": 4, "High": 7}
    assert table.index.names == ["Airport", "Model"]
    assert intervals.interval_table({"RF": (2, 1, 3)}, "MAE", "Model").index.name == "Model"
    assert intervals.interval_table({}, "MAE", "Airport", "Model").empty


def test_a_bootstrap_over_many_sorted_rows_gives_the_textbook_interval():
    values = np.sort(np.random.default_rng(0).exponential(size=50_000))
    ours = intervals.bootstrap(values, np.arange(len(values)))
    assert ours.estimate == pytest.approx(values.mean())
    assert ours.high - ours.low == pytest.approx(2 * 1.96 * values.std() / len(values) ** 0.5, rel=0.08)


@pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf, None, pd.NA, "n/a"])
def test_a_missing_prediction_is_refused(gap):
    actual, predicted, day = flights(3)
    holed = pd.Series(predicted, dtype=object)
    holed[::10] = gap
    for call in (lambda: score(actual, holed), lambda: intervals.ratio(actual, holed, predicted, day)):
        with pytest.raises(InputError, match="120 of the 1,200 predictions"):
            call()


def test_pandas_inputs_are_matched_by_index():
    actual, predicted, day = (pd.Series(values, np.arange(1200) * 3) for values in flights(4))
    other, by_size, shuffled = predicted + 1, predicted.sort_values(), day.sample(frac=1, random_state=0)
    assert score(actual, by_size).equals(score(actual.to_numpy(), predicted.to_numpy()))
    assert intervals.interval(actual, by_size, shuffled) == intervals.interval(actual, predicted, day)
    assert intervals.bootstrap(actual, shuffled) == intervals.bootstrap(actual, day)
    for compare in (intervals.difference, intervals.ratio):
        assert compare(actual, by_size, other, shuffled) == compare(actual, predicted, other, day)
    for wrong in (predicted.reset_index(drop=True), predicted[1:], predicted.set_axis([0] * 1200)):
        with pytest.raises(InputError, match="indexes differ"):
            score(actual, wrong)


def test_a_column_of_predictions_is_not_broadcast():
    assert score([10, 20], [[11], [22]])["MAE"] == 1.5
    with pytest.raises(InputError, match="lengths"):
        score([10, 20], [15])
