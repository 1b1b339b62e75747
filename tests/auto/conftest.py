import pytest

from inkspread import UALM, SemiDen


@pytest.fixture(params=[UALM, SemiDen])
def make(request):
    """Each estimator that grows a cluster tree."""
    return request.param
