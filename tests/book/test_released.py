"""What users stored with the released commit, and the examples of its guide, in today's taxilib."""

import io
import os
import re
import shlex
import subprocess
import sys
import tarfile
from pkgutil import resolve_name

import pandas as pd
import pytest

import taxilib
from taxilib import cli
from taxilib.paths import bundled
from taxilib.study.definition import Study

RELEASED = "c98ef4e"
# What `taxilib study` stored, without the minutes of building it; then the two kinds of movement table.
STORE = """
from pathlib import Path
from taxilib import cli
from taxilib.study import own
flights, weather = (str(Path(name).resolve()) for name in ("flights.csv", "weather.csv"))
data = {"flights": [flights], "weather": {"TRIO": [weather]}}
own.create(own.define(Path("old"), data, ["TRIO"], {"trees": 10, "sample_size": 1000}))
for name in ("stored.csv", "stored.parquet"):
    cli.main(["movements", "flights.csv", "--airport", "TRIO", "--out", name])
"""
OWN_CHAPTER = """# %% [markdown]
# # My own chapter

# %% tags=["parameters"]
study, airport = "simulated", "SOLO"

# %%
from taxilib.study import Chapter

chapter = Chapter(study)
chapter.say(f"Mine has {len(chapter.movements(airport))} rows.")
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "-C", bundled(""), "archive", RELEASED], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def blocks(released, page, language):
    text = (released / "book/guide" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


@pytest.fixture(scope="module")
def stored(released, tmp_path_factory):
    """A folder of files that the released code wrote."""
    folder = tmp_path_factory.mktemp("stored")
    script = blocks(released, "own-data.md", "python")[0] + STORE
    variables = os.environ | {"PYTHONPATH": str(released), "TAXILIB_CACHE": str(folder / "cache")}
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=variables, check=True, capture_output=True)
    assert len(list((folder / "old/notebooks").glob("*.py"))) == 14
    return folder


def test_a_stored_movement_table_opens_whole(stored):
    written = pd.read_parquet(stored / "stored.parquet")
    for name in ("stored.csv", "stored.parquet"):
        read = taxilib.read_movements(stored / name, "TRIO")
        pd.testing.assert_frame_equal(read, written, check_dtype=False)


def test_the_released_guides_examples_run(released, stored, monkeypatch):
    monkeypatch.chdir(stored)
    names = {}
    for block in blocks(released, "adapting.md", "python"):
        exec(block, names)
    assert (names["forecasts"]["p10"] < names["forecasts"]["p90"]).all()
    lines = [line for page in ("own-data.md", "adapting.md") for block in blocks(released, page, "bash")
             for line in block.splitlines() if line.startswith("taxilib")]  # fmt: skip
    for words in map(shlex.split, lines):
        assert cli.parser().parse_args(words[1:]).run
        if "TRIO" in words:
            cli.main(words[1:])
    assert {"p50", "takeoff_time"} < set(pd.read_csv("forecasts.csv"))
    (stored / "study.yml").write_text(blocks(released, "adapting.md", "yaml")[0])
    assert Study.load("study.yml", {"known": "planned"}).jobs[1].parameters["n_scenarios"] == 3


def test_every_name_in_the_released_reference_is_there(released):
    page = (released / "book/guide/api.md").read_text("utf-8")
    shown = re.findall(r"auto\w+:: (\S+)(?:\n +:members: (.+))?", page)
    assert len(shown) > 15
    for name, members in shown:
        found = resolve_name(name)
        assert not [member for member in members.split(", ") if member and not hasattr(found, member)], name


@pytest.mark.site
def test_a_released_study_folder_builds(released, stored, monkeypatch, capsys):
    monkeypatch.chdir(stored / "old")
    folder = stored / "old/notebooks"
    (folder / "mine.py").write_text(OWN_CHAPTER)
    with (stored / "old/study.yml").open("a") as definition:
        definition.write("- {notebook: mine, airports: [TRIO]}\n")
    cli.main(["build", "study.yml"])
    page = stored / "old/html/chapters/mine.html"
    assert f"Mine has {len(pd.read_csv('../stored.csv'))} rows." in page.read_text()
    assert len(list(page.parent.glob("*.html"))) == 15
    assert (folder / "mine.py").read_text() == OWN_CHAPTER
    assert "left out" not in capsys.readouterr().out

    # The guide's line for running one chapter alone finds the current chapter in place of the untouched copy.
    (line,) = [block for block in blocks(released, "adapting.md", "bash") if block.startswith("jupytext")]
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # noqa: PTH120
    subprocess.run(line, shell=True, check=True, capture_output=True)
    assert "image/png" in (stored / "old/out.ipynb").read_text()

    # An edited copy that leans on what has since moved stays as it is, and so does the last book.
    edited = (released / "notebooks/nsga_rf.py").read_text("utf-8") + "\n# My note.\n"
    (folder / "nsga_rf.py").write_text(edited, "utf-8")
    before = page.with_stem("nsga_rf").read_text()
    with pytest.raises(SystemExit):
        cli.main(["build", "study.yml"])
    assert "taxilib edit nsga_rf" in capsys.readouterr().err
    assert (folder / "nsga_rf.py").read_text("utf-8") == edited
    assert page.with_stem("nsga_rf").read_text() == before
