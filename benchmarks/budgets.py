"""The project's own commands and calls against their budgets on two cores."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit
from typing import Any

import psutil

from taxilib import TaxiForecaster, evaluate, read_movements
from taxilib.movements import between
from taxilib.paths import bundled
from taxilib.sources.download import locate

TAXILIB = str(Path(sys.executable).with_name("taxilib"))
HUB, HUB_DAYS = "PHX", ("2008-02-01", "2008-03-31")
MOMENT = "2008-03-31T17:30"


def hub_log(folder: Path) -> tuple[list[str], int]:
    """Write two months of a hub's real flights; return the arguments that read them, and their count."""
    movements = between(
        read_movements(locate("2008.csv.bz2"), HUB, aircraft=locate("plane-data.csv")), *HUB_DAYS
    )
    movements.to_parquet(folder / "hub.parquet")
    return [str(folder / "hub.parquet"), "--airport", HUB], len(movements)


def _commands(folder: Path) -> list[tuple[str, list[str], float | None]]:
    """Return what is measured, its command, and its budget in seconds."""
    hub, _ = hub_log(folder)
    cost = [TAXILIB, "study", *hub, "--chapter", "additional_time", "--out", "cost"]
    train = [TAXILIB, "train", *hub, "--until", HUB_DAYS[1], "--out", "hub.taxi"]
    ask = [TAXILIB, "forecast", *hub, "--model", "hub.taxi", "--at", MOMENT, "--out", "now.csv"]
    return [
        ("make book, after install", [TAXILIB, "build"], 120),
        ("make book, with nothing changed", [TAXILIB, "build"], 10),
        ("make reproduce", [TAXILIB, "reproduce"], 900),
        ("make test", ["make", "-C", str(bundled("")), "test"], 120),
        ("taxilib study, what taxiing costs alone", cost, 30),
        ("taxilib train", train, None),
        ("taxilib forecast, one moment", ask, 3),
        ("taxilib --help", [TAXILIB, "--help"], 0.5),
    ]


def _calls(folder: Path) -> list[tuple[str, Callable[[], Any], float | None]]:
    """Return the library's calls on the files that the commands left, likewise."""
    read = partial(read_movements, folder / "hub.parquet", HUB)
    flights, saved = read(), partial(TaxiForecaster.load, folder / "hub.taxi")
    return [
        ("read_movements", read, None),
        ("TaxiForecaster.fit", lambda: TaxiForecaster().fit(flights, until=HUB_DAYS[1]), None),
        ("load and predict_at, one moment", lambda: saved().predict_at(flights, at=MOMENT), 0.3),
        ("evaluate, every method at pushback", lambda: evaluate({}, flights), None),
    ]


def timed(command: list[str], **options: Any) -> tuple[float, float]:
    """Run a command, and return its seconds and the most MB that it and its children held together."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, **options)
    while True:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.2):
                raise RuntimeError(f"{' '.join(command)} failed.")
            return time.perf_counter() - began, peak / 2**20


def measure_budgets() -> list[dict[str, Any]]:
    """Return each command's time and memory, starting from an empty folder and an empty cache."""
    rows = []
    with TemporaryDirectory() as folder:
        for what, command, budget in _commands(Path(folder)):
            seconds, peak_mb = timed(
                command, cwd=folder, env=os.environ | {"TAXILIB_CACHE": f"{folder}/cache"}
            )
            rows.append({"what": what, "seconds": seconds, "peak_mb": peak_mb, "budget": budget})
        for what, call, budget in _calls(Path(folder)):
            rows.append({"what": what, "seconds": timeit(call, number=1), "peak_mb": None, "budget": budget})
    return rows
