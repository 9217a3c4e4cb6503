# %% [markdown]
# # Scenarios at many airports
#
# **Do the findings on scenario matching depend on which airport is asked?**
#
# The paper {cite:p}`scenario2024` studies one airport, and the last chapters judge its claims at a few. Here
# we repeat the cheaper parts at every airport in the study: the [correlations](feature_correlation.ipynb)
# (claim 1a), the [kinds of scenario](clustering.ipynb), the two [matching rules](matching_rules.ipynb) (1f
# and 1g), and the [gain from scenario models](model_comparison.ipynb) (1i). The counts are evidence beside
# the verdicts, and do not change them.
#
# Traffic is counted with {term}`hindsight <Hindsight>`, on actual times. That reading is
# [our inference](scenario_data.ipynb#hindsight-or-plan): the paper says it used planned times.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["TRIO", "DUAL", "SOLO"]
start = None  # first local day, "YYYY-MM-DD"; or a dict of them by airport
end = None  # last local day, inclusive
seed = 0
n_scenarios = 4
training_rows = 35000  # the models learn from 80 % of these, as many as the paper's

# %%
import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from taxilib import KPrototypes
from taxilib.evaluation.intervals import (
    Interval,
    interval_table,
    ratio,
    resampled_means,
)
from taxilib.evaluation.regressors import regressor
from taxilib.plots.scenarios import estimates
from taxilib.scenarios import Candidates, PrunedRules, ScenarioMatcher, scenario_flights
from taxilib.study import Chapter
from taxilib.words import number, span

chapter = Chapter(study)

# %% [markdown]
# ## The method, cut down
#
# Three things are simpler than in the last chapters. At most `training_rows` flights are sampled for
# training, though every test flight is scored. The matching tree has a fixed depth. And the single tree and
# the forest are not among the models. Each scenario chooses among the rest on validation flights, as the
# paper's method does, and so does the one-hot baseline. The last chapter's baseline was the best on the test
# flights, which is a harder rival, so an airport's gain here may differ from the one there.

# %%
clusters = KPrototypes(n_scenarios, random_state=seed)
tree = DecisionTreeClassifier(max_depth=8, random_state=seed)
models = {
    "MLR": regressor("MLR", seed, tol=1e-3),
    "SVR": regressor("SVR", seed),
    "GBRT": regressor("GBRT", seed),
    "GBRT, absolute": regressor("GBRT", seed, objective="reg:absoluteerror"),
    "MLP": regressor(
        "MLP", seed, regressor__n_iter_no_change=3, regressor__batch_size=256
    ),
}
traffic = ["SCFI1", "AQLI1", "SCFI2", "AQLI2"]


def repeat(movements: pd.DataFrame, extra: tuple[str, ...]) -> dict:
    """Return one airport's correlations, scenarios, matching accuracies and gains."""
    train, test, _ = scenario_flights(movements, "hindsight", seed, extra)
    planned = scenario_flights(movements, "planned", seed).train
    r = {
        kind: flights.factors.filter(traffic).corrwith(flights.minutes)
        for kind, flights in (("hindsight", train), ("planned", planned))
    }

    train = train.sample(training_rows, seed)
    X, y = train.factors, train.minutes
    matcher = ScenarioMatcher(clusters, tree, seed).fit(X, y)
    nearest = matcher.scenarios_.predict(test.factors)
    rules = {
        "Pruned rules": PrunedRules().fit(X, matcher.scenarios_.labels_),
        "Complexity rule": matcher.rule_,
    }
    matched = {}
    for name, rule in rules.items():
        right = 100.0 * (rule.predict(test.factors) == nearest)
        matched[name] = Interval.of(resampled_means(right, test.days, seed)[:, 0])

    method = Candidates(models, matcher, random_state=seed).fit(X, y)
    baseline = Candidates(models, encoding="one-hot", random_state=seed).fit(X, y)
    gains = {}
    for metric in ("MAE", "RMSE"):
        predictions = [own.predict(test.factors, metric) for own in (method, baseline)]
        share = ratio(test.minutes, *predictions, test.days, metric, seed=seed)
        gains[metric] = 100 * (1 - np.array([share.estimate, share.high, share.low]))
    return {"r": r, "kinds": matcher.scenarios_.kinds_, **matched, **gains}


work = {code: (chapter.movements(code, start, end),) for code in airports}
results = chapter.each(repeat, work, extra=chapter.extra)
results = {chapter.name(code): result for code, result in results.items()}

# %% [markdown]
# ## Correlations
#
# The table gives the correlation with taxi time of each {term}`SCFI` and {term}`AQLI` index. The last column
# is the strongest of the four {term}`as planned <Planned>`, on what is known at pushback.

# %%
r = pd.DataFrame({name: own["r"]["hindsight"] for name, own in results.items()}).T
planned = pd.Series({name: own["r"]["planned"].max() for name, own in results.items()})
table = r.assign(**{"Best as planned": planned})
table.loc["Paper"] = chapter.reported("paper1", "table_1")["r"]
chapter.table("correlations", table.rename_axis("Airport"))
strong = (r.min(axis=1) > 0.5).sum()
chapter.say(
    f"Every index is above 0.5 at {strong} of the {len(r)} airports. The best planned "
    f"index reaches {span(planned)}."
)

# %% [markdown]
# ## Kinds of scenario, and matching
#
# The paper's Algorithm 2 is made for its four kinds of scenario. Where one is missing, the complexity rule is
# our extension of it. The table gives the per cent of test flights matched, and counts the scenarios of each
# kind.

# %%
four = list(chapter.reported("paper1", "scenarios").index)
kinds = {
    name: [own["kinds"].count(kind) for kind in four] for name, own in results.items()
}
kinds = pd.DataFrame(kinds, four).T
matched = {
    rule: interval_table({name: own[rule] for name, own in results.items()}, rule)
    for rule in ("Pruned rules", "Complexity rule")
}
table = pd.concat([*(each.iloc[:, 0] for each in matched.values()), kinds], axis=1)
chapter.table("matching and kinds", table.rename_axis("Airport"), digits=1)

complete = kinds.all(axis=1)
passing = {rule: (each["Low"] > 80).sum() for rule, each in matched.items()}
chapter.say(
    f"All four kinds occur at {complete.sum()} of the {len(kinds)} airports. The pruned "
    f"rules clearly match over 80 % at {passing['Pruned rules']}, and the complexity "
    f"rule at {passing['Complexity rule']}."
)

# %% [markdown]
# ## The gain from scenario models
#
# A *gain* is the per cent of the one-hot baseline's error that the scenario method removes. It is clear if
# its 95 % interval, from resampling whole days, lies to one side of zero. Airports with all four of the
# paper's kinds of scenario are marked with an asterisk.

# %%
gains = {
    metric: interval_table(
        {name: own[metric] for name, own in results.items()}, "Gain (%)", "Airport"
    )
    for metric in ("MAE", "RMSE")
}
chapter.table("gains", pd.concat(gains, names=["Error"]), digits=1, show=False)
ranked = gains["MAE"].sort_values("Gain (%)", ascending=False)
ranked = ranked.rename(lambda name: name + " *" * int(complete[name]))
ranked = ranked.rename(columns={"Gain (%)": "Gain in MAE (%)"})
estimates(ranked, "The gain in MAE from scenario models at each airport.")

# %%
counts = {
    metric: {
        "Median gain (%)": table["Gain (%)"].median(),
        "Clearly better": (table["Low"] > 0).sum(),
        "Clearly worse": (table["High"] < 0).sum(),
        "Airports": len(table),
        "Median where all four kinds occur (%)": table["Gain (%)"][complete].median(),
        "Paper (%)": chapter.reported("paper1", "stated_gains").loc[metric, "Gain (%)"],
    }
    for metric, table in gains.items()
}
counts = pd.DataFrame(counts).T.rename_axis("Error")
digits = {name: int("%" in name) for name in counts}
chapter.table("count of gains", counts, digits=digits)

# %% [markdown]
# ## How far to trust it
#
# An airport with no stands or runways on record gives the models fewer features than the paper had, and one
# with only some of its flights on record looks quieter than it was. The gain mixes the effect of the
# scenarios with that of the embeddings, as the paper's does; the [last chapter](model_comparison.ipynb)
# separates them. Airports of one country and period are not independent tests. Where a planned index comes
# near the paper's correlations, it shows that such figures can arise without hindsight, and counts against
# our inference.
#
# ## In short

# %% tags=["hide-input"]
mae, every = counts.loc["MAE"], pd.concat(matched.values(), axis=1)
chapter.say(
    f"Of {len(results)} airports, the traffic that a flight meets goes strongly with "
    f"its taxi time at {strong}, and all four of the paper's kinds of scenario occur at "
    f"{complete.sum()}. The complexity rule matches "
    f"{span(every['Complexity rule'], 0)} % of flights."
)
chapter.say(
    "A model for each scenario clearly lowers the average miss at "
    f"{mae['Clearly better']:.0f} and clearly raises it at {mae['Clearly worse']:.0f}. "
    f"The median gain is {number(mae['Median gain (%)'])} %, against the paper's "
    f"{mae['Paper (%)']} % at Pudong."
)

# %% [markdown]
# ## Try it
#
# Do scenarios help more where the paper's four kinds all occur?

# %% tags=["solution"]
means = gains["MAE"]["Gain (%)"].groupby(complete).mean()
chapter.say(
    f"The mean gain in MAE is {number(means[True])} % where they do and "
    f"{number(means[False])} % elsewhere, though so few airports can only hint at an answer."
    if len(means) == 2
    else "These airports are all alike in that, so they cannot say."
)
