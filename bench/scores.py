"""How the benchmarks score labels against a reference."""

import numpy as np
from sklearn.metrics import adjusted_rand_score


def score(reference, labels):
    """ARI over the rows that the reference labels; each row that we call noise stands alone."""
    labels = np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)
    return adjusted_rand_score(reference[reference >= 0], labels[reference >= 0])


def noise_found(reference, labels):
    """The share of the reference's noise that is labelled noise; NaN if it has none."""
    return np.mean(labels[reference < 0] < 0) if (reference < 0).any() else np.nan
