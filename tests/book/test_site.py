"""The built book in a browser, mostly at a phone's width."""

import inspect
import os
import pkgutil
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from json import loads
from pathlib import Path
from threading import Thread
from urllib.parse import quote, unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

import taxilib
from taxilib.paths import bundled
from taxilib.study import reference, tables
from taxilib.study.definition import Study
from taxilib.study.notebook import read_notebook
from taxilib.study.record import Record

pytestmark = pytest.mark.site
SITE = bundled("_build/html")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE, DESK = {"width": 390, "height": 800}, {"width": 1280, "height": 700}

INSPECT = """async () => {
  const article = document.querySelector('article'), all = query => [...document.querySelectorAll(query)];
  const text = without => {
    const copy = article.cloneNode(true);
    copy.querySelectorAll(without).forEach(node => node.remove());
    return copy.textContent;
  };
  const frames = async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); };
  all('article details').forEach(fold => fold.open = true);
  await frames();
  const wide = all('article table').filter(table => table.offsetWidth > table.parentElement.clientWidth + 1);
  const uncued = wide.filter(table => !/more column/.test(table.parentElement.previousSibling?.textContent));
  wide.forEach(table => table.parentElement.scrollLeft = table.offsetWidth);
  await frames();
  const nameless = wide.filter(table => [...table.rows].some(row => {
    const name = row.cells[0].getBoundingClientRect(), box = table.parentElement.getBoundingClientRect();
    return name.left < box.left - 1 || name.right > box.left + 0.62 * box.width;
  }));
  const named = table => table.closest('[id]').id;
  scrollTo({top: document.body.scrollHeight / 2, behavior: 'instant'});
  const mark = document.querySelector('p.simulated')?.getBoundingClientRect();
  return {
    title: document.title,
    prose: text('pre, code, script, mjx-container, dl.py, .cell_output table'),
    words: text('.cell, .math, .headerlink'),
    links: all('a[href]').map(a => a.href),
    ids: all('[id]').map(node => node.id),
    wide: wide.length,
    marked: Boolean(mark && mark.top >= 0 && mark.bottom <= innerHeight),
    faults: [
      ...all('article img').filter(i => !i.naturalWidth || !i.alt.includes(' ')).map(i => `bad ${i.src}`),
      ...all('article .math:not(:has(mjx-container)), mjx-merror').map(m => `bad maths ${m.textContent}`),
      ...uncued.map(table => `${named(table)} is cut off with no cue`),
      ...nameless.map(table => `${named(table)} loses its row names, or they hide its values`),
      ...(document.documentElement.scrollWidth > innerWidth ? ['wider than the screen'] : []),
    ],
  };
}"""
UNFILLED = re.compile(
    r"\{\{|\{%|\{[a-z:]+\}`|\bnan\b|\bNaN\b|\\frac|\\sum|\$[^$\s][^$]{0,40}\$|\x1b|site-packages"
)
NOT_PROSE = re.compile(
    r"\A# .*|\$\$(?s:.*?)\$\$|\$[^$]+\$|\\begin(?s:.*?)\\end\{.*\}|\{cite:\w+\}`[^`]+`|\{\w+\}(?=`)"
    r"|\s<[^>]+>`|\]\([^)]+\)|^\s*(```|:::|:\w+:|\d+\.\s|\(.*\)=).*?(?=\s|$)",
    re.MULTILINE,
)
NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def served(site):
    """Serve a site under a folder of its own, as GitHub Pages does."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(scope="module")
def origin():
    with served(SITE) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def watched(browser):
    """Yield a phone's tab, and the list of its errors and outside requests."""
    faults = []

    def refuse(route):
        faults.append(f"outside request for {route.request.url}")
        route.abort()

    with browser.new_page(viewport=PHONE) as tab:
        tab.route(lambda url: urlsplit(url).hostname != "127.0.0.1", refuse)
        tab.on("pageerror", lambda error: faults.append(f"{tab.url}: {error}"))
        tab.on("console", lambda line: line.type == "error" and faults.append(f"{tab.url}: {line.text}"))
        yield tab, faults


@pytest.fixture
def tab(browser):
    with watched(browser) as (tab, faults):
        yield tab
    assert not faults


@pytest.fixture(scope="module")
def pages(browser, origin):
    """What each page holds, under its address."""
    seen = {}
    with watched(browser) as (tab, faults):
        for path in sorted(SITE.rglob("*.html")):
            name = path.relative_to(SITE).as_posix()
            if not name.startswith("_") and name != "search.html":
                tab.goto(origin + name)
                tab.evaluate("() => window.MathJax?.startup?.promise")
                seen[name] = tab.evaluate(INSPECT)
                seen[name]["faults"] += faults
                faults.clear()
    assert len(seen) > 30
    return seen


@pytest.fixture(scope="module")
def chapters():
    studies = {"chapters": Record.of_the_book().study, "simulated": Study.load("simulated")}
    return {f"{folder}/{job.page}.html": job for folder, study in studies.items() for job in study.jobs}


def read(name):
    return BeautifulSoup((SITE / name).read_text(encoding="utf-8"), "html.parser")


def letters(text):
    return re.sub(r"[\W_]+", "", text)


def search(tab, origin, query):
    tab.goto(f"{origin}search.html?q={quote(query)}")
    expect(tab.locator("#search-results h2")).to_have_text("Search Results", timeout=30_000)
    return tab.locator("#search-results li > a")


def test_every_page_is_whole_and_logs_no_error(pages):
    faults = [f"{name}: {fault}" for name, page in pages.items() for fault in page["faults"]]
    faults += [
        f"{name}: unfilled {text!r}" for name, p in pages.items() for text in UNFILLED.findall(p["prose"])
    ]
    assert not faults, "\n".join(faults)
    assert sum(page["wide"] for page in pages.values()) > 20  # so the tables' checks had work to do


def test_every_link_arrives(pages, origin):
    broken = []
    for name, page in pages.items():
        for link in (url for url in page["links"] if urlsplit(url).hostname == "127.0.0.1"):
            target, _, fragment = unquote(link.removeprefix(origin)).partition("#")
            if not (SITE / target).is_file() or (fragment and fragment not in pages[target]["ids"]):
                broken.append(f"{name}: {link}")
    assert not broken, "\n".join(broken)


def test_every_sentence_of_a_chapter_reaches_its_page(pages, chapters):
    lost = []
    for name, job in chapters.items():
        shown = letters(pages[name]["words"])
        for cell in read_notebook(job.source).cells:
            if cell.cell_type == "markdown":
                lines = NOT_PROSE.sub("\n", cell.source).splitlines()
                lost += [f"{name}: {line}" for line in lines if letters(line) not in shown]
    assert not lost, "\n".join(lost)


def test_every_stored_table_is_on_its_page(pages):
    for page, run in Record.of_the_book().runs.items():
        assert set(map(tables.anchor, run.tables)) <= set(pages[f"chapters/{page}.html"]["ids"])


def test_each_number_on_the_front_page_is_in_the_section_that_it_links_to(tab, origin):
    front = read("index.html").article
    links, wrong = front.select("a.evidence"), []
    for link in links:
        tab.goto(origin + link["href"])
        target = tab.locator(f"[id='{link['href'].partition('#')[2]}']")
        expect(target.locator("table")).to_be_in_viewport()
        section = target.evaluate("node => node.closest('section').innerText")
        shown = [float(number.replace(",", "")) for number in NUMBER.findall(section)]
        for number in NUMBER.findall(link.text):
            half = 0.5 * 10 ** -len(number.partition(".")[2]) + 1e-9
            if not any(abs(float(number.replace(",", "")) - other) <= half for other in shown):
                wrong.append(f"{number} is not at {link['href']}")
        link.replace_with("a link")
    wrong += [f"{n} has no link" for n in re.findall(r"\d+\.\d+|\b(?!80|95)\d+\s%", front.text)]
    assert len(links) >= 5
    assert not wrong, "\n".join(wrong)


def test_each_mark_of_the_claims_opens_its_verdict():
    marks, seen = read("index.html").select(".claims-grid td a"), {}
    assert len(marks) > 40
    for mark in marks:
        page, _, anchor = mark["href"].partition("#")
        code, words = re.search(r"(\w+)\)?: ([^;]+)", mark["aria-label"]).groups()
        words = re.search(r"chapter's seed: ([^;]+)|$", mark["aria-label"])[1] or words
        seen[page] = seen.get(page) or read(page)
        row = seen[page].find(id=anchor).find("th", string=code).parent
        assert row.td.text == words.removesuffix(" only with hindsight")


def test_a_simulated_page_says_so_wherever_the_reader_is(pages):
    for name, page in pages.items():
        assert page["marked"] == ("simulated" in page["title"].lower()) == name.startswith("simulated/"), name


@pytest.mark.parametrize(
    ("query", "page", "among"),
    [
        ("Denver", "chapters/eighteen_hubs.html", 5),
        ("use my own data", "guide/own-data.html", 1),
        ("how to cite", "reference/citing.html", 1),
        ("NSGA", "chapters/nsga_rf.html", 2),
    ],
)
def test_search_finds_the_page_and_no_simulated_one(tab, origin, query, page, among):
    found = search(tab, origin, query).evaluate_all("links => links.map(a => a.getAttribute('href'))")
    assert page in [address.partition("#")[0] for address in found[:among]]
    assert not [address for address in found if address.startswith("simulated/")]


def test_the_sidebar_shows_the_present_page(tab, origin):
    present = tab.locator(".bd-links li.current > a[href='#']")
    tab.goto(f"{origin}reference/citing.html")
    tab.locator("button.primary-toggle:visible").click()
    expect(present).to_be_in_viewport()
    tab.set_viewport_size(DESK)
    tab.goto(f"{origin}simulated/rfe_checks.html")
    expect(present).to_be_in_viewport()


def test_on_a_phone_the_contents_close_and_a_figure_enlarges(tab, origin):
    tab.goto(f"{origin}chapters/nsga_rf.html")
    tab.locator("button.secondary-toggle:visible").click()
    tab.locator("dialog[open] .toc-h2 > a").last.click()
    expect(tab.locator("dialog[open]")).to_have_count(0)
    expect(tab.locator("article h2").last).to_be_in_viewport()
    tab.locator("a.enlarge").first.click()
    assert tab.locator("dialog[open] img").bounding_box()["width"] > 2 * PHONE["width"]
    tab.get_by_role("button", name="Close").click()
    expect(tab.locator("dialog[open]")).to_have_count(0)


def test_a_users_book_opens_from_disk_and_keeps_their_text_as_text(tab, odd_book, odd):
    tab.unroute_all()
    tab.goto((odd_book / "chapters/small.html").as_uri())
    expect(tab.locator("figure .moving .main-svg").first).to_be_visible()
    expect(tab.locator("figure .enlarge").first).to_be_hidden()
    with served(odd_book) as origin:
        found = search(tab, origin, odd.partition("</s>")[2])
        assert odd in found.all_inner_texts()
        assert not tab.locator("s").count()


def test_the_reference_lists_what_chapters_use_and_names_nothing_else(chapters):
    page = read("guide/api.html").article
    listed = [pkgutil.resolve_name(entry["id"]) for entry in page.select("section > dl.py > dt[id]")]
    used = {name for job in chapters.values() for name in reference.used_names(job.source)}
    used |= {f"taxilib.{name}" for name in taxilib.__all__}
    guide = "".join(path.read_text(encoding="utf-8") for path in bundled("book/guide").glob("*.md"))
    used |= set(re.findall(r"\btaxilib(?:\.\w+)+(?=\()", guide))
    used -= {entry["id"] for entry in page.select("dl.py.method > dt[id]")}
    assert not [name for name in used if not any(pkgutil.resolve_name(name) is thing for thing in listed)]

    modules = [import_module(m.name) for m in pkgutil.walk_packages(taxilib.__path__, "taxilib.")]
    ours = {
        name
        for module in modules
        for name, thing in vars(module).items()
        if inspect.isfunction(thing) and thing.__module__ == module.__name__
    }
    shown = {name.text for name in page.select("dt .sig-name, dt .sig-param .n, dd strong")}
    named = {code.text.partition("(")[0].rpartition(".")[2] for code in page.select("code")}
    assert not {name for name in named & ours - shown if "_" in name}  # a single word may be a column's name


def test_the_reference_keeps_the_underscore_of_fitted_attributes():
    shown = [name.text for name in read("guide/api.html").select("dd strong")]
    docs = "\n".join(path.read_text(encoding="utf-8") for path in Path(taxilib.__file__).parent.rglob("*.py"))
    fitted = set(re.findall(r"^ {8}(\w+_): ", docs, re.MULTILINE))
    assert len(fitted & set(shown)) >= 10
    assert "\\_" not in "".join(shown)


@contextmanager
def jupyterlab(folder):
    """Yield the address and the token of a JupyterLab that knows nothing of this user's settings."""
    home, token = folder / ".jupyter", secrets.token_hex()
    places = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    variables = os.environ | places | {"JUPYTER_TOKEN": token, "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=variables
    ) as server:
        try:
            while not any(home.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.2)
            yield loads(next(home.glob("jpserver-*.json")).read_bytes())["url"], token
        finally:
            server.terminate()


def test_a_real_chapter_runs_in_jupyterlab_as_downloaded(browser, origin, real_data, tmp_path):
    runs = Record.of_the_book().runs
    page = min((page for page in runs if runs[page].tables), key=lambda page: runs[page].about["seconds"])
    cells = (
        "tables => tables.map(table => [...table.querySelectorAll('th, td')].map(cell => cell.textContent))"
    )
    with browser.new_page(viewport=DESK) as tab:
        tab.goto(f"{origin}chapters/{page}.html")
        published = tab.locator("details.result table").evaluate_all(cells)
        with tab.expect_download() as download:
            tab.get_by_role("link", name="Download the notebook").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)

        with jupyterlab(tmp_path) as (address, token):
            tab.goto(f"{address}lab/tree/{page}.ipynb?token={token}")
            panel = "window.jupyterapp?.shell.currentWidget"
            tab.wait_for_function(
                f"{panel}?.sessionContext?.session?.kernel?.status == 'idle'", timeout=120_000
            )
            outputs = f"{panel}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])"
            tab.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
            assert tab.evaluate(outputs) == []
            tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
            made = tab.evaluate(outputs)
        assert not [output["evalue"] for output in made if output["output_type"] == "error"]
        tab.goto("about:blank")
        tab.set_content("".join("".join(output.get("data", {}).get("text/html", "")) for output in made))
        assert published
        assert sorted(tab.locator("details.result table").evaluate_all(cells)) == sorted(published)
