import re
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans
from samples import two_blobs


@pytest.mark.parametrize(
    "model", [UALM(bandwidth=2, min_samples=2), SemiDen(), DBSCAN(), SplitMergeKMeans()]
)
def test_the_table_agrees_with_grouping_the_rows(model):
    with pytest.raises(NotFittedError):
        model.summary()
    X = pd.DataFrame(two_blobs()[0], columns=["a", "size"])
    table = model.fit(X).summary().to_frame()
    groups = X[model.labels_ >= 0].groupby(model.labels_[model.labels_ >= 0])
    assert_array_equal(table["size"], groups.size())
    for part, expected in [("center", groups.mean()), ("min", groups.min()), ("max", groups.max())]:
        assert_allclose(table[[f"a_{part}", f"size_{part}"]], expected, atol=0.8)


def test_text_needs_no_pandas_and_keeps_the_digits_that_differ(monkeypatch):
    X = 5_400_000 + np.array([[0], [0.25], [0.5], [7], [7.5]])
    summary = SplitMergeKMeans(2).fit(X, sample_weight=[1, 1, 1, 0.75, 0.75]).summary()
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert str(summary).splitlines() == [
        "cluster   size     x0 center                     x0 range",
        "      0      3   5400000.250   5400000.000 to 5400000.500",
        "      1    1.5   5400007.250   5400007.000 to 5400007.500",
    ]


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_extreme_scales_stay_short(scale):
    line = str(SplitMergeKMeans(1).fit(np.array([[1], [3]]) * scale).summary()).splitlines()[1]
    assert float(line.split()[2]) == pytest.approx(2 * scale, abs=0)
    assert len(line) < 60


@pytest.mark.parametrize("coordinates", ["lonlat", "latlon"])
@pytest.mark.parametrize("n_wide", [0, 3])
def test_a_box_across_longitude_180_keeps_its_digits(coordinates, n_wide):
    narrow = np.c_[np.linspace(179.98, 180.03, 50_000), np.zeros(50_000)]
    wide = [np.c_[np.linspace(0, 110, 30_000), np.full(30_000, 80 + i)] for i in range(n_wide)]
    X = np.vstack([narrow, *wide])[:, :: 1 if coordinates == "lonlat" else -1]
    model = UALM(bandwidth=300, min_samples=1, coordinates=coordinates).fit(X)
    assert model.n_clusters_ == 1 + n_wide
    ranges = re.findall(r"(\S+) to +(\S+)", str(model.summary()).splitlines()[1])
    west, east = map(float, ranges[coordinates == "latlon"])
    assert (west, east) == pytest.approx((179.98, -179.97), abs=0.002)


def test_long_and_empty_tables():
    X = np.arange(0.0, 300, 10)[:, None]
    summary = UALM(bandwidth=1, min_samples=1).fit(X).summary()
    assert str(summary).splitlines()[21:] == ["... and 10 more"]
    assert len(summary.to_text().splitlines()) == len(summary) + 1 == 31
    empty = UALM(bandwidth=1, min_samples=9).fit(X).summary()
    assert str(empty) == "no clusters"
    assert empty.to_frame().shape == (0, 4)
