"""The rows of a call, as blocks that UALM can summarise and label one by one."""

import sys
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._checks import check_rows
from .._runtime import steps
from .._types import Array, Floats

T = TypeVar("T")
Summarize = Callable[[Array, Floats | None, _core.Runtime], T]
PerRow = Callable[[Array, _core.Runtime], tuple[Array, int]]


class Table(Protocol):
    """Functions passed to a table may run in other processes, so they must pickle."""

    def reduce(
        self, summarize: Summarize[T], combine: Callable[[T, T], T], run: _core.Runtime
    ) -> T:
        """Combine summarize(X, weights, runtime) of the blocks, in any grouping."""

    def map(self, per_row: PerRow, dtype: DTypeLike, run: _core.Runtime) -> tuple[Any, int]:
        """One value for each row, and the number of non-finite rows if that is known yet."""


class WholeTable:
    """An array that the core reads in place, in memory or mapped."""

    def __init__(self, X: Array, weights: Floats | None) -> None:
        self.X, self.weights = X, weights

    def reduce(
        self, summarize: Summarize[T], combine: Callable[[T, T], T], run: _core.Runtime
    ) -> T:
        return summarize(self.X, self.weights, run)

    def map(self, per_row: PerRow, dtype: DTypeLike, run: _core.Runtime) -> tuple[Any, int]:
        return per_row(self.X, run)


class ConvertedTable:
    """A large array of another type, such as integers, which a whole copy could not fit beside."""

    BLOCK_ROWS = 1 << 21

    def __init__(self, X: Array, weights: Floats | None) -> None:
        self._X, self._weights = X, weights

    @classmethod
    def suits(cls, X: object) -> bool:
        return (
            isinstance(X, np.ndarray)
            and X.ndim == 2
            and X.dtype.kind not in "mM"  # The unit of times is the model's to choose.
            and len(X) > cls.BLOCK_ROWS
            and not (X.dtype in (np.float32, np.float64) and X.flags.aligned)
        )

    def _blocks(self) -> Iterator[tuple[slice, Array]]:
        for start in steps(range(0, len(self._X), self.BLOCK_ROWS), "reading blocks"):
            rows = slice(start, start + self.BLOCK_ROWS)
            yield rows, check_rows(self._X[rows])

    def reduce(
        self, summarize: Summarize[T], combine: Callable[[T, T], T], run: _core.Runtime
    ) -> T:
        weights = self._weights
        summaries = (
            summarize(block, None if weights is None else weights[rows], run)
            for rows, block in self._blocks()
        )
        return reduce(combine, summaries)

    def map(self, per_row: PerRow, dtype: DTypeLike, run: _core.Runtime) -> tuple[Any, int]:
        values, n_non_finite = np.empty(len(self._X), dtype), 0
        for rows, block in self._blocks():
            values[rows], count = per_row(block, run)
            n_non_finite += count
        return values, n_non_finite


def is_dask(X: object) -> bool:
    """Without importing Dask, which is optional and slow to load."""
    return "dask" in sys.modules and bool(sys.modules["dask"].is_dask_collection(X))
