# %% [markdown]
# # The same test at every airport
#
# A method that wins at one airport may owe it to that airport. Paper 1 {cite:p}`scenario2024` was tested
# at one, and paper 2 {cite:p}`elimination` at three. This chapter runs both, two queueing models and
# [the forecaster](forecaster.ipynb) at every airport of the study, with nothing tuned by hand for any. Which
# forecasts best at {term}`pushback <Pushback>`, and by how much?

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["SOLO", "DUAL", "TRIO"]  # the first is worked through
untouched = []  # those of them that played no part in designing the forecaster; shown apart
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day to forecast; None for the last quarter of the days
most_movements = 320_000  # with no start or test_from, only the latest are used
ablation_airports = None  # where to take the forecaster apart; None: the first
seed = 0

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.base import clone

from taxilib import TaxiForecaster, evaluate
from taxilib.benchmark import count_correlations
from taxilib.forecast import LookupTable, first_test_day, split_at
from taxilib.movements import local_day
from taxilib.plots import comparisons
from taxilib.plots.style import colour, show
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
# ## The test, at one airport
#
# A method learns from the departures that had taken off before a date, and forecasts every later one from
# what is known at its pushback. Its mean absolute error ({term}`MAE`) is divided by that of the
# {term}`look-up table <Look-up table>`, since airports differ in how hard they are. Flights of one day share
# their queues and weather, so the ratio's 95 % interval comes from resampling whole days.

# %%
forecaster = TaxiForecaster(extra=chapter.extra, random_state=seed)

flights, reports, day = movements[first], weather[first], test_days[first]
train, test = (flights.loc[rows] for rows in split_at(flights, day))
fitted = clone(forecaster).set_params(moments=["pushback"]).fit(flights, reports, day)
forecasts = pd.DataFrame(
    {
        "Forecaster": fitted.predict(flights, reports, day).loc[test.index, "p50"],
        "Look-up table": LookupTable().fit(train).predict(test),
    }
)
misses = forecasts.sub(test["taxi_minutes"], axis=0).abs()
ours, table = misses.groupby(local_day(test)).sum().to_numpy().T

drawn = np.random.default_rng(seed).integers(len(ours), size=(2000, len(ours)))
resampled = ours[drawn].sum(axis=1) / table[drawn].sum(axis=1)
by_hand = [ours.sum() / table.sum(), *np.percentile(resampled, [2.5, 97.5])]

# %% [markdown]
# ## Every method, everywhere
#
# One call repeats this for all the methods and airports. All learn from the same flights, long taxis
# included, and all but one aim at the median, which is what MAE rewards.
#
# | Method | What it is |
# |---|---|
# | Look-up table | the median by runway and stand or apron, or else by airline and hour |
# | Queue regression | a median regression on the aircraft ahead, after {cite:t}`idris2002` |
# | Runway queue | travel to the runway, then first come, first served, after {cite:t}`simaiakis2016` |
# | Paper 1 | boosted trees with absolute loss in four scenarios, on its key features as planned |
# | Paper 2 | a random forest on those of its factors that are known at pushback; each leaf gives its median |
# | Paper 2, mean | the same forest as published: each leaf gives its mean, which {term}`RMSE` rewards |
# | Plain boosting | the forecaster's loss and trees, on all of paper 1's planned features |
# | Forecaster | a line and trees on the state of the airport |

# %%
rivals = ["Queue regression", "Runway queue", "Paper 1", "Paper 2", "Paper 2, mean"]
rivals += ["Plain boosting"]
options = {"extra": chapter.extra, "seed": seed, "each": chapter.each}
everywhere = evaluate(
    {"Forecaster": forecaster}, movements, test_days, weather, methods=rivals, **options
)
apart = [code for code in untouched if code in airports]
result = everywhere.at(*[code for code in airports if code not in apart] or airports)

drawn_methods = [
    "Forecaster",
    "Plain boosting",
    "Queue regression",
    "Paper 1",
    "Paper 2",
]
comparisons.against_table({name: everywhere.ratios(name) for name in drawn_methods})

# %% tags=["hide-input"]
from taxilib.words import joined, number, span, stated


def percent(ratio: pd.Series) -> str:
    return stated(100 * (ratio - 1), 1, "%", ("above", "below"))


def named(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(index=chapter.name, level="Airport")


ratios = everywhere.ratios()
chapter.say(
    f"At {chapter.name(first)} the ratio worked out by hand is {stated(by_hand, 3)}, and the library's "
    f"{stated(ratios.loc[first], 3)}. The bars in the figure are the forecaster's intervals."
)
chapter.table("ratio", ratios.drop("Mean"), digits=3, show=False)
recorded = {
    code: m[m["phase"] == "departure"].dropna(axis=1, how="all").columns
    for code, m in movements.items()
}
facts = {
    chapter.name(code): {
        "Tested from": test_days[code],
        "Departures scored": len(rows),
        "Not recorded": ", ".join(
            [name for name in ("runway", "stand") if name not in recorded[code]]
            + ["schedule"] * ("scheduled_time" not in recorded[code])
            + ["weather"] * (weather[code] is None)
        ),
    }
    for code, rows in everywhere.forecasts.items()
}
facts = pd.DataFrame.from_dict(facts, "index").rename_axis("Airport")
chapter.table("the airports", facts, digits=0, show=False)

# %% [markdown]
# ## The result
#
# The airports count equally in the mean ratio, and the same days are resampled for every method and airport:
#
# $$\text{mean ratio} = \frac{1}{n} \sum_{a=1}^{n}
# \frac{\text{MAE}_a(\text{method})}{\text{MAE}_a(\text{table})}.$$
#
# The table is a weak opponent, so we also measure the forecaster against whichever rival did best.

# %%
means = result.ranking("MAE")
chapter.table("mean ratio", means, digits=3)

lead = {name: result.ratios("Forecaster", name).loc["Mean"] for name in rivals}
lead = pd.DataFrame(lead).T.rename_axis("Rival").sort_values("Ratio", ascending=False)
chapter.table("forecaster against each rival", lead, digits=3)
best = lead.index[0]

# %% tags=["hide-input"]
scored = sum(map(len, result.forecasts.values()))
n = len(result.forecasts)
where = f"at {n} airports" if n > 1 else f"at {chapter.name(*result.forecasts)}"
headline = (
    f"Over {scored:,} departures {where}, the forecaster's mean error is "
    f"{percent(means.loc['Forecaster'])} the look-up table's, and {percent(lead.loc[best])} that of "
    f"the best rival, {best.lower()}."
)
chapter.say(
    f"{headline} Against the table, the queue regression is {percent(means.loc['Queue regression'])}, "
    f"paper 1's method {percent(means.loc['Paper 1'])}, and paper 2's {percent(means.loc['Paper 2'])}."
)

# %% [markdown]
# The root mean square error (RMSE) weighs large misses more, and favours a method that aims at the mean. The
# second table counts the airports where each method beats the look-up table, and where the forecaster beats
# that method. "Clearly" means that the 95 % interval of the difference, paired by day, excludes zero.

# %%
chapter.table("mean ratio of RMSE", result.ranking("RMSE"), digits=3)

wins = {}
for name in ["Look-up table", *rivals]:
    for metric in ("MAE", "RMSE"):
        theirs = result.differences(name, "Look-up table", metric).drop("Mean")
        gap = result.differences("Forecaster", name, metric).drop("Mean")
        wins[name, metric] = {
            "Airports": len(gap),
            "Beats the table": (theirs["Difference"] < 0).sum(),
            "Forecaster better": (gap["Difference"] < 0).sum(),
            "Clearly better": (gap["High"] < 0).sum(),
            "Clearly worse": (gap["Low"] > 0).sum(),
        }
wins = pd.DataFrame(wins).T.rename_axis(["Against", "Metric"])
chapter.table("wins", wins, digits=0)

# %% tags=["hide-input"]
published = wins.loc["Paper 2, mean", "Beats the table"]
chapter.say(
    f"Paper 2's forest as published beats the table at {published['RMSE']} of {n} on RMSE, the loss that it "
    f"aims at, and at {published['MAE']} on MAE. It runs here without its genetic search, and without its "
    "leading factors wherever distances are not recorded."
)
for metric in ("MAE", "RMSE"):
    minutes = everywhere.by_airport[metric].unstack("Method", sort=False)
    chapter.table(f"{metric} in minutes", named(minutes), show=metric == "MAE")

# %% [markdown]
# ## Is the test untouched?
#
# A test says most when nobody who built the method had seen its flights. The forecaster's settings at
# pushback were chosen on March 2008 at six US hubs. April 2008 is **no untouched test**: a prototype with
# the same families of inputs had been scored on it. Flights found only after those settings were fixed are
# one, and the study lists such airports under `untouched`.

# %%
if apart:
    fresh = {}
    for code in apart:
        alone = everywhere.at(code)
        fresh[code] = alone.ranking().assign(**{"MAE (min)": alone.scores["MAE"]})
    chapter.table("untouched test", pd.concat(fresh, names=["Airport"]), digits=3)

# %% tags=["hide-input"]
on_new_flights = []
for code in apart:
    rival = fresh[code].drop("Forecaster").index[0]
    mae = everywhere.by_airport.loc[code, "MAE"]
    on_new_flights.append(
        f"At {chapter.name(code)} it misses by {mae['Forecaster']:.2f} minutes against the table's "
        f"{mae['Look-up table']:.2f}, and is {percent(everywhere.ratios('Forecaster', rival).loc[code])} "
        f"the best rival there, {rival.lower()}."
    )
chapter.say(
    " ".join(
        [
            "These flights played no part in the design of the forecast at pushback.",
            *on_new_flights,
        ]
    )
    if apart
    else "This study sets no airport apart."
)

# %% [markdown]
# ## Is the count a clock everywhere?
#
# Paper 1's strongest feature counts the take-offs during a taxi, and so
# [partly measures its length](at_pushback.ipynb). Where the count from a week earlier (the
# {term}`placebo <Placebo>`) lies close to the count during the taxi ({term}`hindsight <Hindsight>`), the
# correlation says little about congestion. The planned count is what a forecast can use. The figure and the
# tables use the same flights.

# %%
r = chapter.each(count_correlations, {code: (m, seed) for code, m in movements.items()})
r = pd.concat(r, names=["Airport"]).rename_axis(columns="Count")
aqli = r.xs("AQLI1", level="Index").stack().rename("r").reset_index()
palette = {way: colour(way.lower()) for way in r}
ax = sns.scatterplot(
    aqli, x="r", y="Airport", hue="Count", style="Count", palette=palette, s=60
)
ax.set(xlabel="Correlation of take-offs counted (AQLI1) with taxi time", ylabel="")
ax.set_xlim(min(0, aqli["r"].min()) - 0.02, 1)
ax.figure.set_figheight(1.5 + 0.2 * len(airports))
sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=3, title=None)
show(
    ax, "Each airport's correlation of AQLI1 with taxi time, for each way of counting."
)
chapter.table("median correlations", r.groupby("Index", sort=False).median())
chapter.table("correlations", r, show=False)

# %% [markdown]
# ## Which inputs matter?
#
# An {term}`ablation <Ablation>` refits a model with parts removed. Each row adds families of inputs to those
# above it, so a family is credited only with what the earlier ones did not already tell. The last row keeps
# every input and drops the trees, leaving the straight line. The grey line is the look-up table.

# %%
later = ["Traffic flow", "Opposite traffic", "Schedule", "This flight", "Weather"]
changes = {
    "Usual time alone": {"without": ["Queue", "Recent taxis", *later, "Recent errors"]},
    "+ the queue and its pace": {"without": ["Recent taxis", *later, "Recent errors"]},
    "+ recent taxi times": {"without": [*later, "Recent errors"]},
    "All inputs, without trees": {"n_trees": 0},
}
variants = {name: clone(forecaster).set_params(**c) for name, c in changes.items()}
chosen = [code for code in ablation_airports or [] if code in airports] or [first]
parts = {code: movements[code] for code in chosen}
ablated = evaluate(variants, parts, test_days, weather, methods=[], **options)

rungs = {name: ablated.ratios(name) for name in variants}
rungs["+ all the other inputs"] = ratios
rungs["All inputs, without trees"] = rungs.pop("All inputs, without trees")
ladder = pd.concat(rungs, names=["Inputs"]).swaplevel().loc[chosen]
chapter.table("ablation", ladder, digits=3, show=False)
comparisons.panels(
    ladder,
    "The forecaster's error over the look-up table's, as families of inputs are added.",
    "MAE over the look-up table's (left is better)",
    line=1,
)

# %% tags=["hide-input"]
climb = ladder["Ratio"].groupby("Inputs", sort=False).mean()
usual, queue, _, everything, line = (number(ratio, 2) for ratio in climb)
chapter.say(
    f"Averaged over {joined(map(chapter.name, chosen))}, the usual time alone has {usual} of the table's "
    f"error. With the queue that becomes {queue}, and with every input {everything}. The straight line "
    f"without the trees has {line}."
)

# %% [markdown]
# ## When it is hard
#
# An average can hide failure just when a forecast is needed. The table gives the forecaster's mean ratio to
# the look-up table, and how often its 80 % interval held: for the tenth of pushbacks with the most aircraft
# taxiing, for the tenth of days with the longest mean taxi time and, where weather is recorded, for an
# {term}`ATMAP` score of 2 or more {cite:p}`atmap2011`. The slowest days are picked by their outcome, so even
# a sound interval may cover less than 80 % there.


# %%
def slowest_days(rows: pd.DataFrame) -> pd.Series:
    daily = rows.groupby("day")["taxi_minutes"].mean()
    return rows["day"].map(daily) >= daily.quantile(0.9)


conditions = {
    "All departures": lambda rows: rows["day"].notna(),
    "Longest-queue tenth": lambda rows: rows.taxiing >= rows.taxiing.quantile(0.9),
    "Slowest tenth of days": slowest_days,
    "Bad weather": lambda rows: rows["atmap"] >= 2,
}
hard = {}
for name, condition in conditions.items():
    if (some := result.where(condition)).forecasts:
        hard[name] = {
            **some.ratios().loc["Mean"],
            "Covered (%)": some.coverage()["Covered (%)"].mean(),
            "Flights": sum(map(len, some.forecasts.values())),
            "Airports": len(some.forecasts),
        }
hard = pd.DataFrame.from_dict(hard, "index").rename_axis("Condition")
chapter.table("forecaster in hard conditions", hard, digits={"Covered (%)": 1})

# %% [markdown]
# ## Does the interval hold?
#
# A sound 80 % interval covers about 80 % of taxi times at each airport, in long queues too. Low and High
# bound that share's own 95 % interval.

# %%
coverage = {
    name: everywhere.where(conditions[name]).coverage()
    for name in ("All departures", "Longest-queue tenth")
}
chapter.table("coverage", named(coverage["All departures"]), digits=1)
queues = named(coverage["Longest-queue tenth"])
chapter.table("coverage in the longest queues", queues, digits=1)

# %% [markdown]
# ## How far to trust it
#
# - The intervals cover the luck of the test days, not a change of season or year. Rows that rest on a few
#   days, such as bad weather, are rough. Among many 95 % intervals, one in twenty misses by chance.
# - The forecaster keeps reading finished flights during the test, as it would in service. The other
#   methods know the traffic at pushback but not recent taxi times; that is part of what is being measured.
# - **The papers' methods are cut down.** Paper 1's has boosted trees in every scenario, in place of the best
#   of six models, and a matching tree of depth 10. Paper 2's has 40 trees, each on at most 30,000 flights,
#   and three leaf sizes in place of its genetic search; it sees departures only, and no route length or
#   turns. Both were built for richer data than most logs hold. This is a test of how they carry over to
#   forecasting, not of the papers' results.
# - The queueing models are [our own versions](leaderboard.ipynb#the-queueing-rivals) of the published ones.
#
# ## In short

# %% tags=["hide-input"]
overall, peaks = (table["Covered (%)"] for table in coverage.values())
chapter.say(" ".join([headline, *on_new_flights]))
chapter.say(
    f"Its 80 % interval holds {span(overall, 1)} % of taxi times, "
    f"and {span(peaks, 1)} % in the longest queues."
)

# %% [markdown]
# ## Try it
#
# Which airports gain most? Compare the forecaster's ratio with how much each airport's taxi times vary.

# %% tags=["solution"]
spread = {code: rows.taxi_minutes.std() for code, rows in everywhere.forecasts.items()}
gain = ratios[["Ratio"]].drop("Mean").assign(**{"Standard deviation (min)": spread})
gain = named(gain.sort_values("Ratio"))
chapter.table("gain and spread", gain)
chapter.say(
    f"The gain is largest at {gain.index[0]}, whose taxi times have a standard deviation of "
    f"{gain.iloc[0, 1]:.1f} minutes, against {gain.iloc[:, 1].median():.1f} at the median airport."
)
