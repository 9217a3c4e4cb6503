# %% [markdown]
# # Twenty-one factors and five models
#
# **Which kind of model best predicts taxi time from the route, the aircraft, the traffic and the weather?**
#
# The next three chapters all build on one model, a random forest. This one checks that choice.
#
# Paper 2 {cite:p}`elimination` describes each taxi by 21 *factors*, gives them to five standard models, and
# finds the random forest best at Manchester (MAN), Munich (MUC) and Hong Kong (HKG). It pools the two
# *phases*, arrival and departure, holds out a random fifth of the flights for testing, and reports errors in
# seconds. We do the same.
#
# Some factors use {term}`hindsight <Hindsight>`, such as traffic that came after the taxi began. That suits
# the paper's question, which is what explains taxi time. The errors here are not those of a forecast.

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
models = ["MLR", "SVR", "XGBoost", "BLR"]  # the random forest's rivals

# %%
import pandas as pd
import seaborn as sns
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline
from xgboost import XGBRegressor

from taxilib.claims.paper2 import forest_is_best
from taxilib.elimination import Flights, encoding, fit_model, scores
from taxilib.evaluation.intervals import interval_table, ratio
from taxilib.evaluation.regressors import regressor
from taxilib.plots.style import GREY, colour, show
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
# ## The factors
#
# The paper's supplement, which defines the factors, is missing from our copy, so this list follows its prose.
# A taxi *begins* when a departure leaves its stand ({term}`off-block <Off-block>`) or an arrival lands.
# Weather is the report nearest that moment. The table says whether each airport's data records a factor. One
# that is not recorded is left out.

# %% tags=["hide-input"]
from taxilib.features.factors import FACTORS
from taxilib.words import joined, listed

recorded = pd.DataFrame(index=pd.Index(list(FACTORS), name="Factor"))
for code in airports:
    recorded[code] = recorded.index.isin(flights[code].factors.columns)
meanings = pd.DataFrame(FACTORS, ["Group", "Meaning"]).T
chapter.table("factors", recorded.join(meanings))
chapter.say(chapter.note)
for code, found in flights.items():
    words = [f"{chapter.name(code)} records {recorded[code].sum()} of the 21."]
    if found.hours is None and roles:
        played = joined(f"{column} for {name}" for name, column in roles.items())
        words.append(f"Its table's columns stand in: {played}.")
    elif found.hours is None:
        words.append("The parameter roles says which columns play the paper's factors.")
    if own := [name for name in found.factors if name not in FACTORS]:
        words.append(f"Its other columns are factors too: {listed(own)}.")
    if found.hours is None and hindsight:
        words.append(f"Set aside, as counted during the taxi: {listed(hindsight)}.")
    if constant := [name for name in found.factors if name not in found.varying]:
        words.append(f"Never varying, and so explaining nothing: {listed(constant)}.")
    chapter.say(" ".join([*words, chapter.origin(code)]))

# %% [markdown]
# ## Codes become numbers
#
# Flight codes, runways and aircraft types are text. The paper turns each into one number, with the ASCII
# values $\alpha_i$ of its $k$ letters in the high digits and its number $N$ in the low five. Then it scales
# every factor to run from 0 to 1:
#
# $$x = 10^5 \sum_{i=1}^{k} 1000^{k-i}\alpha_i + N$$
#
# $$\hat x = \frac{x - x_{\min}}{x_{\max} - x_{\min}}$$
#
# Decision trees compute with about seven digits, too few to tell AA123 from AA124 after that scaling.
# So we scale each code's *place* in the order of $x$. The order is all that a tree uses, and an airline's
# flights stay together, as these five codes show.

# %%
example = pd.DataFrame({"Code": ["AA123", "AA124", "AA2001", "DL7", "WN45"]})
example["Scaled"] = encoding().fit_transform(example)[:, 0]
chapter.table("encoding", example.set_index("Code"))

# %% [markdown]
# ## Five models
#
# | Name | Model | Its prediction |
# |---|---|---|
# | RF | random forest | the mean of many decision trees, each grown on a resample of the flights |
# | MLR | multiple linear regression | a weighted sum of the factors |
# | SVR | support vector regression | a smooth surface, fitted to ignore small errors |
# | XGBoost | boosted trees | a sum of small trees, each correcting those before |
# | BLR | Bayesian linear regression | a weighted sum, its weights drawn towards zero |
#
# None is tuned. An exact SVR is slow, so `regressor("SVR")` approximates its kernel. Change a model in this
# cell, or add one and list it in the parameter `models`, and every result below follows.

# %%
known = {
    "RF": RandomForestRegressor(trees, random_state=seed),
    "MLR": LinearRegression(),
    "SVR": regressor("SVR", seed),
    "XGBoost": XGBRegressor(random_state=seed),
    "BLR": BayesianRidge(),
}
estimators = {
    name: known[name] if name in known else regressor(name, seed)
    for name in ["RF", *models]
}

# %% [markdown]
# We estimate that the paper had about 1,000 flights an airport, and so 800 to train on. Here is its
# comparison at that size, at the first airport. The encoding and the models learn from training flights
# alone. The score is the {term}`MAE`, the mean absolute error. The last column comes from `fit_model`, which
# does the same in bounded memory.

# %%
few, test = splits[first].train.sample(800, seed), splits[first].test
small = {}
for name, model in estimators.items():
    pipeline = make_pipeline(encoding(), model).fit(few.factors, few.minutes)
    by_hand = mean_absolute_error(test.minutes, pipeline.predict(test.factors))
    library = test.score(fit_model(few, test, model).predicted)["MAE"]
    small[name] = {"MAE (s)": 60 * by_hand, "By fit_model (s)": 60 * library}
small = pd.DataFrame(small).T.rename_axis("Model")
chapter.table("at the paper's size", small, 1)

# %% [markdown]
# ## The result
#
# Now every airport, with many more flights. Beside the models stands the *phase median*, a guess that needs
# no model: the median taxi time of all arrivals, or of all departures.

# %%
predicted = {code: {} for code in airports}
for name, model in estimators.items():
    size = train_size or (sample_size if name == "SVR" else None)
    pairs = {code: (s.train.sample(size, seed), s.test) for code, s in splits.items()}
    # chapter.each calls a function once for each airport, and remembers the results.
    for code, fitted in chapter.each(fit_model, pairs, model=clone(model)).items():
        predicted[code][name] = fitted.predicted

phases = {}
for code, (train, test, _) in splits.items():
    pooled = pd.Series("all", flights[code].minutes.index)
    phases[code] = flights[code].factors.get("OperationType", pooled).astype(str)
    medians = train.minutes.groupby(phases[code]).median()
    guess = phases[code][test.minutes.index].map(medians)
    predicted[code]["Phase median"] = guess.fillna(train.minutes.median())

results = {code: scores(splits[code].test, predicted[code]) for code in airports}
results = pd.concat(results, names=["Airport", "Model"])

# %% tags=["hide-input"]
sizes = {
    code: (len(train), len(train.sample(train_size, seed)), len(test))
    for code, (train, test, _) in splits.items()
}
sizes = pd.DataFrame(sizes, ["Training flights", "Learned from", "Test flights"])
chapter.table("flights", sizes.T.rename_axis("Airport"))
chapter.say(f"The forest has {trees} trees. Every test flight is scored.")

# %% [markdown]
# Shorter bars are better. The gap to the grey bar is all that a model adds to knowing the phase.

# %%
shades = {name: colour(name, at) for at, name in enumerate(estimators)}
shades["Phase median"] = GREY
ax = sns.barplot(results, x="Airport", y="MAE (s)", hue="Model", palette=shades)
sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=3, title=None)
show(ax, "Each model's mean absolute error at each airport, beside a plain guess.")

# %% [markdown]
# For taxi times $y$ and predictions $\hat y$, {term}`RMSE` is the root of the mean of $(y - \hat y)^2$, which
# weighs large errors more than MAE does. R² is the share of the variance explained, and
#
# $$\text{Accuracy} = 100\left(1 - \text{mean}\,\frac{|y - \hat y|}{y}\right).$$
#
# {term}`Acc60, Acc180 and Acc300 <Acc60, Acc180, Acc300>` are the *shares* of flights predicted to within 60,
# 180 and 300 seconds. Predictions are first rounded to the step the times are recorded in, so that no model
# gains by predicting whole minutes.

# %% tags=["hide-input"]
digits = dict.fromkeys(results.columns, 1) | {"R²": 2}
chapter.table("scores", results, digits)

# %% [markdown]
# ## Is the forest best?
#
# Our copy of the paper lacks the numbers of its Table 1, but its text says where the forest led. For Munich
# it gives Accuracy and R² first to the forest and later to XGBoost; we take the first statement.

# %% tags=["hide-input"]
chapter.table("paper", chapter.reported("paper2", "table_1").rename_axis("Airport"))

# %% [markdown]
# We divide each rival's MAE by the forest's. The forest counts as best unless a rival's ratio is under 0.99.
# Low and High are the ends of a {term}`95 % interval`. It comes from resampling whole days, because flights
# of one day share their queues; in a table with no dates, from resampling rows.

# %%
ratios = {}
for code, (_, test, _) in splits.items():
    own = predicted[code]
    rows = {
        name: ratio(test.minutes, own[name], own["RF"], test.days) for name in models
    }
    ratios[code] = interval_table(rows, "MAE over RF's", "Model")
chapter.table("against the forest", pd.concat(ratios, names=["Airport"]), 3)

# %% [markdown]
# The models are fitted to different ends. SVR aims near the median, which MAE rewards; the others aim at the
# mean, which RMSE rewards. Where a few taxis are very long, SVR can win on MAE for that reason alone. The
# paper also has the forest best on RMSE, where no rival has that advantage, so here are both.

# %%
errors = results.drop("Phase median", level="Model")[["MAE (s)", "RMSE (s)"]]
best = {code: errors.loc[code].idxmin() for code in airports}
best = pd.DataFrame(best).T.set_axis(["Lowest MAE", "Lowest RMSE"], axis=1)
chapter.table("best models", best.rename_axis("Airport"))
found = {
    code: forest_is_best(ratios[code], best["Lowest RMSE"][code]) for code in airports
}
chapter.verdicts("2a", found)

# %% [markdown]
# ## How far to trust it
#
# Departures usually take longer than arrivals, so a model can earn much of a pooled R² just by telling them
# apart. Here is the forest scored on each phase alone. A ready table's phases keep the labels it gives them.

# %%
apart = {}
for code, (_, test, _) in splits.items():
    for phase, taxis in test.minutes.groupby(phases[code]):
        own = {name: values[taxis.index] for name, values in predicted[code].items()}
        apart[code, phase] = scores(test.rows(taxis.index), own)
apart = pd.concat(apart, names=["Airport", "Phase", "Model"])

# %% tags=["hide-input"]
forest = apart.xs("RF", level="Model")[["MAE (s)", "R²"]]
chapter.table("the forest by phase", forest, digits)
chapter.table("scores by phase", apart, digits, show=False)

# %% [markdown]
# The paper does not give its models' settings. Other settings could change their order, and so could more
# training flights, from which trees tend to gain most: the parameter `train_size` allows them. A random split
# also puts flights from the same hour on both sides, which flatters a model that can memorise the hour.
# [A later chapter](rfe_checks.ipynb#decoys) measures that.
#
# ## In short

# %% tags=["hide-input"]
for code, (on_mae, on_rmse) in best.iterrows():
    error = results.loc[code, "MAE (s)"]
    forest = "" if on_mae == "RF" else f" {error['RF']:.0f} s for the forest and"
    chapter.say(
        f"At {chapter.name(code)} the best model is {on_mae}. It is off by "
        f"{error[on_mae]:.0f} s on average, against{forest} {error['Phase median']:.0f} s "
        f"for always guessing the median. With large errors weighed more, the best is {on_rmse}."
    )
chapter.say("In the paper the random forest (RF) was best on both counts.")

# %% [markdown]
# ## Try it
#
# **1.** On the 800 training flights above, how much does the forest lose with a tenth of its trees?

# %% tags=["solution"]
test = splits[first].test
thin = RandomForestRegressor(max(trees // 10, 1), random_state=seed)
error = 60 * test.score(fit_model(few, test, thin).predicted)["MAE"]
chapter.say(
    f"With a tenth of its trees the forest is off by {error:.0f} s on average, "
    f"against {small.loc['RF', 'MAE (s)']:.0f} s with all of them."
)

# %% [markdown]
# **2.** On 3,000 training flights, does the approximate SVR match scikit-learn's exact one?

# %% tags=["solution"]
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

train, test = (side.sample(3000, seed) for side in splits[first][:2])
exact = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
both = {"SVR": regressor("SVR", seed), "Exact SVR": exact}
for name, model in both.items():
    both[name] = make_pipeline(encoding(), model).fit(train.factors, train.minutes)
both = scores(test, {name: fit.predict(test.factors) for name, fit in both.items()})
chapter.table("approximate and exact SVR", both.rename_axis("Model"), digits)
chapter.say(
    f"The approximation is off by {both.loc['SVR', 'MAE (s)']:.0f} s on average, "
    f"and the exact model by {both.loc['Exact SVR', 'MAE (s)']:.0f} s."
)
