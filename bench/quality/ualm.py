"""Scores UALM() and its peers: python -m bench.quality.ualm [suite] [noise] [real] [generated]"""

import argparse
import warnings

import numpy as np

from bench.datasets import is_held_out, open_suite, real_set, suite_set
from bench.quality.generated import FAMILIES, generated_set
from bench.scores import noise_found, score
from inkspread import UALM

SEEDS = range(24)


def ualm(X, n_clusters):
    return UALM().fit_predict(X)


def hdbscan(X, n_clusters):
    from fast_hdbscan import HDBSCAN

    return HDBSCAN().fit_predict(X)


def hdbscan_root_n(X, n_clusters):
    from fast_hdbscan import HDBSCAN

    return HDBSCAN(min_cluster_size=max(5, round(len(X) ** 0.5)), min_samples=5).fit_predict(X)


def kmeans(X, n_clusters):
    from sklearn.cluster import KMeans

    return KMeans(n_clusters, random_state=0).fit_predict(X)


METHODS = {
    "UALM()": ualm,
    "HDBSCAN()": hdbscan,
    "HDBSCAN, sqrt(n)": hdbscan_root_n,
    "KMeans, true k": kmeans,
}


def best_score(method, X, references):
    if method is kmeans:
        return max(score(truth, method(X, truth.max() + 1)) for truth in references)
    labels = method(X, None)
    return max(score(truth, labels) for truth in references)


def print_head(title, methods):
    print(f"\n| {title} | {' | '.join(methods)} |\n|---|{'--:|' * len(methods)}")


def print_row(name, values):
    print(f"| {name} | {' | '.join(f'{value:.3f}' for value in values)} |", flush=True)


def suite(methods, tuning_only):
    print_head("set (* kept out of tuning)", methods)
    scores = {False: [], True: []}
    for position, (name, X, references) in enumerate(open_suite()):
        held_out = is_held_out(position)
        if not (held_out and tuning_only):
            scores[held_out].append([best_score(one, X, references) for one in methods.values()])
            print_row(name + " *" * held_out, scores[held_out][-1])
    print_row("**mean of the tuning sets**", np.mean(scores[False], axis=0))
    if not tuning_only:
        print_row("**mean of the sets kept out**", np.mean(scores[True], axis=0))
        print_row("**mean of all**", np.mean(scores[False] + scores[True], axis=0))


def noisy_sets(tuning_only):
    for position, (name, X, references) in enumerate(open_suite()):
        noisy = [truth for truth in references if (truth < 0).any()]
        if noisy and not (tuning_only and is_held_out(position)):
            yield name, X, noisy[0]
    X, (truth, *_) = suite_set("sipu/aggregation")
    added = np.random.default_rng(0).uniform(X.min(axis=0), X.max(axis=0), (len(X) // 2, 2))
    yield "sipu/aggregation + 50%", np.vstack([X, added]), np.r_[truth, np.full(len(added), -1)]


def noise(methods, tuning_only):
    methods = {name: method for name, method in methods.items() if method is not kmeans}
    print_head("true noise found (score)", methods)
    for name, X, truth in noisy_sets(tuning_only):
        found = [method(X, None) for method in methods.values()]
        cells = [f"{noise_found(truth, one):.2f} ({score(truth, one):.2f})" for one in found]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def real(methods, tuning_only):
    print_head("set", methods)
    X, truth = real_set("flow_gated")
    print_row("flow_gated", [best_score(method, X, [truth]) for method in methods.values()])


def generated(methods, tuning_only):
    print_head(f"family ({len(SEEDS)} sets each)", methods)
    for family in FAMILIES:
        sets = [generated_set(family, seed) for seed in SEEDS]
        means = [np.mean([best_score(one, X, [y]) for X, y in sets]) for one in methods.values()]
        print_row(family.__name__, means)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (suite, noise, real, generated)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["suite", "noise", "real"])
    parser.add_argument("--alone", action="store_true", help="skip the peers")
    parser.add_argument("--tuning", action="store_true", help="skip the sets kept out of tuning")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for table in options.tables:
        tables[table]({"UALM()": ualm} if options.alone else METHODS, options.tuning)
