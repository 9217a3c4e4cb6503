"""Putting results in place without losing anything that taxilib did not write."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from taxilib.errors import InputError
from taxilib.paths import cache_folder
from taxilib.study.cache import content_digest

MANIFEST = ".written-by-taxilib.json"
WORK = ".taxilib"


@contextmanager
def alone_in(out: Path) -> Iterator[None]:
    """Hold a folder for one build. Two at once would each publish some of the other's chapters."""
    try:
        held = FileLock(out / WORK / "build.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another build is running in {out}. Wait for it to end, or use another folder."
        ) from None
    with held:
        yield


def _files(folder: Path) -> dict[str, str]:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.name != MANIFEST]
    return {path.relative_to(folder).as_posix(): content_digest([path]) for path in paths}


def swap(new: Path, target: Path) -> None:
    """Put the finished folder `new` in the place of `target` by renaming, so it is never half there."""
    old = new.with_name(f"{new.name}.old")
    try:
        if target.exists():
            target.rename(old)
        new.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
    shutil.rmtree(old, ignore_errors=True)


def publish(new: Path, target: Path) -> None:
    """Replace the folder `target` by `new`, carrying over each file that someone else added or changed.

    One whose name is taken is kept as `NAME.edited.EXT`.
    """
    (new / MANIFEST).write_text(json.dumps(_files(new)), encoding="utf-8")
    ours = json.loads((target / MANIFEST).read_bytes()) if (target / MANIFEST).is_file() else {}
    for name, content in _files(target).items():
        if ours.get(name) != content:
            kept = new / name
            while kept.exists():
                kept = kept.with_stem(f"{kept.stem}.edited")
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(target / name, kept)
    swap(new, target)


def _receipt(path: Path) -> Path:
    return cache_folder() / "written" / content_digest([path])


def check_free(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output file that is an input, or that holds anything but an unedited result of ours."""
    cache_folder()  # where the receipt will go; better refused now than after writing
    if not out.exists():
        return
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the input files. Choose another `out`.")
    if not out.is_file() or not _receipt(out).exists():
        raise InputError(f"{out} exists and is not as taxilib wrote it. Choose another `out`, or delete it.")


def note_written(out: Path) -> None:
    """Remember this file's content, so that `check_free` lets a later run replace it."""
    receipt = _receipt(out)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.touch()
