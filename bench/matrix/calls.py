"""The matrix's calls. Each takes an Input, prepares, and returns the function to time."""

import io
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import sklearn.cluster
import sklearn.metrics

import inkspread
from bench.speed import plots
from inkspread import UALM, SemiDen, SplitMergeKMeans, metrics, plot


@dataclass
class Call:
    ours: Callable
    peer_name: str = ""
    peer: Callable | None = None
    quadratic: bool = False
    planar: bool = False


def labelled(data, labels):
    assert len(labels) == len(data.plain)
    assert labels.min() >= -1


def fit(make):
    return lambda data: lambda: labelled(data, make(data).fit_predict(data.X))


def predict(make, n_rows=None):
    def prepare(data):
        model, rows = data.fitted(make), data.X[:n_rows]
        assert np.array_equal(model.predict(rows), model.labels_[:n_rows])
        return partial(model.predict, rows)

    return prepare


def first_use(use):
    """For what a model works out once and keeps."""

    def prepare(data):
        model = data.fitted(default)

        def call():
            model._fit_ = type(model._fit_)(model._clustering, model.labels_)
            use(model)

        return call

    return prepare


def on_model(make, use):
    return lambda data: partial(use, data.fitted(make), data)


def stored(make, use):
    def prepare(data):
        folder, model = tempfile.TemporaryDirectory(), data.fitted(make)
        inkspread.save(model, Path(folder.name) / "model.npz")
        return lambda: use(model, Path(folder.name) / "model.npz")

    return prepare


def dbscan(data):
    from dbscan import DBSCAN

    # The package takes two columns or more.
    rows = data.plain if data.plain.shape[1] > 1 else np.hstack([data.plain, 0 * data.plain])
    return lambda: DBSCAN(rows, eps=data.eps, min_samples=10)


def hdbscan(data):
    from fast_hdbscan import HDBSCAN

    return lambda: HDBSCAN(min_cluster_size=10).fit(data.plain)


def default(_data):
    return UALM()


def semiden(_data):
    return SemiDen()


def kmeans(_data):
    return SplitMergeKMeans(9)


def given(data):
    return UALM(bandwidth=data.eps, min_samples=10)


def sklearn_kmeans(_data):
    return sklearn.cluster.KMeans(9, n_init=1, random_state=0)


def internal(index):
    return lambda data: partial(index, data.X, data.labels)


def external(index):
    return lambda data: partial(index, data.truth, data.labels)


def picture(make, draw):
    """From a fitted model, or whatever `make` returns, to a PNG file."""

    def prepare(data):
        fitted = make(data)
        return lambda: draw(data, fitted).figure.savefig(io.BytesIO())

    return prepare


def small_sweep(data):
    return inkspread.sweep(data.X, [0.02, 0.03, 0.04], [0.05, 0.1, 0.2])


def flat():
    return plots.new_axes(2)


ESTIMATORS = {
    "UALM()": default,
    "UALM(bandwidth)": given,
    "SemiDen()": semiden,
    "SplitMergeKMeans(9)": kmeans,
}
FIT_PEERS = {
    "UALM()": ("fast_hdbscan", hdbscan),
    "UALM(bandwidth)": ("dbscan", dbscan),
    "SemiDen()": ("fast_hdbscan", hdbscan),
    "SplitMergeKMeans(9)": ("KMeans", fit(sklearn_kmeans)),
}

CALLS = {}
for name, make in ESTIMATORS.items():
    CALLS[f"{name}.fit"] = Call(fit(make), *FIT_PEERS[name])
    for title, n_rows in (("predict", None), ("predict, one row", 1)):
        peer = ("KMeans", predict(sklearn_kmeans, n_rows)) if "KMeans" in name else ()
        CALLS[f"{name}.{title}"] = Call(predict(make, n_rows), *peer)
    if "bandwidth" not in name:
        CALLS[f"save {name}"] = Call(stored(make, inkspread.save))
        CALLS[f"load {name}"] = Call(stored(make, lambda _, path: inkspread.load(path)))

CALLS |= {
    "UALM(0.04, 0.05).fit": Call(fit(lambda data: UALM(0.04, 0.05)), "dbscan", dbscan),
    "SplitMergeKMeans().fit": Call(fit(lambda data: SplitMergeKMeans())),
    "partial_fit": Call(on_model(given, lambda model, data: model.partial_fit(data.X))),
    "score_samples": Call(on_model(given, lambda model, data: model.score_samples(data.X))),
    "rules_": Call(first_use(lambda model: model.rules_)),
    "narrow_paths": Call(first_use(lambda model: model.n_clusters_ and model.narrow_paths(0))),
    "sweep, 3 x 3": Call(lambda data: partial(small_sweep, data)),
    "evaluate": Call(lambda data: partial(metrics.evaluate, data.X, data.labels, data.truth)),
    "accuracy": Call(external(metrics.accuracy)),
    "f_measure": Call(external(metrics.f_measure)),
    "adjusted_mutual_info": Call(
        external(metrics.adjusted_mutual_info),
        "scikit-learn",
        external(sklearn.metrics.adjusted_mutual_info_score),
    ),
    "explained_variance": Call(internal(metrics.explained_variance)),
    "dunn": Call(internal(metrics.dunn), quadratic=True),
}
for name in ("silhouette", "davies_bouldin", "calinski_harabasz"):
    theirs = internal(getattr(sklearn.metrics, f"{name}_score"))
    CALLS[name] = Call(
        internal(getattr(metrics, name)), "scikit-learn", theirs, name == "silhouette"
    )

PICTURES = {
    "clusters": (
        lambda data: data.labels,
        lambda data, labels: plot.clusters(data.X, labels, ax=flat()),
    ),
    "constraints": (
        lambda data: np.arange(100).reshape(50, 2),
        lambda data, pairs: plot.constraints(data.X, data.labels, must_link=pairs, ax=flat()),
    ),
    "ink": (
        lambda data: data.fitted(default),
        lambda _, model: plot.ink(model, ax=flat()),
    ),
    "density_levels": (
        lambda data: data.fitted(semiden),
        lambda data, model: plot.density_levels(data.X, model, ax=flat()),
    ),
    "history": (
        lambda data: data.fitted(kmeans),
        lambda _, model: plot.history(model, ax=flat()),
    ),
    "sweep": (small_sweep, lambda _, table: plot.sweep(table, ax=flat())),
    "sweep_map": (small_sweep, lambda _, table: plot.sweep_map(table, ax=flat())),
}
CALLS |= {f"plot.{name}": Call(picture(*steps), planar=True) for name, steps in PICTURES.items()}
