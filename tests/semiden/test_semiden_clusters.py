"""What the default algorithm finds without constraints, and what the parameters do."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from inkspread import SemiDen
from samples import mixture, two_blobs


def test_clusters_of_very_different_densities():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2, 3], [500, 400, 300, 50])
    centers, widths = np.array([[0, 0], [5, 0], [0, 20], [-1, 0]]), np.array([0.1, 1, 4, 0.01])
    X = centers[truth] + rng.normal(size=(len(truth), 2)) * widths[truth, None]
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X)) > 0.98


@pytest.mark.parametrize("n_rows", [500, 5000])
def test_curved_shapes_stay_whole(n_rows):
    for X, truth in [
        make_moons(n_rows, noise=0.06, random_state=0),
        make_circles(n_rows, noise=0.04, factor=0.5, random_state=0),
    ]:
        assert adjusted_rand_score(truth, SemiDen().fit_predict(X)) > 0.97


@pytest.mark.parametrize(("length", "n_rows"), [(10, 300), (20, 300), (50, 700), (200, 2000)])
def test_chance_gaps_do_not_split_a_strip(length, n_rows):
    strips = np.random.default_rng(1).random((40, n_rows, 2)) * [length, 1]
    assert sum(SemiDen().fit(X @ [[3, 4], [-4, 3]]).n_clusters_ > 1 for X in strips) <= 4


def test_a_real_gap_splits_a_strip():
    truth = np.repeat([0, 1], 400)
    X = np.random.default_rng(1).random((800, 2)) * [10, 1] + np.outer(truth, [10.6, 0])
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X)) > 0.99


@pytest.mark.parametrize(("n_groups", "size"), [(3, 10), (5, 8), (30, 9), (10, 7)])
def test_groups_smaller_than_a_neighbourhood_stay_apart(n_groups, size):
    truth = np.repeat(np.arange(n_groups), size)
    X = np.random.default_rng(1).normal(10 * np.c_[truth, truth % 2])
    assert adjusted_rand_score(truth, SemiDen().fit_predict(X)) > 0.95


@pytest.mark.parametrize("n_columns", [2, 3, 10])
@pytest.mark.parametrize("share", [0.05, 0.4])
def test_background_is_noise(n_columns, share):
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(4000) < share, -1, rng.integers(3, size=4000))
    X = rng.normal(0.25 * (truth[:, None] + 1), 0.015, (4000, n_columns))
    X[truth < 0] = rng.random(((truth < 0).sum(), n_columns))
    model = SemiDen().fit(X)
    assert model.n_clusters_ == 3
    assert (model.labels_[truth < 0] < 0).mean() > 0.9
    assert (model.labels_[truth >= 0] < 0).mean() < 0.02


def test_repeated_rows_make_density():
    lattice = np.mgrid[:30, :15].reshape(2, -1).T
    peaks = np.exp(-((np.abs(lattice - [15, 7]) - [7, 0]) ** 2).sum(axis=1) / 12)
    X = np.repeat(lattice, 1 + (200 * peaks).astype(int), axis=0)
    assert SemiDen().fit(lattice).n_clusters_ == 1
    assert adjusted_rand_score(X[:, 0] > 15, SemiDen().fit_predict(X)) > 0.95


def test_repeating_every_row_changes_nothing():
    X = mixture(np.random.default_rng(1), 800, 2)
    model = SemiDen().fit(np.repeat(X, 15, axis=0))
    assert adjusted_rand_score(model.labels_[::15], SemiDen().fit_predict(X)) > 0.99
    assert (model.predict(X + 1e-4) == model.labels_[::15]).mean() > 0.99


def test_min_cluster_size(algorithm):
    X = np.r_[two_blobs()[0], np.random.default_rng(0).normal(60, 1, (30, 2))]
    assert (SemiDen(algorithm=algorithm).fit_predict(X)[600:] >= 0).mean() > 0.8
    model = SemiDen(min_cluster_size=31, algorithm=algorithm).fit(X)
    assert (model.labels_[600:] < 0).all()
    assert model.cluster_sizes_.min() >= 31


def test_sizes_centers_and_bounds_describe_the_labels(algorithm):
    X = mixture(np.random.default_rng(0), 900, 3).astype(np.float32)
    model = SemiDen(algorithm=algorithm).fit(X)
    members = [X[model.labels_ == cluster] for cluster in range(model.n_clusters_)]
    assert model.cluster_sizes_.tolist() == sorted(map(len, members), reverse=True)
    assert_array_equal(model.cluster_bounds_, [[rows.min(0), rows.max(0)] for rows in members])
    for cluster, center in enumerate(model.cluster_centers_):
        (row,) = np.flatnonzero((center == X).all(axis=1))
        assert model.density_[row] == model.density_[model.labels_ == cluster].min()


@pytest.mark.parametrize(
    "settings",
    [
        {"n_neighbors": 0},
        {"n_neighbors": 1001},
        {"n_neighbors": 2.5},
        {"n_neighbors": "many"},
        {"min_cluster_size": 0},
        {"min_cluster_size": None},
        {"algorithm": "fast"},
        {"feature_weights": "auto"},
        {"feature_weights": [1]},
        {"feature_weights": [1, -1]},
        {"feature_weights": [0, 0]},
        {"feature_weights": [1, np.nan]},
    ],
    ids=str,
)
def test_bad_parameters_are_named(settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        SemiDen(**settings).fit(two_blobs()[0])


def test_a_graph_too_large_for_memory_is_refused_at_once():
    with pytest.raises(ValueError, match="Use n_neighbors=100 or less"):
        SemiDen(1000).fit(np.broadcast_to(0.0, (10**7, 2)))
