# %% [markdown]
# # Can the ranking be trusted?
#
# **Would the factors that [elimination](rfe_curves.ipynb) keeps still be kept on other days, beside columns
# of random numbers, and in another sample?**
#
# Elimination always returns a ranking, even of factors that do nothing. This chapter shows how far to
# believe it.
#
# Paper 2 {cite:p}`elimination` concludes that eight factors are key at all its airports, and gives an example
# at each of a factor whose removal costs accuracy. We test both under its own protocol, a random split of
# single flights. The other checks are ours, and decide no verdict.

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
check_trees = 10  # the same in the checks that decide no verdict
small_draws = 20  # samples of 1,000 flights, for the stability of the ranking
large_draws = 4  # samples of sample_size flights

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance

from taxilib.claims.paper2 import eight_are_key, removal_costs
from taxilib.elimination import (
    Flights,
    changes,
    eliminate,
    encoding,
    fit_model,
    nsga2,
    search_space,
    tune_forest,
)
from taxilib.evaluation.intervals import interval_table
from taxilib.plots.style import BLUE, ORANGE, PALE, figure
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
# ## Two ways to split
#
# The paper holds out single flights at random. A test flight then has neighbours from its own hour in the
# training set, and those neighbours stood in the same queue. Temperature, humidity and wind together identify
# the hour, so a forest can use them to look the queue up, whether or not the weather slowed anyone.
#
# Holding out whole days stops the weather from serving as such a clock. We run search and elimination both
# ways, and call them the *flight split* and the *day split*. The second needs dates, and ten days or more. As
# a check it gets smaller forests.


# %%
def forest(settings: dict, most: int = check_trees) -> RandomForestRegressor:
    size = {"n_estimators": min(settings["n_estimators"], most)}
    return RandomForestRegressor(**settings | size, random_state=seed)


search = {"generations": generations, "sample_size": sample_size, "seed": seed}
search |= {"space": search_space(min(search_trees, trees))}
search |= {"algorithm": nsga2(population)}
training = {code: (split.train,) for code, split in splits.items()}
tunings = chapter.each(tune_forest, training, **search)
grown = {"n_estimators": trees} if search_trees < trees else {}
settings = {code: tuning.settings | grown for code, tuning in tunings.items()}
runs = {(code, "flight"): (splits[code], settings[code]) for code in airports}

search |= {"space": search_space(check_trees), "compare_random": False}
for code, found in flights.items():
    if found.hours is not None and found.days.nunique() >= 10:
        split = found.split("day", seed)
        tuning = chapter.cached(tune_forest, split.train, by="day", **search)
        runs[code, "day"] = split, tuning.settings | {"n_estimators": step_trees}
runs = dict(sorted(runs.items(), key=lambda run: airports.index(run[0][0])))

eliminations = {}
for (code, by), (split, given) in runs.items():
    model = forest(given, step_trees if by == "flight" else check_trees)
    eliminations[code, by] = chapter.cached(
        eliminate, split.train, model, by=by, sample_size=sample_size, seed=seed
    )

# %% tags=["hide-input"]
from taxilib.words import listed

chapter.say(f"The forests here fit at most {sample_size:,} flights.")
for code, found in flights.items():
    if (code, "day") in runs:
        days = runs[code, "day"][0].test.days.nunique()
        chapter.say(f"At {chapter.name(code)} the day split tests on {days} days.")
    elif found.hours is None:
        chapter.say(
            f"{chapter.name(code)} has no clock, so no day split and no hourly decoy."
        )
    else:
        chapter.say(f"{chapter.name(code)} has too few days for the day split.")

# %% [markdown]
# ## Are the paper's eight factors key?
#
# The paper keeps 8 to 11 of its 21 factors, so its eight outlast about half. The table gives each one's place
# in the order of elimination: 1 is the strongest of the last three, and a blank is a factor not recorded. An
# airport that lacks many of the paper's weaker factors, such as the weather, has a shorter list, and its half
# is harder to reach.

# %%
eight = chapter.reported("paper2", "common")
orders, places = {}, {}
for (code, by), found in eliminations.items():
    order = [name for name in found.ranking if name in flights[code].varying]
    orders[code, by] = order
    places[f"{code}, {by}"] = pd.Series(range(1, len(order) + 1), order).reindex(eight)
    places[f"{code}, {by}"]["Out of"] = len(order)
chapter.table("places of the eight", pd.DataFrame(places).rename_axis("Factor"), 0)
chapter.verdicts(
    "2e", {code: eight_are_key(orders[code, "flight"]) for code in airports}
)

# %% [markdown]
# ## What does one factor cost?
#
# {term}`Acc180 <Acc60, Acc180, Acc300>` is the share of flights predicted within three minutes. The paper
# reports how much of it was lost when its elimination removed these factors, at Manchester, Munich and Hong
# Kong:

# %%
removed = chapter.reported("paper2", "removals").rename_axis("Airport")
chapter.table("paper removals", removed)

# %% [markdown]
# We remove each at the same stage, when every weaker factor that could cover for it has already gone, and
# score the tuned forest before and after on the test flights. A loss is *clear* if its
# {term}`95 % interval` lies above zero, and a negative loss is a gain.

# %%
losses = {}
for (code, by), ((train, test, _), given) in runs.items():
    ranking, train, rows = (
        eliminations[code, by].ranking,
        train.sample(sample_size, seed),
        {},
    )
    for name in removed["Factor"].unique():
        if name in orders[code, by]:
            before = ranking[: max(ranking.index(name) + 1, 3)]
            after = [other for other in before if other != name]
            both = [
                chapter.cached(fit_model, train.only(names), test, forest(given, trees))
                for names in (before, after)
            ]
            rows[name] = test.difference(both[0].predicted, both[1].predicted, "Acc180")
    losses[code, by] = interval_table(rows, "Acc180 lost (points)", "Factor")
chapter.table("removals", pd.concat(losses, names=["Airport", "Split by"]))
chapter.verdicts(
    "2f", {code: removal_costs(losses[code, "flight"]) for code in airports}
)

# %% [markdown]
# As our own check, here are both rules again with whole days held out.

# %%
again = {
    code: (
        eight_are_key(orders[code, by]).verdict,
        removal_costs(losses[code, by]).verdict,
    )
    for code, by in runs
    if by == "day"
}
again = pd.DataFrame(
    again, ["Eight factors (2e)", "One factor's cost (2f)"], dtype=str
).T
if again.empty:
    chapter.say("No airport here has a day split.")
else:
    chapter.table("under the day split", again.rename_axis("Airport"))

# %% [markdown]
# ## Decoys
#
# A {term}`decoy <Decoy>` is a column of random numbers, which can cause nothing. We add two: one drawn afresh
# for each flight, and one for each clock hour, as weather is. A factor that ranks below a decoy has shown no
# more than chance can.
#
# The paper's impurity importance is measured on the training flights, where any column with many values can
# be used to fit noise. *Permutation importance* asks instead how much the error on validation flights grows
# when factor $j$ is shuffled among them:
#
# $$P_j = \text{MAE}_{\,j \text{ shuffled}} - \text{MAE}$$


# %%
def with_decoys(flights: Flights, per_hour: int = 1) -> Flights:
    draws = np.random.default_rng([seed, 2])  # not the stream that chose the test rows
    decoys = {"Decoy, per flight": draws.random(len(flights))}
    if flights.hours is not None:
        hour, hours = pd.factorize(flights.hours, sort=True)
        for n in range(per_hour):
            decoys[f"Decoy, per hour {n or ''}".strip()] = draws.random(len(hours))[
                hour
            ]
    return replace(flights, factors=flights.factors.assign(**decoys))


importance = {}
for (code, by), (split, given) in runs.items():
    fit, held, _ = with_decoys(split.train).split(by, seed)
    fit, held = fit.sample(sample_size, seed), held.sample(sample_size // 4, seed)
    encoder = encoding().fit(fit.factors)
    model = forest(given).fit(encoder.transform(fit.factors), fit.minutes)
    shuffled = permutation_importance(
        model,
        encoder.transform(held.factors),
        held.minutes,
        scoring="neg_mean_absolute_error",
        n_repeats=3,
        random_state=seed,
    )
    found = {
        "Impurity (%)": 100 * model.feature_importances_,
        "Permutation (s)": 60 * shuffled.importances_mean,
    }
    importance[code, by] = pd.DataFrame(found, fit.factors.columns)
importance = pd.concat(importance, names=["Airport", "Split by", "Factor"])

# %% [markdown]
# The figure shows the first airport, with the decoys in grey rows. Permutation should put the per-flight
# decoy near zero. A factor that scores under the flight split and not under the day split was probably
# serving as a clock. The table counts, at every airport, the real factors that score below a decoy.

# %%
shown = importance.loc[first].sort_values("Impurity (%)", ascending=False).reset_index()
names = list(shown["Factor"].unique())
alt = "Two measures of importance for each factor and the decoys, under each split."
fig, axes = figure(alt, 1, 2, 1.2 + 0.2 * len(names), sharey=True)
marks = {
    "hue": "Split by",
    "style": "Split by",
    "palette": {"flight": BLUE, "day": ORANGE},
}
for ax, measure in zip(axes, importance.columns, strict=True):
    ax.set_xscale("symlog", linthresh=1)
    sns.scatterplot(shown, x=measure, y="Factor", ax=ax, legend=ax is axes[1], **marks)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set(ylabel="", title=first if ax is axes[0] else "")
    for at in (at for at, name in enumerate(names) if name.startswith("Decoy, ")):
        ax.axhspan(at - 0.5, at + 0.5, color=PALE, zorder=0)
sns.move_legend(axes[1], "lower right", bbox_to_anchor=(1, 1), ncols=2)
fig

# %%
is_decoy = importance.index.get_level_values("Factor").str.startswith("Decoy, ")
where = ["Airport", "Split by"]
chance = importance[is_decoy].groupby(where).max()
real = importance[~is_decoy]
margin = real - chance.loc[real.index.droplevel("Factor")].to_numpy()
below = (margin < 0).groupby(where, sort=False).sum()
below.columns = ["By impurity", "By permutation"]
below["Out of"] = real.groupby(where).size()
chapter.table("factors below a decoy", below)
chapter.table("importance with decoys", importance, show=False)

# %% [markdown]
# ## How stable is the ranking at 1,000 flights?
#
# The paper counts track points, not flights; we estimate about 1,000 flights an airport. We draw many samples
# of that size, with a forest tuned for it, and a few large ones. Each is ranked once, and compared with the
# last chapter's first ranking: a rank correlation of 1 is the same order, and 0 an unrelated one. The last
# column is how much the share predicted within a minute varies from draw to draw, in points.


# %%
def redrawn(
    train: Flights, model: RandomForestRegressor, size: int, draws: int
) -> tuple:
    """Return each factor's place, and the score, in samples of this size."""
    places, shares = [], []
    for draw in np.random.default_rng(seed).integers(2**31, size=draws).tolist():
        fit, held, _ = train.sample(size, draw).split(seed=draw)
        found = fit_model(fit, held, model.set_params(random_state=draw))
        places.append(found.importance.rank(ascending=False, method="first"))
        shares.append(held.score(found.predicted, ["Acc60"]).item())
    return pd.DataFrame(places), pd.Series(shares)


stable = {}
for code, (train, test, _) in splits.items():
    whole = forest(settings[code], trees)
    whole = chapter.cached(fit_model, train.sample(train_size, seed), test, model=whole)
    reference = whole.importance.rank(ascending=False, method="first")
    small = chapter.cached(tune_forest, train.sample(1000, seed), **search).settings
    for label, model, size, draws in (
        (
            "Small",
            forest(small | {"n_estimators": step_trees}, step_trees),
            1000,
            small_draws,
        ),
        ("Large", forest(settings[code]), sample_size, large_draws),
    ):
        places, shares = chapter.cached(redrawn, train, model, size, draws)
        same = (places[reference.index[:4]] <= 4).all(axis=1)
        stable[code, label] = {
            "Flights": min(size, len(train)),
            "Same top four (% of draws)": 100 * same.mean(),
            "Mean rank correlation": places.corrwith(reference, axis=1).mean(),
            "Acc60, standard deviation": shares.std(),
        }
stable = pd.DataFrame(stable).T.rename_axis(["Airport", "Sample"])
chapter.table("stability", stable, {"Flights": 0, "Same top four (% of draws)": 0})

# %% [markdown]
# ## Does elimination find the true causes?
#
# At a real airport nobody knows the true causes. In [the simulator](/simulated/findings.md) they are written
# down: some factors act on
# taxi time, and some are known to have no effect. The rest only accompany a cause, and are not judged. A
# sound method keeps the causes and discards the factors with no effect. Here a factor is kept if it is key
# for any of the five metrics. The table adds up the airports, and compares that with scoring above the
# decoys.

# %%
if chapter.simulated:
    from taxilib.simulation import NO_EFFECT, TRUE_CAUSES

    truth = dict.fromkeys(TRUE_CAUSES, "true cause") | dict.fromkeys(
        NO_EFFECT, "no effect"
    )
    key = {run: e.key_factors(*e.critical) for run, e in eliminations.items()}
    kept = (margin > 0).set_axis(
        ["Above decoys, impurity", "Above decoys, permutation"], axis=1
    )
    kept.insert(0, "Key", [name in key[code, by] for code, by, name in kept.index])
    kept.insert(0, "Factors", 1)
    kept = kept[[name in flights[code].varying for code, _, name in kept.index]]
    kept["Kind"] = kept.index.get_level_values("Factor").map(truth)
    totals = kept.groupby(["Split by", "Kind"], sort=False).sum()

# %% tags=["hide-input"]
recovery = ""
if chapter.simulated:
    chapter.table("recovery in all", totals)
    why = pd.DataFrame({"Kind": truth, "Why": TRUE_CAUSES | NO_EFFECT})
    chapter.table("truth", why.rename_axis("Factor"), show=False)
    key, of = totals["Key"]["flight"], totals["Factors"]["flight"]
    recovery = (
        f"Counting each simulated airport apart, elimination keeps {key['true cause']} of {of['true cause']} "
        f"true causes, and {key['no effect']} of {of['no effect']} factors that have no effect."
    )
chapter.say(
    recovery or "These flights are not simulated, so their true causes are unknown."
)

# %% [markdown]
# ## How far to trust it
#
# - With only a handful of held-out days, the day split's intervals are too narrow.
# - The paper's losses are under one point, so a small test set may be unable to show one that is there.
# - The interval of a loss allows for which flights were tested, and not for the luck of the two forests.
# - One draw of each decoy gives a rough level of chance, not a significance test.
# - Permutation understates factors that can stand in for each other, as the traffic counts can.
# - Large samples from one airport overlap, the more so the smaller the airport, which makes them agree.
# - A true cause can be too rare or too weak to help a prediction, so dropping one is not always a fault.
#
# ## In short

# %% tags=["hide-input"]
for code in airports:
    weak, shuffled, recorded = below.loc[code, "flight"]
    small, large = stable.loc[code, "Same top four (% of draws)"]
    order = orders[code, "flight"]
    lasting = [name for name in order[: (len(order) + 1) // 2] if name in eight]
    chapter.say(
        f"At {chapter.name(code)} the strongest column of random numbers outranks {weak} of the {recorded} "
        f"factors by the paper's measure, and {shuffled} by permutation. Of {small_draws} samples of 1,000 "
        f"flights, {small:.0f} % find the same top four, and of {large_draws} large ones {large:.0f} %. "
        "Of the paper's eight key factors the data records "
        f"{len(set(order) & set(eight))}, and these "
        f"outlast half of all its factors: {listed(lasting)}."
    )
chapter.say(recovery)

# %% [markdown]
# ## Try it
#
# Take the first airport's first two weeks, and give the forest seven hourly decoys, as many as the paper has
# weather factors. Under which split do they seem to help?

# %% tags=["solution"]
plain, effects = flights[first], []
if (first, "day") in runs:
    fortnight = plain.days.isin(sorted(plain.days.unique())[:14])
    plain = plain.rows(fortnight).sample(10_000, seed)
    for by in ("flight", "day"):
        predicted = []
        for hourly in (0, 7):
            train, test, _ = with_decoys(plain, hourly).split(by, seed)
            predicted.append(
                fit_model(train, test, forest(runs[first, by][1])).predicted
            )
        change = changes(test, *predicted).loc["MAE (s)", "Change"]
        effects.append(f"by {change:+.1f} s under the {by} split")
    chapter.say(f"The hourly decoys change the mean error {' and '.join(effects)}.")
else:
    chapter.say("This needs a day split, which the first airport does not have.")
