"""Pictures of fitted models. They need the ``plot`` extra, which installs Matplotlib.

Each function draws on `ax`, or on a new figure if none is given, and returns the axes.
"""

from ._curves import history, sweep, sweep_map
from ._ink import ink
from ._rows import clusters, constraints, density_levels
from ._tree import tree

__all__ = [
    "clusters",
    "constraints",
    "density_levels",
    "history",
    "ink",
    "sweep",
    "sweep_map",
    "tree",
]
