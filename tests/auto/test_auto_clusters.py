"""What UALM() finds, and that the rest of the model follows from it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import spearmanr
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as ari

from inkspread import UALM
from samples import gaussians, lattice, two_blobs


def in_noise(n_rows, n_columns, seed=0):
    X, truth = gaussians(lattice(2, n_columns)[:4] * 0.5 + 0.25, 0.015, n_rows // 5, seed)
    noise = np.random.default_rng(seed).random((n_rows // 5, n_columns))
    return np.vstack([X, noise]), np.r_[truth, np.full(len(noise), -1)]


SETS = {
    "moons": make_moons(600, noise=0.06, random_state=0),
    "circles": make_circles(1000, noise=0.04, factor=0.5, random_state=0),
    "50 rows": gaussians([[0, 0], [10, 0], [0, 10]], 1, [17, 17, 16]),
    "8 rows": gaussians([[0, 0], [30, 30]], 1, 4),
    "unequal densities": gaussians([[0, 0], [1, 0], [30, 0]], [0.05, 0.05, 4], [2000, 2000, 200]),
    "overlapping": gaussians([[0, 0], [5.5, 0]], 1, 2000),
    "blobs in a row": gaussians(np.c_[np.arange(30) * 9, np.zeros(30)], 1, 100),
    "hundreds": gaussians(lattice(20), 0.05, 12),
    "thousands within a cell each": gaussians(lattice(50), 1e-7, 20),
    "thousands": gaussians(lattice(50), 0.08, 60),
    **{
        f"{d} columns": gaussians(
            12 * np.eye(3, d) * [[1], [-1], [2]] + 12 * (d == 1) * np.c_[[0, 0, -1]], 1, 300
        )
        for d in (1, 3, 6, 10, 16)
    },
}


@pytest.mark.parametrize("name", SETS)
def test_finds_the_clusters(name):
    X, truth = SETS[name]
    model = UALM().fit(X)
    assert model.n_clusters_ == pytest.approx(truth.max() + 1, rel=0.01)
    assert ari(truth, model.labels_) > 0.95


@pytest.mark.parametrize("n_columns", [1, 2, 3, 7])
@pytest.mark.parametrize("n_rows", [100, 2000, 60_000])
def test_one_blob_or_plain_noise_is_not_split(n_rows, n_columns):
    rng = np.random.default_rng(1)
    blob = UALM().fit(rng.normal(size=(n_rows, n_columns)))
    assert blob.n_clusters_ == 1
    assert blob.cluster_sizes_[0] > 0.9 * n_rows
    assert UALM().fit(rng.random((n_rows, n_columns))).n_clusters_ <= 1


@pytest.mark.parametrize("params", [{}, {"bandwidth": 0.03}, {"ink_radius": 0.03}])
@pytest.mark.parametrize(("n_rows", "n_columns"), [(1000, 2), (100_000, 2), (5000, 3)])
def test_background_is_noise(params, n_rows, n_columns):
    X, truth = in_noise(n_rows, n_columns)
    model = UALM(**params).fit(X)
    assert model.n_clusters_ == 4
    assert np.mean(model.labels_[truth < 0] < 0) > 0.8
    assert ari(truth[truth >= 0], model.labels_[truth >= 0]) > 0.97


@pytest.mark.parametrize("n_columns", [2, 3, 8])
def test_predicts_new_rows(n_columns):
    centers, widths = 30 * np.eye(3, n_columns) - 30 * np.eye(3, n_columns, 1), [0.5, 1, 3]
    X, _ = gaussians(centers, widths, [900, 600, 300])
    new, truth = gaussians(centers, widths, 300, seed=1)
    model = UALM().fit(X)
    assert_array_equal(model.predict(X), model.labels_)
    assert np.mean(model.predict(new) == truth) > 0.95
    assert_array_equal(model.predict(np.full((1, n_columns), 200)), [-1])
    assert_array_equal(model.predict(model.cluster_centers_), [0, 1, 2])
    assert np.all(
        np.linalg.norm(model.cluster_centers_ - centers, axis=1)
        < np.multiply(widths, 1.5 * n_columns**0.5)
    )
    assert_array_equal(model.rules_.predict(X), model.labels_)
    assert 0 < model.score_samples(X).min() < model.score_samples(X).max() == 1
    if n_columns <= 3:
        assert np.mean(model.rules_.predict(new) == truth) > 0.85


@pytest.mark.parametrize("n_columns", [4, 6])
def test_a_large_cluster_does_not_take_the_new_rows_of_a_small_one(n_columns):
    centers, widths = np.outer([0, 2.5, 60], np.eye(1, n_columns)), [0.2, 0.2, 5]
    model = UALM().fit(gaussians(centers, widths, [9000, 600, 3000])[0])
    new, truth = gaussians(centers, widths, 300, seed=1)
    assert model.n_clusters_ == 3
    assert ari(truth, model.predict(new)) > 0.95


@pytest.mark.parametrize("n_columns", [4, 7])
def test_darkness_follows_the_true_density_in_dense_and_sparse_parts(n_columns):
    centers, widths = np.outer([0, 30], np.eye(1, n_columns)), np.array([1, 3])
    X, _ = gaussians(centers, widths, 5000)
    new, truth = gaussians(centers, widths, 300, seed=1)
    squares = (((new - centers[truth]) / widths[truth, None]) ** 2).sum(axis=1)
    model = UALM().fit(X)
    darkness = model.score_samples(new)
    # The dense cluster spans too few cells to show its slope.
    assert spearmanr(darkness[truth == 1], -squares[truth == 1])[0] > 0.8
    ratio = np.median(darkness[truth == 0]) / np.median(darkness[truth == 1])
    assert 1 / 5 < ratio / 3**n_columns < 5
    weighted = UALM().fit(X, sample_weight=np.full(len(X), 0.25))
    assert_array_equal(weighted.score_samples(new), darkness)
    assert_array_equal(model.score_samples(new[:1]), darkness[:1])


def test_new_background_rows_are_noise():
    new, truth = in_noise(5000, 2, seed=1)
    predicted = UALM().fit(in_noise(5000, 2)[0]).predict(new)
    assert np.mean(predicted[truth < 0] < 0) > 0.75
    assert np.mean(predicted[truth >= 0] < 0) < 0.02


def test_nearest_leaves_no_noise():
    assert UALM(outliers="nearest").fit_predict(in_noise(2000, 2)[0]).min() == 0


@pytest.mark.parametrize("params", [{}, {"bandwidth": 1.0}])
def test_clusters_get_cuts_of_their_own(params):
    X, truth = gaussians([[0, 0], [4, 0], [30, 0]], [0.5, 0.5, 1.5], [9000, 8000, 400])
    model = UALM(**params).fit(X)
    assert model.n_clusters_ == 3
    assert np.mean(model.labels_[truth == 2] == 2) > 0.9
    # No one cut would do: the sparse cluster is fainter everywhere than a dense one's flank.
    assert (
        model.cluster_thresholds_[2]
        < model.score_samples(X[truth == 2]).max()
        < model.score_samples([[1, 0]])[0]
    )
    assert model.threshold_ == model.cluster_thresholds_.min()


@pytest.mark.parametrize(
    "params",
    [
        {"threshold": 0.05},
        {"threshold": "mean"},
        {"min_samples": 5},
        {"levels": 80},
        {"bounds": (-9, 29)},
    ],
)
def test_the_radius_is_chosen_for_a_given_cut_or_grid(params):
    X, truth = two_blobs(2000)
    model = UALM(**params).fit(X)
    assert model.n_clusters_ == 2
    assert np.mean(model.labels_ == truth) > 0.75
    assert np.all((model.bandwidth_ > 0.1) & (model.bandwidth_ < 2))


@pytest.mark.parametrize("params", [{}, {"bandwidth": 1.5}])
def test_min_cluster_size(params):
    X, _ = gaussians([[0, 0], [20, 0], [0, 20]], 1, [600, 500, 100])
    assert UALM(**params).fit(X).n_clusters_ == 3
    assert UALM(min_cluster_size=200, **params).fit(X).n_clusters_ == 2


@pytest.mark.parametrize("n_columns", [1, 2])
def test_chance_gaps_do_not_split_small_uniform_samples(n_columns):
    rng = np.random.default_rng(0)
    samples = [rng.random((n_rows, n_columns)) for n_rows in [50, 100, 200] * 100]
    assert sum(UALM().fit(X).n_clusters_ > 1 for X in samples) <= 5


@pytest.mark.parametrize("normal", [(1, 0), (0.8, 0.6), (-0.6, 0.8)])
def test_an_empty_lane_splits_a_small_uniform_sample(normal):
    X = np.random.default_rng(0).random((300, 2)) - 0.5
    X = X[np.abs(X @ normal) > 0.06]
    assert ari(X @ normal > 0, UALM().fit_predict(X)) > 0.95


@pytest.mark.parametrize("n_columns", [1, 2, 6])
def test_a_small_remote_cluster_in_a_large_set(n_columns):
    X, truth = gaussians(np.outer([0, -10, 20], np.eye(1, n_columns)), 1, [100_000, 90_000, 60])
    model = UALM().fit(X)
    assert model.n_clusters_ == 3
    assert np.mean(model.labels_[truth == 2] == 2) > 0.95
    assert UALM(min_cluster_size=100).fit(X).n_clusters_ == 2


@pytest.mark.parametrize("n_columns", [1, 2, 5])
@pytest.mark.parametrize("sizes", [[10_000, 10_000], [3000, 3000, 3000]])
def test_two_humps_are_two_clusters(n_columns, sizes):
    X, truth = gaussians(np.outer([0, 4.2, 15][: len(sizes)], np.eye(1, n_columns)), 1, sizes)
    model = UALM().fit(X)
    assert model.n_clusters_ == len(sizes)
    assert ari(truth, model.labels_) > 0.87  # the best border gives 0.93 for the pair


def test_a_ring_has_no_humps():
    X, truth = make_circles(20_000, noise=0.1, random_state=0)
    assert UALM().fit(X[truth == 0]).n_clusters_ == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_tails_of_close_blobs_are_no_background(seed):
    X, _ = gaussians([[0, 0], [5, 0]], 1, 10_000, seed)
    assert np.mean(UALM().fit_predict(X) < 0) < 0.01


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_columns", "least_found"), [(1, 0.55), (2, 0.85), (6, 0.95)])
def test_a_background_of_half_the_rows_is_noise(n_columns, least_found, seed):
    X, _ = gaussians(np.outer([0, 8], np.eye(1, n_columns)), 1, 25_000, seed)
    background = np.random.default_rng(seed).uniform(-8, 16, X.shape)
    model = UALM().fit(np.vstack([X, background]))
    assert model.n_clusters_ == 2
    assert np.mean(model.labels_[len(X) :] < 0) > least_found


@pytest.mark.parametrize("seed", range(4))
def test_evenly_filled_clusters_are_no_background(seed):
    rng = np.random.default_rng(seed)
    squares = np.repeat(lattice(3), 700, axis=0) + 0.8 * rng.random((6300, 2))
    model = UALM().fit(np.vstack([squares, rng.uniform(-0.2, 3, (600, 2))]))
    assert model.n_clusters_ == 9
    assert np.mean(model.labels_[:6300] < 0) < 0.05


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: make_blobs(300, centers=[[0, 0], [5, 0], [0, 5]], random_state=seed),
        lambda seed: make_blobs(1000, centers=[[0, 0], [4, 0], [0, 4], [4, 4]], random_state=seed),
        lambda seed: make_moons(2000, noise=0.15, random_state=seed),
    ],
    ids=["three blobs", "four close blobs", "thick moons"],
)
def test_tails_are_no_background(make):
    assert max(np.mean(UALM().fit_predict(make(seed)[0]) < 0) for seed in range(20)) < 0.04


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: rows.clip(-1.5, 1.5),
        lambda rows: rows.clip(-2.33, 2.33),
        lambda rows: (rows + 1).clip(0),
        lambda rows: np.exp(rows / 2) * (rows[::-1] > -0.8),
    ],
    ids=["clipped", "winsorised", "cut at zero", "zero-inflated"],
)
def test_rows_beside_a_dense_edge_are_no_background(make):
    X = make(np.random.default_rng(0).normal(size=(20_000, 2)))
    assert np.mean(UALM().fit_predict(X) < 0) < 0.08


@pytest.mark.parametrize("seed", range(5))
def test_the_thin_side_of_a_cluster_is_no_background(seed):
    rng = np.random.default_rng(seed)
    wedge = np.log1p(rng.random((1200, 2)) * np.expm1([2, 1])) / [2, 1]
    wedge[600:, 0] += 1.4
    assert np.mean(UALM().fit_predict(wedge) < 0) < 0.02
