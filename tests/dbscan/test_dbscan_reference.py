"""DBSCAN against scikit-learn's, and against brute force for what scikit-learn leaves open."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster

from inkspread import DBSCAN
from samples import mixture

WIDTHS = [1, 2, 2, 2, 3, 3, 3, 4, 5, 7, 8, 9, 12, 16, 27, 50]


def assert_as_scikit_learn(X, eps, min_samples, weights=None, metric="euclidean"):
    params = {"eps": eps, "min_samples": min_samples, "metric": metric}
    algorithm = "kd_tree" if metric == "euclidean" else "auto"
    oracle = cluster.DBSCAN(**params, algorithm=algorithm).fit(X, sample_weight=weights)
    model = DBSCAN(**params).fit(X, sample_weight=weights)
    core = oracle.core_sample_indices_
    assert_array_equal(model.core_sample_indices_, core)
    assert_array_equal(model.components_, X[core], strict=True)
    assert_array_equal(model.labels_ < 0, oracle.labels_ < 0)
    pairs = np.unique(np.c_[model.labels_[core], oracle.labels_[core]], axis=0)
    assert len(pairs) == model.n_clusters_ == oracle.labels_.max() + 1
    assert len(np.unique(pairs[:, 0])) == len(pairs)
    assert_array_equal(model.predict(X), model.labels_)
    return model


def by_nearest_core(model, X):
    """Of equally near core rows, the lexicographically least decides."""
    order = np.lexsort(model.components_.T[::-1])
    squared = cdist(X, model.components_[order], "sqeuclidean")
    labels = model.labels_[model.core_sample_indices_][order][squared.argmin(axis=1)]
    return np.where(squared.min(axis=1) <= model.eps**2, labels, -1)


def telling_eps(rng, X, min_samples, metric="euclidean"):
    """A radius at which some rows are core and some are not."""
    reach = np.sort(cdist(X[:40], X, metric), axis=1)[:, min(min_samples, len(X) - 1)]
    return max(np.quantile(reach, rng.uniform(0.1, 0.9)), 1e-3) * rng.uniform(1, 1.1)


def random_weights(rng, n_rows):
    """Quarters add up without rounding, so that scikit-learn's order of adding is no matter."""
    return [None, rng.integers(0, 5, n_rows), rng.integers(0, 9, n_rows) / 4][rng.integers(3)]


@pytest.mark.parametrize("seed", range(32))
def test_mixtures_with_duplicates_and_weights(seed, instruction_set):
    rng = np.random.default_rng([seed, instruction_set == "avx2"])
    width = WIDTHS[seed % len(WIDTHS)]
    X = mixture(rng, rng.integers(50, 2500 if width <= 3 else 900), width)
    if rng.random() < 0.5:
        X = np.vstack([X, np.repeat(X[:6], rng.integers(1, 150, 6), axis=0)])
    X = rng.permutation(X).astype(rng.choice([np.float32, np.float64]))
    min_samples = rng.choice([1, 2, 3, 5, 10, 40, 200])
    eps = telling_eps(rng, X, min_samples)
    assert_as_scikit_learn(X, eps, min_samples, random_weights(rng, len(X)))


@pytest.mark.parametrize("seed", range(32))
def test_lattices_at_exactly_eps(seed, instruction_set):
    rng = np.random.default_rng([seed, instruction_set == "avx2"])
    width = WIDTHS[seed % len(WIDTHS)]
    n_varied = min(width, 6)
    steps = np.zeros((800, width))
    side = round(rng.uniform(600, 4000) ** (1 / n_varied))
    steps[:, rng.permutation(width)[:n_varied]] = rng.integers(side, size=(800, n_varied))
    step = rng.choice([1, 0.1, 0.3])
    X = steps * step + rng.choice([0, -7, 1e6])
    eps = step * rng.choice([1, 1, 2, 5] if width <= 3 else [1])
    model = assert_as_scikit_learn(X, eps, rng.integers(2, 7), random_weights(rng, len(X)))
    if step == 1 and model.n_clusters_:
        assert_array_equal(model.labels_, by_nearest_core(model, X))


@pytest.mark.parametrize(("width", "n_rows"), [(2, 12_000), (3, 12_000), (4, 4000), (10, 2000)])
def test_clusters_that_span_the_tasks_of_many_threads(width, n_rows):
    """Near the percolation threshold, where one missed edge splits a cluster."""
    X = np.random.default_rng(width).random((n_rows, width))
    eps = np.median(np.sort(cdist(X[:99], X), axis=1)[:, 4 if width == 2 else 2])
    model = assert_as_scikit_learn(X, eps, 3)
    assert model.n_clusters_ > 20
    assert_array_equal(DBSCAN(eps, min_samples=3, n_jobs=8).fit_predict(X), model.labels_)


@pytest.mark.parametrize("width", [1, 2, 3, 5, 12])
def test_border_rows_and_new_rows_go_to_the_nearest_core_row(width):
    rng = np.random.default_rng(width)
    X, new = rng.random((2, 1000, width))
    eps = np.median(np.sort(cdist(X, X), axis=1)[:, 4])
    model = DBSCAN(eps, min_samples=8 if width < 12 else 14).fit(X)
    assert model.n_clusters_ > 1
    assert_array_equal(model.labels_, by_nearest_core(model, X))
    assert_array_equal(model.predict(new), by_nearest_core(model, new))


@pytest.mark.parametrize("eps", [0.01, 0.05, 0.2, 3, 4])
def test_haversine_over_the_poles_and_longitude_180(eps):
    rng = np.random.default_rng(0)
    x, y, z = np.vstack([rng.normal(at, 0.1, (200, 3)) for at in [*-np.eye(3), (0, 0, 1)]]).T
    X = np.c_[np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]
    assert_as_scikit_learn(X, eps, 4, random_weights(rng, len(X)), "haversine")


@pytest.mark.parametrize("width", [2, 3, 6, 50, 300])
def test_cosine(width):
    rng = np.random.default_rng(width)
    X = mixture(rng, 400, width) * rng.lognormal(0, 3, (400, 1))
    X[::97] = 0
    for eps in (telling_eps(rng, X[X.any(axis=1)], 5, "cosine"), 1.01, 2):
        assert_as_scikit_learn(X, eps, 5, metric="cosine")


def test_weighted_sizes_centres_and_bounds():
    rng = np.random.default_rng(1)
    X, weights = mixture(rng, 2000, 3) + 1000, rng.random(2000)
    model = DBSCAN(0.06, min_samples=2).fit(X, sample_weight=weights)
    assert model.n_clusters_ > 3
    for label in range(model.n_clusters_):
        rows, own = X[model.labels_ == label], weights[model.labels_ == label]
        assert_allclose(model.cluster_sizes_[label], own.sum(), rtol=1e-12)
        assert_allclose(model.cluster_centers_[label], own @ rows / own.sum(), rtol=1e-13)
        assert_array_equal(model.cluster_bounds_[label], [rows.min(axis=0), rows.max(axis=0)])
