"""Clusters that overlap, against the best border that their true densities allow."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score as ari

from inkspread import UALM, _core

ROUND = np.eye(2)
# The mean, the covariance and the rows of each cluster.
MIXTURES = {
    "4 deviations apart": [((0, 0), ROUND, 1000), ((4, 0), ROUND, 1000)],
    "a small one on a large one's slope": [((0, 0), ROUND, 3000), ((3, 2), ROUND / 2, 400)],
    "round and long": [((0, 0), ROUND, 1500), ((0, 2.5), np.diag([3, 0.2]), 1500)],
    "four in a square": [(at, ROUND, 400) for at in [(0, 0), (0, 3.6), (3.6, 0), (3.6, 3.6)]],
    "on a line": [((0,), [[1]], 2000), ((4.5,), [[1]], 2000)],
    "in 4 columns": [((0, 0, 0, 0), np.eye(4), 600), ((2, 2, 2, 0), np.eye(4), 600)],
    "many rows": [((0, 0), ROUND, 100_000), ((3, 3), ROUND, 60_000)],
}


def draw(name, seed=0):
    """The rows, their true clusters, and the likeliest cluster of each."""
    rng = np.random.default_rng(seed)
    X = np.vstack([rng.multivariate_normal(*cluster) for cluster in MIXTURES[name]])
    sizes = [size for *_, size in MIXTURES[name]]
    densities = [size * multivariate_normal(*shape).pdf(X) for *shape, size in MIXTURES[name]]
    return X, np.repeat(np.arange(len(sizes)), sizes), np.argmax(densities, axis=0)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", MIXTURES)
def test_overlapping_gaussians_are_parted_nearly_as_well_as_can_be(name, seed):
    X, truth, likeliest = draw(name, seed)
    model = UALM().fit(X)
    assert model.n_clusters_ == truth.max() + 1
    assert ari(truth, model.labels_) > 0.9 * ari(truth, likeliest)
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("name", ["4 deviations apart", "round and long"])
def test_a_constant_column_hides_no_hump(name):
    X, _, likeliest = draw(name)
    assert ari(likeliest, UALM().fit_predict(np.c_[X, np.ones(len(X))])) > 0.85


def test_threads_and_instruction_set_do_not_move_the_borders(instruction_set):
    plain = np.random.default_rng(0).normal(size=(6, 1000, 2))
    groups = [*plain, draw("4 deviations apart")[0], draw("round and long")[0]]
    X = np.vstack([rows + 40 * np.array(divmod(i, 3)) for i, rows in enumerate(groups)])
    labels = UALM(n_threads=3).fit_predict(X)
    assert labels.max() + 1 == 10
    _core.enable_avx2(False)
    assert_array_equal(UALM(n_threads=1).fit_predict(X), labels)


def test_min_cluster_size_keeps_a_small_hump_with_its_cluster():
    X, *_ = draw("a small one on a large one's slope")
    assert UALM(min_cluster_size=600).fit(X).n_clusters_ == 1


@pytest.mark.parametrize("n_rows", [300, 3000, 50_000])
@pytest.mark.parametrize(
    "warp",
    [
        lambda x, y: (np.exp(x / 2), y / 2),
        lambda x, y: (np.exp(x / 2), np.exp(y / 2)),
        lambda x, y: (x, y + x**2 / 2),
        lambda x, y: (x, y * np.exp(x / 2)),
        lambda x, y: (np.abs(x), y),
        lambda x, y: (np.sinh(x), np.sinh(y)),
    ],
    ids=["skewed", "skewed twice", "bent", "fanned", "halved", "long-tailed"],
)
def test_one_hump_that_is_no_gaussian_stays_whole(warp, n_rows):
    X = np.column_stack(warp(*np.random.default_rng(0).normal(size=(2, n_rows))))
    assert UALM().fit(X).n_clusters_ == 1


def arc(rng, n_rows, turn):
    angles = rng.uniform(0, 2 * np.pi * turn, n_rows)
    return np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.15, (n_rows, 2))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.uniform(0, 10, (5000, 1)) + rng.normal(size=(5000, 2)),
        lambda rng: np.c_[rng.normal(size=(5000, 2)), rng.uniform(0, 5, 5000)],
        lambda rng: np.c_[rng.normal(size=(5000, 2)), rng.integers(5, size=5000)],
        lambda rng: arc(rng, 20_000, 1),
        lambda rng: arc(rng, 5000, 0.5),
    ],
    ids=["a band", "an even column", "five levels", "a ring", "an arc"],
)
def test_a_smeared_gaussian_has_no_humps(make, seed):
    assert UALM().fit(make(np.random.default_rng(seed))).n_clusters_ == 1
