"""Fast clustering of low-dimensional data."""

from . import metrics, plot
from ._dbscan import DBSCAN
from ._files import load, save
from ._kmeans import SplitMergeKMeans
from ._semiden import SemiDen
from ._summary import Summary
from ._tree import ClusterTree
from ._ualm.estimator import UALM
from ._ualm.rules import Rules
from ._ualm.sweep import sweep

__version__ = "0.1.0"

__all__ = [
    "DBSCAN",
    "UALM",
    "ClusterTree",
    "Rules",
    "SemiDen",
    "SplitMergeKMeans",
    "Summary",
    "load",
    "metrics",
    "plot",
    "save",
    "sweep",
]
