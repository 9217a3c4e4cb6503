"""Paper 1's heavy steps beside their peers, at the paper's size and ten times it.

The real input is DFW, January to April 2008; the simulated input is 84 days of TRIO. Either is
repeated to reach a larger size. Where a peer is given fewer rows than we are, the ratio is a lower bound.
DFW records 26 of the 33 features, and the simulated hub all of them.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.harness import Case
from taxilib import KPrototypes, associations, congestion_indices, read_movements, read_weather
from taxilib.features.scenario_features import scenario_features
from taxilib.movements import TIMES, seconds
from taxilib.paths import cache_folder
from taxilib.scenarios import key_features
from taxilib.scenarios.columns import Levels, Standardiser, by_type
from taxilib.scenarios.encoding import OneHot
from taxilib.scenarios.kprototypes import silhouettes
from taxilib.simulation import simulate
from taxilib.sources.download import locate

ROWS, K, GAMMA = 35_000, 4, 0.5
SOURCES = {"DFW": "DFW", "TRIO": "Simulated"}


def flights(airport: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the airport's movements and weather."""
    if airport == "DFW":
        movements = read_movements(locate("2008.csv.bz2"), "DFW", aircraft=locate("plane-data.csv"))
        return movements, read_weather(locate("722583-13960-2008.gz"))
    folder = cache_folder() / "benchmarks" / airport
    if not (folder / "weather.parquet").exists():
        log, metars = simulate(airport, days=84).write(folder)
        read_movements(log, airport).to_parquet(folder / "movements.parquet")
        read_weather(metars).to_parquet(folder / "weather.parquet")
    return pd.read_parquet(folder / "movements.parquet"), pd.read_parquet(folder / "weather.parquet")


def features(airport: str, rows: int) -> pd.DataFrame:
    """Return the recorded features of `rows` departures, standardised."""
    table = scenario_features(*flights(airport), "hindsight")
    return Standardiser().fit_transform(table.iloc[np.arange(rows) % len(table)].reset_index(drop=True))


def many_movements(airport: str, rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return `rows` movements, laying copies of the period end to end, and their taxis' times."""
    movements = flights(airport)[0][["phase", *TIMES]]
    copy, position = np.divmod(np.arange(rows), len(movements))
    table = movements.iloc[position].reset_index(drop=True)
    for name in TIMES:
        table[name] += copy * np.timedelta64(126, "D")
    return table, np.concatenate([seconds(table["block_time"]), seconds(table["runway_time"])])


class Clustering(NamedTuple):
    """The key features, the rows that every side starts from, and what a side prepared for itself."""

    frame: pd.DataFrame
    start: np.ndarray
    own: dict[str, Any]


def clustering(airport: str, rows: int) -> Clustering:
    """Return the key features with K starting rows drawn at random."""
    table = features(airport, rows)
    return Clustering(table[key_features(table)], np.random.default_rng(0).choice(ROWS, K, replace=False), {})


def as_arrays(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the numerical columns, and the categorical ones as codes from 0, as the peers take them."""
    numerical, categorical = by_type(frame)
    levels = Levels(frame[categorical])
    return frame[numerical].to_numpy(float), levels.seen.T - levels.starts[:-1]


def our_clusters(given: Clustering, passes: int | None = None) -> float | None:
    """Cluster from one start, and return the cost if it was left to converge."""
    cost = KPrototypes(K, gamma=GAMMA, init=given.start, max_iter=passes or 300).fit(given.frame).cost_
    return None if passes else cost


def kmodes_clusters(given: Clustering, passes: int | None) -> float | None:
    """Do the same with kmodes."""
    from kmodes.kprototypes import KPrototypes as Reference

    (x, codes), start = as_arrays(given.frame), given.start
    model = Reference(K, passes or 300, init=[x[start], codes[start]], n_init=1, gamma=GAMMA, random_state=0)
    model.fit(np.hstack([x, codes]), categorical=list(range(x.shape[1], given.frame.shape[1])))
    return None if passes else float(model.cost_)


def warm_faster(airport: str, rows: int) -> Clustering:
    """Return `clustering`, with FasterKModes' C code compiled and its input ready as an array."""
    from FasterKModes import FasterKPrototypes

    given = clustering(airport, rows)
    x, codes = as_arrays(given.frame)
    first = codes[given.start].astype(np.uint16), x[given.start].astype(np.float32)
    model = FasterKPrototypes(K, max_iter=300, gamma=GAMMA, n_jobs=1, print_log=False, random_state=0)
    array = np.ascontiguousarray(np.hstack([x, codes]))
    fit = partial(model.fit, array, list(range(x.shape[1], array.shape[1])), *first)
    fit()
    # It measures plain and not squared Euclidean distance, so its centres are scored on our cost.
    squares = ((x - x.mean(axis=0))[:, None] - model.Cnum) ** 2
    distance = squares.sum(axis=2) + GAMMA * (codes[:, None] != model.Ccat).sum(axis=2)
    return given._replace(own={"fit": fit, "cost": float(distance.min(axis=1).sum())})


def faster_clusters(given: Clustering) -> float:
    """Cluster with FasterKModes."""
    given.own["fit"]()
    return given.own["cost"]


def our_associations(frame: pd.DataFrame) -> float:
    """Return the mean of the association matrix."""
    return float(associations(frame).mean(axis=None))


def warm_dython(airport: str, rows: int) -> pd.DataFrame:
    """Return `features` with dython imported, and gaps as a category, which it cannot add itself."""
    import dython  # noqa: F401

    table = features(airport, rows)
    return table.assign(**{name: table[name].cat.codes.astype("category") for name in by_type(table)[1]})


def dython_associations(frame: pd.DataFrame) -> float:
    """Return the mean of dython's matrix, with the same uncorrected Cramér's V."""
    from dython.nominal import associations as theirs

    found = theirs(frame, by_type(frame)[1], cramers_v_bias_correction=False, compute_only=True)
    return float(found["corr"].mean(axis=None))


def labelled(airport: str, rows: int) -> Clustering:
    """Return `clustering` with labels, and vectors whose squared distances are K-prototypes' distances."""
    given = clustering(airport, rows)
    encoder = OneHot().fit(given.frame)
    vectors = encoder.transform(given.frame)
    vectors.data[vectors.indices < encoder.levels_.size] = (GAMMA / 2) ** 0.5
    labels = KPrototypes(K, gamma=GAMMA, init=given.start).fit_predict(given.frame)
    return given._replace(own={"labels": labels, "vectors": vectors})


def our_silhouette(given: Clustering) -> float:
    """Return the mean silhouette."""
    return float(silhouettes(given.frame, given.own["labels"], GAMMA).mean())


def sklearn_silhouette(given: Clustering, rows: int | None) -> float | None:
    """Return scikit-learn's mean silhouette, from distances computed in chunks."""
    from sklearn import config_context
    from sklearn.metrics import silhouette_score

    with config_context(working_memory=64):
        mean = silhouette_score(given.own["vectors"][:rows], given.own["labels"][:rows], squared=True)
    return None if rows else float(mean)


def our_indices(given: tuple[pd.DataFrame, np.ndarray], known: str) -> None:
    """Count the eight indices."""
    congestion_indices(given[0], known)


def numpy_sort(given: tuple[pd.DataFrame, np.ndarray]) -> None:
    """Sort the movements' block and runway times."""
    np.sort(given[1])


def cases(airport: str, times: int) -> list[Case]:
    """Return the cases for one source at `times` the paper's size."""
    rows, movements, large = ROWS * times, 100_000 * times, times > 1
    passes, limit = (1, ROWS) if large else (None, None)

    def case(work: str, peer: str, sides: tuple, target: float, quality: str, note: str = "") -> Case:
        inputs = f"{SOURCES[airport]}, {rows:,} rows" + (f"; {note}" if large and note else "")
        return Case(work, inputs, peer, partial(sides[0], airport, rows), *sides[1:], target, quality)

    def indices(known: str) -> Case:
        prepare, ours = partial(many_movements, airport, movements), partial(our_indices, known=known)
        inputs = f"{SOURCES[airport]}, {movements:,} movements"
        return Case(f"Congestion indices, {known}", inputs, "NumPy sort", prepare, ours, numpy_sort, 1 / 20)

    kmodes = (clustering, partial(our_clusters, passes=passes), partial(kmodes_clusters, passes=passes))
    silhouette = (labelled, our_silhouette, partial(sklearn_silhouette, rows=limit))
    return [
        case("K-prototypes", "kmodes", kmodes, 100, "cost", "both stop after one pass"),
        case("K-prototypes", "FasterKModes, warm", (warm_faster, our_clusters, faster_clusters), 2, "cost"),
        case(
            "Association matrix", "dython", (warm_dython, our_associations, dython_associations), 10, "mean"
        ),
        case("Exact silhouette", "scikit-learn", silhouette, 100, "mean", f"the peer gets only {ROWS:,}"),
        indices("hindsight"),
        *([indices("planned")] if large else []),
    ]


CASES = sorted(
    (case for times in (1, 10) for airport in SOURCES for case in cases(airport, times)),
    key=lambda case: (case.work, case.peer_name),
)
