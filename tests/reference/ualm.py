"""The UALM paper on a dense grid, as plainly as NumPy and SciPy allow."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components


def paper_cells(X, levels, mins, maxs):
    """Eq. 4."""
    span = np.where(maxs > mins, maxs - mins, 1)
    cells = np.floor((X - mins) * (levels - 1) / span)
    return np.where((maxs == X) & (maxs > mins), levels - 1, cells).astype(int)


def drop(offsets, radii):
    """Eq. 1. Rounding keeps a whole distance whole when the axes are stretched."""
    distance = np.linalg.norm(offsets * radii.max() / radii, axis=-1).round(9)
    return np.maximum(np.floor(radii.max() + 1 - distance), 0)


def kernel(radii):
    offsets = np.array(list(itertools.product(*(range(-r, r + 1) for r in radii))))
    ink = drop(offsets, radii)
    return offsets[ink > 0], ink[ink > 0]


@dataclass
class Reference:
    """Steps 3, 4 and 6 for rows in `cells` of a grid of `shape`."""

    cells: np.ndarray
    shape: tuple
    radii: np.ndarray
    weights: np.ndarray
    threshold: float = 0
    min_samples: float = 0
    connectivity: str = "full"
    outliers: str = "sum"
    min_cluster_size: float = 0

    def __post_init__(self):
        offsets, amounts = kernel(self.radii)
        targets = self.cells[:, None] + offsets
        on_grid = self._on_grid(targets)
        self.ink = np.zeros(self.shape)
        np.add.at(self.ink, tuple(targets[on_grid].T), np.outer(self.weights, amounts)[on_grid])
        least = max(self.threshold * self.darkest, self.min_samples * amounts.mean())
        dark = (self.ink > 0) & (self.ink >= least)
        components, count = self._connect(dark)

        held = np.bincount(self._counted_for(components), self.weights, count + 1)
        stays = (held > 0) & (held >= (self.min_cluster_size or self.min_samples))
        self._keep(np.where(stays[components], components, 0), dark)
        sizes = np.bincount(self._final(self.cells), self.weights, count + 1)
        ranked = [c for c in np.argsort(-sizes, kind="stable") if c > 0 and stays[c]]
        self._label = np.full(count + 1, -1)
        self._label[ranked] = np.arange(len(ranked))
        self.sizes = sizes[ranked]
        self.cell_labels = self._label[self._components]

    def predict(self, cells):
        return self._label[self._final(cells)]

    @property
    def darkest(self):
        return self.ink.max()

    def _connect(self, dark):
        rank = len(self.shape) if self.connectivity == "full" else 1
        return ndimage.label(dark, ndimage.generate_binary_structure(len(self.shape), rank))

    def _counted_for(self, components):
        """The component to whose size each row counts."""
        return components[tuple(self.cells.T)]

    def _keep(self, components, dark):
        self._components, self._own = components, components[tuple(self.cells.T)]

    def _reach(self, offsets):
        return drop(offsets, self.radii)

    def _on_grid(self, cells):
        return ((cells >= 0) & (cells < self.shape)).all(axis=-1)

    def _final(self, cells):
        return np.array([self._component_of(cell) for cell in cells])

    def _component_of(self, cell):
        own = self._components[tuple(cell)] if self._on_grid(cell) else 0
        if own or self.outliers == "keep":
            return own
        return self._vote(cell, self._own, self.outliers == "nearest")

    def _vote(self, cell, own, or_nearest=False):
        members = own > 0
        if not members.any():
            return 0
        offsets, owners = self.cells[members] - cell, own[members]
        ink, weights = self._reach(offsets), self.weights[members]
        votes = np.bincount(owners, ink * weights)
        if self.outliers == "mean":
            votes /= np.maximum(np.bincount(owners, (ink > 0) * weights), 1e-300)
        if votes.max() == 0 and or_nearest:
            squares = ((offsets * (self.radii.max() / self.radii)) ** 2).sum(axis=1)
            return owners[squares == squares.min()].min()
        return votes.argmax()

    def narrow_path(self, cluster, axis, policy):
        """Eq. 18-22, as a set of cells."""
        lines = {}
        for cell in map(tuple, np.argwhere(self.cell_labels == cluster).tolist()):
            lines.setdefault(cell[:axis] + cell[axis + 1 :], []).append(cell)
        path = set()
        for rest, line in lines.items():
            ink, places = np.array([self.ink[c] for c in line]), [c[axis] for c in line]
            place = {
                "mean": places[np.argmax(2 * ink.cumsum() >= ink.sum())],
                "max": places[ink.argmax()],
                "median": places[(len(places) - 1) // 2],
                "median_interval": (places[0] + places[-1]) // 2,
            }[policy]
            path.add((*rest[:axis], place, *rest[axis:]))
        return path

    def center(self, cluster, policy):
        paths = [self.narrow_path(cluster, axis, policy) for axis in range(len(self.shape))]
        if len(crossings := set.intersection(*paths)) == 1:
            return crossings.pop()
        on_line = [{c[:a] + c[a + 1 :]: c[a] for c in path} for a, path in enumerate(paths)]

        def rank(c):
            distance = sum(abs(c[a] - at[c[:a] + c[a + 1 :]]) for a, at in enumerate(on_line))
            return distance, -self.ink[c]

        return min(map(tuple, np.argwhere(self.cell_labels == cluster).tolist()), key=rank)


class OccupiedReference(Reference):
    """With a bandwidth: only cells that hold rows join, and none over 1.5 radii apart."""

    @property
    def darkest(self):
        return self.ink[tuple(self.cells.T)].max()

    def _reach(self, offsets):
        is_near = np.linalg.norm(np.abs(offsets) + 1, axis=-1) <= 1.5 * self.radii[0]
        return drop(offsets, self.radii) * is_near

    def _connect(self, dark):
        cores = np.unique(self.cells[dark[tuple(self.cells.T)]], axis=0)
        count, of_core = connected_components(self._reach(cores[:, None] - cores) > 0)
        components = np.zeros(self.shape, int)
        components[tuple(cores.T)] = of_core + 1
        return components, count

    def _counted_for(self, components):
        own = components[tuple(self.cells.T)]
        if self.outliers == "keep":
            return own
        return [one or self._vote(cell, own) for one, cell in zip(own, self.cells, strict=True)]

    def _keep(self, components, dark):
        super()._keep(components, dark)
        for cell in np.argwhere(dark & (components == 0)):
            components[tuple(cell)] = self._vote(cell, self._own)


def paper(X, ink_radius, levels, weights=None, **options):
    """The reference for the paper's grid, and a function from rows to their cells."""
    levels, mins, maxs = np.broadcast_to(levels, X.shape[1]), X.min(axis=0), X.max(axis=0)
    radii = np.maximum(1, np.floor(ink_radius * levels + 0.5)).astype(int)

    def cells_of(rows):
        return paper_cells(rows, levels, mins, maxs)

    shape = tuple(np.where(maxs > mins, levels, 1))
    weights = np.ones(len(X)) if weights is None else weights
    return Reference(cells_of(X), shape, radii, weights, **options), cells_of


def endless(X, bandwidth, radius, weights=None, **options):
    """The same for a grid anchored at 0, cut down to where there is ink."""
    width = np.asarray(bandwidth) / radius
    corner = np.floor(X.min(axis=0) / width) - radius

    def cells_of(rows):
        return (np.floor(rows / width) - corner).astype(int)

    shape = tuple(cells_of(X).max(axis=0) + radius + 1)
    weights = np.ones(len(X)) if weights is None else weights
    radii = np.full(X.shape[1], radius)
    return OccupiedReference(cells_of(X), shape, radii, weights, **options), cells_of
