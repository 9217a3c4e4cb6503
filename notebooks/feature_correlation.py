# %% [markdown]
# # Which features go with taxi time?
#
# **Of the [33 features](scenario_data.ipynb), which are worth keeping?**
#
# The paper {cite:p}`scenario2024` measures how each goes with taxi time and with the others, and keeps nine.
# It finds that the traffic met during the taxi matters most (claim 1a) and weather hardly at all (1b), and
# it names the nine (1c). We repeat the analysis on the training flights, and then ask where the strong
# correlations come from.
#
# Two [traffic indices](scenario_data.ipynb#eight-measures-of-congestion) recur: {term}`SCFI` counts the
# aircraft that taxi while a flight does, and {term}`AQLI` the take-offs or landings in that time. A final 1
# means departures, and a 2 arrivals. Claims are judged with {term}`hindsight <Hindsight>`, on actual times.
# That reading is [our inference](scenario_data.ipynb#hindsight-or-plan): the paper says it used planned
# times. What becomes of a claim {term}`as planned <Planned>`, on what is known at pushback, is shown apart.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airport = "TRIO"  # the airport that is worked through
others = []  # further airports at which the claims are judged
start = None  # first local day, "YYYY-MM-DD"; or a dict of them by airport
end = None  # last local day, inclusive
known = "hindsight"  # or "planned": the traffic that the worked example counts
seed = 0

# %%
import warnings

import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
from scipy import stats

from taxilib import associations
from taxilib.claims.paper1 import judge
from taxilib.evaluation.intervals import Interval, interval_table
from taxilib.features.congestion import placebo_indices
from taxilib.features.scenario_features import scenario_features
from taxilib.plots.scenarios import estimates
from taxilib.plots.style import colour, figure, show
from taxilib.scenarios import key_features, resampled_associations, scenario_flights
from taxilib.study import Chapter
from taxilib.words import joined, span

chapter = Chapter(study)
movements, training = {}, {}
for code in [airport, *others]:
    movements[code] = table = chapter.movements(code, start, end)
    for kind in ("hindsight", "planned"):
        training[code, kind] = scenario_flights(
            table, kind, seed, chapter.extra, chapter.weather(code), only_key=False
        ).train
features, taxi = training[airport, known].factors, training[airport, known].minutes
table_1 = chapter.reported("paper1", "table_1")

# %% [markdown]
# ## One matrix, three measures
#
# Two numerical features are compared by Pearson's correlation $r$. Two categorical ones, with $a$ and $b$
# categories on $n$ flights, are compared by Cramér's $V$, from the $\chi^2$ of their table of counts. A
# categorical feature and a number $y$ are compared by the correlation ratio $\eta$ (eta), where category $c$
# has $n_c$ flights with mean $\bar y_c$:
#
# $$V = \sqrt{\frac{\chi^2 / n}{\min(a, b) - 1}}$$
#
# $$\eta^2 = \frac{\sum_c n_c (\bar y_c - \bar y)^2}{\sum_i (y_i - \bar y)^2}$$
#
# We call all three *associations*. Each is 0 for none and 1 for a perfect one, and $r$ is negative when one
# number falls as the other rises. Here is one of each, and then `associations` for every pair.

# %%
other = "Airline" if "Airline" in training[airport, known].varying else "Minute"
counts = pd.crosstab(features["Hour"].cat.codes, features[other].cat.codes)
test = sm.stats.Table(counts, shift_zeros=False).test_nominal_association()
hourly_mean = taxi.groupby(features["Hour"]).transform("mean")
worked = {
    ("Hour", other): np.sqrt(test.statistic / len(taxi) / (min(counts.shape) - 1)),
    ("Hour", "Taxi time"): np.sqrt(hourly_mean.var() / taxi.var()),
    ("AQLI1", "Taxi time"): features["AQLI1"].corr(taxi),
}

matrix = associations(features.assign(**{"Taxi time": taxi}))
check = {f"{a} and {b}": (value, matrix.loc[a, b]) for (a, b), value in worked.items()}
check = pd.DataFrame(check, ["Worked out here", "In the matrix"]).T
chapter.table("three associations", check.rename_axis("Pair"), digits=4)

# %% [markdown]
# Dark blocks in the matrix (the paper's Figure 4) are groups of features that say much the same thing. The
# bottom row shows what goes with taxi time.

# %%
chapter.table("all associations", matrix.rename_axis("Feature"), show=False)
fig, ax = figure("Heat map of the association of every pair of features.", height=6.4)
bar = {"location": "top", "shrink": 0.7, "label": "Pearson's r, Cramér's V or eta"}
every = {"xticklabels": True, "yticklabels": True}
sns.heatmap(matrix, cmap="RdBu_r", vmin=-1, vmax=1, cbar_kws=bar, ax=ax, **every)
ax.tick_params(labelsize=9)
ax.grid(False)
fig

# %% [markdown]
# ## Against taxi time
#
# The paper keeps features that reach 0.2, the dashed line (its Figure 5). But a feature with $a$ categories
# scores about $\sqrt{(a - 1)/(n - 1)}$ even if it is pure noise. That chance level is the grey bar: trust
# a dot only as far as it stands clear of it. The line through each dot is its 95 % interval, found by
# resampling whole days.

# %%
resampled, strength = {}, {}
for case, flights in training.items():  # each airport, with hindsight and as planned
    resampled[case] = values = resampled_associations(flights, seed)
    rows = {name: Interval.of(column.to_numpy()) for name, column in values.items()}
    levels = flights.factors.select_dtypes("category").nunique(dropna=False)
    levels = levels.reindex(values.columns, fill_value=2)  # a number is like two
    strength[case] = interval_table(rows, "Association", "Feature")
    strength[case]["Chance level"] = np.sqrt((levels - 1) / (len(flights) - 1))
strengths = pd.concat(strength, names=["Airport", "Known"])
chapter.table("associations with taxi time", strengths, digits=3, show=False)

ranked = strength[airport, known].sort_values("Association", key=abs, ascending=False)
alt = "Each feature's association with taxi time, beside chance and the paper's value."
estimates(ranked, alt, limit=0.2, paper=table_1["r"])

# %% [markdown]
# A *partial correlation* is what remains of $r$ once other features are held fixed: regress both the feature
# and taxi time on the $q$ other numerical features, and correlate what is left of each. It is tested with
# $t = r \sqrt{(n - q - 2)/(1 - r^2)}$, and the p-value is the chance of so large a $t$ from noise alone.
# With this many flights a tiny effect passes that test, so read the sizes. The indices overlap heavily, so
# a negative sign does not mean that more traffic shortens a taxi.

# %%
numbers = features.select_dtypes("number").astype(float)
numbers = numbers.fillna(numbers.median())
partial = {}
# Without ties, SCFI2 is exactly SIFI2 plus AQLI2, and then none of them has a value.
warnings.filterwarnings("ignore", "The design matrix is rank-deficient")
for name, values in numbers.items():
    rest = numbers.drop(columns=name).assign(intercept=1.0)
    model = sm.OLS(np.column_stack([values, taxi]), rest)
    left = model.endog - model.predict(model.fit().params)
    if left[:, 0].std() > 1e-6:  # or else the others fix this feature exactly
        r, freedom = np.corrcoef(left.T)[0, 1], model.df_resid - 1
        t = r * np.sqrt(freedom / (1 - r**2))
        partial[name] = r, t, 2 * stats.t.sf(abs(t), freedom)
partial = pd.DataFrame(partial, ["Partial r", "t", "p"]).T.reindex(numbers.columns)

# %% tags=["hide-input"]
paper = table_1.set_axis(["r, paper", "Partial r, paper"], axis=1)
ours = partial.assign(r=ranked["Association"]).join(paper).rename_axis("Feature")
columns = ["r", "r, paper", "Partial r", "Partial r, paper", "t", "p"]
chapter.table("partial correlations", ours[columns], digits={"t": 1, "p": 3})

# %% [markdown]
# ## Claim 1a: traffic matters most
#
# SCFI and AQLI are the top four if even the weakest of them leads every other numerical feature. "Low" and
# "High" are the ends of a 95 % interval.

# %%
traffic, leading = ["SCFI1", "AQLI1", "SCFI2", "AQLI2"], {}
for case, values in resampled.items():
    r = values[training[case].factors.select_dtypes("number").columns]
    indices = r.filter(traffic)
    lead = indices.min(axis=1) - r.drop(columns=indices.columns).abs().max(axis=1)
    for name, column in indices.assign(**{"Lead of the weakest": lead}).items():
        leading[*case, name] = Interval.of(column.to_numpy())
leading = interval_table(leading, "r", "Airport", "Known", "Index")
chapter.table("correlations of the indices", leading)
chapter.verdicts("1a", judge("1a", leading))

# %% [markdown]
# ## Claim 1b: weather matters little
#
# Like the paper, we judge this on the flights within 3 sigma. That removes the long taxis that storms cause,
# so the table also gives the strongest weather feature on all departures, wind direction apart. Temperature
# and wind follow the time of day, as traffic does, so an association need not be an effect of the weather.

# %%
weather_names = chapter.reported("paper1", "features")[-10:]
weather_names = [name for name in weather_names if name != "Wind direction"]
trimming = {}
for code, table in movements.items():
    every_flight = scenario_features(table, chapter.weather(code), "hindsight")
    if len((weather := every_flight.filter(weather_names)).columns):
        sizes = associations(weather.join(table["taxi_minutes"])).iloc[:-1, -1].abs()
        within = strength[code, "hindsight"]["Association"].abs().get(sizes.idxmax())
        trimming[code, sizes.idxmax()] = within, sizes.max()
if trimming:
    trimming = pd.DataFrame(trimming, ["Within 3 sigma", "All departures"]).T
    chapter.table("what trimming hides", trimming.rename_axis(["Airport", "Feature"]))
chapter.verdicts("1b", judge("1b", strengths.drop("planned", level="Known")))

# %% [markdown]
# ## Claim 1c: nine key features
#
# The paper's rule has two steps. Drop every feature under 0.2 with taxi time. Then, of two categorical
# features over 0.7 with each other, keep the stronger. The table has every feature that passes the first
# step at the airport worked through, or is among the nine of the paper's Table 2.

# %%
fate, kept = pd.Series("weak", ranked.index, name="Selection rule"), []
for name in ranked.index[ranked["Association"].abs() >= 0.2]:  # strongest first
    repeated = [stronger for stronger in kept if matrix.loc[name, stronger] > 0.7]
    if name not in numbers and repeated:
        fate[name] = f"repeats {repeated[0]}"
    else:
        fate[name] = "kept"
        kept += [name] if name not in numbers else []

nine = key_features(features)
selection = pd.concat([fate, ranked[["Association", "Chance level"]]], axis=1)
selection["In the paper's nine"] = selection.index.isin(nine)
chapter.table("selection", selection[(fate != "weak") | selection.index.isin(nine)])
chapter.verdicts("1c", judge("1c", strengths))

# %% [markdown]
# Table 2 keeps both flight number and airline, although the first determines the second, so it is not
# exactly what the printed rule gives. The rule can also drop indices that the matching rules need. The next
# chapters therefore use those of Table 2 that the data records, and any extra factors of your own.
#
# ## Is it congestion, or the window?
#
# This question is ours, and no part of the claims. With hindsight, SCFI and AQLI count traffic until the
# flight's own take-off. A longer taxi is a longer window, and a longer window holds more aircraft, whether or
# not they were in the way. Two checks separate the window from the congestion:
#
# - The **planned** indices do not know the window's length.
# - The {term}`placebo <Placebo>` keeps the length, but counts the traffic of a week earlier, which cannot
#   have delayed anyone.
#
# The first week has no placebo, so the figure and the table both leave it out, if the data runs longer.

# %%
three_ways = {}
for code, table in movements.items():
    counted = {kind: training[code, kind].factors for kind in ("hindsight", "planned")}
    minutes = training[code, "hindsight"].minutes
    placebo = placebo_indices(table).loc[minutes.index].dropna()
    if len(placebo):
        counted["placebo"], minutes = placebo, minutes[placebo.index]
    recorded = counted["hindsight"].filter(traffic).columns
    r = {way: counts[recorded].corrwith(minutes) for way, counts in counted.items()}
    three_ways[code] = pd.DataFrame(r).assign(paper=table_1["r"])
three_ways = pd.concat(three_ways, names=["Airport", "Index"])

r = three_ways.loc[airport].dropna(axis=1, how="all")
ax = r.plot.bar(color=[colour(way) for way in r], rot=0, width=0.8)
ax.set(
    title=chapter.name(airport), ylabel="Correlation with taxi time (r)", ymargin=0.2
)
ax.legend(ncols=4, loc="upper center")
show(ax, "Each index's correlation with taxi time, counted in each of three ways.")
chapter.table("three ways of counting", three_ways)

# %% [markdown]
# If the hindsight column is near the paper's and the planned one is not, actual times are the likelier
# source of the paper's figures. That is an inference from other airports: the paper says it used planned
# times, and Pudong's may have been better than ours.
#
# ## In short

# %% tags=["hide-input"]
r = {
    kind: leading.loc[airport].loc[kind, "r"].filter(traffic)
    for kind in ("hindsight", "planned")
}
size = strength[airport, "hindsight"]["Association"].abs()
chapter.say(
    f"At {chapter.name(airport)}, taxi time goes most with "
    f"{joined(size.nlargest(4).index)}. Counted on actual times, the traffic that a "
    f"flight meets has correlations of {span(r['hindsight'])} with its taxi time, "
    f"against the paper's {span(table_1['r'][traffic])}. What is known at pushback "
    f"gives {span(r['planned'])}. {size[nine].ge(0.2).sum()} of the {len(nine)} key "
    "features that the data records pass the paper's screen."
)
if "placebo" in three_ways and three_ways.loc[airport, "placebo"].notna().any():
    chapter.say(
        f"The traffic of the wrong week gives {span(three_ways.loc[airport, 'placebo'])}"
        ": that much comes from the length of the taxi and the weekly timetable alone."
    )

# %% [markdown]
# ## Try it
#
# Invent a feature with 1,500 categories, assigned at random. Would it pass the paper's screen of 0.2?

# %% tags=["solution"]
noise = pd.Categorical(np.random.default_rng(seed).integers(1500, size=len(taxi)))
eta = associations(taxi.to_frame().assign(noise=noise)).iloc[0, 1]
chapter.say(
    f"On {len(taxi):,} flights pure noise scores {eta:.3f}, so it "
    f"{'would' if eta >= 0.2 else 'would not'} pass. The fewer the flights in each "
    "category, the higher it scores."
)
