"""The guide's examples, as a reader would type them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from taxilib import cli
from taxilib.paths import bundled
from taxilib.study.definition import Study

PAGES = [bundled("README.md"), *sorted(bundled("book").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page, program="taxilib"):
    return [line for block in blocks(page, "bash") for line in block.splitlines() if line.startswith(program)]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """A folder with the files that the guide has its reader write."""
    folder = tmp_path_factory.mktemp("guide")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(blocks(bundled("book/guide/own-data.md"), "python")[0], {})
    (folder / "study.yml").write_text(blocks(bundled("book/guide/adapting.md"), "yaml")[0])
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, examples, monkeypatch):
    monkeypatch.chdir(examples)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 1


def test_every_command_shown_is_one_the_program_takes():
    shown = [line for page in PAGES for line in commands(page)]
    assert len(shown) > 10
    for line in shown:
        assert cli.parser().parse_args(shlex.split(line, comments=True)[1:]).run


def test_the_commands_on_the_invented_airport_work(examples, monkeypatch, capsys):
    monkeypatch.chdir(examples)
    for line in (line for page in PAGES for line in commands(page)):
        if "TRIO" in line and not line.startswith(
            "taxilib study"
        ):  # whole books are made with the site's tests
            quick = (
                [] if line.startswith("taxilib movements") or "--model" in line else ["-p", "n_trees", "10"]
            )
            cli.main([*shlex.split(line)[1:], *quick])
    assert "Look-up table" in capsys.readouterr().out
    assert set(pd.read_csv("now.csv")["status"]) == {"taxiing", "due"}
    movements, forecasts = pd.read_csv("movements.csv"), pd.read_csv("forecasts.csv")
    pushed_back = movements.loc[movements["phase"] == "departure", "block_time"].dropna()
    first = pd.Timestamp("2024-03-18", tz=movements["timezone"][0])
    assert len(forecasts) == (pd.to_datetime(pushed_back, utc=True) >= first).sum()
    assert ((forecasts["p10"] < forecasts["p50"]) & (forecasts["p50"] < forecasts["p90"])).all()
    taxi = pd.to_datetime(forecasts["takeoff_time"], utc=True) - pd.to_datetime(
        forecasts["block_time"], utc=True
    )
    assert (taxi.dt.total_seconds() / 60 - forecasts["p50"]).abs().max() < 0.1


def test_a_chapter_runs_alone_with_plain_papermill(examples, monkeypatch):
    assert Study.load(examples / "study.yml").jobs[1].parameters["n_scenarios"] == 3
    (line,) = commands(bundled("book/guide/adapting.md"), "jupytext")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("TAXILIB_CACHE", str(examples / "cache"))
    line = line.replace("notebooks/", f"{shlex.quote(str(bundled('notebooks')))}/")
    subprocess.run(line, shell=True, check=True, cwd=examples, capture_output=True)
    assert "image/png" in (examples / "out.ipynb").read_text()
