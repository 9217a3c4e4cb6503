# %% [markdown]
# # Which factors can be dropped?
#
# **How few factors predict taxi time as well as all of them, and are they the same at every airport?**
#
# A short list of factors would tell an airport what is worth recording. This chapter draws up that list, and
# measures what is lost by leaving out the rest.
#
# Paper 2 {cite:p}`elimination` ranks [its factors](five_models.ipynb) with [the tuned forest](nsga_rf.ipynb),
# then removes them one at a time, weakest first. This is *recursive feature elimination* ({term}`RFE`). It
# watches five metrics: the {term}`shares <Acc60, Acc180, Acc300>` of flights predicted within 60, 180 and 300
# seconds, and two average errors, {term}`MAE` and {term}`RMSE`. It finds that OperationType, meaning arrival
# or departure, and the two distances lead; that about half the factors can go at a cost of under one
# percentage point; and that eight are needed at all of Manchester (MAN), Munich (MUC) and Hong Kong (HKG).

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["SOLO", "DUAL", "TRIO"]  # the first is worked through
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
seed = 0
roles = {}  # in a ready table, the column that plays each of the paper's factors
hindsight = []  # in a ready table, columns counted during the taxi, which are set aside
trees = 100  # the most trees in a forest; 100 is scikit-learn's default
train_size = 20_000  # the most training flights a model learns from; None for all
sample_size = 20_000  # the same for the slow steps
search_trees = 20  # the most trees while searching; the winner then gets `trees`
population = 30  # candidates in a generation of the search
generations = 20
step_trees = 20  # the most trees at each step of an elimination

# %%
import pandas as pd
import seaborn as sns
import sklearn

from taxilib.claims.paper2 import few_factors_suffice, leaders_lead
from taxilib.elimination import (
    Flights,
    changes,
    eliminate,
    encoding,
    fit_model,
    importances,
    nsga2,
    scores,
    search_space,
    tune_forest,
)
from taxilib.evaluation.intervals import interval_table
from taxilib.plots import factors as plots
from taxilib.plots.style import colour
from taxilib.study import Chapter

chapter = Chapter(study)
flights = {}
for code in airports:
    if table := chapter.ready(code):
        found = Flights.ready(table.movements, roles=roles, leave_out=hindsight)
    else:
        movements = chapter.movements(code, start, end)
        found = Flights.of(movements, chapter.weather(code), chapter.extra)
    flights[code] = found.require(factors=4, days=5)
splits = {code: found.split("flight", seed) for code, found in flights.items()}
first = airports[0]

# %% [markdown]
# ## The model
#
# The last chapter's search gives each airport's settings.

# %%
search = {"generations": generations, "sample_size": sample_size, "seed": seed}
search |= {"space": search_space(min(search_trees, trees))}
search |= {"algorithm": nsga2(population)}
training = {code: (split.train,) for code, split in splits.items()}
tunings = chapter.each(tune_forest, training, **search)
grown = {"n_estimators": trees} if search_trees < trees else {}
settings = {code: tuning.settings | grown for code, tuning in tunings.items()}

# %% [markdown]
# Everything below uses the model that this function returns. Any scikit-learn regressor can take the forest's
# place on its one line, such as `sklearn.ensemble.HistGradientBoostingRegressor()` or
# `sklearn.linear_model.Ridge()`.


# %%
def make_model(settings: dict) -> sklearn.base.BaseEstimator:
    return sklearn.ensemble.RandomForestRegressor(**settings, random_state=seed)


# %% tags=["hide-input"]
from taxilib.words import joined, listed, stated

kind = type(make_model(settings[first])).__name__
swapped = kind != "RandomForestRegressor"
model_used = swapped * f"The model is {kind}, not the paper's forest."
chapter.say(model_used)

# %% [markdown]
# ## The first ranking
#
# Each split $s$ in a tree lowers the squared error of the training flights that reach it, by $\Delta_s$. The
# *impurity importance* of factor $j$ is the share of the whole fall that comes from splits on that factor,
# averaged over the trees:
#
# $$I_j = \underset{\text{trees}}{\text{mean}} \; \frac{\sum_{s \text{ on } j} \Delta_s}{\sum_s \Delta_s}$$
#
# A model that has no such measure is ranked by how much its error grows when a factor is shuffled. As in the
# paper's Figure 3, values under 0.01 are hidden.


# %%
def fitted(code: str, train: Flights, test: Flights) -> tuple:
    sample, model = train.sample(train_size, seed), make_model(settings[code])
    return chapter.cached(fit_model, sample, test, model=model)


full = {code: fitted(code, train, test) for code, (train, test, _) in splits.items()}
rankings = {
    code: [
        name for name in full[code].importance.index if name in flights[code].varying
    ]
    for code in airports
}

fig, axes = plots.panels("Each factor's importance, strongest on top.", airports, 3.2)
for at, (code, ax) in enumerate(axes.items()):
    shown = full[code].importance.loc[lambda share: share >= 0.01]
    sns.barplot(
        x=shown.values, y=shown.index, color=colour(code, at), orient="h", ax=ax
    )
    ax.set(xlabel="Share of importance", ylabel="")
    ax.tick_params(labelsize=8)
fig

# %% tags=["hide-input"]
importance = pd.DataFrame({code: full[code].importance for code in airports})
chapter.table("importance", importance.rename_axis("Factor"), 3, show=False)
top = {(code, "Here"): rankings[code][:4] for code in airports}
top |= {
    (code, "Paper"): v for code, v in chapter.reported("paper2", "figure_4").items()
}
top = (
    pd.Series(top, name="The four strongest")
    .map(listed)
    .rename_axis(["Airport", "Source"])
)
chapter.table("top four", top.loc[list(top.index.unique("Airport"))])

# %%
chapter.verdicts("2d", {code: leaders_lead(rankings[code]) for code in airports})

# %% [markdown]
# The paper measured the route that each aircraft took. Where a route comes from a map it is the shortest one,
# which says less, and so the test there is a harder one.
#
# Does taxi time visibly move with the top four? Each row is a group of the first airport's training flights:
# one of a factor's five commonest values, or a range that holds about a fifth of them. The box spans the
# middle half of the taxi times, and the whiskers run from the 5th to the 95th percentile.

# %%
train = splits[first].train.sample(train_size, seed)
alt = "Box plots of taxi time across the values of the four strongest factors."
fig, axes = plots.panels(alt, rankings[first][:4], 2.1, sharex=True)
for name, ax in axes.items():
    values = train.factors[name]
    if values.dtype == float and values.nunique() > 12:
        groups = pd.qcut(values, 5, duplicates="drop")
        groups = groups.cat.rename_categories(lambda part: f"≤ {part.right:,.5g}")
    else:
        commonest = values.value_counts().index[:5].sort_values()
        groups = values.map({value: str(value) for value in commonest})
        groups = groups.astype(pd.CategoricalDtype(list(map(str, commonest))))
    box = {"whis": (5, 95), "showfliers": False, "color": colour(first), "fill": False}
    sns.boxplot(x=60 * train.minutes, y=groups, orient="h", ax=ax, **box)
    ax.set(xlabel=f"Taxi time at {first} (s)", ylabel="")
fig

# %% [markdown]
# ## What hindsight is worth
#
# A table may count the aircraft that *finish* taxiing during a flight's own taxi. The longer the taxi, the
# more of them there are, so such a count partly measures the answer. None of the paper's factors does that.
# Columns named in the parameter `hindsight` are therefore kept out of every verdict, and put back only here.

# %%
worth = {}
for code in airports:
    if hindsight and (table := chapter.ready(code)):
        train, test, _ = Flights.ready(table.movements, roles=roles).split(
            "flight", seed
        )
        both = {"Set aside": full[code], "Put back": fitted(code, train, test)}
        found = scores(test, {name: fit.predicted for name, fit in both.items()})
        worth[code] = found[["MAE (s)", "Acc60 (%)"]].assign(
            Importance=[0, both["Put back"].importance[hindsight].sum()],
            Strongest=[", ".join(fit.importance.index[:4]) for fit in both.values()],
        )

# %% tags=["hide-input"]
if worth:
    table = pd.concat(worth, names=["Airport", "Hindsight"])
    chapter.table("hindsight", table, {"MAE (s)": 1, "Acc60 (%)": 1})
for code, table in worth.items():
    without, given = table["MAE (s)"]
    chapter.say(
        f"At {chapter.name(code)}, putting back {joined(hindsight)} takes the mean error from "
        f"{without:.1f} s to {given:.1f} s. They take {table['Importance'].iloc[1]:.2f} of the importance."
    )
chapter.say("" if worth else "This study sets no such columns aside.")

# %% [markdown]
# ## Dropping factors one at a time
#
# Fit the model, drop the factor of least importance, and fit again, until three are left. Ranking afresh each
# time matters: when one of two similar factors goes, the other inherits its importance. Every step is scored
# on validation flights cut from the training set. There are many steps, so their forests have fewer trees.
#
# Here is the loop on 1,000 flights of the first airport, about the paper's size. `eliminate` adds intervals,
# and should drop the same factors at the same errors.

# %%
quick = {
    code: make_model(given | {"n_estimators": min(given["n_estimators"], step_trees)})
    for code, given in settings.items()
}
few = splits[first].train.sample(1000, seed)
fit, validation, _ = few.split("flight", seed)
encoder = encoding().fit(fit.factors)
X, X_held = (
    pd.DataFrame(encoder.transform(side.factors), columns=fit.factors.columns)
    for side in (fit, validation)
)

factors, steps = list(X), {}
while len(factors) >= 3:
    model = sklearn.clone(quick[first]).fit(X[factors], fit.minutes)
    error = 60 * validation.score(model.predict(X_held[factors]))["MAE"]
    strength = pd.Series(importances(model, X[factors], fit.minutes), factors)
    weakest = strength[::-1].idxmin()  # of equals, the last
    steps[len(factors)] = {"Weakest": weakest, "MAE (s)": error}
    factors.remove(weakest)

steps = pd.DataFrame.from_dict(steps, orient="index").rename_axis("Factors")
library = eliminate(few, quick[first], seed=seed)
steps["By eliminate (s)"] = 60 * library.curves.loc["MAE", "score"]
chapter.table("worked example", steps, 1)

# %% [markdown]
# Now every airport, on many more flights. The paper marks by eye the *critical point*, after which a metric
# gets worse. We use a rule: the fewest factors whose score is within one *standard error*, the usual size of
# its chance variation, of the curve's best. The factors left there are *key* for that metric.
#
# Read each curve from left to right, as the factors go. Higher is better for the three shares, and lower for
# the two errors. The band is one standard error, and the red diamond is the critical point.

# %%
work = {code: (splits[code].train, quick[code]) for code in airports}
eliminations = chapter.each(
    eliminate, work, by="flight", sample_size=sample_size, seed=seed
)
plots.elimination_curves(eliminations)

# %% tags=["hide-input"]
curves = {code: e.curves["score"].unstack("metric") for code, e in eliminations.items()}
shown = pd.concat(curves, names=["Airport", "Factors"]).rename_axis(columns=None)
shown = (
    shown.filter(like="Acc")
    .add_suffix(" (%)")
    .join((60 * shown[["MAE", "RMSE"]]).add_suffix(" (s)"))
)
chapter.table("curves", shown, show=False)
chapter.say(
    f"Each step fits at most {sample_size:,} flights, and a forest has at most {step_trees} trees."
)

# %% [markdown]
# ## The key factors
#
# The table gives the number of key factors, with its {term}`95 % interval`. A wide interval means a flat
# curve, on which the exact number says little. Following the paper's Table 3, a factor is *common* if it is
# key at every airport, which it cannot be unless every airport records it.

# %%
keys, common = {}, {}
for code, found in eliminations.items():
    keys[code] = interval_table(found.critical, "Factors", "Metric")
    for metric in found.critical:
        key = found.key_factors(metric)
        keys[code].loc[metric, "Key factors"] = ", ".join(key)
        common[metric] = [name for name in common.get(metric, key) if name in key]
chapter.table("key factors", pd.concat(keys, names=["Airport"]), 0)

# %% tags=["hide-input"]
shared = pd.Series(common, name="Key at every airport").map(listed)
chapter.table("common factors", shared.rename_axis("Metric"))
chapter.say(
    f"In the paper, for Acc300: {listed(chapter.reported('paper2', 'common'))}."
)

# %% [markdown]
# ## What do the few cost?
#
# The curves choose the factors, so they cannot also judge them. The paper keeps up to 11. Of the sets that
# small, we take the one with the best mean of the three shares on the validation flights. We refit the whole
# model on it, and compare that with the model on all factors, on the test flights. In the figure, left of the
# vertical line is a loss.

# %%
kept, costs, findings = {}, {}, {}
for code, (train, test, _) in splits.items():
    ranking, curve = eliminations[code].ranking, eliminations[code].curves["score"]
    shares = curve[["Acc60", "Acc180", "Acc300"]].groupby("factors").mean()
    most = min(chapter.reported("paper2", "most_factors"), len(ranking) - 1)
    kept[code] = ranking[: shares.loc[:most].idxmax()]
    reduced = fitted(code, train.only(kept[code]), test)
    costs[code] = changes(test, full[code].predicted, reduced.predicted)
    findings[code] = few_factors_suffice(costs[code], len(kept[code]), len(ranking))
costs = pd.concat(costs, names=["Airport"])
plots.share_changes(costs, "dropping factors")

# %% tags=["hide-input"]
counts = {
    code: (len(k), len(full[code].importance), listed(k)) for code, k in kept.items()
}
counts = pd.DataFrame.from_dict(counts, "index", columns=["Kept", "Of", "Factors kept"])
chapter.table("factors kept", counts.rename_axis("Airport"))
chapter.table("cost of dropping", costs)
paper = chapter.reported("paper2", "cost_at_manchester")
chapter.say(
    f"At the paper's Manchester, MAE rose by {paper['MAE']} s and RMSE by {paper['RMSE']} s."
)
chapter.verdicts("2c", findings)

# %% [markdown]
# ## How far to trust it
#
# Keeping 11 factors is a smaller step at an airport that records few. The rule for the critical point is
# lenient where a few bad days make the standard error large, as they often do for RMSE.
#
# "Key" means that the elimination had not reached the factor by that point. It does not mean that the factor
# causes long taxis: a flight code can stand in for a stand, a runway and a time of day. Impurity importance
# also favours factors with many values, and under a random split the weather can serve as a clock. [The next
# chapter](rfe_checks.ipynb) tests the ranking against these doubts.
#
# ## In short

# %% tags=["hide-input"]
chapter.say(model_used)
for code, (few_kept, recorded, _) in counts.iterrows():
    error = stated(costs.loc[code, "MAE (s)"], 1, "s", ("higher", "lower"))
    chapter.say(
        f"At {chapter.name(code)} elimination keeps {few_kept} of {recorded} factors, the longest "
        f"lasting first: {joined(kept[code])}. With only these the mean error is {error}."
    )
chapter.say("A factor that is kept need not be a cause, or even beat random numbers.")

# %% [markdown]
# ## Try it
#
# **1.** Run the elimination on another 1,000 flights of the first airport. Does it end with the same three
# factors as the worked example?

# %% tags=["solution"]
other = eliminate(splits[first].train.sample(1000, seed + 1), quick[first], seed=seed)
chapter.say(
    f"The worked example ends with {', '.join(library.ranking[:3])}. "
    f"The other sample ends with {', '.join(other.ranking[:3])}."
)

# %% [markdown]
# **2.** Did ranking afresh matter? Which factor's place in the order of elimination is furthest from its
# place in the first ranking?

# %% tags=["solution"]
before, after = list(full[first].importance.index), eliminations[first].ranking
name = max(after, key=lambda name: abs(before.index(name) - after.index(name)))
chapter.say(
    f"No factor moves further than {name}, which is number {before.index(name) + 1} in the "
    f"first ranking and number {after.index(name) + 1} in the order of elimination."
)
