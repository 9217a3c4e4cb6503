"""A study's executed chapters, and what a written page can quote from them."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup
from nbformat import NotebookNode

from taxilib.claims import Claim, gather
from taxilib.errors import BuildError
from taxilib.paths import bundled
from taxilib.study import outputs, tables
from taxilib.study.definition import Job, Study
from taxilib.study.run import Run, result_tables
from taxilib.words import joined

SUMMARY = "## In short"


def as_text(value: Any) -> str:
    """Return a value as Markdown that shows exactly its text, on one line."""
    if isinstance(value, Markup):
        return value
    line = re.sub(r"\s+", " ", str(value)).replace(" %", "\N{NO-BREAK SPACE}%")
    return re.sub(f"([{re.escape(string.punctuation)}])", r"\\\1", line)


def templates() -> jinja2.Environment:
    """Return the loader of written pages. An inserted value is text, and a missing one is an error."""
    written = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("book")),
        undefined=jinja2.StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    written.policies["json.dumps_kwargs"] = {"ensure_ascii": False}  # YAML cannot read surrogate pairs
    written.filters["html"] = lambda value: Markup.escape(" ".join(str(value).split()))
    return written


def summary_cells(cells: list[NotebookNode]) -> slice:
    """Return where the code cells under a chapter's "In short" are; an empty slice if it has none."""
    for start, cell in enumerate(cells[1:], 2):
        if cell.cell_type == "markdown" and cell.source.rstrip().endswith(SUMMARY):
            prose = (i for i in range(start, len(cells)) if cells[i].cell_type != "code")
            return slice(start, next(prose, len(cells)))
    return slice(0, 0)


@dataclass
class Edition:
    """A study's executed chapters, and the folder of the site that they go in."""

    study: Study
    runs: dict[str, Run]
    folder: str

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """Return the chapters that have a page, in the book's order."""
        return {job.page: job for job in self.study.jobs if job.page in self.runs}

    @cached_property
    def supported(self) -> dict[str, Run]:
        """Return the runs of the chapters that the data could support."""
        return {page: run for page, run in self.runs.items() if not run.about.get("unsupported")}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every result, under `"page/table"`."""
        return result_tables(self.supported)

    @cached_property
    def claims(self) -> list[Claim]:
        """Return the papers' claims with their verdicts on this study."""
        return gather(self.tables)

    def claims_across(self, seeds: dict[str, Any]) -> list[Claim]:
        """Return the claims, allowing for the verdicts that other random seeds gave."""
        return [claim.across(seeds) for claim in self.claims]

    @property
    def airports(self) -> list[str]:
        """Return the code of every airport in the book."""
        return list(dict.fromkeys(code for job in self.jobs.values() for code in job.airports))

    @property
    def judged(self) -> list[str]:
        """Return the airports at which some claim has a verdict."""
        return list(dict.fromkeys(code for claim in self.claims for code in claim.findings))

    @property
    def sources(self) -> list[Path]:
        """Return the chapters' source files."""
        return [job.source for job in self.jobs.values()]

    @property
    def parts(self) -> list[tuple[str, list[Job]]]:
        """Return the pages, grouped under their parts' names."""
        jobs = self.jobs.values()
        return [
            (part, [job for job in jobs if job.part == part]) for part in dict.fromkeys(j.part for j in jobs)
        ]

    def names(self, codes: Iterable[str]) -> str:
        """Return airports as a sentence lists them: "Denver (DEN) and Paris-Orly (ORY)"."""
        return joined(map(self.study.named, codes))

    def title(self, job: Job) -> str:
        """Return a page's name, as plain text."""
        heading = re.search(r"^# # (.+)", job.source.read_text(encoding="utf-8-sig"), re.MULTILINE)
        title = job.title or (heading[1] if heading else job.page)
        repeated = sum(other.notebook == job.notebook for other in self.study.jobs) > 1
        return f"{title}: {', '.join(job.airports)}" if repeated else title

    def notebook(self, job: Job, **parameters: Any) -> NotebookNode:
        """Return a chapter as an executed notebook that Jupyter can run again; `parameters` overrule."""
        notebook = job.cells(**parameters)
        if job.page in self.supported:
            for cell, executed in zip(notebook.cells, self.runs[job.page].notebook(job).cells, strict=True):
                if cell.cell_type == "code":
                    cell.outputs = executed.outputs
        return notebook

    def address(self, table: str) -> Markup:
        """Return the address, from the site's root, of the result under `"page/table"`."""
        if table not in self.tables:
            raise BuildError(f"A written page links to the table {table!r}, which no chapter stores.")
        page, _, name = table.partition("/")
        return Markup("/{}/{}.html#{}").format(self.folder, page, tables.anchor(name))

    def link(self, table: str, text: Any) -> Markup:
        """Return Markdown that links a text, such as a number, to the result under `"page/table"`."""
        return Markup(f"[{as_text(text)}]({self.address(table)})")

    def figure(self, page: str, number: int) -> Markup:
        """Return the HTML that shows a chapter's figure, counted from 1, on a written page."""
        cells = self.notebook(self.jobs[page]).cells
        figures = [
            output for cell in cells for output in cell.get("outputs", []) if outputs.is_figure(output)
        ]
        return Markup(outputs.figure(figures[number - 1], f"/{self.folder}/{page}/figure-{number}", {}))

    def summary(self, page: str) -> Markup:
        """Return the sentences of a chapter's "In short", or why it has none; nothing if it has no page."""
        if page not in self.supported:
            return Markup(as_text(self.runs[page].about["unsupported"]) if page in self.runs else "")
        cells = self.notebook(self.jobs[page]).cells
        shown = [output.get("data", {}) for cell in cells[summary_cells(cells)] for output in cell.outputs]
        said = [data["text/html"] for data in shown if "text/html" in data and tables.MIME not in data]
        return Markup("\n\n".join(" ".join(html.split()) for html in said))
