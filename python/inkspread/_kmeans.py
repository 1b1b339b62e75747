"""K-means that finds k by splitting and merging."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._checks import check_weights
from ._estimator import Clusterer
from ._state import FINITE, SavedArrays, damaged
from ._types import Array, Floats, Labels

HISTORY = np.dtype([("action", "U5"), ("n_clusters", np.int64), ("explained_variance", np.float64)])
MAX_CLUSTERS = 2**31 - 1
_SCORED_AT_ONCE = 1 << 18  # values


def _check_count(value: object, name: str, least: int = 1) -> int:
    return int(check_scalar(value, name, Integral, min_val=least, max_val=MAX_CLUSTERS))


class SplitMergeKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Clusterer):  # type: ignore[misc]
    """K-means that finds the number of clusters, and a low error, by splitting and merging.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of clusters. There are fewer, with a warning, only if X has fewer distinct rows.
    min_clusters : int, default=1
        The least number that "auto" may choose.
    max_clusters : int or None, default=None
        The greatest number that "auto" may choose. Warns if the data suggests more.
    outliers : bool, default=False
        Label far rows -1, and leave them out of the centres and of every figure.
    random_state : int, RandomState or None, default=0
        Chooses the rows that the search runs on, when there are more than it needs.
    n_threads : int or None, default=None
        None means OMP_NUM_THREADS if that is set, and otherwise the usable cores.
        -1 is all of them. The result does not depend on it.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of int32, shape (n_rows,)
        Clusters are numbered from 0 by falling weight; -1 marks an outlier.
    n_clusters_ : int
    cluster_centers_ : ndarray of shape (n_clusters_, n_columns)
    cluster_sizes_ : ndarray of shape (n_clusters_,)
        Row counts, or total weights if `sample_weight` was given. Never zero.
    cluster_bounds_ : ndarray of shape (n_clusters_, 2, n_columns)
        Each cluster's least and greatest value in each column.
    cluster_fences_ : ndarray of shape (n_clusters_,)
        The distance from each centre beyond which a row is an outlier; inf without `outliers`.
    inertia_ : float
        The weighted sum of squared distances from rows to their centres.
    explained_variance_ratio_ : float
        One minus `inertia_` over the total sum of squares; 0 for one cluster.
    history_ : structured ndarray
        The search, one entry per step: `action` ("split" or "merge"), and the `n_clusters` and
        `explained_variance` after it.

    Examples
    --------
    >>> import numpy as np
    >>> from inkspread import SplitMergeKMeans
    >>> rng = np.random.default_rng(0)
    >>> X = np.concatenate([rng.normal(center, 1, (200, 2)) for center in (0, 10, 20)])
    >>> SplitMergeKMeans().fit(X).n_clusters_
    3
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        min_clusters: int = 1,
        max_clusters: int | None = None,
        outliers: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_clusters = min_clusters
        self.max_clusters = max_clusters
        self.outliers = outliers
        self.random_state = random_state
        self.n_threads = n_threads
        self.verbose = verbose

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> "SplitMergeKMeans":
        """Cluster the rows of X, which must be finite. `y` is ignored.

        A whole `sample_weight` acts as that many copies of its row.
        """
        least, most = self._bounds_on_k()
        check_scalar(self.outliers, "outliers", (bool, np.bool_))
        settings = _core.KMeansSettings(least, most, bool(self.outliers), self._seed())
        with self._refitting():
            rows = self._check_rows(X, reset=True)
            weights = check_weights(sample_weight, len(rows))
            if len(rows) < least:
                raise ValueError(f"X has n_samples={len(rows)} rows, too few for {least} clusters.")
            with self._runtime("fit") as runtime:
                found = _core.fit_kmeans(rows, weights, settings, runtime)
            if weights is None:
                found["sizes"] = found["sizes"].astype(np.int64)
            self._store(found)
            self._warn_about_bounds(least, most, found)
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Labels:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Array:
        """Fit, and return the distance from each row to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: ArrayLike) -> Labels:
        """The label of each row's nearest centre, or -1 beyond that centre's fence."""
        model = self._model()
        with self._runtime("predict") as runtime:
            return model.predict(self._check_rows(X, reset=False), runtime)

    def transform(self, X: ArrayLike) -> Array:
        """The distance from each row to each centre, of shape (n_rows, n_clusters_)."""
        model = self._model()
        with self._runtime("transform") as runtime:
            return model.transform(self._check_rows(X, reset=False), runtime)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus the weighted sum of squared distances from rows to their nearest centres.

        Outliers are left out, so for the fitted rows this is ``-inertia_``.
        """
        model = self._model()
        rows = self._check_rows(X, reset=False)
        weights = check_weights(sample_weight, len(rows), allow_all_zero=True)
        with self._runtime("score") as runtime:
            labels = model.predict(rows, runtime)
        error, step = 0.0, max(1, _SCORED_AT_ONCE // rows.shape[1])
        for start in range(0, len(rows), step):
            block = slice(start, start + step)
            shares = (labels[block] >= 0) * (1.0 if weights is None else weights[block])
            counts = shares > 0
            gaps = rows[block][counts] - self.cluster_centers_[labels[block][counts]]
            error += np.einsum("i,ij,ij->", shares[counts], gaps, gaps)
        return -float(error)

    def _bounds_on_k(self) -> tuple[int, int]:
        least = _check_count(self.min_clusters, "min_clusters")
        most = MAX_CLUSTERS
        if self.max_clusters is not None:
            most = _check_count(self.max_clusters, "max_clusters", least)
        if not isinstance(self.n_clusters, str):
            least = most = _check_count(self.n_clusters, "n_clusters")
        elif self.n_clusters != "auto":
            raise ValueError(f"n_clusters must be 'auto' or an integer; got {self.n_clusters!r}.")
        return least, most

    def _seed(self) -> int:
        # Seeding a RandomState takes as long as a small fit.
        if isinstance(self.random_state, Integral):
            return int(
                check_scalar(
                    self.random_state, "random_state", Integral, min_val=0, max_val=2**64 - 1
                )
            )
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _warn_about_bounds(self, least: int, most: int, found: dict[str, Any]) -> None:
        preferred, n_groups = found["preferred_k"], found["n_groups_passed_over"]
        if self.n_clusters_ < least:
            message = (
                f"X has too few distinct rows for {least} clusters; there are {self.n_clusters_}."
            )
        elif n_groups:
            message = (
                f"X seems to hold about {n_groups} small separate groups, more than "
                "n_clusters='auto' looks for. Give n_clusters, or use UALM or SemiDen."
            )
        elif preferred > most:
            message = f"max_clusters={most} decided the result; the data suggests {preferred}."
        else:
            return
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _store(self, found: dict[str, Any]) -> None:
        self.labels_: Labels = found["labels"]
        self.cluster_centers_: Floats = found["centers"]
        self.n_clusters_ = len(self.cluster_centers_)
        self.cluster_sizes_: Array = found["sizes"]
        self.cluster_bounds_: Floats = found["bounds"]
        self.cluster_fences_: Floats = found["fences"]
        self.inertia_ = float(found["inertia"])
        self.explained_variance_ratio_ = float(found["explained_variance"])
        self.history_ = np.array(found["history"], HISTORY)
        self._tie_order_: Labels = found["tie_order"]
        self._scale_ = float(found["scale"])

    def _model(self) -> _core.KMeansModel:
        check_is_fitted(self)
        return _core.KMeansModel(
            self.cluster_centers_, self.cluster_fences_, self._tie_order_, self._scale_
        )

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _export_fit(self) -> dict[str, Array]:
        is_weighted = self.cluster_sizes_.dtype.kind == "f"
        return {
            "labels": self.labels_,
            "centers": self.cluster_centers_,
            "weights" if is_weighted else "counts": self.cluster_sizes_,
            "bounds": self.cluster_bounds_,
            "fences": self.cluster_fences_,
            "inertia": np.array(self.inertia_),
            "explained_variance": np.array(self.explained_variance_ratio_),
            "tie_order": self._tie_order_,
            "scale": np.array(self._scale_),
            "history_is_split": self.history_["action"] == "split",
            "history_n_clusters": self.history_["n_clusters"],
            "history_explained_variance": self.history_["explained_variance"],
        }

    def _import_fit(self, saved: SavedArrays) -> None:
        positive, width = (0, np.inf), self.n_features_in_
        tie_order = saved.take("tie_order", np.int32, (None,))
        k = len(tie_order)
        if k == 0 or not np.array_equal(np.sort(tie_order), np.arange(k)):
            raise damaged("'tie_order' does not list each cluster once")
        is_split = saved.take("history_is_split", bool, (None,))
        history = np.empty(len(is_split), HISTORY)
        history["action"] = np.where(is_split, "split", "merge")
        for field in ("n_clusters", "explained_variance"):
            history[field] = saved.take(f"history_{field}", HISTORY[field], history.shape)
        sizes, size_type = ("weights", np.float64) if "weights" in saved else ("counts", np.int64)
        self._store(
            {
                "labels": saved.take("labels", np.int32, (None,)),
                "centers": saved.take("centers", np.float64, (k, width), within=FINITE),
                "sizes": saved.take(sizes, size_type, (k,), within=positive),
                "bounds": saved.take("bounds", np.float64, (k, 2, width), within=FINITE),
                "fences": saved.take("fences", np.float64, (k,), within=positive),
                "inertia": saved.take("inertia", np.float64, within=positive),
                "explained_variance": saved.take("explained_variance", np.float64, within=(0, 1)),
                "tie_order": tie_order,
                "scale": saved.take("scale", np.float64, within=(2.0**-1000, 2.0**1000)),
                "history": history,
            }
        )
