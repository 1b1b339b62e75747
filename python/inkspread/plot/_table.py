"""The columns of X that a picture reads. Any others may hold text, or anything else."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from .._checks import check_rows
from .._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Columns = Sequence[int | str] | int | str | None


@dataclass
class Table:
    """`drawn` are positions in `rows`. With a model, its own columns come first, in its order."""

    rows: Array
    names: list[Any] | None
    drawn: list[int]
    for_model: Any


def read_table(X: Any, model: object, columns: Columns, ax: "Axes | None") -> Table:
    is_mixed = hasattr(X, "columns") or (getattr(X, "dtype", None) == "O" and X.ndim == 2)
    table = X if is_mixed else check_rows(X)
    fitted_names = list(getattr(model, "feature_names_in_", []))
    names = list(getattr(X, "columns", fitted_names))
    has_names = len(names) == table.shape[1]
    if not has_names:
        names = [f"x{column}" for column in range(table.shape[1])]

    own = list(range(len(names)))
    fitted, texts = fitted_names or getattr(model, "_column_numbers_", []), list(map(str, names))
    if fitted and set(fitted) <= set(texts):
        own = [texts.index(name) for name in fitted]
    if columns is None:
        coordinates = getattr(model, "coordinates", None)
        drawn = [own[column] for column in default_columns(len(own), coordinates, ax)]
    else:
        drawn = _positions(columns, names)
    if not is_mixed:
        return Table(table, names if has_names else None, drawn, X)

    own = own if hasattr(model, "predict") else []
    read = list(dict.fromkeys(own + drawn))
    names, by_position = [names[column] for column in read], getattr(X, "iloc", X)
    try:
        rows = check_rows(by_position[:, read])
    except (ValueError, TypeError) as error:
        raise ValueError(f"The columns {names} of X cannot be drawn: {error}") from error
    drawn = [read.index(column) for column in drawn]
    return Table(rows, names if has_names else None, drawn, by_position[:, own] if own else X)


def default_columns(n_columns: int, coordinates: str | None, ax: "Axes | None") -> list[int]:
    if coordinates == "latlon" and n_columns == 2:
        return [1, 0]
    is_solid = n_columns == 3 if ax is None else ax.name == "3d"
    return list(range(min(n_columns, 3 if is_solid else 2)))


def _positions(columns: Sequence[int | str] | int | str, names: list[Any]) -> list[int]:
    wanted = [columns] if isinstance(columns, str | int | np.integer) else list(columns)
    if not 1 <= len(wanted) <= 3:
        raise ValueError(f"columns must name 1, 2 or 3 columns; got {wanted}.")
    positions = []
    for column in wanted:
        if isinstance(column, str) and column in names:
            positions.append(names.index(column))
        elif isinstance(column, Integral) and -len(names) <= int(column) < len(names):
            positions.append(int(column) % len(names))
        else:
            raise ValueError(f"columns has {column!r}, but the columns of X are {names}.")
    return positions
