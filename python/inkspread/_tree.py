"""The tree of clusters that an automatic fit keeps, and its cuts."""

from typing import Any

import numpy as np

from . import _core
from ._cached import cached_property
from ._state import SavedArrays, damaged
from ._types import Array, Floats, Labels

# A level is natural if the next merge costs this many times more than any before it.
_CLEAR_JUMP = 4.0
_MOST_LAYERS = 5
# Heights within this of a cluster's greatest differ from it by chance alone.
_HEART = 0.15
_POSITIONS = (-(2.0**481), 2.0**481)


class ClusterTree:
    """Clusters that nest. Each split parts one cluster in two, the most telling first.

    ``len`` gives the number of clusters in the finest cut.
    """

    def __init__(
        self,
        points: Floats,
        heights: Floats,
        weights: Floats,
        hierarchy: _core.Hierarchy,
        n_least: int = 1,
    ) -> None:
        """A point is a micro-cluster. Constraints bar cuts into fewer than `n_least` clusters."""
        self._points, self._heights, self._weights = points, heights, weights
        self._hierarchy, self._n_least = hierarchy, n_least

    def __len__(self) -> int:
        return len(self._hierarchy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ClusterTree):
            return NotImplemented
        pairs = zip(self._export().values(), other._export().values(), strict=True)
        return all(np.array_equal(ours, theirs, equal_nan=True) for ours, theirs in pairs)

    def __repr__(self) -> str:
        return f"<a tree of {len(self)} leaves, with layers of {self._layers} clusters>"

    def to_frame(self) -> Any:
        """A pandas DataFrame with one row per node, parents first.

        The columns are ``parent`` (-1 for the root); ``size``, the rows under the node;
        ``distinctness``, the log-likelihood ratio for the border with its sibling; and
        ``n_clusters``, the least cut in which it is a cluster.
        """
        import pandas

        return pandas.DataFrame(self._nodes()).rename_axis("node")

    def _nodes(self) -> dict[str, Array]:
        """Split j makes node 2j - 1 of what its parent keeps, and node 2j of what leaves it."""
        count = max(2 * len(self) - 1, 0)
        parents, sizes = np.full(count, -1), np.zeros(count)
        latest = [0] * len(self)
        for split, parent in enumerate(self._hierarchy.parents().tolist()[1:], 1):
            parents[2 * split - 1 : 2 * split + 1] = latest[parent]
            latest[parent], latest[split] = 2 * split - 1, 2 * split
        sizes[latest] = self._leaf_weights
        for node in range(count - 1, 0, -1):
            sizes[parents[node]] += sizes[node]
        splits = (np.arange(count) + 1) // 2
        return {
            "parent": parents,
            "size": sizes,
            "distinctness": self._hierarchy.evidence()[splits],
            "n_clusters": splits + 1,
        }

    @cached_property
    def _leaf_weights(self) -> Array:
        return np.bincount(self._hierarchy.leaves() + 1, self._weights, len(self) + 1)[1:]

    @cached_property
    def _layers(self) -> list[int]:
        default = self._hierarchy.n_default
        costs = self._hierarchy.log_costs()[1:default]
        costs = costs[np.isfinite(costs)]
        counts = np.arange(2, len(costs) + 1)
        # Between the cheapest merge that a cut has left undone, and the dearest that it has made.
        jumps = np.minimum.accumulate(costs)[:-1] - np.maximum.accumulate(costs[::-1])[-2::-1]
        layers = [default]
        for best in np.argsort(-jumps, kind="stable")[:100]:
            count = int(counts[best])
            # Many clusters always get a coarser level, one for each tenfold.
            is_clear = jumps[best] > np.log(_CLEAR_JUMP)
            apart = 1.25 if is_clear else 5
            is_new = all(max(count, other) >= apart * min(count, other) for other in layers)
            if is_new and count >= self._n_least and (is_clear or count > 2):
                layers.append(count)
        return sorted(layers[:_MOST_LAYERS])

    def _densities(self, dimension: float) -> Floats:
        """By point, from 0 to 1 for the densest."""
        densities: Floats = np.exp(
            np.maximum(dimension * (self._heights - self._heights.max()), -40)
        )
        return densities

    @cached_property
    def _hierarchy_of_all(self) -> _core.Hierarchy:
        """Without noise. Each point takes its nearest leaf once, so that cuts still nest."""
        tree, leaves = self._hierarchy, self._hierarchy.leaves()
        members = locator(self._points[leaves >= 0], leaves[leaves >= 0], np.inf)
        leaves = members.predict(self._points, _core.Runtime(1, None))[0]
        splits = tree.parents(), tree.evidence(), tree.log_costs(), np.zeros(len(tree), bool)
        return _core.Hierarchy(*splits, tree.n_default, leaves)

    @cached_property
    def _voters(self) -> tuple[Labels, Array]:
        return _core.find_voters(self._points, _core.Runtime(1, None))

    def _export(self) -> dict[str, Array]:
        hierarchy = self._hierarchy
        return {
            "tree_points": self._points,
            "tree_heights": self._heights,
            "tree_weights": self._weights,
            "tree_leaves": hierarchy.leaves(),
            "tree_parents": hierarchy.parents(),
            "tree_evidence": hierarchy.evidence(),
            "tree_log_costs": hierarchy.log_costs(),
            "tree_detached": hierarchy.are_detached(),
            "tree_counts": np.array([self._n_least, hierarchy.n_default], np.int64),
        }

    @classmethod
    def _import(cls, saved: SavedArrays, width: int) -> "ClusterTree":
        points = saved.take("tree_points", np.float64, (None, width), within=_POSITIONS)
        per_point = (len(points),)
        weights = saved.take("tree_weights", np.float64, per_point, within=(0, 1e19))
        n_least, n_default = saved.take("tree_counts", np.int64, (2,), within=(0, 2**31)).tolist()
        parts = (
            saved.take("tree_parents", np.int32, (None,)),
            saved.take("tree_evidence", np.float64, (None,)),
            saved.take("tree_log_costs", np.float64, (None,)),
            saved.take("tree_detached", np.bool_, (None,)),
            n_default,
            saved.take("tree_leaves", np.int32, per_point),
        )
        try:
            hierarchy = _core.Hierarchy(*parts)
        except ValueError as error:
            raise damaged(str(error)) from None
        heights = saved.take("tree_heights", np.float64, per_point, within=(-1e4, 1e4))
        tree = cls(points, heights, weights, hierarchy, n_least)
        if not tree._leaf_weights.all():
            raise damaged("the cluster tree has an empty leaf")
        return tree

    def __getstate__(self) -> dict[str, Array]:
        return self._export()

    def __setstate__(self, arrays: dict[str, Array]) -> None:
        saved = SavedArrays.of_this_format(arrays)
        vars(self).update(vars(self._import(saved, arrays["tree_points"].shape[1])))


class TreeCut:
    """A tree's points in flat clusters. Arrays by point end with an entry for point -1: none."""

    def __init__(self, tree: ClusterTree, n_clusters: int | str, label_all: bool = False) -> None:
        """With `label_all`, noise takes the label of the nearest cluster."""
        hierarchy = tree._hierarchy_of_all if label_all else tree._hierarchy
        wanted = hierarchy.n_default if isinstance(n_clusters, str) else n_clusters
        count = min(max(wanted, tree._n_least), len(tree))
        holders = np.append(hierarchy.cut(count), np.int32(-1))
        labels = holders[hierarchy.leaves()]
        sizes = np.bincount(labels + 1, tree._weights, count + 1)[1:]
        order = np.argsort(-sizes, kind="stable")
        ranks = np.append(np.argsort(order), -1).astype(np.int32)
        self.tree, self.sizes = tree, sizes[order]
        self.of_leaf: Labels = ranks[holders[:-1]]
        self.of_point: Labels = ranks[np.append(labels, -1)]

    @cached_property
    def strengths(self) -> Array:
        """The radius of the neighbourhoods in the cluster's heart, over the point's own."""
        labels, heights = self.of_point[:-1], self.tree._heights
        hearts = np.full(len(self.sizes) + 1, -np.inf)
        has_rows = self.tree._weights > 0
        np.maximum.at(hearts, labels[has_rows], heights[has_rows] - _HEART)
        strengths = np.exp(np.clip(heights - hearts[labels], -80, 0)) * (labels >= 0)
        return np.append(strengths, 0).astype(np.float32)

    def memberships(self, points: Labels) -> Floats:
        """Each point's strength, shared among the clusters by the vote of its neighbours."""
        distinct, places = np.unique(points, return_inverse=True)
        voters, weights = (values[distinct] for values in self.tree._voters)
        rows, own = np.arange(len(distinct)), self.of_point[distinct]
        votes = np.zeros((len(distinct), len(self.sizes) + 1))
        np.add.at(votes, (rows[:, None], self.of_point[voters]), weights)
        votes[:, -1] = 0
        # A point's own vote always decides, so that the likeliest cluster is the predicted one.
        votes[rows, own] = votes.max(axis=1) + 1
        shares = votes[:, :-1] / votes.sum(axis=1, keepdims=True)
        memberships: Floats = (shares * self.strengths[distinct, None])[places]
        return memberships


def values_at(of_point: Array, points: Array) -> Array:
    """of_point[points], by blocks: NumPy would first copy all the points at twice their size."""
    values = np.empty(len(points), of_point.dtype)
    for start in range(0, len(points), 1 << 18):
        block = slice(start, start + (1 << 18))
        values[block] = of_point.take(points[block])
    return values


def locator(points: Floats, labels: Labels, reach: Floats | float) -> _core.Predictor:
    """Gives a position the label of the nearest point, or -1 if that is out of reach."""
    radii, weights = np.broadcast_to(reach, len(points)), np.ones(points.shape[1])
    return _core.Predictor(points, None, labels, radii, weights, 1, False, _core.Runtime(1, None))
