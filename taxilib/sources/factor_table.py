"""A ready table of factors: a row for each taxi, with its taxi time and no need of a clock."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from taxilib.errors import InputError
from taxilib.movements import LONGEST_TAXI
from taxilib.sources import spelling
from taxilib.sources.cells import BLANK, Cells, choose, infer, listed, names, number, one_spelling, tidy
from taxilib.sources.files import Paths, as_paths
from taxilib.sources.reading import MAX_MOVEMENTS, REPEAT, STRAY, Reading
from taxilib.sources.tables import distinct, key, open_sheets

TARGET = "taxi_minutes"
UNITS = {"minutes": 1.0, "seconds": 1 / 60, "hours": 60.0}
MISSING = BLANK | {"?", ".", "inf", "-inf", "Inf", "-Inf", "#VALUE!", "#DIV/0!", "#NUM!", "#REF!"}
IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|index|row\w*|no|x|unnamed.*)|.*[a-z]I[dD]")


def read_factors(
    paths: Paths,
    target: str,
    *,
    unit: str = "minutes",
    leave_out: Iterable[str] = (),
    encoding: str | None = None,
) -> Reading:
    """Return a table's factors and ``taxi_minutes`` as ``movements``, with the account of how it was read.

    Factors keep their names, as numbers or text. Identifiers, constants and copies of the taxi time are
    no factors; they are left out and noted, and blank, repeated and impossible rows are counted.

    Args:
        paths: One file or several, each a CSV, Excel or Parquet table.
        target: The column of taxi times.
        unit: Their unit: "minutes", "seconds" or "hours". One written as 0:12:30 needs none.
        leave_out: Columns that are not to be factors, such as those known only afterwards.
        encoding: That of CSV text, if not UTF-8, UTF-16 or Windows Western.
    """
    if unit not in UNITS:
        raise InputError(f"`unit` is minutes, seconds or hours, not {unit!r}.")
    paths, left_out = as_paths(paths), Counter[str]()
    text, minutes = _read(paths, target, unit, names(leave_out), encoding, left_out)
    faults = {
        "no taxi time": minutes.isna(),
        "taxi time of zero or less": minutes <= 0,
        "taxi time over 12 hours": minutes > LONGEST_TAXI.total_seconds() / 60,
    }
    if len(positive := minutes[minutes > 0]) and not 0.5 <= positive.median() <= 120:
        raise InputError(
            f"The median of {target} is {positive.median() / UNITS[unit]:g}: no taxi time in {unit}. "
            'Check `target`, or give its unit: `unit="seconds"`, `unit="minutes"` or `unit="hours"`.'
        )
    left_out.update({reason: int(rows.sum()) for reason, rows in faults.items()})
    usable = ~pd.DataFrame(faults).any(axis=1)
    table = text[usable].assign(**{TARGET: minutes[usable]})
    for name in table.select_dtypes(exclude="float64"):
        table[name] = infer(table[name].astype("category").map(tidy, na_action="ignore").astype("str"))
    once = ~_repeats(table, list(table))
    dropped = {name: why for name in text if (why := _no_factor(table[name][once], table[TARGET][once]))}
    factors = [name for name in text if name not in dropped]
    if not factors:
        raise InputError(
            f"{listed(path.name for path in paths)} has no usable row, or no factor beside {target}."
        )
    notes = [
        f"Left out as {why}: {listed(name for name in dropped if dropped[name] == why)}."
        for why in dict.fromkeys(dropped.values())
    ]
    # Where the factors are so few that different taxis share them, equal rows need not be one taxi.
    repeated = _repeats(table, [*factors, TARGET])
    if _repeats(table, factors)[~repeated].mean() >= 0.01:
        repeated = ~once & ("identifiers" in dropped.values())
        if alike := int((~once & ~repeated).sum()):
            notes.append(f"{alike:,} rows equal another and were kept: so few factors can agree by chance.")
    left_out[REPEAT] = int(repeated.sum())
    table = table.loc[~repeated, [*factors, TARGET]].reset_index(drop=True)
    table = table.astype(dict.fromkeys(table.select_dtypes("boolean"), "float64"))
    if words := list(table.select_dtypes("str")):
        table[words] = table[words].apply(one_spelling)
        notes.append(f"Read as categories: {listed(words)}.")
    notes.append(f"The taxi time is the column {target}, in {unit}.")
    return Reading(table, dict((+left_out).most_common()), notes)


def _read(
    paths: Paths,
    target: str,
    unit: str,
    leave_out: tuple[str, ...],
    encoding: str | None,
    left_out: Counter[str],
) -> tuple[pd.DataFrame, pd.Series]:
    """Return every column but the target, and the target in minutes."""

    def minutes(text: str) -> float:
        return spelling.clock(text) / 60 if text.count(":") == 2 else number(text) * UNITS[unit]

    parts, times, headers, seen = [], [], [], set[str]()
    for sheet in (sheet for path in as_paths(paths) for sheet in open_sheets(path, [key(target)], encoding)):
        headers += sheet.columns
        chosen = choose(sheet, {name: name for name in (target, *leave_out)})
        seen |= chosen.keys()
        if target in chosen:
            own = {name: name for name in sheet.columns if name and name not in (*chosen.values(), TARGET)}
            columns = own | {TARGET: chosen[target]}
            cells = Cells(sheet, sheet.read(columns.values(), MAX_MOVEMENTS), columns, MISSING)
            left_out.update({STRAY: cells.frame.attrs["stray"], "blank row": cells.frame.attrs["blank"]})
            times.append(cells.parse(TARGET, minutes, "float64"))
            parts.append(pd.DataFrame({name: _factor(cells, name) for name in own}, cells.frame.index))
        elif sheet.name == str(sheet.path) and sheet.columns:
            raise InputError(
                f"{sheet.name} has no column {target!r}. Columns found: {listed(sheet.columns, 60)}."
            )
    if missing := [name for name in (target, *leave_out) if name not in seen]:
        raise InputError(
            f"No file has the column {missing[0]!r}. Columns found: {listed(dict.fromkeys(headers), 60)}."
        )
    return pd.concat(parts, ignore_index=True), pd.concat(times, ignore_index=True)


def _repeats(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    return pd.util.hash_pandas_object(table[columns], index=False).duplicated()


def _factor(cells: Cells, name: str) -> pd.Series:
    """Return a column as numbers if all are plain ones, and else as text."""
    text, places = distinct(cells.frame[cells.columns[name]])
    text = text.mask(text.isin(MISSING))
    if text.dropna().str.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d\d?)?").all():
        return pd.Series(text.astype("float64[pyarrow]").to_numpy("float64")[places], cells.frame.index)
    text = cells.text(name)
    if text.dropna().str.fullmatch(r"-?\d+[.,]\d+").mean() > 0.5:
        cells.numbers(name)  # refuses the stray word that would turn measurements into categories
    return text


def _no_factor(column: pd.Series, minutes: pd.Series) -> str | None:
    """Return why a column is no factor, if it is none."""
    values, numeric = column.dropna(), column.dtype == "float64"
    if column.nunique(dropna=False) < 2:
        return "the same in every row"
    follows = numeric and values.nunique() > 1 and minutes.nunique() > 1 and values.corr(minutes) > 0.99
    if follows and any((values * factor - minutes).abs().max() <= 1 for factor in UNITS.values()):
        return "copies of the taxi time"
    if values.nunique() > 0.9 * len(column):
        counts = numeric and (values % 1 == 0).all() and values.max() - values.min() < 2 * len(values)
        if IDENTIFIER.fullmatch(str(column.name)) and (not numeric or (values % 1 == 0).all()):
            return "identifiers"
        if len(values) >= 20 and (counts or not numeric):
            return "identifiers"
    return None
