"""The indices by brute force, for rows without noise."""

import numpy as np
from scipy.spatial.distance import cdist


def accuracy(truth, labels):
    return sum(np.bincount(truth[labels == c]).max() for c in set(labels)) / len(truth)


def f_measure(truth, labels):
    def f1(in_class, in_cluster):
        hits = np.sum(in_class & in_cluster)
        precision, recall = hits / in_cluster.sum(), hits / in_class.sum()
        return 2 * precision * recall / (precision + recall) if hits else 0

    return sum(
        np.mean(truth == t) * max(f1(truth == t, labels == c) for c in set(labels))
        for t in set(truth)
    )


def dunn(X, labels):
    distances, same = cdist(X, X), labels[:, None] == labels
    return distances[~same].min() / distances[same].max()


def silhouette(X, labels):
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = cdist(X, X) @ (labels[:, None] == np.arange(len(sizes)))
    rows = np.arange(len(X))
    own = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[rows, labels] = np.inf
    other = (sums / sizes).min(axis=1)
    counted = (sizes[labels] > 1) & (own != other)
    return ((other - own)[counted] / np.maximum(own, other)[counted]).sum() / len(X)


def davies_bouldin(X, labels):
    groups = [X[labels == c] for c in set(labels)]
    centers = np.array([rows.mean(axis=0) for rows in groups])
    scatters = np.array([cdist(rows, [rows.mean(axis=0)]).mean() for rows in groups])
    gaps = cdist(centers, centers)
    return (
        ((scatters[:, None] + scatters) / np.where(gaps > 1e-11, gaps, np.inf)).max(axis=1).mean()
    )


def explained_variance(X, labels):
    within = sum(X[labels == c].var(axis=0).sum() * np.sum(labels == c) for c in set(labels))
    return 1 - within / (X.var(axis=0).sum() * len(X))
