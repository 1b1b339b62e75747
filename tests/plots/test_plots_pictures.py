"""The pictures are drawn, and their pixels read back at known places."""

import base64
import io
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from mpl_toolkits.mplot3d import proj3d
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, plot, sweep
from inkspread.plot._style import NOISE_GREY, PALETTE
from samples import two_blobs

WHITE = (1, 1, 1)


def picture(ax):
    """RGB from 0 to 1, with the bottom row first."""
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255


def colors_at(ax, places):
    pixels = picture(ax)
    if ax.name == "3d":
        places = np.transpose(proj3d.proj_transform(*np.transpose(places), ax.M)[:2])
    x, y = ax.transData.transform(places).astype(int).T
    return pixels[y, x]


def shows(ax, color):
    return (np.abs(picture(ax) - color).max(axis=2) < 0.02).any()


def marked_centers(ax):
    return next(line for line in ax.lines if line.get_gid() == "centers").get_xydata()


def ualm(X, **params):
    return UALM(**{"bandwidth": 1.5, "min_samples": 4} | params).fit(X)


@pytest.mark.parametrize("n_columns", [2, 3])
def test_each_row_has_the_color_of_its_label(n_columns):
    X = np.array([[0, 0, 0], [9, 1, 2], [3, 7, 8], [8, 8, 5]])[:, :n_columns]
    ax = plot.clusters(X, [1, 0, 2, -1], centers=False, dot_size=8)
    found = colors_at(ax, X)
    assert_allclose(found[:3], PALETTE[[1, 0, 2]], atol=0.01)
    assert np.ptp(found[3]) < 0.01
    assert NOISE_GREY[0] - 0.01 < found[3, 0] < 0.9


def test_the_picture_follows_a_zoom_and_a_log_scale():
    X = [[1, 1], [1.01, 1.01], [10, 10]]
    ax = plot.clusters(X, [0, 1, 2], centers=False)
    picture(ax)
    ax.set(xlim=(0.99, 1.02), ylim=(0.99, 1.02))
    assert_allclose(colors_at(ax, X[:2]), PALETTE[:2], atol=0.01)
    X = [[1, 1], [30, 2], [1000, 3]]
    ax = plot.clusters(X, [0, 1, 2], centers=False, ax=plt.figure().add_subplot(xscale="log"))
    assert_allclose(colors_at(ax, X[1:2]), PALETTE[1:2], atol=0.01)


def test_the_nearer_row_hides_the_farther():
    X = [[0.5, 0.5, 0], [0.5, 0.5, 1], [0, 0, 0.5], [1, 1, 0.5]]
    ax = plot.clusters(X, [0, 1, 2, 2], centers=False)
    for elevation, nearer in [(90, 1), (-90, 0)]:
        ax.view_init(elevation, 0)
        assert_allclose(colors_at(ax, X[:1])[0], PALETTE[nearer], atol=0.01)


def test_the_order_of_the_rows_does_not_show():
    rng = np.random.default_rng(0)
    X, labels = rng.random((20_000, 2)), rng.integers(-1, 3, 20_000)
    first, second = (picture(plot.clusters(X[::step], labels[::step])) for step in (1, -1))
    assert_allclose(first, second, atol=0.01)


def test_a_vector_file_holds_a_raster_of_its_own_resolution():
    X, labels = two_blobs()
    figure, widths = plot.clusters(X, labels).figure, []
    for dpi in (50, 150):
        figure.savefig(file := io.StringIO(), format="svg", dpi=dpi)
        (encoded,) = re.findall(r'base64,([^"]*)', file.getvalue())
        widths.append(plt.imread(io.BytesIO(base64.b64decode(encoded))).shape[1])
    assert widths[1] / widths[0] == pytest.approx(3, rel=0.02)


@pytest.mark.parametrize("make", [ualm, SemiDen().fit, DBSCAN(2).fit, SplitMergeKMeans().fit])
def test_an_estimator_gives_its_labels_and_centers(make):
    X, _ = two_blobs()
    model = make(X)
    ax = plt.subplots()[1]
    assert plot.clusters(X, model, ax=ax) is ax
    assert_array_equal(marked_centers(ax), model.cluster_centers_)
    assert_array_equal(
        picture(plot.clusters(X[::-1], model, centers=False)),
        picture(plot.clusters(X[::-1], model.labels_[::-1], centers=False)),
    )


def test_plain_labels_give_means_and_keep_their_names():
    X = [[0, 0], [2, 0], [9, 9], [9, 7], [9, 5], [5, 0]]
    ax = plot.clusters(X, ["$a_", "$a_", "b", "b", "b", "-1"])
    assert_allclose(marked_centers(ax), [[9, 7], [1, 0]])
    assert [text.get_text() for text in ax.texts] == ["b", "$a_"]


def test_lazy_labels_are_computed():
    X, labels = two_blobs()
    ax = plot.clusters(X, pytest.importorskip("dask.array").from_array(labels, chunks=100))
    assert_allclose(marked_centers(ax), [[0, 0], [20, 20]], atol=0.2)


@pytest.mark.parametrize("far", [1e12, -1e300, 1.7e308])
def test_far_and_missing_rows_do_not_shrink_the_rest(far):
    X, _ = two_blobs()
    X = np.vstack([X, np.full((12, 2), far), [[np.nan, 0], [0, np.inf]]])
    with pytest.warns(UserWarning, match="NaN"):
        model = ualm(X)
    by_rows, by_ink = plot.clusters(X, model.labels_), plot.ink(model)
    assert "12 far rows not shown" in [text.get_text() for text in by_rows.texts]
    for ax in (by_rows, by_ink):
        assert -8 < ax.get_xlim()[0] < 0 < 20 < ax.get_xlim()[1] < 28
        assert shows(ax, PALETTE[1])


def test_far_rows_can_be_shown():
    X, labels = two_blobs()
    X[0] = 1e12
    assert plot.clusters(X, labels, far_rows=True).get_xlim()[1] > 1e12


@pytest.mark.parametrize("n_columns", [1, 2, 3])
@pytest.mark.parametrize("value", [0, -7.5, 1e150, np.nan])
def test_rows_without_extent(n_columns, value):
    ax = plot.clusters(np.full((3, n_columns), value), [0, 0, 0], centers=False)
    assert shows(ax, PALETTE[0]) != np.isnan(value)


@pytest.mark.parametrize("n_columns", [1, 2])
def test_a_model_without_clusters(n_columns):
    X, _ = two_blobs(n_columns=n_columns)
    model = ualm(X, min_samples=1e6)
    for ax in (plot.clusters(X, model), plot.ink(model, rules=True, narrow_paths=True)):
        assert len(marked_centers(ax)) == 0
        assert not shows(ax, PALETTE[0])


def test_a_model_without_rows():
    model = UALM(bandwidth=1, min_samples=2).partial_fit(np.empty((0, 2)))
    assert_allclose(colors_at(plot.ink(model), [[0.3, 0.3]]), [WHITE])


def test_clusters_smaller_than_a_pixel_still_show():
    X = np.repeat(np.random.default_rng(0).uniform(0, 1e6, (3000, 2)), 4, axis=0)
    model = ualm(X)
    for ax in (plot.clusters(X, model), plot.ink(model)):
        assert len(marked_centers(ax)) == 100
        assert (colors_at(ax, X).min(axis=1) < 0.9).mean() > 0.99


def test_column_names_are_plain_text():
    names = [r"$\nonsense_$", "50% of $^$", "c", "d"]
    table = pd.DataFrame(two_blobs(n_columns=4)[0], columns=names)
    model = ualm(table[names[:2]])
    for ax in (plot.clusters(table, ualm(table)), plot.ink(model, narrow_paths=True)):
        assert [ax.get_xlabel(), ax.get_ylabel()] == names[:2]
        assert shows(ax, PALETTE[0])
    ax = plot.clusters(table, model.labels_, columns=["d", 0, -2])
    assert [ax.get_xlabel(), ax.get_ylabel(), ax.get_zlabel()] == ["d", names[0], "c"]
    assert shows(ax, PALETTE[0])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_that_are_not_drawn_may_hold_text(frame):
    X, labels = two_blobs(n_columns=3)
    table = frame({"name": [f"n{i}" for i in labels], "c": X[:, 2], "b": X[:, 1], "a": X[:, 0]})
    own = table[["a", "b"]]
    model = SemiDen().fit(own)
    for draw, given, columns in [
        (plot.clusters, labels, ["a", "b"]),
        (plot.constraints, labels, [3, -2]),
        (plot.clusters, model, None),
        (plot.constraints, model, ["a", "b"]),
        (plot.density_levels, model, None),
    ]:
        assert_array_equal(picture(draw(table, given, columns=columns)), picture(draw(own, given)))
    ax = plot.clusters(table, model, columns=["c", "a"])
    assert_allclose(marked_centers(ax), [[0, 0], [20, 20]], atol=0.2)
    with pytest.raises(ValueError, match=r"\['name', 'c'\] of X cannot be drawn"):
        plot.clusters(table, labels)


def test_an_array_of_objects_may_hold_text():
    ax = plot.clusters(np.array([["a", 1, 2], ["b", 3, 4]], object), [0, 0], columns=[1, 2])
    assert_array_equal(marked_centers(ax), [[2, 3]])


@pytest.mark.parametrize("n_columns", [1, 2, 3])
def test_rows_of_every_block_are_drawn(n_columns):
    X, labels = two_blobs(700_000, n_columns)
    X[::1000], labels[::7] = 1e9, -1
    order = np.argsort(labels)
    first, second = (plot.clusters(X[rows], labels[rows]) for rows in (order, order[::-1]))
    assert "700 far rows not shown" in [text.get_text() for text in first.texts]
    assert_allclose(marked_centers(first)[:, 0], [0, 20], atol=0.01)
    assert np.mean(np.abs(picture(first) - picture(second)) > 0.01) < 0.005


def test_one_column_gives_a_histogram_of_every_row():
    X, labels = two_blobs(n_columns=1)
    bars = [patch.get_data() for patch in plot.clusters(X, labels).patches]
    assert [(bar.values - bar.baseline).sum() for bar in bars] == [360, 240]


@pytest.mark.parametrize("coordinates", ["lonlat", "latlon"])
def test_a_map_keeps_a_cluster_on_longitude_180_whole(coordinates):
    X = np.random.default_rng(0).normal([180, 60], [0.02, 0.01], (500, 2))
    X[:, 0] = (X[:, 0] + 180) % 360 - 180
    X = X if coordinates == "lonlat" else X[:, ::-1]
    model = ualm(X, bandwidth=600, coordinates=coordinates)
    for ax in (plot.clusters(X, model), plot.ink(model)):
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("longitude", "latitude")
        assert_allclose(ax.get_xlim(), 180, atol=0.15)
        assert ax.get_aspect() == pytest.approx(2, rel=0.01)
        assert shows(ax, PALETTE[0])
    assert colors_at(ax, [[179.99, 60], [180.01, 60]]).max() < 0.8


def test_ink_is_darker_where_rows_score_higher():
    model = ualm(two_blobs()[0])
    places = [[0, 0], [20, 20], [1.5, 0.5], [10, 10]]
    lightness = colors_at(plot.ink(model, centers=False, outlines=False), places).sum(axis=1)
    assert_array_equal(np.argsort(lightness), np.argsort(-model.score_samples(places)))


def test_outlines_rules_and_paths_lie_where_the_model_says():
    model = ualm(two_blobs()[0], bandwidth=3)
    rules, ax = model.rules_, plot.ink(model, centers=False)
    topmost = rules.upper[:, 1].argmax()
    on_top = [(rules.lower[topmost, 0] + rules.upper[topmost, 0]) / 2, rules.upper[topmost, 1]]
    assert_allclose(colors_at(ax, [on_top])[0], PALETTE[1], atol=0.01)

    ax = plot.ink(model, rules=True, narrow_paths=True)
    boxes = [path.get_extents().get_points() for path in ax.collections[0].get_paths()]
    assert_allclose(boxes, np.stack([rules.lower, rules.upper], axis=1))
    for axis, line in enumerate(ax.lines[:2]):
        drawn = {tuple(point) for point in line.get_xydata() if np.isfinite(point).all()}
        assert drawn == {tuple(point) for c in (0, 1) for point in model.narrow_paths(c)[axis]}


def test_dense_levels_are_darker():
    lattice = np.indices((8, 8)).reshape(2, -1).T
    X = np.vstack([lattice, 4 * lattice + 15])
    dense, sparse = colors_at(plot.density_levels(X, SemiDen().fit(X)), X[[27, 64]]).sum(axis=1)
    assert dense < sparse - 0.5


def test_constraints_join_their_rows():
    X, labels = two_blobs()
    known = np.where(np.arange(len(X)) == 5, 1, -1)
    many = [(0, 2)] * 1500
    ax = plot.constraints(X, labels, must_link=[(0, 1)], cannot_link=many, partial_labels=known)
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == ["must-link", "cannot-link (1,000 of 1,500)", "labelled row"]
    for line, rows in zip(ax.lines, [[0, 1], [0, 2], [5]], strict=True):
        assert_array_equal(line.get_xydata()[: len(rows)], X[rows])


def test_a_title_set_later_clears_the_legend():
    ax = plot.constraints(*two_blobs(), must_link=[(0, 1)])
    title = ax.set_title("Title")
    picture(ax)
    assert title.get_window_extent().y0 >= ax.get_legend().get_window_extent().y1


@pytest.mark.parametrize("form", [dict, pd.DataFrame])
def test_sweeps_draw_their_table(form):
    table = sweep(two_blobs()[0], [0.2, 0.01, 0.05, 0.1], [0.05, 0.3], levels=100)
    expected = table["n_clusters"].reshape(4, 2)[[1, 2, 3, 0]]
    ax = plot.sweep(form(table), threshold=0.05)
    assert_array_equal(ax.lines[0].get_xydata().T, [[0.01, 0.05, 0.1, 0.2], expected[:, 0]])
    assert picture(ax).min() == 0
    ax = plot.sweep_map(form(table))
    assert_array_equal(ax.images[0].get_array(), expected.T)
    assert picture(ax).min() == 0


@pytest.mark.parametrize("n_clusters", ["auto", 1])
def test_history_draws_every_step(n_clusters):
    model = SplitMergeKMeans(n_clusters).fit(two_blobs()[0])
    ax = plot.history(model)
    for line, action in zip(ax.lines, ["split", "merge"], strict=False):
        steps = model.history_[model.history_["action"] == action]
        x, y = line.get_xydata()[np.isfinite(line.get_xdata())].T
        assert_allclose([x, 1 - y], [steps["n_clusters"], steps["explained_variance"]], atol=1e-12)
    assert ax.lines[-1].get_xdata() == [model.n_clusters_]
    assert picture(ax).min() == 0


def test_mistakes_are_named_and_open_no_figure():
    X, labels = two_blobs(n_columns=3)
    table = sweep(X, [0.1], [0.1])
    on_globe = ualm(X[:, :2], bandwidth=1e5, coordinates="lonlat")
    for error, message, call in [
        (ValueError, "labels has 599 rows", lambda: plot.clusters(X, labels[1:])),
        (ValueError, "columns has 'z'", lambda: plot.clusters(X, labels, columns=["z"])),
        (ValueError, "1, 2 or 3 columns", lambda: plot.clusters(X, labels, columns=[])),
        (ValueError, "dot_size", lambda: plot.clusters(X, labels, dot_size=0)),
        (TypeError, "pass its labels_", lambda: plot.clusters(X, KMeans())),
        (NotFittedError, "not fitted", lambda: plot.clusters(X, UALM())),
        (NotFittedError, "not fitted", lambda: plot.ink(UALM())),
        (TypeError, "fitted UALM", lambda: plot.ink(SemiDen())),
        (ValueError, "3 columns is no plane", lambda: plot.ink(ualm(X))),
        (ValueError, "On the globe", lambda: plot.ink(on_globe, rules=True)),
        (ValueError, "fitted on 600", lambda: plot.density_levels(X[1:], SemiDen().fit(X))),
        (ValueError, "must_link", lambda: plot.constraints(X, labels, must_link=[(0, 600)])),
        (ValueError, "threshold must be", lambda: plot.sweep(table, threshold=0.2)),
        (ValueError, "no column 'ami'", lambda: plot.sweep_map(table, "ami")),
    ]:
        with pytest.raises(error, match=message):
            call()
        assert not plt.get_fignums(), message
    with pytest.raises(ValueError, match="projection='3d'"):
        plot.clusters(X, labels, columns=[0, 1, 2], ax=plt.subplots()[1])


def test_matplotlib_is_needed_only_to_draw():
    script = """if True:
        import sys
        sys.modules["matplotlib"] = None
        from inkspread import plot
        try:
            plot.clusters([[0, 0]], [0])
        except ImportError as error:
            print(error)
    """
    assert "inkspread[plot]" in subprocess.check_output([sys.executable, "-c", script], text=True)
