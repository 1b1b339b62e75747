"""Counts on a frame, and all that follows from them, each part worked out when first needed."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from .. import _core
from .._cached import cached_property
from .._runtime import runtime
from .._types import Array, Floats, Labels
from .counting import Counted, count_block
from .cuts import Cut, make_cut, make_model, mean_ink, with_empty_cells, with_joining_rule
from .frame import Frame, advice_on_size
from .settings import Settings
from .tables import Table

# Weights are held in fixed point, with 64 bits after the point.
LEAST_WEIGHT = 1e-10


@cache
def _drop(radius: int, n_axes: int) -> _core.Kernel:
    return _core.Kernel((radius,) * n_axes)


@dataclass(frozen=True)
class Solution:
    weights: _core.Field
    cut: Cut
    model: _core.Model


class Clustering:
    """Its meaning never changes, so estimators, rules and threads can share one."""

    def __init__(
        self,
        frame: Frame,
        settings: Settings,
        pile: tuple[_core.Counts, ...],
        cut: Cut | None = None,
        total_weight: float | None = None,
        keeps_rule: bool = False,
    ) -> None:
        if total_weight is None:
            total_weight = sum(counts.total() for counts in pile)
        _core.check_total_weight(total_weight)
        self.total_weight = total_weight
        settings = settings if cut or keeps_rule else with_joining_rule(settings, frame)
        self.frame, self.settings, self.pile = frame, settings, pile
        self._given_cut = cut
        self._solution: Solution | None = None

    def runtime(self, call: str) -> AbstractContextManager[_core.Runtime]:
        return runtime(
            self.settings.n_threads, self.settings.verbose, f"UALM.{call}", only_if_slow=True
        )

    @property
    def counts(self) -> _core.Counts:
        if len(pile := self.pile) > 1:
            with self.runtime("fit") as run:
                self.pile = (_core.merge_counts(pile, run),)
        return self.pile[0]

    def solve(self, run: _core.Runtime) -> Solution:
        if self._solution is None:
            self._check_least_weight()
            with advice_on_size(self.frame, self.settings):
                weights = _core.weigh(self.counts, self.frame.kernel, run)
                self._solution = Solution(weights, *self._make_model(weights, run))
        return self._solution

    def _check_least_weight(self) -> None:
        if 0 < self.total_weight < LEAST_WEIGHT:
            raise ValueError(f"sample_weight must total at least {LEAST_WEIGHT}; scale it up.")

    def _make_model(self, weights: _core.Field, run: _core.Runtime) -> tuple[Cut, _core.Model]:
        frame, settings = self.frame, self.settings
        cut = self._given_cut or make_cut(self.counts, weights, frame, settings, run)
        return cut, make_model(weights, frame, settings, cut, self._narrower_drops(), run)

    def _narrower_drops(self) -> list[_core.Kernel]:
        """Above 3 columns, a default drop that suits the sparse parts swamps a dense one."""
        radii = self.frame.radii
        if not self._is_default or len(radii) <= 3 or any(self.frame.levels):
            return []
        steps = (1, 2, 3, 4, 6, 9, 13, 18)
        return [_drop(step, len(radii)) for step in steps if step < radii[0]]

    @property
    def _is_default(self) -> bool:
        return self.settings.has_automatic_radius and self.settings.has_automatic_cut

    @property
    def solution(self) -> Solution:
        if self._solution is not None:
            return self._solution
        with self.runtime("fit") as run:
            return self.solve(run)

    @cached_property
    def whole_model(self) -> _core.Model:
        """For rules and shapes. Labelling rows needs no empty cells, so they wait until now."""
        found = self.solution
        with self.runtime("rules_") as run:
            return with_empty_cells(
                found.model, found.weights, self.frame, self.settings, found.cut, run
            )

    @cached_property
    def sizes(self) -> Array:
        sizes = self.solution.model.sizes()
        return sizes.astype(np.int64) if self.counts.are_whole() else sizes

    @cached_property
    def darkest_ink(self) -> float:
        """1 if there is no ink, so that it can divide."""
        solution, frame = self.solution, self.frame
        if not self.settings.has_automatic_cut and (ink := solution.cut.regions.ink().greatest()):
            return ink
        with self.runtime("score_samples") as run, advice_on_size(frame, self.settings):
            if self._is_default or frame.inks_occupied_only or self.settings.joins_occupied:
                # The drop may cover too many cells to spread, so only occupied ones are compared.
                return float(self._ink_at(self.counts, run).max(initial=0)) or 1.0
            darkest = _core.spread_above(solution.weights, frame.grid, frame.kernel, 1.0, run)
        return darkest.greatest() or 1.0

    @cached_property
    def cluster_thresholds(self) -> Floats:
        with self.runtime("cluster_thresholds_") as run:
            clusters = self.solve(run).model.clusters(run)
        faintest: Floats = np.full(len(self.sizes), np.inf)
        np.minimum.at(faintest, clusters.of_cell(), clusters.ink().values())
        faintest /= self.solution.cut.regions.ink().greatest() or 1.0
        return faintest

    @property
    def threshold(self) -> float:
        if self.settings.min_samples is not None:
            least_ink = self.settings.min_samples * mean_ink(self.frame, self.settings)
            return least_ink / self.darkest_ink
        threshold = self.solution.cut.threshold
        return float(self.cluster_thresholds.min(initial=1)) if threshold is None else threshold

    def label_table(self, table: Table, counted: Counted, run: _core.Runtime) -> Any:
        """The labels of the fitted table, without a second pass if its rows were recorded."""
        if counted.rows is None:
            return table.map(partial(self.label_rows, True), np.int32, run)[0]
        of_cell = self.solve(run).model.occupied_labels()
        return counted.rows.labels(of_cell, True, run)

    def label_rows(self, adopt_outliers: bool, X: Array, run: _core.Runtime) -> tuple[Labels, int]:
        counted = count_block(self.frame, self.settings, True, X, None, run)
        adopts = adopt_outliers and self.settings.outliers != "keep"
        model = self.solve(run).model if adopts else self.whole_model
        of_cell = model.label(counted.counts, adopt_outliers, run)
        return counted.recorded_rows.labels(of_cell, True, run), counted.n_non_finite

    def score_rows(self, X: Array, run: _core.Runtime) -> tuple[Floats, int]:
        counted = count_block(self.frame, self.settings, True, X, None, run)
        ink = self._ink_at(counted.counts, run)
        darkness = np.minimum(np.divide(ink, self.darkest_ink, out=ink), 1, out=ink)
        return counted.recorded_rows.scores(darkness, run), counted.n_non_finite

    def _ink_at(self, cells: _core.Counts, run: _core.Runtime) -> Floats:
        weights = self.solve(run).weights
        return _core.ink_at(cells, weights, self.frame.kernel, self._narrower_drops(), run)

    def __reduce__(self) -> tuple[object, ...]:
        return Clustering, (self.frame, self.settings, (self.counts,), self.solution.cut)
