from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from taxilib.elimination import Flights, eliminate, tune_forest
from taxilib.errors import InputError, Unsupported
from taxilib.features.factors import refuse_the_answer


@pytest.fixture
def table(toy):
    return toy.factors.rename(columns={"TaxiDistance": "metres"}).assign(Taxi=toy.minutes).head(500)


def test_a_ready_table_is_tuned_and_ranked_as_it_is(table):
    tuning = tune_forest(table, target="Taxi", trees=4, population=6, generations=2)
    assert eliminate(table, tuning.settings, target="Taxi").ranking[:2] == ["OperationType", "metres"]


def test_columns_take_the_papers_names_or_are_left_out(table):
    flights = Flights.ready(table, "Taxi", roles={"TaxiDistance": "metres"}, leave_out=["Queue", "Coin"])
    assert list(flights.factors) == ["Noise", "OperationType", "TaxiDistance", "FlightCode", "Wind"]
    assert flights.factors["TaxiDistance"].equals(table["metres"])
    assert flights.days.is_unique
    with pytest.raises(Unsupported, match="no clock"):
        flights.split("day")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "taxi"}, "is called taxi"),
        ({"target": "Coin"}, "zero or negative"),
        ({"roles": {"TaxiDistance": "length"}}, "has no length"),
        ({"roles": {"Distance": "metres"}}, "no factor Distance"),
        ({"roles": {"FlightCode": "metres"}}, "of its own"),
        ({"leave_out": ["Q"]}, "has no Q"),
    ],
)
def test_a_wrong_name_is_refused_by_name(table, options, message):
    with pytest.raises(InputError, match=message):
        Flights.ready(table, **{"target": "Taxi"} | options)


def test_movements_are_not_taken_for_a_ready_table(table):
    with pytest.raises(InputError, match=r"Flights\.of"):
        tune_forest(table.assign(phase="arrival", runway_time=0), target="Taxi")


@pytest.mark.parametrize(
    "disguise", [lambda m: m, lambda m: 60 * m, np.round, np.log, lambda m: pd.to_timedelta(m, "min")]
)
def test_the_taxi_time_is_no_input_in_any_unit(toy, disguise):
    with pytest.raises(InputError, match="mine is the taxi time itself"):
        refuse_the_answer(toy.factors.assign(mine=disguise(toy.minutes)), toy.minutes)


def test_a_good_estimate_is_an_input(toy):
    estimate = toy.minutes + np.random.default_rng(0).normal(0, 0.7, len(toy))
    assert "estimate" in Flights.ready(pd.DataFrame({"estimate": estimate, "t": toy.minutes}), "t").factors


def test_data_that_cannot_support_the_methods_says_why(toy):
    equal = replace(toy, minutes=0 * toy.minutes + 12)
    for attempt, reason in (
        (lambda: tune_forest(equal), "all equal"),
        (lambda: eliminate(equal, {}), "all equal"),
        (lambda: eliminate(replace(toy, factors=toy.factors[[]].assign(one=1.0)), {}), "factors that vary"),
        (lambda: toy.only(["Coin", "Wind"]).require(factors=4), "has 2, and this needs 4"),
        (lambda: toy.rows(toy.days < "2024-03-04").require(days=5), "too few days: the data has 3"),
        (lambda: toy.sample(20).require(), "too few completed taxis"),
    ):
        with pytest.raises(Unsupported, match=reason):
            attempt()
