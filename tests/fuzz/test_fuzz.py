import pytest
from fuzzers import estimators, loader


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("fuzzer", "least", "most"), [(estimators, 360, 450), (loader, 160, 240)])
def test_a_few_seeds(fuzzer, least, most):
    """Each refusal is checked by its fuzzer. The share keeps both outcomes well exercised."""
    assert least <= sum(map(fuzzer, range(600))) <= most
