"""Labels of any type, as the numbers that the metrics count."""

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._checks import refuse_masked
from ._types import Array, Labels

MAX_ROWS = 10**9  # What the kd-tree takes.
_NOISE_SPELLINGS = (-1, "-1", b"-1")
_CHUNK = 1 << 16


def label_codes(labels: ArrayLike, name: str) -> Array:
    """Equal labels get equal signed integers, from 0 to the number of rows, and noise gets -1."""
    return read_labels(labels, name, _core.Runtime(1, None)).labels


def read_labels(labels: ArrayLike, name: str, run: _core.Runtime) -> _core.Codes:
    """`label_codes` for the core. Labels that are such codes already are read in place."""
    values = _as_column(labels, name)
    kind = values.dtype.kind
    if kind == "i" and (codes := _core.Codes(values, run)).fit:
        return codes
    if kind in "buf" and float(values.min()) >= -1 and float(values.max()) <= len(values):
        whole = values.astype(np.int32)
        if kind != "f" or np.array_equal(whole, values):
            return _core.Codes(whole, run)
    return _core.Codes(_number_in_order_of_appearance(values, name), run)


def _as_column(labels: ArrayLike, name: str) -> Array:
    refuse_masked(labels, name)
    values = np.asarray(labels)
    if values.dtype.kind in "SU" and not isinstance(labels, np.ndarray):
        values = np.asarray(labels, dtype=object)  # Or a NaN among strings would become "nan".
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must hold one label per row; got the shape {values.shape}.")
    if not 1 <= len(values) <= MAX_ROWS:
        raise ValueError(f"{name} must have 1 to {MAX_ROWS:,} rows; got {len(values):,}.")
    return values


def _number_in_order_of_appearance(values: Array, name: str) -> Labels:
    # Hashing takes linear time and any mixture of types; sorting does neither.
    code_of: dict[Any, int] = defaultdict(count().__next__, dict.fromkeys(_NOISE_SPELLINGS, -1))
    codes = np.empty(len(values), np.int32)
    for begin in range(0, len(values), _CHUNK):
        chunk = values[begin : begin + _CHUNK].tolist()
        codes[begin : begin + _CHUNK] = np.fromiter(map(code_of.__getitem__, chunk), np.int32)
    for label, code in code_of.items():
        # NaN and NaT differ from themselves, and pandas' NA answers a comparison with itself.
        if label is None or not isinstance(same := label == label, bool | np.bool_) or not same:
            row = (codes == code).argmax()
            raise ValueError(f"{name} has no value at row {row}; use -1 for noise.")
    return codes
