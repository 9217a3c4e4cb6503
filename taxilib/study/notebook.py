"""A chapter's source: its cells, and the parameters that it declares."""

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from pprint import pformat
from typing import Any

import jupytext
from nbformat import NotebookNode

from taxilib.errors import InputError

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@lru_cache(maxsize=64)
def _parsed(text: str) -> NotebookNode:
    return jupytext.reads(text, fmt="py:percent")


def read_notebook(source: Path, parameters: Mapping[str, Any] | None = None) -> NotebookNode:
    """Return the cells of a percent-format source, with these values written into its `parameters` cell."""
    notebook = deepcopy(_parsed(source.read_text(encoding="utf-8-sig")))
    for cell, name, value in reversed(list(_assignments(notebook, source))):
        if value and name in (parameters or {}):
            lines = cell.source.encode().splitlines(keepends=True)  # ast counts columns in bytes
            before = b"".join(lines[: value.lineno - 1]) + lines[value.lineno - 1][: value.col_offset]
            after = b"".join(lines[(value.end_lineno or 0) - 1 :])[value.end_col_offset :]
            literal = pformat((parameters or {})[name], width=72, compact=True, sort_dicts=False)
            cell.source = (
                before.decode() + literal.replace("\n", "\n" + " " * value.col_offset) + after.decode()
            )
    return notebook


def _assignments(notebook: NotebookNode, source: Path) -> Iterator[tuple[NotebookNode, str, Any]]:
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            try:
                statements = ast.parse(cell.source).body
            except SyntaxError as error:
                raise InputError(
                    f"Chapter {source.stem}: its parameters cell is not Python: {error}."
                ) from error
            for node in statements:
                names = [
                    n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
                ]
                for name in names:
                    yield cell, name, getattr(node, "value", None) if len(names) == 1 else None


def declared_parameters(source: Path) -> dict[str, Any]:
    """Return what a chapter's `parameters` cell assigns; `...` for a value that has to be computed."""
    declared: dict[str, Any] = {}
    for _, name, value in _assignments(read_notebook(source), source):
        declared[name] = ...
        with suppress(ValueError, TypeError):
            declared[name] = json.loads(json.dumps(ast.literal_eval(value)))
    return declared


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the code cells that the source has, without the one papermill adds."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if "injected-parameters" not in cell.metadata.get("tags", [])]


def code_digest(source: Path) -> str:
    """Return a digest of a chapter's code, which edits to its prose leave unchanged."""
    code = [cell.source for cell in code_cells(read_notebook(source))]
    return sha256(json.dumps(code).encode()).hexdigest()[:20]
