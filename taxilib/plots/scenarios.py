"""The two figures of paper 1's chapters that take more than a call to seaborn."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from taxilib.features.congestion import DELTA
from taxilib.plots.style import BLUE, GREY, INK, PALE, colour, figure


def estimates(table: pd.DataFrame, alt: str, limit: float = 0, paper: pd.Series | None = None) -> Figure:
    """Return each row's estimate as a dot, with a line from its `Low` to its `High`.

    Args:
        table: The estimates, in its first column. A column `Chance level` is drawn as grey bars.
        alt: What the figure shows, for a reader who cannot see it.
        limit: Where to draw a dashed line.
        paper: The paper's values, by row.
    """
    (fig, ax), y = figure(alt, height=1.3 + 0.2 * len(table)), np.arange(len(table))
    if "Chance level" in table:
        ax.barh(y, table["Chance level"], color=PALE, label="Chance")
    ax.hlines(y, table["Low"], table["High"], BLUE)
    ax.plot(table.iloc[:, 0], y, "o", color=BLUE, label="Here, with 95 % interval")
    if paper is not None:
        ax.plot(paper.reindex(table.index), y, "x", color=colour("paper"), label="Paper")
    ax.axvline(limit, color=GREY, linestyle="--", linewidth=1)
    ax.set(yticks=y, yticklabels=table.index, ylim=(len(y) - 0.4, -0.6), xlabel=table.columns[0])
    fig.legend(loc="outside upper right", ncols=3)
    return fig


def index_diagram(taxis: pd.DataFrame) -> Figure:
    """Return a timeline of `taxis` (phase, start, end and runway time) around the one in the first row."""
    alt = "Timeline of taxis around one departure, with the windows that the congestion indices count in."
    (fig, ax), (start, end), delta = figure(alt, height=4.2), taxis.iloc[0][["start", "end"]], DELTA / 60
    ax.axvspan(start, end, color=PALE, alpha=0.6, linewidth=0)
    for phase, marker, label in (("departure", "^", "Take-off"), ("arrival", "v", "Landing")):
        own, y = taxis[taxis["phase"] == phase], np.flatnonzero(taxis["phase"] == phase)
        ax.hlines(y, own["start"], own["end"], colour(phase), linewidth=4)
        ax.plot(own["runway"], y, marker, color=colour(phase), ms=11, label=label)
    ax.axvline(start, color=INK, linewidth=1)
    ax.text(start - 0.6, -1, "SIFI: taxiing at pushback", ha="right", va="center")
    ax.text((start + end) / 2, -1, "SCFI, AQLI:\nduring the taxi", ha="center", va="center")
    ax.errorbar(start, len(taxis), xerr=delta, color=INK, capsize=4)
    ax.text(start + delta + 1, len(taxis), f"SRDI: ±{delta:g} min", va="center")
    ax.set_yticks(range(len(taxis)), taxis.index)
    ax.set(ylim=(len(taxis) + 0.7, -1.9), xlabel="Minutes after our pushback", xmargin=0.1)
    ax.grid(False)
    fig.legend(loc="outside upper right", ncols=2)
    return fig
