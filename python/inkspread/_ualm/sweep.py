"""UALM over a table of radii and thresholds, from one count of the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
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
from .frame import Frame, advice_on_size, spanning_frame
from .settings import Settings, check_settings
from .tables import WholeTable
from .units import check_units

Outcome = dict[str, float]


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
    check_units(X, settings)
    table = WholeTable(rows, None)

    with runtime(settings.n_threads, settings.verbose, "sweep") as run:
        base = spanning_frame(settings, find_span(table, settings, run))
        counted = count_table(table, base, settings, run)
        warn_non_finite(counted.n_non_finite)
        groups = None if labels is None else _group_rows(counted, labels, run)
        trials = _Trials(counted.counts, len(rows), groups, settings, run)
        # Radii that round to the same number of cells give the same results.
        by_frame: dict[Frame, list[Outcome]] = {}
        outcomes = []
        for radius in steps(radii, "trying radii"):
            frame = base.with_ink_radius(radius)
            if frame not in by_frame:
                with advice_on_size(frame, replace(settings, ink_radius=radius)):
                    by_frame[frame] = trials.try_cuts(frame, cuts)
            outcomes += by_frame[frame]
    return {
        "ink_radius": np.repeat(radii, len(cuts)),
        "threshold": np.tile(cuts, len(radii)),
        "levels": np.full(len(outcomes), max(base.levels)),
        **{name: np.array([outcome[name] for outcome in outcomes]) for name in outcomes[0]},
    }


@dataclass(frozen=True)
class _Trials:
    counts: _core.Counts
    n_rows: int
    groups: tuple[Indices, Indices, Indices] | None
    settings: Settings
    run: _core.Runtime

    def try_cuts(self, frame: Frame, cuts: list[float]) -> list[Outcome]:
        weights = _core.weigh(self.counts, frame.kernel, self.run)
        ink = _core.spread_above(weights, frame.grid, frame.kernel, min(cuts), self.run)
        darkest, values = ink.greatest(), ink.values()
        # Thresholds that keep the same number of cells keep the same cells.
        n_kept = [np.count_nonzero(values >= cut * darkest) for cut in cuts]
        outcomes = {}
        for count, cut in dict(zip(n_kept, cuts, strict=True)).items():
            kept = (
                ink if count == max(n_kept) else _core.keep_at_least(ink, cut * darkest, self.run)
            )
            outcomes[count] = self._outcome(weights, frame.kernel, kept)
        return [outcomes[count] for count in n_kept]

    def _outcome(self, weights: _core.Field, kernel: _core.Kernel, kept: _core.Field) -> Outcome:
        settings, run = self.settings, self.run
        regions = _core.label_components(kept, _core.Connectivity[settings.connectivity], run)
        outliers = _core.Outliers[settings.outliers]
        model = _core.Model(weights, kernel, regions, outliers, settings.least_cluster_weight, run)
        outcome: Outcome = {
            "n_clusters": len(model.sizes()),
            "noise_share": 1 - model.sizes().sum() / self.n_rows,
            "unlabelled_share": 1 - model.weight_before_adoption() / self.n_rows,
        }
        if self.groups is not None:
            cells, classes, repeats = self.groups
            clusters = np.append(model.occupied_labels(), -1)[cells]
            outcome |= Agreement(classes, clusters, repeats).scores(run)
        return outcome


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
