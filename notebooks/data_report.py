# %% [markdown]
# # What is in the data
#
# Before any model: which flights were read, which rows were left out, and what had to be assumed?
# A wrong time zone or a missing week raises no error later on. It only makes every result a little
# wrong, so this is the page on which to catch it.
#
# A {term}`movement <Movement>` is one departure or one arrival. Its *taxi time* is the time it spends
# moving or queueing on the ground. A departure taxis out from {term}`off-block <Off-block>`, when it
# leaves its {term}`stand <Stand>`, to take-off. An arrival taxis in from landing to
# {term}`in-block <In-block>`, when it stops at its stand:
#
# $$
# \begin{aligned}
# \text{taxi-out} &= t_\text{take-off} - t_\text{off-block} \\
# \text{taxi-in} &= t_\text{in-block} - t_\text{landing}
# \end{aligned}
# $$
#
# Both papers {cite:p}`scenario2024,elimination` clean their data before modelling it. This page does not:
# every flight that taxied is kept here, long ones too, and each paper's chapters apply its own rules.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["SOLO", "DUAL", "TRIO"]
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
seed = 0  # every chapter takes one; nothing here is random

# %% [markdown]
# ## Where it comes from
#
# An airport comes either as a log of flights, with the time of each event, or as a *ready table*: a row
# for each taxi with its duration and its factors, but no clock. A *factor* is anything known about a
# flight that may help to explain its taxi time. The [list of sources](/reference/sources.md) credits
# the public files.

# %%
import matplotlib.dates as dates
import pandas as pd
import seaborn as sns

from taxilib.movements import local_day, local_time, taxied
from taxilib.plots.style import GREY, colour, show
from taxilib.sources.report import data_report
from taxilib.study import Chapter

chapter = Chapter(study)
ready = {code: table for code in airports if (table := chapter.ready(code))}
logs = {
    code: chapter.movements(code, start, end) for code in airports if code not in ready
}
readings = {code: ready.get(code) or chapter.reading(code) for code in airports}
reports = {
    code: data_report(readings[code], chapter.weather(code), movements=logs[code])
    for code in logs
}


# %% tags=["hide-input"]
def say_once(sentences: dict[str, list[str]]) -> None:
    """Say each airport's sentences, and those that several share only once."""
    for sentence in dict.fromkeys(s for some in sentences.values() for s in some if s):
        where = [code for code, some in sentences.items() if sentence in some]
        everywhere = len(where) == len(airports)
        chapter.say(sentence if everywhere else f"{', '.join(where)}: {sentence}")


chapter.say(f"The airports: {', '.join(map(chapter.name, airports))}. {chapter.note}")
say_once({code: [chapter.origin(code)] for code in airports})

# %% [markdown]
# ## The period and the flights
#
# Departures and arrivals are those with a taxi time. A row that is *scheduled only* was cancelled,
# diverted or has yet to move. It stays, because a timetable made of flown flights alone would know
# tomorrow's cancellations. A row with *no end time* was still taxiing when the record was made, or its
# end was never logged.

# %%
if logs:
    summary = pd.DataFrame({code: report.summary() for code, report in reports.items()})
    chapter.table("summary", summary.rename_axis("Fact"))
for code, table in ready.items():
    rows, columns = table.movements.shape
    chapter.say(
        f"{chapter.name(code)} is a ready table of {rows:,} taxis and {columns - 1} factors."
    )

# %% [markdown]
# Taxi times are lopsided: most lie near the median, and a few last many times as long. The extremes are
# also where a wrong clock shows first.

# %%
taxis = {code: taxied(movements) for code, movements in logs.items()}
taxis |= {code: table.movements.assign(phase="all") for code, table in ready.items()}
spread = {
    code: taxis[code]
    .groupby("phase")["taxi_minutes"]
    .agg(Shortest="min", Median="median", Longest="max")
    .sort_index(ascending=False)
    .rename(str.capitalize)
    for code in airports
}
spread = pd.concat(spread, names=["Airport", "Phase"])
chapter.table("taxi times", spread.add_suffix(" (min)"), digits=1)

# %% [markdown]
# ## Gaps
#
# Look for dips. Where flights fall and the grey line of scheduled-only rows rises, the day was disrupted
# and the data shows it. Where every line falls, rows are probably missing from the files. The first and
# last days may hold only flights that crossed midnight.

# %%
palette = {
    "Departures": colour("departure"),
    "Arrivals": colour("arrival"),
    "Scheduled only": GREY,
}
dashes = {"Departures": "", "Arrivals": (4, 1.5), "Scheduled only": (1, 1)}


def panels(counts: dict[str, pd.DataFrame], x: str, y: str) -> sns.FacetGrid:
    """Draw a panel for each airport's table of counts, with a line for each column."""
    long = pd.concat({code: table.stack() for code, table in counts.items()})
    long = long.rename_axis(["Airport", x, "Kind"]).reset_index(name=y)
    lines = {"hue": "Kind", "style": "Kind", "palette": palette, "dashes": dashes}
    rows = {"row": "Airport", "height": 1.8, "aspect": 3.3}
    axes = {"sharex": False, "sharey": False, "legend_out": False}
    grid = sns.relplot(long, x=x, y=y, kind="line", **lines, **rows, facet_kws=axes)
    above = {"bbox_to_anchor": (1, 1), "ncols": 3, "title": None, "borderaxespad": 0}
    sns.move_legend(grid.axes[0, 0], "lower right", columnspacing=0.8, **above)
    return grid.set_titles("").set_titles("{row_name}").set(ylim=(0, None))


if logs:
    by_day = {code: report.per_day[list(palette)] for code, report in reports.items()}
    grid = panels(by_day, "Local day", "Flights a day")
    for ax in grid.axes.flat:
        ax.xaxis.set_major_locator(dates.AutoDateLocator(minticks=3, maxticks=6))
        ax.xaxis.set_major_formatter(dates.DateFormatter("%d %b\n%Y"))
    grid.tight_layout()
    show(grid, "Flights on each day at each airport; a dip is a gap or a disruption.")

# %% tags=["hide-input"]
gaps = {code: r.gaps.set_index("From") for code, r in reports.items() if len(r.gaps)}
if gaps:
    chapter.say("These days have under half the usual taxis for their weekday.")
    chapter.table("gaps", pd.concat(gaps, names=["Airport"]), digits=0)
elif logs:
    chapter.say("No day has under half the usual number of taxis for its weekday.")
say_once({code: ["A ready table has no dates, so no gap can show."] for code in ready})

# %% [markdown]
# ## Are the clocks right?
#
# Most airports are quietest in the small hours. If the quiet stretch lies in the daytime, times in UTC
# (universal time) were read as local, or the reverse.

# %%
by_hour = {}
for code in logs:
    flown = taxis[code]
    counts = pd.crosstab(local_time(flown).dt.hour, flown["phase"].str.title() + "s")
    by_hour[code] = counts.reindex(range(24), fill_value=0) / local_day(flown).nunique()
if logs:
    grid = panels(by_hour, "Local hour in which the taxi began", "Flights an hour")
    grid.set(xticks=range(0, 24, 3), xlim=(0, 23))
    show(grid, "Mean departures and arrivals in each local hour at each airport.")

# %% [markdown]
# ## What was assumed
#
# This is what taxilib assumed or noticed while reading. The guide to [file formats](/guide/formats.md)
# has the rules, and the option that overrides each.

# %% tags=["hide-input"]
notes = {code: (reports.get(code) or ready[code]).notes for code in airports}
say_once({code: some or ["Nothing had to be assumed."] for code, some in notes.items()})

# %% [markdown]
# ## Rows left out
#
# Every row of the files that is not in the table is counted under the first reason that applies. The
# counts are for the whole files, whatever period was chosen.

# %%
left_out = pd.DataFrame(
    {code: readings[code].left_out for code in airports}, dtype=float
)
if left_out.empty:
    chapter.say("No row was left out.")
else:
    chapter.table("left out", left_out.fillna(0).rename_axis("Reason"), digits=0)

# %% [markdown]
# ## What is recorded
#
# The table gives the per cent of taxis for which each factor is filled in. A factor that the source
# lacks is never invented: later chapters run without it, and can say nothing about its effect.

# %%
recorded = pd.DataFrame({code: report.recorded for code, report in reports.items()})
if recorded.any(axis=None):
    recorded = recorded[recorded.any(axis=1)]
    chapter.table("recorded", recorded.add_suffix(" (%)"), digits=0)
for code, table in ready.items():
    factors = table.movements.drop(columns="taxi_minutes").rename_axis(columns="Factor")
    about = {"Filled in (%)": 100 * factors.notna().mean(), "Values": factors.nunique()}
    chapter.table(f"factors at {code}", pd.DataFrame(about), digits=0, show=not logs)

# %% tags=["hide-input"]
lacking = {code: ", ".join(report.not_recorded()) for code, report in reports.items()}
say_once({code: [f"Not recorded: {text}."] for code, text in lacking.items() if text})

# %% [markdown]
# ## How far to trust it
#
# The report sees only the files. It cannot count flights that the source never logs, such as cargo or
# foreign airlines in some statistics, although they share the taxiways. Nor can it tell a time that is
# wrong but plausible from a right one, or whether a ready table's factors were known before the taxi.
#
# ## In short

# %% tags=["hide-input"]
for code in airports:
    medians = spread.loc[code, "Median"]
    if code in ready:
        size = f"{len(taxis[code]):,} taxis with no dates"
        usual = f"{medians['All']:.1f} minutes"
    else:
        size = "{Departures} departures and {Arrivals} arrivals over {Days} days"
        size = size.format_map(summary[code])
        usual = " and ".join(
            f"{minutes:.1f} minutes for {phase.lower()}s"
            for phase, minutes in medians.items()
        )
    chapter.say(f"{chapter.name(code)} has {size}. The median taxi takes {usual}.")

# %% [markdown]
# ## Try it
#
# Do cancelled flights go with long taxis? For the log with the most scheduled-only rows, list the five
# days with the longest mean taxi time beside their number of such rows.

# %% tags=["solution"]
if logs:
    code = max(logs, key=lambda code: reports[code].per_day["Scheduled only"].sum())
    days = reports[code].per_day[["Scheduled only"]].copy()
    by_date = taxis[code]["taxi_minutes"].groupby(local_day(taxis[code]))
    days["Mean taxi time (min)"] = by_date.mean()
    slowest = days.nlargest(5, "Mean taxi time (min)")
    slowest.index = slowest.index.strftime("%Y-%m-%d").rename("Day")
    chapter.table(
        "slowest days", slowest, digits={"Scheduled only": 0, "Mean taxi time (min)": 1}
    )
    chapter.say(
        f"At {chapter.name(code)} the middle one of these days has "
        f"{slowest['Scheduled only'].median():,.0f} scheduled-only rows, against "
        f"{days['Scheduled only'].median():,.0f} on a median day."
    )
else:
    chapter.say("A ready table has neither days nor cancelled flights to compare.")
