"""A study: its data, its parameters, and the pages that its chapters make."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from nbformat import NotebookNode

from taxilib.errors import InputError
from taxilib.paths import bundled
from taxilib.sources import airports as places
from taxilib.study.copies import Copies
from taxilib.study.notebook import KERNEL, declared_parameters, read_notebook
from taxilib.study.schema import as_list, check

BUILT_IN = ("real", "simulated")
_PLACE = ("study", "airport", "others", "airports")  # parameters that the study sets itself


@dataclass(frozen=True)
class Job:
    """One notebook with one set of parameters: one page of the book."""

    page: str
    source: Path
    parameters: dict[str, Any]
    airports: list[str]
    part: str = "Chapters"
    title: str | None = None  # in the table of contents, if not the notebook's own

    @property
    def notebook(self) -> str:
        """Return the notebook's name."""
        return self.source.stem

    def cells(self, **other: Any) -> NotebookNode:
        """Return the unexecuted chapter with this page's values, or `other`, in its `parameters` cell."""
        notebook = read_notebook(self.source, self.parameters | other)
        notebook.metadata.clear()
        notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"
        return notebook


def for_airport(values: dict[str, Any], airport: str, default: Any = None) -> Any:
    """Return the value under an airport's code, in whatever letter case it was typed."""
    return {code.upper(): value for code, value in values.items()}.get(airport.upper(), default)


def _refuse_unknown(given: Collection[str], known: Collection[str], where: str) -> None:
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"{where}: unknown name {unknown[0]!r}. Choose from: {', '.join(known)}.")


@dataclass(frozen=True)
class Study:
    """A study's definition. `name` is set for the built-in ones; `overrides` beat every parameter."""

    path: Path
    content: dict[str, Any]
    name: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, study: str | Path, overrides: dict[str, Any] | None = None) -> "Study":
        """Read a built-in study by name, or a study file."""
        name = study if isinstance(study, str) and study in BUILT_IN else None
        path = bundled(f"data/studies/{name}.yml") if name else Path(study).resolve()
        try:
            content = yaml.safe_load(path.read_bytes())
        except (OSError, yaml.YAMLError) as error:
            raise InputError(f"Cannot read the study {study}: {error}") from error
        return cls.of(path, content, name, overrides)

    @classmethod
    def of(
        cls, path: Path, content: Any, name: str | None = None, overrides: dict[str, Any] | None = None
    ) -> "Study":
        """Check a definition that is, or will be, stored at `path`."""
        # Through JSON, so that YAML's dates become the text that notebooks take and records keep.
        content, overrides = json.loads(json.dumps([content, overrides or {}], default=str))
        check(content, path.name)
        return cls(path, content, name, overrides)

    @property
    def data(self) -> dict[str, Any]:
        """Return the `data` section."""
        return self.content["data"]

    def source(self, airport: str) -> dict[str, Any]:
        """Return an airport's files and reading options: its own entry, or else those that all share."""
        source = dict(for_airport(self.data.get("airports") or {}, airport) or self.data)
        if isinstance(weather := source.get("weather"), dict):
            source["weather"] = for_airport(weather, airport)
        return source

    def named(self, airport: str) -> str:
        """Return an airport as prose names it, such as "Denver (DEN)"; the code alone if it is unknown."""
        known = None if self.simulated else places.name(airport)
        return f"{known} ({airport})" if known else airport

    @property
    def simulated(self) -> bool:
        """Return whether the flights are invented."""
        return "simulate" in self.data

    @property
    def copies(self) -> Copies:
        """Return the chapters in the study's own `notebooks/` folder."""
        return Copies(self.path.parent / "notebooks")

    def _source(self, notebook: str) -> Path:
        own, installed = self.copies.folder / f"{notebook}.py", bundled(f"notebooks/{notebook}.py")
        if own.is_file() and not (installed.is_file() and self.copies.untouched(own)):
            return own
        if not installed.is_file():
            known = sorted({path.stem for one in (own, installed) for path in one.parent.glob("*.py")})
            raise InputError(f"There is no chapter {notebook!r}. The chapters are: {', '.join(known)}.")
        return installed

    @cached_property
    def jobs(self) -> list[Job]:
        """Return the pages to execute. A notebook that takes only one airport gets a page for each.

        A parameter's value is the first of: an override, one changed in the user's copy of the chapter,
        the chapter's entry, and the study's `parameters`.
        """
        shared, jobs, pages = self.content.get("parameters") or {}, [], Counter[str]()
        takes = {"seed": None}
        for entry in as_list(self.content["chapters"]):
            own = {k: v for k, v in entry.items() if k not in ("notebook", "airports", "part", "title")}
            source = self._source(str(entry["notebook"]))
            declared = declared_parameters(source)
            settable = dict.fromkeys(name for name in declared if name not in _PLACE)
            _refuse_unknown(own, settable, f"Chapter {source.stem}, parameters")
            takes.update(settable)
            codes = [places.checked_code(str(code)) for code in as_list(entry["airports"])]
            one_each = "airport" in declared and "others" not in declared
            for group in [[code] for code in codes] if one_each else [codes]:
                pages[source.stem] += 1
                page = source.stem + (f"-{pages[source.stem]}" if pages[source.stem] > 1 else "")
                values = dict(
                    zip(_PLACE, (self.name or self.path.name, group[0], group[1:], group), strict=True)
                )
                values |= shared | own | self.copies.changed(source) | self.overrides
                values = {k: v for k, v in values.items() if k in declared and v is not ...}
                read = [code for name in _PLACE[1:] for code in as_list(values.get(name))]
                airports = list(dict.fromkeys(read)) or group
                jobs.append(
                    Job(page, source, values, airports, entry.get("part") or Job.part, entry.get("title"))
                )
        _refuse_unknown(shared | self.overrides, takes, f"{self.path.name}, parameters")
        return jobs
