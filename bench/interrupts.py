"""The longest that Ctrl-C has to wait in long calls. Needs Linux or macOS."""

import signal
import time

import numpy as np

from bench.datasets import blobs
from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, metrics

WATCH_SECONDS = 10


def longest_wait(call):
    """A timer signals all the time, and Python runs its handler when it would run Ctrl-C's."""
    moments = [time.perf_counter()]

    def note(*_):
        moments.append(time.perf_counter())
        if moments[-1] - moments[0] > WATCH_SECONDS:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, note)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        call()
    except KeyboardInterrupt:
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return np.diff([*moments, time.perf_counter()]).max()


if __name__ == "__main__":
    X, truth = blobs(10**7, 3)
    uniform = np.random.default_rng(0).random((10**7, 3))
    print("| call on 10^7 x 3 | longest wait |\n|---|--:|")
    for name, call in {
        "UALM(), uniform": lambda: UALM().fit(uniform),
        "UALM(bandwidth), uniform": lambda: UALM(bandwidth=0.006, min_samples=10).fit(uniform),
        "SemiDen(), blobs": lambda: SemiDen().fit(X),
        "DBSCAN(0.006), uniform": lambda: DBSCAN(0.006, min_samples=10).fit(uniform),
        "SplitMergeKMeans(), blobs": lambda: SplitMergeKMeans().fit(X),
        "evaluate, blobs": lambda: metrics.evaluate(X, truth, truth),
    }.items():
        print(f"| {name} | {longest_wait(call):.2f} s |", flush=True)
