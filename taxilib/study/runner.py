"""Executing chapters through papermill, several at a time."""

import logging
import os
import platform
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import Any

import joblib
import psutil

from taxilib.errors import BuildError, Unsupported
from taxilib.paths import bundled, cache_folder
from taxilib.study.cache import cluster, content_digest, digest, library_digest, versions
from taxilib.study.data import StudyData
from taxilib.study.definition import Job, Study
from taxilib.study.kernels import apart, environment, kernel_in, processes
from taxilib.study.notebook import code_digest, read_notebook
from taxilib.study.run import Run

Report = Callable[[str], None]


@dataclass(frozen=True)
class Settings:
    """How to execute: chapters at a time, a Dask scheduler's address, and where to tell of progress."""

    workers: int = 2
    scheduler: str | None = None
    report: Report = lambda line: None


def machine() -> dict[str, Any]:
    """Return a description of this computer."""
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": joblib.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "python": platform.python_version(),
    }


def _execute(study: Study, job: Job, key: str, work: Path) -> tuple[Job, float]:
    import papermill
    from nbclient.exceptions import DeadKernelError

    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it would mourn a kernel that we stopped
    about: dict[str, Any] = {"code": code_digest(job.source), "parameters": job.parameters}
    began = time.perf_counter()
    with TemporaryDirectory(dir=work) as scratch:
        try:
            executed = papermill.execute_notebook(
                read_notebook(job.source),
                None,
                job.parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                kernel_manager_class=kernel_in(work),
                shutdown_kernel="immediate",
            )
        except papermill.PapermillExecutionError as error:
            if error.ename != Unsupported.__name__ or study.name:
                raise BuildError(
                    _failure(study, job, f"{error.ename}: {error.evalue}", error.source)
                ) from None
            executed, about["unsupported"] = read_notebook(job.source), error.evalue
        except DeadKernelError:
            raise BuildError(f"Chapter {job.page} failed: Python stopped, perhaps out of memory.") from None
        about |= {
            "seconds": round(time.perf_counter() - began, 1),
            "data": apart(StudyData(study).fingerprint, job),
            "versions": versions(),
            "machine": machine(),
            "key": key,
        }
        made = Run.save(Path(scratch) / "run" / job.page, executed, about)
        shutil.rmtree(work / "runs" / job.page, ignore_errors=True)
        made.folder.replace(work / "runs" / job.page)
    return job, about["seconds"]


def _failure(study: Study, job: Job, error: str, cell: str) -> str:
    message = f"Chapter {job.page} failed. {error}\n{indent(cell, '    ')}\nAny earlier book is as it was."
    if job.source.parent != study.copies.folder:
        return f"{message} To build the rest, take this chapter out of {study.path.name}."
    message += f" So is your file, notebooks/{job.source.name}: mend it."
    if bundled(f"notebooks/{job.source.name}").is_file():
        message += (
            " Or move it out of notebooks/, and the book will use the installed chapter;"
            f" `taxilib edit {job.notebook}` then makes a new copy to carry your changes into."
        )
    return message


@contextmanager
def results_in(work: Path) -> Iterator[None]:
    """Keep cached results under `work`, dropping those that another version of the library made."""
    for folder in (work / "results").glob("*"):
        if folder.name != library_digest():
            shutil.rmtree(folder)
    # Kernels start in another folder, where a relative path would mean another place.
    folders = {"TAXILIB_RESULTS": work / "results", "TAXILIB_CACHE": cache_folder()}
    folders |= {"TAXILIB_DATA": Path(data)} if (data := os.environ.get("TAXILIB_DATA")) else {}
    with environment(**{name: str(folder.resolve()) for name, folder in folders.items()}), processes():
        yield


def execute(study: Study, jobs: list[Job], work: Path, settings: Settings) -> dict[str, Run]:
    """Return each job's run, by page, executing those whose code, parameters, data or library changed.

    `work` is a folder beside the study file, or any folder for a built-in study.
    """
    work = work.resolve()
    (work / "runs").mkdir(parents=True, exist_ok=True)
    data = StudyData(study)
    # Chapters may import modules that the user keeps beside them.
    modules = {*study.path.parent.glob("*.py"), *study.copies.folder.glob("*.py")}
    modules -= {study.copies.folder / job.source.name for job in study.jobs}
    code = [library_digest(), content_digest(sorted(modules))]
    keys = {j.page: digest([code_digest(j.source), j.parameters, data.digest(j), code]) for j in jobs}
    stale = [job for job in jobs if Run(work / "runs" / job.page).about.get("key") != keys[job.page]]
    # Those with most airports take longest, and would otherwise finish alone on one core.
    stale.sort(key=lambda job: -len(job.airports))
    if stale and settings.scheduler:
        with cluster(settings.scheduler):
            pass  # a wrong address is told now, and not from inside a chapter
    settings.report(f"{len(stale)} of {len(jobs)} chapters to execute, {settings.workers} at a time")
    with (
        ThreadPoolExecutor(settings.workers) as pool,
        results_in(work),
        environment(TAXILIB_SCHEDULER=settings.scheduler or ""),
    ):
        # A chapter starts only when another has ended well, so that a failure stops the build at once.
        waiting, running, count = list(stale), set[Future[tuple[Job, float]]](), 0
        while waiting or running:
            while waiting and len(running) < settings.workers:
                job = waiting.pop(0)
                running.add(pool.submit(_execute, study, job, keys[job.page], work))
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for job, seconds in (future.result() for future in finished):
                why, count = Run(work / "runs" / job.page).about.get("unsupported"), count + 1
                outcome = f"left out. {why}" if why else f"{seconds:.0f} s"
                settings.report(f"[{count}/{len(stale)}] {job.page}: {outcome}")
    return {job.page: Run(work / "runs" / job.page) for job in jobs}
