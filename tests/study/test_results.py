import os
import sys
from importlib import import_module
from operator import methodcaller

import joblib
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from sklearn.dummy import DummyRegressor

from taxilib.errors import InputError
from taxilib.evaluation.regressors import REGRESSORS
from taxilib.study import Chapter, tables
from taxilib.study.cache import Call, digest, results
from taxilib.study.compare import _pairs
from taxilib.study.pages import as_text
from taxilib.study.publish import check_free, note_written, publish


def test_a_table_comes_back_as_it_went_in():
    index = pd.MultiIndex.from_tuples([("DFW", 1), ("DFW", 2)], names=["Airport", "k"])
    frame = pd.DataFrame({"MAE": [1.25, np.nan], "Flights": [3, 4], "Best": ["RF", "<b>"]}, index)
    stored = tables.store("t", frame, {"MAE": 1}, True)
    pd.testing.assert_frame_equal(tables.restore(stored), frame)
    assert '<td>1.2</td><td>3</td><td><span class="label">RF</span></td>' in tables.html(stored)
    assert "&lt;b&gt;" in tables.html(stored)


@pytest.mark.parametrize(
    ("fresh", "differs"),
    [
        ({"a": 2.0004}, False),
        ({"a": 2.002}, True),
        ({"a": np.nan}, True),
        ({"b": 2.0}, True),
        ({"a": "x"}, True),
    ],
)
def test_comparison_notices_changed_missing_and_renamed_values(fresh, differs):
    then, now = (tables.store("t", pd.DataFrame([row]), 2, True) for row in ({"a": 2.0}, fresh))
    assert any(pair.excess > 1 for pair in _pairs("t", then, now)) == differs


@pytest.mark.parametrize(
    "text", ["<script>alert(1)</script>", "[a](b) *c* `d` | $e$ {{x}}", "# =1+1 &amp; \\"]
)
def test_inserted_text_stays_text(text):
    (token,) = MarkdownIt().parseInline(as_text(text))[0].children
    assert (token.type, token.content) == ("text", text)


def test_digest_follows_content_not_memory():
    frame = pd.DataFrame({"airline": ["AA", "UA", "DL"], "x": [1.0, 2, 3]})
    assert digest(frame.iloc[1:]) == digest(pd.concat([frame.iloc[1:2], frame.iloc[2:]]))
    others = [frame, frame.assign(x=4.0), frame.rename(columns={"x": "y"}), frame.iloc[::-1], frame.iloc[1:]]
    assert len({digest(other) for other in others}) == len(others)


def test_a_result_is_computed_once(tmp_path, monkeypatch):
    monkeypatch.setenv("TAXILIB_RESULTS", str(tmp_path))
    first, again, other = results(
        [Call(os.urandom, (8,), {}), Call(os.urandom, (8,), {}), Call(os.urandom, (9,), {})]
    )
    assert first == again != other


def test_a_dask_cluster_does_the_same_work(tmp_path, monkeypatch, hub):
    from distributed import LocalCluster

    from taxilib import congestion_indices

    monkeypatch.setenv("TAXILIB_RESULTS", str(tmp_path))
    calls = [Call(congestion_indices, (hub,), {"known": "hindsight"}), Call(os.getpid, (), {})]
    calls.append(Call(joblib.effective_n_jobs, (None,), {}))  # how widely a forest would spread its trees
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        indices, process, spread = results(calls, cluster.scheduler_address)
    assert process != os.getpid() and spread == 1
    pd.testing.assert_frame_equal(indices, congestion_indices(hub, known="hindsight"))


def test_publishing_keeps_what_the_user_added_or_edited(tmp_path):
    def version(**files):
        (tmp_path / "new").mkdir()
        for name, text in files.items():
            (tmp_path / "new" / f"{name}.txt").write_text(text)
        publish(tmp_path / "new", tmp_path / "site")
        return {path.stem: path.read_text() for path in (tmp_path / "site").glob("*.txt")}

    version(a="1", b="1", stale="1")
    (tmp_path / "site/b.txt").write_text("edited")
    (tmp_path / "site/notes.txt").write_text("mine")
    version(a="2", b="2")
    assert version(a="3", b="3") == {"a": "3", "b": "3", "b.edited": "edited", "notes": "mine"}


def test_only_an_unedited_output_of_ours_may_be_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("TAXILIB_CACHE", str(tmp_path / "cache"))
    out = tmp_path / "out.csv"
    out.write_text("ours")
    note_written(out)
    check_free(out, [])
    with pytest.raises(InputError, match="one of the input files"):
        check_free(out, [out])
    out.write_text("edited")
    with pytest.raises(InputError, match="not as taxilib wrote it"):
        check_free(out, [])


def constant_of(name):
    return REGRESSORS[name](0).constant


def test_a_result_follows_the_model_behind_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("TAXILIB_RESULTS", str(tmp_path))
    chapter = Chapter("simulated")
    for value in (1, 2):
        monkeypatch.setitem(REGRESSORS, "Mine", lambda seed, value=value: DummyRegressor(constant=value))
        assert chapter.each(constant_of, {"A": ("Mine",)}) == {"A": value}


def test_a_result_follows_a_class_in_the_notebook_and_a_module_beside_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TAXILIB_RESULTS", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    chapter = Chapter("simulated")
    for value in (1, 2):
        cell = {"__name__": "__main__"}
        exec(f"class Model:\n    def predict(self): return {value}", cell)
        assert chapter.cached(methodcaller("predict"), cell["Model"]()) == value
    for value in (1, 2):
        (tmp_path / "my_model.py").write_text(f"def predict(): return {value}")
        assert chapter.cached(import_module("my_model").predict) == value
        del sys.modules["my_model"]


def test_a_long_log_is_cut_to_its_last_whole_days_unless_a_start_is_given(small_study, tmp_path):
    rows = [f"departure,2024-03-0{d}T0{h}:00Z,2024-03-0{d}T0{h}:10Z" for d in (1, 2, 3) for h in (8, 9)]
    (tmp_path / "log.csv").write_text("\n".join(["phase,block_time,runway_time", *rows]))
    chapter = Chapter(small_study().path)
    assert list(chapter.movements("ORY", most=3)["block_time"].dt.day) == [2, 2, 3, 3]
    assert len(chapter.movements("ORY", "2024-03-01", most=3)) == 6
