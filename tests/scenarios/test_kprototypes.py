import numpy as np
import pandas as pd
import pytest
from kmodes import kprototypes
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from taxilib import InputError, KPrototypes
from taxilib.scenarios.clustering import Scenarios, kind_of, names_of
from taxilib.scenarios.kprototypes import silhouettes


def blobs(seed, n=400, spread=1.0):
    rng = np.random.default_rng(seed)
    group = np.arange(n) % 4
    numbers = np.array([[0, 0], [4, 0], [0, 4], [4, 4]])[group] + rng.normal(0, spread, (n, 2))
    return pd.DataFrame(numbers, columns=["AQLI1", "AQLI2"]).assign(
        Hour=pd.Categorical(np.where(rng.random(n) < 0.7, group, rng.integers(0, 9, n))),
        Airline=pd.Series(rng.choice(["AA", "BA", None], n, p=[0.6, 0.3, 0.1]), dtype="str"),
    )


def distances(a, b, gamma):
    numbers = sum((a[[c]].to_numpy() - b[c].to_numpy()) ** 2 for c in ("AQLI1", "AQLI2"))
    words = [[np.array([str(v) for v in f[c]]) for f in (a, b)] for c in ("Hour", "Airline")]
    return numbers + gamma * sum(x[:, None] != y for x, y in words)


@pytest.mark.parametrize("seed", range(3))
def test_same_start_reaches_the_cost_of_kmodes(seed):
    frame = blobs(seed)
    ours = KPrototypes(4, gamma=0.8, init=[0, 1, 2, 3]).fit(frame)
    x, codes = (
        frame.to_numpy()[:, :2].astype(float),
        frame.iloc[:, 2:].apply(lambda c: c.factorize()[0] + c.hasnans),
    )
    theirs = kprototypes.KPrototypes(4, init=[x[:4], codes.to_numpy()[:4]], n_init=1, gamma=0.8)
    theirs.fit(np.hstack([x, codes]), categorical=[2, 3])
    cost, labels = theirs.cost_, theirs.labels_
    assert ours.cost_ == pytest.approx(cost, rel=1e-3)
    assert (ours.labels_ == labels).mean() > 0.99


@pytest.mark.parametrize("k", [1, 3, 9])
def test_result_is_a_fixed_point_of_the_papers_two_steps(k):
    frame = blobs(k)
    fit = KPrototypes(k).fit(frame)
    assert fit.gamma is None
    assert fit.gamma_ == pytest.approx(0.5 * frame[["AQLI1", "AQLI2"]].std(ddof=0).mean())
    to_centres = distances(frame, fit.centres_, fit.gamma_)
    assert (fit.labels_ == to_centres.argmin(axis=1)).all()
    assert (fit.labels_ == fit.predict(frame)).all()
    assert fit.cost_ == pytest.approx(to_centres.min(axis=1).sum())
    for cluster, own in frame.groupby(fit.labels_):
        assert fit.centres_.loc[cluster, "AQLI1"] == pytest.approx(own["AQLI1"].mean())
        assert fit.centres_.loc[cluster, "Hour"] in own["Hour"].mode().tolist()
    assert (KPrototypes(k).fit_predict(frame) == fit.labels_).all()


def test_numbers_alone_give_k_means_across_several_blocks_of_rows():
    numbers = blobs(0, 40_000)[["AQLI1", "AQLI2"]]
    means = KMeans(4, init=numbers[:4].to_numpy(), tol=0).fit(numbers)
    assert KPrototypes(4, init=range(4)).fit(numbers).cost_ == pytest.approx(means.inertia_)


def test_categories_alone_and_an_unseen_category():
    frame = pd.DataFrame({"a": list("xxxyyy"), "b": list("ppqrrr")})
    fit = KPrototypes(2).fit(frame)
    assert fit.cost_ == 1
    assert (
        fit.predict(pd.DataFrame({"a": ["new", "x"], "b": ["r", None]})).tolist()
        == fit.labels_[[3, 0]].tolist()
    )


def test_a_cluster_that_empties_is_restarted():
    assert len(set(KPrototypes(4, init=[0, 0, 0, 1]).fit_predict(blobs(0)))) == 4


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (blobs(0)[:2], "2 rows"),
        (blobs(0).iloc[[0, 1] * 5], "2 different"),
        (blobs(0).assign(x=np.nan), "Column x"),
    ],
)
def test_unusable_input_names_the_cause(frame, cause):
    with pytest.raises(InputError, match=cause):
        KPrototypes(3).fit(frame)


@pytest.mark.parametrize("seed", range(3))
def test_silhouette_equals_scikit_learns_on_the_full_distance_matrix(seed):
    frame = blobs(seed, 150)
    labels = np.random.default_rng(seed).choice([2, 5, 7], 150)
    labels[0] = 9
    expected = silhouette_samples(distances(frame, frame, 0.7), labels, metric="precomputed")
    assert silhouettes(frame, labels, 0.7) == pytest.approx(expected)


def test_four_planted_scenarios_are_counted_ordered_and_named():
    frame = blobs(0, spread=0.4)
    assert max(range(2, 8), key=lambda k: KPrototypes(k).fit(frame).silhouettes(frame).mean()) == 4
    scenarios = Scenarios(KPrototypes(4)).fit(frame)
    assert adjusted_rand_score(scenarios.labels_, np.arange(400) % 4) == 1
    kinds = [scenarios.kinds_[s] for s in scenarios.predict(frame[:4])]
    assert kinds == ["Off-peak", "Departure peak", "Arrival peak", "Double peak"]
    assert scenarios.centres_.loc["4. Double peak", "AQLI1"] == pytest.approx(4, abs=0.2)
    assert kind_of(1.0, 0.4) == "Departure peak"


def test_scenarios_of_one_kind_get_different_names():
    assert names_of(["Off-peak", "Double peak", "Arrival peak", "Double peak"]) == [
        "1. Off-peak",
        "2. Quieter double peak",
        "3. Arrival peak",
        "4. Busier double peak",
    ]
    for n in range(1, 7):
        assert len({name.partition(". ")[2] for name in names_of(["Off-peak"] * n)}) == n
