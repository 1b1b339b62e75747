"""Pictures of a search: UALM's sweep of parameters, and the splits and merges of k-means."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .._kmeans import SplitMergeKMeans
from .._types import Array
from . import _style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def sweep(
    table: Mapping[str, Any], *, threshold: float | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Draw the number of clusters and the share of unlabelled rows against the ink radius.

    This is Fig. 9 of the UALM paper. Shading marks the steps that its recipe favours: those over
    which the number of clusters holds while unlabelled rows fall.

    Parameters
    ----------
    table : dict or DataFrame
        What `inkspread.sweep` returned.
    threshold : float, optional
        Which of the table's thresholds to draw. By default the middle one.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import inkspread
    >>> table = inkspread.sweep([[0], [1], [2], [8], [9], [10]], [0.1, 0.2, 0.5], [0.1])
    >>> ax = inkspread.plot.sweep(table)
    """
    thresholds = np.unique(_column(table, "threshold"))
    if threshold is None:
        threshold = thresholds[len(thresholds) // 2]
    is_drawn = np.isclose(_column(table, "threshold"), threshold, rtol=1e-9, atol=0)
    if not is_drawn.any():
        raise ValueError(f"threshold must be one of {thresholds.tolist()}; got {threshold}.")
    radii, first = np.unique(_column(table, "ink_radius")[is_drawn], return_index=True)
    counts = _column(table, "n_clusters")[is_drawn][first]
    unlabelled = _column(table, "unlabelled_share")[is_drawn][first]
    ax = _style.axes_for(ax)

    from matplotlib.ticker import FuncFormatter

    handles: list[Any] = ax.plot(radii, counts, "o-", color=_style.BLUE, ms=4, label="clusters")
    ax.set_xlabel(f"ink radius (threshold {threshold:g})")
    ax.set_ylabel("clusters", color=_style.BLUE)
    _scale_for_counts(ax, counts)
    twin: Any = ax.twinx()
    handles += twin.plot(radii, unlabelled, "s--", color=_style.ORANGE, ms=3, label="unlabelled")
    twin.set_ylabel("unlabelled rows", color=_style.ORANGE)
    twin.set_ylim(0, 1.05 * unlabelled.max() or 1)
    twin.yaxis.set_major_formatter(FuncFormatter(_percent))
    shading = [
        ax.axvspan(*radii[step : step + 2], color="#e3efdd", lw=0, zorder=0, label="plateau")
        for step in np.flatnonzero((np.diff(counts) == 0) & (np.diff(unlabelled) < 0))
    ]
    _style.add_legend(ax, handles + shading[:1])
    return ax


def sweep_map(
    table: Mapping[str, Any], column: str = "n_clusters", *, ax: "Axes | None" = None
) -> "Axes":
    """Draw one column of a sweep as a heat map over ink radius and threshold.

    Parameters
    ----------
    table : dict or DataFrame
        What `inkspread.sweep` returned.
    column : str, default="n_clusters"
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import inkspread
    >>> table = inkspread.sweep([[0], [1], [2], [8], [9], [10]], [0.1, 0.5], [0.1, 0.9])
    >>> ax = inkspread.plot.sweep_map(table, "noise_share")
    """
    radii, x = np.unique(_column(table, "ink_radius"), return_inverse=True)
    thresholds, y = np.unique(_column(table, "threshold"), return_inverse=True)
    values = np.full((len(thresholds), len(radii)), np.nan)
    values[y, x] = _column(table, column)
    ax = _style.axes_for(ax)

    from matplotlib.colors import SymLogNorm
    from matplotlib.ticker import MaxNLocator

    is_count = column == "n_clusters"
    is_wide = is_count and _spans_decades(_column(table, column))
    norm = SymLogNorm(1, linscale=0.2) if is_wide else None
    image = ax.imshow(values, norm=norm, origin="lower", aspect="auto", interpolation="nearest")
    for axis, steps, name in ((ax.xaxis, radii, "ink radius"), (ax.yaxis, thresholds, "threshold")):
        ticks = range(0, len(steps), -(-len(steps) // 8))
        axis.set_ticks(ticks, [f"{steps[tick]:.3g}" for tick in ticks])
        axis.set_label_text(name)
    bar = _style.add_colorbar(ax, image, "clusters" if is_count else column, format="%g")
    if is_count:
        bar.set_ticks(_one_two_five() if is_wide else MaxNLocator(integer=True))
        bar.minorticks_off()
    if len(radii) <= 16 and len(thresholds) <= 20:
        for (row, place), value in np.ndenumerate(values):
            color = "white" if sum(image.to_rgba(value)[:3]) < 1.4 else _style.BLACK
            text = f"{value:.0f}" if is_count else f"{value:.2f}"
            ax.text(place, row, text, ha="center", va="center", color=color, fontsize="x-small")
    return ax


def history(model: SplitMergeKMeans, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the variance left unexplained after each split and merge, and the k that was chosen.

    Parameters
    ----------
    model : fitted SplitMergeKMeans
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from inkspread import SplitMergeKMeans, plot
    >>> ax = plot.history(SplitMergeKMeans(2).fit([[0], [1], [2], [10], [14]]))
    """
    _style.check_model(model, SplitMergeKMeans)
    ax = _style.axes_for(ax)

    from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

    steps = model.history_
    left_over = 1 - steps["explained_variance"]
    handles = []
    for action, marker, color in (("split", ">", _style.ORANGE), ("merge", "<", _style.BLUE)):
        taken = np.flatnonzero(steps["action"] == action)
        # Only steps that follow each other are joined.
        path = np.column_stack([steps["n_clusters"][taken], left_over[taken]])
        path = np.insert(path, np.flatnonzero(np.diff(taken) > 1) + 1, np.nan, axis=0)
        size = 4.5 if len(steps) < 150 else 2
        handles += ax.plot(*path.T, marker=marker, ms=size, lw=1, color=color, label=action)
    chosen, final = model.n_clusters_, 1 - model.explained_variance_ratio_
    ax.axvline(chosen, color="0.6", linestyle=":", linewidth=1, zorder=0)
    label = f"chosen: k = {chosen:,}, {1 - final:.1%} explained"
    handles += ax.plot(chosen, final, "o", color=_style.BLACK, mfc="none", ms=10, label=label)

    heights = np.append(left_over, final)
    if heights.min() > 0 and heights.max() > 10 * heights.min():
        ax.set_yscale("log")
        ax.yaxis.set_minor_formatter(NullFormatter())
    ax.yaxis.set_major_formatter(FuncFormatter(_percent))
    if steps["n_clusters"].max(initial=0) > 5 * max(chosen, 5):
        ax.set_xscale("log")
        ax.xaxis.set(major_locator=_one_two_five(), major_formatter="{x:,.0f}")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="clusters", ylabel="unexplained variance")
    _style.add_legend(ax, handles)
    return ax


def _column(table: Mapping[str, Any], name: str) -> Array:
    if not hasattr(table, "keys"):
        raise TypeError(f"table must be a result of inkspread.sweep; got {type(table).__name__}.")
    if name not in table:
        raise ValueError(f"The table has no column {name!r}, only {list(table)}.")
    return np.asarray(table[name])


def _percent(share: float, _position: object) -> str:
    return f"{100 * share:.3g}%"


def _spans_decades(counts: Array) -> bool:
    return bool(counts.max() > 30 and counts.max() > 10 * counts.min())


def _one_two_five() -> Any:
    from matplotlib.ticker import FixedLocator

    return FixedLocator([0, *(digit * 10**power for power in range(9) for digit in (1, 2, 5))])


def _scale_for_counts(ax: Any, counts: Array) -> None:
    if _spans_decades(counts):
        ax.set_yscale("symlog", linthresh=1, linscale=0.2)
        ax.yaxis.set(major_locator=_one_two_five(), major_formatter="{x:,.0f}")
        ax.set_ylim(0, 1.5 * counts.max())
    else:
        ax.yaxis.get_major_locator().set_params(integer=True)
        ax.set_ylim(0, 1.1 * max(counts.max(), 1))
