"""Dask arrays and DataFrames as tables. Rows stay on the workers; only summaries travel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from itertools import count
from typing import Any

import dask
import numpy as np
from dask.callbacks import Callback
from dask.tokenize import normalize_token, tokenize
from numpy.typing import DTypeLike

from .. import _core
from .._cached import cached_property
from .._checks import check_rows, check_weights
from .._runtime import runtime
from .._types import Array
from .clustering import Clustering
from .dask_blocks import arrays, delayed, weighted_blocks
from .storage import export_clustering
from .tables import PerRow, Summarize, T

# Dask leaves these without types.
get_scheduler: Any = dask.base.get_scheduler
register_token: Any = normalize_token.register

# Equal models get equal keys, so that a cluster can reuse the labels that it holds.
register_token(Clustering, lambda model: tokenize(export_clustering(model)))

FAN_IN = 4


class DaskTable:
    def __init__(
        self, X: Any, sample_weight: Any, n_threads: int | None, *, is_chunk: bool
    ) -> None:
        if not isinstance(getattr(X, "ndim", None), int):
            raise TypeError(f"X must be a Dask array or DataFrame; got a {type(X).__name__}.")
        if X.ndim != 2:
            raise ValueError(f"X must have 2 dimensions, rows and columns; got {X.ndim}.")
        self._is_array = isinstance(X, arrays.Array)
        self._X = X.rechunk({1: -1}) if self._is_array and X.numblocks[1] > 1 else X
        self._weights, self._is_chunk = sample_weight, is_chunk
        # Dask runs a task on every core already.
        self._n_threads = 1 if n_threads is None else n_threads
        check_rows(self.header(), min_rows=0)

    def header(self) -> Any:
        """A table without rows that has the same columns."""
        return np.empty((0, self._X.shape[1]), self._X.dtype) if self._is_array else self._X._meta

    def reduce(
        self, summarize: Summarize[T], combine: Callable[[T, T], T], run: _core.Runtime
    ) -> T:
        job = _as_one_task(summarize)
        parts = blocks = [
            delayed(_summarize_block)(job, block, weights, self._n_threads)
            for block, weights in self._weighted_blocks
        ]
        while len(parts) > 1:
            groups = (parts[start : start + FAN_IN] for start in range(0, len(parts), FAN_IN))
            parts = [delayed(_combine_parts)(combine, *group) for group in groups]
        progress = run.progress
        whole = parts[0].compute() if progress is None else _watch(parts[0], blocks, progress)
        if not self._is_chunk:
            # Only now is it known whether any row counts. One row stands for all in the checks.
            check_rows(np.zeros((int(whole.has_rows), self.header().shape[1])))
            check_weights([float(whole.has_weight)], 1)
        summary: T = whole.summary
        return summary

    def map(self, per_row: PerRow, dtype: DTypeLike, run: _core.Runtime) -> tuple[Any, int]:
        arguments = _as_one_task(per_row), self._n_threads
        if self._is_array:
            meta = np.empty(0, dtype)
            return self._X.map_blocks(_map_block, *arguments, drop_axis=1, meta=meta), 0
        return self._X.map_partitions(_map_partition, *arguments, meta=(None, dtype)), 0

    @cached_property
    def _weighted_blocks(self) -> list[tuple[Any, Any]]:
        return weighted_blocks(self._X, self._weights)


def look_up(values: Array, positions: Any) -> Any:
    """values[positions] for a lazy array or Series of positions."""
    take = _as_one_task(partial(_take, values))
    if hasattr(positions, "map_blocks"):
        return positions.map_blocks(_run_job, take, meta=values[:0])
    return positions.map_partitions(_run_job, take, meta=(None, values.dtype))


def _run_job(block: Any, job: "_Job") -> Any:
    return job.function(block)


def _take(values: Array, positions: Any) -> Any:
    taken = values.take(np.asarray(positions))
    return taken if isinstance(positions, np.ndarray) else type(positions)(taken, positions.index)


def _as_one_task(job: Callable[..., Any]) -> Any:
    """Sent once per worker, not once per block."""
    return delayed(_Job(job), traverse=False, pure=True)


class _Job:
    """Hides a function from Dask, which would take it for a task to run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self._token = function, tokenize(function)

    def __dask_tokenize__(self) -> str:
        return self._token


@dataclass
class _Part:
    """What some blocks add up to."""

    summary: Any
    has_rows: bool
    has_weight: bool


def _summarize_block(job: _Job, block: Any, weights: Any, n_threads: int) -> _Part:
    X = check_rows(block, min_rows=0)
    weights = check_weights(weights, len(X), allow_all_zero=True)
    with runtime(n_threads, False, "") as run:
        return _Part(job.function(X, weights, run), len(X) > 0, weights is None or weights.any())


def _combine_parts(combine: Callable[[T, T], T], *parts: _Part) -> _Part:
    return _Part(
        reduce(combine, (part.summary for part in parts)),
        any(part.has_rows for part in parts),
        any(part.has_weight for part in parts),
    )


def _watch(whole: Any, blocks: list[Any], report: Callable[[str, int, int], None]) -> Any:
    """Compute `whole`, and report how many of the `blocks` that it rests on are done."""
    n_done = count()

    def advance() -> None:
        report("reading blocks", next(n_done), len(blocks))

    advance()
    client: Any = getattr(get_scheduler(), "__self__", None)
    if not hasattr(client, "futures"):
        keys = {block.key for block in blocks}
        # A local scheduler's hooks, of which the fourth follows each task.
        hooks = (None, None, None, lambda key, *_: advance() if key in keys else None, None)
        return whole.compute(callbacks=[hooks, *Callback.active])

    def count_and_free(future: Any) -> None:
        future.release()
        advance()

    result, *futures = client.compute([whole, *blocks])
    while futures:
        futures.pop().add_done_callback(count_and_free)
    return delayed(result).compute()


def _map_block(block: Any, job: _Job, n_threads: int) -> Array:
    with runtime(n_threads, False, "") as run:
        values: Array = job.function(check_rows(block, min_rows=0), run)[0]
    return values


def _map_partition(partition: Any, job: _Job, n_threads: int) -> Any:
    import pandas

    return pandas.Series(_map_block(partition, job, n_threads), index=partition.index)
