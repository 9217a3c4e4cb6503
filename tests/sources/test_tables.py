import bz2
import datetime as dt
import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.sources import files, read_flights, read_movements
from taxilib.sources.cells import number
from taxilib.sources.tables import open_sheets, write_table

LOG = (
    "flight,AOBT,ATOT,stand,runway,airline\n"
    "AB1,2024-03-14 06:10,2024-03-14 06:25,007,09,NA\n"
    "AB2,2024-03-14 23:55,2024-03-15 00:00,B12,27L,Aérienne\n"
)


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return packed.getvalue()


SAVED = {
    "plain.csv": LOG,
    "bom.CSV": LOG.encode("utf-8-sig"),
    "windows.csv": LOG.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "unicode.txt": LOG.replace(",", "\t").encode("utf-16"),
    "big-endian.txt": ("\ufeff" + LOG).encode("utf-16-be"),
    "mac.csv": LOG.replace("\n", "\r").replace("é", "e\u0301"),
    "spaced.csv": LOG.replace(",", ", ") + "\n  \n,,,,,\n,,\n",
    "titled.csv": "Months: Jan, Feb, Mar, Apr, May, Jun, Jul, Aug\n\n" + LOG + "Source: the tower",
    "headers.csv": LOG.replace("AOBT,ATOT", "Off-Block (local),Take off time "),
    "packed.csv.gz": gzip.compress(LOG.encode()),
    "packed.csv.bz2": bz2.compress(LOG.encode()),
    "packed.zip": zipped(log_csv=LOG, readme_html="<p>a, b</p>"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(save, utc, name):
    table = read_movements(save(SAVED[name], name), "ORY")
    assert utc(table["block_time"]) == ["03-14 05:10", "03-14 22:55"]
    assert table[["taxi_minutes", "stand", "runway", "airline"]].to_numpy().tolist() == [
        [15, "007", "09", "NA"],
        [5, "B12", "27L", "Aérienne"],
    ]


@pytest.mark.parametrize("name", ["Zürich–Süd", "Málaga", "£5 «x»"])
def test_windows_western_text_is_read_and_reported(save, name):
    reading = read_flights(save(LOG.replace("Aérienne", name).encode("cp1252")), "ORY")
    assert reading.movements["airline"][1] == name and "read as cp1252" in reading.notes[-1]


def test_windows_text_whose_only_accent_comes_late_is_read(save):
    early = "2024-03-14 06:10,2024-03-14 06:25,Plain\n" * 50_000
    text = f"AOBT,ATOT,Airline\n{early}2024-03-15 06:10,2024-03-15 06:25,Aérienne\n"
    assert read_movements(save(text.encode("cp1252")), "ORY")["airline"].iloc[-1] == "Aérienne"


@pytest.mark.parametrize("name", ["Reë Vônü", "Ã©", "Сила", "货运"])
def test_valid_utf8_is_never_taken_for_another_encoding(read, name):
    assert read(LOG.replace("Aérienne", name)).movements["airline"][1] == name


def test_a_workbook_with_a_sheet_for_each_direction(tmp_path, utc):
    with pd.ExcelWriter(path := tmp_path / "log.xlsx") as book:
        pd.DataFrame({"About": ["March"]}).to_excel(book, sheet_name="Notes", index=False)
        out = {"AOBT": [dt.datetime(2024, 3, 14, 23, 50)], "ATOT": [dt.datetime(2024, 3, 15)], "Stand": [12]}
        pd.DataFrame(out).to_excel(book, sheet_name="Out", index=False, startrow=2)
        back = {"Date": [dt.date(2024, 3, 15)], "ALDT": [dt.time(23, 58)], "AIBT": [dt.time(0, 4)]}
        pd.DataFrame(back).to_excel(book, sheet_name="In", index=False)
    reading = read_flights(path, "MAN")
    assert utc(reading.movements["block_time"]) == ["03-14 23:50", "03-16 00:04"]
    assert list(reading.movements["taxi_minutes"]) == [10, 6] and reading.movements["stand"][0] == "12"
    assert any("sheet Notes" in note for note in reading.notes)


BAD = {
    "empty.csv": (b"", "is empty"),
    "header.csv": (LOG.splitlines()[0] + "\n", "no rows"),
    "binary.csv": (np.random.default_rng(0).bytes(5000), "not a table"),
    "misnamed.csv": (zipped(log_csv=LOG), "not a table"),
    "cut.csv": (LOG[:-25], "row 3: 3 cells under 6"),
    "quote.csv": (LOG.replace(",NA", ',"NA'), "row 2: the last cell opens a quote"),
    "twice.csv": (LOG.replace("runway", "ATOT"), "two columns 'ATOT'"),
    "cut.csv.gz": (gzip.compress(LOG.encode())[:-12], "cut off"),
    "cut.zip": (zipped(log_csv=LOG)[:-30], "cut off"),
    "page.zip": (zipped(readme_html="hello"), "holds no table"),
    "text.xlsx": (LOG, "not what its name says"),
    "text.parquet": (LOG, "not what its name says"),
    "other.csv": ("a,b\n1,2\n", "Columns found: a, b. Give `columns"),
    "weather.csv": ("valid,metar\n1,2\n", "looks like weather"),
    "tracks.json": ("[]", "`layout="),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_gets_a_short_message_with_its_name(save, name):
    with pytest.raises(InputError, match=BAD[name][1]) as error:
        read_movements(save(BAD[name][0], name), "ORY")
    assert name in str(error.value) and len(str(error.value)) < 500


def test_missing_files_and_folders(tmp_path):
    for path, message in ((tmp_path / "none.csv", "does not exist"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=message):
            read_movements(path, "ORY")


def test_the_size_limit_counts_unpacked_bytes(save, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 3_000_000)
    text = (LOG + LOG.split("\n", 1)[1] * 40_000).encode()
    for path in (save(text), save(gzip.compress(text, 1), "log.csv.gz")):
        with pytest.raises(InputError, match=r"more than 0\.003 GB"):
            read_movements(path, "ORY")


def test_rows_keep_their_numbers_past_titles_and_blank_lines(read):
    with pytest.raises(InputError, match="row 7, column ATOT: 'soon'"):
        read("Title\n" + LOG + "\nfootnote\nAB3,2024-03-16 10:00,soon,1,2,3\n")


@pytest.mark.parametrize(
    "text", ["1234.5", "1,234.5", "1.234,5", "1 234,5", "1234,5", "1.2345E3", "１２３４.５"]
)
def test_numbers_that_can_mean_one_thing(text):
    assert number(text) == 1234.5


@pytest.mark.parametrize("text", ["1,234", "inf", "12 m", "1_000", "1.234.5"])
def test_numbers_that_cannot(text):
    with pytest.raises(ValueError, match="plain number"):
        number(text)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_written_table_reads_back_equal(hub, tmp_path, name):
    texts = ["=1+1", "'=1+1", "@a", "-5 x", "+x", "<script>", "{{x}}", "$a$", 'a,"b"', "'t Zand"]
    table = hub[:500].assign(airline=pd.array(texts * 50, "str"), fuel=np.arange(500) / 7 - 9)
    write_table(table, tmp_path / name)
    pd.testing.assert_frame_equal(read_movements(tmp_path / name, "TRIO", extra=["fuel"]), table)


def test_csv_has_offsets_and_no_formulas(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1"], "n": [-1], "t": [pd.Timestamp("2024-03-01 10:00+01:00")]})
    write_table(frame, path := tmp_path / "out.csv")
    assert path.read_text().splitlines() == ["'=a,n,t", "'=1+1,-1,2024-03-01T09:00:00+00:00"]
    assert next(open_sheets(path)).read(["=a"])["=a"].tolist() == ["=1+1"]


def test_a_failed_write_leaves_the_old_file(save, monkeypatch):
    def full_disk(self, path, **_):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    path = save("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(pd.DataFrame({"a": [1]}), path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_the_computers_zone_and_locale_change_nothing(save, monkeypatch):
    path = save(LOG.replace("2024-03-14 06:10", "1710393000").replace("2024-03-15", "15 Mar 2024"))
    for name, value in {
        "TZ": "Asia/Tokyo",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }.items():
        monkeypatch.setenv(name, value)
    code = "import sys, taxilib; print(ascii(taxilib.read_movements(sys.argv[1], 'ORY').to_csv()))"
    printed = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == ascii(read_movements(path, "ORY").to_csv())
    assert "2024-03-14 05:10:00+00:00" in printed.stdout
