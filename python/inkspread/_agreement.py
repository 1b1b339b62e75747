"""The external indices, all read from one table of overlaps between classes and clusters.

scikit-learn's functions for them take only labels, and each sorts the labels anew.
"""

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._cached import cached_property
from ._labels import read_labels
from ._types import Indices


class Agreement:
    """The cells of the contingency table that are not zero. Noise is a label like any other."""

    def __init__(
        self,
        truth: ArrayLike,
        labels: ArrayLike,
        repeats: Indices | None = None,
        run: _core.Runtime | None = None,
    ) -> None:
        """Each entry stands for one row, or for as many as `repeats` says."""
        run = run or _core.Runtime(1, None)
        classes, clusters = read_labels(truth, "truth", run), read_labels(labels, "labels", run)
        self._classes, self._clusters, self._overlaps = _count_overlaps(
            classes, clusters, repeats, run
        )
        self._n_rows = int(self._overlaps.sum())
        self._class_sizes = np.bincount(self._classes, self._overlaps).astype(np.int64)
        self._cluster_sizes = np.bincount(self._clusters, self._overlaps).astype(np.int64)

    def scores(self, run: _core.Runtime) -> dict[str, float]:
        return {
            "accuracy": self.accuracy(),
            "f_measure": self.f_measure(),
            "rand": self.rand(),
            "adjusted_rand": self.adjusted_rand(),
            "ami": self.ami(run),
            "nmi": self.nmi(),
        }

    def accuracy(self) -> float:
        majorities = np.zeros_like(self._cluster_sizes)
        np.maximum.at(majorities, self._clusters, self._overlaps)
        return float(majorities.sum() / self._n_rows)

    def f_measure(self) -> float:
        both_sizes = self._class_sizes[self._classes] + self._cluster_sizes[self._clusters]
        best = np.zeros(len(self._class_sizes))
        np.maximum.at(best, self._classes, 2 * self._overlaps / both_sizes)
        return float((best * self._class_sizes).sum() / self._n_rows)

    def rand(self) -> float:
        if self._identical:
            return 1.0
        pairs, in_class, in_cluster, in_both = self._pair_counts
        return (pairs - in_class - in_cluster + 2 * in_both) / pairs

    def adjusted_rand(self) -> float:
        if self._identical:
            return 1.0
        pairs, in_class, in_cluster, in_both = self._pair_counts
        chance = in_class * in_cluster
        return 2 * (in_both * pairs - chance) / ((in_class + in_cluster) * pairs - 2 * chance)

    def nmi(self) -> float:
        if self._identical:
            return 1.0
        mutual, mean_entropy = self._information
        return mutual / mean_entropy

    def ami(self, run: _core.Runtime) -> float:
        if self._identical:
            return 1.0
        class_sizes, cluster_sizes = _filled(self._class_sizes), _filled(self._cluster_sizes)
        if {len(class_sizes), len(cluster_sizes)} & {1, self._n_rows}:
            return 0.0  # Every shuffle of the rows gives the same information.
        mutual, mean_entropy = self._information
        expected = _core.expected_mutual_information(class_sizes, cluster_sizes, run)
        return (mutual - expected) / (mean_entropy - expected)

    @cached_property
    def _identical(self) -> bool:
        n_parts = np.count_nonzero(self._class_sizes), np.count_nonzero(self._cluster_sizes)
        return bool(len(self._overlaps) == n_parts[0] == n_parts[1])

    @cached_property
    def _pair_counts(self) -> list[int]:
        """As Python integers, because their products pass 2^63 from 78,000 rows on."""
        sizes = np.int64(self._n_rows), self._class_sizes, self._cluster_sizes, self._overlaps
        return [int(np.sum(size * (size - 1))) // 2 for size in sizes]

    @cached_property
    def _information(self) -> tuple[float, float]:
        """The mutual information, and the mean of the two entropies."""
        both = _entropy(self._class_sizes) + _entropy(self._cluster_sizes)
        return max(0.0, both - _entropy(self._overlaps)), both / 2


def _count_overlaps(
    classes: _core.Codes, clusters: _core.Codes, repeats: Indices | None, run: _core.Runtime
) -> tuple[Indices, Indices, Indices]:
    """The row, column and count of each cell that is not zero. Noise is row and column 0."""
    n_rows, width = len(classes.labels), clusters.n_slots
    if n_rows != len(clusters.labels):
        raise ValueError(f"truth has {n_rows} rows, but labels has {len(clusters.labels)}.")
    if repeats is None and classes.n_slots * width <= n_rows:
        table = _core.count_overlaps(classes, clusters, run)
        cells = np.flatnonzero(table)
        counts = table[cells]
    else:
        keys = np.multiply(classes.labels, width, dtype=np.int64)
        keys += clusters.labels
        keys += width + 1
        if repeats is None:
            cells, counts = np.unique(keys, return_counts=True)
        else:
            cells, cell_of_entry = np.unique(keys[repeats > 0], return_inverse=True)
            counts = np.bincount(cell_of_entry, repeats[repeats > 0]).astype(np.int64)
    rows = cells // width
    return rows, cells - rows * width, counts


def _filled(sizes: Indices) -> Indices:
    return sizes[sizes > 0]


def _entropy(sizes: Indices) -> float:
    shares = _filled(sizes) / sizes.sum()
    return float(-(shares * np.log(shares)).sum())
