import gzip
import io
from contextlib import redirect_stdout

import pytest

from taxilib import cli

LOG = "airport,phase,block_time,runway_time\nORY,departure,2024-03-01T08:00Z,2024-03-01T08:12Z\n"


@pytest.fixture
def refused(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command which must fail cleanly, and returns its message."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            cli.main(line.split())
        assert stop.value.code == 2
        assert (tmp_path / "log.csv").read_text() == LOG
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "command", ["movements --out o.csv", "study --out o", "forecast --from 2024-03-01 --out o.csv"]
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.csv", b""),
        ("binary.csv", bytes(range(256)) * 9),
        ("cut.csv.gz", gzip.compress(LOG.encode(), mtime=0)[:-20]),
        ("not.xlsx", LOG.encode()),
        ("elsewhere.csv", LOG.replace("ORY", "CDG").encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_gets_a_short_message_and_nothing_is_written(
    refused, tmp_path, command, name, content
):
    (tmp_path / name).write_bytes(content)
    message = refused(f"{command} {name} --airport ORY")
    assert len(message) < 500
    assert name in message or "CDG" in message
    assert {path.name for path in tmp_path.iterdir()} == {name, "log.csv"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("movements log.csv --airport ORY --out log.csv", "one of the input files"),
        ("movements log.csv --airport ORY --out a.txt", ".csv or .parquet"),
        ("movements log.csv --airport ORY --out a.csv --column AOBT", "OURS=THEIRS"),
        ("study log.csv --airport ORY --out .", "not a taxilib study"),
        ("study log.csv --airport ORY --out log.csv", "not a taxilib study"),
        ("study log.csv --airport ORY --out book", "14 days"),
        ("study log.csv --airport ORY --out book -p sede 1", "'sede'"),
        ("study log.csv --airport ORY --airport CDG --weather w.csv --out book", "--weather ORY=w.csv"),
        ("study log.csv --out book", "Name the --airport"),
        ("study log.csv --out book --target taxi --utc", "--utc is for flights"),
        ("study log.csv --airport ORY --out book --chapter costs", "no chapter 'costs'"),
        ("edit costs", "no chapter 'costs'"),
        ("build missing.yml", "Cannot read the study"),
        ("reproduce --chapter nothing", "no recorded chapter 'nothing'"),
    ],
)
def test_a_wrong_command_names_the_cause(refused, line, cause):
    assert cause in refused(line)


def metars(path, station, day=1):
    path.write_text(f"valid,metar\n2024-03-0{day} 08:00,{station} 0{day}0800Z 24015KT CAVOK 20/10 Q1013\n")


@pytest.mark.parametrize("command", ["study --out o", "forecast --from 2024-03-01 --out o.csv"])
def test_another_citys_weather_is_refused(refused, tmp_path, command):
    metars(tmp_path / "w.csv", "LFMN")
    # By hand: Nice is 563 km south of Orly and 375 km east.
    assert "LFMN, 676 km away" in refused(f"{command} log.csv --airport ORY --weather w.csv")
    assert not list(tmp_path.glob("o*"))


@pytest.mark.parametrize(
    "files",
    [
        "log.csv --weather a.csv b.csv",
        "log.csv --weather a.csv --weather b.csv",
        "--weather a.csv --weather b.csv log.csv",
    ],
)
@pytest.mark.parametrize("command", ["study --out o", "forecast --from 2024-03-01 --out o.csv"])
def test_every_weather_file_is_read(refused, tmp_path, command, files):
    metars(tmp_path / "a.csv", "LFPO")
    metars(tmp_path / "b.csv", "LFPG", day=2)
    assert "a.csv, b.csv is from several stations" in refused(f"{command} {files} --airport ORY")


def test_a_stray_word_is_refused(refused):
    assert "unrecognized" in refused("study log.csv --airport ORY --out o --weather w.csv --sede 1")
    assert "unrecognized" in refused("study log.csv --airport ORY --out o more.csv")


def test_a_terminal_that_lacks_a_letter_does_not_stop_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAXILIB_CACHE", "cache")
    (tmp_path / "log.csv").write_text(LOG.replace("time\n", "time,Ж\n").replace("Z\n", "Z,x\n"), "utf-8")
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii")) as terminal:
        cli.main(["movements", "log.csv", "--airport", "ORY", "--out", "o.csv"])
    assert rb"\u0416" in terminal.buffer.getvalue() and ",12.0" in (tmp_path / "o.csv").read_text()


def test_a_cache_that_cannot_be_written_is_named_before_anything_is_written(refused, tmp_path, monkeypatch):
    monkeypatch.setenv("TAXILIB_CACHE", str(tmp_path / "log.csv/cache"))
    assert "Set TAXILIB_CACHE" in refused("movements log.csv --airport ORY --out o.csv")
    assert not (tmp_path / "o.csv").exists()


def test_a_pattern_that_the_shell_left_alone_is_expanded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAXILIB_CACHE", "cache")
    for day in "12":
        (tmp_path / f"day{day}.csv").write_text(LOG.replace("-01T", f"-0{day}T"))
    cli.main(["movements", "day*.csv", "--airport", "ORY", "--out", "o.csv"])
    assert (tmp_path / "o.csv").read_text().count(",12.0") == 2


@pytest.mark.parametrize(
    ("keyword", "option"),
    [
        ('`dates="day-first"`', "--dates day-first"),
        ("`utc=True` or `layout`", "--utc or --layout"),
        ('`columns={"takeoff": "Up; rm x", "runway": "R"}`', "--column 'takeoff=Up; rm x' --column runway=R"),
        ('`phase="arrival"`, `extra=["a"]`', "--only arrival, --extra a"),
        ("`n_trees=3`", "`n_trees=3`"),
    ],
)
def test_the_command_line_names_its_option_where_python_names_a_keyword(keyword, option):
    command = cli.parser().parse_args(["movements", "a", "--airport", "B", "--out", "c"]).command
    assert cli._with_options(f"Add {keyword}.", command) == f"Add {option}."
