"""A user's study folder: making it, and putting chapters in it to edit."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from taxilib.errors import InputError
from taxilib.study.copies import Copies
from taxilib.study.definition import BUILT_IN, Study
from taxilib.study.publish import WORK
from taxilib.study.schema import FORMAT, as_list

WITHOUT_CLOCK = ("data_report", "five_models", "nsga_rf", "rfe_curves", "rfe_checks")
_HEADER = """\
# Edit this file, or a chapter (taxilib edit NAME), then run: taxilib build study.yml
# `parameters` reach every chapter that has them; a name beside `notebook` reaches that chapter alone.
"""


def define(
    out: Path, data: dict[str, Any], airports: list[str], parameters: dict[str, Any], only: Sequence[str] = ()
) -> Study:
    """Return the study of these files, to live in `out`: every chapter that suits them, or `only` those.

    If `out` holds a study of the same files, it is that one plus the chapters it lacks. Nothing is written.
    """
    parts = {entry["notebook"]: entry["part"] for entry in Study.load("simulated").content["chapters"]}
    names = [name for name in parts if "table" not in data or name in WITHOUT_CLOCK]
    if unknown := [name for name in only if name not in names]:
        raise InputError(
            f"There is no chapter {unknown[0]!r} for these files. Choose from: {', '.join(names)}."
        )
    # With one airport, the chapter that compares airports would only repeat those before it.
    wanted = only or [name for name in names if len(airports) > 1 or name != "many_airports"]
    chapters = [{"notebook": n, "airports": airports, "part": parts[n]} for n in names if n in wanted]
    content = {"format": FORMAT, "data": data, "parameters": {"seed": 0} | parameters, "chapters": chapters}
    study = Study.of(out.resolve() / "study.yml", content)
    if study.path.is_file():
        study = _extended(Study.load(study.path), study)
    elif out.exists() and (not out.is_dir() or any(path.name != WORK for path in out.iterdir())):
        raise InputError(f"{out} exists and is not a taxilib study. Choose a new or empty folder for `out`.")
    study.jobs  # noqa: B018 - an unknown parameter is refused before any file is read
    return study


def _extended(stored: Study, asked: Study) -> Study:
    had, wanted = as_list(stored.content["chapters"]), asked.content["chapters"]
    same = all(stored.content.get(key) == asked.content[key] for key in ("data", "parameters"))
    if not same or all(entry["airports"] != wanted[0]["airports"] for entry in had):
        raise InputError(
            f"{stored.path.parent} already holds a different study. "
            f"Build that one with `taxilib build {stored.path}`, or choose another `out`."
        )
    new = [entry for entry in wanted if all(entry["notebook"] != old["notebook"] for old in had)]
    return Study.of(stored.path, stored.content | {"chapters": had + new})


@contextmanager
def undone_on_error(out: Path) -> Iterator[None]:
    """Leave no new folder behind if the files turn out to be unusable."""
    existed = out.exists()
    try:
        yield
    except InputError:
        if not existed:
            shutil.rmtree(out, ignore_errors=True)
        raise


def _as_yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def store(study: Study) -> Study:
    """Write a definition, or add its new chapters to the end of the user's file; return it as stored."""
    if not study.path.exists():
        study.path.parent.mkdir(parents=True, exist_ok=True)
        study.path.write_text(_HEADER + _as_yaml(study.content), encoding="utf-8")
    elif new := study.content["chapters"][len(as_list(Study.load(study.path).content["chapters"])) :]:
        text = f"{study.path.read_text(encoding='utf-8').rstrip()}\n{_as_yaml(new)}"
        try:
            fits = Study.of(study.path, yaml.safe_load(text)).content == study.content
        except (yaml.YAMLError, InputError):
            fits = False
        if not fits:
            raise InputError(f"Add these under `chapters` in {study.path}, and build it:\n{_as_yaml(new)}")
        study.path.write_text(text, encoding="utf-8")
    return Study.load(study.path)


def of_the_book(chapter: str, out: Path) -> Study:
    """Return a stored study of one of the book's chapters, on the data that its page shows."""
    books = [Study.load(name).content for name in BUILT_IN]
    for book in books:
        if entries := [entry for entry in book["chapters"] if entry["notebook"] == chapter]:
            path = out.resolve() / "study.yml"
            if not path.is_file() and out.exists():
                raise InputError(f"{out} exists and is not a taxilib study. Rename it, or name a `study`.")
            return Study.load(path) if path.is_file() else store(Study.of(path, book | {"chapters": entries}))
    known = dict.fromkeys(entry["notebook"] for book in books for entry in book["chapters"])
    raise InputError(f"There is no chapter {chapter!r}. The chapters are: {', '.join(known)}.")


def copy_chapter(study: Study, chapter: str) -> Path:
    """Return the study's own copy of a chapter, set to its data. An edited one stays as it is."""
    for job in study.jobs:
        if job.notebook == chapter:
            return study.copies.write(job.source.name, job.cells())
    known = dict.fromkeys(job.notebook for job in study.jobs)
    raise InputError(f"{study.path.name} lists no chapter {chapter!r}. It has: {', '.join(known)}.")


def refresh_copies(study: Study) -> None:
    """Bring each untouched copy up to the installed chapter and the study's parameters."""
    study = Study.load(study.path)  # without the parameters of one build
    for name in dict.fromkeys(job.notebook for job in study.jobs):
        if (study.copies.folder / f"{name}.py").exists():
            copy_chapter(study, name)


def write_notebooks(study: Study, folder: Path) -> None:
    """Write each of a study's pages as a notebook set to its data, keeping any that the user has changed."""
    for job in study.jobs:
        Copies(folder).write(f"{job.page}.ipynb", job.cells())
