"""What the estimators share: input checks, safe refits, and state as plain arrays."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._checks import check_rows
from ._columns import as_ticks, column_labels, in_memory, time_columns
from ._runtime import runtime
from ._state import FORMAT_VERSION, SavedArrays, damaged
from ._summary import Summary
from ._types import Array

# These hold objects of the core, and `_import_fit` makes them anew.
_NOT_PICKLED = ("_fit_", "_predictor_", "_cut_")


class Clusterer(ClusterMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Every attribute that fitting sets, private ones too, has a name that ends in "_"."""

    n_threads: int | None
    verbose: bool
    n_features_in_: int
    # A DataFrame's labels, as text, if they are not names. scikit-learn keeps only names.
    _column_numbers_: tuple[str, ...] = ()
    # Release 0.1.0 read times in whatever unit they came in, and its models go on doing so.
    _reads_ticks_ = False

    def summary(self) -> Summary:
        """A table of the clusters: the size, centre and bounding box of each.

        It prints as text, and its ``to_frame()`` gives a pandas DataFrame.

        Examples
        --------
        >>> from inkspread import SplitMergeKMeans
        >>> SplitMergeKMeans(2).fit([[0], [1], [2], [10], [14]]).summary()
        cluster   size   x0 center         x0 range
              0      3        1.00    0.00 to  2.00
              1      2       12.00   10.00 to 14.00
        """
        check_is_fitted(self)
        return Summary(
            self._column_names(),
            self.cluster_sizes_.copy(),
            self.cluster_centers_.copy(),
            self.cluster_bounds_.copy(),
        )

    @abstractmethod
    def _export_fit(self) -> dict[str, Array]:
        """All that fitting learnt, as arrays of numbers or text."""

    @abstractmethod
    def _import_fit(self, saved: SavedArrays) -> None:
        """Undo `_export_fit`, checking each array. `n_features_in_` is already set."""

    def _check_rows(self, X: ArrayLike, *, reset: bool, min_rows: int = 1) -> Array:
        X = in_memory(X)
        in_ticks = self._reads_ticks_ and not reset and time_columns(X)
        rows = check_rows(as_ticks(X) if in_ticks else X, min_rows)
        self._match_columns(X, reset=reset)
        return rows

    def _check_columns(self, X: Any, *, reset: bool) -> None:
        """For the header of a table whose blocks are read later, with times as nanoseconds."""
        if self._reads_ticks_ and not reset and (times := time_columns(X)):
            raise ValueError(
                f"Column {times[0]!r} of X holds times, which this model of inkspread 0.1.0 "
                "counts in their own unit. Convert the column with astype('int64'), or fit again."
            )
        self._match_columns(X, reset=reset)

    def _match_columns(self, X: Any, *, reset: bool) -> None:
        """Record X's columns, or compare them with those of the fit."""
        if reset and type(X) is np.ndarray and not hasattr(self, "feature_names_in_"):
            # This is all that scikit-learn would do, and it takes as long as a small fit.
            self.n_features_in_ = X.shape[1]
        else:
            validate_data(self, X, reset=reset, skip_check_array=True)
        numbers = tuple(str(label) for label in column_labels(X) if type(label) is not str)
        if reset:
            self._column_numbers_, self._reads_ticks_ = numbers, False
        else:
            self._check_column_numbers(numbers)

    def _check_column_numbers(self, numbers: tuple[str, ...]) -> None:
        if numbers and self._column_numbers_ and numbers != self._column_numbers_:
            raise ValueError(
                "The feature names should match those that were passed during fit, in the same "
                f"order: the columns were {', '.join(self._column_numbers_)} and are now "
                f"{', '.join(numbers)}."
            )

    def _thread_setting(self) -> int | None:
        return self.n_threads

    def _runtime(self, call: str) -> AbstractContextManager[_core.Runtime]:
        title = f"{type(self).__name__}.{call}"
        # A stream of small chunks would otherwise leave a bar for each, as would an attribute.
        only_if_slow = call in ("partial_fit", "summary")
        return runtime(self._thread_setting(), self.verbose, title, only_if_slow=only_if_slow)

    def _column_names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{column}" for column in range(self.n_features_in_)]

    @contextmanager
    def _refitting(self) -> Iterator[None]:
        """Bring the last fit back if this one fails or is interrupted."""
        before = self.__dict__
        self.__dict__ = dict(before)
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _export_arrays(self) -> dict[str, Array]:
        arrays = {
            "format_version": np.array(FORMAT_VERSION, np.int64),
            "n_features_in": np.array(self.n_features_in_, np.int64),
            **self._export_fit(),
        }
        if hasattr(self, "feature_names_in_"):
            arrays["feature_names_in"] = self.feature_names_in_.astype(str)
        if self._column_numbers_:
            arrays["column_numbers"] = np.array(self._column_numbers_)
        if not self._reads_ticks_:
            arrays["time_unit"] = np.array("ns")
        return arrays

    def _import_arrays(self, saved: SavedArrays) -> None:
        self.n_features_in_ = int(saved.take("n_features_in", np.int64, within=(1, 2**31 - 1)))
        if "feature_names_in" in saved:
            names = saved.take("feature_names_in", str, (self.n_features_in_,))
            self.feature_names_in_: Array = names.astype(object)
        if "column_numbers" in saved:
            numbers = saved.take("column_numbers", str, (self.n_features_in_,))
            self._column_numbers_ = tuple(numbers.tolist())
        self._reads_ticks_ = "time_unit" not in saved
        if not self._reads_ticks_ and saved.take("time_unit", str) != "ns":
            raise damaged("'time_unit' is not 'ns'")
        self._import_fit(saved)

    def __getstate__(self) -> dict[str, Any]:
        arrays = self._export_arrays() if hasattr(self, "n_features_in_") else None
        # What the arrays do not hold is kept as it is, for a subclass may have set it.
        exported = {id(array): name for name, array in (arrays or {}).items()}
        attributes, aliases = {}, {}
        for name, value in vars(self).items():
            if id(value) in exported:
                aliases[name] = exported[id(value)]
            elif name not in _NOT_PICKLED:
                attributes[name] = value
        return {"attributes": attributes, "aliases": aliases, "arrays": arrays}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state["attributes"])
        for name, array_name in state.get("aliases", {}).items():
            self.__dict__[name] = state["arrays"][array_name]
        if state["arrays"] is not None:
            self._import_arrays(SavedArrays(state["arrays"]))
