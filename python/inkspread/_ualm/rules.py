"""A fitted UALM's clusters as if-then rules."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._types import Floats, Labels
from .clustering import Clustering


class Rules:
    """Disjoint boxes that cover exactly the cells of the clusters.

    A row meets a rule if ``lower <= value < upper`` in every column, compared as float64. Rules
    are ordered by cluster and then from the largest box to the smallest. ``len`` counts them,
    ``str`` lists them, and iterating yields one line of text for each.

    Attributes
    ----------
    clusters : ndarray of shape (n_rules,)
    lower, upper : ndarray of shape (n_rules, n_axes)
    names : list of str
        The columns' names. On the globe they are the Earth-centred axes x, y and z, in metres.
    """

    def __init__(
        self, clustering: Clustering, names: list[str], predict: Callable[[ArrayLike], Labels]
    ) -> None:
        self.names, self._predict = names, predict
        model, grid = clustering.whole_model, clustering.frame.grid
        with clustering.runtime("rules_") as run:
            boxes = model.rules(run)
            self.clusters: Labels = boxes[:, 0].astype(np.int32)
            self.lower: Floats = grid.edges(boxes[:, 1 : 1 + len(names)], run)
            self.upper: Floats = grid.edges(boxes[:, 1 + len(names) :] + 1, run)
        if clustering.settings.bounds and not clustering.settings.coordinates:
            mins, maxs = clustering.settings.bounds
            self.lower = np.maximum(self.lower, mins)
            self.upper = np.minimum(self.upper, np.nextafter(maxs, np.inf))
            inside = (self.lower < self.upper).all(axis=1)
            self.clusters = self.clusters[inside]
            self.lower, self.upper = self.lower[inside], self.upper[inside]

    def predict(self, X: ArrayLike) -> Labels:
        """The cluster of the rule that each row meets, or -1: the labels before step 6."""
        return self._predict(X)

    def to_frame(self) -> Any:
        """A pandas DataFrame: ``cluster``, then ``NAME_lower`` and ``NAME_upper`` per column."""
        import pandas

        bounds = np.stack([self.lower, self.upper], axis=2).reshape(-1, 2 * len(self.names))
        columns = [f"{name}_{side}" for name in self.names for side in ("lower", "upper")]
        frame = pandas.DataFrame(bounds, columns=columns)
        frame.insert(0, "cluster", self.clusters)
        return frame

    def to_text(self, *, digits: int | None = None, per_cluster: int | None = None) -> str:
        """One rule on each line.

        Parameters
        ----------
        digits : int, optional
            Round the bounds to this many digits of each column's range. By default they are exact.
        per_cluster : int, optional
            Show only this many of each cluster's rules, the largest.
        """
        rank = np.arange(len(self)) - np.searchsorted(self.clusters, self.clusters)
        shown = np.flatnonzero(rank < (len(self) if per_cluster is None else per_cluster))
        styles = self._styles(digits)
        return "\n".join(self._line(rule, styles) for rule in shown.tolist())

    def _styles(self, digits: int | None) -> list[str]:
        """By column. Far from 0, the leading digits that all bounds share do not count."""
        if digits is None or not len(self):
            return [""] * len(self.names)
        low, high = self.lower.min(axis=0), self.upper.max(axis=0)
        with np.errstate(all="ignore"):
            shared = np.log10(np.fmax(np.maximum(-low, high) / (high - low), 1))
        return [f".{min(digits + int(count), 17)}g" for count in shared]

    def _line(self, rule: int, styles: list[str]) -> str:
        columns = zip(
            self.names, self.lower[rule].tolist(), self.upper[rule].tolist(), styles, strict=True
        )
        tests = (
            f"{name} == {low}"
            if high == math.nextafter(low, math.inf)
            else f"{low:{style}} <= {name} < {high:{style}}"
            for name, low, high, style in columns
        )
        return f"if {' and '.join(tests)} then cluster {self.clusters[rule]}"

    def __len__(self) -> int:
        return len(self.clusters)

    def __iter__(self) -> Iterator[str]:
        styles = self._styles(None)
        return (self._line(rule, styles) for rule in range(len(self)))

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<{len(self)} rules for {len(np.unique(self.clusters))} clusters>"
