"""DBSCAN against the dbscan package, and against scikit-learn where that package has no answer."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from bench.datasets import blobs, real_set, street_frame
from bench.scores import mean_f1
from bench.timing import Race

EARTH_RADIUS = 6371008.8


def ours(X, params):
    from inkspread import DBSCAN

    return DBSCAN(**params).fit_predict(X)


def dbscan(X, params):
    from dbscan import DBSCAN

    return DBSCAN(X, eps=params["eps"], min_samples=params["min_samples"])[0]


def scikit_learn(X, params):
    from sklearn.cluster import DBSCAN

    return DBSCAN(**params, n_jobs=2).fit_predict(X)


PEERS = {dbscan: "dbscan", scikit_learn: "scikit-learn"}


def agrees(data, labels, peer_labels):
    """The dbscan package misses a few core rows, so scikit-learn judges where it fits in memory."""
    from sklearn.cluster import DBSCAN

    X, params = data
    if len(X) < 10**6:
        oracle = DBSCAN(**params, n_jobs=2).fit(X)
        reference, cores = oracle.labels_, oracle.core_sample_indices_
        assert np.array_equal(labels < 0, reference < 0)
        assert adjusted_rand_score(reference[cores], labels[cores]) == 1
    else:
        reference = peer_labels
        assert np.sum((labels < 0) != (reference < 0)) <= 10
        assert mean_f1(reference, labels) > 0.999
    assert labels.max() == reference.max()
    ari, f1 = adjusted_rand_score(reference, labels), mean_f1(reference, labels)
    return f"{labels.max() + 1} clusters, ARI {ari:.3f}, mean F1 {f1:.3f}"


def race(name, make_rows, peer, target, eps=None, min_samples=5, metric="euclidean"):
    """Without an eps, it takes one at which about half of the rows are core."""

    def load():
        # The dbscan package takes only float64, so both get that.
        X = np.ascontiguousarray(make_rows(), np.float64)
        radius = eps or np.median(np.sort(cdist(X[:100], X, metric))[:, min_samples - 1])
        return X, {"eps": float(radius), "min_samples": min_samples, "metric": metric}

    return Race(name, load, ours, PEERS[peer], peer, agrees, target)


def blob_rows(n_rows, n_columns):
    return blobs(n_rows, n_columns)[0]


def one_gaussian(n_rows, n_columns):
    """No box of a tree prunes anything here, so every pair of rows is compared."""
    return np.random.default_rng(0).normal(size=(n_rows, n_columns))


def in_radians(name):
    return np.radians(real_set(name)[0][:, ::-1])


def races():
    yield race("blobs(10^6, 2)", partial(blob_rows, 10**6, 2), dbscan, 8, 0.005, 200)
    yield race("blobs(10^6, 3)", partial(blob_rows, 10**6, 3), dbscan, 5, 0.01, 20)
    yield race("lidar_city", lambda: real_set("lidar_city")[0], dbscan, 3, 3, 10)
    yield race("street_scans, one frame", street_frame, dbscan, 3, 0.5, 10)
    for n_rows in (1000, 30_000):
        for width in (2, 3, 4, 8, 16):
            yield race(f"blobs({n_rows:,}, {width})", partial(blob_rows, n_rows, width), dbscan, 1)
    for width in (2, 4, 16):
        name = f"blobs(1,000, {width}), eps spans all rows"
        yield race(name, partial(blob_rows, 1000, width), dbscan, 1, eps=10)
    for n_rows, width in [(30_000, 1), (30_000, 50)]:
        rows = partial(blob_rows, n_rows, width)
        yield race(f"blobs({n_rows:,}, {width})", rows, scikit_learn, 1)
    for n_rows, width in [(1000, 50), (10_000, 20), (10_000, 50), (5000, 384)]:
        rows = partial(one_gaussian, n_rows, width)
        yield race(f"one Gaussian, {n_rows:,} x {width}", rows, scikit_learn, 1)
    yield race(
        "one Gaussian, 5,000 x 384, cosine",
        partial(one_gaussian, 5000, 384),
        scikit_learn,
        1,
        metric="cosine",
    )
    for name, metres, min_samples in [("earthquakes", 150_000, 50), ("nyc_taxi", 100, 20)]:
        settings = metres / EARTH_RADIUS, min_samples, "haversine"
        yield race(f"{name}, {metres:,} m", partial(in_radians, name), scikit_learn, 1, *settings)
