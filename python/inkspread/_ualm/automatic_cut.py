"""threshold="auto" at a given radius: the cluster tree's clusters, parted at wider empty gaps."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._tree import TreeCut
from .._types import Array, Floats
from .frame import Frame
from .grown_tree import grow_on_counts, place_cells
from .settings import Settings

# An even scatter holds together from 4.5 rows within reach of each row in 2 columns, and from
# fewer in more. The pieces that chance breaks off it have up to about 10.
_SURE_ROWS = 12


def find_regions(
    counts: _core.Counts, weights: _core.Field, frame: Frame, settings: Settings, run: _core.Runtime
) -> _core.Regions:
    """The occupied cells that are in clusters, with their ink."""
    ink = _core.ink_on_occupied(weights, frame.kernel, run)
    if not len(counts):
        return _core.Regions(ink, np.empty(0, np.int32))
    # Step 6 hands out the noise.
    settings = replace(settings, outliers="keep")
    steps = [] if settings.has_automatic_radius else list(map(float, frame.radii))
    grown = grow_on_counts(counts, steps, settings, run)
    tree, _, points = place_cells(grown, settings, counts, run)
    labels = TreeCut(tree, "auto").of_point[points]
    if settings.bandwidth is not None:
        components = _core.label_within_reach(ink, frame.links, run).of_cell()
        neighbors = ink.values() / (frame.kernel.moment(1) / frame.kernel.moment(0))
        has_least_size = settings.min_cluster_size != "auto"
        labels = _part(labels, components, weights.values(), neighbors, has_least_size)
    is_kept = labels >= 0
    regions = np.unique(labels[is_kept], return_inverse=True)[1].astype(np.int32)
    return _core.Regions(_core.Field(ink.cells()[is_kept], ink.values()[is_kept]), regions)


def _part(
    clusters: Array, components: Array, weights: Floats, neighbors: Floats, has_least_size: bool
) -> Array:
    """Number each cluster's connected pieces, and give -1 to those that chance may have made.

    Where rows are too sparse for the radius, only the heaviest piece of a cluster is left.
    """
    keys, pieces = np.unique(clusters.astype(np.int64) << 32 | components, return_inverse=True)
    owners, places, sizes = keys >> 32, keys & 0xFFFFFFFF, np.bincount(pieces, weights)
    densities = np.bincount(pieces, neighbors) / np.bincount(pieces)
    # Weights may be in any unit, so one of the lightest cells is taken for one row.
    enough = _SURE_ROWS * np.quantile(weights, 0.02, method="lower")
    stands = densities >= enough
    order = np.lexsort((-sizes, owners))
    heaviest = order[np.unique(owners[order], return_index=True)[1]]
    stands[heaviest] |= owners[heaviest] >= 0

    # The tree's noise is background only where it lies among clusters that are clearly darker.
    of_members = components[clusters >= 0]
    n_members = np.bincount(of_members, minlength=len(components))[places]
    member_ink = np.bincount(of_members, neighbors[clusters >= 0], len(components))
    stands &= (owners >= 0) | (2 * densities * n_members >= member_ink[places])
    if not has_least_size:
        stands &= sizes >= min(enough, sizes[stands].max(initial=0) / _SURE_ROWS)
    return np.where(stands[pieces], pieces, -1)
