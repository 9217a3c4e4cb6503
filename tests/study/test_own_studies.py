"""Study folders: the installed chapters, a user's copies of them, and the commands that make both."""

import json
import sys

import jupytext
import pytest
import yaml

from taxilib import cli
from taxilib.errors import InputError
from taxilib.paths import bundled
from taxilib.study import own
from taxilib.study.definition import Study
from taxilib.study.notebook import declared_parameters, read_notebook
from taxilib.study.publish import alone_in

DATA = {"flights": ["log.csv"]}


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return own.store(own.define(tmp_path, DATA, ["ORY"], {"n_scenarios": 3}, ["clustering"]))


def test_a_new_study_uses_the_installed_chapters(study, tmp_path):
    assert [job.source for job in study.jobs] == [bundled("notebooks/clustering.py")]
    assert [path.name for path in tmp_path.iterdir()] == ["study.yml"]


def test_a_copy_is_set_to_the_studys_data_and_used_once_edited(study, tmp_path):
    cli.main(["edit", "clustering"])
    copy = tmp_path / "notebooks/clustering.py"
    values = declared_parameters(copy)
    assert (values["study"], values["airport"], values["n_scenarios"]) == ("study.yml", "ORY", 3)
    assert Study.load(study.path).jobs[0].source != copy

    edit(copy, "n_scenarios = 3", "n_scenarios = 5")
    edited = copy.read_bytes()
    edit(study.path, "seed: 0", "seed: 7")
    (job,) = Study.load(study.path).jobs
    assert (job.source, job.parameters["n_scenarios"], job.parameters["seed"]) == (copy, 5, 7)
    assert Study.load(study.path, {"n_scenarios": 2}).jobs[0].parameters["n_scenarios"] == 2
    cli.main(["edit", "clustering", "--study", "study.yml"])
    own.refresh_copies(study)
    assert copy.read_bytes() == edited


def test_an_untouched_copy_follows_the_study(study, tmp_path):
    copy = own.copy_chapter(study, "clustering")
    edit(study.path, "n_scenarios: 3", "n_scenarios: 6")
    own.refresh_copies(study)
    assert declared_parameters(copy)["n_scenarios"] == 6


def test_with_no_study_a_copy_gets_the_books_own_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli.main(["edit", "clustering"])
    made = Study.load(tmp_path / "my-clustering/study.yml")
    assert made.data["public"] and [job.page for job in made.jobs] == ["clustering"]
    assert (
        declared_parameters(made.copies.folder / "clustering.py")["airport"]
        == made.jobs[0].airports[0]
        != "TRIO"
    )


def test_asking_for_more_chapters_adds_them_and_keeps_the_users_lines(study, tmp_path):
    study.path.write_text("# mine\n" + study.path.read_text())
    whole = own.store(own.define(tmp_path, DATA, ["ORY"], {"n_scenarios": 3}))
    pages = [job.page for job in whole.jobs]
    assert sorted([*pages, "many_airports"]) == sorted(job.page for job in Study.load("simulated").jobs)
    assert study.path.read_text().startswith("# mine\n")
    with pytest.raises(InputError, match="a different study"):
        own.define(tmp_path, DATA, ["CDG"], {"n_scenarios": 3})


def test_lab_sets_each_notebook_to_its_pages_data_and_keeps_a_changed_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    started = []
    monkeypatch.setattr(cli.subprocess, "call", lambda command, cwd: started.append((command, cwd.name)))
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/data_report.ipynb").write_text("mine")
    with pytest.raises(SystemExit):
        cli.main(["lab", "--", "--no-browser"])
    assert started == [([sys.executable, "-m", "jupyterlab", "--no-browser"], "lab")]
    assert (tmp_path / "lab/data_report.ipynb").read_text() == "mine"
    for job in Study.load(own.BUILT_IN[0]).jobs[1:]:
        cells = json.loads((tmp_path / f"lab/{job.page}.ipynb").read_bytes())["cells"]
        (source,) = ["".join(c["source"]) for c in cells if "parameters" in c["metadata"].get("tags", [])]
        values = {}
        exec(source, values)
        assert {name: values[name] for name in job.parameters} == job.parameters


@pytest.mark.parametrize("value", ["a'b\"\n# %%\nimport os", ["é" * 50] * 3, {"PEK": None}, "x " * 80])
def test_a_value_written_into_a_chapter_stays_that_value(tmp_path, value):
    source = tmp_path / "c.py"
    source.write_text('# %% tags=["parameters"]\né = [\n  1,\n]  # why\nb = 2\n', "utf-8")
    jupytext.write(read_notebook(source, {"é": value}), source, fmt="py:percent")
    assert declared_parameters(source) == {"é": value, "b": 2}
    assert "# why" in source.read_text("utf-8")


def test_a_second_build_in_one_folder_is_refused(study, tmp_path, capsys):
    with alone_in(tmp_path), pytest.raises(SystemExit):
        cli.main(["build", "study.yml", "-p", "seed", "1"])
    assert "Another build is running" in capsys.readouterr().err


def test_nothing_is_published_before_the_record_is_checked():
    jobs = yaml.safe_load(bundled(".github/workflows/pages.yml").read_bytes())["jobs"]
    steps = [step.get("run") or step["uses"].partition("@")[0] for step in jobs["build"]["steps"]]
    assert steps.index("make reproduce") < steps.index("actions/upload-pages-artifact")
    assert jobs["deploy"]["needs"] == "build"
