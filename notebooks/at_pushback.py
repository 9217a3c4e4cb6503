# %% [markdown]
# # What can be known at pushback
#
# A taxi time is worth predicting at {term}`pushback <Pushback>`, the moment the aircraft leaves its stand.
# How much of the papers' accuracy is left if a model may use only what is known then? This chapter takes
# the knowledge of the future away from both methods and measures what each loses. It decides whether their
# errors can be read as the errors of a forecast.
#
# ## What the papers did
#
# Paper 1 {cite:p}`scenario2024` counts the traffic between a flight's pushback and its take-off. **Its
# text says that planned times were used.** Its equations, read with actual times, need the very take-off
# that is being predicted. We call that reading {term}`hindsight <Hindsight>`, and the other `planned`. That
# the paper's results rest on hindsight is our inference, from which reading comes near its correlations; its
# data is not public. Paper 2 {cite:p}`elimination` uses the route really taxied and the traffic still to
# come. Its aim is to explain taxi times, for which that is fair, but a forecast cannot do the same. Both
# papers also test on flights drawn at random from the days they train on, and paper 1 sets the longest taxis
# aside.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["TRIO"]  # the first is worked through
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day to forecast; None for the last quarter of the days
most_movements = 320_000  # with no start or test_from, only the latest are used
most_flights = 120000  # to train on, in the papers' random split
seed = 0

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.base import clone

from taxilib import ScenarioRegressor, congestion_indices, evaluate
from taxilib.benchmark import TunedForest, count_correlations
from taxilib.errors import Unsupported
from taxilib.evaluation import intervals, splits
from taxilib.features.factors import taxi_factors
from taxilib.features.scenario_features import scenario_features
from taxilib.forecast import LookupTable
from taxilib.movements import local_day, local_time, taxied
from taxilib.plots import comparisons
from taxilib.plots.style import colour, show
from taxilib.scenarios import key_features
from taxilib.scenarios.selection import typical_taxi
from taxilib.study import Chapter

chapter = Chapter(study)
most = None if test_from else most_movements
movements = {code: chapter.movements(code, start, end, most) for code in airports}
weather = {code: chapter.weather(code) for code in airports}
first = airports[0]

# %% [markdown]
# ## A count that is also a clock
#
# Paper 1's strongest feature, AQLI1, is the number of take-offs during a flight's taxi. If an airport
# launches $\lambda$ aircraft a minute and the taxi lasts $T$ minutes, then
#
# $$\text{AQLI1} \approx \lambda \, T.$$
#
# The count grows with $T$ whether or not those aircraft were in the way, just as the number of cars that
# pass your window measures how long you stood there.
#
# A {term}`placebo <Placebo>` separates the two effects. Move each taxi back one week, keep its length, and
# count the take-offs in that window. Those aircraft cannot have delayed the flight. The third count is what
# could be foreseen at pushback: the aircraft that should take off first if each takes its typical time.

# %%
departures = taxied(movements[first], "departure")
if departures["taxi_minutes"].nunique() < 2:
    raise Unsupported("This needs departures whose taxi times are not all equal.")
takeoffs = departures["runway_time"].sort_values()
length = departures["runway_time"] - departures["block_time"]


def takeoffs_during(pushback: pd.Series) -> pd.Series:
    inside = takeoffs.searchsorted(pushback + length) - takeoffs.searchsorted(
        pushback, "right"
    )
    in_the_data = pushback >= departures["block_time"].min()
    return pd.Series(inside, departures.index).where(in_the_data)


clock = local_time(departures)
week_before = (clock.dt.tz_localize(None) - pd.Timedelta(days=7)).dt.tz_localize(
    clock.dt.tz, ambiguous="NaT", nonexistent="NaT"
)
ordinary = splits.within_three_sigma(departures["taxi_minutes"])
learn, _ = splits.random_split(departures.index[ordinary], seed)
typical = typical_taxi(movements[first], departures.loc[learn, "taxi_minutes"])
counts = pd.DataFrame(
    {
        "Hindsight": takeoffs_during(departures["block_time"]),
        "Placebo": takeoffs_during(week_before.dt.tz_convert("UTC")),
        "Planned": congestion_indices(movements[first], "planned", typical)["AQLI1"],
    }
)
counts = counts[ordinary].dropna(axis=1, how="all").dropna()
taxi = departures.loc[counts.index, "taxi_minutes"]

# %% [markdown]
# The more the placebo's panel looks like the first, the more of the correlation is the clock. Lines are
# medians, and bands hold the middle 80 % of flights. The correlation $r$ is 1 for a perfect straight line and
# 0 for none.

# %%
band = taxi.groupby(pd.qcut(taxi, 30, duplicates="drop")).transform("median")
titles = {way: f"{way}, r = {counts[way].corr(taxi):.2f}" for way in counts}
long = counts.rename(columns=titles).assign(band=band).melt("band", var_name="way")
grid = sns.relplot(
    long,
    kind="line",
    x="band",
    y="value",
    col="way",
    hue="way",
    palette={title: colour(way.lower()) for way, title in titles.items()},
    estimator="median",
    errorbar=("pi", 80),
    legend=False,
    height=2.8,
    aspect=0.75,
)
grid.set_titles("{col_name}").set_axis_labels("Taxi-out (min)", "Take-offs counted")
show(grid, "Take-offs counted against taxi-out time, for each way of counting.")

# %% [markdown]
# One call repeats this at every airport, on the same choice of flights, for all of paper 1's key indices.
# SCFI counts the aircraft that taxi at any time during the flight's own taxi; 1 stands for departures and 2
# for arrivals.

# %%
r = chapter.each(count_correlations, {code: (m, seed) for code, m in movements.items()})
chapter.table("correlations", pd.concat(r, names=["Airport"]))
gap = (counts.corrwith(taxi) - r[first].loc["AQLI1"]).abs().max()

# %% tags=["hide-input"]
from taxilib.words import joined, number, span

aqli = r[first].loc["AQLI1"].map(lambda value: number(value, 2))
placebo = f"Those of a week earlier give {aqli.Placebo}. " if "Placebo" in aqli else ""
chapter.say(
    f"At {chapter.name(first)}, the take-offs during a taxi correlate with its length at "
    f"r = {aqli.Hindsight}. {placebo}Those that could be foreseen give {aqli.Planned}. "
    f"Our own count above and the library's differ in r by at most {gap:.3f}."
)

# %% [markdown]
# ## The cost of losing hindsight
#
# Each method is now tested as in the papers, twice: the same random fifth of the departures is held out,
# without the taxis beyond three standard deviations, and only what the inputs know differs. Put any
# scikit-learn model that takes these tables in place of either.
#
# A crude `planned` would make hindsight look more valuable than it is. Ours uses every event that has
# already happened, so it knows exactly which aircraft are taxiing. For what has not happened it uses the
# schedule, and it expects each flight to take the time of the {term}`look-up table <Look-up table>`.

# %%
models = {
    "Paper 1": ScenarioRegressor(models=["GBRT"], tree_depth=10, random_state=seed),
    "Paper 2": TunedForest(random_state=seed),
}


def as_in_the_papers(
    movements: pd.DataFrame,
    weather: pd.DataFrame | None,
    known: str,
    models: dict,
    extra: tuple,
) -> pd.DataFrame:
    departures = movements[movements["phase"] == "departure"]
    taxi = departures["taxi_minutes"].dropna()
    train, test = splits.random_split(taxi.index[splits.within_three_sigma(taxi)], seed)
    train = splits.sample(train, most_flights, seed)
    typical = LookupTable().fit(departures.loc[train]).predict(departures)

    features = scenario_features(movements, weather, known, typical, extra)
    inputs = {
        "Paper 1": features[key_features(features, extra)],
        "Paper 2": taxi_factors(movements, weather, known, extra),
    }
    rows = pd.DataFrame({"taxi_minutes": taxi[test], "Look-up table": typical[test]})
    for name, X in inputs.items():
        model = clone(models[name]).fit(X.loc[train], taxi[train])
        rows[name] = model.predict(X.loc[test])
    return rows.assign(day=local_day(departures))


hindsight, planned = (
    chapter.each(
        as_in_the_papers,
        {code: (movements[code], weather[code], known) for code in airports},
        models=models,
        extra=chapter.extra,
    )
    for known in ("hindsight", "planned")
)

# %% [markdown]
# The score is the mean absolute error ({term}`MAE`): by how many minutes a prediction misses, on average. A
# ratio of 2 means that the error doubles without hindsight. Low and High bound its 95 % interval, from
# resampling whole days.

# %%
rows = {}
for code in airports:
    actual, days = planned[code]["taxi_minutes"], planned[code]["day"]
    for name in models:
        knowing, blind = hindsight[code][name], planned[code][name]
        rows[code, name] = [
            *intervals.ratio(actual, blind, knowing, days, seed=seed),
            (knowing - actual).abs().mean(),
            (blind - actual).abs().mean(),
        ]
columns = ["Ratio", "Low", "High", "MAE with hindsight", "MAE without"]
cost = pd.DataFrame(rows, columns).T.rename_axis(["Airport", "Method"])
chapter.table("cost of hindsight", cost)

# %% tags=["hide-input"]
for name, rows in cost.groupby("Method", sort=False):
    changes = [
        f"from {row['MAE with hindsight']:.2f} to {row['MAE without']:.2f} minutes at {chapter.name(code)}"
        for (code, _), row in rows.iterrows()
    ]
    chapter.say(f"Without hindsight, {name.lower()}'s error goes {joined(changes)}.")

# %% [markdown]
# ## From the papers' test to a forecast
#
# Two more steps lead to the `forecast` protocol, which is how the [benchmark](leaderboard.ipynb) tests
# every method.
#
# - **Split by date.** Earlier days train and later days test, so that no model has seen the test day. As in
#   all of the benchmark, each method now learns from the long taxis too, and aims at the median, which is
#   what MAE rewards.
# - **Long taxis kept.** Every test flight is scored, also those beyond three standard deviations.
#
# These steps change which flights are scored, and some weeks are simply easier than others. So the figure
# includes the look-up table. It has no hindsight to lose, and where it moves too, the cause is the flights
# and not the method.

# %%
forecast = evaluate(
    {},
    movements,
    {code: chapter.at(code, test_from) for code in airports},
    weather,
    methods=["Paper 1", "Paper 2", "Plain boosting"],
    extra=chapter.extra,
    seed=seed,
    each=chapter.each,
)
errors = {}
for code, later in forecast.forecasts.items():
    usual = splits.within_three_sigma(taxied(movements[code], "departure").taxi_minutes)
    steps = {
        "With hindsight": hindsight[code],
        "Known at pushback": planned[code],
        "Split by date": later[usual[later.index.get_level_values("row")].to_numpy()],
        "Long taxis kept": later,
    }
    for name in [*models, "Look-up table"]:
        for step, rows in steps.items():
            errors[code, name, step] = intervals.interval(
                rows["taxi_minutes"], rows[name], rows["day"], seed=seed
            )
errors = intervals.interval_table(errors, "MAE (min)", "Airport", "Method", "Step")
comparisons.panels(
    errors,
    "Mean absolute error of both papers' methods and the look-up table after each step.",
    "Mean absolute error (min), with its 95 % interval",
)

# %% [markdown]
# The same errors in minutes. Read along a row: the rise from one column to the next is what that step costs.

# %% tags=["hide-input"]
by_step = errors["MAE (min)"].unstack("Step", sort=False)
chapter.table("error by step", by_step)
chapter.table("error by step, with intervals", errors, show=False)

# %% [markdown]
# Could planned inputs do better in other hands? **Plain boosting** gives one set of boosted trees all of
# paper 1's planned features, its eight traffic indices among them, and not only the key nine. Each method's
# MAE as a forecast is divided by the look-up table's and averaged over the airports, so lower is better.

# %%
ranking = forecast.ranking()
chapter.table("as forecasts, against the look-up table", ranking, digits=3)

# %% [markdown]
# ## How far to trust it
#
# - Planned times at Pudong may be far better than a timetable and a typical taxi time. Then paper 1's
#   method would lose less there than it does here.
# - Both methods are cut down, so that they can be fitted many times. Paper 1's uses boosted trees, the
#   paper's best model, in each of four scenarios, and a matching tree of depth 10. Paper 2's is a forest
#   of 40 trees, each grown on at most 30,000 flights, with its leaf size chosen on validation rows in
#   place of the [full search](nsga_rf.ipynb). For that reason, and where the period differs, the errors
#   are not those of the papers' own chapters.
# - So that the two can be compared, both see departures only, and in the papers' test both go without the
#   longest taxis. Paper 2 itself pools arrivals with departures, and keeps them.
# - Paper 2's main use of hindsight is the route taxied. Where routes are not recorded, or are only the
#   shortest on a map, it has little to lose, and a ratio near 1 says nothing about airports that record them.
#
# ## In short

# %% tags=["hide-input"]
from taxilib.words import stated

factor = cost["Ratio"].unstack("Method")
change = {
    name: stated(100 * (ranking.loc[name] - 1), 0, "%", ("above", "below"))
    for name in models
}
chapter.say(
    f"Limited to what is known at pushback, paper 1's method has {span(factor['Paper 1'])} times the error "
    f"that it has with hindsight, and paper 2's {span(factor['Paper 2'])} times. Tested as forecasts, paper "
    f"1's error is {change['Paper 1']} that of a look-up table, and paper 2's {change['Paper 2']} it. "
    "Paper 1 says that it used planned times; that it had hindsight is our inference. Paper 2 sets "
    "out to explain taxi times, and does not claim to forecast at pushback."
)

# %% [markdown]
# The [next chapter](forecaster.ipynb) asks how much of the loss can be won back with what *is* known.
#
# ## Try it
#
# If AQLI1 is a clock, dividing it by the taxi time should leave only the rate $\lambda$. How well does
# that rate correlate with taxi time?

# %% tags=["solution"]
count_r, rate_r = np.corrcoef([taxi, counts.Hindsight, counts.Hindsight / taxi])[0, 1:]
chapter.say(
    f"At {chapter.name(first)} the count has r = {number(count_r, 2)} and the rate {number(rate_r, 2)}. "
    "Only the second says how busy the runway was; the rest of the first is the length of the window."
)
