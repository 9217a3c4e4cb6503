# %% [markdown]
# # Forecasts at any moment
#
# [The forecaster](forecaster.ipynb) so far answers at the instant of {term}`pushback <Pushback>`. A
# controller asks at other times too: when will the aircraft that has waited for half an hour leave, and how
# long will the flights of the next half hour take? How well can those be answered, and does the interval
# still hold?
#
# All are one question, **a flight as of a moment**, and only what had happened by then may be used.
#
# | Moment | The flight | Asked | Yardstick |
# |---|---|---|---|
# | Taxiing | has not yet left | every 5 minutes | median time left of like flights that taxied as long |
# | Due | is at its stand | 30 minutes before schedule | the look-up table, by scheduled hour |
#
# A due flight is taken to push back at its {term}`TOBT` if the log has one, or else on schedule, or now if
# that has passed. **We forecast the taxi, and not the delay at the gate.**

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["TRIO"]  # the first is worked through
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day to forecast; None for the last quarter of the days
most_movements = 320_000  # with no start or test_from, only the latest are used
long_wait = 30  # minutes of taxiing
seed = 0

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from taxilib import TaxiForecaster, evaluate
from taxilib.forecast import airport_state, first_test_day, questions, split_at
from taxilib.plots.style import show
from taxilib.study import Chapter
from taxilib.words import span, stated

chapter = Chapter(study)
most = None if test_from else most_movements
movements = {code: chapter.movements(code, start, end, most) for code in airports}
weather = {code: chapter.weather(code) for code in airports}
dates = {
    code: first_test_day(movements[code], chapter.at(code, test_from))
    for code in airports
}

first = airports[0]
m, reports, date = movements[first], weather[first], dates[first]

# %% [markdown]
# ## Time spent is not time saved
#
# The simplest update takes the minutes already spent off the usual taxi time. The figure shows why it fails.
# Its forecast reaches zero and then lies in the past, while the flights that are really still out there
# have minutes to go.

# %%
learned, scored = split_at(m, date)
asked = questions(m, "taxiing")
rows = asked.index.get_level_values("row")
asked["left"] = m.loc[rows, "taxi_minutes"].to_numpy() - asked["spent"]
train, test = asked[rows.isin(learned)], asked[rows.isin(scored)]
train = train.sample(min(len(train), 45_000), random_state=seed)

usual = m.loc[learned, "taxi_minutes"].median()
shown = train[train["spent"] <= train["spent"].quantile(0.99)]
ax = sns.lineplot(
    x=shown["spent"] // 2 * 2 + 1,
    y=shown["left"].to_numpy(),
    estimator="median",
    errorbar=("pi", 80),
    label="actual: median and middle 80 %",
)
ax.axline(
    (0, usual), slope=-1, color="C3", linestyle="--", label="usual time less time spent"
)
ax.set(
    xlabel="Minutes spent taxiing",
    ylabel="Minutes left",
    ylim=(-5, None),
    title=chapter.name(first),
)
ax.legend(loc="upper right")
show(
    ax,
    "The minutes left to take-off against the minutes spent, beside a simple countdown.",
)

# %% [markdown]
# ## The method
#
# So the model learns the **time left** $R$, which is never negative, from the state as of the moment:
#
# $$\log(\hat R + 5) = \beta \cdot x + f(x).$$
#
# The 5 minutes keep the logarithm from magnifying the last seconds. The state has the
# [families of pushback](forecaster.ipynb#the-inputs), brought up to date, and one more for each kind of
# moment.
#
# | Family | What it holds |
# |---|---|
# | Progress | time spent, who is still ahead, who has left or overtaken, the latest pace |
# | Outlook | minutes to pushback, who else is to push back then, what like flights meet at that hour |
#
# Here is the straight line alone, fitted to taxiing flights.

# %%
X = airport_state(m, reports, extra=chapter.extra, asked=pd.concat([train, test]))
varies, typical = X.iloc[: len(train)].std() > 0, X.iloc[: len(train)].median()
X = X.loc[:, varies].fillna(typical).to_numpy()

line = TransformedTargetRegressor(
    make_pipeline(StandardScaler(), Ridge(alpha=50)),
    func=lambda left: np.log(left + 5),
    inverse_func=lambda value: np.exp(value) - 5,
    check_inverse=False,
)
left = clone(line).fit(X[: len(train)], train["left"]).predict(X[len(train) :]).clip(0)
by_hand = (test["left"] - left).abs().mean()

# %% [markdown]
# `TaxiForecaster` adds what it does at pushback: a robust loss, trees, its own recent errors, and an interval
# that is recalibrated every midnight. It also sets each aircraft's progress against what was expected of it
# at pushback. Where the log is in whole minutes, so is its median.
#
# It learns a due flight's whole taxi in the same way, but from a steadier target. Much of one flight's time
# is luck, so in training that time is drawn about two thirds of the way towards what a line expected once
# the flight had pushed back and met its queue. Forecasts are still scored against the true times.
#
# `evaluate` scores the forecaster at every airport, and the line at the first; change either, and the tables
# follow.

# %%
forecaster = TaxiForecaster(extra=chapter.extra, random_state=seed)

options = {"extra": chapter.extra, "seed": seed, "each": chapter.each}
scheduled = {
    code: table for code, table in movements.items() if "scheduled_time" in table
}
results = {
    name: evaluate(
        {"Forecaster": forecaster},
        tables,
        dates,
        weather,
        name.lower(),
        methods=["Queue regression"],
        **options,
    )
    for name, tables in {"Taxiing": movements, "Due": scheduled}.items()
    if tables
}
alone = evaluate(
    {"Line": line},
    m,
    date,
    reports,
    "taxiing",
    methods=[],
    extra=chapter.extra,
    seed=seed,
)

# %% tags=["hide-input"]
at_first = results["Taxiing"].by_airport.loc[first, "MAE"]
chapter.say(
    f"At {chapter.name(first)} the line above misses the time left by {by_hand:.2f} minutes on average, and "
    f"by {alone.scores.loc['Line', 'MAE']:.2f} when evaluate fits it. The forecaster misses by "
    f"{at_first['Forecaster']:.2f}, and the yardstick by {at_first['Look-up table']:.2f}."
)

# %% [markdown]
# ## The scores
#
# First the forecaster's {term}`MAE` as a share of the yardstick's. A ratio under 1 is a gain, and Low and
# High bound its {term}`95 % interval`, from resampling whole days.

# %%
ratios = pd.concat({name: r.ratios() for name, r in results.items()}, names=["Moment"])
chapter.table("ratio", ratios, digits=3)

# %% [markdown]
# Then the MAE itself, in minutes. The yardstick is under {term}`Look-up table`, and the queue regression is
# the simple rival from the [leaderboard](leaderboard.ipynb). A long taxi is asked about more often than a
# short one, so the two moments' errors are not of the same flights.

# %%
errors = {name: r.by_airport["MAE"].unstack(sort=False) for name, r in results.items()}
errors = pd.concat(errors, names=["Moment"])
chapter.table("mae", errors[["Forecaster", "Queue regression", "Look-up table"]])

# %% [markdown]
# ## Does the interval keep its word?
#
# Eight taxi times in ten should fall inside the {term}`80 % interval` at each kind of moment. That should
# stay true of the aircraft that have waited longest: the tenth of each airport's forecasts with the most
# time spent.

# %%
taxiing = results["Taxiing"]
waits = taxiing.where(lambda rows: rows["spent"] >= rows["spent"].quantile(0.9))
subsets = {**results, "Longest waits": waits}
coverage = pd.concat(
    {name: r.coverage() for name, r in subsets.items()}, names=["Moment"]
)
chapter.table("coverage", coverage, digits=1)

# %% [markdown]
# The next table pools the airports, by the minutes already spent. The longest waits come on a few stormy
# days, so their {term}`coverage <Coverage>` is known least well.

# %%
pooled = pd.concat(taxiing.forecasts.values())
low, high = pooled["Forecaster p10"], pooled["Forecaster p90"]
facts = {
    "Covered (%)": 100 * pooled["taxi_minutes"].between(low, high),
    "Width (min)": high - low,
    "MAE (min)": (pooled["Forecaster"] - pooled["taxi_minutes"]).abs(),
}
names = ["under 10", "10 to 20", "20 to 30", "30 to 60", "60 or more"]
spent = pd.cut(pooled["spent"], [0, 10, 20, 30, 60, np.inf], right=False, labels=names)
groups = pd.DataFrame(facts).groupby(spent.rename("Minutes spent"), observed=True)
chapter.table("by time spent", groups.mean().assign(Forecasts=groups.size()), digits=1)

# %% [markdown]
# ## If the runway is not yet known
#
# A log holds the runway that was finally used, which may not have been known half an hour earlier. With
# `early_runway=False` the forecaster does not read a due flight's runway, and guesses it from the last like
# flight. The look-up table leans on the runway too, so it is scored without it as well. Errors are MAE in
# minutes.

# %%
recorded = {code: table for code, table in scheduled.items() if "runway" in table}
if recorded:
    blind = {"Forecaster": clone(forecaster).set_params(early_runway=False)}
    ours = evaluate(blind, recorded, dates, weather, "due", methods=[], **options)
    bare = {code: table.drop(columns="runway") for code, table in recorded.items()}
    theirs = evaluate({}, bare, dates, weather, "due", methods=[], **options)
    known = errors.loc["Due"].loc[list(recorded)]
    runway = {
        "Forecaster without": ours.by_airport["MAE"].xs("Forecaster", level="Method"),
        "Table without": theirs.by_airport["MAE"].xs("Look-up table", level="Method"),
        "Forecaster with": known["Forecaster"],
        "Table with": known["Look-up table"],
    }
    chapter.table("due without the runway", pd.DataFrame(runway))
else:
    chapter.say(
        "No airport here records both schedules and runways, so no score above leans on a runway."
    )

# %% [markdown]
# ## How far to trust it
#
# - The inputs and settings for these two moments were chosen on February and March 2008 at JFK, DFW and LAX,
#   on April 2014 at Beijing and on the first week of July 2024 at Singapore. An earlier prototype had been
#   scored on Beijing's May and on Singapore's later days. None of these is an untouched test; April 2008 at
#   the 18 US hubs, on the [leaderboard](leaderboard.ipynb), played no part in those choices.
# - A due flight's stand, aircraft and TOBT come from the final record too. A TOBT is revised until pushback,
#   so a log that keeps only the last one flatters a back-test.
# - Only flights that went on to take off are scored. A due flight may push back hours late, into quite
#   another queue; it is scored all the same.
#
# ## In short

# %% tags=["hide-input"]
gains = {
    name: stated(100 * (ratios.loc[(name, "Mean"), :] - 1), 0, "%", ("higher", "lower"))
    for name in results
}
covered = coverage["Covered (%)"]
chapter.say(
    f"For an aircraft that is already taxiing, the forecaster's error is on average {gains['Taxiing']} than "
    "that of the usual time left. "
    + (
        f"Half an hour before schedule it is {gains['Due']} than a look-up table's. "
        if "Due" in gains
        else ""
    )
    + f"The 80 % interval holds {span(covered[list(results)], 1)} % of taxi times, and "
    f"{span(covered['Longest waits'], 1)} % after the longest waits."
)

# %% [markdown]
# ## Try it
#
# Does the forecaster still gain on its yardstick once an aircraft has taxied for `long_wait` minutes?

# %% tags=["solution"]
late = taxiing.where(lambda rows: rows["spent"] >= long_wait)
if late.forecasts:
    gain = stated(100 * (late.ratios().loc["Mean"] - 1), 0, "%", ("higher", "lower"))
    chapter.say(
        f"After {long_wait} minutes of taxiing its error is on average {gain} than the yardstick's."
    )
else:
    chapter.say(
        f"No flight in the test taxied for {long_wait} minutes, so these flights cannot tell."
    )
