# %% [markdown]
# # What taxiing costs
#
# **How long do taxis take, how much of that could be avoided, and what does it cost in fuel?**
#
# Both papers predict taxi time in order to cut delay, fuel and emissions. This chapter measures all three,
# finds the point at which the runways are full, and estimates what holding aircraft at the
# {term}`stand <Stand>` would save. Nothing is forecast: it describes the flights as they happened.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["SOLO", "DUAL", "TRIO"]
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
usual_type = "A320"  # assumed for every flight at an airport that records no type
simulated_days = 14  # for the check of holding at the stand
seed = 0

# %%
from calendar import day_name

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.isotonic import isotonic_regression

from taxilib.errors import Unsupported
from taxilib.evaluation.intervals import bootstrap
from taxilib.movements import local_time, seconds
from taxilib.plots.style import colour, show
from taxilib.simulation import simulate
from taxilib.sources.fuel import idle_fuel_flow
from taxilib.study import Chapter

chapter = Chapter(study)
logs = {code: chapter.movements(code, start, end) for code in airports}
colours = {code: colour(code, place) for place, code in enumerate(airports)}

# %% [markdown]
# ## How long taxis take
#
# Part of a taxi covers the distance, and the rest is waiting. EUROCONTROL, Europe's air traffic
# organisation, separates the two with a **reference** that stands for an unimpeded taxi: the time that
# only one in ten beats, $P_{10}$, among flights between the same stand and the same runway.
#
# $$\text{additional time} = T - P_{10}(T \mid \text{stand}, \text{runway})$$
#
# As in that method, taxis over 120 minutes are left out, and a reference needs 10 flights at or below it.
# EUROCONTROL drops the flights that then have none. A total needs them all, so we give them the reference
# of the next wider group. Where stands are not recorded the airline stands in, since its gates tend to
# lie together.

# %%
GROUPS = [["stand", "runway"], ["apron", "runway"], ["airline", "runway"], ["runway"]]


def with_additional(log: pd.DataFrame, percentile: float = 10) -> pd.DataFrame:
    """Return the log with each taxi's reference and additional time, in minutes."""
    minutes = log["taxi_minutes"].where(log["taxi_minutes"] <= 120)
    flights = log.assign(minutes=minutes, reference=np.nan, group="")
    for group in [*GROUPS, ["airport"]]:
        if group[0] in log:
            keys = [log[name] for name in ["phase", *group] if name in log]
            low = minutes.groupby(keys).transform("quantile", percentile / 100)
            valid = (minutes <= low).groupby(keys).transform("sum") >= 10
            new = valid & minutes.notna() & flights["reference"].isna()
            flights.loc[new, "reference"], flights.loc[new, "group"] = low, group[0]
    return flights.assign(additional=minutes - flights["reference"])


flights, departures, days = {}, {}, {}
for code, log in logs.items():
    began = local_time(log).dt.tz_localize(None)
    every = with_additional(log).assign(began=began, day=began.dt.normalize())
    moved = log["block_time"].notna() | log["runway_time"].notna()
    every["cancelled"] = ~moved & (began < began[moved].max())  # the rest may yet leave
    out = every[every["phase"] == "departure"]
    if out["additional"].notna().any():
        flights[code], departures[code] = every, out
        # A file may begin and end in mid-day, or lack some days.
        elapsed = (out["began"].max() - out["began"].min()) / pd.Timedelta(days=1)
        days[code] = np.clip(round(elapsed), 1, out["day"].nunique())
    else:
        chapter.say(f"{chapter.name(code)} has too few departures, and is left out.")
if not flights:
    raise Unsupported("Measuring additional time takes about 100 departures.")

# %% [markdown]
# We call the {term}`additional time <Additional taxi-out time>` of all flights together *avoidable*:
# it is what an airport with no queues would save. No real one could save it all.
# Low and High bound a 95 % interval, from resampling days, where there are at least five.

# %%
rows = {}
for code, every in flights.items():
    for phase, taxis in every.dropna(subset="additional").groupby("phase"):
        mean = bootstrap(taxis["additional"], taxis["day"], seed=seed)
        low, high = mean[1:] if days[code] >= 5 else (np.nan, np.nan)
        rows[code, "out" if phase == "departure" else "in"] = {
            "Taxi time (min)": taxis["minutes"].mean(),
            "Additional (min)": mean.estimate,
            "Low": low,
            "High": high,
            "One in ten exceeds (min)": taxis["minutes"].quantile(0.9),
            "Avoidable (hours a day)": taxis["additional"].sum() / 60 / days[code],
            "Avoidable in all (min)": round(taxis["additional"].sum()),
        }
times = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows))
times = times.rename_axis(["Airport", "Taxi"])
chapter.table("taxi times", times, digits=1)

# %% [markdown]
# The next table says what those figures rest on. A cancelled flight costs no taxi time, so the worst days
# look better than they were. The wider the group behind a reference, the more distance is counted as
# waiting. Many taxis of under five minutes suggest that off-block is recorded late, which lowers the
# references and so raises the additional time.

# %%
rows = {}
for code, out in departures.items():
    groups = out["group"][out["additional"].notna()].value_counts(normalize=True)
    rows[code] = {
        "Days": days[code],
        "Departures": out["taxi_minutes"].count(),
        "Cancelled": out["cancelled"].sum(),
        "Over 120 min": (out["taxi_minutes"] > 120).sum(),
        "Under 5 min (%)": 100 * (out["taxi_minutes"].dropna() < 5).mean(),
        **(100 * groups).rename("Reference by {} (%)".format),
    }
counted = pd.DataFrame(rows.values(), pd.Index(rows, name="Airport")).fillna(0)
chapter.table("departures counted", counted, digits=1)

# %% tags=["hide-input"]
from taxilib.words import joined, number, span, stated

for origin in dict.fromkeys(map(chapter.origin, flights)):
    chapter.say(origin)
if silent := [chapter.name(code) for code in counted.query("Cancelled == 0").index]:
    chapter.say(
        f"No cancelled flight is listed for {joined(silent)}: many logs hold only the flights that left."
    )

# %% [markdown]
# ## When and where departures wait
#
# Each breakdown has the same columns. Times are local and are those of off-block, or of the schedule for a
# cancelled flight. Of airlines, runways and aprons (groups of stands), the ten with the most avoidable time
# are named.


# %%
def breakdown(out: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Return the waiting of the departures that share each label."""
    groups = out.groupby(labels)
    columns = {
        "Additional (min)": groups["additional"].mean(),
        "Taxi-out (min)": groups["minutes"].mean(),
        "Avoidable in all (min)": groups["additional"].sum().round().astype(int),
        "Departures": groups["additional"].count(),
        "Cancelled": groups["cancelled"].sum(),
    }
    return pd.DataFrame(columns)


by = {key: {} for key in ["hour", "weekday", "month", "airline", "runway", "apron"]}
for code, out in departures.items():
    when = out["began"].dt
    by["hour"][code] = breakdown(out, when.hour)
    by["weekday"][code] = breakdown(out, when.day_of_week).rename(
        dict(enumerate(day_name))
    )
    by["month"][code] = breakdown(out, when.to_period("M"))
    by["month"][code].index = by["month"][code].index.strftime("%b %Y")
    for key in ["airline", "runway", "apron"]:
        if key in out and out[key].notna().any():
            most = list(out.groupby(key)["additional"].sum().nlargest(10).index)
            labels = out[key].where(out[key].isin(most), "Others")
            table = breakdown(out, labels.mask(out[key].isna(), "Not recorded"))
            by[key][code] = table.loc[[*most, *table.index.difference(most)]]
by = {key: pd.concat(v, names=["Airport", key.title()]) for key, v in by.items() if v}
common = {key: table[table["Departures"] >= 30] for key, table in by.items()}

# %% [markdown]
# A peak by day marks an hour in which more flights want to leave than the runways can take. One at night
# may be no more than the stragglers of disrupted days. Figures and sentences here use the rows with at least
# 30 departures.

# %%
_, ax = plt.subplots()
for code, table in common["hour"].groupby("Airport", sort=False):
    hourly = table["Additional (min)"].droplevel("Airport").reindex(range(24))
    hourly.plot(ax=ax, color=colours[code], marker=".", label=code, legend=True)
ax.set(xlabel="Local hour of off-block", ylabel="Additional taxi-out time (min)")
ax.set_ylim(bottom=min(0, ax.get_ylim()[0]))
show(ax, "Mean additional taxi-out time at each airport, by hour of the day.")

# %%
for code in flights:
    means = {key: table["Additional (min)"].get(code) for key, table in common.items()}
    means = {key: bars for key, bars in means.items() if bars is not None}
    means.pop("hour", None)
    if not means:
        continue
    lines = -(-len(means) // 3)
    fig, axes = plt.subplots(lines, 3, sharex=True, figsize=(6, 0.6 + 2.4 * lines))
    for ax, (key, bars) in zip(axes.flat, means.items(), strict=False):
        ax.barh(bars.index, bars, color=colours[code])
        ax.set(title=key.title(), ylim=(max(len(bars), 7) - 0.5, -0.5))
        ax.grid(visible=False, axis="y")
        ax.tick_params(labelbottom=True, labelsize=9)
    for ax in axes.flat[len(means) :]:
        ax.remove()
    fig.supxlabel(f"Additional taxi-out time at {code} (min)", size="medium")
    show(fig, f"Mean additional taxi-out time at {code}, by {', '.join(means)}.")

# %% tags=["hide-input"]
PHRASES = {"hour": "in the hour from {:02}:00", "weekday": "on {}", "month": "in {}"}
PHRASES |= {
    "airline": "for airline {}",
    "runway": "on runway {}",
    "apron": "from apron {}",
}
for code in flights:
    worst = []
    for key, table in common.items():
        bars = table["Additional (min)"].get(code, pd.Series())
        if len(bars := bars.drop(["Others", "Not recorded"], errors="ignore")) > 1:
            worst.append(
                f"{PHRASES[key].format(bars.idxmax())} ({number(bars.max())} min)"
            )
    if worst:
        chapter.say(
            f"Of those shown for {chapter.name(code)}, departures wait longest {joined(worst)}."
        )
for key, table in by.items():
    chapter.table(f"by {key}", table, digits=1, show=False)

# %% [markdown]
# ## Fuel and carbon dioxide
#
# **These are estimates.** Each minute of taxiing, out or in, is charged at the fuel flow of the aircraft
# type's usual engines, all running at idle. The flows derive from the ICAO Aircraft Engine Emissions
# Databank, with the engines that [pycontrails](https://py.contrails.org) assigns to each type. Burning a
# kilogram of jet fuel gives 3.16 kg of CO₂, the factor that ICAO uses.
#
# A flight whose type is unknown, or is a turboprop, which the databank lacks, is given the mean flow of the
# others at its airport, which is too high for a turboprop. Where none is known, every flight is taken to be
# of the `usual_type`, and the result is only an order of magnitude.

# %%
CO2_PER_KG = 3.16
usual_flow = idle_fuel_flow(pd.Series([usual_type])).item()
if np.isnan(usual_flow):
    raise ValueError(f"No fuel flow is known for {usual_type}. Try A320 or B738.")

rows = {}
for code, every in flights.items():
    taxis = every.dropna(subset="additional")
    flow = idle_fuel_flow(taxis.get("aircraft_type", pd.Series(index=taxis.index)))
    known = flow.notna().mean()
    every["flow"] = flow = flow.fillna(flow.mean() if known else usual_flow)
    tonnes = (
        taxis[["additional", "minutes"]].mul(flow, axis=0).sum() / 1000 / days[code]
    )
    rows[code] = {
        "Avoidable fuel (t a day)": tonnes["additional"],
        "Avoidable CO₂ (t a day)": CO2_PER_KG * tonnes["additional"],
        "All fuel (t a day)": tonnes["minutes"],
        "All CO₂ (t a day)": CO2_PER_KG * tonnes["minutes"],
        "Mean flow (kg a minute)": flow.mean(),
        "Type known (%)": 100 * known,
    }
fuel = pd.DataFrame.from_dict(rows, "index").rename_axis("Airport")
chapter.table("fuel", fuel, digits=1)

# %% [markdown]
# ## When the runways are full
#
# Every five minutes we count the departures taxiing, $N$, and the take-offs in the next quarter of an hour.
# While the runways have room, more aircraft taxiing bring more take-offs. Once they are full the rate
# levels off, and each further aircraft only joins the queue.
#
# We fit a curve that never falls, and call the runways **full** at the smallest $N$ that gives 95 % of its
# highest rate. The curve must be seen for three aircraft beyond that point: otherwise the rate may still be
# rising, and we name no point.


# %%
def taxi_spans(log: pd.DataFrame) -> list[np.ndarray]:
    """Return the off-block times and the take-off times, in minutes, each sorted."""
    out = log[(log["phase"] == "departure") & (log["taxi_minutes"] <= 120)]
    return [np.sort(seconds(out[name])) / 60 for name in ("block_time", "runway_time")]


def takeoff_rates(log: pd.DataFrame) -> pd.DataFrame:
    """Return take-offs an hour, for each number taxiing that was seen 30 times."""
    off_block, takeoff = taxi_spans(log)
    now = np.arange(off_block[0] // 5 * 5, takeoff[-1], 5)
    gone, gone_soon = takeoff.searchsorted([now, now + 15], "right")
    taxiing = off_block.searchsorted(now, "right") - gone
    rates = pd.Series(4 * (gone_soon - gone)).groupby(taxiing).agg(["mean", "size"])
    rates = rates[rates["size"] >= 30]
    fitted = (
        isotonic_regression(rates["mean"], sample_weight=rates["size"])
        if len(rates)
        else []
    )
    return rates.assign(fitted=fitted)


def full_at(rates: pd.DataFrame, share: float = 0.95, beyond: int = 3) -> int | None:
    """Return the number taxiing at which the rate levels off, or None."""
    level = rates.index[rates["fitted"] >= share * rates["fitted"].max()]
    return int(level[0]) if len(level) > beyond and level[0] > 0 else None


rates = {code: takeoff_rates(log) for code, log in flights.items()}
caps = {code: full_at(curve) for code, curve in rates.items()}

_, ax = plt.subplots()
for code, curve in rates.items():
    ax.plot(curve["mean"], ".", color=colours[code])
    ax.plot(curve["fitted"], color=colours[code], label=code)
    if cap := caps[code]:
        ax.vlines(cap, 0, curve["fitted"][cap], colours[code], "dashed")
ax.set(xlabel="Departures taxiing", ylabel="Take-offs an hour")
ax.legend()
show(ax, "Take-off rate against the number taxiing; a dashed line marks full runways.")

# %% tags=["hide-input"]
curves = pd.concat(rates, names=["Airport", "Taxiing"])[["mean", "fitted", "size"]]
curves.columns = ["Take-offs an hour", "Fitted", "Times seen"]
chapter.table("take-off rate", curves, digits=1, show=False)

# %% [markdown]
# ## What holding at the stand would save
#
# Beyond that point an aircraft could wait at its stand, engines off, until another has left. If take-offs
# stayed as they were, a cap of $N^*$ aircraft would save every minute spent above it:
#
# $$\text{saving} = \int \max\bigl(N(t) - N^*,\ 0\bigr)\,dt$$
#
# The waiting moves to the stand. Passengers leave no sooner, but the fuel is not burnt.


# %%
def minutes_above(log: pd.DataFrame, cap: int) -> float:
    """Return the aircraft-minutes spent taxiing out beyond the first `cap` aircraft."""
    off_block, takeoff = taxi_spans(log)
    # There are too many from each off-block until the take-off `cap` places earlier.
    return (takeoff[:-cap] - off_block[cap:]).clip(0).sum()


rows = {}
for code, every in flights.items():
    out, curve, cap = every[every["phase"] == "departure"], rates[code], caps[code]
    saved = minutes_above(out, cap) if cap else np.nan
    tonnes = saved * out["flow"].mean() / 1000 / days[code]
    rows[code] = {
        "Full at (taxiing)": cap or np.nan,
        "Top rate (an hour)": curve["fitted"].max(),
        "Saved (hours a day)": saved / 60 / days[code],
        "Of avoidable taxi-out (%)": 100 * saved / max(out["additional"].sum(), 1),
        "Fuel saved (t a day)": tonnes,
        "CO₂ saved (t a day)": CO2_PER_KG * tonnes,
    }
holding = pd.DataFrame.from_dict(rows, "index").rename_axis("Airport")
whole = {"Full at (taxiing)": 0}
chapter.table("holding", holding, digits=dict.fromkeys(holding, 1) | whole)

# %% tags=["hide-input"]
if rising := [chapter.name(code) for code, cap in caps.items() if not cap]:
    chapter.say(
        f"At {joined(rising)} the rate is not seen to level off, so there is no cap to try."
    )

# %% [markdown]
# ### The estimate, checked on simulated airports
#
# **This check is simulated, and proves nothing about a real airport.** At each invented airport we take the
# 95 % point as the cap, however little of the curve lies beyond it, and estimate the saving from the log
# alone. We then run the same days again, with the same flights, weather and luck, holding departures at the
# stand whenever the cap is reached.
#
# The estimate assumes that no take-off is lost. A cap can leave the runway idle, though, and an aircraft that
# waits for a slot at its destination keeps the place of one that could go. The last two columns show the
# price: later take-offs, and arrivals that wait for an occupied stand. A lower cap would raise it.

# %%
rows = {}
for code in ["SOLO", "DUAL", "TRIO"]:
    free = chapter.cached(simulate, code, simulated_days, seed).movements
    if cap := full_at(takeoff_rates(free), beyond=0):
        held = chapter.cached(simulate, code, simulated_days, seed, cap).movements
        pairs = free.merge(held, on=["flight", "phase", "scheduled_time"])
        longer = (pairs["taxi_minutes_y"] - pairs["taxi_minutes_x"]).groupby(
            pairs["phase"]
        )
        later = (
            pairs["runway_time_y"] - pairs["runway_time_x"]
        ).dt.total_seconds() / 60
        estimate, saved = minutes_above(free, cap), -longer.sum()["departure"]
        rows[code] = {
            "Saved, of the estimate (%)": 100 * saved / estimate,
            "Cap": cap,
            "Estimated (min a day)": estimate / simulated_days,
            "Saved (min a day)": saved / simulated_days,
            "Take-off later by (s)": 60 * later[pairs["phase"] == "departure"].mean(),
            "Taxi-in longer by (s)": 60 * longer.mean()["arrival"],
        }
    else:
        chapter.say(f"Simulated {code} has too few days to find a cap.")
check = pd.DataFrame.from_dict(rows, "index").rename_axis("Simulated airport")
chapter.table("simulated check of holding", check, digits=0)

# %% [markdown]
# ## How far to trust it
#
# - References by apron, runway or airline count some distance as waiting, and cannot be compared with the
#   figures that EUROCONTROL publishes. At an airport that is always congested the references hold some
#   waiting, and the additional time is understated.
# - The intervals allow for the luck of the days alone. Another percentile for the reference can move the
#   figures more, and another share of the top rate can move the cap: the exercises below try both.
# - De-icing and holds for flow control count as additional time, though a cap would not remove them.
# - Engines start only during the pushback, and many crews taxi on one, which makes the fuel too high. The
#   auxiliary power unit, which also runs during a hold at the stand, and the thrust needed to move off are
#   not counted, which makes it too low.
# - One curve pools all runways, weather and rates of landing. Tower staff would set the cap by the hour.
# - If the log lacks some flights, every total is too low, and so are the rate and the cap.
#
# ## In short

# %% tags=["hide-input"]
summary = times.xs("out", level="Taxi").iloc[:, :4]
summary = summary.rename(columns={"Taxi time (min)": "Taxi-out (min)"})
summary["Taxi-in (min)"] = times["Taxi time (min)"].unstack().get("in", np.nan)
summary["Avoidable (hours a day)"] = (
    times["Avoidable (hours a day)"].groupby("Airport").sum()
)
summary = summary.join(fuel.iloc[:, [0, 1, 5]]).join(counted["Cancelled"])
summary = summary.join(holding.iloc[:, [0, 2, 4]])

for code, row in summary.iterrows():
    arrivals, known = row.notna()["Taxi-in (min)"], row["Type known (%)"]
    additional = stated(row) if days[code] >= 5 else number(row["Additional (min)"])
    by_stand = counted.loc[code].get("Reference by stand (%)", 0)
    short = counted.loc[code, "Under 5 min (%)"]
    doubts = ["most flights are not compared with their own stand"] * bool(
        by_stand < 50
    )
    doubts += [f"{number(short)} % of departures take under five minutes"] * bool(
        short > 2
    )
    chapter.say(
        f"At {chapter.name(code)} a departure taxis for {number(row['Taxi-out (min)'])} minutes on "
        f"average, of which {additional} are beyond an unimpeded taxi. "
        + (f"That may be too high, since {joined(doubts)}. " if doubts else "")
        + (f"An arrival taxis for {number(row['Taxi-in (min)'])}. " if arrivals else "")
        + f"The waiting{', out and in,' * bool(arrivals)} adds up to "
        f"{number(row['Avoidable (hours a day)'])} hours a day, an estimated "
        f"{number(row['Avoidable fuel (t a day)'])} tonnes of fuel and "
        f"{number(row['Avoidable CO₂ (t a day)'])} tonnes of CO₂"
        + (
            f" (fuel flow is known by type for {number(known)} % of flights). "
            if known
            else f" if all were of type {usual_type} (no type with a known fuel flow is recorded). "
        )
        + (
            f"{row['Cancelled']:,.0f} departures were cancelled. "
            * bool(row["Cancelled"])
        )
        + (
            f"The runways are full with {caps[code]} departures taxiing. Holding the rest at the stand "
            f"would save up to {number(row['Saved (hours a day)'])} hours and "
            f"{number(row['Fuel saved (t a day)'])} tonnes of fuel a day."
            if caps[code]
            else "The take-off rate is not seen to level off, so we claim no saving from holding "
            "aircraft at the stand."
        )
    )
if len(check) and any(caps.values()):
    chapter.say(
        f"On simulated airports, holding saved {span(check.iloc[:, 0], 0)} % of such an estimate, and made "
        f"the average take-off {span(check['Take-off later by (s)'], 0)} seconds later."
    )
chapter.table(
    "summary", summary, dict.fromkeys(summary, 1) | whole | {"Cancelled": 0}, show=False
)

# %% [markdown]
# ## Try it
#
# **1.** How much does the additional time depend on the percentile? Try the 5th and the 20th.

# %% tags=["solution"]
means = {
    f"{percentile}th percentile": {
        code: with_additional(out, percentile)["additional"].mean()
        for code, out in departures.items()
    }
    for percentile in (5, 10, 20)
}
means = pd.DataFrame(means).rename_axis("Airport")
chapter.table("by percentile", means, digits=1)
spread = (means.max(axis=1) - means.min(axis=1)).max()
chapter.say(f"The choice moves an airport's figure by up to {spread:.1f} minutes.")

# %% [markdown]
# **2.** Calling the runways full at 95 % of the top rate is a choice too. What would 90 % give?

# %% tags=["solution"]
for code, curve in rates.items():
    if cap := full_at(curve, 0.9):
        hours = minutes_above(flights[code], cap) / 60 / days[code]
        chapter.say(
            f"At {code} the cap would be {cap} aircraft and the estimate {hours:.1f} "
            "hours a day, with more risk of leaving the runway idle."
        )
    else:
        chapter.say(f"At {code} the rate is not seen to level off even then.")
