"""A whole study, from files to site: beside the released commit, and up to a million movements."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.budgets import TAXILIB, hub_log, timed
from taxilib.paths import bundled
from taxilib.simulation import simulate

RELEASED = "c98ef4e"
AIRPORT = "TRIO"
DAYS = (113, 1130)  # about 100,000 movements, and a million


def measure_release() -> list[dict[str, Any]]:
    """Return the time and memory that two months of a hub take, with the released code and with today's."""
    rows = []
    with TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "-C", bundled(""), "archive", RELEASED], check=True, capture_output=True
        )
        Path(folder, "released").mkdir()
        subprocess.run(["tar", "-x", "-C", f"{folder}/released"], input=archive.stdout, check=True)
        arguments, movements = hub_log(Path(folder))
        for number, (code, path) in enumerate(
            {RELEASED: f"{folder}/released", "today's": bundled("")}.items()
        ):
            command = [sys.executable, "-c", "from taxilib.cli import main; main()", "study", *arguments]
            variables = os.environ | {"PYTHONPATH": str(path), "TAXILIB_CACHE": f"{folder}/cache-{number}"}
            seconds, peak_mb = timed([*command, "--out", f"book-{number}"], cwd=folder, env=variables)
            chapters = len(list(Path(folder, f"book-{number}/executed").glob("*.ipynb")))
            rows.append(
                {
                    "code": code,
                    "movements": movements,
                    "chapters": chapters,
                    "seconds": seconds,
                    "peak_mb": peak_mb,
                }
            )
    return rows


def measure_growth() -> list[dict[str, Any]]:
    """Return the time and memory of `taxilib study` for each length of `DAYS`."""
    rows = []
    for days in DAYS:
        with TemporaryDirectory() as folder:
            simulation = simulate(AIRPORT, days=days)
            movements, (log, metars) = len(simulation.movements), simulation.write(folder)
            options = ["--airport", AIRPORT, "--weather", str(metars), "--out", f"{folder}/book"]
            seconds, peak_mb = timed([TAXILIB, "study", str(log), *options])
        rows.append({"movements": movements, "days": days, "seconds": seconds, "peak_mb": peak_mb})
    return rows
