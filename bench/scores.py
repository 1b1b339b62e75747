"""How the benchmarks score labels against a reference."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix


def _alone(labels):
    return np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)


def score(reference, labels):
    """ARI over the rows that the reference labels; each row that we call noise stands alone."""
    return adjusted_rand_score(reference[reference >= 0], _alone(labels)[reference >= 0])


def field_score(reference, labels):
    """The mean of mean F1 and of an ARI in which background rows, and our noise, stand alone."""
    reference, labels = reference[reference > -2], labels[reference > -2]
    agreement = adjusted_rand_score(_alone(reference), _alone(labels))
    return (agreement + mean_f1(reference, labels)) / 2


def mean_f1(reference, labels):
    """The mean F1 of the reference's clusters, each matched with one of ours or scoring 0.

    Unlike ARI, it shows the loss of a small cluster as plainly as that of a large one.
    """
    table = contingency_matrix(reference, labels)
    f1 = 2 * table / (table.sum(axis=1, keepdims=True) + table.sum(axis=0))
    f1 = f1[np.unique(reference) >= 0][:, np.unique(labels) >= 0]
    return f1[linear_sum_assignment(f1, maximize=True)].sum() / len(f1)


def noise_found(reference, labels):
    """The share of the reference's noise that is labelled noise; NaN if it has none."""
    return np.mean(labels[reference < 0] < 0) if (reference < 0).any() else np.nan
