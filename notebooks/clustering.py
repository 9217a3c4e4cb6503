# %% [markdown]
# # Sorting departures into scenarios
#
# **Do departures fall into a few typical situations?**
#
# The paper {cite:p}`scenario2024` clusters flights by their [key features](feature_correlation.ipynb) and
# finds four {term}`scenarios <Scenario>` (claim 1d): a departure peak, an arrival peak, a double peak of
# both, and the rest, which we call off-peak. A controller could then look up what happened in situations like
# the present one. We ask whether the same four appear here, and whether they say anything about taxi time.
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
n_scenarios = 4
search_rows = 20000  # the most flights on which each number of scenarios is tried

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from kmodes import kprototypes
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from taxilib import KPrototypes
from taxilib.claims.paper1 import judge
from taxilib.plots.style import colour, figure, show
from taxilib.scenarios import Scenarios, scenario_flights
from taxilib.study import Chapter
from taxilib.words import joined, span

chapter = Chapter(study)
training = {}
for code in [airport, *others]:
    movements = chapter.movements(code, start, end)
    for kind in ("hindsight", "planned"):
        split = scenario_flights(movements, kind, seed, chapter.extra)
        training[code, kind] = split.train
key, taxi = training[airport, known].factors, training[airport, known].minutes
chapter.say(f"We cluster {len(key):,} training departures by {joined(key)}.")

# %% [markdown]
# ## K-prototypes
#
# {term}`K-prototypes` is the k-means method of clustering, extended to a mixture of numbers and categories.
# The distance from a flight $x$ to a cluster's centre $c$ adds up the squared differences of the numerical
# features $p$, and $\gamma$ for each categorical feature $q$ that differs:
#
# $$d(x, c) = \sum_p (x_p - c_p)^2 + \gamma \sum_q [x_q \ne c_q]$$
#
# Each flight joins its nearest centre, each centre moves to its flights' means and commonest categories, and
# this repeats until nothing moves. The paper sets $\gamma = 0.5\sigma$. The numbers are first scaled to a
# standard deviation $\sigma$ of 1. Here is the `kmodes` package doing that, on a sample.


# %%
def standardised(features: pd.DataFrame) -> pd.DataFrame:
    """Return the features with each number at mean 0 and standard deviation 1."""
    numbers = features.select_dtypes("number")
    scaled = (numbers - numbers.mean()) / numbers.std(ddof=0)
    return features.assign(**scaled.fillna(0))


some = standardised(key).sample(min(len(key), 1000), random_state=seed)
numbers = some.select_dtypes("number").to_numpy()
categories = some.select_dtypes("category").astype(object)
codes = categories.apply(lambda c: pd.factorize(c, True, use_na_sentinel=False)[0])
first = np.flatnonzero(~some.duplicated())[:n_scenarios]  # the rows to start from

theirs = kprototypes.KPrototypes(
    n_scenarios, gamma=0.5, init=[numbers[first], codes.to_numpy()[first]], n_init=1
)
columns = np.hstack([numbers, codes])
categorical = list(range(numbers.shape[1], columns.shape[1]))
theirs = theirs.fit(columns, categorical=categorical)

# %% [markdown]
# It visits one flight at a time, which is too slow to try many numbers of scenarios on all the flights. Our
# `KPrototypes` moves the centres once a pass instead. From the same start the two can settle in different
# places, but their *costs*, the mean distance to the centres, should be close.

# %%
ours = KPrototypes(n_scenarios, gamma=0.5, init=first).fit(some)
chapter.say(
    f"The cost is {ours.cost_ / len(some):.3f} with ours and "
    f"{theirs.cost_ / len(some):.3f} with kmodes, and "
    f"{100 * (ours.labels_ == theirs.labels_).mean():.1f} % of the {len(some):,} "
    "flights get the same cluster."
)

# %% [markdown]
# Everything below uses this clustering, which keeps the best of ten starts. Give it a `gamma` of your own to
# change the weight of the categories.

# %%
clusters = KPrototypes(n_scenarios, random_state=seed)

# %% [markdown]
# ## Claim 1d: four scenarios
#
# The cost falls as clusters are added. The *elbow* is where it lies farthest below the straight chord between
# its ends. The {term}`silhouette <Silhouette>` runs from −1 to 1, and is high when flights are much nearer to
# their own cluster than to the next. The paper reads four from the two together (its Figure 6). Each
# number is tried from five starts, on a sample of at most `search_rows` flights.


# %%
def try_counts(features: pd.DataFrame, clusters: KPrototypes) -> pd.DataFrame:
    """Return the cost and the mean silhouette of 2 to 10 scenarios."""
    scaled, rows = standardised(features), {}
    for k in range(2, 11):
        fitted = clone(clusters).set_params(n_clusters=k, n_init=5).fit(scaled)
        rows[k] = fitted.cost_ / len(scaled), fitted.silhouettes(scaled).mean()
    return pd.DataFrame(rows, ["Cost per flight", "Silhouette"]).T


samples = {case: (f.sample(search_rows, seed).factors,) for case, f in training.items()}
counts = chapter.each(try_counts, samples, clusters=clusters)
curves = pd.concat(counts, names=["Airport", "Known", "Scenarios"])
chapter.table("cost and silhouette", curves, digits=3, show=False)

fig, axes = figure("Cost and silhouette against the number of scenarios.", 1, 2, 2.9)
for ax, (measure, values) in zip(
    axes, curves.xs(known, level="Known").items(), strict=True
):
    for i, code in enumerate([airport, *others]):
        values[code].plot(ax=ax, marker=".", color=colour(code, i), label=code)
    ax.axvline(4, color="grey", linestyle="--", label="The paper's choice")
    ax.set(xticks=range(2, 11), ylabel=measure)
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
fig

# %% [markdown]
# The chord, and so the elbow, depends on the largest number tried, which the paper's text does not give. We
# stop at 8, 9 and 10 in turn.

# %%
preferred = {}
for case, table in counts.items():
    for last in (8, 9, 10):
        cost = table.loc[:last, "Cost per flight"]
        chord = np.linspace(cost.iloc[0], cost.iloc[-1], len(cost))
        silhouette = table.loc[:last, "Silhouette"]
        preferred[*case, last] = (chord - cost).idxmax(), silhouette.idxmax()
preferred = pd.DataFrame(preferred, ["Elbow", "Silhouette"]).T
preferred = preferred.rename_axis(["Airport", "Known", "Largest tried"])
chapter.table("preferred number of scenarios", preferred, digits=0, show=False)
chapter.verdicts("1d", judge("1d", preferred))

# %% [markdown]
# ## What the scenarios are
#
# `Scenarios` clusters all the training flights, numbers the clusters from quietest to busiest, and names them
# from their centres. The busier of departures and arrivals is at a *peak* if it is above its average. The
# peak is *double* if the other is at least half as far above its own, in standard deviations. A kind may not
# occur at all, and two of one kind are called quieter and busier. The table gives each scenario's taxi time
# with its standard deviation (SD), and its centre in aircraft.

# %%
fitted, profiles, explained = {}, {}, {}
for case, flights in training.items():
    fitted[case] = scenarios = Scenarios(clusters).fit(flights.factors)
    groups = flights.minutes.groupby(scenarios.labels_)
    profile = groups.agg(**{"Flights": "size", "Taxi (min)": "mean", "SD (min)": "std"})
    centres = scenarios.centres_.filter(["SCFI1", "AQLI1", "SCFI2", "AQLI2"])
    profiles[case] = profile.set_axis(scenarios.names_).join(centres)
    explained[case] = 100 * groups.transform("mean").var() / flights.minutes.var()
profiles = pd.concat(profiles, names=["Airport", "Known"])
chapter.table("scenarios", profiles.xs(known, level="Known"), digits=1)

reported = chapter.reported("paper1", "scenarios").rename_axis("Scenario")
chapter.table("the paper's scenarios at Pudong", reported)

# %% [markdown]
# Each dot below is one of a sample of flights at the airport worked through (the paper's Figure 7). A
# departure peak lies to the lower right, and an arrival peak to the upper left. If the colours only follow
# one another along one rising line, the clusters just grade the traffic from light to heavy.

# %%
scenarios = fitted[airport, known]
names = list(scenarios.names_)
labelled = key.assign(
    Scenario=pd.Categorical.from_codes(scenarios.labels_, names), minutes=taxi
)
dots = labelled.sample(min(len(key), 3000), random_state=seed)
x, y = "SCFI1", "SCFI2" if "SCFI2" in key else "AQLI1"
spread = np.random.default_rng(seed).uniform(-0.5, 0.5, (len(dots), 2))
dots[[x, y]] = dots[[x, y]] + spread  # whole numbers would hide one another
ax = sns.scatterplot(dots, x=x, y=y, hue="Scenario", s=9, linewidth=0)
side = "arrivals" if y == "SCFI2" else "take-offs"
ax.set(xlabel=f"{x} (departures)", ylabel=f"{y} ({side})")
sns.move_legend(
    ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=2, title=None, markerscale=2
)
show(ax, "Flights by the traffic they met, coloured by scenario.")

# %% [markdown]
# The paper's scenarios also keep to certain hours and aircraft (its Figure 8). Look for hours, or rows, that
# one colour takes over. Where the data has no aircraft types, the rows are airlines, or failing that days.

# %%
movements = chapter.movements(airport, start, end)
features = scenario_flights(movements, known, seed, only_key=False).train.factors
by = next(name for name in ("Aircraft type", "Airline", "Day") if name in features)
hours = pd.crosstab(key["Hour"].astype(int), labelled["Scenario"])
mix = pd.crosstab(features[by], labelled["Scenario"])
mix = mix.loc[mix.sum(axis=1).nlargest(8).index[::-1]]

fig, (top, bottom) = figure(f"Scenarios by hour and by {by.lower()}.", 2, 1, 5.6)
bars = {"stacked": True, "width": 0.85, "legend": False, "grid": False}
hours.reindex(range(24), fill_value=0).plot.bar(ax=top, rot=0, fontsize=8, **bars)
top.set(xlabel="Local hour of pushback", ylabel="Departures")
(100 * mix.div(mix.sum(axis=1), axis=0)).plot.barh(ax=bottom, xlim=(0, 100), **bars)
bottom.set(xlabel="Share of its departures (%)")
fig.legend(*top.get_legend_handles_labels(), loc="outside upper center", ncols=2)
fig

# %% [markdown]
# Taxi time is not among the clustered features. If its distributions still come apart (the paper's Figure 9),
# the scenarios say something about it. With hindsight that is expected, since the indices grow with the
# length of the taxi. The table gives the per cent of the variance of taxi time that the scenario accounts
# for.

# %%
shares = pd.crosstab(taxi.round(), labelled["Scenario"], normalize="columns")
ax = (100 * shares).plot(xlabel="Taxi-out time (min)", ylabel="Share of flights (%)")
show(ax, "Distribution of taxi-out time in each scenario.")
variance = pd.Series(explained).unstack(sort=False).rename_axis("Airport")
chapter.table("variance explained", variance, digits=0)

# %% [markdown]
# ## How far to trust it
#
# K-prototypes returns as many clusters as it is asked for, whether or not there are gaps between them. The
# silhouette is the guide to that. On the squared distance used here it runs higher than on a plain one, so
# compare it across numbers of scenarios and not with values from elsewhere. The names come from our rule,
# where the paper gave its own by inspection, and a centre near a boundary could fairly take either of two.
#
# ## In short

# %% tags=["hide-input"]
choice = preferred.loc[airport].loc[known]
chapter.say(
    f"At {chapter.name(airport)}, the elbow points to {span(choice['Elbow'], 0)} "
    f"scenarios and the silhouette to {span(choice['Silhouette'], 0)}, where the paper "
    "has four. Knowing a flight's scenario accounts for "
    f"{explained[airport, 'hindsight']:.0f} % of the variation in taxi time on actual "
    f"times, and {explained[airport, 'planned']:.0f} % on what is known at pushback."
)
found = []
for code in [airport, *others]:
    kinds = fitted[code, known].kinds_
    missing = [f"no {kind.lower()}" for kind in reported.index if kind not in kinds]
    found.append(f"{chapter.name(code)} has {joined(missing or ['all four'])}")
chapter.say(
    "The paper's scenarios are an off-peak, a departure peak, an arrival peak and a "
    f"double peak. Asked for {n_scenarios}, {'; '.join(found)}."
)

# %% [markdown]
# ## Try it
#
# Do the categorical features matter to the scenarios? Cluster on the numerical ones alone, and compare the
# two results by the adjusted Rand index, which is 1 for identical groups and 0 for chance agreement.

# %% tags=["solution"]
numbers_only = Scenarios(clusters).fit(key.select_dtypes("number"))
agreement = adjusted_rand_score(scenarios.labels_, numbers_only.labels_)
chapter.say(
    f"The adjusted Rand index is {agreement:z.2f}, so the categories make "
    f"{'little' if agreement > 0.8 else 'a real'} difference to the scenarios."
)
