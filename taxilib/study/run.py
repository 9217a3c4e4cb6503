"""One executed chapter, as a folder: what made it, its outputs, its tables and its figures.

The record and the build's own store of finished chapters are both folders of these.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat import NotebookNode

from taxilib.errors import BuildError
from taxilib.study import tables
from taxilib.study.definition import Job
from taxilib.study.notebook import code_cells, code_digest

PERIOD = "application/vnd.taxilib.period+json"
PLOTLY = "application/vnd.plotly.v1+json"
PICTURES = {"image/png": ".png", "application/pdf": ".pdf"}


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    """Write JSON that reads well in a diff."""
    path.write_text(json.dumps(value, indent=indent, ensure_ascii=False) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Run:
    """The folder of an executed chapter."""

    folder: Path

    @classmethod
    def save(cls, folder: Path, executed: NotebookNode, about: dict[str, Any]) -> "Run":
        """Store a notebook's outputs, and none of its metadata, in a new folder."""
        folder.mkdir(parents=True)
        periods: dict[str, list[str]] = {}
        outputs: list[list[dict[str, Any]]] = []
        for cell in code_cells(executed):
            outputs.append([])
            for output in cell.outputs:
                if PERIOD not in output.get("data", {}):
                    outputs[-1].append(_put(folder, output))
                for code, days in output.get("data", {}).get(PERIOD, {}).items():
                    days = [*days, *periods.get(code, [])]
                    periods[code] = [min(days), max(days)]
        write_json(folder / "outputs.json", outputs)
        write_json(folder / "run.json", about | {"periods": periods})
        return cls(folder)

    @cached_property
    def about(self) -> dict[str, Any]:
        """Return the code, parameters, data and versions that made it; empty if there is no such run."""
        path = self.folder / "run.json"
        return json.loads(path.read_bytes()) if path.is_file() else {}

    @cached_property
    def tables(self) -> dict[str, tables.Stored]:
        """Return the result tables by name."""
        stored = [json.loads(path.read_bytes()) for path in sorted(self.folder.glob("table-*.json"))]
        return {table["name"]: table for table in stored}

    def matches(self, job: Job) -> bool:
        """Return whether it was made from the job's present code and parameters."""
        return (
            self.about.get("code") == code_digest(job.source) and self.about["parameters"] == job.parameters
        )

    def notebook(self, job: Job) -> NotebookNode:
        """Return the job's present source, with these outputs under its code cells."""
        if not self.matches(job):
            raise BuildError(
                f"Chapter {job.page}: its code or parameters are not those recorded. "
                "Record it again, as the guide says under Checking the results."
            )
        notebook = job.cells()
        outputs = json.loads((self.folder / "outputs.json").read_bytes())
        for cell, stored in zip(code_cells(notebook), outputs, strict=True):
            cell.outputs = [nbformat.from_dict(self._get(item)) for item in stored]
        return notebook

    def _get(self, item: dict[str, Any]) -> dict[str, Any]:
        if "table" in item:
            table = self.tables[item["table"]]
            return _display({tables.MIME: table, "text/html": tables.html(table)}, {})
        if "figure" in item:
            files = {kind: (self.folder / item["figure"]).with_suffix(end) for kind, end in PICTURES.items()}
            data = {
                kind: b64encode(path.read_bytes()).decode() for kind, path in files.items() if path.exists()
            }
            if (moving := files["image/png"].with_suffix(".plotly.json")).exists():
                data[PLOTLY] = json.loads(moving.read_bytes())
            return _display(data, {"image/png": {"alt": item["alt"]}})
        return item


def result_tables(runs: Mapping[str, Run]) -> dict[str, pd.DataFrame]:
    """Return every result of these pages, under `"page/table"`."""
    return {
        f"{page}/{name}": tables.restore(t) for page, run in runs.items() for name, t in run.tables.items()
    }


def _display(data: dict[str, Any], metadata: dict[str, Any]) -> dict[str, Any]:
    return {"output_type": "display_data", "data": data, "metadata": metadata}


def _put(folder: Path, output: NotebookNode) -> dict[str, Any]:
    """Return what stands for one output in `outputs.json`, writing a table or figure to its own file."""
    data = output.get("data", {})
    if tables.MIME in data:
        table = data[tables.MIME]
        path = folder / f"table-{re.sub(r'[^a-z0-9]+', '-', table['name'].lower())}.json"
        if path.exists():
            raise BuildError(f"Chapter {folder.name} stores two tables called {table['name']!r}; rename one.")
        write_json(path, table, indent=None)
        return {"table": table["name"]}
    if "image/png" in data:
        path = folder / f"figure-{len(list(folder.glob('*.png'))) + 1}.png"
        for kind in PICTURES.keys() & data.keys():
            path.with_suffix(PICTURES[kind]).write_bytes(b64decode(data[kind]))
        if PLOTLY in data:
            write_json(path.with_suffix(".plotly.json"), data[PLOTLY], indent=None)
        return {"figure": path.name, "alt": output.metadata.get("image/png", {}).get("alt", "")}
    return _display(data, {}) if data else dict(output)
