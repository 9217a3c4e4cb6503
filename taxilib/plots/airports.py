"""Panels side by side, a column to an airport, for any number of airports."""

from collections.abc import Iterable
from typing import Any

from taxilib.plots.style import BookFigure, colour, figure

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
