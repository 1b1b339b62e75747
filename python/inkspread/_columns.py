"""DataFrames, times and masks as plain numbers, and the names of a table's columns."""

from collections.abc import Iterator
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_into_dataframe
from sklearn.utils import check_array

from ._types import Array, Floats

_NAT = float(np.iinfo(np.int64).min)


def column_labels(X: Any) -> list[Any]:
    """Empty unless X is a DataFrame."""
    return list(_frame(X).columns) if _is_frame(X) else []


def time_columns(X: Any) -> list[Any]:
    """The labels, or else the positions, of the columns that hold datetimes or durations."""
    if _is_frame(X):
        return [one.name for one in _other_columns(_frame(X)) if _is_time(one.head(0).to_numpy())]
    X = in_memory(X)
    return list(range(X.shape[1])) if _is_time(X) and X.ndim == 2 else []


def refuse_times(X: Any, parameter: str) -> None:
    """For a parameter in the units of X, which times do not have."""
    if times := time_columns(X):
        raise ValueError(
            f"Column {times[0]!r} of X holds times, but {parameter} is for plain numbers. "
            "Convert the column to numbers, such as hours since a start."
        )


def as_numbers(X: Any) -> Any:
    """X with times as nanoseconds, and NaT and masked values as NaN.

    scikit-learn would read NaT as -2^63, times in any unit alike, and what lies under a mask.
    """
    X = in_memory(X)
    if not _is_frame(X):
        _refuse_time_objects(X)
        return unmasked(_nanoseconds(X) if _is_time(X) else X)
    frame = _frame(X)
    if not any(True for _ in _other_columns(frame)):
        return X
    if 0 < len(times := time_columns(X)) < len(frame.columns):
        raise ValueError(
            f"Column {times[0]!r} of X holds times, which have no common unit with the other "
            "columns. Convert it to numbers, such as hours since a start."
        )
    return np.stack([_column_as_numbers(frame.get_column(name)) for name in frame.columns]).T


def as_ticks(X: Any) -> Floats:
    """X, which holds times, with each as a count of its own unit, and NaT as NaN."""
    ticks: Floats = check_array(X, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=0)
    return np.where((ticks == _NAT) | np.ma.getmask(X), np.nan, ticks)


def in_memory(X: Any) -> Any:
    """Lists and Dask collections as arrays or DataFrames, with their names, types and masks."""
    if isinstance(X, list | tuple):
        has_masks = np.ma.MaskedArray in set(map(type, X))
        return np.ma.array(X) if has_masks else np.asarray(X)
    return X.compute() if hasattr(X, "__dask_graph__") else X


def unmasked(X: Any) -> Any:
    """Masked values as NaN."""
    if not isinstance(X, np.ma.MaskedArray):
        return X
    return np.ma.filled(X.astype(np.result_type(X, np.float32)), np.nan)


def _is_frame(X: Any) -> bool:
    # Asking narwhals about an array takes as long as clustering a few hundred rows.
    return not isinstance(X, np.ndarray) and is_into_dataframe(X)


def _frame(X: Any) -> nw.DataFrame[Any]:
    frame: nw.DataFrame[Any] = nw.from_native(X, eager_only=True)
    return frame


def _refuse_time_objects(X: Any) -> None:
    """Unlike Python's, NumPy's times would pass for numbers."""
    if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 2:
        for column, values in enumerate(X.T):
            if _holds_time_objects(values):
                raise _time_objects_error(column)


def _time_objects_error(column: object) -> ValueError:
    return ValueError(
        f"Column {column!r} of X holds times as objects. Convert it to numbers, such as hours "
        "since a start."
    )


def _holds_time_objects(values: Array) -> bool:
    return values.dtype == object and bool({np.datetime64, np.timedelta64} & set(map(type, values)))


def _is_number(dtype: nw.dtypes.DType) -> bool:
    return dtype.is_integer() or dtype.is_float() or dtype == nw.Boolean


def _other_columns(frame: nw.DataFrame[Any]) -> Iterator[nw.Series[Any]]:
    return (frame.get_column(name) for name, dtype in frame.schema.items() if not _is_number(dtype))


def _is_time(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in "mM"


def _nanoseconds(times: Array) -> Floats:
    # Months and years have no fixed length. Scaling floats cannot overflow, as a cast could.
    times = times.astype(np.promote_types(times.dtype, f"{times.dtype.kind}8[s]"), copy=False)
    unit, count = np.datetime_data(times.dtype)
    tick = np.array(count, f"m8[{unit}]") / np.timedelta64(1, "ns")
    numbers: Floats = times.astype(np.float64) * tick
    numbers[np.isnat(np.asarray(times))] = np.nan
    return numbers


def _column_as_numbers(column: nw.Series[Any]) -> Floats:
    values = (column.cast(nw.Float64) if _is_number(column.dtype) else column).to_numpy()
    if _holds_time_objects(values):
        raise _time_objects_error(column.name)
    try:
        numbers: Floats = check_array(
            as_numbers(values)[:, None],
            dtype=np.float64,
            ensure_all_finite=False,
            ensure_min_samples=0,
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} of X does not hold numbers: {error}") from error
    return numbers[:, 0]
