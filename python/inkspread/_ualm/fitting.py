"""A whole fit: choose the frame, count the rows, cluster the cells, label the rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .auto import choose_frame
from .clustering import Clustering
from .counting import count_table, find_span
from .cuts import plateau_frame
from .fitted import Fitted
from .frame import advice_on_size, fixed_frame, spanning_frame
from .grown_tree import grow_on_counts
from .settings import Settings
from .tables import Table
from .tree_clustering import TreeClustering


def fit_table(table: Table, settings: Settings, run: _core.Runtime) -> tuple[Fitted, int]:
    """The fit, and the number of rows that were not finite."""
    settings = _with_samples_as_size(settings)
    if settings.has_automatic_radius:
        frame, counted, grown = choose_frame(table, settings, run)
    else:
        frame = fixed_frame(settings) or spanning_frame(settings, find_span(table, settings, run))
        counted, grown = count_table(table, frame, settings, run), None
    if grown:
        by_tree, of_cell = TreeClustering.from_grown(grown, frame, settings, counted.counts, run)
        if counted.rows is None:
            points = table.map(partial(TreeClustering.find_points, by_tree), np.int32, run)[0]
        else:
            points = counted.rows.labels(of_cell, True, run)
        fitted = Fitted(by_tree, points=points)
        fitted.labels()
        return fitted, counted.n_non_finite
    if settings.ink_radius == "plateau":
        with advice_on_size(frame, settings):
            frame = plateau_frame(counted.counts, frame, settings, run)
    clustering = Clustering(frame, settings, (counted.counts,))
    clustering.solve(run)
    return Fitted(clustering, clustering.label_table(table, counted, run)), counted.n_non_finite


def _with_samples_as_size(settings: Settings) -> Settings:
    """With no radius to count them in, `min_samples` rows are the least that make a cluster."""
    automatic = replace(settings, min_samples=None)
    if settings.min_samples is None or not automatic.grows_tree:
        return settings
    least = max(settings.min_samples, settings.least_cluster_weight)
    return replace(automatic, min_cluster_size=least)


def fit_counts(earlier: Clustering, settings: Settings, run: _core.Runtime) -> Clustering:
    """The counts of `earlier` clustered anew, by the method that a fit with `settings` uses."""
    has_same_size = settings.min_cluster_size == earlier.settings.min_cluster_size
    if settings.grows_tree and earlier.settings.grows_tree and has_same_size:
        return earlier
    counts = earlier.counts
    if settings.grows_tree and len(counts):
        grown = grow_on_counts(counts, [], settings, run)
        return TreeClustering.from_grown(grown, earlier.frame, settings, counts, run)[0]
    clustering = Clustering(earlier.frame, settings, (counts,))
    clustering.solve(run)
    return clustering
