"""What a notebook asks of its study: data, cached work, and a place for its results."""

import os
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from taxilib.claims import Claim, paper
from taxilib.claims.verdict import Finding
from taxilib.errors import InputError
from taxilib.movements import between, local_day
from taxilib.sources import Reading
from taxilib.study import tables
from taxilib.study.cache import Call, own_code, results
from taxilib.study.data import StudyData
from taxilib.study.definition import BUILT_IN, Study, for_airport
from taxilib.study.run import PERIOD
from taxilib.study.schema import as_list

T = TypeVar("T")


class Chapter:
    """A notebook's handle on a study, given as a built-in name or the path of a `study.yml`.

    A relative path is looked for in the working folder, and then in those above it.

    Attributes:
        simulated: Whether the flights are invented.
        extra: The user's own columns that are to enter the analyses as factors.
        note: The study's sentence on the limits of all its data; may be empty.
    """

    def __init__(self, study: str | Path) -> None:
        if study not in BUILT_IN:
            places = (folder / Path(study).expanduser() for folder in (Path.cwd(), *Path.cwd().parents))
            if not (found := next(filter(Path.is_file, places), None)):
                raise InputError(
                    f"{study} is not in or above this folder. Set the parameter study to its path."
                )
            study = found
        definition = Study.load(study)
        self._data = StudyData(definition)
        self.simulated = definition.simulated
        self.extra = tuple(as_list(definition.data.get("extra")))
        self.note = str(definition.content.get("note") or "").strip()

    def name(self, airport: str) -> str:
        """Return an airport as prose names it, such as "Denver (DEN)"; the code alone if it is unknown."""
        return self._data.study.named(airport)

    def origin(self, airport: str) -> str:
        """Return the study's sentences on where this airport's data comes from; may be empty."""
        return str(self._data.study.source(airport).get("note") or "").strip()

    def at(self, airport: str, value: Any) -> Any:
        """Return an airport's value of a parameter that may be a dict by code, with `others` for the rest."""
        return for_airport(value, airport, value.get("others")) if isinstance(value, dict) else value

    def reading(self, airport: str) -> Reading:
        """Return the airport's whole movement table, with the rows left out and what was assumed."""
        return self._data.reading(airport)

    def ready(self, airport: str) -> Reading | None:
        """Return the airport's ready table of factors as it was read, or None if it has flights instead."""
        return self._data.ready(airport)

    def movements(
        self, airport: str, start: Any = None, end: Any = None, most: int | None = None
    ) -> pd.DataFrame:
        """Return the airport's movement table from local day `start` to `end`, both included.

        With no `start`, a table of over `most` rows is cut to the last days that hold about that many.
        """
        start, end = self.at(airport, start), self.at(airport, end)
        movements = self.reading(airport).movements
        movements = between(movements, start, end) if start or end else movements
        if most and not start and len(movements) > most:
            movements = between(movements, local_day(movements).nlargest(most).min())
        if movements.empty:
            raise InputError(f"{airport} has no flights from {start or 'the start'} to {end or 'the end'}.")
        # The few red-eyes that land after the last day of a file are no part of its period.
        flights = local_day(movements).value_counts()
        days = flights.index[flights >= flights.median() / 5]
        if get_ipython():  # a script would print it
            display({PERIOD: {airport: [f"{days.min():%Y-%m-%d}", f"{days.max():%Y-%m-%d}"]}}, raw=True)
        return movements

    def weather(self, airport: str) -> pd.DataFrame | None:
        """Return the airport's weather reports, or None if the study has none for it."""
        return self._data.weather(airport)

    def file(self, name: str, airport: str = "") -> Path | None:
        """Return the file under `name` in the study's data, or in that of one airport; or None."""
        return self._data.file(name, airport)

    def cached(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Return `function(*args, **kwargs)`, computed once for all the chapters that ask for it.

        It is computed again if an argument changes, or any code of your own that it may use.
        """
        return results([Call(function, args, kwargs, own_code())])[0]

    def each(
        self, function: Callable[..., T], arguments: Mapping[str, tuple[Any, ...]], /, **kwargs: Any
    ) -> dict[str, T]:
        """Return the cached result for each airport's arguments; on the Dask cluster, if one is set."""
        calls = [Call(function, tuple(args), kwargs, own_code()) for args in arguments.values()]
        return dict(zip(arguments, results(calls, os.environ.get("TAXILIB_SCHEDULER")), strict=True))

    def table(
        self, name: str, frame: pd.DataFrame | pd.Series, digits: int | dict[str, int] = 2, show: bool = True
    ) -> None:
        """Store a result under `name`, for pages and `reproduce` to read, and show it; or else fold it."""
        table = tables.store(name, pd.DataFrame(frame), digits, show)
        display({tables.MIME: table, "text/html": tables.html(table)}, raw=True)

    def say(self, sentence: str) -> None:
        """Show a computed sentence, as plain text."""
        if sentence:
            _paragraph("computed", _text(sentence))

    def verdicts(self, claim: str, findings: Mapping[str, Finding], part: str = "") -> None:
        """Show a paper's claim, such as "1a", and store its verdict at each airport for the front page."""
        judged = Claim(claim, part, findings)
        texts = (judged.words, judged.stated["reported"], judged.stated["rule"])
        said, reported, rule = (_text(text).rstrip(".") for text in texts)
        _paragraph(
            "claim",
            f"<strong>Claim {_text(judged.label)}: {said}.</strong><br><em>Reported:</em> {reported}.<br>"
            f"<em>Holds if:</em> {rule}.<br><em>Verdict:</em> <strong>{judged.tally}</strong>.",
        )
        self.table(f"claim {judged.label}", judged.table())

    def reported(self, name: str, key: str) -> Any:
        """Return what `"paper1"` or `"paper2"` reports under `key`; rows of figures come as a table."""
        value = paper(name)[key]
        if isinstance(value, dict) and all(isinstance(row, dict) for row in value.values()):
            return pd.DataFrame(list(value.values()), index=list(value))
        return value


def _text(words: str) -> str:
    return escape(words).replace(" %", "&nbsp;%")


def _paragraph(kind: str, html: str) -> None:
    display({"text/html": f'<p class="{kind} mathjax_ignore tex2jax_ignore">{html}</p>'}, raw=True)
