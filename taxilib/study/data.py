"""A study's files, read once."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import fingerprint
from taxilib.sources import Reading, read_flights, read_weather
from taxilib.sources.download import locate
from taxilib.study.cache import Call, content_digest, digest, results
from taxilib.study.definition import NAMED_FILES, READING_OPTIONS, Job, Study, as_list


def _simulated(airport: str, **settings: Any) -> tuple[Reading, pd.DataFrame]:
    """Return an invented airport's flights and weather, read from files as a user's would be."""
    from taxilib.simulation import simulate

    with TemporaryDirectory() as folder:
        log, metars = simulate(airport, **settings).write(Path(folder))
        return read_flights(log, airport), read_weather(metars)


@dataclass
class StudyData:
    """The flights, weather and other files that a study names."""

    study: Study

    def _path(self, name: str) -> Path:
        if self.study.name:
            return locate(name)
        path = self.study.path.parent / Path(str(name)).expanduser()
        if not path.is_file():
            raise InputError(f"{self.study.path.name} names {name}, which is not there. Correct the path.")
        return path

    def file(self, key: str) -> Path | None:
        """Return the file named under `key` in the study's data, or None."""
        name = self.study.data.get(key)
        return None if name is None else self._path(name)

    @cached_property
    def _flight_files(self) -> list[Path]:
        return [self._path(name) for name in as_list(self.study.data.get("flights"))]

    def _weather_files(self, airport: str) -> list[Path]:
        by_airport = self.study.data.get("weather") or {}
        if not isinstance(by_airport, dict):
            raise InputError(f"{self.study.path.name}: give weather by airport, as {{{airport}: FILE}}.")
        return [self._path(name) for name in as_list(by_airport.get(airport))]

    @cached_property
    def _flights_digest(self) -> str:
        beside = [path for key in ("aircraft", "layout") if (path := self.file(key))]
        return content_digest([*self._flight_files, *beside])

    def _simulation(self, airport: str) -> tuple[Reading, pd.DataFrame]:
        return results([Call(_simulated, (airport,), self.study.data["simulate"] or {})])[0]

    def reading(self, airport: str) -> Reading:
        """Return the airport's movement table, with the count of rows left out."""
        if self.study.simulated:
            return self._simulation(airport)[0]
        options = {key: self.study.data[key] for key in READING_OPTIONS if key in self.study.data}
        options |= {key: self.file(key) for key in ("aircraft", "layout")}
        return results([Call(read_flights, (self._flight_files, airport), options, self._flights_digest)])[0]

    def weather(self, airport: str) -> pd.DataFrame | None:
        """Return the airport's weather reports, or None."""
        if self.study.simulated:
            return self._simulation(airport)[1]
        files = self._weather_files(airport)
        options = {"dates": self.study.data.get("dates")}
        return results([Call(read_weather, (files,), options, content_digest(files))])[0] if files else None

    def _tracks_digest(self) -> str:
        return content_digest(path for key in NAMED_FILES if "track" in key and (path := self.file(key)))

    def _airport_digest(self, airport: str) -> str:
        return self._flights_digest + content_digest(self._weather_files(airport))

    def digest(self, job: Job) -> str:
        """Return a digest of the data section and of the bytes of every file the job could read."""
        # An edited chapter may read any file. The book's own should not download what they do not use.
        edited, of_tracks = not self.study.name, job.notebook == "tracks"
        tracks = self._tracks_digest() if edited or of_tracks else ""
        flights = list(map(self._airport_digest, job.airports)) if edited or not of_tracks else []
        return digest([self.study.data, self.study.content.get("note"), tracks, flights])

    def fingerprint(self, job: Job) -> str:
        """Return a fingerprint of the job's data that ignores row order and how the files are packed."""
        if job.notebook == "tracks":
            return self._tracks_digest()[:20]
        calls = [Call(_fingerprints, (self.study, a), {}, self._airport_digest(a)) for a in job.airports]
        return digest([one for each in results(calls) for one in each])


def _fingerprints(study: Study, airport: str) -> list[str]:
    data = StudyData(study)
    tables = data.reading(airport).movements, data.weather(airport)
    return [fingerprint(table) for table in tables if table is not None]
