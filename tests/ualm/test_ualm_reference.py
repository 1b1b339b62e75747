"""Row-for-row agreement with the dense reference, on random inputs and parameters."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from inkspread import UALM
from reference import ualm as reference
from samples import mixture

MOST_LEVELS = {1: 300, 2: 70, 3: 26, 4: 13, 5: 9}
POLICIES = ["mean", "max", "median", "median_interval"]


def random_options(rng):
    return {
        "connectivity": str(rng.choice(["full", "face"])),
        "outliers": str(rng.choice(["sum", "mean", "keep", "nearest"])),
    }


def random_paper_case(seed, dims, **extra):
    rng = np.random.default_rng([seed, dims])
    X = mixture(rng, int(rng.integers(30, 300)), dims)
    if seed % 5 == 4:
        X = X.round(1)
    levels = rng.integers(MOST_LEVELS[dims] // 2, MOST_LEVELS[dims], dims if seed % 2 else None)
    weights = rng.integers(1, 40, len(X)) / 8 if seed % 3 == 0 else None
    ink_radius = rng.uniform(0.01, 0.05 * dims + 0.02)
    options = random_options(rng) | {"threshold": rng.choice([0, 0.05, 0.2, 0.5])}
    if seed % 4 == 3:
        options["min_cluster_size"] = 5
    model = UALM(ink_radius, levels=levels, **options, **extra).fit(X, sample_weight=weights)
    return X, model, *reference.paper(X, ink_radius, levels, weights, **options)


def assert_agreement(model, X, expected, cells_of):
    assert model.labels_.dtype == np.int32
    assert_array_equal(model.labels_, expected.predict(cells_of(X)))
    assert_array_equal(model.cluster_sizes_, expected.sizes)
    assert_array_equal(model.predict(X), model.labels_)
    own_cells = tuple(cells_of(X).T)
    assert_array_equal(model.rules_.predict(X), expected.cell_labels[own_cells])
    assert_array_equal(model.score_samples(X), expected.ink[own_cells] / expected.darkest)
    new = X[:60] * 1.3 + 0.01
    assert_array_equal(model.predict(new), expected.predict(cells_of(new)))
    new = (X[:60] + X[-60:][::-1].clip(X[:60] - 0.1, X[:60] + 0.1)) / 2
    assert_array_equal(model.predict(new), expected.predict(cells_of(new)))
    assert_array_equal(model.rules_.predict(new), expected.cell_labels[tuple(cells_of(new).T)])


@pytest.mark.parametrize("dims", [1, 2, 3, 4, 5])
def test_paper_grid(dims, instruction_set):
    for seed in range(12):
        X, model, expected, cells_of = random_paper_case(seed, dims, n_threads=1 + seed % 3)
        assert_agreement(model, X, expected, cells_of)


@pytest.mark.parametrize(("dims", "radius"), [(1, 4), (2, 3), (3, 3), (4, 3)])
def test_bandwidth_and_min_samples(dims, radius, instruction_set):
    for seed in range(6):
        rng = np.random.default_rng([seed, dims])
        X = mixture(rng, 250, dims)
        bandwidth = rng.uniform(0.01, 0.03, dims) * dims**2
        options = random_options(rng) | {"min_samples": int(rng.integers(1, 12))}
        model = UALM(bandwidth=bandwidth, **options).fit(X)
        assert_agreement(model, X, *reference.endless(X, bandwidth, radius, **options))


@pytest.mark.parametrize(
    ("dims", "levels", "n_rows"), [(1, 200_000, 90_000), (2, 1500, 70_000), (3, 110, 70_000)]
)
def test_inputs_large_enough_for_threads(dims, levels, n_rows, instruction_set):
    X = mixture(np.random.default_rng(dims), n_rows, dims)
    options = {"threshold": 0.004, "outliers": "keep"}
    counts = np.unique(
        reference.paper_cells(X, levels, X.min(axis=0), X.max(axis=0)),
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    cells, cell_of_row, weights = counts
    expected = reference.Reference(cells, (levels,) * dims, np.full(dims, 2), weights, **options)
    labels = expected.cell_labels[tuple(cells.T)][cell_of_row.ravel()]
    for n_threads in (1, 2, 3, 8):
        model = UALM(2 / levels, levels=levels, n_threads=n_threads, **options)
        assert_array_equal(model.fit_predict(X), labels)


@pytest.mark.parametrize(("dims", "levels"), [(6, 9), (7, 7)])
def test_corners_connect_in_many_dimensions(dims, levels):
    X = np.random.default_rng(dims).random((500, dims))
    expected, cells_of = reference.paper(X, 0.1, levels, threshold=0.45, outliers="keep")
    model = UALM(0.1, 0.45, levels=levels, outliers="keep").fit(X)
    assert model.n_clusters_ > 1
    assert_array_equal(model.labels_, expected.predict(cells_of(X)))


@pytest.mark.parametrize(("dims", "radius"), [(5, 2), (8, 2), (11, 3)])
def test_a_bandwidth_in_many_dimensions_inks_and_joins_occupied_cells(dims, radius):
    X, bandwidth = mixture(np.random.default_rng(dims), 400, dims), 0.035 * dims
    cells, radii = np.floor(X / (bandwidth / radius)), np.full(dims, radius)
    drops = reference.drop(cells[:, None] - cells, radii)
    kept = drops.sum(axis=1) >= 0.1 * drops.sum(axis=1).max()
    components = connected_components(drops[np.ix_(kept, kept)] > 0)[1]
    labels = UALM(bandwidth=bandwidth, threshold=0.1, outliers="keep").fit_predict(X)
    assert_array_equal(labels >= 0, kept)
    assert adjusted_rand_score(components, labels[kept]) == 1


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("dims", [1, 2, 3])
def test_narrow_paths_and_centers(dims, policy):
    for seed in range(5):
        _, model, expected, cells_of = random_paper_case(seed, dims, center_policy=policy)
        for cluster in range(min(model.n_clusters_, 4)):
            for axis, path in enumerate(model.narrow_paths(cluster)):
                cells = sorted(map(tuple, cells_of(path).tolist()))
                assert cells == sorted(expected.narrow_path(cluster, axis, policy))
            center = cells_of(model.cluster_centers_[cluster])
            assert tuple(center) == expected.center(cluster, policy)


@pytest.mark.parametrize("dims", [1, 2, 3, 4])
def test_rule_bounds_agree_with_the_cells_to_the_last_bit(dims):
    for seed in range(6):
        X, model, _, _ = random_paper_case(seed, dims)
        rules = model.rules_
        corners = np.vstack([rules.lower[:150], rules.upper[:150]])
        rows = np.vstack([X, corners, np.nextafter(corners, -np.inf)])
        meets = ((rules.lower <= rows[:, None]) & (rows[:, None] < rules.upper)).all(axis=2)
        assert meets.sum(axis=1).max() == 1
        by_comparison = np.where(meets.any(axis=1), rules.clusters[meets.argmax(axis=1)], -1)
        assert_array_equal(rules.predict(rows), by_comparison)


def test_mean_recipe_is_the_mean_darkness_of_the_inked_cells():
    X = mixture(np.random.default_rng(0), 300, 2)
    ink = reference.paper(X, 0.05, 100)[0].ink
    model = UALM(0.08, "mean", levels=100).fit(X)
    assert model.threshold_ == pytest.approx(ink[ink > 0].mean() / ink.max())
    assert_array_equal(model.labels_, UALM(0.08, model.threshold_, levels=100).fit_predict(X))


@pytest.mark.parametrize("seed", range(4))
def test_plateau_recipe_takes_the_first_steady_radius(seed):
    X = mixture(np.random.default_rng(seed), 200, 2)
    fits = {
        radius: reference.paper(X, radius / 80, 80, threshold=0.2, outliers="keep")[0].sizes
        for radius in range(2, 15)
    }
    steady = [
        radius
        for radius in range(3, 15)
        if len(fits[radius]) == len(fits[radius - 1])
        and fits[radius].sum() > fits[radius - 1].sum()
    ]
    assert UALM("plateau", 0.2, levels=80).fit(X).ink_radius_ == (steady or [4])[0] / 80
