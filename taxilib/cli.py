"""The `taxilib` command. Each command imports what it needs, so that `--help` is instant."""

import ast
import re
import shlex
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

from taxilib.errors import BuildError, InputError

if TYPE_CHECKING:
    from taxilib.study.definition import Study
    from taxilib.study.runner import Settings

OTHER_SEEDS = (1, 2, 3, 4)
MANY: dict[str, Any] = {"action": "append", "default": []}


def _say(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # it may lack a letter of the user's column names
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _parameters(args: Namespace) -> dict[str, Any]:
    import yaml

    try:
        return {name: yaml.safe_load(value) for name, value in args.parameter}
    except yaml.YAMLError as error:
        raise InputError(f"-p: write a value as a number, a word or a [list]. {error}") from error


def _settings(args: Namespace) -> "Settings":
    from taxilib.study.runner import Settings

    return Settings(args.workers, args.scheduler, _say)


def _pairs(option: str, given: list[str], form: str = "OURS=THEIRS") -> dict[str, str]:
    if malformed := [pair for pair in given if "=" not in pair]:
        raise InputError(f"{option} {malformed[0]}: write it as {form}.")
    return dict(pair.split("=", 1) for pair in given)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


def _reading_options(args: Namespace) -> dict[str, Any]:
    """Return the keywords of `read_flights` that were given."""
    plain = (
        "timezone",
        "utc",
        "dates",
        "extra",
        "aircraft",
        "layout",
        "phase",
        "encoding",
        "leave_out",
        "aliases",
    )
    return _given(
        {"columns": _pairs("--column", args.columns, "OURS=THEIRS, such as off_block=Pushback")}
        | {name: getattr(args, name) for name in plain}
        | {"phase_values": _pairs("--phase-value", args.phase_values, "VALUE=departure or VALUE=arrival")}
    )


def _weather_options(args: Namespace) -> dict[str, Any]:
    columns = _pairs("--weather-column", args.weather_columns)
    return _given(
        {"timezone": args.weather_timezone, "columns": columns, "running_totals": args.running_totals}
    )


@contextmanager
def _about(prefix: str, keywords: str) -> Iterator[Callable[[str], str]]:
    """Make errors name the options of the weather or the forecast, whose keywords the flights have too."""
    reworded = partial(re.sub, rf"`({keywords})\b", rf"`{prefix}_\1")
    try:
        yield reworded
    except InputError as error:
        raise InputError(reworded(str(error))) from error


def _read_weather(read: Callable[[], Any]) -> Any:
    with _about("weather", "timezone|columns") as reworded:
        weather = read()
    if weather is not None:
        weather.attrs["notes"] = [reworded(note) for note in weather.attrs.get("notes", [])]
    return weather


def _check_out(args: Namespace, table: bool = True) -> None:
    from taxilib.study.publish import check_free

    if table and args.out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--out {args.out}: the name must end in .csv or .parquet.")
    others = [args.aircraft, args.layout, getattr(args, "model", None), *getattr(args, "weather", [])]
    check_free(args.out, [*args.files, *map(Path, filter(None, others))])


def _write(frame: Any, out: Path) -> None:
    from taxilib.sources.tables import write_table
    from taxilib.study.publish import note_written

    out.parent.mkdir(parents=True, exist_ok=True)
    write_table(frame, out)
    note_written(out)
    _say(f"Wrote {len(frame):,} row{'s' * (len(frame) != 1)} to {out}")


def _report(reading: Any, weather: Any = None) -> str:
    from taxilib.sources.report import data_report, require_near

    if weather is not None:
        require_near(weather, reading.movements["airport"].iloc[0])
    return "\n".join(data_report(reading, weather).lines())


def movements(args: Namespace) -> None:
    """Turn any supported files into a movement table."""
    from taxilib.sources import read_flights

    _check_out(args)
    reading = read_flights(args.files, args.airport, **_reading_options(args))
    _say(_with_options(_report(reading), args.command))
    _write(reading.movements, args.out)


def _flights_and_weather(args: Namespace, table: bool = True) -> tuple[Any, Any]:
    from taxilib.sources import read_flights, read_weather

    args.weather = [name for pattern in args.weather for name in _matches(pattern)]
    _check_out(args, table)
    reading = read_flights(args.files, args.airport, **_reading_options(args))
    options = _given({"dates": args.dates, "encoding": args.encoding}) | _weather_options(args)
    weather = _read_weather(partial(read_weather, args.weather, **options)) if args.weather else None
    _say(_with_options(_report(reading, weather), args.command))
    return reading.movements, weather


def train(args: Namespace) -> None:
    """Fit the forecaster and save it as one file."""
    from taxilib import forecast as methods
    from taxilib.study.publish import note_written

    flights, weather = _flights_and_weather(args, table=False)
    with _about("forecast", "phase"):
        phase = args.forecast_phase or "departure"
        model = methods.train(flights, args.until, weather, phase, args.extra, **_parameters(args))
    args.out.parent.mkdir(parents=True, exist_ok=True)
    model.save(args.out)
    note_written(args.out)
    _say(f"Wrote the model of the {phase}s {f'before {args.until} ' if args.until else ''}to {args.out}")


def forecast(args: Namespace) -> None:
    """Forecast the flights that are taxiing or due at a moment, or each pushback from a date on."""
    from taxilib.forecast import TaxiForecaster, forecast_at, forecast_from

    if args.date and (args.model or args.ahead is not None):
        raise InputError(
            "--model and --ahead go with --at. With --from, a model is fitted to the earlier days."
        )
    model = TaxiForecaster.load(args.model) if args.model else None
    phase = args.forecast_phase or (model.phase if model else "departure")
    if model:
        args.extra = list(dict.fromkeys([*args.extra, *model.extra]))
        if phase != model.phase:
            raise InputError(f"{args.model} forecasts {model.phase}s. Train another with --phase {phase}.")
        if unknown := [name for name in args.extra if name not in model.extra]:
            raise InputError(f"{args.model} was trained without --extra {unknown[0]}. Leave it out.")
    flights, weather = _flights_and_weather(args)
    with _about("forecast", "phase"):
        if args.date:
            rows, summary = forecast_from(flights, args.date, weather, phase, args.extra, **_parameters(args))
            _say(f"\n{summary.to_string(float_format='{:.2f}'.format, na_rep='')}\n")
        else:
            ahead = 30 if args.ahead is None else args.ahead
            rows = forecast_at(
                flights, args.at, weather, phase, args.extra, model, ahead, **_parameters(args)
            )
            _say(
                "\n{} taxiing and {} due.".format(*((rows["status"] == s).sum() for s in ("taxiing", "due")))
            )
    _write(rows, args.out)


def _weather_by_airport(given: list[str], airports: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for item in given:
        code, _, name = item.partition("=")
        if code.upper() not in airports:
            if len(airports) > 1:
                raise InputError(f"Say which airport this weather is for: --weather {airports[0]}={item}")
            code, name = airports[0], item
        files.setdefault(code.upper(), []).extend(str(Path(one).resolve()) for one in _matches(name))
    return files


def _study_data(args: Namespace) -> tuple[dict[str, Any], list[str]]:
    """Return the `data` section of a new study, and its airports."""
    files = [str(path.resolve()) for path in args.files]
    options = {k: str(v.resolve()) if isinstance(v, Path) else v for k, v in _reading_options(args).items()}
    airports = list(dict.fromkeys(code.strip().upper() for code in args.airport or []))
    if not args.target:
        if not airports or args.unit:
            raise InputError(
                "Name the `airport` of these flights, or the `target` column of a table of factors."
            )
        weather = {"weather": _weather_by_airport(args.weather, airports)}
        return {"flights": files} | options | weather | _given(
            {"weather_options": _weather_options(args)}
        ), airports
    if unused := [*options.keys() - {"leave_out", "encoding"}, *_given({"weather": args.weather})]:
        raise InputError(f"`{unused[0]}` is for flights, and does not go with a table's `target`.")
    if len(airports) > 1:
        raise InputError("A table of factors is of one `airport`.")
    name = re.sub(r"[^A-Z0-9]+", "-", args.files[0].name.partition(".")[0].upper())[:16].strip("-") or "TABLE"
    return {"table": files} | _given({"target": args.target, "unit": args.unit}) | options, airports or [name]


def _study_report(planned: "Study", airport: str) -> str:
    from taxilib.sources import report
    from taxilib.study.data import StudyData

    files = StudyData(planned)
    if table := files.ready(airport):
        return "\n".join(report.table_lines(table))
    reading = files.reading(airport)
    text = _report(reading, _read_weather(partial(files.weather, airport)))
    try:
        report.require_enough(reading.movements)
    except InputError as error:
        raise InputError(f"{error}\n\n{text}") from None
    return text


def study(args: Namespace) -> None:
    """Make the book on your own flights, or on a ready table of factors."""
    from taxilib.study import own
    from taxilib.study.kernels import apart
    from taxilib.study.publish import WORK, alone_in
    from taxilib.study.runner import results_in

    data, airports = _study_data(args)
    planned = own.define(args.out, data, airports, _parameters(args), args.chapter)
    with own.undone_on_error(args.out), alone_in(args.out), results_in(planned.path.parent / WORK):
        for airport in airports:
            _say(_with_options(apart(_study_report, planned, airport), args.command))
        stored = own.store(planned)
    _build(stored, args)


def _build(study: "Study", args: Namespace) -> None:
    from taxilib.study.own import refresh_copies
    from taxilib.study.publish import alone_in
    from taxilib.study.site import build_study

    with alone_in(study.path.parent):
        refresh_copies(study)
        _say(f"The book is at {build_study(study, _settings(args))}")


def build(args: Namespace) -> None:
    """Execute the simulated study and compile it with the record, or build your own study."""
    from taxilib.study.definition import Study
    from taxilib.study.publish import alone_in
    from taxilib.study.site import build_book

    if args.study:
        return _build(Study.load(args.study, _parameters(args)), args)
    with alone_in(Path("_build")):
        _say(f"The book is at {build_book(Path('_build'), _settings(args), _parameters(args))}")


def edit(args: Namespace) -> None:
    """Copy one chapter into a study, set to its data. Builds then use the copy."""
    from taxilib.study import own
    from taxilib.study.definition import Study

    named = args.study or next(Path().glob("study.yml"), None)
    study = Study.load(named) if named else own.of_the_book(args.chapter, Path(f"my-{args.chapter}"))
    _say(f"Your copy is {own.copy_chapter(study, args.chapter)}")
    _say(f"Edit it, then run: taxilib build {shlex.quote(str(study.path))}")


def lab(args: Namespace) -> None:
    """Start JupyterLab with every chapter as a notebook, set to the data that its page shows."""
    from importlib.util import find_spec
    from tempfile import TemporaryDirectory

    from ipykernel.kernelspec import write_kernel_spec

    from taxilib.study.definition import BUILT_IN, Study
    from taxilib.study.kernels import environment
    from taxilib.study.own import write_notebooks

    folder = (args.study.parent if args.study else Path()) / "lab"
    write_notebooks(Study.load(args.study or BUILT_IN[0]), folder)
    if not args.study:
        write_notebooks(Study.load("simulated"), folder / "simulated")
    if args.write_only:
        return _say(f"The notebooks are in {folder}")
    if not find_spec("jupyterlab"):
        raise InputError('JupyterLab is not installed. In a clone of taxilib: pip install ".[lab]"')
    # The notebooks must run in this interpreter, whatever kernels the user has installed.
    with TemporaryDirectory() as scratch, environment(JUPYTER_PATH=scratch):
        write_kernel_spec(Path(scratch, "kernels/python3"))
        sys.exit(subprocess.call([sys.executable, "-m", "jupyterlab", *args.jupyter], cwd=folder))


def reproduce(args: Namespace) -> None:
    """Re-execute the recorded chapters and compare; exit with 1 if anything differs."""
    from taxilib.paths import in_checkout
    from taxilib.study.record import Record

    record = Record.of_the_book()
    if not (args.record or args.record_seeds):
        sys.exit(0 if record.check(args.chapter, _settings(args)) else 1)
    if not in_checkout():
        raise InputError("The record can be rewritten only in a checkout of taxilib.")
    if args.record:
        record.rewrite(args.chapter, _settings(args))
    if args.record_seeds:
        record.try_seeds(OTHER_SEEDS, _settings(args))


def bts(args: Namespace) -> None:
    """Download months of US flights from the Bureau of Transportation Statistics."""
    from taxilib.sources.download import fetch_bts

    _say("\n".join(map(str, fetch_bts(args.first, args.last or args.first, args.out))))


def metar(args: Namespace) -> None:
    """Download an airport's weather reports from the Iowa Environmental Mesonet."""
    from taxilib.sources.download import fetch_metar

    _say("\n".join(map(str, fetch_metar(args.station, args.start, args.end, args.out))))


def _add_reading(parser: ArgumentParser, out: str, **airport: Any) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="CSV, gz, zip, xlsx or Parquet")
    airport = airport or {"required": True, "help": "IATA or ICAO code"}
    parser.add_argument("--airport", metavar="CODE", **airport)
    parser.add_argument("--out", required=True, type=Path, help=out)
    add = parser.add_argument_group("reading the files").add_argument
    add(
        "--column",
        dest="columns",
        **MANY,
        metavar="OURS=THEIRS",
        help="name one of your columns",
    )
    add("--extra", **MANY, metavar="NAME", help="keep a column of yours as a factor")
    add("--timezone", metavar="ZONE", help="the airport's zone, such as Europe/Paris (default: looked up)")
    add("--utc", action="store_true", help="times with no offset are UTC (default: the airport's time)")
    add(
        "--dates",
        choices=("day-first", "month-first", "year-first"),
        help="the order of dates such as 01/02/2024",
    )
    add(
        "--only",
        dest="phase",
        choices=("departure", "arrival"),
        help="what a one-direction file holds, if it does not say",
    )
    add("--aircraft", type=Path, metavar="FILE", help="aircraft models by tail number")
    add("--layout", type=Path, metavar="FILE", help="the airport's map: OpenStreetMap or apt.dat")
    add("--encoding", metavar="NAME", help="such as gbk (default: UTF-8, UTF-16 or Windows Western)")
    add("--leave-out", **MANY, metavar="NAME", help="ignore a column of yours")
    add("--phase-value", dest="phase_values", **MANY, metavar="VALUE=PHASE", help="such as S=departure")
    add("--alias", dest="aliases", **MANY, metavar="CODE", help="another code of the same airport")


def _add_weather(parser: ArgumentParser, file: str) -> None:
    add = parser.add_argument_group("weather").add_argument
    add("--weather", **MANY, metavar=file, help="may repeat; after the flight files, it takes several")
    add(
        "--weather-column",
        dest="weather_columns",
        **MANY,
        metavar="OURS=THEIRS",
        help="name one of its columns",
    )
    add("--weather-timezone", metavar="ZONE", help="the zone of its times, where they do not say")
    add(
        "--running-total",
        dest="running_totals",
        **MANY,
        metavar="NAME",
        help="a column that adds up the hours",
    )


def _add_parameters(parser: ArgumentParser, whose: str) -> None:
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        **MANY,
        metavar=("NAME", "VALUE"),
        help=f"set {whose}",
    )


def _add_forecasting(parser: ArgumentParser) -> None:
    phases = ("departure", "arrival")
    parser.add_argument(
        "--phase", dest="forecast_phase", choices=phases, help="taxi-out (default) or taxi-in"
    )
    _add_weather(parser, "FILE")
    _add_parameters(parser, "the forecaster's n_trees, random_state or early_runway")


def _add_chapters(parser: ArgumentParser) -> None:
    parser.add_argument("--chapter", **MANY, metavar="NAME", help="only this one; may repeat")


def _add_running(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=int, choices=range(1, 65), default=2, metavar="N", help="chapters at a time (2)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run each airport's work on this Dask cluster")


def parser() -> ArgumentParser:
    """Return the parser of every command."""
    top = ArgumentParser(prog="taxilib", description="An executable book on predicting aircraft taxi time.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, among: Any = commands) -> ArgumentParser:
        added = among.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        added.set_defaults(run=run, command=added)
        return added

    sub = command(build)
    sub.add_argument("study", nargs="?", type=Path, metavar="STUDY.yml", help="your own study's definition")
    _add_parameters(sub, "a parameter in every executed chapter that has it")
    _add_running(sub)

    sub = command(edit)
    sub.add_argument("chapter", metavar="CHAPTER", help="its name, such as clustering")
    sub.add_argument(
        "--study",
        type=Path,
        metavar="STUDY.yml",
        help="default: the study.yml here, or else a new study, my-CHAPTER, on the book's own data",
    )

    sub = command(lab)
    sub.add_argument("--study", type=Path, metavar="STUDY.yml", help="your own study (default: the book)")
    sub.add_argument("--write-only", action="store_true", help="write the notebooks to lab/, and stop")
    sub.add_argument("jupyter", nargs="*", metavar="OPTION", help="JupyterLab's own, after --")

    sub = command(reproduce)
    _add_chapters(sub)
    sub.add_argument("--record", action="store_true", help="rewrite the record instead (in a checkout)")
    sub.add_argument("--record-seeds", action="store_true", help="record the verdicts under four more seeds")
    _add_running(sub)

    _add_reading(command(movements), "the table to write: .csv or .parquet")

    sub = command(train)
    _add_reading(sub, "the model to write, such as man.taxi")
    sub.add_argument("--until", metavar="DATE", help="learn from the days before this one (default: all)")
    _add_forecasting(sub)

    sub = command(forecast)
    _add_reading(sub, "the forecasts to write: .csv or .parquet")
    when = sub.add_mutually_exclusive_group(required=True).add_argument
    when("--at", action="append", metavar="TIME", help="now, or YYYY-MM-DDTHH:MM at the airport; may repeat")
    when("--from", dest="date", metavar="DATE", help="a back-test from this local midnight, YYYY-MM-DD")
    sub.add_argument(
        "--model", type=Path, help="one saved by taxilib train (default: fit to the earlier days)"
    )
    sub.add_argument("--ahead", type=float, metavar="MINUTES", help="include flights due within this (30)")
    _add_forecasting(sub)

    sub = command(study)
    _add_reading(
        sub,
        "a new folder for the book",
        action="append",
        help="IATA or ICAO code; may repeat",
    )
    _add_weather(sub, "[CODE=]FILE")
    add = sub.add_argument_group("a ready table of factors, in place of flights").add_argument
    add("--target", metavar="COLUMN", help="the column of taxi times")
    add("--unit", choices=("minutes", "seconds", "hours"), help="that column's unit (default: minutes)")
    _add_chapters(sub)
    _add_parameters(sub, "a parameter in every chapter that has it")
    _add_running(sub)

    services = commands.add_parser("fetch", help="Download flights or weather.").add_subparsers(required=True)
    flights, weather = command(bts, services), command(metar, services)
    flights.add_argument("first", help="the first month, YYYY-MM")
    flights.add_argument("last", nargs="?", help="the last month (default: the first)")
    weather.add_argument("station", help="the airport's code")
    weather.add_argument("start", help="the first day, YYYY-MM-DD")
    weather.add_argument("end", help="the last day")
    for sub in (flights, weather):
        sub.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="the folder (default: here)")
    return top


def _arguments(argv: list[str] | None) -> Namespace:
    """Parse a command line. The files that a pattern such as `--weather *.csv` adds are weather too."""
    top = parser()
    args, rest = top.parse_known_args(argv)
    if getattr(args, "weather", None) and not any(word.startswith("-") for word in rest):
        args.weather += rest
    elif rest:
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    if hasattr(args, "files"):
        args.files = [Path(name) for path in args.files for name in _matches(str(path))]
    return args


def _matches(pattern: str) -> list[str]:
    """Return the files that a name stands for: a Windows shell leaves a pattern as it is."""
    return [pattern] if Path(pattern).exists() else sorted(glob(pattern)) or [pattern]  # noqa: PTH207


def _with_options(message: str, command: ArgumentParser) -> str:
    """Return a library's message with each `keyword` or `keyword=value` as this command's option."""
    options = {action.dest: action.option_strings[-1] for action in command._actions if action.option_strings}

    def option(match: re.Match[str]) -> str:
        if not (name := options.get(match[1])):
            return match[0]
        try:
            value = ast.literal_eval(match[2] or "True")
        except (ValueError, SyntaxError):
            value = match[2]
        values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
        words = values if isinstance(values, list | tuple) else [values]
        return " ".join(name if word is True else f"{name} {shlex.quote(str(word))}" for word in words)

    return re.sub(r"`(\w+)(?:=([^`]+))?`", option, message)


def main(argv: list[str] | None = None) -> None:
    """Run a command; what a user can mend is a short message and exit status 2."""
    args = _arguments(argv)
    try:
        args.run(args)
    except (InputError, BuildError, OSError) as error:
        print(f"taxilib: {_with_options(str(error), args.command)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("taxilib: interrupted; earlier results are as they were.", file=sys.stderr)
        sys.exit(130)
