from collections.abc import Callable, Sequence
from typing import ClassVar

from ._core_auto import *  # noqa: F403
from ._core_kmeans import *  # noqa: F403
from ._core_metrics import *  # noqa: F403
from ._core_semiden import *  # noqa: F403
from ._types import Array, Floats, Indices, Labels

class Runtime:
    def __init__(
        self, n_threads: int, progress: Callable[[str, int, int], None] | None
    ) -> None: ...

def enable_avx2(wanted: bool) -> bool: ...

# UALM

MAX_GRID_DIMS: int
EARTH_RADIUS: float

class GridTooLarge(ValueError): ...

class Coordinates:
    __members__: ClassVar[dict[str, Coordinates]]
    plain: ClassVar[Coordinates]
    lonlat: ClassVar[Coordinates]
    latlon: ClassVar[Coordinates]

class Connectivity:
    __members__: ClassVar[dict[str, Connectivity]]
    full: ClassVar[Connectivity]
    face: ClassVar[Connectivity]

class Outliers:
    __members__: ClassVar[dict[str, Outliers]]
    sum: ClassVar[Outliers]
    mean: ClassVar[Outliers]
    keep: ClassVar[Outliers]
    nearest: ClassVar[Outliers]

class CenterPolicy:
    __members__: ClassVar[dict[str, CenterPolicy]]
    mean: ClassVar[CenterPolicy]
    max: ClassVar[CenterPolicy]
    median: ClassVar[CenterPolicy]
    median_interval: ClassVar[CenterPolicy]

class Source:
    def __init__(
        self,
        table: Array,
        weights: Floats | None,
        lower: Sequence[float],
        upper: Sequence[float],
        coordinates: Coordinates,
    ) -> None: ...

class Grid:
    def __init__(
        self, origins: Sequence[float], extents: Sequence[float], levels: Sequence[int]
    ) -> None: ...
    def edges(self, cells: Indices, runtime: Runtime) -> Floats: ...
    def middles(self, cells: Indices, runtime: Runtime) -> Floats: ...

class Counts:
    def __init__(self, cells: Indices, tallies: Array) -> None: ...
    def to_arrays(self) -> tuple[Indices, Array]: ...
    def are_whole(self) -> bool: ...
    def __len__(self) -> int: ...
    def __add__(self, other: Counts, /) -> Counts: ...

class Kernel:
    def __init__(self, radii: Sequence[int]) -> None: ...
    def moment(self, power: int) -> float: ...

class Field:
    def __init__(self, cells: Indices, values: Floats) -> None: ...
    def cells(self) -> Indices: ...
    def values(self) -> Floats: ...
    def greatest(self) -> float: ...

class Regions:
    def __init__(self, ink: Field, of_cell: Labels) -> None: ...
    def ink(self) -> Field: ...
    def of_cell(self) -> Labels: ...

class Model:
    def __init__(
        self,
        weights: Field,
        kernel: Kernel,
        regions: Regions,
        outliers: Outliers,
        min_size: float,
        runtime: Runtime,
    ) -> None: ...
    def sizes(self) -> Floats: ...
    def occupied_labels(self) -> Labels: ...
    def clusters(self) -> Regions: ...
    def label(self, cells: Counts, adopt_outliers: bool, runtime: Runtime) -> Labels: ...
    def rules(self, runtime: Runtime) -> Indices: ...
    def narrow_paths(
        self, policy: CenterPolicy, runtime: Runtime
    ) -> tuple[list[Indices], Indices]: ...

def find_range(source: Source, runtime: Runtime) -> Floats: ...
def quantize(
    source: Source, grid: Grid, record_rows: bool, runtime: Runtime
) -> tuple[Counts, Labels, int]: ...
def read_back_labels(
    cell_of_row: Labels, of_cell: Labels, missing: int, out: Labels, runtime: Runtime
) -> None: ...
def read_back_scores(
    cell_of_row: Labels, of_cell: Floats, missing: float, out: Floats, runtime: Runtime
) -> None: ...
def weigh(counts: Counts, kernel: Kernel) -> Field: ...
def spread(
    weights: Field, grid: Grid, kernel: Kernel, least_ink: float, runtime: Runtime
) -> Field: ...
def spread_above(
    weights: Field, grid: Grid, kernel: Kernel, threshold: float, runtime: Runtime
) -> Field: ...
def ink_at(targets: Counts, weights: Field, kernel: Kernel, runtime: Runtime) -> Floats: ...
def label_components(ink: Field, connectivity: Connectivity, runtime: Runtime) -> Regions: ...
