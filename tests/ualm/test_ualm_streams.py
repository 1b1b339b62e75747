import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from inkspread import UALM, load, save
from inkspread._ualm.tables import ConvertedTable
from samples import mixture, two_blobs

FIXED_GRIDS = [
    {"bandwidth": 0.05, "min_samples": 5},
    {"bandwidth": 0.05},
    {"ink_radius": 0.03, "threshold": 0.1, "bounds": ([-1, -1], [1, 1])},
    {"ink_radius": 0.03, "threshold": "mean", "bounds": (-1, 1), "outliers": "nearest"},
    {"bandwidth": 6000, "min_samples": 5, "coordinates": "lonlat"},
]


@pytest.fixture
def X():
    return mixture(np.random.default_rng(3), 3000, 2)


def assert_same_model(model, whole, X):
    assert_array_equal(model.predict(X), whole.labels_)
    assert_array_equal(model.cluster_sizes_, whole.cluster_sizes_)
    assert_array_equal(model.cluster_centers_, whole.cluster_centers_)


@pytest.mark.parametrize("params", FIXED_GRIDS)
@pytest.mark.parametrize("weighted", [False, True])
def test_chunks_in_any_order_give_one_fit(X, params, weighted):
    rng = np.random.default_rng(0)
    weights = rng.random(len(X)) * rng.integers(0, 3, len(X)) if weighted else np.ones(len(X))
    whole, model = UALM(**params).fit(X, sample_weight=weights), UALM(**params)
    for rows in np.split(rng.permutation(len(X)), np.sort(rng.integers(0, len(X), 9))):
        model.partial_fit(X[rows], sample_weight=weights[rows] if weighted else None)
    assert_same_model(model, whole, X)
    assert_array_equal(model.labels_, whole.labels_[rows])


@pytest.mark.parametrize("spread", [1, 1e4])
def test_a_long_stream_keeps_a_short_pile(spread):
    X = mixture(np.random.default_rng(0), 60_000, 2) * spread
    model = UALM(bandwidth=0.03, min_samples=2)
    for chunk in np.array_split(X, 150):
        assert len(model.partial_fit(chunk)._clustering.pile) < 32
    assert_same_model(model, UALM(bandwidth=0.03, min_samples=2).fit(X), X)


@pytest.mark.parametrize("n_chunks", [1, 2, 17])
def test_thin_parallel_bands_stay_apart_across_chunks(n_chunks):
    along = np.linspace(0, 100, 2000)
    X = np.vstack([np.column_stack([along, along]), np.column_stack([along, along + 4])])
    model = UALM(bandwidth=1, min_samples=3).partial_fit(X[:0])
    assert model.n_clusters_ == 0
    for chunk in np.array_split(X, n_chunks):
        model.partial_fit(chunk)
        assert model.n_clusters_ in (1, 2)
    assert_array_equal(model.predict(X), np.repeat([0, 1], 2000))


@pytest.mark.parametrize("params", FIXED_GRIDS)
def test_merged_models_give_one_fit_and_stay_as_they_were(X, params):
    first, second = UALM(**params).fit(X[:1000]), UALM(**params).partial_fit(X[1000:])
    before = first.cluster_sizes_.copy()
    assert_same_model(first.merge(second), UALM(**params).fit(X), X)
    assert_array_equal(first.cluster_sizes_, before)
    assert not hasattr(first.merge(second), "labels_")


@pytest.mark.parametrize("params", FIXED_GRIDS)
def test_a_loaded_model_goes_on(X, params, tmp_path):
    weights = np.random.default_rng(0).random(len(X))
    save(UALM(**params).partial_fit(X[:999], sample_weight=weights[:999]), tmp_path / "part.npz")
    model = load(tmp_path / "part.npz").partial_fit(X[999:], sample_weight=weights[999:])
    assert_same_model(model, UALM(**params).fit(X, sample_weight=weights), X)


@pytest.mark.parametrize("params", [{}, {"ink_radius": 0.1}, {"bounds": (0, 1)}])
def test_partial_fit_is_hidden_without_a_fixed_grid(params):
    with pytest.raises(AttributeError) as hidden:
        UALM(**params).partial_fit([[0]])
    assert "give bandwidth" in str(hidden.value.__cause__)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({"bandwidth": 1}, {"bandwidth": 2}, r"bandwidth is \(1.0, 1.0\) against \(2.0, 2.0\)"),
        ({"bandwidth": 1}, {"bandwidth": 1, "coordinates": "latlon"}, "coordinates is"),
        ({"bandwidth": 1}, {"bandwidth": 1, "bounds": (0, 1)}, "bounds is"),
        ({"bandwidth": 1}, {"ink_radius": 0.1}, "ink_radius is"),
        ({"ink_radius": 0.1}, {"ink_radius": 0.1}, "give bandwidth"),
        (
            {"ink_radius": 0.1, "bounds": (0, 1), "levels": 30},
            {"ink_radius": 0.1, "bounds": (0, 1), "levels": 40},
            "levels is",
        ),
    ],
)
def test_merge_says_what_differs(X, first, second, cause):
    with pytest.raises(ValueError, match=cause):
        UALM(threshold=0.1, **first).fit(X).merge(UALM(threshold=0.1, **second).fit(X))


def test_merge_compares_the_columns(X):
    named, swapped = (pd.DataFrame(X, columns=list(names)) for names in ("ab", "ba"))
    with pytest.raises(ValueError, match="columns differ"):
        UALM(bandwidth=1, threshold=0).fit(named).merge(UALM(bandwidth=1, threshold=0).fit(swapped))


@pytest.mark.parametrize(
    ("chunk", "weights", "cause"),
    [
        ([[1, 2, 3]], None, "3 features"),
        ([["a", "b"]], None, "convert"),
        ([[0, 0], [0, 139]], None, "latitude"),
        ([[0, 0]], [-1], "negative"),
        ([[0, 0], [1, 1]], [3e18, 3e18], "total"),
        ([[0, 0]], [3e18], "total"),
    ],
)
def test_a_bad_chunk_leaves_the_model_as_it_was(X, chunk, weights, cause):
    params = {"bandwidth": 6000, "threshold": 0.1, "coordinates": "lonlat"}
    model = UALM(**params).partial_fit(X, sample_weight=1e15)
    with pytest.raises(ValueError, match=cause):
        model.partial_fit(chunk, sample_weight=weights)
    assert_same_model(model, UALM(**params).fit(X, sample_weight=1e15), X)


def test_a_drop_too_large_is_refused_at_the_first_chunk(X):
    with pytest.raises(ValueError, match="levels=128"):
        UALM(0.05, 0.1, levels=10**6, bounds=(-5, 5)).partial_fit(X)


def test_changing_the_grid_in_mid_stream_raises(X):
    model = UALM(bandwidth=1, threshold=0.1).partial_fit(X)
    with pytest.raises(ValueError, match="bandwidth is"):
        model.set_params(bandwidth=2).partial_fit(X)


@pytest.mark.parametrize("params", [{}, {"ink_radius": 0.08, "threshold": 0.01}])
@pytest.mark.parametrize("dtype", [np.int16, ">f4"])
def test_a_mapped_file_of_another_type_is_read_in_blocks(tmp_path, monkeypatch, dtype, params):
    monkeypatch.setattr(ConvertedTable, "BLOCK_ROWS", 128)
    X = (two_blobs()[0] * 100).astype(dtype)
    weights = np.arange(len(X)) % 3
    np.save(tmp_path / "rows.npy", X)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    model = UALM(**params).fit(mapped, sample_weight=weights)
    expected = UALM(**params).fit(X.astype(float), sample_weight=weights)
    assert_array_equal(model.labels_, expected.labels_)
    assert_array_equal(model.score_samples(mapped), expected.score_samples(X.astype(float)))
