"""Which cells are kept (steps 3 and 4), by a given threshold or by the paper's recipes."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._types import Floats, Indices, Labels
from .automatic_cut import find_regions
from .frame import RECIPE_INK_RADIUS, Frame, advice_on_size, radii_in_cells
from .settings import Settings


@dataclass(frozen=True)
class Cut:
    regions: _core.Regions
    # As a fraction of the darkest ink; None if that was never needed, or differs by cluster.
    threshold: float | None

    @classmethod
    def from_arrays(
        cls, cells: Indices, ink: Floats, regions: Labels, threshold: float | None
    ) -> "Cut":
        return cls(_core.Regions(_core.Field(cells, ink), regions), threshold)

    def to_arrays(self) -> tuple[Indices, Floats, Labels, float | None]:
        ink = self.regions.ink()
        return ink.cells(), ink.values(), self.regions.of_cell(), self.threshold

    def __reduce__(self) -> tuple[object, ...]:
        return Cut.from_arrays, self.to_arrays()


def with_joining_rule(settings: Settings, frame: Frame) -> Settings:
    """Ink runs a radius past the rows, so joining all dark cells bridges gaps of two or three.
    The paper's grid does that; with a bandwidth, only cells that hold rows join."""
    applies = frame.inks_occupied_only or settings.bandwidth or settings.has_automatic_cut
    return replace(settings, joins_occupied=bool(applies) and not settings.grows_tree)


def make_cut(
    counts: _core.Counts, weights: _core.Field, frame: Frame, settings: Settings, run: _core.Runtime
) -> Cut:
    if settings.has_automatic_cut:
        return Cut(find_regions(counts, weights, frame, settings, run), None)
    if settings.joins_occupied:
        return _cut_occupied(weights, frame, settings, run)
    if settings.min_samples is not None:
        threshold, least_ink = None, settings.min_samples * mean_ink(frame, settings)
        ink = _core.spread(weights, frame.grid, frame.kernel, least_ink, run)
    else:
        threshold = _threshold(weights, frame, settings, run)
        ink = _core.spread_above(weights, frame.grid, frame.kernel, threshold, run)
    return Cut(
        _core.label_components(ink, _core.Connectivity[settings.connectivity], run), threshold
    )


def _cut_occupied(
    weights: _core.Field, frame: Frame, settings: Settings, run: _core.Runtime
) -> Cut:
    ink = _core.ink_on_occupied(weights, frame.kernel, run)
    if settings.min_samples is not None:
        threshold, least_ink = None, settings.min_samples * mean_ink(frame, settings)
    else:
        given = settings.threshold
        threshold = _mean_darkness(ink) if isinstance(given, str) else given
        least_ink = threshold * ink.greatest()
    kept = _core.keep_at_least(ink, least_ink, run)
    return Cut(_core.label_within_reach(kept, frame.links, run), threshold)


def make_model(
    weights: _core.Field,
    frame: Frame,
    settings: Settings,
    cut: Cut,
    narrower: list[_core.Kernel],
    run: _core.Runtime,
) -> _core.Model:
    """Steps 4 and 6 for the kept cells."""
    reach = frame.links if settings.joins_occupied else frame.kernel
    outliers, least = _core.Outliers[settings.outliers], settings.least_cluster_weight
    return _core.Model(
        weights, reach, cut.regions, outliers, least, run, narrower, settings.joins_occupied
    )


def with_empty_cells(
    model: _core.Model,
    weights: _core.Field,
    frame: Frame,
    settings: Settings,
    cut: Cut,
    run: _core.Runtime,
) -> _core.Model:
    """The same clusters with their dark empty cells, without which rules would be full of holes."""
    if not settings.joins_occupied or len(frame.levels) > 4 or not len(model.sizes()):
        return model
    if settings.min_samples is not None:
        least_ink = settings.min_samples * mean_ink(frame, settings)
    elif cut.threshold is None:
        least_ink = cut.regions.ink().values().min()
    else:
        least_ink = cut.threshold * cut.regions.ink().greatest()
    with advice_on_size(frame, settings):
        dark = _core.spread(weights, frame.grid, frame.kernel, least_ink, run)
    regions = model.extended_to(dark, run)
    whole = _core.Model(weights, frame.links, regions, _core.Outliers[settings.outliers], 0, run)
    # In an edited file, the kept cells need not be the dark ones.
    return whole if np.array_equal(whole.sizes(), model.sizes()) else model


def mean_ink(frame: Frame, settings: Settings) -> float:
    """What one row gives a cell on average, if it lies anywhere within the radius."""
    # On the globe, rows fill a flat disc of the drop and not the whole ball.
    kernel = _core.Kernel(frame.radii[:2]) if settings.coordinates else frame.kernel
    return kernel.moment(1) / kernel.moment(0)


def _threshold(weights: _core.Field, frame: Frame, settings: Settings, run: _core.Runtime) -> float:
    if not isinstance(settings.threshold, str):
        return settings.threshold
    if all(frame.levels):
        frame = frame.with_ink_radius(RECIPE_INK_RADIUS)
    return _mean_darkness(_core.spread(weights, frame.grid, frame.kernel, 0.0, run))


def _mean_darkness(field: _core.Field) -> float:
    ink = field.values()
    return min(1.0, float(ink.mean() / ink.max())) if len(ink) else 0.0


def plateau_frame(
    counts: _core.Counts, frame: Frame, settings: Settings, run: _core.Runtime
) -> Frame:
    """The first radius with as many clusters as the one before and fewer unlabelled rows."""
    levels = max(frame.levels)
    weights = _core.weigh(counts, frame.with_ink_radius(0.175).kernel, run)
    if settings.threshold == "mean":
        settings = replace(settings, threshold=_threshold(weights, frame, settings, run))
    (first,), (last,) = (radii_in_cells(fraction, (levels,)) for fraction in (0.025, 0.175))
    previous = (-1, 0.0)
    for radius in range(first, last + 1):
        trial = frame.with_ink_radius(radius / levels)
        regions = make_cut(counts, weights, trial, settings, run).regions
        sizes = _core.Model(
            weights, trial.kernel, regions, _core.Outliers.keep, settings.least_cluster_weight, run
        ).sizes()
        if len(sizes) == previous[0] and sizes.sum() > previous[1]:
            return trial
        previous = (len(sizes), sizes.sum())
    return frame.with_ink_radius(RECIPE_INK_RADIUS)
