"""The fitted attributes, predict, transform and outliers, against their definitions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from inkspread import SplitMergeKMeans
from reference import kmeans as reference
from samples import mixture, two_blobs


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("outliers", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_attributes_follow_from_the_centres(seed, outliers):
    rng = np.random.default_rng(seed)
    X = mixture(rng, rng.choice([40, 700, 5000]), rng.choice([1, 2, 5, 17]))
    weights = rng.random(len(X)) * (rng.random(len(X)) < 0.9)
    model = SplitMergeKMeans(2 + seed if seed % 2 else "auto", outliers=outliers)
    labels = model.fit_predict(X, sample_weight=weights)

    distances = cdist(X, model.cluster_centers_)
    nearest, gaps = distances.argmin(1), distances.min(1)
    assert np.array_equal(labels, np.where(gaps <= model.cluster_fences_[nearest], nearest, -1))
    assert np.array_equal(model.predict(X), labels)
    np.testing.assert_allclose(model.transform(X), distances, atol=1e-12)

    kept = (labels >= 0) & (weights > 0)
    X, labels, weights, gaps = X[kept], labels[kept], weights[kept], gaps[kept]
    np.testing.assert_allclose(model.cluster_sizes_, np.bincount(labels, weights))
    assert (np.diff(model.cluster_sizes_) <= 0).all()
    for label, bounds in enumerate(model.cluster_bounds_):
        assert np.array_equal(bounds, np.quantile(X[labels == label], [0, 1], axis=0))
    total = weights @ ((X - np.average(X, 0, weights)) ** 2).sum(1)
    assert model.inertia_ == pytest.approx(weights @ gaps**2)
    assert model.explained_variance_ratio_ == pytest.approx(1 - model.inertia_ / total, abs=1e-9)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("n_columns", [1, 2, 5])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_passing_over_far_centres_changes_no_label(n_columns, is_sorted):
    X = np.random.default_rng(0).standard_cauchy((6000, n_columns))
    if is_sorted:
        X = X[np.argsort(X[:, 0])]
    model = SplitMergeKMeans(60).fit(X)
    assert np.array_equal(model.labels_, cdist(X, model.cluster_centers_).argmin(1))
    assert np.array_equal(model.predict(X), model.labels_)
    with pytest.raises(ValueError, match="NaN or infinity, at row 0"):
        model.predict(np.full((64, n_columns), np.nan))


def test_history_lists_each_split_and_merge():
    X, _ = reference.separated_mixture(5, 2, 60)
    model = SplitMergeKMeans().fit(X)
    history = model.history_
    steps = np.where(history["action"] == "split", 1, -1)
    assert np.array_equal(history["n_clusters"], 1 + np.cumsum(steps))
    assert history["n_clusters"].max() > 17
    assert history[-1].item() == ("merge", 1, pytest.approx(0, abs=1e-9))
    at_five = history["explained_variance"][history["n_clusters"] == 5][-1]
    assert at_five == pytest.approx(model.explained_variance_ratio_)


def test_history_ends_at_a_given_k():
    model = SplitMergeKMeans(12).fit(mixture(np.random.default_rng(0), 500, 2))
    assert set(model.history_["action"]) == {"split", "merge"}
    _, k, explained = model.history_[-1]
    assert (k, explained) == (12, pytest.approx(model.explained_variance_ratio_, abs=1e-3))


@pytest.mark.parametrize("seed", range(20))
def test_no_cluster_is_empty(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 6, (rng.integers(20, 200), 2))
    k = len(np.unique(X, axis=0)) - seed % 4
    assert len(np.unique(SplitMergeKMeans(k).fit_predict(X))) == k


@pytest.mark.parametrize("n_clusters", ["auto", 2])
@pytest.mark.parametrize("n_rows", [50, 1000, 20_000])
def test_outliers_neither_draw_nor_pull_a_centre(n_rows, n_clusters):
    X, truth = two_blobs(n_rows)
    far = np.random.default_rng(1).normal(0, 1e4, (2 + n_rows // 200, 2))
    model = SplitMergeKMeans(n_clusters, outliers=True).fit(np.concatenate([X, far]))
    assert (model.labels_[n_rows:] == -1).all()
    assert np.mean(model.labels_[:n_rows] == truth) >= 0.98
    np.testing.assert_allclose(model.cluster_centers_, [[0, 0], [20, 20]], atol=4 / n_rows**0.5)
    assert model.predict([[0, 0], [10, 10], [20, 20]]).tolist() == [0, -1, 1]


def test_transform_keeps_single_precision_and_names_its_columns():
    X = two_blobs()[0].astype(np.float32)
    model = SplitMergeKMeans().fit(X)
    assert model.transform(X).dtype == np.float32
    assert list(model.get_feature_names_out()) == ["splitmergekmeans0", "splitmergekmeans1"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"n_clusters": 0},
        {"n_clusters": 2.5},
        {"n_clusters": "many"},
        {"n_clusters": 2**63},
        {"min_clusters": 0},
        {"max_clusters": 2, "min_clusters": 3},
        {"outliers": "yes"},
        {"random_state": -1},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises((TypeError, ValueError), match=next(iter(parameters))):
        SplitMergeKMeans(**parameters).fit(two_blobs()[0])


def test_centres_of_another_shape_are_refused():
    X, _ = two_blobs()
    model = SplitMergeKMeans().fit(X)
    model.cluster_centers_ = model.cluster_centers_[:1]
    with pytest.raises(ValueError, match="cluster_centers_"):
        model.predict(X)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_score_is_minus_the_weighted_error(dtype):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(40_000, 8)).astype(dtype), rng.random(40_000)
    model = SplitMergeKMeans(3).fit(X[:500])
    squares = ((X[:, None] - model.cluster_centers_) ** 2).sum(axis=2).min(axis=1)
    assert model.score(X) == pytest.approx(-squares.sum())
    assert model.score(X, None, weights) == pytest.approx(-squares @ weights)


def test_score_leaves_outliers_out_as_inertia_does():
    X = np.r_[np.random.default_rng(0).normal(size=(500, 2)), [[1e6, 0]]]
    model = SplitMergeKMeans(2, outliers=True).fit(X)
    assert model.labels_[-1] == -1
    assert model.score(X) == pytest.approx(-model.inertia_)


def test_weights_go_where_kmeans_takes_them():
    X, weights = [[0], [4], [20]], [1, 3, 9]
    assert SplitMergeKMeans(2).fit_predict(X, None, weights).tolist() == [1, 1, 0]
    assert SplitMergeKMeans(2).fit_transform(X, None, weights)[0].tolist() == [20, 3]
