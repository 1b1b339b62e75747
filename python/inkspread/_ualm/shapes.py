"""Where the clusters lie, in the data's units: centres, narrow paths and bounding boxes."""

from bisect import bisect_left

import numpy as np

from .. import _core
from .._cached import cached_property
from .._types import Floats, Indices
from .clustering import Clustering
from .globe import boxes_in_degrees, to_degrees


class Shapes:
    def __init__(self, clustering: Clustering) -> None:
        self._clustering = clustering

    @cached_property
    def _paths_and_centers(self) -> tuple[list[Indices], Indices]:
        policy = _core.CenterPolicy[self._clustering.settings.center_policy]
        model = self._clustering.whole_model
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
        ranges = self._clustering.solution.weights.ranges()
        return np.array([max(greatest - least, 0) + 1 for least, greatest in ranges])

    @cached_property
    def bounds(self) -> Floats:
        clustering, frame = self._clustering, self._clustering.frame
        if coordinates := clustering.settings.coordinates:
            return self._bounds_on_globe(coordinates)
        with clustering.runtime("cluster_bounds_") as run:
            first, last = np.hsplit(clustering.solve(run).model.boxes(run), 2)
            lower, upper = frame.grid.edges(first, run), frame.grid.edges(last + 1, run)
        upper = np.where(frame.levels, np.minimum(upper, frame.extents), upper)
        return self._within_bounds(np.stack([lower, upper], axis=1))

    def _within_bounds(self, points: Floats) -> Floats:
        """With `bandwidth`, a cell can reach past the given bounds."""
        bounds = self._clustering.settings.bounds
        return np.clip(points, *bounds) if bounds else points

    def _bounds_on_globe(self, coordinates: str) -> Floats:
        solution = self._clustering.solution
        labels = solution.model.occupied_labels()
        order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        starts = np.searchsorted(labels[order], np.arange(len(self._clustering.sizes)))
        return boxes_in_degrees(self._points(solution.weights.cells()[order]), starts, coordinates)

    def _points(self, cells: Indices) -> Floats:
        clustering = self._clustering
        with clustering.runtime("cluster_centers_") as run:
            points = clustering.frame.grid.middles(cells, run)
        coordinates = clustering.settings.coordinates
        return to_degrees(points, coordinates) if coordinates else self._within_bounds(points)


def _rows_of(labels: Indices, cluster: int) -> tuple[int, int]:
    """By bisection in place: NumPy's searchsorted would first copy the strided column."""
    return bisect_left(labels, cluster), bisect_left(labels, cluster + 1)
