"""Public data from the web. A file appears under its name only once it is whole and checked."""

import datetime as dt
import hashlib
import os
import re
import time
import zipfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
import requests
import tenacity
import yaml

from taxilib.errors import InputError
from taxilib.paths import bundled, cache_folder
from taxilib.sources import airports, files
from taxilib.sources.files import FilePath

BTS_URL = (
    "https://transtats.bts.gov/PREZIP/On_Time_Reporting_Carrier_On_Time_Performance_1987_present_{}_{}.zip"
)
METAR_URL = "https://mesonet.agron.iastate.edu/cgi-bin/request/asos.py"
FIRST_BTS_MONTH = pd.Period("2000-01")  # taxi times begin in 1995, but the 1990s have no monthly files
PAUSE_SECONDS = 1.0
TRIES = 5
TIMEOUT_SECONDS = 120


def locate(name: str) -> Path:
    """Return a file of ``data/downloads.yml``: from the folder ``TAXILIB_DATA``, or downloaded once."""
    known = yaml.safe_load(bundled("data/downloads.yml").read_text(encoding="utf-8"))
    if name not in known:
        raise InputError(f"{name} does not exist, and is none of the public files: {', '.join(known)}.")
    if folder := os.environ.get("TAXILIB_DATA"):
        if not Path(folder, name).is_file():
            raise InputError(
                f"TAXILIB_DATA ({folder}) has no {name}. Save {known[name]['url']} there under that name, "
                "or unset TAXILIB_DATA to download it."
            )
        return Path(folder, name)
    entry, path = known[name], cache_folder() / "downloads" / name

    def check(partial: Path) -> None:
        if "sha256" in entry and hashlib.sha256(partial.read_bytes()).hexdigest() != entry["sha256"]:
            raise InputError("its checksum is wrong")
        _check_text(partial, entry.get("begins", ""))

    if path.exists() and "sha256" in entry:  # it may have been saved by hand
        try:
            check(path)
        except InputError:
            raise InputError(f"{path} is not the file at {entry['url']}. Delete it and try again.") from None
    return path if path.exists() else _download(entry["url"], path, check)


def fetch_bts(first: str, last: str, folder: FilePath) -> list[Path]:
    """Download BTS's national on-time files, and return their paths. Months already there are kept.

    Args:
        first: The first month, as YYYY-MM.
        last: The last month, included.
        folder: Where the files go, as ``bts-YYYY-MM.zip``.
    """
    months = pd.period_range(*_span(first, last, "%Y-%m", "YYYY-MM"), freq="M")
    if months[0] < FIRST_BTS_MONTH:
        raise InputError(
            f"BTS has monthly files with taxi times from {FIRST_BTS_MONTH} on, and none for {first}. "
            "For 1995 to 1999, use the download form at www.transtats.bts.gov; earlier years have none."
        )
    paths = [Path(folder, f"bts-{month}.zip") for month in months]
    for month, path in zip(months, paths, strict=True):
        if not zipfile.is_zipfile(path):
            advice = "BTS publishes a month about three months later."
            _download(BTS_URL.format(month.year, month.month), path, _check_zip, advice)
    return paths


def fetch_metar(station: str, start: str | dt.date, end: str | dt.date, folder: FilePath) -> list[Path]:
    """Download an airport's METARs from the Iowa Environmental Mesonet, and return the files' paths.

    Args:
        station: The airport's IATA or ICAO code.
        start: The first local day, as YYYY-MM-DD.
        end: The last local day, included. A day is added on each side, to cover any time zone.
        folder: Where the files go, one for each calendar year. Finished ones already there are kept.
    """
    if not re.fullmatch(r"[A-Z0-9]{3,4}", station := station.strip().upper()):
        raise InputError(f"{station!r} is not a station. Give an IATA or ICAO code, such as DFW or EGLL.")
    icao = airports.codes(station)[0]
    # The service knows the contiguous United States by three letters, and everywhere else by four.
    name = icao[1:] if len(icao) == 4 and icao.startswith("K") else icao
    first, last = _span(str(start), str(end), "%Y-%m-%d", "YYYY-MM-DD")
    paths = []
    for year in range(first.year, last.year + 1):
        since, until = max(first, dt.date(year, 1, 1)), min(last, dt.date(year, 12, 31))
        path = Path(folder, f"metar-{station}-{since}-to-{until}.csv")
        after = until + dt.timedelta(days=2)
        # A file fetched before its period was over lacks the later reports.
        if not path.exists() or dt.datetime.fromtimestamp(path.stat().st_mtime, dt.UTC).date() < after:
            query = {
                "station": name,
                "data": "metar",
                "sts": f"{since - dt.timedelta(days=1)}T00:00:00Z",
                "ets": f"{after}T00:00:00Z",
                "tz": "UTC",
                "format": "onlycomma",
                "report_type": [3, 4],  # routine and special
            }
            _download(f"{METAR_URL}?{urlencode(query, doseq=True, safe=':')}", path, _check_metars)
        paths.append(path)
    return paths


class _NoReports(InputError):
    """The service answered in full and has nothing, so asking again is useless."""


def _span(first: str, last: str, pattern: str, spelt: str) -> tuple[dt.date, dt.date]:
    try:
        start, end = (dt.datetime.strptime(text, pattern).date() for text in (first, last))
    except ValueError:
        raise InputError(f"Write the period as {spelt}, not as {first!r} to {last!r}.") from None
    if end < start:
        raise InputError(f"The period ends ({last}) before it starts ({first}). Swap the two.")
    if end > dt.datetime.now(dt.UTC).date() + dt.timedelta(days=1):
        raise InputError(f"{last} is in the future. End the period earlier.")
    return start, end


def _download(url: str, path: Path, check: Callable[[Path], None], advice: str = "") -> Path:
    """Fetch a file, one request a second, trying again after a passing failure."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_passing),
        stop=tenacity.stop_after_attempt(TRIES),
        wait=_wait,
        sleep=time.sleep,
        reraise=True,
    )
    time.sleep(PAUSE_SECONDS)
    try:
        return retrying(_fetch, url, path, check)
    except requests.HTTPError as error:
        cause = f"the server answered {error.response.status_code}. {advice}"
    except requests.exceptions.SSLError as error:
        cause = (
            f"its certificate was refused, or the secure connection failed ({error}). Behind a proxy that "
            "inspects traffic, set REQUESTS_CA_BUNDLE to your organisation's certificates."
        )
    except requests.RequestException as error:
        cause = f"the connection failed ({type(error).__name__})."
    except _NoReports:
        raise
    except InputError:
        cause = "what came was incomplete or not the data."
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another folder.") from None
    raise InputError(
        f"Cannot download {url}: {cause.strip()} Try again later, since finished files are kept; "
        f"or open that address in a browser and save the file as {path}."
    )


def _fetch(url: str, path: Path, check: Callable[[Path], None]) -> Path:
    import pooch  # its progress bar warns when imported in a notebook, so only a download imports it

    # Harvard Dataverse has refused the agent that `requests` sends by default.
    headers = {"User-Agent": f"taxilib/{version('taxilib')}"}
    get = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=TIMEOUT_SECONDS, headers=headers)
    with files.replacing(path) as partial:
        get(url, str(partial), None)
        check(partial)
    return path


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    lasting = isinstance(error, requests.exceptions.SSLError | _NoReports)
    return isinstance(error, requests.RequestException | InputError) and not lasting


def _wait(state: tenacity.RetryCallState) -> float:
    """Return the seconds before the next try: ever longer, and at least what the server asked for."""
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = "" if response is None else response.headers.get("Retry-After", "")
    return max(
        tenacity.wait_exponential(2, exp_base=3)(state), min(int(asked), 300) if asked.isdecimal() else 0
    )


def _check_text(path: Path, begins: str) -> None:
    with files.explained(path), files.unpacked(path) as stream:
        if not re.match(begins.encode(), stream.read(100).lstrip(b'\xef\xbb\xbf"')):
            raise InputError("it is not the data")
        while stream.read(2**24):
            pass


def _check_zip(path: Path) -> None:
    with files.explained(path), zipfile.ZipFile(path) as archive:
        if archive.testzip() or not any(name.lower().endswith(".csv") for name in archive.namelist()):
            raise InputError("it is damaged")


def _check_metars(path: Path) -> None:
    text = path.read_text(encoding="latin-1")
    rows = text.splitlines()
    if not (text.startswith("station,valid") and text.endswith("\n") and "," in rows[-1]):
        raise InputError("it is cut off")
    if len(rows) == 1:
        raise _NoReports(
            f"The service has no reports for {path.stem}. Check the station's code and the dates."
        )
