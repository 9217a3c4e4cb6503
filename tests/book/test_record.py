import re

import pytest

from taxilib.paths import bundled
from taxilib.study.pages import Edition, templates
from taxilib.study.record import Record

RECORD = Record.of_the_book()
BOOK = Edition(RECORD.study, RECORD.runs, "chapters")


@pytest.mark.parametrize("job", RECORD.study.jobs, ids=lambda job: job.page)
def test_a_recorded_chapter_has_the_code_and_parameters_of_its_source(job):
    assert RECORD.runs[job.page].matches(job), f"run: taxilib reproduce --record --chapter {job.page}"


def test_the_record_is_small_and_holds_no_local_path():
    files = [path for path in RECORD.folder.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 10e6
    for path in (path for path in files if path.suffix == ".json"):
        assert not re.search(r"/(home|root|tmp|Users)/|site-packages|[A-Z]:\\\\", path.read_text("utf-8")), (
            path
        )


def test_no_recorded_cell_shows_a_warning_or_an_estimator_by_accident():
    for page, run in RECORD.runs.items():
        assert not re.search('"stderr"|sk-container', (run.folder / "outputs.json").read_text("utf-8")), page


def test_all_seventeen_claims_are_judged_under_five_seeds():
    assert len({claim.id for claim in BOOK.claims}) == 17
    assert not [claim.label for claim in BOOK.claims if claim.tally in ("not judged", "not testable")]
    judged = {claim.label: list(claim.findings) for claim in BOOK.claims}
    by_seed = RECORD.verdicts_by_seed.values()
    assert [{label: list(at) for label, at in verdicts.items()} for verdicts in by_seed] == [judged] * 4


def test_the_readme_repeats_the_findings_of_the_record():
    def words(markdown):
        return " ".join(re.sub(r"\]\([^)]*\)|[\\[]", "", markdown).split())

    findings = templates().get_template("_findings.md").render(book=BOOK, seeds=RECORD.verdicts_by_seed)
    assert len(re.findall(r"\d\.\d", words(findings))) > 3
    assert words(findings) in words(bundled("README.md").read_text("utf-8"))
