from functools import partial

import pytest

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans

ESTIMATORS = {
    "UALM": UALM,
    "UALM-paper": partial(UALM, 0.08, 0.01),
    "UALM-bandwidth": partial(UALM, bandwidth=1.0, min_samples=3),
    "SemiDen": SemiDen,
    "DBSCAN": partial(DBSCAN, 1.0, min_samples=3),
    "SplitMergeKMeans": SplitMergeKMeans,
}


@pytest.fixture(params=ESTIMATORS)
def make(request):
    """Makes each estimator, with further parameters if any are passed."""
    return ESTIMATORS[request.param]
