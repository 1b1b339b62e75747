import pytest


@pytest.fixture(params=["robust", "paper"])
def algorithm(request):
    return request.param
