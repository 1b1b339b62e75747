"""What one fit leaves behind: the clustering, the rows' labels, and descriptions made on demand."""

from typing import Any, cast

import numpy as np

from .._tree import values_at
from .._types import Array, Labels
from .clustering import Clustering
from .counting import Counted
from .rules import Rules
from .shapes import Shapes
from .tree_clustering import TreeClustering


class Fitted:
    def __init__(self, clustering: Clustering, labels: Any = None, points: Any = None) -> None:
        """`labels` is an array, a Dask collection, the last chunk's `Counted`, or None.
        `points`, each row's point of the tree, is an array, a Dask collection, or None."""
        self.clustering = clustering
        self.shapes = Shapes(clustering)
        self.rules: Rules | None = None
        self._labels, self.points = labels, points

    def of_rows(self, of_point: Array) -> Any:
        """For each fitted row, the value of its point."""
        points = self.points
        if points is None:
            raise AttributeError("This model holds no rows' probabilities_. Call predict_proba(X).")
        if isinstance(points, np.ndarray):
            return values_at(of_point, points)
        from .dask_table import look_up

        return look_up(of_point, points)

    def labels(self) -> Labels:
        if self._labels is None and self.points is not None:
            assert isinstance(self.clustering, TreeClustering)
            self._labels = self.of_rows(self.clustering.tree_cut.of_point)
        labels = self._labels
        if labels is None:
            raise AttributeError("This model holds counts but no rows' labels_. Call predict(X).")
        if isinstance(labels, Counted):
            model = self.clustering.solution.model
            with self.clustering.runtime("labels_") as run:
                of_cell = model.label(labels.counts, True, run)
                # Not in place, so that an interruption or a second thread finds the slots intact.
                labels = self._labels = labels.recorded_rows.labels(of_cell, False, run)
        return cast(Labels, labels)
