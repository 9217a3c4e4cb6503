# %% [markdown]
# # Replay a congested evening
#
# The [scores](any_moment.ipynb) are averages. What would a controller have seen, minute by minute, on a bad
# evening? This chapter replays one. Every forecast uses only what had happened by its moment, and the model
# learned from earlier days alone.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["TRIO"]  # the first is replayed
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day that may be replayed; None: the last quarter's
hours = [17, 22]  # the evening, in local time
seed = 0

# %%
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib import pyplot as plt

from taxilib import TaxiForecaster
from taxilib.errors import Unsupported
from taxilib.forecast import first_test_day, questions
from taxilib.plots.style import show
from taxilib.study import Chapter

chapter = Chapter(study)
code = airports[0]
m, reports = chapter.movements(code, start, end), chapter.weather(code)
date = first_test_day(m, chapter.at(code, test_from))
zone = m["timezone"].iloc[0]

# %% [markdown]
# ## Which evening
#
# Count the departures taxiing at every fifth minute, and take the test day whose evening has the most. The
# rule does not look at the forecasts, so the evening is not one that flatters them.

# %%
queue = questions(m, "taxiing", start=date).groupby("moment").size().tz_convert(zone)
queue = queue.asfreq("5min", fill_value=0)
queue = queue[(queue.index.hour >= hours[0]) & (queue.index.hour < hours[1])]
if queue.sum() == 0:
    raise Unsupported(
        "No departure taxied on an evening of the test. Choose other `hours`."
    )
day = queue.groupby(queue.index.date).sum().idxmax()
queue = queue[queue.index.date == day]

forecaster = TaxiForecaster(extra=chapter.extra, random_state=seed, moments=["taxiing"])
forecasts = forecaster.fit(m, reports, until=date).predict_at(
    m, reports, at=queue.index
)

# %% [markdown]
# `predict_at` gives the whole taxi time. For the picture we want minutes from now, and a lane for each
# aircraft to keep while it taxis. Lanes are all that tells the flights apart here.

# %%
rows = forecasts.reset_index().join(m[["block_time", "taxi_minutes"]], on="row")
rows["spent"] = (rows["moment"] - rows["block_time"]).dt.total_seconds() / 60
times = ["p10", "p50", "p90", "taxi_minutes"]
rows[times] = rows[times].sub(rows["spent"], axis=0)
rows = rows.rename(columns={"taxi_minutes": "left"})

lanes, free_after = {}, {}
for flight, seen in rows.groupby("row", sort=False)["moment"]:
    free = (lane for lane, last in free_after.items() if last < seen.min())
    lanes[flight] = next(free, len(free_after) + 1)
    free_after[lanes[flight]] = seen.max()
rows["lane"] = rows["row"].map(lanes)

# %% [markdown]
# ## The replay
#
# Press play, or drag the slider. The top panel is the queue. Below, each lane is one aircraft: grey is the
# time it has taxied, the blue bar is the {term}`80 % interval` for its take-off, and the cross is when it
# really left, which the forecaster did not know. Follow one lane, and see its bar move towards "now". Where
# scripts cannot run, the picture shows the moment of the longest queue.

# %% tags=["hide-input"]
BLUE, GREY, RED = "#0072B2", "#BBBBBB", "#D55E00"
clock = queue.index.hour + queue.index.minute / 60
peak = int(queue.argmax())
reach = [-rows["spent"].quantile(0.9) - 1, rows["p90"].quantile(0.97) + 1]


def bars(now: pd.DataFrame, first: pd.Series, last: pd.Series) -> dict:
    """Return x and y for one line a lane, with gaps between."""
    gaps = np.full(len(now), np.nan)
    x = np.column_stack([first, last, gaps]).round(1).ravel()
    return {"x": x.tolist(), "y": np.repeat(now["lane"], 3).tolist()}


def layers(step: int) -> list[dict]:
    now = rows[rows["moment"] == queue.index[step]]
    lane = now["lane"].tolist()
    return [
        bars(now, -now["spent"], 0 * now["spent"]),
        bars(now, now["p10"], now["p90"]),
        {"x": now["p50"].round(1).tolist(), "y": lane},
        {"x": now["left"].round(1).tolist(), "y": lane},
        {"x": [clock[step]], "y": [int(queue.iloc[step])]},
    ]


thick = float(np.clip(200 / len(free_after), 2, 8))
top = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
looks = [
    {"name": "taxied", "mode": "lines", "line": {"color": GREY, "width": thick / 2}},
    {
        "name": "80 % interval",
        "mode": "lines",
        "line": {"color": "#56B4E9", "width": thick},
    },
    {"name": "median", "mode": "markers", "marker": {"color": BLUE, "size": thick + 1}},
    {
        "name": "take-off",
        "mode": "markers",
        "marker": {"color": RED, "symbol": "x", "size": 6},
    },
    {"name": "now", "mode": "markers", "marker": {"color": RED, "size": 9}, **top},
]
whole = go.Scatter(
    x=clock.tolist(),
    y=queue.tolist(),
    name="taxiing",
    line_color=BLUE,
    mode="lines",
    **top,
)
frames = [
    go.Frame(name=str(step), data=layers(step), traces=[1, 2, 3, 4, 5])
    for step in range(len(queue))
]


def goto(names: list | None, milliseconds: int) -> dict:
    timing = {
        "frame": {"duration": milliseconds, "redraw": False},
        "transition": {"duration": 0},
    }
    return {
        "method": "animate",
        "args": [names, {"mode": "immediate", "fromcurrent": True, **timing}],
    }


steps = [
    {"label": f"{time:%H:%M}", **goto([str(step)], 0)}
    for step, time in enumerate(queue.index)
]
buttons = [{"label": "Play", **goto(None, 600)}, {"label": "Pause", **goto([None], 0)}]
drawn = [go.Scatter(**xy, **look) for xy, look in zip(layers(peak), looks, strict=True)]
replay = go.Figure([whole, *drawn], frames=frames).update_layout(
    template="none",
    height=560,
    margin={"l": 45, "r": 15, "t": 30, "b": 130},
    dragmode=False,
    legend={"orientation": "h", "y": 1.01, "yanchor": "bottom", "font_size": 11},
    xaxis={
        "title": {"text": "Minutes from now", "standoff": 4},
        "range": reach,
        "anchor": "y",
    },
    yaxis={
        "title": "Aircraft",
        "domain": [0, 0.74],
        "range": [len(free_after) + 1, 0],
        "visible": False,
    },
    xaxis2={"anchor": "y2", "range": hours, "dtick": 1, "ticksuffix": ":00"},
    yaxis2={"title": "Taxiing", "domain": [0.83, 1], "range": [0, 1.15 * queue.max()]},
    sliders=[
        {
            "steps": steps,
            "active": peak,
            "y": -0.16,
            "currentvalue": {"xanchor": "right"},
        }
    ],
    updatemenus=[
        {
            "type": "buttons",
            "direction": "left",
            "buttons": buttons,
            "x": 0,
            "xanchor": "left",
            "y": -0.13,
        }
    ],
)

now = rows[rows["moment"] == queue.index[peak]]
still, (above, below) = plt.subplots(2, figsize=(6, 5.6), height_ratios=[1, 4])
above.plot(clock, queue, clock[peak], queue.iloc[peak], "o")
above.set(
    xlabel="Local time (h)",
    ylabel="Taxiing",
    ylim=(0, None),
    xticks=range(hours[0], hours[1] + 1),
)
below.hlines(now["lane"], -now["spent"], 0, color=GREY, label="taxied")
below.hlines(
    now["lane"],
    now["p10"],
    now["p90"],
    "#56B4E9",
    linewidth=thick / 1.5,
    label="80 % interval",
)
below.plot(now["p50"], now["lane"], ".", color=BLUE, label="median")
below.plot(now["left"], now["lane"], "x", color=RED, ms=4, label="take-off")
below.set(
    xlabel=f"Minutes from {queue.index[peak]:%H:%M}",
    ylabel="Aircraft",
    xlim=reach,
    yticks=[],
)
below.invert_yaxis()
below.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=4, columnspacing=1)
show(
    still,
    "The evening's queue, and each taxiing aircraft's interval for take-off.",
    interactive=replay,
)

# %% [markdown]
# ## Does the interval narrow?
#
# The table groups that evening's forecasts by how long the aircraft really had left. That is hindsight, so
# {term}`coverage <Coverage>` need not be 80 % in each row: the flights with longest to go are those that
# took longer than expected, and many with least to go left sooner than expected.

# %%
rows = rows.dropna(subset="left")
facts = pd.DataFrame(
    {
        "Width (min)": rows["p90"] - rows["p10"],
        "MAE (min)": (rows["p50"] - rows["left"]).abs(),
        "Covered (%)": 100 * rows["left"].between(rows["p10"], rows["p90"]),
    }
)
names = ["up to 5", "5 to 15", "15 to 30", "over 30"]
left = pd.cut(rows["left"], [0, 5, 15, 30, np.inf], labels=names).rename("Minutes left")
groups = facts.groupby(left, observed=True)
narrowing = groups.mean().assign(Forecasts=groups.size()).iloc[::-1]
chapter.table("narrowing", narrowing, digits=1)

# %% [markdown]
# ## How far to trust it
#
# One evening is an illustration, and the busiest one is harder than most. An aircraft appears at every fifth
# minute of its taxi, so the forecasts above are far from independent.
#
# ## In short

# %% tags=["hide-input"]
widths = narrowing["Width (min)"]
chapter.say(
    f"On the evening of {day}, the queue at {chapter.name(code)} reached {queue.max()} aircraft at "
    f"{queue.index[peak]:%H:%M}. With {widths.index[0]} minutes to go, an aircraft's interval was "
    f"on average {widths.iloc[0]:.0f} minutes wide, and with {widths.index[-1]} it was "
    f"{widths.iloc[-1]:.0f}. The intervals held {facts['Covered (%)'].mean():.0f} % of the take-offs."
)

# %% [markdown]
# ## Try it
#
# How much better is the last forecast of each aircraft than its first? Then set `hours` to a morning.

# %% tags=["solution"]
misses = facts["MAE (min)"].groupby(rows["row"]).agg(["first", "last"]).mean()
chapter.say(
    f"An aircraft's first forecast that evening missed by {misses['first']:.1f} minutes on average, and its "
    f"last by {misses['last']:.1f}."
)
