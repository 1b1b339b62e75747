"""Each stated limit, tried in a process with a cap on memory and on time."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

PRELUDE = """
import os, resource, warnings
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from inkspread import DBSCAN, UALM, SemiDen, SplitMergeKMeans, metrics, plot

os.environ["MPLBACKEND"] = "agg"
warnings.simplefilter("error", ConvergenceWarning)
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
if "ASAN_OPTIONS" not in os.environ:  # the sanitizer reserves terabytes
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))

def rows(n, d):
    return np.random.default_rng(0).random((n, d))

def with_far_row(value):
    return np.vstack([rows(10**5, 2), [value, value]])

def specks(side, size):
    centers = np.indices((side, side)).reshape(2, -1).T.repeat(size, axis=0)
    return centers + 0.01 * rows(len(centers), 2)

def endless(n):
    return np.broadcast_to(np.float32([0, 1]), (n, 2))
"""

CASES = {
    "UALM().fit(rows(300, 16))": "accepted",
    "UALM().fit(rows(300, 17))": "at most 16 columns",
    "UALM().fit(rows(300, 500))": "at most 16 columns",
    "UALM(levels=10**6).fit(rows(300, 5))": "Lower levels",
    "UALM(0.05, 0.1, levels=10**6).fit(rows(300, 5))": "Lower levels",
    "UALM().fit(with_far_row(1e300))": "accepted",
    "UALM(bandwidth=0.01).fit(with_far_row(1e12))": "accepted",
    "UALM(bandwidth=0.01).fit(with_far_row(1.7e308))": "accepted",
    "UALM(bandwidth=1).fit(endless(10**7))": "accepted",
    "UALM(n_threads=1024).fit(rows(10**5, 2))": "accepted",
    "UALM(n_threads=1025).fit(rows(300, 2))": "n_threads",
    "UALM(1e-12, 0, levels=10**12).fit(rows(300, 3))": "accepted",
    "UALM(1e-12, 0, levels=10**12 + 1).fit(rows(300, 3))": "levels",
    "UALM(bandwidth=1e-305).fit(rows(300, 3))": "accepted",
    "UALM(bandwidth=1e-306).fit(rows(300, 3))": "bandwidth",
    "UALM().fit(rows(300, 2), sample_weight=1e16)": "accepted",
    "UALM().fit(rows(300, 2), sample_weight=2e16)": "sample_weight",
    "UALM().fit(rows(300, 2), sample_weight=1e-12)": "accepted",
    "UALM().fit(rows(300, 2), sample_weight=1e-13)": "sample_weight",
    "UALM(0.5, 0.5, levels=2200).fit(rows(3, 2))": "accepted",
    "UALM(0.5, 0.5, levels=2400).fit(rows(3, 2))": "levels=128",
    "UALM(0.5, 0.99, levels=340).fit(rows(2, 3))": "accepted",
    "UALM(0.5, 0.99, levels=400).fit(rows(2, 3))": "Lower levels",
    "UALM(0.1, 0.5, levels=5000).fit(rows(10**5, 2))": "too long",
    "UALM(0.001, 0, levels=10**5).fit(rows(5000, 2))": "fit in memory",
    "UALM(0.1, 0.1).fit(rows(300, 2) * 1e307)": "overflows",
    "DBSCAN(9).fit(rows(10**6, 3))": "accepted",
    "DBSCAN(1e-300).fit(with_far_row(1.7e308))": "accepted",
    "DBSCAN().fit(endless(10**9 + 1))": "at most 10^9 rows",
    "SemiDen(1000).fit(rows(1200, 2))": "accepted",
    "SemiDen(1000).fit(endless(10**6 + 1))": "n_neighbors=999",
    "SemiDen().fit(rows(9, 2), must_link=endless(10**8 + 1))": "partial_labels",
    "SemiDen().fit(rows(9, 2), cannot_link=endless(10**8 + 1))": "partial_labels",
    "SemiDen().fit(with_far_row(1e300))": "accepted",
    "SemiDen().fit(np.vstack([rows(300, 2), rows(300, 2) * 1e-200]))": "accepted",
    "SemiDen().fit(rows(500, 500))": "accepted",
    "SemiDen(1001).fit(rows(2000, 2))": "n_neighbors",
    "SemiDen().fit(endless(10**8 + 1))": "rows",
    "SplitMergeKMeans().fit(rows(300, 2), sample_weight=1e297)": "accepted",
    "SplitMergeKMeans().fit(rows(300, 2), sample_weight=1e299)": "sample_weight",
    "SplitMergeKMeans().fit(rows(300, 2), sample_weight=1e-302)": "accepted",
    "SplitMergeKMeans().fit(rows(300, 2), sample_weight=1e-303)": "sample_weight",
    "SplitMergeKMeans().fit(with_far_row(1e300))": "accepted",
    "SplitMergeKMeans().fit(specks(100, 10))": "more than n_clusters='auto' looks for",
    "metrics.evaluate(rows(10**5, 2), np.arange(10**5) // 2, np.arange(10**5))": "accepted",
    "plot.ink(UALM(bandwidth=0.1, min_samples=1).fit(specks(145, 1)), rules=True)": "20,000",
    "metrics.evaluate(endless(10**9 + 1), endless(10**9 + 1)[:, 0])": "rows",
}


@pytest.fixture(scope="module")
def outcomes():
    script = f"""{PRELUDE}
for case in {list(CASES)!r}:
    try:
        eval(case)
        print("accepted")
    except (ValueError, ConvergenceWarning) as error:
        print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    return dict(zip(CASES, lines, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_a_limit(outcomes, case):
    assert CASES[case] in outcomes[case]
