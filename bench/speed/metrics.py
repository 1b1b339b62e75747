"""The metrics against scikit-learn's."""

import numpy as np
from sklearn import metrics as sk

from bench.datasets import blobs
from bench.timing import Race
from inkspread import metrics


def labelled_blobs(n_rows, n_columns):
    X, truth = blobs(n_rows, n_columns)
    return X, truth + 1


def unrelated_labels(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return rng.random((n_rows, n_columns)), rng.integers(0, 9, n_rows)


def many_blobs(n_rows=10**6, n_clusters=300):
    """X, labels and truth, where a tenth of the true classes are drawn again at random."""
    rng = np.random.default_rng(0)
    labels, others = rng.integers(0, n_clusters, (2, n_rows))
    X = rng.random((n_clusters, 2))[labels] + rng.normal(0, 0.005, (n_rows, 2))
    return X, labels, np.where(rng.random(n_rows) < 0.1, others, labels)


def same_value(_data, ours, theirs):
    assert abs(ours - theirs) <= 1e-7 * max(1, abs(theirs))
    return f"both {ours:.6g}"


def purity(_X, labels, truth):
    return sk.cluster.contingency_matrix(truth, labels).max(axis=0).sum() / len(truth)


def races():
    for name, load in {
        "blobs(20,000, 2)": lambda: labelled_blobs(20_000, 2),
        "20,000 x 2, random labels": lambda: unrelated_labels(20_000, 2),
        "blobs(20,000, 8)": lambda: labelled_blobs(20_000, 8),
        "20,000 x 8, random labels": lambda: unrelated_labels(20_000, 8),
        "blobs(20,000, 64)": lambda: labelled_blobs(20_000, 64),
    }.items():
        ours, peer = metrics.silhouette, sk.silhouette_score
        yield Race(f"silhouette, {name}", load, ours, peer.__name__, peer, same_value, 10)
    yield Race(
        "evaluate, 10^6 rows, 300 clusters",
        many_blobs,
        lambda X, labels, truth: metrics.evaluate(X, labels, truth)["ami"],
        "adjusted_mutual_info_score",
        lambda X, labels, truth: sk.adjusted_mutual_info_score(truth, labels),
        same_value,
        10,
    )
    for power, n_clusters in [(2, 5), (6, 300)]:
        size = f"10^{power} rows, {n_clusters} clusters"
        for ours, peer in [
            (metrics.davies_bouldin, sk.davies_bouldin_score),
            (metrics.calinski_harabasz, sk.calinski_harabasz_score),
        ]:
            load = lambda n=10**power, k=n_clusters: many_blobs(n, k)[:2]  # noqa: E731
            yield Race(f"{ours.__name__}, {size}", load, ours, peer.__name__, peer, same_value)
        yield Race(
            f"accuracy, {size}",
            lambda n=10**power, k=n_clusters: many_blobs(n, k),
            lambda X, labels, truth: metrics.accuracy(truth, labels),
            "contingency_matrix",
            purity,
            same_value,
        )
