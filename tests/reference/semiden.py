"""SemiDen's equations and expansion by brute force."""

import numpy as np
from scipy.spatial.distance import cdist


def density(X, k):
    """Eq. 1 and 2."""
    return np.sort(cdist(X, X), axis=1)[:, 1 : k + 1].sum(axis=1)


def levels(den):
    """Eq. 3 and 4: the level of each row."""
    order = np.argsort(den)
    with np.errstate(divide="ignore", invalid="ignore"):
        variation = np.diff(den[order]) / den[order][:-1]
    finite = variation[np.isfinite(variation)]
    result = np.empty(len(den), int)
    result[order] = np.r_[0, np.cumsum(variation > finite.mean() + finite.std())]
    return result


def eps(den):
    """Eq. 5, for the densities of one level."""
    return den.max() * np.sqrt(np.median(den) / den.mean())


def expand(X, k, must_link=()):
    """DBSCAN once per level on the rows that are left. A row brings those must-linked to it."""
    den, distances = density(X, k), cdist(X, X)
    level = levels(den)
    partners = [[] for _ in X]
    for first, second in must_link:
        partners[first].append(second)
        partners[second].append(first)
    labels = np.full(len(X), -1)
    for number in range(level.max() + 1):
        own = den[level == number]
        near = (distances <= (eps(own) if own.any() else 0)) & (labels < 0)
        is_core = near.sum(axis=1) >= k
        for seed in np.argsort(den)[is_core[np.argsort(den)]]:
            cluster, waiting = labels.max() + 1, [seed]
            while waiting:
                row = waiting.pop()
                if labels[row] < 0:
                    labels[row] = cluster
                    waiting += partners[row] + list(np.flatnonzero(near[row] & is_core[row]))
    return labels


def assert_same_partition(first, second):
    np.testing.assert_array_equal(first < 0, second < 0)
    n_pairs = len(np.unique(np.c_[first, second], axis=0))
    assert n_pairs == len(np.unique(first)) == len(np.unique(second))
