"""Measure, and write the table that the book shows: `python -m benchmarks [AREA ...]`."""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from benchmarks.budgets import measure_budgets
from benchmarks.growth import measure_growth, measure_release
from benchmarks.harness import cases, measure, profile
from taxilib.paths import bundled
from taxilib.study.kernels import ONE_THREAD, environment
from taxilib.study.run import write_json
from taxilib.study.runner import machine

AREAS = ("scenarios", "elimination", "readers", "budgets", "release")
# Whole commands, with no peer. Growth takes longest, so it runs only when named.
COMMANDS = {"budgets": measure_budgets, "release": measure_release, "growth": measure_growth}
TABLE = bundled("book/record/benchmarks.json")


def _alone(function: Callable[..., Any], *args: Any) -> Any:
    # A process of its own, or the peak memory would be that of an earlier case.
    with environment(**ONE_THREAD), ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *args).result()


def _against_peer(area: str, number: int) -> dict[str, Any]:
    case = cases(area)[number]
    ours, peer = (_alone(measure, area, number, side) for side in ("ours", "peer"))
    speed = peer.seconds / ours.seconds
    print(
        f"{case.work}; {case.inputs}: {speed:.3g} times {case.peer_name} (target {case.target})", flush=True
    )
    row = {name: getattr(case, name) for name in ("work", "inputs", "peer_name", "target", "quality")}
    missed = case.target is not None and speed < case.target
    hottest = _alone(profile, area, number) if missed else {}
    return row | {"ours": ours._asdict(), "peer": peer._asdict(), "profile": hottest}


def main(areas: list[str]) -> None:
    """Measure these areas and replace their rows in the table."""
    table = json.loads(TABLE.read_bytes()) | {"machine": machine()}
    for area in areas:
        if area in COMMANDS:
            table[area] = COMMANDS[area]()
            print(*table[area], sep="\n")
        else:
            table["areas"][area] = [_against_peer(area, number) for number in range(len(cases(area)))]
        write_json(TABLE, table)


if __name__ == "__main__":
    main(sys.argv[1:] or list(AREAS))
