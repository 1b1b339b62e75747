"""SemiDen: multi-density clustering that obeys must-link and cannot-link pairs."""

from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._checks import check_option, refuse_masked, warn_non_finite
from ._constraints import (
    Pairs,
    check_pairs,
    check_partial_labels,
    distinct_pairs,
)
from ._feature_weights import learn_feature_weights
from ._state import FINITE, SavedArrays, damaged
from ._tree import ClusterTree, TreeCut, values_at
from ._tree_estimator import TreeClusterer, check_n_clusters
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


class SemiDen(TreeClusterer):
    """Density clustering for clusters of unlike densities, guided by pairs of rows.

    No constraint is ever broken: must-linked rows share a cluster, and cannot-linked rows never do.

    Parameters
    ----------
    n_neighbors : int or "auto", default="auto"
        The k of the density, at most 1,000. "auto" is 10 for `density_`, and fewer below 30 rows;
        the cluster tree then chooses its own.
    min_cluster_size : int or "auto", default="auto"
        Smaller sets join a neighbour or are noise, unless constraints need them as clusters.
        "auto" leaves it to the evidence, and is 1 with ``algorithm="paper"``.
    n_clusters : int or "auto", default="auto"
        Where the cluster tree is cut. Constraints win over it, with a warning.
    metric : {"euclidean", "cosine"}, default="euclidean"
        "cosine" compares the rows' directions. A row of zeros has none, and counts as missing.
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
    layers_ : list of int
        The natural numbers of clusters, coarse to fine, for `with_clusters`. Like the next two,
        not with ``algorithm="paper"``.
    probabilities_ : ndarray of shape (n_samples,)
        From 1 in the heart of each cluster to 0 for noise.
    tree_ : ClusterTree

    Examples
    --------
    >>> from inkspread import SemiDen
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1], [9, 9], [9, 8], [8, 9]]
    >>> SemiDen().fit_predict(X).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    >>> SemiDen().fit_predict(X, must_link=[(0, 4)]).tolist()
    [0, 0, 0, 0, 0, 0, 0]
    """

    metric: str = "euclidean"  # for pickles of format 1
    labels_: Labels
    cluster_sizes_: Indices
    cluster_centers_: Floats
    cluster_bounds_: Floats
    density_: Floats
    density_levels_: Labels
    eps_: Floats
    feature_weights_: Floats
    # With a tree, it gives a row's point of the tree and not its label.
    _predictor_: _core.Predictor
    _cut_: TreeCut | None

    def __init__(
        self,
        n_neighbors: int | Literal["auto"] = "auto",
        *,
        min_cluster_size: int | Literal["auto"] = "auto",
        n_clusters: int | Literal["auto"] = "auto",
        metric: Literal["euclidean", "cosine"] = "euclidean",
        algorithm: Literal["robust", "paper"] = "robust",
        feature_weights: ArrayLike | Literal["learn"] | None = None,
        n_threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.min_cluster_size = min_cluster_size
        self.n_clusters = n_clusters
        self.metric = metric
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
        check_option(self.metric, "metric", ("euclidean", "cosine"))
        n_clusters = check_n_clusters(self.n_clusters)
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
            self._is_cosine_ = self.metric == "cosine"
            with self._runtime("fit") as runtime:
                fit = _core.fit_semiden(
                    rows,
                    *knowledge,
                    self.feature_weights_,
                    n_neighbors,
                    min_cluster_size,
                    self.algorithm == "paper",
                    self._is_cosine_,
                    runtime,
                )
            self.density_ = fit["density"]
            self.density_levels_ = fit["density_levels"]
            self.eps_ = fit["eps"]
            self.n_neighbors_: int = fit["n_neighbors"]
            self._predictor_ = fit["predictor"]
            self._describe_clusters(fit, rows, n_clusters)
            warn_non_finite(fit["n_non_finite"])
            self._warn_of_other_count()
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
        found = self._find_points(X)
        return self._cut_.of_point.take(found) if self._cut_ else found

    @available_if(lambda model: model._grows_tree)  # type: ignore[untyped-decorator]
    def score_samples(self, X: ArrayLike) -> Floats:
        """The density at each row, from 0 out of reach of the fitted rows to 1 for the densest."""
        densities = self._required_cut.tree._densities(self._dimension_)
        return np.append(densities, 0).take(self._find_points(X))

    def _find_points(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "labels_")
        rows = self._check_rows(X, reset=False)
        with self._runtime("predict") as runtime:
            found, n_non_finite = self._predictor_.predict(rows, runtime)
        warn_non_finite(n_non_finite, stacklevel=4)
        return found

    def _describe_clusters(self, fit: dict[str, Any], rows: Array, n_clusters: int | str) -> None:
        labels, densest = fit["labels"], fit["densest_rows"]
        centers = rows[densest].astype(np.float64)
        if "tree" not in fit:
            self._cut_, self.labels_, self.n_clusters_ = None, labels, len(centers)
            self.cluster_sizes_ = np.bincount(labels[labels >= 0])
            self.cluster_centers_, self.cluster_bounds_ = centers, fit["bounds"]
            return
        grown = fit["tree"]
        tree = ClusterTree(
            grown["points"], grown["heights"], fit["weights"], grown["hierarchy"], fit["n_least"]
        )
        self._row_points_, self._dimension_ = labels, grown["dimension"]
        self._leaf_centers_, self._leaf_bounds_ = centers, fit["bounds"]
        self._leaf_density_ = self.density_[densest]
        self._apply(TreeCut(tree, n_clusters))

    def _apply(self, cut: TreeCut) -> None:
        self._cut_, self.n_clusters_ = cut, len(cut.sizes)
        self.labels_ = values_at(cut.of_point, self._row_points_)
        self.cluster_sizes_ = cut.sizes.astype(np.int64)
        leaves = np.lexsort([self._leaf_density_, cut.of_leaf])
        starts = np.searchsorted(cut.of_leaf[leaves], np.arange(self.n_clusters_))
        self.cluster_centers_ = self._leaf_centers_[leaves[starts]]
        lower, upper = self._leaf_bounds_[leaves].swapaxes(0, 1)
        self.cluster_bounds_ = np.stack(
            [np.minimum.reduceat(lower, starts), np.maximum.reduceat(upper, starts)], axis=1
        )

    @property
    def _grows_tree(self) -> bool:
        return self.algorithm != "paper"

    @property
    def _tree_cut(self) -> TreeCut | None:
        return self._cut_

    def _recut(self, n_clusters: int | str) -> "SemiDen":
        # Arrays are shared, as nothing writes to them.
        model = object.__new__(type(self))
        model.__dict__ = {**vars(self), "n_clusters": n_clusters}
        model._apply(TreeCut(self.tree_, n_clusters))
        return model

    def _of_fitted_rows(self, of_point: Array) -> Array:
        return values_at(of_point, self._row_points_)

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
            "is_cosine": np.array(self._is_cosine_),
            **self._predictor_.export_arrays(),
            **self._export_tree(),
        }

    def _export_tree(self) -> dict[str, Array]:
        if self._cut_ is None:
            return {}
        return {
            **self._cut_.tree._export(),
            "tree_dimension": np.array(self._dimension_),
            "row_points": self._row_points_,
            "leaf_centers": self._leaf_centers_,
            "leaf_density": self._leaf_density_,
            "leaf_bounds": self._leaf_bounds_,
        }

    def _import_tree(self, saved: SavedArrays) -> TreeCut:
        width = self.n_features_in_
        tree = ClusterTree._import(saved, width)
        self._dimension_ = float(saved.take("tree_dimension", np.float64, within=(1, 100)))
        self._row_points_ = saved.take(
            "row_points", np.int32, (None,), within=(-1, len(tree._points) - 1)
        )
        self._leaf_centers_ = saved.take("leaf_centers", np.float64, (len(tree), width))
        self._leaf_density_ = saved.take("leaf_density", np.float64, (len(tree),))
        self._leaf_bounds_ = saved.take("leaf_bounds", np.float64, (len(tree), 2, width))
        return TreeCut(tree, self.n_clusters_)

    def _import_fit(self, saved: SavedArrays) -> None:
        width = self.n_features_in_
        self.cluster_sizes_ = saved.take("cluster_sizes", np.int64, (None,), within=(1, MAX_EDGES))
        self.n_clusters_ = len(self.cluster_sizes_)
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
        self._is_cosine_ = "is_cosine" in saved and bool(saved.take("is_cosine", np.bool_))
        self._cut_ = self._import_tree(saved) if "tree_points" in saved else None
        n_labels = len(self._cut_.of_point) - 1 if self._cut_ else self.n_clusters_
        parts = (
            saved.take("sites", np.float64, (None, width)),
            saved.take("tree_middles", np.int32, (None,)) if "tree_middles" in saved else None,
            saved.take("site_labels", np.int32, (None,), within=(-1, n_labels - 1)),
            saved.take("site_reach", np.float64, (None,), within=(0, np.inf)),
            self.feature_weights_,
            saved.take("scale", np.float64, (1,), within=(2.0**-1000, 2.0**1000)).item(),
        )
        try:
            self._predictor_ = _core.Predictor(*parts, self._is_cosine_, _core.Runtime(1, None))
        except ValueError as error:
            raise damaged(str(error)) from None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
