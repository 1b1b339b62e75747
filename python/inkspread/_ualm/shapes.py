"""Where the clusters lie, in the data's units: centres, narrow paths and bounding boxes."""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from .. import _core
from .._types import Floats, Indices
from .clustering import Clustering


class Shapes:
    def __init__(self, clustering: Clustering) -> None:
        self._clustering = clustering

    @cached_property
    def _paths_and_centers(self) -> tuple[list[Indices], Indices]:
        policy = _core.CenterPolicy[self._clustering.settings.center_policy]
        model = self._clustering.solution.model
        with self._clustering.runtime("narrow_paths") as run:
            return model.narrow_paths(policy, run)

    @cached_property
    def centers(self) -> Floats:
        return self._points(self._paths_and_centers[1])

    def narrow_paths(self, cluster: int) -> list[Floats]:
        return [
            self._points(path[slice(*_rows_of(path[:, 0], cluster)), 1:])
            for path in self._paths_and_centers[0]
        ]

    @cached_property
    def cells_spanned(self) -> Indices:
        cells = self._clustering.solution.weights.cells()
        spans: Indices = np.ptp(cells, axis=0) + 1 if len(cells) else np.ones(cells.shape[1], int)
        return spans

    @cached_property
    def bounds(self) -> Floats:
        clustering = self._clustering
        labels = clustering.solution.model.occupied_labels()
        order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        cells = clustering.solution.weights.cells()[order]
        starts = np.searchsorted(labels[order], np.arange(len(clustering.sizes)))
        if clustering.settings.coordinates:
            return self._bounds_on_globe(self._points(cells), starts)
        frame = clustering.frame
        with clustering.runtime("cluster_bounds_") as run:
            lower = frame.grid.edges(np.minimum.reduceat(cells, starts), run)
            upper = frame.grid.edges(np.maximum.reduceat(cells, starts) + 1, run)
        upper = np.where(frame.levels, np.minimum(upper, frame.extents), upper)
        return self._within_bounds(np.stack([lower, upper], axis=1))

    def _within_bounds(self, points: Floats) -> Floats:
        """With `bandwidth`, a cell can reach past the given bounds."""
        bounds = self._clustering.settings.bounds
        return np.clip(points, *bounds) if bounds else points

    def _bounds_on_globe(self, degrees: Floats, starts: Indices) -> Floats:
        """As in GeoJSON, a box across the antimeridian has its west edge above its east edge."""

        def extremes(values: Floats) -> Floats:
            return np.stack(
                [np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)], axis=1
            )

        bounds = extremes(degrees)
        column = 0 if self._clustering.settings.coordinates == "lonlat" else 1
        eastward = extremes(degrees[:, column] % 360)
        crosses = np.diff(eastward)[:, 0] < np.diff(bounds[:, :, column])[:, 0] - 1e-9
        bounds[crosses, :, column] = (eastward[crosses] + 180) % 360 - 180
        return bounds

    def _points(self, cells: Indices) -> Floats:
        clustering = self._clustering
        with clustering.runtime("cluster_centers_") as run:
            points = clustering.frame.grid.middles(cells, run)
        if not clustering.settings.coordinates:
            return self._within_bounds(points)
        x, y, z = points.T
        lonlat: Floats = np.degrees(
            np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
        )
        return lonlat if clustering.settings.coordinates == "lonlat" else lonlat[:, ::-1]


def _rows_of(labels: Indices, cluster: int) -> tuple[int, int]:
    """By bisection in place: NumPy's searchsorted would first copy the strided column."""
    return bisect_left(labels, cluster), bisect_left(labels, cluster + 1)
