"""The picture of the cluster tree."""

import numpy as np
import pytest

from inkspread import UALM, SemiDen, SplitMergeKMeans, plot
from samples import gaussians

X, _ = gaussians([[0, 0], [12, 0], [90, 0]], 1, [300, 200, 100])


@pytest.mark.parametrize("make", [UALM, SemiDen])
def test_the_bars_at_the_models_cut_are_its_clusters(make):
    model = make().fit(X)
    (bars,) = plot.tree(model).collections
    boxes = [path.get_extents() for path in bars.get_paths()]
    at_cut = [i for i, box in enumerate(boxes) if box.y0 <= model.n_clusters_ < box.y1]
    assert sorted((boxes[i].width for i in at_cut), reverse=True) == model.cluster_sizes_.tolist()
    assert len(np.unique(bars.get_facecolor()[at_cut], axis=0)) == 3


def test_a_model_without_a_tree_is_refused():
    with pytest.raises(TypeError, match="UALM or SemiDen"):
        plot.tree(SplitMergeKMeans().fit(X))
    with pytest.raises(ValueError, match="Refit"):
        plot.tree(UALM(bandwidth=1, min_samples=5).fit(X))
