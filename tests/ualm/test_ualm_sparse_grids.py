"""Grids with about as many cells as rows, which are counted by sorting and searched by sieve."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

from inkspread import UALM, _core, sweep

SCATTERED = {
    "one column": lambda rng, n: rng.uniform(0, 1e9, (n, 1)),
    "one key word": lambda rng, n: rng.normal(0, 3000, (n, 2)),
    "heavy tails": lambda rng, n: rng.standard_cauchy((n, 5)) * 100,
    "long ties in the first word": lambda rng, n: np.column_stack(
        [
            rng.integers(0, 3, n) * 2.0**58,
            rng.integers(0, 2, n) * 2.0**50,
            rng.integers(0, 50 * n, n),
        ]
    ),
    "constant columns": lambda rng, n: rng.normal(0, 1e7, (n, 4)) * [0, 1, 0, 0],
    "repeats": lambda rng, n: rng.normal(0, 1e9, (n // 3, 3))[rng.integers(0, n // 3, n)],
}


@pytest.mark.parametrize(("n_rows", "weighted"), [(3001, True), (70_003, False), (40_000, True)])
@pytest.mark.parametrize("shape", SCATTERED)
def test_scattered_rows_are_counted_exactly(shape, n_rows, weighted, instruction_set):
    rng = np.random.default_rng(n_rows)
    X = SCATTERED[shape](rng, n_rows)
    X[::97, -1] = np.nan
    dims = X.shape[1]
    grid = _core.Grid([0.0] * dims, [1.0] * dims, [0] * dims)
    weights = rng.integers(0, 4, n_rows).astype(float) if weighted else None
    counted = np.isfinite(X[:, -1]) & (True if weights is None else weights > 0)
    run = _core.Runtime(3, None)
    source = _core.Source(X, weights, (), (), _core.Coordinates.plain)

    counts, rows, n_non_finite = _core.quantize(source, grid, True, run)
    cells, tallies = counts.to_arrays()
    cell_of_row = rows.labels(np.arange(len(cells), dtype=np.int32), False, run)
    _core.Counts(cells, tallies)  # raises unless the cells are distinct and in order
    assert n_non_finite == len(X[::97])
    assert_array_equal(cell_of_row >= 0, counted)
    assert_array_equal(cells[cell_of_row[counted]], np.floor(X[counted]))
    expected = np.bincount(cell_of_row[counted], None if weights is None else weights[counted])
    assert_array_equal(tallies[0], expected)
    assert_array_equal(_core.quantize(source, grid, False, run)[0].to_arrays()[1], tallies)


def test_far_rows_among_scattered_ones_change_no_label():
    X = np.random.default_rng(0).random((5000, 3))
    model = UALM(bandwidth=0.03, min_samples=3)
    labels = model.fit_predict(X)
    assert labels.max() > 5
    far = [[1e300, 0.5, -1e300], [-1e300, 1e18, 0.5]]
    assert_array_equal(model.fit_predict(np.vstack([X, far])), [*labels, -1, -1])


@pytest.mark.parametrize("copies_apart", [0, 256, 2**32])
@pytest.mark.parametrize(("dims", "radius", "side"), [(5, 2, 14), (8, 2, 6), (12, 3, 4)])
def test_ink_and_links_in_many_dimensions(dims, radius, side, copies_apart, instruction_set):
    """Cells that are 256 apart look alike to the sieve."""
    rng = np.random.default_rng(dims)
    cells = rng.integers(0, side, (2500, dims))
    cells[::2, -2] += copies_apart
    first, second = KDTree(cells).query_pairs(radius, output_type="ndarray").T
    drops = np.floor(radius + 1 - np.linalg.norm(cells[first] - cells[second], axis=1))
    links = coo_array((drops, (first, second)), shape=(len(cells),) * 2).tocsr()
    ink = (links + links.T).sum(axis=1) + radius + 1

    model = UALM(bandwidth=radius, threshold=0, n_threads=2).fit(cells + 0.5)
    assert adjusted_rand_score(connected_components(links)[1], model.labels_) == 1
    assert_array_equal(model.score_samples(cells[:700] + 0.5), ink[:700] / ink.max())


@pytest.mark.parametrize("n_threads", [1, 3])
def test_ink_and_links_on_a_surface_with_a_wall_and_far_cells(n_threads):
    """The planes through the wall and the far cells are walked, and the others scanned."""
    rng = np.random.default_rng(0)
    ground = rng.integers(0, (60, 900, 9), (20_000, 3))
    wall = rng.integers((20, 300, 0), (23, 303, 900), (6000, 3))
    cells = np.vstack([ground, wall, [[40, 2**40, 0], [50, 5, 2**32 + 4], [55, 5, -(2**52)]]])
    first, second = KDTree(cells).query_pairs(3, output_type="ndarray").T
    offsets, shape = np.abs(cells[first] - cells[second]), (len(cells),) * 2
    drops = coo_array((np.floor(4 - np.linalg.norm(offsets, axis=1)), (first, second)), shape=shape)
    ink = (drops + drops.T).sum(axis=1) + 4
    near = np.linalg.norm(offsets + 1, axis=1) <= 4.5
    links = coo_array((np.ones(near.sum()), (first[near], second[near])), shape=shape)

    model = UALM(bandwidth=3, threshold=0, n_threads=n_threads).fit(cells + 0.5)
    assert model.n_clusters_ > 100
    assert adjusted_rand_score(connected_components(links)[1], model.labels_) == 1
    assert_array_equal(model.score_samples(cells + 0.5), ink / ink.max())
    assert_array_equal(model.score_samples(cells[::9] + 0.5), ink[::9] / ink.max())


def test_a_sweep_whose_pairs_repeat_each_other_equals_single_fits():
    X = np.random.default_rng(0).normal(size=(400, 3))
    table = sweep(X, [0.02, 0.1, 0.03, 0.02], [0.01, 0.5, 0.02, 0.5], levels=20)
    assert table["ink_radius"].tolist() == np.repeat([0.02, 0.1, 0.03, 0.02], 4).tolist()
    assert table["threshold"].tolist() == [0.01, 0.5, 0.02, 0.5] * 4
    for row, pair in enumerate(zip(table["ink_radius"], table["threshold"], strict=True)):
        model = UALM(*pair, levels=20).fit(X)
        assert table["n_clusters"][row] == model.n_clusters_
        assert table["noise_share"][row] == pytest.approx(np.mean(model.labels_ < 0))
        unlabelled = np.mean(model.rules_.predict(X) < 0)
        assert table["unlabelled_share"][row] == pytest.approx(unlabelled)
