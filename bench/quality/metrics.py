"""Print how far the estimates of `evaluate` are from the exact indices."""

import numpy as np

from bench.matrix import inputs
from inkspread import metrics

N_ROWS = 30_000
COLUMNS = (2, 8, 32)


def duplicates(rng, n, d):
    X = np.round(rng.normal(0, 3, (n, d)))
    return X, np.digitize(X[:, 0], np.arange(-3, 5))


SHAPES = inputs.SHAPES | {
    "duplicates": duplicates,
    "random labels": lambda rng, n, d: (rng.random((n, d)), rng.integers(0, n // 5, n)),
}


def errors(X, labels):
    quick, exact = metrics.evaluate(X, labels), metrics.evaluate(X, labels, exact=True)
    cells = [f"{quick['silhouette'] - exact['silhouette']:+.4f}"]
    for name in ("dunn", "davies_bouldin"):
        if name in quick["sampled"]:
            cells.append(f"{name} {quick[name] / exact[name] - 1:+.1%}")
        else:
            assert quick[name] == exact[name]
    return ", ".join(cells)


if __name__ == "__main__":
    print("| shape |", *(f"{n_columns} columns |" for n_columns in COLUMNS))
    print("|---|" + "---|" * len(COLUMNS))
    for name, make in SHAPES.items():
        sets = (make(np.random.default_rng(0), N_ROWS, n_columns) for n_columns in COLUMNS)
        print(f"| {name} |", *(f"{errors(*data)} |" for data in sets), flush=True)
