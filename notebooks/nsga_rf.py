# %% [markdown]
# # Tuning the forest with NSGA-II
#
# **Does a search for the forest's best settings predict more flights to within one, three and five minutes?**
#
# A random forest has settings, such as how deep its trees may grow. This chapter measures what tuning them is
# worth. The next two chapters use the same search.
#
# Paper 2 {cite:p}`elimination` tunes the forest of [the last chapter](five_models.ipynb) for three aims at
# once: {term}`Acc60, Acc180 and Acc300 <Acc60, Acc180, Acc300>`, the *shares* of flights predicted to within
# 60, 180 and 300 seconds. It uses {term}`NSGA-II`, a search that imitates breeding, and calls the result
# NSGA-RF. It names as a limit that it tried no other search, so we add the simplest: as many settings, drawn
# at random. Gains are in percentage *points*: from 40 % of flights to 41 % is one point.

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

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import IntegerRandomSampling
from pymoo.optimize import minimize
from sklearn.ensemble import RandomForestRegressor

from taxilib.claims.paper2 import tuning_helps
from taxilib.elimination import (
    Flights,
    changes,
    cut_forests,
    fit_model,
    scores,
    search_space,
    tune_forest,
)
from taxilib.plots import factors as plots
from taxilib.plots.style import GREY, INK, RED
from taxilib.study import Chapter

chapter = Chapter(study)
flights = {}
for code in airports:
    if table := chapter.ready(code):
        found = Flights.ready(table.movements, roles=roles, leave_out=hindsight)
    else:
        movements = chapter.movements(code, start, end)
        found = Flights.of(movements, chapter.weather(code), chapter.extra)
    flights[code] = found.require(factors=1, days=5)
splits = {code: found.split("flight", seed) for code, found in flights.items()}
first = airports[0]

# %% [markdown]
# ## The search
#
# A *candidate* is a choice of five settings. The paper gives neither their ranges nor its budget, so these
# are ours. A tree *splits* its flights in two again and again, and a *leaf* is a final group. `space` is a
# dictionary from scikit-learn's keywords to their values: change it, or `algorithm`, and this chapter's
# results follow.
#
# NSGA-II starts from a random *population* of candidates. In each *generation* it mixes (`SBX`) and mutates
# (`PM`) the better ones, and keeps the best of parents and children. Its variables are positions in `space`,
# so they are rounded.

# %%
space = search_space(min(search_trees, trees))
algorithm = NSGA2(
    pop_size=population,
    sampling=IntegerRandomSampling(),
    crossover=SBX(eta=3, vtype=float, repair=RoundingRepair()),
    mutation=PM(eta=3, vtype=float, repair=RoundingRepair()),
)

# %% tags=["hide-input"]
from taxilib.words import joined, listed, stated

words = {
    "n_estimators": "Trees",
    "max_depth": "Greatest depth",
    "min_samples_split": "Fewest flights to split",
    "min_samples_leaf": "Fewest flights in a leaf",
    "max_features": "Share of factors tried at a split",
}
shown = {
    name: f"{values[0]} to {values[-1]}"
    if len(values) > 3
    else listed(map(str, values))
    for name, values in space.items()
}
shown = pd.Series(shown, name="Values").rename(words).str.replace("None", "no limit")
chapter.table("search space", shown.rename_axis("Setting"))

# %% [markdown]
# Candidates are scored on *validation* flights cut from the training set. The test flights play no part.
#
# Growing a forest for each candidate would be slow, and is not needed. A tree limited in depth, or in the
# size of node it may split, is just the top of an unlimited tree; and a forest's first trees are a smaller
# forest. So `cut_forests` grows one full forest for each pair of the last two settings, and reads every
# candidate off those.
#
# We work the search through with small forests on 1,000 flights of the first airport, about the paper's size.

# %%
few, trial = (
    splits[first].train.sample(1000, seed),
    space | {"n_estimators": (5, 10, 20)},
)
fit, validation, _ = few.split("flight", seed)
predict = cut_forests(fit, validation, trees=20, seed=seed)
aims, tried = ["Acc60", "Acc180", "Acc300"], []


class Forests(ElementwiseProblem):
    def _evaluate(self, x: np.ndarray, out: dict) -> None:
        candidate = {
            name: trial[name][int(at)] for name, at in zip(trial, x, strict=True)
        }
        shares = validation.score(predict(**candidate), aims).to_numpy()
        tried.append((candidate, shares))
        out["F"] = -shares  # pymoo minimises


last = np.array([len(values) - 1 for values in trial.values()])
problem = Forests(n_var=len(trial), n_obj=len(aims), xl=0, xu=last, vtype=int)
result = minimize(problem, algorithm, ("n_gen", generations), seed=seed)

# %% [markdown]
# With three aims there is seldom one winner. The {term}`Pareto front` is the candidates that no other beats
# in one share without losing in another. From it the paper takes the one nearest the *ideal point*, 100 % in
# all three, that is, with the least distance
#
# $$d = \sqrt{\sum_{\delta \in \{60, 180, 300\}} (100 - \text{Acc}_\delta)^2}$$
#
# `tune_forest` does all of the above in one call, and should choose the same candidate.

# %%
winner, its_shares = min(tried, key=lambda pair: np.linalg.norm(100 - pair[1]))
search = {"algorithm": algorithm, "generations": generations, "seed": seed}
library = tune_forest(few, space=trial, compare_random=False, **search)
both = {"Worked through": winner, "By tune_forest": library.settings}


# %% tags=["hide-input"]
def settings_table(name: str, columns: dict) -> None:
    text = {
        key: {k: str(v) for k, v in given.items()} for key, given in columns.items()
    }
    table = pd.DataFrame(text).replace("None", "no limit").rename(words)
    chapter.table(name, table.rename_axis("Setting"))


settings_table("worked example", both)

# %% [markdown]
# ## At every airport
#
# Now the full search. In the figure each dot is a candidate; the worst tenth is left out. Up and to the right
# is better. The front lies in three dimensions, so some of its dots look beaten in these two. Read the axes:
# a front that spans a fraction of a point means that the aims hardly conflict.

# %%
training = {code: (split.train,) for code, split in splits.items()}
tunings = chapter.each(
    tune_forest, training, space=space, sample_size=sample_size, **search
)
grown = {"n_estimators": trees} if search_trees < trees else {}
settings = {code: tuning.settings | grown for code, tuning in tunings.items()}

alt = (
    "Validation shares of the candidates, with the Pareto front and the choice marked."
)
fig, axes = plots.panels(alt, airports, 2.6)
for code, ax in axes.items():
    trials = tunings[code].nsga
    near = trials.shares[trials.distance <= trials.distance.quantile(0.9)]
    chosen = trials.shares.loc[[trials.distance.idxmin()]]
    at = {"x": "Acc60", "y": "Acc180", "ax": ax, "legend": False}
    sns.scatterplot(near, color=GREY, s=8, alpha=0.4, label="Candidate", **at)
    sns.scatterplot(trials.front, color=INK, s=20, label="Pareto front", **at)
    sns.scatterplot(chosen, color=RED, s=200, marker="*", label="Chosen", **at)
    ax.set(xlabel="Acc60 (%)", ylabel="Acc180 (%)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
fig

# %% tags=["hide-input"]
settings_table("chosen settings", settings)
if grown:
    chapter.say(
        f"The search tried up to {search_trees} trees, and its winner is given {trees}."
    )
effort = {
    code: (t.fit_rows, t.validation_rows, len(t.nsga.candidates), len(t.nsga.front))
    for code, t in tunings.items()
}
headings = ["Flights fitted", "Validation flights", "Candidates", "On the Pareto front"]
chapter.table("search", pd.DataFrame(effort, headings).T.rename_axis("Airport"))

# %% [markdown]
# ## Before and after
#
# The winner is refitted as an ordinary scikit-learn forest, and scored on the test flights. "Before" is the
# last chapter's forest, with scikit-learn's default settings. A change is *clear* if its
# {term}`95 % interval` excludes zero: in the figure, if its bar misses the vertical line.


# %%
def forests(settings: dict) -> dict:
    """Return each airport's test predictions from a forest with its settings."""
    predicted = {}
    for code, (train, test, _) in splits.items():
        forest = RandomForestRegressor(**settings[code], random_state=seed)
        sample = train.sample(train_size, seed)
        predicted[code] = chapter.cached(
            fit_model, sample, test, model=forest
        ).predicted
    return predicted


default = forests({code: {"n_estimators": trees} for code in airports})
tuned = forests(settings)
gains = {
    code: changes(s.test, default[code], tuned[code]) for code, s in splits.items()
}
gains = pd.concat(gains, names=["Airport"])
plots.share_changes(gains, "tuning")

# %%
chapter.table("before and after", gains)
chapter.verdicts("2b", {code: tuning_helps(gains.loc[code]) for code in airports})

# %% [markdown]
# ## Beside the paper
#
# The paper reports these gains at Manchester, Munich and Hong Kong. It writes them as per cent, which may
# mean points or a ratio: at Manchester, a ratio would make the gain in Acc60 about two points.

# %% tags=["hide-input"]
reported = chapter.reported("paper2", "figure_2").rename_axis("Airport")
chapter.table("paper gains", reported)

# %% [markdown]
# The next table sets our tuned forests beside the paper's (its Table 2). Even at the same airport the flights
# and the factors differ, and the paper removed faulty tracks by eye. So this gives a sense of scale and is no
# contest.

# %% tags=["hide-input"]
ours = pd.concat(scores(splits[code].test, {code: tuned[code]}) for code in airports)
both = {"Here": ours, "Paper": chapter.reported("paper2", "table_2")}
both = pd.concat(both, names=["Source", "Airport"]).swaplevel()
both = both.loc[list(both.index.unique("Airport"))]
chapter.table("tuned scores", both, dict.fromkeys(both.columns, 1) | {"R²": 2})

# %% [markdown]
# ## Would a random search do as well?
#
# The lines show the distance $d$ of each search's best candidate so far, on the validation flights, leaving
# out the first few. Lower is better.

# %%
alt = (
    "The best distance from the ideal point falls as both searches try more candidates."
)
fig, axes = plots.panels(alt, airports, 2.2)
for code, ax in axes.items():
    both = {"NSGA-II": tunings[code].nsga, "Random search": tunings[code].random}
    best = pd.DataFrame({name: t.distance.cummin() for name, t in both.items()})
    sns.lineplot(
        best.iloc[len(best) // 50 :], palette=[RED, INK], ax=ax, legend=code == first
    )
    ax.set(xlabel="Candidates tried", ylabel="Distance (points)")
fig

# %% [markdown]
# A search can win there by fitting the validation flights' noise. The fair test is to refit both winners and
# compare them on the test flights.

# %%
luck = forests({code: t.random.settings | grown for code, t in tunings.items()})
leads = {
    code: changes(s.test, luck[code], tuned[code]).head(3) for code, s in splits.items()
}
leads = pd.concat(leads, names=["Airport"])
leads.columns = ["Lead", "Low", "High", "Random", "NSGA-II"]
chapter.table("against random search", leads)

# %% [markdown]
# ## How far to trust it
#
# - The paper does not give its untuned forest or the settings it searched. A weaker start, or a wider search,
#   would leave more to gain.
# - The intervals allow for which flights were tested, and not for the luck of the forest or of the search.
# - The search sees only the three shares. The rows for MAE and RMSE under "Before and after" show what
#   happened to the errors.
#
# ## In short

# %% tags=["hide-input"]
for code in airports:
    share = stated(gains.loc[code, "Acc60 (%)"], 2, "points", ("higher", "lower"))
    error = stated(gains.loc[code, "MAE (s)"], 1, "s", ("higher", "lower"))
    chapter.say(
        f"At {chapter.name(code)} tuning leaves the share of flights predicted within "
        f"a minute {share}, and the mean error {error}."
    )
paper = joined(f"{gain} % at {code}" for code, gain in reported["Acc60"].items())
chapter.say(
    f"The paper's gains in that share were {paper}. Of {len(leads)} comparisons with a random "
    f"search, NSGA-II clearly wins {(leads['Low'] > 0).sum()} and clearly loses "
    f"{(leads['High'] < 0).sum()}."
)

# %% [markdown]
# ## Try it
#
# **1.** The worked example chose among hundreds of candidates on a few validation flights. How large does its
# gain in Acc60 look on those flights, and how large is it on the test flights?

# %% tags=["solution"]
test = splits[first].test
untuned = {"n_estimators": 20, "min_samples_leaf": 1, "max_features": 1.0}
seen = its_shares[0] - validation.score(predict(**untuned))["Acc60"]
before, after = (
    fit_model(fit, test, RandomForestRegressor(**given, random_state=seed)).predicted
    for given in (untuned, winner)
)
real = changes(test, before, after).loc["Acc60 (%)"]
chapter.say(
    f"On the {len(validation)} flights that chose it, the winner gains {seen:.1f} points. "
    f"On the test flights it gains {stated(real, 1, 'points')}."
)

# %% [markdown]
# **2.** Suppose only Acc300 mattered. Which candidate would you take at the first airport, and what would it
# cost in Acc60?

# %% tags=["solution"]
trials = tunings[first].nsga
nearest = trials.shares.loc[trials.distance.idxmin()]
lenient = trials.front.loc[trials.front["Acc300"].idxmax()]
chapter.say(
    f"The candidate with the best Acc300 gains {lenient['Acc300'] - nearest['Acc300']:.2f} "
    f"points of it on the validation flights, and takes Acc60 from {nearest['Acc60']:.1f} % "
    f"to {lenient['Acc60']:.1f} %."
)
