"""ink_radius="auto": survey the rows, count them on a fine grid, and choose the frame from that."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .._types import Array, Floats
from .counting import Counted, count_table, find_span, make_source
from .cuts import Cut
from .frame import Frame, radius_in_cells, spanning_frame
from .settings import Settings
from .tables import Table


def choose_frame(
    table: Table, settings: Settings, run: _core.Runtime
) -> tuple[Frame, Counted, Cut | None]:
    """The frame, the counts on it and, if the threshold is automatic too, the kept cells."""
    sample = table.reduce(partial(_survey_block, settings), _join_surveys, run)
    fine = _core.FineFrame(sample, bool(settings.coordinates), run)
    fine_frame = _endless_frame(fine, 1, 1)
    counted = count_table(table, fine_frame, settings, run)
    frame, cut = _choose_from_counts(table, counted.counts, fine, settings, run)
    if frame.extents != fine_frame.extents or any(frame.levels):
        del counted  # it may hold a number for every row
        counted = count_table(table, frame, settings, run)
    return frame, counted, cut


def _choose_from_counts(
    table: Table,
    counts: _core.Counts,
    fine: _core.FineFrame,
    settings: Settings,
    run: _core.Runtime,
) -> tuple[Frame, Cut | None]:
    if settings.has_automatic_cut and settings.levels == "auto":
        coarsening, radius, regions = _core.find_clusters(
            counts, fine, settings.least_cluster_weight, run
        )
        return _endless_frame(fine, coarsening, radius), Cut(regions, None)
    reach = _core.choose_radius(counts, fine, settings.min_samples or 0.0, run)
    if settings.levels == "auto":
        radius = radius_in_cells(len(fine.widths))
        return _endless_frame(fine, reach / radius, radius), None
    frame = spanning_frame(settings, find_span(table, settings, run))
    radii = (
        max(1, round(min(reach * fine_width / width, levels)))
        for fine_width, width, levels in zip(
            fine.widths, frame.cell_widths, frame.levels, strict=True
        )
    )
    return replace(frame, radii=tuple(radii)), None


def _endless_frame(fine: _core.FineFrame, coarsening: float, radius: int) -> Frame:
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
