"""Fast clustering of low-dimensional data."""

from . import metrics
from ._files import load, save
from ._kmeans import SplitMergeKMeans
from ._semiden import SemiDen
from ._ualm.estimator import UALM
from ._ualm.rules import Rules
from ._ualm.sweep import sweep

__all__ = ["UALM", "Rules", "SemiDen", "SplitMergeKMeans", "load", "metrics", "save", "sweep"]
