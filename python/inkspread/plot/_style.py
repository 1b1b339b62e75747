"""What all the pictures share: axes, colours, text, colour bars and the marks of centres."""

import colorsys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, RED, BLACK = "#2b6cb8", "#ee7f1b", "#d6353a", "#1a1a1a"
NOISE_GREY = (0.68, 0.68, 0.68)
# More marks than these would bury the clusters.
MOST_MARKED, MOST_NAMED = 100, 25


def _palette() -> Floats:
    """Ten colours picked to differ, then fifty spread by the golden angle. None is grey."""
    picked = "2b6cb8 ee7f1b 2f9e4f d6353a 8e5bc4 17aebf e66fb8 b5b021 8c5a3c 1d3f73"
    colors = [tuple(byte / 255 for byte in bytes.fromhex(color)) for color in picked.split()]
    spread = [(0.43 + 0.381966 * step, (0.36, 0.6, 0.47)[step % 3], 0.65) for step in range(50)]
    return np.array(colors + [colorsys.hls_to_rgb(*color) for color in spread])


PALETTE = _palette()


def axes_for(ax: "Axes | None", n_axes: int = 2) -> "Axes":
    """Every picture calls this before it imports anything from Matplotlib."""
    if ax is not None:
        if (ax.name == "3d") != (n_axes == 3):
            kind = "axes made with projection='3d'" if n_axes == 3 else "flat axes, not 3-D ones"
            raise ValueError(f"This picture needs {kind}.")
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            "inkspread.plot needs Matplotlib. Install the plot extra, inkspread[plot], or run "
            "'pip install matplotlib'."
        ) from error
    return pyplot.figure(layout="compressed").add_subplot(projection="3d" if n_axes == 3 else None)


def check_model(model: object, kind: type) -> None:
    if not isinstance(model, kind):
        raise TypeError(f"model must be a fitted {kind.__name__}; got {type(model).__name__}.")
    check_is_fitted(model)


def plain_text() -> dict[str, Any]:
    """Properties for the user's own words, in which "$" must not start a formula."""
    return {"parse_math": False, "usetex": False}


def halo(width: float = 2.5) -> list[Any]:
    from matplotlib.patheffects import withStroke

    return [withStroke(linewidth=width, foreground="white")]


def add_legend(ax: "Axes", handles: Sequence[Any]) -> None:
    """Above the axes, where it hides nothing."""
    ax.legend(
        handles=handles,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=len(handles),
        frameon=False,
        fontsize="small",
        borderaxespad=0.1,
        borderpad=0.2,
    )
    # A title, even one set later, keeps clear of insets but not of legends.
    ax.inset_axes((0, 1, 1, 0.065), navigate=False).set_axis_off()


def add_colorbar(ax: "Axes", mappable: Any, label: str, **options: Any) -> Any:
    """In an inset, which keeps to the height of axes that have a fixed aspect."""
    beside = ax.inset_axes((1.15, 0.15, 0.03, 0.7) if ax.name == "3d" else (1.03, 0, 0.03, 1))
    return ax.figure.colorbar(mappable, cax=beside, label=label, **options)


def mark_centers(ax: "Axes", centers: Floats, names: Sequence[object]) -> None:
    """`centers` has a column per axis, and its rows come by falling size of cluster."""
    is_named = len(centers) <= MOST_NAMED
    ax.plot(
        *centers[:MOST_MARKED].T,
        "X" if is_named else "o",
        color=BLACK,
        markersize=6.5 if is_named else 2.4,
        markeredgecolor="white",
        markeredgewidth=0.6 if is_named else 0.4,
        scalex=False,
        scaley=False,
        zorder=4,
        gid="centers",
    )
    if is_named:
        _name_centers(ax, centers, names)


def _name_centers(ax: Any, centers: Floats, names: Sequence[object]) -> None:
    """A name that would run into that of a larger cluster is left out."""
    from matplotlib.transforms import ScaledTranslation

    ax.apply_aspect()
    flat = centers
    if ax.name == "3d":
        projected = np.column_stack([centers, np.ones(len(centers))]) @ ax.get_proj().T
        flat = projected[:, :2] / projected[:, 3:]
    in_points = ax.transData.transform(flat) * 72 / ax.figure.dpi
    beside = ax.transData + ScaledTranslation(3 / 72, 3 / 72, ax.figure.dpi_scale_trans)
    style = {"fontsize": "small", "color": BLACK, "path_effects": halo(), "clip_on": True}
    taken = np.empty((0, 2))
    for center, place, name in zip(centers, in_points, names, strict=True):
        if np.isfinite(center).all() and not (np.abs(taken - place) < (12, 9)).all(axis=1).any():
            ax.text(*center, str(name), transform=beside, in_layout=False, **style, **plain_text())
            taken = np.vstack([taken, place])
