"""Checks of SemiDen's constraints."""

from collections.abc import Iterable, Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._columns import unmasked
from ._types import Array, Indices, Labels

Pairs: TypeAlias = "ArrayLike | Iterable[tuple[int, int]] | None"

MAX_PAIRS = 100_000_000


def _whole_numbers(values: Any, name: str) -> Array:
    try:
        array = np.asarray(unmasked(values))
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of whole numbers: {error}") from error
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must hold whole numbers, not {array.dtype}.")
    return array


def _is_whole(array: Array) -> Array:
    is_whole: Array = np.isfinite(array) & (array == np.round(array))
    return is_whole


def _as_table(pairs: Any) -> Any:
    """Unpack what NumPy takes for single objects: sets, iterators and columns of tuples."""
    if getattr(pairs, "ndim", 1) != 1 or not isinstance(pairs, Iterable):
        return pairs
    return [tuple(pair) if isinstance(pair, Set) else pair for pair in pairs]


def check_pairs(pairs: Pairs, name: str, n_rows: int) -> Indices:
    array = _whole_numbers([] if pairs is None else _as_table(pairs), name)
    if array.size == 0:
        return np.empty((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(
            f"{name} must be a list of pairs of rows, such as [(0, 7)]; got shape {array.shape}."
        )
    if len(array) > MAX_PAIRS:
        raise ValueError(f"{name} has over {MAX_PAIRS:,} pairs; use partial_labels instead.")
    is_row = _is_whole(array) & (array >= 0) & (array < n_rows)
    if not is_row.all():
        pair = tuple(array[is_row.all(axis=1).argmin()].tolist())
        raise ValueError(
            f"{name} has the pair {pair}, but rows are whole numbers from 0 to {n_rows - 1}."
        )
    return array.astype(np.int64)


def distinct_pairs(pairs: Indices, n_rows: int) -> Indices:
    """Each pair once, the lower row first: pairs are votes, and a repeat must not vote twice."""
    first, second = pairs.T
    keys = np.sort(np.minimum(first, second) * n_rows + np.maximum(first, second))
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], n_rows))


def check_partial_labels(partial_labels: ArrayLike | None, n_rows: int) -> Labels:
    """The classes numbered from 0, and -1 where unknown. Empty if there are no labels."""
    if partial_labels is None:
        return np.empty(0, np.int32)
    labels = _whole_numbers(partial_labels, "partial_labels")
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"partial_labels has shape {labels.shape}, but X has {n_rows} rows.")
    labels = labels.ravel()
    is_valid = _is_whole(labels) & (labels >= -1)
    if not is_valid.all():
        row = is_valid.argmin()
        raise ValueError(
            f"partial_labels has {labels[row]} at row {row}; classes are whole numbers from 0, "
            "and -1 means unknown."
        )
    classes = np.full(n_rows, -1, np.int32)
    is_known = labels >= 0
    classes[is_known] = np.unique(labels[is_known], return_inverse=True)[1]
    return classes
