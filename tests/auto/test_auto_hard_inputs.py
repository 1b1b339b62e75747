"""Inputs that break other libraries' defaults."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score as ari

from inkspread import UALM, _core
from samples import mixture, two_blobs


def assert_finds(X, truth, least=0.98, **params):
    model = UALM(**params).fit(X)
    assert ari(truth, model.labels_[: len(truth)]) >= least
    return model


@pytest.mark.parametrize("n_rows", [100, 3000, 150_000])
@pytest.mark.parametrize("far", [1e12, 1e300, -1.7e308])
def test_a_far_row_is_noise_and_harms_nothing(n_rows, far):
    X, truth = two_blobs(n_rows)
    model = assert_finds(np.vstack([X, [far, far], [5, -far]]), truth, least=0.95)
    assert_array_equal(model.labels_[n_rows:], -1)


@pytest.mark.parametrize("share", [0.02, 0.3, 3])
def test_a_junk_stack_harms_nothing(share):
    X, truth = two_blobs(3000)
    model = assert_finds(np.vstack([X / 100 + [-74, 40], np.zeros((int(3000 * share), 2))]), truth)
    assert len(set(model.labels_[3000:])) == 1
    assert model.labels_[-1] not in set(model.labels_[:3000]) - {-1}


@pytest.mark.parametrize("scales", [1e-150, 1e150, (1e6, 1e-3), (1, 30)])
def test_units_do_not_matter(scales):
    X, truth = two_blobs()
    X[:, 0] -= 20 * truth  # only the second column tells them apart
    assert_finds(X * scales, truth)
    assert_finds(X * np.flip(scales), truth)


@pytest.mark.parametrize("n_rows", [300, 5000, 200_000])
@pytest.mark.parametrize("steps", [(0.1, 0.1), (1, 1), (1, 1e-9), (1e-9, 1), (0.5, 0.01), (1,)])
def test_rounded_values_do_not_shatter(n_rows, steps):
    X, truth = two_blobs(n_rows, len(steps))
    assert assert_finds(np.round(X / steps) * steps, truth).n_clusters_ == 2


def test_a_full_lattice_is_one_cluster():
    X = np.indices((60, 40)).reshape(2, -1).T * 0.1
    assert_array_equal(UALM().fit_predict(X), 0)
    assert_array_equal(UALM().fit_predict(X, sample_weight=np.full(len(X), 50)), 0)


def test_float32_far_from_the_origin():
    X, truth = two_blobs(3000)
    X = np.round(3 * X).astype(np.float32)
    assert_finds(X, truth)
    assert_finds(X + np.float32(4e6), truth)


def test_repeating_every_row_adds_no_clusters():
    X, truth = two_blobs(400)
    assert assert_finds(np.tile(X, (25, 1)), truth).n_clusters_ == 2


@pytest.mark.parametrize(
    "sites",
    [[[0, 0], [1, 1], [5, 2]], [[1.0], [np.nextafter(1.0, 2)]], [[7, 7, 7]], [[0.0], [5e-324]]],
)
def test_repeated_sites(sites):
    model = UALM().fit(np.repeat(sites, 300, axis=0))
    labels = model.labels_.reshape(-1, 300)
    assert np.all(labels == labels[:, :1])
    assert labels.min() == 0
    assert model.n_clusters_ == len(sites) or np.ptp(sites) < 1e-300
    assert np.all(model.bandwidth_ > 0)
    assert np.isfinite(model.cluster_centers_).all()


def test_a_constant_column():
    X, truth = two_blobs()
    assert_finds(np.c_[X, np.full(len(X), 3.5)], truth)


@pytest.mark.parametrize("n_rows", range(1, 7))
def test_a_handful_of_rows(n_rows):
    X = np.random.default_rng(0).random((n_rows, 2))
    model = UALM().fit(X)
    assert model.n_clusters_ <= max(1, n_rows // 2)
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("params", [{}, {"threshold": 0.1}, {"bandwidth": 1}])
def test_no_finite_row(params):
    with pytest.warns(match="3"):
        assert_array_equal(UALM(**params).fit_predict(np.full((3, 2), np.nan)), -1)


def test_non_finite_rows_are_absent():
    X = mixture(np.random.default_rng(0), 3000, 2)
    with pytest.warns(match="2"):
        labels = UALM().fit_predict(np.vstack([[np.nan, 0], X, [1, np.inf]]))
    assert_array_equal(labels, np.r_[-1, UALM().fit_predict(X), -1])


@pytest.mark.parametrize("params", [{}, {"bandwidth": 1.0}])
def test_seventy_thousand_tiny_groups(params):
    centers = np.indices((280, 250)).reshape(2, -1).T * 10
    X = np.repeat(centers, 8, axis=0) + np.random.default_rng(0).normal(0, 0.1, (560_000, 2))
    assert UALM(**params).fit(X).n_clusters_ == pytest.approx(70_000, rel=0.005)


def test_a_long_snake():
    X = np.c_[np.arange(200_000), 30 * np.sin(np.arange(200_000) / 500)]
    assert_array_equal(UALM(bandwidth=3).fit_predict(X), 0)


@pytest.mark.parametrize(("n_rows", "n_columns"), [(500, 2), (120_000, 2), (6000, 5)])
def test_order_threads_and_instruction_set_do_not_matter(n_rows, n_columns, instruction_set):
    rng = np.random.default_rng(2)
    X = mixture(rng, n_rows, n_columns).round(3)
    order = rng.permutation(n_rows)
    shuffled = [UALM(n_threads=count).fit_predict(X[order]) for count in (2, 3, 8)]
    _core.enable_avx2(False)
    expected = UALM(n_threads=1).fit_predict(X)[order]
    assert_array_equal(shuffled, [expected] * 3)


@pytest.mark.parametrize("params", [{}, {"threshold": 0.1}, {"bandwidth": 0.1}])
@pytest.mark.parametrize("n_rows", [200, 9000])
def test_whole_weights_equal_repeated_rows(params, n_rows):
    rng = np.random.default_rng(3)
    X = np.vstack([mixture(rng, n_rows, 2), [1e9, 1e9]])
    weights = np.r_[rng.integers(0, 5, n_rows), 0]
    weighted = UALM(**params).fit(X, sample_weight=weights)
    repeated = UALM(**params).fit(np.repeat(X, weights, axis=0))
    assert_array_equal(np.repeat(weighted.labels_, weights), repeated.labels_)
    assert_array_equal(weighted.bandwidth_, repeated.bandwidth_)


@pytest.mark.parametrize("params", [{}, {"bandwidth": 1.0}])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_fractional_weights_of_any_scale(params, scale):
    X, truth = two_blobs(2000)
    weights = scale * np.random.default_rng(0).uniform(0.2, 2, len(X))
    assert ari(truth, UALM(**params).fit_predict(X, sample_weight=weights)) > 0.97


@pytest.mark.parametrize("center", [(180, 0), (0, 90), (20, 70)])
def test_a_blob_on_the_globe(center):
    lon, lat = np.radians(center)
    up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    x, y, z = (up + np.random.default_rng(0).normal(0, 1e3 / 6.4e6, (2000, 3))).T
    X = np.degrees(np.c_[np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    model = UALM(coordinates="lonlat").fit(X)
    assert model.n_clusters_ == 1
    assert_array_equal(model.predict(model.cluster_centers_), [0])
    assert 20 < model.bandwidth_[0] < 1000


def test_surveys_of_chunks_join_to_the_survey_of_all():
    def survey(rows):
        source = _core.Source(rows, None, (), (), _core.Coordinates.plain)
        return _core.survey(source, _core.Runtime(2, None))

    X = np.random.default_rng(0).integers(-150, 150, (100_000, 2)) * -1.0
    whole = survey(X)
    assert len(np.unique(whole, axis=0)) == 4096
    assert_array_equal(
        survey(np.vstack([survey(part) for part in np.array_split(X + 0.0, 7)])), whole
    )


def test_small_models_survive_pickling():
    """A cluster can lose all its cells to others, which must leave no gap in the numbers."""
    rng = np.random.default_rng(4)
    for _ in range(150):
        X = rng.integers(0, 4, (rng.integers(3, 40), 2)) * rng.choice([1, 1e300], 2)
        model = UALM().fit(X, sample_weight=rng.choice([1, 1000], len(X)))
        assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.labels_)


def test_a_hundred_thousand_specks_are_all_found():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 10**5, 10**6)
    X = rng.random((10**5, 2))[truth] + rng.normal(0, 1e-6, (10**6, 2))
    labels = UALM().fit_predict(X)
    # Specks of a row or two are noise, and are no one cluster for that.
    assert ari(truth, np.where(labels < 0, -1 - np.arange(len(X)), labels)) >= 0.95
