from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from taxilib.forecast.head import STEADIED, steadied
from taxilib.forecast.median import BATCH, HUBER, Line, boost


def test_a_line_scales_its_inputs_as_pandas_would_across_batches_and_gaps():
    rng = np.random.default_rng(0)
    inputs = rng.normal([5000, 0, 0], [1, 30, 1], (2 * BATCH + 7, 3)).astype(np.float32)
    inputs[::3, 1], inputs[:, 2] = np.nan, np.nan
    line, frame = Line(inputs, inputs[:, 0] - 5000), pd.DataFrame(inputs, dtype=float)
    expected = frame.min(), frame.max(), frame.mean(), frame.std(ddof=0)
    for ours, theirs in zip((line.low, line.high, line.mean, line.scale), expected, strict=True):
        assert ours == pytest.approx(theirs.fillna(0).to_numpy(), rel=1e-6, abs=2e-6)
    assert line.predict(inputs) == pytest.approx(inputs[:, 0] - 5000, abs=0.05)


@pytest.mark.parametrize("model", ["line", "trees"])
def test_long_taxis_pull_a_fit_no_further_than_the_huber_loss_allows(model):
    rng = np.random.default_rng(0)
    slow = (np.arange(8000) % 2).astype(np.float32)
    target = 0.5 * slow + rng.normal(0, 0.1, 8000) + 2.0 * (rng.random(8000) < 0.15)
    best = minimize(lambda b: np.hypot(HUBER, target - b[0] - b[1] * slow).mean(), [0, 0]).x
    inputs = slow[:, None]
    if model == "line":
        made = Line(inputs, target).predict(inputs[:2])
    else:
        made = boost(inputs, target, np.ones(8000), 60, 0).inplace_predict(inputs[:2])
    assert made == pytest.approx(best.cumsum(), abs=0.04)
    assert target[slow == 0].mean() > best[0] + 0.2  # where least squares would be


def test_a_due_flight_is_taught_by_its_own_pushback_with_less_of_its_luck():
    rng = np.random.default_rng(0)
    queue, luck = rng.normal(size=4000), rng.normal(0, 0.2, 4000)
    asked = rng.permutation(4000)[:3000]
    # The first rows are the flights at pushback. The rest are some of them while due, with no queue yet.
    state = pd.DataFrame({("Queue", "taxiing now"): np.r_[queue, np.zeros(3000)]}, dtype="float32")
    flights = pd.DataFrame(index=7 * np.r_[np.arange(4000), asked])
    taxis = SimpleNamespace(flights=flights, begun=4000, log_taxi=3 + 0.3 * queue + luck)
    taught = steadied(state, taxis, np.arange(4000, 7000), ())
    np.testing.assert_allclose(taught, (3 + 0.3 * queue + (1 - STEADIED) * luck)[asked], atol=0.03)
