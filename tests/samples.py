"""Small seeded data sets."""

import numpy as np


def mixture(rng, n_rows, n_columns):
    """A few blobs of different widths, over some uniform noise."""
    centers = rng.uniform(-1, 1, (rng.integers(2, 6), n_columns))
    which = rng.integers(len(centers), size=n_rows)
    widths = rng.uniform(0.02, 0.15, len(centers))
    X = centers[which] + rng.normal(size=(n_rows, n_columns)) * widths[which, None]
    noise = rng.random(n_rows) < 0.15
    X[noise] = rng.uniform(-1.2, 1.2, (noise.sum(), n_columns))
    return X


def gaussians(centers, widths, sizes, seed=0):
    """Round blobs and their labels. `seed` may be a generator."""
    centers = np.asarray(centers, float)
    truth = np.repeat(np.arange(len(centers)), sizes)
    widths = np.broadcast_to(widths, len(centers))[truth, None]
    noise = np.random.default_rng(seed).normal(size=(len(truth), centers.shape[1]))
    return centers[truth] + widths * noise, truth


def lattice(side, n_columns=2):
    return np.indices((side,) * n_columns).reshape(n_columns, -1).T


def two_blobs(n_rows=600, n_columns=2, seed=0):
    """Blobs of deviation 1 around 0 and 20, the first larger, and their labels."""
    truth = (np.arange(n_rows) % 5 < 2).astype(np.int32)
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns)) + 20 * truth[:, None], truth
