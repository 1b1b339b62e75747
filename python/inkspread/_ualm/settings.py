"""UALM's parameters, checked and in one plain form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from sklearn.utils import check_scalar

from .. import _core
from .._checks import check_number, check_option, refuse_masked
from .._tree_estimator import check_n_clusters

MAX_LEVELS = 10**12
_OPTIONS = {
    "connectivity": tuple(_core.Connectivity.__members__),
    "center_policy": tuple(_core.CenterPolicy.__members__),
    "outliers": tuple(_core.Outliers.__members__),
    "coordinates": (None, "lonlat", "latlon"),
}

T = TypeVar("T")
Bounds = tuple[tuple[float, ...], tuple[float, ...]]


@dataclass(frozen=True)
class Settings:
    """Each field is a valid value for the parameter of its name. Sequences have one per column."""

    ink_radius: float | str
    threshold: float | str
    bandwidth: tuple[float, ...] | None
    min_samples: float | None
    levels: tuple[int, ...] | str
    bounds: Bounds | None
    connectivity: str
    center_policy: str
    outliers: str
    min_cluster_size: float | str
    n_clusters: int | str
    coordinates: str | None
    n_threads: int | None
    verbose: bool
    # No parameter: `Clustering` sets it when it cuts, and a saved cut keeps the rule that made it.
    joins_occupied: bool = False

    @property
    def has_automatic_radius(self) -> bool:
        return self.ink_radius == "auto" and self.bandwidth is None

    @property
    def has_automatic_cut(self) -> bool:
        return self.threshold == "auto" and self.min_samples is None

    @property
    def grows_tree(self) -> bool:
        return self.has_automatic_radius and self.has_automatic_cut and self.levels == "auto"

    @property
    def least_cluster_weight(self) -> float:
        """0 keeps every cluster that holds a row, however little that weighs."""
        if isinstance(self.min_cluster_size, str):
            return self.min_samples or 0.0
        return self.min_cluster_size


def check_settings(params: Mapping[str, Any], n_columns: int) -> Settings:
    if n_columns > _core.MAX_GRID_DIMS:
        raise ValueError(
            f"UALM takes at most {_core.MAX_GRID_DIMS} columns, but X has {n_columns}. Reduce them "
            "with PCA or UMAP, say to n_components=5, or use SemiDen."
        )
    for name, options in _OPTIONS.items():
        check_option(params[name], name, options)
    bandwidth, min_samples = params["bandwidth"], params["min_samples"]
    settings = Settings(
        ink_radius=_word_or_number(params, "ink_radius", ("auto", "plateau"), 1, "right"),
        threshold=_word_or_number(params, "threshold", ("auto", "mean"), 1, "both"),
        bandwidth=None if bandwidth is None else _check_bandwidth(bandwidth, n_columns),
        min_samples=None if min_samples is None else _positive(min_samples, "min_samples"),
        levels=_check_levels(params["levels"], n_columns),
        bounds=_check_bounds(params["bounds"], n_columns),
        connectivity=params["connectivity"],
        center_policy=params["center_policy"],
        outliers=params["outliers"],
        min_cluster_size=_word_or_number(params, "min_cluster_size", ("auto",), None, "left"),
        n_clusters=check_n_clusters(params["n_clusters"]),
        coordinates=params["coordinates"],
        n_threads=params["n_threads"],
        verbose=bool(params["verbose"]),
        joins_occupied=bool(params.get("joins_occupied")),
    )
    _check_combination(settings, n_columns)
    return settings


def _check_combination(settings: Settings, n_columns: int) -> None:
    if settings.bandwidth is not None and settings.ink_radius != "auto":
        raise ValueError("Give ink_radius or bandwidth, not both.")
    if settings.min_samples is not None and settings.threshold != "auto":
        raise ValueError("Give threshold or min_samples, not both.")
    if settings.bandwidth is not None and settings.levels != "auto":
        raise ValueError("Give levels or bandwidth, not both: bandwidth sets the size of a cell.")
    if settings.coordinates is None:
        return
    if n_columns != 2:
        raise ValueError(f"coordinates={settings.coordinates!r} needs 2 columns, not {n_columns}.")
    if settings.ink_radius != "auto" or settings.levels != "auto":
        raise ValueError("With coordinates, give bandwidth in metres, not ink_radius or levels.")
    if settings.bandwidth is not None and len(set(settings.bandwidth)) > 1:
        raise ValueError("With coordinates, bandwidth is one number, in metres.")


def _word_or_number(
    params: Mapping[str, Any], name: str, words: tuple[str, ...], most: float | None, closed: str
) -> float | str:
    value = params[name]
    if not isinstance(value, str):
        return check_number(value, name, min_val=0, max_val=most, include_boundaries=closed)
    if value not in words:
        raise ValueError(f"{name} must be a number or one of {words}; got {value!r}.")
    return value


def _positive(value: Any, name: str) -> float:
    return check_number(value, name, min_val=0, include_boundaries="neither")


def _per_column(value: Any, name: str, n_columns: int, check: Callable[[Any], T]) -> tuple[T, ...]:
    refuse_masked(value, name)
    values = np.asarray(value, dtype=object)
    if values.shape not in ((), (n_columns,)):
        raise ValueError(f"{name} must be one number, or one for each of the {n_columns} columns.")
    return tuple(map(check, values)) if values.ndim else (check(values.item()),) * n_columns


def _check_bandwidth(value: Any, n_columns: int) -> tuple[float, ...]:
    return _per_column(
        value, "bandwidth", n_columns, lambda one: check_number(one, "bandwidth", min_val=1e-305)
    )


def _check_levels(value: Any, n_columns: int) -> tuple[int, ...] | str:
    if isinstance(value, str) and value == "auto":
        return value
    return _per_column(
        value,
        "levels",
        n_columns,
        lambda one: int(check_scalar(one, "levels", Integral, min_val=2, max_val=MAX_LEVELS)),
    )


def _check_bounds(value: Any, n_columns: int) -> Bounds | None:
    if value is None:
        return None
    if not hasattr(value, "__len__") or len(value) != 2:
        raise ValueError(f"bounds must be a pair, (mins, maxs); got {value!r}.")
    refuse_masked(value, "bounds")
    mins, maxs = (
        _per_column(side, "bounds", n_columns, lambda one: check_number(one, "bounds"))
        for side in (np.asarray(value) if hasattr(value, "shape") else value)
    )
    if any(low > high for low, high in zip(mins, maxs, strict=True)):
        raise ValueError(f"bounds must be (mins, maxs), but some of {mins} exceed {maxs}.")
    return mins, maxs
