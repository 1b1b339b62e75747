"""Exact DBSCAN, with scikit-learn's interface."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._checks import check_number, check_option, check_weights, warn_non_finite
from ._columns import in_memory, refuse_times
from ._estimator import Clusterer
from ._runtime import threads_for_jobs
from ._state import FINITE, SavedArrays, damaged
from ._types import Array, Floats, Indices, Labels

# The core and saved models know a metric by its position here.
METRICS = ("euclidean", "haversine", "cosine")


@dataclass
class _Fit:
    """What `predict`, the centres and the bounds need. Most fits are asked for none of them."""

    metric: int
    eps: float
    # The core rows, and then the border rows unless `description` is known.
    members: Array
    labels: Labels
    weights: Floats | None
    sizes: Array
    description: tuple[Floats, Floats] | None = None
    predictor: _core.DBSCANPredictor | None = None


class DBSCAN(Clusterer):
    """Exact DBSCAN: scikit-learn's core rows, noise and clusters, in memory linear in the rows.

    A border row goes to its nearest core row, so the order of the rows never matters.

    Parameters
    ----------
    eps : float, default=0.5
        Rows at this distance or less are neighbours.
    min_samples : int, default=5
        A row is core if it has this many neighbours, or this weight of them, itself included.
    metric : {"euclidean", "haversine", "cosine"}, default="euclidean"
        "haversine" takes latitude and longitude, and `eps`, in radians. "l2", and "minkowski"
        with a `p` of 2, are other names of "euclidean".
    metric_params : None
        These metrics take no parameters.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Accepted as in scikit-learn, and without effect.
    leaf_size : int, default=30
        Accepted as in scikit-learn, and without effect.
    p : float, default=None
        The power of "minkowski", which must be 2 or None.
    n_jobs : int, default=None
        The number of threads; -1 is all cores and -2 all but one. None leaves it to `n_threads`.
    n_threads : int, default=None
        None is ``OMP_NUM_THREADS`` if that is set, and else the usable cores. -1 is all of them.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Clusters count from 0 by falling size; -1 is noise.
    core_sample_indices_ : ndarray of shape (n_core_samples,)
        The positions of the core rows, rising.
    components_ : ndarray of shape (n_core_samples, n_features)
        A copy of the core rows.
    n_clusters_ : int
    cluster_sizes_ : ndarray of shape (n_clusters,)
        Row counts, or total weights if `sample_weight` was given.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The weighted means; with "haversine", on the sphere.
    cluster_bounds_ : ndarray of shape (n_clusters, 2, n_features)
        The least and the greatest value of each column.

    Examples
    --------
    >>> from inkspread import DBSCAN
    >>> X = [[1, 2], [2, 2], [2, 3], [8, 7], [8, 8], [25, 80]]
    >>> model = DBSCAN(eps=3, min_samples=2).fit(X)
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1, -1]
    >>> model.predict([[9, 9], [50, 50]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
        n_threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.n_jobs = n_jobs
        self.n_threads = n_threads
        self.verbose = verbose

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> "DBSCAN":
        """Cluster X. Rows with NaN or infinity are labelled -1, with a warning. `y` is ignored.

        A `sample_weight` may not be negative. A row of weight 0 can still be core.
        """
        eps = check_number(self.eps, "eps", min_val=0, include_boundaries="neither")
        min_samples = check_scalar(self.min_samples, "min_samples", Integral, min_val=1)
        check_option(self.algorithm, "algorithm", ("auto", "ball_tree", "kd_tree", "brute"))
        check_scalar(self.leaf_size, "leaf_size", Integral, min_val=1)
        metric = self._check_metric()
        with self._refitting():
            rows = self._check_rows(X, reset=True)
            weights = check_weights(sample_weight, len(rows))
            with self._runtime("fit") as run:
                found = _core.fit_dbscan(rows, weights, metric, eps, float(min_samples), run)
            sizes, member_rows = found["sizes"], found["member_rows"]
            if np.isinf(sizes[:1]).any():
                raise ValueError("A cluster's sample_weight adds up to infinity; scale it down.")
            if weights is None:
                sizes = sizes.astype(np.int64)
            else:
                weights = weights[member_rows]
            fit = _Fit(metric, eps, found["members"], found["member_labels"], weights, sizes)
            self._store(fit, found["labels"], member_rows[: found["n_cores"]])
            warn_non_finite(found["n_non_finite"])
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Labels:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def predict(self, X: ArrayLike) -> Labels:
        """Give each row the label of the nearest core row, or -1 if none is within `eps`."""
        check_is_fitted(self, "labels_")
        rows = self._check_rows(X, reset=False)
        fit, cores = self._fit_, slice(len(self.components_))
        with self._runtime("predict") as run:
            fit.predictor = fit.predictor or _core.DBSCANPredictor(
                fit.members[cores], fit.labels[cores], fit.metric, fit.eps, run
            )
            labels, n_non_finite = fit.predictor.predict(rows, run)
        warn_non_finite(n_non_finite)
        return labels

    @property
    def cluster_centers_(self) -> Floats:
        return self._describe()[0]

    @property
    def cluster_bounds_(self) -> Floats:
        return self._describe()[1]

    def _describe(self) -> tuple[Floats, Floats]:
        check_is_fitted(self, "labels_")
        fit = self._fit_
        if fit.description is None:
            with self._runtime("summary") as run:
                fit.description = _core.describe_dbscan(
                    fit.members, fit.labels, fit.weights, fit.sizes, fit.metric, run
                )
        return fit.description

    def _check_rows(self, X: ArrayLike, *, reset: bool, min_rows: int = 1) -> Array:
        X = in_memory(X)
        refuse_times(X, "eps")
        return super()._check_rows(X, reset=reset, min_rows=min_rows)

    def _check_metric(self) -> int:
        if self.metric_params not in (None, {}):
            raise ValueError(f"metric_params must be None or empty; got {self.metric_params!r}.")
        check_option(self.metric, "metric", (*METRICS, "l2", "minkowski"))
        if self.metric == "minkowski" and self.p not in (None, 2):
            raise ValueError(f"metric='minkowski' is supported only with p=2; got p={self.p!r}.")
        return METRICS.index(self.metric if self.metric in METRICS else "euclidean")

    def _thread_setting(self) -> int | None:
        return self.n_threads if self.n_jobs is None else threads_for_jobs(self.n_jobs)

    def _store(self, fit: _Fit, labels: Labels, core_rows: Indices) -> None:
        self._fit_ = fit
        self.labels_ = labels
        self.core_sample_indices_ = core_rows
        self.components_ = fit.members[: len(core_rows)]
        self.cluster_sizes_ = fit.sizes.copy()
        self.n_clusters_ = len(fit.sizes)

    def _export_fit(self) -> dict[str, Array]:
        return {
            "labels": self.labels_,
            "core_rows": self.core_sample_indices_,
            "core_labels": self._fit_.labels[: len(self.components_)],
            "components": self.components_,
            "sizes": self.cluster_sizes_,
            "centers": self.cluster_centers_,
            "bounds": self.cluster_bounds_,
            "is_weighted": np.array(self.cluster_sizes_.dtype.kind == "f"),
            "is_float32": np.array(self.components_.dtype == np.float32),
            "metric": np.array(self._fit_.metric, np.int64),
            "eps": np.array(self._fit_.eps),
        }

    def _import_fit(self, saved: SavedArrays) -> None:
        size_type = np.float64 if saved.take("is_weighted", bool) else np.int64
        row_type = np.float32 if saved.take("is_float32", bool) else np.float64
        sizes = saved.take("sizes", size_type, (None,), within=(0, np.inf))
        k, width = len(sizes), self.n_features_in_
        labels = saved.take("labels", np.int32, (None,))
        core_rows = saved.take("core_rows", np.int64, (None,), within=(0, len(labels) - 1))
        largest = float(np.finfo(row_type).max)
        cores = saved.take(
            "components", row_type, (len(core_rows), width), within=(-largest, largest)
        )
        core_labels = saved.take("core_labels", np.int32, core_rows.shape, within=(0, k - 1))
        description = (
            saved.take("centers", np.float64, (k, width), within=FINITE),
            saved.take("bounds", np.float64, (k, 2, width), within=FINITE),
        )
        metric = int(saved.take("metric", np.int64, within=(0, len(METRICS) - 1)))
        if METRICS[metric] == "haversine" and (width != 2 or (np.abs(cores[:, 0]) > 1.571).any()):
            raise damaged("its core rows are not latitudes and longitudes")
        eps = float(saved.take("eps", np.float64, within=(math.ulp(0), FINITE[1])))
        self._store(
            _Fit(metric, eps, cores, core_labels, None, sizes, description), labels, core_rows
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
