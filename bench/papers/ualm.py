"""Section 5 of the UALM paper. HDBSCAN and MeanShift stand in for DENCLUE."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import PercentFormatter
from sklearn.cluster import DBSCAN, HDBSCAN, KMeans, MeanShift
from sklearn.preprocessing import minmax_scale

import dbscan
from bench.datasets import suite_set
from bench.scores import noise_found, score
from bench.timing import best_time
from inkspread import UALM, metrics, plot, sweep

LEVELS = 128
# The paper's ink radius and threshold for each set that it draws.
SHOWN_SETS = {
    "sipu/spiral": (0.05, 0.07),
    "sipu/aggregation": (0.06, 0.36),
    "fcps/chainlink": (0.05, 0.1),
}
FURTHER_SETS = [
    *("sipu/flame", "sipu/jain", "sipu/compound", "sipu/pathbased", "sipu/r15"),
    *("fcps/target", "fcps/twodiamonds"),
]
INDICES = {"accuracy": "accuracy", "f_measure": "F-measure", "rand": "Rand", "ami": "AMI"}
# The paper stops at a threshold of 0.4 and at MinPts 10, which heavy noise alone exceeds.
RADII, THRESHOLDS = np.arange(1, 21) * 0.005, np.arange(0.01, 0.8, 0.02)
MIN_POINTS = [*range(1, 11), 15, 20, 30, 40]


@dataclass
class GridDBSCAN:
    """The dbscan package, which is many times faster than scikit-learn's."""

    eps: float
    min_samples: int

    def fit_predict(self, X):
        return dbscan.DBSCAN(np.ascontiguousarray(X), self.eps, self.min_samples)[0]


def print_table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def save(figure, path):
    figure.savefig(path, dpi=110)
    plt.close(figure)


def labelled_set(name):
    X, references = suite_set(name)
    return X, references[0]


def sensitivity(figures):
    """Fig. 14 to 16."""
    figure, rows = plt.figure(figsize=(14, 12), layout="constrained"), []
    for place, (name, (radius, threshold)) in enumerate(SHOWN_SETS.items()):
        X, truth = labelled_set(name)
        model = UALM(radius, threshold, levels=LEVELS).fit(X)
        ax = figure.add_subplot(3, 3, 3 * place + 1, projection="3d" if X.shape[1] == 3 else None)
        plot.clusters(X, model, ax=ax).set_title(f"{name}: Ir {radius}, Th {threshold}")

        ax = figure.add_subplot(3, 3, 3 * place + 2, xlabel="threshold", ylabel="AMI")
        for other in (radius - 0.02, radius + 0.02, radius):
            by_cut = sweep(X, [other], np.arange(1, 91) / 100, truth, levels=LEVELS)
            ax.plot(by_cut["threshold"], by_cut["ami"], label=f"Ir {other:.2f}")
        ax.legend()

        ax = figure.add_subplot(3, 3, 3 * place + 3, xlabel=f"ink radius (Th {threshold})")
        by_radius = sweep(X, np.arange(1, 29) / LEVELS, [threshold], truth, levels=LEVELS)
        for index, label in INDICES.items():
            ax.plot(by_radius["ink_radius"], by_radius[index], ".-", label=label)
        ax.legend()

        ami = metrics.evaluate(X, model.labels_, truth)["ami"]
        spans = [good_span(by_radius, "ink_radius"), good_span(by_cut, "threshold")]
        rows.append([name, radius, threshold, model.n_clusters_, truth.max() + 1, ami, *spans])
    header = ["set", "Ir", "Th", "clusters", "classes", "AMI"]
    print_table("Sensitivity", [*header, "Ir with AMI >= 0.95", "Th with AMI >= 0.95"], rows)
    save(figure, figures / "ualm_sensitivity.png")


def good_span(table, parameter):
    """The longest unbroken stretch of the parameter that scores well."""
    good = np.flatnonzero(table["ami"] >= 0.95)
    longest = max(np.split(good, np.flatnonzero(np.diff(good) > 1) + 1), key=len)
    return "{:.3f} to {:.3f}".format(*table[parameter][longest[[0, -1]]]) if len(good) else "none"


def choice_of_radius(figures):
    """Fig. 9."""
    X, _ = labelled_set("sipu/aggregation")
    model = UALM("plateau", "mean", levels=LEVELS).fit(X)
    row = ["sipu/aggregation", model.ink_radius_, model.threshold_, model.n_clusters_]
    print_table("The recipes", ["set", "Ir", "Th", "clusters"], [row])
    table = sweep(X, np.arange(3, 23) / LEVELS, [round(model.threshold_, 3)], levels=LEVELS)
    save(plot.sweep(table).figure, figures / "ualm_choice_of_radius.png")


def best_labels(X, truth, index):
    """Each method's labels with the parameters that suit `index` best. X is in the unit cube."""
    from_index = {"f_measure": metrics.f_measure, "ami": metrics.adjusted_mutual_info}[index]
    table = sweep(X, RADII, THRESHOLDS, truth, levels=LEVELS)
    best, k = table[index].argmax(), truth.max() + 1
    candidates = {
        "UALM": [UALM(table["ink_radius"][best], table["threshold"][best], levels=LEVELS)],
        "UALM()": [UALM()],
        "k-means": [KMeans(n, n_init=3, random_state=0) for n in range(max(1, k - 10), k + 11)],
        "DBSCAN": [
            GridDBSCAN(eps, count) for eps in np.arange(1, 31) * 0.005 for count in MIN_POINTS
        ],
        "HDBSCAN": [
            HDBSCAN(size, count, copy=True) for size in (5, 10, 20, 40) for count in (1, 3, 5, 10)
        ],
        "MeanShift": [
            MeanShift(bandwidth=width, bin_seeding=True, cluster_all=bool(truth.min() >= 0))
            for width in (0.1, 0.14, 0.2, 0.28, 0.4)
        ],
    }
    return {
        method: max((model.fit_predict(X) for model in models), key=partial(from_index, truth))
        for method, models in candidates.items()
    }


def quality(figures):
    """Table 2."""
    found = {}
    for name in [*SHOWN_SETS, *FURTHER_SETS]:
        X, truth = labelled_set(name)
        X = minmax_scale(X)
        best = best_labels(X, truth, "f_measure")
        found[name] = {method: metrics.evaluate(X, best[method], truth) for method in best}
    methods = list(best)
    scores = {
        index: np.array(
            [[of_set[method][index] for method in methods] for of_set in found.values()]
        )
        for index in INDICES
    }
    rows = [[name, *row] for name, row in zip(found, scores["f_measure"], strict=True)]
    rows += [[f"mean {label}", *scores[index].mean(axis=0)] for index, label in INDICES.items()]
    print_table("The best F-measure", ["set", *methods], rows)

    figure, ax = plt.subplots(figsize=(12, 4), layout="constrained")
    ax.set_xticks(range(len(found)), [name.split("/")[1] for name in found])
    for place, method in enumerate(methods):
        places = np.arange(len(found)) + (place - (len(methods) - 1) / 2) * 0.14
        ax.bar(places, scores["f_measure"][:, place], 0.14, label=method)
    ax.set_ylabel("best F-measure")
    figure.legend(loc="outside upper center", ncols=len(methods), frameon=False)
    save(figure, figures / "ualm_quality.png")


def timed_methods(n_rows, side):
    """Parameters that find the side x side blobs of `lattice_of_blobs`."""
    eps, count = 0.1 / side, 5
    return {
        "UALM": UALM(0.15 / side, 0.02, levels=256).fit_predict,
        "UALM()": UALM().fit_predict,
        "k-means": KMeans(side**2, n_init=1, random_state=0).fit_predict,
        "DBSCAN": DBSCAN(eps, min_samples=count, n_jobs=2).fit_predict,
        "dbscan package": GridDBSCAN(eps, count).fit_predict,
        "HDBSCAN": HDBSCAN(n_rows // side**2 // 4, count, n_jobs=2, copy=True).fit_predict,
        "MeanShift": MeanShift(bandwidth=0.3 / side, bin_seeding=True).fit_predict,
    }


def lattice_of_blobs(n_rows, side):
    rng = np.random.default_rng(0)
    truth = rng.integers(side**2, size=n_rows)
    return (np.column_stack(divmod(truth, side)) + rng.normal(0, 0.07, (n_rows, 2))) / side, truth


def time_against(ax, what, cases):
    """`cases` maps each value of `what` to a number of rows and the lattice's side."""
    seconds, least_score = {}, {}
    for value, (n_rows, side) in cases.items():
        X, truth = lattice_of_blobs(n_rows, side)
        for method, fit_predict in timed_methods(n_rows, side).items():
            times = seconds.setdefault(method, {})
            # Ten times the rows would take these minutes, or more memory than there is.
            if n_rows > {"DBSCAN": 10**4, "HDBSCAN": 10**4, "MeanShift": 10**5}.get(method, n_rows):
                continue
            times[value], labels = best_time(partial(fit_predict, X), budget=0.1)
            least_score[method] = min(least_score.get(method, 1.0), score(truth, labels))
    rows = []
    for method, times in seconds.items():
        ax.loglog(list(times), list(times.values()), "o-", label=method)
        cells = [f"{times[value] * 1e3:,.1f}" if value in times else "" for value in cases]
        rows.append([method, *cells, least_score[method]])
    ax.set(xlabel=what, ylabel="seconds")
    print_table(f"Time in ms against {what}", ["", *map("{:,}".format, cases), "least ARI"], rows)


def timing(figures):
    """Fig. 17."""
    figure, axes = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
    time_against(axes[0], "rows", {10**power: (10**power, 3) for power in range(3, 7)})
    time_against(axes[1], "clusters", {side**2: (10_000, side) for side in (2, 3, 5, 10)})
    figure.legend(handles=list(axes[0].lines), loc="outside upper center", ncols=7, frameon=False)
    save(figure, figures / "ualm_time.png")


def with_noise(X, truth, share, seed):
    n_added = round(len(X) * share / (1 - share))
    added = np.random.default_rng(seed).random((n_added, X.shape[1]))
    return np.vstack([X, added]), np.append(truth, np.full(n_added, -1))


def k_means_as_classifier(X, truth):
    """The paper's way: four times too many clusters, of which those mostly of noise are noise."""
    labels = KMeans(4 * (truth.max() + 1), n_init=3, random_state=0).fit_predict(X)
    majority = np.array(
        [np.bincount(truth[labels == one] + 1).argmax() for one in np.unique(labels)]
    )
    return np.where(majority[labels] == 0, -1, labels)


def noise(figures):
    """Fig. 18."""
    clean, classes = labelled_set("sipu/aggregation")
    shares, results = [0.01, 0.1, 0.2, 0.3, 0.4, 0.5], {}
    for share in shares:
        for seed in range(3):
            X, truth = with_noise(minmax_scale(clean), classes, share, seed)
            best = best_labels(X, truth, "ami") | {"k-means": k_means_as_classifier(X, truth)}
            for method, labels in best.items():
                scores = metrics.evaluate(X, labels, truth)
                row = [noise_found(truth, labels), scores["accuracy"], scores["ami"]]
                results.setdefault(method, []).append(row)
    means = {
        method: np.reshape(rows, (len(shares), -1, 3)).mean(1) for method, rows in results.items()
    }

    figure, axes = plt.subplots(2, 2, figsize=(11, 8.5), layout="constrained")
    plot.clusters(X, best["UALM"], ax=axes[0, 0]).set_title("UALM with 50% noise")
    for column, what in enumerate(["noise found", "accuracy", "AMI"]):
        ax = axes.flat[column + 1]
        for method, mean in means.items():
            ax.plot(shares, mean[:, column], "o-", label=method)
        ax.set(xlabel="noise", ylabel=what)
        ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
        rows = [[method, *mean[:, column]] for method, mean in means.items()]
        print_table(f"Under noise: {what}", ["", *map("{:.0%}".format, shares)], rows)
    figure.legend(handles=list(ax.lines), loc="outside upper center", ncols=6, frameon=False)
    save(figure, figures / "ualm_noise.png")


def run(figures: Path):
    for experiment in (sensitivity, choice_of_radius, quality, timing, noise):
        experiment(figures)
