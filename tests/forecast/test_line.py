import numpy as np
import pandas as pd
import pytest

from taxilib.forecast.median import BATCH, Line


def test_a_line_scales_its_inputs_as_pandas_would_across_batches_and_gaps():
    rng = np.random.default_rng(0)
    inputs = rng.normal([5000, 0, 0], [1, 30, 1], (2 * BATCH + 7, 3)).astype(np.float32)
    inputs[::3, 1], inputs[:, 2] = np.nan, np.nan
    line, frame = Line(inputs, inputs[:, 0] - 5000), pd.DataFrame(inputs, dtype=float)
    expected = frame.min(), frame.max(), frame.mean(), frame.std(ddof=0)
    for ours, theirs in zip((line.low, line.high, line.mean, line.scale), expected, strict=True):
        assert ours == pytest.approx(theirs.fillna(0).to_numpy(), rel=1e-6, abs=2e-6)
    assert line.predict(inputs) == pytest.approx(inputs[:, 0] - 5000, abs=0.05)
