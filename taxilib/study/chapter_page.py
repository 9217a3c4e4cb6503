"""A chapter as the site shows it: its data and its answer at the top, and its notebook on offer."""

import os
import re
from datetime import date
from html import escape
from itertools import count
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from taxilib.study import outputs, tables
from taxilib.study.definition import Job
from taxilib.study.notebook import code_cells
from taxilib.study.pages import SUMMARY, Edition, as_text, summary_cells

_CHAPTER_LINK = re.compile(r"\[([^\]]+)\]\((\w+)\.ipynb(#[\w-]+)?\)")
_WRITTEN_LINK = re.compile(r"\[([^\]]+)\]\(/([\w/-]+\.md)[^)]*\)")
_FOLDED = {"parameters": "the parameters", "solution": "a solution", "hide-input": "the code"}


def repository() -> dict[str, str]:
    """Return the `server`, `name` and `commit` of the book's repository, as GitHub Actions gives them."""
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    commit = os.environ.get("GITHUB_SHA", "HEAD")
    return {"server": server, "name": name, "commit": commit} if server and name else {}


def source_link(path: str) -> str:
    """Return a link to a file in the repository, or nothing if its address is unknown."""
    if not (place := repository()):
        return ""
    return f'<a href="{escape("{server}/{name}/blob/{commit}/".format(**place))}{quote(path)}">Source</a>'


def _binder_link(notebook: str) -> str:
    place = repository()
    if place.get("server") != "https://github.com":  # Binder can reach no company's own server
        return ""
    address = "https://mybinder.org/v2/gh/{name}/{commit}?urlpath=".format(**place)
    return f'<a href="{escape(address)}{quote(f"lab/tree/lab/{notebook}", safe="")}">Run on Binder</a>'


def period(first: str, last: str) -> str:
    """Return two ISO days as a span that repeats nothing, such as "1 March to 30 April 2008"."""
    start, end = (
        [str(day.day), f"{day:%B}", str(day.year)] for day in map(date.fromisoformat, (first, last))
    )
    while start and start[-1] == end[len(start) - 1]:
        start.pop()
    return " to ".join(" ".join(day) for day in (start, end) if day)


def _byline(edition: Edition, job: Job) -> str:
    """Return the chapter's airports by name, each with its days."""
    periods, groups = edition.runs[job.page].about.get("periods", {}), dict[str, list[str]]()
    for code in dict.fromkeys([*job.airports, *periods]):
        groups.setdefault(f", {period(*periods[code])}" if code in periods else "", []).append(code)
    return " ".join(f"{edition.names(codes)}{days}." for days, codes in groups.items())


def _offers(edition: Edition, job: Job, files: outputs.Files) -> str:
    study, address = edition.study, f"/{edition.folder}/{job.page}.ipynb"
    # A download lands in any folder, so it names its study in full, though not the user's home.
    at_home = study.path.is_relative_to(Path.home())
    path = Path("~", study.path.relative_to(Path.home())) if at_home else study.path
    files[address] = nbformat.writes(edition.notebook(job, study=study.name or path.as_posix())).encode()
    links = [outputs.offer(address, "Download the notebook")]
    if study.name:
        links += [
            source_link(f"notebooks/{job.source.name}"),
            _binder_link(address[1:].removeprefix("chapters/")),
        ]
    return f'<p class="offers">{" · ".join(filter(None, links))}</p>'


def _linked(prose: str, edition: Edition, origin: Job, written: list[str]) -> str:
    """Return prose whose links go to this book's pages; a link to a page that it lacks keeps its words."""

    def chapter(link: re.Match[str]) -> str:
        found = [job for job in edition.jobs.values() if job.notebook == link[2]]
        found.sort(key=lambda job: job.airports != origin.airports)
        if not found:
            return link[1]
        heading = (link[3] or "") if found[0].page in edition.supported else ""
        return f"[{link[1]}]({found[0].page}.ipynb{heading})"

    return _WRITTEN_LINK.sub(lambda link: link[link[2] not in written], _CHAPTER_LINK.sub(chapter, prose))


def _answer_first(cells: list[NotebookNode]) -> None:
    """Move a chapter's summary, which can only be computed last, to just under its introduction."""
    place = summary_cells(cells)
    if summary := cells[place]:
        cells[place.start - 1].source = cells[place.start - 1].source.rstrip().removesuffix(SUMMARY)
        del cells[place]
        cells[1:1] = [new_markdown_cell(SUMMARY), *summary]


def _show_outputs(notebook: NotebookNode, folder: str, files: outputs.Files) -> None:
    """Fold the code that a reader can skip, and give each figure and table its files."""
    figures = count(1)
    for cell in code_cells(notebook):
        tags = cell.metadata.setdefault("tags", [])
        if folded := next((tag for tag in _FOLDED if tag in tags), None):
            tags[:] = [tag for tag in tags if tag != "hide-input"]
            tags.append(folded if folded == "hide-input" else "hide-cell")
            what = _FOLDED[folded]
            cell.metadata["mystnb"] = {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"}
        for output in cell.outputs:
            if outputs.is_figure(output):
                html = outputs.figure(output, f"{folder}/figure-{next(figures)}", files)
            elif tables.MIME in output.get("data", {}):
                html = outputs.table(output.data[tables.MIME], folder, files)
            else:
                continue
            output.update(data={"text/html": html}, metadata={})


def chapter_page(edition: Edition, job: Job, written: list[str], files: outputs.Files) -> NotebookNode:
    """Return a chapter's page, and add what it offers to `files`. `written` are the book's other pages."""
    notebook = edition.notebook(job)
    cells = notebook.cells
    if not cells or cells[0].cell_type != "markdown":
        cells.insert(0, new_markdown_cell())
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = _linked(cell.source, edition, job, written)
    _show_outputs(notebook, f"/{edition.folder}/{job.page}", files)
    _answer_first(cells)
    top = [f"# {as_text(edition.title(job))}", f"{{.edition}}\n{as_text(_byline(edition, job))}"]
    if reason := edition.runs[job.page].about.get("unsupported"):
        top.append(f"{{.unsupported}}\n**This data cannot support this chapter.** {as_text(reason)}")
        del cells[1:]
    else:
        top.append(_offers(edition, job, files))
    cells[0].source = "\n\n".join([*top, re.sub(r"\A\s*# .*", "", cells[0].source)])
    return notebook
