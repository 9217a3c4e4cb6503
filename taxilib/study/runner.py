"""Executing chapters through papermill, several at a time."""

import os
import platform
import shutil
import time
from collections.abc import Callable, Iterator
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
from taxilib.study.notebook import code_digest, read_notebook
from taxilib.study.run import Run

Report = Callable[[str], None]
# One thread each: with two chapters at once more threads are slower, and sums could change order.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Settings:
    """How to execute: chapters at a time, a Dask scheduler's address, and where to tell of progress."""

    workers: int = 2
    scheduler: str | None = None
    report: Report = lambda line: None


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables, which the notebooks' kernels inherit, for a while."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def this_python(scratch: Path) -> Iterator[None]:
    """Make Jupyter's `python3` kernel this interpreter for a while, whatever other kernels there are."""
    from ipykernel.kernelspec import write_kernel_spec

    write_kernel_spec(scratch / "kernels/python3")
    with environment(JUPYTER_PATH=str(scratch)):
        yield


def machine() -> dict[str, Any]:
    """Return a description of this computer."""
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": joblib.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "python": platform.python_version(),
    }


def _execute(study: Study, job: Job, key: str, work: Path, variables: dict[str, str]) -> tuple[Job, float]:
    import papermill
    from nbclient.exceptions import DeadKernelError

    about: dict[str, Any] = {"code": code_digest(job.source), "parameters": job.parameters}
    began = time.perf_counter()
    with environment(**variables), TemporaryDirectory(dir=work) as scratch, this_python(Path(scratch)):
        try:
            executed = papermill.execute_notebook(
                read_notebook(job.source),
                None,
                job.parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                cwd=work,
                extra_arguments=["--log-level=CRITICAL", "--HistoryManager.enabled=False"],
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
            "data": StudyData(study).fingerprint(job),
            "versions": versions(),
            "machine": machine(),
            "key": key,
        }
        made = Run.save(Path(scratch) / "run" / job.page, executed, about)
        shutil.rmtree(work / "runs" / job.page, ignore_errors=True)
        made.folder.replace(work / "runs" / job.page)
    return job, about["seconds"]


def _failure(study: Study, job: Job, error: str, cell: str) -> str:
    message = f"Chapter {job.page} failed. {error}\n{indent(cell, '    ')}\nThe last book is as it was."
    if job.source.parent != study.copies.folder:
        return message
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
    with environment(TAXILIB_RESULTS=str(work / "results")):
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
    with results_in(work):
        variables = ONE_THREAD | {
            "TAXILIB_RESULTS": os.environ["TAXILIB_RESULTS"],
            "TAXILIB_SCHEDULER": settings.scheduler or "",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        if folder := os.environ.get("TAXILIB_DATA"):
            variables["TAXILIB_DATA"] = str(Path(folder).resolve())  # kernels start in another folder
        variables["TAXILIB_CACHE"] = str(cache_folder().resolve())
        parallel = joblib.Parallel(settings.workers, return_as="generator_unordered", batch_size=1)
        finished = parallel(joblib.delayed(_execute)(study, j, keys[j.page], work, variables) for j in stale)
        for count, (job, seconds) in enumerate(finished, 1):
            why = Run(work / "runs" / job.page).about.get("unsupported")
            outcome = f"left out. {why}" if why else f"{seconds:.0f} s"
            settings.report(f"[{count}/{len(stale)}] {job.page}: {outcome}")
    return {job.page: Run(work / "runs" / job.page) for job in jobs}
