import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.sources import read_factors
from taxilib.sources.report import table_lines


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    factors = {"Route": rng.uniform(500, 4000, 60).round(2), "Queue": rng.integers(0, 6, 60).astype(float)}
    return pd.DataFrame(
        factors | {"Type": rng.choice(["A320", "B738"], 60), "Taxi": rng.integers(8, 80, 60) / 4}
    )


def test_an_untidy_table_gives_the_clean_one_and_says_what_went(clean, save):
    untidy = clean.assign(
        No=range(60), Key=[f"k{n}" for n in range(60)], Field="X", Secs=clean["Taxi"] * 60, Later=1.5
    )
    wrong = untidy[:4].assign(Taxi=[0, -3, 2000, None])
    text = pd.concat([untidy, untidy[:2], wrong]).to_csv() + ",,,,,,,,,\nTotal,,,,900,,,,,\n"
    reading = read_factors(save(text), "taxi", leave_out=["Later"])
    pd.testing.assert_frame_equal(reading.movements, clean.rename(columns={"Taxi": "taxi_minutes"}))
    assert reading.left_out == {
        "repeat of another row": 2,
        "taxi time of zero or less": 2,
        "taxi time over 12 hours": 1,
        "no taxi time": 1,
        "blank row": 1,
        "not a row of the table": 1,
    }
    report = "\n".join(table_lines(reading))
    for said in (
        "identifiers: No, Key.",
        "every row: Field.",
        "copies of the taxi time: Secs.",
        "Route, Queue, Type",
    ):
        assert said in report


def test_equal_rows_stay_where_few_factors_agree_by_chance(clean, save):
    few = clean[["Queue", "Type"]].assign(Taxi=clean["Taxi"].round(-1) + 1)
    reading = read_factors(save(few.to_csv(index=False)), "Taxi")
    assert few.duplicated().any() and len(reading.movements) == 60 and "were kept" in reading.notes[0]


def test_units(clean, save):
    seconds = save(clean.assign(Taxi=clean["Taxi"] * 60).to_csv(index=False), "seconds.csv")
    clock = (pd.Timestamp(0) + pd.to_timedelta(clean["Taxi"], "min")).dt.strftime("%T")
    clocks = save(clean.assign(Taxi=clock).to_csv(index=False), "clocks.csv")
    for reading in (read_factors(seconds, "Taxi", unit="seconds"), read_factors(clocks, "Taxi")):
        np.testing.assert_allclose(reading.movements["taxi_minutes"], clean["Taxi"])
    with pytest.raises(InputError, match='unit="seconds"'):
        read_factors(seconds, "Taxi")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Route,Time\n1,5\n", {}, "no column 'Taxi'. Columns found: Route, Time"),
        ("Route,Taxi\n1,5\n2,6\n", {"leave_out": "Queue"}, "No file has the column 'Queue'"),
        ("Route,Taxi\n1,5\n2,long\n", {}, "row 3, column Taxi: 'long'"),
        ("Route,Taxi\n1.5,5\n2.5,6\nfar,7\n", {}, "row 4, column Route: 'far'"),
        ("Route,Taxi\n1,0\n2,\n", {}, "no usable row"),
        ("Route,Taxi\n", {}, "no usable row"),
        ("Route,Taxi\n1,5\n", {"unit": "days"}, "minutes, seconds or hours"),
    ],
)
def test_what_cannot_be_used_is_named(save, text, options, message):
    with pytest.raises(InputError, match=message):
        read_factors(save(text), "Taxi", **options)
