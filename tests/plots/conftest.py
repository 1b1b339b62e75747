import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def _figures_without_a_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")
