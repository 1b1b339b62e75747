import math
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

from inkspread import metrics
from reference import metrics as reference

INTERNAL = ["silhouette", "dunn", "davies_bouldin", "calinski_harabasz", "explained_variance"]
NAN, INF = math.nan, math.inf

_rng = np.random.default_rng(0)
LABELS = _rng.integers(0, 3, 300)
BLOBS = np.round(_rng.normal(0, 4, (300, 2)) + 100 * np.array([[0, 0], [1, 0], [0, 1]])[LABELS])


def internal(X, labels):
    scores = metrics.evaluate(X, labels)
    return [scores[name] for name in INTERNAL]


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


FORMS = {
    "float32": lambda X: X.astype(np.float32),
    "float32 + 4e6": lambda X: X.astype(np.float32) + np.float32(4e6),
    "+ 1e15": lambda X: X + 1e15,
    "- 1e15": lambda X: X - 1e15,
    "* 1e-150": lambda X: X * 1e-150,
    "* 1e150": lambda X: X * 1e150,
    "* 1e306": lambda X: X * 1e306,
    "subnormal": lambda X: X * 5e-324,
    "constant column": lambda X: np.c_[X * 1e-100, np.full(len(X), 1e300)],
    "500 columns": lambda X: np.tile(X, 250),
    "Fortran": np.asfortranarray,
    "slice": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "negative strides": lambda X: X[::-1].copy()[::-1, ::-1],
    "byte-swapped": lambda X: X.astype(">f8"),
    "read-only": read_only,
    "unaligned": unaligned,
    "integer": lambda X: X.astype(np.int16),
    "list": lambda X: X.tolist(),
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_rows_in_any_form_or_unit(form):
    assert internal(form(BLOBS), LABELS) == pytest.approx(internal(BLOBS, LABELS), rel=1e-12)


def test_memory_mapped_input_is_left_as_it_was(tmp_path):
    np.save(tmp_path / "X.npy", BLOBS)
    X, labels = np.load(tmp_path / "X.npy", mmap_mode="r+"), LABELS.astype(np.int32)
    assert internal(X, labels) == internal(BLOBS, LABELS)
    assert np.array_equal(X, BLOBS)
    assert np.array_equal(labels, LABELS)


def test_shuffled_rows():
    order = np.random.default_rng(1).permutation(300)
    assert internal(BLOBS[order], LABELS[order]) == pytest.approx(internal(BLOBS, LABELS))


@pytest.mark.parametrize("value", [0, 1e12, 1e300, NAN, INF, -INF])
def test_noise_rows_may_hold_anything(value):
    X, labels = np.insert(BLOBS, 7, value, axis=0), np.insert(LABELS, 7, -1)
    assert internal(X, labels) == internal(BLOBS, LABELS)
    assert metrics.evaluate(X, labels)["noise_share"] == 1 / 301


@pytest.mark.parametrize("value", [1e12, 1e300])
def test_a_far_row_in_a_cluster_of_its_own(value):
    X, labels = np.r_[BLOBS, [[value, value]]], np.r_[LABELS, 3]
    silhouette, dunn, davies_bouldin, _, explained = internal(X, labels)
    assert silhouette == pytest.approx(reference.silhouette(BLOBS, LABELS) * 300 / 301)
    assert dunn == pytest.approx(reference.dunn(BLOBS, LABELS))
    assert davies_bouldin == pytest.approx(reference.davies_bouldin(BLOBS, LABELS) * 3 / 4)
    assert explained == pytest.approx(1)


@pytest.mark.parametrize("value", [NAN, INF, -INF])
@pytest.mark.parametrize("name", [*INTERNAL, "evaluate"])
def test_a_non_finite_row_in_a_cluster_is_refused(name, value):
    X, labels = BLOBS.copy(), LABELS.copy()
    X[[3, 41], 1], labels[3] = value, -1
    with pytest.raises(ValueError, match="NaN or infinity in row 41"):
        getattr(metrics, name)(X, labels)


SITES = np.tile([[0.1, 0.7], [0.2, -0.0], [0.3, 0.7]], (300, 1))
ADJACENT = np.tile([[0.1], [np.nextafter(0.1, 1)]], (15_000, 1))


@pytest.mark.parametrize(
    ("X", "labels", "expected"),
    [
        pytest.param(BLOBS, np.full(300, -1), [NAN] * 5, id="all noise"),
        pytest.param(BLOBS, np.zeros(300), [NAN] * 4 + [0], id="one cluster"),
        pytest.param([[0], [1], [5]], [0, 1, 2], [0, INF, 0, NAN, 1], id="singletons"),
        pytest.param([[4]], [0], [NAN] * 4 + [0], id="one row"),
        pytest.param([[4], [5]], [0, 1], [0, INF, 0, NAN, 1], id="two rows"),
        pytest.param(SITES, np.arange(900) % 3, [1, INF, 0, INF, 1], id="three sites"),
        pytest.param(ADJACENT, np.arange(30_000) % 2, [1, INF, 0, INF, 1], id="adjacent doubles"),
        pytest.param(np.full((90, 2), 0.1), np.arange(90) % 4, [0] * 5, id="all rows equal"),
        pytest.param([[0.0], [-0.0]] * 2, [0, 1] * 2, [0] * 5, id="signed zeros"),
        pytest.param([[-1], [1], [-2], [2]], [0, 0, 1, 1], [-0.25, 0.25, 0, 0, 0], id="one centre"),
    ],
)
def test_degenerate_cases_have_their_documented_values(X, labels, expected):
    assert internal(X, labels) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("name", INTERNAL)
def test_too_few_clusters_are_refused(name):
    labels = [-1, -1, -1] if name == "explained_variance" else [-1, 4, 4]
    with pytest.raises(ValueError, match="or more clusters besides noise"):
        getattr(metrics, name)([[0], [1], [2]], labels)


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (np.empty((0, 2)), [], "1 to"),
        (np.empty((2, 0)), [0, 1], "0 feature"),
        ([0, 1], [0, 1], "2D array"),
        (BLOBS, LABELS[1:], "X has 300 rows, but labels has 299"),
    ],
)
def test_bad_shapes_are_refused(X, labels, message):
    with pytest.raises(ValueError, match=message):
        metrics.evaluate(X, labels)


def test_a_snake_of_70_000_tiny_clusters():
    labels = np.arange(210_000) // 3
    X = np.c_[np.arange(210_000) + 2.0 * labels, np.zeros(210_000)]
    scores = metrics.evaluate(X, labels, exact=True)
    assert scores["dunn"] == 3 / 2
    assert scores["davies_bouldin"] == pytest.approx(2 * (2 / 3) / 5)
    assert scores["silhouette"] == pytest.approx((2 * (1 - 1.5 / 4) + (1 - 1 / 5)) / 3, abs=1e-5)


def test_dunn_of_two_large_rings():
    angles = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    dunn = metrics.dunn(np.r_[ring, 1.5 * ring], np.repeat([0, 1], len(ring)))
    assert dunn == pytest.approx(0.5 / 3, rel=1e-12)


def test_python_threads_share_the_input():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: internal(BLOBS, LABELS), range(200)))
    assert results == [internal(BLOBS, LABELS)] * 200


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:.*fork:RuntimeWarning")
def test_forked_children():
    expected = internal(BLOBS, LABELS)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.starmap_async(internal, [(BLOBS, LABELS)] * 2).get(60) == [expected] * 2


def test_ctrl_c_stops_a_silhouette_that_would_take_minutes(ctrl_c):
    X = np.random.default_rng(0).random((1_000_000, 2))
    timer = threading.Timer(0.3, ctrl_c)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        metrics.silhouette(X, X[:, 0] > 0.5)
    timer.join()
    assert metrics.silhouette(BLOBS, LABELS) == pytest.approx(reference.silhouette(BLOBS, LABELS))


def test_progress_bar(capsys):
    metrics.evaluate(BLOBS, LABELS, verbose=True)
    assert "evaluate: 100%" in capsys.readouterr().err
