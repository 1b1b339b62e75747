"""Print how well SplitMergeKMeans finds k, and its error beside that of KMeans."""

from itertools import product

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from bench.datasets import blobs, real_set, suite_set
from inkspread import SplitMergeKMeans
from tests.reference.kmeans import random_layout, separated_mixture

SIPU_SETS = "a1 a2 a3 s1 s2 s3 s4 unbalance d31 r15 birch1 birch2"
LAYOUT_SEEDS = range(5000, 5300)  # Not those of the tests.


def real_tables():
    yield "wdbc", suite_set("uci/wdbc")[0]
    for name in ("us_judge_ratings", "eastwest_airlines"):
        yield name, real_set(name)[0].astype(np.float64)


def print_known_sets():
    print("| set | true k | found | error over the best known | KMeans, true k, ten starts |")
    print("|---|--:|--:|--:|--:|")
    for name in SIPU_SETS.split():
        X, (truth, *_) = suite_set(f"sipu/{name}")
        means = np.array([X[truth == label].mean(0) for label in np.unique(truth)])
        best = KMeans(len(means), init=means, tol=0).fit(X).inertia_
        ours = SplitMergeKMeans().fit(X)
        peer = KMeans(len(means), n_init=10, random_state=0).fit(X)
        excess = (f"{model.inertia_ / best - 1:+.3%} |" for model in (ours, peer))
        print(f"| {name} | {len(means)} | {ours.n_clusters_} |", *excess)


def print_real_tables():
    print("\n| table | k | explained variance | KMeans, ten starts |\n|---|--:|--:|--:|")
    for name, X in real_tables():
        ours = SplitMergeKMeans().fit(X)
        peer = KMeans(ours.n_clusters_, n_init=10, random_state=0).fit(X)
        shares = (
            f"{1 - model.inertia_ / (len(X) * X.var(0).sum()):.4%} |" for model in (ours, peer)
        )
        print(f"| {name} | {ours.n_clusters_} |", *shares)


def print_mixtures():
    print("\n| rows per cluster | least gap | true k found | missed (k, columns) |")
    print("|--:|--:|--:|---|")
    cases = list(product((1, 2, 3, 5, 10, 20, 50, 100), (2, 3, 5, 10, 20, 50)))
    for rows_each, gap in [(20, 10), (20, 6), (200, 10), (200, 6), (200, 4)]:
        missed = [
            case
            for seed, case in enumerate(cases)
            if SplitMergeKMeans().fit(separated_mixture(*case, rows_each, gap, seed)[0]).n_clusters_
            != case[0]
        ]
        found = f"{len(cases) - len(missed)} of {len(cases)}"
        print(f"| {rows_each} | {gap} sd | {found} | {', '.join(map(str, missed))} |")


def print_random_layouts():
    missed = []
    for seed in LAYOUT_SEEDS:
        X, truth = random_layout(seed)
        if SplitMergeKMeans().fit(X).n_clusters_ != truth.max() + 1:
            missed.append(seed)
    found = f"{len(LAYOUT_SEEDS) - len(missed)} of {len(LAYOUT_SEEDS)}"
    print(f"\nRandom layouts given the true k: {found}. Seeds missed: {missed}")


def print_single_clouds():
    print("\n| rows | Gaussian and uniform clouds given k = 1 |\n|--:|--:|")
    rng = np.random.default_rng(0)
    for n_rows in (10, 30, 300, 3000):
        found = []
        for draw, d, _ in product((rng.normal, rng.uniform), (1, 2, 3, 5, 10, 50), range(4)):
            X = draw(size=(n_rows, d))
            for rows in (X, X @ rng.normal(size=(d, d))):
                found.append(SplitMergeKMeans().fit(rows).n_clusters_)
        print(f"| {n_rows:,} | {found.count(1)} of {len(found)} |")


def print_single_starts():
    print("\n| data | median change in error | higher by over 0.1% | worst |\n|---|--:|--:|--:|")
    rng = np.random.default_rng(0)
    kinds = {
        "10 Gaussians": lambda n, d: make_blobs(n, d, centers=10, random_state=0)[0],
        "blobs with noise": lambda n, d: blobs(n, d)[0],
        "uniform": lambda n, d: rng.random((n, d)),
        "one Gaussian": lambda n, d: rng.normal(size=(n, d)),
        "heavy tails": lambda n, d: rng.standard_t(2, (n, d)),
    }
    for name, draw in kinds.items():
        changes = []
        for n, d, k in product((1000, 20_000), (2, 4, 16, 64), (2, 5, 10, 30)):
            X = draw(n, d)
            peer = KMeans(k, n_init=1, random_state=0).fit(X)
            changes.append(SplitMergeKMeans(k).fit(X).inertia_ / peer.inertia_ - 1)
        higher = f"{sum(change > 1e-3 for change in changes)} of {len(changes)}"
        print(f"| {name} | {np.median(changes):+.2%} | {higher} | {max(changes):+.2%} |")


if __name__ == "__main__":
    print_known_sets()
    print_real_tables()
    print_random_layouts()
    print_mixtures()
    print_single_clouds()
    print_single_starts()
