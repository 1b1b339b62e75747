"""The matrix's inputs: shapes that no method was tuned to, and the real sets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bench.datasets import real_set


def _around(rng, n, d, n_clusters, offsets):
    labels = rng.integers(0, n_clusters, n)
    return rng.random((n_clusters, d))[labels] + offsets, labels


def _slabs(X):
    return X, np.digitize(
        X[:, 0], np.quantile(X[:: max(1, len(X) // 1000), 0], np.arange(1, 9) / 9)
    )


def _curves(rng, n, d):
    labels, angles = rng.integers(0, 3, n), rng.uniform(0, 2 * np.pi, (n, 1))
    X = np.cos(angles * (1 + np.arange(d) // 2) + np.pi / 2 * np.arange(d))
    return X * (1 + labels[:, None]) + rng.normal(0, 0.002, (n, d)), labels


def _sorted(rng, n, d):
    X, labels = _around(rng, n, d, 9, rng.normal(0, 0.02, (n, d)))
    order = np.argsort(X[:, 0])
    return X[order], labels[order]


SHAPES = {
    "uniform": lambda rng, n, d: _slabs(rng.random((n, d))),
    "tight blob": lambda rng, n, d: _slabs(rng.normal(5, 1e-3, (n, d))),
    "sorted rows": _sorted,
    "thin curves": _curves,
    "heavy tails": lambda rng, n, d: _around(rng, n, d, 9, 0.01 * rng.standard_cauchy((n, d))),
    "tiny clusters": lambda rng, n, d: _around(
        rng, n, d, min(n // 10, 10**5), rng.normal(0, 1e-6, (n, d))
    ),
}
REAL_SETS = [
    *("nyc_taxi", "earthquakes", "umap_wikipedia", "smlm_dstorm"),
    *("lidar_city", "scan_table_mug", "hipparcos_stars", "flow_gated"),
]
FORMS = {
    "float64": lambda X: X,
    "float32": lambda X: X.astype(np.float32),
    "Fortran": np.asfortranarray,
    "DataFrame": pd.DataFrame,
}


@dataclass(frozen=True)
class Case:
    shape: str
    n_rows: int = 0  # 0 for a real set
    n_columns: int = 0
    form: str = "float64"

    def __str__(self):
        size = f" 10^{round(np.log10(self.n_rows))} x {self.n_columns}" if self.n_rows else ""
        return self.shape + size + ("" if self.form == "float64" else f" {self.form}")


class Input:
    def __init__(self, case):
        if case.n_rows:
            rng = np.random.default_rng(0)
            self.plain, self.labels = SHAPES[case.shape](rng, case.n_rows, case.n_columns)
        else:
            X = real_set(case.shape)[0].astype(np.float64)
            self.plain, self.labels = _slabs(X[np.isfinite(X).all(axis=1)])
        self._models = {}
        self.X = FORMS[case.form](self.plain)
        self.truth = np.where(np.arange(len(self.X)) % 10, self.labels, np.roll(self.labels, 1))

    def fitted(self, make):
        if make not in self._models:
            self._models[make] = make(self).fit(self.X)
        return self._models[make]

    @cached_property
    def eps(self):
        """A radius that a DBSCAN user might pick: the usual distance to the 20th neighbour."""
        rows = self.plain
        distances = (np.linalg.norm(rows - row, axis=1) for row in rows[:: len(rows) // 7])
        return max(float(np.median([np.partition(d, 20)[20] for d in distances])), 1e-9)
