# %% [markdown]
# # Does a model for each scenario predict better?
#
# **Is it better to fit one model to each [scenario](clustering.ipynb) than one to all flights?**
#
# The paper {cite:p}`scenario2024` tries six kinds of model in each scenario, keeps the best, and sends each
# new flight to one by the [complexity rule](matching_rules.ipynb). It reports less error than any of six
# *baselines*, models that know no scenarios. This is its main claim, and the one this chapter tests.
#
# Two [traffic indices](scenario_data.ipynb) recur: SCFI counts the aircraft that taxi while a flight does,
# and AQLI the take-offs or landings in that time. A final 1 means departures, and a 2 arrivals. They are
# counted *with hindsight*, from actual times, or *as planned*, from what is known at pushback.
#
# Errors are given as the mean absolute error (MAE), the average miss in minutes. Brackets hold a 95 %
# interval.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airport = "TRIO"
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
known = "hindsight"  # or "planned": only what is known at pushback
seed = 0
n_scenarios = 4

# %% tags=["hide-input"]
import pandas as pd

from taxilib.movements import resolution
from taxilib.plots import scenario_models as plots
from taxilib.scenarios import ScenarioRegressor, comparison
from taxilib.scenarios.dataset import prepare_both
from taxilib.scenarios.encoding import OneHot
from taxilib.scenarios.evidence import by_known
from taxilib.scenarios.models import MODELS, describe_models
from taxilib.scenarios.regressor import search_depths
from taxilib.study import Chapter
from taxilib.study.scenario_phrases import COUNTED, error_change
from taxilib.words import joined

chapter = Chapter(study)
movements, weather = chapter.movements(airport, start, end), chapter.weather(airport)
both = prepare_both(movements, weather, known, seed, chapter.extra)
(train, test), step = both[known], resolution(movements)
chapter.say(
    f"The models learn from {len(train.taxi):,} departures and are tested on "
    f"{len(test.taxi):,}, described by "
    f"{joined(train.key)}. Unless a result says otherwise, traffic is counted {COUNTED[known].lower()}."
)

# %% [markdown]
# ## The method
#
# A flight $x$ goes to the scenario $\rho(x)$ that the complexity rule gives it. That scenario's model $f$
# then predicts its taxi-out time from its embedded features $e(x)$:
#
# $$\hat y = f_{\rho(x)}\bigl(e(x)\bigr)$$
#
# The paper gives no settings for its models. Ours are fixed, and the same with and without scenarios.

# %% tags=["hide-input"]
chapter.table("models", describe_models())

# %% [markdown]
# `ScenarioRegressor` does all of this. To choose a scenario's model, it fits the six to at most 20,000
# training flights, and compares their *mean absolute error* (MAE), the average miss, on 20 % of the
# training flights held back for *validation*. The winner is refitted to all its scenario's training
# flights, or SVR to as many as its settings allow. We do everything twice, with hindsight and as planned.
# The table gives the validation MAE in minutes.

# %%
methods = {}
for kind, data in both.items():
    key, taxi = data.train.key, data.train.taxi
    depth = chapter.cached(search_depths, key, taxi, n_scenarios, seed).idxmax()
    model = ScenarioRegressor(n_scenarios, tree_depth=depth, random_state=seed)
    methods[kind] = model.fit(key, taxi)
method = methods[known]
chapter.table("validation", method.validation_.assign(Chosen=method.chosen_))

# %% [markdown]
# ## Six models in each scenario
#
# Now each kind of model is used in every scenario, and scored on the test flights (the paper's Table 5).
# *RMSE*, the root mean square error, weighs large errors more than MAE does. $R^2$ is the share of the
# variance explained. For the shares within 1, 3 and 5 minutes, predictions are first rounded as the data is.

# %%
by_model, six = {}, {}
for kind, data in both.items():
    by_model[kind] = comparison.scenario_predictions(methods[kind], data)
    six[kind] = comparison.six_metrics(test.taxi, by_model[kind], step)

# %% tags=["hide-input"]
digits = dict.fromkeys(six[known].filter(like="%"), 1)
chapter.table(
    "six_models",
    by_known({**six, "paper": chapter.reported("paper1", "table_5")}),
    digits,
)
lead = {
    kind: comparison.gains(
        test, each["GBRT"], {"the best other": each.drop(columns="GBRT")}, ["MAE"], seed
    )
    for kind, each in by_model.items()
}
chapter.table("gbrt_lead", by_known(lead), digits=1, show=False)
best = six[known]["MAE (min)"].idxmin()
chapter.say(
    f"{best} has the least MAE here; in the paper it is GBRT. GBRT's MAE is "
    f"{error_change(lead[known].iloc[0])} "
    "than that of the best of the other five. Brackets give a 95 % interval, from resampling whole days."
)

# %% [markdown]
# The sooner a curve below rises, the smaller that model's errors (the paper's Figure 13). The paper finds the
# departure peak easiest to predict, and the double peak hardest.

# %%
routed_to = method.scenarios_.names_[method.rule_.predict(test.key)]
plots.cumulative_errors(test.taxi, by_model[known], routed_to)

# %% tags=["hide-input"]
errors = comparison.errors_by_scenario(method, test)
chapter.table("by_scenario", errors)
difficulty = {
    kind: comparison.difficulty_margins(methods[kind], data.test, seed)
    for kind, data in both.items()
}
chapter.table("difficulty", by_known(difficulty), show=False)
ranked = (
    errors["MAE (min)"]
    .sort_values()
    .rename(lambda name: name.partition(". ")[2].lower())
)
chapter.say(
    f"Here the {ranked.index[0]} is easiest, with an MAE of {ranked.iloc[0]:.2f} minutes, and the "
    f"{ranked.index[-1]} hardest, with {ranked.iloc[-1]:.2f}."
)

# %% [markdown]
# ## Against models without scenarios
#
# The baselines are the same six models, each fitted once to the training flights with one-hot columns (the
# paper's Table 6). That comparison changes two things at once, the scenarios and the encoding. So we add one
# model on the *same embeddings* with no scenarios: the best of the kinds that the scenarios chose.
# The table gives errors in minutes.

# %%
predicted, one_hot, embedded = {}, {}, {}
for kind, data in both.items():
    fitted, encoder = methods[kind], OneHot().fit(data.train.key)
    predicted[kind] = fitted.predict(data.test.key)
    one_hot[kind] = comparison.global_predictions(MODELS, encoder, data, seed)
    embedded[kind] = comparison.global_predictions(
        fitted.chosen_, fitted.embedding_, data, seed
    )

# %% tags=["hide-input"]
overall, table_6 = {}, chapter.reported("paper1", "table_6")
for kind in both:
    everything = one_hot[kind].join(embedded[kind].add_suffix(" with embeddings"))
    everything["Scenario method"] = predicted[kind]
    overall[kind] = comparison.six_metrics(test.taxi, everything, step)
side_by_side = pd.concat(
    {
        f"{metric}, {kind}": table[f"{metric} (min)"]
        for metric in ("MAE", "RMSE")
        for kind, table in {**overall, "paper": table_6}.items()
    },
    axis=1,
)
last = side_by_side.sort_index(
    key=lambda names: names == "Scenario method", kind="stable"
)
chapter.table("overall", last.rename_axis("Model"))

# %% [markdown]
# A *gain* is the per cent of a rival's error that the scenario method removes. It counts only if its 95 %
# interval, from resampling whole days, stays above zero. The table calls its ends "Low" and "High".
#
# The gains that the paper states do not follow from its Table 6, so we mark both: the stated ones against the
# best baseline, and the table's against GBRT. Our best baseline is picked on the test flights, which if
# anything favours it.

# %%
gains = {}
for kind in both:
    rivals = {
        "the best baseline": one_hot[kind],
        "the GBRT baseline": one_hot[kind][["GBRT"]],
        "one model with embeddings": embedded[kind],
    }
    gains[kind] = comparison.gains(test, predicted[kind], rivals, ["MAE", "RMSE"], seed)

# %% tags=["hide-input"]
stated = chapter.reported("paper1", "stated_gains")["Gain (%)"]
implied = 100 * (1 - table_6.loc["Scenario method"] / table_6.loc["GBRT"])
paper = pd.concat(
    [
        stated.add_suffix(" against the best baseline"),
        implied.rename(lambda name: f"{name.split()[0]} against the GBRT baseline"),
    ]
)
plots.gains(gains[known], paper)

# %% tags=["hide-input"]
chapter.table(
    "gains",
    by_known({kind: table.assign(Paper=paper) for kind, table in gains.items()}),
    digits=1,
)
for metric in ("MAE", "RMSE"):
    gain = gains[known].loc[f"{metric} against the best baseline"]
    reading = (
        "a clear gain"
        if gain["Low"] > 0
        else "a clear loss"
        if gain["High"] < 0
        else "too small to tell from none"
    )
    chapter.say(
        f"The method's {metric} is {error_change(gain)} than the best baseline's, "
        f"which is {reading}. The paper "
        f"states {stated[metric]} % lower."
    )
pooled, averaged = (
    overall[known].loc["Scenario method", "RMSE (min)"],
    errors["RMSE (min)"],
)
weighted = averaged @ errors["Test flights"] / len(test.taxi)
chapter.say(
    "How errors are added up matters too. Over all flights, the method's RMSE is "
    f"{pooled:.2f} minutes. Averaging "
    f"the scenarios' RMSEs would give {averaged.mean():.2f}, or {weighted:.2f} "
    "weighted by their flights, for the "
    "very same predictions."
)

# %% [markdown]
# ## What each scenario's model relies on
#
# We shuffle one feature among a scenario's test flights, and see how far the MAE rises. In the paper's
# Figure 14, hour, AQLI1 and AQLI2 come first. Features that repeat one another can share or swap their
# importance, so read this as what the models use, and not as what causes delay.

# %%
importance, leads = {}, {}
for kind, data in both.items():
    importance[kind], leads[kind] = comparison.importances(
        methods[kind], data.test, seed
    )
plots.importance(importance[known])

# %% tags=["hide-input"]
averages = {kind: table[["Average"]] for kind, table in importance.items()}
chapter.table("importance_by_scenario", importance[known], show=False)
chapter.table("importance", by_known(averages), show=False)
chapter.table("importance_lead", by_known(leads), show=False)
chapter.say(
    " ".join(
        f"{COUNTED[kind]}, the top three on average are {joined(table.index[:3])}."
        for kind, table in importance.items()
    )
)

# %% [markdown]
# ## How far to trust it
#
# Only the planned rows describe a prediction that could be made at pushback, and even they leave out the
# longest taxis and test on days that training has seen. Other settings could reorder models that are close.
# SVR is trained on absolute errors and the other five on squared ones, which favours it on MAE and them on
# RMSE. The intervals cover the choice of test days, and not the randomness of fitting.
#
# An exact SVR takes time that grows with the square of the flights, which is why ours is approximate. On
# samples of at most 2,000 flights, the two can be compared:

# %%
chapter.table("svr_check", comparison.check_svr(method, both[known]))

# %% [markdown]
# ## In short

# %% tags=["hide-input"]
mae = {
    kind: table.loc["Scenario method", "MAE (min)"] for kind, table in overall.items()
}
versus = {
    kind: error_change(table.loc["MAE against the best baseline"])
    for kind, table in gains.items()
}
chapter.say(
    f"With hindsight, a model for each scenario has an MAE of {mae['hindsight']:.2f} minutes, which is "
    f"{versus['hindsight']} than the best single model's; the paper states "
    f"{stated['MAE']} % lower. With only what "
    f"is known at pushback, its MAE is {mae['planned']:.2f} minutes, "
    f"{versus['planned']} than the best single "
    f"model's and {mae['planned'] / mae['hindsight']:.1f} times that with hindsight. "
    "Always guessing the median "
    f"taxi time would give {(test.taxi - train.taxi.median()).abs().mean():.2f}."
)

# %% [markdown]
# ## Try it
#
# Use the estimator yourself. With linear regression as the only candidate, do scenarios help? Compare one
# scenario with four. A straight line has more to gain from being cut into pieces than a flexible
# model has.

# %% tags=["solution"]
linear = pd.DataFrame(index=test.taxi.index)
for k in (1, 4):
    model = ScenarioRegressor(k, models=["MLR"], tree_depth=4, random_state=seed)
    model.fit(train.key, train.taxi)
    linear[f"MLR, k = {k}"] = model.predict(test.key)
chapter.table(
    "exercise_linear", comparison.six_metrics(test.taxi, linear, step)[list(table_6)]
)
