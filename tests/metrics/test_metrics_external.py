import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as sk

from inkspread import _core, metrics
from inkspread._agreement import Agreement
from reference import metrics as reference

SKLEARN = {
    "rand": sk.rand_score,
    "adjusted_rand": sk.adjusted_rand_score,
    "ami": sk.adjusted_mutual_info_score,
    "nmi": sk.normalized_mutual_info_score,
}
NAMES = ["accuracy", "f_measure", *SKLEARN]


def external(truth, labels):
    scores = metrics.evaluate(np.zeros((len(labels), 1)), labels, truth)
    return {name: scores[name] for name in NAMES}


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_scikit_learn_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([70, 300, 5000])
    truth = rng.choice(k := rng.integers(1, 30), n_rows, p=rng.dirichlet(np.full(k, 0.4)))
    labels = np.where(rng.random(n_rows) < rng.random(), truth, rng.integers(0, 25, n_rows))
    expected = {name: index(truth, labels) for name, index in SKLEARN.items()}
    expected["accuracy"] = reference.accuracy(truth, labels)
    expected["f_measure"] = reference.f_measure(truth, labels)
    # Subtracting 1 turns a class and a cluster into noise, which is a label like any other.
    for shift in (0, 1):
        assert external(truth - shift, labels - shift) == pytest.approx(expected, abs=1e-9)
    assert metrics.accuracy(truth, labels) == pytest.approx(expected["accuracy"])
    assert metrics.f_measure(truth, labels) == pytest.approx(expected["f_measure"])
    assert metrics.adjusted_mutual_info(truth, labels) == pytest.approx(expected["ami"], abs=1e-9)


def test_repeats_stand_for_rows():
    rng = np.random.default_rng(0)
    (truth, labels), repeats = rng.integers(-1, 9, (2, 40)), rng.integers(0, 4, 40)
    scores = Agreement(truth, labels, repeats).scores(_core.Runtime(1, None))
    assert scores == external(truth.repeat(repeats), labels.repeat(repeats))


def test_accuracy_is_purity_and_not_a_matching():
    assert metrics.accuracy([0, 0, 0, 0], [0, 0, 1, 1]) == 1
    assert metrics.accuracy([0, 0, 1, 1], [0, 0, 0, 0]) == 0.5


@pytest.mark.parametrize("labels", [[0], [-1], [3, 3], [-1] * 9, [0, 1], range(9), [0, 0, 7]])
def test_equal_partitions_score_one(labels):
    assert external(np.array(labels) + 1, labels) == dict.fromkeys(NAMES, 1.0)


@pytest.mark.parametrize("labels", [[-1] * 4, [5] * 4])
def test_all_noise_and_one_cluster(labels):
    expected = dict(zip(NAMES, [0.5, 2 / 3, 1 / 3, 0, 0, 0], strict=True))
    assert external([0, 0, 1, 1], labels) == pytest.approx(expected)


def test_all_singletons():
    expected = dict(zip(NAMES, [1, 2 / 3, 2 / 3, 0, 0, 2 / 3], strict=True))
    assert external([0, 0, 1, 1], range(4)) == pytest.approx(expected)


def test_pair_counts_do_not_overflow():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 200_000)
    labels = truth ^ (rng.random(len(truth)) < 0.1)
    scores = external(truth, labels)
    for name, index in SKLEARN.items():
        assert scores[name] == pytest.approx(index(truth, labels), abs=1e-8)


def test_70_000_groups_whose_table_has_over_2_to_the_32_cells():
    n = 140_000
    scores = external(np.arange(n) // 2, (np.arange(n) + 1) % n // 2)
    assert scores["accuracy"] == scores["f_measure"] == 0.5
    # No pair is in both partitions, where chance would put one in n - 1.
    assert scores["adjusted_rand"] == pytest.approx(-1 / (n - 2))
    assert scores["ami"] == pytest.approx(-1 / (n - 2), rel=1e-5)
    assert scores["nmi"] == pytest.approx(math.log(n / 4) / math.log(n / 2))


FORMS = {
    "list": lambda v: v.tolist(),
    "column": lambda v: v[:, None],
    "int8": lambda v: v.astype(np.int8),
    "byte-swapped": lambda v: v.astype(">i4"),
    "strided": lambda v: np.repeat(v[::-1], 2)[::-2],
    "float": lambda v: v.astype(np.float32),
    "fractions": lambda v: np.where(v < 0, v, v / 4),
    "huge": lambda v: np.where(v < 0, v, 2**62 + v),
    "negative": lambda v: -2 - v,
    "gaps": lambda v: np.where(v < 0, v, v * 10),
    "str": lambda v: v.astype(str),
    "bytes": lambda v: v.astype(bytes),
    "mixed": lambda v: np.array([x if x < 1 else f"c{x}" for x in v], dtype=object),
    "nullable": lambda v: pd.Series(v, dtype="Int64"),
    "categorical": lambda v: pd.Series(v.astype(str), dtype="category"),
    "frame": lambda v: pd.DataFrame({"label": v}),
    "polars": lambda v: pl.Series(v.astype(str).tolist()),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_labels_in_any_form(form):
    rng = np.random.default_rng(1)
    X, (truth, labels) = rng.random((90, 2)), rng.integers(-1, 5, (2, 90))
    expected = metrics.evaluate(X, labels, truth)
    assert expected["noise_share"] == np.mean(labels == -1)
    assert metrics.evaluate(X, form(labels), form(truth)) == pytest.approx(expected)


def test_boolean_labels():
    assert metrics.accuracy([True, True, False, False], [False, False, False, True]) == 0.75


@pytest.mark.parametrize(
    "truth",
    [
        [0, np.nan, 1],
        ["a", None, "b"],
        ["a", np.nan, "b"],
        pd.Series([0, None, 1], dtype="Int64"),
        pd.Series(["a", None, "b"], dtype="string"),
        pl.Series(["a", None, "b"]),
        np.array(["2020", "NaT", "2021"], dtype="datetime64[D]"),
    ],
)
def test_missing_labels_are_refused(truth):
    with pytest.raises(ValueError, match="truth has no value at row 1"):
        metrics.accuracy(truth, [0, 0, 1])


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ([], "1 to"),
        (np.broadcast_to(0, 10**9 + 1), "1,000,000,000 rows"),
        ([0, 1, 2], "truth has 3 rows, but labels has 2"),
        ([[0, 1], [1, 0]], "one label per row"),
        (None, "one label per row"),
    ],
)
def test_bad_shapes_are_refused(truth, message):
    with pytest.raises(ValueError, match=message):
        metrics.f_measure(truth, [0, 1])
