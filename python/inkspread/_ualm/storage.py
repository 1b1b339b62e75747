"""A clustering as plain arrays.

The kept cells, or the cluster tree, are stored beside the counts, so a model opens with the
clusters that it had even if a later version would choose others from the same counts.
"""

import json
from dataclasses import asdict

import numpy as np

from .. import _core
from .._state import FINITE, SavedArrays, damaged
from .._tree import ClusterTree
from .._types import Array
from .clustering import Clustering
from .cuts import Cut
from .frame import Frame
from .grown_tree import CellLocator
from .settings import check_settings
from .tree_clustering import TreeClustering


def export_clustering(clustering: Clustering) -> dict[str, Array]:
    frame = clustering.frame
    cells, tallies = clustering.counts.to_arrays()
    return {
        "settings": np.array(json.dumps(asdict(clustering.settings), default=int)),
        "origins": np.array(frame.origins, np.float64),
        "extents": np.array(frame.extents, np.float64),
        "levels": np.array(frame.levels, np.int64),
        "radii": np.array(frame.radii, np.int64),
        "cells": cells,
        "tallies": tallies,
        **_export_clusters(clustering),
    }


def _export_clusters(clustering: Clustering) -> dict[str, Array]:
    if isinstance(clustering, TreeClustering):
        return {
            **clustering.tree_cut.tree._export(),
            "tree_reach": clustering.locate.reach,
            "tree_dimension": np.array(clustering.locate.dimension),
        }
    kept, ink, regions, threshold = clustering.solution.cut.to_arrays()
    return {
        "kept_cells": kept,
        "kept_ink": ink,
        "kept_regions": regions,
        "threshold": np.array([] if threshold is None else [threshold], np.float64),
    }


def import_clustering(saved: SavedArrays, n_columns: int) -> Clustering:
    text = str(saved.take("settings", str))
    try:
        # Format 1 has no n_clusters.
        settings = check_settings({"n_clusters": "auto", **json.loads(text)}, n_columns)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise damaged(f"its settings are not valid ({error!r})") from error
    dims = 3 if settings.coordinates else n_columns
    frame = Frame(
        tuple(saved.take("origins", np.float64, (dims,), within=FINITE).tolist()),
        tuple(saved.take("extents", np.float64, (dims,), within=FINITE).tolist()),
        tuple(saved.take("levels", np.int64, (dims,)).tolist()),
        tuple(saved.take("radii", np.int64, (dims,)).tolist()),
    )
    cells = saved.take("cells", np.int64, (None, dims))
    tallies = saved.take("tallies", np.uint64, (None, len(cells)))
    try:
        _ = frame.grid, frame.kernel
        counts = _core.Counts(cells, tallies)
    except ValueError as error:
        raise damaged(str(error)) from error
    if "tree_points" in saved:
        tree = ClusterTree._import(saved, dims)
        locate = CellLocator(
            tree._points,
            saved.take("tree_reach", np.float64, (len(tree._points),), within=(0, FINITE[1])),
            float(saved.take("tree_dimension", np.float64, within=(1, 100))),
            settings.outliers == "nearest",
        )
        if not np.array_equal(locate.weigh(counts, _core.Runtime(1, None))[1], tree._weights):
            raise damaged("its cells do not match its cluster tree")
        return TreeClustering(frame, settings, counts, tree, locate)
    kept = saved.take("kept_cells", np.int64, (None, dims))
    ink = saved.take("kept_ink", np.float64, (len(kept),), within=(0, 1e30))
    regions = saved.take("kept_regions", np.int32, (len(kept),))
    threshold = saved.take("threshold", np.float64, (None,), within=(0, 1))
    try:
        cut = Cut.from_arrays(kept, ink, regions, next(iter(threshold.tolist()), None))
        return Clustering(frame, settings, (counts,), cut)
    except ValueError as error:
        raise damaged(str(error)) from error
