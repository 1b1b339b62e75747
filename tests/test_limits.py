"""Each stated limit, tried in a process with a cap on memory and on time."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

PRELUDE = """
import os, resource
import numpy as np
from inkspread import UALM, SemiDen, SplitMergeKMeans, metrics

resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
if "ASAN_OPTIONS" not in os.environ:  # the sanitizer reserves terabytes
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))

def rows(n, d):
    return np.random.default_rng(0).random((n, d))

def endless(n):
    return np.broadcast_to(np.float32([0, 1]), (n, 2))
"""

CASES = {
    "UALM().fit(rows(300, 16))": "accepted",
    "UALM().fit(rows(300, 17))": "at most 16 columns",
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
    "UALM(0.1, 0.5, levels=5000).fit(rows(10**5, 2))": "too long",
    "UALM(0.001, 0, levels=10**5).fit(rows(5000, 2))": "fit in memory",
    "UALM(0.1, 0.1).fit(rows(300, 2) * 1e307)": "overflows",
    "SemiDen(1001).fit(rows(2000, 2))": "n_neighbors",
    "SemiDen().fit(endless(10**8 + 1))": "rows",
    "SplitMergeKMeans().fit(rows(300, 2), sample_weight=1e299)": "sample_weight",
    "metrics.evaluate(endless(10**9 + 1), endless(10**9 + 1)[:, 0])": "rows",
}


@pytest.fixture(scope="module")
def outcomes():
    script = f"""{PRELUDE}
for case in {list(CASES)!r}:
    try:
        eval(case)
        print("accepted")
    except ValueError as error:
        print(repr(error))
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    return dict(zip(CASES, lines, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_a_limit(outcomes, case):
    assert CASES[case] in outcomes[case]
