"""Threads and the progress bar of one call into the core."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import TypeVar

from joblib import cpu_count
from sklearn.utils import check_scalar

from . import _core

MAX_THREADS = 1024
_REDRAW_SECONDS = 0.1
_SLOW_SECONDS = 0.5

T = TypeVar("T")


@cache
def _count_cores(affinity: frozenset[int]) -> int:
    """Kept for each affinity, because reading a container's limits takes as long as a small fit."""
    return int(cpu_count())


def _usable_cores() -> int:
    affinity = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return _count_cores(frozenset(affinity))


def _thread_count(n_threads: int | None) -> int:
    if n_threads is None:
        # OpenMP allows a list, whose first entry is the outermost level's count.
        setting = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return min((int(setting) if setting.isdecimal() else 0) or _usable_cores(), MAX_THREADS)
    if isinstance(n_threads, Integral) and n_threads == -1:
        return min(_usable_cores(), MAX_THREADS)
    return int(check_scalar(n_threads, "n_threads", Integral, min_val=1, max_val=MAX_THREADS))


def threads_for_jobs(n_jobs: int) -> int:
    """scikit-learn's `n_jobs` as a number of threads: -1 is all cores, -2 all but one."""
    if check_scalar(n_jobs, "n_jobs", Integral) == 0:
        raise ValueError("n_jobs must not be 0.")
    return min(max(1, n_jobs if n_jobs > 0 else _usable_cores() + 1 + n_jobs), MAX_THREADS)


class _Progress:
    """What the bar shows. The call writes it, and a thread draws it."""

    def __init__(self) -> None:
        self.stage, self.share = "", 0.0
        self.counts_steps = False

    def report(self, stage: str, done: int, total: int) -> None:
        if not self.counts_steps:
            self.stage, self.share = stage, done / max(total, 1)


_open_progress: ContextVar[_Progress | None] = ContextVar("progress", default=None)


@contextmanager
def _bar(title: str, delay: float) -> Iterator[_Progress]:
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    bar = tqdm(desc=title, total=1.0, bar_format=layout, delay=delay, mininterval=0, miniters=0)
    progress, ended = _Progress(), threading.Event()

    def draw() -> None:
        stage = progress.stage
        bar.set_description_str(f"{title}, {stage}" if stage else title, refresh=False)
        bar.n = progress.share
        bar.update(0)

    def keep_drawing() -> None:
        while not ended.wait(_REDRAW_SECONDS):
            draw()

    # A thread, so that the clock also runs while Dask or NumPy does the work.
    drawer = threading.Thread(target=keep_drawing, daemon=True)
    drawer.start()
    token = _open_progress.set(progress)
    try:
        yield progress
        progress.stage, progress.share = "", 1.0
    finally:
        _open_progress.reset(token)
        ended.set()
        drawer.join()
        with bar:
            draw()


@contextmanager
def runtime(
    n_threads: int | None, verbose: bool, title: str, *, only_if_slow: bool = False
) -> Iterator[_core.Runtime]:
    """Yield what the core's functions take as their last argument.

    A call inside another shares its bar. `only_if_slow` is for work that is done many times over,
    or behind an attribute.
    """
    threads = _thread_count(n_threads)
    if not verbose:
        yield _core.Runtime(threads, None)
    elif outer := _open_progress.get():
        yield _core.Runtime(threads, outer.report)
    else:
        with _bar(title, _SLOW_SECONDS if only_if_slow else 0) as progress:
            yield _core.Runtime(threads, progress.report)


def steps(items: Sequence[T], stage: str) -> Iterator[T]:
    """Iterate, with the bar counting these items and not the stages within each."""
    progress = _open_progress.get()
    if progress is None or progress.counts_steps:
        yield from items
        return
    progress.counts_steps = True
    try:
        for done, item in enumerate(items):
            progress.stage, progress.share = stage, done / len(items)
            yield item
    finally:
        progress.counts_steps = False
