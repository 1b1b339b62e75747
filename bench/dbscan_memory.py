"""DBSCAN's peak memory beyond the input, results included. Needs Linux."""

from functools import partial

import numpy as np

from bench.scale import peak_megabytes
from bench.timing import in_own_process


def measure(eps, min_samples):
    from inkspread import DBSCAN

    X = np.random.default_rng(0).random((10**7, 3))
    before = peak_megabytes()
    model = DBSCAN(eps, min_samples=min_samples).fit(X)
    return f"{model.n_clusters_:,} | {peak_megabytes() - before:,.0f} MB"


if __name__ == "__main__":
    print("| `eps` | `min_samples` | clusters | memory |\n|--:|--:|--:|--:|")
    for settings in [(0.003, 3), (0.006, 10), (0.05, 1000), (2, 5), (0.0001, 1)]:
        result = in_own_process(partial(measure, *settings))
        print(f"| {settings[0]} | {settings[1]} | {result} |", flush=True)
