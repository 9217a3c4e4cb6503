"""Finding columns by name, and giving their cells types. A cell that makes no sense is an error."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from taxilib.errors import InputError
from taxilib.sources.tables import Sheet, key, matching

BLANK = frozenset(
    {"", "-", "--", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "\\N"}
)
FLAGS = dict.fromkeys(("true", "yes", "y", "t", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "0"), False
)
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
# 12,5 can only be a decimal comma; 1,234 could be either, and is refused.
_DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(\d{1,2}|\d{4,})|0,\d+)")
# In 1,234.5 and 1.234,5 and 1 234 the first mark can only part the thousands.
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:([,. ])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+|(?: \d{3})+)")


def find(columns: Iterable[str], aliases: Mapping[str, str]) -> dict[str, str]:
    """Return {our name: the file's column}, given for each of ours the keys it goes by, best first.

    A note of the zone or unit does not count: ``AOBT (UTC)`` is ``aobt``.
    """
    keys: dict[str, str] = {}
    for column in columns:
        keys.setdefault(key(column), column)
    for whole, column in sorted(keys.items(), key=lambda item: "utc" not in item[0]):
        keys.setdefault(
            re.sub(r"utc|gmt|zulu|local(time$)?|minutes$|mmddyyyy|ddmmyyyy|(lt|z)$", "", whole), column
        )
    found = {
        ours: [keys[name] for name in theirs.split() if name in keys] for ours, theirs in aliases.items()
    }
    return {ours: matches[0] for ours, matches in found.items() if matches}


def listed(values: Iterable[Any], most: int = 30) -> str:
    """Return values as a short list for a message."""
    shown = [repr(str(value)[:40])[1:-1] for value in values if value != ""]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def tidy(value: Any) -> str:
    """Return a cell as text, with accents composed, plain spaces inside, and none around."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return re.sub(r"[\s\x00-\x1f]+", " ", unicodedata.normalize("NFC", str(value))).strip()


def code(text: str) -> str:
    """Return an airport's or airline's code in capitals, without punctuation."""
    return key(text).upper()


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    """Return an option that takes one name or several as a tuple in which each appears once."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(map(str, given)))


def choose(sheet: Sheet, asked: Mapping[str, str]) -> dict[str, str]:
    """Return the part of a user's {our name: column} that a sheet has, since one mapping serves all files."""
    exact = {ours: theirs for ours, theirs in asked.items() if theirs in sheet.columns}
    return find(sheet.columns, {ours: key(theirs) for ours, theirs in asked.items()}) | exact


def number(text: str) -> float:
    """Return the number that a cell spells; raise ValueError if it spells none, or two."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1] or " ", "").replace(",", ".")
    if not (_NUMBER.fullmatch(text) or _DECIMAL_COMMA.fullmatch(text)):
        raise ValueError("is not a plain number. Write it like 1234.5, with no unit or thousands mark")
    return float(text.replace(",", "."))


def _flag(text: str) -> bool:
    word = key(text.removesuffix(".0").removesuffix(".00"))
    if word not in FLAGS:
        raise ValueError("is neither true nor false. Use true and false, yes and no, or 1 and 0")
    return FLAGS[word]


@dataclass(frozen=True)
class Cells:
    """Rows of a sheet, with its columns reached by our names. A column it lacks reads as missing."""

    sheet: Sheet
    frame: pd.DataFrame
    columns: Mapping[str, str]
    blank: frozenset[str] = BLANK

    def __contains__(self, ours: str) -> bool:
        return ours in self.columns

    def rows(self, keep: pd.Series) -> "Cells":
        """Return the rows that a mask marks."""
        return replace(self, frame=self.frame[keep])

    def fault(self, ours: str, rows: pd.Series, problem: str) -> InputError:
        """Return the error for the first of the marked rows."""
        row, column = rows.idxmax(), self.columns[ours]
        value = tidy(self.frame.loc[row, column])[:60]
        return InputError(f"{self.sheet.name}, row {row}, column {column}: {value!r} {problem}.")

    def parse(self, ours: str, parser: Callable[[str], Any], dtype: str) -> pd.Series:
        """Return a column through a parser, which sees each distinct value once and may raise ValueError."""
        if ours not in self:
            return pd.Series(None, self.frame.index, dtype=dtype)
        codes, distinct = pd.factorize(self.frame[self.columns[ours]])
        # NA is North American Airlines, except in the layout that uses it for "missing" throughout.
        blank = self.blank - {"NA"} if ours == "airline" and "_flt" not in self.columns[ours] else self.blank
        values = []
        for place, text in enumerate(map(tidy, distinct.tolist())):
            try:
                values.append(None if text in blank else parser(text))
            except ValueError as error:
                raise self.fault(ours, pd.Series(codes == place, self.frame.index), str(error)) from None
        return pd.Series([*values, None], dtype=dtype).take(codes).set_axis(self.frame.index)

    def text(self, ours: str) -> pd.Series:
        """Return a column as text."""
        return self.parse(ours, str, "str")

    def labels(self, ours: str) -> pd.Series:
        """Return a column of names as text. Saved beside an empty cell, stand 12 often becomes 12.0."""
        return self.parse(ours, lambda text: re.sub(r"^(\d+)\.0$", r"\1", text), "str")

    def numbers(self, ours: str) -> pd.Series:
        """Return a column as floats."""
        return self.parse(ours, number, "float64")

    def flags(self, ours: str) -> pd.Series:
        """Return a column as true, false or missing."""
        return self.parse(ours, _flag, "boolean")

    def filled(self, some: Iterable[str]) -> pd.Series:
        """Return whether each row has anything in any of some columns."""
        filled = pd.Series(False, self.frame.index)
        for column in (self.frame[self.columns[ours]] for ours in some if ours in self):
            blank = rf"^\s*({'|'.join(map(re.escape, self.blank))})\s*$"
            filled |= ~(column.isna() | (column.dtype.kind == "O" and matching(column, blank)))
        return filled


def one_spelling(text: pd.Series) -> pd.Series:
    """Return text in which values that differ only in case, width or a full stop take the commoner form."""
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    forms = counts.index.to_series()
    usual = forms.groupby(forms.str.normalize("NFKC").str.lower().str.rstrip(".")).transform("first")
    return text if usual.equals(forms) else text.map(usual).astype("str")


def infer(text: pd.Series) -> pd.Series:
    """Return a user's own column as numbers or flags if every cell is one, and otherwise as text."""
    distinct = text.dropna().unique().tolist()
    if any(re.match(r"0\d", value) for value in distinct):
        return text
    for parser, dtype in ((number, "float64"), (_flag, "boolean")):
        try:
            return text.map({value: parser(value) for value in distinct}).astype(dtype)
        except ValueError:
            continue
    return text
