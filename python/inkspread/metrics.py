"""Indices of a clustering's quality.

Labels may be numbers, strings or other hashable values, and -1 is noise. Internal indices, which
take ``X``, leave noise rows out and use Euclidean distance. External indices, which take
``truth``, count all noise rows as one more cluster or class, as scikit-learn's do.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from . import _core
from ._agreement import Agreement
from ._checks import check_rows
from ._labels import read_labels
from ._runtime import runtime
from ._types import Array

__all__ = [
    "accuracy",
    "adjusted_mutual_info",
    "calinski_harabasz",
    "davies_bouldin",
    "dunn",
    "evaluate",
    "explained_variance",
    "f_measure",
    "silhouette",
]

_MAX_EXACT_ROWS = 20_000
_Read = TypeVar("_Read", bound=_core.Moments)


def accuracy(truth: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None) -> float:
    """Purity: the share of rows that are in the commonest class of their cluster.

    Parameters
    ----------
    truth, labels : array-like of shape (n_rows,)
        Known classes and found clusters. Noise counts as one more class or cluster.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.

    Returns
    -------
    float
        At most 1, which is best. Splitting a cluster never lowers it.

    Examples
    --------
    >>> accuracy(["a", "a", "b", "b"], [0, 0, 0, 1])
    0.75
    """
    with runtime(n_threads, False, "accuracy") as run:
        return Agreement(truth, labels, run=run).accuracy()


def f_measure(truth: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None) -> float:
    """Each class's best F1 score over the clusters, weighted by the size of the class.

    Parameters
    ----------
    truth, labels : array-like of shape (n_rows,)
        Known classes and found clusters. Noise counts as one more class or cluster.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.

    Returns
    -------
    float
        At most 1, which is best.

    Examples
    --------
    >>> round(f_measure(["a", "a", "b", "b"], [0, 0, 0, 1]), 3)
    0.733
    """
    with runtime(n_threads, False, "F-measure") as run:
        return Agreement(truth, labels, run=run).f_measure()


def adjusted_mutual_info(
    truth: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None
) -> float:
    """Mutual information beyond chance, as a share of the mean entropy beyond chance.

    Parameters
    ----------
    truth, labels : array-like of shape (n_rows,)
        Known classes and found clusters. Noise counts as one more class or cluster.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.

    Returns
    -------
    float
        1 for equal partitions, and about 0 for unrelated ones.

    Examples
    --------
    >>> adjusted_mutual_info(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    with runtime(n_threads, False, "AMI") as run:
        return Agreement(truth, labels, run=run).ami(run)


def silhouette(
    X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None, verbose: bool = False
) -> float:
    """The exact mean silhouette width, in memory proportional to the rows.

    Time is quadratic in the size of a cluster; `evaluate` gives a quick estimate.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        At least two clusters. Noise rows are left out.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.
    verbose : bool, default False
        Show a progress bar.

    Returns
    -------
    float
        From -1 to 1, which is best. A row that is alone in its cluster counts as 0.

    Examples
    --------
    >>> round(silhouette([[0], [1], [10], [11]], [0, 0, 1, 1]), 3)
    0.9
    """
    with runtime(n_threads, verbose, "silhouette") as run:
        return _core.silhouette(
            _read(_core.group_by_cluster, X, labels, run, at_least=2), True, run
        ).value


def dunn(
    X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None, verbose: bool = False
) -> float:
    """The least distance between rows of two clusters, over the largest within one cluster.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        At least two clusters. Noise rows are left out.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.
    verbose : bool, default False
        Show a progress bar.

    Returns
    -------
    float
        Higher is better. 0 if two clusters share a point; otherwise infinite if each cluster is
        a single point.

    Examples
    --------
    >>> dunn([[0], [1], [10], [11]], [0, 0, 1, 1])
    9.0
    """
    with runtime(n_threads, verbose, "Dunn") as run:
        return _core.dunn(
            _read(_core.group_by_cluster, X, labels, run, at_least=2), True, run
        ).value


def davies_bouldin(
    X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None, verbose: bool = False
) -> float:
    """The mean over clusters of the worst ratio of two clusters' scatter to their distance.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        At least two clusters. Noise rows are left out.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.
    verbose : bool, default False
        Show a progress bar.

    Returns
    -------
    float
        At least 0, which is best. Pairs with equal centres are skipped, as in scikit-learn.

    Examples
    --------
    >>> davies_bouldin([[0], [1], [10], [11]], [0, 0, 1, 1])
    0.1
    """
    with runtime(n_threads, verbose, "Davies-Bouldin") as run:
        return _core.davies_bouldin(
            _read(_core.find_moments, X, labels, run, at_least=2), True, run
        ).value


def calinski_harabasz(X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None) -> float:
    """The variance between clusters over the variance within them.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        At least two clusters. Noise rows are left out.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.

    Returns
    -------
    float
        Higher is better. 0 if all centres are equal; otherwise NaN if each row is alone in its
        cluster, and infinite if each cluster is one repeated point.

    Examples
    --------
    >>> calinski_harabasz([[0], [1], [10], [11]], [0, 0, 1, 1])
    200.0
    """
    with runtime(n_threads, False, "Calinski-Harabasz") as run:
        return _core.calinski_harabasz(_read(_core.find_moments, X, labels, run, at_least=2))


def explained_variance(X: ArrayLike, labels: ArrayLike, *, n_threads: int | None = None) -> float:
    """The sum of squares between clusters, as a share of the total sum of squares.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        At least one cluster. Noise rows are left out of both sums.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.

    Returns
    -------
    float
        From 0 to 1. 0 for one cluster, and if all rows are equal.

    Examples
    --------
    >>> round(explained_variance([[0], [1], [10], [11]], [0, 0, 1, 1]), 3)
    0.99
    """
    with runtime(n_threads, False, "explained variance") as run:
        return _core.explained_variance(_read(_core.find_moments, X, labels, run, at_least=1))


def evaluate(
    X: ArrayLike,
    labels: ArrayLike,
    truth: ArrayLike | None = None,
    *,
    exact: bool = False,
    n_threads: int | None = None,
    verbose: bool = False,
) -> dict[str, Any]:
    """Every index at once, in time that grows about linearly with the rows.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        Internal indices leave noise rows out; external ones count them as one more cluster.
    truth : array-like of shape (n_rows,), optional
        Known classes, for the external indices.
    exact : bool, default False
        Never estimate, though that may take quadratic time. Up to 20,000 rows in clusters, all is
        exact anyway.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS``, or else the usable cores. -1 is all of them.
    verbose : bool, default False
        Show a progress bar.

    Returns
    -------
    dict
        The floats ``silhouette``, ``dunn``, ``davies_bouldin``, ``calinski_harabasz``,
        ``explained_variance`` and ``noise_share``; with `truth` also ``accuracy``, ``f_measure``,
        ``rand``, ``adjusted_rand``, ``ami`` and ``nmi``. An index that needs more clusters than
        there are is NaN. ``sampled`` names the indices that are estimates, as in
        ``"silhouette, dunn"``, and is empty if all are exact. Each estimate draws on every cluster.

    Examples
    --------
    >>> scores = evaluate([[0], [1], [10], [11], [50]], [0, 0, 1, 1, -1], list("aabbc"))
    >>> scores["dunn"], scores["noise_share"], scores["ami"], scores["sampled"]
    (9.0, 0.2, 1.0, '')
    """
    with runtime(n_threads, verbose, "evaluate") as run:
        codes = read_labels(labels, "labels", run)
        clusters = _core.group_by_cluster(check_rows(X), codes, run)
        scores: dict[str, Any] = {}
        if truth is not None:
            scores = Agreement(truth, codes.labels, run=run).scores(run)
        exact = bool(exact) or clusters.n_rows <= _MAX_EXACT_ROWS
        sampled = []
        for index in (_core.silhouette, _core.dunn, _core.davies_bouldin):
            result = index(clusters, exact, run)
            scores[index.__name__] = result.value
            if not result.exact:
                sampled.append(index.__name__)
    return scores | {
        "calinski_harabasz": _core.calinski_harabasz(clusters),
        "explained_variance": _core.explained_variance(clusters),
        "noise_share": (len(codes.labels) - clusters.n_rows) / len(codes.labels),
        "sampled": ", ".join(sampled),
    }


def _read(
    read: Callable[[Array, _core.Codes, _core.Runtime], _Read],
    X: ArrayLike,
    labels: ArrayLike,
    run: _core.Runtime,
    at_least: int,
) -> _Read:
    codes = read_labels(labels, "labels", run)
    clusters = read(check_rows(X), codes, run)
    if clusters.n_clusters < at_least:
        raise ValueError(
            f"This index needs {at_least} or more clusters besides noise; "
            f"labels has {clusters.n_clusters}."
        )
    return clusters
