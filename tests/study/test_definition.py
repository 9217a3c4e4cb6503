import pytest

from taxilib.errors import InputError
from taxilib.study.definition import BUILT_IN, Study


def test_a_misspelt_parameter_is_refused_with_its_chapter(small_study):
    with pytest.raises(InputError, match=r"Chapter small.*'gues'.*guess, label"):
        _ = small_study(gues=3).jobs


def test_an_override_beats_the_chapter_and_must_be_known(small_study):
    path = small_study(guess=3).path
    assert Study.load(path, {"guess": 4}).jobs[0].parameters["guess"] == 4
    with pytest.raises(InputError, match="'nothing'"):
        _ = Study.load(path, {"nothing": 4}).jobs


def test_a_one_airport_chapter_gets_a_page_for_each(small_study):
    jobs = small_study(airports=["ORY", "CDG"]).jobs
    assert [(job.page, job.parameters["airport"]) for job in jobs] == [("small", "ORY"), ("small-2", "CDG")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "name: value"),
        ("data: [", "Cannot read"),
        ("data: {flight: a}", "data: flight. Unknown name"),
        ("data: {}\nchapters: [clustering]", "chapters: entry 1. Write it as"),
        ("format: 2", "upgrade taxilib"),
        ("data: {}\nchapters: [{notebook: clusterin, airports: A}]", "no chapter 'clusterin'"),
    ],
)
def test_a_bad_definition_names_the_cause(tmp_path, text, cause):
    (tmp_path / "study.yml").write_text(text)
    with pytest.raises(InputError, match=cause):
        _ = Study.load(tmp_path / "study.yml").jobs


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_studies_give_dates_as_text_and_no_paths(name):
    for job in Study.load(name).jobs:
        assert job.parameters["study"] == name
        start = job.parameters.get("start", "")
        assert all(isinstance(day, str) for day in (start.values() if isinstance(start, dict) else [start]))


def test_an_airports_code_is_plain_and_its_letter_case_does_not_matter(small_study):
    study = small_study(airports=["ory"])
    study = Study.of(
        study.path, study.content | {"data": {"flights": "log.csv", "weather": {"Ory": "w.csv"}}}
    )
    assert study.source(study.jobs[0].airports[0])["weather"] == "w.csv"
    with pytest.raises(InputError, match="not an airport code"):
        _ = small_study(airports=["<s>X</s>"]).jobs
