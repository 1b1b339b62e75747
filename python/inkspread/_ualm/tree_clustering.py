"""A clustering whose cells take their labels from a cut of the cluster tree."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._cached import cached_property
from .._tree import ClusterTree, TreeCut, values_at
from .._types import Array, Labels
from .clustering import Clustering
from .counting import count_block
from .cuts import Cut
from .frame import Frame
from .grown_tree import CellLocator, GrownTree, place_cells
from .settings import Settings


class TreeClustering(Clustering):
    """Rows are labelled without the kept cells, which are painted only for rules and shapes."""

    def __init__(
        self,
        frame: Frame,
        settings: Settings,
        counts: _core.Counts,
        tree: ClusterTree,
        locate: CellLocator,
    ) -> None:
        super().__init__(frame, settings, (counts,))
        self._check_least_weight()
        self.locate = locate
        self.tree_cut = TreeCut(tree, settings.n_clusters, settings.outliers == "nearest")

    @classmethod
    def from_grown(
        cls,
        grown: GrownTree,
        frame: Frame,
        settings: Settings,
        counts: _core.Counts,
        run: _core.Runtime,
    ) -> tuple["TreeClustering", Labels]:
        """Also the point of each cell."""
        tree, locate, of_cell = place_cells(grown, settings, counts, run)
        return cls(frame, settings, counts, tree, locate), of_cell

    def with_clusters(self, n_clusters: int | str) -> "TreeClustering":
        settings = replace(self.settings, n_clusters=n_clusters)
        return TreeClustering(self.frame, settings, self.counts, self.tree_cut.tree, self.locate)

    @cached_property
    def sizes(self) -> Array:
        sizes = self.tree_cut.sizes
        return sizes.astype(np.int64) if self.counts.are_whole() else sizes

    def _make_model(self, weights: _core.Field, run: _core.Runtime) -> tuple[Cut, _core.Model]:
        cut, locate = self.tree_cut, self.locate
        # Rules cover the space where rows are likely, which ends short of the reach.
        radii = 0.6 * locate.reach * (cut.of_point[:-1] >= 0)
        cells = _core.paint_cells(self.counts, locate.points, radii, run)
        points = locate(cells, run)
        is_kept = cut.of_point[points] >= 0
        cells, points = cells[is_kept], points[is_kept]
        kept = Cut.from_arrays(
            cells, cut.tree._densities(locate.dimension)[points], cut.of_point[points], None
        )
        model = _core.Model(weights, self.frame.kernel, kept.regions, _core.Outliers.keep, 0, run)
        return kept, model

    def find_points(self, X: Array, run: _core.Runtime) -> tuple[Labels, int]:
        counted = count_block(self.frame, self.settings, True, X, None, run)
        of_cell = self.locate(counted.counts.to_arrays()[0], run)
        return counted.recorded_rows.labels(of_cell, True, run), counted.n_non_finite

    def label_rows(self, adopt_outliers: bool, X: Array, run: _core.Runtime) -> tuple[Labels, int]:
        if not adopt_outliers:
            return super().label_rows(False, X, run)
        points, n_non_finite = self.find_points(X, run)
        return values_at(self.tree_cut.of_point, points), n_non_finite

    def __reduce__(self) -> tuple[object, ...]:
        parts = self.frame, self.settings, self.counts, self.tree_cut.tree, self.locate
        return TreeClustering, parts
