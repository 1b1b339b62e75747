"""Numbered columns, times, text and masks, on every estimator and metric."""

import pickle
from decimal import Decimal
from functools import partial

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, load, metrics, plot, save, sweep
from samples import two_blobs

X, TRUTH = two_blobs(300)
X[:, 1] *= -1
TIMES = np.datetime64("2024-01-01", "s") + (X[:, 0] * 86_400).astype("m8[s]")
INTERNAL = [
    metrics.silhouette,
    metrics.dunn,
    metrics.davies_bouldin,
    metrics.calinski_harabasz,
    metrics.explained_variance,
    metrics.evaluate,
]
READERS = [
    UALM().fit,
    SemiDen().fit,
    DBSCAN().fit,
    SplitMergeKMeans().fit,
    partial(sweep, ink_radii=[0.1], thresholds=[0.1]),
    *(partial(index, labels=TRUTH) for index in INTERNAL),
]
TIME_FORMS = {
    "array": lambda times: times[:, None],
    "durations": lambda times: (times - TIMES.min())[:, None],
    "lists": lambda times: [[time] for time in times],
    "masked": lambda times: np.ma.array(TIMES[:, None], mask=np.isnat(times)),
    "pandas": lambda times: pd.DataFrame({"when": times}),
    "zoned": lambda times: pd.DataFrame({"when": pd.DatetimeIndex(times, tz="Asia/Tokyo")}),
    "polars": lambda times: pl.DataFrame({"when": times.astype("M8[ms]")}),
    "polars dates": lambda times: pl.DataFrame({"when": times.astype("M8[D]")}),
}


def masked(values):
    return np.ma.array(values, mask=np.arange(len(values)) == 1)


@pytest.mark.parametrize("numbers", [[0, 1], [7.5, 3.5], [("a", 1), ("a", 2)]])
def test_numbered_columns_in_another_order_raise(make, numbers, tmp_path):
    frame = pd.DataFrame(X, columns=pd.Index(numbers))
    model = make().fit(frame)
    save(model, tmp_path / "model.npz")
    for one in (model, load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert_array_equal([one.predict(frame), one.predict(X)], [model.labels_] * 2)
        with pytest.raises(ValueError, match="same order"):
            one.predict(frame.iloc[:, ::-1])
    assert_array_equal(model.fit(X[:, ::-1]).predict(frame.iloc[:, ::-1]), model.labels_)


def test_every_call_compares_numbered_columns():
    frame, make = pd.DataFrame(X), partial(UALM, bandwidth=1)
    ualm, kmeans = make().fit(frame), SplitMergeKMeans().fit(frame)
    for call in [
        ualm.score_samples,
        ualm.partial_fit,
        ualm.rules_.predict,
        ualm.with_threshold(0.1).predict,
        lambda other: ualm.merge(make().fit(other)),
        lambda other: ualm.predict(dd.from_pandas(other, 2)),
        kmeans.transform,
        kmeans.score,
    ]:
        with pytest.raises(ValueError, match="were 0, 1 and are now 1, 0"):
            call(frame[[1, 0]])


def test_a_plot_finds_numbered_columns_in_any_order():
    frame = pd.DataFrame(X)
    model = SplitMergeKMeans().fit(frame)
    axes = [plot.clusters(one, model, ax=Figure().add_subplot()) for one in (frame, frame[[1, 0]])]
    assert axes[0].axis() == axes[1].axis()


@pytest.mark.parametrize("form", TIME_FORMS)
def test_nat_is_a_missing_value(form):
    is_missing = np.arange(len(X)) < 40
    table = TIME_FORMS[form](np.where(is_missing, np.datetime64("NaT"), TIMES))
    for model in (UALM(), SemiDen()):
        with pytest.warns(UserWarning, match="40 rows"):
            labels = model.fit_predict(table)
        assert_array_equal(labels[is_missing], -1)
        assert_array_equal(labels[~is_missing], model.fit_predict(table[40:]))
    for read in [SplitMergeKMeans().fit, *(partial(one, labels=TRUTH) for one in INTERNAL)]:
        with pytest.raises(ValueError, match="NaN"):
            read(table)


@pytest.mark.parametrize("kind", [UALM, SemiDen, SplitMergeKMeans])
def test_the_unit_of_times_does_not_matter(kind):
    days = TIMES.astype("M8[D]")[:, None]
    model = kind().fit(days)
    assert model.n_clusters_ > 1
    for unit in ("s", "us", "ns"):
        assert_array_equal(model.predict(days.astype(f"M8[{unit}]")), model.labels_)


@pytest.mark.parametrize("kind", [UALM, SemiDen, SplitMergeKMeans])
@pytest.mark.parametrize("form", ["array", "lists", "pandas", "zoned"])
def test_a_model_of_the_first_release_reads_times_in_their_own_unit(kind, form, tmp_path):
    # That release fitted on the counts of seconds, and saved no unit.
    table, seconds = TIME_FORMS[form](TIMES), TIMES.astype(np.int64)
    fitted = kind().fit(
        pd.DataFrame({"when": seconds}) if hasattr(table, "columns") else np.c_[seconds]
    )
    state = fitted.__getstate__()
    del state["arrays"]["time_unit"]
    old = kind()
    old.__setstate__(state)
    save(old, tmp_path / "model.npz")
    for model in (old, load(tmp_path / "model.npz")):
        assert_array_equal(model.predict(table), fitted.labels_)
    if kind is UALM and form == "pandas":
        with pytest.raises(ValueError, match=r"'when' of X holds times.*their own unit"):
            old.predict(dd.from_pandas(table, 2))
    assert_array_equal(old.fit(table).predict(table), kind().fit_predict(table))


def test_dask_frames_that_are_read_whole_keep_their_names_and_types():
    named = dd.from_pandas(pd.DataFrame(X, columns=["a", "b"]), 2)
    for kind in (SemiDen, DBSCAN, SplitMergeKMeans):
        with pytest.raises(ValueError, match="same order"):
            kind().fit(named).predict(named[["b", "a"]])
    is_missing = np.arange(len(X)) < 40
    times = dd.from_dict({"when": np.where(is_missing, np.datetime64("NaT"), TIMES)}, 2)
    with pytest.warns(UserWarning, match="40 rows"):
        assert_array_equal(SemiDen().fit_predict(times)[is_missing], -1)
    with pytest.raises(ValueError, match="holds times, but eps"):
        DBSCAN().fit(times)
    for read in [SplitMergeKMeans().fit, *(partial(one, labels=TRUTH) for one in INTERNAL)]:
        with pytest.raises(ValueError, match="NaN"):
            read(times)


def test_times_among_objects_are_refused():
    frame = pd.DataFrame({"a": X[:, 0], "bad": pd.Series(list(TIMES), dtype=object)})
    for read in READERS:
        for table, column in [(list(zip(X[:, 0], TIMES, strict=True)), "1"), (frame, "'bad'")]:
            with pytest.raises(ValueError, match=f"Column {column} of X holds times"):
                read(table)


def test_a_list_of_masked_rows_keeps_its_masks():
    rows = list(np.ma.array(X, mask=np.arange(X.size) < 80))
    with pytest.warns(UserWarning, match="40 rows"):
        assert_array_equal(UALM().fit_predict(rows)[:40], -1)


@pytest.mark.parametrize("form", [*TIME_FORMS, "dask"])
@pytest.mark.parametrize(("name", "value"), [("bandwidth", 3600), ("bounds", (0, 1e9))])
def test_times_are_not_measured_by_plain_numbers(form, name, value):
    forms = TIME_FORMS | {"dask": lambda times: dd.from_dict({"when": times}, 2)}
    table = forms[form](TIMES)
    column = "'when'" if hasattr(table, "columns") else "0"
    with pytest.raises(ValueError, match=f"Column {column} of X holds times, but {name}"):
        UALM(**{name: value}).fit(table)


@pytest.mark.parametrize("form", TIME_FORMS)
def test_times_are_not_measured_by_eps(form):
    for call in (DBSCAN().fit, DBSCAN().fit(X[:, :1]).predict):
        with pytest.raises(ValueError, match="holds times, but eps"):
            call(TIME_FORMS[form](TIMES))


def test_sweep_and_predict_refuse_times_against_plain_numbers():
    with pytest.raises(ValueError, match="holds times, but bounds"):
        sweep(TIMES[:, None], [0.1], [0.1], bounds=(0, 1e9))
    with pytest.raises(ValueError, match="holds times, but bandwidth"):
        UALM(bandwidth=1).fit(X[:, :1]).predict(TIMES[:, None])


BAD_FRAMES = {
    "text": pd.DataFrame({"a": X[:, 0], "bad": "word"}),
    "categories": pd.DataFrame({"a": X[:, 0], "bad": pd.Categorical(["word"] * len(X))}),
    "times": pd.DataFrame({"a": X[:, 0], "bad": TIMES}),
    "NA": pd.DataFrame({"a": X[:, 0], "bad": np.array([*X[1:, 1], pd.NA], object)}),
    "complex": pd.DataFrame({"a": X[:, 0], "bad": 1j}),
    "polars text": pl.DataFrame({"a": X[:, 0], "bad": "word"}),
    "polars times": pl.DataFrame({"a": X[:, 0], "bad": TIMES.astype("M8[ms]")}),
    "polars lists": pl.DataFrame({"a": X[:, 0], "bad": X}),
}


@pytest.mark.parametrize("name", BAD_FRAMES)
def test_a_bad_column_is_named(name):
    for read in READERS:
        with pytest.raises(ValueError, match="Column 'bad'"):
            read(BAD_FRAMES[name])


@pytest.mark.parametrize("name", ["text", "times"])
def test_a_bad_column_of_a_dask_frame_is_named(name):
    with pytest.raises(ValueError, match="Column 'bad'"):
        UALM().fit(dd.from_pandas(BAD_FRAMES[name], 2))


@pytest.mark.parametrize("convert", [pd.Categorical, lambda column: list(map(Decimal, column))])
def test_numbers_in_other_types_of_column_are_read(make, convert):
    rows = X.round()
    frame = pd.DataFrame({"a": pd.array(rows[:, 0], "Int64"), "b": convert(rows[:, 1])})
    assert_array_equal(make().fit_predict(frame), make().fit_predict(rows))


def test_masks_are_refused_where_no_value_may_be_missing():
    weights, labels, pair = masked(np.ones(len(X))), masked(TRUTH), masked([1, 2])
    external = [metrics.accuracy, metrics.f_measure, metrics.adjusted_mutual_info]
    for name, call in [
        ("sample_weight", partial(UALM().fit, X, None, weights)),
        ("sample_weight", partial(UALM().fit, dd.from_array(X), None, weights)),
        ("sample_weight", partial(UALM(bandwidth=1).partial_fit, X, None, weights)),
        ("sample_weight", partial(SplitMergeKMeans().fit, X, None, weights)),
        ("sample_weight", partial(DBSCAN().fit, X, None, weights)),
        ("sample_weight", partial(DBSCAN().fit, X, None, da.from_array(weights))),
        ("feature_weights", partial(SemiDen(feature_weights=pair).fit, X)),
        ("bandwidth", partial(UALM(bandwidth=pair).fit, X)),
        ("bounds", partial(UALM(bounds=pair).fit, X)),
        ("labels", partial(sweep, X, [0.1], [0.1], labels)),
        *(("labels", partial(index, X, labels)) for index in INTERNAL),
        *(("labels", partial(index, TRUTH, labels)) for index in external),
        *(("truth", partial(index, labels, TRUTH)) for index in external),
    ]:
        with pytest.raises(ValueError, match=f"{name} is masked at position 1"):
            call()
    assert metrics.accuracy(np.ma.array(TRUTH, mask=False), TRUTH) == 1
