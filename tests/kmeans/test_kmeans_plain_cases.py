"""Inputs whose clusters nobody would dispute, with the labels that generated them as the oracle."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from inkspread import SplitMergeKMeans
from reference.kmeans import random_layout

TRIANGLE = [[0, 0], [20, 0], [0, 20]]


def blobs(rng, centers, sizes, widths=1):
    truth = np.repeat(np.arange(len(centers)), sizes)
    widths = np.broadcast_to(widths, len(centers))
    return rng.normal(np.array(centers)[truth], widths[truth, None]), truth


def whole_numbers(rng, centers, sizes, spread):
    truth = np.repeat(np.arange(len(centers)), sizes)
    return np.c_[np.array(centers)[truth] + rng.integers(-spread, spread + 1, len(truth))], truth


def rounded(X, truth, step):
    return step * np.round(X / step), truth


def repeated(X, truth, repeats):
    return X.repeat(repeats, axis=0), truth.repeat(repeats)


def scattered(rng, count, n_columns=2):
    return rng.uniform(0, 100, (count, n_columns)), np.arange(count)


def two_cubes(rng):
    X = np.r_[rng.uniform(0, 1, (1000, 3)), rng.uniform(10, 10.4, (1000, 3))]
    return X, np.arange(2000) // 1000


def with_round_off_column(rng):
    X, truth = blobs(rng, TRIANGLE, 500)
    return np.c_[X, np.where(rng.random(len(X)) < 0.5, 0.3, 0.1 + 0.2)], truth


CASES = {
    "a row of blobs": lambda rng: blobs(rng, [[50 * i, 0] for i in range(8)], 100),
    "unequal widths": lambda rng: blobs(rng, TRIANGLE, 500, [1, 0.1, 0.1]),
    "unequal sizes": lambda rng: blobs(rng, [[0, 0], [10, 0]], [10_000, 100]),
    "a narrow, light pair beside heavy blobs": lambda rng: blobs(
        rng, [[0, 0], [20, 0], [0, 20], [0, 20.5]], [20_000, 20_000, 20, 20], [1, 1, 0.05, 0.05]
    ),
    "two cubes": two_cubes,
    "a column of round-off": with_round_off_column,
    "rounded, one column": lambda rng: rounded(*blobs(rng, [[0], [10], [20]], 500), 1),
    "rounded coarsely": lambda rng: rounded(*blobs(rng, TRIANGLE, 500), 2),
    "a short list": lambda rng: whole_numbers(rng, [15, 55, 90, 135], [5, 8, 5, 4], 3),
    "nine numbers": lambda rng: whole_numbers(rng, [20, 35, 90], [4, 3, 2], 2),
    "11 repeated points": lambda rng: repeated(*scattered(rng, 11, 1), 100),
    "20 repeated points": lambda rng: repeated(*scattered(rng, 20), rng.integers(20, 200, 20)),
    "50 repeated points": lambda rng: repeated(*scattered(rng, 50, 3), 100),
    "small blobs of repeated rows": lambda rng: repeated(*blobs(rng, TRIANGLE, 15), 100),
    "large blobs of repeated rows": lambda rng: repeated(*blobs(rng, TRIANGLE, 300), 5),
}

CLOUDS = {
    "Student's t": lambda rng: rng.normal(size=(10_000, 2)) / rng.chisquare(3, (10_000, 1)) ** 0.5,
    "heavy tails, stretched": lambda rng: rng.standard_t(3, (500, 4)) * [8, 4, 2, 1],
    "Laplace": lambda rng: rng.laplace(size=(2000, 1)),
    "rounded": lambda rng: rng.normal(size=(2000, 2)).round(),
    "dice": lambda rng: rng.integers(1, 7, (2000, 2)),
    "repeated rows": lambda rng: rng.normal(size=(200, 2)).repeat(50, axis=0),
}


@pytest.mark.parametrize("make", CASES.values(), ids=CASES)
def test_finds_plain_clusters(make):
    for seed in range(5):
        X, truth = make(np.random.default_rng(seed))
        model = SplitMergeKMeans().fit(X)
        assert model.n_clusters_ == truth.max() + 1
        assert adjusted_rand_score(truth, model.labels_) > 0.99


@pytest.mark.parametrize("make", CLOUDS.values(), ids=CLOUDS)
def test_a_symmetric_cloud_is_one_cluster(make):
    for seed in range(5):
        assert SplitMergeKMeans().fit(make(np.random.default_rng(seed))).n_clusters_ == 1


@pytest.mark.parametrize(
    "draw",
    [lambda rng: rng.lognormal(0, 0.7, (1000, 2)), lambda rng: rng.beta(2, 4, (1000, 2)) * [5, 1]],
    ids=["heavy tail", "light tail"],
)
def test_a_skewed_cloud_gets_segments_and_its_history_leads_to_them(draw):
    model = SplitMergeKMeans().fit(draw(np.random.default_rng(0)))
    assert 3 <= model.n_clusters_ <= 12
    steps = np.where(model.history_["action"] == "split", 1, -1)
    assert np.array_equal(model.history_["n_clusters"], 1 + np.cumsum(steps))
    assert steps.sum() + 1 == model.n_clusters_


def test_a_few_rows_apart_do_not_cost_a_skewed_table_its_segments():
    rng = np.random.default_rng(0)
    X = np.r_[rng.lognormal(0, 0.5, (2000, 2)), rng.normal(-2, 0.05, (15, 2))]
    assert 3 <= SplitMergeKMeans().fit(X).n_clusters_ <= 12


@pytest.mark.parametrize(
    "groups",
    [
        [[19, 19], [35, 35, 35], [88, 89, 91, 91]],
        [[20, 20, 20, 20], [34, 36, 36], [91, 91]],
        [[19, 20, 20, 21], [35, 35, 35], [91, 91]],
        [[9, 9, 10], [78, 80, 80]],
    ],
)
def test_ties_in_a_short_list_count_as_rows(groups):
    labels = SplitMergeKMeans().fit_predict(np.concatenate(groups)[:, None])
    assert adjusted_rand_score(np.repeat(range(len(groups)), list(map(len, groups))), labels) == 1


@pytest.mark.parametrize("seed", range(30))
def test_random_layouts_of_unequal_clusters(seed):
    X, truth = random_layout(seed)
    model = SplitMergeKMeans().fit(X)
    assert model.n_clusters_ == truth.max() + 1
    assert adjusted_rand_score(truth, model.labels_) > 0.999


def test_uneven_weights_are_not_taken_for_clusters():
    rng = np.random.default_rng(0)
    X, truth = blobs(rng, TRIANGLE, 100)
    labels = SplitMergeKMeans().fit_predict(X, sample_weight=rng.lognormal(3, 1.5, len(X)))
    assert adjusted_rand_score(truth, labels) == 1


@pytest.mark.parametrize("name", ["us_judge_ratings", "eastwest_airlines"])
def test_the_papers_tables_get_a_few_segments(public_data, name):
    with np.load(public_data / "real" / f"{name}.npz") as arrays:
        assert 3 <= SplitMergeKMeans().fit(arrays["X"]).n_clusters_ <= 12
