# %% [markdown]
# # A forecaster for the moment of pushback
#
# [Without hindsight](at_pushback.ipynb) a model cannot count the traffic a flight will meet. But much is
# known at its {term}`pushback <Pushback>`: who is already taxiing, how long they have waited, and how the
# last flights fared. How good a forecast does that give, and can it say how sure it is, and why?
#
# Both papers predict one number from a description of the flight and its traffic. Paper 1
# {cite:p}`scenario2024` also offers controllers similar past situations to judge by. `TaxiForecaster`
# keeps that offer, and adds an {term}`80 % interval`. This chapter builds its core step by step, follows it
# through two days and one flight, and scores it by {term}`MAE` against a
# {term}`look-up table <Look-up table>`.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["TRIO"]  # the first is worked through
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day to forecast; None for the last quarter of the days
most_movements = 320_000  # with no start or test_from, only the latest are used
seed = 0

# %%
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

from taxilib import TaxiForecaster, evaluate
from taxilib.forecast import airport_state, first_test_day, split_at
from taxilib.movements import local_time
from taxilib.plots.style import show
from taxilib.study import Chapter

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
train, test = split_at(m, date)  # departures before that day, and from it on
taxi = m["taxi_minutes"]

# %% [markdown]
# ## The inputs
#
# Each flight is described by what was known at its pushback, in families of inputs.
#
# | Family | What it holds |
# |---|---|
# | Usual time | what this stand, runway, airline, destination, flight number and hour took in past weeks |
# | This flight | its delay, direction and time at the stand, any hold (flow control), your own columns |
# | Queue | aircraft taxiing now, for how long, how many are ahead, and how fast it has lately moved |
# | Recent taxis | how far above their usual time the last flights were, overall and for flights like this |
# | Traffic flow | recent take-offs, pushbacks and delays |
# | Opposite traffic | the same for arrivals |
# | Schedule | flights due soon, including those that will turn out to be cancelled |
# | Weather | the latest report issued |
#
# Most are **running levels**: averages of a value $v$ over like flights that have already finished, in
# which a flight that finished $a$ minutes ago has weight $w = 2^{-a/h}$:
#
# $$\text{level} = \frac{\sum w\,v}{\sum w + k}.$$
#
# The half-life $h$ runs from minutes to weeks. The constant $k$ pulls thin evidence towards zero, which
# means "as usual", so an airline or stand never seen before needs no special treatment.
#
# `airport_state` gives a row for each pushback. Here are two of its inputs for one flight, worked out from
# the movement table: the queue, and the level of recent delays.

# %%
state = airport_state(m, reports, extra=chapter.extra)

one = test[len(test) // 2]
now = m.loc[one, "block_time"]
others = m[m["phase"] == "departure"].drop(one)
waited = (now - others["block_time"]).dt.total_seconds() / 60
queue = (waited.between(0, 240) & ~(others["runway_time"] < now)).sum()

planned = others.get("scheduled_time", others["block_time"])
delay = ((others["block_time"] - planned).dt.total_seconds() / 60).fillna(0)
weights = 2 ** (-waited[waited >= 1 / 60] / 30)
level = (weights * delay.clip(-30, 90)).sum() / (weights.sum() + 1)

labels = [("Queue", "taxiing now"), ("Traffic flow", "recent delay")]
inputs = pd.DataFrame(
    {"By hand": [queue, level], "In the state": state.loc[one, labels].to_numpy()},
    pd.Index(["Others taxiing", "Recent delay (min)"], name="Input"),
)
chapter.table("two inputs", inputs)

# %% [markdown]
# ## The fit
#
# Delays multiply more than they add, so the model works on the logarithm of taxi time $T$:
#
# $$\log \hat T = \underbrace{\beta \cdot x}_{\text{straight line}} + \underbrace{f(x)}_{\text{trees}}.$$
#
# Boosted trees (many small decision trees, each mending the errors of those before) add what a line cannot
# express. Both parts use the pseudo-Huber loss, which counts a large error by its size and not its square, so
# the result is close to the median and a few stormy days do not dominate. Least squares reaches that loss
# if it is repeated with less weight on the flights that it missed by most.


# %%
def huber_weights(errors: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(1 + (errors / 0.2) ** 2)


def huber_objective(actual: np.ndarray, predicted: np.ndarray) -> tuple:
    weights = huber_weights(predicted - actual)
    return (predicted - actual) * weights, weights


class LineAndTrees(BaseEstimator):
    def fit(self, X: pd.DataFrame, minutes: pd.Series) -> "LineAndTrees":
        y, weights = np.log(np.asarray(minutes)), np.ones(len(X))
        self.range_ = X.min().to_numpy(), X.max().to_numpy()
        X = X.to_numpy(float)
        self.line_ = make_pipeline(StandardScaler(), Ridge(alpha=50))
        for _ in range(3):
            self.line_.fit(X, y, ridge__sample_weight=weights)
            weights = huber_weights(self.line_.predict(X) - y)
        self.trees_ = XGBRegressor(
            objective=huber_objective,
            n_estimators=100,
            learning_rate=0.15,
            max_bin=32,
            colsample_bytree=0.25,
            min_child_weight=40,
            reg_lambda=100,
            base_score=0,
            random_state=seed,
            n_jobs=1,
        ).fit(X, y - self.line_.predict(X))
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        X = np.clip(X.to_numpy(float), *self.range_)  # a line must not extrapolate
        return np.exp(self.line_.predict(X) + self.trees_.predict(X))


X = state.loc[:, state.loc[train].std() > 0].fillna(state.loc[train].median())
ours = LineAndTrees().fit(X.loc[train], taxi[train]).predict(X.loc[test])

# %% [markdown]
# `TaxiForecaster` is this model with more care. It has twice as many trees, which weigh recent days and long
# taxis more, and one more family of inputs, **recent errors**: running levels of what a first straight line
# got wrong on like flights. It learns once, from the days before the test; after that only the state moves.

# %%
forecaster = TaxiForecaster(extra=chapter.extra, random_state=seed)
fitted = clone(forecaster).set_params(moments=["pushback"]).fit(m, reports, until=date)
flights = fitted.predict(m, reports, start=date).loc[test].assign(taxi=taxi, ours=ours)

# %% tags=["hide-input"]
misses = flights[["ours", "p50"]].sub(flights["taxi"], axis=0).abs().mean()
chapter.say(
    f"At {chapter.name(first)} both learned from the flights before {date}, with {len(fitted.columns_)} "
    f"inputs of state. Their forecasts correlate at {flights['ours'].corr(flights['p50']):.2f}. The model "
    f"above misses by {misses['ours']:.2f} minutes on average, and the forecaster by {misses['p50']:.2f}."
)

# %% [markdown]
# ## The interval
#
# The interval is read off the model's own recent errors, in three steps.
#
# 1. A further line predicts the size $s$ of each error. It grows when the last hour's errors were larger
#    than expected.
# 2. Every midnight we divide each error of the last 28 days by its $s$, and take the 10th and 90th
#    percentiles, $q_{10}$ and $q_{90}$. Only flights that have taken off count. The tenth with the longest
#    queues get percentiles of their own.
# 3. The **80 % interval** runs from $\hat T e^{s\,q_{10}}$ to $\hat T e^{s\,q_{90}}$. So that it stays
#    sensible in a storm, its top exceeds $\hat T$ by at most the 99.9th percentile of past taxi times.
#
# Rank the test days by their mean taxi time: the figure shows the middle one and the slowest. Each dot is a
# flight, and each has its own forecast; the line and band are their half-hourly medians, and break where
# nothing pushed back. The line can follow a queue that builds, but not one flight's own delay.

# %%
clock = local_time(m.loc[test])
flights = flights.assign(day=clock.dt.date, hour=clock.dt.hour + clock.dt.minute / 60)
ranked = flights.groupby("day")["taxi"].mean().sort_values().index
days = {"An ordinary day": ranked[len(ranked) // 2], "The slowest day": ranked[-1]}

fig, axes = plt.subplots(2, sharex=True, figsize=(6, 5.2))
for ax, (name, day) in zip(axes, days.items(), strict=True):
    rows = flights[flights["day"] == day]
    band = rows[["p10", "p50", "p90"]].groupby(rows["hour"] // 0.5).median()
    band = band.reindex(np.arange(48.0)).set_axis(np.arange(0.25, 24, 0.5))
    ax.plot(rows["hour"], rows["taxi"], ".", color="grey", ms=3, label="actual")
    ax.plot(band["p50"], linewidth=2, label="forecast median")
    ax.fill_between(
        band.index, band["p10"], band["p90"], alpha=0.2, label="80 % interval"
    )
    ax.set(title=f"{name}, {day}", ylabel="Taxi-out time (min)", ylim=(0, None))
ax.set(xlabel="Local time of pushback (h)", xticks=range(0, 25, 3))
ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.3), ncols=3, markerscale=2.5)
show(
    fig,
    "Taxi times through an ordinary and a slow day, with the forecast and its interval.",
)

# %% [markdown]
# ## Why this forecast?
#
# Take the flight that met the ordinary day's longest queue. `contributions` splits its forecast into
# minutes for each input: the input's term in the line, plus XGBoost's own account of the trees. Summed by
# family, they lead from an average flight to this one. They say what the model leaned on, not what caused
# the delay; inputs that move together share the credit.

# %%
flight = flights.loc[flights["day"] == days["An ordinary day"], "taxiing"].idxmax()
minutes = fitted.contributions(m, reports, flights=[flight]).loc[flight]
by_family = minutes.groupby(level="Family", sort=False).sum()
average, moves = by_family.iloc[0], by_family.iloc[1:].sort_values(key=abs)

ax = moves.plot.barh(color=np.where(moves > 0, "C3", "C0"), ylabel="")
ax.set_xlabel("Minutes added to an average flight's taxi time")
ax.grid(False, axis="y")
show(
    ax, "The minutes that each family of inputs added to one forecast, or took from it."
)

# %% tags=["hide-input"]
chapter.say(
    f"An average flight takes {average:.1f} minutes, and this one is forecast at {by_family.sum():.1f}. The "
    f"family that moved it most is “{moves.index[-1]}”, {'up' if moves.iloc[-1] > 0 else 'down'} by "
    f"{abs(moves.iloc[-1]):.1f}."
)

# %% [markdown]
# `similar` returns the past departures whose state was nearest, among those that had taken off by then,
# as rows of the movement table. Their spread shows a controller what such a situation can lead to.

# %%
similar = fitted.similar(m, reports, flight=flight, n=12)
own, ranks = flights.loc[flight], range(1, len(similar) + 1)

fig, ax = plt.subplots()
ax.axhspan(own["p10"], own["p90"], alpha=0.15, label="80 % interval")
ax.axhline(own["p50"], linewidth=2, label="forecast median")
ax.axhline(own["taxi"], color="C3", linestyle="--", label="what it took")
ax.plot(ranks, similar["taxi_minutes"], "ko")
ax.set(xlabel="Past departures, most similar first", xticks=ranks)
ax.set(ylabel="Taxi-out time (min)", ylim=(0, None))
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
show(
    fig,
    "Taxi times of the most similar past departures, against this flight's forecast.",
)

# %% [markdown]
# ## The scores
#
# `evaluate` repeats both fits at every airport, beside the look-up table and a regression on the queue. Each
# method learns from the same earlier days and is scored on every later departure. Change `LineAndTrees` or
# the settings of `forecaster` above, and these tables follow. First the MAE, in minutes:

# %%
models = {"Forecaster": forecaster, "Line and trees": LineAndTrees()}
options = {"extra": chapter.extra, "seed": seed, "each": chapter.each}
result = evaluate(
    models, movements, dates, weather, methods=["Queue regression"], **options
)
chapter.table(
    "mae",
    result.by_airport["MAE"].unstack(sort=False)[
        [*models, "Queue regression", "Look-up table"]
    ],
)

# %% [markdown]
# Airports differ in how hard they are, so we divide the forecaster's MAE by the look-up table's. A ratio
# under 1 is a gain. Low and High bound its {term}`95 % interval`, from resampling whole days. The
# [comparison at every airport](eighteen_hubs.ipynb) adds both papers' methods.

# %%
ratios = result.ratios("Forecaster")
chapter.table("ratio", ratios, digits=3)

# %% [markdown]
# ## Does the interval keep its word?
#
# Eight taxi times in ten should fall inside it. That {term}`coverage <Coverage>` should hold when the queue
# is longest too, which is when a forecast matters. Long queues come on a few days, so theirs is known less
# well.

# %%
long_queues = result.where(
    lambda rows: rows["taxiing"] >= rows["taxiing"].quantile(0.9)
)
subsets = {"All departures": result, "Longest-queue tenth": long_queues}
coverage = pd.concat(
    {name: r.coverage() for name, r in subsets.items()}, names=["Flights"]
)
chapter.table("coverage", coverage, digits=1)

# %% [markdown]
# ## How far to trust it
#
# - The forecaster's inputs and settings were chosen on March 2008 at DFW, LAX, ATL, ORD, JFK and LGA, so
#   scores on those flights flatter it a little. They were frozen before any other country's flights were
#   seen.
# - It needs a live feed of pushbacks and take-offs. It takes the stand, runway and flow control, where
#   recorded, to be settled by pushback, and a weather report to be known from its time stamp. A log that
#   holds only the runway finally used flatters every method a little.
# - Where times are whole minutes, a take-off stamped with the minute of a pushback counts as not yet
#   known. Pushbacks and landings in one minute count as simultaneous, and each knows of the others.
# - A flight that will be cancelled is awaited like a late one. But if it joined the queue and then gave up,
#   many logs keep only its schedule. It is then missing from the queue and from the score, for every method.
# - Coverage is an average over days. A storm that breaks after pushback is in no input, and on such a day
#   the interval is too narrow. With only a few hundred flights to calibrate on, it is several points off.
#
# ## In short

# %% tags=["hide-input"]
from taxilib.words import span, stated

gain = stated(100 * (ratios.loc["Mean"] - 1), 0, "%", ("higher", "lower"))
covered = coverage["Covered (%)"]
chapter.say(
    f"From what is known at pushback, the forecaster's error is on average {gain} than a look-up table's. "
    f"Its 80 % interval holds {span(covered['All departures'], 1)} % of taxi times, and "
    f"{span(covered['Longest-queue tenth'], 1)} % of those in the longest queues."
)

# %% [markdown]
# ## Try it
#
# The same model forecasts {term}`taxi-in <Taxi-in>` at the moment of landing. Does it beat the look-up table
# there too? `forecast_from` is what the command `taxilib forecast --from` runs.

# %% tags=["solution"]
from taxilib import InputError
from taxilib.forecast import forecast_from

try:
    _, summary = forecast_from(m, date, reports, "arrival", random_state=seed)
except InputError as reason:
    chapter.say(f"These flights cannot tell. {reason}")
else:
    chapter.table("taxi-in", summary)
    if "MAE (min)" in summary:
        forecast, table = summary["MAE (min)"]
        chapter.say(
            f"{'Yes' if forecast < table else 'No'}: at {chapter.name(first)} it misses taxi-in by "
            f"{forecast:.2f} minutes on average, and the table by {table:.2f}."
        )
