"""SemiDen: multi-density clustering that obeys must-link and cannot-link pairs."""

from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._checks import check_option, refuse_masked, warn_non_finite
from ._constraints import (
    Pairs,
    check_pairs,
    check_partial_labels,
    distinct_pairs,
)
from ._estimator import Clusterer
from ._feature_weights import learn_feature_weights
from ._state import FINITE, SavedArrays, damaged
from ._types import Array, Floats, Indices, Labels

MAX_NEIGHBORS = 1000
MAX_EDGES = 1_000_000_000
_USUAL_NEIGHBORS = 10


def _auto_or_count(value: Any, name: str, most: int) -> int | None:
    if isinstance(value, str):
        if value != "auto":
            raise ValueError(f"{name} must be 'auto' or a whole number; got {value!r}.")
        return None
    return int(check_scalar(value, name, Integral, min_val=1, max_val=most))


class SemiDen(Clusterer):
    """Density clustering for clusters of unlike densities, guided by pairs of rows.

    No constraint is ever broken: must-linked rows share a cluster, and cannot-linked rows never do.

    Parameters
    ----------
    n_neighbors : int or "auto", default="auto"
        The k of the density, at most 1,000. "auto" is 10, and fewer below 30 rows.
    min_cluster_size : int or "auto", default="auto"
        Smaller sets join a neighbour or are noise, unless constraints need them as clusters.
        "auto" is half of k and at least 3, or 1 with ``algorithm="paper"``.
    algorithm : {"robust", "paper"}, default="robust"
        "paper" is the method as published: DBSCAN, once per density level.
    feature_weights : None, "learn" or array-like of shape (n_features,), default=None
        Factors for the columns. "learn" takes them from the constraints.
    n_threads : int, default=None
        None is ``OMP_NUM_THREADS`` if that is set, and else the usable cores. -1 is all of them.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Clusters count from 0 by falling size; -1 is noise.
    n_clusters_ : int
    cluster_sizes_ : ndarray of shape (n_clusters,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The densest row of each cluster.
    cluster_bounds_ : ndarray of shape (n_clusters, 2, n_features)
        The least and the greatest value of each column.
    density_ : ndarray of shape (n_samples,)
        The sum of the distances to the k nearest other rows, so low means dense.
        NaN for a row that is not finite.
    density_levels_ : ndarray of shape (n_samples,)
        The level of each row. 0 is the densest, and -1 marks a row that is not finite.
    eps_ : ndarray of shape (n_levels,)
        The radius of each level.
    n_neighbors_ : int
        The k that was used.
    feature_weights_ : ndarray of shape (n_features,)

    Examples
    --------
    >>> from inkspread import SemiDen
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1], [9, 9], [9, 8], [8, 9]]
    >>> SemiDen().fit_predict(X).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    >>> SemiDen().fit_predict(X, must_link=[(0, 4)]).tolist()
    [0, 0, 0, 0, 0, 0, 0]
    """

    labels_: Labels
    cluster_sizes_: Indices
    cluster_centers_: Floats
    cluster_bounds_: Floats
    density_: Floats
    density_levels_: Labels
    eps_: Floats
    feature_weights_: Floats
    _predictor_: _core.SemiDenPredictor

    def __init__(
        self,
        n_neighbors: int | Literal["auto"] = "auto",
        *,
        min_cluster_size: int | Literal["auto"] = "auto",
        algorithm: Literal["robust", "paper"] = "robust",
        feature_weights: ArrayLike | Literal["learn"] | None = None,
        n_threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.min_cluster_size = min_cluster_size
        self.algorithm = algorithm
        self.feature_weights = feature_weights
        self.n_threads = n_threads
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        *,
        must_link: Pairs = None,
        cannot_link: Pairs = None,
        partial_labels: ArrayLike | None = None,
    ) -> "SemiDen":
        """Cluster X. Rows with NaN or infinity are labelled -1, with a warning.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored
        must_link, cannot_link : array-like of shape (n_pairs, 2), default=None
            Positions of rows that belong together, or apart. Pairs do not survive
            cross-validation, which renumbers the rows of each fold: use `partial_labels` there.
        partial_labels : array-like of shape (n_samples,), default=None
            A class per row and -1 where unknown. Rows of one class belong together, and rows of
            two classes apart.

        Raises
        ------
        ValueError
            If the constraints contradict each other. The message names the chain of rows.
        """
        check_option(self.algorithm, "algorithm", ("robust", "paper"))
        n_neighbors = _auto_or_count(self.n_neighbors, "n_neighbors", MAX_NEIGHBORS)
        min_cluster_size = _auto_or_count(self.min_cluster_size, "min_cluster_size", 2**62)
        with self._refitting():
            rows = self._check_rows(X, reset=True)
            if len(rows) * (n_neighbors or _USUAL_NEIGHBORS) > MAX_EDGES:
                raise ValueError(
                    f"Rows times n_neighbors may be at most {MAX_EDGES:,}, and X has "
                    f"{len(rows):,} rows. Use n_neighbors={max(1, MAX_EDGES // len(rows))} or "
                    "less, fewer rows, or UALM."
                )
            knowledge = (
                distinct_pairs(check_pairs(must_link, "must_link", len(rows)), len(rows)),
                distinct_pairs(check_pairs(cannot_link, "cannot_link", len(rows)), len(rows)),
                check_partial_labels(partial_labels, len(rows)),
            )
            self.feature_weights_ = self._choose_weights(rows, knowledge)
            with self._runtime("fit") as runtime:
                fit = _core.fit_semiden(
                    rows,
                    *knowledge,
                    self.feature_weights_,
                    n_neighbors,
                    min_cluster_size,
                    self.algorithm == "paper",
                    runtime,
                )
            self.labels_ = fit["labels"]
            self.cluster_sizes_ = fit["cluster_sizes"]
            self.cluster_centers_ = fit["cluster_centers"]
            self.cluster_bounds_ = fit["cluster_bounds"]
            self.n_clusters_ = len(self.cluster_sizes_)
            self.density_ = fit["density"]
            self.density_levels_ = fit["density_levels"]
            self.eps_ = fit["eps"]
            self.n_neighbors_: int = fit["n_neighbors"]
            self._predictor_ = fit["predictor"]
            warn_non_finite(fit["n_non_finite"])
        return self

    def predict(self, X: ArrayLike) -> Labels:
        """Give each row the label of the nearest fitted row, or -1 if that is out of reach.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        labels : ndarray of shape (n_samples,)
        """
        check_is_fitted(self, "labels_")
        rows = self._check_rows(X, reset=False)
        with self._runtime("predict") as runtime:
            labels, n_non_finite = self._predictor_.predict(rows, runtime)
        warn_non_finite(n_non_finite)
        return labels

    def _choose_weights(self, rows: Array, knowledge: tuple[Indices, Indices, Labels]) -> Floats:
        if self.feature_weights is None:
            return np.ones(rows.shape[1])
        if isinstance(self.feature_weights, str):
            check_option(self.feature_weights, "feature_weights", (None, "learn"))
            return learn_feature_weights(rows, *knowledge)
        refuse_masked(self.feature_weights, "feature_weights")
        weights: Floats = check_array(
            np.atleast_1d(self.feature_weights),
            input_name="feature_weights",
            dtype=np.float64,
            ensure_2d=False,
            copy=True,
        )
        if weights.shape != rows.shape[1:] or weights.min() < 0 or not weights.any():
            raise ValueError(
                f"feature_weights must be {rows.shape[1]} numbers, one per column, that are not "
                f"negative and not all zero; got {weights}."
            )
        return weights

    def _export_fit(self) -> dict[str, Array]:
        return {
            "labels": self.labels_,
            "cluster_sizes": self.cluster_sizes_,
            "cluster_centers": self.cluster_centers_,
            "cluster_bounds": self.cluster_bounds_,
            "density": self.density_,
            "density_levels": self.density_levels_,
            "eps": self.eps_,
            "n_neighbors": np.array(self.n_neighbors_, np.int64),
            "feature_weights": self.feature_weights_,
            **self._predictor_.export_arrays(),
        }

    def _import_fit(self, saved: SavedArrays) -> None:
        width = self.n_features_in_
        self.cluster_sizes_ = saved.take("cluster_sizes", np.int64, (None,), within=(1, MAX_EDGES))
        self.n_clusters_ = len(self.cluster_sizes_)
        clusters = (-1, self.n_clusters_ - 1)
        self.cluster_centers_ = saved.take(
            "cluster_centers", np.float64, (self.n_clusters_, width), within=FINITE
        )
        self.cluster_bounds_ = saved.take(
            "cluster_bounds", np.float64, (self.n_clusters_, 2, width), within=FINITE
        )
        self.labels_ = saved.take("labels", np.int32, (None,))
        self.density_ = saved.take("density", np.float64, self.labels_.shape)
        self.eps_ = saved.take("eps", np.float64, (None,), within=(0, np.inf))
        self.density_levels_ = saved.take(
            "density_levels", np.int32, self.labels_.shape, within=(-1, len(self.eps_) - 1)
        )
        self.n_neighbors_ = int(saved.take("n_neighbors", np.int64, within=(1, MAX_NEIGHBORS)))
        self.feature_weights_ = saved.take(
            "feature_weights", np.float64, (width,), within=(0, FINITE[1])
        )
        parts = (
            saved.take("sites", np.float64, (None, width)),
            saved.take("tree_middles", np.int32, (None,)) if "tree_middles" in saved else None,
            saved.take("site_labels", np.int32, (None,), within=clusters),
            saved.take("site_reach", np.float64, (None,), within=(0, np.inf)),
            self.feature_weights_,
            saved.take("scale", np.float64, (1,), within=(2.0**-1000, 2.0**1000)).item(),
        )
        try:
            self._predictor_ = _core.SemiDenPredictor(*parts, _core.Runtime(1, None))
        except ValueError as error:
            raise damaged(str(error)) from None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
