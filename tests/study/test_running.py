import shutil
import subprocess
import sys

import pytest

from taxilib.errors import BuildError, InputError
from taxilib.paths import PACKAGE, bundled
from taxilib.study import runner
from taxilib.study.definition import Study
from taxilib.study.record import Record
from taxilib.study.run import result_tables
from taxilib.study.runner import Settings, execute
from taxilib.study.site import build_study

QUIET = Settings(workers=1)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_chapter_is_skipped_only_when_nothing_it_depends_on_changed(small_study, tmp_path, monkeypatch):
    source, executed = tmp_path / "notebooks/small.py", []
    study = small_study()
    runs = execute(study, study.jobs, tmp_path / "work", QUIET)
    assert result_tables(runs)["small/errors"].loc["MAE", "plain"] == 5  # (2 + 10 + 3) / 3

    def would_execute(study):
        executed.clear()
        execute(study, study.jobs, tmp_path / "work", QUIET)
        return bool(executed)

    monkeypatch.setattr(runner, "_execute", lambda study, job, *_: (executed.append(job) or job, 0))
    edit(source, "Some prose", "Better prose")
    assert not would_execute(small_study())
    assert "Better prose" in runs["small"].notebook(study.jobs[0]).cells[0].source
    assert would_execute(small_study(guess=11))
    for path, old, new in ((source, "is {label}", "was {label}"), (tmp_path / "log.csv", "08:12", "08:13")):
        edit(path, old, new)
        assert would_execute(small_study())
        edit(path, new, old)
    assert not would_execute(small_study())
    monkeypatch.setattr(runner, "library_digest", lambda: "another")
    assert would_execute(small_study())


def test_text_stays_text_and_a_broken_cell_leaves_the_last_book(small_study, tmp_path):
    page = build_study(small_study(label="<script>{{x}} $a$"), QUIET).with_name("chapters") / "small.html"
    good = page.read_text()
    assert "The label is &lt;script&gt;{{x}} $a$." in good
    assert "<script>{{x}}" not in good
    assert good.index("The label is &lt;") < good.index('class="result')  # the summary comes first
    assert not [path for path in (tmp_path / "html").rglob("*.html") if str(tmp_path) in path.read_text()]

    edit(tmp_path / "notebooks/small.py", "chapter = ", "chapter = 1 / 0 or ")
    with pytest.raises(BuildError, match=r"Chapter small failed\. ZeroDivisionError"):
        build_study(small_study(), QUIET)
    assert page.read_text() == good


CHECK = """
import sys
from pathlib import Path
from taxilib.study.definition import Study
from taxilib.study.record import Record
from taxilib.study.runner import Settings
record = Record(Study.load(sys.argv[1]), Path(sys.argv[2]))
sys.exit(not record.check([], Settings(workers=1, report=print)))
"""


def test_reproduce_agrees_until_a_metric_changes(small_study, tmp_path, monkeypatch):
    record = Record(small_study(), tmp_path / "record")
    record.rewrite([], QUIET)
    header, *rows = (tmp_path / "log.csv").read_text().splitlines()
    (tmp_path / "log.csv").write_text("\n".join([header, *reversed(rows)]))
    lines = []
    assert record.check([], Settings(workers=2, report=lines.append))
    assert "small: agrees in all 7 values; the data's fingerprint matches" in "\n".join(lines)

    changed = tmp_path / "changed"
    shutil.copytree(PACKAGE, changed / "taxilib")
    shutil.copytree(bundled("data"), changed / "data")
    edit(changed / "taxilib/evaluation/metrics.py", "np.sqrt(means[..., 0])", "np.cbrt(means[..., 0])")
    monkeypatch.setenv("PYTHONPATH", str(changed))
    arguments = [sys.executable, "-c", CHECK, record.study.path, record.folder]
    done = subprocess.run(arguments, cwd=changed, capture_output=True, text=True)
    assert done.returncode == 1
    assert "DIFFERS  errors / RMSE / plain: recorded 6.13732, fresh 3.35212" in done.stdout


def test_an_interrupted_rewrite_leaves_the_record(small_study, tmp_path):
    (tmp_path / "record/small").mkdir(parents=True)
    (tmp_path / "record/small/run.json").write_text('{"code": "old"}')

    def interrupt(line):
        if line.startswith("[1/1]"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Record(small_study(), tmp_path / "record").rewrite([], Settings(workers=1, report=interrupt))
    assert (tmp_path / "record/small/run.json").read_text() == '{"code": "old"}'


def test_a_wrong_scheduler_is_refused_before_any_chapter_runs(small_study, tmp_path):
    study = small_study()
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        execute(study, study.jobs, tmp_path / "work", Settings(1, "no-such-scheme://"))
    assert not list((tmp_path / "work/runs").iterdir())


def test_a_chapter_that_the_data_cannot_support_says_why_and_the_rest_is_made(
    small_study, tmp_path, monkeypatch
):
    # A kernel of the user's own, under the usual name, must not be the one that runs.
    spec = tmp_path / "jupyter/kernels/python3"
    spec.mkdir(parents=True)
    (spec / "kernel.json").write_text('{"argv": ["false"], "display_name": "Another", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    study = small_study()
    refusal = 'from taxilib.errors import Unsupported\nraise Unsupported("No arrivals.")\n'
    (tmp_path / "notebooks/picky.py").write_text(f"# %% [markdown]\n# # Picky\n\n# %%\n{refusal}")
    chapters = [{"notebook": "picky", "airports": "ORY"}, *study.content["chapters"]]
    study = Study.of(study.path, study.content | {"chapters": chapters})
    runs = execute(study, study.jobs, tmp_path / "work", QUIET)
    assert runs["picky"].about["unsupported"] == "No arrivals."
    assert list(runs["small"].tables) == ["errors"]
    assert runs["small"].about["periods"] == {"ORY": ["2024-03-01", "2024-03-01"]}
