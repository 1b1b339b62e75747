"""Print the time of each metric against rows, columns and shape."""

import argparse
import time

import numpy as np

from bench.timing import THREADS
from inkspread import metrics


def _around(rng, n, d, n_clusters, offsets):
    labels = rng.integers(0, n_clusters, n)
    return rng.random((n_clusters, d))[labels] + offsets, labels


def _slabs(X):
    return X, np.digitize(X[:, 0], np.quantile(X[:1000, 0], np.arange(1, 9) / 9))


def _rings(rng, n, d):
    labels, angles = rng.integers(0, 3, n), rng.uniform(0, 2 * np.pi, (n, 1))
    X = np.cos(angles * (1 + np.arange(d) // 2) + np.pi / 2 * np.arange(d))
    return X * (1 + labels[:, None]), labels


def _tiny_clusters(rng, n, d):
    return _around(rng, n, d, min(n // 5, 10**5), rng.normal(0, 1e-5, (n, d)))


SHAPES = {
    "300 blobs": lambda rng, n, d: _around(
        rng, n, d, min(n // 5, 300), rng.normal(0, 0.005, (n, d))
    ),
    "uniform slabs": lambda rng, n, d: _slabs(rng.random((n, d))),
    "one tight blob": lambda rng, n, d: _slabs(rng.normal(5, 1e-6, (n, d))),
    "sorted rows": lambda rng, n, d: _slabs(np.sort(rng.random((n, d)), axis=0)),
    "thin rings": _rings,
    "heavy tails": lambda rng, n, d: _around(rng, n, d, 9, 0.01 * rng.standard_cauchy((n, d))),
    "duplicates": lambda rng, n, d: _slabs(np.round(rng.normal(0, 3, (n, d)))),
    "tiny clusters": _tiny_clusters,
    "random labels": lambda rng, n, d: (rng.random((n, d)), rng.integers(0, min(n // 5, 10**5), n)),
}
EXTERNAL = ["accuracy", "f_measure", "adjusted_mutual_info"]


def make_call(name, X, labels):
    truth = np.where(np.arange(len(labels)) % 10 == 0, np.roll(labels, 1), labels)
    if name == "evaluate":
        return lambda: metrics.evaluate(X, labels, truth, n_threads=THREADS)
    if name in EXTERNAL:
        return lambda: {name: getattr(metrics, name)(truth, labels)}
    return lambda: {name: getattr(metrics, name)(X, labels, n_threads=THREADS)}


def time_cell(name, shape, n_rows, n_columns):
    X, labels = SHAPES[shape](np.random.default_rng(0), n_rows, n_columns)
    call, times = make_call(name, X, labels), []
    while len(times) < 2 or (sum(times) < 1 and len(times) < 10):
        start = time.perf_counter()
        scores = call()
        times.append(time.perf_counter() - start)
    cut_short = scores.pop("sampled", "").removeprefix("silhouette")
    assert not np.isnan(list(scores.values())).any()
    milliseconds = min(times) * 1e3
    decimals = (milliseconds < 1) + (milliseconds < 100)
    return f"{milliseconds:,.{decimals}f}{'*' * bool(cut_short)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="+", default=["evaluate"], choices=metrics.__all__)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--powers", nargs="+", default=[2, 4, 5, 6, 7], type=int)
    parser.add_argument("--columns", nargs="+", default=[2], type=int)
    arguments = parser.parse_args()
    sizes = [(power, d) for power in arguments.powers for d in arguments.columns]
    print("| call | shape |", *(f"10^{power} x {d} |" for power, d in sizes))
    print("|---|---|" + "--:|" * len(sizes))
    for name in arguments.calls:
        for shape in arguments.shapes:
            cells = (f"{time_cell(name, shape, 10**power, d)} |" for power, d in sizes)
            print(f"| {name} | {shape} |", *cells, flush=True)
