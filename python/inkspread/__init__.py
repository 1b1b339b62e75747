"""Fast clustering of low-dimensional data."""

from . import metrics
from ._kmeans import SplitMergeKMeans
from ._semiden import SemiDen

__all__ = ["SemiDen", "SplitMergeKMeans", "metrics"]
