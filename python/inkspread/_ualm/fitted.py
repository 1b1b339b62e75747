"""What one fit leaves behind: the clustering, the rows' labels, and descriptions made on demand."""

from typing import Any, cast

from .._types import Labels
from .clustering import Clustering
from .counting import Counted
from .rules import Rules
from .shapes import Shapes


class Fitted:
    def __init__(self, clustering: Clustering, labels: Any = None) -> None:
        """`labels` is an array, a Dask collection, the last chunk's `Counted`, or None."""
        self.clustering = clustering
        self.shapes = Shapes(clustering)
        self.rules: Rules | None = None
        self._labels = labels

    def labels(self) -> Labels:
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
