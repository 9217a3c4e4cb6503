# %% [markdown]
# # Can the ranking be trusted?
#
# **Would the factors that [elimination](rfe_curves.ipynb) calls key still be key on other days, beside
# columns of random numbers, and in another sample?**
#
# Elimination always returns a ranking, even of factors that do nothing. This chapter shows how far to
# believe it.
#
# Paper 2 {cite:p}`elimination` concludes that eight factors are key everywhere, and that dropping the wind
# speed or the traffic within 15 minutes costs accuracy. It rests on one random split of one sample at each
# airport. We test both conclusions, and add checks that the paper could not make.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["SOLO", "DUAL", "TRIO"]
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
seed = 0
trees = 40  # the most trees in any forest
sample_size = 20_000  # the most flights that a slow step is fitted on
population = 30  # candidates in a generation of the search
generations = 20
small_draws = 20  # samples of 1,000 flights, for the stability of the ranking
large_draws = 4  # samples of sample_size flights

# %% tags=["hide-input"]
import pandas as pd

from taxilib.elimination import (
    SPLITS,
    Flights,
    checks,
    eliminate,
    fit_forest,
    report,
    tune_forest,
)
from taxilib.plots import factors as plots
from taxilib.study import Chapter
from taxilib.study.claims.paper2 import RULES, conclusion
from taxilib.words import joined, listed

chapter = Chapter(study)
flights = {}
for code in airports:
    movements = chapter.movements(code, start, end)
    flights[code] = Flights.of(movements, chapter.weather(code), chapter.extra)
search = {
    "trees": trees,
    "population": population,
    "generations": generations,
    "sample_size": sample_size,
}
sampled = {"sample_size": sample_size, "seed": seed}

# %% [markdown]
# ## Two ways to split
#
# The paper holds out single flights at random. A test flight then has neighbours from its own hour in the
# training set, and those neighbours stood in the same queue. Temperature, humidity and wind together identify
# the hour, so a forest can use them to look the queue up, whether or not the weather slowed anyone.
#
# Holding out whole days stops the weather from serving as such a clock. We run the whole method, search and
# elimination, both ways, and call them the *flight split* and the *day split*.

# %%
splits, tuned, eliminations = {}, {}, {}
for by in SPLITS:
    splits[by] = {code: found.split(by, seed) for code, found in flights.items()}
    training = {code: (split.train,) for code, split in splits[by].items()}
    tunings = chapter.each(tune_forest, training, by=by, **search, seed=seed)
    tuned[by] = {code: (*training[code], tunings[code].settings) for code in airports}
    eliminations[by] = chapter.each(eliminate, tuned[by], by=by, **sampled)

# %% tags=["hide-input"]
test_days = min(split.test.days.nunique() for split in splits["day"].values())
chapter.say(
    f"The forests compared here have at most {trees} trees and fit at most {sample_size:,} flights. "
    f"The day split tests on {test_days} days or more at each airport."
)

# %% [markdown]
# ## Decoys
#
# A *decoy* is a column of random numbers, which can cause nothing. We add two: one drawn afresh for each
# flight, and one for each clock hour, as weather is. A factor that ranks below a decoy has shown no more than
# chance can.
#
# First, the paper's impurity importance. It is measured on the training flights, where any column with many
# values can be used to fit noise. Look at how many factors lie to the left of the decoys, which are in the
# grey rows.

# %%
decoyed = {}
for by in SPLITS:
    decoyed[by] = chapter.each(
        checks.importance_with_decoys, tuned[by], by=by, **sampled
    )

# %% tags=["hide-input"]
importance = report.stacked(
    {by: pd.concat(decoyed[by]) for by in SPLITS}, "Split by", "Airport", "Factor"
)
chapter.table("importance with decoys", importance, 4, show=False)
plots.against_decoys(importance, "Impurity")

# %% [markdown]
# *Permutation importance* asks instead how much the error on validation flights grows when factor $j$ is
# shuffled among them:
#
# $$P_j = \text{MAE}_{\,j \text{ shuffled}} - \text{MAE}$$
#
# It should put the per-flight decoy near zero. A factor that scores under the flight split and not under the
# day split was probably serving as a clock.

# %%
plots.against_decoys(importance, "Permutation")

# %% [markdown]
# The table counts the real factors that score below at least one of the two decoys.

# %% tags=["hide-input"]
standing = {
    (code, by): checks.decoy_standing(decoyed[by][code])
    for code in airports
    for by in SPLITS
}
standing = report.stacked(standing, "Airport", "Split by", "Decoy")
chapter.table("decoys", standing, 1, show=False)
beaten = standing.filter(like="Factors below").groupby(level=[0, 1], sort=False).max()
beaten.columns = ["Below a decoy, by impurity", "Below a decoy, by permutation"]
beaten.insert(
    0, "Factors", [flights[code].factors.shape[1] for code, _ in beaten.index]
)
chapter.table("below the decoys", beaten)
for code in airports:
    clock = standing.xs((code, "per hour"), level=("Airport", "Decoy"))[
        "Permutation (s)"
    ]
    rise = {by: f"{clock[by]:+z.1f} s".replace("-", "−") for by in SPLITS}
    chapter.say(
        f"At {code}, shuffling the hourly decoy changes the mean error by {rise['flight']} under the flight "
        f"split and by {rise['day']} under the day split."
    )

# %% [markdown]
# ## Are the paper's eight factors key?
#
# The paper's eight are those key for Acc300, the share of flights predicted within five minutes. A factor is
# key if it is still there at the *critical point*, the fewest factors that score about as well as the best
# set. The table gives that number with its 95 % interval, and sorts those of the eight that an airport
# records.

# %% tags=["hide-input"]
eight = chapter.reported("paper2", "common")
testable = {
    code: [name for name in eight if name in flights[code].varying] for code in airports
}
key = {
    (code, by): checks.key_among(eliminations[by][code], testable[code], "Acc300")
    for code in airports
    for by in SPLITS
}
key_factors = report.stacked(key, "Airport", "Split by", "Factor")
chapter.table("eight factors", key_factors, show=False)

summary = {
    where: {
        "Critical point": "{:.0f} ({:.0f} to {:.0f})".format(
            *eliminations[where[1]][where[0]].critical["Acc300"]
        ),
        "Key": listed(found.index[found["Key"]]),
        "Not key": listed(found.index[~found["Key"]]),
    }
    for where, found in key.items()
}
chapter.table(
    "eight factors in short",
    pd.DataFrame(summary).T.rename_axis(["Airport", "Split by"]),
)
chapter.say(RULES["2e"]({"rfe_checks/eight factors": key_factors}).ours)

# %% [markdown]
# ## What does one factor cost?
#
# Acc180 is the share of flights predicted within three minutes. The paper reports the percentage points of it
# lost when its elimination removed these factors, at Manchester, Munich and Hong Kong:

# %% tags=["hide-input"]
removed = chapter.reported("paper2", "removals").rename_axis("Airport")
chapter.table("paper removals", removed)

# %% [markdown]
# We remove each at the same stage, when every weaker factor has already gone, and score the forests before
# and after on the test flights. A loss is *clear* if its whole interval is above zero, and a negative loss
# is a gain. An airport that does not record the factor has no row.

# %%
names, found = list(removed["Factor"].unique()), {}
for by in SPLITS:
    work = {}
    for code, (_, settings) in tuned[by].items():
        work[code] = splits[by][code], settings, eliminations[by][code].ranking
    found[by] = chapter.each(checks.removal_losses, work, factors=names, **sampled)

# %% tags=["hide-input"]
losses = {
    (name, code, by): found[by][code][name]
    for name in names
    for code in airports
    for by in SPLITS
    if name in found[by][code]
}
losses = report.intervals(losses, "Acc180 lost (points)")
losses = losses.rename_axis(["Factor", "Airport", "Split by"])
chapter.table("removals", losses)
chapter.say(RULES["2f"]({"rfe_checks/removals": losses}).ours)

# %% [markdown]
# ## How stable is the ranking at 1,000 flights?
#
# The paper counts track points, not flights; we estimate about 1,000 flights an airport. We draw many samples
# of that size, with a forest tuned for that size, and a few large ones. Each bar spans the places that a
# factor took in the first ranking. Short bars around the black mark, its place on all the training flights,
# mean a stable ranking.

# %%
large = tuned["flight"]
few = {code: (train.sample(1000, seed),) for code, (train, _) in large.items()}
few = chapter.each(tune_forest, few, **search, compare_random=False, seed=seed)
small = {code: (train, few[code].settings) for code, (train, _) in large.items()}

redraw = checks.redrawn_studies
on_small = chapter.each(redraw, small, size=1000, draws=small_draws, seed=seed)
on_large = chapter.each(redraw, large, size=sample_size, draws=large_draws, seed=seed)

# %% tags=["hide-input"]
studies = {"1,000 flights": on_small, f"Up to {sample_size:,}": on_large}
work = {code: (s.train, s.test, large[code][1]) for code, s in splits["flight"].items()}
forests = chapter.each(fit_forest, work, seed=seed)
full = {code: forest.importance.index for code, forest in forests.items()}
plots.rank_stability(
    studies, pd.DataFrame({code: report.places(order) for code, order in full.items()})
)

# %% [markdown]
# A rank correlation of 1 is the same order as on all the flights, and 0 is an unrelated one. The last column
# is how much Acc60, the share predicted within a minute, varies from draw to draw, in points.

# %% tags=["hide-input"]
stable = {
    (code, size): checks.agreement(studies[size][code], full[code])
    for code in airports
    for size in studies
}
stable = pd.DataFrame(stable).T.rename_axis(["Airport", "Sample"])
chapter.table("stability", stable, {"Draws": 0, "Same top four (% of draws)": 0})
at_1000 = stable.xs("1,000 flights", level="Sample")
spread = at_1000["Acc60, standard deviation"]
gains = chapter.reported("paper2", "figure_2")["Acc60"]
chapter.say(
    "On 1,000 flights, the choice of sample alone moves Acc60 by a standard deviation of "
    f"{joined(f'{points:.1f} points at {code}' for code, points in spread.items())}. For scale, the "
    f"paper's gains from tuning are {gains.min()} to {gains.max()} points, though a gain on the same test "
    "flights varies less than the share itself."
)

# %% [markdown]
# ## Does elimination find the true causes?
#
# At a real airport nobody knows the true causes. In the simulator they are written down: some factors act on
# taxi time, and some are known to have no effect. The rest only accompany a cause, and are not judged. A
# sound method keeps the causes and discards the factors with no effect. Here "key" means key for any of the
# five metrics.
#
# This check needs simulated flights, so it has a result only in the *simulated edition* of taxilib's own
# book, which the command `taxilib build` makes without any download.

# %% tags=["hide-input"]
recovery = ""
if chapter.simulated:
    from taxilib.simulation import NO_EFFECT, TRUE_CAUSES

    truth = dict.fromkeys(TRUE_CAUSES, "true cause") | dict.fromkeys(
        NO_EFFECT, "no effect"
    )
    why = pd.DataFrame({"Kind": truth, "Why": TRUE_CAUSES | NO_EFFECT})
    chapter.table("truth", why.rename_axis("Factor"))
    recovered = {
        (code, by): checks.recovery(
            eliminations[by][code],
            decoyed[by][code],
            why["Kind"][why.index.isin(flights[code].varying)],
        )
        for code in airports
        for by in SPLITS
    }
    recovered = report.stacked(recovered, "Airport", "Split by", "Kind")
    chapter.table("recovery", recovered, show=False)
    named = (
        recovered["Which are key"]
        .unstack("Kind")
        .loc[recovered.index.droplevel("Kind").unique()]
    )
    headings = {"true cause": "True causes kept", "no effect": "Kept, with no effect"}
    chapter.table("kept", named[list(headings)].rename(columns=headings))
    totals = (
        recovered.drop(columns="Which are key")
        .groupby(["Split by", "Kind"], sort=False)
        .sum()
    )
    chapter.say(
        "The next table adds up the airports, and compares being key with scoring above both decoys."
    )
    chapter.table("recovery in all", totals)
    recovery = " ".join(
        f"Under the {by} split, elimination keeps {totals['Key'][by, 'true cause']} of "
        f"{totals['Factors'][by, 'true cause']} true causes, and {totals['Key'][by, 'no effect']} of "
        f"{totals['Factors'][by, 'no effect']} factors that have no effect."
        for by in SPLITS
    )
    recovery += " Each factor counts once at each airport."
    chapter.say(recovery)
else:
    chapter.say(
        "These flights are not from the simulator, so their true causes are unknown."
    )

# %% [markdown]
# ## How far to trust it
#
# - Intervals come from resampling days. With only a handful of held-out days they are too narrow.
# - One draw of each decoy gives a rough level of chance, not a significance test.
# - Permutation understates factors that can stand in for each other, as the traffic counts can.
# - Large samples from one airport overlap, the more so the smaller the airport, and they are fewer than the
#   small ones. Both make their bars shorter.
# - The simulator's traffic acts through its queues, so any of the traffic counts may stand in for the one
#   listed.
# - A true cause can be too rare or too weak to help a prediction, so dropping one is not always a fault.
#
# ## In short

# %% tags=["hide-input"]
below = beaten.xs("flight", level="Split by")
chance = joined(
    f"{n} of {factors} at {code}" for code, (factors, n, _) in below.iterrows()
)
same = at_1000["Same top four (% of draws)"]
chapter.say(
    f"By the paper's measure and split, a column of random numbers outranks this many factors: {chance}. "
    "A sample of 1,000 flights finds the same top four as all the flights in "
    f"{joined(f'{share:.0f} % of draws at {code}' for code, share in same.items())}."
)
chapter.say(recovery)
chapter.say(conclusion("2e", {"rfe_checks/eight factors": key_factors}))
chapter.say(conclusion("2f", {"rfe_checks/removals": losses}))

# %% [markdown]
# ## Try it
#
# Give the first airport's forest seven hourly decoys, as many as there are weather factors, in place of the
# weather, on the first two weeks. Under which split do they seem to help?

# %% tags=["solution"]
from taxilib.features.factors import FACTORS

weather = [name for name, (group, _) in FACTORS.items() if group == "Weather"]
first = flights[airports[0]]
plain = first.only([name for name in first.factors if name not in weather])
fortnight = plain.days < plain.days.min() + pd.Timedelta(days=14)
plain = plain.rows(fortnight).sample(10_000, seed)
padded = checks.with_decoys(plain, per_flight=0, per_hour=len(weather), seed=seed)
effect = {}
for by in SPLITS:
    _, settings = tuned[by][airports[0]]
    train, test, _ = plain.split(by, seed)
    before = fit_forest(train, test, settings, seed).predicted
    train, test, _ = padded.split(by, seed)
    after = fit_forest(train, test, settings, seed).predicted
    effect[by] = report.changes(test, before, after).loc["MAE (s)"]
chapter.table(
    "exercise decoys", pd.DataFrame(effect).T.rename_axis("MAE (s), split by"), 1
)
