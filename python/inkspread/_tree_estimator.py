"""What UALM and SemiDen offer once an automatic fit has given them a cluster tree."""

import warnings
from abc import abstractmethod
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._estimator import Clusterer
from ._tree import ClusterTree, TreeCut
from ._types import Array, Floats

Model = TypeVar("Model", bound="TreeClusterer")


class NoTreeError(ValueError, AttributeError):
    """An AttributeError too, so that `hasattr` tells whether a model has a tree."""


def check_n_clusters(value: Any) -> int | str:
    if isinstance(value, str) and value == "auto":
        return value
    if isinstance(value, str | bool):
        raise ValueError(f"n_clusters must be 'auto' or a whole number; got {value!r}.")
    return int(check_scalar(value, "n_clusters", Integral, min_val=1))


class TreeClusterer(Clusterer):
    n_clusters: int | str = "auto"  # for pickles of format 1

    def with_clusters(self: Model, n_clusters: int | str) -> Model:
        """A new fitted model that cuts the same tree into `n_clusters` clusters. Needs no rows.

        It equals a fit with that `n_clusters`. Each cluster of a finer cut lies within one cluster
        of a coarser cut, or is noise there.
        """
        _ = self._required_cut
        model = self._recut(check_n_clusters(n_clusters))
        model._warn_of_other_count()
        return model

    @available_if(lambda model: model._grows_tree)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """How strongly each row belongs to each cluster, as an array of rows by clusters.

        A row sums to its strength, as in `probabilities_`, and is greatest for its own cluster.
        """
        cut = self._required_cut
        return cut.memberships(np.asarray(self._find_points(X)))

    @property
    def tree_(self) -> ClusterTree:
        return self._required_cut.tree

    @property
    def layers_(self) -> list[int]:
        cut = self._required_cut
        return sorted({*cut.tree._layers, len(cut.sizes)})

    @property
    def probabilities_(self) -> Array:
        return self._of_fitted_rows(self._required_cut.strengths)

    @property
    @abstractmethod
    def _grows_tree(self) -> bool:
        """Whether a fit with the present parameters would."""

    @property
    @abstractmethod
    def _tree_cut(self) -> TreeCut | None: ...

    @abstractmethod
    def _recut(self: Model, n_clusters: int | str) -> Model: ...

    @abstractmethod
    def _find_points(self, X: ArrayLike) -> Array:
        """The tree's point for each row, or -1."""

    @abstractmethod
    def _of_fitted_rows(self, of_point: Array) -> Array: ...

    @property
    def _required_cut(self) -> TreeCut:
        check_is_fitted(self)
        if (cut := self._tree_cut) is not None:
            return cut
        if self._grows_tree:
            raise NoTreeError(
                "This model has no cluster tree: it was saved in format 1, or fitted on no finite "
                "row or with other parameters. Refit it."
            )
        raise NoTreeError(
            f"Only an automatic fit has a cluster tree. Refit with {type(self).__name__}()."
        )

    def _warn_of_other_count(self) -> None:
        wanted, cut = self.n_clusters, self._tree_cut
        if isinstance(wanted, str) or (cut and len(cut.sizes) == wanted):
            return
        if cut is None and self._grows_tree:
            message = f"n_clusters is {wanted}, but no row is finite."
        elif cut is None:
            message = f"n_clusters={wanted} has no effect, as only an automatic fit has a tree."
        elif len(cut.sizes) < wanted:
            message = f"n_clusters is {wanted}, but the data gives only {len(cut.sizes)} clusters."
        else:
            message = f"n_clusters is {wanted}, but the constraints need {len(cut.sizes)} clusters."
        warnings.warn(message, stacklevel=3)
