"""Growing a cluster tree on counts, and finding the tree's point for each cell."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._cached import cached_property
from .._tree import ClusterTree, locator
from .._types import Array, Floats, Labels
from .settings import Settings


@dataclass(frozen=True)
class GrownTree:
    """What the core found on fine cells, of which `coarsening` make one cell of the frame."""

    points: Floats
    heights: Floats
    reach: Floats
    hierarchy: _core.Hierarchy
    radius: float
    dimension: float
    coarsening: float


@dataclass(frozen=True)
class CellLocator:
    """Gives a cell the tree's point that is nearest to its middle. Lengths are in cells."""

    points: Floats
    reach: Floats
    dimension: float
    is_unlimited: bool

    @cached_property
    def _nearest(self) -> _core.Predictor:
        numbers = np.arange(len(self.points), dtype=np.int32)
        return locator(self.points, numbers, np.inf if self.is_unlimited else self.reach)

    def __call__(self, cells: Array, run: _core.Runtime) -> Labels:
        return self._nearest.predict(cells + 0.5, run)[0]

    def weigh(self, counts: _core.Counts, run: _core.Runtime) -> tuple[Labels, Array]:
        """The point of each cell, and the weight of each point's cells."""
        cells, tallies = counts.to_arrays()
        of_cell = self(cells, run)
        weights = tallies[0] + tallies[1:].sum(axis=0) * 2.0**-64
        return of_cell, np.bincount(of_cell + 1, weights, len(self.points) + 1)[1:]

    def __reduce__(self) -> tuple[object, ...]:
        return CellLocator, (self.points, self.reach, self.dimension, self.is_unlimited)


def grow_tree(
    counts: _core.Counts,
    steps: list[float],
    n_distinct_rows: float,
    settings: Settings,
    run: _core.Runtime,
) -> GrownTree:
    least = None if isinstance(settings.min_cluster_size, str) else settings.min_cluster_size
    return GrownTree(**_core.cluster_cells(counts, steps, n_distinct_rows, least, run))


def grow_on_counts(
    counts: _core.Counts, steps: list[float], settings: Settings, run: _core.Runtime
) -> GrownTree:
    """Where the grid is fixed. Detail within `steps` cells is ignored. Needs a cell or more."""
    n_rows = counts.total() if counts.are_whole() else len(counts)
    return replace(grow_tree(counts, steps, n_rows, settings, run), coarsening=1)


def place_cells(
    grown: GrownTree, settings: Settings, counts: _core.Counts, run: _core.Runtime
) -> tuple[ClusterTree, CellLocator, Labels]:
    """The tree with the cells' weights, its locator, and the point of each cell."""
    points, reach = grown.points / grown.coarsening, grown.reach / grown.coarsening
    locate = CellLocator(points, reach, grown.dimension, settings.outliers == "nearest")
    of_cell, weights = locate.weigh(counts, run)
    hierarchy = grown.hierarchy.pruned(weights, settings.least_cluster_weight)
    tree = ClusterTree(points, grown.heights, weights, hierarchy)
    return tree, locate, of_cell
