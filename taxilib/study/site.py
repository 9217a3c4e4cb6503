"""Executing a study and compiling its pages into a site with Jupyter Book."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from taxilib.claims import PAPERS, paper
from taxilib.errors import BuildError
from taxilib.paths import bundled
from taxilib.study import reference
from taxilib.study.cache import content_digest, digest, library_digest
from taxilib.study.chapter_page import chapter_page, repository, source_link
from taxilib.study.definition import Study
from taxilib.study.outputs import Files
from taxilib.study.pages import Edition, templates
from taxilib.study.publish import WORK, publish
from taxilib.study.record import Record
from taxilib.study.runner import Report, Settings, execute

_STAMP = ".pages-digest"
_EVIDENCE = re.compile(r"(?<!\\)\[((?:\\.|[^\]\\])*)\]\((/[^)\n]+\.html#[\w-]+)\)")
# Sphinx makes millions of small objects and keeps them, so looking for garbage among them is wasted.
_BUILD = "import gc; gc.set_threshold(500_000); from jupyter_book.cli.main import main; main()"
_MATHJAX = ("tex-chtml.js", "input/tex/extensions/*.js", "output/chtml/fonts/woff-v2/*")


def build_book(out: Path, settings: Settings, overrides: dict[str, Any]) -> Path:
    """Execute the simulated study, compile it with the record, and return the site's first page.

    `overrides` are parameters of the simulated study.
    """
    from taxilib.simulation import NO_EFFECT, TRUE_CAUSES

    record = Record.of_the_book()
    real = Edition(record.study, record.runs, "chapters")
    for job in record.study.jobs:
        if not real.runs[job.page].matches(job):
            real.notebook(job)  # a stale record fails now, not after minutes of work
    simulated = _executed(Study.load("simulated", overrides), out, "simulated", settings)
    context = {
        "seeds": record.verdicts_by_seed,
        "benchmarks": json.loads(bundled("book/record/benchmarks.json").read_bytes()),
        "downloads": yaml.safe_load(bundled("data/downloads.yml").read_bytes()),
        "true_causes": TRUE_CAUSES,
        "no_effect": NO_EFFECT,
    }
    return compile_site(real, simulated, context, out, settings.report)


def build_study(study: Study, settings: Settings) -> Path:
    """Execute a user's study, compile it beside its definition, and return the site's first page."""
    out = study.path.parent
    return compile_site(_executed(study, out, "chapters", settings), None, {}, out, settings.report)


def _executed(study: Study, out: Path, folder: str, settings: Settings) -> Edition:
    edition = Edition(study, execute(study, study.jobs, out / WORK, settings), folder)
    with TemporaryDirectory(dir=out / WORK) as scratch:
        new = Path(scratch) / "executed"
        new.mkdir()
        for page, job in edition.jobs.items():
            (new / f"{page}.ipynb").write_text(json.dumps(edition.notebook(job), indent=1), encoding="utf-8")
        publish(new, out / "executed")
    return edition


def _listed(entry: Any) -> list[str]:
    """Return the files that a table of contents names."""
    if isinstance(entry, dict):
        return [entry[key] for key in ("root", "file") if key in entry] + _listed(list(entry.values()))
    return [name for item in entry for name in _listed(item)] if isinstance(entry, list) else []


def _write(folder: Path, files: Files) -> None:
    for address, content in files.items():
        (path := folder / address.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _installed(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _stage(folder: Path, edition: Edition, simulated: Edition | None, context: dict[str, Any]) -> Files:
    """Write everything Jupyter Book needs, and return the files that go into the site as they are.

    With no simulated edition beside it, the book is a user's own.
    """
    for name in ("_static", "_ext"):
        shutil.copytree(bundled(f"book/{name}"), folder / name)
    shutil.copy(bundled("book/references.bib"), folder)
    config = yaml.safe_load(bundled("_config.yml").read_bytes())
    config["sphinx"]["config"]["all_simulated"] = edition.study.simulated
    pages = {"_config.yml": yaml.safe_dump(config)}
    written = templates()
    written.globals |= context | {
        "book": edition,
        "simulated": simulated,
        "papers": list(map(paper, PAPERS)),
        "reference": reference.sections,
        "repository": repository(),
        "version": version("taxilib"),
    }
    pages["_toc.yml"] = written.get_template("_toc.yml").render()
    names = [name for name in _listed(yaml.safe_load(pages["_toc.yml"])) if name.endswith(".md")]
    for name in names:
        text = written.get_template("own.md" if name == "index.md" and not simulated else name).render()
        pages[name] = _EVIDENCE.sub(r'<a class="evidence" href="\2">\1</a>', text)
        if simulated and (link := source_link(f"book/{name}")):
            pages[name] += f'\n\n<p class="offers">{link}</p>\n'
    files: Files = {}
    for one in filter(None, (edition, simulated)):
        for page, job in one.jobs.items():
            pages[f"{one.folder}/{page}.ipynb"] = json.dumps(chapter_page(one, job, names, files))
    _write(folder, {name: text.encode() for name, text in pages.items()})
    if any(address.endswith(".js") for address in files):
        files["plotly.min.js"] = (_installed("plotly") / "package_data/plotly.min.js").read_bytes()
    static = _installed("sphinx-mathjax-offline") / "static"
    for path in (path for pattern in _MATHJAX for path in static.glob(f"mathjax/{pattern}")):
        files[f"_static/{path.relative_to(static).as_posix()}"] = path.read_bytes()
    return files


def _inputs_digest(editions: list[Edition], context: dict[str, Any]) -> str:
    """Return a digest of all that a site is made from."""
    folders = [bundled("book"), bundled("data"), *(r.folder for e in editions for r in e.runs.values())]
    paths = [bundled("_config.yml"), *(job.source for e in editions for job in e.jobs.values())]
    paths += sorted(
        {p for folder in folders for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"}
    )
    studies = [[str(e.study.path), e.study.content, list(e.runs)] for e in editions]
    return digest([content_digest(paths), library_digest(), repr([studies, context, repository()])])


def compile_site(
    edition: Edition, simulated: Edition | None, context: dict[str, Any], out: Path, report: Report
) -> Path:
    """Compile executed chapters and the written pages into `out/html`, and return its first page."""
    site = out / "html"
    stamp = _inputs_digest([one for one in (edition, simulated) if one], context)
    if (site / "index.html").is_file() and (site / _STAMP).is_file() and (site / _STAMP).read_text() == stamp:
        return site / "index.html"
    report("Compiling the site")
    with TemporaryDirectory(dir=out / WORK) as scratch:
        pages = Path(scratch) / "pages"
        files = _stage(pages, edition, simulated, context)
        done = subprocess.run(
            [sys.executable, "-c", _BUILD, "build", ".", "-W", "-n", "--keep-going", "-q"],
            cwd=pages,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"NO_COLOR": "1", "PYTHON_COLORS": "0", "FORCE_COLOR": "", "PYTHONUTF8": "1"},
        )
        if done.returncode:
            warnings = re.sub(r"\x1b\[[\d;]*m", "", done.stderr.partition("Traceback")[0] or done.stderr)
            raise BuildError(f"The site did not compile:\n{warnings.replace(str(pages.resolve()), '.')}")
        _write(pages / "_build/html", files | {_STAMP: stamp.encode()})
        publish(pages / "_build/html", site)
    return site / "index.html"
