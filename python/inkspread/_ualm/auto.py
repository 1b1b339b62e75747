"""ink_radius="auto": survey the rows, count them on a fine grid, and grow a tree on that."""

import math
import sys
from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .._types import Array, Floats
from .counting import Counted, count_table, find_span, make_source
from .frame import Frame, radius_in_cells, spanning_frame
from .grown_tree import GrownTree, grow_tree
from .settings import Settings
from .tables import Table

_LARGEST_RADIUS = 24


def choose_frame(
    table: Table, settings: Settings, run: _core.Runtime
) -> tuple[Frame, Counted, GrownTree | None]:
    """The frame, the counts on it and, if the clusters are automatic too, their tree."""
    sample = table.reduce(partial(_survey_block, settings), _join_surveys, run)
    fine = _core.FineGrid(sample, bool(settings.coordinates), run)
    fine_frame = _endless_frame(fine, 1, 1)
    counted = count_table(table, fine_frame, settings, run)
    if not len(counted.counts):
        return fine_frame, counted, None
    grown = grow_tree(counted.counts, fine.steps, fine.n_distinct, settings, run)
    if settings.grows_tree:
        # On a line, a narrow drop holds too few rows to give a smooth darkness.
        least = 12 if len(fine.widths) == 1 else 2
        radius = math.ceil(min(max(1.5 * grown.radius / grown.coarsening, least), _LARGEST_RADIUS))
        frame = _endless_frame(fine, grown.coarsening, radius)
    else:
        frame = _frame_for_one_radius(
            table, fine, _choose_radius(grown, counted, settings), settings, run
        )
    if frame.extents != fine_frame.extents or any(frame.levels):
        del counted  # it may hold a number for every row
        counted = count_table(table, frame, settings, run)
    return frame, counted, grown if settings.grows_tree else None


def _choose_radius(grown: GrownTree, counted: Counted, settings: Settings) -> float:
    """In fine cells: one that usually covers 24 points of the tree, or 3 times `min_samples`."""
    n_points = 24.0
    if settings.min_samples:
        n_points = 3 * settings.min_samples * len(grown.points) / counted.counts.total()
    # The tree's radius covers about 3 points, around the median one.
    return max(1.2 * grown.radius * float((n_points / 3) ** (1 / grown.dimension)), 1.0)


def _frame_for_one_radius(
    table: Table, fine: _core.FineGrid, reach: float, settings: Settings, run: _core.Runtime
) -> Frame:
    if settings.levels == "auto":
        radius = radius_in_cells(len(fine.widths))
        return _endless_frame(fine, reach / radius, radius)
    frame = spanning_frame(settings, find_span(table, settings, run))
    radii = (
        max(1, round(min(reach * fine_width / width, levels)))
        for fine_width, width, levels in zip(
            fine.widths, frame.cell_widths, frame.levels, strict=True
        )
    )
    return replace(frame, radii=tuple(radii))


def _endless_frame(fine: _core.FineGrid, coarsening: float, radius: int) -> Frame:
    # Beside the largest floats, a coarser cell would be infinitely wide.
    widths = tuple(min(width * coarsening, sys.float_info.max / radius) for width in fine.widths)
    return Frame(tuple(fine.origins), widths, (0,) * len(widths), (radius,) * len(widths))


def _survey_block(
    settings: Settings, X: Array, weights: Floats | None, run: _core.Runtime
) -> Floats:
    return _core.survey(make_source(settings, X, weights), run)


def _join_surveys(first: Floats, second: Floats) -> Floats:
    both = _core.Source(np.vstack([first, second]), None, (), (), _core.Coordinates.plain)
    return _core.survey(both, _core.Runtime(1, None))
