# %% [markdown]
# # From ground tracks to taxi times
#
# **Can an aircraft's own position reports give its taxi time, its parking place, its runway and its route?**
#
# Flight records say when an aircraft left its *stand*, or parking place, and when it took off, but not which
# way it went. Aircraft also broadcast their positions every few seconds, by a system called ADS-B, and anyone
# with a receiver can record them. This chapter turns each such *track* into a *movement*: one arrival or
# departure, with its times and route. It is a way to get taxi times where no airport will share its
# records.
#
# Paper 2 {cite:p}`elimination` took its flights from Flightradar24 tracks at three airports. Its
# authors kept the points at zero altitude, and looked at plots to discard tracks with gaps or large
# deviations. They give no rule for turning points into times, so the rules here are our own.
#
# Two kinds of evidence follow, and they answer different questions.
#
# - **Real tracks** show whether the rules cope with real faults. They cannot show how large the errors are,
#   because no record of the true times comes with them.
# - **Simulated tracks** show how large the errors are, because the answers are known. They prove nothing
#   about a real airport.

# %% tags=["parameters"]
study = "us-hubs"  # a built-in study's name, or the path of a study.yml
airport = "ORY"
awkward_airport = "ZRH"  # where the study's awkward tracks are from, if it has any
simulated_airport = "DUAL"  # the invented airport on which the errors are measured
seed = 0

# %% tags=["hide-input"]
from tempfile import TemporaryDirectory

import pandas as pd

from taxilib.errors import InputError
from taxilib.plots import tracks as plots
from taxilib.simulation import simulate_tracks
from taxilib.sources.tracks import extraction_errors, read_track_movements
from taxilib.study import Chapter

chapter = Chapter(study)
if not (chapter.file("tracks") and chapter.file("track_layout")):
    raise InputError(
        "This chapter needs the files `tracks` and `track_layout` under `data` in the study."
    )

# %% [markdown]
# ## Real tracks on the map
#
# The inputs are the position reports and a map of the runways, taxiways and stands. Each line below is one
# taxi, between its stand and the runway. The routes are not snapped to the map, so how closely they follow
# the thin grey taxiways is a check on them. The thick grey lines are runways, with their names at the ends.

# %%
tracks = read_track_movements(
    chapter.file("tracks"), chapter.file("track_layout"), airport
)
movements = tracks.movements
plots.route_map(tracks)

# %% [markdown]
# The maps are © [OpenStreetMap contributors](https://www.openstreetmap.org/copyright), under the Open
# Database Licence (ODbL). The tracks of Paris Orly and Zurich in the published book are samples of the
# [traffic](https://github.com/xoolive/traffic) library.

# %% tags=["hide-input"]
measures = {
    "taxi_minutes": "Median taxi time (min)",
    "taxi_distance_m": "Median route (m)",
    "straight_distance_m": "Median straight distance (m)",
    "turns": "Median turns",
}
by_phase = movements.groupby("phase")
summary = by_phase[list(measures)].median().rename(columns=measures)
summary.insert(0, "Movements", by_phase.size())
digits = dict.fromkeys(summary, 0) | {"Median taxi time (min)": 1}
chapter.table("movements", summary.rename_axis("Phase"), digits=digits)

# %% [markdown]
# ## How one track becomes two times
#
# A track is first cleaned. Receivers repeat the last position they heard, so only its first report is kept.
# A position far from the median of its neighbours is dropped. The flag that says "on the ground" flickers,
# so an aircraft counts as flying only if it is also faster than any taxi. What remains between two flights
# is a visit to the ground, with up to one arrival and one departure.
#
# - **Take-off and landing** are where the flag changes. Many aircraft switch it by speed while still rolling,
#   so where the altitude shows this, the time moves to where the climb begins or the descent ends.
# - **Off-block and in-block** are when the aircraft leaves or reaches its stand. The first sighting
#   will not do, since an aircraft may transmit from its stand long before it moves.
# - **The route** runs from the parking place to the point where the aircraft joins or leaves the runway's
#   centreline. Close positions are averaged and straight stretches reduced to their ends, or the jitter of
#   an aircraft in a queue would count as distance. With corners $p_0, \dots, p_n$,
#
# $$\text{route length} = \sum_{i=1}^{n} \lVert p_i - p_{i-1} \rVert,$$
#
# $$\text{straight distance} = \lVert p_n - p_0 \rVert,$$
#
# and a **turn** is a bend, or a run of close bends the same way, of 30° or more.
#
# Below is the track with the most positions. A flat stretch in the lower panel is the aircraft
# standing still. Flat stretches between the dashed lines, for starting the engines or waiting for the
# runway, are part of the taxi time; those outside are not. The colours show how far the
# ground flag can be relied on.

# %%
positions = pd.Series([len(taxi.track) for taxi in tracks.taxis])
plots.track_to_times(tracks, positions.idxmax())

# %% [markdown]
# ## Tracks that are rejected
#
# A track that cannot be trusted gives no movement, and is counted with its reason. The
# [guide](/guide/tracks.md) has the limit behind each one.

# %% tags=["hide-input"]
reasons = tracks.rejected["reason"].value_counts().sort_index()
chapter.table("rejected", reasons.rename("Tracks").rename_axis("Reason"), digits=0)
chapter.say(
    f"{len(movements)} tracks became movements and {len(tracks.rejected)} were rejected."
)

# %% [markdown]
# Look at where the rejected tracks stop. If they stop in one part of the airport, the receivers do not
# reach it or its stands are not mapped, and the accepted movements under-represent it.

# %%
plots.rejected_map(tracks)

# %% [markdown]
# ### Awkward tracks
#
# A harder test is a second set of tracks, chosen for their faults: parked aircraft whose positions wander,
# a flickering flag, a track that begins in mid-taxi. Here rejection is often the right answer, since a
# wandering position must never become a movement.

# %% tags=["hide-input"]
files = chapter.file("awkward_tracks"), chapter.file("awkward_layout")
if all(files):
    awkward = read_track_movements(*files, awkward_airport)
    chapter.say(
        f"Of these real tracks from {awkward_airport}, {len(awkward.movements)} became movements "
        f"and {len(awkward.rejected)} were rejected."
    )
    outcomes = pd.concat(
        ["accepted " + awkward.movements["phase"], awkward.rejected["reason"]]
    )
    chapter.table(
        "awkward",
        outcomes.value_counts().sort_index().rename("Tracks").rename_axis("Outcome"),
        0,
    )
else:
    chapter.say("This study names no such tracks.")

# %% [markdown]
# ## Errors on simulated tracks
#
# **Everything in this section is simulated.** The simulator records a day at an invented airport as a
# receiver would: a report every 5 to 10 s, with jitter, repeated and wild positions, wrong flags and gaps.
# The files go through the same reader, and the result is compared with what the simulator did. *Block
# time* is off-block or in-block, and *runway time* is take-off or landing.

# %%
simulation = simulate_tracks(simulated_airport, seed=seed)
with TemporaryDirectory() as folder:
    extracted = read_track_movements(*simulation.write(folder), simulated_airport)
errors = extraction_errors(extracted.movements, simulation.truth)

# %% tags=["hide-input"]
sizes = errors.select_dtypes("number").abs()
accuracy = pd.DataFrame(
    {
        "Median": sizes.median(),
        "95th percentile": sizes.quantile(0.95),
        "Largest": sizes.max(),
    }
)
chapter.table(
    "simulated errors", accuracy.rename_axis("Absolute error, simulated"), digits=1
)
right = 100 * errors.filter(like="Right").mean()
shares = right.rename("Movements (%)").rename_axis("Simulated")
chapter.table("simulated shares", shares, digits=1, show=False)
chapter.say(
    f"Of the {len(simulation.truth)} simulated taxis at {simulated_airport}, {len(errors)} became movements. "
    f"The stand is right for {right['Right stand']:.1f} % of them, the runway for "
    f"{right['Right runway']:.1f} % and the number of turns for {right['Right turns']:.1f} %."
)

# %% [markdown]
# Errors centred on zero are noise; an offset is a bias. A straight line between two reports cuts any corner
# that lies between them, which shortens the route. The outermost bars include the few errors beyond them.

# %% tags=["hide-input"]
plots.error_histograms(errors[["phase", "Taxi time (s)", "Route length (%)"]])

# %% [markdown]
# ## How far to trust it
#
# - The simulated faults are the ones we thought of, and the rules were developed with the same simulator,
#   so expect larger errors on real tracks.
# - Off-block here is the first movement of the antenna. An airline records the release of the brakes, which
#   can be earlier. If the transmitter is switched on only as the aircraft is pushed back from its stand, the
#   first seconds are lost.
# - Rejection is not random: a long taxi has more time in which to meet a gap.
# - A few hours of tracks test the extraction, but are too few to train a model. The following chapters use
#   flight records instead, and the public US records have no routes. **In the published book, what those
#   chapters say of route length and turns comes from the simulated airports alone.**
#
# ## In short

# %% tags=["hide-input"]
typical = accuracy["Median"]
chapter.say(
    f"At {airport}, {len(movements)} of {len(movements) + len(tracks.rejected)} real tracks gave a taxi "
    "time and a route. On simulated tracks, where the answers are "
    f"known, the median error is {typical['Taxi time (s)']:.0f} s in taxi time and "
    f"{typical['Route length (%)']:.1f} % in route length."
)

# %% [markdown]
# ## Try it
#
# **1.** The paper uses both the route's length and the straight distance as factors. How much longer is the
# route on the real tracks, and how closely do the two go together?

# %% tags=["solution"]
length, straight = movements["taxi_distance_m"], movements["straight_distance_m"]
chapter.say(
    f"The median route is {(length / straight).median():.2f} times the straight distance, "
    f"and the correlation between the two is {length.corr(straight):.2f}."
)

# %% [markdown]
# **2.** Suppose taxi time were simply the time between a track's first and last report flagged as on the
# ground. How wrong would that be on the real tracks?

# %% tags=["solution"]
on_ground = [taxi.track.time[taxi.track.ground] for taxi in tracks.taxis]
shortcut = pd.Series([times[-1] - times[0] for times in on_ground]) / 60
difference = (shortcut - movements["taxi_minutes"]).abs()
chapter.say(
    f"It would differ by more than a minute for {(difference > 1).sum()} of {len(difference)} movements, "
    f"and by {difference.max():.0f} minutes at worst."
)
