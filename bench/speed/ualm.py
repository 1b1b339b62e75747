"""UALM with given parameters against the dbscan package, SciPy and scikit-learn."""

from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

from bench.datasets import blobs, real_set
from bench.scores import mean_f1
from bench.timing import Race


def ualm(X, _truth, **params):
    from inkspread import UALM

    return UALM(**params).fit_predict(X)


def dbscan(X, _truth, eps, min_samples):
    from dbscan import DBSCAN

    return DBSCAN(X, eps=eps, min_samples=min_samples)[0]


def scipy_ualm(X, _truth, ink_radius, threshold, levels):
    """Steps 1 to 4 on a dense grid."""
    from scipy import ndimage, signal

    low, high = X.min(axis=0), X.max(axis=0)
    cells = ((X - low) * (levels - 1) / (high - low)).astype(np.intp)
    flat = cells[:, 0] * levels + cells[:, 1]
    counts = np.bincount(flat, minlength=levels**2).reshape(levels, levels)
    radius = int(ink_radius * levels + 0.5)
    offsets = np.arange(-radius, radius + 1)
    drop = np.maximum(np.floor(radius + 1 - np.hypot(offsets[:, None], offsets)), 0)
    ink = signal.fftconvolve(counts, drop, mode="same")
    components, _ = ndimage.label(ink >= threshold * ink.max(), np.ones((3, 3)))
    return components.ravel()[flat] - 1


def haversine_dbscan(X, _truth, metres, min_samples):
    from sklearn.cluster import DBSCAN

    model = DBSCAN(metres / 6371008.8, min_samples=min_samples, metric="haversine", n_jobs=2)
    return model.fit_predict(np.radians(X[:, ::-1]))


def agrees(least):
    def check(_data, ours, theirs):
        agreement = adjusted_rand_score(theirs, ours)
        assert agreement >= least, agreement
        counts = f"{ours.max() + 1} clusters to the peer's {theirs.max() + 1}"
        return f"{counts}, ARI {agreement:.2f}, mean F1 {mean_f1(theirs, ours):.2f}"

    return check


def lidar_city():
    # The dbscan package takes only float64, so both get that.
    return real_set("lidar_city")[0].astype(np.float64), None


def races():
    plane = {"ink_radius": 0.024, "threshold": 0.05, "levels": 256}
    for name, load, ours, peer_name, peer, least, target in [
        ("blobs(10^6, 2)", partial(blobs, 10**6, 2), plane, "dbscan", (0.005, 200), 0.95, 40),
        ("blobs(10^6, 2)", partial(blobs, 10**6, 2), plane, "SciPy version", None, 0.95, 8),
        (
            "blobs(10^6, 3)",
            partial(blobs, 10**6, 3),
            {"ink_radius": 0.04, "threshold": 0.05, "levels": 100},
            *("dbscan", (0.01, 20), 0.95, 20),
        ),
        (
            "blobs(1000, 2)",
            partial(blobs, 1000, 2),
            {"ink_radius": 0.03, "threshold": 0.05, "levels": 128},
            *("dbscan", (0.015, 5), 0.8, 1),
        ),
        ("lidar_city", lidar_city, {"bandwidth": 3, "min_samples": 10}, "dbscan", (3, 10), 0.55, 4),
    ]:
        rival = (
            partial(dbscan, eps=peer[0], min_samples=peer[1])
            if peer
            else partial(scipy_ualm, **ours)
        )
        yield Race(name, load, partial(ualm, **ours), peer_name, rival, agrees(least), target)

    for name, metres, min_samples in [("earthquakes", 150_000, 50), ("nyc_taxi", 100, 20)]:
        yield Race(
            f"{name}, {metres:,} m",
            partial(real_set, name),
            partial(ualm, bandwidth=metres, min_samples=min_samples, coordinates="lonlat"),
            "scikit-learn's haversine DBSCAN",
            partial(haversine_dbscan, metres=metres, min_samples=min_samples),
            agrees(0.55),
            20,
        )
