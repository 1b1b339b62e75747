from collections.abc import Callable

from ._core_kmeans import *  # noqa: F403
from ._core_metrics import *  # noqa: F403
from ._core_semiden import *  # noqa: F403

class Runtime:
    def __init__(
        self, n_threads: int, progress: Callable[[str, int, int], None] | None
    ) -> None: ...

def enable_avx2(wanted: bool) -> bool: ...
