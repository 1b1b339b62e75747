"""The split-merge paper's experiments: Tables 2 to 5 and the figures drawn from them.

The paper gives neither its k nor links to its sets. Three of the tables here match three of its
sets by name and size, and four more widen the range of sizes. All methods get one k.
"""

from pathlib import Path

import kmedoids
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.neighbors import NearestNeighbors

from bench.datasets import real_set, suite_set
from bench.quality.kmeans import real_tables
from bench.timing import best_time
from inkspread import SplitMergeKMeans, metrics
from tests.reference import kmeans as reference

# At this k, k-means on the breast-cancer set scores about as in the paper's Tables 2 and 3.
K = 12
OURS = "split-merge"
SCORES = [
    "explained_variance",
    "seconds",
    "silhouette",
    "dunn",
    "calinski_harabasz",
    "davies_bouldin",
]
LOWER_IS_BETTER = {"seconds", "davies_bouldin"}


def dbscan(X):
    """With eps such that nine rows in ten are core rows."""
    reach = NearestNeighbors(n_neighbors=5).fit(X).kneighbors(X)[0][:, -1]
    return DBSCAN(np.quantile(reach, 0.9), min_samples=5).fit_predict(X)


METHODS = {
    OURS: lambda X: SplitMergeKMeans(K).fit_predict(X),
    "k-means": lambda X: KMeans(K, init="random", n_init=1, random_state=0).fit_predict(X),
    "k-means++": lambda X: KMeans(K, n_init=1, random_state=0).fit_predict(X),
    "PAM": lambda X: kmedoids.fasterpam(cdist(X, X), K, random_state=0).labels.astype(int),
    "agglomerative": lambda X: AgglomerativeClustering(K).fit_predict(X),
    "DBSCAN": dbscan,
}


def tables():
    yield from real_tables()
    for name in ("uci_yeast", "uci_segment", "uci_pendigits389"):
        yield name, real_set(name)[0].astype(np.float64)
    yield "uci_wine", suite_set("uci/wine")[0]


def compare_methods():
    rows = []
    for name, X in tables():
        for method, cluster in METHODS.items():
            seconds, labels = best_time(lambda X=X, cluster=cluster: cluster(X), budget=0.05)
            # The paper scores DBSCAN's noise as one more cluster.
            scores = metrics.evaluate(X, labels + 1) | {"seconds": seconds}
            rows.append([name, len(X), method, *(scores[score] for score in SCORES)])
    return pd.DataFrame(rows, columns=["set", "rows", "method", *SCORES]).astype(
        dict.fromkeys(SCORES, float)
    )


def count_wins(results):
    """On how many sets split-merge scores better than each rival."""
    wins = {}
    for score in SCORES:
        table = results.pivot(index="set", columns="method", values=score)
        table *= -1 if score in LOWER_IS_BETTER else 1
        rivals = table.drop(columns=OURS).fillna(-np.inf)
        wins[score] = rivals.lt(table[OURS] - 1e-12, axis=0).sum()
    return pd.DataFrame(wins).reset_index()


def compare_merge_rules():
    """The error of each reading of "the closest pair", over that of SplitMergeKMeans."""
    rules = {"nearest members": reference.nearest_members, "least rise": reference.rise_in_error}
    sets = [(name, X, K) for name, X in real_tables()]
    sets += [(name, suite_set(f"sipu/{name}")[0], 15) for name in ("r15", "s2", "s4")]
    rows = []
    for name, X, k in sets:
        errors = [reference.error(X, reference.split_merge(X, k, rule)) for rule in rules.values()]
        rows.append([name, *np.divide(errors, SplitMergeKMeans(k).fit(X).inertia_)])
    return pd.DataFrame(rows, columns=["set", *rules])


def print_table(title, frame):
    print(f"\n{title}\n\n|", " | ".join(frame.columns), "|\n" + "|---" * frame.shape[1] + "|")
    for row in frame.itertuples(index=False):
        print("|", " | ".join(f"{v:.4g}" if isinstance(v, float) else str(v) for v in row), "|")


def draw_scores(results, path):
    figure, axes = plt.subplots(2, 3, figsize=(15, 8), layout="constrained", sharex=True)
    for score, panel in zip(SCORES, axes.flat, strict=True):
        table = results.pivot(index="set", columns="method", values=score)[list(METHODS)]
        is_wide = score in {"seconds", "dunn", "calinski_harabasz"}
        table.plot.bar(ax=panel, logy=is_wide, legend=False, width=0.8, xlabel="", rot=40)
        panel.set_title(score.replace("_", " ") + " (lower is better)" * (score in LOWER_IS_BETTER))
        plt.setp(panel.get_xticklabels(), ha="right")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    figure.savefig(path, dpi=90)
    plt.close(figure)


def draw_trends(ours, path):
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.5), layout="constrained")
    for score, panel in zip(("explained_variance", "silhouette"), axes, strict=True):
        panel.scatter(ours["rows"], ours[score])
        panel.set(xlabel="rows", xscale="log", ylabel=score.replace("_", " "))
    figure.savefig(path, dpi=90)
    plt.close(figure)


def run(figures: Path):
    results = compare_methods()
    ours = results[results["method"] == OURS]
    trends = ours[["rows", "explained_variance", "silhouette"]].corr("spearman").head(1)
    print_table(f"Split-merge k-means and its rivals, k = {K}", results)
    print_table(f"Sets, of {len(ours)}, on which split-merge does better", count_wins(results))
    print_table("Rank correlation with the number of rows", trends.drop(columns="rows"))
    print_table("Error of the plain method over ours, by merge rule", compare_merge_rules())
    figures.mkdir(parents=True, exist_ok=True)
    draw_scores(results, figures / "split_merge_scores.png")
    draw_trends(ours, figures / "split_merge_trends.png")
