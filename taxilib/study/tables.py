"""A result table as data, HTML, CSV and LaTeX. In each of them, every value stays text."""

import json
import re
from functools import lru_cache
from html import escape
from typing import Any

import pandas as pd

MIME = "application/vnd.taxilib.table+json"
Stored = dict[str, Any]
_WORDY = 24  # characters, above which a column's cells may wrap
_FORMULA = re.compile(r"^(?=\s*[=+@-]|[\t\r])")


def store(name: str, frame: pd.DataFrame, digits: int | dict[str, int], show: bool) -> Stored:
    """Return the table as JSON values, with the decimals to show in each column."""
    split = json.loads(frame.to_json(orient="split", date_format="iso", default_handler=str))
    return {
        "name": name,
        "show": show,
        "labels": [label or "" for label in frame.index.names],
        "columns": split["columns"],
        "digits": [digits.get(column, 2) if isinstance(digits, dict) else digits for column in frame.columns],
        "index": [key if isinstance(frame.index, pd.MultiIndex) else [key] for key in split["index"]],
        "data": split["data"],
    }


def restore(table: Stored) -> pd.DataFrame:
    """Return a stored table as a DataFrame."""
    names = [label or None for label in table["labels"]]
    index = pd.MultiIndex.from_tuples([tuple(key) for key in table["index"]], names=names)
    rows = [[float("nan") if value is None else value for value in row] for row in table["data"]]
    return pd.DataFrame(rows, index if index.nlevels > 1 else index.get_level_values(0), table["columns"])


def shown(value: Any, digits: int) -> str:
    """Return a value as the book prints it."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:z,.{digits if isinstance(value, float) else 0}f}".replace("-", "−")
    return str(value)


def anchor(name: str) -> str:
    """Return a table's id on its page, which also names its files."""
    return f"table-{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-')}"


def _printed(table: Stored) -> list[list[str]]:
    """Return the headings and then the rows as the book prints them, each led by its one name."""
    rows = [[" · ".join(filter(None, map(str, table["labels"]))), *map(str, table["columns"])]]
    for key, values in zip(table["index"], table["data"], strict=True):
        name = " · ".join(str(label) for label in key if label not in ("", None))
        rows.append([name, *map(shown, values, table["digits"])])
    return [[" ".join(cell.split()) for cell in row] for row in rows]


def _kinds(table: Stored) -> list[str]:
    """Return whether each column holds numbers, short labels, or words that may wrap."""
    texts = [
        [row[i] for row in table["data"] if isinstance(row[i], str)] for i in range(len(table["columns"]))
    ]
    return ["words" if max(map(len, t), default=0) > _WORDY else "label" if t else "" for t in texts]


@lru_cache(maxsize=1024)  # a build shows each table in a page, a download and an executed notebook
def _grid(printed: tuple[tuple[str, ...], ...], kinds: tuple[str, ...]) -> str:
    """Return the `<table>` on one line, since Markdown takes an indent for code."""
    forms = [f'<span class="{kind}">{{}}</span>' if kind else "{}" for kind in kinds]
    (corner, *head), *rows = (list(map(str.format, forms, map(escape, row))) for row in printed)
    frame = pd.DataFrame([r[1:] for r in rows], [r[0] for r in rows], pd.Index(head, name=corner), object)
    return re.sub(r"\n *", "", frame.to_html(escape=False, border=0))


def html(table: Stored, links: str = "") -> str:
    """Return the table as HTML under its name, folded if it is not to be shown; `links` go below it."""
    printed = _printed(table)
    names = "long" * any(len(row[0]) > _WORDY / 2 for row in printed[1:])
    return (
        f'<details class="result mathjax_ignore tex2jax_ignore" id="{anchor(table["name"])}"'
        f"{' open' * table['show']}><summary>{escape(' '.join(table['name'].split()))}</summary>"
        f"{_grid(tuple(map(tuple, printed)), (names, *_kinds(table)))}{links}</details>"
    )


def csv(table: Stored) -> str:
    """Return the table, unrounded, as CSV. Text that a spreadsheet would run is led by an apostrophe."""
    rows = [table["labels"] + table["columns"], *map(list.__add__, table["index"], table["data"])]
    frame = pd.DataFrame(rows, dtype=object).replace(_FORMULA, "'", regex=True)
    return frame.to_csv(index=False, header=False)


def latex(table: Stored) -> str:
    """Return the table as the book prints it, as a LaTeX `tabular` for the `booktabs` package."""
    from pylatexenc.latexencode import unicode_to_latex

    head, *rows = (
        [unicode_to_latex(cell, unknown_char_warning=False) for cell in row] for row in _printed(table)
    )
    layout = "l" + "".join({"": "r", "label": "l", "words": "p{5cm}"}[kind] for kind in _kinds(table))
    # The braces keep a row that starts with [ or * from being read as an option of the line break above it.
    lines = [" & ".join([f"{{{name}}}", *cells]) + r" \\" for name, *cells in (head, *rows)]
    lines[:1] = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", lines[0], r"\midrule"]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
