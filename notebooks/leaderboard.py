# %% [markdown]
# # The leaderboard
#
# Papers on taxi time mostly report on private data, so their errors cannot be compared. This page scores
# every method on the same flights, days and moments, and [yours can join them](/guide/benchmark.md). Each
# learns from the departures before a date, and forecasts the whole taxi-out time of every later one.
#
# | Moment | When a flight is forecast | The {term}`look-up table <Look-up table>` gives |
# |---|---|---|
# | `pushback` | as it leaves its stand | the median of its group: runway and place, or airline and hour |
# | `taxiing` | every 5 minutes under way | the median of those in its group that took at least this long |
# | `due` | 30 minutes before its schedule | the median of its group, by scheduled hour |

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["SOLO", "DUAL", "TRIO"]  # the first is worked through
tuned_on = []  # those whose test days were seen while designing the taxiing and due forecasts
floor_airports = None  # where to estimate the floor; None: the first
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day to forecast; None for the last quarter of the days
most_movements = 320_000  # with no start or test_from, only the latest are used
seed = 0

# %%
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from taxilib import InputError, TaxiForecaster, congestion_indices, evaluate
from taxilib.forecast import LookupTable, first_test_day, split_at
from taxilib.movements import taxied
from taxilib.study import Chapter

chapter = Chapter(study)
most = None if test_from else most_movements
movements = {code: chapter.movements(code, start, end, most) for code in airports}
weather = {code: chapter.weather(code) for code in airports}
test_days = {
    code: first_test_day(movements[code], chapter.at(code, test_from))
    for code in airports
}
first = airports[0]

# %% [markdown]
# ## The scores
#
# A model that you put in `models` appears in every table and figure of the three moments. A flight can be
# due only where there is a schedule.

# %%
models = {}

options = {"extra": chapter.extra, "seed": seed, "each": chapter.each}
scheduled = {code: m for code, m in movements.items() if "scheduled_time" in m}
asked = {"pushback": movements, "taxiing": movements, "due": scheduled}
results = {
    moment: evaluate(models, tables, test_days, weather, moment, **options)
    for moment, tables in asked.items()
    if tables
}


def board(moment: str) -> Figure:
    result = results[moment]
    table = result.ranking("MAE")
    table["Ratio of RMSE"] = result.ranking("RMSE")["Ratio"]
    shares = result.scores.filter(like="Within")
    table = table.join(shares)
    chapter.table(
        moment, table, digits=dict.fromkeys(table, 3) | dict.fromkeys(shares, 1)
    )
    by_airport = result.by_airport.rename(index=chapter.name, level="Airport")
    chapter.table(f"{moment}, in minutes by airport", by_airport, show=False)
    return result.figure()


# %% [markdown]
# Each ratio is a method's mean absolute error ({term}`MAE`) over the look-up table's, averaged over the
# airports; lower is better. Low and High bound its 95 % interval, from resampling whole days. The ratio of
# {term}`RMSE` weighs large misses more. Shares within so many minutes are taken after rounding each forecast
# as the data is rounded.
#
# ### At pushback
#
# The [previous chapter](eighteen_hubs.ipynb) describes these methods, and how the papers' are cut down.
# Paper 2's runs without the route factors that it leans on, and was not built to forecast.
# The means here cover every airport, also those which that chapter shows apart.

# %%
board("pushback")

# %% [markdown]
# ### While taxiing
#
# The papers' methods have no notion of time already spent, so they are not entered. A long taxi is forecast
# more often than a short one, and counts for more.

# %%
board("taxiing")

# %% [markdown]
# ### Thirty minutes before schedule
#
# This forecasts the taxi and not the delay at the gate. Where runways are recorded, every method is told the
# one that the flight went on to use, which may not have been known so early.

# %%
board("due") if scheduled else chapter.say("No airport here records a schedule.")

# %% [markdown]
# ## The lead over the best rival
#
# Beating a table is easy. Here the forecaster's MAE is divided by that of the best other method at each
# moment, picked after seeing the results, which favours the rival.

# %%
lead = {}
for moment, result in results.items():
    rival = result.ranking().drop("Forecaster").index[0]
    ratios = result.ratios("Forecaster", rival)
    each = ratios.drop("Mean")
    lead[moment] = {
        **ratios.loc["Mean"],
        "Best rival": rival,
        "Airports": len(each),
        "Clearly ahead at": (each["High"] < 1).sum(),
        "Clearly behind at": (each["Low"] > 1).sum(),
    }
lead = pd.DataFrame.from_dict(lead, "index").rename_axis("Moment")
chapter.table("lead over the best rival", lead, digits=3)

# %% [markdown]
# Some airports' test days were in view while the taxiing and due forecasts were designed; the study lists
# them under `tuned_on`. The rest are the test of those two moments, and their mean ratio to the look-up
# table is given apart. The [test at pushback](eighteen_hubs.ipynb#is-the-test-untouched) has its own history.

# %%
unseen = {}
for moment in [moment for moment in results if moment != "pushback"]:
    codes = [code for code in results[moment].forecasts if code not in tuned_on]
    if codes:
        ratio = results[moment].at(*codes).ratios().loc["Mean"]
        unseen[moment] = {**ratio, "Airports": len(codes)}
unseen = pd.DataFrame.from_dict(unseen, "index").rename_axis("Moment")
chapter.table("forecaster on days not seen in its design", unseen, digits=3)

# %% tags=["hide-input"]
from taxilib.words import stated

for moment, row in unseen.iterrows():
    change = stated(100 * (row - 1), 1, "%", ("above", "below"))
    chapter.say(f"For a flight that is {moment}, its error is {change} the table's.")

# %% [markdown]
# ## Intervals
#
# Of the built-in methods only the forecaster gives an 80 % interval. A sound one covers 80 % of taxi times,
# and of two sound ones the narrower is better. The pinball loss, averaged over the 10th, 50th and 90th
# percentiles, scores both at once. Width and loss are in minutes. Long waits are the forecasts made when a
# flight has already taxied for 30 minutes.

# %%
views = dict(results)
long_waits = results["taxiing"].where(lambda rows: rows["spent"] >= 30)
if long_waits.forecasts:
    views["taxiing, long waits"] = long_waits
scores = {name: view.scores for name, view in views.items()}
scores = pd.concat(scores, names=["Moment"])[["Covered (%)", "Width", "Pinball"]]
chapter.table("intervals", scores.dropna(), digits={"Covered (%)": 1})

covered = {name: view.coverage()["Covered (%)"] for name, view in views.items()}
covered = pd.DataFrame(covered).rename(index=chapter.name)
chapter.table("coverage by airport (%)", covered, digits=1, show=False)

# %% [markdown]
# ## How much better could any forecast be?
#
# Let the forecaster cheat. It is told how much slower than usual the neighbouring departures really were,
# those that left later included: the nearest 2, 6 and 20 in order of pushback and, where recorded, those of
# the same airline or runway. No forecast could know that much of the airport's state. The error that remains
# is mostly each flight's own, and is an estimate of the floor for data of this kind; it is no proof of one.


# %%
def with_neighbours(table: pd.DataFrame, day: str) -> tuple[pd.DataFrame, list[str]]:
    flights = taxied(table, "departure")
    usual = LookupTable().fit(table.loc[split_at(table, day)[0]]).predict(flights)
    excess = np.log(flights["taxi_minutes"] / usual)
    columns = {}
    for group in flights.columns.intersection(["airport", "airline", "runway"]):
        alike = excess.groupby(flights[group])
        for side in (1, 3, 10):
            others = [alike.shift(step) for step in range(-side, side + 1) if step]
            columns[f"{2 * side} nearest, same {group}"] = pd.concat(
                others, axis=1
            ).mean(axis=1)
    return table.assign(**columns), list(columns)


floor = {}
for code in [code for code in floor_airports or [] if code in airports] or [first]:
    table, columns = with_neighbours(movements[code], test_days[code])
    cheat = TaxiForecaster(extra=[*chapter.extra, *columns], random_state=seed)
    told = evaluate(
        {"Told": cheat}, {code: table}, test_days, weather, methods=[], **options
    )
    floor[chapter.name(code)] = {
        "Forecaster": results["pushback"].at(code).ratios().loc[code, "Ratio"],
        "Told the neighbours' times": told.ratios("Told").loc[code, "Ratio"],
    }
floor = pd.DataFrame.from_dict(floor, "index").rename_axis("Airport")
floor.loc["Mean"] = floor.mean()
chapter.table("the floor, as a ratio to the look-up table", floor, digits=3)

# %% [markdown]
# ## Add a method
#
# A scikit-learn regressor is given the state of the airport as its inputs. A function builds its own, from
# the movement table and the first test day, and returns minutes indexed like the flights. Here is one of
# each, at the first airport.


# %%
def one_slope(
    movements: pd.DataFrame, test_from: str, known: str = "planned"
) -> pd.Series:
    """The look-up table, plus a fixed time for each take-off counted."""
    flights, (train, _) = taxied(movements, "departure"), split_at(movements, test_from)
    usual = LookupTable().fit(flights.loc[train]).predict(flights)
    count = congestion_indices(movements, known)["AQLI1"]
    excess = (flights["taxi_minutes"] - usual)[train]
    slope = np.polyfit(count[train], excess, 1)[0]
    return usual + slope * count + (excess - slope * count[train]).median()


mine = {"Ridge": make_pipeline(StandardScaler(), Ridge()), "One slope": one_slope}
here = {first: movements[first]}
trial = evaluate(mine, here, test_days, weather, methods=["Forecaster"], **options)
chapter.table("two new methods", trial.ranking(), digits=3)

# %% [markdown]
# A function could win by reading the future, so it is audited: it is called again with what came after a few
# moments hidden, and is refused if a forecast moves. Give the same function its count with
# {term}`hindsight <Hindsight>`:


# %%
def with_hindsight(movements: pd.DataFrame, test_from: str) -> pd.Series:
    return one_slope(movements, test_from, known="hindsight")


try:
    evaluate({"Hindsight": with_hindsight}, here, test_days, weather, methods=[])
except InputError as refusal:
    reason = str(refusal).split(" Its forecast")[0]
    chapter.say(f"It is refused: “{reason}” The full message names the flight.")

# %% [markdown]
# ## The queueing rivals
#
# Both are our own versions, written from the published abstracts and fitted for the median on the same rows
# as every other method. Neither was published for all three moments; the extensions are ours.
#
# - **Queue regression.** {cite:t}`idris2002` found that taxi-out time at Boston depends on the runway
#   configuration, the airline and terminal, restrictions downstream and, above all, the take-off queue, which
#   they estimate from the aircraft on the surface at pushback. Ours regresses on the aircraft ahead, with a
#   slope for each airline and runway, and a shift for each of those, each stand or apron, destination
#   and hour.
# - **Runway queue.** {cite:t}`simaiakis2016` send each aircraft to the runway in its unimpeded time, and
#   there into a queue with random service times. Ours has a fixed service time, starts from the aircraft that
#   are really taxiing at the moment, and is calibrated by a median regression. Where runways are not recorded
#   it takes the airport for a single one.
#
# ## Other open work
#
# **NASA's ML-airport-taxi-out** {cite:p}`nasa_taxi_out` is open code for training models of unimpeded and
# impeded taxi-out time, on the ramp, on the movement area and in all, as part of a live service. Its README
# says that it reads databases which are not released, and is meant as an example of practice. So we could not
# enter it here. The abstract of a paper on NASA's unimpeded models {cite:p}`amblard` reports uncertainties of
# 10 to 15 % at Charlotte and Dallas/Fort Worth; an unimpeded time leaves out the queue, so that is no rival
# figure to ours.
#
# **EUROCONTROL's 2026 data challenge** {cite:p}`prc2026` asked for taxi-out times at 11 large European
# airports, with stands, runways and aircraft types. Registered teams learned from 2025, and were ranked by
# RMSE on January and July 2026. By its data page, the ranking flights lack their off-block and taxi times but
# keep their take-off times and all the other traffic. That task is to reconstruct a taxi once it is over, and
# its scores cannot be set beside forecasts. We read the source of its pages, and have not had its data.
#
# ## How far to trust it
#
# - We wrote the rivals, and spent far longer on our own method. A better version of any is welcome.
# - The intervals cover the luck of the test days, not a change of season or year.
# - The audit samples a few moments, and sees only the tables that it hands over. It catches mistakes; it
#   would not stop a function that keeps its own copy of the answers.
#
# ## In short

# %% tags=["hide-input"]
when = {
    "pushback": "At pushback",
    "taxiing": "While taxiing",
    "due": "Thirty minutes before schedule",
}
for moment, result in results.items():
    table, rival = (
        stated(100 * (row[["Ratio", "Low", "High"]] - 1), 1, "%", ("above", "below"))
        for row in (result.ratios().loc["Mean"], lead.loc[moment])
    )
    chapter.say(
        f"{when[moment]}, the forecaster's mean error is {table} the look-up table's, and {rival} that of "
        f"the best rival, {lead.loc[moment, 'Best rival'].lower()}."
    )
honest, told = floor.loc["Mean"]
chapter.say(
    f"Where we tried it, knowing the true taxi times of the neighbouring flights takes its error at "
    f"pushback from {honest:.3f} of the table's to {told:.3f}."
)

# %% [markdown]
# ## Try it
#
# Does the forecast improve as the take-off nears? Compare its error in a flight's first five minutes with
# its error in the last five.

# %% tags=["solution"]
taxiing = results["taxiing"]
early = taxiing.where(lambda rows: rows["spent"] < 5)
late = taxiing.where(lambda rows: rows["taxi_minutes"] - rows["spent"] <= 5)
early, late = (view.scores.loc["Forecaster", "MAE"] for view in (early, late))
chapter.say(
    f"It misses by {early:.1f} minutes in the first five and by {late:.1f} in the last five. Only the first "
    "is a fair score: nobody knows at the time which minutes will be the last."
)
