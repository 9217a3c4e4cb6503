"""Users' whole books, from awkward files; one is made outside the checkout by the built wheel."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from taxilib import cli
from taxilib.paths import bundled
from taxilib.simulation import simulate

pytestmark = pytest.mark.site
AIRLINES = ["<script>alert(1)</script>", "{{x}}", "$a$", "=1+1"]


def test_the_wheel_makes_a_book_from_a_bare_log_and_keeps_edits(tmp_path, monkeypatch):
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        tmp_path / "installed",
    ]
    subprocess.run([*install, bundled("")], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    monkeypatch.delenv("TAXILIB_DATA", raising=False)

    def taxilib(*arguments):
        command = [sys.executable, tmp_path / "installed/bin/taxilib", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    # Departures only, no weather, no schedule, and a column of the user's own.
    log = pd.read_csv(simulate("SOLO", days=15).write(tmp_path)[0]).query("phase == 'departure'")
    log = pd.DataFrame({"Pushback": log["block_time"], "ATOT": log["runway_time"]}).dropna()
    log["airline"] = [AIRLINES[row % 4] for row in range(len(log))]
    log["deicing"] = ["yes" if row % 7 == 0 else "no" for row in range(len(log))]
    log.to_excel(tmp_path / "log.xlsx", index=False)
    options = ["--column", "off_block=Pushback", "--extra", "deicing"]
    taxilib("study", "log.xlsx", "--airport", "MAN", "--out", "book", *options)

    pages = {path.stem: path.read_text() for path in (tmp_path / "book/html").rglob("*.html")}
    assert "Taxi time at Manchester (MAN)" in pages["index"]
    assert all("deicing" in pages[name] for name in ("feature_correlation", "rfe_curves"))
    assert not [name for name, page in pages.items() if AIRLINES[0].lower() in page.lower()]

    taxilib("edit", "additional_time", "--study", "book/study.yml")
    source = tmp_path / "book/notebooks/additional_time.py"
    source.write_text(edited := source.read_text() + '\n# %%\nchapter.say("My own " + "sentence.")\n')
    assert "1 of 17 chapters to execute" in taxilib("build", "book/study.yml")
    assert source.read_text() == edited
    assert "My own sentence." in (tmp_path / "book/html/chapters/additional_time.html").read_text()


def test_a_log_of_equal_taxi_times_makes_a_book_that_says_what_it_lacks(tmp_path, capsys):
    off_block = pd.date_range("2024-03-01", "2024-03-16", freq="17min")
    log = pd.DataFrame({"AOBT": off_block, "ATOT": off_block + pd.Timedelta(minutes=12)})
    log.to_csv(tmp_path / "log.csv", index=False)
    cli.main(["study", str(tmp_path / "log.csv"), "--airport", "MAN", "--out", str(tmp_path / "book")])
    front = (tmp_path / "book/html/index.html").read_text()
    assert "a departure taxis for 12.0 minutes" in front
    assert "What the data cannot support" in front
    assert "at_pushback: left out" in capsys.readouterr().out


def test_a_ready_table_makes_a_book_with_a_model_of_ones_own(tmp_path):
    draws = np.random.default_rng(0)
    table = pd.DataFrame(draws.random((600, 5)), columns=["far", "queue", "a", "b", "c"])
    table.assign(Taxi=5 + 20 * table["far"] + 10 * table["queue"]).to_csv(tmp_path / "t.csv", index=False)
    quick = ["-p", "trees", "8", "-p", "generations", "2"]
    cli.main(["study", str(tmp_path / "t.csv"), "--target", "Taxi", "--out", str(tmp_path / "book"), *quick])
    assert "first: far, queue" in (tmp_path / "book/html/index.html").read_text()

    cli.main(["edit", "rfe_curves", "--study", str(tmp_path / "book/study.yml")])
    copy = tmp_path / "book/notebooks/rfe_curves.py"
    copy.write_text(
        re.sub("return sklearn.ensemble.+", "return sklearn.linear_model.Ridge()", copy.read_text())
    )
    cli.main(["build", str(tmp_path / "book/study.yml")])
    assert "The model is Ridge" in (tmp_path / "book/html/chapters/rfe_curves.html").read_text()
