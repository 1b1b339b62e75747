"""K-means by its definitions, and the paper's split and merge phases, in plain NumPy."""

from itertools import combinations, product

import numpy as np
from scipy.spatial.distance import cdist, pdist


def error(X, labels):
    """The sum of squares within clusters."""
    return sum(((X[labels == i] - X[labels == i].mean(0)) ** 2).sum() for i in np.unique(labels))


def least_error(X, k):
    """By trying every labelling."""
    return min(error(X, np.array((0, *rest))) for rest in product(range(k), repeat=len(X) - 1))


def lloyd(X, labels):
    while True:
        centers = [X[labels == i].mean(0) for i in np.unique(labels)]
        nearest = cdist(X, centers, "sqeuclidean").argmin(1)
        if np.array_equal(nearest, labels):
            return labels
        labels = nearest


def nearest_members(first, second):
    return cdist(first, second).min()


def rise_in_error(first, second):
    gap = ((first.mean(0) - second.mean(0)) ** 2).sum()
    return len(first) * len(second) / (len(first) + len(second)) * gap


def split_merge(X, k, closeness):
    """Split the cluster of largest error until well past k, then merge the closest pairs."""
    labels = np.zeros(len(X), int)
    for new in range(1, min(k + k // 2 + 10, len(X) // 2)):
        inside = labels == max(range(new), key=lambda i: error(X[labels == i], labels[labels == i]))
        offsets = X[inside] - X[inside].mean(0)
        axis = np.linalg.svd(offsets, full_matrices=False)[2][0]
        labels[np.flatnonzero(inside)[lloyd(offsets, (offsets @ axis > 0) * 1) == 1]] = new
    labels = lloyd(X, labels)
    while labels.max() >= k:
        groups = [X[labels == i] for i in range(labels.max() + 1)]
        pairs = combinations(range(len(groups)), 2)
        a, b = min(pairs, key=lambda pair: closeness(groups[pair[0]], groups[pair[1]]))
        labels = lloyd(X, np.where(labels == b, a, labels))
    return labels


def separated_mixture(k, n_columns, rows_each, gap=10, seed=0):
    """Unit Gaussians at random centres, the closest two `gap` apart, and their labels."""
    rng = np.random.default_rng(seed)
    centers = rng.random((k, n_columns))
    if k > 1:
        centers *= gap / pdist(centers).min()
    truth = np.repeat(np.arange(k), rows_each)
    return centers[truth] + rng.normal(size=(len(truth), n_columns)), truth


def random_layout(seed):
    """Round clusters of unequal widths and sizes, and their labels.

    There are 2 to 30, Gaussian or uniform, in 1 to 20 columns. Widths differ up to 20 times, and
    sizes run from 20 to 2,000. Each centre is 10 to 15 of the larger deviation from an earlier
    one, and at least 10 from all.
    """
    rng = np.random.default_rng(seed)
    k, n_columns = rng.integers(2, 31), rng.choice([1, 2, 3, 5, 10, 20])
    widths = rng.choice([1, 4, 20, 20]) ** rng.random(k)
    shares = rng.random(k) if rng.random() < 0.75 else rng.integers(0, 2, k)
    sizes = np.round(20 * 100 ** (rng.choice([0.3, 1, 1]) * shares)).astype(int)
    centers = np.zeros((1, n_columns))
    while (new := len(centers)) < k:
        least = 10 * np.maximum(widths[:new], widths[new])
        beside, step = rng.integers(new), rng.normal(size=n_columns)
        place = centers[beside] + step / np.linalg.norm(step) * least[beside] * rng.uniform(1, 1.5)
        if (cdist([place], centers) >= least).all():
            centers = np.vstack([centers, place])
        elif n_columns == 1:  # A line may have no room left beside any centre.
            centers = np.vstack([centers, (centers[:, 0] + least).max()])
    truth = np.repeat(np.arange(k), sizes)
    shape = len(truth), n_columns
    offsets = rng.normal(size=shape) if seed % 2 else rng.uniform(-(3**0.5), 3**0.5, shape)
    return centers[truth] + widths[truth, None] * offsets, truth
