"""The UALM estimator."""

from functools import partial
from numbers import Integral
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.base import clone
from sklearn.utils import Tags, check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._checks import check_weights, warn_non_finite
from .._state import SavedArrays
from .._tree import TreeCut
from .._tree_estimator import TreeClusterer
from .._types import Array, Floats, Labels
from .clustering import Clustering
from .counting import count_block, count_table
from .fitted import Fitted
from .fitting import fit_counts, fit_table
from .globe import arc
from .rules import Rules
from .settings import Settings, check_settings
from .storage import export_clustering, import_clustering
from .streams import NEEDS_FIXED_GRID, extended, shared_frame
from .tables import ConvertedTable, PerRow, Table, WholeTable, is_dask
from .tree_clustering import TreeClustering
from .units import check_units, warn_of_radians


def _has_fixed_grid(model: "UALM") -> bool:
    numeric_radius = not isinstance(model.ink_radius, str)
    if model.bandwidth is None and not (numeric_radius and model.bounds is not None):
        raise AttributeError(NEEDS_FIXED_GRID)
    return True


class UALM(TreeClusterer):
    """Density clustering by spreading ink on a sparse grid.

    Rows are counted into cells, each spreads a drop of ink, and connected dark cells become
    clusters. After counting, all work is on cells, so time is linear in the rows.

    Parameters
    ----------
    ink_radius : "auto", "plateau" or float, default="auto"
        The drop's radius as a fraction of each column's range, the paper's Ir. "plateau" is the
        paper's recipe for it.
    threshold : "auto", "mean" or float, default="auto"
        Keep cells with at least this fraction of the darkest cell's ink, the paper's Th. "mean"
        is the paper's recipe for it. "auto" takes the clusters from a cluster tree.
    bandwidth : float or array-like of shape (n_columns,), optional
        Instead of `ink_radius`: the radius in the data's units, like DBSCAN's ``eps``.
    min_samples : float, optional
        Instead of `threshold`: keep cells as dark as this many rows within the radius make them.
        With no radius or levels given, the least weight of a cluster in an automatic fit.
    levels : "auto", int or array-like of shape (n_columns,), default="auto"
        Cells per column.
    bounds : (mins, maxs), optional
        Used instead of the data's range. Rows outside are noise.
    connectivity : {"full", "face"}, default="full"
        Whether cells that touch only at an edge or corner are connected.
    center_policy : {"mean", "max", "median", "median_interval"}, default="mean"
        How narrow paths, and so centres, are placed.
    outliers : {"sum", "mean", "keep", "nearest"}, default="sum"
        What happens to a row outside the kept cells. It joins the cluster whose rows get the
        largest sum or mean of its ink, if any is in reach; or stays noise; or, with "nearest",
        joins by sum and failing that joins the nearest cluster.
    min_cluster_size : "auto" or float, default="auto"
        The least weight that a cluster must hold. "auto" is `min_samples` if that
        is given, and one row if `threshold` is. In an automatic fit, "auto" leaves it to the
        evidence, and with a number a remote group is a cluster if it is that heavy.
    n_clusters : "auto" or int, default="auto"
        Where an automatic fit cuts its cluster tree. A fit is automatic if `ink_radius`,
        `threshold`, `bandwidth` and `levels` are left as they are.
    coordinates : {None, "lonlat", "latlon"}, default=None
        Treat the two columns as degrees on the globe. `bandwidth` is then in metres.
    n_threads : int, optional
        By default ``OMP_NUM_THREADS`` if set, else the usable cores. -1 is all of them.
        Results never depend on it.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Clusters count from 0 by falling size; -1 is noise. Lazy for Dask input. After
        `partial_fit`, the labels of the last chunk.
    n_clusters_ : int
    cluster_sizes_ : ndarray of shape (n_clusters,)
        The rows, or their weight, in each cluster.
    cluster_centers_ : ndarray of shape (n_clusters, n_columns)
        Where each cluster's narrow paths cross.
    cluster_bounds_ : ndarray of shape (n_clusters, 2, n_columns)
        The box around each cluster's rows, to within a cell.
    rules_ : Rules
        The clusters as if-then rules.
    bandwidth_ : ndarray of shape (n_columns,)
        The radius that was used, in the data's units.
    ink_radius_ : float
        The radius as a fraction of the range, on the axis with the most cells.
    levels_ : ndarray of shape (n_axes,)
        Cells per axis. On a grid without bounds, those that the rows span.
    threshold_ : float
        The cut as a fraction of the darkest ink; the lowest, if clusters have their own.
    cluster_thresholds_ : ndarray of shape (n_clusters,)
        The darkness of each cluster's faintest cell.
    layers_ : list of int
        The natural numbers of clusters, coarse to fine, for `with_clusters`. Like the next two,
        only after an automatic fit.
    probabilities_ : ndarray of shape (n_rows,)
        From 1 in the heart of each cluster to 0 for noise.
    tree_ : ClusterTree

    Examples
    --------
    >>> from inkspread import UALM
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1], [20, 20], [20, 21], [21, 20], [90, 0]]
    >>> model = UALM(bandwidth=3, min_samples=3).fit(X)
    >>> model.labels_.tolist()
    [0, 0, 0, 0, 1, 1, 1, -1]
    >>> model.predict([[21, 21], [50, 50]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        ink_radius: float | str = "auto",
        threshold: float | str = "auto",
        *,
        bandwidth: ArrayLike | None = None,
        min_samples: float | None = None,
        levels: ArrayLike = "auto",
        bounds: tuple[ArrayLike, ArrayLike] | None = None,
        connectivity: str = "full",
        center_policy: str = "mean",
        outliers: str = "sum",
        min_cluster_size: float | str = "auto",
        n_clusters: int | str = "auto",
        coordinates: str | None = None,
        n_threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.ink_radius = ink_radius
        self.threshold = threshold
        self.bandwidth = bandwidth
        self.min_samples = min_samples
        self.levels = levels
        self.bounds = bounds
        self.connectivity = connectivity
        self.center_policy = center_policy
        self.outliers = outliers
        self.min_cluster_size = min_cluster_size
        self.n_clusters = n_clusters
        self.coordinates = coordinates
        self.n_threads = n_threads
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> "UALM":
        """Cluster X: an array, a DataFrame, a memory-mapped array or a Dask collection."""
        with self._refitting(), self._runtime("fit") as run:
            table = self._open(X, sample_weight, reset=True)
            self._fit_, n_non_finite = fit_table(table, self._settings(), run)
            warn_non_finite(n_non_finite)
            self._warn_of_other_count()
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Labels:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    @available_if(_has_fixed_grid)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> "UALM":
        """Add a chunk of rows, with exactly the result of one fit on all of them.

        Needs `bandwidth`, or `bounds` with a number for `ink_radius`. Clusters are worked out
        when they are next asked for. A bad chunk raises and leaves the model as it was.
        """
        earlier = self._clustering if hasattr(self, "_fit_") else None
        with self._refitting(), self._runtime("partial_fit") as run:
            table = self._open(X, sample_weight, reset=not earlier, is_chunk=True)
            settings = self._settings()
            frame = shared_frame(settings, [earlier] if earlier else [])
            counted = count_table(table, frame, settings, run)
            clustering = extended(earlier, counted.counts, frame, settings, run)
            chunk = counted if counted.rows else None
            if chunk is None and isinstance(table, WholeTable):
                # Rows of weight 0 have labels too, so they need cells of their own.
                chunk = count_block(frame, settings, True, table.X, None, run)
            self._fit_ = Fitted(clustering, chunk)
            warn_non_finite(counted.n_non_finite)
        return self

    def merge(self, other: "UALM") -> "UALM":
        """A new model of both models' rows, with this one's parameters. Neither is changed.

        Both need the same fixed grid, as for `partial_fit`.
        """
        if not isinstance(other, UALM):
            raise TypeError(f"merge takes a fitted UALM; got {type(other).__name__}.")
        clusterings = [self._clustering, other._clustering]
        if self._column_names() != other._column_names():
            raise ValueError(
                f"The columns differ: {self._column_names()} against {other._column_names()}."
            )
        self._check_column_numbers(other._column_numbers_)
        settings = self._settings()
        frame = shared_frame(settings, clusterings)
        with self._runtime("merge") as run:
            merged = extended(self._clustering, other._clustering.counts, frame, settings, run)
        return self._derived(clone(self), merged)

    def with_threshold(self, threshold: float | str) -> "UALM":
        """A new fitted model with another threshold, made from the counts alone."""
        fitted = self._clustering
        params = vars(fitted.settings) | {"threshold": threshold, "min_samples": None}
        if self.min_samples is not None:
            params["min_cluster_size"] = self.min_cluster_size
        settings = check_settings(params, self.n_features_in_)
        with self._runtime("with_threshold") as run:
            clustering = fit_counts(fitted, settings, run)
        model = clone(self).set_params(threshold=threshold, min_samples=None)
        return self._derived(model, clustering)

    def predict(self, X: ArrayLike) -> Labels:
        """The cluster of each row, or -1. For the fitted rows this equals `labels_`."""
        return self._per_row(X, partial(self._clustering.label_rows, True), np.int32, "predict")

    def score_samples(self, X: ArrayLike) -> Floats:
        """The ink on each row's cell, from 0 to 1 for the darkest cell of the grid."""
        return self._per_row(X, self._clustering.score_rows, np.float64, "score_samples")

    def narrow_paths(self, cluster: int) -> list[Floats]:
        """For each axis, one point on each grid line along that axis that meets the cluster."""
        check_scalar(cluster, "cluster", Integral, min_val=0, max_val=self.n_clusters_ - 1)
        return self._fitted.shapes.narrow_paths(cluster)

    @property
    def labels_(self) -> Labels:
        return self._fitted.labels()

    @labels_.setter
    def labels_(self, labels: Labels | None) -> None:
        self._fit_ = Fitted(self._clustering, labels, self._fitted.points)

    @property
    def n_clusters_(self) -> int:
        return len(self._clustering.sizes)

    @property
    def cluster_sizes_(self) -> Array:
        return self._clustering.sizes

    @property
    def cluster_centers_(self) -> Floats:
        return self._fitted.shapes.centers

    @property
    def cluster_bounds_(self) -> Floats:
        return self._fitted.shapes.bounds

    @property
    def cluster_thresholds_(self) -> Floats:
        return self._clustering.cluster_thresholds

    @property
    def threshold_(self) -> float:
        return self._clustering.threshold

    @property
    def bandwidth_(self) -> Floats:
        frame = self._clustering.frame
        radii: Floats = np.multiply(frame.cell_widths, frame.radii)
        return np.full(2, arc(radii[0])) if self._clustering.settings.coordinates else radii

    @property
    def ink_radius_(self) -> float:
        given = self._clustering.settings.ink_radius
        if not isinstance(given, str):
            return given
        return min(1.0, max(self._clustering.frame.radii) / int(self.levels_.max()))

    @property
    def levels_(self) -> Array:
        levels = self._clustering.frame.levels
        return np.array(levels) if all(levels) else self._fitted.shapes.cells_spanned

    @property
    def rules_(self) -> Rules:
        fitted = self._fitted
        if fitted.rules is None:
            on_globe = fitted.clustering.settings.coordinates
            names = ["x", "y", "z"] if on_globe else self._column_names()
            # On a model of its own, so that the rules outlive a refit of this one.
            twin = self._derived(clone(self), fitted.clustering)
            fitted.rules = Rules(fitted.clustering, names, twin._predict_by_rules)
        return fitted.rules

    def _predict_by_rules(self, X: ArrayLike) -> Labels:
        return self._per_row(X, partial(self._clustering.label_rows, False), np.int32, "predict")

    @property
    def _fitted(self) -> Fitted:
        if not hasattr(self, "_fit_"):
            check_is_fitted(self, "_fit_")
        return self._fit_

    @property
    def _clustering(self) -> Clustering:
        return self._fitted.clustering

    @property
    def _grows_tree(self) -> bool:
        words = self.ink_radius, self.threshold, self.levels
        is_automatic = all(isinstance(word, str) and word == "auto" for word in words)
        return is_automatic and self.bandwidth is None

    @property
    def _tree_cut(self) -> TreeCut | None:
        clustering = self._clustering
        return clustering.tree_cut if isinstance(clustering, TreeClustering) else None

    def _recut(self, n_clusters: int | str) -> "UALM":
        clustering = cast(TreeClustering, self._clustering).with_clusters(n_clusters)
        model = self._derived(clone(self).set_params(n_clusters=n_clusters), clustering)
        model._fit_.points = self._fitted.points
        return model

    def _find_points(self, X: ArrayLike) -> Array:
        find = partial(TreeClustering.find_points, cast(TreeClustering, self._clustering))
        return self._per_row(X, find, np.int32, "predict_proba")

    def _of_fitted_rows(self, of_point: Array) -> Array:
        return cast(Array, self._fitted.of_rows(of_point))

    def _settings(self) -> Settings:
        return check_settings(vars(self), self.n_features_in_)

    def _open(self, X: Any, sample_weight: Any, *, reset: bool, is_chunk: bool = False) -> Table:
        table: Table
        if is_dask(X):
            from .dask_table import DaskTable

            table = DaskTable(X, sample_weight, self.n_threads, is_chunk=is_chunk)
            X = table.header()
            self._check_columns(X, reset=reset)
        elif ConvertedTable.suits(X) and not is_chunk:
            self._check_rows(X[:1], reset=reset)
            table = ConvertedTable(X, check_weights(sample_weight, len(X)))
        else:
            rows = self._check_rows(X, reset=reset, min_rows=0 if is_chunk or not reset else 1)
            weights = check_weights(sample_weight, len(rows), allow_all_zero=is_chunk)
            table = WholeTable(rows, weights)
        settings = self._settings() if reset else self._clustering.settings
        check_units(X, settings)
        if reset:
            warn_of_radians(settings)
        return table

    def _per_row(self, X: ArrayLike, per_row: PerRow, dtype: DTypeLike, call: str) -> Array:
        with self._runtime(call) as run:
            values, n_non_finite = self._open(X, None, reset=False).map(per_row, dtype, run)
        warn_non_finite(n_non_finite, stacklevel=4)
        return cast(Array, values)

    def _derived(self, model: "UALM", clustering: Clustering) -> "UALM":
        """Give the unfitted `model` this one's columns, and `clustering`."""
        model.n_features_in_, model._column_numbers_ = self.n_features_in_, self._column_numbers_
        model._reads_ticks_ = self._reads_ticks_
        if hasattr(self, "feature_names_in_"):
            model.feature_names_in_ = self.feature_names_in_
        model._fit_ = Fitted(clustering)
        return model

    def _export_fit(self) -> dict[str, Array]:
        arrays = export_clustering(self._clustering)
        if isinstance(labels := getattr(self, "labels_", None), np.ndarray):
            arrays["labels"] = labels.astype(np.int32, copy=False)
        if isinstance(self._fitted.points, np.ndarray):
            arrays["row_points"] = self._fitted.points
        return arrays

    def _import_fit(self, saved: SavedArrays) -> None:
        clustering = import_clustering(saved, self.n_features_in_)
        labels = None
        if "labels" in saved:
            labels = saved.take("labels", np.int32, (None,))
        points = None
        if "row_points" in saved and isinstance(clustering, TreeClustering):
            last = len(clustering.locate.points) - 1
            points = saved.take("row_points", np.int32, (None,), within=(-1, last))
        self._fit_ = Fitted(clustering, labels, points)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
