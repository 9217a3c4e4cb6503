"""Paper 2's figures that repeat for each airport."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator

from taxilib.elimination.models import CURVES, HEADINGS, UNITS
from taxilib.elimination.recursive import Elimination
from taxilib.plots.style import INK, RED, BookFigure, colour, figure


def panels(
    alt: str, titles: Iterable[str], height: float, **subplots: Any
) -> tuple[BookFigure, dict[str, Any]]:
    """Return a figure and its axes by title, two across; `height` is that of one row, in inches."""
    titles = list(titles)
    rows = (len(titles) + 1) // 2
    fig, axes = figure(alt, rows, min(len(titles), 2), height * rows, squeeze=False, **subplots)
    for ax in axes.flat[len(titles) :]:
        ax.set_visible(False)
    for title, ax in zip(titles, axes.flat, strict=False):
        ax.set_title(title, fontweight="bold")
    return fig, dict(zip(titles, axes.flat, strict=False))


def share_changes(changes: pd.DataFrame, cause: str) -> BookFigure:
    """Draw the change that `cause` makes to the three shares, from rows by airport and metric."""
    codes = changes.index.unique(0)
    alt = f"The change in each share from {cause}, with its 95 % interval, at each airport."
    fig, axes = figure(alt, 1, 3, 1.3 + 0.3 * len(codes), sharex=True, sharey=True)
    shades = [colour(code, at) for at, code in enumerate(codes)]
    for ax, share in zip(axes, CURVES, strict=False):
        rows = changes.xs(HEADINGS[share], level=1)
        ax.axvline(0, color=INK, linewidth=0.8)
        ax.hlines(rows.index, rows["Low"], rows["High"], shades, linewidth=2)
        ax.scatter(rows["Change"], rows.index, c=shades)
        ax.set(title=share, ylim=(len(codes) - 0.5, -0.5))
    fig.supxlabel(f"Change from {cause} (points)", fontsize="medium")
    return fig


def elimination_curves(eliminations: Mapping[str, Elimination]) -> BookFigure:
    """Draw the five metrics as factors are dropped, with a standard error and the critical point."""
    alt = (
        "Five validation metrics against the number of factors left at each airport, critical points in red."
    )
    fig, axes = figure(alt, len(CURVES), len(eliminations), 7.2, sharex="col", squeeze=False)
    for at, (code, found) in enumerate(eliminations.items()):
        for ax, metric in zip(axes[:, at], CURVES, strict=True):
            curve, critical = found.curves.loc[metric] * UNITS[metric], int(found.critical[metric].estimate)
            score, error, shade = curve["score"], curve["error"], colour(code, at)
            ax.fill_between(curve.index, score - error, score + error, color=shade, alpha=0.2, linewidth=0)
            ax.plot(curve.index, score, color=shade)
            ax.plot(critical, score[critical], "D", color=RED, markeredgecolor=INK)
            ax.yaxis.set_major_locator(MaxNLocator(3, integer=True))
            ax.set_ylabel("" if at else HEADINGS[metric])
        ax.invert_xaxis()
        ax.xaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes[0, at].set_title(code, fontweight="bold")
    fig.supxlabel("Factors left", fontsize="medium")
    return fig
