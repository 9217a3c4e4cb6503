# %% [markdown]
# # Does a model for each scenario predict better?
#
# **Is it better to fit one model to each [scenario](clustering.ipynb) than one to all flights?**
#
# The paper {cite:p}`scenario2024` tries six kinds of model in each scenario, finds gradient boosting the best
# (claim 1h), and sends each new flight to its model by the [complexity rule](matching_rules.ipynb). It
# reports less error than any of six *baselines*, models that know no scenarios. That is its main claim (1i).
# It also says which features matter (1j), and which scenarios are hardest to predict (1k).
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
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBRegressor

from taxilib import KPrototypes, ScenarioRegressor
from taxilib.claims.paper1 import judge
from taxilib.evaluation.intervals import (
    Interval,
    interval_table,
    ratio,
    resampled_means,
)
from taxilib.evaluation.regressors import regressor
from taxilib.features.flights import Flights
from taxilib.plots.scenarios import estimates
from taxilib.plots.style import colour, figure, show
from taxilib.scenarios import Candidates, ScenarioMatcher, scenario_flights
from taxilib.study import Chapter
from taxilib.words import joined, stated

chapter = Chapter(study)
clusters = KPrototypes(n_scenarios, random_state=seed)
codes, splits, matchers = [airport, *others], {}, {}
for code in codes:  # the scenarios and rules of the last chapter
    movements = chapter.movements(code, start, end)
    tree = DecisionTreeClassifier(random_state=seed)
    for kind in ("hindsight", "planned"):
        splits[code, kind] = scenario_flights(movements, kind, seed, chapter.extra)
        train = splits[code, kind].train
        matchers[code, kind] = chapter.cached(
            ScenarioMatcher(clusters, tree, seed).fit, train.factors, train.minutes
        )
        tree = clone(matchers[code, kind].tree_)  # keeps the depth that was chosen
(train, test, _), matcher = splits[airport, known], matchers[airport, known]

# %% [markdown]
# ## The models
#
# The paper gives no settings for its {term}`six models <MLR, BLR, DT, RF, SVR, MLP, GBRT, XGBoost>`. Ours are
# the same with and without scenarios. Change one, or add any scikit-learn regressor, and every result below
# follows.
#
# SVR learns from nearly absolute errors, which suits the {term}`MAE`, and the others from squared errors,
# which suit the {term}`RMSE`. So that its loss does not decide claim 1h, GBRT is tried with both.

# %%
boosting = XGBRegressor(
    n_estimators=150, learning_rate=0.1, max_depth=5, max_bin=64, random_state=seed
)
models = {
    "MLR": LinearRegression(tol=1e-3),  # ignores what hardly varies in the embeddings
    "DT": DecisionTreeRegressor(min_samples_leaf=20, random_state=seed),
    "SVR": regressor("SVR", seed),  # a Gaussian kernel, approximated from 300 flights
    "RF": RandomForestRegressor(
        30, max_samples=0.4, max_features=1 / 3, min_samples_leaf=5, random_state=seed
    ),
    "GBRT": boosting,
    "GBRT, absolute": clone(boosting).set_params(objective="reg:absoluteerror"),
    "MLP": regressor(  # layers of 64 and 32 units, stopped early
        "MLP", seed, regressor__n_iter_no_change=3, regressor__batch_size=256
    ),
}

# %% [markdown]
# ## The method
#
# A flight $x$ goes to the scenario $\rho(x)$ that the complexity rule gives it. That scenario's model $f$
# then predicts its taxi-out time from its embedded features $e(x)$:
#
# $$\hat y = f_{\rho(x)}\bigl(e(x)\bigr)$$
#
# `Candidates` fits each model in each scenario. It holds back 20 % of the training flights for *validation*,
# on which each scenario chooses its model, and learns from the rest, or from at most 50,000 of them. The
# baselines learn from the very same flights. Planned traffic, unless `known` asks for it, is
# tried with GBRT alone.


# %%
def contest(
    train: Flights, test: Flights, matcher: ScenarioMatcher, models: dict
) -> dict:
    """Return the test predictions with and without scenarios, and what they rest on."""
    X, y, unseen = train.factors, train.minutes, test.factors
    method = Candidates(models, matcher, random_state=seed).fit(X, y)
    baselines = Candidates(models, encoding="one-hot", random_state=seed).fit(X, y)
    usual = baselines.validation_["MAE"].iloc[0].idxmin()
    single = Candidates(
        {usual: models[usual]}, None, method.encoder_, random_state=seed
    )

    # For importance, each feature in turn is shuffled among the flights of a scenario.
    routes, shuffled = matcher.rule_.predict(unseen), {}
    swap, draws = (
        np.empty(len(routes), int),
        np.random.default_rng(seed).random(len(routes)),
    )
    swap[np.argsort(routes, kind="stable")] = np.lexsort([draws, routes])
    for name, values in unseen.items():
        mixed = unseen.assign(**{name: values.array[swap]})
        shuffled[name] = method.predict(mixed, routes=routes)
    return {
        "validation": method.validation_["MAE"],
        "in scenarios": method.predict_each(unseen),
        "method": {
            metric: method.predict(unseen, metric) for metric in ("MAE", "RMSE")
        },
        "by cluster": {
            metric: method.predict(unseen, metric, matcher.scenarios_.predict(unseen))
            for metric in ("MAE", "RMSE")
        },
        "baselines": baselines.predict_each(unseen),
        "single": single.fit(X, y).predict_each(unseen),
        "shuffled": pd.DataFrame(shuffled, unseen.index),
        "routes": routes,
        "encoder": method.encoder_,
        "learned": X.index[method.learned_],
    }


quick = {"GBRT": models["GBRT"]} if "GBRT" in models else models
jobs = {}
for (code, kind), split in splits.items():
    tried = models if kind in (known, "hindsight") else quick
    jobs[code, kind] = split.train, split.test, matchers[code, kind], tried
results = chapter.each(contest, jobs)
result = results[airport, known]
validation = result["validation"].assign(Chosen=result["validation"].idxmin(axis=1))
chapter.table("validation MAE in minutes", validation[["Chosen", *models]])

# %% [markdown]
# Here is the same thing written out, for the first model.

# %%
name, model = next(iter(models.items()))
encode, learn = result["encoder"].transform, train.rows(result["learned"])
labels = matcher.scenarios_.predict(learn.factors)

predicted = pd.Series(np.nan, test.minutes.index)
for scenario in np.unique(result["routes"]):
    own, sent = labels == scenario, result["routes"] == scenario
    own |= own.sum() < 50  # too small a scenario learns from all the flights
    inputs = encode(learn.factors[own]).astype(float)
    fitted = clone(model).fit(inputs, learn.minutes[own])
    predicted[sent] = fitted.predict(encode(test.factors[sent]))
gap = (predicted - result["in scenarios"][name]).abs().max()
chapter.say(
    f"{name} learns from {len(learn):,} flights. On the {len(test):,} test flights, "
    f"these predictions and those above differ by at most {gap:.3f} minutes."
)

# %% [markdown]
# ## Claim 1h: GBRT is the best of six
#
# Now each kind of model is used in every scenario, and scored on the test flights (the paper's Table 5).
# $R^2$ is the share of the variance explained. For the shares within 1, 3 and 5 minutes, predictions are
# first rounded as the data is. On whole minutes that lets in a miss of up to half a minute more, so our
# shares run higher than the paper's if it did not round. The curves (its Figure 13) are rounded in the same
# way, and the first panel passes through the table's shares.

# %%
table_5 = chapter.reported("paper1", "table_5")
metrics = ["R2", "MAE", "RMSE", "Acc60", "Acc180", "Acc300"]
six = {}
for code in codes:
    predictions = results[code, known]["in scenarios"]
    scores = predictions.apply(splits[code, known].test.score, which=metrics)
    six[code] = scores.set_axis(table_5.columns).T
six = pd.concat({**six, "Paper": table_5}, names=["Where", "Model"])
six = six[["MAE (min)", *six.columns.drop("MAE (min)")]]
chapter.table("six models", six, digits=dict.fromkeys(six.filter(like="%"), 1))

# %%
names = matcher.scenarios_.names_
rounded = (result["in scenarios"] / test.resolution).round() * test.resolution
misses = rounded.sub(test.minutes, axis=0).abs()
panels = {"All flights": misses, **dict(list(misses.groupby(names[result["routes"]])))}

alt = "Share of test flights within each size of error, for each model and scenario."
rows = (len(panels) + 1) // 2
fig, axes = figure(alt, rows, 2, 0.9 + 1.8 * rows, sharey=True)
for ax, (title, miss) in zip(axes.flat, panels.items(), strict=False):
    within = pd.DataFrame({m: 100 * (miss <= m + 1e-6).mean() for m in range(9)}).T
    colours = [colour(model, i + 1) for i, model in enumerate(within)]
    within.plot(ax=ax, title=title, color=colours, linewidth=1.1, legend=False)
for ax in axes.flat[len(panels) :]:
    ax.remove()
fig.supxlabel("Absolute error (min)", fontsize="medium")
fig.supylabel("Flights within that error (%)", fontsize="medium")
fig.legend(
    *fig.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4
)
fig

# %% [markdown]
# A *gain* is the per cent of a rival's error that is removed. "Low" and "High" are the ends of its 95 %
# interval, from resampling whole days. GBRT takes the loss that did better on the validation flights.


# %%
def gain(
    flights: Flights, predicted: ArrayLike, rivals: pd.DataFrame, metric: str
) -> tuple:
    """Return the best of the rivals on these flights, and the gain over it."""
    best = min(rivals, key=lambda name: flights.score(rivals[name], [metric]).item())
    share = ratio(
        flights.minutes, predicted, rivals[best], flights.days, metric, seed=seed
    )
    return best, 100 * (1 - np.array([share.estimate, share.high, share.low]))


lead = {}
for case, own in results.items():
    boosted, predictions = own["validation"].filter(like="GBRT"), own["in scenarios"]
    rest = predictions.drop(columns=boosted.columns)
    if not (boosted.empty or rest.empty):
        gbrt = predictions[boosted.mean().idxmin()]
        rival, interval = gain(splits[case].test, gbrt, rest, "MAE")
        lead[*case, rival] = interval
    elif case[1] == "hindsight":
        lead[*case, "none"] = [np.nan] * 3
lead = interval_table(lead, "Gain (%)", "Airport", "Known", "Best rival")
chapter.table("lead of GBRT in MAE", lead, digits=1)
chapter.verdicts("1h", judge("1h", lead))

# %% [markdown]
# ## Claim 1i: scenarios beat one model
#
# The baselines are the same models, each fitted once with one-hot columns (the paper's Table 6). As in the
# paper, the best baseline is the best on the test flights, which if anything favours it. It may be another
# model for RMSE than for MAE, so the scenarios too choose their models for each of the two.

# %%
table_6, overall = chapter.reported("paper1", "table_6"), {}
for code in codes:
    own, flights = results[code, known], splits[code, known].test
    for metric, predicted in own["method"].items():
        columns = own["baselines"].assign(**{"Scenario method": predicted})
        errors = columns.apply(flights.score, which=[metric]).iloc[0]
        overall[f"{metric}, {code}"] = errors
paper = table_6.rename(columns=lambda name: f"{name.split()[0]}, paper")
overall = (
    pd.DataFrame(overall)
    .join(paper)
    .sort_index(axis=1, key=lambda c: c.str[0], kind="stable")
)
chapter.table("errors in minutes", overall.rename_axis("Model"))

# %% [markdown]
# Three more comparisons help to read that one:
#
# - Against the *GBRT baseline* alone, the paper's Table 6 gives larger gains than those its text states.
# - The method differs from the baselines in its encoding too. *Same embeddings* is the kind of baseline that
#   validates best, refitted on the method's embeddings with no scenarios.
# - The rule sends some flights to the wrong scenario. *No mismatches* sends each to its nearest centre,
#   against the best baseline. The paper may have scored this way: its Tables 5 and 6 give the same errors.

# %%
gains = {}
for case, own in results.items():
    for metric, predicted in own["method"].items():
        pairs = {
            "best baseline": (predicted, own["baselines"]),
            "GBRT baseline": (predicted, own["baselines"].filter(like="GBRT")),
            "same embeddings": (predicted, own["single"]),
            "no mismatches": (own["by cluster"][metric], own["baselines"]),
        }
        for against, (ours, rivals) in pairs.items():
            if not rivals.empty and (metric, against) != ("RMSE", "same embeddings"):
                found = gain(splits[case].test, ours, rivals, metric)
                gains[*case, metric, against] = found[1]
gains = interval_table(gains, "Gain (%)", "Airport", "Known", "Error", "Comparison")
headline = gains.xs("best baseline", level="Comparison")
chapter.table("gain over the best baseline", headline, digits=1)
chapter.table("all gains", gains, digits=1, show=False)

claimed = {
    "best baseline": chapter.reported("paper1", "stated_gains")["Gain (%)"],
    "GBRT baseline": 100 * (1 - paper.loc["Scenario method"] / paper.loc["GBRT"]),
}
drawn = gains.xs(known, level="Known")
marks = [
    claimed.get(against, pd.Series()).filter(like=e).mean()
    for _, e, against in drawn.index
]
drawn.index = [f"{code}: {error}, {against}" for code, error, against in drawn.index]
alt = "The scenario method's gain over models without scenarios, beside the paper's."
estimates(drawn, alt, paper=pd.Series(marks, drawn.index))

# %%
for metric in ("MAE", "RMSE"):
    evidence = headline.xs(metric, level="Error", drop_level=False)
    chapter.verdicts("1i", judge("1i", evidence), part=metric)

# %% tags=["hide-input"]
squared = (test.minutes - result["method"]["RMSE"]) ** 2
each = squared.groupby(result["routes"]).agg(["mean", "size"])
chapter.say(
    f"How errors are added up matters too. At {chapter.name(airport)} the method's "
    f"RMSE over all flights is {squared.mean() ** 0.5:.2f} minutes. Averaging the "
    f"scenarios' RMSEs would give {(each['mean'] ** 0.5).mean():.2f}, or "
    f"{np.average(each['mean'] ** 0.5, weights=each['size']):.2f} weighted by their "
    "flights. The paper does not say which it did."
)

# %% [markdown]
# ## Claim 1j: hour and AQLI matter most
#
# A feature's *importance* is the rise in MAE when it is shuffled among a scenario's test flights. Features
# that repeat one another can share or swap their importance, so read this as what the models use, and not as
# what causes delay. The first table averages over the scenarios. The second sets the weakest of hour, AQLI1
# and AQLI2 against the strongest other feature.


# %%
def group_means(values: pd.Series, groups: ArrayLike, days: pd.Series) -> pd.DataFrame:
    """Return each group's mean: on the data, then on each resample of days."""
    member = pd.get_dummies(groups, dtype=float).set_axis(days.index)
    sums = resampled_means(member.mul(values, axis=0), days, seed)
    sums = pd.DataFrame(sums, columns=member.columns)
    return sums / resampled_means(member, days, seed)


by_scenario, importance, margins, top = {}, {}, {}, []
for case, own in results.items():
    flights, routed = splits[case].test, matchers[case].scenarios_.names_[own["routes"]]
    miss = (flights.minutes - own["method"]["MAE"]).abs()
    rises = {
        name: group_means((flights.minutes - column).abs() - miss, routed, flights.days)
        for name, column in own["shuffled"].items()
    }
    by_scenario[case] = pd.DataFrame(
        {name: rise.loc[0] for name, rise in rises.items()}
    )
    mean = pd.DataFrame({name: rise.mean(axis=1) for name, rise in rises.items()})
    importance[case] = mean.loc[0].sort_values(ascending=False)

    three = mean.filter(["Hour", "AQLI1", "AQLI2"])
    rest = mean.drop(columns=three.columns)
    pair = f"{three.loc[0].idxmin()} against {rest.loc[0].idxmax()}"
    margins[*case, pair] = Interval.of(
        (three.min(axis=1) - rest.max(axis=1)).to_numpy()
    )
    top.append(", ".join(importance[case].index[: three.shape[1]]))

bars = by_scenario[airport, known].T.loc[importance[airport, known].index]
ax = bars.plot.barh(width=0.82, figsize=(6, 1.2 + 0.42 * len(bars)))
ax.set(title=chapter.name(airport), xlabel="Rise in MAE when shuffled (min)")
ax.invert_yaxis()
ax.legend(title=None)
show(ax, "Bars of each feature's importance in each scenario.")

averages = pd.concat({code: importance[code, known] for code in codes}, axis=1)
chapter.table("importance in minutes", averages.rename_axis("Feature"))
margins = interval_table(margins, "Margin (min)", "Airport", "Known", "Features")
margins["Leading features"] = top
chapter.table("lead of hour and AQLI", margins)
chapter.verdicts("1j", judge("1j", margins))

# %% [markdown]
# ## Claim 1k: the easiest and hardest scenarios
#
# The paper finds the departure peak easiest to predict, and the double peak hardest. The first table gives
# the method's MAE in minutes on the test flights sent to each kind of scenario. The second gives the margin
# by which each half of the claim is true, or false if negative. A dash is a kind that does not occur.

# %%
by_kind, order = {}, {}
for case, own in results.items():
    flights = splits[case].test
    kinds = np.array(matchers[case].scenarios_.kinds_)[own["routes"]]
    miss = (flights.minutes - own["method"]["MAE"]).abs()
    mae = group_means(miss, kinds, flights.days)
    mae = mae.reindex(columns=chapter.reported("paper1", "scenarios").index)
    by_kind[case] = mae.loc[0]
    for kind, sign in (("Departure peak", -1), ("Double peak", 1)):
        margin = sign * mae[kind] - (sign * mae.drop(columns=kind)).max(axis=1)
        found = Interval.of(margin.to_numpy()) if pd.notna(margin[0]) else [np.nan] * 3
        order[*case, kind] = found
by_kind = pd.DataFrame(by_kind).T.rename_axis(["Airport", "Known"])
chapter.table("MAE by kind of scenario", by_kind)
order = interval_table(order, "Margin (min)", "Airport", "Known", "Kind")
chapter.table("order of difficulty", order)
for kind, part in (("Departure peak", "easiest"), ("Double peak", "hardest")):
    evidence = order.xs(kind, level="Kind", drop_level=False)
    chapter.verdicts("1k", judge("1k", evidence), part=part)

# %% [markdown]
# ## How far to trust it
#
# Only the planned rows describe a prediction that could be made at pushback, and even they leave out the
# longest taxis and test on days that training has seen. Other settings could reorder models that are close,
# and the paper's own are not known. Nor does it name its measure of importance. The intervals cover the
# choice of test days, and not the randomness of fitting.
#
# An exact SVR takes time that grows with the square of the flights, which is why ours is approximate. On
# samples of at most 2,000 flights, the two can be compared.

# %%
few, some = learn.sample(2000, seed), test.sample(2000, seed)
approximate = regressor("SVR", seed)
kernels = {
    "Approximate": approximate,
    "Exact": clone(approximate).set_params(regressor=SVR()),
}
check = {}
for name, kernel in kernels.items():
    kernel.fit(encode(few.factors).astype(float), few.minutes)
    check[name] = some.score(kernel.predict(encode(some.factors)))["MAE"]
chapter.table(
    "check of the SVR", pd.Series(check, name="MAE (min)").rename_axis("Kernel")
)

# %% [markdown]
# ## In short


# %% tags=["hide-input"]
def changes(comparison: str) -> list[str]:
    rows = gains.xs(("hindsight", "MAE", comparison), level=(1, 2, 3))
    return [
        f"{stated(row, 1, '%', ('lower', 'higher'))} at {chapter.name(code)}"
        for code, row in rows.iterrows()
    ]


mae = {
    kind: test.score(results[airport, kind]["method"]["MAE"])["MAE"]
    for kind in ("hindsight", "planned")
}
chapter.say(
    "With a model for each scenario in place of the best single model, the average "
    f"miss is {joined(changes('best baseline'))}. Brackets give a 95 % interval. The paper states "
    f"{claimed['best baseline']['MAE']} % lower at Pudong. It may have scored each "
    f"flight in its true scenario, which here gives {joined(changes('no mismatches'))}."
)
chapter.say(
    f"At {chapter.name(airport)} the method misses by {mae['hindsight']:.2f} minutes on "
    f"average when traffic is counted on actual times, and by {mae['planned']:.2f} on "
    "what is known at pushback. Always guessing the median would miss by "
    f"{(test.minutes - train.minutes.median()).abs().mean():.2f}. The paper reports "
    f"{table_6.loc['Scenario method', 'MAE (min)']} and says it used planned times; "
    "that such accuracy takes hindsight is our inference."
)

# %% [markdown]
# ## Try it
#
# `ScenarioRegressor` is the whole method as one scikit-learn estimator. With linear regression as the only
# candidate, do scenarios help? Compare one scenario with four.

# %% tags=["solution"]
some, linear = train.sample(20000, seed), {}
for k in (1, 4):
    model = ScenarioRegressor(k, models=["MLR"], tree_depth=4, random_state=seed)
    model.fit(some.factors, some.minutes)
    linear[k] = test.score(model.predict(test.factors))["MAE"]
chapter.say(
    f"One straight line misses by {linear[1]:.2f} minutes, and four by {linear[4]:.2f}. "
    f"So scenarios {'help' if linear[4] < linear[1] else 'do not help'} a line here."
)
