"""Fast clustering of low-dimensional data."""

from . import metrics
from ._kmeans import SplitMergeKMeans
from ._semiden import SemiDen
from ._ualm.estimator import UALM
from ._ualm.rules import Rules

__all__ = ["UALM", "Rules", "SemiDen", "SplitMergeKMeans", "metrics"]
