"""Inputs that break other clustering libraries, for UALM with given parameters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from inkspread import UALM
from samples import mixture, two_blobs

GIVEN = [{"bandwidth": 2, "min_samples": 3}, {"ink_radius": 0.08, "threshold": 0.01}]


@pytest.mark.parametrize("far", [1e12, 1e300, -1.7e308])
@pytest.mark.parametrize("axis", [0, 1])
def test_one_far_row_changes_nothing(far, axis):
    X, truth = two_blobs()
    model = UALM(bandwidth=2, min_samples=3).fit(np.vstack([X, np.eye(2)[axis] * far]))
    assert_array_equal(model.labels_, [*truth, -1])


def test_stacks_of_junk_are_clusters_of_their_own():
    X, truth = two_blobs()
    junk = np.repeat([[0, 0], [9.97e36, 9.97e36], [9.97e36, 1e300]], [14, 13, 12], axis=0)
    model = UALM(bandwidth=2, min_samples=3).fit(np.vstack([X + 1e4, junk]))
    assert_array_equal(model.labels_, [*truth, *[2] * 14, *[3] * 13, *[4] * 12])
    assert_allclose(model.cluster_centers_[3:], junk[[14, -1]], rtol=1e-12)


@pytest.mark.parametrize("params", GIVEN)
def test_non_finite_rows_are_noise_and_otherwise_absent(params, instruction_set):
    X, _ = two_blobs()
    dirty = np.insert(X, [0, 300, 600], [[np.nan, 1e9], [1e9, np.inf], [-np.inf, np.nan]], axis=0)
    with pytest.warns(UserWarning, match="3 rows") as caught:
        model = UALM(**params).fit(dirty)
    assert len(caught) == 1
    assert_array_equal(model.labels_, np.insert(UALM(**params).fit_predict(X), [0, 300, 600], -1))
    with pytest.warns(UserWarning, match="1 rows"):
        assert model.score_samples(dirty[:1]) == 0
    with pytest.warns(UserWarning, match="5 rows"):
        assert UALM(**params).fit(np.full((5, 2), np.nan)).n_clusters_ == 0


@pytest.mark.parametrize("axis", [0, 1])
def test_cells_do_not_wrap_at_32_bits(axis):
    blob = np.random.default_rng(0).uniform(0, 2, (50, 2))
    X = np.vstack([blob, blob + np.eye(2)[axis] * 2**32])
    assert_array_equal(UALM(bandwidth=3, min_samples=3).fit_predict(X), np.repeat([0, 1], 50))


def test_70000_groups_get_70000_labels():
    X = np.repeat(np.mgrid[:350, :200].reshape(2, -1).T * 10.0, 2, axis=0)
    model = UALM(bandwidth=1, min_samples=2).fit(X)
    assert_array_equal(model.labels_, np.repeat(np.arange(70_000), 2))
    assert_allclose(model.cluster_centers_, X[::2], atol=1 / 3)


def test_weights_past_32_bits_total_exactly():
    X, truth = two_blobs()
    weights = np.random.default_rng(0).integers(2**32, 2**33, len(X))
    model = UALM(0.08, 0.01).fit(X, sample_weight=weights)
    assert model.cluster_sizes_.tolist() == [weights[truth == label].sum() for label in (0, 1)]


@pytest.mark.parametrize("scale", [1e-12, 0.1, 1e15])
def test_the_scale_of_the_weights_does_not_matter(scale):
    X, truth = two_blobs()
    model = UALM(0.08, 0.01).fit(X, sample_weight=np.full(len(X), scale))
    assert_array_equal(model.labels_, truth)
    assert_allclose(model.cluster_sizes_, np.bincount(truth) * scale, rtol=1e-6)


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, 1e17, 1e300, 1e-30])
def test_bad_weights_raise(weight):
    with pytest.raises(ValueError, match="sample_weight"):
        UALM(0.08, 0.01).fit(two_blobs()[0], sample_weight=np.full(600, weight))


@pytest.mark.parametrize("params", [*GIVEN, {"ink_radius": "plateau", "threshold": "mean"}])
def test_whole_weights_equal_repeated_rows(params):
    rng = np.random.default_rng(0)
    X = np.vstack([mixture(rng, 300, 2) * 20, [1e9, 1e9]])
    weights = np.append(rng.integers(0, 5, 300), 0)
    weighted = UALM(**params).fit(X, sample_weight=weights)
    repeated = UALM(**params).fit(np.repeat(X, weights, axis=0))
    assert_array_equal(weighted.labels_, repeated.predict(X))
    assert_array_equal(weighted.cluster_sizes_, repeated.cluster_sizes_)
    assert str(weighted.rules_) == str(repeated.rules_)


@pytest.mark.parametrize("outliers", ["sum", "nearest"])
@pytest.mark.parametrize("radius", [{"ink_radius": 0.2}, {"bandwidth": 0.2}])
def test_a_bound_is_inside_and_the_next_float_is_not(radius, outliers):
    past = [np.nextafter(0.1, 0), np.nextafter(0.7, 1), 1e300]
    X = np.array([0.1, 0.2, 0.4, 0.6, 0.7, *past])[:, None]
    model = UALM(threshold=0, bounds=([0.1], [0.7]), outliers=outliers, **radius).fit(X)
    for labels in (model.labels_, model.predict(X), model.rules_.predict(X)):
        assert_array_equal(labels, [0, 0, 0, 0, 0, -1, -1, -1])
    assert (model.rules_.lower.item(), model.rules_.upper.item()) == (0.1, past[1])


def test_new_rows_are_not_clamped_to_the_grid():
    X = np.linspace(0, 1, 200)[:, None]
    new = [[-0.02], [1.03], [-5], [5], [1e308]]
    assert_array_equal(UALM(0.05, 0.1).fit(X).predict(new), [0, 0, -1, -1, -1])
    assert_array_equal(UALM(0.05, 0.1, outliers="nearest").fit(X).predict(new), [0] * 5)


@pytest.mark.parametrize("levels", [(40, 13), (13, 40)])
@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_opposite_edges_do_not_touch(levels, order):
    X = np.column_stack([np.tile(np.linspace(0, 1, 100), 2), np.repeat([0, 1], 100)])[:, order]
    assert_array_equal(UALM(0.05, 0, levels=levels).fit_predict(X), np.repeat([0, 1], 100))


@pytest.mark.parametrize("params", [{"bandwidth": 0.3}, {"ink_radius": 0.02, "levels": 41}])
def test_lattice_values_get_one_cell_on_every_path(params, instruction_set):
    X = np.random.default_rng(0).integers(-20, 21, (500, 2)) * 0.1
    model = UALM(threshold=0.4, outliers="keep", **params).fit(X)
    rules = model.rules_
    meets = ((rules.lower <= X[:, None]) & (X[:, None] < rules.upper)).all(axis=2)
    assert_array_equal(
        np.where(meets.any(axis=1), rules.clusters[meets.argmax(1)], -1), model.labels_
    )
    assert_array_equal(model.predict(np.where(X == 0, -0.0, X)), model.labels_)
    assert_array_equal([model.predict(row[None])[0] for row in X], model.labels_)


@pytest.mark.parametrize(
    ("dtype", "shift", "scale"),
    [(np.float32, 0, 1), (np.float32, 4e6, 1), (np.float64, 0, 1e-150), (np.float64, 0, 1e150)],
)
def test_shift_and_scale_keep_the_clusters(dtype, shift, scale):
    X, truth = two_blobs()
    X = ((np.round(X * 10) + shift) * scale).astype(dtype)
    for model in (UALM(0.08, 0.01), UALM(bandwidth=20 * scale, min_samples=3)):
        assert adjusted_rand_score(truth, model.fit_predict(X)) == 1


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_snake_of_200000_cells_is_one_cluster(order):
    steps = np.arange(200_000)
    turn, along = np.divmod(steps, 1010)
    across = turn * 10 + np.maximum(along - 1000, 0)
    along = np.minimum(along, 1000)
    X = np.column_stack([across, np.where(turn % 2, 1000 - along, along)])[:, order]
    assert not UALM(bandwidth=3, threshold=0.3).fit_predict(X).any()


@pytest.mark.parametrize(
    ("X", "n_clusters"),
    [
        (np.repeat([[0, 0], [9, 1], [4, 30]], 300, axis=0), 3),
        (np.column_stack([np.repeat([0, 50], 9), np.full(18, 7)]), 2),
        (np.full((20, 3), 0.1), 1),
        ([[1, 2]], 1),
        ([[1, 2], [30, 40]], 2),
    ],
)
@pytest.mark.parametrize("radius", [{"bandwidth": 1}, {"ink_radius": 0.05}])
def test_degenerate_rows(X, n_clusters, radius):
    model = UALM(threshold=0.1, **radius).fit(X)
    assert model.n_clusters_ == n_clusters
    assert len(np.unique(np.column_stack([X, model.labels_]), axis=0)) == n_clusters
    assert (abs(model.cluster_centers_[model.labels_] - X) <= model.bandwidth_).all()
    lower, upper = model.cluster_bounds_[model.labels_].transpose(1, 0, 2)
    assert ((lower <= X) & (upper >= X)).all()
    assert (model.bandwidth_ > 0).all()


def test_two_adjacent_doubles():
    X = np.repeat([1.0, np.nextafter(1, 2)], 50)[:, None]
    model = UALM(0.05, 0.1).fit(X)
    assert_array_equal(model.labels_, np.repeat([0, 1], 50))
    assert_array_equal(model.cluster_centers_, X[[0, -1]])


def test_a_cut_that_keeps_nothing_is_a_valid_model():
    X, _ = two_blobs()
    model = UALM(bandwidth=1, min_samples=1e6, outliers="nearest").fit(X)
    assert model.n_clusters_ == len(model.rules_) == model.merge(model).n_clusters_ == 0
    assert model.cluster_centers_.shape == (0, 2)
    assert model.cluster_bounds_.shape == (0, 2, 2)
    assert (model.predict(X) == -1).all()
    assert model.rules_.to_frame().shape == (0, 5)
    assert_array_equal(model.score_samples(X), model.with_threshold(0).score_samples(X))


@pytest.mark.parametrize("params", GIVEN)
def test_row_order_does_not_matter(params):
    rng = np.random.default_rng(0)
    X, order = mixture(rng, 100_000, 2) * 200, rng.permutation(100_000)
    weights = rng.random(len(X))
    plain = UALM(**params, n_threads=1).fit(X, sample_weight=weights)
    shuffled = UALM(**params, n_threads=3).fit(X[order], sample_weight=weights[order])
    assert_array_equal(shuffled.labels_, plain.labels_[order])
    assert_array_equal(shuffled.cluster_sizes_, plain.cluster_sizes_)


@pytest.mark.parametrize(
    ("dims", "n_rows", "levels"),
    [(5, 500, 10**6), (5, 500, 400), (2, 3000, 10**5), (3, 3000, 1500), (9, 40, 140)],
)
def test_a_grid_too_large_is_refused_with_levels_that_work(dims, n_rows, levels):
    X = np.random.default_rng(0).random((n_rows, dims))
    with pytest.raises(ValueError, match=r"levels=\d+") as refusal:
        UALM(0.05, 0, levels=levels).fit(X)
    suggested = int(str(refusal.value).split("levels=")[1].rstrip("."))
    assert UALM(0.05, 0, levels=suggested).fit(X).n_clusters_ >= 1


def test_a_tiny_bandwidth_joins_only_equal_rows():
    X = np.vstack([two_blobs()[0] * 1e9, np.full((5, 2), 3.0)])
    assert_array_equal(UALM(bandwidth=1e-300, min_samples=5).fit_predict(X), [-1] * 600 + [0] * 5)


def test_a_fine_grid_in_many_dimensions_stays_sparse():
    X, truth = two_blobs(n_columns=6)
    assert_array_equal(UALM(2e-6, 0, levels=10**6).fit(X[:40]).cluster_sizes_, [1] * 40)
    X, truth = two_blobs(n_columns=16)
    assert_array_equal(UALM(bandwidth=8, min_samples=5).fit_predict(X), truth)


@pytest.mark.parametrize("dims", [5, 8, 12, 16])
def test_tight_groups_are_found_wherever_the_cells_part_them(dims):
    rng = np.random.default_rng(dims)
    centers = np.vstack([np.zeros(dims), rng.uniform(0, 50, (99, dims))])
    X = np.repeat(centers, 40, axis=0) + rng.normal(0, 0.01, (4000, dims))
    labels = UALM(bandwidth=1, min_samples=10).fit_predict(X)
    assert labels.min() == 0
    assert adjusted_rand_score(np.arange(4000) // 40, labels) == 1


@pytest.mark.parametrize(("dims", "bandwidth"), [(5, 2), (9, 4), (16, 6)])
def test_an_automatic_threshold_in_many_dimensions(dims, bandwidth):
    X, truth = two_blobs(n_columns=dims)
    model = UALM(bandwidth=bandwidth).fit(X)
    assert model.n_clusters_ == 2
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    assert len(model.rules_) <= len(X)


def test_nanosecond_timestamps_keep_their_distances():
    X = np.repeat([0, 4096], 5)[:, None] + 1.7e18
    assert UALM(bandwidth=1000, min_samples=3).fit(X).n_clusters_ == 2


def test_centers_and_boxes_stay_within_the_bounds():
    model = UALM(bandwidth=3, min_samples=2, bounds=(0, 10)).fit([[10, 10]] * 9)
    assert model.cluster_centers_.max() == model.cluster_bounds_.max() == 10


def test_masked_rows_are_noise():
    X = np.ma.masked_equal([[1, 1]] * 9 + [[-999, 1]] * 5, -999)
    with pytest.warns(UserWarning, match="5 rows"):
        assert_array_equal(UALM(0.1, 0.1).fit_predict(X), [0] * 9 + [-1] * 5)


def test_too_many_columns_point_elsewhere():
    with pytest.raises(ValueError, match=r"at most 16 columns.*PCA.*SemiDen"):
        UALM(0.05, 0.1).fit(np.zeros((10, 500)))
