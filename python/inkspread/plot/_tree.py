"""A picture of the cluster tree."""

from typing import TYPE_CHECKING

import numpy as np

from .._tree_estimator import TreeClusterer
from . import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEAVES = 400


def tree(model: TreeClusterer, *, ax: "Axes | None" = None) -> "Axes":
    """Draw how the clusters split as more of them are asked for.

    Each node is a bar as wide as its rows, from the cut that makes it to the cut that splits it.
    The model's own clusters have the colours of `plot.clusters`, and lines mark its `layers_`.

    Parameters
    ----------
    model : UALM or SemiDen
        An automatic fit.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from inkspread import SemiDen, plot
    >>> ax = plot.tree(SemiDen().fit([[0], [1], [2], [3], [90], [91], [92], [93]]))
    """
    if not isinstance(model, TreeClusterer):
        raise TypeError(f"model must be a fitted UALM or SemiDen; got {type(model).__name__}.")
    cut, nodes = model._required_cut, model.tree_._nodes()
    ax = _style.axes_for(ax)

    from matplotlib.collections import PolyCollection

    count = len(cut.sizes)
    finest = min(len(cut.tree), max(min(4 * count + 8, _MOST_LEAVES), count))
    shown = max(2 * finest - 1, 0)
    parents, sizes, born = (nodes[name][:shown] for name in ("parent", "size", "n_clusters"))
    left, ended = np.zeros(shown), np.full(shown, finest + 1)
    ended[parents[1:]] = born[1:]
    # The cluster that each node continues: a split's first node keeps that of its parent.
    leaves = np.arange(shown) // 2
    for node in range(1, shown, 2):
        leaves[node] = leaves[parents[node]]
        left[node] = left[parents[node]]
        left[node + 1] = left[node] + sizes[node]
    labels = cut.of_leaf[leaves]
    colors = _style.PALETTE[labels % len(_style.PALETTE)]
    colors[(ended <= count) | (labels < 0)] = 0.8
    xs, ys = np.c_[left, left, left + sizes, left + sizes], np.c_[born, ended, ended, born]
    bars = PolyCollection(list(np.dstack([xs, ys])), facecolors=colors, edgecolors="white")
    bars.set_linewidth(0.4)
    ax.add_collection(bars)
    middles = [(layer * (layer + 1)) ** 0.5 for layer in model.layers_ if 0 < layer <= finest]
    for middle in middles:
        ax.axhline(middle, color=_style.BLACK, lw=0.8, ls="--")
    ax.set_yscale("log")
    ax.set_yticks(middles, [str(int(middle)) for middle in middles])
    ax.minorticks_off()
    ax.set(xlim=(0, sizes.max(initial=1)), ylim=(max(finest + 1, 2), 1))
    ax.set(xlabel="rows", ylabel="clusters")
    return ax
