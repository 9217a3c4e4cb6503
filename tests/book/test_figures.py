"""Showing a figure with its alternative text and a PDF copy."""

from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib import pyplot

from taxilib.plots import style

FLIGHTS = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["queue", "minutes"])


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(style, "display", lambda data, metadata, raw: outputs.append((data, metadata)))
    return outputs


@pytest.mark.parametrize(
    "draw",
    [
        lambda few: few.plot(),
        lambda few: few.plot(subplots=True),
        lambda few: sns.relplot(few, x="queue", y="minutes", height=2),
    ],
)
def test_any_drawing_is_shown_once_with_its_words_and_a_vector_copy(shown, draw):
    style.show(draw(FLIGHTS[:20]), "Taxi time against the queue")
    [(data, metadata)] = shown
    assert metadata["image/png"]["alt"] == "Taxi time against the queue"
    assert b64decode(data["image/png"]).startswith(b"\x89PNG")
    assert b64decode(data["application/pdf"]).startswith(b"%PDF")
    assert b"/Subtype /Image" not in b64decode(data["application/pdf"])
    assert not pyplot.get_fignums()


def test_a_crowded_figure_is_small_and_the_same_each_time(shown):
    for _ in range(2):
        fig, axes = style.figure("A cloud of flights")
        axes.scatter("queue", "minutes", data=FLIGHTS, s=4)
        fig._ipython_display_()
    assert shown[0] == shown[1]
    copy = b64decode(shown[0][0]["application/pdf"])
    assert len(copy) < 100_000
    assert b"CreationDate" not in copy
