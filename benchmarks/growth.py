"""How a whole study's time and memory grow, up to a million movements."""

from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.budgets import TAXILIB, timed
from taxilib.simulation import simulate

AIRPORT = "TRIO"
DAYS = (113, 339, 1130)  # about 0.1, 0.3 and 1 million movements


def measure_growth() -> list[dict[str, Any]]:
    """Return the time and memory of `taxilib study`, from files to site, for each length of `DAYS`."""
    rows = []
    for days in DAYS:
        simulation = simulate(AIRPORT, days=days)
        with TemporaryDirectory() as folder:
            log, metars = simulation.write(folder)
            options = ["--airport", AIRPORT, "--weather", str(metars), "--out", f"{folder}/book"]
            seconds, peak_mb = timed([TAXILIB, "study", str(log), *options])
        movements = len(simulation.movements)
        rows.append({"movements": movements, "days": days, "seconds": seconds, "peak_mb": peak_mb})
    return rows
