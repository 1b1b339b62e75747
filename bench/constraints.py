"""Random constraints drawn from a reference labelling, and the methods that take them."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from inkspread import SemiDen


def random_pairs(reference, n_pairs, seed=0, wrong=0.0):
    """Keyword arguments for `fit`: pairs of labelled rows, a share `wrong` of them flipped.

    Cannot-links that the must-links contradict are left out.
    """
    rng = np.random.default_rng(seed)
    labelled = np.flatnonzero(reference >= 0)
    first = rng.integers(len(labelled), size=n_pairs)
    second = (first + rng.integers(1, len(labelled), n_pairs)) % len(labelled)
    pairs = labelled[np.c_[first, second]]
    is_must = reference[pairs[:, 0]] == reference[pairs[:, 1]]
    is_must[: round(wrong * n_pairs)] ^= True
    must, cannot = pairs[is_must], pairs[~is_must]
    ties = coo_array((np.ones(len(must)), tuple(must.T)), shape=(len(reference),) * 2)
    group = connected_components(ties, directed=False)[1]
    return {"must_link": must, "cannot_link": cannot[group[cannot[:, 0]] != group[cannot[:, 1]]]}


def n_broken(labels, must_link, cannot_link):
    together, apart = labels[must_link], labels[cannot_link]
    shared = (apart[:, 0] == apart[:, 1]) & (apart[:, 0] >= 0)
    return int((together[:, 0] != together[:, 1]).sum() + shared.sum())


def semiden(**settings):
    """SemiDen as a function of X and pairs, which checks that it keeps every pair."""

    def cluster(X, pairs):
        labels = SemiDen(**settings).fit_predict(X, **pairs)
        assert n_broken(labels, **pairs) == 0
        return labels

    return cluster


def fast_hdbscan_labels(X, cannot_link, **settings):
    """The peer that takes cannot-links. It has no use for must-links."""
    from fast_hdbscan import HDBSCAN

    apart = coo_array((np.ones(len(cannot_link)), tuple(cannot_link.T)), shape=(len(X),) * 2)
    return HDBSCAN(algorithm="kruskal", cannot_link=apart.tocsr(), **settings).fit(X).labels_
