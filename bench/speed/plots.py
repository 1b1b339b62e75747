"""From rows to a PNG file: inkspread.plot against Matplotlib's scatter."""

import io
from functools import partial

import numpy as np

from bench.datasets import blobs
from bench.timing import Race


def new_axes(n_columns):
    from matplotlib.figure import Figure

    ax = Figure().add_subplot(projection="3d" if n_columns == 3 else None)
    ax.set_axis_off()
    return ax


def as_png(ax, n_columns):
    """In the same view for both, so that the pictures can be compared."""
    ax.set(**{f"{letter}lim": (0, 1) for letter in "xyz"[:n_columns]})
    if n_columns == 3:
        ax.set_box_aspect((1, 1, 1))
    else:
        ax.set_aspect(1)
    ax.figure.savefig(file := io.BytesIO(), dpi=150)
    return file


def clusters(X, labels):
    from inkspread import plot

    return as_png(plot.clusters(X, labels, ax=new_axes(X.shape[1])), X.shape[1])


def scatter(X, labels):
    ax = new_axes(X.shape[1])
    colors = np.array([(0.2, 0.4, 0.7), (0.9, 0.5, 0.1), (0.2, 0.6, 0.3), (0.7, 0.7, 0.7)])
    ax.scatter(*X.T, c=colors[np.where(labels < 0, -1, labels % 3)], s=2, linewidths=0)
    return as_png(ax, X.shape[1])


def pixel_markers(X, labels):
    """Matplotlib's fastest way: one line of single pixels for each label."""
    ax = new_axes(X.shape[1])
    for label in range(-1, labels.max() + 1):
        ax.plot(*X[labels == label].T, ",", color="0.7" if label < 0 else f"C{label % 7}")
    return as_png(ax, X.shape[1])


def colored_in_the_same_places(_data, *files):
    from matplotlib.image import imread
    from scipy.ndimage import binary_dilation

    for file in files:
        file.seek(0)
    ours, theirs = (np.ptp(imread(file)[..., :3], axis=2) > 0.08 for file in files)
    near_ours, near_theirs = (binary_dilation(mask, iterations=8) for mask in (ours, theirs))
    shared = min(near_ours[theirs].mean(), near_theirs[ours].mean())
    assert shared > 0.9, shared
    return f"{shared:.0%} of coloured pixels match"


def races():
    for power, n_columns, peers in [
        (3, 2, [scatter, pixel_markers]),
        (6, 2, [scatter, pixel_markers]),
        (7, 2, [pixel_markers]),
        (5, 3, [scatter]),
        (7, 3, [pixel_markers]),
    ]:
        for peer in peers:
            yield Race(
                f"plot.clusters, blobs(10^{power}, {n_columns})",
                partial(blobs, 10**power, n_columns),
                clusters,
                f"Matplotlib's {peer.__name__.replace('_', ' ')}",
                peer,
                colored_in_the_same_places,
            )
