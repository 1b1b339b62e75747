from ._core import Connectivity, Counts, Field, Grid, Kernel, Regions, Runtime, Source
from ._types import Floats

class FineFrame:
    origins: list[float]
    widths: list[float]
    def __init__(self, sample: Floats, cubic: bool, runtime: Runtime) -> None: ...

def survey(source: Source, runtime: Runtime) -> Floats: ...
def find_clusters(
    counts: Counts, frame: FineFrame, least_weight: float, runtime: Runtime
) -> tuple[int, int, Regions]: ...
def choose_radius(
    counts: Counts, frame: FineFrame, min_samples: float, runtime: Runtime
) -> float: ...
def cut_at_peaks(
    weights: Field,
    grid: Grid,
    kernel: Kernel,
    connectivity: Connectivity,
    least_weight: float,
    runtime: Runtime,
) -> Regions: ...
