"""The one table loader, for CSV (plain, gz, bz2, zip), Excel and Parquet, and the one writer.

Cells of CSV and Excel files stay text, so that stand ``007`` and airline ``NA`` survive; `cells` and
`times` give them types.
"""

import csv
import datetime as dt
import functools
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from bs4 import UnicodeDammit
from python_calamine import CalamineWorkbook

from taxilib.errors import InputError
from taxilib.sources import files
from taxilib.sources.files import FilePath

HEADER_LINES = 40
# What the encoding is told from. A log's only accent may be in its last row, but bz2 is slow to unpack.
SAMPLE_BYTES, BZ2_SAMPLE_BYTES = 32 * 10**6, 10**6
# With no byte-order mark, the first that fits is taken. The last fits any bytes.
ENCODINGS = ["utf-8", "cp1252", "latin-1"]
# What a spreadsheet would run. One more apostrophe is written before it, and taken off when read.
FORMULA = r"('*[=+\-@\t\r])"


@dataclass(frozen=True)
class Sheet:
    """One table in a file, known by its header and not yet read.

    Attributes:
        path: The file.
        name: The file, with the worksheet or zip member if it has several, for messages.
        title: The lines above the header.
        columns: The header.
        load: Returns the columns at some positions, and the count of lines that were no rows.
        encoding: How a CSV file's bytes are read as text.
    """

    path: Path
    name: str
    title: str
    columns: list[str]
    load: Callable[[list[int]], tuple[pd.DataFrame, int]]
    encoding: str = "utf8"

    def read(self, columns: Collection[str]) -> pd.DataFrame:
        """Return the named columns, indexed by row number; ``attrs["stray"]`` counts other lines."""
        places = [place for place, column in enumerate(self.columns) if column in columns]
        names = pd.Index([self.columns[place] for place in places])
        if names.has_duplicates:
            raise InputError(f"{self.name} has two columns {names[names.duplicated()][0]!r}. Rename one.")
        with files.explained(self.path):
            frame, stray = self.load(places)
        frame = frame.set_axis(names, axis=1)
        if (empty := (frame == "").all(axis=1)).any():
            frame = frame[~empty]
        frame.attrs = {"stray": stray}
        return frame


def key(column: str) -> str:
    """Return a column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", column).casefold())


def open_sheets(path: FilePath, known: Collection[str] = ()) -> list[Sheet]:
    """Return the tables of a file: one, or one for each worksheet or each CSV in a zip.

    Args:
        path: The file. Its name's ending tells the format.
        known: Keys of expected columns, which tell the header from the title lines above it.
    """
    path = Path(path)
    with files.explained(path):
        if path.suffix.lower() in (".parquet", ".pq"):
            sheets = [_parquet(path)]
        elif path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
            sheets = _workbook(path, known)
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                members = [item for item in archive.infolist() if not item.filename.startswith("__MACOSX")]
            if any(item.flag_bits & 1 for item in members):
                raise InputError(f"{path} needs a password. Unpack it and give the files in it.")
            names = [item.filename for item in members if item.filename.lower().endswith((".csv", ".tsv"))]
            sheets = [_text(path, name, known) for name in sorted(names)]
        else:
            sheets = [_text(path, None, known)]
    if not sheets:
        raise InputError(f"{path} holds no table. Give a CSV, Excel or Parquet file, or a zip of CSV files.")
    return sheets


def write_table(frame: pd.DataFrame, path: FilePath) -> None:
    """Write a frame, without its index, as CSV or Parquet; a failure leaves the old file as it was.

    In CSV, times are ISO 8601 with an offset, and text that a spreadsheet would run as a formula
    gets an apostrophe before it, which the loader removes.
    """
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"Cannot write {path}: the name must end in .csv or .parquet.")
    try:
        with files.replacing(path) as partial:
            if path.suffix.lower() == ".parquet":
                frame.to_parquet(partial, index=False)
            else:
                written = pd.DataFrame({name: _written(frame[name]) for name in frame})
                header = list(_written(pd.Series(frame.columns, dtype="str")))
                written.to_csv(partial, index=False, header=header, lineterminator="\r\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from None


def _written(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        stamps = column.to_numpy("datetime64[us]")
        whole = (column.dropna().dt.microsecond == 0).all()
        text = pd.Series(np.datetime_as_string(stamps, "s" if whole else "us"), column.index, dtype="str")
        return (text + "+00:00").where(column.notna())
    if pd.api.types.is_numeric_dtype(column):
        return column
    return column.astype("str").str.replace(f"^{FORMULA}", r"'\1", regex=True)


def _unguarded(text: str) -> str:
    return re.sub(f"^'{FORMULA}", r"\1", text)


def _header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """Return the place of the row with most known names, or failing that with most words."""
    keys = [{key(cell) for cell in row} for row in rows[:HEADER_LINES]]
    scores = [(sum(cell in known for cell in row), sum(cell[:1].isalpha() for cell in row)) for row in keys]
    return scores.index(max(scores))


def _text(path: Path, member: str | None, known: Collection[str]) -> Sheet:
    name = f"{path} ({member})" if member else str(path)
    size = BZ2_SAMPLE_BYTES if path.suffix.lower() == ".bz2" else SAMPLE_BYTES
    with files.unpacked(path, member) as stream:
        sample = stream.read(size)
    if len(sample) == size:
        sample = sample.rstrip(bytes(range(128, 256)))  # the sample may end inside a character
    decoded = UnicodeDammit(sample, user_encodings=ENCODINGS)
    encoding = str(decoded.original_encoding)
    lines = re.split(r"\r\n|\r|\n", decoded.unicode_markup or "", maxsplit=HEADER_LINES)[:HEADER_LINES]
    above = _header([re.split("[,;\t|]", line[:10_000])[:200] for line in lines], known)
    try:
        separator = csv.Sniffer().sniff(lines[above][:2000], ",;\t|").delimiter
        columns = [_unguarded(cell.strip()) for cell in next(csv.reader([lines[above]], delimiter=separator))]
    except csv.Error:
        columns = []
    if not columns or re.search(r"[\x00-\x08]", lines[above]):
        raise InputError(
            f"{name} is not a table: it has no line of column names. "
            "Give a CSV (plain, .gz, .bz2 or .zip), .xlsx or .parquet file, named for what it is."
        )
    options = pyarrow.csv.ReadOptions(
        use_threads=False,  # rows are numbered only when they are read in order
        skip_rows=above + 1,
        column_names=[str(place) for place in range(len(columns))],
        encoding=encoding,
    )
    load = functools.partial(_text_rows, path, member, name, options, separator)
    return Sheet(path, name, "\n".join(lines[:above]), columns, load, encoding)


def _text_rows(
    path: Path, member: str | None, name: str, options: Any, separator: str, places: list[int]
) -> tuple[pd.DataFrame, int]:
    """Return columns of a CSV as categories of text, which keeps a national file small in memory."""
    stray: list[int] = []
    ragged: list[Any] = []

    def odd_row(row: Any) -> str:
        if row.actual_columns > 1 and row.text.strip(separator + " "):
            ragged.append(row)
            return "error"
        stray.append(row.number)  # a footnote, or a line of bare separators
        return "skip"

    names, wanted = options.column_names, [str(place) for place in places]
    kinds = dict.fromkeys([*wanted, names[-1]], pa.dictionary(pa.int32(), pa.string()))
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=odd_row
    )
    converting = pyarrow.csv.ConvertOptions(include_columns=list(kinds), column_types=kinds)
    try:
        with files.unpacked(path, member) as stream:
            table = pyarrow.csv.read_csv(stream, options, parsing, converting)
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"{name}, row {ragged[0].number}: {ragged[0].actual_columns} cells under {len(names)} column "
            f"names. The file is cut off, or a cell holds {separator!r} without quotes. "
            "Export it again, or mend that row."
        ) from None
    frame = table.to_pandas(use_threads=False)
    rows = pd.RangeIndex(len(frame) + len(stray)) + options.skip_rows + 1
    frame.index = rows.drop(stray) if stray else rows
    # A quote left open in the last column would silently take the rows below into its cell.
    last = frame[names[-1]]
    swallowed = last.cat.categories.astype("str").str.contains(
        rf"[\r\n](?:.*[{separator}]){{{len(names) - 1}}}"
    )
    if swallowed.any():
        row = last.isin(last.cat.categories[swallowed]).idxmax()
        raise InputError(
            f"{name}, row {row}: the last cell opens a quote and never closes it. Mend that row."
        )
    for column in wanted:
        if frame[column].cat.categories.astype("str").str.startswith("'").any():
            frame[column] = frame[column].map(_unguarded)
    return frame[wanted], len(stray)


def _workbook(path: Path, known: Collection[str]) -> list[Sheet]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            files.check_size(
                path, sum(item.file_size for item in archive.infolist()), files.MAX_WORKBOOK_BYTES
            )
    with CalamineWorkbook.from_path(path) as book:
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    return [_worksheet(path, f"{path} (sheet {name})", grid, known) for name, grid in grids.items() if grid]


def _worksheet(path: Path, name: str, grid: list[list[Any]], known: Collection[str]) -> Sheet:
    top = [[_cell(cell).strip() for cell in row] for row in grid[:HEADER_LINES]]
    above = _header(top, known)

    def load(places: list[int]) -> tuple[pd.DataFrame, int]:
        cells = {place: [_cell(row[place]) for row in grid[above + 1 :]] for place in places}
        return pd.DataFrame(cells, pd.RangeIndex(above + 2, len(grid) + 1), dtype="str"), 0

    return Sheet(path, name, "\n".join(" ".join(row) for row in top[:above]), top[above], load)


def _cell(value: Any) -> str:
    """Return a worksheet's cell as text. Times are stored as fractions of a day, so they are rounded."""
    if isinstance(value, dt.datetime):
        return str((value + dt.timedelta(seconds=0.5)).replace(microsecond=0))
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    if isinstance(value, dt.timedelta):
        minutes, second = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _parquet(path: Path) -> Sheet:
    about = pyarrow.parquet.read_metadata(path)
    files.check_size(
        path, sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    )
    columns = about.schema.to_arrow_schema().names

    def load(places: list[int]) -> tuple[pd.DataFrame, int]:
        with pyarrow.parquet.ParquetFile(path) as source:
            frame = source.read([columns[place] for place in places]).to_pandas(ignore_metadata=True)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), 0

    return Sheet(path, str(path), "", columns, load)
