"""A study's files, read once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from taxilib import sources
from taxilib.errors import InputError, Unsupported
from taxilib.movements import fingerprint
from taxilib.sources import Reading, read_flights, read_weather
from taxilib.sources.download import locate
from taxilib.study.cache import Call, content_digest, digest, results
from taxilib.study.definition import Job, Study
from taxilib.study.schema import Files, FlightOptions, as_list

_TRACKS = [key for key in Files.model_fields if "track" in key or "awkward" in key]
_FLIGHTS = [key for key in Files.model_fields if key not in _TRACKS]


def _simulated(airport: str, **settings: Any) -> tuple[Reading, pd.DataFrame]:
    """Return an invented airport's flights and weather, read from files as a user's would be."""
    from taxilib.simulation import simulate

    with TemporaryDirectory() as folder:
        log, metars = simulate(airport, **settings).write(Path(folder))
        return read_flights(log, airport), read_weather(metars)


@lru_cache
def _file_digest(path: Path, *stamp: int) -> str:
    return content_digest([path])


@dataclass
class StudyData:
    """The flights, weather and other files that a study names."""

    study: Study

    def _path(self, name: str) -> Path:
        if self.study.data.get("public"):
            return locate(name)
        path = self.study.path.parent / Path(str(name)).expanduser()
        if not path.is_file():
            raise InputError(f"{self.study.path.name} names {name}, which is not there. Correct the path.")
        return path

    def _files(self, key: str, airport: str = "") -> list[Path]:
        return [self._path(name) for name in as_list(self.study.source(airport).get(key))]

    def file(self, key: str, airport: str = "") -> Path | None:
        """Return the file named under `key` in the study's data, or in that of one airport; or None."""
        return next(iter(self._files(key, airport)), None)

    def _digest(self, keys: list[str], airport: str = "") -> str:
        files = [(path, path.stat()) for key in keys for path in self._files(key, airport)]
        return digest([_file_digest(path, stat.st_size, stat.st_ctime_ns) for path, stat in files])

    def _options(self, airport: str, *keys: str) -> dict[str, Any]:
        source = self.study.source(airport)
        return {key: source[key] for key in keys if source.get(key) is not None}

    def _once(self, airport: str, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        return results([Call(function, args, options, self._digest(_FLIGHTS, airport))])[0]

    def _simulation(self, airport: str) -> tuple[Reading, pd.DataFrame]:
        return self._once(airport, _simulated, airport, **self.study.data["simulate"] or {})

    def reading(self, airport: str) -> Reading:
        """Return the airport's movement table, with the count of rows left out."""
        if self.study.simulated:
            return self._simulation(airport)[0]
        if "table" in self.study.source(airport):
            raise Unsupported(f"{airport} is a ready table of factors, and this needs each flight's times.")
        options = self._options(airport, *FlightOptions.model_fields)
        options |= {key: self.file(key, airport) for key in ("aircraft", "layout")}
        return self._once(airport, read_flights, self._files("flights", airport), airport, **options)

    def ready(self, airport: str) -> Reading | None:
        """Return the airport's ready table of factors as it was read, or None."""
        files, options = (
            self._files("table", airport),
            self._options(airport, "unit", "leave_out", "encoding"),
        )
        target = self.study.source(airport).get("target", "")
        return self._once(airport, sources.read_factors, files, target, **options) if files else None

    def weather(self, airport: str) -> pd.DataFrame | None:
        """Return the airport's weather reports, or None."""
        if self.study.simulated:
            return self._simulation(airport)[1]
        files, options = self._files("weather", airport), self._options(airport, "dates", "encoding")
        options |= self.study.source(airport).get("weather_options") or {}
        return self._once(airport, read_weather, files, **options) if files else None

    def digest(self, job: Job) -> str:
        """Return a digest of the definition and the bytes of every file that the job could read."""
        # A user's chapter may read any file. The book's own should not download what they do not use.
        anything, of_tracks = not self.study.data.get("public"), job.notebook == "tracks"
        tracks = self._digest(_TRACKS) if anything or of_tracks else ""
        airports = job.airports if anything or not of_tracks else []
        flights = [(self.study.source(code), self._digest(_FLIGHTS, code)) for code in airports]
        return digest([self.study.content.get("note"), tracks, flights])

    def fingerprint(self, job: Job) -> str:
        """Return a fingerprint of the job's data that ignores row order and how the files are packed."""
        if job.notebook == "tracks":
            return content_digest(path for key in _TRACKS if (path := self.file(key)))[:20]
        each = [self._once(code, _fingerprints, self.study, code) for code in job.airports]
        return digest([one for prints in each for one in prints])


def _fingerprints(study: Study, airport: str) -> list[str]:
    data = StudyData(study)
    tables = (data.ready(airport) or data.reading(airport)).movements, data.weather(airport)
    return [fingerprint(table) for table in tables if table is not None]
