"""Weights meet their rows by position, however Dask has cut either."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from inkspread import UALM
from samples import mixture

AB = ["a", "b"]
X = mixture(np.random.default_rng(5), 1200, 2)
FRAME = pd.DataFrame(X, columns=AB).assign(w=(X[:, 0] > 0) * 50 + np.arange(1200) % 7, c=0, d=1.5)

PAIRS = {
    "one frame": lambda read: (read()[AB], read().w),
    # Dask cannot compute a bare selection of Parquet columns that was persisted.
    "persisted rows": lambda read: ((read()[AB] * 1).persist(), read().w),
    "persisted weights": lambda read: (read()[AB], read().w.persist()),
    "two readings": lambda read: (read(AB), read(["w"]).w),
    "repartitioned": lambda read: (read()[AB], read().w.repartition(npartitions=2)),
    "another index": lambda read: (read()[AB], read().w.rename("v").reset_index(drop=True)),
    "array and series": lambda read: (read()[AB].to_dask_array(), read().w),
    "empty chunks": lambda read: (da.from_array(X, ((0, 150, 0, 1050, 0), 2)), read().w),
    "frame and array": lambda read: (read()[AB], da.from_array(FRAME.w.values, ((0, 7, 0, 1193),))),
    "weights in memory": lambda read: (read()[AB], FRAME.w.set_axis(FRAME.index[::-1])),
}


@pytest.fixture(params=["csv", "parquet"])
def read(request, tmp_path):
    """Reads FRAME from twelve files, each with an index from 0."""
    for start in range(0, 1200, 100):
        write = getattr(FRAME[start : start + 100], f"to_{request.param}")
        write(tmp_path / f"{start:04}.{request.param}", index=False)
    if request.param == "csv":
        return lambda columns=None: dd.read_csv(tmp_path / "*.csv", usecols=columns)
    return lambda columns=None: dd.read_parquet(tmp_path, columns=columns)


@pytest.mark.parametrize("pair", PAIRS)
def test_weights_give_the_fit_in_memory(read, pair):
    rows, weights = PAIRS[pair](read)
    model = UALM(0.05, 0.1).fit(rows, sample_weight=weights)
    expected = UALM(0.05, 0.1).fit(X, sample_weight=FRAME.w)
    assert_array_equal(model.cluster_sizes_, expected.cluster_sizes_)
    assert_array_equal(model.labels_.compute(), expected.labels_)


def test_what_cannot_be_paired_is_refused(read):
    frame = read()
    shuffled = frame.shuffle("w")
    for rows, weights, cause in [
        (frame[frame.a > 0][AB], frame.w, "values in one partition"),
        (frame[AB], frame.w.partitions[1:].persist(), "values, but X has 1200 rows"),
        (frame[AB], np.ones(5), "5 values, but X has 1200 rows"),
        (frame[AB], frame[["w"]], "one value per row"),
        (frame[AB], frame.w.sum(), "one value per row"),
        (shuffled[AB].persist(), shuffled.w, "shuffle"),
        (da.from_array(X), da.ma.masked_less(da.arange(1200), 1), "masked"),
    ]:
        with pytest.raises(ValueError, match=f"sample_weight .*{cause}"):
            UALM(bandwidth=0.1).fit(rows, sample_weight=weights)
