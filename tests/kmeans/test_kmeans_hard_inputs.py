"""Inputs that break clustering libraries."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from inkspread import SplitMergeKMeans, _core
from reference.kmeans import separated_mixture
from samples import mixture, two_blobs


def assert_same_model(first, second):
    np.testing.assert_allclose(first.cluster_centers_, second.cluster_centers_, atol=1e-9)
    np.testing.assert_allclose(first.cluster_sizes_, second.cluster_sizes_)
    assert first.inertia_ == pytest.approx(second.inertia_)


@pytest.mark.parametrize("n_rows", [600, 30_000])
@pytest.mark.parametrize("remote", [[1e12], [1e300], [1e300, -1e12, 1e6]], ids=str)
def test_remote_rows_leave_the_blobs_their_labels(n_rows, remote):
    X, truth = two_blobs(n_rows)
    model = SplitMergeKMeans().fit(np.concatenate([X, np.outer(remote, [1, 1])]))
    assert np.array_equal(model.labels_[:n_rows], truth)
    assert model.n_clusters_ == 2 + len(remote)
    assert model.inertia_ == pytest.approx(SplitMergeKMeans(2).fit(X).inertia_)


@pytest.mark.parametrize("outliers", [False, True])
@pytest.mark.parametrize("n_rows", [600, 30_000])
def test_junk_rows_at_the_origin(n_rows, outliers):
    X, truth = two_blobs(n_rows)
    X = np.concatenate([X + 5000, np.zeros((n_rows // 50, 2))])
    labels = SplitMergeKMeans(outliers=outliers).fit_predict(X)
    assert np.mean(labels[:n_rows] == truth) >= (0.995 if outliers else 1)
    assert set(labels[n_rows:]) == {-1 if outliers else 2}


def test_a_small_far_cluster_that_the_summary_misses():
    X, _ = two_blobs(50_000)
    model = SplitMergeKMeans(3).fit(np.concatenate([X, X[2:5] + np.array([500, 0])]))
    assert model.cluster_sizes_.tolist() == [30_000, 20_000, 3]


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("call", ["fit", "predict", "transform"])
def test_rows_that_are_not_finite_raise(call, bad):
    X, _ = two_blobs()
    model = SplitMergeKMeans().fit(X)
    X[417, 1] = bad
    with pytest.raises(ValueError, match="NaN or infinity, at row 417"):
        getattr(model, call)(X)


def test_nothing_wraps():
    X, truth = two_blobs()
    X[truth == 1] += 2.0**32
    model = SplitMergeKMeans().fit(X, sample_weight=np.full(len(X), 2**31 + 1))
    assert model.cluster_sizes_.tolist() == [360 * (2**31 + 1), 240 * (2**31 + 1)]


def test_thousands_of_given_clusters():
    X = np.repeat(np.indices((50, 50)).reshape(2, -1).T, 2, axis=0)
    model = SplitMergeKMeans(2500).fit(X)
    assert (model.cluster_sizes_ == 2).all()
    assert model.inertia_ == 0


@pytest.mark.parametrize("n_clusters", ["auto", 4])
def test_shifted_and_scaled_blobs(n_clusters):
    X = np.round(3 * separated_mixture(4, 2, [200, 150, 100, 50])[0])
    model = SplitMergeKMeans(n_clusters).fit(X)
    assert model.n_clusters_ == 4
    single = X.astype(np.float32)
    for moved in (single, single + 4_000_000, X * 1e-150, X * 1e150, X * 1e-300, X * 1e300):
        other = SplitMergeKMeans(n_clusters).fit(moved)
        assert np.array_equal(other.labels_, model.labels_)
        assert np.array_equal(other.predict(moved), model.labels_)
        assert other.explained_variance_ratio_ == pytest.approx(model.explained_variance_ratio_)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_one_blob_at_any_scale(scale):
    X = scale * np.random.default_rng(0).normal(size=(500, 2))
    assert SplitMergeKMeans().fit(X).n_clusters_ == 1


@pytest.mark.parametrize("outliers", [False, True])
@pytest.mark.parametrize(
    ("sites", "repeats"),
    [
        ([[0, 0], [1, 0], [0, 5]], 300),
        ([[0], [1], [2], [3]], 15),
        ([[1.0], [np.nextafter(1.0, 2)]], 500),
        ([[3, 3]], 100),
        ([[0, 0]], 100),
    ],
)
def test_a_few_repeated_sites(sites, repeats, outliers):
    model = SplitMergeKMeans(outliers=outliers).fit(np.repeat(sites, repeats, axis=0))
    assert sorted(model.cluster_centers_.tolist()) == sorted(sites)
    assert (model.cluster_sizes_ == repeats).all()
    assert model.inertia_ == 0
    assert model.explained_variance_ratio_ == (len(sites) > 1)


@pytest.mark.parametrize("seed", [2, 13, 38])
def test_a_centre_that_rounding_leaves_without_rows_gets_new_ones(seed):
    X = 1 + np.random.default_rng(seed).integers(0, 3, (100, 5)) * 2.0**-52
    model = SplitMergeKMeans(35).fit(X)
    assert len(np.unique(model.labels_)) == 35
    assert np.array_equal(model.predict(X), model.labels_)


def test_more_clusters_than_distinct_rows():
    with pytest.warns(ConvergenceWarning, match="too few distinct rows for 3"):
        labels = SplitMergeKMeans(3).fit_predict([[0.0], [-0.0], [0.0], [1.0]])
    assert labels.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("constant", [0, 0.1, 1e200])
def test_a_constant_column(constant):
    X, truth = two_blobs()
    model = SplitMergeKMeans().fit(np.column_stack([X, np.full(len(X), constant)]))
    assert np.array_equal(model.labels_, truth)
    assert (model.cluster_centers_[:, 2] == constant).all()


@pytest.mark.parametrize("outliers", [False, True])
def test_very_few_rows(outliers):
    assert SplitMergeKMeans(outliers=outliers).fit_predict([[1, 2]]).tolist() == [0]
    assert SplitMergeKMeans(outliers=outliers).fit_predict([[1, 2], [3, 4]]).tolist() == [0, 0]
    assert set(SplitMergeKMeans(2, outliers=outliers).fit_predict([[1, 2], [3, 4]])) == {0, 1}
    with pytest.raises(ValueError, match="0 sample"):
        SplitMergeKMeans(outliers=outliers).fit(np.empty((0, 2)))
    with pytest.raises(ValueError, match="too few for 3 clusters"):
        SplitMergeKMeans(3, outliers=outliers).fit([[1, 2], [3, 4]])


@pytest.mark.parametrize("n_clusters", ["auto", 15])
def test_threads_and_instruction_set_change_no_bit(n_clusters, instruction_set):
    X = mixture(np.random.default_rng(0), 12_000, 6)
    models = [SplitMergeKMeans(n_clusters, n_threads=n).fit(X) for n in (2, 3, 8)]
    _core.enable_avx2(instruction_set != "avx2")
    expected = SplitMergeKMeans(n_clusters, n_threads=1).fit(X)
    for model in models:
        assert np.array_equal(model.labels_, expected.labels_)
        assert np.array_equal(model.cluster_centers_, expected.cluster_centers_)
        assert np.array_equal(model.history_, expected.history_)


@pytest.mark.parametrize("outliers", [False, True])
@pytest.mark.parametrize("n_clusters", ["auto", 9])
@pytest.mark.parametrize("n_rows", [300, 15_000])
def test_whole_weights_are_repeats_in_any_order(n_rows, n_clusters, outliers):
    rng = np.random.default_rng(0)
    X, weights = mixture(rng, n_rows, 3), rng.integers(0, 5, n_rows)
    X[0], weights[0] = 1e300, 0
    weighted = SplitMergeKMeans(n_clusters, outliers=outliers).fit(X, sample_weight=weights)
    repeats = rng.permutation(np.repeat(X, weights, axis=0))
    assert_same_model(weighted, SplitMergeKMeans(n_clusters, outliers=outliers).fit(repeats))


@pytest.mark.parametrize("unit", [1e-200, 1e-3, 1e200])
def test_the_unit_of_the_weights_does_not_matter(unit):
    X, truth = two_blobs()
    weights = unit * np.random.default_rng(0).uniform(0.5, 1, len(X))
    model = SplitMergeKMeans().fit(X, sample_weight=weights)
    assert np.array_equal(model.labels_, truth)
    mean = np.average(X[truth == 0], 0, weights[truth == 0])
    np.testing.assert_allclose(model.cluster_centers_[0], mean)


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, 1e305])
def test_bad_weights_raise(weight):
    with pytest.raises(ValueError, match="sample_weight"):
        SplitMergeKMeans().fit([[0], [1], [2]], sample_weight=[1, weight, 1])


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("k", [2, 5, 11])
def test_predict_repeats_the_labels_even_where_rows_tie(k):
    X = 0.1 * np.indices((9, 9)).reshape(2, -1).T
    model = SplitMergeKMeans(k).fit(X)
    assert [model.predict([row])[0] for row in X] == model.labels_.tolist()
