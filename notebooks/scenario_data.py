# %% [markdown]
# # Describing a departure
#
# **What do we know about a departure that might say how long it will taxi?**
#
# {term}`Taxi-out` time runs from {term}`pushback <Pushback>`, when the aircraft leaves its stand, to
# take-off. The scenario-matching paper {cite:p}`scenario2024` describes each departure at Shanghai Pudong by
# 33 features, sorts the departures into a few typical {term}`scenarios <Scenario>`, and fits a model to each.
# This chapter builds those features, and the next ones follow the rest of the method. One thing matters to
# all of them: counted on actual times, four of the features cannot be known until the taxi is over.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airport = "TRIO"  # the airport that is worked through
others = []  # further airports at which the claims are judged
start = None  # first local day, "YYYY-MM-DD"; or a dict of them by airport
end = None  # last local day, inclusive
known = "hindsight"  # or "planned": the traffic that the worked example counts
seed = 0

# %%
import pandas as pd
import seaborn as sns

from taxilib import congestion_indices
from taxilib.movements import taxied
from taxilib.plots.scenarios import index_diagram
from taxilib.plots.style import show
from taxilib.scenarios import key_features, scenario_flights
from taxilib.study import Chapter
from taxilib.words import joined, span

chapter = Chapter(study)
codes = [airport, *others]
movements = {code: chapter.movements(code, start, end) for code in codes}
for note in [*map(chapter.origin, codes), chapter.note]:
    chapter.say(note)

# %% [markdown]
# ## Cleaning
#
# Only departures are predicted, but every {term}`movement <Movement>` counts as traffic. The paper fills a
# missing runway and the like from a neighbouring flight. It then drops taxi times that are negative, or more
# than three standard deviations (*3 sigma*) from the mean. Impossible times were already set aside when our
# files were read, and a departure that did not taxi was cancelled or lacks one of its two times.
#
# `scenario_flights` cleans in this way and builds the features. A random 20 % is kept for testing, and
# nothing in these chapters is learned from it.

# %%
flights, funnel = {}, {}
for code, table in movements.items():
    flights[code] = scenario_flights(
        table, known, seed, chapter.extra, chapter.weather(code), only_key=False
    )
    taxi = taxied(table, "departure")["taxi_minutes"]
    funnel[code] = {
        "Movements": len(table),
        "Departures": (table["phase"] == "departure").sum(),
        "Departures that taxied": len(taxi),
        "Within 3 sigma": ((taxi - taxi.mean()).abs() <= 3 * taxi.std()).sum(),
        "Training rows": len(flights[code].train),
        "Test rows": len(flights[code].test),
    }
funnel = pd.DataFrame(funnel).rename_axis("Step")
reported = chapter.reported("paper1", "funnel")["Flights"]
chapter.table("flights left after each step", funnel.assign(Paper=reported), digits=0)

# %%
train, test, _ = flights[airport]
departures = taxied(movements[airport], "departure")
taxi = departures["taxi_minutes"]
kept = taxi.index.isin(train.minutes.index.union(test.minutes.index))
fate = pd.Series(kept, taxi.index).map({True: "Kept", False: "Removed as outliers"})
ax = sns.histplot(
    x=taxi,
    hue=fate.to_numpy(),
    hue_order=["Kept", "Removed as outliers"],
    discrete=True,
    element="step",
)
ax.set(yscale="log", xlabel="Taxi-out time (min)", ylabel="Departures (log scale)")
ax.yaxis.set_major_formatter("{x:,.0f}")
show(ax, "Histogram of taxi-out times, with the outliers beyond three sigma marked.")

# %% tags=["hide-input"]
chapter.say(
    f"At {chapter.name(airport)}, the longest taxi kept is {taxi[kept].max():.0f} "
    f"minutes. The {100 * (~kept).mean():.1f} % of departures that are removed account "
    f"for {100 * taxi[~kept].sum() / taxi.sum():.1f} % of all taxi-out time."
)

# %% [markdown]
# The tail that is cut off holds the flights an airport most wants warning of. Errors in these chapters
# are therefore smaller than a forecaster would meet.
#
# ## Eight measures of congestion
#
# Say our flight pushes back at $t$ and takes off at $T$. Another aircraft taxis from $s$ to $e$, and uses
# the runway at $r$, which is its take-off or its landing. Each index counts the aircraft that meet a
# condition. Its name ends in 1 when it counts departures, and in 2 for arrivals.
#
# | Index | Counts | Condition |
# |---|---|---|
# | {term}`SIFI`, instantaneous flow | aircraft taxiing as we push back | $s < t < e$ |
# | {term}`SCFI`, cumulative flow | aircraft taxiing at any time while we do | $e > t$ and $s < T$ |
# | {term}`AQLI`, queue length | runway uses while we taxi | $t < r < T$ |
# | {term}`SRDI`, slot demand | runway uses within 15 minutes of our pushback | $\lvert r - t \rvert < 15$ |


# %%
def count(taxis: pd.DataFrame, flight: str | int) -> pd.DataFrame:
    """Return one flight's indices, from every taxi's times in minutes."""
    t, T = taxis.loc[flight, ["start", "end"]]
    rest = taxis.drop(flight)  # a flight never counts itself
    s, e, r = rest["start"], rest["end"], rest["runway"]
    conditions = {
        "SIFI": (s < t) & (t < e),
        "SCFI": (e > t) & (s < T),
        "AQLI": (t < r) & (r < T),
        "SRDI": (r - t).abs().round(6) < 15,
    }
    counts = pd.DataFrame(conditions).groupby(rest["phase"]).sum().T
    counts = counts.reindex(columns=["departure", "arrival"], fill_value=0)
    return counts.set_axis(["Departures", "Arrivals"], axis=1).rename_axis("Index")


# %% [markdown]
# Here is an invented case, laid out to match the description of the paper's Figure 3. Each bar is the taxi
# of a departure (D) or an arrival (A). SIFI counts the bars that cross the vertical line, SCFI those that
# touch the grey band, and AQLI the triangles inside it.

# %%
example = pd.DataFrame(
    {
        "phase": ["departure"] * 5 + ["arrival"] * 4,
        "start": [0, -8, -10, 2, 12, -18, -5, 17, 20],
        "end": [24, 28, 6, 13, 32, 4, 8, 22, 30],
        "runway": [24, 28, 6, 13, 32, -18, -5, 17, 20],
    },
    ["Our flight", "D1", "D2", "D3", "D4", "A1", "A2", "A3", "A4"],
)
index_diagram(example)

# %%
figure_3 = chapter.reported("paper1", "figure_3").add_suffix(", paper")
chapter.table("indices of the example", count(example, "Our flight").join(figure_3))

# %% [markdown]
# That takes a pass over all the flights for each one. `congestion_indices` sorts the times once instead. We
# check the two against each other on the airport's first 5,000 movements.

# %%
some = taxied(movements[airport]).head(5000)
times = some[["block_time", "runway_time"]] - some["block_time"].min()
times = times / pd.Timedelta(minutes=1)
taxis = some[["phase"]].assign(
    start=times.min(axis=1), end=times.max(axis=1), runway=times["runway_time"]
)
fast = congestion_indices(some, "hindsight")
checked = fast.sample(min(len(fast), 20), random_state=seed)
same = [list(count(taxis, i).stack()) == list(row) for i, row in checked.iterrows()]
chapter.say(f"All eight indices agree for {sum(same)} of {len(same)} flights tried.")

# %% [markdown]
# ## Hindsight or plan?
#
# SCFI and AQLI run up to $T$, our own take-off, which is the very thing to be predicted. The paper says it
# used estimated and planned times, without saying how they were made. So we count in two ways:
#
# - **hindsight**: the equations on actual times.
# - **planned**: only what is known at $t$. Events that have happened are taken as they were. A flight yet to
#   move is expected on schedule, or at once if it is up to 30 minutes overdue; nobody knows yet whether it
#   will be cancelled. Each departure that has pushed back, ours too, is expected to take its own typical
#   time: the median of training flights in that hour, corrected for its airline, apron, runway and stand.
#   One still on its stand is expected to take the mean typical time of the last hour's departures.
#   Where the data has no timetable, flights are expected to keep the last hour's pace.
#
# We judge the paper's claims with hindsight, since the strong correlations it reports are
# [what a window of the taxi's own length gives](feature_correlation.ipynb#is-it-congestion-or-the-window).
# **That its results rest on actual times is our inference, and not what the paper says.** Pudong's planned
# take-off times may be much better informed than ours, and its data is not public.
#
# The table gives each index's mean, in aircraft. Where the correlation is far below 1, the two forms are
# different features under one name.

# %%
forms = {}
for kind in ("hindsight", "planned"):
    split = scenario_flights(movements[airport], kind, seed, only_key=False)
    forms[kind] = split.train.factors.filter(regex="^(SIFI|SCFI|AQLI|SRDI)[12]$")
alike = forms["hindsight"].corrwith(forms["planned"])
means = {f"Mean, {kind}": indices.mean() for kind, indices in forms.items()}
table = pd.DataFrame({"Correlation of the two": alike, **means}).rename_axis("Index")
chapter.table("the two forms", table, digits=dict.fromkeys(means, 1))

# %% [markdown]
# ## All 33 features
#
# Fifteen features describe the flight, and all are *categorical*: labels, not amounts. Eight are the
# indices. Ten come from the latest weather report, among them the {term}`ATMAP` score {cite:p}`atmap2011`.
# *Mission* is the flight's purpose, such as passengers or cargo; an *apron* is a group of stands; and *flow
# control* is a hold ordered by air traffic control. *Runway and stand* is the pair of the two, or of the
# runway and the apron where the data has no stands. The table counts each feature's distinct values. One
# that the data lacks has a dash: it is left out, never invented.

# %%
names = chapter.reported("paper1", "features")
distinct = {code: split.train.factors.nunique() for code, split in flights.items()}
recorded = pd.DataFrame(distinct).reindex([*names, *chapter.extra])
chapter.table("distinct values", recorded.rename_axis("Feature"), digits=0)

# %% [markdown]
# ## How far to trust it
#
# The indices count only the flights in the data, so any that it omits make the airport look quieter than it
# was. A random split puts flights from the same queue on both sides, which flatters every model a little.
# These chapters test whether the paper's findings carry over to other airports, not whether they were right
# at Pudong.
#
# ## In short

# %% tags=["hide-input"]
has = joined(
    f"{chapter.name(code)} records {recorded.loc[names, code].count()} "
    f"({len(key_features(split.train.factors))} of its nine key ones)"
    for code, split in flights.items()
)
chapter.say(
    f"Of the paper's {len(names)} features, {has}. At {chapter.name(airport)} the next "
    f"chapters have {len(train):,} departures to learn from, whose mean taxi-out is "
    f"{train.minutes.mean():.1f} minutes, and {len(test):,} to test on. The traffic "
    "that a flight meets on its way is only partly known at pushback: the expected "
    "and the actual counts have correlations of "
    f"{span(alike.filter(regex='SCFI|AQLI'))}, so the next chapters try both."
)

# %% [markdown]
# ## Try it
#
# In the invented case, let our flight take off after 10 minutes instead of 24, and change nothing else.
# Which indices move, although the other traffic is the same?

# %% tags=["solution"]
quicker = example.copy()
quicker.loc["Our flight", ["end", "runway"]] = 10
change = count(quicker, "Our flight") - count(example, "Our flight")
chapter.table("change with a shorter taxi", change)
chapter.say(
    f"{joined(change.index[change.any(axis=1)])} fall, because a shorter taxi is a "
    "shorter window to count in."
)
