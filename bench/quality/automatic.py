"""Scores UALM() and SemiDen(): python -m bench.quality.automatic [TABLE ...] [--check | --record]

The tables are field, shapes, peers, stability, labels and pictures. `--check` fails if field or
shapes fall short of the recorded scores, and `--record` records them.
"""

import argparse
import json
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

from bench.datasets import HELD_OUT, field_suite, open_suite, real_set
from bench.scores import field_score, score
from inkspread import UALM, SemiDen

RECORD = Path(__file__).with_name("automatic.json")
# How far a mean, and one set, may fall below the record.
MEAN_SLACK, SET_SLACK = 0.01, 0.15
REAL = ("nyc_taxi", "earthquakes", "umap_wikipedia", "smlm_dstorm", "lidar_city")


def default_for(X):
    return UALM() if X.shape[1] <= 16 else SemiDen()


def n_classes(truth):
    return len(np.unique(truth[truth >= 0]))


def print_table(columns, rows):
    print(f"\n| set | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in values)} |", flush=True)
    return rows


def with_means(rows, group_of):
    groups = defaultdict(list)
    for name, values in rows.items():
        for group in group_of(name):
            groups[f"mean of {group}"].append(values)
    return rows | {name: np.mean(values, axis=0).tolist() for name, values in groups.items()}


def domain_of(name):
    return name.split("/")[:1]


def field():
    rows = {}
    for name, X, truth in field_suite():
        model = default_for(X).fit(X)
        told = model.with_clusters(n_classes(truth))
        rows[name] = [field_score(truth, one.labels_) for one in (model, told)]
    return print_table(["default", "true k"], with_means(rows, domain_of))


def shapes():
    def scores(X, references):
        found = [make().fit_predict(X) for make in (UALM, SemiDen)]
        return [max(score(truth, labels) for truth in references) for labels in found]

    rows = {name: scores(X, references) for name, X, references in open_suite()}
    rows = with_means(rows, lambda name: ["all", "held out" if name in HELD_OUT else "the others"])
    X, truth = real_set("flow_gated")
    return print_table(["UALM", "SemiDen"], rows | {"flow_gated": scores(X, [truth])})


def peers():
    from fast_plscan import PLSCAN
    from sklearn.cluster import KMeans

    rows = {}
    for name, X, truth in field_suite():
        models = PLSCAN(), KMeans(n_classes(truth), n_init=10, random_state=0)
        rows[name] = [field_score(truth, model.fit_predict(X)) for model in models]
    print_table(["PLSCAN()", "KMeans, true k"], with_means(rows, domain_of))


def stability():
    """The ARI between the predictions of two fits, each on a random 90% of the rows."""
    rng = np.random.default_rng(0)
    sets = {name: real_set(name)[0] for name in REAL[:3]}
    sets |= {name: X for name, X, _ in field_suite() if name.startswith(("embed", "cyto"))}

    def agreement(X):
        fits = (UALM().fit(X[rng.random(len(X)) < 0.9]) for _ in range(2))
        return adjusted_rand_score(*(model.predict(X) for model in fits))

    rows = {name: [np.mean([agreement(X) for _ in range(3)])] for name, X in sets.items()}
    print_table(["ARI, mean of 3 pairs"], with_means(rows, lambda _: ["all"]))


def labels():
    """The ARI of SemiDen by the known rows per class, and of the nearest of 20 known rows."""
    rows = {}
    for name, X, truth in field_suite():
        if not name.startswith(("cyto", "wide")):
            continue
        rng = np.random.default_rng(0)
        classes = [rng.permutation(np.flatnonzero(truth == one)) for one in set(truth) if one >= 0]
        rows[name] = []
        for count in (0, 1, 5, 20):
            known = np.concatenate([members[:count] for members in classes])
            partial = np.full(len(X), -1)
            partial[known] = truth[known]
            rows[name].append(score(truth, SemiDen().fit_predict(X, partial_labels=partial)))
        rows[name].append(
            score(truth, KNeighborsClassifier(1).fit(X[known], truth[known]).predict(X))
        )
    print_table(["0", "1", "5", "20", "nearest of 20"], with_means(rows, lambda _: ["all"]))


def pictures():
    """Each real set at each of its layers, in build/layers.png."""
    from matplotlib import pyplot

    from inkspread import plot

    figure, axes = pyplot.subplots(len(REAL), 6, figsize=(24, 4 * len(REAL)), layout="compressed")
    for name, row in zip(REAL, axes, strict=True):
        X = real_set(name)[0]
        model = UALM().fit(X)
        plot.tree(model, ax=row[0]).set_title(name)
        for count, ax in zip(model.layers_, row[1:], strict=False):
            found = model.with_clusters(count).labels_
            plot.clusters(X[:, :2], found, ax=ax, centers=False).set_title(f"{count} clusters")
    for ax in axes.flat:
        ax.set_visible(ax.has_data())
    Path("build").mkdir(exist_ok=True)
    figure.savefig("build/layers.png", dpi=80)


def shortfalls(found):
    recorded = json.loads(RECORD.read_text())
    for name in found.keys() & recorded.keys():
        slack = MEAN_SLACK if name.startswith("mean") else SET_SLACK
        if np.any(np.subtract(recorded[name], found[name]) > slack):
            yield f"{name} fell from {recorded[name]} to {np.round(found[name], 3).tolist()}"


if __name__ == "__main__":
    tables = {one.__name__: one for one in (field, shapes, peers, stability, labels, pictures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["field", "shapes"])
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    found = {}
    for table in options.tables:
        found |= tables[table]() or {}
    if options.record:
        lines = (f'"{name}": {np.round(values, 3).tolist()}' for name, values in found.items())
        RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    if options.check and (fallen := sorted(shortfalls(found))):
        raise SystemExit("\n".join(fallen))
