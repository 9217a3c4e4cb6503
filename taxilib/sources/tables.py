"""The one table loader, for CSV (plain, gz, bz2, zip), Excel and Parquet, and the one writer.

Cells of CSV and Excel files stay text, so that stand ``007`` and airline ``NA`` survive; `cells` and
`times` give them types.
"""

import csv
import datetime as dt
import functools
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from bs4 import UnicodeDammit
from python_calamine import CalamineWorkbook

from taxilib.errors import InputError
from taxilib.sources import files
from taxilib.sources.files import FilePath

HEADER_LINES = 40
MAX_ROWS = 10_000_000
# With no byte-order mark, the first that fits is taken. The last fits any bytes, so it is no answer.
ENCODINGS = ["utf-8", "cp1252", "latin-1"]
# No Western word has four accented letters in a row, and none has a letter as UTF-8 spells it.
GARBLED = re.compile(rb"[\x80-\x9f\xa1-\xff]{4}|\xc3[\xa0-\xbc]")
# What a spreadsheet would run. One more apostrophe is written before it, and taken off when read.
FORMULA = r"('*[=+\-@\t\r])"
TOTAL = r"(?i:\W*((grand |sub-?)?totals?|summe|gesamt|average|mean)($|[\s:]))"
DATED = re.compile(r"\d[-/.]\w+[-/.]\d|\d{8}|Timestamp")


@dataclass(frozen=True)
class Sheet:
    """One table in a file, known by its header and not yet read.

    Attributes:
        path: The file.
        name: The file, with the worksheet or zip member if it has several, for messages.
        title: The lines above the header, and any footnotes.
        columns: The header; empty for a member of a zip that is no table.
        load: Returns the columns at some positions, and the count of lines that were no rows.
        encoding: How a CSV file's bytes are read as text.
        lines: How many rows it has at most.
    """

    path: Path
    name: str
    title: str
    columns: list[str]
    load: Callable[[list[int]], tuple[pd.DataFrame, int]]
    encoding: str = "utf8"
    lines: int = 0

    @property
    def label(self) -> str:
        """The name without the folder, for notes, which are published."""
        return self.path.name + self.name.removeprefix(str(self.path))

    def read(self, columns: Collection[str], most: int = MAX_ROWS) -> pd.DataFrame:
        """Return the named columns, indexed by row number. A sheet is read once, to free its bytes.

        ``attrs["stray"]`` counts footnotes, totals and repeats of the header, and ``attrs["blank"]``
        the rows with nothing in these columns.
        """
        if self.lines > most + HEADER_LINES:
            raise InputError(f"{self.name} has more than {most:,} rows, the limit. Give a shorter period.")
        places = [place for place, column in enumerate(self.columns) if column in columns]
        names = pd.Index([self.columns[place] for place in places])
        if names.has_duplicates:
            raise InputError(f"{self.name} has two columns {names[names.duplicated()][0]!r}. Rename one.")
        loaded = sorted({0, *places})
        with files.explained(self.path):
            frame, stray = self.load(loaded)
        frame = frame.set_axis(loaded, axis=1)
        echoes, totals = np.zeros((2, len(frame)), "int16")
        for place, column in frame.select_dtypes(["category", "str"]).items():
            for count, pattern in ((echoes, rf"\W*\Q{self.columns[place]}\E\s*$"), (totals, TOTAL)):
                count += matching(column, f"^{pattern}")
        # An airline may be called Total, but its row has a date.
        undated = [row for row, *cells in frame[totals > 0].itertuples() if not DATED.search(str(cells))]
        frame = frame[places].set_axis(names, axis=1)
        other, blank = (echoes > 1) | frame.index.isin(undated), (frame == "").all(axis=1)
        if (other | blank).any():
            frame = frame[~(other | blank)]
        frame.attrs = {"stray": stray + int(other.sum()), "blank": int((blank & ~other).sum())}
        return frame


def distinct(column: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Return a column's text, each value once if it is held as categories, and each row's place in it."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype("str").fillna("").reset_index(drop=True), np.arange(len(column))
    return pd.Series(column.cat.categories.astype("str").append(pd.Index([""]))), column.cat.codes.to_numpy()


def matching(column: pd.Series, pattern: str) -> np.ndarray | bool:
    """Return which cells hold a pattern, or False if none does."""
    text, places = distinct(column)
    found = pc.match_substring_regex(pa.array(text), pattern).to_numpy(zero_copy_only=False)
    return found[places] if found.any() else False


def key(column: str) -> str:
    """Return a column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", column).casefold())


def open_sheets(path: FilePath, known: Collection[str] = (), encoding: str | None = None) -> Iterator[Sheet]:
    """Yield the tables of a file, one at a time: its only one, each worksheet, or all those in a zip.

    Args:
        path: The file. Its name's ending tells the format.
        known: Keys of expected columns, which tell the header from the title lines above it.
        encoding: That of CSV text; by default UTF-8, UTF-16 or Windows Western, whichever fits.
    """
    path, found = Path(path), False

    def within(name: str, endings: list[str], stream: IO[bytes], depth: int) -> Iterator[Sheet]:
        ending = endings[-1].lower() if endings else ""
        with stream:
            if ending in files.PACKED:
                yield from within(name, endings[:-1], files.PACKED[ending](stream), depth)
            elif ending in (".parquet", ".pq"):
                yield _parquet(path, name, files.content(name, stream))
            elif ending in (".xlsx", ".xlsm", ".xls", ".ods"):
                yield from _workbook(path, name, io.BytesIO(files.content(name, stream)), known)
            elif ending == ".zip" and depth < 2:
                archive = zipfile.ZipFile(stream)
                for item in _members(name, archive):
                    inner = f"{name} ({item.filename})"
                    yield from within(inner, Path(item.filename).suffixes, archive.open(item), depth + 1)
            elif depth and ending not in (".csv", ".tsv", ".txt", ".dat", ".tab", ""):
                yield Sheet(path, name, "", [], lambda _: (pd.DataFrame(), 0))
            else:
                yield _text(path, name, files.content(name, stream), known, encoding)

    with files.explained(path):
        for sheet in within(str(path), path.suffixes, path.open("rb"), 0):
            found |= bool(sheet.columns)
            yield sheet
    if not found:
        raise InputError(
            f"{path} is not a table, and holds no table: there is no line of column names. "
            "Give a CSV (plain, .gz, .bz2 or .zip), .xlsx or .parquet file, named for what it is."
        )


def _members(name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the files in a zip by name, without hidden ones and the web page that BTS adds."""
    members = [
        item
        for item in archive.infolist()
        if not re.search(r"__MACOSX|/$|(^|/)\.\w|readme\.html$", item.filename)
    ]
    if any(item.flag_bits & 1 for item in members):
        raise InputError(f"{name} needs a password. Unpack it and give the files in it.")
    files.check_size(name, sum(item.file_size for item in members))
    return sorted(members, key=lambda item: item.filename)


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


def _footnotes(rows: Sequence[Sequence[str]]) -> list[str]:
    return [row[0] for row in rows if row and not "".join(row[1:]).strip()]


def _text(path: Path, name: str, data: bytes, known: Collection[str], given: str | None) -> Sheet:
    try:
        decoded = None if given else UnicodeDammit(data, user_encodings=ENCODINGS)
        text = str(decoded.unicode_markup) if decoded else data.decode(str(given))
    except (LookupError, UnicodeError) as error:
        raise InputError(f'{name} cannot be read with `encoding="{given}"`: {error}.') from None
    encoding = given or str(decoded and decoded.original_encoding)
    lines = re.split(r"\r\n|\r|\n", text[: 10**6].lstrip("\ufeff"), maxsplit=HEADER_LINES)[:HEADER_LINES]
    above = _header([re.split("[,;\t|]", line[:10_000])[:200] for line in lines], known)
    try:
        separator = csv.Sniffer().sniff(lines[above][:2000], ",;\t|").delimiter
        columns = [_unguarded(cell.strip()) for cell in next(csv.reader([lines[above]], delimiter=separator))]
    except csv.Error:
        separator, columns = ",", []
    if re.search(r"[\x00-\x08]", lines[above]):
        columns = []
    if columns and not given and (encoding == "latin-1" or (encoding == "cp1252" and GARBLED.search(data))):
        raise InputError(
            f"{name} is not all UTF-8, UTF-16 or Windows Western text. Say which encoding it has, such as "
            '`encoding="gbk"` for Chinese or `encoding="cp1251"` for Cyrillic, or save it as UTF-8.'
        )
    options = pyarrow.csv.ReadOptions(
        use_threads=False,  # rows are numbered only when they are read in order
        skip_rows=above + 1,
        column_names=[str(place) for place in range(len(columns))],
        encoding=encoding,
    )
    title = lines[:above] + _footnotes([line.split(separator) for line in text[-2000:].splitlines()[-5:]])
    stream, count = io.BytesIO(data), data.count(b"\n") or data.count(b"\r")
    load = functools.partial(_text_rows, stream, name, options, separator)
    return Sheet(path, name, "\n".join(title), columns, load, encoding, count)


def _text_rows(
    stream: IO[bytes], name: str, options: Any, separator: str, places: list[int]
) -> tuple[pd.DataFrame, int]:
    """Return columns of a CSV as categories of text, which keeps a national file small in memory."""
    stray: list[int] = []
    ragged: list[Any] = []

    def odd_row(row: Any) -> str:
        if (
            row.actual_columns > 1
            and row.text.strip(separator + " ")
            and not re.match(TOTAL, row.text.split(separator)[0].strip('"'))
        ):
            ragged.append(row)
            return "error"
        stray.append(row.number)  # a footnote, a total, or a line of bare separators
        return "skip"

    names, wanted = options.column_names, [str(place) for place in places]
    kinds = dict.fromkeys([*wanted, names[-1]], pa.dictionary(pa.int32(), pa.string()))
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=odd_row
    )
    converting = pyarrow.csv.ConvertOptions(include_columns=list(kinds), column_types=kinds)
    try:
        with stream:
            table = pyarrow.csv.read_csv(stream, options, parsing, converting)
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"{name}, row {ragged[0].number}: {ragged[0].actual_columns} cells under {len(names)} column "
            f"names. The file is cut off, or a cell holds {separator!r} without quotes. "
            "Export it again, or mend that row."
        ) from None
    parsed = dict(zip(table.column_names, table.columns, strict=True))
    del table
    frame = pd.DataFrame({column: _compact(parsed.pop(column)) for column in kinds})
    rows = pd.RangeIndex(len(frame) + len(stray)) + options.skip_rows + 1
    frame.index = rows.drop(stray) if stray else rows
    # A quote left open in the last column would silently take the rows below into its cell.
    swallowed = matching(frame[names[-1]], rf"[\r\n](?:.*[{separator}]){{{min(len(names) - 1, 999)}}}")
    if np.any(swallowed):
        row = frame.index[np.argmax(swallowed)]
        raise InputError(
            f"{name}, row {row}: the last cell opens a quote and never closes it. Mend that row."
        )
    for column in wanted:
        if np.any(matching(frame[column], "^'")):
            frame[column] = frame[column].map(_unguarded)
    return frame[wanted], len(stray)


def _compact(column: pa.ChunkedArray) -> pd.Series:
    """Return a column as categories or, if like times to the second it hardly repeats, as plain text."""
    varied = 2 * sum(len(chunk.dictionary) for chunk in column.chunks) > len(column)
    return (
        (column.cast(pa.large_string()) if varied else column)
        .to_pandas()
        .astype("str" if varied else "category")
    )


def _workbook(path: Path, name: str, stream: io.BytesIO, known: Collection[str]) -> Iterator[Sheet]:
    if zipfile.is_zipfile(stream):
        size = sum(item.file_size for item in zipfile.ZipFile(stream).infolist())
        files.check_size(name, size, files.MAX_WORKBOOK_BYTES)
    stream.seek(0)
    with CalamineWorkbook.from_filelike(stream) as book:
        for title in book.sheet_names:
            if grid := book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            ):
                yield _worksheet(path, f"{name} (sheet {title})", grid, known)


def _worksheet(path: Path, name: str, grid: list[list[Any]], known: Collection[str]) -> Sheet:
    top = [[_cell(cell).strip() for cell in row] for row in grid[:HEADER_LINES]]
    above = _header(top, known)

    def load(places: list[int]) -> tuple[pd.DataFrame, int]:
        cells = {place: [_cell(row[place]) for row in grid[above + 1 :]] for place in places}
        return pd.DataFrame(cells, pd.RangeIndex(above + 2, len(grid) + 1), dtype="str"), 0

    title = [" ".join(row) for row in top[:above]] + _footnotes([list(map(_cell, row)) for row in grid[-5:]])
    return Sheet(path, name, "\n".join(title), top[above], load, lines=len(grid))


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


def _parquet(path: Path, name: str, data: bytes) -> Sheet:
    source = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    about, columns = source.metadata, source.schema_arrow.names
    files.check_size(name, sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))

    def load(places: list[int]) -> tuple[pd.DataFrame, int]:
        table = source.read([columns[place] for place in places], use_threads=False)
        frame = table.to_pandas(ignore_metadata=True, use_threads=False)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), 0

    return Sheet(path, name, "", columns, load, lines=about.num_rows)
