"""The choice of k, and the error reached."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from inkspread import SplitMergeKMeans
from reference import kmeans as reference
from reference.kmeans import separated_mixture
from samples import mixture


@pytest.mark.parametrize("n_columns", [2, 5, 50])
@pytest.mark.parametrize("k", [1, 2, 3, 10, 37, 100])
def test_finds_the_gaussians_of_a_mixture(k, n_columns):
    X, truth = separated_mixture(k, n_columns, 30)
    assert adjusted_rand_score(truth, SplitMergeKMeans().fit_predict(X)) == 1


@pytest.mark.parametrize(("k", "n_columns"), [(300, 2), (200, 30)])
def test_looks_further_when_there_are_many_small_groups(k, n_columns):
    assert SplitMergeKMeans().fit(separated_mixture(k, n_columns, 12)[0]).n_clusters_ == k


def groups_on_a_lattice(sizes, n_columns, step):
    """Unit Gaussians of these sizes, and their labels."""
    side = int(np.ceil(len(sizes) ** (1 / n_columns)))
    centers = step * np.indices((side,) * n_columns).reshape(n_columns, -1).T
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return centers[truth] + np.random.default_rng(0).normal(size=(len(truth), n_columns)), truth


@pytest.mark.parametrize("remote_rows", [0, 1])
def test_finds_groups_that_leave_few_rows_each_in_the_summary(remote_rows):
    X, truth = groups_on_a_lattice([10] * 1700, 2, 30)
    model = SplitMergeKMeans().fit(np.vstack([X, np.full((remote_rows, 2), 1e6)]))
    assert model.n_clusters_ == 1700 + remote_rows
    assert adjusted_rand_score(truth, model.labels_[: len(X)]) == 1


def test_warns_of_more_groups_than_it_looks_for():
    with pytest.warns(ConvergenceWarning, match="about 8000 small separate groups"):
        SplitMergeKMeans().fit(groups_on_a_lattice([8] * 8000, 3, 100)[0])


@pytest.mark.filterwarnings("error")
def test_a_full_lattice_is_not_many_small_groups():
    assert SplitMergeKMeans().fit(np.indices((40, 40, 40)).reshape(3, -1).T).n_clusters_ == 1


@pytest.mark.parametrize(("heavy", "light"), [(5000, 30), (60_000, 80)])
@pytest.mark.parametrize(("k", "n_columns"), [(4, 2), (13, 2), (13, 3), (30, 5)])
def test_a_heavy_cluster_neither_hides_light_ones_nor_is_cut(k, n_columns, heavy, light):
    X, truth = groups_on_a_lattice([heavy] + [light] * (k - 1), n_columns, 18)
    assert adjusted_rand_score(truth, SplitMergeKMeans().fit_predict(X)) == 1


def test_touching_heavy_clusters_are_parted_among_light_ones():
    X, _ = groups_on_a_lattice([6000] + [30] * 8, 2, 30)
    X[:3000, 0] -= 6
    model = SplitMergeKMeans().fit(X)
    assert model.cluster_sizes_ == pytest.approx([3000, 3000] + [30] * 8, rel=0.01)


def test_finds_overlapping_clusters_on_a_lattice():
    centers = 4 * np.indices((6, 6)).reshape(2, -1).T
    X, _ = make_blobs(7200, centers=centers, random_state=0)
    assert SplitMergeKMeans().fit(X).n_clusters_ == 36


def test_prefers_the_finest_level_of_nested_clusters():
    X, _ = make_blobs(600, centers=[[0, 0], [10, 0], [0, 10], [900, 0], [910, 0]], random_state=0)
    assert SplitMergeKMeans().fit(X).n_clusters_ == 5


def test_does_not_cut_long_clusters():
    X, truth = make_blobs(900, centers=[[0, 0], [0, 60], [0, 120]], random_state=0)
    assert adjusted_rand_score(truth, SplitMergeKMeans().fit_predict(X * [6, 1])) == 1


@pytest.mark.parametrize("n_columns", [1, 2, 3, 20])
@pytest.mark.parametrize("n_rows", [60, 1500])
@pytest.mark.parametrize("cloud", ["normal", "uniform"])
def test_one_cloud_of_any_shape_is_one_cluster(cloud, n_rows, n_columns):
    rng = np.random.default_rng(0)
    X = getattr(rng, cloud)(size=(n_rows, n_columns))
    for rows in (X, X @ rng.normal(size=(n_columns, n_columns)), np.round(10 * X)):
        assert SplitMergeKMeans().fit(rows).n_clusters_ == 1


def test_a_skewed_table_gets_a_few_segments():
    X = load_breast_cancer().data
    model = SplitMergeKMeans().fit(X)
    assert 2 <= model.n_clusters_ <= 8
    peer = KMeans(model.n_clusters_, n_init=10, random_state=0).fit(X)
    assert model.inertia_ <= peer.inertia_ * (1 + 1e-9)


@pytest.mark.parametrize("rank", [2, 60])
def test_columns_that_add_no_variance_change_nothing(rank):
    X, truth = separated_mixture(3, rank, 20, gap=20)
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(400, rank)))[0]
    model = SplitMergeKMeans().fit(X @ basis.T + 7)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert model.inertia_ == pytest.approx(reference.error(X, truth))


@pytest.mark.parametrize("seed", range(6))
def test_reaches_the_optimum_on_tiny_tables(seed):
    X, k = np.random.default_rng(seed).normal(size=(7, 2)), 2 + seed % 2
    assert SplitMergeKMeans(k).fit(X).inertia_ == pytest.approx(reference.least_error(X, k))


def test_error_is_lower_than_that_of_the_plain_method_and_of_kmeans():
    ratios = []
    for seed in range(8):
        X, k = mixture(np.random.default_rng(seed), 400, 2 + seed), 4 + 2 * seed
        plain = reference.error(X, reference.split_merge(X, k, reference.rise_in_error))
        peer = KMeans(k, n_init=1, random_state=0).fit(X).inertia_
        ratios.append(SplitMergeKMeans(k).fit(X).inertia_ / np.array([plain, peer]))
    assert (np.mean(ratios, axis=0) < 1).all()
    assert np.max(ratios) < 1.01


@pytest.mark.parametrize("seed", range(6))
def test_stray_rows_do_not_hide_the_gap_between_two_clusters(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0.1, 0.9, (9, 64))[np.arange(3000) % 9] + rng.normal(0, 0.015, (3000, 64))
    X[-150:] = rng.random((150, 64))
    labels = SplitMergeKMeans(9).fit_predict(X)
    assert adjusted_rand_score(np.arange(2850) % 9, labels[:2850]) == 1


def test_iterations_on_all_rows_converge():
    X = np.random.default_rng(0).random((20_000, 3))
    model = SplitMergeKMeans(7).fit(X)
    assert model.inertia_ < reference.error(X, reference.lloyd(X, model.labels_)) * 1.001
    assert model.inertia_ == pytest.approx(reference.error(X, model.labels_), rel=1e-5)


def test_bounds_on_k():
    X, _ = separated_mixture(6, 2, 50)
    assert SplitMergeKMeans(min_clusters=2, max_clusters=6).fit(X).n_clusters_ == 6
    assert SplitMergeKMeans(min_clusters=9).fit(X).n_clusters_ == 9
    with pytest.warns(ConvergenceWarning, match="max_clusters=4 decided.*suggests 6"):
        assert SplitMergeKMeans(max_clusters=4).fit(X).n_clusters_ == 4


@pytest.mark.parametrize("name", ["a3", "s1", "s2", "s3", "s4", "unbalance", "d31", "r15"])
def test_public_sets(public_data, name):
    X = np.loadtxt(public_data / f"clustering-data-v1/sipu/{name}.data.gz")
    truth = np.loadtxt(public_data / f"clustering-data-v1/sipu/{name}.labels0.gz", int)
    model = SplitMergeKMeans().fit(X)
    assert model.n_clusters_ == truth.max()
    assert model.inertia_ <= 1.002 * reference.error(X, reference.lloyd(X, truth))
