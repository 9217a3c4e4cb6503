"""Opening and replacing files: compression, size limits, and failures put into words."""

import bz2
import gzip
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError

from taxilib.errors import InputError

# Set so that a file at the limit is read in 4 GB of memory. A year of BTS flights is 0.7 GB.
MAX_BYTES = 750 * 10**6
MAX_WORKBOOK_BYTES = 250 * 10**6
PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}

FilePath = str | os.PathLike[str]
Paths = FilePath | Iterable[FilePath]

_DAMAGE = (EOFError, zipfile.BadZipFile, zlib.error, pa.ArrowInvalid, CalamineError, NotImplementedError)


def as_paths(paths: Paths) -> list[Path]:
    """Return one path or several as a list in which each file appears once."""
    listed = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    if not listed:
        raise InputError("No file was given.")
    return list({path.expanduser().resolve(): path.expanduser() for path in listed}.values())


def check_size(name: FilePath, size: int, limit: int | None = None) -> None:
    """Refuse content past a limit in bytes, by default that of any file."""
    limit = limit or MAX_BYTES
    if size > limit:
        raise InputError(
            f"{name} holds more than {limit / 1e9:g} GB, the limit for one such file, unpacked. "
            "Split it, by month for example, and give all the parts."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Check that a file can be read, and turn any failure to read it into an InputError."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the files in it.")
        if not (size := path.stat().st_size):
            raise InputError(f"{path} is empty. Export or download it again.")
        check_size(path, size)
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except PermissionError:
        raise InputError(f"{path} may not be read. Check its permissions, and close it elsewhere.") from None
    except MemoryError:
        raise InputError(f"{path} does not fit in the memory that is free. Give a shorter period.") from None
    except (OSError, *_DAMAGE) as error:
        raise InputError(
            f"{path} is cut off, damaged, or not what its name says ({str(error)[:80]!r}). "
            "Export or download it again."
        ) from None


def unpacked(path: Path) -> IO[bytes]:
    """Open a plain, gz or bz2 file for its bytes."""
    stream: IO[bytes] = PACKED.get(path.suffix.lower(), open)(path, "rb")
    return stream


def content(name: FilePath, stream: IO[bytes]) -> bytes:
    """Return all of a stream, stopping at the size limit: a compressed file does not tell its size."""
    with stream:
        data = stream.read(MAX_BYTES + 1)
    check_size(name, len(data))
    return data


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the writing ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)
