import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster

from inkspread import DBSCAN, _core, _runtime
from samples import mixture, two_blobs


def test_scikit_learns_arguments_are_all_there_with_their_defaults():
    theirs = list(inspect.signature(cluster.DBSCAN).parameters.values())
    ours = list(inspect.signature(DBSCAN).parameters.values())
    for own, other in zip(ours[: len(theirs)], theirs, strict=True):
        assert (own.name, own.kind, own.default) == (other.name, other.kind, other.default)
    assert DBSCAN().fit_predict([[0], [9]], None, [5, 1]).tolist() == [0, -1]


@pytest.mark.parametrize(
    "params",
    [{"metric": "l2"}, {"metric": "minkowski", "p": 2}, {"algorithm": "brute", "leaf_size": 3}],
)
def test_other_spellings_change_nothing(params):
    X, _ = two_blobs()
    assert_array_equal(DBSCAN(**params).fit_predict(X), DBSCAN().fit_predict(X))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"metric": "manhattan"}, "got 'manhattan'"),
        ({"metric": "precomputed"}, "got 'precomputed'"),
        ({"metric": max}, "got .*max"),
        ({"metric": "minkowski", "p": 1}, "p=1"),
        ({"metric_params": {"w": 1}}, "metric_params"),
        ({"metric": "haversine"}, "2 columns"),
        ({"eps": 0}, "eps"),
        ({"eps": np.nan}, "eps"),
        ({"min_samples": 0}, "min_samples"),
        ({"algorithm": "fast"}, "algorithm"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_refusals_name_the_parameter(params, message):
    with pytest.raises(ValueError, match=message):
        DBSCAN(**params).fit(np.eye(3))


@pytest.mark.parametrize(("n_jobs", "n_threads"), [(None, 5), (3, 3), (-1, 8), (-2, 7), (-99, 1)])
def test_n_jobs_sets_the_threads(n_jobs, n_threads, monkeypatch):
    asked, make_runtime = [], _core.Runtime
    monkeypatch.setattr(_runtime, "_usable_cores", lambda: 8)
    monkeypatch.setattr(
        _core, "Runtime", lambda *args: asked.append(args[0]) or make_runtime(*args)
    )
    DBSCAN(n_jobs=n_jobs, n_threads=5).fit([[0]]).predict([[0]])
    assert asked == [n_threads] * 2


@pytest.mark.parametrize("width", [1, 2, 3, 6, 12])
def test_no_bit_depends_on_row_order_or_threads(width):
    """Rounded rows make ties between core rows and between clusters; tenths round when added."""
    rng = np.random.default_rng(width)
    X = np.zeros((6000, width))
    X[:, :3] = np.round(mixture(rng, 6000, min(width, 3)) * [3000, 60, 25][min(width, 3) - 1])
    weights, order = rng.integers(1, 12, 6000) / 10, rng.permutation(6000)
    one = DBSCAN(1, min_samples=3, n_jobs=1).fit(X, sample_weight=weights)
    other = DBSCAN(1, min_samples=3, n_jobs=3).fit(X[order], sample_weight=weights[order])
    assert one.n_clusters_ > 10
    assert_array_equal(other.labels_, one.labels_[order])
    for name in ("cluster_sizes_", "cluster_centers_", "cluster_bounds_"):
        assert_array_equal(getattr(other, name), getattr(one, name))


def test_a_gap_of_over_eps_parts_clusters():
    for gap, n_clusters in [(2.9, 2), (np.nextafter(1, 2), 2), (1, 1)]:
        X = np.repeat([[0, 0, 0], [gap, 0, 0]], 200, axis=0)
        assert DBSCAN(1).fit(X).n_clusters_ == n_clusters


@pytest.mark.parametrize(("weight", "count"), [(0.1, 10), (1 / 3, 3), (1 / 7, 7)])
def test_shares_that_should_add_up_to_min_samples_do(weight, count):
    for n_rows, label in [(count, 0), (count - 1, -1)]:
        labels = DBSCAN(min_samples=1).fit_predict(np.ones((n_rows, 2)), sample_weight=weight)
        assert_array_equal(labels, label)


def test_weights_of_any_size():
    X = [[0], [0.25], [9], [9.25]]
    model = DBSCAN(min_samples=1).fit(X, sample_weight=[1e-320, 1, 1e308, 1])
    assert (model.cluster_sizes_.tolist(), *model.cluster_centers_) == ([1e308, 1], 9, 0.25)
    with pytest.raises(ValueError, match="sample_weight adds up"):
        model.fit(X, sample_weight=1e308)


def test_a_cluster_of_weight_0_is_kept():
    """The row at 0 is core by the rows at -1 and 1, which are nearer to other core rows."""
    X = np.array([[-2.5], [-1.75], [-1], [0], [1], [1.75], [2.5]])
    model = DBSCAN(1, min_samples=4).fit(X, sample_weight=[1, 1, 2, 0, 2, 1, 1])
    assert model.labels_.tolist() == [0, 0, 0, 2, 1, 1, 1]
    assert model.cluster_sizes_.tolist() == [4, 4, 0]
    assert model.cluster_centers_[2] == 0


@pytest.mark.parametrize("width", [2, 3, 10])
@pytest.mark.parametrize("scale", [2.0**-498, 2.0**498])
def test_any_scale_beside_the_largest_floats(width, scale):
    X, _ = two_blobs(n_columns=width)
    eps, ends = width**0.5 * 0.7, np.full((2, width), np.finfo(float).max) * [[1], [-1]]
    labels = DBSCAN(eps * scale).fit_predict(np.vstack([X * scale, ends]))
    assert_array_equal(labels, [*DBSCAN(eps).fit_predict(X), -1, -1])


def test_rows_at_every_power_of_two():
    X = np.repeat(2.0 ** np.arange(-1074, 1024), 3)[:, None] * [1, -1]
    model = DBSCAN(1, min_samples=3).fit(X)
    assert model.cluster_sizes_.tolist() == [3 * 1075] + [3] * 1023
    assert_array_equal(model.cluster_centers_[1:], X[3 * 1075 :: 3])


@pytest.mark.parametrize("width", [2, 5])
@pytest.mark.parametrize("min_samples", [5, 200_000, 200_001])
def test_an_eps_that_covers_everything(width, min_samples):
    """Lists of neighbours would take 320 GB."""
    X = np.random.default_rng(0).random((200_000, width))
    assert_array_equal(DBSCAN(3, min_samples=min_samples).fit_predict(X), -(min_samples > len(X)))


def test_a_snake_and_70000_tiny_groups():
    along = np.arange(210_000.0)
    assert DBSCAN(1, min_samples=3).fit(np.c_[along, along * 0]).cluster_sizes_ == [210_000]
    assert_array_equal(DBSCAN(min_samples=3).fit_predict(np.c_[along // 3, along * 0]), along // 3)


def test_nothing_but_noise_is_a_valid_model():
    X, _ = two_blobs()
    model = pickle.loads(pickle.dumps(DBSCAN(min_samples=1000).fit(X)))
    assert_array_equal([model.labels_, model.predict(X)], -1)
    assert (model.components_.shape, str(model.summary())) == ((0, 2), "no clusters")
    with pytest.warns(UserWarning, match="600 rows"):
        assert_array_equal(model.fit_predict(X * np.nan), -1)


def test_core_rows_keep_their_positions_among_rows_that_are_not_finite():
    X = np.array([[np.nan, 0], [0, 0], [0, np.inf], [0, 0.1]])
    with pytest.warns(UserWarning, match="2 rows"):
        model = DBSCAN(min_samples=2, metric="haversine").fit(X)
    assert model.core_sample_indices_.tolist() == [1, 3]
    with pytest.warns(UserWarning, match="2 rows"):
        assert model.predict(X).tolist() == [-1, 0, -1, 0]


def test_predict_keeps_the_settings_of_the_fit():
    model = DBSCAN(1, min_samples=1).fit([[1, 1]]).set_params(eps=9, metric="cosine")
    assert model.predict([[1, 2], [3, 3]]).tolist() == [0, -1]


def test_centres_are_those_of_the_fit_whatever_the_caller_changes_later():
    X, weights = np.array([[0.0], [1], [2]]), np.array([1.0, 1, 2])
    model = DBSCAN(1, min_samples=4).fit(X, sample_weight=weights)
    for array in (X, weights, model.labels_, model.cluster_sizes_):
        array += 7
    assert (model.cluster_centers_, *model.cluster_bounds_[0]) == (1.25, 0, 2)


def test_centres_on_longitude_180_and_over_a_pole():
    ring = np.c_[np.full(12, 89.99), np.arange(12) * 30]
    X = np.radians([*ring, [70, 179.99], [70, -179.99]])
    centers = np.degrees(DBSCAN(0.001, min_samples=2, metric="haversine").fit(X).cluster_centers_)
    assert_allclose([centers[0, 0], *np.abs(centers[1])], [90, 70, 180])


def test_degrees_are_refused():
    with pytest.raises(ValueError, match=r"latitude of 35\.7.*radians"):
        DBSCAN(metric="haversine").fit([[35.7, 139]])
