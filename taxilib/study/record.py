"""The record: the real-data chapters kept executed, re-executing them, and rewriting them."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from taxilib.claims import gather
from taxilib.errors import InputError
from taxilib.paths import bundled
from taxilib.study.compare import compare
from taxilib.study.definition import Job, Study
from taxilib.study.publish import swap
from taxilib.study.run import Run, result_tables, write_json
from taxilib.study.runner import Report, Settings, execute

SHOWN_DIFFERENCES = 5  # for each table


@dataclass(frozen=True)
class Record:
    """A study, and the folder that keeps its executed chapters."""

    study: Study
    folder: Path

    @classmethod
    def of_the_book(cls) -> "Record":
        """Return the record of the `real` study."""
        return cls(Study.load("real"), bundled("book/record"))

    @property
    def runs(self) -> dict[str, Run]:
        """Return each page's recorded run."""
        return {job.page: Run(self.folder / job.page) for job in self.study.jobs}

    @property
    def verdicts_by_seed(self) -> dict[str, dict[str, dict[str, str]]]:
        """Return the verdicts that `try_seeds` found, by seed, claim and airport."""
        path = self.folder / "seeds.json"
        return json.loads(path.read_bytes()) if path.is_file() else {}

    def _jobs(self, pages: Sequence[str]) -> list[Job]:
        if unknown := [page for page in pages if page not in self.runs]:
            raise InputError(
                f"There is no recorded chapter {unknown[0]!r}. Choose from: {', '.join(self.runs)}."
            )
        return [job for job in self.study.jobs if not pages or job.page in pages]

    def _scratch(self, beside: Path | None = None) -> TemporaryDirectory[str]:
        # A new folder, so that no result of an earlier run can stand in for a computation.
        beside = beside or (None if self.study.name else self.study.path.parent)
        return TemporaryDirectory(prefix=".taxilib-", dir=beside)

    def check(self, pages: Sequence[str], settings: Settings) -> bool:
        """Re-execute these pages, or all, report how each compares, and return whether all agree."""
        jobs = self._jobs(pages)
        with self._scratch() as work:
            fresh = execute(self.study, jobs, Path(work), settings)
            differing = [
                j.page for j in jobs if not _agrees(j, self.runs[j.page], fresh[j.page], settings.report)
            ]
        settings.report(
            f"\nDiffers in: {', '.join(differing)}." if differing else "\nAgrees with the record."
        )
        return not differing

    def rewrite(self, pages: Sequence[str], settings: Settings) -> None:
        """Re-execute these pages, or all, and replace them in the record once all have finished."""
        with self._scratch() as work:
            runs = self.runs | execute(self.study, self._jobs(pages), Path(work), settings)
            with self._scratch(self.folder.parent) as staging:
                new = Path(staging) / "record"
                new.mkdir()
                for page, run in runs.items():
                    if run.about:
                        shutil.copytree(run.folder, new / page)
                for path in self.folder.glob("*.json"):
                    shutil.copy(path, new)
                swap(new, self.folder)

    def try_seeds(self, seeds: Sequence[int], settings: Settings) -> None:
        """Record each claim's verdict under other seeds."""
        verdicts, pages = {}, {claim.stated["chapter"] for claim in gather({})}
        for seed in seeds:
            study = Study.of(self.study.path, self.study.content, self.study.name, {"seed": seed})
            with self._scratch() as work:
                jobs = [job for job in study.jobs if job.page in pages]
                claims = gather(result_tables(execute(study, jobs, Path(work), settings)))
            verdicts[str(seed)] = {
                c.label: {code: f.verdict for code, f in c.findings.items()} for c in claims
            }
        write_json(self.folder / "seeds.json", verdicts)


def _agrees(job: Job, recorded: Run, fresh: Run, report: Report) -> bool:
    if not recorded.about:
        report(f"\n{job.page}: DIFFERS; it is not in the record")
        return False
    tables = compare(recorded, fresh)
    differences = {name: [pair for pair in pairs if pair.excess > 1] for name, pairs in tables.items()}
    wrong, values = sum(map(len, differences.values())), sum(map(len, tables.values()))
    same_data = recorded.about["data"] == fresh.about["data"]
    verdict = f"DIFFERS in {wrong:,} of {values:,} values" if wrong else f"agrees in all {values:,} values"
    report(f"\n{job.page}: {verdict}; the data's fingerprint {'matches' if same_data else 'DIFFERS'}")
    if not recorded.matches(job):
        report("  DIFFERS  the chapter's code or parameters are not those recorded")
    for package, version in fresh.about["versions"].items():
        if (then := recorded.about["versions"].get(package)) != version:
            report(f"  note     {package} is {version}; recorded with {then}")
    for name, pairs in tables.items():
        for pair in differences[name][:SHOWN_DIFFERENCES] or pairs[:1]:
            report(f"  {'DIFFERS' if pair.excess > 1 else 'agrees '}  {pair}")
        if (more := len(differences[name]) - SHOWN_DIFFERENCES) > 0:
            report(f"           and {more} more in {name}")
    return not wrong and same_data and recorded.matches(job)
