import hashlib
import io
import re
import shutil
import ssl
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from taxilib.errors import InputError
from taxilib.sources import download

METARS = b"station,valid,metar\nORD,2024-01-01 00:51,KORD 010051Z 00000KT 10SM CLR 01/M01\n"
with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
    archive.writestr("flights.csv", "a,b\n1,2\n")
MONTH = packed.getvalue()


@pytest.fixture
def server(monkeypatch):
    """A local server that gives its `answers` in turn: a status, a body, or a body and a false length."""
    state = SimpleNamespace(answers=[], asked=[], waits=[], agents=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            state.agents.append(self.headers["User-Agent"])
            answer = state.answers.pop(0) if len(state.answers) > 1 else state.answers[0]
            body, length = answer if isinstance(answer, tuple) else (answer, None)
            self.send_response(body if isinstance(body, int) else 200)
            if body == 429:
                self.send_header("Retry-After", "30")
            if length:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(b"" if isinstance(body, int) else body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        state.httpd = httpd
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "BTS_URL", state.url + "/{}_{}.zip")
        monkeypatch.setattr(download, "METAR_URL", state.url + "/asos.py")
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=state.waits.append))
        yield state
        httpd.shutdown()


def test_months_are_fetched_once_and_politely(server, tmp_path):
    server.answers = [MONTH]
    for _ in range(2):
        paths = download.fetch_bts("2023-12", "2024-01", tmp_path)
    assert [path.name for path in paths] == ["bts-2023-12.zip", "bts-2024-01.zip"]
    assert server.asked == ["/2023_12.zip", "/2024_1.zip"] and server.waits == [1, 1]
    assert all(agent.startswith("taxilib/") for agent in server.agents)


def test_passing_failures_are_retried(server, tmp_path):
    server.answers = [503, 429, (MONTH[:50], len(MONTH)), b"<html>Busy</html>", MONTH]
    assert download.fetch_bts("2024-01", "2024-01", tmp_path)[0].read_bytes() == MONTH
    assert server.waits == [1, 2, 30, 18, 54]


@pytest.mark.parametrize(
    ("answer", "tries", "message"), [(404, 1, "answered 404. BTS publishes"), (MONTH[:-9], 5, "incomplete")]
)
def test_a_failure_leaves_nothing(server, tmp_path, answer, tries, message):
    server.answers = [answer]
    with pytest.raises(InputError, match=message):
        download.fetch_bts("2024-01", "2024-01", tmp_path)
    assert len(server.asked) == tries and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "station"), [("kord", "ORD"), ("ORD", "ORD"), ("MAN", "EGCC"), ("HNL", "PHNL"), ("MLH", "LFSB")]
)
def test_metars_cover_the_local_days(server, tmp_path, code, station):
    server.answers = [METARS[:-9], METARS]
    for _ in range(2):
        (path,) = download.fetch_metar(code, "2024-01-01", "2024-02-29", tmp_path)
    assert path.read_bytes() == METARS and len(server.asked) == 2
    assert (
        f"station={station}&data=metar&sts=2023-12-31T00:00:00Z&ets=2024-03-02T00:00:00Z" in server.asked[0]
    )


def test_mistakes_are_named(server, tmp_path):
    server.answers = [METARS.splitlines(keepends=True)[0]]
    for fetch, arguments, message in (
        (download.fetch_metar, ("XXXX", "2024-01-01", "2024-01-02"), "no reports"),
        (download.fetch_metar, ("Dallas", "2024-01-01", "2024-01-02"), "not a station"),
        (download.fetch_bts, ("2024-02", "2024-01"), "before it starts"),
        (download.fetch_bts, ("January", "2024-01"), "YYYY-MM"),
        (download.fetch_bts, ("1990-01", "1990-02"), "from 2000-01"),
        (download.fetch_bts, ("1999-12", "2000-02"), "download form"),
        (download.fetch_bts, ("2024-01", "2999-01"), "future"),
    ):
        with pytest.raises(InputError, match=message):
            fetch(*arguments, tmp_path)
    assert len(server.asked) == 1 and not list(tmp_path.iterdir())


def test_locate_checks_what_it_downloads(server, save, tmp_path, monkeypatch):
    listing = save(
        f"a.csv: {{url: '{server.url}/a', begins: station}}\n"
        f"b.csv: {{url: '{server.url}/b', sha256: '{hashlib.sha256(METARS).hexdigest()}'}}\n",
        "downloads.yml",
    )
    monkeypatch.setattr(download, "bundled", lambda _: listing)
    monkeypatch.setenv("TAXILIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TAXILIB_DATA", raising=False)
    server.answers = [b"<html>", METARS, METARS[:-1], METARS]
    assert [download.locate(name).read_bytes() for name in ("a.csv", "b.csv", "a.csv")] == [METARS] * 3
    assert server.asked == ["/a", "/a", "/b", "/b"]
    monkeypatch.setenv("TAXILIB_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"has no a\.csv"):
        download.locate("a.csv")


def test_a_refused_file_can_be_supplied_by_hand_and_is_checked(server, save, tmp_path, monkeypatch):
    entry = f"{{url: '{server.url}/b', sha256: '{hashlib.sha256(METARS).hexdigest()}'}}"
    monkeypatch.setattr(download, "bundled", lambda _: save(f"in/b.csv: {entry}", "downloads.yml"))
    monkeypatch.setenv("TAXILIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TAXILIB_DATA", raising=False)
    server.answers = [403]
    with pytest.raises(InputError, match="answered 403") as refusal:
        download.locate("in/b.csv")
    place = Path(re.search(r"save the file as (.*)\.$", str(refusal.value))[1])
    place.write_bytes(b"<html>Sign in</html>")
    with pytest.raises(InputError, match="is not the file"):
        download.locate("in/b.csv")
    place.write_bytes(METARS)
    assert download.locate("in/b.csv") == place and len(server.asked) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_is_named_and_not_retried(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.httpd.socket = context.wrap_socket(server.httpd.socket, server_side=True)
    monkeypatch.setattr(download, "BTS_URL", download.BTS_URL.replace("http:", "https:"))
    with pytest.raises(InputError, match=r"CERTIFICATE_VERIFY_FAILED.*REQUESTS_CA_BUNDLE"):
        download.fetch_bts("2024-01", "2024-01", tmp_path)
    assert server.waits == [1]
