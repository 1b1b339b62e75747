"""Adding the counts of chunks and of other fits to a fit."""

from .. import _core
from .clustering import Clustering
from .cuts import with_joining_rule
from .frame import Frame, advice_on_size, fixed_frame
from .settings import Settings

NEEDS_FIXED_GRID = (
    "partial_fit and merge need a grid that does not depend on the rows: give bandwidth, or "
    "bounds with a number for ink_radius."
)


def extended(
    earlier: Clustering | None,
    counts: _core.Counts,
    frame: Frame,
    settings: Settings,
    run: _core.Runtime,
) -> Clustering:
    pile = (*earlier.pile, counts) if earlier else (counts,)
    total_weight = counts.total() + (earlier.total_weight if earlier else 0)
    keeps_rule = earlier is not None and _has_earlier_rule(earlier)
    return Clustering(frame, settings, _compacted(pile, run), None, total_weight, keeps_rule)


def _has_earlier_rule(saved: Clustering) -> bool:
    """Release 0.1 joined all dark cells. Its streams go on so, or one row would change them all."""
    is_current = saved.settings == with_joining_rule(saved.settings, saved.frame)
    return not (is_current or saved.frame.inks_occupied_only or saved.settings.has_automatic_cut)


def _compacted(pile: tuple[_core.Counts, ...], run: _core.Runtime) -> tuple[_core.Counts, ...]:
    """Counts wait in a short pile, as adding many at once is cheaper. Old ones are added only to
    about as many new cells, so a chunk costs in proportion to itself and not to the stream."""
    sizes = [len(counts) for counts in pile]
    if len(pile) < 32 and sum(sizes[1:]) < max(sizes[0], 1 << 20):
        return pile
    start = next((i for i, size in enumerate(sizes) if size <= 2 * sum(sizes[i + 1 :])), -1)
    return (*pile[:start], _core.merge_counts(pile[start:], run))


def shared_frame(settings: Settings, earlier: list[Clustering]) -> Frame:
    """The frame that `settings` fix, which must also be that of the `earlier` fits."""
    frame = fixed_frame(settings)
    if frame is None:
        raise ValueError(NEEDS_FIXED_GRID)
    if not earlier:
        # Refuse a drop that is too large now, and not after a whole stream has been counted.
        with advice_on_size(frame, settings):
            _ = frame.kernel
    for other in earlier:
        names = ["coordinates", "bounds"]
        if other.frame != frame:
            names += ["bandwidth", "ink_radius", "levels"]
        differences = [
            f"{name} is {getattr(settings, name)!r} against {getattr(other.settings, name)!r}"
            for name in names
            if getattr(settings, name) != getattr(other.settings, name)
        ]
        if differences:
            raise ValueError(f"The grids do not match: {'; '.join(differences)}.")
    # Equal parameters, so only a model saved by another version can differ, and it keeps its grid.
    if len({other.frame for other in earlier}) > 1:
        raise ValueError(
            f"The grids do not match: {earlier[0].frame} against {earlier[1].frame}. One model was "
            "saved by another release; add the new rows to that one with partial_fit."
        )
    return earlier[0].frame if earlier else frame
