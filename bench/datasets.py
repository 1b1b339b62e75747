"""Generated workloads, and the public data sets in the folder that INKSPREAD_DATA names."""

import os
from pathlib import Path

import numpy as np

# Sets of the open suite that played no part in the design of the cluster tree.
HELD_OUT = {
    *("fcps/hepta", "fcps/target", "graves/line", "graves/ring", "graves/zigzag_noisy"),
    *("other/chameleon_t5_8k", "other/iris5", "sipu/a2", "sipu/d31", "sipu/unbalance"),
    *("wut/graph", "wut/mk4", "wut/stripes"),
}


def data_folder():
    if "INKSPREAD_DATA" not in os.environ:
        raise SystemExit("Set INKSPREAD_DATA to the public data; see docs/benchmarks.md.")
    return Path(os.environ["INKSPREAD_DATA"])


def blobs(n_rows, n_columns, seed=0):
    """Nine Gaussians in the unit cube with 5% uniform noise. Returns X and truth (-1 is noise)."""
    rng = np.random.default_rng(seed)
    centers = rng.uniform(0.1, 0.9, (9, n_columns))
    truth = rng.integers(0, 9, n_rows)
    X = centers[truth] + rng.normal(0, 0.015, (n_rows, n_columns))
    noise = rng.random(n_rows) < 0.05
    X[noise] = rng.random((noise.sum(), n_columns))
    truth[noise] = -1
    return X, truth


def spots(seed=0):
    """10,000 Gaussian spots of 30 rows among 300,000 uniform rows, and the truth."""
    rng = np.random.default_rng(seed)
    truth = np.r_[np.repeat(np.arange(10_000), 30), np.full(300_000, -1)]
    X = rng.uniform(0, 60_000, (len(truth), 2))
    X[:300_000] = rng.normal(rng.uniform(0, 60_000, (10_000, 2))[truth[:300_000]], 20)
    order = rng.permutation(len(X))
    return X[order], truth[order]


def wide(n_rows, seed=0):
    """20 Gaussians in 30 float32 columns of falling spread, and the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(20, size=n_rows)
    X = rng.standard_normal((n_rows, 30), np.float32) * np.geomspace(1.5, 0.5, 30, dtype="f")
    return X + rng.normal(0, 1.2, (20, 30)).astype("f")[truth], truth


def suite_set(name):
    """A set such as "sipu/a3": X and its reference labelings (-1 is noise)."""
    stem = data_folder() / "clustering-data-v1" / name
    references = sorted(stem.parent.glob(f"{stem.name}.labels*.gz"))
    X = np.loadtxt(f"{stem}.data.gz", ndmin=2)
    return X, [np.loadtxt(path, dtype=int) - 1 for path in references]


def open_suite():
    """Yield name, X and references of each set with at most 4 columns and 20,000 rows."""
    root = data_folder() / "clustering-data-v1"
    for path in sorted(root.glob("*/*.data.gz")):
        name = path.relative_to(root).as_posix().removesuffix(".data.gz")
        X, references = suite_set(name)
        if X.shape[1] <= 4 and len(X) <= 20_000:
            yield name, X, references


def field_suite():
    """Yield "domain/name", X and the truth, in which -1 is background and -2 is unlabelled."""
    for path in sorted((data_folder() / "field").glob("*/*.npz")):
        with np.load(path) as arrays:
            yield f"{path.parent.name}/{path.stem}", arrays["X"], arrays["y"]


def real_set(name):
    """A set such as "nyc_taxi": X and its labels (-1 is unlabelled), or None."""
    with np.load(data_folder() / "real" / f"{name}.npz") as arrays:
        return arrays["X"], arrays.get("y")


def street_frame():
    """The first frame of street_scans, without the ground."""
    with np.load(data_folder() / "real" / "street_scans.npz") as arrays:
        X = arrays["X"][arrays["frame"] == arrays["frame"].min()]
    return X[X[:, 2] > -1.4]
