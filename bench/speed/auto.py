"""UALM() against the dbscan package, which is given its parameters, and against fast_hdbscan.

`python -m bench.speed.auto` races fast_hdbscan on every public set, in one process.
"""

import warnings
from functools import partial
from timeit import timeit

import numpy as np

from bench.datasets import blobs, data_folder, open_suite, real_set
from bench.scores import noise_found, score
from bench.speed.ualm import dbscan, ualm
from bench.timing import Race, best_time


def check_blobs(data, ours, _theirs):
    found, noise = score(data[1], ours), noise_found(data[1], ours)
    assert found > 0.85
    assert noise > 0.7
    return f"score {found:.3f}, {noise:.0%} of the noise found"


def races():
    for n_columns, eps, min_samples, target in [(2, 0.005, 200, 8), (3, 0.01, 20, 5)]:
        yield Race(
            f"UALM(), blobs(10^6, {n_columns})",
            partial(blobs, 10**6, n_columns),
            ualm,
            "dbscan",
            partial(dbscan, eps=eps, min_samples=min_samples),
            check_blobs,
            target,
        )


def public_sets():
    for name, X, _ in open_suite():
        yield name, X
    for path in sorted((data_folder() / "real").glob("*.npz")):
        X, _ = real_set(path.stem)
        if X.shape[1] <= 16:
            yield path.stem, X[np.isfinite(X).all(axis=1)].astype(float)


def race_on_public_sets():
    from fast_hdbscan import HDBSCAN

    print("| set | rows | UALM() | fast_hdbscan | ratio |\n|---|--:|--:|--:|--:|")
    for name, X in public_sets():
        ours, labels = best_time(partial(ualm, X, None), budget=0.05)
        peer = partial(HDBSCAN().fit_predict, X)
        # It is warm by now, and takes seconds on the large sets.
        theirs = best_time(peer, budget=0.05)[0] if len(X) < 20_000 else timeit(peer, number=1)
        assert labels.max() >= 0
        cells = f"{len(X):,} | {ours * 1e3:,.2f} ms | {theirs * 1e3:,.2f} ms | {theirs / ours:.1f}x"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    race_on_public_sets()
