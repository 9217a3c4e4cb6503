"""A user's copies of chapters. Only one that is still as taxilib wrote it is ever written again."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import jupytext
import yaml
from nbformat import NotebookNode

from taxilib.paths import bundled
from taxilib.study.notebook import declared_parameters


def _digest(path: Path) -> str:
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:20]


@dataclass(frozen=True)
class Copies:
    """A folder of chapters, with a note of what taxilib wrote there."""

    folder: Path

    @property
    def _note(self) -> Path:
        return self.folder / ".as-written.json"

    def _written(self) -> dict[str, dict[str, Any]]:
        return json.loads(self._note.read_bytes()) if self._note.is_file() else {}

    def untouched(self, copy: Path) -> bool:
        """Return whether a file is as taxilib wrote it, now or when studies got a copy of every chapter."""
        earlier = yaml.safe_load(bundled("data/earlier-chapters.yml").read_bytes()).get(copy.stem, [])
        return _digest(copy) in (self._written().get(copy.name, {}).get("digest"), *earlier)

    def changed(self, source: Path) -> dict[str, Any]:
        """Return the parameters to which the user has given other values in this copy."""
        written = self._written().get(source.name, {}).get("parameters", {})
        declared = declared_parameters(source) if source.parent == self.folder else {}
        return {name: value for name, value in declared.items() if value != written.get(name, value)}

    def write(self, name: str, notebook: NotebookNode) -> Path:
        """Write a chapter as `name`, a .py or .ipynb file, unless the user has changed what is there."""
        copy = self.folder / name
        if copy.exists() and not self.untouched(copy):
            return copy
        self.folder.mkdir(parents=True, exist_ok=True)
        as_text = copy.suffix == ".py"
        if as_text:
            notebook.metadata["jupytext"] = {"notebook_metadata_filter": "-all"}
        text = jupytext.writes(notebook, "py:percent" if as_text else "ipynb").encode()
        if not copy.exists() or copy.read_bytes() != text:
            copy.write_bytes(text)
            values = declared_parameters(copy) if as_text else {}
            entry = {"digest": _digest(copy), "parameters": {k: v for k, v in values.items() if v is not ...}}
            self._note.write_text(json.dumps(self._written() | {name: entry}), encoding="utf-8")
        return copy
