"""Inputs that break other libraries, on every estimator. Each method's folder has the rest."""

from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score as ari

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, plot
from samples import mixture, two_blobs

BY_DENSITY = {
    "UALM": UALM,
    "UALM-bandwidth": partial(UALM, bandwidth=1.5, min_samples=3),
    "UALM-automatic-cut": partial(UALM, bandwidth=1.5),
    "UALM-automatic-radius": partial(UALM, min_samples=10),
    "SemiDen": SemiDen,
    "DBSCAN": partial(DBSCAN, 1.5),
}
by_density = pytest.mark.parametrize("make", BY_DENSITY.values(), ids=BY_DENSITY)
weighable = pytest.mark.parametrize(
    "make",
    [
        UALM,
        partial(UALM, bandwidth=1.5),
        partial(UALM, 0.08, 0.01),
        partial(DBSCAN, 2),
        SplitMergeKMeans,
    ],
)


def assert_finds_as_well(truth, labels, on_clean_rows):
    """Some settings leave the blobs' fringes as noise, and those change as the grid shifts."""
    assert ari(truth, labels) > max(0.9, ari(truth, on_clean_rows) - 0.03)


@by_density
@pytest.mark.parametrize("junk", [[[1e12, 1e12]], [[1e300, 0]], np.zeros((40, 2))])
def test_remote_junk_leaves_the_blobs_their_labels(make, junk):
    X, truth = two_blobs(2000)
    labels = make().fit_predict(np.vstack([X + 1000, junk]))
    assert_finds_as_well(truth, labels[:2000], make().fit_predict(X))


@by_density
def test_rows_that_are_not_finite_are_absent_and_warn_once(make):
    X, _ = two_blobs()
    with pytest.warns(UserWarning, match="2 rows") as caught:
        labels = make().fit_predict(np.vstack([[np.nan, 0], X, [1, -np.inf]]))
    assert len(caught) == 1
    assert_array_equal(labels, [-1, *make().fit_predict(X), -1])


@by_density
def test_blobs_2_to_the_32_cells_apart(make):
    X, truth = two_blobs()
    near = make().fit(X)
    gap = 2.0**32 * getattr(near, "bandwidth_", 1)
    assert_finds_as_well(truth, make().fit_predict(X + gap * truth[:, None]), near.labels_)


@weighable
def test_weights_past_32_bits_total_exactly(make):
    X, _ = two_blobs()
    weights = np.random.default_rng(0).integers(2**32, 2**33, len(X))
    model = make().fit(X, sample_weight=weights)
    assert model.cluster_sizes_.tolist() == [weights[model.labels_ == i].sum() for i in (0, 1)]


@weighable
@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_one_bad_weight_raises(make, bad):
    with pytest.raises(ValueError, match="sample_weight"):
        make().fit([[0], [1], [2]], sample_weight=[1, bad, 1])


@pytest.mark.parametrize("params", [{}, {"bandwidth": 0.1}, {"min_samples": 3}])
def test_a_bound_is_inside_whatever_is_automatic(params):
    past = [np.nextafter(0.1, 0), np.nextafter(0.7, 1), 1e300]
    X = np.r_[np.linspace(0.1, 0.7, 300), past][:, None]
    model = UALM(bounds=(0.1, 0.7), **params).fit(X)
    assert_array_equal([model.labels_, model.predict(X)], [[0] * 300 + [-1] * 3] * 2)


@by_density
def test_strips_on_opposite_edges(make):
    truth = np.repeat([0, 1], [700, 600])
    X = np.random.default_rng(0).random((1300, 2)) * [30, 1] + np.outer(truth, [0, 8])
    assert ari(truth, make().fit_predict(X)) > 0.97


def test_equal_values_get_one_label_on_every_path(make, instruction_set):
    X = np.round(mixture(np.random.default_rng(1), 2000, 2) * 10, 1) + 0.0
    X = np.vstack([X, np.where(X == 0, -0.0, X)])
    model = make().fit(X)
    assert_array_equal(model.labels_[:2000], model.labels_[2000:])
    assert_array_equal(model.predict(X), model.labels_)
    if isinstance(model, UALM):
        by_rules = model.rules_.predict(X)
        assert_array_equal(by_rules[by_rules >= 0], model.labels_[by_rules >= 0])


@pytest.mark.parametrize("model", [UALM(), SplitMergeKMeans()], ids=repr)
def test_a_snake_of_200000_rows_finishes(model):
    along = np.arange(200_000.0)
    X = np.c_[along, 30 * np.sin(along / 500)]
    assert model.fit(X).n_clusters_ >= 1
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize(
    "X", [[[1, 2]], [[1, 2], [3, 4]], [[7, 7]] * 50, [[0, 5], [9, 5], [40, 5]] * 300]
)
def test_degenerate_rows_give_a_finite_model(make, X):
    model = make().fit(X)
    assert len(np.unique(np.c_[X, model.labels_], axis=0)) == len(np.unique(X, axis=0))
    assert_array_equal(model.predict(X), model.labels_)
    assert np.isfinite([model.cluster_centers_, *model.cluster_bounds_.swapaxes(0, 1)]).all()
    assert np.all(getattr(model, "bandwidth_", getattr(model, "eps_", 1)) > 0)


@by_density
def test_a_size_that_keeps_nothing_is_a_valid_model(make):
    X, _ = two_blobs()
    size = "min_samples" if isinstance(make(), DBSCAN) else "min_cluster_size"
    model = make(**{size: 1000}).fit(X)
    assert_array_equal([model.labels_, model.predict(X)], -1)
    assert str(model.summary()) == "no clusters"
    assert len(getattr(model, "rules_", [])) == 0
    own = {UALM: [plot.ink], SemiDen: [partial(plot.density_levels, X)], DBSCAN: []}
    for draw in (partial(plot.clusters, X), *own[type(model)]):
        draw(model, ax=Figure().add_subplot()).figure.draw_without_rendering()


def test_any_number_of_threads_on_shuffled_rows(make):
    X = mixture(np.random.default_rng(4), 70_000, 2) * 100
    order = np.random.default_rng(0).permutation(len(X))
    expected = make(n_threads=1).fit_predict(X)[order]
    for n_threads in (2, 3, 8):
        assert_array_equal(make(n_threads=n_threads).fit_predict(X[order]), expected)


@pytest.mark.parametrize("params", [{}, {"bandwidth": 100}])
def test_a_latitude_of_139_suggests_the_other_order(params):
    with pytest.raises(ValueError, match=r"latitude of 139.*latlon"):
        UALM(coordinates="lonlat", **params).fit([[35.7, 139]] * 9)


def test_an_automatic_radius_beside_the_largest_floats():
    X = [[0, -0.9, -0.8], [1.1, -0.2, 1.7e308], [0.5, -0.5, 1.7e308]]
    model = UALM(threshold=0.6).fit(X)
    assert_array_equal(model.predict(X), model.labels_)
    assert np.isfinite(model.cluster_centers_).all()
