"""One look for every figure, set on import: its size, its colours, and how a notebook shows it."""

import json
from base64 import b64encode
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
from IPython.display import display
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from PIL import Image as Bitmap

# Okabe and Ito's colour-blind-safe palette, with indigo in place of a yellow too pale for lines.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, INDIGO, INK = "#CC79A7", "#56B4E9", "#332288", "#222222"
GREY, PALE = "#777777", "#DDDDDD"
PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, INK)
SEQUENTIAL = "cividis"
WIDTH = 6.0  # inches; narrow, so that 10-point text can still be read on a phone
PLOTLY = "application/vnd.plotly.v1+json"
DENSE = 2_000  # points in one pair of axes, above which a PDF holds them as a picture

_FAMILIES = (
    {"departure": BLUE, "arrival": ORANGE},
    {"hindsight": RED, "planned": BLUE, "placebo": GREY, "paper": INK},
    {"MLR": SKY, "DT": ORANGE, "SVR": PINK, "RF": GREEN, "GBRT": RED, "MLP": BLUE},
    {"XGBoost": INDIGO, "BLR": INK},
    {"Look-up table": GREY, "Paper 1": ORANGE, "Paper 2": GREEN, "Plain boosting": PINK, "Forecaster": BLUE},
    {"Queue regression": RED, "Runway queue": SKY, "Paper 2, mean": INDIGO},
    {"DFW": BLUE, "DAL": ORANGE, "JFK": GREEN, "ATL": RED, "ORD": PINK, "LAX": SKY, "LGA": INDIGO},
    {"PEK": RED, "SIN": INDIGO, "MAN": PINK},
    {"TRIO": BLUE, "DUAL": ORANGE, "SOLO": GREEN},
)
_COLOURS = {name: value for family in _FAMILIES for name, value in family.items()}

STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.4),
    "font.size": 10.5,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "grid.color": "#EAEAEA",
    "legend.frameon": False,
    "legend.fontsize": 10,
    "image.cmap": SEQUENTIAL,
    "text.parse_math": False,  # an airline called $a$ stays text
    "pdf.fonttype": 42,  # journals refuse Type 3, the default
    "pdf.compression": 9,
}
mpl.rcParams.update(STYLE)


def colour(name: str | int, position: int = 0) -> str:
    """Return the colour that a model, method, phase, airport or scenario number keeps through the book.

    A name with no colour of its own, such as a user's airport, takes the palette's at `position`.
    """
    if isinstance(name, str):
        return _COLOURS.get(name, PALETTE[position % len(PALETTE)])
    return PALETTE[name % len(PALETTE)]


def _points(artist: Artist) -> int:
    if isinstance(artist, Line2D):
        return len(artist.get_path())
    if isinstance(artist, QuadMesh):
        return np.size(artist.get_coordinates()) // 2
    if isinstance(artist, Collection):
        return len(np.asarray(artist.get_offsets())) + sum(map(len, artist.get_paths()))
    return 0


def png(fig: Figure) -> bytes:
    """Return a figure on white, in 256 colours, which is a third of the full-colour size."""
    full, compact = BytesIO(), BytesIO()
    fig.savefig(full, format="png", dpi=170, facecolor="white", pil_kwargs={"compress_level": 0})
    bitmap = Bitmap.open(full).convert("RGB")
    bitmap.quantize(256, Bitmap.Quantize.MAXCOVERAGE, dither=Bitmap.Dither.NONE).save(compact, "png")
    return compact.getvalue()


def pdf(fig: Figure) -> bytes:
    """Return a figure as a PDF, the same bytes each time. Crowds of markers are held as a picture."""
    for axes in fig.axes:
        crowds = [*axes.collections, *(line for line in axes.lines if line.get_marker() != "None")]
        if sum(map(_points, crowds)) > DENSE:
            for artist in crowds:
                artist.set_rasterized(True)
    file = BytesIO()
    fig.savefig(file, format="pdf", dpi=130, metadata=dict.fromkeys(("CreationDate", "Creator", "Producer")))
    return file.getvalue()


def show(drawing: Any, alt: str, interactive: Any = None) -> None:
    """Show a matplotlib, pandas or seaborn drawing in a notebook, with a PDF copy for the page to offer.

    Args:
        drawing: A figure, its axes, or a seaborn grid: whatever the plotting call returned.
        alt: What it shows, for a reader who cannot see it.
        interactive: A plotly figure to show in its place wherever scripts can run.
    """
    fig = (drawing.flat[0] if isinstance(drawing, np.ndarray) else drawing).figure
    engine = fig.get_layout_engine() or "tight"
    fig.set_layout_engine(engine)
    data = {"image/png": png(fig)}
    fig.set_layout_engine("none")  # laying out again would take as long as drawing
    data["application/pdf"] = pdf(fig)
    fig.set_layout_engine(engine)
    pyplot.close(fig)  # or the notebook would show it again at the end of the cell
    encoded = {kind: b64encode(content).decode() for kind, content in data.items()}
    if interactive is not None:
        encoded[PLOTLY] = json.loads(interactive.to_json())
    display(encoded, metadata={"image/png": {"alt": alt}}, raw=True)


class BookFigure(Figure):
    """A figure that carries its alternative text, and shows itself with it."""

    alt = ""

    def png(self) -> bytes:
        """Return the picture that a notebook shows."""
        return png(self)

    def _ipython_display_(self) -> None:
        show(self, self.alt)


def figure(
    alt: str, rows: int = 1, columns: int = 1, height: float = 3.4, **subplots: Any
) -> tuple[BookFigure, Any]:
    """Return a figure of the book's width and its axes; `alt` says what it shows to one who cannot see it.

    End a cell with the figure to show it.
    """
    fig = BookFigure(figsize=(WIDTH, height), layout="constrained")
    fig.alt = alt
    return fig, fig.subplots(rows, columns, **subplots)
