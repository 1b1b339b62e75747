"""SplitMergeKMeans against scikit-learn's KMeans."""

from functools import partial
from itertools import product

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from bench.datasets import blobs, suite_set
from bench.timing import Race
from inkspread import SplitMergeKMeans


def sipu_set(name):
    X, (truth, *_) = suite_set(f"sipu/{name}")
    return X, int(truth.max()) + 1


def noisy_blobs(n_rows, n_columns):
    return blobs(n_rows, n_columns)[0], 9


def gaussians(n_rows, n_columns):
    return make_blobs(n_rows, n_columns, centers=20, random_state=0)[0], 20


def heavy_tails(n_rows, n_columns):
    return np.random.default_rng(1).standard_t(2, (n_rows, n_columns)), 2


def fit_kmeans(X, k, n_init=1):
    return KMeans(k, n_init=n_init, random_state=0).fit(X)


def summed_up(fit):
    def contender(X, k):
        model = fit(X, k)
        return len(model.cluster_centers_), model.inertia_

    return contender


def no_higher_error(data, ours, theirs):
    assert ours[0] == data[1]
    assert ours[1] <= theirs[1] * (1 + 1e-6)
    return f"k = {ours[0]}, error {ours[1] / theirs[1] - 1:+.2%}"


def fitted_alike(n_rows):
    """New rows, and a model from each library with the same centres."""
    X, k = noisy_blobs(10_000, 2)
    ours = SplitMergeKMeans(k).fit(X)
    peer = KMeans(k, init=ours.cluster_centers_).fit(ours.cluster_centers_)
    return np.random.default_rng(0).random((n_rows, 2)), ours, peer


def same_values(_data, ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=1e-7)
    return "the same"


def races():
    for name, target in [("a3", 3), ("birch1", 20)]:
        yield Race(
            f"k-means, finding k, {name}",
            partial(sipu_set, name),
            summed_up(lambda X, k: SplitMergeKMeans().fit(X)),
            "KMeans, true k, ten starts",
            summed_up(partial(fit_kmeans, n_init=10)),
            no_higher_error,
            target,
        )
    # The Gaussians stop where KMeans would take minutes on them.
    powers = {noisy_blobs: (3, 5, 7), gaussians: (3, 5), heavy_tails: (3,)}
    for load in powers:
        for power, n_columns in product(powers[load], (2, 8, 64)):
            yield Race(
                f"k-means, {load.__name__.replace('_', ' ')}, 10^{power} x {n_columns}",
                partial(load, 10**power, n_columns),
                summed_up(lambda X, k: SplitMergeKMeans(k).fit(X)),
                "KMeans, one start",
                summed_up(fit_kmeans),
                no_higher_error,
                1,
            )
    for call in ("predict", "transform"):
        for n_rows in (1, 10**6):
            yield Race(
                f"k-means, {call}, {n_rows:,} x 2",
                partial(fitted_alike, n_rows),
                lambda X, ours, peer, call=call: getattr(ours, call)(X),
                f"KMeans.{call}",
                lambda X, ours, peer, call=call: getattr(peer, call)(X),
                same_values,
            )
