"""Panels side by side, a column to an airport, for any number of airports."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from taxilib.plots.style import INK, BookFigure, colour, figure

ACROSS = 3


def airport_panels(
    alt: str, codes: Iterable[str], height: float, rows: int = 1, **subplots: Any
) -> tuple[BookFigure, list[tuple[str, str, Any]]]:
    """Return a figure, and for each airport its code, its colour and its column of `rows` axes.

    After three airports the columns continue below; `height` is that of one such band, in inches.
    """
    codes = list(codes)
    across = min(len(codes), ACROSS)
    bands = -(-len(codes) // across)
    fig, axes = figure(alt, rows * bands, across, height * bands, squeeze=False, **subplots)
    columns = [axes[band * rows : (band + 1) * rows, at] for band in range(bands) for at in range(across)]
    for column in columns[len(codes) :]:
        for ax in column:
            ax.set_visible(False)
    for code, column in zip(codes, columns, strict=False):
        column[0].set_title(code, fontweight="bold")
        column[-1].tick_params(labelbottom=True)
    return fig, [(code, colour(code, at), columns[at]) for at, code in enumerate(codes)]


def name_rows(ax: Any, names: Iterable[str]) -> None:
    """Label the vertical axis with names, the first on top."""
    names = list(names)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(visible=False, axis="y")


def interval_panels(table: pd.DataFrame, estimate: str, label: str, alt: str) -> BookFigure:
    """Draw the `estimate` column and its 95 % interval against zero; the index is airport, then row."""
    names = table.index.droplevel(0).unique()
    fig, panels = airport_panels(alt, table.index.unique(0), 1.0 + 0.3 * len(names), sharex=True, sharey=True)
    for code, shade, (ax,) in panels:
        rows = table.loc[code].reindex(names)
        ax.axvline(0, color=INK, linewidth=0.8)
        ax.hlines(range(len(names)), rows["Low"], rows["High"], color=shade, linewidth=2)
        ax.plot(rows[estimate], range(len(names)), "o", color=shade)
        name_rows(ax, names)
    fig.supxlabel(label, fontsize="medium")
    return fig
