"""Models saved in each format still open whole. `expected.npz` has what they gave when saved."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from inkspread import load

SAVED = Path(__file__).parent / "saved"
FORMAT_1, FORMAT_2 = SAVED / "format1", SAVED / "format2"
NAMES = ["ualm_default", "ualm_stream", "semiden", "kmeans"]


def expected_in(folder):
    with np.load(folder / "expected.npz") as arrays:
        return dict(arrays) | {"rows": pd.DataFrame(arrays["rows"], columns=["a", "b"])}


@pytest.mark.parametrize(
    ("folder", "name"), [*product([FORMAT_1, FORMAT_2], NAMES), (FORMAT_2, "dbscan")]
)
def test_a_saved_model_opens_whole(folder, name):
    model, expected = load(folder / f"{name}.npz"), expected_in(folder)
    assert_array_equal(model.predict(expected["rows"]), expected[f"{name}.predict"])
    for attribute in ("labels_", "cluster_sizes_", "cluster_centers_", "cluster_bounds_"):
        assert_array_equal(getattr(model, attribute), expected[f"{name}.{attribute}"])


@pytest.mark.parametrize("name", ["ualm_default", "semiden"])
def test_the_tree_is_in_format_2_alone(name):
    model, expected = load(FORMAT_2 / f"{name}.npz"), expected_in(FORMAT_2)
    assert_array_equal(model.with_clusters(5).labels_, expected[f"{name}.five"])
    assert_allclose(model.predict_proba(expected["rows"]), expected[f"{name}.proba"], atol=1e-5)
    with pytest.raises(ValueError, match="Refit"):
        load(FORMAT_1 / f"{name}.npz").with_clusters(5)


def test_a_stream_in_format_1_goes_on():
    expected = expected_in(FORMAT_1)
    model = load(FORMAT_1 / "ualm_stream.npz")
    model.partial_fit(expected["rows"][:1] + 1000, sample_weight=[500])
    assert_array_equal(model.cluster_sizes_[0], 500)
    assert_allclose(model.cluster_sizes_[1:], expected["ualm_stream.cluster_sizes_"])
