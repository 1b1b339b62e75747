from typing import Any

from ._core import Runtime
from ._types import Array, Floats, Indices, Labels

class SemiDenPredictor:
    def __init__(
        self,
        sites: Floats,
        labels: Labels,
        reach: Floats,
        feature_weights: Floats,
        scale: float,
        runtime: Runtime,
    ) -> None: ...
    def export_arrays(self) -> dict[str, Array]: ...
    def predict(self, X: Array, runtime: Runtime) -> tuple[Labels, int]: ...

def fit_semiden(
    X: Array,
    must_link: Indices,
    cannot_link: Indices,
    classes: Labels,
    feature_weights: Floats,
    n_neighbors: int | None,
    min_cluster_size: int | None,
    as_published: bool,
    runtime: Runtime,
) -> dict[str, Any]: ...
