import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import taxilib
from taxilib.features.flights import Flights
from taxilib.scenarios import resampled_associations


@pytest.fixture
def mixed():
    rng, n = np.random.default_rng(0), 400
    hour = rng.integers(0, 6, n)
    x = rng.normal(hour, 2)
    return pd.DataFrame(
        {
            "hour": pd.Categorical(hour, range(9)),
            "x": x + 1e9,
            "flight": (hour * 10 + rng.integers(0, 25, n)).astype(str),
            "gappy": np.where(rng.random(n) < 0.2, np.nan, rng.normal(-x, 3)),
            "stand": rng.integers(0, 60, n).astype(str),
            "late": x > 3,
        }
    )


def eta_by_regression(categories, numbers):
    dummies = pd.get_dummies(categories.astype(str), dtype=float, drop_first=True)
    return sm.OLS(numbers - numbers.mean(), sm.add_constant(dummies)).fit().rsquared ** 0.5


def test_matrix_agrees_with_scipy_and_statsmodels(mixed):
    table, numerical = taxilib.associations(mixed), {"x", "gappy"}
    assert list(table) == list(table.index) == list(mixed)
    for a in mixed:
        for b in mixed.columns.drop(a):
            pair = mixed[[a, b]].dropna()
            if {a, b} <= numerical:
                expected = stats.pearsonr(pair[a], pair[b]).statistic
            elif {a, b} & numerical:
                expected = eta_by_regression(*(pair[c] for c in sorted([a, b], key=numerical.__contains__)))
            else:
                expected = stats.contingency.association(
                    pd.crosstab(pair[a].astype(str), pair[b].astype(str))
                )
            assert table.loc[a, b] == pytest.approx(expected, abs=1e-7), (a, b)


def test_missing_category_is_a_category_and_constants_go_with_nothing():
    frame = pd.DataFrame({"stand": ["A", None, "A", None], "taxi": [1, 3, 1, 3], "one": 0.1, "same": "x"})
    assert taxilib.associations(frame)["taxi"].tolist() == [1, 1, 0, 0]
    assert taxilib.associations(frame)["stand"].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("columns", [["x", "gappy"], ["hour", "late"]])
def test_columns_of_one_kind_need_no_other(mixed, columns):
    expected = taxilib.associations(mixed).loc[columns, columns]
    pd.testing.assert_frame_equal(taxilib.associations(mixed[columns]), expected)


@pytest.mark.parametrize("name", ["gappy", "flight"])
def test_resamples_surround_the_matrix_value(mixed, name):
    hours = pd.Series(pd.to_datetime(np.arange(len(mixed)) % 20, unit="D"))
    values = resampled_associations(Flights(mixed[[name]], mixed["x"] - 1e9, hours))[name]
    assert values[0] == pytest.approx(taxilib.associations(mixed).loc[name, "x"])
    assert np.percentile(values, 10) < values[0] < np.percentile(values, 90)


def test_a_ready_table_is_taken_with_its_taxi_time(mixed):
    table = mixed[["hour", "gappy"]].assign(taxi_minutes=mixed["x"] - 1e9 + 20)
    pd.testing.assert_frame_equal(taxilib.associations(Flights.ready(table)), taxilib.associations(table))
