"""The `taxilib` command. Each command imports what it needs, so that `--help` is instant."""

import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from taxilib.errors import BuildError, InputError

if TYPE_CHECKING:
    from taxilib.study.runner import Settings

OTHER_SEEDS = (1, 2, 3, 4)
SEVERAL = "may repeat; after the flight files, it takes several"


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


def _reading_options(args: Namespace) -> dict[str, Any]:
    """Return the options of `read_flights` that were given."""
    if malformed := [pair for pair in args.column if "=" not in pair]:
        raise InputError(f"--column {malformed[0]}: write it as OURS=THEIRS, such as off_block=Pushback.")
    options = {"columns": dict(pair.split("=", 1) for pair in args.column)}
    names = ("timezone", "utc", "dates", "extra", "aircraft", "layout")
    options |= {name: getattr(args, name) for name in names} | {"phase": args.only}
    return {name: value for name, value in options.items() if value}


def _check_out(args: Namespace, *others: Path) -> None:
    from taxilib.study.publish import check_free

    if args.out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--out {args.out}: the name must end in .csv or .parquet.")
    check_free(args.out, [*args.files, *filter(None, (args.aircraft, args.layout)), *others])


def _write(frame: Any, out: Path) -> None:
    from taxilib.sources.tables import write_table
    from taxilib.study.publish import note_written

    out.parent.mkdir(parents=True, exist_ok=True)
    write_table(frame, out)
    note_written(out)
    _say(f"Wrote {len(frame):,} rows to {out}")


def _report(reading: Any, weather: Any = None) -> None:
    from taxilib.sources.report import data_report, require_near

    if weather is not None:
        require_near(weather, reading.movements["airport"].iloc[0])
    _say("\n".join(data_report(reading, weather).lines()))


def movements(args: Namespace) -> None:
    """Turn any supported files into a movement table."""
    from taxilib.sources import read_flights

    _check_out(args)
    reading = read_flights(args.files, args.airport, **_reading_options(args))
    _report(reading)
    _write(reading.movements, args.out)


def forecast(args: Namespace) -> None:
    """Learn before a date, and forecast each flight from that date on."""
    from taxilib.forecast import forecast_from
    from taxilib.sources import read_flights, read_weather

    _check_out(args, *map(Path, args.weather))
    reading = read_flights(args.files, args.airport, **_reading_options(args))
    weather = read_weather(args.weather, dates=args.dates) if args.weather else None
    _report(reading, weather)
    rows, summary = forecast_from(
        reading.movements, args.date, weather, args.phase, tuple(args.extra), **_parameters(args)
    )
    _say(f"\n{summary.to_string(float_format='{:.2f}'.format, na_rep='')}\n")
    _write(rows, args.out)


def _weather_by_airport(given: list[str], airports: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for item in given:
        code, _, name = item.partition("=")
        if code.upper() not in airports:
            if len(airports) > 1:
                raise InputError(f"Say which airport this weather is for: --weather {airports[0]}={item}")
            code, name = airports[0], item
        files.setdefault(code.upper(), []).append(str(Path(name).resolve()))
    return files


def study(args: Namespace) -> None:
    """Make the whole book on your own files."""
    from taxilib.sources.report import require_enough
    from taxilib.study import own
    from taxilib.study.data import StudyData
    from taxilib.study.runner import results_in
    from taxilib.study.site import WORK, build_study

    airports = list(dict.fromkeys(code.upper() for code in args.airport))
    data: dict[str, Any] = {"flights": [str(path.resolve()) for path in args.files]}
    data |= {k: str(v.resolve()) if isinstance(v, Path) else v for k, v in _reading_options(args).items()}
    data["weather"] = _weather_by_airport(args.weather, airports)
    planned = own.define(args.out, data, airports, _parameters(args))
    with own.undone_on_error(args.out), results_in(planned.path.parent / WORK):
        files = StudyData(planned)
        for airport in airports:
            reading = files.reading(airport)
            _report(reading, files.weather(airport))
            require_enough(reading.movements)
    _say(f"The book is at {build_study(own.create(planned), _settings(args))}")


def build(args: Namespace) -> None:
    """Execute the simulated study and compile it with the record, or build your own study."""
    from taxilib.study.definition import Study
    from taxilib.study.site import build_book, build_study

    if args.study:
        page = build_study(Study.load(args.study, _parameters(args)), _settings(args))
    else:
        page = build_book(Path("_build"), _settings(args), _parameters(args), _manuals())
    _say(f"The book is at {page}")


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
    parser.add_argument("--airport", required=True, metavar="CODE", **{"help": "IATA or ICAO code"} | airport)
    parser.add_argument("--out", required=True, type=Path, help=out)
    add = parser.add_argument_group("reading the files").add_argument
    add("--column", action="append", default=[], metavar="OURS=THEIRS", help="name one of your columns")
    add("--extra", action="append", default=[], metavar="NAME", help="keep a column of yours as a factor")
    add("--timezone", metavar="ZONE", help="the airport's zone, such as Europe/Paris (default: looked up)")
    add("--utc", action="store_true", help="times with no offset are UTC (default: the airport's time)")
    add("--dates", choices=("day-first", "month-first"), help="the order of dates such as 01/02/2024")
    add(
        "--only", choices=("departure", "arrival"), help="what a one-direction file holds, if it does not say"
    )
    add("--aircraft", type=Path, metavar="FILE", help="aircraft models by tail number")
    add("--layout", type=Path, metavar="FILE", help="the airport's OpenStreetMap layout, to read tracks")


def _add_parameters(parser: ArgumentParser, whose: str) -> None:
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help=f"set {whose}",
    )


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
        added.set_defaults(run=run)
        return added

    sub = command(build)
    sub.add_argument("study", nargs="?", type=Path, metavar="STUDY.yml", help="your own study's definition")
    _add_parameters(sub, "a parameter in every executed chapter that has it")
    _add_running(sub)

    sub = command(reproduce)
    sub.add_argument(
        "--chapter", action="append", default=[], metavar="NAME", help="only this one; may repeat"
    )
    sub.add_argument("--record", action="store_true", help="rewrite the record instead (in a checkout)")
    sub.add_argument("--record-seeds", action="store_true", help="record the verdicts under four more seeds")
    _add_running(sub)

    _add_reading(command(movements), "the table to write: .csv or .parquet")

    sub = command(forecast)
    _add_reading(sub, "the forecasts to write: .csv or .parquet")
    sub.add_argument(
        "--from", dest="date", required=True, metavar="DATE", help="YYYY-MM-DD, at local midnight"
    )
    sub.add_argument(
        "--phase", choices=("departure", "arrival"), default="departure", help="taxi-out (default) or taxi-in"
    )
    sub.add_argument("--weather", action="append", default=[], metavar="FILE", help=SEVERAL)
    _add_parameters(sub, "the forecaster's n_trees or random_state")

    sub = command(study)
    _add_reading(sub, "a new folder for the book", action="append", help="IATA or ICAO code; may repeat")
    sub.add_argument("--weather", action="append", default=[], metavar="[CODE=]FILE", help=SEVERAL)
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


def _manuals(of: ArgumentParser | None = None) -> dict[str, str]:
    """Return each command's help, for the guide's page of commands."""
    of = of or parser()
    groups = [action.choices for action in of._actions if isinstance(action.choices, dict)]
    if groups:
        return {name: text for command in groups[0].values() for name, text in _manuals(command).items()}
    of.formatter_class = partial(HelpFormatter, width=80, max_help_position=26)
    return {of.prog: of.format_help()}


def _arguments(argv: list[str] | None) -> Namespace:
    """Parse a command line. The files that a pattern such as `--weather *.csv` adds are weather too."""
    top = parser()
    args, rest = top.parse_known_args(argv)
    if getattr(args, "weather", None) and not any(word.startswith("-") for word in rest):
        args.weather += rest
    elif rest:
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    return args


def main(argv: list[str] | None = None) -> None:
    """Run a command; what a user can mend is a short message and exit status 2."""
    args = _arguments(argv)
    try:
        args.run(args)
    except (InputError, BuildError, OSError) as error:
        print(f"taxilib: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("taxilib: interrupted; earlier results are as they were.", file=sys.stderr)
        sys.exit(130)
