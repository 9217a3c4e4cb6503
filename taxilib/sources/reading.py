"""What a reader of flights is asked for, and what it gives back."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from taxilib.errors import InputError
from taxilib.sources import airports
from taxilib.sources.cells import Cells, code

ELSEWHERE, STRAY, REPEAT = "at another airport", "not a row of the table", "repeat of another row"
# The most that are read at once in 4 GB of memory.
MAX_MOVEMENTS = 2_500_000


@dataclass(frozen=True)
class Reading:
    """A movement table with the account of how it was read.

    Attributes:
        movements: The movement table; from `read_factors`, the factors with ``taxi_minutes``.
        left_out: The number of rows left out, by reason.
        notes: What was assumed or noticed, in sentences.
    """

    movements: pd.DataFrame
    left_out: dict[str, int]
    notes: list[str]


@dataclass
class Request:
    """One airport to read: the user's options, and the account that the readers add to."""

    airport: str
    timezone: str | None = None
    utc: bool = False
    dates: str | None = None
    phase: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    extra: tuple[str, ...] = ()
    encoding: str | None = None
    leave_out: tuple[str, ...] = ()
    phase_values: Mapping[str, str] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    unused: dict[str, None] = field(default_factory=dict)
    count: int = 0
    others: Counter[str] = field(default_factory=Counter)

    def zone(self) -> str:
        """Return the airport's time zone: the user's, a file's, or else the one on record."""
        self.timezone = self.timezone or airports.zone_of(self.airport)
        if self.timezone is None:
            raise InputError(
                f"{self.airport} is not a known IATA or ICAO code. Check the code, "
                'or give its zone, as in `timezone="Europe/Paris"`.'
            )
        return self.timezone

    def admit(self, movements: int) -> None:
        """Count movements that are about to be read, and refuse those past the limit."""
        self.count += movements
        if self.count > MAX_MOVEMENTS:
            raise InputError(
                f"The files hold over {MAX_MOVEMENTS:,} movements, the limit. Give a shorter period."
            )

    def here(self, cells: Cells, ours: str) -> pd.Series:
        """Return which rows name the airport in a column, and remember the other airports named."""
        named = cells.parse(ours, code, "category")
        self.others.update(named.value_counts().to_dict())
        return named.isin([*airports.codes(code(self.airport)), *map(code, self.aliases)])
