"""Figures that set methods, airports or steps side by side, each with its 95 % interval."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from taxilib.plots.airports import airport_panels, name_rows
from taxilib.plots.style import BLUE, GREY, BookFigure, colour, figure

SHARE = "Mean error, as a share of the look-up table's"
TITLES = {"pushback": "At pushback", "taxiing": "While taxiing", "due": "30 minutes before schedule"}


def _in_per_cent(ax: Any) -> None:
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g} %")


def leaderboard(ranking: pd.DataFrame, by_airport: pd.DataFrame, moment: str) -> BookFigure:
    """Draw each method's mean ratio to the look-up table, with a tick for each row of `by_airport`."""
    alt = f"{TITLES[moment]}: each method's mean error as a share of the look-up table's, the best on top."
    fig, ax = figure(alt, height=1.3 + 0.36 * len(ranking))
    ax.axvline(1, color=GREY, linewidth=2, label="look-up table")
    for row, (name, (ratio, low, high)) in enumerate(ranking.iterrows()):
        if len(by_airport) > 1:
            label = "" if row else "one airport"
            ax.plot(by_airport[name], [row] * len(by_airport), "|", color=GREY, alpha=0.6, label=label)
        ax.plot([low, high], [row, row], color=colour(name, 7), linewidth=3)
        ax.plot(ratio, row, "o", color=colour(name, 7), markersize=8)
    name_rows(ax, ranking.index)
    _in_per_cent(ax)
    ax.set(title=TITLES[moment], xlabel=f"{SHARE} (left is better)")
    fig.legend(loc="outside upper right", ncols=2)
    return fig


def against_table(ratios: Mapping[str, pd.DataFrame]) -> BookFigure:
    """Draw each method's ratio to the look-up table by airport, sorted by the first, with its interval."""
    ours = next(iter(ratios.values())).drop("Mean").sort_values("Ratio")
    alt = "Each method's mean error as a share of the look-up table's, a row an airport. Left is better."
    fig, ax = figure(alt, height=2.2 + 0.25 * len(ours))
    ax.axvline(1, color=GREY, linewidth=2, label="Look-up table")
    ax.hlines(range(len(ours)), ours["Low"], ours["High"], color=colour(next(iter(ratios))), linewidth=2.5)
    for place, (name, table) in enumerate(ratios.items()):
        look = {"marker": "oDs^vP"[place % 6], "color": colour(name, place), "zorder": 9 - place}
        ax.plot(table["Ratio"][ours.index], range(len(ours)), ls="", ms=7, label=name, **look)
    name_rows(ax, ours.index)
    ax.grid(axis="y")
    _in_per_cent(ax)
    # Large, since the README shows it 380 pixels wide.
    ax.tick_params(labelsize=13)
    ax.set_xlabel(f"{SHARE}\n(left is better)", fontsize=13)
    fig.suptitle("Forecasting taxi-out time at pushback", fontsize=14, fontweight="bold")
    fig.legend(loc="outside lower center", ncols=2, fontsize=13, columnspacing=0.8, handletextpad=0.3)
    return fig


def panels(table: pd.DataFrame, alt: str, label: str, line: float | None = None) -> BookFigure:
    """Draw an interval table: a panel for its first level, a row for its last, a colour for one between."""
    rows = table.index.unique(-1)
    series = table.index.unique(1) if table.index.nlevels > 2 else [""]
    height = 1.2 + len(rows) * (0.12 + 0.12 * len(series))
    fig, axes = airport_panels(alt, table.index.unique(0), height, sharex=True, sharey=True)
    for panel, _, (ax,) in axes:
        own = table.xs(panel)
        if line is not None:
            ax.axvline(line, color=GREY, linewidth=1.5)
        for place, name in enumerate(series):
            estimate, low, high = (own.xs(name) if name else own).reindex(rows).to_numpy().T[:3]
            places, shade = (
                np.arange(len(rows)) + 0.2 * (place - len(series) / 2 + 0.5),
                colour(name, place) if name else BLUE,
            )
            ax.hlines(places, low, high, color=shade, linewidth=2)
            ax.plot(estimate, places, "o", color=shade, label=name)
        name_rows(ax, rows)
    if len(series) > 1:
        fig.legend(*axes[0][2][0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    fig.supxlabel(label, fontsize="medium")
    return fig
