"""Models saved in each format still open whole. `expected.npz` has what they gave when saved."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from inkspread import load

FORMAT_1 = Path(__file__).parent / "saved" / "format1"


@pytest.fixture
def expected():
    with np.load(FORMAT_1 / "expected.npz") as arrays:
        return dict(arrays) | {"rows": pd.DataFrame(arrays["rows"], columns=["a", "b"])}


@pytest.mark.parametrize("name", ["ualm_default", "ualm_stream", "semiden", "kmeans"])
def test_format_1(expected, name):
    model = load(FORMAT_1 / f"{name}.npz")
    assert_array_equal(model.predict(expected["rows"]), expected[f"{name}.predict"])
    for attribute in ("labels_", "cluster_sizes_", "cluster_centers_", "cluster_bounds_"):
        assert_array_equal(getattr(model, attribute), expected[f"{name}.{attribute}"])


def test_a_stream_in_format_1_goes_on(expected):
    model = load(FORMAT_1 / "ualm_stream.npz")
    model.partial_fit(expected["rows"][:1] + 1000, sample_weight=[500])
    assert_array_equal(model.cluster_sizes_[0], 500)
    np.testing.assert_allclose(model.cluster_sizes_[1:], expected["ualm_stream.cluster_sizes_"])
