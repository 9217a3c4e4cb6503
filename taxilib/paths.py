"""Where the book's own files and the caches are."""

import os
import tempfile
from pathlib import Path

import platformdirs

from taxilib.errors import InputError

PACKAGE = Path(__file__).parent


def in_checkout() -> bool:
    """Return whether this is a source checkout, not an installed wheel."""
    return not (PACKAGE / "_bundled").is_dir()


def bundled(name: str) -> Path:
    """Return the path of a file under `notebooks/`, `book/` or `data/`, or of `_config.yml`."""
    return (PACKAGE.parent if in_checkout() else PACKAGE / "_bundled") / name


def cache_folder() -> Path:
    """Return the folder for downloads and parsed files: `TAXILIB_CACHE`, or the user's cache."""
    folder = Path(os.environ.get("TAXILIB_CACHE") or platformdirs.user_cache_path("taxilib"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"The cache folder {folder} cannot be written ({error.strerror}). Set TAXILIB_CACHE to another."
        ) from None
    return folder
