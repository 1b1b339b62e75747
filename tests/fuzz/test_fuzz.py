import pytest
from fuzzers import estimators, loader


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("fuzzer", [estimators, loader])
def test_a_few_seeds(fuzzer):
    accepted = [fuzzer(seed) for seed in range(150)]
    assert 10 < sum(accepted) < 140
