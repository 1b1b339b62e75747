"""The defaults find what anyone would, and what should not matter does not."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.stats import special_ortho_group
from sklearn.metrics import adjusted_rand_score as ari

from plain_inputs import FLAT, NESTED, stops_on_a_walk
from samples import gaussians


def assert_matches(truth, labels, n_spare=0):
    """As many clusters as classes, and nearly every class close to one of them."""
    n_classes = truth.max() + 1
    assert 0.97 * n_classes <= labels.max() + 1 <= 1.03 * n_classes + n_spare
    truth, labels = truth[truth > -2] + 1, labels[truth > -2] + 1
    shared = coo_array((np.ones(len(truth)), (truth, labels))).tocsr().tocoo()
    f1 = 2 * shared.data / (np.bincount(truth)[shared.row] + np.bincount(labels)[shared.col])
    is_close = (f1 >= (0.85 if n_classes > 1 else 0.95)) & (shared.row > 0) & (shared.col > 0)
    assert is_close.sum() >= 0.97 * n_classes


@pytest.mark.parametrize("case", FLAT)
def test_the_default_cut_is_the_plain_one(make, case):
    X, truth = case(np.random.default_rng(0))
    # The four walks are shapes too.
    assert_matches(truth, make().fit_predict(X), n_spare=4 * (case is stops_on_a_walk))


@pytest.mark.parametrize("case", NESTED)
def test_a_coarser_truth_is_a_layer(make, case):
    X, truth = case(np.random.default_rng(0))
    model = make().fit(X)
    assert model.n_clusters_ >= truth.max() + 1
    assert truth.max() + 1 in model.layers_
    assert_matches(truth, model.with_clusters(truth.max() + 1).labels_)


def separate_blobs(seed, n_rows):
    rng = np.random.default_rng(seed)
    n_columns, count = rng.integers(2, 5), rng.integers(2, 7)
    places = rng.choice(4**n_columns, count, replace=False)
    centers = 14 * np.transpose(np.unravel_index(places, (4,) * n_columns))
    sizes = (n_rows * rng.dirichlet(np.full(count, 8))).astype(int)
    return gaussians(centers, rng.uniform(0.4, 1.2, count), sizes, rng)


CHANGES = {
    "rotation": lambda X, rng: X @ special_ortho_group.rvs(X.shape[1], random_state=rng),
    "shift": lambda X, rng: X + rng.normal(0, 1e6, X.shape[1]),
    "scale": lambda X, rng: X * 10 ** rng.uniform(-30, 30),
    "constant column": lambda X, rng: np.c_[X, np.full(len(X), rng.normal())],
    "far row": lambda X, rng: np.r_[X, rng.normal(0, 1e9, (1, X.shape[1]))],
    "far cluster": lambda X, rng: np.r_[X, rng.normal(1e4, 1, (300, X.shape[1]))],
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_clusters_survive(make, change):
    for seed in range(5):
        X, _ = separate_blobs(seed, 1500)
        changed = make().fit_predict(CHANGES[change](X, np.random.default_rng(seed)))
        assert ari(make().fit_predict(X), changed[: len(X)]) > 0.99


@pytest.mark.parametrize("n_rows", [10**3, 10**4, 10**5, 10**6])
def test_the_number_of_rows_does_not_matter(make, n_rows):
    for seed in [1] if n_rows == 10**6 else range(3):
        X, truth = separate_blobs(seed, n_rows)
        model = make().fit(X)
        assert model.n_clusters_ == truth.max() + 1
        assert ari(truth, model.labels_) > 0.99
