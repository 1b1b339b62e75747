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


def two_blobs(n_rows=600, n_columns=2, seed=0):
    """Blobs of deviation 1 around 0 and 20, the first larger, and their labels."""
    truth = (np.arange(n_rows) % 5 < 2).astype(np.int32)
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns)) + 20 * truth[:, None], truth
