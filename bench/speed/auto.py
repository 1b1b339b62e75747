"""UALM() and SemiDen() against dbscan, which is given its parameters, PLSCAN and pynndescent.

Run as a module, it times `with_clusters`, and SemiDen() on ever more wide rows.
"""

from functools import partial

from bench.datasets import blobs, real_set, spots, wide
from bench.scale import peak_megabytes
from bench.scores import noise_found, score
from bench.speed.ualm import dbscan, ualm
from bench.timing import Race, best_time, in_own_process


def semiden(X, _truth):
    from inkspread import SemiDen

    return SemiDen().fit_predict(X)


def plscan(X, _truth):
    from fast_plscan import PLSCAN

    return PLSCAN().fit_predict(X)


def pynndescent(X, _truth):
    from pynndescent import NNDescent

    return NNDescent(X, n_neighbors=15).neighbor_graph[0]


def check_truth(data, ours, _theirs):
    found = score(data[1], ours)
    assert found > 0.85
    if data[1].min() >= 0:
        return f"score {found:.3f}"
    noise = noise_found(data[1], ours)
    assert noise > 0.7
    return f"score {found:.3f}, {noise:.0%} of the noise found"


def count_clusters(_data, ours, theirs):
    assert ours.max() > 20
    return f"{ours.max() + 1} clusters; the peer has {theirs.max() + 1}"


def races():
    for n_columns, eps, min_samples, target in [(2, 0.005, 200, 8), (3, 0.01, 20, 5)]:
        peer = partial(dbscan, eps=eps, min_samples=min_samples)
        load = partial(blobs, 10**6, n_columns)
        yield Race(
            f"UALM(), blobs(10^6, {n_columns})", load, ualm, "dbscan", peer, check_truth, target
        )
    for name, load, check, target in [
        ("spots", spots, check_truth, 20),
        ("umap_wikipedia", partial(real_set, "umap_wikipedia"), count_clusters, 40),
    ]:
        yield Race(f"UALM(), {name}", load, ualm, "PLSCAN", plscan, check, target)
        yield Race(f"SemiDen(), {name}", load, semiden, "PLSCAN", plscan, check, 10)
    graph = "pynndescent, graph alone"
    yield Race(
        "SemiDen(), wide(10^5)", partial(wide, 10**5), semiden, graph, pynndescent, check_truth, 2
    )


def time_a_cut():
    from inkspread import UALM, SemiDen

    X = blobs(10**6, 2)[0]
    for make in (UALM, SemiDen):
        fit, model = best_time(lambda make=make: make().fit(X))
        cut = best_time(lambda model=model: model.with_clusters(30).labels_)[0]
        print(f"{make.__name__}: fit {fit * 1e3:.1f} ms, with_clusters {cut * 1e3:.1f} ms")


def time_wide(n_rows):
    data = wide(n_rows)
    seconds, labels = best_time(partial(semiden, *data), budget=0)
    return f"{seconds:.2f} s, {peak_megabytes():.0f} MB, score {score(data[1], labels):.3f}"


if __name__ == "__main__":
    in_own_process(time_a_cut)
    for n_rows in (62_500, 250_000, 10**6):
        print(f"wide({n_rows:,}): {in_own_process(partial(time_wide, n_rows))}", flush=True)
