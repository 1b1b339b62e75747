"""What a bandwidth promises, checked on the rows themselves and against the exact DBSCAN."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

from inkspread import DBSCAN, UALM, load, save

EARTH_RADIUS = 6371008.8


def pairs_of_points(rng, n_pairs, dims, distance):
    """Far from each other, at any angle and place in a cell. Half lie near a diagonal."""
    first = rng.random((n_pairs, dims))
    first[:, 0] += 10 * np.arange(n_pairs)
    steps = rng.normal(size=(n_pairs, dims))
    steps[::2] = np.sign(steps[::2]) + 0.2 * steps[::2]
    return first, first + distance * steps / np.linalg.norm(steps, axis=1, keepdims=True)


@pytest.mark.parametrize("second_weight", [20, 1])
@pytest.mark.parametrize("cut", [{"min_samples": 5}, {"threshold": 0.3}])
@pytest.mark.parametrize("dims", [1, 2, 3, 4])
def test_no_cluster_crosses_a_gap_of_over_one_and_a_half_bandwidths(dims, cut, second_weight):
    """A light second point is too faint to be kept, and must not be adopted either."""
    first, second = pairs_of_points(np.random.default_rng(dims), 60_000, dims, 1.5001)
    weights = np.repeat([20, second_weight], len(first))
    labels = UALM(bandwidth=1, **cut).fit_predict(np.vstack([first, second]), sample_weight=weights)
    of_first, of_second = np.split(labels, 2)
    assert (of_first >= 0).all()
    assert (of_first != of_second).all()


@pytest.mark.parametrize(("dims", "distance"), [(1, 0.99), (2, 0.66), (3, 0.47), (4, 0.33)])
def test_close_groups_always_join(dims, distance):
    first, second = pairs_of_points(np.random.default_rng(dims), 20_000, dims, distance)
    labels = UALM(bandwidth=1, min_samples=1).fit_predict(np.vstack([first, second]))
    assert_array_equal(*np.split(labels, 2))


def test_no_cluster_crosses_such_a_gap_on_the_globe():
    rng = np.random.default_rng(0)
    first = np.column_stack([rng.uniform(-180, 180, 50_000), rng.uniform(-80, 80, 50_000)])
    second = first + np.array([0, np.degrees(150.01 / EARTH_RADIUS)])
    model = UALM(bandwidth=100, min_samples=1, coordinates="lonlat")
    assert (np.subtract(*np.split(model.fit_predict(np.vstack([first, second])), 2)) != 0).all()


@pytest.mark.parametrize("min_samples", [10, None])
def test_parked_cars_and_people_a_metre_apart(min_samples):
    rng = np.random.default_rng(0)
    cars = [rng.random((4000, 3)) * (1.8, 4.4, 1.5) + (2.8 * i, 0, 0) for i in range(8)]
    people = [rng.random((300, 3)) * (0.5, 0.4, 1.8) + (1.5 * i, 5.4, 0) for i in range(6)]
    labels = UALM(bandwidth=0.5, min_samples=min_samples).fit_predict(np.vstack(cars + people))
    truth = np.repeat(np.arange(14), [4000] * 8 + [300] * 6)
    assert adjusted_rand_score(truth, labels) == 1


@pytest.mark.parametrize("dims", [2, 3, 5])
def test_adopted_rows_count_toward_the_least_size(dims, tmp_path):
    """Only the middle is dark enough, and it holds too few rows by itself."""
    rim = 0.9 * np.vstack([np.eye(dims), -np.eye(dims)])
    X, weights = np.vstack([np.zeros(dims), rim]) + 0.2, [4] + [2] * len(rim)
    model = UALM(bandwidth=1, min_samples=sum(weights)).fit(X, sample_weight=weights)
    assert_array_equal(model.rules_.predict(X), [0] + [-1] * len(rim))
    assert_array_equal(model.labels_, 0)
    save(model, tmp_path / "model.npz")
    assert_array_equal(load(tmp_path / "model.npz").predict(X), 0)
    model.set_params(min_cluster_size=sum(weights) + 1)
    assert model.fit(X, sample_weight=weights).n_clusters_ == 0


@pytest.mark.parametrize("min_samples", [10, None])
def test_rules_cover_the_empty_cells_inside_a_cluster(min_samples):
    X = np.array(list(itertools.product(np.arange(0, 6, 0.6), repeat=3)))
    new = np.random.default_rng(0).uniform(1, 4, (500, 3))
    model = UALM(bandwidth=1.2, min_samples=min_samples, outliers="keep").fit(X)
    assert_array_equal(model.rules_.predict(new), 0)
    assert_array_equal(model.predict(new), 0)


@pytest.mark.parametrize(
    ("name", "eps", "min_samples"),
    [
        ("real/nyc_taxi", 100, 20),
        ("real/earthquakes", 150_000, 50),
        ("real/smlm_dstorm", 30, 10),
        *((f"field/microscopy/scenario{n}", 30, 10) for n in (2, 3, 5, 9, "3_blinking")),
    ],
)
def test_the_small_clusters_of_dbscan_are_kept(name, eps, min_samples, public_data):
    with np.load(public_data / f"{name}.npz") as arrays:
        X = arrays["X"].astype(float)
    model, exact = UALM(bandwidth=eps, min_samples=min_samples), DBSCAN(min_samples=min_samples)
    if name in ("real/nyc_taxi", "real/earthquakes"):
        model.set_params(coordinates="lonlat")
        exact.set_params(eps=eps / EARTH_RADIUS, metric="haversine").fit(np.radians(X[:, ::-1]))
    else:
        exact.set_params(eps=eps).fit(X)
    found = set(exact.labels_[model.fit_predict(X) >= 0]) - {-1}
    assert len(found) >= 0.95 * exact.n_clusters_
    assert model.n_clusters_ <= 1.3 * exact.n_clusters_


@pytest.mark.parametrize(("dims", "bandwidth"), [(5, 1), (5, 2), (2, 0.06), (2, 0.3), (3, 0.5)])
def test_a_bandwidth_alone_does_not_shatter_a_sparse_gaussian(dims, bandwidth):
    X = np.random.default_rng(0).normal(0, 5, (50_000, dims))
    assert UALM(bandwidth=bandwidth).fit(X).n_clusters_ <= 1


@pytest.mark.parametrize("given", [{"min_samples": 15}, {"bandwidth": 40}])
def test_spots_over_a_background_with_one_of_the_two_given(given):
    rng = np.random.default_rng(0)
    centers = np.indices((10, 10)).reshape(2, -1).T * 600 + rng.uniform(150, 450, (100, 2))
    spots = np.repeat(centers, 30, axis=0) + rng.normal(0, 20, (3000, 2))
    model = UALM(**given).fit(np.vstack([spots, rng.uniform(0, 6000, (3000, 2))]))
    assert 100 <= model.n_clusters_ <= 102
    assert len(set(model.predict(centers)) - {-1}) == 100
    assert np.mean(model.labels_[3000:] < 0) > 0.85
    assert np.mean(model.rules_.predict(spots) >= 0) > 0.9


def test_min_samples_alone_is_the_least_size():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(660, 2)) + np.repeat([[0, 0], [20, 0], [0, 20]], [300, 300, 60], axis=0)
    assert UALM(min_samples=50).fit(X).n_clusters_ == 3
    model = UALM(min_samples=70).fit(X)
    assert model.n_clusters_ == 2
    assert model.with_threshold("auto").n_clusters_ == 3


def test_a_bandwidth_alone_keeps_a_citys_ground_and_roofs(public_data):
    with np.load(public_data / "real" / "lidar_city.npz") as arrays:
        X = arrays["X"]
    labels, exact = UALM(bandwidth=2).fit_predict(X), DBSCAN(2, min_samples=10).fit(X)
    roofs = (exact.labels_ > 0) & (exact.cluster_sizes_[exact.labels_] > 200)
    assert np.mean(labels < 0) < 0.15
    assert np.mean(labels[roofs] < 0) < 0.1


def test_a_bandwidth_alone_keeps_the_airport_and_no_speck(public_data):
    with np.load(public_data / "real" / "nyc_taxi.npz") as arrays:
        model = UALM(bandwidth=2000, coordinates="lonlat").fit(arrays["X"])
    (airport,) = model.predict([[-73.785, 40.645]])
    assert airport > 0
    assert 600 < model.cluster_sizes_[airport] < 900
    assert model.cluster_sizes_.min() >= 10
