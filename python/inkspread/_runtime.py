"""Threads and the progress bar of one call into the core."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Integral

from joblib import cpu_count
from sklearn.utils import check_scalar

from . import _core

MAX_THREADS = 1024


@cache
def _usable_cores() -> int:
    return int(cpu_count())


def _thread_count(n_threads: int | None) -> int:
    if n_threads is None:
        # OpenMP allows a list, whose first entry is the outermost level's count.
        setting = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return min((int(setting) if setting.isdecimal() else 0) or _usable_cores(), MAX_THREADS)
    return int(check_scalar(n_threads, "n_threads", Integral, min_val=1, max_val=MAX_THREADS))


@contextmanager
def runtime(n_threads: int | None, verbose: bool, title: str) -> Iterator[_core.Runtime]:
    """Yield what the core's functions take as their last argument."""
    threads = _thread_count(n_threads)
    if not verbose:
        yield _core.Runtime(threads, None)
        return

    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(desc=title, total=1.0, bar_format=layout) as bar:

        def show(stage: str, done: int, total: int) -> None:
            bar.n = done / max(total, 1)
            bar.set_description_str(f"{title}, {stage}" if stage else title)

        yield _core.Runtime(threads, show)
        show("", 1, 1)
