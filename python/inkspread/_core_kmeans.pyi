from typing import Any

from ._core import Runtime
from ._types import Array, Floats, Labels

class KMeansSettings:
    def __init__(self, min_clusters: int, max_clusters: int, outliers: bool, seed: int) -> None: ...

class KMeansModel:
    def __init__(
        self, centers: Floats, fences: Floats, tie_order: Labels, scale: float
    ) -> None: ...
    def predict(self, X: Array, runtime: Runtime) -> Labels: ...
    def transform(self, X: Array, runtime: Runtime) -> Array: ...

def fit_kmeans(
    X: Array, weights: Floats | None, settings: KMeansSettings, runtime: Runtime
) -> dict[str, Any]: ...
