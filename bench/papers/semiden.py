"""The SemiDen paper's experiment: NMI and time against the number of pairs, on four UCI sets."""

import math
import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.cluster import HDBSCAN
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import minmax_scale

from bench.constraints import fast_hdbscan_labels, random_pairs, semiden
from bench.datasets import real_set

SETS = ("yeast", "segment", "pendigits389", "magic")
PAIR_COUNTS = (0, 100, 300, 1000)


def peer_sizes(X, large):
    return {"min_cluster_size": math.isqrt(len(X)) if large else 5, "min_samples": 5}


def hdbscan(large):
    return lambda X, pairs: HDBSCAN(copy=True, **peer_sizes(X, large)).fit(X).labels_


def fast_hdbscan(large):
    def cluster(X, pairs):
        # Its exact mode lists every pair of rows, which is too much for magic.
        graph = {"knn_k": 32} if len(X) > 10_000 else {}
        return fast_hdbscan_labels(X, pairs["cannot_link"], **peer_sizes(X, large), **graph)

    return cluster


# Name: the method, and how many draws of the pairs it gets. HDBSCAN takes no pairs.
OURS = {
    "SemiDen": (semiden(), 5),
    "SemiDen, learnt weights": (semiden(feature_weights="learn"), 5),
    "SemiDen, as published": (semiden(algorithm="paper"), 5),
}
PEERS = {
    "HDBSCAN": (hdbscan(large=False), 0),
    "HDBSCAN, size sqrt(n)": (hdbscan(large=True), 0),
    "fast_hdbscan": (fast_hdbscan(large=False), 1),
    "fast_hdbscan, size sqrt(n)": (fast_hdbscan(large=True), 1),
}


def curve(cluster, n_draws, X, truth):
    """The mean NMI, with noise as one label, and the least seconds, for each number of pairs."""

    def point(n_pairs):
        scores, times = [], []
        for seed in range(n_draws if n_pairs else 1):
            pairs = random_pairs(truth, n_pairs, seed)
            start = time.perf_counter()
            labels = cluster(X, pairs)
            times.append(time.perf_counter() - start)
            scores.append(normalized_mutual_info_score(truth, labels))
        return np.mean(scores), min(times)

    cluster(X[:200], random_pairs(truth[:200], 10))
    return np.array([point(n) for n in PAIR_COUNTS] if n_draws else [point(0)] * len(PAIR_COUNTS))


def draw(curves, column, label, scale, path):
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(SETS)), SETS, strict=True):
        for method, by_set in curves.items():
            style = "o-" if method in OURS else "--"
            axes.plot(PAIR_COUNTS, by_set[name][:, column], style, label=method)
        axes.set(title=name, xlabel="pairs", ylabel=label, yscale=scale)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=110)


def print_table(curves, title, cell):
    print(f"\n{title}\n\n| method | {' | '.join(SETS)} |\n|---|{'--:|' * len(SETS)}")
    for method, by_set in curves.items():
        print(f"| {method} | {' | '.join(cell(by_set[name]) for name in SETS)} |")


def run(figures: Path):
    data = {name: real_set(f"uci_{name}") for name in SETS}
    curves = {
        method: {
            name: curve(*how, minmax_scale(X.astype(float)), y) for name, (X, y) in data.items()
        }
        for method, how in (OURS | PEERS).items()
    }
    print_table(
        curves,
        f"NMI with {', '.join(map(str, PAIR_COUNTS))} pairs",
        lambda points: ", ".join(f"{value:.3f}" for value in points[:, 0]),
    )
    print_table(
        curves,
        f"Milliseconds with {PAIR_COUNTS[1]} and {PAIR_COUNTS[-1]} pairs",
        lambda points: f"{points[1, 1] * 1e3:.0f}, {points[-1, 1] * 1e3:.0f}",
    )
    figures.mkdir(parents=True, exist_ok=True)
    draw(curves, 0, "NMI", "linear", figures / "semiden_nmi.png")
    draw(curves, 1, "seconds", "log", figures / "semiden_time.png")


if __name__ == "__main__":
    run(Path(sys.argv[1] if len(sys.argv) > 1 else "figures"))
