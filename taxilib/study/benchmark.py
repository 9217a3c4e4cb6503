"""The flights of the book's leaderboard, for anyone's model."""

from collections.abc import Sequence
from typing import Any

from taxilib.errors import InputError
from taxilib.forecast import first_test_day
from taxilib.movements import between
from taxilib.study.chapter import Chapter
from taxilib.study.definition import Study
from taxilib.study.schema import as_list


def load_benchmark(airports: Sequence[str] | None = None, study: str = "real") -> dict[str, Any]:
    """Return the leaderboard's `movements`, `test_from` and `weather`, by airport, to pass to `evaluate`.

    The files are downloaded the first time.

    Args:
        airports: Some of the leaderboard's airports, by code; by default all.
        study: The study whose leaderboard it is. "simulated" needs no download.
    """
    job = next((job for job in Study.load(study).jobs if job.notebook == "leaderboard"), None)
    known = job.airports if job else []
    codes = as_list(airports) or known
    if job is None or not set(codes) <= set(known):
        raise InputError(f"The airports on this study's leaderboard are: {', '.join(known) or 'none'}.")
    chapter, data = Chapter(study), dict[str, Any](movements={}, test_from={}, weather={})
    for code in codes:
        start, end, day = (
            chapter.at(code, job.parameters.get(name)) for name in ("start", "end", "test_from")
        )
        data["movements"][code] = movements = between(chapter.reading(code).movements, start, end)
        data["test_from"][code], data["weather"][code] = first_test_day(movements, day), chapter.weather(code)
    return data
