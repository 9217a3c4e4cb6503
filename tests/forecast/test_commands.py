"""The commands of the forecasting guide, as a reader would type them."""

import re
import shlex

import pandas as pd

from taxilib import cli
from taxilib.paths import bundled


def test_the_guides_commands_train_and_forecast(hub_files, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (
        bundled("book/guide/forecasting.md").read_text(encoding="utf-8").replace("2024-03-18", "2024-03-05")
    )
    files = dict(zip(("flights.csv", "weather.csv"), map(str, hub_files), strict=True))
    for line in re.findall(r"^taxilib (.*)", page, re.M):
        quick = [] if "--model" in line else ["-p", "n_trees", "0"]
        cli.main([files.get(word, word) for word in shlex.split(line)] + quick)

    rows, moment = pd.read_csv("now.csv"), pd.Timestamp("2024-03-05 17:30", tz=hub["timezone"][0])
    departures = hub[hub["phase"] == "departure"]
    under_way = departures[(departures["block_time"] <= moment) & (departures["runway_time"] > moment)]
    assert list(rows) == ["moment", "flight", "status", "p10", "p50", "p90", "takeoff_time"]
    assert list(rows.loc[rows["status"] == "taxiing", "flight"]) == list(under_way["flight"])
    assert (rows["status"] == "due").any()
    assert (pd.to_datetime(rows["takeoff_time"]) > moment).all()
    assert pd.read_csv("forecasts.csv")["p50"].notna().all()
