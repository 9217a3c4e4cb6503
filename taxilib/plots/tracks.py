"""Ground tracks on an airport's map, and how they become times."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from taxilib.plots.style import GREY, INK, PALE, RED, colour, figure
from taxilib.sources.tracks import TrackMovements
from taxilib.sources.tracks.cleaning import distance
from taxilib.sources.tracks.layout import Layout


def route_map(tracks: TrackMovements) -> Figure:
    """Return every accepted route over the taxiways, coloured by phase."""
    fig, ax = figure("A map of the airport's runways and taxiways with the route of every taxi.", height=4.4)
    _airport(ax, tracks.layout, [taxi.route for taxi in tracks.taxis])
    for phase, rows in tracks.movements.groupby("phase").indices.items():
        routes = [tracks.taxis[row].route / 1000 for row in rows]
        label = f"{phase}s ({len(rows)})"
        ax.add_collection(LineCollection(routes, colors=colour(phase), lw=1.2, alpha=0.7, label=label))
    stands = np.array([taxi.route[0] for taxi in tracks.taxis]) / 1000
    ax.plot(*stands.T, "o", color=INK, ms=2.5, label="parking places")
    fig.legend(loc="outside upper center", ncols=3)
    return fig


def rejected_map(tracks: TrackMovements) -> Figure:
    """Return the ground positions of the rejected tracks, coloured by reason."""
    fig, ax = figure(
        "The same map with the positions of the rejected tracks, coloured by reason.", height=4.6
    )
    _airport(ax, tracks.layout, [track.xy for track in tracks.rejected_tracks])
    for number, (reason, rows) in enumerate(tracks.rejected.groupby("reason").indices.items()):
        xy = np.vstack([tracks.rejected_tracks[row].xy for row in rows]) / 1000
        ax.plot(*xy.T, ".", color=colour(number + 2), ms=2.5, label=f"{reason} ({len(rows)})")
    if len(tracks.rejected):
        fig.legend(loc="outside upper center", markerscale=4)
    return fig


def track_to_times(tracks: TrackMovements, row: int) -> Figure:
    """Return one movement's positions on the map, and against time with its two times marked."""
    taxi, phase = tracks.taxis[row], tracks.movements["phase"].iloc[row]
    fig, (plan, timeline) = figure(
        f"One {phase}: its positions and route on the map, and its distance from the stand against time, "
        "with the block time and the runway time marked.",
        rows=2,
        height=6.6,
        height_ratios=[3, 2],
    )
    _airport(plan, tracks.layout, [taxi.route])
    start, end = sorted((taxi.block_time, taxi.runway_time))
    track = taxi.track[(taxi.track.time > start - 120) & (taxi.track.time < end + 120)]
    minutes, away = (track.time - start) / 60, distance(track.xy, taxi.route[0]) / 1000
    for flagged, shade, label in (
        (track.ground, colour(phase), "on ground"),
        (~track.ground, RED, "airborne"),
    ):
        plan.plot(*track.xy[flagged].T / 1000, ".", color=shade, ms=5, label=f"flagged {label}")
        timeline.plot(minutes[flagged], away[flagged], ".", color=shade, ms=3)
    plan.plot(*taxi.route.T / 1000, color=INK, lw=1, label="route")
    fig.legend(loc="outside upper center", ncols=3)
    names = ("off-block", "take-off") if phase == "departure" else ("landing", "in-block")
    for minute, name in zip((0, (end - start) / 60), names, strict=True):
        timeline.axvline(minute, color=INK, lw=1, ls="--")
        timeline.text(minute, 1.02, name, ha="center", transform=timeline.get_xaxis_transform())
    timeline.set(xlabel=f"Minutes after {names[0]}", ylabel="From the stand (km)")
    timeline.set_ylim(top=1.3 * away[(track.time >= start) & (track.time <= end)].max(), bottom=-0.05)
    return fig


def _airport(ax: Axes, layout: Layout, paths: list[np.ndarray]) -> None:
    """Draw the airport in kilometres, framed around the paths."""
    for shapes, width in ((layout.taxiways, 1.6), (layout.stands, 0.6)):
        lines = [shapely.get_coordinates(part) / 1000 for part in shapely.get_parts(shapes.geometries)]
        ax.add_collection(LineCollection(lines, colors=PALE, lw=width, zorder=1))
    ends = [np.array([runway.start, runway.end]) for runway in layout.runways]
    xy = np.vstack(paths or ends) / 1000
    box = ax.get_position()
    shape = np.array([box.width, box.height]) * ax.figure.bbox.size
    centre = (xy.min(axis=0) + xy.max(axis=0)) / 2
    half = shape * ((np.ptp(xy, axis=0) / 2 + 0.15) / shape).max()
    for runway, line in zip(layout.runways, ends, strict=True):
        ax.plot(*line.T / 1000, color="#BBBBBB", lw=4, solid_capstyle="butt", zorder=1)
        place = (runway.start - 100 * runway.direction) / 1000
        if (np.abs(place - centre) < half - 0.05).all():
            ax.text(place[0], place[1], runway.name, color=GREY, ha="center", va="center", weight="bold")
    low, high = centre - half, centre + half
    ax.set(
        xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", xlabel="km east", ylabel="km north"
    )
    ax.grid(visible=False)
    corner: dict[str, Any] = {"xycoords": "axes fraction", "ha": "right", "backgroundcolor": "white"}
    ax.annotate(layout.credit, (0.99, 0.03), color=GREY, fontsize=8, **corner)
