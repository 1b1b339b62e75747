"""SemiDen's scores on the open suite, with and without constraints."""

import numpy as np

from bench.constraints import random_pairs, semiden
from bench.datasets import HELD_OUT, open_suite
from bench.scores import noise_found, score

MULTI_DENSITY = {
    *(f"sipu/{name}" for name in ["compound", "jain", "pathbased", "flame", "aggregation"]),
    *("sipu/unbalance", "graves/dense", "fcps/lsun", "fcps/atom", "wut/z2", "wut/x2", "wut/mk4"),
    *("other/hdbscan", "other/chameleon_t8_8k"),
}


def measure(cluster, X, references, n_pairs, wrong, n_draws):
    """The mean over the draws of the score, and of the share of true noise found."""
    results = []
    for seed in range(n_draws if n_pairs else 1):
        labels = cluster(X, random_pairs(references[0], n_pairs, seed, wrong))
        best = max(score(reference, labels) for reference in references[: 1 if n_pairs else None])
        results.append((best, noise_found(references[0], labels)))
    return np.mean(results, axis=0)


def main():
    runs = [
        ("robust", semiden(), 0, 0, 1),
        ("robust", semiden(), 20, 0, 5),
        ("robust", semiden(), 100, 0, 5),
        ("robust", semiden(), 100, 0.05, 5),
        ("robust", semiden(), 1000, 0, 1),
        ("paper", semiden(algorithm="paper"), 0, 0, 1),
        ("paper", semiden(algorithm="paper"), 100, 0, 1),
    ]
    sets = list(open_suite())
    held_out = np.array([name in HELD_OUT for name, _, _ in sets])
    multi = np.array([name in MULTI_DENSITY for name, _, _ in sets])
    print("| method | pairs | wrong | all | tuning | held out | multi-density | noise found |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, cluster, n_pairs, wrong, n_draws in runs:
        scores, found = np.transpose(
            [measure(cluster, X, references, n_pairs, wrong, n_draws) for _, X, references in sets]
        )
        parts = [scores, scores[~held_out], scores[held_out], scores[multi]]
        means = " | ".join(f"{part.mean():.3f}" for part in parts)
        print(
            f"| {name} | {n_pairs} | {wrong:.0%} | {means} | {np.nanmean(found):.0%} |", flush=True
        )


if __name__ == "__main__":
    main()
