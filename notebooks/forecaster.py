# %% [markdown]
# # A forecaster for the moment of pushback
#
# [Without hindsight](at_pushback.ipynb) a model cannot count the traffic a flight will meet. But much is
# known when it pushes back: who is already taxiing, how long they have waited, and how the last flights
# fared. How good a forecast does that give, and can it say how sure it is, and why?
#
# Both papers predict one number from a description of the flight and its traffic. Paper 1
# {cite:p}`scenario2024` also offers controllers similar past situations to judge by. `TaxiForecaster`
# keeps that offer, and adds an interval: a range that should hold eight taxi times in ten. This chapter
# explains it, follows it through two days and one flight, and then scores it against both papers.
#
# The yardstick is a look-up table of usual taxi times, and the score is the mean absolute error (MAE): the
# average miss in minutes.

# %% tags=["parameters"]
study = "simulated"  # a built-in study's name, or the path of a study.yml
airports = ["TRIO"]
start = None  # first local day, "YYYY-MM-DD"
end = None  # last local day, inclusive
test_from = None  # first day to forecast; None for the last quarter of the days
seed = 0

# %% tags=["hide-input"]
from taxilib.forecast import TaxiForecaster, first_test_day, forecast_from
from taxilib.forecast.forecaster import FEWEST_FLIGHTS
from taxilib.forecast.trial import covered, split_at
from taxilib.movements import local_day
from taxilib.plots import forecasts as plots
from taxilib.study import Chapter, comparison, scoreboard
from taxilib.words import span

chapter = Chapter(study)
movements = {code: chapter.movements(code, start, end) for code in airports}
weather = {code: chapter.weather(code) for code in airports}
data = {
    code: (m, weather[code], first_test_day(m, test_from))
    for code, m in movements.items()
}
chapter.say(scoreboard.lacking(movements, weather))

# %% [markdown]
# ## The method
#
# ### The state of the airport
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
# ### The median
#
# Delays multiply more than they add, so the model works on the logarithm of taxi time $T$:
#
# $$\log \hat T = \underbrace{\beta \cdot x}_{\text{straight line}} + \underbrace{f(x)}_{\text{trees}}.$$
#
# The inputs $x$ are the state and one more family, **recent errors**: running levels of what a first
# straight line got wrong on like flights. Boosted trees (XGBoost: many small decision trees, each mending
# the errors of those before) add what a line cannot express, and weigh recent days more.
# Both parts use the pseudo-Huber loss, which counts a large error by its size and
# not its square, so the result is close to the median and a few stormy days do not dominate.
#
# ### The interval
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
# ## One airport, two days
#
# The model learns once, from the days before the test. After that only the state and the interval's
# percentiles move.

# %%
first = airports[0]
m, reports, date = data[first]  # movements, weather reports, first test day

forecaster = TaxiForecaster(extra=chapter.extra, random_state=seed)
forecaster.fit(m, reports, until=date)
forecasts = forecaster.predict(m, reports, start=date)

# %% [markdown]
# Rank the test days by their mean taxi time: the figure shows the middle one and the slowest. Each dot is a
# flight, and each has its own forecast; the line and band are their half-hourly medians, and break where
# nothing pushed back. Watch how soon the line follows when taxi times rise, and how the band widens.

# %% tags=["hide-input"]
flights = m.loc[forecasts.index].dropna(subset="taxi_minutes").join(forecasts)
days = local_day(flights)
ranked = flights["taxi_minutes"].groupby(days).mean().sort_values().index
ordinary = flights[days == ranked[len(ranked) // 2]]
slowest = flights[days == ranked[-1]]
chapter.say(
    f"At {first} the forecaster learned from the flights before {date}, with {len(forecaster.columns_)} "
    f"inputs of state. Its interval held {covered(ordinary).mean():.0f} % of taxi times on the ordinary day, "
    f"and {covered(slowest).mean():.0f} % on the slowest."
)
plots.days({"An ordinary day": ordinary, "The slowest day": slowest})

# %% [markdown]
# ## Why this forecast?
#
# Take the flight that met the ordinary day's longest queue. `contributions` splits its forecast into
# minutes for each input: the input's term in the line, plus XGBoost's own account of the trees. Summed by
# family, they lead from an average flight to this one. They say what the model leaned on, not what caused
# the delay; inputs that move together share the credit.

# %%
flight = ordinary["taxiing"].idxmax()
minutes = forecaster.contributions(m, reports, flights=[flight]).loc[flight]
by_family = minutes.groupby(level="Family", sort=False).sum()
plots.reasons(by_family)

# %% tags=["hide-input"]
largest = by_family.iloc[1:].abs().idxmax()
chapter.say(
    f"An average flight takes {by_family.iloc[0]:.1f} minutes, and this one is forecast at "
    f"{by_family.sum():.1f}. The family that moved it most is “{largest}”, "
    f"{'up' if by_family[largest] > 0 else 'down'} by {abs(by_family[largest]):.1f}."
)

# %% [markdown]
# `similar` returns the past departures whose state was nearest, among those that had taken off by then,
# as rows of the movement table. Their spread shows a controller what such a situation can lead to.

# %%
similar = forecaster.similar(m, reports, flight=flight, n=12)
plots.neighbours(similar, flights.loc[flight])

# %% tags=["hide-input"]
chapter.say(
    f"This flight pushed back with {forecasts.loc[flight, 'taxiing']} others taxiing. The similar ones met "
    f"{span(similar['taxiing'], 0)}, and their median taxi time was "
    f"{similar['taxi_minutes'].median():.0f} minutes."
)

# %% [markdown]
# ## Against both papers
#
# Every method learns from the same earlier days, uses only what is known at pushback, and is scored on
# every later departure. The yardstick is a **look-up table**: the median taxi time by stand and runway or,
# where those are not recorded, by airline and hour. **Plain boosting** has the forecaster's loss and trees
# but paper 1's planned features. First the mean absolute error (MAE), in minutes:

# %%
results = chapter.each(comparison.compare_methods, data, extra=chapter.extra, seed=seed)
chapter.table("mae", scoreboard.errors(results, "MAE"))

# %% [markdown]
# The root mean square error (RMSE), also in minutes, weighs large misses more:

# %% tags=["hide-input"]
chapter.table("rmse", scoreboard.errors(results, "RMSE"))

# %% [markdown]
# Airports differ in how hard they are, so we divide the forecaster's MAE by the look-up table's. A ratio
# under 1 is a gain. Low and High bound its 95 % interval, from resampling whole days.

# %% tags=["hide-input"]
ratios = scoreboard.ratios(results, seed=seed)
chapter.table("ratio", ratios, digits=3)

# %% [markdown]
# The next table counts the airports at which the forecaster beats each paper's method. "Clearly" means that
# the 95 % interval of the difference, paired by day, excludes zero.

# %% tags=["hide-input"]
gains = scoreboard.gains(results, seed=seed)
wins = scoreboard.verdicts(gains)
chapter.table("gains", gains, show=False)
chapter.table("wins", wins)

# %% [markdown]
# ## Does the interval keep its word?
#
# Eight taxi times in ten should fall inside it, and that should stay true when the queue is longest, which
# is when a forecast matters. Long queues come on a few days, so their coverage is known less well.
# Low and High bound each share's own 95 % interval, and Width is the mean width of the 80 % interval.

# %% tags=["hide-input"]
coverage = scoreboard.coverage(results, seed)
chapter.table("coverage", coverage, digits=1)

# %% [markdown]
# ## How far to trust it
#
# - The forecaster's inputs and settings were chosen on March 2008 at DFW, LAX, ATL, ORD, JFK and LGA, so
#   scores on those flights flatter it a little. [The next chapter](eighteen_hubs.ipynb) tests the same
#   settings, frozen.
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
chapter.say(
    f"The forecaster's error is on average {scoreboard.relative(ratios.loc[scoreboard.MEAN, 'Ratio'])} the "
    f"look-up table's. {scoreboard.wins_sentence(wins)} {scoreboard.coverage_sentence(coverage)}"
)

# %% [markdown]
# ## Try it
#
# The same model forecasts taxi-in at the moment of landing. Does it beat the look-up table there too?
# `forecast_from` is what the command `taxilib forecast` runs.

# %% tags=["solution"]
earlier, later = split_at(m, date, "arrival")
if len(earlier) >= FEWEST_FLIGHTS and len(later):
    _, summary = forecast_from(m, date, reports, "arrival", random_state=seed)
    chapter.table("taxi-in", summary)
    ours, table = summary["MAE (min)"]
    chapter.say(
        f"At {first} its error on taxi-in is {scoreboard.relative(ours / table)} the table's."
    )
else:
    chapter.say(f"{first} records too few arrivals to forecast taxi-in.")
