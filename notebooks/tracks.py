# %% [markdown]
# # Routes, from tracks and from maps
#
# **Can an aircraft's own position reports give its taxi time and its route? And where there are none, can a
# map stand in for them?**
#
# Flight records say when an aircraft left its {term}`stand <Stand>` and when it took off, but not which way
# it went. Aircraft also broadcast their positions every few seconds, by {term}`ADS-B`. Paper 2
# {cite:p}`elimination` took its flights from such *tracks*, keeping the points at zero altitude and
# discarding by eye those with gaps or large deviations. It gives no rule for turning points into times, so
# the rules here are our own.
#
# Real tracks show whether the rules cope with real faults, but come with no record of the true times.
# Simulated tracks show how large the errors are, but prove nothing about a real airport.

# %% tags=["parameters"]
study = "real"  # a built-in study's name, or the path of a study.yml
airport = "ORY"
awkward_airport = "ZRH"  # where the study's awkward tracks are from, if it has any
simulated_airport = "DUAL"  # the invented airport on which the errors are measured
seed = 0

# %%
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import seaborn as sns
import shapely

from taxilib.errors import Unsupported
from taxilib.plots import tracks as plots
from taxilib.plots.style import colour, show
from taxilib.simulation import simulate_tracks
from taxilib.sources.tracks import add_routes, read_track_movements
from taxilib.study import Chapter

chapter = Chapter(study)
reports, layout = chapter.file("tracks"), chapter.file("track_layout")
if not (reports and layout):
    raise Unsupported("The study's data names no `tracks` and `track_layout`.")

# %% [markdown]
# ## Real tracks on the map
#
# The inputs are the position reports and a map of the runways, taxiways and stands. Each line below is one
# taxi, between its stand and the runway. The routes are not snapped to the map, so how closely they follow
# the thin grey taxiways is a check on them. The thick grey lines are runways, with their names at the ends.

# %%
tracks = read_track_movements(reports, layout, airport)
movements = tracks.movements
if movements.empty:
    raise Unsupported("No track runs all the way between a stand and a runway.")
plots.route_map(tracks)

# %% [markdown]
# In the published book the maps are © [OpenStreetMap contributors](https://www.openstreetmap.org/copyright),
# under the Open Database Licence, and the tracks of Paris Orly and Zurich are samples of the
# [traffic](https://github.com/xoolive/traffic) library.

# %%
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
# Here is the plain form of those rules, on that track. The reader is more careful: it adds the first or last
# 15 m at the aircraft's own speed, corrects the flag by the altitude, and averages out the jitter.

# %%
row = positions.idxmax()
taxi, movement = tracks.taxis[row], movements.loc[row]
departs = movement["phase"] == "departure"

# Play an arrival backwards, so that either kind of taxi leads away from the stand.
track = taxi.track if departs else taxi.track[::-1]
stand, on_runway = taxi.route[0], taxi.route[-1]
on_stand = np.linalg.norm(track.xy - stand, axis=1) <= 15
leaves = np.flatnonzero(on_stand)[-1] if on_stand.any() else 0
joins = np.linalg.norm(track.xy - on_runway, axis=1).argmin()
lifts_off = np.flatnonzero(track.ground)[-1]

minutes = abs(track.time[lifts_off] - track.time[leaves]) / 60
route = shapely.LineString([stand, *track.xy[leaves : joins + 1]]).simplify(8)
both = {
    "Taxi time (min)": [minutes, movement["taxi_minutes"]],
    "Route (km)": [route.length / 1000, movement["taxi_distance_m"] / 1000],
}
chapter.table("one track", pd.DataFrame(both, ["Plain rules", "The reader"]), digits=2)

# %% [markdown]
# ## Tracks that are rejected
#
# A track that cannot be trusted gives no movement, and is counted with its reason. That includes one first
# seen when the aircraft has already left its stand: its time is only a lower bound, and would teach a model
# that taxis are shorter than they are. The [guide](/guide/tracks.md) has the limit behind each reason.

# %%
reasons = tracks.rejected["reason"].value_counts().sort_index()
chapter.table("rejected", reasons.rename("Tracks").rename_axis("Reason"), digits=0)

# %% [markdown]
# Look at where the rejected tracks stop. If they stop in one part of the airport, the receivers do not
# reach it or its stands are not mapped, and the accepted movements under-represent it.

# %%
plots.rejected_map(tracks)

# %% [markdown]
# A harder test is a second set of tracks, chosen for their faults: parked aircraft whose positions wander,
# a flickering flag, a track that begins in mid-taxi. Here rejection is often the right answer.

# %%
files = chapter.file("awkward_tracks"), chapter.file("awkward_layout")
if all(files):
    awkward = read_track_movements(*files, awkward_airport)
    outcomes = ["accepted " + awkward.movements["phase"], awkward.rejected["reason"]]
    counts = pd.concat(outcomes).value_counts().sort_index().rename("Tracks")
    chapter.table("awkward", counts.rename_axis(f"Outcome at {awkward_airport}"), 0)
else:
    chapter.say("This study names no such tracks.")

# %% [markdown]
# ## Errors on simulated tracks
#
# **Everything in this section is simulated.** The simulator records a day at an invented airport as a
# receiver would: a report every 5 to 10 s, with jitter, repeated and wild positions, wrong flags and gaps.
# The files go through the same reader, and each movement is compared with what the simulator did. *Block
# time* is off-block or in-block, and *runway time* is take-off or landing.

# %%
simulation = simulate_tracks(simulated_airport, seed=seed)
folder = TemporaryDirectory()
simulated_reports, simulated_layout = simulation.write(folder.name)
read = read_track_movements(simulated_reports, simulated_layout, simulated_airport)

# A flight number may come twice in a day, so pair by the nearest runway time.
ours, true = (
    table.assign(near=table["runway_time"]).sort_values("near")
    for table in (read.movements, simulation.truth)
)
true = pd.merge_asof(
    ours[["flight", "phase", "near"]],
    true,
    on="near",
    by=["flight", "phase"],
    direction="nearest",
).set_axis(ours.index)

errors = pd.DataFrame(
    {
        "Block time (s)": (ours.block_time - true.block_time).dt.total_seconds(),
        "Runway time (s)": (ours.runway_time - true.runway_time).dt.total_seconds(),
        "Taxi time (s)": 60 * (ours.taxi_minutes - true.taxi_minutes),
        "Route length (%)": 100 * (ours.taxi_distance_m / true.taxi_distance_m - 1),
        "Straight distance (%)": 100
        * (ours.straight_distance_m / true.straight_distance_m - 1),
    }
)
accuracy = errors.abs().quantile([0.5, 0.95, 1]).T
accuracy.columns = ["Median", "95th percentile", "Largest"]
chapter.table("simulated errors", accuracy.rename_axis("Absolute error"), digits=1)

right = {
    f"Right {n}": (ours[n] == true[n]).mean() for n in ["stand", "runway", "turns"]
}
shares = 100 * pd.Series({"Taxis kept": len(ours) / len(simulation.truth)} | right)
chapter.table("simulated shares", shares.rename("Share (%)"), digits=1)

# %% [markdown]
# Errors centred on zero are noise; an offset is a bias. A straight line between two reports cuts any corner
# that lies between them, which shortens the route. The outermost bars include the errors beyond them.

# %%
phases = {phase: colour(phase) for phase in ["departure", "arrival"]}
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(6, 2.9))
for ax, name, step in zip(axes, errors.columns[2:4], [2, 0.5], strict=True):
    bars = step * np.arange(-10.25, 11)
    values = errors[name].clip(bars[0], bars[-1])
    sns.histplot(
        x=values,
        hue=ours.phase,
        palette=phases,
        bins=bars,
        element="step",
        legend=ax is axes[1],
        ax=ax,
    )
    ax.set(xlabel=f"Error in {name.lower()}", ylabel="Movements")
sns.move_legend(ax, "lower right", bbox_to_anchor=(1, 1), ncols=2, title="Simulated")
show(
    fig, "Histograms of the errors in taxi time and route length, on simulated tracks."
)

# %% [markdown]
# ## Routes from a map
#
# An airport's own log seldom has tracks, but often names the stand and the runway. The shortest way between
# them on a map then gives paper 2's three route factors: straight distance, route length and turns. In plain
# form the taxiways are a graph, and the route is a shortest path. Here it is for the track above.

# %%
graph = nx.Graph()
for line in shapely.union_all(tracks.layout.taxiways.geometries).geoms:
    for here, there in zip(line.coords, line.coords[1:], strict=False):
        graph.add_edge(here, there, weight=np.hypot(*np.subtract(here, there)))

nodes = np.array(list(max(nx.connected_components(graph), key=len)))
first, last = (nodes[np.hypot(*(nodes - end).T).argmin()] for end in (stand, on_runway))
path = nx.shortest_path(graph, tuple(first), tuple(last), weight="weight")
shortest = shapely.LineString([stand, *path, on_runway])

# %% [markdown]
# That borrowed from the track the place where the aircraft joins the runway, which a log does not have.
# `add_routes` assumes instead that a departure uses the whole runway, and that an arrival rolls for 1,800 m
# and then takes the next exit. It also respects one-way taxiways. We hide the real routes from it, and
# compare what it derives with what was taxied.

# %%
FACTORS = {
    "taxi_distance_m": "Route (m)",
    "straight_distance_m": "Straight (m)",
    "turns": "Turns",
}
cases = {
    airport: (movements, layout),
    f"{simulated_airport}, simulated": (simulation.truth, simulated_layout),
}
derived, rows = {}, {}
for name, (taxied, plan) in cases.items():
    derived[name], notes = add_routes(taxied.drop(columns=list(FACTORS)), plan)
    for phase, mapped in derived[name].dropna(subset="turns").groupby("phase"):
        for factor, label in FACTORS.items():
            really = taxied.loc[mapped.index, factor]
            rows[name, f"{phase}s", label] = {
                "Correlation": mapped[factor].corr(really),
                "Median error": (mapped[factor] - really).median(),
                "Mean absolute error": (mapped[factor] - really).abs().mean(),
                "Median taxied": really.median(),
                "Movements": len(mapped),
            }
folder.cleanup()

check = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows))
check = check.rename_axis(["Airport", "Phase", "Factor"])
chapter.table(
    "routes from the map", check, dict.fromkeys(check, 1) | {"Correlation": 2}
)

lengths = movements[["phase"]].assign(
    taxied=movements["taxi_distance_m"], derived=derived[airport]["taxi_distance_m"]
)
ax = sns.scatterplot(lengths, x="taxied", y="derived", hue="phase", palette=phases)
ax.axline((lengths["taxied"].mean(),) * 2, slope=1, color="grey", linewidth=1)
ax.set(xlabel=f"Route taxied at {airport} (m)", ylabel="Route from the map (m)")
ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
show(ax, "The length of each route from the map, against the length really taxied.")

# %% tags=["hide-input"]
chapter.say(
    f"The track above taxied {lengths['taxied'][row]:,.0f} m. The plain shortest path is "
    f"{shortest.length:,.0f} m, and the route from stand and runway alone is "
    f"{lengths['derived'][row]:,.0f} m."
)

# %% [markdown]
# An error is the map's value less the one taxied. Points above the line are aircraft that left or joined the
# runway nearer to their stand than assumed; points below it went a longer way round. Simulated aircraft do
# take the shortest route, so those rows test the map reader and the path finder, and not the assumptions.
#
# ## How far to trust it
#
# - The simulated faults are the ones we thought of, and the rules were developed with the same simulator,
#   so expect larger errors on real tracks.
# - Off-block here is the first movement of the antenna. An airline records the release of the brakes, which
#   can be earlier. If the transmitter is switched on as the pushback begins, up to 20 m of it go unseen.
# - Rejection is not random: a long taxi has more time in which to meet a gap, and some crews always switch
#   the transmitter on late.
# - A route from a map is the same for every flight between one stand and one runway. It can tell near stands
#   from far ones, but knows nothing of a detour on the day.
# - A few hours of tracks test these rules. They give only rough correlations, and are too few to train a
#   model, so the following chapters use flight records instead.
#
# ## In short

# %% tags=["hide-input"]
typical = accuracy["Median"]
chapter.say(
    f"At {chapter.name(airport)}, {len(movements)} of {len(movements) + len(tracks.rejected)} real tracks "
    "gave a whole taxi time and a route. On simulated tracks, where the answers are known, the median error "
    f"is {typical['Taxi time (s)']:.0f} s in taxi time and "
    f"{typical['Route length (%)']:.1f} % in route length."
)
for phase, factors in check.loc[airport].groupby("Phase", sort=False):
    length, _, turns = (values for _, values in factors.iterrows())
    chapter.say(
        f"For {length['Movements']:.0f} real {phase}, the route from a map is out by "
        f"{length['Mean absolute error']:,.0f} m on average, on a typical {length['Median taxied']:,.0f} m. "
        f"Its correlation with the route taxied is {length['Correlation']:.2f} for length and "
        f"{turns['Correlation']:.2f} for turns."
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
