"""Checks of the arguments that several estimators and metrics take."""

import math
import warnings
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_scalar

from ._columns import as_numbers, in_memory
from ._types import Array, Floats

# The core reads both in place.
_ROW_TYPES = [np.dtype(np.float64), np.dtype(np.float32)]


def aligned(X: Array) -> Array:
    return X if X.flags.aligned else X.copy()


def refuse_masked(values: Any, name: str) -> None:
    """NumPy and scikit-learn would drop the mask and read what lies under it."""
    if np.ma.is_masked(values):
        position = np.ma.getmaskarray(values).argmax()
        raise ValueError(f"{name} is masked at position {position}; fill it in first.")


def check_rows(X: ArrayLike, min_rows: int = 1) -> Array:
    """X as the core reads it."""
    # scikit-learn's checks take as long as a small fit.
    if (
        type(X) is np.ndarray
        and X.dtype in _ROW_TYPES
        and X.ndim == 2
        and X.size
        and len(X) >= min_rows
    ):
        return aligned(X)
    # The core finds non-finite rows in a pass that it runs anyway.
    rows = check_array(
        as_numbers(X),
        input_name="X",
        dtype=_ROW_TYPES,
        ensure_all_finite=False,
        ensure_min_samples=min_rows,
    )
    return aligned(rows)


def check_weights(
    sample_weight: ArrayLike | None, n_rows: int, *, allow_all_zero: bool = False
) -> Floats | None:
    if sample_weight is None:
        return None
    sample_weight = in_memory(sample_weight)
    refuse_masked(sample_weight, "sample_weight")
    weights: Floats = check_array(
        np.full(n_rows, sample_weight) if isinstance(sample_weight, Real) else sample_weight,
        input_name="sample_weight",
        dtype=np.float64,
        order="C",
        ensure_2d=False,
        ensure_min_samples=0,
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min(initial=0) < 0:
        raise ValueError(f"sample_weight is negative at row {weights.argmin()}.")
    if not (allow_all_zero or weights.any()):
        raise ValueError("sample_weight is zero for every row.")
    return aligned(weights)


def check_option(value: object, name: str, options: Collection[str | None]) -> None:
    if not (value is None or isinstance(value, str)) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}.")


def check_number(value: Any, name: str, **limits: Any) -> float:
    """A finite real number within `limits`, which are those of sklearn's check_scalar."""
    number = float(check_scalar(value, name, Real, **limits))
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite; got {value!r}.")
    return number


def warn_non_finite(count: int, stacklevel: int = 3) -> None:
    if count:
        message = f"{count} rows hold NaN or infinity; they are labelled -1 and otherwise ignored."
        warnings.warn(message, UserWarning, stacklevel=stacklevel)
