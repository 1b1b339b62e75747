"""The blocks of a Dask collection, each with the weights at its rows' positions."""

from typing import Any

import dask
import dask.array
import numpy as np

from .._checks import check_weights, refuse_masked
from .._types import Array, Indices
from .tables import is_dask

# Dask leaves these without types.
delayed: Any = dask.delayed  # type: ignore[attr-defined]
compute: Any = dask.compute  # type: ignore[attr-defined]
arrays: Any = dask.array

_WEIGHT_COLUMN = "__inkspread_weight__"


def weighted_blocks(X: Any, weights: Any) -> list[tuple[Any, Any]]:
    """Never by index: the partitions of CSV and Parquet files each restart theirs at 0."""
    if weights is None or np.isscalar(weights):
        return [(block, weights) for block in _blocks(X)]
    if not is_dask(weights):
        refuse_masked(weights, "sample_weight")
        weights = np.asarray(weights)
        weights = arrays.from_array(weights, chunks=max(1, weights.size // X.npartitions))
    if getattr(weights, "ndim", None) != 1 or not hasattr(weights, "npartitions"):
        raise ValueError("sample_weight must be an array or a Series, with one value per row.")
    frames = [one for one in (X, weights) if not isinstance(one, arrays.Array)]
    if len(frames) == 2 and (both := _as_one_frame(X, weights)) is not None:
        return [(one.drop(columns=_WEIGHT_COLUMN), one[_WEIGHT_COLUMN]) for one in _blocks(both)]
    if any(map(_is_shuffled, frames)):
        raise ValueError(
            "sample_weight cannot be paired with X: a shuffle, sort or join gives its rows in "
            "another order each time. Take both from one DataFrame, and persist that if need be."
        )
    return _paired_by_counting(X, weights)


def _blocks(collection: Any) -> list[Any]:
    blocks = collection.to_delayed()
    return list(blocks.flat) if isinstance(blocks, np.ndarray) else list(blocks)


def _as_one_frame(X: Any, weights: Any) -> Any:
    """If both come from the same partitions, which are then read or shuffled only once."""
    from dask.dataframe.dask_expr._expr import are_co_aligned

    share_partitions: Any = are_co_aligned
    if not share_partitions(X.expr, weights.expr):
        return None
    meta = _with_weights(X._meta, weights._meta)
    both = X.map_partitions(_with_weights, weights, meta=meta, enforce_metadata=False)
    # Two readings of the same files pass for one until Dask has fused their partitions.
    return both if share_partitions(*both.optimize(fuse=False).expr.dependencies()) else None


def _with_weights(partition: Any, weights: Any) -> Any:
    _check_lengths(len(partition), len(weights), " in one partition")
    return partition.assign(**{_WEIGHT_COLUMN: weights.array})


def _is_shuffled(frame: Any) -> bool:
    steps = (type(step).__name__ for step in frame.optimize(fuse=False).expr.walk())
    return any("Shuffle" in step or "P2P" in step for step in steps)


def _paired_by_counting(X: Any, weights: Any) -> list[tuple[Any, Any]]:
    blocks, parts = _blocks(X), _blocks(weights)
    row_edges, edges = map(_edges, compute(_lengths(X, blocks), _lengths(weights, parts)))
    _check_lengths(row_edges[-1], edges[-1])
    pairs = []
    for block, start, stop in zip(blocks, row_edges, row_edges[1:], strict=False):
        first, last = np.searchsorted(edges, start, "right") - 1, np.searchsorted(edges, stop)
        cut = delayed(_cut)(start - edges[first], stop - edges[first], *parts[first:last])
        pairs.append((block, cut))
    return pairs


def _lengths(collection: Any, blocks: list[Any]) -> list[Any]:
    if isinstance(collection, arrays.Array) and not np.isnan(collection.shape[0]):
        return list(collection.chunks[0])
    return [delayed(len)(block) for block in blocks]


def _edges(lengths: list[int]) -> Indices:
    return np.cumsum([0, *lengths], dtype=np.int64)


def _cut(start: int, stop: int, *parts: Any) -> Array:
    """The parts end to end, from `start` to `stop`."""
    pieces: list[Any] = [np.empty(0)]
    for part in parts:
        piece = getattr(part, "iloc", part)[max(start, 0) : stop]
        pieces.append(check_weights(piece, len(piece), allow_all_zero=True))
        start, stop = start - len(part), stop - len(part)
    return np.concatenate(pieces)


def _check_lengths(n_rows: int, n_weights: int, where: str = "") -> None:
    if n_rows != n_weights:
        raise ValueError(f"sample_weight has {n_weights} values{where}, but X has {n_rows} rows.")
