"""Print SplitMergeKMeans's time and error beside one start of KMeans, by shape and size."""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from bench.timing import THREADS
from inkspread import SplitMergeKMeans


def _curve(rng, n, d):
    return np.cos(rng.uniform(0, 6, (n, 1)) * (1 + np.arange(d) // 2) + np.pi / 2 * np.arange(d))


def _tiny_clusters(rng, n, d):
    centers = rng.random((min(n // 5, 10**5), d))
    return rng.choice(centers, n) + rng.normal(0, 1e-5, (n, d))


SHAPES = {
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "one tight blob": lambda rng, n, d: rng.normal(5, 1e-6, (n, d)),
    "sorted rows": lambda rng, n, d: np.sort(rng.random((n, d)), axis=0),
    "thin curve": _curve,
    "heavy tails": lambda rng, n, d: rng.standard_cauchy((n, d)),
    "duplicates": lambda rng, n, d: np.round(rng.normal(0, 3, (n, d))),
    "tiny clusters": _tiny_clusters,
}
FORMS = {
    "float64": np.asarray,
    "float32": lambda X: X.astype(np.float32),
    "fortran": np.asfortranarray,
    "frame": pd.DataFrame,
}


def timed_fit(model, X):
    """The least seconds of the fits that start within 50 ms, and the error in double precision."""
    times = []
    while sum(times) < 0.05:
        start = time.perf_counter()
        model.fit(X)
        times.append(time.perf_counter() - start)
    gaps = np.asarray(X, np.float64) - model.cluster_centers_[model.labels_]
    return min(times), np.vdot(gaps, gaps)


def describe(X, k):
    ours, error = timed_fit(SplitMergeKMeans(k, n_threads=THREADS), X)
    automatic, _ = timed_fit(SplitMergeKMeans(n_threads=THREADS), X)
    peer, peer_error = timed_fit(KMeans(k, n_init=1, random_state=0), X)
    time.sleep(0.05)  # KMeans's threads spin for a while after it returns.
    change = error / peer_error - 1
    return f"{ours * 1e3:,.1f} / {automatic * 1e3:,.0f} ms, {peer / ours:.1f}x, {change:+.2%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10**2, 10**4, 10**6, 10**7])
    parser.add_argument("--columns", type=int, nargs="+", default=[1, 2, 3, 5, 8])
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--form", default="float64", choices=FORMS)
    parser.add_argument("-k", type=int, default=10)
    arguments = parser.parse_args()
    print("Each cell: time with k given / found, speed-up over KMeans, error against KMeans.\n")
    print("| shape | columns |", *(f"{n:,} rows |" for n in arguments.rows))
    print("|---|--:|" + "---|" * len(arguments.rows))
    for shape in arguments.shapes:
        for d in arguments.columns:
            tables = (SHAPES[shape](np.random.default_rng(0), n, d) for n in arguments.rows)
            cells = (describe(FORMS[arguments.form](X), arguments.k) for X in tables)
            print(f"| {shape} | {d} |", *(f"{cell} |" for cell in cells), flush=True)
