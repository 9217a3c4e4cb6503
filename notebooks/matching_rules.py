# %% [markdown]
# # Matching a flight to its scenario
#
# **Can a controller tell a flight's [scenario](clustering.ipynb) from a few simple rules?**
#
# The paper {cite:p}`scenario2024` trains a decision tree to recognise the scenarios (claim 1e), and boils it
# down in two ways: to a handful of pruned rules (1f), and to thresholds on a measure of complexity (1g). We
# learn all three on the training flights. A test flight counts as matched if it is sent to the scenario whose
# centre is nearest.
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

# %%
from itertools import pairwise, product

import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from taxilib import KPrototypes
from taxilib.claims.paper1 import judge
from taxilib.evaluation.intervals import Interval, interval_table, resampled_means
from taxilib.plots.style import colour, figure, show
from taxilib.scenarios import PrunedRules, ScenarioMatcher, scenario_flights
from taxilib.study import Chapter
from taxilib.words import joined

chapter = Chapter(study)
codes, splits = [airport, *others], {}
for code in codes:
    movements = chapter.movements(code, start, end)
    for kind in ("hindsight", "planned"):
        splits[code, kind] = scenario_flights(movements, kind, seed, chapter.extra)
train, test, _ = splits[airport, known]

# %% [markdown]
# ## The decision tree
#
# A decision tree asks one yes-or-no question about a feature at each *node*, until it reaches an answer. It
# needs numbers, and giving every category a column of its own (*one-hot* encoding) can make thousands. An
# {term}`entity embedding <Entity embedding>` gives each category a short vector instead. A small neural
# network learns taxi time from the one-hot columns, and row $c$ of its first layer of weights is the vector
# of category $c$. As in the paper, each categorical feature becomes 50 numbers, which are then normalised.
#
# The tree's *depth*, the most questions it may ask of a flight, is chosen by *10-fold cross-validation*: each
# tenth of the flights is held out in turn, and the depth that matches most held-out flights wins. This search
# uses at most 20,000 training flights, and is made once for each airport, with hindsight.
#
# `ScenarioMatcher` clusters, embeds and grows the tree. Change `clusters` or `tree`, and the whole chapter
# follows.

# %%
clusters = KPrototypes(n_scenarios, random_state=seed)
tree = DecisionTreeClassifier(random_state=seed)

matchers = {}
for (code, kind), split in splits.items():
    tuned = tree if kind == "hindsight" else clone(matchers[code, "hindsight"].tree_)
    matchers[code, kind] = chapter.cached(
        ScenarioMatcher(clusters, tuned, seed).fit,
        split.train.factors,
        split.train.minutes,
    )
matcher = matchers[airport, known]
labels, names = matcher.scenarios_.labels_, matcher.scenarios_.names_

# %%
if tree.max_depth is None:
    depths = pd.DataFrame({code: matchers[code, "hindsight"].depths_ for code in codes})
    chapter.table("accuracy by depth", depths, show=False)
    colours = [colour(code, i) for i, code in enumerate(codes)]
    ax = depths.plot(
        marker=".", color=colours, ylabel="Flights matched (%)", figsize=(6, 2.8)
    )
    show(ax, "Cross-validated accuracy of the matching tree against its depth.")

# %% tags=["hide-input"]
categories = train.factors.select_dtypes("category")
paper = chapter.reported("paper1", "embedding")["Columns"]
chapter.say(
    f"At {chapter.name(airport)}, the categorical features take "
    f"{categories.nunique(dropna=False).sum():,} one-hot columns, or "
    f"{50 * categories.shape[1]} once embedded; the paper's take {paper['One-hot']:,}, "
    f"or {paper['Embedded']}. Our tree has depth {matcher.tree_.get_depth()} and "
    f"{matcher.tree_.tree_.node_count:,} nodes, and the paper's has "
    f"{chapter.reported('paper1', 'tree_nodes'):,} nodes."
)

# %% [markdown]
# ## Claim 1e: the tree recovers the scenarios
#
# For each scenario, *recall* is the share of its flights that the tree finds, and *precision* the share of
# those sent there that belong. *F1* is their harmonic mean. *Specificity* is the share of other flights kept
# out. For all four, 1 is perfect. "Low" and "High" are the ends of a 95 % interval, from resampling whole
# days.

# %%
truth, by_tree, scores, lowest = {}, {}, {}, {}
for case, fitted in matchers.items():
    flights = splits[case].test
    truth[case] = fitted.scenarios_.predict(flights.factors)  # the nearest centre
    by_tree[case] = fitted.tree_.predict(fitted.embedding_.transform(flights.factors))

    actual, said = (np.eye(len(names))[each[case]] for each in (truth, by_tree))
    hit, present, claimed = (  # shares of flights: on the data, then on each resample
        pd.DataFrame(resampled_means(each, flights.days, seed))
        for each in (actual * said, actual, said)
    )
    four = {
        "Recall": hit / present,
        "Precision": hit / claimed,
        "F1": 2 * hit / (present + claimed),
        "Specificity": (1 - present - claimed + hit) / (1 - present),
    }
    four = pd.concat(four, axis=1)
    scores[case] = four.loc[0].unstack(0, sort=False).set_axis(fitted.scenarios_.names_)
    lowest[*case, four.loc[0].idxmin()[0]] = Interval.of(four.min(axis=1).to_numpy())

table_3 = chapter.reported("paper1", "table_3")
both = pd.concat({airport: scores[airport, known], "Paper": table_3})
chapter.table("scores of the tree", both.rename_axis(["Where", "Scenario"]), digits=3)
lowest = interval_table(lowest, "Lowest score", "Airport", "Known", "Measure")
chapter.table("lowest score", lowest, digits=3)
chapter.verdicts("1e", judge("1e", lowest))

# %% [markdown]
# ## Algorithm 1: pruned rules
#
# Nobody can read a large tree, or a condition on an embedding. The first algorithm keeps only the numerical
# features, and cuts back the branches that matter least until a few rules remain (the paper's Figure 10). The
# table gives the share of training flights that each rule covers, and the share of those that it gets right.

# %%
pruning = PrunedRules(n_rules=8)
pruned = {
    case: clone(pruning).fit(splits[case].train.factors, fitted.scenarios_.labels_)
    for case, fitted in matchers.items()
}
chapter.table("pruned rules", pruned[airport, known].describe(names), digits=1)

# %% [markdown]
# ## Algorithm 2: complexity
#
# The second algorithm weights each traffic index $x_i$ by its importance $\omega_i$: the share of the tree's
# sorting that it does. *Complexity* $\psi$ (psi) is the total traffic, and its *deviation* $\zeta$ (zeta) is
# departures $D$ (SCFI1 and AQLI1) less arrivals $A$ (SCFI2 and AQLI2):
#
# $$\psi = \sum_{D} \omega_i x_i + \sum_{A} \omega_i x_i$$
#
# $$\zeta = \sum_{D} \omega_i x_i - \sum_{A} \omega_i x_i$$

# %%
weights = matcher.importances_.rename("Importance in the tree").rename_axis("Feature")
chapter.table("weights", weights, digits=3)
weighted = train.factors.filter(regex="^(SCFI|AQLI)[12]$")
weighted = weighted * weights[weighted.columns]
out, landing = (weighted.filter(like=side).sum(axis=1) for side in "12")
measures = pd.DataFrame({"ψ": out + landing, "ζ": out - landing}).round(9)

# %% [markdown]
# The paper cuts $\psi$ into three *bands*, for the off-peak, the two single peaks and the double peak, and
# divides the middle band by $\zeta$. We use that layout wherever its four kinds of scenario occur. Elsewhere
# the scenarios are lined up by $\psi$, and neighbours share a band if that matches more training flights.
#
# Each boundary is found by trying every threshold in steps of 0.01, and taking the one that best separates
# two scenarios (the paper's Figure 12). Where several pairs meet at one boundary, their thresholds are
# averaged.


# %%
def separated(values: pd.Series, lower: int, upper: int) -> pd.Series:
    """Return the per cent of two scenarios' flights on the right side of each step."""
    steps = np.arange(np.floor(100 * values.min()), 100 * values.max() + 1) / 100
    low, high = (np.sort(values[labels == scenario]) for scenario in (lower, upper))
    right = (
        low.searchsorted(steps, "right") + len(high) - high.searchsorted(steps, "right")
    )
    return pd.Series(100 * right / (len(low) + len(high)), steps)


rule = matcher.rule_
boundaries = [("ψ", list(product(*two))) for two in pairwise(rule.bands_)]
boundaries += [("ζ", [pair]) for band in rule.bands_ for pair in pairwise(band)]

fig, axes = figure("How well each threshold separates two scenarios.", 2, 1, 4.6)
axes, searched = dict(zip(measures, axes, strict=True)), []
for measure, pairs in boundaries:
    best = []
    for lower, upper in pairs:
        curve = separated(measures[measure], lower, upper)
        tied = curve.index[curve == curve.max()]
        best.append(tied[len(tied) // 2])  # the middle one leaves room on both sides
        curve.plot(ax=axes[measure], label=f"{lower + 1} and {upper + 1}")
    searched.append(np.round(np.mean(best), 2))
    axes[measure].axvline(searched[-1], color="black", linestyle="--", linewidth=1)
for measure, ax in axes.items():
    ax.set(xlabel=f"Threshold on {measure}", ylabel="Separated (%)")
    if ax.has_data():
        ax.legend(title="Scenarios", loc="upper left", bbox_to_anchor=(1, 1))
    else:
        ax.remove()
fig

# %% [markdown]
# The matcher's `rule_` makes the same search. Only if that would leave a scenario with no flights does it put
# the thresholds at the scenarios' shares instead. Below, the dots are a sample of training flights and the
# lines are the rule (the paper's Figure 11).

# %%
cuts = np.concatenate([rule.psi_cuts_, *rule.zeta_cuts_])
agree = np.isclose(searched, cuts).sum()
chapter.say(f"The search above gives {agree} of the rule's {len(cuts)} thresholds.")

dots = measures.assign(Scenario=pd.Categorical.from_codes(labels, list(names)))
dots = dots.sample(min(len(dots), 3000), random_state=seed)
ax = sns.scatterplot(dots, x="ψ", y="ζ", hue="Scenario", s=9, linewidth=0)
edges = [dots["ψ"].min(), *rule.psi_cuts_, dots["ψ"].max()]
ax.vlines(rule.psi_cuts_, dots["ζ"].min(), dots["ζ"].max(), "black", linewidth=1)
for (left, right), within in zip(pairwise(edges), rule.zeta_cuts_, strict=True):
    ax.hlines(within, left, right, "black", linewidth=1)
ax.set(xlabel="Complexity ψ (weighted aircraft)", ylabel="Deviation ζ")
sns.move_legend(
    ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=2, title=None, markerscale=2
)
show(ax, "Flights by complexity and deviation, with the rule's boundaries.")

# %% [markdown]
# Thresholds count aircraft, so only the shape of the paper's rules (its Table 4) can carry over from Pudong.

# %%
rules = {code: matchers[code, known] for code in codes}
rules = {code: m.rule_.describe(m.scenarios_.names_) for code, m in rules.items()}
table_4 = chapter.reported("paper1", "table_4").rename_axis("Scenario")
rules = pd.concat({**rules, "Paper": table_4["Complexity rule"]}, names=["Where"])
chapter.table("complexity rules", rules.rename("Rule"))
chapter.table("the paper's pruned rules", table_4["Pruned rules"], show=False)

# %% [markdown]
# ## Claims 1f and 1g: simple rules match
#
# The table gives the per cent of test flights that each way of matching sends to their own scenario.

# %%
accuracy = {}
for case, fitted in matchers.items():
    flights = splits[case].test
    matches = {
        "Decision tree": by_tree[case],
        "Pruned rules": pruned[case].predict(flights.factors),
        "Complexity rule": fitted.rule_.predict(flights.factors),
    }
    for name, said in matches.items():
        right = resampled_means(100.0 * (said == truth[case]), flights.days, seed)
        accuracy[*case, name] = Interval.of(right[:, 0])
accuracy = interval_table(accuracy, "Accuracy (%)", "Airport", "Known", "Matched by")
chapter.table("flights matched", accuracy, digits=1)
for claim in ("1f", "1g"):
    chapter.verdicts(claim, judge(claim, accuracy))

# %% [markdown]
# ## How far to trust it
#
# The scenarios were themselves computed from these features, so a good match shows that their boundaries are
# simple. It does not show that they help to predict taxi time; the [next chapter](model_comparison.ipynb)
# tests that. The paper pruned its rules by no stated procedure, and more rules than our eight would match
# more flights. A rule on hindsight indices cannot be applied at pushback, when the counts are not yet known.
#
# ## In short

# %% tags=["hide-input"]
right = accuracy["Accuracy (%)"].xs("hindsight", level="Known").unstack(sort=False)
reported = chapter.reported("paper1", "matching")["Accuracy (%)"]
for name, words in (
    ("Pruned rules", f"At most {pruning.n_rules} if-then rules find the scenario of"),
    ("Complexity rule", "Thresholds on the amount and mix of traffic find that of"),
):
    where = joined(f"{v:.1f} % at {chapter.name(c)}" for c, v in right[name].items())
    where = where.replace(" % at", " % of flights at", 1)
    chapter.say(f"{words} {where}. The paper reports {reported[name]} %.")
largest = 100 * (truth[airport, known] == np.bincount(labels).argmax()).mean()
chapter.say(
    "Those rules count traffic on actual times. "
    f"For scale, always naming the largest scenario matches {largest:.0f} % at "
    f"{chapter.name(airport)}."
)

# %% [markdown]
# ## Try it
#
# How much accuracy does each extra rule buy? Prune to at most 4, 8 and 16 rules.

# %% tags=["solution"]
tried = {}
for n in (4, 8, 16):
    few = PrunedRules(n).fit(train.factors, labels)
    tried[n] = 100 * few.score(test.factors, truth[airport, known])
chapter.say(
    f"Four rules match {tried[4]:.1f} % of the test flights. Doubling them to eight "
    f"adds {tried[8] - tried[4]:z.1f} points, and doubling again adds "
    f"{tried[16] - tried[8]:z.1f} points."
)
