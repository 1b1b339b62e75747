"""The grid and the size of the ink drop on it, and how given parameters fix them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Any

from .. import _core
from .._cached import cached_property
from .globe import chord
from .settings import MAX_LEVELS, Bounds, Settings

# The radius at which the paper's recipes start.
RECIPE_INK_RADIUS = 0.05
# On an endless grid, the widest empty gap that a cluster may cross, in radii.
WIDEST_GAP = 1.5


@dataclass(frozen=True)
class Frame:
    """One entry per axis. An axis of 0 levels is endless and its extent is a cell's width;
    any other runs from its origin to its extent, as in the paper."""

    origins: tuple[float, ...]
    extents: tuple[float, ...]
    levels: tuple[int, ...]
    radii: tuple[int, ...]

    @cached_property
    def grid(self) -> _core.Grid:
        return _core.Grid(self.origins, self.extents, self.levels)

    @cached_property
    def kernel(self) -> _core.Kernel:
        return _core.Kernel(self.radii)

    @cached_property
    def links(self) -> _core.Kernel:
        """The drop, without the cells whose rows could be over `WIDEST_GAP` from the middle's."""
        span = WIDEST_GAP * max(self.radii)
        # Cells that touch must stay linked, which a coarse grid or many axes rule out.
        if any(self.levels) or self.inks_occupied_only or 2 * math.sqrt(len(self.radii)) > span:
            return self.kernel
        return _core.Kernel(self.radii, span)

    @property
    def cell_widths(self) -> tuple[float, ...]:
        """A constant column's one cell is as wide as its one float."""
        return tuple(
            (extent - origin) / (levels - 1) or math.ulp(origin) if levels else extent
            for origin, extent, levels in zip(self.origins, self.extents, self.levels, strict=True)
        )

    @property
    def inks_occupied_only(self) -> bool:
        """In many dimensions a drop covers thousands of cells, nearly all of them empty."""
        return len(self.levels) > 4 and not any(self.levels)

    def with_ink_radius(self, ink_radius: float) -> "Frame":
        return replace(self, radii=radii_in_cells(ink_radius, self.levels))

    def __reduce__(self) -> tuple[Any, ...]:
        return Frame, astuple(self)


def radii_in_cells(ink_radius: float, levels: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(max(1, math.floor(ink_radius * count + 0.5)) for count in levels)


def default_levels(ink_radius: float | str, dims: int) -> int:
    """128, unless the drop would be too coarse to be round or too large to be cheap."""
    fraction = RECIPE_INK_RADIUS if isinstance(ink_radius, str) else ink_radius
    fewest, most = {1: (3, 128), 2: (3, 128), 3: (2, 3), 4: (2, 2)}.get(dims, (1, 1))
    return max(2, round(min(max(128, fewest / fraction), most / fraction, MAX_LEVELS)))


def spanning_frame(settings: Settings, span: Bounds) -> Frame:
    """The paper's grid over `span`."""
    dims = len(span[0])
    radius, levels = settings.ink_radius, settings.levels
    if isinstance(levels, str):
        levels = (default_levels(radius, dims),) * dims
    radii = radii_in_cells(RECIPE_INK_RADIUS if isinstance(radius, str) else radius, levels)
    return Frame(span[0], span[1], levels, radii)


def radius_in_cells(dims: int) -> int:
    """On an endless grid, where the radius sets the size of a cell."""
    return 4 if dims == 1 else 2 if 5 <= dims <= 8 else 3


def fixed_frame(settings: Settings) -> Frame | None:
    """The frame, if the settings fix it before any row is seen."""
    bandwidth = settings.bandwidth
    if bandwidth is None:
        if settings.bounds is None or isinstance(settings.ink_radius, str):
            return None
        return spanning_frame(settings, settings.bounds)
    if settings.coordinates:
        bandwidth = (chord(bandwidth[0]),) * 3
    dims = len(bandwidth)
    # The globe cuts the cells at a slant, so it takes finer ones to count a disc as closely.
    radius = 5 if settings.coordinates else radius_in_cells(dims)
    widths = tuple(one / radius for one in bandwidth)
    return Frame((0.0,) * dims, widths, (0,) * dims, (radius,) * dims)


@contextmanager
def advice_on_size(frame: Frame, settings: Settings) -> Iterator[None]:
    """Add to the core's refusal of a grid which parameter to change."""
    try:
        yield
    except _core.GridTooLarge as error:
        usual = default_levels(settings.ink_radius, len(frame.levels))
        if max(frame.levels) > usual:
            advice = f"Lower levels: try levels={usual}."
        elif settings.threshold == "mean":
            advice = "Give a number for threshold: 'mean' spreads a large drop on every cell."
        else:
            advice = "Raise threshold or min_samples, so that fewer cells are kept."
        raise ValueError(f"{error} {advice}") from None
