"""The pages of a user's book, what they offer, and the library reference."""

import inspect
import json
import re
from pathlib import Path

import pytest
import yaml
from bs4 import BeautifulSoup

from taxilib.errors import BuildError
from taxilib.paths import bundled
from taxilib.study import chapter_page, reference
from taxilib.study.definition import Study
from taxilib.study.pages import Edition, templates
from taxilib.study.run import Run


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture
def edition(odd_book):
    runs = {run.name: Run(run) for run in (odd_book.parent / ".taxilib/runs").iterdir()}
    return Edition(Study.load(odd_book.parent / "study.yml"), runs, "chapters")


def test_a_users_text_is_markup_on_no_page(odd_book, odd):
    for path in [*odd_book.glob("*.html"), *odd_book.glob("[!_]*/*.html")]:
        page = read(path)
        assert not page.select("s, a[href='e']"), path.name
        assert not [node for node in page.select("em, .math") if node.text in ("a", r"\(b\)")], path.name
        assert page.select_one(".bd-links .caption").text == odd
    page = read(odd_book / "chapters/small.html")
    assert page.title.text.startswith(odd)
    assert page.select_one("article h1").text == f"{odd}#"
    assert page.select_one("p.edition").text.endswith("Orly (ORY), 1 to 3 March 2024.")
    assert [image["alt"] for image in page.select("article img")] == [
        f"Taxi times at {odd}",
        "How often each occurs",
    ]


def test_a_chapter_opens_with_its_answer_and_loses_no_line(odd_book, odd):
    article = read(odd_book / "chapters/small.html").article
    assert article.select_one("p.computed").text == f"A taxi at {odd} takes 12 minutes."
    assert article.select_one("p.computed, table").name == "p"
    assert "% of the time. See the other, an absent one\nand a guide." in article.text


def test_an_unsupported_chapter_says_why(odd_book, odd):
    article = read(odd_book / "chapters/lacking.html").article
    assert article.select_one("p.unsupported").text.endswith(f"{odd} has no arrivals.")
    assert "Its question." in article.text
    assert not article.select(".cell")


def test_everything_on_offer_is_there(odd_book, odd):
    links = read(odd_book / "chapters/small.html").select("a[download]")
    files = {link["download"]: (odd_book / "chapters" / link["href"]).read_bytes() for link in links}
    assert {Path(name).suffix for name in files} == {".ipynb", ".csv", ".tex", ".pdf", ".png"}
    assert files["small-table-mean.csv"].decode("utf-8-sig").splitlines() == [f",'{odd}", f"'{odd},12.0"]
    parameters = {}
    exec("".join(json.loads(files["small.ipynb"])["cells"][1]["source"]), parameters)
    assert Path(parameters["study"]).expanduser() == odd_book.parent / "study.yml"
    assert parameters["airports"] == ["ORY"]
    assert not [path for path in odd_book.rglob("*.html") if str(odd_book.parent) in path.read_text("utf-8")]


def test_the_picture_of_claims_links_each_verdict_to_its_evidence(odd_book, odd):
    [cell] = read(odd_book / "index.html").select(".claims-grid td a")
    assert cell["aria-label"] == f"1a at {odd}: holds only with hindsight"
    page, _, anchor = cell["href"].partition("#")
    assert "does not hold" in read(odd_book / page).find(id=anchor).text


def test_a_verdict_that_another_seed_changes_is_flagged(edition, odd):
    grid = templates().get_template("_claims.md").module.grid
    assert "other seeds" not in grid(edition, {"1": {"1a": {odd: "holds"}}, "2": {}})
    seeds = {"1": {"1a": {odd: "holds"}}, "2": {"1a": {odd: "inconclusive"}}}
    assert "of the other seeds: holds under 1 and inconclusive under 1" in grid(edition, seeds)
    assert edition.claims_across(seeds)[0].tally == "holds"
    assert edition.claims_across({"1": {"1a": {odd: "does not hold"}}})[0].tally == "inconclusive"


def test_a_written_page_quotes_a_chapter(edition):
    assert edition.link("small/mean", "12.0 %") == "[12\\.0\xa0\\%](/chapters/small.html#table-mean)"
    assert "takes 12 minutes" in edition.summary("small")
    assert "has no arrivals" in edition.summary("lacking")
    assert edition.summary("absent") == ""
    with pytest.raises(BuildError, match="small/median"):
        edition.link("small/median", "12")


def test_the_books_chapters_link_to_a_known_repository(monkeypatch):
    study = Study.load("simulated")
    job = study.jobs[0]
    edition = Edition(study, {job.page: Run(Path("none"))}, "simulated")
    monkeypatch.setattr(edition, "notebook", lambda job, **parameters: job.cells(**parameters))

    def links():
        top = chapter_page.chapter_page(edition, job, [], {}).cells[0].source
        return re.findall(r'href="(http[^"]+)', top)

    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    assert links() == []
    for name, value in {"SERVER_URL": "https://github.com", "REPOSITORY": "a/b", "SHA": "f00"}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    assert links() == [
        f"https://github.com/a/b/blob/f00/notebooks/{job.page}.py",
        f"https://mybinder.org/v2/gh/a/b/f00?urlpath=lab%2Ftree%2Flab%2Fsimulated%2F{job.page}.ipynb",
    ]


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2008-03-01", "2008-04-30", "1 March to 30 April 2008"),
        ("2023-03-05", "2024-03-05", "5 March 2023 to 5 March 2024"),
        ("2024-07-08", "2024-07-08", "8 July 2024"),
    ],
)
def test_a_period_repeats_nothing(first, last, words):
    assert chapter_page.period(first, last) == words


def test_the_citation_is_that_of_the_citation_file():
    cited = yaml.safe_load((Path(__file__).parents[2] / "CITATION.cff").read_bytes())
    page = templates().get_template("reference/citing.md").render(repository={}, version=cited["version"])
    assert f"{cited['authors'][0]['name']} (2027). {cited['title']}. Version {cited['version']}." in page


def test_the_reference_takes_what_visible_cells_use(tmp_path):
    (tmp_path / "chapter.py").write_text(
        "# %%\nimport taxilib\nfrom taxilib.plots import style as look\n"
        "from taxilib.movements import taxied\n"
        "look.figure('a')[0].clear()\ntaxilib.KPrototypes.fit\n"
        '# %% tags=["hide-input"]\nfrom taxilib.words import joined\nlook.colour(1)\n'
    )
    assert set(reference.used_names(tmp_path / "chapter.py")) == {
        "taxilib.plots.style.figure",
        "taxilib.movements.taxied",
        "taxilib.KPrototypes",
    }


def test_every_name_that_a_chapter_uses_in_view_has_a_docstring():
    used = {name for source in bundled("notebooks").glob("*.py") for name in reference.used_names(source)}
    listed = reference.listing(used)
    assert len(used) > 20
    assert not [name for name, thing in listed.items() if callable(thing) and not inspect.getdoc(thing)]
