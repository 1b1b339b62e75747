"""Forks, Python threads, leaks and Ctrl-C."""

import gc
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import joblib
import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, _core
from inkspread._runtime import _thread_count
from inkspread._ualm.clustering import Clustering
from samples import two_blobs


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_fit_after_the_parent(make):
    X, _ = two_blobs(70_000)
    model = make(n_threads=2)
    expected = model.fit_predict(X)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for labels in pool.map_async(model.fit_predict, [X, X]).get(timeout=300):
            assert_array_equal(labels, expected)


def test_python_exits_cleanly_during_a_daemons_fit():
    script = """
import threading, time, numpy, inkspread
def fit_forever():
    while True:
        inkspread.UALM(0.05, 0, levels=600).fit(numpy.random.rand(100_000, 2))
threading.Thread(target=fit_forever, daemon=True).start()
time.sleep(0.3)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_python_threads_share_one_model(make):
    X, _ = two_blobs(40_000)
    model = make(n_threads=2).fit(X)
    with ThreadPoolExecutor(4) as pool:
        for labels in pool.map(model.predict, [X] * 8):
            assert_array_equal(labels, model.labels_)


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer holds on to freed memory")
def test_memory_and_threads_stay_flat_over_2000_fits(make):
    X, _ = two_blobs(100)
    process = psutil.Process()

    def usage_after(n_fits):
        for _ in range(n_fits):
            make().fit(X)
        make(n_threads=3).fit(two_blobs(70_000)[0])
        gc.collect()
        return process.memory_info().rss, process.num_threads()

    memory, threads = usage_after(50)
    later_memory, later_threads = usage_after(2000)
    assert later_threads <= threads
    assert later_memory - memory < 20e6


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (UALM(0.05, 0, levels=3000), (300_000, 2)),
        (UALM(), (1_000_000, 8)),
        (SemiDen(), (100_000, 30)),
        (DBSCAN(1), (100_000, 30)),
        (SplitMergeKMeans(2000), (300_000, 30)),
    ],
    ids=["UALM-paper", "UALM", "SemiDen", "DBSCAN", "SplitMergeKMeans"],
)
def test_ctrl_c_stops_a_long_fit_from_inside_the_core(model, shape, monkeypatch, ctrl_c):
    """bench.interrupts measures how soon."""
    reports = []

    def press_ctrl_c_once(*progress):
        if not reports:
            threading.Thread(target=ctrl_c).start()
        reports.append(progress)

    with monkeypatch.context() as patch:
        run = _core.Runtime(2, press_ctrl_c_once)
        patch.setattr(type(model), "_runtime", lambda *_: nullcontext(run))
        with pytest.raises(KeyboardInterrupt):
            model.fit(np.random.default_rng(0).random(shape))
    assert len(reports) <= 10
    assert not hasattr(model, "labels_")
    assert len(model.fit_predict(np.random.default_rng(0).random((2000, 1)))) == 2000


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("name", ["cluster_centers_", "cluster_bounds_", "cluster_thresholds_"])
def test_a_fork_while_another_thread_works_out_an_attribute(name, monkeypatch):
    model = UALM(bandwidth=1, min_samples=3).fit(two_blobs()[0])
    inside, forked, runtime = threading.Event(), threading.Event(), Clustering.runtime

    def pause_the_first_call(*arguments):
        if not inside.is_set():
            inside.set()
            forked.wait()
        return runtime(*arguments)

    monkeypatch.setattr(Clustering, "runtime", pause_the_first_call)
    reader = threading.Thread(target=getattr, args=(model, name), daemon=True)
    reader.start()
    assert inside.wait(60)
    child = multiprocessing.get_context("fork").Process(target=getattr, args=(model, name))
    child.start()
    forked.set()
    reader.join()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_thread_count_follows_the_affinity(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = os.sched_getaffinity(0)
    assert _thread_count(None) == joblib.cpu_count()
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert _thread_count(None) == _thread_count(-1) == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_minus_one_is_all_cores(make, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "777")
    assert (_thread_count(None), _thread_count(-1)) == (777, joblib.cpu_count())
    X, _ = two_blobs()
    assert_array_equal(make(n_threads=-1).fit_predict(X), make(n_threads=1).fit_predict(X))
    with pytest.raises(ValueError, match="n_threads"):
        make(n_threads=-2).fit(X)
