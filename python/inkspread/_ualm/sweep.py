"""UALM over a table of radii and thresholds, from one count of the rows."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._agreement import Agreement
from .._checks import check_number, check_rows, warn_non_finite
from .._labels import label_codes
from .._runtime import runtime, steps
from .._types import Array, Indices
from .counting import Counted, count_table, find_span
from .estimator import UALM
from .frame import advice_on_size, spanning_frame
from .settings import check_settings
from .tables import WholeTable


def sweep(
    X: ArrayLike,
    ink_radii: Iterable[float],
    thresholds: Iterable[float],
    labels: ArrayLike | None = None,
    **params: Any,
) -> dict[str, Array]:
    """Try every pair of `ink_radius` and `threshold`, counting the rows only once.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_columns)
    ink_radii, thresholds : sequences of float
    labels : array-like of shape (n_rows,), optional
        True classes to score against. Noise counts as one more label, as in `metrics.evaluate`.
    **params
        Other parameters of `UALM`. All pairs share one grid, so ``levels="auto"`` gives the
        levels that suit the median radius.

    Returns
    -------
    dict of arrays
        Columns for ``pandas.DataFrame``, with one row per pair, radius by radius: ``ink_radius``,
        ``threshold``, ``levels``, ``n_clusters``, ``noise_share``, ``unlabelled_share`` (before
        step 6) and, given `labels`, the external indices of `metrics.evaluate`.

    Examples
    --------
    >>> from inkspread import sweep
    >>> sweep([[0], [1], [2], [8], [9], [10]], [0.1, 0.5], [0.1])["n_clusters"].tolist()
    [2, 1]
    """
    rows = check_rows(X)
    radii = _check_fractions(ink_radii, "ink_radii", "right")
    cuts = _check_fractions(thresholds, "thresholds", "both")
    template = UALM(float(np.median(radii)), cuts[0], **params)
    settings = check_settings(template.get_params(), rows.shape[1])
    connectivity = _core.Connectivity[settings.connectivity]
    outliers = _core.Outliers[settings.outliers]
    least_weight = settings.least_cluster_weight
    table = WholeTable(rows, None)
    columns = defaultdict(list)

    with runtime(settings.n_threads, settings.verbose, "sweep") as run:
        base = spanning_frame(settings, find_span(table, settings, run))
        counted = count_table(table, base, settings, run)
        warn_non_finite(counted.n_non_finite)
        groups = None if labels is None else _group_rows(counted, labels, run)
        for radius in steps(radii, "trying radii"):
            frame = base.with_ink_radius(radius)
            with advice_on_size(frame, replace(settings, ink_radius=radius)):
                weights = _core.weigh(counted.counts, frame.kernel)
                ink = _core.spread_above(weights, frame.grid, frame.kernel, min(cuts), run)
            for cut in cuts:
                kept = _core.keep_at_least(ink, cut * ink.greatest())
                regions = _core.label_components(kept, connectivity, run)
                before_step_6, model = (
                    _core.Model(weights, frame.kernel, regions, policy, least_weight, run)
                    for policy in (_core.Outliers.keep, outliers)
                )
                found = {
                    "ink_radius": radius,
                    "threshold": cut,
                    "levels": max(frame.levels),
                    "n_clusters": len(model.sizes()),
                    "noise_share": 1 - model.sizes().sum() / len(rows),
                    "unlabelled_share": 1 - before_step_6.sizes().sum() / len(rows),
                }
                if groups is not None:
                    cells, classes, repeats = groups
                    clusters = np.append(model.occupied_labels(), -1)[cells]
                    found |= Agreement(classes, clusters, repeats).scores(run)
                for name, value in found.items():
                    columns[name].append(value)
    return {name: np.array(values) for name, values in columns.items()}


def _check_fractions(values: Iterable[float], name: str, closed: str) -> list[float]:
    fractions = [
        check_number(value, name, min_val=0, max_val=1, include_boundaries=closed)
        for value in values
    ]
    if not fractions:
        raise ValueError(f"{name} is empty.")
    return fractions


def _group_rows(
    counted: Counted, labels: ArrayLike, run: _core.Runtime
) -> tuple[Indices, Indices, Indices]:
    """The distinct pairs of cell and class, and how many rows have each."""
    cells = np.arange(len(counted.counts), dtype=np.int32)
    cell_of_row = counted.recorded_rows.labels(cells, True, run)
    classes = label_codes(labels, "labels")
    if len(classes) != len(cell_of_row):
        raise ValueError(f"labels has {len(classes)} rows, but X has {len(cell_of_row)}.")
    width = int(classes.max()) + 2
    keys, repeats = np.unique(
        cell_of_row.astype(np.int64) * width + classes + 1, return_counts=True
    )
    return keys // width, keys % width - 1, repeats
